//! The scene runtime: it stages the groups, and copies the crowd simulation's state at any time into the crowds.

use super::agent_group::{AgentGroup, Person};
use super::description::SceneDescription;
use super::ground_geometry::Rect;
use super::grounds::{Grounds, set_bounds};
use super::simulation::{
    Actor, ActorParameters, Agent, AgentParameters, Cast, CrowdSimulation, GroupSetup, Neighbor, Presence,
    Role, Script, Wandering,
};
use super::spawner::OccupancyGrid;
use super::staging::{Routes, Staging};
use super::unused_keys::unused_keys;
use crate::base::error::invalid;
use crate::base::generation::Generation;
use crate::base::limits;
use crate::base::random::Random;
use crate::crowd::{WalkKey, WalkKeys, Walkers};
use crate::{Crowd, Result, Warning};
use bytemuck::Zeroable;
use glam::{Quat, Vec2, Vec3, Vec3Swizzles};
use rayon::prelude::*;
use std::sync::Arc;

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
    /// The index of the clip that has the most weight in their pose. A walk with short steps counts as a walk.
    pub clip: Option<usize>,
    /// How many seconds they are into that clip.
    pub clip_time: f32,
    /// It is false before they enter and after they leave.
    pub present: bool,
}

/// What a group's crowd has been given of its actors.
#[derive(Default)]
struct ShownActors {
    roles: Vec<Option<(Role, Presence)>>,
    /// The actors in these slots are in a cross-fade.
    fading: Vec<u32>,
}

pub(crate) struct SceneRuntime {
    /// `None` for a group with a layout, which is not simulated.
    pub(super) agent_groups: Vec<Option<AgentGroup>>,
    pub(super) simulation: CrowdSimulation,
    pub(super) grounds: Arc<Grounds>,
    shown: Vec<ShownActors>,
    /// How far the current time is from one simulation step to the next, from 0 to 1.
    step_fraction: f32,
    /// The crowds have the keys of this step and the next. With `None`, they must be given all again.
    keyed_step: Option<usize>,
}

/// Spawns every group, and returns their scripts.
fn stage_groups(
    scene: &SceneDescription,
    agent_groups: &mut [Option<AgentGroup>],
    (grounds, routes): (&Grounds, &mut Routes),
    obstacles: &[(Vec3, f32)],
) -> Result<Vec<Option<Script>>> {
    let people = || agent_groups.iter().flatten().flat_map(|agents| &agents.people);
    let radii = people().map(|person| person.radius).chain(obstacles.iter().map(|obstacle| obstacle.1));
    let mut occupancy = OccupancyGrid::new(radii.fold(0.0, f32::max), people().count() + obstacles.len());
    for agents in agent_groups.iter().flatten().filter(|agents| agents.is_placed) {
        agents.people.iter().for_each(|person| occupancy.add(person.start.place, person.radius));
    }
    obstacles.iter().for_each(|&(place, radius)| occupancy.add(place, radius));
    let stage = |(index, (group, agents)): (usize, (_, &mut Option<AgentGroup>))| {
        let Some(agents) = agents.as_mut().filter(|agents| !agents.people.is_empty()) else {
            return Ok(None);
        };
        let staging = Staging { group, agents, ground: &grounds.of_groups[index], routes };
        staging.stage(&mut occupancy).map_err(|error| invalid!("groups[{index}].{error}"))
    };
    scene.groups.iter().zip(agent_groups).enumerate().map(stage).collect()
}

impl SceneRuntime {
    /// Spawns the agents, whom the first `seek` puts in their crowds. `crowds` has each group's and then the set's, and
    /// `obstacles` the position and radius of everyone whom a layout has placed.
    pub(super) fn new(
        scene: &SceneDescription,
        mut agent_groups: Vec<Option<AgentGroup>>,
        set: &[Crowd],
        obstacles: &[(Vec3, f32)],
        warnings: &mut Vec<Warning>,
    ) -> Result<Self> {
        // The navmesh covers the groups and their surroundings, and grows only if some goal has no way to it there.
        let (mut reach, mut first_error) = (1.0, None);
        let (grounds, routes, scripts) = loop {
            let grounds = Grounds::new(scene, &agent_groups, set, reach)
                .map_err(|error| first_error.take().unwrap_or(error))?;
            let (mut routes, whole) = (Routes::default(), set_bounds(set));
            let covers_set = grounds.bounds.iter().any(|bounds| bounds.intersection(whole) == whole);
            match stage_groups(scene, &mut agent_groups, (&grounds, &mut routes), obstacles) {
                Err(error) if routes.needs_more_reach && !covers_set && reach < 1000.0 => {
                    (reach, first_error) = (4.0 * reach, Some(error))
                }
                staged => break (grounds, routes, staged?),
            }
        };
        warnings.extend_from_slice(&grounds.warnings);
        Ok(Self::start(scene, agent_groups, (Arc::new(grounds), routes, scripts), obstacles, warnings))
    }

    /// Spawns other agents of the same groups, on the same navmeshes and with the same flow fields.
    pub(super) fn restaged(
        &self,
        scene: &SceneDescription,
        mut agent_groups: Vec<Option<AgentGroup>>,
        obstacles: &[(Vec3, f32)],
    ) -> Result<Self> {
        let mut routes = Routes::of(self.simulation.fields.clone());
        let scripts = stage_groups(scene, &mut agent_groups, (&self.grounds, &mut routes), obstacles)?;
        Ok(Self::start(
            scene,
            agent_groups,
            (Arc::clone(&self.grounds), routes, scripts),
            obstacles,
            &mut Vec::new(),
        ))
    }

    /// Starts the simulation of groups that have been staged.
    fn start(
        scene: &SceneDescription,
        mut agent_groups: Vec<Option<AgentGroup>>,
        (grounds, routes, scripts): (Arc<Grounds>, Routes, Vec<Option<Script>>),
        obstacles: &[(Vec3, f32)],
        warnings: &mut Vec<Warning>,
    ) -> Self {
        let standing = |&(place, radius): &(Vec3, f32)| Neighbor {
            place: place.xz(),
            velocity: Vec2::ZERO,
            radius,
            height: place.y,
            has_settled: false,
        };
        let mut cast = Cast { bystanders: obstacles.iter().map(standing).collect(), ..Cast::default() };
        let mut setups = Vec::new();
        for (index, ((agents, mut ground), script)) in
            agent_groups.iter_mut().zip(grounds.of_groups.clone()).zip(scripts).enumerate()
        {
            let (first_actor, group) = (cast.actors.len(), &scene.groups[index]);
            let Some(agents) = agents else {
                setups.push(GroupSetup::default());
                continue;
            };
            let mut seeds = Random::new(!agents.seed);
            let mut movers = Vec::new();
            for (slot, person) in agents.people.iter_mut().enumerate() {
                if let Some(point) = group.face.filter(|_| person.ground_speed.is_none()) {
                    person.start.facing =
                        (point.place - person.start.place.xz()).normalize_or(person.start.facing);
                }
                if script.is_some() || person.ground_speed.is_some() {
                    movers.push((slot, seeds.bits()));
                } else {
                    cast.bystanders.push(standing(&(person.start.place, person.radius)));
                }
            }
            // Those who start near each other are stepped one after another, and so find their neighbours in the cache.
            if group.from.is_none() {
                let row = 30.0 * agents.radius();
                movers.sort_by_cached_key(|&(slot, _)| {
                    (
                        (agents.people[slot].start.place.z / row).floor() as i64,
                        agents.people[slot].start.place.x as i64,
                    )
                });
            }
            let is_uneven =
                ground.mesh.as_ref().is_some_and(|mesh| !mesh.polygons.iter().all(|own| own.is_level_around));
            let (group_index, pauses) = (index as u32, agents.pause.is_some());
            for &(slot, seed) in &movers {
                let person = agents.people[slot];
                let Person { start, radius, stride, ground_speed, .. } = person;
                agents.people[slot].agent_index =
                    Some(script.as_ref().map_or(cast.wanderers.len(), |_| cast.actors.len()) as u32);
                if let Some(script) = &script {
                    let params = ActorParameters { group: group_index, radius, stride, seed, pauses };
                    let actor = Actor::new(
                        &params,
                        &start,
                        agents.first_role(&person),
                        ground_speed.is_some(),
                        &ground,
                        script,
                        &routes.fields,
                    );
                    cast.actors.push((params, actor));
                    continue;
                }
                let (preferred_speed, can_rest) =
                    (ground_speed.unwrap_or(0.0), pauses || is_uneven && agents.idle.is_some());
                let params =
                    AgentParameters { group: group_index, radius, preferred_speed, pauses, can_rest };
                let mut agent = Agent::new(&start, preferred_speed, seed);
                let wandering =
                    ground.around(&params).map(|around| Wandering::new(&mut agent, &start, &around));
                cast.wanderers.extend(wandering.map(|wandering| (params, (agent, wandering))));
            }
            ground.outline.take_if(|_| movers.is_empty());
            warnings.extend(unused_keys(index, group, agents));
            setups.push(GroupSetup {
                ground,
                script: script.map(|script| (script, first_actor..cast.actors.len())),
            });
        }
        let bounds: &[Rect] =
            if cast.actors.is_empty() && cast.wanderers.is_empty() { &[] } else { &grounds.bounds };
        let shown = setups.iter().map(|_| ShownActors::default()).collect();
        let simulation = CrowdSimulation::new(setups, routes.fields, cast, bounds);
        Self { agent_groups, simulation, grounds, shown, step_fraction: 0.0, keyed_step: None }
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

    /// Moves the agents to where they are at a time. `crowds` starts with those of the groups.
    pub(super) fn seek(&mut self, time: f32, crowds: &mut [Crowd]) -> Result<()> {
        if self.agent_groups.iter().all(Option::is_none) {
            return Ok(());
        }
        limits::check_seconds(time.abs())?;
        self.step_fraction = self.simulation.seek(time);
        let (simulation, step) = (&self.simulation, self.simulation.step);
        let keyed_step = self.keyed_step.replace(step);
        for (group, (agents, crowd)) in self.agent_groups.iter().zip(crowds).enumerate() {
            let Some(agents) = agents else { continue };
            let (setup, shown) = (&simulation.groups[group], &mut self.shown[group]);
            let old = crowd.walkers.as_ref().map(|walkers| walkers.steps.clone());
            if keyed_step.is_none() {
                agents.stand(crowd, setup.ground.mesh.as_deref())?;
                shown.roles = vec![None; setup.script.as_ref().map_or(0, |_| agents.people.len())];
            }
            if setup.script.is_none() && setup.ground.outline.is_none() {
                continue;
            }
            if keyed_step != Some(step) {
                shown.fading = (0..shown.roles.len() as u32).collect();
            }
            shown.fading.retain(|&slot| {
                let actor = simulation.actor(agents.people[slot as usize].agent_index.unwrap_or(0) as usize);
                agents.show_actor(
                    crowd,
                    slot,
                    actor,
                    (step, self.step_fraction),
                    &mut shown.roles[slot as usize],
                )
            });
            let keys = |next: usize| keys(simulation, group, agents, next);
            let steps = match (old, keyed_step) {
                (Some(same), Some(keyed)) if keyed == step => same,
                (Some([_, now]), Some(keyed)) if keyed + 1 == step => [now, keys(1)],
                _ => [keys(0), keys(1)],
            };
            crowd.set_walkers(Walkers { steps, fraction: self.step_fraction, clock: time });
        }
        Ok(())
    }

    /// The crowds must show `time`.
    pub(super) fn people(&self, crowds: &[Crowd], time: f32) -> Vec<Whereabouts> {
        let mut people = Vec::new();
        for (group, (agents, crowd)) in self.agent_groups.iter().zip(crowds).enumerate() {
            let front = Quat::from_rotation_y(crate::animation::facing(crowd.model()).to_radians()) * Vec3::Z;
            people.extend(crowd.slots().map(|slot| {
                let (position, facing) = match agents.as_ref().map(|agents| &agents.people[slot as usize]) {
                    Some(&Person { agent_index: Some(index), .. }) => {
                        let [from, to] = self.simulation.agent(group, index as usize);
                        let place = |own: &Agent| Vec3::new(own.place.x, own.height, own.place.y);
                        (
                            place(from) + (place(to) - place(from)) * self.step_fraction,
                            from.facing.lerp(to.facing, self.step_fraction),
                        )
                    }
                    Some(person) => (person.start.place, person.start.facing),
                    None => (
                        crowd.placement(slot).translation.into(),
                        crowd.placement(slot).transform_vector3(front).xz(),
                    ),
                };
                let is_gait =
                    |clip: usize| agents.as_ref().is_some_and(|agents| agents.gaits[clip].is_some());
                let playhead =
                    crowd.playback_at(slot).strongest(time, |clip| if is_gait(clip) { 3.0 } else { 1.0 });
                let (clip, clips) = (playhead.clip(), crowd.model().clips());
                let clip_time = clip.map_or(0.0, |clip| {
                    playhead.after(clips[clip].start_time).time(time, clips[clip].duration()).max(0.0)
                });
                let present = crowd.is_present(slot);
                Whereabouts {
                    group,
                    position,
                    heading: facing.x.atan2(facing.y).to_degrees(),
                    clip,
                    clip_time,
                    present,
                }
            }));
        }
        people
    }
}

/// Returns a group's keys at the current step, or with a `next` of 1 at the one after it.
fn keys(simulation: &CrowdSimulation, group: usize, agents: &AgentGroup, next: usize) -> Arc<WalkKeys> {
    let GroupSetup { ground, script } = &simulation.groups[group];
    let mesh = ground.mesh.as_deref();
    let key = |person: &Person| match (person.agent_index.map(|index| index as usize), script) {
        (Some(index), Some(_)) => {
            agents.actor_key(person, simulation.actor(index)[next], simulation.step + next, mesh)
        }
        (Some(index), None) => {
            agents.key(person, simulation.agent(group, index)[next], person.own_gait(), mesh)
        }
        (None, _) => WalkKey::zeroed(),
    };
    Arc::new(WalkKeys {
        generation: Generation::fresh(),
        keys: agents.people.par_iter().with_min_len(512).map(key).collect(),
    })
}
