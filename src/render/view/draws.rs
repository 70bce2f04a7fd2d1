//! A view's draw calls, and recording them into a pass.

use crate::asset::model::Outline;
use crate::base::generation::Generation;
use crate::lod::FaceKind;
use crate::render::crowd::{DRAW_WORDS, GpuCrowd};
use crate::render::model::{GpuModel, InstanceBuffers, MeshPipelines, PipelineUse, RenderPhase};
use std::ops::Range;
use std::sync::{Arc, Weak};

/// An outline is left out once it is thinner than this fraction of a LOD's error, which is about a pixel.
const MIN_OUTLINE_WIDTH: f32 = 0.05;

#[derive(Clone)]
pub(crate) struct CrowdPipelines {
    pub meshes: Arc<MeshPipelines>,
    pub impostors: Option<wgpu::RenderPipeline>,
}

/// These are the pipelines, bindings and buffers that a view draws one crowd with.
#[derive(Clone)]
pub(crate) struct CrowdDrawState {
    pub pipelines: CrowdPipelines,
    /// The draws were listed for this generation of the `GpuCrowd`.
    pub generation: Generation,
    /// The blended draws are of the items that it had in this one.
    pub sorted: Generation,
    pub token: Weak<()>,
    /// This has a bit for each LOD that anyone may have in this frame. Draws of the others are skipped.
    pub lods: u64,
    /// Each LOD has about this many triangles for one person.
    pub triangles_each: Vec<f32>,
    model: GpuModel,
    /// The label pass has a bind group 0 for each crowd, in place of the view's.
    label_bindings: Option<wgpu::BindGroup>,
    bindings: [Option<wgpu::BindGroup>; 2],
    listed: InstanceBuffers,
    sorted_lists: InstanceBuffers,
    arguments: wgpu::Buffer,
}

#[derive(Clone)]
pub(crate) struct Draw {
    /// This indexes the crowds that were prepared.
    pub crowd: usize,
    /// Impostors are in no batch, and have none of the meshes' pipelines.
    pub batch: Option<usize>,
    pub pipeline: Option<PipelineUse>,
    pub lod: usize,
    pub indices: Range<u32>,
    /// An indirect draw has room for these instances, and a blended one draws them all.
    pub instances: Range<u32>,
    /// An indirect draw has the first word of its arguments.
    pub arguments: Option<u32>,
}

#[derive(Default)]
pub(crate) struct Draws {
    /// A crowd whose pipelines are still compiling has `None`.
    pub sources: Vec<Option<CrowdDrawState>>,
    opaque: Vec<Draw>,
    impostors: Vec<Draw>,
    pub(super) blended: Vec<Draw>,
}

impl CrowdDrawState {
    pub fn new(gpu: &GpuCrowd, view: usize, pipelines: CrowdPipelines) -> Self {
        Self {
            model: gpu.model.clone(),
            pipelines,
            generation: gpu.generation,
            token: Weak::new(),
            lods: 0,
            triangles_each: Vec::new(),
            label_bindings: None,
            bindings: [Some(gpu.bindings.draw.clone()), gpu.bindings.draw_impostors.clone()],
            listed: gpu.buffers.lists[view].clone(),
            sorted: Generation::NEVER,
            sorted_lists: gpu.buffers.sorted.clone(),
            arguments: gpu.buffers.arguments.raw.clone(),
        }
    }

    /// Follows the crowd into a new frame.
    pub(super) fn refresh(&mut self, gpu: &GpuCrowd, view: usize) {
        self.token = Arc::downgrade(&gpu.token);
        self.lods = gpu.survey.views[view].lods;
        self.sorted = gpu.sorted;
        self.sorted_lists = gpu.buffers.sorted.clone();
    }

    /// Sets all that draws a submesh, or with `None` impostors, apart from the instances. Returns the first slot for those.
    pub fn set_on(&self, pass: &mut wgpu::RenderPass, pipeline: Option<PipelineUse>) -> u32 {
        let model = &*self.model.shared;
        self.label_bindings.iter().for_each(|bindings| pass.set_bind_group(0, bindings, &[]));
        pass.set_bind_group(2, self.bindings[usize::from(pipeline.is_none())].as_ref(), &[]);
        if let Some(key) = pipeline {
            let submesh = &model.submeshes[key.0];
            pass.set_pipeline(&self.pipelines.meshes[&key]);
            pass.set_bind_group(1, &submesh.bindings, &[]);
            pass.set_vertex_buffer(0, submesh.vertices.raw.slice(..));
            pass.set_index_buffer(submesh.indices.raw.slice(..), submesh.index_format);
        } else if let Some((pipeline, impostor)) =
            self.pipelines.impostors.as_ref().zip(model.cached_impostor())
        {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(1, &impostor.material, &[]);
            pass.set_index_buffer(impostor.indices.raw.slice(..), wgpu::IndexFormat::Uint32);
        }
        pipeline.is_some().into()
    }

    /// The draws must share their pipeline, and be all indirect or all not.
    fn record(&self, pass: &mut wgpu::RenderPass, draws: &[&Draw]) {
        let slot = self.set_on(pass, draws[0].pipeline);
        let offset = |draw: &Draw| 4 * u64::from(draw.arguments.unwrap_or(0));
        if draws[0].arguments.is_none() {
            self.sorted_lists.set_on(pass, slot, 0);
            draws.iter().for_each(|draw| pass.draw_indexed(draw.indices.clone(), 0, draw.instances.clone()));
        } else if self.model.shared.context.has_first_instance {
            self.listed.set_on(pass, slot, 0);
            for run in draws.chunk_by(|a, b| a.arguments.map(|word| word + DRAW_WORDS) == b.arguments) {
                pass.multi_draw_indexed_indirect(&self.arguments, offset(run[0]), run.len() as u32);
            }
        } else {
            for draw in draws {
                self.listed.set_on(pass, slot, draw.instances.start);
                pass.draw_indexed_indirect(&self.arguments, offset(draw));
            }
        }
    }
}

impl Draws {
    /// Adds the next crowd, with its opaque and outline draws: batch by batch, and within each, material by material.
    pub(super) fn add_crowd(&mut self, gpu: &GpuCrowd, view: usize, pipelines: Option<CrowdPipelines>) {
        let crowd = self.sources.len();
        let Some(source) = self.sources.push_mut(pipelines.map(|own| CrowdDrawState::new(gpu, view, own)))
        else {
            return;
        };
        let (model, lists) = (&*gpu.model.shared, &gpu.reservation.lists);
        let firsts = [self.opaque.len(), self.impostors.len()];
        for alike in lists.views[view].draws.chunk_by(|a, b| {
            a.submesh == b.submesh && lists.groups[a.group].batch == lists.groups[b.group].batch
        }) {
            for phase in [
                RenderPhase::Deferred,
                RenderPhase::DeferredSmooth,
                RenderPhase::Opaque,
                RenderPhase::Outline,
            ] {
                for listed in alike {
                    let draw = Draw {
                        crowd,
                        batch: lists.groups[listed.group].batch,
                        pipeline: listed.submesh.map(|submesh| (submesh, listed.faces, phase)),
                        lod: listed.lod,
                        indices: listed.indices.clone(),
                        instances: listed.instances.clone(),
                        arguments: Some(listed.arguments),
                    };
                    let Some(key) = draw.pipeline else {
                        self.impostors.extend((phase == RenderPhase::Opaque).then_some(draw));
                        continue;
                    };
                    let min_width = MIN_OUTLINE_WIDTH * model.rig.lods[draw.lod].error;
                    let is_faint = matches!(model.submeshes[key.0].features.outline(), Outline::Meters(own) if own < min_width);
                    let is_smooth = model.submeshes[key.0].features.layout.tangent
                        && !model.rig.lods[draw.lod].shows_normal_maps;
                    if source.pipelines.meshes.contains_key(&key)
                        && (!phase.is_deferred() || is_smooth == (phase == RenderPhase::DeferredSmooth))
                        && !(phase == RenderPhase::Outline && is_faint)
                    {
                        self.opaque.push(draw);
                    }
                }
            }
        }
        let capacities = &lists.views[view].capacities;
        source.triangles_each.resize(capacities.len(), 0.0);
        for draw in self.opaque[firsts[0]..].iter().chain(&self.impostors[firsts[1]..]) {
            source.triangles_each[draw.lod] += draw.triangles() as f32 / capacities[draw.lod] as f32;
        }
    }

    /// Returns draws of the same surfaces from the same lists, with each crowd's pipelines and bindings for labels.
    pub fn for_labels(&self, own: Vec<(CrowdPipelines, wgpu::BindGroup)>) -> Self {
        let source = |(source, (pipelines, bindings)): (&Option<CrowdDrawState>, _)| {
            Some(CrowdDrawState { pipelines, label_bindings: Some(bindings), ..source.clone()? })
        };
        let as_opaque = |draw: &Draw| {
            let (submesh, faces, phase) = draw.pipeline?;
            let has_core =
                self.sources[draw.crowd].as_ref()?.model.shared.submeshes[submesh].features.has_core();
            // An outline is no surface, and a material with a core is among the opaque draws already.
            let is_wanted = phase != RenderPhase::Outline && !(phase == RenderPhase::Blended && has_core);
            is_wanted.then(|| Draw { pipeline: Some((submesh, faces, RenderPhase::Opaque)), ..draw.clone() })
        };
        Self {
            sources: self.sources.iter().zip(own).map(source).collect(),
            opaque: self.opaque().filter_map(as_opaque).collect(),
            impostors: self.impostors.clone(),
            blended: self.blended().filter_map(as_opaque).collect(),
        }
    }

    fn needed<'a>(&'a self, draws: &'a [Draw]) -> impl Iterator<Item = &'a Draw> + Clone {
        draws.iter().filter(|draw| {
            self.sources[draw.crowd].as_ref().is_some_and(|source| source.lods >> draw.lod & 1 == 1)
        })
    }

    pub fn opaque(&self) -> impl Iterator<Item = &Draw> + Clone {
        self.needed(&self.opaque)
    }

    pub fn impostors(&self) -> impl Iterator<Item = &Draw> + Clone {
        self.needed(&self.impostors)
    }

    pub fn blended(&self) -> impl Iterator<Item = &Draw> + Clone {
        self.blended.iter()
    }

    pub fn all(&self) -> impl Iterator<Item = &Draw> + Clone {
        self.opaque().chain(self.impostors()).chain(self.blended())
    }

    /// Bind group 0 must be set already.
    pub fn record(&self, pass: &mut wgpu::RenderPass, draws: &[&Draw]) {
        for alike in draws.chunk_by(|a, b| (a.crowd, a.pipeline) == (b.crowd, b.pipeline)) {
            self.sources[alike[0].crowd].iter().for_each(|source| source.record(pass, alike));
        }
    }
}

impl Draw {
    pub fn triangles_each(&self) -> u64 {
        let has_triangles = self.pipeline.is_none_or(|(_, faces, _)| faces == FaceKind::Triangles);
        if has_triangles { self.indices.len() as u64 / 3 } else { 0 }
    }

    /// An indirect draw has at most this many.
    pub fn triangles(&self) -> u64 {
        self.triangles_each() * self.instances.len() as u64
    }
}
