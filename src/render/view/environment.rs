//! The light all around, blurred for each roughness: an [`Environment`], or a few soft boxes in a dim studio.

use crate::Environment;
use crate::render::device::{Context, textures};
use crate::render::model::STUDIO_LEVELS as LEVELS;
use glam::{Vec2, Vec3, Vec4, vec2, vec3};
use half::f16;
use std::f32::consts::{PI, TAU};
use std::sync::LazyLock;

/// Where the studio's key light is, for a camera that looks from +Z.
pub(crate) const KEY_LIGHT: Vec3 = Vec3::new(-0.46, 0.68, 0.57);
const SIDE: u32 = 128;

struct SoftBox {
    toward: Vec3,
    /// Half its width and height, at a distance of 1.
    half_size: Vec2,
    radiance: Vec3,
}

/// For a camera that looks from +Z.
const BOXES: [SoftBox; 5] = [
    // Around the key light, to wrap it.
    SoftBox { toward: KEY_LIGHT, half_size: vec2(0.42, 0.32), radiance: vec3(1.9, 1.75, 1.55) },
    // A cool fill.
    SoftBox { toward: vec3(0.8, 0.12, 0.6), half_size: vec2(0.45, 0.55), radiance: vec3(0.72, 0.82, 1.0) },
    // Two strips behind, which draw the outline.
    SoftBox { toward: vec3(0.72, 0.3, -0.66), half_size: vec2(0.16, 0.62), radiance: vec3(5.6, 5.7, 6.2) },
    SoftBox { toward: vec3(-0.82, 0.2, -0.55), half_size: vec2(0.12, 0.55), radiance: vec3(3.6, 3.2, 2.8) },
    // Overhead, for the hair.
    SoftBox { toward: vec3(0.0, 0.96, -0.28), half_size: vec2(0.4, 0.25), radiance: vec3(1.2, 1.2, 1.3) },
];

/// Every level's texels, and the irradiance.
type Filtered = (Vec<[f16; 4]>, [Vec4; 9]);

/// The light from a direction, blurred by a softness so that few samples do not show as spots.
type Radiance<'a> = &'a dyn Fn(Vec3, f32) -> Vec3;

/// It is the same for every view.
static STUDIO: LazyLock<Filtered> = LazyLock::new(|| {
    let room = Room::new();
    filtered(&|direction, softness| room.radiance(direction, softness))
});

fn filtered(radiance: Radiance) -> Filtered {
    let mut texels = Vec::new();
    for level in 0..LEVELS {
        let alpha = (level as f32 / (LEVELS - 1) as f32).powi(2);
        let lobe = lobe(alpha, [1, 8, 32, 96, 192, 256][level as usize]);
        texels.extend(
            directions(SIDE >> level)
                .map(|(direction, _)| half_floats(blurred(radiance, direction, &lobe, alpha))),
        );
    }
    (texels, irradiance(radiance))
}

pub(crate) fn half_floats(light: Vec3) -> [f16; 4] {
    light.min(Vec3::splat(f16::MAX.into())).extend(1.0).to_array().map(f16::from_f32)
}

pub(super) struct GpuEnvironment {
    pub reflections: wgpu::TextureView,
    /// The coefficients of `studio_irradiance` in `lighting.wgsl`.
    pub irradiance: [Vec4; 9],
    pub source: Source,
}

#[derive(PartialEq)]
pub(super) enum Source {
    Dark,
    Studio,
    Given(Environment),
}

impl GpuEnvironment {
    pub fn of(context: &Context, environment: &Environment) -> Self {
        let (texels, irradiance) =
            filtered(&|direction, softness| environment.0.radiance(direction, softness));
        Self {
            reflections: cube(context, SIDE, LEVELS, &texels),
            irradiance,
            source: Source::Given(environment.clone()),
        }
    }

    pub fn studio(context: &Context) -> Self {
        let (texels, irradiance) = &*STUDIO;
        Self {
            reflections: cube(context, SIDE, LEVELS, texels),
            irradiance: *irradiance,
            source: Source::Studio,
        }
    }

    /// For a scene that does not use it.
    pub fn dark(context: &Context) -> Self {
        Self {
            reflections: cube(context, 1, 1, &[[f16::ZERO; 4]; 6]),
            irradiance: [Vec4::ZERO; 9],
            source: Source::Dark,
        }
    }
}

fn cube(context: &Context, side: u32, mip_level_count: u32, texels: &[[f16; 4]]) -> wgpu::TextureView {
    use wgpu::util::{DeviceExt, TextureDataOrder};
    let size = wgpu::Extent3d { width: side, height: side, depth_or_array_layers: 6 };
    let plain =
        textures::descriptor("studio", size, wgpu::TextureFormat::Rgba16Float, wgpu::TextureUsages::empty());
    let descriptor = wgpu::TextureDescriptor { mip_level_count, ..plain };
    let texture = context.device.create_texture_with_data(
        &context.queue,
        &descriptor,
        TextureDataOrder::MipMajor,
        bytemuck::cast_slice(texels),
    );
    texture.create_view(&wgpu::TextureViewDescriptor {
        dimension: Some(wgpu::TextureViewDimension::Cube),
        ..Default::default()
    })
}

/// Each box's axes: across, up and toward it.
struct Room([glam::Mat3A; BOXES.len()]);

impl Room {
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

fn blurred(radiance: Radiance, direction: Vec3, lobe: &[Vec3], alpha: f32) -> Vec3 {
    let (across, up) = direction.any_orthonormal_pair();
    let softness = (0.03 + 1.5 * alpha).min(0.24);
    let weighted = |sample: &Vec3| {
        radiance(sample.x * across + sample.y * up + sample.z * direction, softness).extend(1.0) * sample.z
    };
    let sum: Vec4 = lobe.iter().map(weighted).sum();
    sum.truncate() / sum.w
}

fn irradiance(radiance: Radiance) -> [Vec4; 9] {
    // Each is a harmonic's squared normalisation, times its band's share of the cosine lobe.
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

/// Directions around +Z that GGX reflects into, evenly spread by the golden angle.
fn lobe(alpha: f32, count: u32) -> Vec<Vec3> {
    let sample = |index: u32| {
        let share = (index as f32 + 0.5) / count as f32;
        let tilt = 2.0 * (alpha * (share / (1.0 - share)).sqrt()).atan();
        (Vec2::from_angle(index as f32 * 0.618_034 * TAU) * tilt.sin()).extend(tilt.cos())
    };
    (0..count).map(sample).filter(|direction| direction.z > 0.0).collect()
}

/// The direction and solid angle of each texel of a cube map, face by face.
fn directions(side: u32) -> impl Iterator<Item = (Vec3, f32)> {
    (0..6 * side * side).map(move |texel| {
        let [u, v] =
            [texel % side, texel / side % side].map(|index| (2 * index + 1) as f32 / side as f32 - 1.0);
        let faces = [[1.0, -v, -u], [-1.0, -v, u], [u, 1.0, v], [u, -1.0, -v], [u, -v, 1.0], [-u, -v, -1.0]];
        let point = Vec3::from(faces[(texel / (side * side)) as usize]);
        (point.normalize(), 4.0 / (side * side) as f32 / point.length().powi(3))
    })
}
