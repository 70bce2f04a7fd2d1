//! One agent's body: where it is, and how it turns and moves over the ground. Constant lengths are in agent radii.
//!
//! An agent only moves the way that it faces, as its clip does, so it avoids others by turning and slowing.

use super::neighbor_grid::Neighbor;
use crate::base::math::smoothstep;
use crate::base::random::Random;
use crate::scene::navigation::NavMesh;
use crate::scene::spawner::SpawnPoint;
use glam::{Vec2, Vec3Swizzles};

pub(crate) const STEPS_PER_SECOND: f32 = 15.0;
/// The time step, in seconds.
pub(super) const DT: f32 = 1.0 / STEPS_PER_SECOND;
/// Starting and stopping take this long.
const FADE_SECONDS: f32 = 0.45;
/// How many seconds ahead a collision is predicted.
const TIME_HORIZON: f32 = 1.8;
/// In radians a second.
const MAX_TURN_RATE: f32 = 3.2;
/// On stairs a stride is shorter by this fraction, which makes a step about one tread long.
const STAIR_SHORTENING: f32 = 0.5;

/// An agent's constant parameters.
#[derive(Clone, Copy)]
pub(crate) struct AgentParameters {
    pub group: u32,
    pub radius: f32,
    /// Its preferred speed, in metres a second.
    pub preferred_speed: f32,
    pub pauses: bool,
    /// Whether it has a standing clip, which shortens its stride when it is blended in.
    pub can_rest: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Agent {
    pub place: Vec2,
    pub facing: Vec2,
    /// The distance that it would have walked with whole strides, which drives its clip.
    pub walked: f32,
    /// The blend from its walk, at 0, to standing, at 1.
    pub idle_weight: f32,
    pub height: f32,
    /// Its polygon of the navmesh, if it is on one.
    pub polygon: u32,
    /// The rate at which `walked` grows.
    pub(super) speed: f32,
    turn_rate: f32,
    random_state: u64,
}

impl Agent {
    pub fn new(start: &SpawnPoint, speed: f32, seed: u64) -> Self {
        Self {
            place: start.place.xz(),
            facing: start.facing,
            walked: 0.0,
            idle_weight: 0.0,
            height: start.place.y,
            polygon: start.polygon,
            speed,
            turn_rate: 0.0,
            random_state: seed,
        }
    }

    pub fn ground_speed(&self) -> f32 {
        self.speed * (1.0 - self.idle_weight)
    }

    pub fn as_neighbor(&self, radius: f32) -> Neighbor {
        Neighbor {
            place: self.place,
            velocity: self.facing * self.speed * (1.0 - self.idle_weight),
            radius,
            height: self.height,
            has_settled: false,
        }
    }

    /// Someone who waits to go on shows which way, so that only someone who stands has no velocity.
    pub(super) fn as_traveller(&self, radius: f32, walks: bool, has_settled: bool) -> Neighbor {
        let speed = self.ground_speed().max(if walks { 0.01 * radius } else { 0.0 });
        Neighbor { velocity: self.facing * speed, has_settled, ..self.as_neighbor(radius) }
    }

    /// Returns a random number from 0 up to 1.
    pub(super) fn random_unit(&mut self) -> f32 {
        self.random_state = Random::new(self.random_state).bits();
        Random::new(!self.random_state).unit()
    }

    pub(super) fn random_in(&mut self, [min, max]: [f32; 2]) -> f32 {
        min + (max - min) * self.random_unit()
    }

    pub(super) fn fade_toward(&mut self, idle_weight: f32) {
        self.idle_weight += (idle_weight - self.idle_weight).clamp(-DT / FADE_SECONDS, DT / FADE_SECONDS);
    }

    /// Turns toward a unit direction, at this fraction of its usual rate. Returns the cosine of the angle that there was.
    #[inline]
    pub(super) fn turn_toward(&mut self, desired: Vec2, agility: f32) -> f32 {
        // The sine stands for the angle, and goes on to 2 for one that is behind.
        let (sine, cosine) = (self.facing.perp_dot(desired), self.facing.dot(desired));
        let angle = if cosine >= 0.0 {
            sine
        } else {
            (1.0 - cosine).copysign(if sine.abs() < 0.2 { self.turn_rate } else { sine })
        };
        self.turn_rate += 0.55 * ((4.5 * angle).clamp(-MAX_TURN_RATE, MAX_TURN_RATE) - self.turn_rate);
        self.facing = (self.facing + self.facing.perp() * self.turn_rate * DT * agility).normalize();
        cosine
    }

    /// It slides along any wall that is in its way.
    #[inline]
    pub(super) fn step_by(&mut self, by: Vec2, mesh: Option<&NavMesh>) {
        self.place += by;
        if let Some(mesh) = mesh {
            (self.polygon, self.place) = mesh.slide(self.polygon, self.place);
            self.height = mesh.height(self.polygon, self.place);
        }
    }

    /// Returns the fraction by which the steepness ahead shortens its stride.
    pub(super) fn shortening(&self, mesh: &NavMesh, radius: f32) -> f32 {
        if mesh.polygon(self.polygon).is_level_around {
            return 0.0;
        }
        let reach = 2.0 * radius;
        let range = [self.height - 1.3 * reach, self.height + 1.3 * reach];
        let rise = |way: f32| {
            let floor = mesh.collision.top_floor(self.place + way * reach * self.facing, range);
            floor.map_or(0.0, |(height, _)| (height - self.height).abs())
        };
        STAIR_SHORTENING * smoothstep(0.1, 0.3, rise(1.0).max(rise(-1.0)) / reach)
    }

    /// Bends a direction away from a wall that is near. `nearness` is 1 at the wall, and `away` leads from it.
    pub(super) fn shy_from_wall(desired: Vec2, nearness: f32, away: Vec2) -> Vec2 {
        desired + away * (nearness - desired.dot(away).min(0.0) * (2.0 * nearness).min(1.0))
    }
}

/// Returns how to swerve from someone at `offset`, so as to pass them at `margin`. It predicts the nearest approach as
/// OpenSteer's `steerToAvoidNeighbors` does, but the swerves from all threats are added up.
#[inline]
pub(super) fn swerve_from(offset: Vec2, closing: Vec2, margin: f32) -> Vec2 {
    let (approach, rate) = (offset.dot(closing), closing.length_squared());
    // This is the distance at which they would pass, times the speed at which they close.
    let aside = closing.perp_dot(offset);
    // Each of these is hard to predict, but all three seldom hold, so they make one branch.
    if (approach > 0.0) & (approach < TIME_HORIZON * rate) & (aside * aside < margin * margin * rate) {
        let urgency =
            (1.0 - approach / (TIME_HORIZON * rate)) * (1.15 - aside.abs() / (margin * rate.sqrt()));
        return -(closing.perp() * (1.6 * urgency / rate.sqrt()).copysign(aside));
    }
    Vec2::ZERO
}
