//! The crowd simulation. It takes fixed steps from time 0, so its state depends on the time alone, and it keeps
//! checkpoints for scrubbing.

mod neighbor_grid;
mod steering;

use super::navigation::{Grid, HeightField};
use glam::Vec2;
pub(super) use neighbor_grid::Neighbor;
use neighbor_grid::NeighborGrid;
use rayon::prelude::*;
use std::sync::Arc;
pub(super) use steering::{Agent, AgentParameters};
use steering::{SENSING_RANGE, STEPS_PER_SECOND};

/// When the checkpoints outgrow this, every other one is dropped.
const CHECKPOINT_BYTES: usize = 128 << 20;
const AGENTS_PER_TASK: usize = 512;

pub(super) struct CrowdSimulation {
    /// The height field of each group that walks.
    pub height_fields: Vec<Option<Arc<HeightField>>>,
    parameters: Vec<AgentParameters>,
    bystanders: Vec<Neighbor>,
    neighbors: NeighborGrid,
    pub step: usize,
    /// The agents at `step`, and at the step after it.
    current: Vec<Agent>,
    next: Vec<Agent>,
    /// The agents at every `interval` steps so far.
    checkpoints: Vec<Vec<Agent>>,
    interval: usize,
}

impl CrowdSimulation {
    pub fn new(
        height_fields: Vec<Option<Arc<HeightField>>>,
        agents: Vec<(AgentParameters, Agent)>,
        mut bystanders: Vec<Neighbor>,
    ) -> Self {
        let (parameters, current): (Vec<AgentParameters>, Vec<Agent>) = agents.into_iter().unzip();
        let mut groups: Vec<usize> = parameters.iter().map(|one| one.group).collect();
        groups.dedup();
        let grids: Vec<_> =
            groups.iter().filter_map(|&group| Some(height_fields[group].as_ref()?.grid)).collect();
        let covers =
            |grid: &Grid, point: Vec2| point.cmpgt(grid.corner).all() && point.cmplt(grid.far_corner()).all();
        bystanders.retain(|one| grids.iter().any(|grid| covers(grid, one.place)));
        let radii = parameters.iter().map(|one| one.radius).chain(bystanders.iter().map(|one| one.radius));
        let (sum, largest) =
            radii.clone().fold((0.0, 0.0f32), |(sum, largest), radius| (sum + radius, largest.max(radius)));
        let range = (SENSING_RANGE * sum / radii.count().max(1) as f32).max(4.0 * largest);
        let corners = grids.iter().flat_map(|grid| [grid.corner, grid.far_corner()]);
        let mut simulation = Self {
            neighbors: NeighborGrid::new(corners, range, parameters.len() + bystanders.len()),
            checkpoints: vec![current.clone()],
            next: Vec::new(),
            step: 0,
            interval: STEPS_PER_SECOND as usize,
            height_fields,
            parameters,
            bystanders,
            current,
        };
        simulation.compute_next();
        simulation
    }

    /// Simulates up to a time, and returns the fraction of the way that it lies from that step to the next.
    pub fn seek(&mut self, time: f32) -> f32 {
        let steps = time.max(0.0) * STEPS_PER_SECOND;
        let wanted = if self.current.is_empty() { 0 } else { steps as usize };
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

    /// Returns an agent at the steps before and after the time that was sought.
    pub fn agent(&self, index: usize) -> [&Agent; 2] {
        [&self.current[index], &self.next[index]]
    }

    fn save_checkpoint(&mut self) {
        if self.step == self.checkpoints.len() * self.interval {
            self.checkpoints.push(self.current.clone());
        }
        if self.checkpoints.len() > 2
            && self.checkpoints.len() * size_of_val(&self.current[..]) > CHECKPOINT_BYTES
        {
            self.checkpoints = std::mem::take(&mut self.checkpoints).into_iter().step_by(2).collect();
            self.interval *= 2;
        }
    }

    /// Each agent sees the others as they are in `current`, so the order of threads cannot matter.
    fn compute_next(&mut self) {
        let all = self.current.par_iter().zip(&self.parameters).with_min_len(8 * AGENTS_PER_TASK);
        let seen = all.map(|(agent, parameters)| agent.as_neighbor(parameters));
        self.neighbors.rebuild(seen.chain(self.bystanders.par_iter().copied()));
        let step = |(agent, parameters): (&Agent, &AgentParameters)| {
            let mut agent = *agent;
            if let Some(floor) = &self.height_fields[parameters.group] {
                agent.step(parameters, floor, &self.neighbors);
            }
            agent
        };
        let all = self.current.par_iter().zip(&self.parameters);
        all.with_min_len(AGENTS_PER_TASK).map(step).collect_into_vec(&mut self.next);
    }
}
