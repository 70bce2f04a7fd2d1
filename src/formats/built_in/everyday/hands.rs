//! The shapes of a hand. Its space is the left hand's at rest: fingers along +X, palm to -Y, thumb to +Z.

use super::curves::Blend;
use super::kinematics::about;
use super::skeleton::{FINGER_JOINTS, THUMB_DIRECTION};
use glam::{Quat, Vec2, Vec3, vec2, vec3};

/// Angles are in degrees.
#[derive(Clone, Copy, Default)]
pub(super) struct Grip {
    /// The flexion of the index finger's first two joints. The next two fingers are between it and `little`.
    pub index: Vec2,
    pub little: Vec2,
    /// The angle between neighbouring fingers.
    pub spread: f32,
    /// The direction of the thumb's metacarpal.
    pub thumb: Vec3,
    pub thumb_flexion: f32,
}

impl Grip {
    pub const RELAXED: Self = Self {
        index: vec2(20.0, 28.0),
        little: vec2(32.0, 42.0),
        spread: -4.0,
        thumb: vec3(0.85, -0.24, 0.47),
        thumb_flexion: 13.0,
    };
    pub const OPEN: Self = Self {
        index: vec2(4.0, 10.0),
        little: vec2(16.0, 24.0),
        spread: 5.0,
        thumb: vec3(0.66, -0.25, 0.7),
        thumb_flexion: 6.0,
    };
    /// The hand lies on a thigh or an arm.
    pub const RESTING: Self = Self {
        index: vec2(10.0, 16.0),
        little: vec2(16.0, 22.0),
        spread: 2.0,
        thumb: vec3(0.8, -0.25, 0.52),
        thumb_flexion: 12.0,
    };
    pub const LOOSE_FIST: Self = Self {
        index: vec2(42.0, 66.0),
        little: vec2(60.0, 74.0),
        spread: -1.0,
        thumb: vec3(0.76, -0.46, 0.46),
        thumb_flexion: 20.0,
    };
    /// The fingers support the back of a phone, and the thumb is over its screen.
    pub const READING: Self = Self {
        index: vec2(6.0, 10.0),
        little: vec2(14.0, 34.0),
        spread: 3.0,
        thumb: vec3(0.72, -0.56, 0.41),
        thumb_flexion: 16.0,
    };
    /// The thumb and the last three fingers hold a phone's edges, and the index finger presses on its back.
    pub const CALLING: Self = Self {
        index: vec2(6.0, 12.0),
        little: vec2(18.0, 44.0),
        spread: 3.0,
        thumb: vec3(0.62, -0.26, 0.74),
        thumb_flexion: 10.0,
    };

    /// The local rotations of the finger joints, in the skeleton's order.
    pub fn rotations(self) -> [Quat; FINGER_JOINTS] {
        let mut rotations = [Quat::IDENTITY; FINGER_JOINTS];
        let rest = THUMB_DIRECTION.normalize();
        let thumb_hinge = rest.cross(vec3(0.0, -0.2, -1.0)).normalize();
        rotations[0] = Quat::from_rotation_arc(rest, self.thumb.normalize_or(rest));
        rotations[1..3].fill(about(thumb_hinge, self.thumb_flexion));
        let fingers = [(0.0, -1.3), (0.45, -0.3), (0.75, 0.6), (1.0, 1.7)];
        for (joints, (toward_little, fan)) in rotations[3..].chunks_exact_mut(3).zip(fingers) {
            let flexion = self.index.lerp(self.little, toward_little);
            joints[0] = about(Vec3::Y, fan * self.spread) * about(Vec3::NEG_Z, flexion.x);
            joints[1] = about(Vec3::NEG_Z, flexion.y);
            // The last two joints of a finger share tendons, so they flex together.
            joints[2] = about(Vec3::NEG_Z, 0.55 * flexion.y);
        }
        rotations
    }
}

impl Blend for Grip {
    fn blend(self, other: Self, weight: f32) -> Self {
        Self {
            index: self.index.lerp(other.index, weight),
            little: self.little.lerp(other.little, weight),
            spread: self.spread.blend(other.spread, weight),
            thumb: self.thumb.lerp(other.thumb, weight),
            thumb_flexion: self.thumb_flexion.blend(other.thumb_flexion, weight),
        }
    }
}
