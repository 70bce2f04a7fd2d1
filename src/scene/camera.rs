//! The perspective camera, the orbit camera, and framing a set of points.

use crate::Result;
use crate::asset::mesh::BoundingBox;
use crate::base::error::require;
use glam::{EulerRot, Mat3, Mat4, Quat, Vec2, Vec3};

/// A perspective camera. It sees to any distance.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    /// Where it is.
    pub eye: Vec3,
    /// The point at the middle of the picture.
    pub target: Vec3,
    /// Roughly which way is up in the picture.
    pub up: Vec3,
    /// The angle from the top of the picture to the bottom, in degrees.
    pub field_of_view: f32,
    /// Nothing nearer than this is drawn.
    pub near: f32,
}

/// A long lens, which flatters a figure.
const FIELD_OF_VIEW: f32 = 28.0;
/// The limit on the tangent of half the horizontal field of view, beyond which figures at the sides look stretched.
const MAX_HALF_WIDTH: f32 = 0.45;
/// The fraction of the picture's width or height that framed points span.
const FILL: f32 = 0.86;
const CENTERING_ITERATIONS: usize = 3;

impl Default for Camera {
    /// It sees a person who stands at the origin, from the front.
    fn default() -> Self {
        Self::looking_at(Vec3::new(0.0, 1.0, 4.5), Vec3::new(0.0, 0.9, 0.0))
    }
}

impl Camera {
    /// An upright camera with a field of view of 28 degrees.
    pub fn looking_at(eye: Vec3, target: Vec3) -> Self {
        Self { eye, target, up: Vec3::Y, field_of_view: FIELD_OF_VIEW, near: 0.005 * eye.distance(target) }
    }

    /// A camera that sees all of `points` in a picture whose width over its height is `aspect`.
    ///
    /// The angles are degrees. At 0, 0 it looks from +Z; yaw moves it toward +X, and pitch raises it.
    pub fn framing(points: &[Vec3], yaw: f32, pitch: f32, aspect: f32) -> Self {
        OrbitCamera::framing(points, yaw, pitch, aspect).camera()
    }

    pub(crate) fn check(&self) -> Result<()> {
        require!(
            self.axes().is_finite(),
            "the camera needs an eye apart from its target, and an up across its view"
        );
        require!(
            self.field_of_view > 0.0 && self.field_of_view < 180.0,
            "the field of view must be between 0 and 180 degrees"
        );
        require!(self.near > 0.0 && self.near.is_finite(), "the camera's near distance must be positive");
        Ok(())
    }

    /// Returns its right, up and backward axes in world space.
    pub(crate) fn axes(&self) -> Mat3 {
        let unit = |vector: Vec3| vector / vector.length();
        let back = unit(self.eye - self.target);
        let right = unit(self.up.cross(back));
        Mat3::from_cols(right, back.cross(right), back)
    }

    /// Returns the rotation into OpenCV's camera space, where X is right, Y is down and Z is forward.
    pub(crate) fn opencv_from_world(&self) -> Mat3 {
        (self.axes() * Mat3::from_diagonal(Vec3::new(1.0, -1.0, -1.0))).transpose()
    }

    /// Returns half the picture's width and height at a distance of 1.
    pub(crate) fn half_extents(&self, aspect: f32) -> Vec2 {
        (self.field_of_view.to_radians() / 2.0).tan() * Vec2::new(aspect, 1.0)
    }

    pub(crate) fn clip_from_world(&self, aspect: f32) -> Mat4 {
        let projection = glam::camera::rh::proj::directx::perspective_infinite_reverse(
            self.field_of_view.to_radians(),
            aspect,
            self.near,
        );
        projection * Mat4::from_mat3(self.axes().transpose()) * Mat4::from_translation(-self.eye)
    }
}

/// An orbit camera. Its angles are in degrees.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct OrbitCamera {
    pub target: Vec3,
    pub yaw: f32,
    pub pitch: f32,
    pub distance: f32,
    pub field_of_view: f32,
}

impl OrbitCamera {
    pub fn framing(points: &[Vec3], yaw: f32, pitch: f32, aspect: f32) -> Self {
        let extent = BoundingBox::of(points.iter().copied());
        let field_of_view = FIELD_OF_VIEW.min(2.0 * (MAX_HALF_WIDTH / aspect).atan().to_degrees());
        let mut orbit = Self { target: extent.center(), yaw, pitch, distance: 1.0, field_of_view };
        let rotation = orbit.rotation();
        let half_extents = FILL * orbit.camera().half_extents(aspect);
        let view_points = || {
            let finite = points.iter().filter(|point| point.is_finite());
            finite.map(|&point| rotation.inverse() * (point - extent.center()))
        };
        // Each side of the frustum slides in until it touches a point.
        let sides = |half_extents: Vec2| {
            bounds_of(view_points().map(|point| (point.truncate(), half_extents * point.z)))
        };
        let (low, high) = sides(half_extents);
        let distance = ((high - low) / (2.0 * half_extents)).max_element().max(0.6 * extent.size().length());
        let mut center = low.midpoint(high);
        // Along the axis with room to spare, the points are centred by a frustum that fits them tightly.
        for _ in 0..CENTERING_ITERATIONS {
            let project = |point: Vec3| ((point.truncate() - center) / (distance - point.z), Vec2::ZERO);
            let (low, high) = bounds_of(view_points().map(project));
            let (low, high) = sides((high - low) / 2.0);
            center = low.midpoint(high);
        }
        if distance.is_normal() && center.is_finite() {
            orbit.target += rotation * center.extend(0.0);
            // Any nearer, and rounding would put the eye on the target.
            orbit.distance = distance.max(1e-5 * orbit.target.length());
        }
        orbit
    }

    /// The orbit that matches a camera, apart from any roll.
    #[cfg(feature = "editor")]
    pub fn of(camera: &Camera) -> Self {
        let (back, distance) = (camera.eye - camera.target).normalize_and_length();
        let [yaw, pitch] = [back.x.atan2(back.z), back.y.clamp(-1.0, 1.0).asin()].map(f32::to_degrees);
        Self { target: camera.target, yaw, pitch, distance, field_of_view: camera.field_of_view }
    }

    pub fn rotation(&self) -> Quat {
        Quat::from_euler(EulerRot::YXZ, self.yaw.to_radians(), -self.pitch.to_radians(), 0.0)
    }

    pub fn camera(&self) -> Camera {
        let eye = self.target + self.rotation() * Vec3::Z * self.distance;
        Camera {
            up: self.rotation() * Vec3::Y,
            field_of_view: self.field_of_view,
            ..Camera::looking_at(eye, self.target)
        }
    }
}

/// Returns the bounding rectangle of some points, each with its own margin.
fn bounds_of(points: impl Iterator<Item = (Vec2, Vec2)>) -> (Vec2, Vec2) {
    points.fold((Vec2::INFINITY, Vec2::NEG_INFINITY), |(low, high), (point, margin)| {
        (low.min(point - margin), high.max(point + margin))
    })
}
