//! One crowd's buffers and data textures, which grow to fit its lists, and the bind groups over them.

use super::batches::{Batches, GpuCandidate};
use super::characters::CharacterBuffers;
use super::draw_lists::{DrawLists, GpuBin, GpuCounter, GpuList};
use super::recolors::RecolorTable;
use crate::animation::cofactor;
use crate::asset::model::Outline;
use crate::lod::FaceKind;
use crate::render::device::{Buffer, Context, DataTexture, MirroredBuffer, NamedResource, bindings};
use crate::render::impostor::ImpostorParameters;
use crate::render::model::{DrawItem, GpuDispatch, InstanceBuffers, ModelResources};
use crate::{ModelInstance, Result};
use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Mat4, Vec4};
use wgpu::BufferUsages as Usage;

/// This is `Placement` in `common/instance.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
pub(crate) struct GpuPlacement {
    pub world_from_model: Mat4,
    pub cofactor: [Vec4; 3],
    pub max_live_delta: f32,
    pub outline_width: f32,
    pub screen_outline_width: f32,
    pub line_width: f32,
}

impl GpuPlacement {
    pub(super) fn new(world_from_model: Affine3A, model: &ModelResources) -> Self {
        let normals = cofactor(world_from_model.matrix3);
        let widest = |of_kind: fn(Outline) -> bool| {
            let outlines = model.submeshes.iter().map(|submesh| submesh.features.outline());
            outlines.filter(|&outline| of_kind(outline)).map(|outline| outline.width()).fold(0.0, f32::max)
        };
        let mut kinds = model.submeshes.iter().flat_map(|submesh| submesh.source.whole.kinds());
        Self {
            max_live_delta: model.rig.max_live_delta,
            outline_width: widest(|outline| matches!(outline, Outline::Meters(_))),
            screen_outline_width: widest(|outline| matches!(outline, Outline::OnScreen(_))),
            line_width: kinds.any(|kind| kind != FaceKind::Triangles).into(),
            world_from_model: world_from_model.into(),
            cofactor: [0, 1, 2].map(|column| normals.col(column).extend(0.0)),
        }
    }
}

pub(crate) struct CrowdBuffers {
    /// Each view has instance buffers of its own, since those of all views would outgrow a binding. Those after the
    /// last view's are for the people who are posed.
    pub lists: Vec<InstanceBuffers>,
    /// These have the instances of blended draws, which the CPU sorts.
    pub sorted: InstanceBuffers,
    pub arguments: MirroredBuffer<u32>,
    /// The debug views' heat maps read this.
    pub heat: Buffer,
    pub(super) sorted_items: Vec<DrawItem>,
    pub(super) characters: CharacterBuffers,
    pub(super) recolors: RecolorTable,
    pub(super) parameters: ImpostorParameters,
    pub(super) placement: MirroredBuffer<GpuPlacement>,
    pub(super) selection: MirroredBuffer<u32>,
    pub(super) dispatches: Buffer,
    pub(super) sets: MirroredBuffer<u32>,
    pub(super) jobs: Buffer,
    pub(super) morph_boxes: Buffer,
    /// This holds the shape cache, followed by the scratch memory for shapes that did not fit in it.
    pub(super) shapes: DataTexture,
    pub(super) palettes: DataTexture,
    locals: Buffer,
    candidates: MirroredBuffer<GpuCandidate>,
    bins: MirroredBuffer<GpuBin>,
    list_table: MirroredBuffer<GpuList>,
    counters: MirroredBuffer<GpuCounter>,
}

pub(crate) struct CrowdBindings {
    pub draw: wgpu::BindGroup,
    /// These two exist if the model's impostor does.
    pub draw_impostors: Option<wgpu::BindGroup>,
    pub(super) scatter_impostors: Vec<wgpu::BindGroup>,
    pub(super) scatter: Vec<wgpu::BindGroup>,
    pub(super) select: wgpu::BindGroup,
    pub(super) scan: wgpu::BindGroup,
    pub(super) posing: PoseBindings,
}

pub(super) struct PoseBindings {
    pub pose: wgpu::BindGroup,
    pub lock_feet: wgpu::BindGroup,
    pub constrain: wgpu::BindGroup,
    pub palette: wgpu::BindGroup,
}

impl PoseBindings {
    pub fn new(context: &Context, resources: &[NamedResource]) -> Self {
        let groups = [bindings::POSE, bindings::FOOT_LOCKING, bindings::CONSTRAIN, bindings::PALETTE];
        let [pose, lock_feet, constrain, palette] =
            groups.map(|group| group.bind(context, resources.iter().cloned()));
        Self { pose, lock_feet, constrain, palette }
    }
}

/// A box around what morphs add to a shape's vertices has how far they reach each way along each axis.
pub(super) type MorphBox = [f32; 6];

impl CrowdBuffers {
    /// This is about what one of a large crowd takes, if they walk and are listed in two views.
    pub(super) const BYTES_EACH: u64 = (CharacterBuffers::BYTES_EACH
        + ImpostorParameters::BYTES_EACH
        + 2 * (size_of::<ModelInstance>() + size_of::<DrawItem>()))
        as u64;

    pub(super) fn new(context: &Context) -> Result<Self> {
        let storage = |label| Buffer::new(context, label, Usage::STORAGE, 0);
        let arguments = Usage::STORAGE | Usage::INDIRECT | Usage::UNIFORM | Usage::COPY_SRC;
        Ok(Self {
            lists: vec![InstanceBuffers::new(context)?],
            sorted: InstanceBuffers::new(context)?,
            sorted_items: Vec::new(),
            arguments: Buffer::new(context, "bytes of draws", arguments, 0)?.into(),
            heat: storage("bytes of a heat map")?,
            characters: CharacterBuffers::new(context)?,
            recolors: RecolorTable::new(context, 0)?,
            parameters: ImpostorParameters::new(context)?,
            placement: Buffer::new(context, "placement", Usage::UNIFORM, 0)?.into(),
            selection: storage("bytes of views")?.into(),
            dispatches: Buffer::new(context, "bytes of dispatches", Usage::UNIFORM, 0)?,
            sets: storage("bytes of visible characters")?.into(),
            jobs: storage("bytes of slider weights")?.bound_in_ranges(context),
            morph_boxes: Buffer::new(context, "bytes of morphs' boxes", Usage::STORAGE | Usage::COPY_SRC, 0)?,
            shapes: DataTexture::new(context, "texels of shaped vertices", 0)?,
            palettes: DataTexture::new(context, "texels of posed joints", 0)?,
            locals: storage("bytes of posed nodes")?,
            candidates: storage("bytes of near characters")?.into(),
            bins: storage("bytes of bins")?.into(),
            list_table: storage("bytes of lists")?.into(),
            counters: storage("bytes of counters")?.into(),
        })
    }

    /// Makes room for these batches and lists, and uploads their tables. Returns the bytes uploaded.
    pub(super) fn set_lists(
        &mut self,
        context: &Context,
        encoder: &mut wgpu::CommandEncoder,
        batches: &Batches,
        lists: &DrawLists,
    ) -> Result<u64> {
        self.palettes.reserve(context, batches.palette_texels)?;
        if let Some(old) = self.shapes.reserve(context, batches.shape_texels)? {
            self.shapes.copy_from(encoder, &old);
        }
        let old_boxes = self.morph_boxes.raw.clone();
        if self.morph_boxes.reserve::<MorphBox>(context, batches.morph_boxes as usize)? {
            encoder.copy_buffer_to_buffer(&old_boxes, 0, &self.morph_boxes.raw, 0, old_boxes.size());
        }
        self.locals.reserve::<Vec4>(context, lists.local_texels as usize)?;
        while self.lists.len() < lists.views.len() {
            self.lists.push(InstanceBuffers::new(context)?);
        }
        for (buffers, view) in self.lists.iter_mut().zip(&lists.views) {
            buffers.reserve(context, view.instances as usize)?;
        }
        self.sets.reserve(context, lists.set_words as usize)?;
        Ok(self.sets.set(context, &lists.wearers)?
            + self.candidates.set(context, &batches.candidates)?
            + self.bins.set(context, &lists.bins)?
            + self.list_table.set(context, &lists.lists)?
            + self.counters.set(context, &lists.counters)?
            + self.arguments.set_whole(context, &lists.arguments)?)
    }

    /// Lists everything of the crowd and its model that shaders can bind. Each bind group takes what it needs.
    pub(super) fn resources<'a>(
        &'a self,
        model: &'a ModelResources,
    ) -> impl Iterator<Item = NamedResource<'a>> {
        let baked_animation =
            model.cached_impostor().map(|impostor| ("baked_animation", impostor.baked_animation.whole()));
        let own = [
            ("dispatch", self.dispatches.window(0, GpuDispatch::BYTES.into())),
            ("placement", self.placement.whole()),
            ("selection", self.selection.whole()),
            ("candidates", self.candidates.whole()),
            ("bins", self.bins.whole()),
            ("lists", self.list_table.whole()),
            ("counters", self.counters.whole()),
            ("sets", self.sets.whole()),
            ("arguments", self.arguments.whole()),
            ("cache", self.shapes.whole()),
            ("morph_boxes", self.morph_boxes.whole()),
            ("locals", self.locals.whole()),
            ("palettes", self.palettes.whole()),
            ("recolors", self.recolors.texture.whole()),
            ("parameters", self.parameters.texture.whole()),
            ("heat", self.heat.whole()),
        ];
        own.into_iter()
            .chain(self.characters.resources())
            .chain(model.buffers.resources())
            .chain(baked_animation)
    }

    pub(super) fn bind(&self, model: &ModelResources, views: usize) -> CrowdBindings {
        let all: Vec<_> = self.resources(model).collect();
        let bind = |group: &bindings::BindGroupSpec, own: &[NamedResource]| {
            group.bind(&model.context, own.iter().chain(&all).cloned())
        };
        let scatter = |group| self.lists.iter().map(|lists| bind(group, &lists.resources())).collect();
        let posed = self.lists[views].resources().into_iter();
        let posed =
            Vec::from_iter(posed.chain([("dispatch", self.arguments.window(0, GpuDispatch::BYTES.into()))]));
        let impostor = model.cached_impostor();
        CrowdBindings {
            draw: bind(bindings::CROWD, &[]),
            // Impostors share the meshes' bind group layout, with their own two data textures in it.
            draw_impostors: impostor.map(|own| {
                bind(
                    bindings::CROWD,
                    &[("palettes", own.baked_animation.whole()), ("cache", self.parameters.texture.whole())],
                )
            }),
            scatter_impostors: impostor.map_or(Vec::new(), |_| scatter(bindings::SCATTER_IMPOSTORS)),
            scatter: scatter(bindings::SCATTER),
            select: bind(bindings::SELECT, &[]),
            scan: bind(bindings::SCAN, &[]),
            posing: PoseBindings::new(&model.context, &[&posed[..], &all].concat()),
        }
    }

    pub(super) fn bytes(&self) -> u64 {
        let tables: [&Buffer; 6] =
            [&self.sets, &self.candidates, &self.bins, &self.list_table, &self.counters, &self.arguments];
        let others = [&self.locals, &self.jobs, &self.dispatches, &self.morph_boxes];
        let buffers = tables.into_iter().chain(others).chain(self.characters.all());
        let textures = [&self.palettes, &self.shapes, &self.recolors.texture, &self.parameters.texture];
        buffers.map(|buffer| buffer.raw.size()).sum::<u64>()
            + textures.map(DataTexture::bytes).iter().sum::<u64>()
            + self.lists.iter().chain([&self.sorted]).map(InstanceBuffers::bytes).sum::<u64>()
    }
}
