//! The spawner, which finds start positions a body's width apart by rejection sampling in an outline.

use super::ground_geometry::heading_direction;
use super::navigation::{Floor, NavMesh, OFF_MESH, Outline, Region};
use crate::base::point_grid::PointGrid;
use crate::base::random::Random;
use glam::{Vec2, Vec3, Vec3Swizzles};

/// A region counts as full when this many attempts in a row find no room.
const MAX_ATTEMPTS: usize = 3000;
/// The first attempts for each person ask for this multiple of a body's width, which spreads a sparse crowd evenly.
const PREFERRED_SPACING: f32 = 1.5;
const PREFERRED_SPACING_ATTEMPTS: usize = 12;
/// Someone this many radii above another is not in their way.
pub(super) const VERTICAL_CLEARANCE: f32 = 5.0;

#[derive(Clone, Copy)]
pub(crate) struct SpawnPoint {
    pub place: Vec3,
    pub facing: Vec2,
    /// For an agent on a path, the distance along it. `lane` is the offset to its side.
    pub along: f32,
    pub lane: f32,
    /// This is its polygon of the navmesh, if it is on one.
    pub polygon: u32,
}

impl Default for SpawnPoint {
    fn default() -> Self {
        Self { place: Vec3::ZERO, facing: Vec2::Y, along: 0.0, lane: 0.0, polygon: OFF_MESH }
    }
}

/// A spatial hash of the position and radius of everyone who has been placed so far.
pub(super) struct OccupancyGrid(PointGrid<(Vec3, f32)>);

impl OccupancyGrid {
    pub fn new(largest_radius: f32, count: usize) -> Self {
        Self(PointGrid::new(2.0 * PREFERRED_SPACING * largest_radius, count))
    }

    pub fn add(&mut self, place: Vec3, radius: f32) {
        self.0.add(place.xz(), (place, radius));
    }

    fn has_room(&self, place: Vec3, radius: f32, spacing: f32) -> bool {
        self.0.near(place.xz()).all(|(other, own)| {
            other.xz().distance(place.xz()) >= spacing * (radius + own)
                || (other.y - place.y).abs() > VERTICAL_CLEARANCE * radius
        })
    }
}

pub(super) struct Spawner<'a> {
    outline: &'a Outline,
    /// Without these, the floor is level at `height`.
    on_mesh: Option<(&'a NavMesh, &'a Floor)>,
    height: f32,
    cells: Vec<u32>,
    random: Random,
}

impl<'a> Spawner<'a> {
    pub fn new(
        outline: &'a Outline,
        on_mesh: Option<(&'a NavMesh, &'a Floor)>,
        height: f32,
        seed: u64,
    ) -> Self {
        Self { cells: outline.cells().collect(), outline, on_mesh, height, random: Random::new(seed) }
    }

    /// Moves a candidate to a point of the floor, if there is one there.
    fn on_floor(&self, candidate: SpawnPoint, point: Vec2) -> Option<SpawnPoint> {
        let fraction = if let Region::Path(route) = &self.outline.region {
            candidate.along / route.length()
        } else {
            0.0
        };
        let (polygon, height) = self
            .on_mesh
            .map_or(Some((OFF_MESH, self.height)), |(mesh, floor)| floor.at(mesh, point, fraction))?;
        Some(SpawnPoint { place: Vec3::new(point.x, height, point.y), polygon, ..candidate })
    }

    pub fn at_origin(&self) -> Option<SpawnPoint> {
        self.on_floor(SpawnPoint::default(), Vec2::ZERO)
    }

    /// Finds up to this many points on the floor, which may lie near each other.
    pub fn entry_places(&mut self, count: usize) -> Vec<SpawnPoint> {
        let place = |_| {
            let candidate = self.sample()?;
            self.on_floor(candidate, candidate.place.xz())
        };
        (0..MAX_ATTEMPTS + 16 * count).filter_map(place).take(count).collect()
    }

    /// Chooses how many people stand together in the next ring.
    pub fn ring_size(&mut self, max: usize) -> usize {
        if max < 2 { 1 } else { 2 + self.random.below(max - 1) }
    }

    /// Finds room for one person, or for several in a ring, facing each other.
    pub fn spawn(&mut self, radii: &[f32], occupancy: &mut OccupancyGrid) -> Option<Vec<SpawnPoint>> {
        let widest = radii.iter().copied().fold(0.0, f32::max);
        let angle_step = 360.0 / radii.len() as f32;
        let ring_radius =
            if radii.len() < 2 { 0.0 } else { 1.7 * widest / (angle_step / 2.0).to_radians().sin() };
        for attempt in 0..MAX_ATTEMPTS {
            let center = self.sample()?;
            let spacing = if attempt < PREFERRED_SPACING_ATTEMPTS { PREFERRED_SPACING } else { 1.0 };
            let turn = 360.0 * self.random.unit();
            let start_of = |(index, &radius): (usize, &f32)| {
                let facing = if radii.len() < 2 {
                    center.facing
                } else {
                    heading_direction(turn + angle_step * index as f32)
                };
                let point = center.place.xz() - ring_radius * facing;
                let start = Some(point).filter(|&point| self.outline.clearance(point) >= radius);
                let start = self.on_floor(SpawnPoint { facing, ..center }, start?)?;
                occupancy.has_room(start.place, radius, spacing).then_some(start)
            };
            if let Some(starts) = radii.iter().enumerate().map(start_of).collect::<Option<Vec<SpawnPoint>>>()
            {
                starts.iter().zip(radii).for_each(|(start, &radius)| occupancy.add(start.place, radius));
                return Some(starts);
            }
        }
        None
    }

    /// Draws a random candidate in the region, at a height of 0.
    fn sample(&mut self) -> Option<SpawnPoint> {
        let (grid, random) = (&self.outline.grid, &mut self.random);
        let on_ground = |point: Vec2| Vec3::new(point.x, 0.0, point.y);
        match &self.outline.region {
            Region::Path(route) => {
                let (along, lane) =
                    (random.unit() * route.length(), (2.0 * random.unit() - 1.0) * route.half_width);
                let place = on_ground(route.point_at(along, lane));
                Some(SpawnPoint {
                    place,
                    facing: route.direction_at(along),
                    along,
                    lane,
                    ..SpawnPoint::default()
                })
            }
            Region::Areas(_) => {
                let cell = *self.cells.get(random.below(self.cells.len().max(1)))?;
                let point = grid.center(grid.cell_at(cell as usize))
                    + grid.cell * (Vec2::new(random.unit(), random.unit()) - 0.5);
                let facing = heading_direction(360.0 * random.unit());
                Some(SpawnPoint { place: on_ground(point), facing, ..SpawnPoint::default() })
            }
        }
    }
}
