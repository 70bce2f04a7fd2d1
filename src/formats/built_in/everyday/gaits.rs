//! The walks and the jog: each one's stride, and how its upper body moves. Angles are in degrees.

use super::arms::Hang;
use super::curves::{Clock, Knot, Move, wave};
use super::hands::Grip;
use super::motion::{Face, Motion};
use super::pose::Pose;
use super::skeleton::Side;
use super::stride::{Legs, PelvisMotion, Stance, Stride, Swing};
use super::{face, phone};
use glam::{Vec2, vec2, vec3};

const RATE: u16 = 30;

pub(super) struct Gait {
    stride: Stride,
    /// The chest's mean lean, and the amplitude of its rotation against the pelvis.
    lean: f32,
    counter_rotation: f32,
    neck_lean: f32,
    /// The collarbones' elevation and protraction.
    shoulders: Vec2,
    /// An arm in the middle of its swing.
    arm: Hang,
    /// The amplitudes of the left and the right arm's swing.
    arm_swing: [f32; 2],
    /// How far the elbow flexes for each degree of that swing.
    elbow_swing: f32,
    gaze: &'static [Move<Vec2>],
    blinks: &'static [f32],
    /// How far the mouth is open for breath, on average.
    panting: f32,
    /// The right thumb's swipes, if that hand holds a phone.
    phone: Option<&'static [Move<f32>]>,
}

/// A stride lasts a whole number of frames, so that a loop does too.
const fn frames(count: u16) -> f32 {
    count as f32 / RATE as f32
}

const WALK_PELVIS: PelvisMotion = PelvisMotion {
    bounce: 0.0122,
    lowest: 0.015,
    surge: 0.011,
    sway: 0.018,
    tilt: 1.5,
    rotation: 5.0,
    foremost: 0.0,
    list: 3.6,
};

const WALK_STANCE: Stance = Stance {
    reach: 0.255,
    step_width: 0.095,
    toe_out: 6.0,
    strike_pitch: -21.0,
    strike_knee: 5.0,
    foot_flat: 0.11,
    heel_off: 0.29,
    toe_off: Knot(0.605, 38.0, 330.0),
};

const WALK_SWING: Swing = Swing {
    thigh: Knot(0.87, 25.0, 0.0),
    knee: [Knot(0.73, 63.0, 0.0), Knot(0.985, 4.0, 0.0)],
    ankle: [Knot(0.635, 19.0, 0.0), Knot(0.8, -5.5, 0.0)],
    landing_slopes: [-10.0, 120.0],
};

pub(super) const WALK: Gait = Gait {
    stride: Stride {
        speed: 1.3,
        period: frames(31),
        count: 4,
        pelvis: WALK_PELVIS,
        stance: WALK_STANCE,
        swing: WALK_SWING,
    },
    lean: 3.0,
    counter_rotation: 3.5,
    neck_lean: 3.0,
    shoulders: vec2(0.0, 0.0),
    arm: Hang { flexion: -5.0, elbow: 23.0, ..Hang::RELAXED },
    arm_swing: [14.5, 11.5],
    elbow_swing: 0.7,
    gaze: &[(1.0, 0.9, vec2(-4.0, 5.0)), (2.9, 1.0, vec2(1.0, 2.5))],
    blinks: &[1.05, 3.4],
    panting: 0.0,
    phone: None,
};

pub(super) const BRISK: Gait = Gait {
    stride: Stride {
        speed: 1.55,
        period: frames(28),
        count: 4,
        pelvis: PelvisMotion {
            bounce: 0.0138,
            tilt: 3.0,
            rotation: 6.5,
            list: 4.0,
            sway: 0.015,
            ..WALK_PELVIS
        },
        stance: Stance {
            reach: 0.275,
            strike_pitch: -24.0,
            heel_off: 0.26,
            toe_off: Knot(0.59, 36.0, 330.0),
            ..WALK_STANCE
        },
        swing: Swing {
            thigh: Knot(0.86, 26.5, 0.0),
            knee: [Knot(0.72, 65.0, 0.0), Knot(0.985, 4.0, 0.0)],
            ankle: [Knot(0.62, 21.0, 0.0), Knot(0.79, -6.0, 0.0)],
            ..WALK_SWING
        },
    },
    lean: 5.0,
    counter_rotation: 4.5,
    arm: Hang { flexion: -6.0, elbow: 32.0, ..Hang::RELAXED },
    arm_swing: [17.0, 20.0],
    elbow_swing: 0.8,
    gaze: &[(0.7, 0.8, vec2(3.0, 1.0)), (2.5, 0.9, vec2(-1.0, 3.0))],
    blinks: &[2.5],
    ..WALK
};

pub(super) const STROLL: Gait = Gait {
    stride: Stride {
        speed: 1.0,
        period: frames(36),
        count: 4,
        pelvis: PelvisMotion { bounce: 0.0105, tilt: 0.0, rotation: 4.5, sway: 0.024, ..WALK_PELVIS },
        stance: Stance {
            reach: 0.23,
            step_width: 0.105,
            toe_out: 8.0,
            strike_pitch: -17.0,
            heel_off: 0.33,
            toe_off: Knot(0.62, 38.0, 310.0),
            ..WALK_STANCE
        },
        swing: Swing {
            thigh: Knot(0.87, 23.5, 0.0),
            knee: [Knot(0.745, 61.0, 0.0), Knot(0.99, 4.5, 0.0)],
            ankle: [Knot(0.65, 15.0, 0.0), Knot(0.81, -7.0, 0.0)],
            ..WALK_SWING
        },
    },
    lean: 0.5,
    counter_rotation: 3.0,
    arm: Hang { flexion: -4.0, elbow: 19.0, ..Hang::RELAXED },
    arm_swing: [8.5, 10.5],
    elbow_swing: 0.6,
    gaze: &[(0.4, 1.0, vec2(30.0, -3.0)), (2.2, 1.3, vec2(-17.0, 2.0)), (3.9, 0.95, vec2(0.0, 2.0))],
    blinks: &[0.6, 2.4, 4.1],
    ..WALK
};

pub(super) const SLOW: Gait = Gait {
    stride: Stride {
        speed: 0.8,
        period: frames(36),
        count: 4,
        pelvis: PelvisMotion {
            bounce: 0.008,
            surge: 0.009,
            sway: 0.026,
            tilt: -4.0,
            rotation: 3.0,
            list: 2.0,
            ..WALK_PELVIS
        },
        stance: Stance {
            reach: 0.19,
            step_width: 0.135,
            toe_out: 10.0,
            strike_pitch: -12.0,
            strike_knee: 10.0,
            foot_flat: 0.1,
            heel_off: 0.38,
            toe_off: Knot(0.65, 42.0, 280.0),
        },
        swing: Swing {
            thigh: Knot(0.88, 24.0, 0.0),
            knee: [Knot(0.755, 56.0, 0.0), Knot(0.995, 9.8, 0.0)],
            ankle: [Knot(0.675, 9.0, 0.0), Knot(0.82, -6.0, 0.0)],
            ..WALK_SWING
        },
    },
    lean: 14.0,
    counter_rotation: 1.5,
    neck_lean: 12.0,
    shoulders: vec2(0.0, 5.0),
    arm: Hang { flexion: -6.0, elbow: 29.0, pronation: 24.0, ..Hang::RELAXED },
    arm_swing: [6.5, 5.0],
    elbow_swing: 0.5,
    gaze: &[(1.2, 1.0, vec2(3.0, 3.0)), (3.3, 1.2, vec2(-1.0, 9.0))],
    blinks: &[1.25, 3.6],
    ..WALK
};

pub(super) const WITH_PHONE: Gait = Gait {
    stride: Stride {
        speed: 1.05,
        period: frames(34),
        pelvis: PelvisMotion { bounce: 0.0095, rotation: 3.5, sway: 0.021, list: 3.0, ..WALK_PELVIS },
        stance: Stance { reach: 0.225, toe_out: 6.0, ..STROLL.stride.stance },
        ..STROLL.stride
    },
    lean: 1.5,
    counter_rotation: 1.5,
    arm_swing: [9.0, 0.0],
    gaze: &[(0.8, 1.2, vec2(-6.0, 27.0)), (2.8, 1.2, vec2(-5.0, 29.0))],
    blinks: &[2.1],
    phone: Some(&[(0.7, 0.6, 1.0), (2.6, 0.5, 0.6), (3.3, 0.6, 1.0)]),
    ..WALK
};

pub(super) const JOG: Gait = Gait {
    stride: Stride {
        speed: 2.7,
        period: frames(22),
        count: 4,
        pelvis: PelvisMotion {
            bounce: 0.03,
            lowest: 0.16,
            surge: -0.004,
            sway: 0.008,
            tilt: 7.0,
            rotation: 4.5,
            foremost: -0.12,
            list: 4.0,
        },
        stance: Stance {
            reach: 0.205,
            step_width: 0.07,
            toe_out: 5.0,
            strike_pitch: -11.0,
            strike_knee: 13.0,
            foot_flat: 0.07,
            heel_off: 0.17,
            toe_off: Knot(0.37, 19.0, 0.0),
        },
        swing: Swing {
            thigh: Knot(0.82, 36.0, 0.0),
            knee: [Knot(0.68, 90.0, 0.0), Knot(0.99, 12.5, 0.0)],
            ankle: [Knot(0.44, 24.0, 0.0), Knot(0.78, -4.0, 0.0)],
            landing_slopes: [-60.0, 120.0],
        },
    },
    lean: 8.0,
    counter_rotation: 9.0,
    shoulders: vec2(1.5, 0.0),
    arm: Hang {
        flexion: -15.0,
        abduction: 17.0,
        inward_rotation: 11.0,
        elbow: 96.0,
        pronation: 8.0,
        deviation: -4.0,
        grip: Grip::LOOSE_FIST,
    },
    arm_swing: [23.0, 21.0],
    elbow_swing: 0.45,
    gaze: &[(0.4, 0.9, vec2(2.0, 5.0)), (1.8, 0.9, vec2(-1.0, 3.5))],
    blinks: &[1.6],
    panting: 0.16,
    ..WALK
};

impl Gait {
    pub fn motion(&self, name: &'static str) -> Motion {
        let count = (self.stride.period * f32::from(RATE)).round() as u16 * u16::from(self.stride.count);
        let legs = Legs::new(self.stride);
        Motion::sampled(name, count, RATE, &|clock| self.at(&legs, clock))
    }

    fn at(&self, legs: &Legs, clock: Clock) -> (Pose, Face) {
        let phase = self.stride.phase(clock.time);
        let PelvisMotion { bounce, lowest, foremost, list, .. } = self.stride.pelvis;
        let bounce = |lag: f32| bounce * wave(2.0 * (phase - lowest - lag));
        let twist = self.counter_rotation * wave(phase - foremost - 0.03);

        let mut trunk = legs.trunk(phase);
        // The chest leans over the leg that bears the weight, and the neck cancels most of what the chest does.
        trunk.chest = vec3(
            self.lean + 45.0 * bounce(0.06) + 0.5 * clock.noise(4.0, 50),
            twist + clock.noise(4.0, 51),
            -0.3 * list * wave(phase - 0.2) + 0.5 * clock.noise(4.0, 52),
        );
        trunk.head = vec3(-35.0 * bounce(0.03), 0.15 * twist, 0.25 * trunk.chest.z);
        trunk.neck_lean = self.neck_lean;
        trunk.shoulders = self.shoulders - 40.0 * bounce(0.05) * Vec2::X;
        trunk.look(clock, self.gaze);

        let mut pose = Pose::new(&trunk);
        for side in Side::BOTH {
            pose.set_leg(side, legs.foot(side, phase));
            let arm = match (side, self.phone) {
                (Side::Right, Some(swipes)) => {
                    phone::reading(&pose, clock, swipes).nudged(vec3(0.0, 0.3 * bounce(-0.04), 0.0), 0.0)
                }
                _ => pose.hanging(side, self.swung_arm(side, phase - foremost, clock)),
            };
            pose.set_arm(side, arm);
        }
        let [blink, _, smile] = face::calm(clock, self.blinks);
        (pose, [blink, self.panting * (1.0 + 0.4 * wave(0.5 * phase)), smile])
    }

    /// `phase` is zero when the left leg is farthest forward.
    fn swung_arm(&self, side: Side, phase: f32, clock: Clock) -> Hang {
        let amplitude = self.arm_swing[side as usize] * (1.0 + 0.14 * clock.noise(4.0, side.pick(53, 54)));
        // Each joint down the arm trails the one above it.
        let forward = |lag: f32| amplitude * wave(phase - side.pick(0.5, 0.0) - lag);
        // The elbow flexes more in front of the body than it extends behind.
        let elbow = forward(0.06) + 0.2 * amplitude * wave(2.0 * (phase - 0.06));
        Hang {
            flexion: self.arm.flexion + forward(0.02),
            abduction: self.arm.abduction - 0.03 * forward(0.02),
            inward_rotation: self.arm.inward_rotation + 0.45 * forward(0.04),
            elbow: self.arm.elbow + side.pick(-1.0, 1.5) + self.elbow_swing * elbow,
            pronation: self.arm.pronation - 0.25 * forward(0.1),
            deviation: self.arm.deviation + 0.25 * forward(0.14),
            grip: self.arm.grip,
        }
    }
}
