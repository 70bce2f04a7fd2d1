//! Rigid transforms and two-bone IK. Angles are in degrees.

use super::skeleton::Side;
use glam::{EulerRot, Mat3, Quat, Vec3};

pub(super) fn about(axis: Vec3, degrees: f32) -> Quat {
    Quat::from_axis_angle(axis, degrees.to_radians())
}

/// The rotation that pitches forward by `angles.x`, yaws left by `angles.y` and rolls right by `angles.z`.
pub(super) fn attitude(angles: Vec3) -> Quat {
    Quat::from_euler(EulerRot::YXZ, angles.y.to_radians(), angles.x.to_radians(), angles.z.to_radians())
}

/// The rotation that takes +X to `x`, and +Y as near to `y` as it can.
pub(super) fn aim(x: Vec3, y: Vec3) -> Quat {
    let x = x.normalize_or(Vec3::X);
    let z = x.cross(y).normalize_or(Vec3::Z);
    Quat::from_mat3(&Mat3::from_cols(x, z.cross(x), z))
}

/// The transform of a part of the body from the rest pose to where it is posed.
#[derive(Clone, Copy, Default)]
pub(super) struct Rigid {
    pub rotation: Quat,
    translation: Vec3,
}

impl Rigid {
    /// The transform with this rotation that takes the point `from` to `to`.
    pub fn taking(from: Vec3, to: Vec3, rotation: Quat) -> Self {
        Self { rotation, translation: to - rotation * from }
    }

    pub fn point(self, rest: Vec3) -> Vec3 {
        self.rotation * rest + self.translation
    }

    /// The transform of a child that is attached at `joint`, and whose rotation in model space is given.
    pub fn child(self, joint: Vec3, rotation: Quat) -> Self {
        Self::taking(joint, self.point(joint), rotation)
    }

    pub fn mirrored(self, side: Side) -> Self {
        Self { rotation: side.mirror_rotation(self.rotation), translation: side.mirror(self.translation) }
    }
}

/// The rotations of two bones that lie along +X and hinge about Y, so that they span `reach`.
///
/// The joint between them points toward `pole`, which is their -Z.
pub(super) fn two_bone(reach: Vec3, [upper, lower]: [f32; 2], pole: Vec3) -> [Quat; 2] {
    let distance = reach.length().max(0.01);
    let angle = |near: f32, far: f32| {
        ((near * near + distance * distance - far * far) / (2.0 * near * distance)).clamp(-1.0, 1.0).acos()
    };
    let straight = aim(reach, reach.cross(pole));
    [angle(upper, lower), -angle(lower, upper)].map(|angle| straight * Quat::from_rotation_y(angle))
}
