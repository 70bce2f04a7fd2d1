//! Landmarks of the average body, in metres. It is the one body that everything is modelled on: halfway between the
//! sexes, 25 years old and 1.66 m tall, with its arms and legs apart. Each landmark is that of the left side.

use crate::base::math::{curve, smoothstep};
use glam::{Vec3, vec3};

pub(super) const HEAD_CENTER: Vec3 = vec3(0.0, 1.575, 0.048);
pub(super) const EYE: Vec3 = vec3(0.0287, 1.554, 0.118);
pub(super) const WAIST_HEIGHT: f32 = 1.045;
pub(super) const CROTCH_HEIGHT: f32 = 0.79;
pub(super) const KNEE_HEIGHT: f32 = 0.475;
pub(super) const ARMPIT: Vec3 = vec3(0.17, 1.22, 0.02);
const SHOULDER: Vec3 = vec3(0.17, 1.32, 0.019);
const ELBOW: Vec3 = vec3(0.331, 1.14, 0.016);
const WRIST: Vec3 = vec3(0.453, 1.016, 0.183);
/// These are distances along the arm from the shoulder.
pub(super) const ELBOW_DISTANCE: f32 = 0.242;
pub(super) const WRIST_DISTANCE: f32 = 0.482;

/// A point of either side, as it would be on the left.
pub(super) fn on_left(point: Vec3) -> Vec3 {
    point.with_x(point.x.abs())
}

/// How far a point is past the armhole. It is positive on an arm, and negative anywhere else.
pub(super) fn past_armhole(point: Vec3) -> f32 {
    point.x.abs() - 0.172 - 0.45 * (ARMPIT.y - point.y).max(0.0)
}

pub(super) fn is_on_arm(point: Vec3) -> bool {
    past_armhole(point) > 0.0
}

/// The angle around the head in degrees, from 0 at the nose to 180 at the back, on either side.
pub(super) fn azimuth(point: Vec3) -> f32 {
    point.x.abs().atan2(point.z - HEAD_CENTER.z).to_degrees()
}

/// The horizontal direction at an angle in degrees from +Z toward +X.
pub(super) fn heading(degrees: f32) -> Vec3 {
    let (x, z) = degrees.to_radians().sin_cos();
    vec3(x, 0.0, z)
}

/// A point's place on the arm, the leg or the trunk that it belongs to.
pub(super) struct Section {
    /// The distance from the shoulder on an arm, and elsewhere the height.
    pub along: f32,
    pub center: Vec3,
    /// It points toward the head.
    pub axis: Vec3,
    /// The distance in front of the side seam.
    pub forward: f32,
}

impl Section {
    /// Below the crotch this is a section of a leg, unless `is_skirt`.
    pub fn at(point: Vec3, is_skirt: bool) -> Self {
        let (left, side) = (on_left(point), vec3(point.x.signum(), 1.0, 1.0));
        if is_on_arm(point) {
            let [upper, lower] = [ELBOW - SHOULDER, WRIST - ELBOW].map(Vec3::normalize);
            let axis = upper
                .lerp(lower, smoothstep(-0.05, 0.05, (left - ELBOW).dot(upper.midpoint(lower))))
                .normalize();
            let past_elbow = (left - ELBOW).dot(axis);
            let center = ELBOW + past_elbow * if past_elbow < 0.0 { upper } else { lower };
            let forward = (left - center).dot(Vec3::Z.reject_from_normalized(axis).normalize());
            return Self {
                along: ELBOW_DISTANCE + past_elbow,
                center: side * center,
                axis: side * -axis,
                forward,
            };
        }
        let x = if is_skirt {
            0.0
        } else {
            curve(
                &[(0.07, 0.181), (0.3, 0.166), (KNEE_HEIGHT, 0.142), (CROTCH_HEIGHT, 0.098), (0.98, 0.0)],
                point.y,
            )
        };
        let z = curve(
            &[
                (0.07, 0.018),
                (0.3, 0.006),
                (KNEE_HEIGHT, 0.03),
                (0.86, 0.025),
                (1.08, 0.045),
                (1.25, 0.03),
                (1.35, 0.012),
            ],
            point.y,
        );
        Self { along: point.y, center: side * vec3(x, point.y, z), axis: Vec3::Y, forward: point.z - z }
    }
}
