//! A looping clip as evenly spaced frames.

use super::curves::Clock;
use super::pose::Pose;
use glam::{Quat, Vec3};

/// The weights of blink, mouth open and smile, from 0 to 1.
pub(super) type Face = [f32; 3];

#[derive(Clone)]
pub(super) struct Frame {
    pub hips: Vec3,
    /// Each joint's rotation from its parent.
    pub rotations: Vec<Quat>,
    pub face: Face,
}

pub(super) struct Motion {
    pub name: &'static str,
    pub seconds: f32,
    /// The last is the same as the first.
    pub frames: Vec<Frame>,
}

impl Motion {
    /// Samples a loop of `count` intervals, at `rate` frames a second.
    pub fn sampled(name: &'static str, count: u16, rate: u16, at: &dyn Fn(Clock) -> (Pose, Face)) -> Self {
        let seconds = f32::from(count) / f32::from(rate);
        let frame = |index: u16| {
            let (pose, face) = at(Clock { time: f32::from(index) / f32::from(rate), length: seconds });
            let face = face.map(|weight| weight.clamp(0.0, 1.0));
            Frame { hips: pose.hips_position(), rotations: pose.rotations, face }
        };
        let mut frames: Vec<Frame> = (0..count).map(frame).collect();
        frames.extend(frames.first().cloned());
        // A quaternion and its negation are one rotation, but interpolation between frames needs the same sign.
        for rotation in frames.iter_mut().flat_map(|frame| &mut frame.rotations) {
            *rotation *= rotation.w.signum();
        }
        Self { name, seconds, frames }
    }
}
