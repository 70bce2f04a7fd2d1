//! A model's triangles in the rest pose, with closest-point and ray queries on them.

mod closest_point;
mod rest;

pub(crate) use closest_point::TriangleTree;
pub(super) use closest_point::{BodySurface, SurfacePoint, Triangle, is_in_range};
pub(super) use rest::{RestSurface, pair_midpoint, parts_at, rest_position};
