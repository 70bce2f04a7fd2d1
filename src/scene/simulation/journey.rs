//! Steering for an agent with a goal: it follows a flow field in a lane of its own, and at the end finds a place.

use super::agent::{Agent, AgentParameters, DT};
use super::crowding::{Crowding, HELD_UP, Squeeze};
use super::neighbor_grid::NeighborGrid;
use crate::scene::ground_geometry::centroid;
use crate::scene::navigation::{FlowField, Lane, OFF_MESH, Piece, Progress};
use glam::{Vec2, Vec3};

/// An agent looks for its way again after this many steps, or sooner if it reaches its waypoint.
pub(super) const STEPS_PER_PLAN: usize = 8;
/// Its pace is an average over about this long.
const PACE_SECONDS: f32 = 2.0;
/// It turns from a wall when a point just ahead is within this many radii of the navmesh's edge.
const WALL_MARGIN: f32 = 0.2;
/// Standing, it turns at this fraction of its usual rate.
const STANDING_AGILITY: f32 = 0.6;
/// In a second its speed falls or rises by at most this many times its free speed.
const ACCELERATION: [f32; 2] = [-5.0, 2.0];

#[derive(Clone, Copy)]
pub(crate) struct Journey {
    /// This is the index of its flow field.
    pub field: u32,
    /// Its stream is at most this wide.
    width: f32,
    waypoint: Vec2,
    /// It was in this polygon when it chose its waypoint.
    planned_in: u32,
    /// This is the cost of the rest of its way.
    remaining: f32,
    /// This is where it keeps in its stream, from 0 on its left to 1 on its right.
    lane: f32,
    /// This is its recent progress, as a fraction of what it would make alone.
    pace: f32,
    squeeze: Squeeze,
    /// The steepness shortens its stride by this fraction, as it found when it was at this height.
    shortening: f32,
    surveyed_height: f32,
    pub stage: Stage,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Stage {
    Travelling,
    /// It is in its goal, and walks on to its waypoint to leave room for those behind.
    Settling,
    Settled,
}

impl Journey {
    /// `count` is about how many walk with it.
    pub fn new(field: u32, agent: &mut Agent, radius: f32, count: usize) -> Self {
        Self {
            field,
            width: Lane::width_for(count, radius),
            waypoint: agent.place,
            planned_in: OFF_MESH,
            remaining: f32::MAX,
            lane: agent.random_unit(),
            pace: 1.0,
            squeeze: Squeeze::default(),
            shortening: 0.0,
            surveyed_height: f32::MAX,
            stage: Stage::Travelling,
        }
    }

    /// Says how it is getting on, unless it has arrived.
    pub fn progress(&self, agent: &Agent) -> Option<Progress> {
        let (Self { field, pace, remaining, .. }, place) =
            (*self, Vec3::new(agent.place.x, agent.height, agent.place.y));
        (self.stage == Stage::Travelling).then_some(Progress {
            field,
            polygon: agent.polygon,
            place,
            pace,
            remaining,
        })
    }

    /// Chooses its waypoint, and returns the direction to it.
    pub fn plan(&mut self, agent: &Agent, radius: f32, field: &FlowField) -> Vec2 {
        // In a throng everyone takes the nearest gap.
        let width = self.width * (3.0 * (self.pace - 0.5)).clamp(0.0, 1.0);
        let lane = Lane { across: self.lane, width, radius };
        (self.waypoint, self.remaining) = field.waypoint(agent.polygon, agent.place, lane);
        self.planned_in = agent.polygon;
        (self.waypoint - agent.place).normalize_or(agent.facing)
    }

    /// Moves it to the right half of its stream, which lets an opposing stream pass.
    pub fn keep_right(&mut self) {
        self.lane = self.lane.max(1.0 - self.lane);
    }

    /// Begins the next stage for one who stays. On arrival it prefers a place that is far from where it came in.
    pub fn stay(&mut self, agent: &mut Agent, radius: f32, field: &FlowField) {
        if self.stage == Stage::Travelling {
            self.walk_in(agent, radius, field, 2, Vec2::length);
        } else {
            self.stage = Stage::Settled;
        }
    }

    /// Sends one who has arrived to the left of its goal, from where it can go back without meeting those behind it.
    pub fn turn_left(&mut self, agent: &mut Agent, radius: f32, field: &FlowField) {
        let left = -agent.facing.perp();
        self.walk_in(agent, radius, field, 4, |way| way.dot(left).min(10.0 * radius) - 0.3 * way.length());
    }

    /// Draws some places in sight within its goal, and makes for the one whose offset has the best score above 0.
    fn walk_in(
        &mut self,
        agent: &mut Agent,
        radius: f32,
        field: &FlowField,
        draws: usize,
        score: impl Fn(Vec2) -> f32,
    ) {
        let goal = &field.goal;
        let (outline, mut best) = (goal.outline_at(agent.polygon, agent.place), 0.0);
        (self.stage, self.waypoint) = (Stage::Settling, agent.place);
        let pieces = || goal.pieces.iter().filter(|own| Some(own.1) == outline).map(|own| &own.0);
        let area: f32 = pieces().map(|piece| piece.area).sum();
        for _ in 0..draws {
            let mut left = area * agent.random_unit();
            let is_drawn = |piece: &&Piece| {
                left -= piece.area;
                left <= 0.0
            };
            let Some(piece) = pieces().find(is_drawn) else { continue };
            let side = (agent.random_unit() * piece.corners.len() as f32) as usize;
            let on_side = piece.corners[side]
                .lerp(piece.corners[(side + 1) % piece.corners.len()], agent.random_unit());
            let spot = centroid(&piece.corners).lerp(on_side, 0.95 * agent.random_unit().sqrt());
            let (direction, distance) = (spot - agent.place).normalize_and_length();
            let run = goal.graph.mesh.cast_ray(agent.polygon, agent.place, direction, distance, goal.avoided)
                - 0.5 * radius;
            let way = run.max(0.0) * direction;
            if score(way) > best {
                (best, self.waypoint) = (score(way), agent.place + way);
            }
        }
    }

    /// Takes one step, and says whether that ends its stage. One who `stays` also arrives at the back of a goal that is full.
    pub fn step(
        &mut self,
        agent: &mut Agent,
        params: &AgentParameters,
        field: &FlowField,
        neighbors: &NeighborGrid,
        [must_plan, stays]: [bool; 2],
    ) -> bool {
        let (mesh, radius) = (&*field.goal.graph.mesh, params.radius);
        let is_near =
            agent.place.distance_squared(self.waypoint) < (radius + 0.3 * params.preferred_speed).powi(2);
        if self.stage == Stage::Travelling && (must_plan || is_near || agent.polygon != self.planned_in) {
            self.plan(agent, radius, field);
        }
        let preferred = (self.waypoint - agent.place).normalize_or(agent.facing);
        if must_plan || (agent.height - self.surveyed_height).abs() > 0.4 * radius {
            (self.shortening, self.surveyed_height) = (agent.shortening(mesh, radius), agent.height);
        }
        let shortening = self.shortening;
        let free_speed = params.preferred_speed * (1.0 - shortening);
        let response =
            Crowding { agent, radius, free_speed, squeeze: self.squeeze, neighbors }.respond(preferred);
        if response.oncoming > 1 {
            self.keep_right();
        }

        let briskness = (agent.ground_speed() / free_speed).min(1.0);
        let mut desired = response.desired;
        if let Some((distance, away)) =
            mesh.nearest_wall(agent.polygon, agent.place + 0.7 * radius * agent.facing)
        {
            let nearness = (WALL_MARGIN - distance / radius).min(1.0);
            if nearness > 0.0 {
                desired = Agent::shy_from_wall(desired, 0.5 * nearness, away);
            }
        }
        let cosine = agent.turn_toward(
            desired.normalize_or(preferred),
            STANDING_AGILITY + (1.0 - STANDING_AGILITY) * briskness,
        );

        let wanted = (free_speed * (0.45 + 0.7 * cosine).clamp(0.0, 1.0)).min(response.max_speed);
        let change = (wanted - agent.ground_speed())
            .clamp(ACCELERATION[0] * free_speed * DT, ACCELERATION[1] * free_speed * DT);
        let speed = agent.ground_speed() + change;
        // A slow walk has both shorter steps and fewer of them.
        let stride = (1.0 - shortening) * (1.1 * (speed / free_speed).max(0.0).sqrt()).min(1.0);
        agent.fade_toward(if params.can_rest { 1.0 - stride } else { 0.0 });
        agent.speed = (speed / (1.0 - agent.idle_weight).max(1e-3)).min(1.2 * params.preferred_speed);
        agent.walked += agent.speed * DT;
        let before = agent.place;
        let push = response.push.clamp_length_max(radius * DT);
        agent.step_by(agent.ground_speed() * DT * agent.facing + push, Some(mesh));

        let progress = (agent.place - before).dot(preferred) / (free_speed * DT);
        self.pace += (progress - self.pace) * DT / PACE_SECONDS;
        self.squeeze.update(progress, response.is_opposed);
        let is_crowded_out = response.meets_settler && self.pace < 2.0 * HELD_UP;
        match self.stage {
            Stage::Travelling => {
                self.remaining < 2.0 * params.preferred_speed
                    && field.goal.outline_at(agent.polygon, agent.place).is_some()
                    || stays && is_crowded_out && self.remaining < 0.7 * self.width
            }
            _ => is_near || is_crowded_out || self.pace < HELD_UP,
        }
    }
}
