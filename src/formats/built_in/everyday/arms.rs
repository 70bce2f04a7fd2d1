//! An arm's IK goal, made from joint angles or from a place for the hand. It is in its side's space.

use super::curves::{Blend, Clock, Move};
use super::hands::Grip;
use super::kinematics::{Rigid, about, aim};
use super::skeleton::{FOREARM_LENGTH, UPPER_ARM_LENGTH};
use glam::{Quat, Vec3};

#[derive(Clone, Copy, Default)]
pub(super) struct Arm {
    pub wrist: Vec3,
    /// The direction in which the elbow points.
    pub pole: Vec3,
    pub hand: Quat,
    pub grip: Grip,
}

impl Arm {
    /// The goal after the moves so far. The hand and then the fingers trail the wrist.
    pub fn following(clock: Clock, moves: &[Move<Self>]) -> Self {
        let [arm, hand, fingers] = [0.0, 0.06, 0.11].map(|lag| clock.delayed(lag).follow(moves));
        Self { hand: hand.hand, grip: fingers.grip, ..arm }
    }

    /// Flexes the wrist toward the palm, and moves it.
    pub fn nudged(self, shift: Vec3, flexion: f32) -> Self {
        Self { wrist: self.wrist + shift, hand: self.hand * about(Vec3::NEG_Z, flexion), ..self }
    }
}

impl Blend for Arm {
    fn blend(self, other: Self, weight: f32) -> Self {
        // A hand moves in an arc, which also takes it around the body instead of through it.
        let travel = other.wrist - self.wrist;
        let bulge = weight * (1.0 - weight) * travel.y.abs() * Vec3::new(0.2, 0.0, 0.5);
        Self {
            wrist: self.wrist + weight * travel + bulge,
            pole: self.pole.lerp(other.pole, weight),
            hand: self.hand.lerp(other.hand, weight),
            grip: self.grip.blend(other.grip, weight),
        }
    }
}

/// An arm's goal relative to a part of the body in the rest pose.
#[derive(Clone, Copy)]
pub(super) struct Reach {
    pub wrist: Vec3,
    pub pole: Vec3,
    /// The direction from the wrist to the knuckles.
    pub knuckles: Vec3,
    /// The direction that the palm faces.
    pub palm: Vec3,
    pub grip: Grip,
}

impl Reach {
    pub fn relative_to(self, part: Rigid) -> Arm {
        Arm {
            wrist: part.point(self.wrist),
            pole: part.rotation * self.pole.normalize_or_zero(),
            hand: part.rotation * aim(self.knuckles, -self.palm),
            grip: self.grip,
        }
    }
}

/// An arm's joint angles in degrees. At zero it hangs straight down, with its palm toward the thigh.
#[derive(Clone, Copy)]
pub(super) struct Hang {
    pub flexion: f32,
    pub abduction: f32,
    pub inward_rotation: f32,
    pub elbow: f32,
    pub pronation: f32,
    /// Tips the hand toward its thumb.
    pub deviation: f32,
    pub grip: Grip,
}

impl Hang {
    pub const RELAXED: Self = Self {
        flexion: -3.0,
        abduction: 8.5,
        inward_rotation: 2.0,
        elbow: 17.0,
        pronation: 15.0,
        deviation: -5.0,
        grip: Grip::RELAXED,
    };

    /// `heading` is the direction that the chest faces. Its lean is ignored, because an arm hangs by gravity.
    pub fn below(self, shoulder: Vec3, heading: Quat) -> Arm {
        let upper = heading
            * about(Vec3::NEG_X, self.flexion)
            * about(Vec3::Z, self.abduction - 90.0)
            * about(Vec3::X, self.inward_rotation);
        let lower = upper * about(Vec3::NEG_Y, self.elbow);
        Arm {
            wrist: shoulder + UPPER_ARM_LENGTH * (upper * Vec3::X) + FOREARM_LENGTH * (lower * Vec3::X),
            pole: upper * Vec3::NEG_Z,
            hand: lower * about(Vec3::X, self.pronation) * about(Vec3::NEG_Y, self.deviation),
            grip: self.grip,
        }
    }
}
