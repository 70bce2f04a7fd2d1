//! The view frustum of a perspective or parallel projection: frustum culling of spheres, and sizes on screen.
//! The planes are found as in Giesen's "Frustum planes from the projection matrix" (2012), with slack at the sides.

use crate::Camera;
use crate::Result;
use crate::base::error::require;
use crate::crowd::BoundingSphere;
use crate::render::device::DepthDirection;
use glam::{BVec4A, Mat4, Vec2, Vec3, Vec4};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Frustum {
    pub clip_from_world: Mat4,
    pub projection: Projection,
    /// Whether it shows the world as a mirror does, and so turns front faces clockwise.
    pub is_mirrored: bool,
    /// Each row is a plane whose unit normal points inward: the four sides, then near and far twice over. A plane that
    /// is infinitely far is zero.
    pub(super) planes: [Mat4; 2],
    /// This is a pixel's height in the world at a distance of 1, or at any distance under a parallel projection.
    pub(super) pixel: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Projection {
    Perspective { eye: Vec3 },
    Parallel { backward: Vec3 },
}

impl Frustum {
    /// Validates a caller's matrix, which may be anything.
    pub fn checked(clip_from_world: Mat4, size: Vec2, direction: DepthDirection) -> Result<Self> {
        let matrix = clip_from_world.as_dmat4();
        require!(
            matrix.is_finite() && matrix.determinant() != 0.0,
            "the view's clip_from_world must be finite, and have an inverse"
        );
        require!(size.min_element() >= 1.0, "a view needs at least one pixel each way");
        let frustum = Self::new(clip_from_world, size, direction);
        if let Projection::Perspective { eye } = frustum.projection {
            // Depth is this over the distance ahead, plus a constant.
            let is_reversed = matrix.row(2).dot(eye.as_dvec3().extend(1.0)) > 0.0;
            let found = if is_reversed { DepthDirection::Reversed } else { DepthDirection::Forward };
            require!(
                found == direction,
                "the view's projection has {found:?} depth, but its attachments say {direction:?}"
            );
        }
        Ok(frustum)
    }

    pub fn of_camera(camera: &Camera, size: Vec2) -> Self {
        let frustum = Self::new(camera.clip_from_world(size.x / size.y), size, DepthDirection::Reversed);
        Self { projection: Projection::Perspective { eye: camera.eye }, is_mirrored: false, ..frustum }
    }

    pub fn new(clip_from_world: Mat4, size: Vec2, direction: DepthDirection) -> Self {
        let matrix = clip_from_world.as_dmat4();
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| matrix.row(row));
        let toward_near = if direction == DepthDirection::Reversed { 1.0 } else { -1.0 };
        // A point or a line covers a pixel that its centre may lie just outside of.
        let slack = (1.0 + 2.0 / size).as_dvec2();
        let [left, right, bottom, top, one_end, other_end] =
            [slack.x * w + x, slack.x * w - x, slack.y * w + y, slack.y * w - y, z, w - z].map(|plane| {
                let unit = (plane / plane.truncate().length()).as_vec4();
                if unit.is_finite() { unit } else { Vec4::ZERO }
            });
        let (projection, clip_per_unit) = match w.truncate().try_normalize() {
            Some(forward) => {
                let eye = matrix.inverse().z_axis;
                let across = y.truncate().cross(forward).length() / w.truncate().length();
                (Projection::Perspective { eye: (eye.truncate() / eye.w).as_vec3() }, across)
            }
            None => {
                let along = x.truncate().cross(y.truncate()).normalize_or_zero();
                let backward = toward_near * along.dot(z.truncate()).signum() * along;
                (Projection::Parallel { backward: backward.as_vec3() }, y.truncate().length() / w.w)
            }
        };
        Self {
            clip_from_world,
            projection,
            is_mirrored: toward_near * matrix.determinant() < 0.0,
            planes: [
                Mat4::from_cols(left, right, bottom, top).transpose(),
                Mat4::from_cols(one_end, other_end, one_end, other_end).transpose(),
            ],
            pixel: 2.0 / (clip_per_unit as f32 * size.y),
        }
    }

    /// Whether a sphere that is swept between these centres may intersect the frustum.
    #[inline]
    pub fn intersects<const N: usize>(&self, centers: [Vec3; N], radius: f32) -> bool {
        self.planes.iter().all(|planes| {
            let is_outside = |center: Vec3| (*planes * center.extend(1.0)).cmplt(Vec4::splat(-radius));
            !centers.into_iter().map(is_outside).fold(BVec4A::TRUE, |both, own| both & own).any()
        })
    }

    /// Whether a bounding sphere is wholly inside the frustum.
    pub fn contains(&self, bound: &BoundingSphere) -> bool {
        self.planes.iter().all(|planes| {
            let distances = *planes * bound.center.extend(1.0);
            (distances.cmpge(Vec4::splat(bound.radius)) | distances.cmpeq(Vec4::ZERO)).all()
        })
    }

    /// Returns a point's distance from the eye, or 0 under a parallel projection.
    pub fn eye_distance(&self, point: Vec3) -> f32 {
        match self.projection {
            Projection::Perspective { eye } => point.distance(eye),
            Projection::Parallel { .. } => 0.0,
        }
    }

    /// Returns a sort key that is larger for points that are farther away.
    pub fn distance(&self, point: Vec3) -> f32 {
        match self.projection {
            Projection::Perspective { eye } => point.distance(eye),
            Projection::Parallel { backward } => -backward.dot(point),
        }
    }

    /// Returns a pixel's height in the world at a sphere's nearest point. It is negative if the eye is inside the
    /// sphere.
    #[inline]
    pub fn pixel_size_at(&self, bound: &BoundingSphere) -> f32 {
        match self.projection {
            Projection::Perspective { eye } => self.pixel * (bound.center.distance(eye) - bound.radius),
            Projection::Parallel { .. } => self.pixel,
        }
    }

    /// Returns the corners of a rectangle that holds a sphere on screen, in coordinates from -1 to 1.
    pub fn rectangle(&self, bound: &BoundingSphere) -> [Vec2; 2] {
        let center = self.clip_from_world * bound.center.extend(1.0);
        let reach = |row: usize| bound.radius * self.clip_from_world.row(row).truncate().length();
        let nearest = center.w - reach(3);
        let farthest = center.w + reach(3);
        let spread = Vec2::new(reach(0), reach(1));
        let low = Vec2::new(center.x, center.y) - spread;
        let high = Vec2::new(center.x, center.y) + spread;
        let corners = [(low / nearest).min(low / farthest), (high / nearest).max(high / farthest)];
        if nearest > 0.0 && corners.iter().all(|corner| corner.is_finite()) {
            corners
        } else {
            [Vec2::NEG_ONE, Vec2::ONE]
        }
    }
}
