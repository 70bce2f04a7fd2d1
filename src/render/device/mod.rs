//! The thin layer over wgpu that every part of the renderer stands on.

mod allocation;
mod attachments;
pub(super) mod bindings;
mod buffers;
mod context;
mod data_texture;
mod depth;
mod gpu;
mod kernel;
mod pass_timer;
mod pipeline_cache;
mod recorder;
mod shaders;
pub(super) mod textures;

pub(super) use bindings::NamedResource;
pub(super) use buffers::{Buffer, MirroredBuffer, spans, upload_ranges};
pub(super) use context::{Context, within_device_limit};
pub(super) use data_texture::{DataTexture, TEXEL_BYTES};
pub use depth::DepthDirection;
pub use gpu::Gpu;
pub(crate) use gpu::with_error_scopes;
#[cfg(feature = "editor")]
pub(crate) use gpu::{DEVICE_LOST, block_on, device_error, poll, wait};
pub(super) use kernel::{ComputeKey, Kernel, WORKGROUP};
#[cfg(feature = "cli")]
pub(crate) use pass_timer::FrameTimes;
pub(super) use pass_timer::PassTimer;
pub(super) use pipeline_cache::{PipelineCache, RenderKey};
#[cfg(feature = "editor")]
pub(crate) use recorder::begin_pass;
pub(super) use recorder::{Recorder, WORK_PER_SUBMISSION};
#[cfg(test)]
pub(super) use shaders::FILES;
pub(crate) use shaders::Flag;
pub(super) use shaders::Shader;
