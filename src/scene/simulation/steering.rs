//! Steering and local collision avoidance for one agent. Constant lengths are in agent radii.
//! It predicts the nearest approach as OpenSteer's `steerToAvoidNeighbors` does, but swerves from every threat at once.
//!
//! An agent only moves the way that it faces, as its clip does, so it avoids others by turning and slowing.

use super::neighbor_grid::{Neighbor, NeighborGrid};
use crate::base::random::Random;
use crate::scene::ground_geometry::Route;
use crate::scene::navigation::{HeightField, Region};
use crate::scene::spawner::{SpawnPoint, VERTICAL_CLEARANCE};
use glam::{Vec2, Vec3Swizzles};

pub(super) const STEPS_PER_SECOND: f32 = 15.0;
/// The time step, in seconds.
const DT: f32 = 1.0 / STEPS_PER_SECOND;
pub(super) const SENSING_RANGE: f32 = 5.5;
/// How many seconds ahead a collision is predicted.
const TIME_HORIZON: f32 = 1.8;
/// Agents aim to pass at this many times the sum of their radii.
const PASSING_MARGIN: f32 = 1.28;
/// They brake, and finally are pushed, to stay this many times that sum apart.
const SEPARATION: f32 = 1.08;
/// In radians a second.
const MAX_TURN_RATE: f32 = 3.2;
/// The fraction of its preferred speed that an agent keeps until it touches another.
const MIN_SPEED: f32 = 0.12;
const FADE_SECONDS: f32 = 0.45;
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
const TRIES: u8 = 10;
/// The height field's clearance changes by at most this for each unit of distance.
const MAX_CLEARANCE_SLOPE: f32 = 2.5;

/// An agent's constant parameters.
#[derive(Clone, Copy)]
pub(crate) struct AgentParameters {
    pub group: usize,
    pub radius: f32,
    /// Its preferred speed, in metres a second.
    pub preferred_speed: f32,
    pub pauses: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Agent {
    pub place: Vec2,
    pub facing: Vec2,
    /// The distance that it has walked, which drives its clip.
    pub walked: f32,
    /// The blend from its walk, at 0, to standing, at 1.
    pub idle_weight: f32,
    pub height: f32,
    speed: f32,
    turn_rate: f32,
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
    random_state: u64,
    /// Its clearance is at least this, which spares looking that up in open ground.
    known_clearance: f32,
}

/// How an agent must respond to its neighbours.
struct Avoidance {
    swerve: Vec2,
    max_speed: f32,
    push: Vec2,
    is_oncoming: bool,
}

impl Agent {
    pub fn new(start: SpawnPoint, params: &AgentParameters, floor: &HeightField, seed: u64) -> Self {
        let mut agent = Self {
            place: start.place.xz(),
            facing: start.facing,
            walked: 0.0,
            idle_weight: 0.0,
            height: start.place.y,
            speed: params.preferred_speed,
            turn_rate: 0.0,
            pause: 0.0,
            blocked: 0.0,
            escaping: 0.0,
            escape_direction: Vec2::ZERO,
            escapes: 0.0,
            goal: start.place.xz(),
            along: start.along,
            lane: start.lane,
            sign: 1.0,
            random_state: seed,
            known_clearance: 0.0,
        };
        if let Region::Area(_) = floor.region {
            agent.choose_goal(params, floor);
            agent.facing = (agent.goal - agent.place).normalize_or(start.facing);
        }
        agent
    }

    pub fn as_neighbor(&self, params: &AgentParameters) -> Neighbor {
        Neighbor {
            place: self.place,
            velocity: self.facing * self.speed * (1.0 - self.idle_weight),
            radius: params.radius,
            height: self.height,
        }
    }

    /// Returns a random number from 0 up to 1.
    fn random_unit(&mut self) -> f32 {
        self.random_state = Random::new(self.random_state).bits();
        Random::new(!self.random_state).unit()
    }

    fn random_in(&mut self, [min, max]: [f32; 2]) -> f32 {
        min + (max - min) * self.random_unit()
    }

    pub fn step(&mut self, params: &AgentParameters, floor: &HeightField, neighbors: &NeighborGrid) {
        let &AgentParameters { radius, preferred_speed, .. } = params;
        self.pause = (self.pause - DT).max(0.0);
        self.idle_weight =
            (self.idle_weight + if self.pause > 0.0 { DT } else { -DT } / FADE_SECONDS).clamp(0.0, 1.0);
        if self.idle_weight == 1.0 {
            return;
        }
        if self.blocked > BLOCKED_SECONDS && self.escaping == 0.0 {
            self.blocked = 0.0;
            self.escapes += 1.0;
            self.start_escape(params, floor, neighbors);
        }
        if self.escaping > 0.0 && self.escaping <= DT {
            self.goal = self.place;
        }
        self.escaping = (self.escaping - DT).max(0.0);
        self.escapes = (self.escapes - 0.1 * DT).max(0.0);
        let goal = match &floor.region {
            Region::Area(_) => self.wander(params, floor),
            Region::Path(route) => self.follow_path(params, floor, route),
        };
        let preferred = if self.escaping > 0.0 {
            self.escape_direction
        } else {
            (goal - self.place).normalize_or(self.facing)
        };
        let avoid = self.avoidance(params, neighbors);
        // Keeping to one side lets two streams pass.
        if avoid.is_oncoming && self.escaping == 0.0 {
            self.lane = self.lane.copysign(self.sign);
        }
        let mut desired =
            preferred + avoid.swerve.clamp_length_max(if self.escaping > 0.0 { 0.4 } else { 2.0 });
        let ahead = self.place + 1.5 * radius * self.facing;
        let nearness = if self.is_clear_within(1.5 * radius, 1.3 * radius, floor) {
            0.0
        } else {
            1.0 - floor.clearance(ahead) / (1.3 * radius)
        };
        if nearness > 0.0 {
            let away = floor.clearance_gradient(self.place.midpoint(ahead));
            desired += away * (nearness - desired.dot(away).min(0.0) * (2.0 * nearness).min(1.0));
        }
        let desired = desired.normalize_or(preferred);

        // The sine stands for the angle, and goes on to 2 for one that is behind.
        let (sine, cosine) = (self.facing.perp_dot(desired), self.facing.dot(desired));
        let angle = if cosine >= 0.0 {
            sine
        } else {
            (1.0 - cosine).copysign(if sine.abs() < 0.2 { self.turn_rate } else { sine })
        };
        self.turn_rate += 0.55 * ((4.5 * angle).clamp(-MAX_TURN_RATE, MAX_TURN_RATE) - self.turn_rate);
        self.facing =
            (self.facing + self.facing.perp() * self.turn_rate * DT * (1.0 - self.idle_weight)).normalize();

        let wanted = (preferred_speed * (0.55 + 0.6 * cosine).min(1.0))
            .min(avoid.max_speed)
            .max(if avoid.push == Vec2::ZERO { MIN_SPEED * preferred_speed } else { 0.0 });
        self.speed += (wanted - self.speed).clamp(-5.0 * preferred_speed * DT, 1.5 * preferred_speed * DT);
        let before = self.place;
        let stride = self.speed * DT * (1.0 - self.idle_weight);
        self.move_by(
            stride * self.facing + avoid.push.clamp_length_max(0.6 * preferred_speed * DT),
            radius,
            floor,
        );
        self.walked += self.speed * DT;
        let is_blocked =
            self.idle_weight == 0.0 && (self.place - before).dot(preferred) < 0.25 * preferred_speed * DT;
        self.blocked = if is_blocked { self.blocked + DT } else { (self.blocked - 2.0 * DT).max(0.0) };
    }

    /// Whether everywhere within `distance` is sure to have this clearance.
    fn is_clear_within(&mut self, distance: f32, clearance: f32, floor: &HeightField) -> bool {
        let needed = clearance + MAX_CLEARANCE_SLOPE * distance;
        if self.known_clearance < needed {
            self.known_clearance = floor.clearance(self.place);
        }
        self.known_clearance >= needed
    }

    /// Slides along a wall rather than come too near it.
    fn move_by(&mut self, by: Vec2, radius: f32, floor: &HeightField) {
        let distance = by.length();
        if self.is_clear_within(distance, 0.8 * radius, floor) {
            self.known_clearance -= MAX_CLEARANCE_SLOPE * distance;
            return self.step_by(by, floor);
        }
        self.known_clearance = 0.0;
        let min_clearance = floor.clearance(self.place).min(0.8 * radius);
        let away = || floor.clearance_gradient(self.place + by);
        let slid = || by - 1.1 * away() * by.dot(away()).min(0.0);
        let is_clear = |by: &Vec2| floor.clearance(self.place + *by) >= min_clearance;
        if let Some(by) = Some(by).filter(is_clear).or_else(|| Some(slid()).filter(is_clear)) {
            self.step_by(by, floor);
        }
    }

    fn step_by(&mut self, by: Vec2, floor: &HeightField) {
        self.place += by;
        if !floor.is_level() {
            self.height = floor.cell_height(self.place).unwrap_or(self.height);
        }
    }

    fn avoidance(
        &self,
        &AgentParameters { radius, preferred_speed, .. }: &AgentParameters,
        neighbors: &NeighborGrid,
    ) -> Avoidance {
        let mut avoid = Avoidance {
            swerve: Vec2::ZERO,
            max_speed: preferred_speed,
            push: Vec2::ZERO,
            is_oncoming: false,
        };
        let velocity = self.facing * self.speed.max(0.6 * preferred_speed);
        // Most of what matters is ahead.
        let focus = self.place + 0.4 * SENSING_RANGE * radius * self.facing;
        for other in neighbors.around(focus).into_iter().flatten() {
            let offset = other.place - self.place;
            let (square, apart) = (offset.length_squared(), radius + other.radius);
            if square == 0.0 || (other.height - self.height).abs() > VERTICAL_CLEARANCE * radius {
                continue;
            }
            avoid.is_oncoming |= other.velocity.dot(self.facing) < -0.3 * preferred_speed;
            let closing = velocity - other.velocity;
            let (approach, margin) = (offset.dot(closing), PASSING_MARGIN * apart);
            // This is the distance at which they would pass, times the speed at which they close.
            let aside = closing.perp_dot(offset);
            let rate = closing.length_squared();
            // Each of these is hard to predict, but all three seldom hold, so they make one branch.
            if (approach > 0.0) & (approach < TIME_HORIZON * rate) & (aside * aside < margin * margin * rate)
            {
                let urgency =
                    (1.0 - approach / (TIME_HORIZON * rate)) * (1.15 - aside.abs() / (margin * rate.sqrt()));
                avoid.swerve -= closing.perp() * (1.6 * urgency / rate.sqrt()).copysign(aside);
            }
            if square < 4.0 * apart * apart {
                let distance = square.sqrt();
                let toward = offset / distance;
                let head_on = toward.dot(self.facing);
                if head_on > 0.1 {
                    let allowed = 3.5 * (distance - SEPARATION * apart) + other.velocity.dot(toward).max(0.0);
                    avoid.max_speed = avoid.max_speed.min(allowed / head_on);
                }
                avoid.swerve -= toward * 4.0 * (1.0 - distance / margin).max(0.0);
                avoid.push -= toward * 0.6 * (SEPARATION * apart - distance).max(0.0);
            }
        }
        avoid
    }

    fn maybe_pause(&mut self, params: &AgentParameters) {
        if params.pauses && self.idle_weight == 0.0 && self.random_unit() < PAUSE_CHANCE {
            self.pause = self.random_in(PAUSE_SECONDS);
        }
    }

    /// Heads for the longest free run for a while, whatever its goal was.
    fn start_escape(&mut self, params: &AgentParameters, floor: &HeightField, neighbors: &NeighborGrid) {
        let mut widest = f32::MIN;
        for _ in 0..2 * TRIES {
            let direction = self.random_offset().normalize_or(self.facing);
            let mut run =
                floor.free_distance(self.place, direction, params.radius, SENSING_RANGE * params.radius);
            for other in neighbors.around(self.place).into_iter().flatten() {
                let offset = other.place - self.place;
                let room = (params.radius + other.radius).powi(2) - direction.perp_dot(offset).powi(2);
                if room > 0.0
                    && direction.dot(offset) > 0.0
                    && (other.height - self.height).abs() < VERTICAL_CLEARANCE * params.radius
                {
                    run = run.min(direction.dot(offset) - room.sqrt());
                }
            }
            if run > widest {
                (widest, self.escape_direction) = (run, direction);
            }
        }
        self.escaping = ESCAPE_SECONDS;
    }

    fn random_offset(&mut self) -> Vec2 {
        Vec2::new(self.random_in([-1.0, 1.0]), self.random_in([-1.0, 1.0]))
    }

    fn wander(&mut self, params: &AgentParameters, floor: &HeightField) -> Vec2 {
        if self.place.distance(self.goal) < ARRIVAL_RADIUS * params.radius {
            self.maybe_pause(params);
            self.choose_goal(params, floor);
        }
        self.goal
    }

    /// Picks a goal in a straight line of sight, so that no path finding is needed, and prefers one that is ahead.
    fn choose_goal(&mut self, params: &AgentParameters, floor: &HeightField) {
        let wanted = self.random_in(GOAL_DISTANCE) * params.radius;
        let mut longest = -1.0;
        for attempt in 0..TRIES {
            let side = self.random_offset();
            let direction =
                (self.facing * (1.0 - f32::from(attempt) / 5.0).max(0.0) + side).normalize_or(self.facing);
            let run = floor.free_distance(self.place, direction, 1.2 * params.radius, wanted);
            if run > longest {
                longest = run;
                self.goal = self.place + direction * run;
            }
            if run >= 2.0 * ARRIVAL_RADIUS * params.radius {
                break;
            }
        }
    }

    fn follow_path(&mut self, params: &AgentParameters, floor: &HeightField, route: &Route) -> Vec2 {
        let gained = (self.place - route.center_at(self.along)).dot(route.direction_at(self.along));
        let max_gain = 3.0 * params.preferred_speed * DT;
        self.along = route.wrap_or_clamp(self.along + gained.clamp(-max_gain, max_gain));
        let left = if self.sign > 0.0 { route.length() - self.along } else { self.along };
        // Whoever meets a queue near an end turns there, or it would only grow.
        let end =
            if self.blocked > 0.0 || self.speed < 0.6 * params.preferred_speed { QUEUE_RADIUS } else { 2.0 };
        let has_arrived = !route.is_closed() && left < (end * params.radius).min(route.length() / 4.0);
        if has_arrived || self.escapes > MAX_ESCAPES {
            self.sign = -self.sign;
            self.escapes = 0.0;
            self.lane = self.sign * self.random_in([0.1, 1.0]) * route.half_width;
            self.maybe_pause(params);
        }
        // Whoever is on the wrong side goes straight across, since slanting against the stream would dam it.
        let is_crossing =
            self.lane * self.sign > 0.0 && route.lane_of(self.place, self.along) * self.sign < 0.0;
        let lead = if is_crossing { 0.0 } else { (LOOK_AHEAD * params.radius).min(route.length() / 5.0) };
        let ahead = self.along + self.sign * lead;
        let place = self.place;
        let is_in_sight = |goal: Vec2| {
            let (direction, distance) = (goal - place).normalize_and_length();
            floor.free_distance(place, direction, 0.9 * params.radius, distance) >= distance
        };
        let goal = route.point_at(ahead, self.lane);
        let is_restless = self.escaping > 0.0 && self.random_unit() < DT;
        if is_in_sight(goal) && !is_restless {
            return goal;
        }
        for attempt in 1..=TRIES {
            let reach = 2.0 * route.half_width * f32::from(attempt) / f32::from(TRIES);
            let lane =
                (self.lane + self.random_in([-reach, reach])).clamp(-route.half_width, route.half_width);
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
