//! A camera as OpenCV describes one.

use crate::Camera;
use glam::{Mat3, Mat4, UVec2, Vec2, Vec3};

pub(crate) struct Pinhole {
    pub intrinsics: Mat3,
    pub camera_from_world: Mat4,
}

impl Pinhole {
    pub fn new(camera: &Camera, size: [u32; 2]) -> Self {
        let size = UVec2::from(size).as_vec2();
        let focal_length = size.y / 2.0 / camera.half_extents(1.0).y;
        Self {
            intrinsics: Mat3::from_cols(
                focal_length * Vec3::X,
                focal_length * Vec3::Y,
                ((size - 1.0) / 2.0).extend(1.0),
            ),
            camera_from_world: Mat4::from_mat3(camera.opencv_from_world())
                * Mat4::from_translation(-camera.eye),
        }
    }

    /// Returns a point in the camera's space. Single precision would be a pixel off, far from the world's origin.
    pub fn in_camera_space(&self, point: Vec3) -> Vec3 {
        self.camera_from_world.as_dmat4().transform_point3(point.as_dvec3()).as_vec3()
    }

    /// Returns the place in the picture of a point in the camera's space, unless it is behind the camera.
    pub fn project(&self, point: Vec3) -> Option<Vec2> {
        Some((self.intrinsics * point).truncate() / point.z)
            .filter(|pixel| point.z > 0.0 && pixel.is_finite())
    }

    /// Returns the size of a pixel at a depth.
    pub fn pixel_size(&self, depth: f32) -> f32 {
        depth / self.intrinsics.x_axis.x
    }

    /// Returns the homography from its pixels to another camera's, for what is infinitely far, or `None` if they are the same.
    pub fn homography_to(&self, other: &Self) -> Option<Mat3> {
        let [from, to] = [self, other].map(|own| own.intrinsics * Mat3::from_mat4(own.camera_from_world));
        (from != to).then(|| (to.as_dmat3() * from.as_dmat3().inverse()).as_mat3())
    }
}
