//! The key light that a scene's settings ask for, which both drawing and exporting use.

use super::{Environment, Lighting, Scene};
use glam::{Quat, Vec3};

/// This is the direction of the studio's key light, for a camera that looks from +Z.
pub(crate) const KEY_LIGHT: Vec3 = Vec3::new(-0.46, 0.68, 0.57);
const STUDIO_KEY: Vec3 = Vec3::new(2.25, 2.1, 1.9);
pub(crate) const PLAIN_KEY: Vec3 = Vec3::splat(3.0);

/// The studio stays upright, and turns with a camera whose right is this direction.
pub(crate) fn world_from_environment(right: Vec3) -> Quat {
    Quat::from_rotation_y((-right.z).atan2(right.x))
}

impl Scene {
    /// Returns the direction toward it, and its irradiance.
    pub(crate) fn key_light(&self, environment: Option<&Environment>) -> (Vec3, Vec3) {
        if let (Lighting::Environment, Some(Environment(around))) = (self.lighting, environment) {
            return (self.to_light.unwrap_or(around.to_sun).normalize(), around.sun);
        }
        let to_light =
            self.to_light.unwrap_or_else(|| world_from_environment(self.camera.axes().x_axis) * KEY_LIGHT);
        (to_light.normalize(), if self.lighting == Lighting::Studio { STUDIO_KEY } else { PLAIN_KEY })
    }
}
