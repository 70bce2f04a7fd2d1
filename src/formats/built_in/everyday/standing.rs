//! The clips of someone who stands: idling, waiting, talking, listening and using a phone.

use super::arms::{Arm, Hang, Reach};
use super::curves::{Blend, Clock, Move};
use super::hands::Grip;
use super::legs::Foot;
use super::motion::Face;
use super::pose::{Pose, Trunk};
use super::skeleton::{HIP, Side};
use super::speech::{self, DISMISSING, EXPLAINING, OFFERING, POISED};
use super::{face, phone};
use glam::{Vec2, Vec3, vec2, vec3};

/// The knee that bears the weight is flexed by this many degrees.
const LOADED_KNEE: f32 = 5.0;

/// Each heel's distance outward and forward, and its foot's toe-out, for the left side and then the right.
type Footprints = [(Vec2, f32); 2];

const SQUARE: Footprints = [(vec2(0.085, -0.065), 9.0), (vec2(0.09, -0.08), 12.0)];
const LEFT_AHEAD: Footprints = [(vec2(0.095, -0.005), 17.0), (vec2(0.06, -0.08), 8.0)];
const RIGHT_AHEAD: Footprints = [(vec2(0.06, -0.08), 7.0), (vec2(0.095, -0.015), 16.0)];

/// `weight` is 1 on the left leg and -1 on the right. `upper_body` adds to the trunk before it is posed.
fn stand(
    clock: Clock,
    footprints: Footprints,
    weight: &[Move<f32>],
    upper_body: &dyn Fn(&mut Trunk),
) -> Pose {
    let feet = footprints.map(|(heel, toe_out)| Foot::planted(vec3(heel.x, 0.0, heel.y), toe_out, 0.0));
    let [left, right] = Side::BOTH.map(|side| side.mirror(feet[side as usize].ankle));
    let [load, late_load] =
        [0.0, 0.25].map(|lag| clock.delayed(lag).follow(weight) + 0.06 * clock.noise(7.0, 10));
    let support = right.lerp(left, 0.5 + 0.27 * load);
    // The hip that bears the weight rises, and the shoulders tilt the other way to stay over the feet.
    let mut trunk = Trunk {
        position: vec3(support.x, HIP.y, support.z + 0.04 + 0.006 * clock.noise(6.0, 11)),
        pelvis: vec3(0.0, 40.0 * (right.z - left.z) + 2.0 * load, 3.6 * load),
        chest: vec3(0.5 + 0.5 * clock.noise(5.0, 12), 0.8 * clock.noise(8.0, 13), -2.4 * late_load),
        head: vec3(0.0, 0.0, 0.8 * late_load),
        neck_lean: 3.0,
        ..Trunk::default()
    };
    trunk.breathe(clock);
    upper_body(&mut trunk);
    trunk.pelvis.y += 0.35 * trunk.chest.y;
    // A smooth minimum passes the support from one leg to the other without a jolt.
    let [left, right] = Side::BOTH.map(|side| feet[side as usize].rise_for(trunk.hip(side), LOADED_KNEE));
    trunk.position.y += 0.5 * (left + right - (left - right).hypot(0.0015));

    let mut pose = Pose::new(&trunk);
    for side in Side::BOTH {
        pose.set_leg(side, feet[side as usize]);
    }
    pose
}

/// An arm that hangs at rest.
fn at_side(pose: &Pose, side: Side, clock: Clock) -> Arm {
    let seed = side.pick(14, 17);
    let hang = Hang {
        flexion: Hang::RELAXED.flexion + 1.2 * clock.noise(5.0, seed),
        elbow: Hang::RELAXED.elbow + side.pick(-1.0, 3.0) + 1.5 * clock.noise(6.0, seed + 1),
        grip: Grip::RELAXED.blend(Grip::LOOSE_FIST, 0.15 + 0.15 * clock.noise(7.0, seed + 2)),
        ..Hang::RELAXED
    };
    pose.hanging(side, hang)
}

pub(super) fn idle(clock: Clock) -> (Pose, Face) {
    const GAZE: &[Move<Vec2>] = &[
        (1.6, 0.7, vec2(24.0, 1.0)),
        (3.1, 0.5, vec2(31.0, 3.0)),
        (4.7, 0.9, vec2(-3.0, 5.0)),
        (7.4, 0.7, vec2(-21.0, 0.0)),
        (9.8, 0.9, vec2(2.0, 2.0)),
    ];
    let weight = [(4.4, 2.0, -0.7), (8.8, 2.2, -1.0)];
    let mut pose = stand(clock, LEFT_AHEAD, &weight, &|trunk| trunk.look(clock, GAZE));
    for side in Side::BOTH {
        pose.set_arm(side, at_side(&pose, side, clock));
    }
    (pose, face::calm(clock, &[1.65, 4.8, 7.45, 9.9]))
}

pub(super) fn idle_shift(clock: Clock) -> (Pose, Face) {
    const GAZE: &[Move<Vec2>] = &[
        (1.2, 0.9, vec2(-18.0, -7.0)),
        (3.6, 0.8, vec2(-4.0, 13.0)),
        (6.0, 0.9, vec2(27.0, 0.0)),
        (8.3, 0.5, vec2(19.0, -2.0)),
        (10.9, 1.0, vec2(0.0, 1.0)),
    ];
    const HOLDING: Reach = Reach {
        wrist: vec3(0.075, 0.93, -0.163),
        pole: vec3(1.0, 0.0, -0.55),
        knuckles: vec3(-0.68, -0.7, -0.2),
        palm: vec3(0.0, 0.2, -1.0),
        grip: Grip::RELAXED,
    };
    const HELD: Reach = Reach { wrist: vec3(0.06, 0.945, -0.19), grip: Grip::LOOSE_FIST, ..HOLDING };
    let mut pose = stand(clock, SQUARE, &[(2.8, 2.3, -0.95), (9.0, 2.5, 0.9)], &|trunk| {
        trunk.look(clock, GAZE);
        trunk.shoulders.y -= 5.0;
    });
    for side in Side::BOTH {
        pose.set_arm(side, side.pick(HOLDING, HELD).relative_to(pose.pelvis(side)));
    }
    (pose, face::calm(clock, &[1.3, 3.65, 6.1, 8.9, 11.0]))
}

pub(super) fn wait(clock: Clock) -> (Pose, Face) {
    const GAZE: &[Move<Vec2>] = &[
        (0.8, 1.0, vec2(52.0, -1.0)),
        (2.7, 0.6, vec2(60.0, -3.0)),
        (4.3, 1.0, vec2(4.0, 27.0)),
        (6.6, 0.9, vec2(-27.0, 1.0)),
        (8.6, 1.1, vec2(40.0, 0.0)),
        (11.4, 1.1, vec2(5.0, 3.0)),
    ];
    const WATCH: Reach = Reach {
        wrist: vec3(0.03, 1.2, 0.285),
        pole: vec3(1.0, -0.7, 0.0),
        knuckles: vec3(-0.88, 0.08, 0.45),
        palm: vec3(0.1, -0.85, 0.5),
        grip: Grip::LOOSE_FIST,
    };
    let mut pose = stand(clock, RIGHT_AHEAD, &[(6.8, 1.6, -0.3), (10.6, 1.9, 1.0)], &|trunk| {
        trunk.look(clock, GAZE);
        // The shoulders rise and fall in a sigh after the look at the watch.
        trunk.shoulders.x += clock.pulses(&[(6.7, 2.2, 3.0)]);
    });
    let moves = [
        (4.2, 1.0, WATCH.relative_to(pose.chest(Side::Left))),
        (6.4, 1.2, at_side(&pose, Side::Left, clock)),
    ];
    pose.set_arm(Side::Left, Arm::following(clock, &moves));
    pose.set_arm(Side::Right, at_side(&pose, Side::Right, clock));
    (pose, face::calm(clock, &[0.9, 4.35, 6.65, 8.7, 11.5]))
}

pub(super) fn talk(clock: Clock) -> (Pose, Face) {
    const GAZE: &[Move<Vec2>] = &[
        (1.4, 0.6, vec2(5.0, 1.0)),
        (3.5, 0.6, vec2(-15.0, 6.0)),
        (4.7, 0.5, vec2(-2.0, 0.0)),
        (7.6, 0.6, vec2(9.0, -2.0)),
        (8.7, 0.45, vec2(-5.0, 1.0)),
        (10.2, 0.8, vec2(0.0, 2.0)),
    ];
    const STRESSES: &[Move<f32>] = &[
        (1.05, 0.55, 4.0),
        (1.65, 0.45, 2.5),
        (2.55, 0.7, 4.5),
        (5.05, 0.5, 3.0),
        (5.6, 0.45, 3.5),
        (6.45, 0.75, 5.0),
        (8.8, 0.6, 3.0),
        (9.6, 0.7, 3.5),
    ];
    let mut pose = stand(clock, SQUARE, &[(3.3, 1.7, 0.7), (9.0, 1.9, -0.6)], &|trunk| {
        trunk.look(clock, GAZE);
        speech::nod(trunk, clock, STRESSES);
        let shrug = clock.pulses(&[(6.2, 1.4, 1.0)]);
        trunk.shoulders.x += 5.0 * shrug;
        trunk.head.z += 4.0 * shrug + 2.0 * clock.noise(3.0, 23);
        trunk.chest.y += 2.0 + 2.0 * clock.noise(4.0, 24);
    });
    let right = [
        (0.45, 0.65, EXPLAINING),
        (2.2, 0.6, OFFERING),
        (3.3, 0.9, POISED),
        (4.6, 0.55, EXPLAINING),
        (6.1, 0.6, OFFERING),
        (7.4, 0.8, POISED),
        (8.5, 0.6, DISMISSING),
        (9.7, 1.1, POISED),
    ]
    .map(|(start, seconds, reach)| (start, seconds, reach.relative_to(pose.chest(Side::Right))));
    let chest = pose.chest(Side::Left);
    let left = [
        (4.5, 0.9, POISED.relative_to(chest)),
        (6.2, 0.65, OFFERING.relative_to(chest).nudged(vec3(-0.015, -0.04, -0.02), 6.0)),
        (7.3, 1.3, at_side(&pose, Side::Left, clock)),
    ];
    pose.set_arm(Side::Right, speech::gesturing(clock, &right, STRESSES, 1.0));
    pose.set_arm(Side::Left, speech::gesturing(clock, &left, STRESSES, 0.45));
    let phrases = [[0.5, 3.3], [4.4, 7.3], [8.2, 10.4]];
    (pose, face::speaking(clock, &[1.5, 3.55, 4.75, 7.65, 10.4], &phrases))
}

pub(super) fn listen(clock: Clock) -> (Pose, Face) {
    const GAZE: &[Move<Vec2>] =
        &[(3.4, 0.9, vec2(-3.0, 3.0)), (5.6, 0.7, vec2(9.0, 10.0)), (6.9, 0.6, vec2(1.0, 1.0))];
    const NODS: &[Move<f32>] = &[
        (2.0, 0.55, 6.0),
        (2.5, 0.55, 3.5),
        (4.9, 0.9, 4.5),
        (8.2, 0.5, 6.5),
        (8.65, 0.45, 4.5),
        (9.05, 0.5, 2.5),
    ];
    const UNDER: Reach = Reach {
        wrist: vec3(0.075, 0.965, 0.2),
        pole: vec3(1.0, 0.0, -0.7),
        knuckles: vec3(-0.72, -0.65, 0.2),
        palm: vec3(-0.1, 0.0, -1.0),
        grip: Grip::RELAXED,
    };
    const OVER: Reach = Reach { wrist: vec3(0.075, 0.98, 0.225), knuckles: vec3(-0.75, -0.58, 0.3), ..UNDER };
    let mut pose = stand(clock, RIGHT_AHEAD, &[(5.2, 1.8, 0.45), (8.6, 2.0, 0.9)], &|trunk| {
        trunk.look(clock, GAZE);
        speech::nod(trunk, clock, NODS);
        trunk.head.z += clock.follow(&[(3.2, 1.2, -5.0), (6.8, 1.1, 2.5)]);
        trunk.shoulders.y += 3.0;
    });
    for side in Side::BOTH {
        pose.set_arm(side, side.pick(UNDER, OVER).relative_to(pose.pelvis(side)));
    }
    let [blink, mouth, smile] = face::calm(clock, &[2.05, 5.65, 6.95, 9.3]);
    (pose, [blink, mouth, smile + clock.pulses(&[(1.6, 2.6, 0.12), (7.6, 3.0, 0.26)])])
}

pub(super) fn phone(clock: Clock) -> (Pose, Face) {
    const GAZE: &[Move<Vec2>] = &[(2.0, 1.5, vec2(-7.0, 31.0)), (6.4, 1.2, vec2(-5.0, 28.0))];
    const SWIPES: &[Move<f32>] = &[
        (0.8, 0.7, 1.0),
        (3.0, 0.6, 0.9),
        (3.7, 0.6, 1.0),
        (6.2, 0.4, 0.4),
        (6.7, 0.4, -0.3),
        (8.4, 0.7, 1.0),
    ];
    let mut pose =
        stand(clock, RIGHT_AHEAD, &[(3.5, 2.0, 0.6), (7.2, 2.2, 0.95)], &|trunk| trunk.look(clock, GAZE));
    pose.set_arm(Side::Left, at_side(&pose, Side::Left, clock));
    pose.set_arm(Side::Right, phone::reading(&pose, clock, SWIPES));
    (pose, face::calm(clock, &[3.1, 7.6]))
}

pub(super) fn phone_call(clock: Clock) -> (Pose, Face) {
    const GAZE: &[Move<Vec2>] = &[
        (1.5, 1.1, vec2(15.0, 3.0)),
        (4.4, 1.2, vec2(4.0, 15.0)),
        (7.3, 1.0, vec2(-13.0, 2.0)),
        (10.2, 1.2, vec2(-2.0, 6.0)),
    ];
    const NODS: &[Move<f32>] = &[
        (1.2, 0.6, 2.5),
        (2.7, 0.6, 3.0),
        (5.7, 0.55, 3.5),
        (6.2, 0.55, 2.5),
        (8.3, 0.6, 3.0),
        (9.1, 0.7, 3.5),
    ];
    let mut pose = stand(clock, SQUARE, &[(3.9, 1.8, 0.85), (9.4, 2.0, -0.8)], &|trunk| {
        trunk.look(clock, GAZE);
        speech::nod(trunk, clock, NODS);
        trunk.head += 5.0 * Vec3::Z;
    });
    let gesture = OFFERING.relative_to(pose.chest(Side::Left)).nudged(vec3(-0.02, -0.07, -0.03), 5.0);
    let moves = [(7.7, 0.9, gesture), (9.4, 1.3, at_side(&pose, Side::Left, clock))];
    pose.set_arm(Side::Left, speech::gesturing(clock, &moves, NODS, 0.7));
    pose.set_arm(Side::Right, phone::calling(&pose));
    (pose, face::speaking(clock, &[1.6, 4.5, 7.35, 10.3], &[[0.7, 3.6], [6.0, 6.3], [7.6, 10.0]]))
}
