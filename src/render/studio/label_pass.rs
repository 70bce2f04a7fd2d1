//! The label pass, which draws the last frame's lists again, with one sample at the centre of each pixel.

use super::passes::Passes;
use super::targets::DEPTH_FORMAT;
use crate::asset::humanoid::BodyPart;
use crate::lod::SPLAT_COUNT;
use crate::render::crowd::GpuCrowd;
use crate::render::device::{Buffer, Context, DepthDirection, Recorder, bindings, textures};
use crate::render::model::{Attachments, DrawStyle, Shading};
use crate::render::stats::FrameStats;
use crate::render::view::{CrowdPipelines, View};
use crate::{Crowd, Result, Scene};
use bytemuck::{Pod, Zeroable};
use glam::{Mat4, UVec2, Vec2, Vec4};
use wgpu::BufferUsages as Usage;

const LABEL_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba32Uint;

/// This is `Labels` in `shade/label_pass.wgsl`, which describes the fields.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct GpuLabels {
    pub camera_change: Mat4,
    pub camera_from_world: [Vec4; 3],
    pub half_size: Vec2,
    pub first_person: u32,
    pub only_part: u32,
}

pub(super) struct LabelPass {
    texels: wgpu::TextureView,
    depth: wgpu::TextureView,
}

impl LabelPass {
    pub fn new(context: &Context, size: [u32; 2]) -> Result<Self> {
        Ok(Self {
            texels: context.attachment("labels", size, LABEL_FORMAT, 1)?,
            depth: context.attachment("depth of labels", size, DEPTH_FORMAT, 1)?,
        })
    }

    pub fn fits(&self, size: [u32; 2]) -> bool {
        self.texels.texture().size() == textures::extent(size)
    }

    /// Draws what the view has just drawn, and returns the texture. The first crowds are people, and `next` has those as
    /// they are in the next frame.
    pub fn draw(
        &self,
        recorder: &mut Recorder,
        view: &mut View,
        crowds: &mut [(&mut GpuCrowd, &Crowd)],
        (next, next_scene): (&[Crowd], &Scene),
    ) -> Result<&wgpu::Texture> {
        let (camera, size) = (view.camera.unwrap_or_default(), UVec2::from(view.size).as_vec2());
        let [now, later] = [camera, next_scene.camera].map(|own| own.clip_from_world(size.x / size.y));
        let axes = camera.opencv_from_world();
        let shared = GpuLabels {
            camera_change: later - now,
            camera_from_world: [0, 1, 2].map(|column| axes.col(column).extend(0.0)),
            half_size: size / 2.0,
            ..Zeroable::zeroed()
        };
        let (mut own, mut first_person) = (Vec::new(), 1);
        for (index, (gpu, crowd)) in crowds.iter_mut().enumerate() {
            let mut uniforms = shared;
            if let Some(next) = next.get(index) {
                gpu.begin_next_frame(recorder, next, next_scene.time)?;
                let only_part = if crowd.model().body().is_ok() { 0 } else { BodyPart::UNKNOWN.into() };
                uniforms = GpuLabels { first_person, only_part, ..shared };
                first_person += crowd.len() as u32;
            }
            own.push((pipelines(gpu, crowd, index < next.len())?, bind(gpu, view, uniforms)?));
        }
        let draws = view.draws.for_labels(own);
        let lit = std::mem::replace(&mut view.draws, draws);
        let mut passes = Passes { recorder, crowds, stats: &mut FrameStats::default() };
        let drawn = passes.characters(view, (Some(&self.texels), &self.depth), true);
        view.draws = lit;
        drawn.map(|()| self.texels.texture())
    }
}

fn pipelines(gpu: &GpuCrowd, crowd: &Crowd, of_people: bool) -> Result<CrowdPipelines> {
    let (model, flags) = (&*gpu.model.shared, gpu.flags(crowd, &[])?);
    let attachments = Attachments::new(LABEL_FORMAT, DEPTH_FORMAT, DepthDirection::Reversed);
    let style = DrawStyle {
        is_crowd_mirrored: crowd.world_from_model.matrix3.determinant() < 0.0,
        ..DrawStyle::for_data(Shading::Labels { of_people }, attachments, flags.is_live, flags.steps)
    };
    let impostors =
        model.cached_impostor().map(|own| model.impostor_pipeline(own, &style, true)).transpose()?;
    Ok(CrowdPipelines {
        meshes: model.mesh_pipelines(&style, true)?.unwrap_or_default(),
        impostors: impostors.flatten(),
    })
}

fn bind(gpu: &GpuCrowd, view: &View, uniforms: GpuLabels) -> Result<wgpu::BindGroup> {
    let model = &*gpu.model.shared;
    let of_splats =
        model.cached_impostor().map_or([BodyPart::Torso; SPLAT_COUNT], |own| own.source.body_parts);
    let of_nodes =
        if uniforms.first_person > 0 { model.source.body().ok().map(|body| body.body_parts()) } else { None };
    let of_bones =
        model.rig.bone_nodes.iter().map(|&node| of_nodes.as_ref().map_or(BodyPart::Torso, |all| all[node]));
    let packed = |part: BodyPart| {
        let [arm, leg, head] = part.coordinates();
        [arm, leg, head, 0]
    };
    let coordinates: Vec<[i8; 4]> = of_splats.into_iter().chain(of_bones).map(packed).collect();
    let coordinates = Buffer::filled(&model.context, "bytes of body parts", Usage::STORAGE, &coordinates)?;
    let uniforms = Buffer::filled(&model.context, "labels", Usage::UNIFORM, &[uniforms])?;
    let own = [
        ("view", view.uniform.whole()),
        ("labels", uniforms.whole()),
        ("part_coordinates", coordinates.whole()),
    ];
    Ok(bindings::LABELS.bind(&model.context, own.into_iter().chain(gpu.next_frame_resources())))
}
