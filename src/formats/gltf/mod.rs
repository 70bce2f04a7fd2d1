//! glTF 2.0 and VRM: reading and writing both.

mod extensions;
mod json;
mod read;
mod write;

pub(super) use read::read;
pub use write::VrmOptions;
#[cfg(feature = "install")]
pub(crate) use write::to_glb_hiding;
pub(crate) use write::{Glb, GlbSceneWriter, to_glb, to_vrm};
