//! The uniforms that every draw of a view shares.

use super::light::{Light, ShadowMap};
use crate::Lighting;
use crate::render::cull::{Frustum, Projection};
use crate::render::device::DepthDirection;
use crate::render::shadow::{CASCADES, Cascade};
use crate::scene::Camera;
use crate::scene::world_from_environment;
use bytemuck::{Pod, Zeroable};
use glam::{Mat3, Mat4, Vec2, Vec3, Vec4};

/// This is `ViewUniforms` in `common/view.wgsl`, which describes the fields.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct GpuViewUniforms {
    pub clip_from_world: Mat4,
    pub shadow_from_world: Mat4,
    pub ray_from_pixel: [Vec4; 3],
    pub environment_from_world: [Vec4; 3],
    pub eye: Vec3,
    pub near: f32,
    pub backward: Vec3,
    pub perspective: f32,
    pub to_light: Vec3,
    pub exposure: f32,
    pub light: Vec3,
    pub caster_radius: f32,
    pub ambient: Vec3,
    pub shadow_tolerance: f32,
    pub shadow_size: Vec2,
    pub shadow_depth_flip: Vec2,
    pub shadow_facing: Vec3,
    pub cascade_count: u32,
    pub cascades: [Vec4; CASCADES],
    pub haze: Vec4,
    pub irradiance: [Vec4; 9],
    pub shadow_lift: f32,
    padding: [u32; 3],
}

impl GpuViewUniforms {
    pub(super) fn new(frustum: &Frustum, light: &Light, irradiance: [Vec4; 9]) -> Self {
        let right = if light.lighting == Lighting::Environment {
            Vec3::X
        } else {
            frustum.clip_from_world.row(0).truncate()
        };
        let mut uniforms = Self {
            clip_from_world: frustum.clip_from_world,
            environment_from_world: columns(Mat3::from_quat(world_from_environment(right).inverse())),
            to_light: light.to_sun.normalize(),
            exposure: light.exposure.exp2(),
            light: light.sun,
            ambient: light.ambient,
            irradiance,
            ..Self::zeroed()
        };
        match frustum.projection {
            Projection::Perspective { eye } => {
                uniforms.eye = eye;
                uniforms.perspective = 1.0;
            }
            Projection::Parallel { backward } => uniforms.backward = backward,
        }
        uniforms
    }

    /// Lets shaders reconstruct a world position from a pixel and its depth.
    pub(super) fn set_rays(&mut self, camera: &Camera, size: Vec2, tolerance: f32) {
        self.ray_from_pixel = ray_from_pixel(camera, size);
        self.shadow_tolerance = 2.0 * tolerance.min(1e6) * self.ray_from_pixel[0].length();
        self.near = camera.near;
    }

    pub(super) fn set_shadow(&mut self, map: &ShadowMap, cascades: &[Cascade]) {
        self.cascade_count = cascades.len() as u32;
        for (own, cascade) in self.cascades.iter_mut().zip(cascades) {
            *own = cascade.center.extend(cascade.zoom).extend(cascade.farthest);
        }
        self.shadow_depth_flip = match map.direction {
            DepthDirection::Reversed => Vec2::new(0.0, 1.0),
            DepthDirection::Forward => Vec2::new(1.0, -1.0),
        };
        let Vec2 { x: offset, y: factor } = self.shadow_depth_flip;
        let flip = Mat4::from_translation(offset * Vec3::Z) * Mat4::from_scale(Vec3::new(1.0, 1.0, factor));
        self.shadow_from_world = flip * map.clip_from_world;
        let span = |row: usize| map.clip_from_world.row(row).truncate().length_recip();
        let width = 2.0 * span(0);
        let height = 2.0 * span(1);
        let depth = span(2);
        self.shadow_size = Vec2::new(width, depth);
        self.shadow_facing = Vec3::new(0.5 * width, -0.5 * height * (height / width), depth);
        self.caster_radius = map.caster_radius;
    }
}

pub(crate) fn ray_from_pixel(camera: &Camera, size: Vec2) -> [Vec4; 3] {
    let slopes = camera.half_extents(size.x / size.y);
    let step = 2.0 * slopes / size;
    let view_from_pixel =
        Mat3::from_cols(step.x * Vec3::X, -step.y * Vec3::Y, Vec3::new(-slopes.x, slopes.y, -1.0));
    columns(camera.axes() * view_from_pixel)
}

fn columns(matrix: Mat3) -> [Vec4; 3] {
    [0, 1, 2].map(|column| matrix.col(column).extend(0.0))
}
