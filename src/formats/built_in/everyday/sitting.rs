//! The clips of someone who sits on a bench. The origin is on the floor under the hips.

use super::arms::{Arm, Reach};
use super::curves::{Blend, Clock, Move};
use super::face;
use super::hands::Grip;
use super::kinematics::Rigid;
use super::legs::Foot;
use super::motion::Face;
use super::pose::{Pose, Trunk};
use super::skeleton::Side;
use super::speech::{self, EXPLAINING, OFFERING};
use glam::{Vec2, vec2, vec3};

const SEAT_HEIGHT: f32 = 0.45;
/// The hip joints are this far above whatever a person sits on.
const HIP_ABOVE_SEAT: f32 = 0.105;

/// `upper_body` adds to the trunk before it is posed.
fn sit_with(clock: Clock, upper_body: &dyn Fn(&mut Trunk)) -> Pose {
    // The pelvis rolls back on a seat, and the spine curves forward over it.
    let mut trunk = Trunk {
        position: vec3(0.0, SEAT_HEIGHT + HIP_ABOVE_SEAT, 0.008),
        pelvis: vec3(-19.0, 0.0, 0.0),
        chest: vec3(9.0 + 0.8 * clock.noise(7.0, 70), clock.noise(8.0, 71), 0.8 * clock.noise(9.0, 72)),
        neck_lean: 6.0,
        shoulders: vec2(0.0, 2.0),
        ..Trunk::default()
    };
    trunk.breathe(clock);
    upper_body(&mut trunk);
    let mut pose = Pose::new(&trunk);
    pose.set_leg(Side::Left, Foot::planted(vec3(0.1, 0.0, 0.4), 5.0, 0.0));
    pose.set_leg(Side::Right, Foot::planted(vec3(0.095, 0.0, 0.335), 7.0, 0.0));
    pose
}

/// `slide` moves the hand toward the knee.
fn on_thigh(side: Side, clock: Clock, slide: f32) -> Arm {
    let along = side.pick(0.205, 0.18) + slide;
    let reach = Reach {
        wrist: vec3(0.15, 0.71 - 0.24 * along, along),
        pole: vec3(0.6, 0.0, -1.0),
        knuckles: vec3(side.pick(-0.15, -0.3), -0.2, 1.0),
        palm: vec3(-0.2, -1.0, 0.0),
        grip: Grip::RESTING.blend(Grip::RELAXED, 0.25 + 0.25 * clock.noise(5.0, side.pick(73, 74))),
    };
    reach.relative_to(Rigid::default())
}

pub(super) fn sit(clock: Clock) -> (Pose, Face) {
    const GAZE: &[Move<Vec2>] = &[
        (1.5, 0.9, vec2(-28.0, 1.0)),
        (3.0, 1.8, vec2(-11.0, 2.0)),
        (6.0, 0.8, vec2(3.0, 14.0)),
        (8.2, 0.8, vec2(25.0, -1.0)),
        (10.6, 1.0, vec2(1.0, 3.0)),
    ];
    let mut pose = sit_with(clock, &|trunk| {
        trunk.look(clock, GAZE);
        trunk.chest.x += clock.follow(&[(5.6, 1.6, 2.5), (8.4, 1.8, 0.0)]);
    });
    let slide = clock.follow(&[(5.8, 1.2, 0.035), (8.6, 1.4, 0.0)]);
    for side in Side::BOTH {
        pose.set_arm(side, on_thigh(side, clock, side.pick(0.0, slide)));
    }
    (pose, face::calm(clock, &[1.55, 4.2, 6.05, 8.25, 10.7]))
}

pub(super) fn sit_talk(clock: Clock) -> (Pose, Face) {
    const GAZE: &[Move<Vec2>] = &[
        (0.6, 0.7, vec2(20.0, 1.0)),
        (3.7, 0.7, vec2(-4.0, 7.0)),
        (5.3, 0.7, vec2(-19.0, 0.0)),
        (8.3, 0.8, vec2(12.0, 1.0)),
        (10.6, 0.9, vec2(3.0, 3.0)),
    ];
    const STRESSES: &[Move<f32>] = &[
        (1.5, 0.55, 3.5),
        (2.1, 0.45, 2.5),
        (2.95, 0.7, 4.5),
        (6.1, 0.6, 4.0),
        (6.8, 0.5, 3.0),
        (7.5, 0.7, 4.0),
        (9.6, 0.55, 4.5),
        (10.1, 0.55, 2.5),
    ];
    let mut pose = sit_with(clock, &|trunk| {
        trunk.look(clock, GAZE);
        speech::nod(trunk, clock, STRESSES);
        trunk.chest.x += clock.follow(&[(5.2, 1.3, 3.5), (8.3, 1.6, 0.0)]);
        trunk.head.z += 2.5 * clock.noise(3.5, 75);
    });
    let [left, right] = Side::BOTH.map(|side| pose.chest(side));
    let left = [(5.9, 0.8, OFFERING.relative_to(left)), (7.9, 1.1, on_thigh(Side::Left, clock, 0.0))];
    let right = [
        (0.8, 0.8, EXPLAINING.relative_to(right)),
        (2.6, 0.6, OFFERING.relative_to(right)),
        (3.9, 1.1, on_thigh(Side::Right, clock, 0.0)),
    ];
    pose.set_arm(Side::Left, speech::gesturing(clock, &left, STRESSES, 0.7));
    pose.set_arm(Side::Right, speech::gesturing(clock, &right, STRESSES, 0.8));
    (pose, face::speaking(clock, &[0.65, 3.75, 5.35, 8.35, 10.7], &[[0.8, 4.0], [5.2, 8.3]]))
}
