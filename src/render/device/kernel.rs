//! Compute pipelines, and dispatching them.

use super::bindings::BindGroupSpec;
use super::buffers::Buffer;
use super::context::Context;
use super::pipeline_cache::{PipelineKey, layout, module};
use super::shaders::Shader;
use crate::Result;

pub(crate) const WORKGROUP: u32 = 64;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct ComputeKey {
    pub shader: Shader,
    pub group: &'static BindGroupSpec,
}

/// A kernel is a compute pipeline with the layout of its only bind group.
#[derive(Clone)]
pub(crate) struct Kernel {
    pub group: &'static BindGroupSpec,
    pipeline: wgpu::ComputePipeline,
    max_workgroups: u32,
}

impl PipelineKey for ComputeKey {
    type Pipeline = Kernel;

    fn compile(&self, context: &Context) -> Result<Kernel> {
        let pipeline = context.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(self.shader.file),
            layout: Some(&layout(context, &[self.group], None)),
            module: &module(context, &self.shader)?,
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        let max_workgroups = context.limits.max_compute_workgroups_per_dimension;
        Ok(Kernel { group: self.group, pipeline, max_workgroups })
    }
}

impl Kernel {
    /// Runs at least `count` invocations, in several rows of workgroups if one row cannot hold them.
    pub fn run(&self, pass: &mut wgpu::ComputePass, bindings: &wgpu::BindGroup, offsets: &[u32], count: u32) {
        self.run_workgroups(pass, bindings, offsets, count.div_ceil(WORKGROUP));
    }

    /// Runs as many workgroups as the three words from this one of a buffer say.
    pub fn run_indirect(
        &self,
        pass: &mut wgpu::ComputePass,
        bindings: &wgpu::BindGroup,
        offsets: &[u32],
        (arguments, word): (&Buffer, u32),
    ) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, bindings, offsets);
        pass.dispatch_workgroups_indirect(&arguments.raw, 4 * u64::from(word));
    }

    pub fn run_workgroups(
        &self,
        pass: &mut wgpu::ComputePass,
        bindings: &wgpu::BindGroup,
        offsets: &[u32],
        groups: u32,
    ) {
        if groups > 0 {
            let rows = groups.div_ceil(self.max_workgroups);
            pass.set_pipeline(&self.pipeline);
            pass.set_bind_group(0, bindings, offsets);
            pass.dispatch_workgroups(groups.div_ceil(rows), rows, 1);
        }
    }
}
