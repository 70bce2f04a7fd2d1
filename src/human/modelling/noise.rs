//! Gradient noise, for painting and for folds.

use fastnoise_lite::{FastNoiseLite, NoiseType};
use glam::Vec3;
use std::sync::LazyLock;

static PERLIN: LazyLock<FastNoiseLite> = LazyLock::new(|| {
    let mut noise = FastNoiseLite::new();
    noise.set_noise_type(Some(NoiseType::Perlin));
    noise.set_frequency(Some(1.0));
    noise
});

/// Mostly from -0.5 to 0.5, with features about one unit across.
pub(crate) fn noise(point: Vec3) -> f32 {
    // The noise is zero at whole numbers, so the body's plane of symmetry is moved off them.
    PERLIN.get_noise_3d(point.x + 17.37, point.y + 5.61, point.z + 9.29)
}

/// It is near 1 along winding lines and falls to about 0 between them, as folds do.
pub(crate) fn ridge(point: Vec3) -> f32 {
    let value = noise(point);
    1.0 / (1.0 + 30.0 * value * value)
}
