//! What every other module builds on: errors, warnings, limits, names, small maths and the platform.

pub(crate) mod disjoint_sets;
pub(crate) mod error;
pub(crate) mod generation;
#[cfg(feature = "editor")]
pub(crate) mod length;
pub(crate) mod limits;
pub(crate) mod math;
pub(crate) mod names;
pub(crate) mod platform;
pub(crate) mod point_grid;
pub(crate) mod progress;
pub(crate) mod random;
pub(crate) mod sorted;
pub(crate) mod srgb;
pub(crate) mod warning;
