//! A model on a device: its buffers, its textures, and the pipelines that draw it.

mod draw_style;
mod images;
mod impostor;
mod instance_buffers;
mod kernels;
mod material;
mod pipelines;
mod rig;
mod shader_variants;
mod shape_layout;
mod submeshes;

use super::device::{ComputeKey, Context, Kernel, PipelineCache, RenderKey, with_error_scopes};
use super::options::RendererOptions;
use crate::asset::model::MeshVisibility;
use crate::lod::{MergedGeometry, PackedModel};
use crate::{Model, Result, Warning};
pub use draw_style::{Attachments, HostShader};
pub(super) use draw_style::{
    DrawStyle, ENVIRONMENT_MIPS, GBUFFER_FORMAT, READBACK_FORMAT, RenderPhase, Shading,
};
pub(super) use impostor::{GpuImpostor, impostor_indices};
pub(super) use instance_buffers::{DrawItem, InstanceBuffers};
pub(super) use kernels::{
    EARLIER_FADES, GpuDispatch, KernelFlags, Kernels, PLAYS_ONCE, kernel, occlusion_key,
};
pub(super) use pipelines::{MeshPipelines, PipelineUse};
pub(super) use rig::Rig;
use rig::RigBuffers;
use rustc_hash::FxHashMap;
pub(super) use shape_layout::{NodeHeader, ShapeLayout, SkinningSteps};
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use submeshes::GpuSubmesh;
#[cfg(test)]
pub(super) use {
    impostor::{impostor_features, impostor_key},
    kernels::kernel_keys,
    material::{GpuChange, GpuMaterial, MaterialFeatures},
    pipelines::pipeline_key,
};

/// A [`Model`] on a device: a vertex and an index buffer for each material, its deltas, tracks and textures.
///
/// It never changes. A clone shares all of it, for any number of crowds and threads.
#[derive(Clone)]
pub struct GpuModel {
    pub(super) shared: Arc<ModelResources>,
}

pub(super) struct ModelResources {
    pub context: Context,
    pub source: Model,
    pub options: RendererOptions,
    pub rig: Rig,
    pub buffers: RigBuffers,
    pub submeshes: Vec<GpuSubmesh>,
    /// These are the distinct conditions under which a part is drawn.
    pub presences: Vec<MeshVisibility>,
    pub mesh_buffers: usize,
    pub bytes: u64,
    warnings: Vec<Warning>,
    kernels: PipelineCache<ComputeKey>,
    pipelines: PipelineCache<RenderKey>,
    by_style: Mutex<FxHashMap<DrawStyle, Arc<MeshPipelines>>>,
    /// The impostor is built when a crowd first needs it.
    impostor: OnceLock<Option<GpuImpostor>>,
}

impl GpuModel {
    /// Puts a model on a device, which needs no more than wgpu's default limits.
    pub fn new(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        model: &Model,
        options: &RendererOptions,
    ) -> Result<Self> {
        RigBuffers::check_room(&Context::new(device, queue), model)?;
        let model = &crate::crowd::with_added_clips(model);
        Self::with_geometry(device, queue, model, MergedGeometry::new(model), options)
    }

    pub(crate) fn with_geometry(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        model: &Model,
        geometry: MergedGeometry,
        options: &RendererOptions,
    ) -> Result<Self> {
        let context = Context::new(device, queue);
        let prepared = PackedModel::new(model, geometry, options.detail_levels)?;
        with_error_scopes(device, || {
            let mut warnings = Vec::new();
            let buffers = RigBuffers::new(&context, model, &prepared)?;
            let rig = Rig::new(model, &prepared, buffers.deltas.width());
            let mut presences = Vec::new();
            let (submeshes, bytes) =
                submeshes::upload(&context, model, prepared, &mut presences, &mut warnings)?;
            let shared = ModelResources {
                source: model.clone(),
                options: options.clone(),
                mesh_buffers: context.geometry_buffers.load(Ordering::Relaxed),
                bytes: bytes + buffers.bytes(),
                context,
                rig,
                buffers,
                submeshes,
                presences,
                warnings,
                kernels: PipelineCache::default(),
                pipelines: PipelineCache::default(),
                by_style: Mutex::default(),
                impostor: OnceLock::new(),
            };
            Ok(Self { shared: Arc::new(shared) })
        })
    }

    /// Returns warnings about textures that could not be decoded, or were scaled down.
    pub fn warnings(&self) -> &[Warning] {
        &self.shared.warnings
    }

    #[cfg(all(test, feature = "editor"))]
    pub(crate) fn pipeline_count(&self) -> usize {
        self.shared.pipelines.len()
    }
}

/// With `waits` false, the methods that compile pipelines return `None` until those are ready.
impl ModelResources {
    /// Builds the impostor on first use. It is `None` for a model that cannot have one.
    pub fn impostor(&self) -> Result<Option<&GpuImpostor>> {
        if let Some(known) = self.impostor.get() {
            return Ok(known.as_ref());
        }
        let made = GpuImpostor::new(&self.context, &self.source)?;
        Ok(self.impostor.get_or_init(|| made).as_ref())
    }

    /// Whether the G-buffer can take at least half of its triangles.
    pub fn is_mostly_deferrable(&self) -> bool {
        let indices = |is_deferrable: bool| -> usize {
            let own =
                self.submeshes.iter().filter(|submesh| submesh.features.is_deferrable() == is_deferrable);
            own.map(|submesh| submesh.source.indices.len()).sum()
        };
        indices(true) >= indices(false)
    }

    pub fn blends(&self) -> bool {
        self.submeshes.iter().any(|submesh| submesh.features.material.is_transparent())
    }

    pub fn cached_impostor(&self) -> Option<&GpuImpostor> {
        self.impostor.get()?.as_ref()
    }

    pub fn impostor_pipeline(
        &self,
        own: &GpuImpostor,
        style: &DrawStyle,
        waits: bool,
    ) -> Result<Option<wgpu::RenderPipeline>> {
        let key = impostor::impostor_key(&self.rig, &own.features, style);
        Ok(self.pipelines.pipelines(&self.context, &[key], waits)?.and_then(|mut all| all.pop()))
    }

    pub fn compile<const N: usize>(&self, keys: [ComputeKey; N], waits: bool) -> Result<Option<[Kernel; N]>> {
        Ok(self.kernels.pipelines(&self.context, &keys, waits)?.and_then(|all| all.try_into().ok()))
    }

    pub fn kernels(&self, flags: KernelFlags, waits: bool) -> Result<Option<Kernels>> {
        let pipelines =
            self.kernels.pipelines(&self.context, &kernels::kernel_keys(&self.rig, flags), waits)?;
        let kernels = |all: Vec<_>| {
            let mut all = all.into_iter();
            let mut next = || all.next();
            Some(Kernels {
                flags,
                select: next()?,
                scan: next()?,
                scatter: next()?,
                shape: next()?,
                pose: next()?,
                palette: next()?,
                lock_feet: if flags.locks_feet { next() } else { None },
                walk: if flags.walks { next() } else { None },
                gather: if flags.blends { next() } else { None },
                scatter_impostors: if flags.has_impostors { next() } else { None },
                constrain: next(),
            })
        };
        Ok(pipelines.and_then(kernels))
    }

    pub fn mesh_pipelines(&self, style: &DrawStyle, waits: bool) -> Result<Option<Arc<MeshPipelines>>> {
        let known = || self.by_style.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(pipelines) = known().get(style) {
            return Ok(Some(Arc::clone(pipelines)));
        }
        let (uses, keys) = pipelines::keys(&self.rig, &self.submeshes, style);
        let Some(compiled) = self.pipelines.pipelines(&self.context, &keys, waits)? else { return Ok(None) };
        let pipelines = Arc::new(uses.into_iter().zip(compiled).collect());
        known().insert(style.clone(), Arc::clone(&pipelines));
        Ok(Some(pipelines))
    }
}
