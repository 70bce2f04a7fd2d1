//! The pipeline cache. Each pipeline is compiled once, in parallel, and in the background if the caller will not wait.

use super::bindings::BindGroupSpec;
use super::context::Context;
use super::gpu::with_error_scopes;
use super::shaders::Shader;
use crate::{Error, Result};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

/// A key holds everything that a pipeline is compiled from.
pub(crate) trait PipelineKey: Clone + Eq + Hash + Send + Sync + 'static {
    type Pipeline: Clone + Send + Sync;

    fn compile(&self, context: &Context) -> Result<Self::Pipeline>;
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct RenderKey {
    pub shader: Shader,
    pub groups: Vec<&'static BindGroupSpec>,
    /// This is the layout of a host shader's own bind group, which follows ours.
    pub host_group: Option<wgpu::BindGroupLayout>,
    /// Each vertex buffer has a stride, a step mode and attributes.
    pub buffers: Vec<(u64, wgpu::VertexStepMode, Vec<wgpu::VertexAttribute>)>,
    pub primitive: wgpu::PrimitiveState,
    pub depth: Option<wgpu::DepthStencilState>,
    pub multisample: wgpu::MultisampleState,
    pub has_fragment: bool,
    pub color: Option<wgpu::ColorTargetState>,
}

type Entry<K> = Arc<OnceLock<Result<<K as PipelineKey>::Pipeline, String>>>;

pub(crate) struct PipelineCache<K: PipelineKey> {
    entries: Mutex<FxHashMap<K, Entry<K>>>,
}

impl<K: PipelineKey> Default for PipelineCache<K> {
    fn default() -> Self {
        Self { entries: Mutex::default() }
    }
}

impl<K: PipelineKey> PipelineCache<K> {
    #[cfg(all(test, feature = "editor"))]
    pub fn len(&self) -> usize {
        self.entries.lock().unwrap().len()
    }

    /// Returns a pipeline for each key. Unless it `waits`, it returns `None` until all of them are ready.
    pub fn pipelines(&self, context: &Context, keys: &[K], waits: bool) -> Result<Option<Vec<K::Pipeline>>> {
        let mut known = self.entries.lock().unwrap_or_else(PoisonError::into_inner);
        let mut fresh = Vec::new();
        let mut entries = Vec::new();
        for key in keys {
            let entry = known
                .entry(key.clone())
                .or_insert_with(|| fresh.push_mut((key.clone(), Entry::<K>::default())).1.clone());
            entries.push(Arc::clone(entry));
        }
        drop(known);

        if context.is_opengl || !crate::base::platform::HAS_THREADS || (waits && fresh.len() < 2) {
            fresh.iter().for_each(|(key, entry)| fill(context, key, entry));
        } else if waits {
            fresh.par_iter().for_each(|(key, entry)| fill(context, key, entry));
        } else {
            for (key, entry) in fresh {
                let context = context.clone();
                rayon::spawn(move || fill(&context, &key, &entry));
            }
        }
        let mut pipelines = Vec::new();
        for (key, entry) in keys.iter().zip(&entries) {
            if waits {
                fill(context, key, entry);
            }
            let Some(outcome) = entry.get() else { return Ok(None) };
            pipelines.push(outcome.clone().map_err(Error::Device)?);
        }
        Ok(Some(pipelines))
    }
}

impl<K: PipelineKey> Drop for PipelineCache<K> {
    /// A driver that is still compiling as the program ends can crash it.
    fn drop(&mut self) {
        if !std::thread::panicking() {
            for entry in self.entries.get_mut().unwrap_or_else(PoisonError::into_inner).values() {
                entry.get_or_init(|| Err("it is no longer wanted".to_owned()));
            }
        }
    }
}

fn fill<K: PipelineKey>(context: &Context, key: &K, entry: &Entry<K>) {
    entry.get_or_init(|| {
        with_error_scopes(&context.device, || key.compile(context)).map_err(|error| match error {
            Error::Device(problem) => problem,
            other => other.to_string(),
        })
    });
}

pub(super) fn module(context: &Context, shader: &Shader) -> Result<wgpu::ShaderModule> {
    let source = wgpu::ShaderSource::Wgsl(shader.source()?.into());
    Ok(context.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(shader.file), source }))
}

pub(super) fn layout(
    context: &Context,
    groups: &[&BindGroupSpec],
    host_group: Option<&wgpu::BindGroupLayout>,
) -> wgpu::PipelineLayout {
    let layouts: Vec<_> = groups.iter().map(|group| group.layout(context)).collect();
    let bind_group_layouts = &layouts.iter().chain(host_group).map(Some).collect::<Vec<_>>();
    context.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        label: None,
        bind_group_layouts,
        immediate_size: 0,
    })
}

impl RenderKey {
    /// Describes a pipeline that draws one full-screen triangle.
    pub fn screen(shader: Shader, groups: Vec<&'static BindGroupSpec>, format: wgpu::TextureFormat) -> Self {
        Self {
            shader,
            groups,
            host_group: None,
            buffers: Vec::new(),
            primitive: Default::default(),
            depth: None,
            multisample: Default::default(),
            has_fragment: true,
            color: Some(format.into()),
        }
    }
}

impl PipelineKey for RenderKey {
    type Pipeline = wgpu::RenderPipeline;

    fn compile(&self, context: &Context) -> Result<Self::Pipeline> {
        let module = &module(context, &self.shader)?;
        let buffers = self.buffers.iter().map(|(array_stride, step_mode, attributes)| {
            Some(wgpu::VertexBufferLayout { array_stride: *array_stride, step_mode: *step_mode, attributes })
        });
        let buffers = &buffers.collect::<Vec<_>>();
        let targets = &self.color.iter().cloned().map(Some).collect::<Vec<_>>();
        let fragment = wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets,
        };
        Ok(context.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(self.shader.file),
            layout: Some(&layout(context, &self.groups, self.host_group.as_ref())),
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers,
            },
            primitive: self.primitive,
            depth_stencil: self.depth.clone(),
            multisample: self.multisample,
            fragment: self.has_fragment.then_some(fragment),
            multiview_mask: None,
            cache: None,
        }))
    }
}
