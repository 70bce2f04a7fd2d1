//! `Navigator`, the crowd simulation for a game, which adds agents, gives them goals and steps them by itself.

use super::agent::{Agent, AgentParameters, DT};
use super::journey::{Journey, STEPS_PER_PLAN, Stage};
use super::neighbor_grid::{Neighbor, NeighborGrid};
use super::{AGENTS_PER_TASK, STEPS_PER_SURVEY};
use crate::base::error::{invalid, require};
use crate::base::limits;
use crate::base::random::Random;
use crate::scene::checks::check_polygon;
use crate::scene::ground_geometry::Rect;
use crate::scene::ground_point::GroundPoint;
use crate::scene::navigation::{
    AgentSize, CollisionMesh, Congestion, FlowField, Goal, NavMesh, PortalGraph, Triangle, choose_floor,
    pieces_within,
};
use crate::scene::spawner::SpawnPoint;
use crate::{Crowd, ModelInstance, Result};
use glam::{Vec2, Vec3, Vec3Swizzles};
use rayon::prelude::*;
use std::sync::Arc;

/// The body of a [`Navigator`]'s agents. The default is a person, in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct NavigatorOptions {
    /// Agents keep about twice this far apart.
    pub radius: f32,
    /// The headroom that they need.
    pub height: f32,
    /// The highest step that they climb.
    pub step: f32,
}

/// Names one agent of a [`Navigator`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AgentId(u32, u64);

/// Names one goal of a [`Navigator`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GoalId(u32);

/// Where one of a [`Navigator`]'s agents is.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct AgentState {
    /// The point on the floor between its feet.
    pub position: Vec3,
    /// The way that it faces, in degrees from +Z toward +X.
    pub heading: f32,
    /// Its speed over the ground.
    pub speed: f32,
    /// How far it has walked in all. Divide it by a clip's speed for the time in that clip at which feet do not slide.
    pub distance: f32,
    /// Whether it has got to the goal that it was last sent to.
    pub has_arrived: bool,
}

#[derive(Clone, Copy)]
struct Traveller {
    /// This tells it from an earlier agent in the same slot.
    serial: u64,
    agent: Agent,
    before: Agent,
    speed: f32,
    journey: Option<Journey>,
}

/// Agents that find their way across a level, avoid each other and queue, as the people of a scene do. It needs no GPU.
///
/// ```
/// use shapewright::glam::vec3;
/// use shapewright::{Navigator, NavigatorOptions};
///
/// let [a, b, c, d] = [(-9.0, -9.0), (-9.0, 9.0), (9.0, 9.0), (9.0, -9.0)].map(|(x, z)| vec3(x, 0.0, z));
/// let mut navigator = Navigator::new(&[[a, b, c], [a, c, d]], &NavigatorOptions::default())?;
/// let gate = navigator.add_goal(&[vec3(5.0, 0.0, -1.0), vec3(7.0, 0.0, -1.0), vec3(7.0, 0.0, 1.0), vec3(5.0, 0.0, 1.0)])?;
/// let guard = navigator.add(vec3(-5.0, 0.0, 3.0), 1.3)?;
/// navigator.send(guard, gate)?;
/// while !navigator.state(guard)?.has_arrived {
///     navigator.step(1.0 / 60.0)?;
/// }
/// assert!(navigator.state(guard)?.position.x > 4.9);
/// # Ok::<(), shapewright::Error>(())
/// ```
pub struct Navigator {
    graph: Arc<PortalGraph>,
    fields: Vec<FlowField>,
    /// This many agents are on their way to each goal.
    counts: Vec<usize>,
    travellers: Vec<Option<Traveller>>,
    free_slots: Vec<u32>,
    neighbors: NeighborGrid,
    /// The neighbour grid was made for this many agents.
    capacity: usize,
    added: u64,
    step: usize,
    /// This much time has passed since the last step, as a fraction of one.
    fraction: f32,
}

impl Default for NavigatorOptions {
    fn default() -> Self {
        Self { radius: 0.26, height: 1.7, step: 0.36 }
    }
}

impl AgentState {
    /// An instance that stands where it does, for a model that faces +Z.
    pub fn instance(&self) -> ModelInstance {
        let (sine, cosine) = self.heading.to_radians().sin_cos();
        ModelInstance { tangent: Vec3::new(cosine, 0.0, -sine), ..ModelInstance::at(self.position) }
    }
}

impl Navigator {
    /// Finds the walkable floor among a level's triangles, which may be wound either way.
    pub fn new(triangles: &[[Vec3; 3]], options: &NavigatorOptions) -> Result<Self> {
        limits::WALKED_TRIANGLES.check(triangles.len())?;
        Self::on(
            CollisionMesh::new(triangles.iter().map(|&corners| Triangle { corners, zones: 0 }).collect()),
            options,
        )
    }

    /// Does the same for a level that is made of static models, such as the set of a [`Shot`](crate::Shot).
    pub fn from_crowds(set: &[Crowd], options: &NavigatorOptions) -> Result<Self> {
        Self::on(crate::scene::set_geometry::collision_mesh(set, None, &[], options.height)?, options)
    }

    fn on(
        collision: CollisionMesh,
        &NavigatorOptions { radius, height, step }: &NavigatorOptions,
    ) -> Result<Self> {
        require!((1e-3..=1e4).contains(&radius), "the radius must be from 0.001 to 10000");
        require!(
            (radius / 10.0..=100.0 * radius).contains(&height),
            "the height must be from a tenth of the radius to 100 times it"
        );
        require!((0.0..height).contains(&step), "the step must be less than the height, and not negative");
        let whole = [collision.footprint()];
        let mesh = NavMesh::new(Arc::new(collision), AgentSize { radius, height, step }, &[], &whole)?;
        require!(!mesh.polygons.is_empty(), "the level has no floor with room to stand");
        Ok(Self {
            graph: Arc::new(PortalGraph::new(Arc::new(mesh))),
            fields: Vec::new(),
            counts: Vec::new(),
            travellers: Vec::new(),
            free_slots: Vec::new(),
            neighbors: NeighborGrid::new(Rect::EMPTY, vec![radius]),
            capacity: 0,
            added: 0,
            step: 0,
            fraction: 0.0,
        })
    }

    /// Adds a polygon for agents to walk to, on the floor that is nearest to its corners. All who are sent there share
    /// the work of finding the way.
    pub fn add_goal(&mut self, corners: &[Vec3]) -> Result<GoalId> {
        let points: Vec<GroundPoint> =
            corners.iter().map(|corner| GroundPoint { place: corner.xz(), height: Some(corner.y) }).collect();
        check_polygon("the goal", &points)?;
        let (outline, mesh): (Vec<Vec2>, _) =
            (corners.iter().map(|corner| corner.xz()).collect(), &self.graph.mesh);
        let height = GroundPoint::mean_height(&points);
        let pieces = choose_floor(mesh, pieces_within(mesh, &outline), height);
        require!(!pieces.is_empty(), "the goal has no floor with room to stand");
        let goal = Goal::new(Arc::clone(&self.graph), vec![(outline, height, pieces)], 0);
        self.fields.push(FlowField::new(Arc::new(goal), Arc::default()));
        self.counts.push(0);
        Ok(GoalId(self.fields.len() as u32 - 1))
    }

    /// Adds an agent who stands on the nearest floor, within its height of a position. `speed` is what it likes to walk at.
    pub fn add(&mut self, position: Vec3, speed: f32) -> Result<AgentId> {
        self.check_speed(speed)?;
        require!(position.is_finite(), "the position is not finite");
        limits::CHARACTERS.check(self.travellers.len() - self.free_slots.len() + 1)?;
        let mesh = &self.graph.mesh;
        let (polygon, place) = mesh
            .nearest(position, mesh.size.height)
            .ok_or_else(|| invalid!("there is no floor near {position}"))?;
        self.added += 1;
        // Two who are put at the very same point could not tell which way to part.
        let nudge = 1e-2 * mesh.size.radius * Vec2::from_angle(self.added as f32);
        let mut agent = Agent::new(
            &SpawnPoint { place, polygon, facing: Vec2::Y, ..SpawnPoint::default() },
            0.0,
            Random::new(self.added).bits(),
        );
        agent.step_by(nudge, Some(mesh));
        let slot = self.free_slots.pop().unwrap_or(self.travellers.len() as u32);
        self.travellers.resize(self.travellers.len().max(slot as usize + 1), None);
        self.travellers[slot as usize] =
            Some(Traveller { serial: self.added, agent, before: agent, speed, journey: None });
        Ok(AgentId(slot, self.added))
    }

    /// Takes an agent out.
    pub fn remove(&mut self, id: AgentId) -> Result<()> {
        self.stop(id)?;
        self.travellers[id.0 as usize] = None;
        self.free_slots.push(id.0);
        Ok(())
    }

    /// Sends an agent to a goal, where it finds a place to stand. It is an error if no way leads there.
    pub fn send(&mut self, id: AgentId, goal: GoalId) -> Result<()> {
        let field =
            self.fields.get(goal.0 as usize).ok_or_else(|| invalid!("the goal is another navigator's"))?;
        let Agent { polygon, place, height, .. } = self.traveller(id)?.agent;
        require!(
            field.is_reachable_from(polygon),
            "no way leads to the goal from [{:.1}, {height:.1}, {:.1}]",
            place.x,
            place.y
        );
        self.stop(id)?;
        self.counts[goal.0 as usize] += 1;
        let (radius, count) = (self.graph.mesh.size.radius, self.counts[goal.0 as usize]);
        let own = self.traveller_mut(id)?;
        own.journey = Some(Journey::new(goal.0, &mut own.agent, radius, count));
        Ok(())
    }

    /// Has an agent stand where it is.
    pub fn stop(&mut self, id: AgentId) -> Result<()> {
        if let Some(journey) = self.traveller_mut(id)?.journey.take() {
            self.counts[journey.field as usize] -= 1;
        }
        Ok(())
    }

    /// Changes the speed that an agent likes to walk at.
    pub fn set_speed(&mut self, id: AgentId, speed: f32) -> Result<()> {
        self.check_speed(speed)?;
        self.traveller_mut(id)?.speed = speed;
        Ok(())
    }

    /// Lets up to a minute pass. Agents move in fixed steps, so the result does not depend on the frame rate.
    pub fn step(&mut self, seconds: f32) -> Result<()> {
        require!((0.0..=60.0).contains(&seconds), "a step must be from 0 to 60 seconds");
        self.fraction += seconds / DT;
        while self.fraction >= 1.0 {
            self.fraction -= 1.0;
            self.advance();
        }
        Ok(())
    }

    /// Where an agent is now.
    pub fn state(&self, id: AgentId) -> Result<AgentState> {
        let Traveller { agent, before, journey, .. } = self.traveller(id)?;
        let [from, to] = [before, agent].map(|own| Vec3::new(own.place.x, own.height, own.place.y));
        let facing = before.facing.lerp(agent.facing, self.fraction);
        Ok(AgentState {
            position: from.lerp(to, self.fraction),
            heading: facing.x.atan2(facing.y).to_degrees(),
            speed: agent.ground_speed(),
            distance: before.walked + (agent.walked - before.walked) * self.fraction,
            has_arrived: journey.is_some_and(|own| own.stage != Stage::Travelling),
        })
    }

    fn check_speed(&self, speed: f32) -> Result<()> {
        let most = 100.0 * self.graph.mesh.size.radius;
        require!(speed > 0.0 && speed <= most, "the speed must be positive, and at most {most}");
        Ok(())
    }

    fn traveller(&self, AgentId(slot, serial): AgentId) -> Result<&Traveller> {
        let own =
            self.travellers.get(slot as usize).and_then(Option::as_ref).filter(|own| own.serial == serial);
        own.ok_or_else(|| invalid!("there is no such agent"))
    }

    fn traveller_mut(&mut self, id: AgentId) -> Result<&mut Traveller> {
        self.traveller(id)?;
        self.travellers[id.0 as usize].as_mut().ok_or_else(|| invalid!("there is no such agent"))
    }

    fn advance(&mut self) {
        let radius = self.graph.mesh.size.radius;
        if self.travellers.len() > self.capacity {
            self.capacity = 2 * self.travellers.len();
            self.neighbors =
                NeighborGrid::new(self.graph.mesh.collision.footprint(), vec![radius; self.capacity]);
        }
        let walking = |own: &Traveller| own.journey.filter(|journey| journey.stage != Stage::Settled);
        let seen = |own: &Option<Traveller>| {
            own.as_ref().map_or(Neighbor::default(), |own| {
                own.agent.as_traveller(
                    radius,
                    walking(own).is_some(),
                    own.journey.is_some() && walking(own).is_none(),
                )
            })
        };
        self.neighbors.rebuild(self.travellers.par_iter().with_min_len(8 * AGENTS_PER_TASK).map(seen));
        self.step += 1;
        if self.step.is_multiple_of(STEPS_PER_SURVEY) {
            let walkers =
                self.travellers.iter().flatten().filter_map(|own| own.journey?.progress(&own.agent));
            let congestion = Arc::new(Congestion::new(&self.graph.mesh, walkers));
            let used = self.fields.par_iter_mut().zip(&self.counts).filter(|(_, count)| **count > 0);
            used.for_each(|(field, _)| field.follow(&congestion));
        }
        self.travellers.par_iter_mut().enumerate().with_min_len(AGENTS_PER_TASK).for_each(|(index, own)| {
            let Some(Traveller { agent, before, speed, journey, .. }) = own else { return };
            *before = *agent;
            let Some(journey) = journey.as_mut().filter(|journey| journey.stage != Stage::Settled) else {
                agent.speed = 0.0;
                return;
            };
            let params =
                AgentParameters { group: 0, radius, preferred_speed: *speed, pauses: false, can_rest: false };
            let field = &self.fields[journey.field as usize];
            if journey.step(
                agent,
                &params,
                field,
                &self.neighbors,
                [(self.step + index).is_multiple_of(STEPS_PER_PLAN), true],
            ) {
                journey.stay(agent, radius, field);
            }
        });
    }
}
