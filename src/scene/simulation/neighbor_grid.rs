//! Neighbour queries, by a uniform grid that a counting sort rebuilds in each step.

use crate::scene::navigation::Grid;
use glam::{IVec2, Vec2};
use rayon::prelude::*;

/// What an agent perceives of another agent, or of a bystander.
#[derive(Clone, Copy, Default)]
pub(crate) struct Neighbor {
    pub place: Vec2,
    pub velocity: Vec2,
    pub radius: f32,
    pub height: f32,
}

/// Everyone, sorted by cell, so that three cells side by side are one slice.
pub(crate) struct NeighborGrid {
    grid: Grid,
    /// Where each cell starts in `neighbors`, followed by where the last one ends.
    starts: Vec<u32>,
    neighbors: Vec<Neighbor>,
    /// Each neighbour with its cell, in the order that they were given.
    unsorted: Vec<(u32, Neighbor)>,
}

impl NeighborGrid {
    /// Everyone must stay between the `corners`.
    pub fn new(corners: impl Iterator<Item = Vec2>, range: f32, count: usize) -> Self {
        let grid = Grid::around(corners, 0.0, range, 8 * count + 1024);
        Self { starts: vec![0; grid.len() + 1], neighbors: Vec::new(), unsorted: Vec::new(), grid }
    }

    pub fn rebuild(&mut self, everyone: impl IndexedParallelIterator<Item = Neighbor>) {
        everyone
            .map(|neighbor| (self.grid.index_of(neighbor.place) as u32, neighbor))
            .collect_into_vec(&mut self.unsorted);
        self.starts.fill(0);
        self.unsorted.iter().for_each(|&(cell, _)| self.starts[cell as usize] += 1);
        let mut count = 0;
        for start in &mut self.starts {
            count += *start;
            *start = count;
        }
        self.neighbors.resize(count as usize, Neighbor::default());
        for &(cell, neighbor) in &self.unsorted {
            let start = &mut self.starts[cell as usize];
            *start -= 1;
            self.neighbors[*start as usize] = neighbor;
        }
    }

    /// Returns the three by three cells around a point, which hold everyone within range of it.
    pub fn around(&self, point: Vec2) -> [&[Neighbor]; 3] {
        let center = self.grid.cell_of(point).clamp(IVec2::ONE, self.grid.size - 2);
        [-1, 0, 1].map(|row| {
            let first = self.grid.index(center + IVec2::new(-1, row));
            &self.neighbors[self.starts[first] as usize..self.starts[first + 3] as usize]
        })
    }
}
