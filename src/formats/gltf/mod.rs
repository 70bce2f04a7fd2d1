//! glTF 2.0 and VRM: reading both, and writing binary glTF (GLB).

mod extensions;
mod json;
mod read;
mod write;

pub(super) use read::read;
pub(crate) use write::to_glb;
#[cfg(feature = "install")]
pub(crate) use write::to_glb_hiding;
