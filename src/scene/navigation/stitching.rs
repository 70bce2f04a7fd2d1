//! Joins tiles into one mesh. Each side on a tile's border is cut where it overlaps a side of another tile.

use super::tiles::{AgentSize, Link, TilePolygon};
use crate::asset::mesh::JaggedArray;
use glam::{IVec2, Vec3};

/// This index names no polygon.
pub(crate) const OFF_MESH: u32 = u32::MAX;

/// An edge ends where the next one of its polygon starts. It is a portal if it has a neighbour, and otherwise a wall.
#[derive(Clone, Copy)]
pub(crate) struct Edge {
    pub start: Vec3,
    pub neighbor: u32,
    /// Whether a wall or a zone's border touches its start, so that people keep their distance from it.
    pub starts_at_corner: bool,
}

/// A side on a border, which runs along one axis.
struct BorderSide<'a> {
    /// This is the axis that it runs along, and where it lies on the other.
    line: (usize, i32),
    /// These are where it starts and ends on its axis.
    ends: [i32; 2],
    heights: &'a [f32],
    polygon: u32,
    side: usize,
}

impl BorderSide<'_> {
    fn span(&self) -> [i32; 2] {
        [self.ends[0].min(self.ends[1]), self.ends[0].max(self.ends[1])]
    }

    fn height_at(&self, along: f32) -> f32 {
        let last = self.heights.len() - 1;
        let place = last as f32 * (along - self.ends[0] as f32) / (self.ends[1] - self.ends[0]) as f32;
        let [before, after] = [0, 1].map(|step| self.heights[(place as usize + step).min(last)]);
        before + place.fract() * (after - before)
    }
}

/// Returns each polygon's edges, and whether it reaches a border with no tile beyond it.
pub(super) fn stitch(tiles: &[Vec<TilePolygon>], size: AgentSize) -> (JaggedArray<Edge>, Vec<bool>) {
    let mut sides = Vec::new();
    for (polygon, own) in (0..).zip(tiles.iter().flatten()) {
        for (side, (from, _, link)) in own.corners.iter().enumerate() {
            let to = own.corners[(side + 1) % own.corners.len()].0;
            if let Link::Border(heights) = link
                && *from != to
            {
                let axis = usize::from(from.x == to.x);
                sides.push(BorderSide {
                    line: (axis, from[1 - axis]),
                    ends: [from[axis], to[axis]],
                    heights,
                    polygon,
                    side,
                });
            }
        }
    }
    sides.sort_by_key(|own| (own.line, own.span()));
    // Each portal has its polygon and side, its ends as distances along that side, its heights there, and its neighbour.
    let mut portals = Vec::new();
    for (index, one) in sides.iter().enumerate() {
        let overlapping = sides[index + 1..]
            .iter()
            .take_while(|other| other.line == one.line && other.span()[0] < one.span()[1]);
        for other in
            overlapping.filter(|other| (other.ends[0] < other.ends[1]) != (one.ends[0] < one.ends[1]))
        {
            let shared = [other.span()[0], one.span()[1].min(other.span()[1])];
            let middle = (shared[0] + shared[1]) as f32 / 2.0;
            if (one.height_at(middle) - other.height_at(middle)).abs() < size.height / 2.0 {
                for (own, beyond) in [(one, other), (other, one)] {
                    let mut ends = shared.map(|end| ((end - own.ends[0]).abs(), own.height_at(end as f32)));
                    ends.sort_by_key(|end| end.0);
                    portals.push(((own.polygon, own.side), ends, beyond.polygon));
                }
            }
        }
    }
    portals.sort_by_key(|(side, ends, _)| (*side, ends[0].0));

    let (mut edges, mut is_cut) = (JaggedArray::default(), Vec::new());
    let mut portals = portals.into_iter().peekable();
    let edge = |cell: IVec2, height: f32, neighbor: u32| {
        let place = size.position(cell.as_vec2());
        Edge { start: Vec3::new(place.x, height, place.y), neighbor, starts_at_corner: false }
    };
    for tile in tiles {
        let first = edges.len() as u32;
        for (polygon, own) in (first..).zip(tile) {
            let (mut ring, mut loose_cells) = (Vec::new(), 0);
            for (side, &(from, height, ref link)) in own.corners.iter().enumerate() {
                match link {
                    Link::Wall => ring.push(edge(from, height, OFF_MESH)),
                    Link::Inner(other) => ring.push(edge(from, height, first + other)),
                    Link::Border(_) => {
                        let whole = own.corners[(side + 1) % own.corners.len()].0 - from;
                        let mut done = (0, height);
                        let mut add = |(along, height): (i32, f32), neighbor| {
                            ring.push(edge(from + whole.signum() * along, height, neighbor))
                        };
                        while let Some((_, [start, end], beyond)) =
                            portals.next_if(|portal| portal.0 == (polygon, side))
                        {
                            if start.0 > done.0 {
                                add(done, OFF_MESH);
                                done = start;
                            }
                            if end.0 > done.0 {
                                add(done, beyond);
                                done = end;
                            }
                        }
                        if done.0 < whole.abs().max_element() {
                            add(done, OFF_MESH);
                            loose_cells += if done.0 == 0 { whole.abs().max_element() } else { 0 };
                        }
                    }
                }
            }
            edges.push(ring);
            is_cut.push(loose_cells > 1);
        }
    }
    (edges, is_cut)
}
