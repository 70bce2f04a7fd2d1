//! Everything that touches wgpu. `docs/architecture.md` follows a frame through it.
//!
//! Its folders, lowest first, are `device`, `model`, `cull`, `shadow`, `impostor`,
//! `crowd`, `view` and `studio`.

mod crowd;
mod cull;
#[cfg(feature = "editor")]
mod debug_view;
mod device;
mod impostor;
mod label_texels;
mod model;
mod options;
mod readback;
mod renderer;
#[cfg(test)]
mod shader_tests;
mod shadow;
mod shot_renderer;
mod stats;
mod studio;
mod view;

pub use crowd::GpuCrowd;
#[cfg(feature = "editor")]
pub(crate) use debug_view::{DebugView, Highlight};
#[cfg(feature = "cli")]
pub(crate) use device::FrameTimes;
#[cfg(feature = "editor")]
pub(crate) use device::{DEVICE_LOST, begin_pass, block_on, device_error, poll, wait, with_error_scopes};
pub use device::{DepthDirection, Gpu};
pub use model::{Attachments, GpuModel, HostShader};
pub use options::RendererOptions;
pub use renderer::Renderer;
pub use shot_renderer::ShotRenderer;
pub use stats::FrameStats;
pub use studio::{Picture, Studio};
pub use view::{Light, Phase, ShadowMap, View, prepare};
