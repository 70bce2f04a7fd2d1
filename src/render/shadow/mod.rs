//! Fitting the studio's shadow map to a scene, with or without cascades. It needs no GPU.

mod cascades;
mod fit;

pub(super) use cascades::{CASCADES, cascaded};
pub(super) use fit::{Cascade, Casters, SHADOW_MAP_SIDE, ShadowVolume};
