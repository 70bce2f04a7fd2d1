//! Path finding for everyone who shares a goal: one search by Dijkstra's algorithm from the goal outward, over points
//! along the navmesh's portals. It leaves each point with the way on.

use super::congestion::Congestion;
use super::floor_choice::Piece;
use super::navmesh::NavMesh;
use super::stitching::OFF_MESH;
use crate::asset::mesh::{JaggedArray, triangulate};
use crate::scene::ground_geometry::{clip_to_convex, contains, nearest_in_polygon, polygon_area};
use glam::{Vec2, Vec3Swizzles};
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

/// A metre of an avoided zone counts as this many.
const AVOIDED_COST: f32 = 200.0;
/// A portal has a node for about this many radii of its length, up to a limit.
const NODE_SPACING: f32 = 5.0;
const MAX_NODES: f32 = 5.0;
const NONE: u32 = u32::MAX;

pub(super) struct Node {
    pub place: Vec2,
    /// These lie on the two sides of its portal. `ends` and `corners` are in the order of the first one's edge.
    pub polygons: [u32; 2],
    pub ends: [Vec2; 2],
    pub corners: [bool; 2],
}

pub(crate) struct PortalGraph {
    pub mesh: Arc<NavMesh>,
    pub(super) nodes: Vec<Node>,
    of_polygon: JaggedArray<u32>,
}

/// One or more polygons to walk to, on their floors.
pub(crate) struct Goal {
    pub graph: Arc<PortalGraph>,
    pub outlines: Vec<Vec<Vec2>>,
    /// Each piece has the index of its outline. They are sorted by their polygons.
    pub pieces: Vec<(Piece, usize)>,
    pub avoided: u64,
}

/// How to go on from a node.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub cost: f32,
    /// The way leads through this polygon to the next node, or if there is none, to the goal.
    pub through: u32,
    next: u32,
}

#[derive(Clone)]
pub(crate) struct FlowField {
    pub goal: Arc<Goal>,
    congestion: Arc<Congestion>,
    steps: Vec<Step>,
}

impl PortalGraph {
    pub fn new(mesh: Arc<NavMesh>) -> Self {
        let mut nodes = Vec::new();
        for polygon in 0..mesh.polygons.len() as u32 {
            for (edge, end) in
                mesh.sides(polygon).filter(|(edge, _)| edge.neighbor != OFF_MESH && edge.neighbor > polygon)
            {
                let ends = [edge.start.xz(), end.start.xz()];
                let radii = ends[0].distance(ends[1]) / mesh.size.radius;
                let count = (radii / NODE_SPACING).ceil().clamp(1.0, MAX_NODES);
                // The shortest ways pass corners, so the outer nodes are near the ends.
                let inset = if count == 1.0 { 0.5 } else { 1.0 / radii };
                for index in 0..count as u8 {
                    let place = ends[0].lerp(
                        ends[1],
                        inset + (1.0 - 2.0 * inset) * f32::from(index) / (count - 1.0).max(1.0),
                    );
                    nodes.push(Node {
                        place,
                        polygons: [polygon, edge.neighbor],
                        ends,
                        corners: [edge.starts_at_corner, end.starts_at_corner],
                    });
                }
            }
        }
        let pairs = (0..)
            .zip(&nodes)
            .flat_map(|(index, node)| node.polygons.map(|polygon| (polygon as usize, index)));
        Self { of_polygon: JaggedArray::grouped(mesh.polygons.len(), pairs), nodes, mesh }
    }
}

impl Goal {
    /// Each polygon comes with the height that it was given, and its pieces of the navmesh.
    pub fn new(
        graph: Arc<PortalGraph>,
        polygons: Vec<(Vec<Vec2>, Option<f32>, Vec<Piece>)>,
        avoided: u64,
    ) -> Self {
        let (mut outlines, mut pieces) = (Vec::new(), Vec::new());
        for (index, (outline, height, own)) in polygons.into_iter().enumerate() {
            // Stairs within the polygon may join the floor that is meant to others.
            let distance = |piece: &Piece| height.map_or(0.0, |height| (piece.height - height).abs());
            let farthest = own.iter().map(distance).fold(f32::MAX, f32::min) + graph.mesh.size.height;
            // Clipping a concave outline leaves edges that are not in it, so it is clipped triangle by triangle.
            let triangles = triangulate(&Vec::from_iter(outline.iter().map(|corner| corner.extend(0.0))));
            for piece in own.into_iter().filter(|piece| distance(piece) < farthest) {
                let within = graph.mesh.corners(piece.polygon);
                let parts = triangles
                    .iter()
                    .map(|triangle| clip_to_convex(&triangle.map(|corner| outline[corner]), &within));
                let parts = parts.map(|corners| Piece { area: polygon_area(&corners), corners, ..piece });
                pieces.extend(parts.filter(|part| part.area > 0.0).map(|part| (part, index)));
            }
            outlines.push(outline);
        }
        pieces.sort_by_key(|own| own.0.polygon);
        Self { graph, outlines, pieces, avoided }
    }

    pub fn is(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|goal| goal.pieces.iter().map(|piece| piece.0.polygon));
        Arc::ptr_eq(&self.graph, &other.graph)
            && (&self.outlines, self.avoided) == (&other.outlines, other.avoided)
            && own.eq(others)
    }

    fn pieces_in(&self, polygon: u32) -> impl Iterator<Item = &(Piece, usize)> {
        let first = self.pieces.partition_point(|own| own.0.polygon < polygon);
        self.pieces[first..].iter().take_while(move |own| own.0.polygon == polygon)
    }

    /// Returns the index of the outline that a point of a polygon lies in.
    pub fn outline_at(&self, polygon: u32, point: Vec2) -> Option<usize> {
        self.pieces_in(polygon).map(|own| own.1).find(|&outline| contains(&self.outlines[outline], point))
    }

    /// Returns its nearest point within one polygon, and the piece that holds it.
    pub fn nearest_in(&self, polygon: u32, point: Vec2) -> Option<(Vec2, &(Piece, usize))> {
        let all = self.pieces_in(polygon).map(|own| (nearest_in_polygon(&own.0.corners, point), own));
        all.min_by(|a, b| a.0.distance_squared(point).total_cmp(&b.0.distance_squared(point)))
    }
}

impl FlowField {
    pub fn new(goal: Arc<Goal>, congestion: Arc<Congestion>) -> Self {
        let graph = Arc::clone(&goal.graph);
        let mut field = Self { goal, congestion, steps: Vec::new() };
        let mut steps = vec![Step { cost: f32::INFINITY, through: OFF_MESH, next: NONE }; graph.nodes.len()];
        // The bits of floats that are not negative have the order of their values.
        let mut open = BinaryHeap::new();
        for polygon in
            field.goal.pieces.chunk_by(|a, b| a.0.polygon == b.0.polygon).map(|own| own[0].0.polygon)
        {
            let cost_of = field.cost_in(polygon);
            for &node in graph.of_polygon.get(polygon as usize) {
                let place = graph.nodes[node as usize].place;
                let cost = field
                    .goal
                    .nearest_in(polygon, place)
                    .map_or(f32::INFINITY, |(end, _)| cost_of(place, end));
                if cost < steps[node as usize].cost {
                    steps[node as usize] = Step { cost, through: polygon, next: NONE };
                    open.push(Reverse((cost.to_bits(), node)));
                }
            }
        }
        while let Some(Reverse((bits, next))) = open.pop() {
            let (Step { cost: known, through: onward, .. }, own) =
                (steps[next as usize], &graph.nodes[next as usize]);
            // Within the polygon that it leads on through, going straight is never worse.
            let behind = own.polygons[usize::from(own.polygons[0] == onward)];
            if bits != known.to_bits() {
                continue;
            }
            let cost_of = field.cost_in(behind);
            for &node in graph.of_polygon.get(behind as usize) {
                let step = &mut steps[node as usize];
                let cost = if step.cost > known {
                    known + cost_of(graph.nodes[node as usize].place, own.place)
                } else {
                    continue;
                };
                if cost < step.cost {
                    *step = Step { cost, through: behind, next };
                    open.push(Reverse((cost.to_bits(), node)));
                }
            }
        }
        field.steps = steps;
        field
    }

    pub fn follows(&self, congestion: &Arc<Congestion>) -> bool {
        Arc::ptr_eq(&self.congestion, congestion)
    }

    /// Searches again, if people are held up elsewhere than they were.
    pub fn follow(&mut self, congestion: &Arc<Congestion>) {
        if !self.follows(congestion) {
            if self.congestion != *congestion {
                *self = Self::new(Arc::clone(&self.goal), Arc::clone(congestion));
            }
            self.congestion = Arc::clone(congestion);
        }
    }

    pub(super) fn avoids(&self, polygon: u32) -> bool {
        self.goal.avoided != 0 && self.goal.graph.mesh.polygon(polygon).zones & self.goal.avoided != 0
    }

    /// Returns the cost of a straight walk within one polygon.
    fn cost_in(&self, polygon: u32) -> impl Fn(Vec2, Vec2) -> f32 {
        let (factor, queues) =
            (if self.avoids(polygon) { AVOIDED_COST } else { 1.0 }, self.congestion.in_polygon(polygon));
        move |from, to| {
            factor * from.distance(to) + queues.iter().map(|queue| queue.detour(from, to)).sum::<f32>()
        }
    }

    /// Returns the cost of the best way from a point of a polygon, and its nodes, each with the polygon that it leads into.
    pub(super) fn way_from(
        &self,
        polygon: u32,
        point: Vec2,
    ) -> (f32, impl Iterator<Item = (&Node, u32)> + Clone) {
        let (graph, cost_of) = (&self.goal.graph, self.cost_in(polygon));
        let mut best = (
            self.goal.nearest_in(polygon, point).map_or(f32::INFINITY, |(end, _)| cost_of(point, end)),
            NONE,
        );
        for &node in graph.of_polygon.get(polygon as usize) {
            let step = &self.steps[node as usize];
            if step.through != polygon && step.cost < best.0 {
                let cost = step.cost + cost_of(point, graph.nodes[node as usize].place);
                if cost < best.0 {
                    best = (cost, node);
                }
            }
        }
        let known = |node: u32| (node != NONE).then_some(node as usize);
        let nodes = std::iter::successors(known(best.1), move |&node| known(self.steps[node].next));
        (best.0, nodes.map(|node| (&graph.nodes[node], self.steps[node].through)))
    }

    pub fn is_reachable_from(&self, polygon: u32) -> bool {
        self.way_from(polygon, self.goal.graph.mesh.polygon(polygon).center.xz()).0.is_finite()
    }
}
