//! What a speaker's hands, head and shoulders do, whether standing or sitting.

use super::arms::{Arm, Reach};
use super::curves::{Clock, Move, ease};
use super::hands::Grip;
use super::pose::Trunk;
use glam::vec3;

/// The forearm is level and the hand is slack, between gestures. Gestures are relative to the chest.
pub(super) const POISED: Reach = Reach {
    wrist: vec3(0.15, 1.04, 0.235),
    pole: vec3(0.45, -0.5, -1.0),
    knuckles: vec3(-0.5, -0.15, 0.85),
    palm: vec3(-0.8, 0.2, -0.45),
    grip: Grip::RELAXED,
};

/// The palm turns up and out, to offer a point.
pub(super) const OFFERING: Reach = Reach {
    wrist: vec3(0.255, 1.115, 0.265),
    pole: vec3(0.15, -1.0, -0.6),
    knuckles: vec3(0.35, 0.05, 0.93),
    palm: vec3(-0.5, 0.85, 0.1),
    grip: Grip::OPEN,
};

/// The hand is on edge in front of the chest, to mark the stresses.
pub(super) const EXPLAINING: Reach = Reach {
    wrist: vec3(0.15, 1.165, 0.275),
    pole: vec3(0.35, -1.0, -0.5),
    knuckles: vec3(-0.08, 0.38, 0.92),
    palm: vec3(-0.92, 0.35, -0.1),
    grip: Grip::OPEN,
};

/// The palm turns down and sweeps aside, to dismiss a point.
pub(super) const DISMISSING: Reach = Reach {
    wrist: vec3(0.27, 1.1, 0.25),
    pole: vec3(0.4, -0.7, -0.8),
    knuckles: vec3(0.25, 0.25, 0.93),
    palm: vec3(-0.3, -0.9, 0.3),
    grip: Grip::OPEN,
};

/// Nods by this many degrees. The chest takes a little of each nod.
pub(super) fn nod(trunk: &mut Trunk, clock: Clock, nods: &[Move<f32>]) {
    trunk.head.x += clock.pulses(nods);
    trunk.chest.x += 0.14 * clock.delayed(0.05).pulses(nods);
}

/// An arm that makes these moves, of which the last takes it back to rest.
///
/// Until then it marks each nod with a downward beat, slightly ahead of the head, and drifts so that it never freezes.
pub(super) fn gesturing(clock: Clock, moves: &[Move<Arm>], nods: &[Move<f32>], emphasis: f32) -> Arm {
    let progress = |own: Option<&Move<Arm>>| {
        own.map_or(0.0, |&(start, seconds, _)| ease((clock.time - start) / seconds))
    };
    let emphasis = emphasis * (progress(moves.first()) - progress(moves.last()));
    let [stroke, flick] = [-0.06, 0.0].map(|lag| emphasis * clock.delayed(lag).pulses(nods));
    let drift = 0.009 * emphasis * vec3(clock.noise(2.3, 60), clock.noise(1.9, 61), 0.0);
    Arm::following(clock, moves).nudged(drift + stroke * vec3(0.002, -0.009, 0.002), -2.2 * flick)
}
