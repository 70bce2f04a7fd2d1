//! The thin layer over wgpu that every part of the renderer stands on.

mod attachments;
pub(super) mod bindings;
mod buffers;
mod compiler;
mod context;
mod gpu;
mod recorder;
mod rows;
mod shaders;
pub(super) mod textures;

pub(super) use buffers::{Buffer, spans};
pub(super) use compiler::{Compiler, ComputeKey, RenderKey};
pub(super) use context::{Context, within_device_limit};
pub use gpu::Gpu;
#[cfg(feature = "editor")]
pub(crate) use gpu::awaited;
pub(crate) use gpu::guarded;
#[cfg(feature = "editor")]
pub(crate) use gpu::{LOST, device_error, poll, wait};
pub(super) use recorder::Recorder;
pub(crate) use recorder::begin_pass;
pub(super) use rows::{ROW_BYTES, Rows};
#[cfg(test)]
pub(super) use shaders::FILES;
pub(crate) use shaders::Flag;
pub(super) use shaders::Shader;
