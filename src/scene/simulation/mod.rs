//! The crowd simulation. It takes fixed steps from time 0, so its state depends on the time alone, and it keeps
//! checkpoints for scrubbing.

mod actor;
mod agent;
mod crowding;
mod journey;
mod navigator;
mod neighbor_grid;
mod script;
mod wandering;

use super::ground_geometry::Rect;
use super::navigation::{Congestion, FlowField, NavMesh, Outline};
pub(super) use actor::{Actor, ActorParameters, Gait, Presence, Role};
pub(super) use agent::{Agent, AgentParameters, STEPS_PER_SECOND};
pub use navigator::{AgentId, AgentState, GoalId, Navigator, NavigatorOptions};
pub(super) use neighbor_grid::Neighbor;
use neighbor_grid::NeighborGrid;
use rayon::prelude::*;
use script::Admissions;
pub(super) use script::{Cue, Entrance, Orders, Script};
use std::ops::Range;
use std::sync::Arc;
use wandering::Surroundings;
pub(super) use wandering::Wandering;

/// When the checkpoints outgrow this, every other one is dropped.
const CHECKPOINT_BYTES: usize = 128 << 20;
const AGENTS_PER_TASK: usize = 512;
/// The flow fields take in where people are held up once in this many steps.
const STEPS_PER_SURVEY: usize = 30;

/// What a group walks on. With no navmesh it is level, and with no outline nobody wanders.
#[derive(Clone, Default)]
pub(super) struct Ground {
    pub outline: Option<Arc<Outline>>,
    pub mesh: Option<Arc<NavMesh>>,
    /// The group avoids these zones of the navmesh.
    pub avoided: u64,
}

#[derive(Default)]
pub(super) struct GroupSetup {
    pub ground: Ground,
    /// With a script, all its people are actors, and lie in this range.
    pub script: Option<(Script, Range<usize>)>,
}

/// Everyone who takes part, as they are at time 0.
#[derive(Default)]
pub(super) struct Cast {
    pub wanderers: Vec<(AgentParameters, (Agent, Wandering))>,
    pub actors: Vec<(ActorParameters, Actor)>,
    pub bystanders: Vec<Neighbor>,
}

/// All that changes from step to step.
#[derive(Clone, Default)]
struct State {
    wanderers: Vec<(Agent, Wandering)>,
    actors: Vec<Actor>,
    admissions: Vec<Admissions>,
    /// Each navmesh that has goals has its own.
    congestion: Vec<Arc<Congestion>>,
}

pub(super) struct CrowdSimulation {
    pub groups: Vec<GroupSetup>,
    pub fields: Vec<FlowField>,
    /// These are the navmeshes that have goals.
    meshes: Vec<Arc<NavMesh>>,
    wanderers: Vec<AgentParameters>,
    actors: Vec<ActorParameters>,
    bystanders: Vec<Neighbor>,
    neighbors: NeighborGrid,
    pub step: usize,
    /// The state at `step`, and at the step after it.
    current: State,
    next: State,
    /// The state at every `interval` steps so far.
    checkpoints: Vec<State>,
    interval: usize,
}

impl State {
    fn congestion_for(&self, field: &FlowField, meshes: &[Arc<NavMesh>]) -> &Arc<Congestion> {
        &self.congestion
            [meshes.iter().position(|mesh| Arc::ptr_eq(mesh, &field.goal.graph.mesh)).unwrap_or(0)]
    }
}

impl Ground {
    pub fn around<'a>(&'a self, params: &'a AgentParameters) -> Option<Surroundings<'a>> {
        Some(Surroundings {
            params,
            outline: self.outline.as_deref()?,
            mesh: self.mesh.as_deref(),
            avoided: self.avoided,
        })
    }
}

impl CrowdSimulation {
    /// Most of the walking happens within `bounds`.
    pub fn new(groups: Vec<GroupSetup>, fields: Vec<FlowField>, cast: Cast, bounds: &[Rect]) -> Self {
        let Cast { wanderers, actors, mut bystanders } = cast;
        bystanders.retain(|one| bounds.iter().any(|rect| rect.overlaps(Rect::around([one.place]))));
        let mut meshes: Vec<Arc<NavMesh>> = Vec::new();
        for mesh in fields.iter().map(|field| &field.goal.graph.mesh) {
            if !meshes.iter().any(|known| Arc::ptr_eq(known, mesh)) {
                meshes.push(Arc::clone(mesh));
            }
        }
        let mut current = State {
            admissions: vec![Admissions::default(); groups.len()],
            congestion: vec![Arc::default(); meshes.len()],
            ..State::default()
        };
        let (wanderer_parameters, actor_parameters): (Vec<AgentParameters>, Vec<ActorParameters>);
        (wanderer_parameters, current.wanderers) = wanderers.into_iter().unzip();
        (actor_parameters, current.actors) = actors.into_iter().unzip();
        let radii = wanderer_parameters
            .iter()
            .map(|one| one.radius)
            .chain(actor_parameters.iter().map(|one| one.radius));
        let radii = radii.chain(bystanders.iter().map(|one| one.radius)).collect();
        let mut simulation = Self {
            neighbors: NeighborGrid::new(Rect::around(bounds.iter().flat_map(Rect::corners)), radii),
            wanderers: wanderer_parameters,
            actors: actor_parameters,
            checkpoints: Vec::new(),
            next: State::default(),
            step: 0,
            interval: STEPS_PER_SECOND as usize,
            groups,
            fields,
            meshes,
            bystanders,
            current,
        };
        if !simulation.actors.is_empty() {
            simulation.find_neighbors();
            simulation.next = simulation.current.clone();
            simulation.direct_actors(0);
            std::mem::swap(&mut simulation.current, &mut simulation.next);
        }
        simulation.checkpoints.push(simulation.current.clone());
        simulation.compute_next();
        simulation
    }

    /// Simulates up to a time, and returns the fraction of the way that it lies from that step to the next.
    pub fn seek(&mut self, time: f32) -> f32 {
        let steps = time.max(0.0) * STEPS_PER_SECOND;
        let wanted = if self.wanderers.is_empty() && self.actors.is_empty() { 0 } else { steps as usize };
        let checkpoint = (wanted / self.interval).min(self.checkpoints.len() - 1);
        if wanted < self.step || checkpoint * self.interval > self.step + 1 {
            self.step = checkpoint * self.interval;
            self.current.clone_from(&self.checkpoints[checkpoint]);
            self.compute_next();
        }
        while self.step < wanted {
            std::mem::swap(&mut self.current, &mut self.next);
            self.step += 1;
            self.save_checkpoint();
            self.compute_next();
        }
        steps.fract()
    }

    /// Returns one of a group's agents at the steps before and after the time that was sought.
    #[inline]
    pub fn agent(&self, group: usize, index: usize) -> [&Agent; 2] {
        let is_actor = self.groups[group].script.is_some();
        [&self.current, &self.next]
            .map(|state| if is_actor { &state.actors[index].agent } else { &state.wanderers[index].0 })
    }

    pub fn actor(&self, index: usize) -> [&Actor; 2] {
        [&self.current.actors[index], &self.next.actors[index]]
    }

    fn save_checkpoint(&mut self) {
        if self.step == self.checkpoints.len() * self.interval {
            self.checkpoints.push(self.current.clone());
        }
        let bytes = size_of_val(&self.current.wanderers[..]) + size_of_val(&self.current.actors[..]);
        if self.checkpoints.len() > 2 && self.checkpoints.len() * bytes > CHECKPOINT_BYTES {
            self.checkpoints = std::mem::take(&mut self.checkpoints).into_iter().step_by(2).collect();
            self.interval *= 2;
        }
    }

    fn find_neighbors(&mut self) {
        let wanderers = self
            .current
            .wanderers
            .par_iter()
            .zip(&self.wanderers)
            .map(|(own, params)| own.0.as_neighbor(params.radius));
        let actors =
            self.current.actors.par_iter().zip(&self.actors).map(|(own, params)| own.as_neighbor(params));
        self.neighbors.rebuild(
            wanderers
                .chain(actors)
                .chain(self.bystanders.par_iter().copied())
                .with_min_len(8 * AGENTS_PER_TASK),
        );
    }

    /// Each agent sees the others as they are in `current`, so the order of threads cannot matter.
    fn compute_next(&mut self) {
        self.find_neighbors();
        let mut is_used = vec![false; self.fields.len()];
        if self.fields.iter().any(|field| !field.follows(self.current.congestion_for(field, &self.meshes))) {
            let present = self.current.actors.iter().filter(|actor| actor.presence == Presence::Present);
            present.filter_map(Actor::field).for_each(|field| is_used[field] = true);
        }
        let used =
            self.fields.iter_mut().zip(is_used).filter_map(|(field, is_used)| is_used.then_some(field));
        Vec::from_iter(used)
            .into_par_iter()
            .for_each(|field| field.follow(self.current.congestion_for(field, &self.meshes)));

        let wander = |(&(mut agent, mut wandering), params): (&(Agent, Wandering), &AgentParameters)| {
            if let Some(around) = self.groups[params.group as usize].ground.around(params) {
                wandering.step(&mut agent, &around, &self.neighbors);
            }
            (agent, wandering)
        };
        let all = self.current.wanderers.par_iter().zip(&self.wanderers);
        all.with_min_len(AGENTS_PER_TASK).map(wander).collect_into_vec(&mut self.next.wanderers);
        let act = |(index, (&(mut actor), params)): (usize, (&Actor, &ActorParameters))| {
            if let GroupSetup { ground, script: Some((script, _)) } = &self.groups[params.group as usize] {
                actor.step([self.step, index], params, (ground, script), &self.fields, &self.neighbors);
            }
            actor
        };
        let all = self.current.actors.par_iter().zip(&self.actors).enumerate();
        all.with_min_len(AGENTS_PER_TASK).map(act).collect_into_vec(&mut self.next.actors);
        self.next.admissions.clone_from(&self.current.admissions);
        self.next.congestion.clone_from(&self.current.congestion);
        self.direct_actors(self.step + 1);
    }

    /// Gives the actors in `next`, which is at this step, their cues and their entrances, and surveys their queues.
    fn direct_actors(&mut self, step: usize) {
        let State { actors, admissions, congestion, .. } = &mut self.next;
        for (group, admissions) in self.groups.iter().zip(admissions) {
            let Some((script, range)) = &group.script else { continue };
            let (actors, params) = (&mut actors[range.clone()], &self.actors[range.clone()]);
            let time = step as f32 / STEPS_PER_SECOND;
            if script.cues.first().is_some_and(|cue| cue.time <= time + 1.0) {
                let all = actors.par_iter_mut().zip(params).with_min_len(8 * AGENTS_PER_TASK);
                all.for_each(|(actor, params)| actor.listen(step as u32, params, script));
            }
            let first = admissions.entered;
            for (index, place) in
                (first..).zip(admissions.admit(script, time, |index| params[index].radius, &self.neighbors))
            {
                if let Some(field) = actors[index].field().map(|field| &mut self.fields[field]) {
                    field.follow(self.current.congestion_for(field, &self.meshes));
                }
                actors[index].presence = Presence::Present;
                actors[index].appear(&place, &params[index], script, &self.fields);
            }
        }
        for (mesh, congestion) in
            self.meshes.iter().zip(congestion).filter(|_| step.is_multiple_of(STEPS_PER_SURVEY))
        {
            let is_on_it = |params: &ActorParameters| {
                self.groups[params.group as usize]
                    .ground
                    .mesh
                    .as_ref()
                    .is_some_and(|own| Arc::ptr_eq(own, mesh))
            };
            let walkers = actors.iter().zip(&self.actors).filter(|(_, params)| is_on_it(params));
            *congestion = Arc::new(Congestion::new(mesh, walkers.filter_map(|(own, _)| own.progress())));
        }
    }
}
