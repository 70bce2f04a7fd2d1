//! Steering for an agent with no goal, who wanders in an area or follows a path. Constant lengths are in agent radii.

use super::agent::{Agent, AgentParameters, DT, swerve_from};
use super::crowding::{Crowding, HELD_UP, Response, Squeeze};
use super::neighbor_grid::{NeighborGrid, SENSING_RANGE};
use crate::scene::ground_geometry::Route;
use crate::scene::navigation::{NavMesh, Outline, Region};
use crate::scene::spawner::{SpawnPoint, VERTICAL_CLEARANCE};
use glam::Vec2;

/// Agents aim to pass at this many times the sum of their radii.
const PASSING_MARGIN: f32 = 1.28;
/// They brake, and finally are pushed, to stay this many times that sum apart.
const SEPARATION: f32 = 1.08;
/// The fraction of its preferred speed that an agent keeps until it touches another.
const MIN_SPEED: f32 = 0.12;
const PAUSE_CHANCE: f32 = 0.3;
const PAUSE_SECONDS: [f32; 2] = [2.0, 7.0];
/// How long an agent is blocked before it escapes, and how many escapes on a path make it turn back.
const BLOCKED_SECONDS: f32 = 0.9;
const MAX_ESCAPES: f32 = 3.0;
const ESCAPE_SECONDS: f32 = 1.8;
const GOAL_DISTANCE: [f32; 2] = [15.0, 90.0];
const ARRIVAL_RADIUS: f32 = 4.0;
const QUEUE_RADIUS: f32 = 30.0;
const LOOK_AHEAD: f32 = 9.0;
/// Near a junction it heads only this fraction of the way back to its lane, and so takes whatever gap there is.
const JUNCTION_PULL: f32 = 0.3;
const TRIES: u8 = 10;
/// An outline's clearance changes by at most this for each unit of distance.
const MAX_CLEARANCE_SLOPE: f32 = 2.5;

/// All that bears on one step of a wanderer.
pub(crate) struct Surroundings<'a> {
    pub params: &'a AgentParameters,
    pub outline: &'a Outline,
    pub mesh: Option<&'a NavMesh>,
    /// It keeps out of these zones of the navmesh.
    pub avoided: u64,
}

#[derive(Clone, Copy)]
pub(crate) struct Wandering {
    pause: f32,
    blocked: f32,
    /// For how many more seconds it follows `escape_direction`.
    escaping: f32,
    escape_direction: Vec2,
    /// A decaying count of its recent escapes.
    escapes: f32,
    /// Its goal, if its region is an area.
    goal: Vec2,
    /// Its distance along a path, its lane, and 1 or -1 for its direction.
    along: f32,
    lane: f32,
    sign: f32,
    squeeze: Squeeze,
    /// Its clearance is at least this, which spares looking that up in open ground.
    known_clearance: f32,
}

impl Surroundings<'_> {
    /// Returns how far an agent can go in a straight line, with this much room to each side.
    fn free_distance(&self, agent: &Agent, direction: Vec2, room: f32, max_distance: f32) -> f32 {
        let free = self.outline.free_distance(agent.place, direction, room, max_distance);
        let Some(mesh) = self.mesh else { return free };
        let spare = (room - mesh.size.erosion()).max(0.0);
        free.min(
            mesh.cast_ray(agent.polygon, agent.place, direction, free + 2.0 * spare, self.avoided) - spare,
        )
        .max(0.0)
    }
}

impl Wandering {
    /// In an area, it turns the agent toward its first goal.
    pub fn new(agent: &mut Agent, start: &SpawnPoint, around: &Surroundings) -> Self {
        let mut own = Self {
            pause: 0.0,
            blocked: 0.0,
            escaping: 0.0,
            escape_direction: Vec2::ZERO,
            escapes: 0.0,
            goal: agent.place,
            along: start.along,
            lane: start.lane,
            sign: 1.0,
            squeeze: Squeeze::default(),
            known_clearance: 0.0,
        };
        if let Region::Areas(_) = around.outline.region {
            own.choose_goal(agent, around);
            agent.facing = (own.goal - agent.place).normalize_or(start.facing);
        }
        own
    }

    pub fn step(&mut self, agent: &mut Agent, around: &Surroundings, neighbors: &NeighborGrid) {
        let &Surroundings { params, outline, mesh, .. } = around;
        let &AgentParameters { radius, preferred_speed, .. } = params;
        self.pause = (self.pause - DT).max(0.0);
        let shortening = mesh.filter(|_| params.can_rest).map_or(0.0, |mesh| agent.shortening(mesh, radius));
        agent.fade_toward(if self.pause > 0.0 { 1.0 } else { shortening });
        if agent.idle_weight >= 1.0 {
            return;
        }
        if self.blocked > BLOCKED_SECONDS && self.escaping == 0.0 {
            self.blocked = 0.0;
            self.escapes += 1.0;
            self.start_escape(agent, around, neighbors);
        }
        if self.escaping > 0.0 && self.escaping <= DT {
            self.goal = agent.place;
        }
        self.escaping = (self.escaping - DT).max(0.0);
        self.escapes = (self.escapes - 0.1 * DT).max(0.0);
        let goal = match &outline.region {
            Region::Areas(_) => self.wander(agent, around),
            Region::Path(route) => self.follow_path(agent, around, route),
        };
        let preferred = if self.escaping > 0.0 {
            self.escape_direction
        } else {
            (goal - agent.place).normalize_or(agent.facing)
        };
        // Streams that cross make a throng, which someone on a path has to get through.
        let is_at_a_junction = outline.is_near_a_junction(agent.place);
        let response = if is_at_a_junction && self.escaping == 0.0 {
            Crowding { agent, radius, free_speed: preferred_speed, squeeze: self.squeeze, neighbors }
                .respond(preferred)
        } else {
            avoidance(agent, params, preferred, if self.escaping > 0.0 { 0.4 } else { 2.0 }, neighbors)
        };
        // Keeping to one side lets two streams pass.
        if response.oncoming > 0 && self.escaping == 0.0 {
            self.lane = self.lane.copysign(self.sign);
        }
        let mut desired = response.desired;
        let ahead = agent.place + 1.5 * radius * agent.facing;
        if !self.is_clear_within(agent, 1.5 * radius, 1.3 * radius, outline) {
            let nearness = 1.0 - outline.clearance(ahead) / (1.3 * radius);
            if nearness > 0.0 {
                desired = Agent::shy_from_wall(
                    desired,
                    nearness,
                    outline.clearance_gradient(agent.place.midpoint(ahead)),
                );
            }
        }
        if let Some(mesh) = mesh
            && let Some((distance, away)) = mesh.nearest_wall(agent.polygon, agent.place.midpoint(ahead))
            && distance < 0.6 * radius
        {
            desired = Agent::shy_from_wall(desired, (0.6 - distance / radius).min(1.0), away);
        }
        let cosine = agent
            .turn_toward(desired.normalize_or(preferred), 1.0 - (agent.idle_weight - shortening).max(0.0));

        let wanted = (preferred_speed * (0.55 + 0.6 * cosine).clamp(MIN_SPEED, 1.0)).min(response.max_speed);
        agent.speed += (wanted - agent.speed).clamp(-5.0 * preferred_speed * DT, 1.5 * preferred_speed * DT);
        let before = agent.place;
        let stride = agent.speed * DT * (1.0 - agent.idle_weight);
        let by = stride * agent.facing + response.push.clamp_length_max(0.6 * preferred_speed * DT);
        if let Some(by) = self.kept_within(agent, by, radius, outline) {
            agent.step_by(by, mesh);
        }
        agent.walked += agent.speed * DT;
        let pace = (agent.place - before).dot(preferred) / (preferred_speed * DT * (1.0 - agent.idle_weight));
        self.squeeze.update(pace, response.is_opposed && self.pause == 0.0);
        // At a junction, waiting for others is not being blocked.
        let is_waiting = is_at_a_junction && response.max_speed < preferred_speed;
        let is_blocked = self.pause == 0.0 && pace < HELD_UP && !is_waiting;
        self.blocked = if is_blocked { self.blocked + DT } else { (self.blocked - 2.0 * DT).max(0.0) };
    }

    /// Whether everywhere within `distance` is sure to have this clearance.
    fn is_clear_within(&mut self, agent: &Agent, distance: f32, clearance: f32, outline: &Outline) -> bool {
        let needed = clearance + MAX_CLEARANCE_SLOPE * distance;
        if self.known_clearance < needed {
            self.known_clearance = outline.clearance(agent.place);
        }
        self.known_clearance >= needed
    }

    /// Returns a move that slides along the outline rather than come too near it.
    fn kept_within(&mut self, agent: &Agent, by: Vec2, radius: f32, outline: &Outline) -> Option<Vec2> {
        let distance = by.length();
        if self.is_clear_within(agent, distance, 0.8 * radius, outline) {
            self.known_clearance -= MAX_CLEARANCE_SLOPE * distance;
            return Some(by);
        }
        self.known_clearance = 0.0;
        let min_clearance = outline.clearance(agent.place).min(0.8 * radius);
        let away = || outline.clearance_gradient(agent.place + by);
        let slid = || by - 1.1 * away() * by.dot(away()).min(0.0);
        let is_clear = |by: &Vec2| outline.clearance(agent.place + *by) >= min_clearance;
        Some(by).filter(is_clear).or_else(|| Some(slid()).filter(is_clear))
    }

    fn maybe_pause(&mut self, agent: &mut Agent, params: &AgentParameters) {
        if params.pauses && agent.idle_weight == 0.0 && agent.random_unit() < PAUSE_CHANCE {
            self.pause = agent.random_in(PAUSE_SECONDS);
        }
    }

    /// Heads for the longest free run for a while, whatever its goal was.
    fn start_escape(&mut self, agent: &mut Agent, around: &Surroundings, neighbors: &NeighborGrid) {
        let (mut widest, radius) = (f32::MIN, around.params.radius);
        for _ in 0..2 * TRIES {
            let direction = random_offset(agent).normalize_or(agent.facing);
            let mut run = around.free_distance(agent, direction, radius, SENSING_RANGE * radius);
            neighbors.visit(agent.place, radius, |other| {
                let offset = other.place - agent.place;
                let room = (radius + other.radius).powi(2) - direction.perp_dot(offset).powi(2);
                if room > 0.0
                    && direction.dot(offset) > 0.0
                    && (other.height - agent.height).abs() < VERTICAL_CLEARANCE * radius
                {
                    run = run.min(direction.dot(offset) - room.sqrt());
                }
            });
            if run > widest {
                (widest, self.escape_direction) = (run, direction);
            }
        }
        self.escaping = ESCAPE_SECONDS;
    }

    fn wander(&mut self, agent: &mut Agent, around: &Surroundings) -> Vec2 {
        if agent.place.distance(self.goal) < ARRIVAL_RADIUS * around.params.radius {
            self.maybe_pause(agent, around.params);
            self.choose_goal(agent, around);
        }
        self.goal
    }

    /// Picks a goal in a straight line of sight, so that no path finding is needed, and prefers one that is ahead.
    fn choose_goal(&mut self, agent: &mut Agent, around: &Surroundings) {
        let radius = around.params.radius;
        let wanted = agent.random_in(GOAL_DISTANCE) * radius;
        let mut longest = -1.0;
        for attempt in 0..TRIES {
            let side = random_offset(agent);
            let direction =
                (agent.facing * (1.0 - f32::from(attempt) / 5.0).max(0.0) + side).normalize_or(agent.facing);
            let run = around.free_distance(agent, direction, 1.2 * radius, wanted);
            if run > longest {
                longest = run;
                self.goal = agent.place + direction * run;
            }
            if run >= 2.0 * ARRIVAL_RADIUS * radius {
                break;
            }
        }
    }

    fn follow_path(&mut self, agent: &mut Agent, around: &Surroundings, route: &Route) -> Vec2 {
        let params = around.params;
        let gained = (agent.place - route.center_at(self.along)).dot(route.direction_at(self.along));
        let max_gain = 3.0 * params.preferred_speed * DT;
        self.along = route.wrap_or_clamp(self.along + gained.clamp(-max_gain, max_gain));
        let left = if self.sign > 0.0 { route.length() - self.along } else { self.along };
        // Whoever meets a queue near an end turns there, or it would only grow.
        let end =
            if self.blocked > 0.0 || agent.speed < 0.6 * params.preferred_speed { QUEUE_RADIUS } else { 2.0 };
        let has_arrived = !route.is_closed() && left < (end * params.radius).min(route.length() / 4.0);
        if has_arrived || self.escapes > MAX_ESCAPES {
            self.sign = -self.sign;
            self.escapes = 0.0;
            self.lane = self.sign * agent.random_in([0.1, 1.0]) * route.half_width;
            self.maybe_pause(agent, params);
        }
        let present_lane = route.lane_of(agent.place, self.along);
        let is_at_a_junction = around.outline.is_near_a_junction(agent.place);
        // Whoever is on the wrong side goes straight across, since slanting against the stream would dam it.
        let is_crossing = !is_at_a_junction && self.lane * self.sign > 0.0 && present_lane * self.sign < 0.0;
        let lead = if is_crossing { 0.0 } else { (LOOK_AHEAD * params.radius).min(route.length() / 5.0) };
        let ahead = self.along + self.sign * lead;
        let walker = *agent;
        let is_in_sight = |goal: Vec2| {
            let (direction, distance) = (goal - walker.place).normalize_and_length();
            around.free_distance(&walker, direction, 0.9 * params.radius, distance) >= distance
        };
        let loose_goal = || route.point_at(ahead, present_lane + JUNCTION_PULL * (self.lane - present_lane));
        let goal = is_at_a_junction
            .then(loose_goal)
            .filter(|&goal| is_in_sight(goal))
            .unwrap_or_else(|| route.point_at(ahead, self.lane));
        let is_restless = self.escaping > 0.0 && agent.random_unit() < DT;
        if is_in_sight(goal) && !is_restless {
            return goal;
        }
        for attempt in 1..=TRIES {
            let reach = 2.0 * route.half_width * f32::from(attempt) / f32::from(TRIES);
            let lane =
                (self.lane + agent.random_in([-reach, reach])).clamp(-route.half_width, route.half_width);
            // Against a wide prop, only a point level with the agent is in sight.
            let goal = route
                .point_at(if attempt > TRIES / 2 && self.escapes > 0.0 { self.along } else { ahead }, lane);
            if is_in_sight(goal) {
                self.lane = lane;
                return goal;
            }
        }
        goal
    }
}

fn random_offset(agent: &mut Agent) -> Vec2 {
    Vec2::new(agent.random_in([-1.0, 1.0]), agent.random_in([-1.0, 1.0]))
}

/// This is cheaper than `Crowding`, and keeps people farther apart, but cannot get through a throng. It swerves by at most `max_swerve`.
#[inline]
fn avoidance(
    agent: &Agent,
    &AgentParameters { radius, preferred_speed, .. }: &AgentParameters,
    preferred: Vec2,
    max_swerve: f32,
    neighbors: &NeighborGrid,
) -> Response {
    let (mut swerve, mut max_speed, mut push, mut oncoming) = (Vec2::ZERO, preferred_speed, Vec2::ZERO, 0);
    let velocity = agent.facing * agent.speed.max(0.6 * preferred_speed);
    // Most of what matters is ahead.
    neighbors.visit(agent.place + 0.4 * SENSING_RANGE * radius * agent.facing, radius, |other| {
        let offset = other.place - agent.place;
        let (square, apart) = (offset.length_squared(), radius + other.radius);
        if square == 0.0 || (other.height - agent.height).abs() > VERTICAL_CLEARANCE * other.radius {
            return;
        }
        oncoming += u32::from(
            (other.velocity.dot(agent.facing) < -0.3 * preferred_speed) & (square < 100.0 * apart * apart),
        );
        let margin = PASSING_MARGIN * apart;
        swerve += swerve_from(offset, velocity - other.velocity, margin);
        if square < 4.0 * apart * apart {
            let distance = square.sqrt();
            let toward = offset / distance;
            let head_on = toward.dot(agent.facing);
            if head_on > 0.1 {
                let allowed = 3.5 * (distance - SEPARATION * apart) + other.velocity.dot(toward).max(0.0);
                max_speed = max_speed.min(allowed / head_on);
            }
            swerve -= toward * 4.0 * (1.0 - distance / margin).max(0.0);
            push -= toward * 0.6 * (SEPARATION * apart - distance).max(0.0);
        }
    });
    let max_speed = max_speed.max(if push == Vec2::ZERO { MIN_SPEED * preferred_speed } else { 0.0 });
    Response {
        desired: preferred + swerve.clamp_length_max(max_swerve),
        push,
        max_speed,
        oncoming,
        ..Response::default()
    }
}
