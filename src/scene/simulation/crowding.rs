//! How an agent with a goal, or at a junction of paths, responds to its neighbours. It dodges whom it would meet, and keeps a time gap to whoever is
//! ahead, which is what makes queues and slows a dense stream.
//!
//! The constants were fitted together to the doors, corridors and crossing streams of `tests/benchmarks/walkers.rs`.
//! Lengths are in the sum of two agents' radii, unless they say otherwise.

use super::agent::{Agent, DT, swerve_from};
use super::neighbor_grid::{Neighbor, NeighborGrid, SENSING_RANGE};
use crate::scene::spawner::VERTICAL_CLEARANCE;
use glam::Vec2;

/// Two agents aim to pass at the first distance, and touch at the second.
const PASSING_MARGIN: f32 = 1.25;
const CONTACT: f32 = 0.88;
/// An agent has its free speed when the gap ahead is this many of its own radii.
const FREE_GAP: f32 = 2.2;
/// Someone ahead turns it aside with this strength when they touch, and with none from this much farther away.
const REPULSION: f32 = 2.8;
const REPULSION_RANGE: f32 = 0.8;
const SWERVE_STRENGTH: f32 = 1.6;
/// Dodging is at most this strong beside the pull of its waypoint, and undoes at most the second fraction of that.
const MAX_DODGE: f32 = 1.5;
const MAX_RETREAT: f32 = 0.9;
/// Someone goes its way if the cosine between their headings is above this.
const ALONG_COSINE: f32 = -0.15;
/// Each one who comes at it within this distance of its line bends it to the right by the second amount, up to the third.
const ONCOMING_RANGE: f32 = 1.3;
const RIGHTWARD_EACH: f32 = 0.15;
const MAX_RIGHTWARD: f32 = 0.5;
/// Below this fraction of its free speed it looks for a gap, which gains the second weight as it slows, up to the third.
const HINDERED: f32 = 0.8;
const GAP_GAIN: f32 = 1.4;
const MAX_GAP_WEIGHT: f32 = 0.75;
/// It looks this many of its own radii ahead, at the others as they will be in this many seconds.
const GAP_RANGE: f32 = 4.3;
const GAP_SECONDS: f32 = 0.33;
/// A run square to its way has the first worth, where one along it has 1 more. Not having to turn has the second.
const SIDEWAYS_WORTH: f32 = 0.7;
const FACING_WORTH: f32 = 0.8;
/// Below this fraction of its free speed it is held up.
pub(super) const HELD_UP: f32 = 0.25;
/// It takes the first many seconds to squeeze wholly past someone, and the second to keep its distance again.
const SQUEEZE_SECONDS: [f32; 2] = [4.0, 2.0];
/// It looks along its way, and 25°, 50° and 80° to each side.
const GAP_DIRECTIONS: [Vec2; 7] = [
    Vec2::new(1.0, 0.0),
    Vec2::new(0.906, 0.423),
    Vec2::new(0.906, -0.423),
    Vec2::new(0.643, 0.766),
    Vec2::new(0.643, -0.766),
    Vec2::new(0.174, 0.985),
    Vec2::new(0.174, -0.985),
];

/// An agent among others.
pub(super) struct Crowding<'a> {
    pub agent: &'a Agent,
    pub radius: f32,
    pub free_speed: f32,
    pub squeeze: Squeeze,
    pub neighbors: &'a NeighborGrid,
}

/// It grows from 0 to 1 while someone who will not move on blocks the way, and the agent then slips past them.
#[derive(Clone, Copy, Default)]
pub(super) struct Squeeze(f32);

#[derive(Default)]
pub(super) struct Response {
    /// This is the direction to turn toward, which need not be a unit vector.
    pub desired: Vec2,
    /// This would move it clear of those whom it touches.
    pub push: Vec2,
    pub max_speed: f32,
    /// This many come straight at it.
    pub oncoming: u32,
    /// Whether someone close ahead stands or comes the other way, and whether they have found their place in a goal.
    pub is_opposed: bool,
    pub meets_settler: bool,
}

impl Squeeze {
    /// `pace` is the last step's progress, as a fraction of what the agent would make alone.
    pub fn update(&mut self, pace: f32, is_opposed: bool) {
        let seconds = if pace < HELD_UP && is_opposed { SQUEEZE_SECONDS[0] } else { -SQUEEZE_SECONDS[1] };
        self.0 = (self.0 + DT / seconds).clamp(0.0, 1.0);
    }
}

impl Crowding<'_> {
    /// Visits the others on its storey, each with their offset and the sum of the two radii.
    #[inline]
    fn visit(&self, mut visit: impl FnMut(&Neighbor, Vec2, f32)) {
        let Self { agent, radius, .. } = *self;
        // Most of what matters is ahead.
        self.neighbors.visit(agent.place + 0.4 * SENSING_RANGE * radius * agent.facing, radius, |other| {
            let offset = other.place - agent.place;
            if offset != Vec2::ZERO
                && (other.height - agent.height).abs() <= VERTICAL_CLEARANCE * other.radius
            {
                visit(other, offset, radius + other.radius);
            }
        });
    }

    /// Says whether another goes its way, and at what distance they touch.
    fn contact(&self, other: &Neighbor, apart: f32) -> (bool, f32) {
        let speed = other.velocity.length();
        let goes_along = (speed > 0.0) & (other.velocity.dot(self.agent.facing) > ALONG_COSINE * speed);
        (goes_along, CONTACT * apart * if goes_along { 1.0 } else { 1.0 - self.squeeze.0 })
    }

    /// `preferred` is the unit direction in which it would go alone.
    #[inline]
    pub fn respond(&self, preferred: Vec2) -> Response {
        let Self { agent, radius, free_speed, .. } = *self;
        let mut response = Response { max_speed: free_speed, ..Response::default() };
        let (mut swerve, mut repulsion) = (Vec2::ZERO, Vec2::ZERO);
        let velocity = agent.facing * agent.ground_speed().max(0.6 * free_speed);
        self.visit(|other, offset, apart| {
            let (square, heading) = (offset.length_squared(), other.velocity.dot(agent.facing));
            let (forward, lateral) = (offset.dot(agent.facing), agent.facing.perp_dot(offset));
            response.oncoming += u32::from(
                (heading < 0.0)
                    & (forward > 0.0)
                    & (lateral.abs() < ONCOMING_RANGE * apart)
                    & (square < 64.0 * apart * apart)
                    & (heading * heading > 0.5 * other.velocity.length_squared()),
            );
            swerve += swerve_from(offset, velocity - other.velocity, PASSING_MARGIN * apart);
            // Nobody farther than this bears on what follows, and one test is easier to predict than several.
            let range = if forward > 0.0 { CONTACT + REPULSION_RANGE } else { CONTACT };
            let is_in_line = (lateral.abs() < CONTACT * apart)
                & (forward > 0.0)
                & (forward < CONTACT * apart + FREE_GAP * radius);
            if !((square < (range * apart).powi(2)) | is_in_line) {
                return;
            }
            let (distance, (goes_along, touching)) = (square.sqrt(), self.contact(other, apart));
            let toward = offset / distance;
            response.push -= toward * 0.5 * (touching - distance).max(0.0);
            // Of two who converge, the one who is more behind gives way.
            if (forward <= 0.0)
                | goes_along & (-offset.dot(other.velocity) > forward * other.velocity.length())
            {
                return;
            }
            let closeness = (1.0 - (distance - touching) / (REPULSION_RANGE * apart)).clamp(0.0, 1.0);
            repulsion -= toward * REPULSION * closeness * closeness;
            if lateral.abs() < touching {
                let gap = forward - (touching * touching - lateral * lateral).sqrt();
                response.max_speed = response.max_speed.min(free_speed * gap.max(0.0) / (FREE_GAP * radius));
                let is_opposed = (gap < radius) & !goes_along;
                response.is_opposed |= is_opposed;
                response.meets_settler |= is_opposed & other.has_settled;
            }
        });
        let briskness = (agent.ground_speed() / free_speed).min(1.0);
        let mut aside = (swerve * SWERVE_STRENGTH * briskness + repulsion).clamp_length_max(MAX_DODGE);
        aside -= preferred * (aside.dot(preferred) + MAX_RETREAT).min(0.0);
        aside += preferred.perp() * (RIGHTWARD_EACH * response.oncoming as f32).min(MAX_RIGHTWARD);
        response.desired = preferred + aside;
        let hindrance = 1.0 - response.max_speed / (HINDERED * free_speed);
        if hindrance > 0.0 {
            response.desired =
                response.desired.lerp(self.best_gap(preferred), (GAP_GAIN * hindrance).min(MAX_GAP_WEIGHT));
        }
        response
    }

    /// Returns the direction in which it can get farthest along its way before it touches someone.
    fn best_gap(&self, preferred: Vec2) -> Vec2 {
        let (directions, facing) = (GAP_DIRECTIONS.map(|turn| preferred.rotate(turn)), self.agent.facing);
        let mut runs = GAP_DIRECTIONS.map(|_| GAP_RANGE * self.radius);
        self.visit(|other, offset, apart| {
            if (offset.dot(facing) > -apart) & (offset.length_squared() < 5.0 * apart * apart) {
                let (offset, touching) =
                    (offset + other.velocity * GAP_SECONDS, self.contact(other, apart).1);
                for (run, direction) in runs.iter_mut().zip(directions) {
                    let (ahead, room) =
                        (direction.dot(offset), touching * touching - direction.perp_dot(offset).powi(2));
                    let free = (ahead - room.max(0.0).sqrt()).max(0.0);
                    *run = if (ahead > 0.0) & (room > 0.0) & (free < *run) { free } else { *run };
                }
            }
        });
        let score = |(run, direction): (f32, Vec2)| {
            (
                run / self.radius * (direction.dot(preferred) + SIDEWAYS_WORTH)
                    + FACING_WORTH * direction.dot(facing),
                direction,
            )
        };
        let best = runs
            .into_iter()
            .zip(directions)
            .map(score)
            .reduce(|best, other| if other.0 > best.0 { other } else { best });
        best.map_or(preferred, |best| best.1)
    }
}
