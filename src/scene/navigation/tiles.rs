//! Cuts the set into tiles by a quadtree. Plain floor of any size becomes one polygon, and only the tiles that have
//! detail are voxelised, so the cost follows the set's detail and not its extent.

use super::collision_mesh::{CollisionMesh, Triangle, WATER};
use crate::Result;
use crate::base::limits;
use crate::scene::ground_geometry::{Rect, clip_to_rect, contains, polygon_area, polygon_edges};
use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};
use rayon::prelude::*;

/// A tile that is voxelised has this many cells a side, and sees this many more around it.
pub(super) const TILE_CELLS: i32 = 128;
pub(super) const BORDER_CELLS: i32 = 5;
/// The navmesh ends this many cells short of every wall and ledge.
pub(super) const EROSION_CELLS: u16 = 2;
const CELLS_PER_RADIUS: f32 = 2.5;
/// A square with more triangles than this is divided without a look at them.
const MAX_PLAIN_TRIANGLES: usize = 4096;
const MAX_TILES_A_SIDE: i32 = 1 << 22;

/// The body that a navmesh is made for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct AgentSize {
    pub radius: f32,
    pub height: f32,
    /// The highest step that it can climb.
    pub step: f32,
}

/// A polygon that belongs to some zones. With a height, it is only on the floor that is near that.
pub(crate) struct AvoidedArea {
    pub corners: Vec<Vec2>,
    pub bounds: Rect,
    pub height: Option<f32>,
    pub zones: u64,
}

/// What lies beyond one side of a tile's polygon.
#[derive(Clone)]
pub(super) enum Link {
    Wall,
    /// This is another polygon of the same tile.
    Inner(u32),
    /// The side is on the tile's border, where the floor has these evenly spaced heights.
    Border(Vec<f32>),
}

/// A convex polygon of one tile. Its inside is on the positive side of each edge.
pub(super) struct TilePolygon {
    /// Each corner has its cell, its height, and the side that leads from it to the next.
    pub corners: Vec<(IVec2, f32, Link)>,
    /// The floor stays between these heights.
    pub heights: [f32; 2],
    pub zones: u64,
}

pub(super) struct Tiler<'a> {
    pub mesh: &'a CollisionMesh,
    pub size: AgentSize,
    pub avoided: &'a [AvoidedArea],
    /// Only the tiles that meet one of these are made.
    pub wanted: &'a [Rect],
}

/// A square of the quadtree, in cells.
#[derive(Clone, Copy)]
pub(super) struct Square {
    pub corner: IVec2,
    pub side: i32,
}

/// The triangles in a square that are less than a body's height from each other, and so bear on the same floors.
pub(super) struct Layer<'a> {
    pub heights: [f32; 2],
    pub triangles: Vec<&'a Triangle>,
}

impl AgentSize {
    pub(super) fn cell(&self) -> f32 {
        self.radius / CELLS_PER_RADIUS
    }

    /// The odd offsets keep the cells' sides off the walls of a set that was built on round numbers.
    pub(super) fn position(&self, cell: Vec2) -> Vec2 {
        (cell + Vec2::new(0.13, 0.31)) * self.cell()
    }

    /// A navmesh for a rectangle needs the set's triangles this far around it.
    pub fn surroundings(&self, wanted: Rect) -> Rect {
        wanted.grown((2.0 * TILE_CELLS as f32 * self.cell()).max(wanted.size().max_element() / 8.0))
    }

    /// The navmesh's edge is this far from a wall.
    pub fn erosion(&self) -> f32 {
        f32::from(EROSION_CELLS) * self.cell()
    }
}

impl Tiler<'_> {
    /// Returns the polygons of each layer of each tile. `voxelize` makes those of a layer that has detail.
    pub fn tiles(
        &self,
        voxelize: impl Fn(&Self, Square, &Layer) -> Result<Vec<TilePolygon>> + Sync,
    ) -> Result<Vec<Vec<TilePolygon>>> {
        let all =
            Rect::around(self.wanted.iter().flat_map(Rect::corners)).intersection(self.mesh.footprint());
        if all.is_empty() {
            return Ok(Vec::new());
        }
        let tile = TILE_CELLS as f32 * self.size.cell();
        let [first, last] = [all.low - self.size.cell(), all.high].map(|point| {
            (point / tile)
                .floor()
                .as_ivec2()
                .clamp(IVec2::splat(-MAX_TILES_A_SIDE / 2), IVec2::splat(MAX_TILES_A_SIDE / 2 - 1))
        });
        let side = ((last - first).max_element() as u32 + 1).next_power_of_two() as i32;
        let mut squares = vec![Square { corner: first * TILE_CELLS, side: side * TILE_CELLS }];
        let mut tiles = Vec::new();
        while squares.first().is_some_and(|square| square.side > TILE_CELLS) {
            let plain: Vec<_> = squares.par_iter().map(|&square| self.plain_square(square)).collect();
            let mut finer = Vec::new();
            for (Square { corner, side }, plain) in squares.into_iter().zip(plain) {
                match plain {
                    Some(polygons) => tiles.push(polygons),
                    None => finer.extend(
                        [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE]
                            .map(|step| Square { corner: corner + step * (side / 2), side: side / 2 }),
                    ),
                }
            }
            finer.retain(|&square| self.wanted.iter().any(|rect| rect.overlaps(self.rect(square, 0))));
            limits::NAVMESH_TILES.check(finer.len())?;
            squares = finer;
        }
        let detailed = |&square: &Square| {
            let rect = self.rect(square, BORDER_CELLS);
            let of_layer = |layer: &Layer| match self.plain_layer(square, rect, layer) {
                Some(plain) => Ok(Vec::from_iter(plain)),
                None => voxelize(self, square, layer),
            };
            self.layers(rect, self.mesh.overlapping(rect)).iter().map(of_layer).collect::<Result<Vec<_>>>()
        };
        let detailed: Vec<_> = squares.par_iter().map(detailed).collect();
        for layers in detailed {
            tiles.extend(layers?);
        }
        Ok(tiles)
    }

    pub fn rect(&self, Square { corner, side }: Square, margin: i32) -> Rect {
        let [low, high] =
            [corner - margin, corner + side + margin].map(|cell| self.size.position(cell.as_vec2()));
        Rect { low, high }
    }

    /// A large square must be plain some way around too, so that it has few neighbours.
    fn plain_square(&self, square: Square) -> Option<Vec<TilePolygon>> {
        let rect = self.rect(square, square.side / 8);
        let is_known = self.wanted.iter().any(|&own| self.size.surroundings(own).intersection(rect) == rect);
        if !is_known || self.mesh.overlapping(rect).nth(MAX_PLAIN_TRIANGLES).is_some() {
            return None;
        }
        let layers = self.layers(rect, self.mesh.overlapping(rect));
        let floors: Option<Vec<_>> =
            layers.iter().map(|layer| self.plain_layer(square, rect, layer)).collect();
        Some(floors?.into_iter().flatten().collect())
    }

    fn layers<'t>(&self, rect: Rect, triangles: impl Iterator<Item = &'t Triangle>) -> Vec<Layer<'t>> {
        let with_heights = |triangle: &'t Triangle| {
            let heights = clip_to_rect(&triangle.corners, rect).into_iter().map(|corner| [corner.y; 2]);
            Some((heights.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])?, triangle))
        };
        let mut all: Vec<_> = triangles.filter_map(with_heights).collect();
        all.sort_by(|a, b| a.0[0].total_cmp(&b.0[0]));
        let mut layers: Vec<Layer> = Vec::new();
        for (heights, triangle) in all {
            match layers.last_mut().filter(|layer| heights[0] < layer.heights[1] + self.size.height) {
                Some(layer) => {
                    layer.heights[1] = layer.heights[1].max(heights[1]);
                    layer.triangles.push(triangle);
                }
                None => layers.push(Layer { heights, triangles: vec![triangle] }),
            }
        }
        layers
    }

    /// Returns `None` if the layer has detail within `rect`, and otherwise its one polygon, if it has a floor.
    fn plain_layer(&self, square: Square, rect: Rect, layer: &Layer) -> Option<Option<TilePolygon>> {
        if layer.triangles.iter().all(|triangle| !triangle.is_floor() || triangle.zones & WATER != 0) {
            return Some(None);
        }
        let range = [layer.heights[0] - self.size.cell(), layer.heights[1] + self.size.cell()];
        let top = |point: Vec2| self.mesh.top_floor(point, range).map(|(height, own)| (height, own.zones));
        let size = rect.high - rect.low;
        let (base, zones) = top(rect.low)?;
        let slope =
            (Vec2::new(top(rect.low + size * Vec2::X)?.0, top(rect.low + size * Vec2::Y)?.0) - base) / size;
        let plane = |point: Vec2| base + slope.dot(point - rect.low);
        let tolerance = self.size.step / 2.0;
        let rises = |corner: &Vec3| corner.y - plane(corner.xz());
        let (mut area, mut heights) = (0.0, [f32::MAX, f32::MIN]);
        for triangle in layer.triangles.iter().rev() {
            let corners = clip_to_rect(&triangle.corners, rect);
            if corners.iter().any(|corner| !(-self.size.height..tolerance).contains(&rises(corner))) {
                return None;
            }
            if triangle.is_floor() && corners.iter().all(|corner| rises(corner) > -tolerance) {
                if triangle.zones != zones {
                    return None;
                }
                area += polygon_area(&Vec::from_iter(corners.iter().copied().map(Vec3::xz)));
                let wider =
                    corners.iter().fold(heights, |[low, high], own| [low.min(own.y), high.max(own.y)]);
                // An underside, or the ground under some paving, is no part of the floor's range.
                let middle = corners.iter().sum::<Vec3>() / corners.len() as f32;
                if wider != heights
                    && top(middle.xz()).is_some_and(|(height, _)| height < middle.y + 0.01 * tolerance)
                {
                    heights = wider;
                }
            }
        }
        // A floor with no hole covers the square a whole number of times, and is under every sample.
        let times = area / size.element_product();
        let mut samples =
            (0..25).map(|index| rect.low + size * IVec2::new(index % 5, index / 5).as_vec2() / 4.0);
        let is_whole = (times - times.round().max(1.0)).abs() * size.element_product()
            < (2.0 * self.size.radius).powi(2)
            && samples
                .all(|point| top(point).is_some_and(|(height, _)| (height - plane(point)).abs() < tolerance));
        let is_divided = |area: &AvoidedArea| {
            polygon_edges(&area.corners)
                .any(|edge| !clip_to_rect(&edge.map(|end| Vec3::new(end.x, 0.0, end.y)), rect).is_empty())
        };
        if !is_whole || heights[0] > heights[1] || self.avoided_near(rect).any(is_divided) {
            return None;
        }
        let cells =
            [IVec2::ZERO, IVec2::X, IVec2::ONE, IVec2::Y].map(|step| square.corner + step * square.side);
        let corner_heights = cells.map(|cell| plane(self.size.position(cell.as_vec2())));
        let corner = |index: usize| {
            let ends = vec![corner_heights[index], corner_heights[(index + 1) % 4]];
            (cells[index], ends[0], Link::Border(ends))
        };
        let zones = self
            .avoided_near(rect)
            .fold(zones, |zones, area| zones | area.zones_at(rect.center(), plane(rect.center()), self.size));
        Some((zones & WATER == 0).then(|| TilePolygon {
            corners: (0..4).map(corner).collect(),
            heights,
            zones,
        }))
    }

    pub fn avoided_near(&self, rect: Rect) -> impl Iterator<Item = &AvoidedArea> {
        self.avoided.iter().filter(move |area| area.bounds.overlaps(rect))
    }
}

impl AvoidedArea {
    /// Returns its zones if it holds a point of a floor.
    pub(super) fn zones_at(&self, point: Vec2, height: f32, size: AgentSize) -> u64 {
        let is_near = self.height.is_none_or(|own| (own - height).abs() < size.height)
            && self.bounds.overlaps(Rect::around([point]));
        if is_near && contains(&self.corners, point) { self.zones } else { 0 }
    }
}
