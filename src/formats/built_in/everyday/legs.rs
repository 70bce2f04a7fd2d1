//! A leg's IK goal, and how a foot rolls on the floor. Both are in their side's space, and in degrees.

use super::kinematics::{about, attitude};
use super::skeleton::{ANKLE, BALL, HEEL, LEG_BONE_LENGTH, TOE_TIP};
use glam::{Vec3, vec3};

/// Beyond this pitch the ball of the foot starts to leave the floor, and the foot rolls on to its toes.
const TOE_ROCKER_PITCH: f32 = 24.0;

#[derive(Clone, Copy)]
pub(super) struct Foot {
    pub ankle: Vec3,
    pub toe_out: f32,
    /// This is positive when the heel is higher than the ball.
    pub pitch: f32,
    pub toe_extension: f32,
}

impl Foot {
    /// A foot that has rolled without slipping from lying flat with its heel at `heel`.
    pub fn planted(heel: Vec3, toe_out: f32, pitch: f32) -> Self {
        let toe_pitch = (pitch - TOE_ROCKER_PITCH).max(0.0).powi(2) / 60.0;
        let (ankle, toe_extension) = if pitch > 0.0 {
            let ball = TOE_TIP - HEEL + about(Vec3::X, toe_pitch) * (BALL - TOE_TIP);
            (ball + about(Vec3::X, pitch) * (ANKLE - BALL), pitch - toe_pitch)
        } else {
            (about(Vec3::X, pitch) * (ANKLE - HEEL), 0.0)
        };
        Self { ankle: heel + attitude(vec3(0.0, toe_out, 0.0)) * ankle, toe_out, pitch, toe_extension }
    }

    /// The knee's flexion when the hip joint is at `hip`.
    pub fn knee(self, hip: Vec3) -> f32 {
        2.0 * (hip.distance(self.ankle) / leg_length(0.0)).min(1.0).acos().to_degrees()
    }

    /// How far a hip joint must rise from `hip` for the knee to have this flexion.
    pub fn rise_for(self, hip: Vec3, knee: f32) -> f32 {
        let leg = hip - self.ankle;
        (leg_length(knee).powi(2) - leg.with_y(0.0).length_squared()).max(0.0).sqrt() - leg.y
    }
}

/// The distance from hip to ankle at this flexion of the knee.
pub(super) fn leg_length(knee: f32) -> f32 {
    2.0 * LEG_BONE_LENGTH * (0.5 * knee).to_radians().cos()
}
