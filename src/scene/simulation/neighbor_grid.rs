//! Neighbour queries, by spatial hashes that a counting sort rebuilds in each step. Their cost does not depend on how far
//! apart the groups are, and giants have a coarser hash of their own.

use crate::scene::ground_geometry::Rect;
use glam::Vec2;
use rayon::prelude::*;

/// An agent perceives those within this many of its radii.
pub(super) const SENSING_RANGE: f32 = 5.5;
/// Radii within this ratio of each other share a hash.
const SIZE_RATIO: f32 = 3.0;

/// What an agent perceives of another agent, or of a bystander. Nobody is there if the radius is 0.
#[derive(Clone, Copy, Default)]
pub(crate) struct Neighbor {
    pub place: Vec2,
    pub velocity: Vec2,
    pub radius: f32,
    pub height: f32,
    /// Whether it has found its place in a goal.
    pub has_settled: bool,
}

/// One size of agent. Its rows of cells are laid end to end and wrapped, so three cells side by side are one slice.
struct Level {
    max_radius: f32,
    cell: f32,
    row: u32,
    /// This is one less than the number of cells, which is a power of two.
    mask: u32,
    first_cell: u32,
}

pub(crate) struct NeighborGrid {
    origin: Vec2,
    /// These go from small agents to large ones.
    levels: Vec<Level>,
    /// Where each cell starts in `neighbors`, followed by where the last one ends. That last one has the absent.
    starts: Vec<u32>,
    neighbors: Vec<Neighbor>,
    /// Each neighbour with its cell, in the order that they were given.
    unsorted: Vec<(u32, Neighbor)>,
}

impl Level {
    fn cell_of(&self, offset: Vec2) -> u32 {
        // The bias makes truncation round down on both sides of the origin.
        let cell = (offset / self.cell + 4096.0).as_ivec2().as_uvec2();
        cell.y.wrapping_mul(self.row).wrapping_add(cell.x)
    }
}

impl NeighborGrid {
    /// Most agents should stay within `bounds`, but any may leave them.
    pub fn new(bounds: Rect, mut radii: Vec<f32>) -> Self {
        radii.par_sort_unstable_by(f32::total_cmp);
        let (mut levels, mut first_cell, mut rest) = (Vec::new(), 0, &radii[..]);
        while let Some(&least) = rest.first() {
            let (own, larger) = rest.split_at(rest.partition_point(|&radius| radius <= SIZE_RATIO * least));
            let max_radius = own[own.len() - 1];
            let mean = (own.iter().copied().map(f64::from).sum::<f64>() / own.len() as f64) as f32;
            let cell = (SENSING_RANGE * mean).max(4.0 * max_radius).max(1e-6);
            let size = bounds.size() / cell + 4.0;
            let cells =
                (size.element_product() as usize).min(4 * own.len() + 1024).next_power_of_two() as u32;
            let row = if size.element_product() <= cells as f32 {
                size.x as u32
            } else {
                (0.618 * cells as f32).sqrt() as u32 | 1
            };
            levels.push(Level { max_radius, cell, row, mask: cells - 1, first_cell });
            (first_cell, rest) = (first_cell + cells, larger);
        }
        let origin = if bounds.is_empty() { Vec2::ZERO } else { bounds.low };
        Self {
            origin,
            levels,
            starts: vec![0; first_cell as usize + 2],
            neighbors: Vec::new(),
            unsorted: Vec::new(),
        }
    }

    /// Returns the hashes that an agent heeds: its own, and those of larger agents, who do not give way to it.
    fn levels_from(&self, radius: f32) -> &[Level] {
        let first = self.levels.iter().position(|level| radius <= level.max_radius);
        &self.levels[first.unwrap_or(self.levels.len().saturating_sub(1))..]
    }

    pub fn rebuild(&mut self, everyone: impl IndexedParallelIterator<Item = Neighbor>) {
        let (mut unsorted, absent) = (std::mem::take(&mut self.unsorted), self.starts.len() as u32 - 2);
        let cell_of = |own: Neighbor| match self.levels_from(own.radius) {
            [level, ..] if own.radius > 0.0 => {
                level.first_cell + (level.cell_of(own.place - self.origin) & level.mask)
            }
            _ => absent,
        };
        everyone.map(|neighbor| (cell_of(neighbor), neighbor)).collect_into_vec(&mut unsorted);
        self.unsorted = unsorted;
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

    /// Visits everyone in the three by three cells around a point, which hold all who are within an agent's sensing
    /// range of it, and perhaps some who are far away.
    #[inline]
    pub fn visit(&self, point: Vec2, radius: f32, mut visit: impl FnMut(&Neighbor)) {
        for level in self.levels_from(radius) {
            let corner = level.cell_of(point - self.origin).wrapping_sub(level.row + 1);
            for row in 0..3 {
                let (mut first, mut left) = (corner.wrapping_add(row * level.row) & level.mask, 3);
                while left > 0 {
                    let count = left.min(level.mask + 1 - first);
                    let [start, end] = [first, first + count]
                        .map(|cell| self.starts[(level.first_cell + cell) as usize] as usize);
                    for neighbor in &self.neighbors[start..end] {
                        visit(neighbor);
                    }
                    (first, left) = (0, left - count);
                }
            }
        }
    }
}
