//! A gait's cycle: where each foot was last planted and will be next, at each moment of a clip that plays in place.

use super::ik::lockable_legs;
use super::pose::Pose;
use super::resolved_shape::ResolvedShape;
use crate::asset::rig::SampleTimes;
use crate::base::math::{lowest_along, quantile};
use crate::{Model, Playback};
use glam::{Vec2, Vec3, Vec3Swizzles};

const MAX_FRAMES: usize = 1000;
/// In leg lengths: a sole that is lower than this, and does not move forward, is planted.
const CONTACT_HEIGHT: f32 = 0.03;

/// One foot at one moment. A place is an offset from the body, to its right and then forward.
#[derive(Clone, Copy, Default)]
pub(crate) struct Footfall {
    /// These are where its middle was last planted and will be next. They are the same while it is planted.
    pub spots: [Vec2; 2],
    /// It is this fraction of the way through its swing.
    pub swing: f32,
    /// It is this far ahead of the body.
    reach: f32,
}

pub(crate) struct GaitCycle {
    /// This is the ground speed at which its feet do not slide.
    pub speed: f32,
    duration: f32,
    /// These are evenly spaced. A model that is no humanoid has none.
    frames: Vec<[Footfall; 2]>,
}

impl GaitCycle {
    /// `front` is the direction in which the model walks.
    pub fn new(model: &Model, shape: &ResolvedShape, clip: usize, speed: f32, front: Vec2) -> Self {
        let own = &model.clips()[clip];
        let (count, duration) = (SampleTimes::of(own).at_most(MAX_FRAMES).count - 1, own.duration);
        let Some(legs) = lockable_legs(model).filter(|_| count > 2) else {
            return Self { speed, duration, frames: Vec::new() };
        };
        let seconds = duration / count as f32;
        let soles = |frame: usize| {
            let posed =
                Pose::new(model, shape, &Playback::clip(clip).once(), frame as f32 * seconds).model_from_node;
            legs.both.each_ref().map(|leg| leg.sole_in(&posed))
        };
        let soles: Vec<[[Vec3; 3]; 2]> = (0..count).map(soles).collect();
        let [left, right] = [0, 1].map(|side| {
            let heights = Vec::from_iter(soles.iter().map(|both| lowest_along(both[side], Vec3::Y)));
            let floor = quantile(heights.iter().copied(), 0.1).unwrap_or(0.0);
            let middles = soles.iter().map(|both| both[side][0].midpoint(both[side][2]).xz());
            let places =
                Vec::from_iter(middles.map(|middle| Vec2::new(front.perp_dot(middle), front.dot(middle))));
            let is_planted = |frame: usize| {
                heights[frame % count] < floor + CONTACT_HEIGHT * legs.length
                    && places[(frame + 1) % count].y <= places[frame % count].y
            };
            footfalls(&places, is_planted, speed * seconds)
        });
        Self { speed, duration, frames: left.into_iter().zip(right).map(<[_; 2]>::from).collect() }
    }

    fn frame_at(&self, time: f32) -> f32 {
        (time / self.duration).rem_euclid(1.0) * self.frames.len() as f32
    }

    /// Returns the left foot and the right.
    pub fn feet_at(&self, time: f32) -> Option<[Footfall; 2]> {
        let frame = self.frame_at(time);
        let travelled = frame.fract() * self.speed * self.duration / self.frames.len() as f32;
        let feet = self.frames.get(frame as usize).or(self.frames.first())?;
        Some(feet.map(|foot| Footfall { spots: foot.spots.map(|spot| spot - travelled * Vec2::Y), ..foot }))
    }

    /// Returns how far the left foot leads in each frame, from -1 to 1, and whether that grows.
    fn leads(&self) -> impl Iterator<Item = (f32, bool)> {
        let lead = |frame: usize| {
            self.frames[frame % self.frames.len()][0].reach - self.frames[frame % self.frames.len()][1].reach
        };
        let most = (0..self.frames.len()).map(|frame| lead(frame).abs()).fold(f32::MIN_POSITIVE, f32::max);
        (0..self.frames.len()).map(move |frame| (lead(frame) / most, lead(frame + 1) > lead(frame)))
    }

    /// Returns the time at which the feet are most as they are at a time in another gait, for a cross-fade in step.
    pub fn time_like(&self, other: &Self, time: f32) -> f32 {
        let Some((wanted, grows)) = other.leads().nth(other.frame_at(time) as usize) else { return 0.0 };
        let errors = self.leads().map(|own| (own.0 - wanted).abs() + f32::from(own.1 != grows));
        let best = errors.enumerate().min_by(|a, b| a.1.total_cmp(&b.1));
        best.map_or(0.0, |(frame, _)| frame as f32 * self.duration / self.frames.len() as f32)
    }
}

/// `places` are one foot's in each frame, and the body travels `step` from one frame to the next.
fn footfalls(places: &[Vec2], is_planted: impl Fn(usize) -> bool, step: f32) -> Vec<Footfall> {
    // The middle of three loops has a stance before it and a stance after it.
    let count = places.len();
    let on_ground = |frame: usize| places[frame % count] + frame as f32 * step * Vec2::Y;
    let frames: Vec<usize> = (0..3 * count).filter(|&frame| is_planted(frame)).collect();
    let stance = |own: &[usize]| {
        (
            [own[0], own[own.len() - 1]],
            own.iter().map(|&frame| on_ground(frame)).sum::<Vec2>() / own.len() as f32,
        )
    };
    let stances: Vec<([usize; 2], Vec2)> = frames.chunk_by(|a, b| a + 2 >= *b).map(stance).collect();
    let footfall = |frame: usize| {
        let (place, next) = (places[frame % count], stances.partition_point(|own| own.0[1] < frame));
        let (spots, swing) = match (stances.get(next.wrapping_sub(1)), stances.get(next)) {
            (_, Some(&([first, _], spot))) if first <= frame => ([spot; 2], 0.0),
            (Some(&([_, left], last)), Some(&([lands, _], spot))) => {
                ([last, spot], (frame - left) as f32 / (lands - left) as f32)
            }
            _ => ([on_ground(frame); 2], 0.0),
        };
        Footfall { spots: spots.map(|spot| spot - frame as f32 * step * Vec2::Y), swing, reach: place.y }
    };
    (count..2 * count).map(footfall).collect()
}
