//! The scene runtime: it spawns the agents, and copies the crowd simulation's state at any time into the crowds.

use super::agent_group::{AgentGroup, Person};
use super::description::{GroupDescription, SceneDescription, corners};
use super::ground_geometry::{Route, polygon_area};
use super::navigation::{AgentSize, HeightField, HeightFieldRequest, Region, build_height_fields};
use super::simulation::{Agent, AgentParameters, CrowdSimulation, Neighbor};
use super::spawner::{OccupancyGrid, SpawnPoint, Spawner};
use super::unused_keys::unused_keys;
use crate::base::error::{invalid, require};
use crate::base::generation::Generation;
use crate::base::limits;
use crate::base::random::Random;
use crate::crowd::{WalkKey, WalkKeys, Walkers};
use crate::{Crowd, Result, Warning};
use bytemuck::Zeroable;
use glam::{Quat, Vec2, Vec3, Vec3Swizzles};
use rayon::prelude::*;
use std::sync::Arc;

/// The highest step that walking agents climb, as a fraction of their height.
const MAX_STEP_HEIGHT: f32 = 0.21;
/// The highest step between the tiers that a standing group spreads over, as a fraction of their height.
const MAX_TIER_HEIGHT: f32 = 0.37;
/// The side of each person's square in a group with no area, in radii.
const DEFAULT_ROOM: f32 = 7.0;
/// The width of a path that gives none, in radii.
const DEFAULT_PATH_WIDTH: f32 = 8.0;
/// Placing discs at random fills about this fraction of an area.
const MAX_PACKING_DENSITY: f32 = 0.55;
/// Mixed into a group's seed for the spawner's random stream.
const SPAWN_STREAM: u64 = 0x706c_6163_6573_3031;

/// Where one of a [`Shot`](crate::Shot)'s people is.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Whereabouts {
    /// The index of their group, and of its crowd.
    pub group: usize,
    /// The point on the floor between their feet.
    pub position: Vec3,
    /// The way that they face, in degrees from +Z toward +X.
    pub heading: f32,
    /// The index of the clip that has the most weight in their pose.
    pub clip: Option<usize>,
}

pub(crate) struct SceneRuntime {
    /// `None` for a group with a layout, which is not simulated.
    agent_groups: Vec<Option<AgentGroup>>,
    simulation: CrowdSimulation,
    /// How far the current time is from one simulation step to the next, from 0 to 1.
    step_fraction: f32,
    /// The crowds have the keys of this step and the next. With `None`, they must be given all again.
    keyed_step: Option<usize>,
}

impl SceneRuntime {
    /// Spawns the agents, whom the first `seek` puts in their crowds. `crowds` has each group's and then the set's, and
    /// `obstacles` the position and radius of everyone whom a layout has placed.
    pub(super) fn new(
        scene: &SceneDescription,
        mut agent_groups: Vec<Option<AgentGroup>>,
        crowds: &[Crowd],
        obstacles: &[(Vec3, f32)],
        warnings: &mut Vec<Warning>,
    ) -> Result<Self> {
        let (crowds, set) = crowds.split_at(scene.groups.len());
        let radii =
            agent_groups.iter().flatten().flat_map(|agents| &agents.people).map(|person| person.radius);
        let mut occupancy = OccupancyGrid::new(
            radii.chain(obstacles.iter().map(|obstacle| obstacle.1)).fold(0.0, f32::max),
            crowds.iter().map(Crowd::len).sum(),
        );
        for agents in agent_groups.iter().flatten().filter(|agents| agents.is_placed) {
            agents.people.iter().for_each(|person| occupancy.add(person.start.place, person.radius));
        }
        obstacles.iter().for_each(|&(place, radius)| occupancy.add(place, radius));

        let request = |(group, agents): (&GroupDescription, &Option<AgentGroup>)| {
            let unplaced = agents.as_ref().filter(|agents| !agents.is_placed && !agents.people.is_empty());
            unplaced.map(|agents| height_field_request(group, agents))
        };
        let mut fields = build_height_fields(
            &scene.groups.iter().zip(&agent_groups).map(request).collect::<Vec<_>>(),
            set,
        )?;
        let standing = |&(place, radius): &(Vec3, f32)| Neighbor {
            place: place.xz(),
            velocity: Vec2::ZERO,
            radius,
            height: place.y,
        };
        let (mut moving, mut static_obstacles) = (Vec::new(), Vec::from_iter(obstacles.iter().map(standing)));
        for (index, (group, agent_group)) in scene.groups.iter().zip(&mut agent_groups).enumerate() {
            let Some(agent_group) = agent_group else { continue };
            let floor = fields[index].take();
            if let Some(floor) = &floor {
                spawn_group(group, agent_group, floor, &mut occupancy)
                    .map_err(|error| invalid!("groups[{index}].{error}"))?;
            }
            if floor.as_ref().is_some_and(|floor| floor.is_off_the_set) {
                let repair = format!(
                    "the set has no floor under most of it, so there it is at a height of {}",
                    group.floor_height().unwrap_or(0.0)
                );
                warnings.push(Warning::repaired(format!("groups[{index}]"), repair));
            }
            let mut seeds = Random::new(!agent_group.seed);
            for (slot, person) in agent_group.people.iter_mut().enumerate() {
                let (start, radius) = (&mut person.start, person.radius);
                if let (Some(speed), Some(floor)) = (person.ground_speed, &floor) {
                    let pauses = agent_group.pause.is_some();
                    let params = AgentParameters { group: index, radius, preferred_speed: speed, pauses };
                    moving.push((params, Agent::new(*start, &params, floor, seeds.bits()), slot));
                    continue;
                }
                if let Some(point) = group.face {
                    start.facing = (point.place - start.place.xz()).normalize_or(start.facing);
                }
                static_obstacles.push(standing(&(start.place, radius)));
            }
            fields[index] = floor.filter(|_| agent_group.has_moving_agents());
            warnings.extend(unused_keys(index, group, agent_group));
        }
        // Those who start near each other are stepped one after another, and so find their neighbours in the cache.
        let tile = |(params, agent, _): &(AgentParameters, Agent, _)| {
            (params.group, (agent.place.y / (30.0 * params.radius)).floor() as i64, agent.place.x as i64)
        };
        moving.sort_by_cached_key(tile);
        for (place, (params, _, slot)) in moving.iter().enumerate() {
            if let Some(agents) = &mut agent_groups[params.group] {
                agents.people[*slot].agent_index = Some(place as u32);
            }
        }
        let moving = moving.into_iter().map(|(params, agent, _)| (params, agent)).collect();
        let simulation = CrowdSimulation::new(fields, moving, static_obstacles);
        Ok(Self { agent_groups, simulation, step_fraction: 0.0, keyed_step: None })
    }

    /// The height of the first simulated group's character, which tells the scene's unit.
    pub(super) fn body_height(&self) -> Option<f32> {
        self.agent_groups.iter().flatten().next().map(AgentGroup::height)
    }

    /// Follows a change of one person's shape.
    pub(super) fn refit(&mut self, group: usize, index: usize, crowd: &Crowd) {
        if let Some(agents) = &mut self.agent_groups[group] {
            agents.refit(index, crowd);
            self.keyed_step = None;
        }
    }

    /// Moves the agents to where they are at a time. `crowds` must be those that `new` was given.
    pub(super) fn seek(&mut self, time: f32, crowds: &mut [Crowd]) -> Result<()> {
        if self.agent_groups.iter().all(Option::is_none) {
            return Ok(());
        }
        limits::check_seconds(time.abs())?;
        self.step_fraction = self.simulation.seek(time);
        let step = self.simulation.step;
        let keyed_step = self.keyed_step.replace(step);
        for (group, (agents, crowd)) in self.agent_groups.iter().zip(crowds).enumerate() {
            let Some(agents) = agents else { continue };
            let old = crowd.walkers.as_ref().map(|walkers| walkers.steps.clone());
            if keyed_step.is_none() {
                agents.stand(crowd)?;
            }
            let Some(floor) = &self.simulation.height_fields[group] else { continue };
            let keys = |next: usize| self.keys(agents, floor, next);
            let steps = match (old, keyed_step) {
                (Some(same), Some(keyed)) if keyed == step => same,
                (Some([_, now]), Some(keyed)) if keyed + 1 == step => [now, keys(1)],
                _ => [keys(0), keys(1)],
            };
            crowd.set_walkers(Walkers { steps, fraction: self.step_fraction, clock: time });
        }
        Ok(())
    }

    /// Returns a group's keys at the current step, or with a `next` of 1 at the one after it.
    fn keys(&self, agents: &AgentGroup, floor: &HeightField, next: usize) -> Arc<WalkKeys> {
        let key = |person: &Person| {
            let Some(index) = person.agent_index else { return WalkKey::zeroed() };
            let agent = self.simulation.agent(index as usize)[next];
            agents.key(
                person,
                agent,
                floor.height_underfoot(agent.place, person.radius * agent.facing, agent.height),
            )
        };
        let keys = agents.people.par_iter().with_min_len(512).map(key).collect();
        Arc::new(WalkKeys { generation: Generation::fresh(), keys })
    }

    pub(super) fn people(&self, crowds: &[Crowd]) -> Vec<Whereabouts> {
        let of_person = |group: usize, agents: &AgentGroup, (slot, person): (u32, &Person)| {
            let SpawnPoint { place: mut position, mut facing, .. } = person.start;
            let mut clip = person.clip();
            if let Some((key, index)) =
                crowds[group].walkers.as_ref().and_then(|all| all.key(slot)).zip(person.agent_index)
            {
                let [from, to] = self.simulation.agent(index as usize);
                position = key.position - person.origin_height * Vec3::Y;
                facing = from.facing.lerp(to.facing, self.step_fraction);
                clip = if key.idle_weight > 0.5 { agents.pause } else { clip };
            }
            Whereabouts { group, position, heading: facing.x.atan2(facing.y).to_degrees(), clip }
        };
        let mut people = Vec::new();
        for (group, (agents, crowd)) in self.agent_groups.iter().zip(crowds).enumerate() {
            match agents {
                Some(agents) => {
                    people.extend((0..).zip(&agents.people).map(|person| of_person(group, agents, person)))
                }
                None => {
                    let front =
                        Quat::from_rotation_y(crate::animation::facing(crowd.model()).to_radians()) * Vec3::Z;
                    people.extend(crowd.slots().map(|slot| {
                        let placement = crowd.placement(slot);
                        let facing = placement.transform_vector3(front);
                        let (position, clip) =
                            (placement.translation.into(), crowd.playback_at(slot).current.clip());
                        Whereabouts { group, position, heading: facing.x.atan2(facing.z).to_degrees(), clip }
                    }))
                }
            }
        }
        people
    }
}

fn height_field_request(group: &GroupDescription, agent_group: &AgentGroup) -> HeightFieldRequest {
    let (radius, height) = (agent_group.radius(), agent_group.height());
    let region = match (&group.area, &group.path) {
        (Some(area), _) => Region::Area(corners(area)),
        (_, Some(path)) => {
            let width = group.width.unwrap_or(DEFAULT_PATH_WIDTH * radius);
            Region::Path(Route::new(corners(path), width, radius))
        }
        _ => {
            let half = DEFAULT_ROOM * radius * (agent_group.people.len() as f32).sqrt().max(3.0) / 2.0;
            Region::Area([[-half, -half], [half, -half], [half, half], [-half, half]].map(Vec2::from).into())
        }
    };
    let step = height * if agent_group.has_moving_agents() { MAX_STEP_HEIGHT } else { MAX_TIER_HEIGHT };
    let agent_size = AgentSize { height, step };
    HeightFieldRequest { region, radius, agent_size, preferred_height: group.floor_height() }
}

/// Chooses each person's spawn point. Each error starts with the key that is at fault.
fn spawn_group(
    group: &GroupDescription,
    agents: &mut AgentGroup,
    floor: &HeightField,
    occupied: &mut OccupancyGrid,
) -> Result<()> {
    let (count, radius) = (agents.people.len(), agents.radius());
    let (key, room) = match &floor.region {
        Region::Area(corners) => (if group.area.is_some() { "area" } else { "count" }, polygon_area(corners)),
        Region::Path(route) => ("path", (route.length() + 2.0 * radius) * 2.0 * (route.half_width + radius)),
    };
    let too_small = |capacity: usize| {
        invalid!("{key}: it is too small for a count of {count}; there is room for about {capacity}")
    };
    let capacity = (MAX_PACKING_DENSITY * room / (std::f32::consts::PI * radius * radius)) as usize;
    if count > capacity {
        return Err(too_small(capacity));
    }
    require!(!floor.free_cells(0.0).is_empty(), "{key}: the set has no floor there with room to stand");
    if let (None, None, [only], true) =
        (&group.area, &group.path, &mut agents.people[..], floor.clearance(Vec2::ZERO) > radius)
    {
        only.start.place.y = floor.height(Vec2::ZERO).unwrap_or(0.0);
        only.start.facing = Vec2::Y;
        occupied.add(only.start.place, only.radius);
        return Ok(());
    }
    let mut spawner = Spawner::new(floor, occupied, agents.seed ^ SPAWN_STREAM);
    let (mut standing, walking): (Vec<_>, Vec<_>) =
        agents.people.iter_mut().partition(|person| person.ground_speed.is_none());
    let mut spawned = 0;
    while !standing.is_empty() {
        let size = spawner.ring_size(group.together.unwrap_or(1) as usize).min(standing.len());
        let ring = standing.split_off(standing.len() - size);
        let radii: Vec<f32> = ring.iter().map(|person| person.radius).collect();
        let starts = spawner.spawn(&radii).ok_or_else(|| too_small(spawned))?;
        ring.into_iter().zip(starts).for_each(|(person, start)| person.start = start);
        spawned += size;
    }
    for person in walking {
        person.start = spawner.spawn(&[person.radius]).ok_or_else(|| too_small(spawned))?[0];
        spawned += 1;
    }
    Ok(())
}
