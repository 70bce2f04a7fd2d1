//! Culling shadow casters: a character is kept if its bounding sphere, swept along the light, meets the view frustum.

use super::frustum::Frustum;
use glam::Vec3;

/// Casters grow by this factor to leave room for penumbras, and for shadows to fade where the map ends.
pub(crate) const SHADOW_MARGIN: f32 = 1.12;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct CasterCuller {
    pub(super) frustum: Frustum,
    pub(super) to_light: Vec3,
    /// Nothing that could catch a shadow is below this height.
    pub(super) lowest: f32,
    /// A cascade wants only the shadows between these distances from the eye.
    pub(super) band: [f32; 2],
}

impl CasterCuller {
    pub fn new(frustum: Frustum, to_light: Vec3, lowest: f32) -> Self {
        Self { frustum, to_light, lowest, band: [f32::MIN, f32::MAX] }
    }

    pub fn between(self, nearest: f32, farthest: f32) -> Self {
        Self { band: [nearest, farthest], ..self }
    }

    /// Whether anything within `radius` of a point, and no higher than `top`, may cast a shadow that is wanted.
    #[inline]
    pub fn may_cast_into_view(&self, center: Vec3, radius: f32, top: f32) -> bool {
        let length = (top - self.lowest) / self.to_light.y.max(1e-6);
        let radius = SHADOW_MARGIN * radius;
        let middle = self.frustum.distance(center - length / 2.0 * self.to_light);
        let spread = length / 2.0 + radius;
        let misses_band = middle + spread < self.band[0] || middle - spread > self.band[1];
        !misses_band && self.frustum.intersects([center, center - length * self.to_light], radius)
    }
}
