//! The walkable height field of one agent group: a grid of floor heights, and of distances to the nearest wall or edge.
//! It has one floor for each cell, and is not a navmesh.

use super::collision_mesh::CollisionMesh;
use super::grid::Grid;
use super::walkable_surfaces::{AgentSize, walkable_heights};
use crate::scene::description::at_key;
use crate::scene::ground_geometry::{Route, distance_to_segment, polygon_edges};
use crate::{Crowd, Result};
use glam::{IVec2, Vec2};
use std::sync::Arc;

/// The limits for one height field, and for all of a scene's together.
const MAX_CELLS: usize = 3_000_000;
const MAX_TOTAL_CELLS: usize = 72_000_000;
/// In agent radii.
const CELL_SIZE: f32 = 0.75;
/// The grid reaches this many agent radii beyond the region, to find which surfaces are connected.
const MARGIN: f32 = 8.0;

/// Where a group may go.
#[derive(Clone, PartialEq)]
pub(crate) enum Region {
    Area(Vec<Vec2>),
    Path(Route),
}

pub(crate) struct HeightField {
    pub region: Region,
    pub grid: Grid,
    /// Whether the set has nothing under most of the region, so that a level floor was assumed.
    pub is_off_the_set: bool,
    /// The floor's height in each cell where an agent can stand.
    heights: Vec<Option<f32>>,
    /// The distance from each cell's centre to the nearest wall or edge.
    clearances: Vec<f32>,
    mesh: Arc<CollisionMesh>,
    step: f32,
}

/// Everything that a height field depends on, besides the set.
#[derive(PartialEq)]
pub(crate) struct HeightFieldRequest {
    pub region: Region,
    pub radius: f32,
    pub agent_size: AgentSize,
    /// The height that the floor should be near, where the set has several.
    pub preferred_height: Option<f32>,
}

impl HeightFieldRequest {
    fn grid(&self, max_cells: usize) -> Grid {
        let (points, margin) = match &self.region {
            Region::Area(corners) => (corners, 0.0),
            Region::Path(route) => (&route.points, route.half_width),
        };
        Grid::around(
            points.iter().copied(),
            margin + MARGIN * self.radius,
            CELL_SIZE * self.radius,
            max_cells,
        )
    }
}

/// Builds a height field for each request. Equal requests share one, and all get coarser if together they are too
/// large.
pub(crate) fn build_height_fields(
    requests: &[Option<HeightFieldRequest>],
    set: &[Crowd],
) -> Result<Vec<Option<Arc<HeightField>>>> {
    let mut distinct: Vec<&HeightFieldRequest> = Vec::new();
    for request in requests.iter().flatten() {
        if !distinct.contains(&request) {
            distinct.push(request);
        }
    }
    let mut grids: Vec<Grid> = distinct.iter().map(|request| request.grid(MAX_CELLS)).collect();
    let excess = grids.iter().map(|grid| grid.len() as f64).sum::<f64>() / MAX_TOTAL_CELLS as f64;
    if excess > 1.0 {
        for (grid, request) in grids.iter_mut().zip(&distinct) {
            *grid = request.grid((grid.len() as f64 / excess).ceil() as usize);
        }
    }
    let mesh = Arc::new(at_key("set", CollisionMesh::under_grids(set, &grids))?);
    let build = |(request, grid): (&&HeightFieldRequest, Grid)| {
        Arc::new(HeightField::new(request, grid, &mesh, !set.is_empty()))
    };
    let built: Vec<Arc<HeightField>> = distinct.iter().zip(grids).map(build).collect();
    let of_request = |request: &Option<HeightFieldRequest>| {
        Some(Arc::clone(&built[distinct.iter().position(|&other| Some(other) == request.as_ref())?]))
    };
    Ok(requests.iter().map(of_request).collect())
}

impl HeightField {
    fn new(request: &HeightFieldRequest, grid: Grid, mesh: &Arc<CollisionMesh>, has_set: bool) -> Self {
        let HeightFieldRequest { radius, agent_size, preferred_height, .. } = *request;
        let region = request.region.clone();
        let wanted = match &region {
            Region::Area(corners) => polygon_mask(&grid, corners),
            Region::Path(route) => path_mask(&grid, route, route.half_width + 1.3 * radius + grid.cell),
        };
        let step = agent_size.step.max(grid.cell);
        let (heights, is_off_the_set) = if mesh.is_empty() {
            (
                wanted
                    .iter()
                    .map(|&is_wanted| is_wanted.then_some(preferred_height.unwrap_or(0.0)))
                    .collect(),
                has_set,
            )
        } else {
            walkable_heights(mesh, &grid, &wanted, AgentSize { step, ..agent_size }, preferred_height)
        };
        let is_free = |cell: usize| {
            let is_cliff = |height: f32| {
                grid.neighbors(cell)
                    .any(|other| heights[other].is_some_and(|next| (next - height).abs() > step))
            };
            heights[cell].is_some_and(|height| !is_cliff(height))
        };
        let clearances = distance_transform(&grid, is_free);
        Self { region, grid, is_off_the_set, heights, clearances, mesh: Arc::clone(mesh), step }
    }

    pub fn free_cells(&self, radius: f32) -> Vec<u32> {
        (0..)
            .zip(&self.clearances)
            .filter(|(_, clearance)| **clearance >= radius)
            .map(|(cell, _)| cell)
            .collect()
    }

    /// Returns the distance to the nearest wall or edge.
    pub fn clearance(&self, point: Vec2) -> f32 {
        let ([a, b, c, d], fraction) = self.bilinear_corners(point);
        let [near, far] = [a + (b - a) * fraction.x, c + (d - c) * fraction.x];
        near + (far - near) * fraction.y
    }

    /// Returns the unit direction in which the clearance grows, or zero.
    pub fn clearance_gradient(&self, point: Vec2) -> Vec2 {
        let ([a, b, c, d], _) = self.bilinear_corners(point);
        Vec2::new(b + d - a - c, c + d - a - b).normalize_or_zero()
    }

    fn bilinear_corners(&self, point: Vec2) -> ([f32; 4], Vec2) {
        let position = (point - self.grid.corner) / self.grid.cell - 0.5;
        let cell = position.as_ivec2().clamp(IVec2::ZERO, self.grid.size - 2);
        let (first, row) = (self.grid.index(cell), self.grid.size.x as usize);
        (
            [0, 1, row, row + 1].map(|step| self.clearances[first + step]),
            (position - cell.as_vec2()).clamp(Vec2::ZERO, Vec2::ONE),
        )
    }

    /// Returns how far an agent can go in a straight line, by sphere tracing. It may start too near a wall, provided
    /// that it comes no nearer.
    pub fn free_distance(&self, from: Vec2, direction: Vec2, radius: f32, max_distance: f32) -> f32 {
        let min_clearance = radius.min(0.98 * self.clearance(from));
        let mut distance = 0.0;
        while distance < max_distance {
            let spare = self.clearance(from + distance * direction) - min_clearance;
            if spare < 0.0 {
                return distance;
            }
            distance += spare.max(self.grid.cell);
        }
        max_distance
    }

    /// Returns the height of a point's cell, which is within a step of the exact height.
    pub fn cell_height(&self, point: Vec2) -> Option<f32> {
        self.heights[self.grid.index_of(point)]
    }

    /// Whether there is no set, so that the floor has one height everywhere.
    pub fn is_level(&self) -> bool {
        self.mesh.is_empty()
    }

    /// Returns the mean height from heel to toe, which takes someone up a step gradually. `ahead` is one radius long.
    pub fn height_underfoot(&self, point: Vec2, ahead: Vec2, cell_height: f32) -> f32 {
        if self.is_level() {
            return cell_height;
        }
        let height_at = |offset: f32| self.height(point + offset * ahead).unwrap_or(cell_height);
        let [heel, toe] = [height_at(-0.35), height_at(0.35)];
        if heel == toe {
            return heel;
        }
        (heel + toe + (-3..=3).map(|step| height_at(step as f32 / 11.0)).sum::<f32>()) / 9.0
    }

    pub fn height(&self, point: Vec2) -> Option<f32> {
        let cell = self.grid.index_of(point);
        let rough = self.heights[cell]?;
        let is_level =
            self.is_level() || self.grid.neighbors(cell).all(|other| self.heights[other] == Some(rough));
        Some(if is_level { rough } else { self.mesh.floor_near(point, rough, self.step).unwrap_or(rough) })
    }
}

fn polygon_mask(grid: &Grid, corners: &[Vec2]) -> Vec<bool> {
    let mut wanted = Vec::with_capacity(grid.len());
    for row in 0..grid.size.y {
        let z = grid.center(IVec2::new(0, row)).y;
        let crossed = polygon_edges(corners).filter(|[from, to]| (from.y < z) != (to.y < z));
        let mut crossings: Vec<f32> =
            crossed.map(|[from, to]| from.x + (to.x - from.x) * (z - from.y) / (to.y - from.y)).collect();
        crossings.sort_by(f32::total_cmp);
        let is_inside =
            |column: i32| crossings.partition_point(|&x| x < grid.center(IVec2::new(column, row)).x) % 2 == 1;
        wanted.extend((0..grid.size.x).map(is_inside));
    }
    wanted
}

fn path_mask(grid: &Grid, route: &Route, margin: f32) -> Vec<bool> {
    let mut wanted = vec![false; grid.len()];
    for pair in route.points.windows(2) {
        for cell in grid.cells_over(pair[0].min(pair[1]) - margin, pair[0].max(pair[1]) + margin) {
            let own = &mut wanted[grid.index(cell)];
            *own = *own || distance_to_segment(grid.center(cell), [pair[0], pair[1]]) <= margin;
        }
    }
    wanted
}

/// A two-pass chamfer distance transform. The result is negative in a cell that is not free.
fn distance_transform(grid: &Grid, is_free: impl Fn(usize) -> bool) -> Vec<f32> {
    let is_within = |cell: IVec2| cell.min_element() > 0 && cell.cmplt(grid.size - 1).all();
    let start = |cell: usize| {
        if is_within(grid.cell_at(cell)) && is_free(cell) { f32::MAX } else { -0.5 * grid.cell }
    };
    let mut all: Vec<f32> = (0..grid.len()).map(start).collect();
    let row = grid.size.x as isize;
    let diagonal = std::f32::consts::SQRT_2 * grid.cell;
    let steps = [(1, grid.cell), (row, grid.cell), (row - 1, diagonal), (row + 1, diagonal)];
    let mut relax = |cell: usize, way: isize| {
        if all[cell] > 0.0 {
            let through = steps.map(|(step, length)| all[cell.wrapping_add_signed(way * step)] + length);
            all[cell] = through.into_iter().fold(all[cell], f32::min);
        }
    };
    (0..grid.len()).for_each(|cell| relax(cell, -1));
    (0..grid.len()).rev().for_each(|cell| relax(cell, 1));
    all
}
