//! A group's outline: the area or the path that it keeps to, as a field of distances to its edge on the ground plane.

use super::grid::Grid;
use crate::base::math::nearest_on_segment;
use crate::scene::ground_geometry::{Route, polygon_edges};
use glam::{IVec2, Vec2};
use rayon::prelude::*;
use std::sync::Arc;

/// The limits for one outline, and for all of a scene's together.
const MAX_CELLS: usize = 3_000_000;
const MAX_TOTAL_CELLS: usize = 72_000_000;
/// In agent radii: the side of a cell, and how far the grid reaches beyond the region.
const CELL_SIZE: f32 = 0.75;
const MARGIN: f32 = 8.0;
const MAX_JUNCTIONS: usize = 64;

/// Where a group may go.
#[derive(Clone, PartialEq)]
pub(crate) enum Region {
    Areas(Vec<Vec<Vec2>>),
    Path(Route),
}

pub(crate) struct Outline {
    pub region: Region,
    pub grid: Grid,
    /// A path widens where another crosses it, so that people can get round each other. Each has its centre and radius.
    junctions: Vec<(Vec2, f32)>,
    /// The distance from each cell's centre to the edge, which is negative outside it.
    clearances: Vec<f32>,
}

impl Region {
    fn grid(&self, radius: f32, max_cells: usize) -> Grid {
        let (points, margin) = match self {
            Self::Areas(polygons) => (polygons.concat(), 0.0),
            Self::Path(route) => (route.points.clone(), route.half_width),
        };
        Grid::around(points.into_iter(), margin + MARGIN * radius, CELL_SIZE * radius, max_cells)
    }
}

/// Builds an outline for each region and agent radius. Equal ones share it, and all get coarser if together they are too
/// large.
pub(crate) fn build_outlines(requests: &[Option<(Region, f32)>]) -> Vec<Option<Arc<Outline>>> {
    let mut distinct: Vec<&(Region, f32)> = Vec::new();
    for request in requests.iter().flatten() {
        if !distinct.contains(&request) {
            distinct.push(request);
        }
    }
    let mut grids: Vec<Grid> =
        distinct.iter().map(|(region, radius)| region.grid(*radius, MAX_CELLS)).collect();
    let excess = grids.iter().map(|grid| grid.len() as f64).sum::<f64>() / MAX_TOTAL_CELLS as f64;
    if excess > 1.0 {
        for (grid, (region, radius)) in grids.iter_mut().zip(&distinct) {
            *grid = region.grid(*radius, (grid.len() as f64 / excess).ceil() as usize);
        }
    }
    let paths = || {
        distinct.iter().filter_map(|own| if let Region::Path(route) = &own.0 { Some(route) } else { None })
    };
    let build = |((region, radius), grid): (&&(Region, f32), Grid)| {
        let (mut inside, mut junctions) = (vec![false; grid.len()], Vec::new());
        match region {
            Region::Areas(polygons) => {
                polygons.iter().for_each(|corners| fill_polygon(&grid, corners, &mut inside))
            }
            Region::Path(route) => {
                fill_path(&grid, route, route.half_width + 1.3 * radius + grid.cell, &mut inside);
                for other in paths().filter(|&other| other != route) {
                    let range = route.half_width + other.half_width + MARGIN * radius;
                    junctions.extend(route.crossings(other).into_iter().map(|center| (center, range)));
                }
                junctions.truncate(MAX_JUNCTIONS);
                junctions.iter().for_each(|&(center, range)| fill_disc(&grid, center, range, &mut inside));
            }
        }
        Arc::new(Outline {
            region: region.clone(),
            junctions,
            grid,
            clearances: distance_transform(&grid, |cell| inside[cell]),
        })
    };
    let built: Vec<Arc<Outline>> = distinct.par_iter().zip(grids).map(build).collect();
    let of_request = |request: &Option<(Region, f32)>| {
        Some(Arc::clone(&built[distinct.iter().position(|&other| Some(other) == request.as_ref())?]))
    };
    requests.iter().map(of_request).collect()
}

impl Outline {
    pub fn is_near_a_junction(&self, point: Vec2) -> bool {
        self.junctions.iter().any(|&(center, radius)| point.distance(center) < 2.0 * radius)
    }

    /// Returns the cells that lie within it.
    pub fn cells(&self) -> impl Iterator<Item = u32> {
        (0..).zip(&self.clearances).filter(|(_, clearance)| **clearance >= 0.0).map(|(cell, _)| cell)
    }

    /// Returns about a thousand points that are spread evenly over it.
    pub fn samples(&self) -> Vec<Vec2> {
        let cells: Vec<u32> = self.cells().collect();
        // Steps of the golden ratio do not fall in step with the rows.
        let sample = |index: u16| {
            cells.get(((f64::from(index) * 0.618_033_988_75).fract() * cells.len() as f64) as usize)
        };
        (0..1024).filter_map(sample).map(|&cell| self.grid.center(self.grid.cell_at(cell as usize))).collect()
    }

    /// Returns the distance to its edge.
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

    /// Returns how far an agent can go in a straight line, by sphere tracing. It may start too near the edge, provided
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
}

fn fill_polygon(grid: &Grid, corners: &[Vec2], inside: &mut [bool]) {
    for (row, cells) in (0..).zip(inside.chunks_mut(grid.size.x as usize)) {
        let z = grid.center(IVec2::new(0, row)).y;
        let crossed = polygon_edges(corners).filter(|[from, to]| (from.y < z) != (to.y < z));
        let mut crossings: Vec<f32> =
            crossed.map(|[from, to]| from.x + (to.x - from.x) * (z - from.y) / (to.y - from.y)).collect();
        crossings.sort_by(f32::total_cmp);
        for (column, cell) in (0..).zip(cells).take_while(|_| !crossings.is_empty()) {
            *cell |= crossings.partition_point(|&x| x < grid.center(IVec2::new(column, row)).x) % 2 == 1;
        }
    }
}

fn fill_disc(grid: &Grid, center: Vec2, radius: f32, inside: &mut [bool]) {
    for cell in grid.cells_over(center - radius, center + radius) {
        inside[grid.index(cell)] |= grid.center(cell).distance(center) <= radius;
    }
}

/// Each segment is taken in short lengths, since the box around a long slanting one is mostly empty.
fn fill_path(grid: &Grid, route: &Route, margin: f32, inside: &mut [bool]) {
    for pair in route.points.windows(2) {
        let lengths = (pair[0].distance(pair[1]) / (2.0 * margin)).ceil();
        for length in 0..lengths as u32 {
            let [from, to] = [length, length + 1].map(|end| pair[0].lerp(pair[1], end as f32 / lengths));
            for cell in grid.cells_over(from.min(to) - margin, from.max(to) + margin) {
                let (own, center) = (&mut inside[grid.index(cell)], grid.center(cell));
                *own = *own || center.distance(nearest_on_segment(center, [pair[0], pair[1]])) <= margin;
            }
        }
    }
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
