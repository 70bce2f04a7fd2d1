//! The compute pipelines.

use super::buffers::{READ, UNIFORM_AT_OFFSET, WRITE};
use super::rig::Rig;
use super::shaders::Shader;
use super::{Context, rows};

/// `WORKGROUP` in `dispatch.wgsl`.
const WORKGROUP: u32 = 64;

pub(super) struct Kernel {
    pub layout: wgpu::BindGroupLayout,
    shader: Shader,
    /// Compiled on first use, for each set of flags.
    pipelines: Vec<(Vec<(&'static str, bool)>, wgpu::ComputePipeline)>,
}

pub(super) struct Kernels {
    pub gather: Kernel,
    pub shape: Kernel,
    pub pose: Kernel,
    pub palette: Kernel,
}

impl Kernels {
    pub fn new(context: &Context, rig: &Rig) -> Self {
        let kernel = |file, bindings: &[wgpu::BindingType]| Kernel {
            layout: context.layout(file, bindings.iter().map(|&kind| (wgpu::ShaderStages::COMPUTE, kind))),
            shader: Shader::new(file).flags([("DEFAULT_WEIGHTS", rig.has_default_weights)]).constants([
                ("CHANNELS", rig.channels),
                ("LIVE_CHANNELS", rig.live_channels),
                ("NODES", rig.levels[0].nodes),
                ("SLOT_LENGTH", rig.slot_length),
            ]),
            pipelines: Vec::new(),
        };
        Self {
            gather: kernel("gather", &[READ, READ, WRITE]),
            shape: kernel("shape", &[READ, READ, READ, READ, READ, rows::WRITE]),
            pose: kernel(
                "pose",
                &[UNIFORM_AT_OFFSET, READ, READ, READ, READ, READ, rows::READ, WRITE, rows::WRITE],
            ),
            palette: kernel("palette", &[UNIFORM_AT_OFFSET, READ, READ, READ, READ, rows::READ, rows::WRITE]),
        }
    }
}

impl Kernel {
    /// Sets its pipeline and dispatches. The bind group must be set already.
    pub fn run(
        &mut self,
        context: &Context,
        pass: &mut wgpu::ComputePass,
        flags: &[(&'static str, bool)],
        invocations: u32,
    ) {
        let groups = invocations.div_ceil(WORKGROUP);
        if groups == 0 {
            return;
        }
        let known = self.pipelines.iter().position(|(known, _)| known == flags).unwrap_or_else(|| {
            let shader = self.shader.clone().flags(flags.iter().copied());
            let pipeline = context.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(shader.file),
                layout: Some(&context.pipeline_layout(shader.file, &[Some(&self.layout)])),
                module: &shader.compile(&context.device),
                entry_point: None,
                compilation_options: Default::default(),
                cache: None,
            });
            self.pipelines.push((flags.to_vec(), pipeline));
            self.pipelines.len() - 1
        });
        let rows = groups.div_ceil(context.limits.max_compute_workgroups_per_dimension);
        pass.set_pipeline(&self.pipelines[known].1);
        pass.dispatch_workgroups(groups.div_ceil(rows), rows, 1);
    }
}
