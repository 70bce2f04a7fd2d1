//! The joints. None is rotated at rest, and the rest pose is the bind pose.

use glam::{Mat3, Vec3, vec3};

pub const SHOULDER: Vec3 = vec3(0.160, 1.160, -0.012);
pub const ELBOW: Vec3 = vec3(0.309, 0.998, -0.020);
pub const WRIST: Vec3 = vec3(0.442, 0.853, 0.004);
pub const HIP: Vec3 = vec3(0.080, 0.765, 0.0);
pub const KNEE: Vec3 = vec3(0.096, 0.435, 0.012);
pub const ANKLE: Vec3 = vec3(0.108, 0.105, -0.010);
pub const BALL: Vec3 = vec3(0.108, 0.020, 0.100);

/// The left hand's axes: towards the thumb, along the fingers, and out of the palm.
pub const HAND_AXES: Mat3 = Mat3::from_cols(
    vec3(-0.0808, 0.0898, 0.9927),
    vec3(0.6632, -0.7386, 0.1208),
    vec3(-0.7440, -0.6682, 0.0),
);
/// Distances from the wrist along the fingers.
pub const KNUCKLES: f32 = 0.086;
pub const MID_FINGERS: f32 = 0.122;
pub const THUMB_BASE: Vec3 = vec3(0.018, 0.028, 0.006);

pub fn to_hand(p: Vec3) -> Vec3 {
    HAND_AXES.transpose() * (p - WRIST)
}

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Left,
    Right,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Left, Self::Right];

    pub fn sign(self) -> f32 {
        if self == Self::Left { 1.0 } else { -1.0 }
    }

    /// Carries a point or direction described on the left over to this side.
    pub fn place(self, v: Vec3) -> Vec3 {
        v.with_x(v.x * self.sign())
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Joint {
    Root,
    Hips,
    Spine,
    Chest,
    Neck,
    Head,
    /// Bounces the cowlick.
    Tuft,
    Shoulder(Side),
    UpperArm(Side),
    Forearm(Side),
    Hand(Side),
    Thumb(Side),
    Fingers(Side),
    Fingertips(Side),
    Thigh(Side),
    Shin(Side),
    Foot(Side),
    Toes(Side),
}

use Joint::*;

const TRUNK: [Joint; 7] = [Root, Hips, Spine, Chest, Neck, Head, Tuft];
const LIMBS: [fn(Side) -> Joint; 11] =
    [Shoulder, UpperArm, Forearm, Hand, Thumb, Fingers, Fingertips, Thigh, Shin, Foot, Toes];
pub const JOINT_COUNT: usize = TRUNK.len() + 2 * LIMBS.len();

impl Joint {
    /// Every joint, parents first.
    pub fn all() -> impl Iterator<Item = Self> {
        TRUNK.into_iter().chain(Side::BOTH.into_iter().flat_map(|side| LIMBS.map(|joint| joint(side))))
    }

    pub fn index(self) -> usize {
        Self::all().position(|joint| joint == self).expect("every joint is listed")
    }

    pub fn name(self) -> String {
        let (name, side, ..) = self.describe();
        let suffix = side.map_or("", |side| if side == Side::Left { "_l" } else { "_r" });
        format!("{name}{suffix}")
    }

    pub fn parent(self) -> Option<Self> {
        self.describe().2
    }

    pub fn position(self) -> Vec3 {
        let (_, side, _, position) = self.describe();
        side.map_or(position, |side| side.place(position))
    }

    pub fn offset_from_parent(self) -> Vec3 {
        self.position() - self.parent().map_or(Vec3::ZERO, Self::position)
    }

    fn describe(self) -> (&'static str, Option<Side>, Option<Self>, Vec3) {
        let in_hand = |p: Vec3| WRIST + HAND_AXES * p;
        match self {
            Root => ("root", None, None, Vec3::ZERO),
            Hips => ("hips", None, Some(Root), vec3(0.0, 0.82, 0.0)),
            Spine => ("spine", None, Some(Hips), vec3(0.0, 0.92, 0.0)),
            Chest => ("chest", None, Some(Spine), vec3(0.0, 1.05, -0.005)),
            Neck => ("neck", None, Some(Chest), vec3(0.0, 1.24, -0.015)),
            Head => ("head", None, Some(Neck), vec3(0.0, 1.32, -0.008)),
            Tuft => ("tuft", None, Some(Head), vec3(0.0, 1.62, -0.042)),
            Shoulder(s) => ("shoulder", Some(s), Some(Chest), vec3(0.035, 1.175, -0.012)),
            UpperArm(s) => ("upper_arm", Some(s), Some(Shoulder(s)), SHOULDER),
            Forearm(s) => ("forearm", Some(s), Some(UpperArm(s)), ELBOW),
            Hand(s) => ("hand", Some(s), Some(Forearm(s)), WRIST),
            Thumb(s) => ("thumb", Some(s), Some(Hand(s)), in_hand(THUMB_BASE)),
            Fingers(s) => ("fingers", Some(s), Some(Hand(s)), in_hand(vec3(0.0, KNUCKLES, 0.002))),
            Fingertips(s) => {
                ("fingertips", Some(s), Some(Fingers(s)), in_hand(vec3(0.0, MID_FINGERS, 0.005)))
            }
            Thigh(s) => ("thigh", Some(s), Some(Hips), HIP),
            Shin(s) => ("shin", Some(s), Some(Thigh(s)), KNEE),
            Foot(s) => ("foot", Some(s), Some(Shin(s)), ANKLE),
            Toes(s) => ("toes", Some(s), Some(Foot(s)), BALL),
        }
    }
}
