//! What culling needs on the CPU: the views, a bounding volume hierarchy that says how much room the device's culling
//! may need, and the depth pyramid. The culling itself is in `shaders/cull`.

mod cull_view;
mod depth_pyramid;
mod frustum;
mod hierarchy;
mod shadow_casters;
mod survey;

pub(super) use cull_view::{CullView, LodErrors, LodSelector};
#[cfg(test)]
pub(super) use cull_view::{GpuCullView, GpuSelection};
pub(super) use depth_pyramid::{DepthPyramid, Occluders};
#[cfg(test)]
pub(super) use depth_pyramid::{GpuOccluders, reduction_key};
pub(super) use frustum::{Frustum, Projection};
pub(super) use hierarchy::{Hierarchy, Node};
pub(super) use shadow_casters::{CasterCuller, SHADOW_MARGIN};
pub(super) use survey::{Survey, lods_in};
