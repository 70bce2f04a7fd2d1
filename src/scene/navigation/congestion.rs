//! Where people are held up. Slow walkers who stand together are a queue, and a way toward its head costs the wait for
//! everyone whom it passes. So those at the back take another door first, and walking round the queue gains nothing.

use super::navmesh::NavMesh;
use super::stitching::OFF_MESH;
use crate::base::math::nearest_on_segment;
use glam::{Vec2, Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

/// Someone with more than this pace is only dodging.
const MAX_PACE: f32 = 0.6;
/// A queue that does not move counts as moving at this pace.
const MIN_PACE: f32 = 0.03;
/// Walkers in neighbouring cells of this many radii are in one queue, if there are enough of them.
const CELL: f32 = 4.0;
const MIN_WALKERS: usize = 6;
/// A polygon heeds this many of its longest queues.
const MAX_QUEUES: usize = 4;
/// A queue is divided by the distance from its head into this many rings, which hold equally many walkers.
const RINGS: usize = 4;

/// Someone who is on their way to a goal.
#[derive(Clone, Copy)]
pub(crate) struct Progress {
    pub field: u32,
    pub polygon: u32,
    pub place: Vec3,
    /// This is their recent progress, as a fraction of what they would make alone.
    pub pace: f32,
    /// This is the cost of the rest of their way.
    pub remaining: f32,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Queue {
    head: Vec2,
    /// These are the distances from its head at which its rings end.
    rings: [f32; RINGS],
    /// The last one could walk this far in the time that they wait.
    delay: f32,
}

#[derive(Clone, Default, PartialEq)]
pub(crate) struct Congestion(FxHashMap<u32, Vec<Queue>>);

impl Congestion {
    pub fn new(mesh: &NavMesh, walkers: impl Iterator<Item = Progress>) -> Self {
        let cell_of = |own: &Progress| {
            let cell = (own.place.xz() / (CELL * mesh.size.radius)).floor().as_ivec2();
            (own.field, (own.place.y / mesh.size.height).round() as i32, cell.x, cell.y)
        };
        let mut slow: Vec<Progress> = walkers.filter(|own| own.pace < MAX_PACE).collect();
        slow.sort_by_cached_key(cell_of);
        let all = || slow.chunk_by(|a, b| cell_of(a) == cell_of(b)).map(|own| (cell_of(&own[0]), own));
        let mut cells: FxHashMap<_, &[Progress]> = all().collect();
        let mut congestion = Self::default();
        for (first, _) in all() {
            let (mut members, mut pending) = (Vec::new(), vec![first]);
            while let Some(cell @ (field, storey, x, z)) = pending.pop() {
                if let Some(own) = cells.remove(&cell) {
                    members.extend_from_slice(own);
                    pending.extend((0..9).map(|near| {
                        (field, storey, x.wrapping_add(near % 3 - 1), z.wrapping_add(near / 3 - 1))
                    }));
                }
            }
            if members.len() >= MIN_WALKERS {
                congestion.add(mesh, &members);
            }
        }
        for queues in congestion.0.values_mut() {
            queues.sort_by(|a, b| b.delay.total_cmp(&a.delay));
            queues.truncate(MAX_QUEUES);
        }
        congestion
    }

    /// Lists a queue in its walkers' polygons, and in those beside them that are not beyond its head.
    fn add(&mut self, mesh: &NavMesh, members: &[Progress]) {
        let Some(first) = members.iter().min_by(|a, b| a.remaining.total_cmp(&b.remaining)) else { return };
        let (head, count) = (first.place.xz(), members.len());
        let mut distances: Vec<f32> = members.iter().map(|own| own.place.xz().distance(head)).collect();
        distances.sort_by(f32::total_cmp);
        let rings = std::array::from_fn(|ring| distances[(ring + 1) * count / RINGS - 1]);
        let pace = members.iter().map(|own| own.pace).sum::<f32>() / count as f32;
        let length = distances[count - 1];
        let queue = Queue { head, rings, delay: length * (1.0 / pace.max(MIN_PACE) - 1.0) };
        let backward = members.iter().map(|own| own.place.xz() - head).sum::<Vec2>().normalize_or_zero();
        let mut pending: Vec<u32> = members.iter().map(|own| own.polygon).collect();
        while let Some(polygon) = pending.pop() {
            let queues = self.0.entry(polygon).or_default();
            if queues.last() != Some(&queue) {
                queues.push(queue);
                let portals = mesh.sides(polygon).filter(|(edge, end)| {
                    let ends = [edge.start.xz(), end.start.xz()];
                    edge.neighbor != OFF_MESH
                        && nearest_on_segment(head, ends).distance(head) < length
                        && ends.iter().any(|&end| backward.dot(end - head) > 0.0)
                });
                pending.extend(portals.map(|(edge, _)| edge.neighbor));
            }
        }
    }

    pub(super) fn in_polygon(&self, polygon: u32) -> &[Queue] {
        self.0.get(&polygon).map_or(&[], Vec::as_slice)
    }
}

impl Queue {
    /// Returns the distance that it adds to a straight walk.
    pub fn detour(&self, from: Vec2, to: Vec2) -> f32 {
        let nearest = nearest_on_segment(self.head, [from, to]);
        self.delay * (self.share_ahead(from) - self.share_ahead(nearest)).max(0.0)
    }

    /// Returns the fraction of its walkers who are nearer to its head than a point is.
    fn share_ahead(&self, point: Vec2) -> f32 {
        let (distance, mut inner, mut share) = (point.distance(self.head), 0.0, 0.0);
        for outer in self.rings {
            share += ((distance - inner) / (outer - inner).max(f32::EPSILON)).clamp(0.0, 1.0);
            inner = outer;
        }
        share / RINGS as f32
    }
}
