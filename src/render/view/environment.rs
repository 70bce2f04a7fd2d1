//! Image-based lighting: a cube map prefiltered for each roughness, and spherical harmonics for irradiance. Its source
//! is an [`Environment`], or a few soft boxes in a dim studio.

use crate::Environment;
use crate::render::device::{Context, textures};
use crate::render::model::ENVIRONMENT_MIPS as MIPS;
use crate::scene::KEY_LIGHT;
use glam::{Vec2, Vec3, Vec4, vec2, vec3};
use half::f16;
use rayon::prelude::*;
use std::f32::consts::{PI, TAU};
use std::sync::OnceLock;

const SIDE: u32 = 128;

struct SoftBox {
    toward: Vec3,
    /// This is half its width and height, at a distance of 1.
    half_size: Vec2,
    radiance: Vec3,
}

/// These are placed for a camera that looks from +Z.
const BOXES: [SoftBox; 5] = [
    // One surrounds the key light, to soften it.
    SoftBox { toward: KEY_LIGHT, half_size: vec2(0.42, 0.32), radiance: vec3(1.9, 1.75, 1.55) },
    // One is a cool fill light.
    SoftBox { toward: vec3(0.8, 0.12, 0.6), half_size: vec2(0.45, 0.55), radiance: vec3(0.72, 0.82, 1.0) },
    // Two strips behind are rim lights.
    SoftBox { toward: vec3(0.72, 0.3, -0.66), half_size: vec2(0.16, 0.62), radiance: vec3(5.6, 5.7, 6.2) },
    SoftBox { toward: vec3(-0.82, 0.2, -0.55), half_size: vec2(0.12, 0.55), radiance: vec3(3.6, 3.2, 2.8) },
    // One overhead lights the hair.
    SoftBox { toward: vec3(0.0, 0.96, -0.28), half_size: vec2(0.4, 0.25), radiance: vec3(1.2, 1.2, 1.3) },
];

/// This holds the texels of every mip, and the irradiance's coefficients.
type Prefiltered = (Vec<[f16; 4]>, [Vec4; 9]);

/// This gives the light from a direction, blurred by a softness so that a few samples do not show as spots.
type Radiance<'a> = &'a (dyn Fn(Vec3, f32) -> Vec3 + Sync);

/// The studio is the same for every view, so it is prefiltered once.
fn prefiltered_studio() -> &'static Prefiltered {
    static STUDIO: OnceLock<Prefiltered> = OnceLock::new();
    // Prefiltering runs on the thread pool, where waiting inside `get_or_init` could deadlock.
    STUDIO.get().unwrap_or_else(|| {
        let studio = SoftBoxStudio::new();
        let made = prefiltered(&|direction, softness| studio.radiance(direction, softness));
        STUDIO.get_or_init(|| made)
    })
}

fn prefiltered(radiance: Radiance) -> Prefiltered {
    let mut texels = Vec::new();
    for mip in 0..MIPS {
        let alpha = (mip as f32 / (MIPS - 1) as f32).powi(2);
        let ggx_lobe = ggx_lobe(alpha, [1, 8, 32, 96, 192, 256][mip as usize]);
        texels.par_extend(
            Vec::from_iter(directions(SIDE >> mip))
                .into_par_iter()
                .map(|(direction, _)| half_floats(blurred(radiance, direction, &ggx_lobe, alpha))),
        );
    }
    (texels, irradiance(radiance))
}

pub(crate) fn half_floats(light: Vec3) -> [f16; 4] {
    light.min(Vec3::splat(f16::MAX.into())).extend(1.0).to_array().map(f16::from_f32)
}

pub(super) struct GpuEnvironment {
    pub reflections: wgpu::TextureView,
    /// These are the coefficients of `environment_irradiance` in `shade/lighting.wgsl`.
    pub irradiance: [Vec4; 9],
    pub source: EnvironmentSource,
}

#[derive(PartialEq)]
pub(super) enum EnvironmentSource {
    /// A view with plain lighting binds a black map.
    Dark,
    Studio,
    Given(Environment),
}

impl GpuEnvironment {
    pub fn new(context: &Context, source: EnvironmentSource) -> Self {
        let (side, mips, (texels, irradiance)) = match &source {
            EnvironmentSource::Dark => (1, 1, &(vec![[f16::ZERO; 4]; 6], [Vec4::ZERO; 9])),
            EnvironmentSource::Studio => (SIDE, MIPS, prefiltered_studio()),
            EnvironmentSource::Given(given) => {
                (SIDE, MIPS, &prefiltered(&|toward, softness| given.0.radiance(toward, softness)))
            }
        };
        let size = wgpu::Extent3d { width: side, height: side, depth_or_array_layers: 6 };
        let dimension = Some(wgpu::TextureViewDimension::Cube);
        let reflections = textures::radiance(context, size, mips, texels)
            .create_view(&wgpu::TextureViewDescriptor { dimension, ..Default::default() });
        Self { reflections, irradiance: *irradiance, source }
    }
}

/// Each soft box has its axes: across it, up it and toward it.
struct SoftBoxStudio([glam::Mat3A; BOXES.len()]);

impl SoftBoxStudio {
    fn new() -> Self {
        Self(BOXES.each_ref().map(|soft_box| {
            let toward = soft_box.toward.normalize();
            let across = Vec3::Y.cross(toward).normalize();
            glam::Mat3A::from_cols(across.into(), toward.cross(across).into(), toward.into()).transpose()
        }))
    }

    fn radiance(&self, direction: Vec3, softness: f32) -> Vec3 {
        let floor = vec3(0.36, 0.31, 0.27);
        let wall = vec3(0.2, 0.205, 0.22);
        let ceiling = vec3(0.25, 0.28, 0.34);
        let mut sum = if direction.y > 0.0 {
            wall.lerp(ceiling, direction.y)
        } else {
            wall.lerp(floor, (-4.0 * direction.y).min(1.0))
        };
        for (soft_box, axes) in BOXES.iter().zip(&self.0) {
            let local = *axes * direction;
            if local.z > 0.5 {
                let inside = ((soft_box.half_size - local.truncate().abs() / local.z) / softness + 0.5)
                    .clamp(Vec2::ZERO, Vec2::ONE);
                sum += soft_box.radiance * inside.element_product();
            }
        }
        sum
    }
}

fn blurred(radiance: Radiance, direction: Vec3, ggx_lobe: &[Vec3], alpha: f32) -> Vec3 {
    let (across, up) = direction.any_orthonormal_pair();
    let softness = (0.03 + 1.5 * alpha).min(0.24);
    let weighted = |sample: &Vec3| {
        radiance(sample.x * across + sample.y * up + sample.z * direction, softness).extend(1.0) * sample.z
    };
    let sum: Vec4 = ggx_lobe.iter().map(weighted).sum();
    sum.truncate() / sum.w
}

fn irradiance(radiance: Radiance) -> [Vec4; 9] {
    // Each scale is a harmonic's squared normalisation, times its band's weight in the cosine lobe.
    // Nine are enough, by the abstract of Ramamoorthi and Hanrahan's "An Efficient Representation for Irradiance
    // Environment Maps" (2001).
    let scales =
        [0.25, 0.5, 0.5, 0.5, 0.9375, 0.9375, 0.9375, 0.234375, 0.078125].map(|scale: f32| scale / PI);
    let mut terms = [Vec4::ZERO; 9];
    for (direction, solid_angle) in directions(24) {
        let Vec3 { x, y, z } = direction;
        let light = radiance(direction, 0.1).extend(0.0) * solid_angle;
        let harmonics = [1.0, x, y, z, x * y, y * z, z * x, x * x - y * y, 3.0 * z * z - 1.0];
        (0..9).for_each(|term| terms[term] += light * harmonics[term] * scales[term]);
    }
    terms
}

/// Importance-samples the directions around +Z that GGX reflects into, spread evenly by the golden angle.
fn ggx_lobe(alpha: f32, count: u32) -> Vec<Vec3> {
    let sample = |index: u32| {
        let fraction = (index as f32 + 0.5) / count as f32;
        let tilt = 2.0 * (alpha * (fraction / (1.0 - fraction)).sqrt()).atan();
        (Vec2::from_angle(index as f32 * 0.618_034 * TAU) * tilt.sin()).extend(tilt.cos())
    };
    (0..count).map(sample).filter(|direction| direction.z > 0.0).collect()
}

/// Returns the direction and solid angle of each texel of a cube map, face by face.
fn directions(side: u32) -> impl Iterator<Item = (Vec3, f32)> {
    (0..6 * side * side).map(move |texel| {
        let [u, v] =
            [texel % side, texel / side % side].map(|index| (2 * index + 1) as f32 / side as f32 - 1.0);
        let faces = [[1.0, -v, -u], [-1.0, -v, u], [u, 1.0, v], [u, -1.0, -v], [u, -v, 1.0], [-u, -v, -1.0]];
        let point = Vec3::from(faces[(texel / (side * side)) as usize]);
        (point.normalize(), 4.0 / (side * side) as f32 / point.length().powi(3))
    })
}
