//! The uniform that every draw of a frame shares.

use super::textures::linear_from_srgb;
use super::{Background, Lighting, Scene};
use crate::crowd::ShadowVolume;
use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Mat3, Mat3A, Mat4, Vec2, Vec3, Vec4};

const STUDIO_KEY: Vec3 = Vec3::new(2.25, 2.1, 1.9);
const PLAIN_KEY: Vec3 = Vec3::splat(3.0);

/// `Frame` in `frame.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct GpuFrame {
    pub clip_from_world: Mat4,
    pub shadow_from_world: Mat4,
    pub world_from_model: Mat4,
    pub world_from_model_cofactor: [Vec4; 3],
    pub ray_from_pixel: [Vec4; 3],
    pub studio_from_world: [Vec4; 3],
    pub eye: Vec3,
    pub near: f32,
    pub to_light: Vec3,
    pub ground: f32,
    pub light: Vec3,
    pub exposure: f32,
    pub shadow_size: Vec2,
    pub viewport: Vec2,
    pub background: Vec4,
    pub readback: [u32; 2],
    pub caster_radius: f32,
    pub padding: u32,
    pub irradiance: [Vec4; 9],
}

impl GpuFrame {
    pub fn new(
        scene: &Scene,
        viewport: Vec2,
        world_from_model: Affine3A,
        shadow: Option<ShadowVolume>,
    ) -> Self {
        let columns = |matrix: Mat3| [0, 1, 2].map(|column| matrix.col(column).extend(0.0));
        let (camera, aspect) = (scene.camera, viewport.x / viewport.y);
        let slopes = camera.slopes(aspect);
        let step = 2.0 * slopes / viewport;
        let view_from_pixel =
            Mat3::from_cols(step.x * Vec3::X, -step.y * Vec3::Y, Vec3::new(-slopes.x, slopes.y, -1.0));
        Self {
            clip_from_world: camera.clip_from_world(aspect),
            shadow_from_world: shadow.map_or(Mat4::IDENTITY, |volume| volume.clip_from_world()),
            world_from_model: world_from_model.into(),
            world_from_model_cofactor: columns(normal_matrix(world_from_model.matrix3)),
            ray_from_pixel: columns(camera.axes() * view_from_pixel),
            studio_from_world: columns(Mat3::from_quat(scene.world_from_studio().inverse())),
            eye: camera.eye,
            near: camera.near,
            to_light: scene.key_direction(),
            ground: scene.ground.unwrap_or_default(),
            light: if scene.lighting == Lighting::Studio { STUDIO_KEY } else { PLAIN_KEY },
            exposure: scene.exposure.exp2(),
            shadow_size: shadow.map_or(Vec2::ONE, |volume| Vec2::new(volume.size.x, volume.size.z)),
            caster_radius: shadow.map_or(1.0, |volume| volume.caster_radius),
            viewport,
            background: match scene.background {
                Background::Flat(color) => Vec3::from(color.map(linear_from_srgb)).extend(1.0),
                _ => Vec4::ZERO,
            },
            ..Self::zeroed()
        }
    }
}

/// The inverse transpose up to a positive factor, which exists even where the inverse does not.
fn normal_matrix(matrix: Mat3A) -> Mat3 {
    let Mat3 { x_axis: x, y_axis: y, z_axis: z } = matrix.into();
    Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * matrix.determinant().signum()
}
