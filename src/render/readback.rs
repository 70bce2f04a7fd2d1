//! Reading posed vertices back from the GPU, through the shader code that draws them.

use super::crowd::{Batching, GpuCrowd};
use super::cull::{CullView, Frustum};
use super::device::{Buffer, DepthDirection, Recorder, bindings, with_error_scopes};
use super::model::{Attachments, DrawStyle, GpuModel, READBACK_FORMAT, RenderPhase, Shading};
use super::stats::FrameStats;
use super::view::{CrowdDrawState, CrowdPipelines};
use crate::asset::model::Outfit;
use crate::base::error::require;
use crate::base::limits;
use crate::lod::FaceKind;
use crate::{Crowd, Result};
use bytemuck::{Pod, Zeroable};
use glam::{Mat4, UVec2, Vec2, Vec3};

/// Vertices are read back through a target this many pixels wide, and at most as high.
const TARGET_SIDE: u32 = 1024;

/// This is `ReadbackWindow` in `shade/readback.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct GpuReadbackWindow {
    pub size: UVec2,
    pub vertices_per_character: u32,
    pub first: u32,
}

pub(super) fn posed_vertices(gpu: &mut GpuCrowd, crowd: &Crowd, time: f32) -> Result<Vec<Vec3>> {
    require!(time.is_finite(), "the time must be finite");
    let each: u32 = gpu.model.shared.submeshes.iter().map(|submesh| submesh.source.vertex_count).sum();
    let total = u64::from(each) * crowd.slot_count() as u64;
    limits::VERTICES.check(total)?;
    let device = gpu.model.shared.context.device.clone();
    let mut positions = Vec::with_capacity(total as usize);
    while positions.len() < total as usize {
        let first = positions.len() as u32;
        let count = (total as u32 - first).min(TARGET_SIDE.pow(2));
        let window = GpuReadbackWindow {
            size: UVec2::new(TARGET_SIDE, count.div_ceil(TARGET_SIDE)),
            vertices_per_character: each,
            first,
        };
        let bytes = with_error_scopes(&device, || draw(gpu, crowd, time, window))
            .inspect_err(|_| gpu.invalidate())?;
        let texels = bytes.as_chunks::<16>().0.iter().take(count as usize);
        positions.extend(texels.map(|texel| bytemuck::pod_read_unaligned::<Vec3>(&texel[..12])));
    }
    let mut masks = rustc_hash::FxHashMap::default();
    let mut all = Vec::with_capacity(positions.len());
    for slot in crowd.slots() {
        let positions = &positions[slot as usize * each as usize..][..each as usize];
        let kept = masks
            .entry(crowd.character(slot).look.outfit)
            .or_insert_with_key(|outfit| kept_vertices(&gpu.model, outfit));
        let origin = crowd.placement(slot).translation.into();
        if crowd.table.bounds[slot as usize].is_none() {
            all.extend(std::iter::repeat_n(origin, each as usize));
            continue;
        }
        let substitute = kept.iter().position(|&is_kept| is_kept).map_or(origin, |first| positions[first]);
        let or_substitute = |(&position, &is_kept)| if is_kept { position } else { substitute };
        all.extend(positions.iter().zip(&*kept).map(or_substitute));
    }
    Ok(all)
}

/// Says for each of a model's vertices whether it is in a part that the outfit wears.
pub(super) fn kept_vertices(model: &GpuModel, outfit: &Outfit) -> Vec<bool> {
    let mut kept = Vec::new();
    for submesh in model.shared.submeshes.iter().map(|submesh| &submesh.source) {
        let first = kept.len();
        kept.resize(first + submesh.vertex_count as usize, false);
        for &vertex in submesh.kept_indices(outfit).flat_map(|(_, indices)| indices) {
            kept[first + vertex as usize] = true;
        }
    }
    kept
}

fn draw(gpu: &mut GpuCrowd, crowd: &Crowd, time: f32, window: GpuReadbackWindow) -> Result<Vec<u8>> {
    let model = gpu.model.clone();
    let context = &model.shared.context;
    let flags = gpu.flags(crowd, &[])?;
    let direction = DepthDirection::Reversed;
    let attachments = Attachments::depth_only(wgpu::TextureFormat::Depth32Float, direction);
    let style = DrawStyle::for_data(Shading::ReadBack, attachments, flags.is_live, flags.steps);
    let pipelines = model.shared.mesh_pipelines(&style, true)?.unwrap_or_default();
    let frustum = Frustum::new(Mat4::IDENTITY, Vec2::ONE, direction);
    let everyone_in_full = CullView {
        frustum,
        tolerance: 0.0,
        culling: false,
        coarsening: 1.0,
        has_color: false,
        draws_impostors: false,
        caster_culler: None,
    };

    let mut encoder = context.device.create_command_encoder(&Default::default());
    let mut recorder = Recorder::submitting(context, &mut encoder);
    let stats = &mut FrameStats::default();
    gpu.compile(flags, true)?;
    gpu.update(&mut recorder, crowd, (&[everyone_in_full], &[false]), Batching::InBatches, stats)?;
    gpu.begin_frame(&mut recorder, crowd, time);
    let state = CrowdDrawState::new(gpu, 0, CrowdPipelines { meshes: pipelines, impostors: None });
    let uniform = Buffer::filled(context, "window", wgpu::BufferUsages::UNIFORM, &[window])?;
    let bindings = bindings::READBACK.bind(context, [("window", uniform.whole())]);
    let target = context.attachment("vertices", window.size.into(), READBACK_FORMAT, 1)?;
    for batch in 0..gpu.reservation.batch_count() {
        gpu.pose(&mut recorder, batch, stats);
        let mut pass = recorder.begin_render("vertices", Some(&target), None, [batch == 0; 2]);
        pass.set_bind_group(0, &bindings, &[]);
        for (index, submesh) in model.shared.submeshes.iter().enumerate() {
            let slot = state.set_on(&mut pass, Some((index, FaceKind::Points, RenderPhase::Opaque)));
            // Everyone is in view, so the list of those who are posed has the whole batch.
            gpu.buffers.lists[1].set_on(&mut pass, slot, 0);
            pass.draw(0..submesh.source.vertex_count, 0..gpu.reservation.batch_size(batch));
        }
    }
    recorder.submit();
    context.download(target.texture())
}
