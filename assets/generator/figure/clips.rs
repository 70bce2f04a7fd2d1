//! The looping clips.

use super::gait::{self, Gait};
use super::math::{eased, mix, swing};
use super::pose::{Arm, Foot, Pose, attitude};
use super::skeleton::{Joint, Side};
use glam::{Vec3, vec3};

/// Times in seconds, each with a morph target's weight.
pub type Keys = Vec<(f32, f32)>;

pub struct Clip {
    pub name: &'static str,
    pub seconds: f32,
    pub poses_per_second: f32,
    pub pose: fn(f32) -> Pose,
    /// Morph targets by name. A weight eases from key to key.
    pub face: Vec<(&'static str, Keys)>,
}

pub fn blinks(times: &[f32]) -> (&'static str, Keys) {
    let blink = |&time: &f32| [(time, 0.0), (time + 0.07, 1.0), (time + 0.11, 1.0), (time + 0.25, 0.0)];
    ("blink", times.iter().flat_map(blink).collect())
}

/// Several strides, so that the blink and the glance do not come round at every step.
fn strides(gait: &Gait, count: f32, seconds: f32) -> Pose {
    let phase = seconds / gait.period;
    let looking = eased(&[(0.3, 0.0), (0.45, 1.0), (0.7, 1.0), (0.9, 0.0)], phase / count);
    gait.pose(phase, vec3(-2.0, 9.0, -2.0) * looking)
}

/// `leaning` runs from -1, with the weight on the right foot, to 1 on the left.
pub fn stand(leaning: f32, chest: Vec3, head: Vec3) -> Pose {
    let mut pose = Pose::new(vec3(0.02 * leaning, -0.0005 - 0.003 * leaning * leaning, 0.004));
    pose.set_trunk(vec3(0.0, -2.0 * leaning, 2.0 * leaning), chest, head);
    for side in Side::BOTH {
        pose.set_leg(side, Foot { splay: 9.0, ..Foot::default() });
    }
    pose
}

pub fn resting_arm(breath: f32, drift: f32) -> Arm {
    Arm {
        shrug: -2.0 + 1.2 * breath,
        raise: -23.5 - 0.8 * breath,
        forward: -2.0 + 2.0 * drift,
        elbow: 15.0 + 2.5 * drift,
        curl: 19.0 + 4.0 * drift,
        ..Arm::default()
    }
}

const IDLE_SECONDS: f32 = 6.0;

fn idle(seconds: f32) -> Pose {
    let leaning = |lag: f32| swing((seconds - lag) / IDLE_SECONDS);
    let breath = |lag: f32| swing(2.0 * (seconds - lag) / IDLE_SECONDS);
    let looking = |lag: f32| {
        eased(&[(1.0, 0.0), (1.6, 1.0), (2.6, 1.0), (3.4, -0.7), (4.3, -0.7), (5.0, 0.0)], seconds - lag)
    };
    let chest = vec3(-0.5 - 1.1 * breath(0.0), 4.0 * looking(0.2), -2.0 * leaning(0.25));
    let head = vec3(-1.5 - 0.9 * breath(0.3), 17.0 * looking(0.0), 3.0 * leaning(0.5) - 2.0 * looking(0.15));
    let mut pose = stand(leaning(0.0), chest, head);
    for side in Side::BOTH {
        pose.set_arm(side, resting_arm(breath(0.15), side.sign() * leaning(0.7)));
    }
    pose
}

const WAVE_SECONDS: f32 = 4.0;

/// Begins with the hand already up, so that the first frame is a greeting.
fn wave(seconds: f32) -> Pose {
    let raised =
        |lag: f32| eased(&[(1.5, 1.0), (2.25, 0.0), (2.85, 0.0), (3.45, 1.04), (3.75, 1.0)], seconds - lag);
    let waving = |lag: f32| swing(2.0 * (seconds - lag) + 0.25) * raised(0.1) * raised(-0.1);
    let breath = swing(seconds / WAVE_SECONDS);
    let chest = vec3(-1.0 - 1.5 * raised(0.0), -4.0 * raised(0.05), -4.5 * raised(0.05) + 0.6 * waving(0.05));
    let head = vec3(-2.0, 2.0 * raised(0.1), 7.0 * raised(0.2) + 0.7 * waving(0.15));
    let mut pose = stand(0.9 * raised(-0.1), chest, head);
    let rest = resting_arm(breath, 0.0);
    pose.set_arm(Side::Left, Arm { raise: rest.raise + 6.0 * raised(0.15), ..rest });
    let arm = Arm {
        shrug: mix(rest.shrug, 10.0, raised(0.0)),
        raise: mix(rest.raise, 22.0, raised(0.1) * raised(-0.1)) + 3.0 * waving(-0.06),
        forward: mix(rest.forward, 32.0, raised(0.0)),
        roll: 48.0 * raised(0.08) * raised(-0.08),
        elbow: mix(rest.elbow, 82.0, raised(0.18).max(raised(-0.15))) + 17.0 * waving(0.0),
        palm: 16.0 * raised(0.1),
        wrist: 17.0 * waving(0.07),
        curl: mix(rest.curl, -4.0, raised(0.12)),
    };
    pose.set_arm(Side::Right, arm);
    pose.rotate(Joint::Tuft, attitude(0.0, 0.0, 6.0 * waving(0.25)));
    pose
}

pub fn all() -> [Clip; 4] {
    [
        Clip {
            name: "walk",
            seconds: 4.0 * gait::WALK.period,
            poses_per_second: 30.0,
            pose: |seconds| strides(&gait::WALK, 4.0, seconds),
            face: vec![blinks(&[1.15]), ("smile", vec![(1.4, 0.0), (1.9, 0.6), (2.9, 0.6), (3.6, 0.0)])],
        },
        Clip {
            name: "idle",
            seconds: IDLE_SECONDS,
            poses_per_second: 10.0,
            pose: idle,
            face: vec![
                blinks(&[1.05, 2.75, 4.4]),
                ("smile", vec![(4.5, 0.0), (4.95, 0.6), (5.4, 0.6), (6.0, 0.0)]),
                ("gaze+", vec![(0.85, 0.0), (1.0, 0.7), (1.6, 0.35), (2.45, 0.35), (2.6, 0.0)]),
                ("gaze-", vec![(2.55, 0.0), (2.7, 0.7), (3.4, 0.3), (4.15, 0.3), (4.3, 0.0)]),
            ],
        },
        Clip {
            name: "run",
            seconds: 3.0 * gait::RUN.period,
            poses_per_second: 60.0,
            pose: |seconds| gait::RUN.pose(seconds / gait::RUN.period, Vec3::ZERO),
            face: vec![blinks(&[1.2]), ("smile", vec![(0.0, 0.4), (1.0, 0.6), (2.0, 0.4)])],
        },
        Clip {
            name: "wave",
            seconds: WAVE_SECONDS,
            poses_per_second: 24.0,
            pose: wave,
            face: vec![blinks(&[1.9]), ("smile", vec![(1.5, 0.9), (2.3, 0.1), (2.8, 0.1), (3.4, 0.9)])],
        },
    ]
}
