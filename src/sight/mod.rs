//! What is seen from where: cameras, culling, levels of detail and the order of blending. It needs no GPU.

mod blending;
mod camera;
mod cascades;
mod lens;
mod select;
mod shadow;

pub(crate) use blending::Layering;
pub use camera::Camera;
#[cfg(feature = "editor")]
pub(crate) use camera::Orbit;
pub(crate) use cascades::{CASCADES, cascaded};
pub use lens::DepthDirection;
pub(crate) use lens::{Lens, Projection};
pub(crate) use select::{Choice, Class, Errors, Selection, Sight, Troop};
pub(crate) use shadow::{Cascade, SHADOW_MAP_SIDE, ShadowReach, ShadowVolume};
