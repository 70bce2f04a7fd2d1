//! How the right hand holds a phone, to read it or to make a call.

use super::arms::{Arm, Reach};
use super::curves::{Clock, Move};
use super::hands::Grip;
use super::pose::Pose;
use super::skeleton::Side;
use glam::{Vec3, vec3};

const READING: Reach = Reach {
    wrist: vec3(0.115, 1.165, 0.265),
    pole: vec3(0.3, -1.0, -0.4),
    knuckles: vec3(-0.62, 0.42, 0.66),
    palm: vec3(-0.12, 0.76, -0.62),
    grip: Grip::READING,
};

const AT_EAR: Reach = Reach {
    wrist: vec3(0.122, 1.46, 0.112),
    pole: vec3(0.3, -1.0, 0.5),
    knuckles: vec3(0.04, 0.95, -0.3),
    palm: vec3(-1.0, 0.0, -0.2),
    grip: Grip::CALLING,
};

/// The thumb makes these swipes, in which 1 is a long one.
pub(super) fn reading(pose: &Pose, clock: Clock, swipes: &[Move<f32>]) -> Arm {
    let drift = 0.004 * vec3(clock.noise(5.0, 40), clock.noise(3.7, 41), clock.noise(6.0, 42));
    let [swipe, lift] = [0.0, 0.12].map(|lag| clock.delayed(lag).pulses(swipes));
    let mut arm = READING.relative_to(pose.chest(Side::Right)).nudged(drift, 1.5 * swipe);
    arm.grip.thumb += 0.18 * swipe * Vec3::Z + 0.2 * (swipe - lift) * Vec3::Y;
    arm.grip.thumb_flexion += 10.0 - 15.0 * swipe;
    arm
}

pub(super) fn calling(pose: &Pose) -> Arm {
    AT_EAR.relative_to(pose.head(Side::Right))
}
