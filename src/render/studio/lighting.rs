//! The light and the haze that a scene's settings ask for.

use crate::base::srgb::linear_from_byte;
use crate::render::view::Light;
use crate::{Background, Environment, Scene};
use glam::{Vec3, Vec4};

/// This is about the colour of the middle of the studio's backdrop.
const PAPER: Vec3 = Vec3::new(0.55, 0.57, 0.62);

impl Scene {
    /// Returns the haze's colour, and the fraction of it that each unit of distance adds.
    pub(super) fn haze(&self, environment: Option<&Environment>) -> Vec4 {
        let color = match (self.background, environment) {
            (Background::Flat(color), _) => color.map(linear_from_byte).into(),
            (Background::Environment | Background::Transparent, Some(environment)) => environment.0.horizon,
            _ => PAPER,
        };
        color.extend(self.haze.map_or(0.0, |distance| distance.max(1e-6).recip()))
    }

    /// Exposure and tone mapping are left to the resolve.
    pub(super) fn light(&self, environment: Option<&Environment>) -> Light {
        let (to_sun, sun) = self.key_light(environment);
        Light { to_sun, sun, lighting: self.lighting, ..Light::default() }
    }
}
