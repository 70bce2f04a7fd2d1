//! String pulling by the funnel algorithm: the farthest point along a flow field's way that one can walk straight to.
//!
//! Each walker keeps their own distance from corners, so a stream fills a wide way and does not hug its walls.

use super::flow_field::{FlowField, Node};
use super::stitching::OFF_MESH;
use crate::base::math::nearest_on_segment;
use crate::scene::ground_geometry::{centroid, nearest_in_polygon};
use glam::Vec2;

/// The funnel looks through at most this many portals.
const MAX_PORTALS: usize = 24;
/// Lanes spread over this fraction of a portal.
const USED_WIDTH: f32 = 0.85;
/// Everyone keeps this many radii from a corner of the navmesh, where there is room.
const MARGIN: f32 = 0.2;
/// Someone who rounds a corner may come to this many times their distance from it, which makes up for cutting across.
const MAX_WIDENING: f32 = 1.3;

/// Where a walker keeps in their stream.
#[derive(Clone, Copy)]
pub(crate) struct Lane {
    /// It goes from 0 on the walker's left to 1 on their right.
    pub across: f32,
    /// The stream is at most this wide.
    pub width: f32,
    /// This is the walker's radius.
    pub radius: f32,
}

/// The wedge that is in sight through the portals so far, as offsets from the walker to their left and to their right.
struct Funnel(Option<[Vec2; 2]>);

impl Funnel {
    /// Narrows the wedge to a portal. If none of that is in sight, returns the corner that hides it.
    fn narrow(&mut self, [new_left, new_right]: [Vec2; 2]) -> Option<Vec2> {
        let [left, right] = self.0.get_or_insert([new_left, new_right]);
        if left.perp_dot(new_left) > 0.0 {
            if right.perp_dot(new_left) > 0.0 {
                return Some(*right);
            }
            *left = new_left;
        }
        if right.perp_dot(new_right) < 0.0 {
            if left.perp_dot(new_right) < 0.0 {
                return Some(*left);
            }
            *right = new_right;
        }
        None
    }
}

impl Lane {
    /// Returns the width of a stream of this many walkers, where nothing narrows it.
    pub fn width_for(count: usize, radius: f32) -> f32 {
        radius * (2.5 * (count as f32).sqrt()).min(100.0)
    }

    /// Returns the part of a portal that this lane passes through, as offsets from a point in the polygon before it.
    fn window(&self, node: &Node, into: u32, point: Vec2) -> [Vec2; 2] {
        let order = if node.polygons[1] == into { [0, 1] } else { [1, 0] };
        let [left, right] = order.map(|end| node.ends[end] - point);
        let (along, length) = (right - left).normalize_and_length();
        let margin = (MARGIN * self.radius).min(0.3 * length);
        let spread = (USED_WIDTH * length - 2.0 * margin).clamp(0.0, self.width);
        // Whoever is near a corner already keeps about that distance from it, and does not step aside.
        let inset = |end: usize, offset: Vec2, share: f32| {
            if node.corners[order[end]] {
                margin.max((margin + share * spread).min(MAX_WIDENING * offset.length()))
            } else {
                0.0
            }
        };
        [left + along * inset(0, left, self.across), right - along * inset(1, right, 1.0 - self.across)]
    }
}

impl FlowField {
    /// Returns the point to walk toward from a point of a polygon, and the cost of the whole way.
    pub fn waypoint(&self, mut polygon: u32, point: Vec2, lane: Lane) -> (Vec2, f32) {
        let (cost, way) = self.way_from(polygon, point);
        let (mut funnel, mut last, mut before) = (Funnel(None), point, OFF_MESH);
        for (count, (node, into)) in way.enumerate() {
            last = node.place;
            // A way may turn back through the same portal, to get round a queue.
            if count == MAX_PORTALS || into == before {
                return (point + funnel.narrow([last - point; 2]).unwrap_or(last - point), cost);
            }
            // A portal that one stands in fills half of the view, and rules nothing out.
            let is_underfoot = funnel.0.is_none()
                && nearest_on_segment(point, node.ends).distance(point) < 0.1 * lane.radius;
            before = std::mem::replace(&mut polygon, into);
            let window = lane.window(node, into, point);
            // A straight line would cross what is avoided at a slant, so its edges are waypoints.
            if self.avoids(before) != self.avoids(into) {
                let along = (window[1] - window[0]).normalize_or_zero();
                let aim = if self.avoids(before) {
                    Vec2::ZERO
                } else {
                    last - point + along * (lane.across - 0.5) * lane.width
                };
                let aim = if is_underfoot { Vec2::ZERO } else { nearest_on_segment(aim, window) };
                let beyond = aim - 2.0 * lane.radius * along.perp();
                return (point + funnel.narrow([beyond; 2]).unwrap_or(beyond), cost);
            }
            if !is_underfoot && let Some(corner) = funnel.narrow(window) {
                return (point + corner, cost);
            }
        }
        let Some((_, nearest)) = self.goal.nearest_in(polygon, last) else { return (point, cost) };
        let corners = &self.goal.outlines[nearest.1];
        // A walker who is still far off makes for their own part of the goal's width.
        let (forward, distance) = (nearest_in_polygon(corners, point) - point).normalize_and_length();
        let offset = if distance > 4.0 * lane.radius {
            let sideways = corners.iter().map(|corner| forward.perp_dot(*corner - point));
            let [low, high] =
                sideways.fold([f32::MAX, f32::MIN], |[low, high], own| [low.min(own), high.max(own)]);
            let [low, high] = [low.max(-lane.width), high.min(lane.width)];
            let aside = low + (high - low) * (0.5 + USED_WIDTH * (lane.across - 0.5));
            forward * distance + forward.perp() * aside.clamp(-0.25 * distance, 0.25 * distance)
        } else {
            // The point is a little past the goal's edge, so that nobody stops short of it.
            let (end, (piece, _)) = self.goal.nearest_in(polygon, point).unwrap_or((point, nearest));
            end + (centroid(&piece.corners) - end).clamp_length_max(lane.radius) - point
        };
        (point + funnel.narrow([offset; 2]).unwrap_or(offset), cost)
    }
}
