//! The navmesh: convex polygons that cover where an agent's centre may be, and queries that walk across them.

use super::collision_mesh::CollisionMesh;
use super::enclosure::Enclosure;
use super::recast;
use super::stitching::{Edge, OFF_MESH, stitch};
use super::tiles::{AgentSize, AvoidedArea, Tiler};
use crate::Result;
use crate::asset::mesh::JaggedArray;
use crate::base::math::nearest_on_segment;
use crate::scene::ground_geometry::Rect;
use glam::{Vec2, Vec3, Vec3Swizzles};
use rayon::prelude::*;
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};
use rustc_hash::FxHashMap;
use std::sync::{Arc, OnceLock};

/// In radii: a polygon lists the walls within the first distance, and knows whether the floor is level within the second.
const WALL_RANGE: f32 = 2.2;
const STRIDE_RANGE: f32 = 4.0;
/// A query crosses at most this many polygons.
const MAX_CROSSINGS: usize = 256;

pub(crate) struct Polygon {
    pub center: Vec3,
    /// The floor stays between these heights, which are equal if it is level.
    pub heights: [f32; 2],
    pub zones: u64,
    /// Polygons that an agent can walk between have the same island.
    pub island: u32,
    /// Whether the floor has the same height for a stride around it.
    pub is_level_around: bool,
    bounds: Rect,
    enclosure: OnceLock<Enclosure>,
}

#[derive(Default)]
pub(crate) struct Island {
    pub area: f32,
    /// Whether it goes on beyond the tiles that were made.
    pub is_cut: bool,
    /// Whether nothing is over some of it.
    reaches_the_sky: OnceLock<bool>,
    polygons: Vec<u32>,
}

pub(crate) struct NavMesh {
    pub size: AgentSize,
    pub polygons: Vec<Polygon>,
    pub islands: Vec<Island>,
    pub collision: Arc<CollisionMesh>,
    pub(super) edges: JaggedArray<Edge>,
    near_walls: JaggedArray<[Vec2; 2]>,
    index: RTree<GeomWithData<Rectangle<[f32; 2]>, u32>>,
}

impl NavMesh {
    /// Covers at least the `wanted` rectangles.
    pub fn new(
        collision: Arc<CollisionMesh>,
        size: AgentSize,
        avoided: &[AvoidedArea],
        wanted: &[Rect],
    ) -> Result<Self> {
        let tiles = Tiler { mesh: &collision, size, avoided, wanted }.tiles(recast::polygons)?;
        let (edges, is_cut) = stitch(&tiles, size);
        let polygon = |(own, ring): (&super::tiles::TilePolygon, &[Edge])| {
            let center = own
                .corners
                .iter()
                .map(|&(cell, height, _)| size.position(cell.as_vec2()).extend(height).xzy());
            let center = center.sum::<Vec3>() / own.corners.len() as f32;
            // A voxel gives the height only roughly.
            let (mut heights, slack) = (own.heights, size.height / 80.0);
            if heights[1] - heights[0] < slack / 4.0 {
                let exact = collision.top_floor(center.xz(), [heights[0] - slack, heights[1] + slack]);
                heights = [exact.map_or(heights[0], |floor| floor.0); 2];
            }
            let bounds = Rect::around(ring.iter().map(|edge| edge.start.xz()));
            Polygon {
                center,
                heights,
                zones: own.zones,
                island: OFF_MESH,
                is_level_around: false,
                bounds,
                enclosure: OnceLock::new(),
            }
        };
        let polygons: Vec<Polygon> = tiles.iter().flatten().zip(edges.iter()).map(polygon).collect();
        let boxed = |(index, own): (u32, &Polygon)| {
            GeomWithData::new(Rectangle::from_corners(own.bounds.low.into(), own.bounds.high.into()), index)
        };
        let index = RTree::bulk_load((0..).zip(&polygons).map(boxed).collect());
        let mut mesh = Self {
            size,
            polygons,
            islands: Vec::new(),
            collision,
            edges,
            near_walls: JaggedArray::default(),
            index,
        };
        mesh.find_islands(&is_cut);
        mesh.find_corners();
        let surroundings: Vec<_> =
            (0..mesh.polygons.len() as u32).into_par_iter().map(|own| mesh.surroundings(own)).collect();
        for (polygon, (walls, is_level)) in mesh.polygons.iter_mut().zip(surroundings) {
            polygon.is_level_around = is_level;
            mesh.near_walls.push(walls);
        }
        Ok(mesh)
    }

    fn find_islands(&mut self, is_cut: &[bool]) {
        for first in 0..self.polygons.len() as u32 {
            if self.polygon(first).island != OFF_MESH {
                continue;
            }
            let (mut island, mut pending) = (Island::default(), vec![first]);
            while let Some(index) = pending.pop() {
                if let Some(own) = self.polygons.get_mut(index as usize).filter(|own| own.island == OFF_MESH)
                {
                    own.island = self.islands.len() as u32;
                    island.area += crate::scene::ground_geometry::polygon_area(&self.corners(index));
                    island.polygons.push(index);
                    island.is_cut |= is_cut[index as usize];
                    pending.extend(self.edges.get(index as usize).iter().map(|edge| edge.neighbor));
                }
            }
            self.islands.push(island);
        }
    }

    fn find_corners(&mut self) {
        let key = |point: Vec3| point.xz().to_array().map(f32::to_bits);
        let mut corners: FxHashMap<[u32; 2], Vec<f32>> = FxHashMap::default();
        for (index, own) in (0..).zip(&self.polygons) {
            for (edge, end) in self.sides(index) {
                if self.polygons.get(edge.neighbor as usize).is_none_or(|beyond| beyond.zones != own.zones) {
                    [edge.start, end.start]
                        .into_iter()
                        .for_each(|point| corners.entry(key(point)).or_default().push(point.y));
                }
            }
        }
        for edge in &mut self.edges.items {
            let mut heights = corners.get(&key(edge.start)).into_iter().flatten();
            edge.starts_at_corner =
                heights.any(|height| (height - edge.start.y).abs() < self.size.height / 2.0);
        }
    }

    /// Returns the walls near a polygon, and whether the floor around it is level.
    fn surroundings(&self, index: u32) -> (Vec<[Vec2; 2]>, bool) {
        let own = self.polygon(index);
        let is_within = |ends: [Vec2; 2], range: f32| {
            let range = range * self.size.radius;
            let is_near = |point: Vec2, segment| nearest_on_segment(point, segment).distance(point) < range;
            Rect::around(ends).grown(range).overlaps(own.bounds)
                && self.sides(index).any(|(from, to)| {
                    let side = [from.start.xz(), to.start.xz()];
                    ends.iter().any(|&end| is_near(end, side)) || is_near(side[0], ends)
                })
        };
        let (mut walls, mut seen, mut next) = (Vec::new(), vec![index], 0);
        while let Some(&polygon) = seen.get(next) {
            for (edge, end) in self.sides(polygon) {
                let ends = [edge.start.xz(), end.start.xz()];
                if edge.neighbor == OFF_MESH {
                    walls.extend(Some(ends).filter(|&ends| is_within(ends, WALL_RANGE)));
                } else if !seen.contains(&edge.neighbor) && is_within(ends, STRIDE_RANGE) {
                    seen.push(edge.neighbor);
                }
            }
            next += 1;
        }
        let mut heights = seen.iter().flat_map(|&other| self.polygon(other).heights);
        (walls, heights.all(|height| (height - own.heights[0]).abs() < self.size.height / 400.0))
    }

    pub fn polygon(&self, index: u32) -> &Polygon {
        &self.polygons[index as usize]
    }

    /// Returns each edge of a polygon with the next one, which starts where it ends.
    pub fn sides(&self, polygon: u32) -> impl Iterator<Item = (&Edge, &Edge)> + Clone {
        let ring = self.edges.get(polygon as usize);
        ring.iter().enumerate().map(move |(index, edge)| (edge, ring.get(index + 1).unwrap_or(&ring[0])))
    }

    pub fn corners(&self, polygon: u32) -> Vec<Vec2> {
        self.edges.get(polygon as usize).iter().map(|edge| edge.start.xz()).collect()
    }

    pub(super) fn enclosure(&self, polygon: u32) -> Enclosure {
        let own = self.polygon(polygon);
        let floor = || own.center.with_y(self.height(polygon, own.center.xz()));
        *own.enclosure.get_or_init(|| Enclosure::at(&self.collision, floor(), self.size))
    }

    /// Whether a polygon is in a solid with no way out. A shell that has a door is a building that people can be in.
    pub(super) fn is_sealed(&self, polygon: u32) -> bool {
        let island = &self.islands[self.polygon(polygon).island as usize];
        let is_open = |&other: &u32| {
            let center = self.polygon(other).center;
            self.collision.column(center.xz()).all(|(height, _)| height < center.y + self.size.height)
        };
        self.enclosure(polygon) == Enclosure::Solid
            && !island.reaches_the_sky.get_or_init(|| island.polygons.iter().any(is_open))
    }

    pub fn overlapping(&self, Rect { low, high }: Rect) -> impl Iterator<Item = u32> {
        self.index
            .locate_in_envelope_intersecting(AABB::from_corners(low.into(), high.into()))
            .map(|found| found.data)
    }

    fn holds(&self, polygon: u32, point: Vec2) -> bool {
        self.sides(polygon)
            .all(|(from, to)| (to.start - from.start).xz().perp_dot(point - from.start.xz()) >= 0.0)
    }

    /// Returns the polygon of each floor at a point.
    pub fn polygons_at(&self, point: Vec2) -> impl Iterator<Item = u32> {
        self.overlapping(Rect::around([point])).filter(move |&polygon| self.holds(polygon, point))
    }

    /// Returns the nearest point of the mesh within a distance, with its polygon.
    pub fn nearest(&self, point: Vec3, range: f32) -> Option<(u32, Vec3)> {
        let nearest_in = |polygon: u32| {
            let on_sides = self
                .sides(polygon)
                .map(|(from, to)| nearest_on_segment(point.xz(), [from.start.xz(), to.start.xz()]));
            let on_side = on_sides
                .min_by(|a, b| a.distance_squared(point.xz()).total_cmp(&b.distance_squared(point.xz())))?;
            let place = if self.holds(polygon, point.xz()) { point.xz() } else { on_side };
            Some((polygon, Vec3::new(place.x, self.height(polygon, place), place.y)))
        };
        let all = self.overlapping(Rect::around([point.xz()]).grown(range)).filter_map(nearest_in);
        all.filter(|own| own.1.distance(point) <= range)
            .min_by(|a, b| a.1.distance(point).total_cmp(&b.1.distance(point)))
    }

    /// Returns the height of a polygon's floor at a point, as the set has it.
    pub fn height(&self, polygon: u32, point: Vec2) -> f32 {
        let Polygon { heights: [low, high], center, .. } = *self.polygon(polygon);
        if low == high {
            return low;
        }
        let slack = self.size.step / 2.0;
        let top = |low: f32, high: f32| {
            self.collision.top_floor(point, [low - slack, high + slack]).map(|floor| floor.0)
        };
        let rough = || {
            let in_fan = |(from, to): (&Edge, &Edge)| {
                super::Triangle { corners: [center, from.start, to.start], zones: 0 }.height_at(point)
            };
            self.sides(polygon).find_map(in_fan).unwrap_or(center.y)
        };
        if high - low < self.size.height / 2.0 {
            return top(low, high).unwrap_or_else(rough);
        }
        // A long flight of stairs may have other floors within its range.
        let (rough, reach) = (rough(), 0.7 * self.size.height);
        top(low.max(rough - reach), high.min(rough + reach)).or_else(|| top(low, high)).unwrap_or(rough)
    }

    /// Moves a short way from a point of a polygon toward another point, and slides along any wall that is between.
    pub fn slide(&self, mut polygon: u32, to: Vec2) -> (u32, Vec2) {
        let mut previous = OFF_MESH;
        for crossing in 0.. {
            let mut nearest: Option<(f32, Vec2, u32)> = None;
            let ring = self.edges.get(polygon as usize);
            let onward = |edge: &Edge| Some(edge.neighbor).filter(|&own| own != previous && own != OFF_MESH);
            for (side, (from, end)) in self.sides(polygon).enumerate() {
                let ends = [from.start.xz(), end.start.xz()];
                if (ends[1] - ends[0]).perp_dot(to - ends[0]) < 0.0 {
                    let place = nearest_on_segment(to, ends);
                    // Past the end of a wall, the way may lead on round that corner, through all polygons that meet there.
                    let round_corner = || match ends.map(|own| (ends[1] - ends[0]).dot(to - own)) {
                        [before, _] if before <= 0.0 => onward(&ring[(side + ring.len() - 1) % ring.len()]),
                        [_, beyond] if beyond >= 0.0 => onward(end),
                        _ => None,
                    };
                    let neighbor = onward(from).or_else(round_corner).unwrap_or(OFF_MESH);
                    // At a corner a portal wins over a wall.
                    let square = place.distance_squared(to) * if neighbor == OFF_MESH { 1.001 } else { 1.0 };
                    if nearest.is_none_or(|known| square < known.0) {
                        nearest = Some((square, place, neighbor));
                    }
                }
            }
            match nearest {
                None => break,
                Some((_, place, neighbor)) if neighbor == OFF_MESH || crossing == 16 => {
                    return self
                        .holder_at_corner(polygon, place, to)
                        .map_or((polygon, place), |other| (other, to));
                }
                Some((.., neighbor)) => previous = std::mem::replace(&mut polygon, neighbor),
            }
        }
        (polygon, to)
    }

    /// Finds the polygon of a point among those that meet at a corner, round which a slide may have gone the wrong way.
    fn holder_at_corner(&self, polygon: u32, corner: Vec2, point: Vec2) -> Option<u32> {
        let height_at_corner = |own: u32| {
            let mut starts = self.edges.get(own as usize).iter().map(|edge| edge.start);
            starts.find(|start| start.xz().abs_diff_eq(corner, 0.01 * self.size.radius)).map(|start| start.y)
        };
        let height = height_at_corner(polygon)?;
        self.polygons_at(point).find(|&other| {
            self.polygon(other).island == self.polygon(polygon).island
                && height_at_corner(other).is_some_and(|own| (own - height).abs() < self.size.height / 2.0)
        })
    }

    /// Returns how far a ray goes from a point of a polygon, before it meets a wall or enters one of the `avoided` zones.
    pub fn cast_ray(
        &self,
        mut polygon: u32,
        from: Vec2,
        direction: Vec2,
        max_distance: f32,
        avoided: u64,
    ) -> f32 {
        let mut distance = 0.0f32;
        for _ in 0..MAX_CROSSINGS {
            let exit = self.sides(polygon).find_map(|(edge, end)| {
                let [start, end] = [edge.start.xz() - from, end.start.xz() - from];
                let [before, after] = [direction.perp_dot(start), direction.perp_dot(end)];
                (before <= 0.0 && after > 0.0)
                    .then(|| (direction.dot(start.lerp(end, before / (before - after))), edge.neighbor))
            });
            let Some((reached, beyond)) = exit else { break };
            distance = distance.max(reached);
            let is_barred = |next: &Polygon| next.zones & !self.polygon(polygon).zones & avoided != 0;
            if distance >= max_distance || self.polygons.get(beyond as usize).is_none_or(is_barred) {
                break;
            }
            polygon = beyond;
        }
        distance.min(max_distance)
    }

    /// Returns the distance from a point near a polygon to the nearest wall, which is negative beyond it, and the way
    /// back from that wall. Only walls within about two radii of the polygon count.
    pub fn nearest_wall(&self, polygon: u32, point: Vec2) -> Option<(f32, Vec2)> {
        let offsets = self
            .near_walls
            .get(polygon as usize)
            .iter()
            .map(|&wall| (point - nearest_on_segment(point, wall), wall));
        let (offset, [from, to]) =
            offsets.min_by(|a, b| a.0.length_squared().total_cmp(&b.0.length_squared()))?;
        let inward = (to - from).perp().normalize_or_zero();
        let (away, distance) = offset.normalize_and_length();
        Some(if away.dot(inward) < -0.9 || distance == 0.0 { (-distance, inward) } else { (distance, away) })
    }
}

#[cfg(test)]
mod tests {
    use super::super::Triangle;
    use super::*;
    use glam::vec3;

    #[test]
    fn a_step_from_a_corner_reaches_the_floor_beside_it_from_any_polygon_that_meets_there() {
        let [a, b, c, d] = [(1.0, 1.0), (1.0, 12.0), (12.0, 12.0), (12.0, 1.0)].map(|(x, z)| vec3(x, 0.0, z));
        let post = |index: u8| {
            let index = f32::from(index);
            let foot = vec3(2.0 + 9.0 * (0.618 * index).fract(), 0.0, 2.0 + 9.0 * (0.755 * index).fract());
            [foot + Vec3::Y, foot + vec3(index.cos(), 1.0, index.sin()), foot]
        };
        let triangles =
            (0..12).map(post).chain([[a, b, c], [a, c, d]]).map(|corners| Triangle { corners, zones: 0 });
        let collision = Arc::new(CollisionMesh::new(triangles.collect()));
        let (size, all) = (AgentSize { radius: 0.25, height: 1.7, step: 0.35 }, collision.footprint());
        let (mesh, mut steps) = (NavMesh::new(collision, size, &[], &[all]).unwrap(), 0);
        for polygon in 0..mesh.polygons.len() as u32 {
            for corner in mesh.corners(polygon) {
                for to in (0..12u8).map(|turn| corner + 0.02 * Vec2::from_angle(0.1 + 0.52 * f32::from(turn)))
                {
                    if let Some(holder) = mesh.polygons_at(to).next() {
                        assert_eq!(mesh.slide(polygon, to), (holder, to), "from {corner} of {polygon}");
                        steps += 1;
                    }
                }
            }
        }
        assert!(steps > 1000, "{steps}");
    }
}
