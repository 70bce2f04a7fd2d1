//! Makes the polygons of one tile with `rerecast`, a port of Recast: voxels, erosion, regions, contours and polygons.

use super::collision_mesh::WATER;
use super::tiles::{BORDER_CELLS, EROSION_CELLS, Layer, Link, Square, TILE_CELLS, TilePolygon, Tiler};
use crate::base::error::invalid;
use crate::scene::ground_geometry::contains;
use crate::{Error, Result};
use glam::{IVec2, Vec2};
use rerecast::{
    Aabb3d, AreaType, BuildContoursFlags, CompactHeightfield, Contour, ContourSet, HeightfieldBuilder,
    PolygonNavmesh, RegionId, RegionVertexId,
};

/// A body is this many voxels high. Recast can count 255 of them in a gap, and 65,535 in a column.
const VOXELS_PER_HEIGHT: u16 = 128;
const MAX_VOXELS: f32 = 60_000.0;
/// In cells: smaller islands are dropped, and smaller regions are merged.
const MIN_ISLAND: u16 = 4;
const MIN_REGION: u16 = 400;
/// An outline may stray this many cells from the voxels.
const MAX_ERROR: f32 = 1.1;
const MAX_CORNERS: u16 = 6;

/// One layer of a tile in voxels, whose coordinates start at the corner of the tile's border.
struct Voxels {
    field: CompactHeightfield,
    base: f32,
    /// Each of Recast's area types, from 1, stands for one of these sets of zones.
    zones: Vec<u64>,
}

fn failed(error: impl std::fmt::Display) -> Error {
    invalid!("its walkable floor cannot be found: {error}")
}

pub(super) fn polygons(tiler: &Tiler, square: Square, layer: &Layer) -> Result<Vec<TilePolygon>> {
    let mut voxels = Voxels::new(tiler, square, layer)?;
    let field = &mut voxels.field;
    field.build_distance_field();
    field.build_regions(BORDER_CELLS as u16, MIN_ISLAND, MIN_REGION).map_err(failed)?;
    let mut outlines = field.build_contours(MAX_ERROR, 0, BuildContoursFlags::empty());
    // Tiles are joined wherever their sides overlap, so a corner on the border need not be removed.
    for (_, flags) in outlines.contours.iter_mut().flat_map(|contour| &mut contour.vertices) {
        *flags &= !RegionVertexId::BORDER_VERTEX.bits();
    }
    let mesh = with_triangles(&outlines, |contours| contours.len() > 1)
        .into_polygon_mesh(MAX_CORNERS)
        .or_else(|_| with_triangles(&outlines, |_| true).into_polygon_mesh(MAX_CORNERS))
        .map_err(failed)?;
    Ok((0..mesh.polygon_count()).map(|index| voxels.polygon(&mesh, index, square.corner)).collect())
}

/// Replaces some regions' contours with triangles. `rerecast` takes neither a hole nor an outline that crosses itself.
fn with_triangles(outlines: &ContourSet, is_wanted: impl Fn(&[Contour]) -> bool) -> ContourSet {
    let flat = |contour: &Contour| {
        Vec::from_iter(contour.vertices.iter().map(|(own, _)| IVec2::new(own.x.into(), own.z.into())))
    };
    let winding = |contour: &Contour| {
        let corners = flat(contour);
        (0..corners.len())
            .map(|index| corners[index].perp_dot(corners[(index + 1) % corners.len()]))
            .sum::<i32>()
    };
    let mut all = outlines.clone();
    let mut sorted = std::mem::take(&mut all.contours);
    // A region's outline winds negatively, and so comes before its holes.
    sorted.sort_by_key(|contour| (contour.region, winding(contour)));
    for region in sorted.chunk_by(|a, b| a.region == b.region).filter(|region| winding(&region[0]) < 0) {
        if !is_wanted(region) {
            all.contours.extend_from_slice(region);
            continue;
        }
        let vertices: Vec<_> = region.iter().flat_map(|contour| contour.vertices.iter().copied()).collect();
        let holes: Vec<usize> =
            (1..region.len()).map(|end| region[..end].iter().map(|own| own.vertices.len()).sum()).collect();
        let mut corners = Vec::new();
        earcut::Earcut::new().earcut(
            region.iter().flat_map(flat).map(|cell| cell.as_dvec2().to_array()),
            &holes,
            &mut corners,
        );
        for corners in corners.as_chunks::<3>().0 {
            let vertices = corners.map(|corner| vertices[corner]).into();
            let mut triangle = Contour { vertices, raw_vertices: Vec::new(), ..region[0] };
            if winding(&triangle) > 0 {
                triangle.vertices.reverse();
            }
            all.contours.push(triangle);
        }
    }
    all
}

impl Voxels {
    fn new(tiler: &Tiler, square: Square, layer: &Layer) -> Result<Self> {
        let (rect, cell_size) = (tiler.rect(square, BORDER_CELLS), tiler.size.cell());
        let cell_height = tiler.size.height / f32::from(VOXELS_PER_HEIGHT);
        let climb = (tiler.size.step / cell_height).round() as u16;
        let base = layer.heights[0] - 1.37 * cell_height;
        let side = (TILE_CELLS + 2 * BORDER_CELLS) as f32 * cell_size;
        let top = (layer.heights[1] - base + cell_height).min(MAX_VOXELS * cell_height);
        let aabb = Aabb3d { min: [0.0; 3].into(), max: [side, top, side].into() };
        let mut solid = HeightfieldBuilder { aabb, cell_size, cell_height }.build().map_err(failed)?;
        for triangle in &layer.triangles {
            let corners =
                triangle.corners.map(|own| [own.x - rect.low.x, own.y - base, own.z - rect.low.y].into());
            let area = if triangle.is_floor() { AreaType::DEFAULT_WALKABLE } else { AreaType::NOT_WALKABLE };
            solid.rasterize_triangle(corners, area, climb).map_err(failed)?;
        }
        solid.filter_low_hanging_walkable_obstacles(climb);
        solid.filter_walkable_low_height_spans(VOXELS_PER_HEIGHT);
        let field = solid.into_compact(VOXELS_PER_HEIGHT, climb).map_err(failed)?;
        let mut voxels = Self { field, base, zones: vec![0] };
        voxels.field.areas.fill(AreaType(1));

        // Recast merges surfaces that touch, so the one on top is looked up again.
        let has_zoned_triangles = layer.triangles.iter().any(|triangle| triangle.zones != 0);
        let avoided = Vec::from_iter(tiler.avoided_near(rect));
        if has_zoned_triangles || !avoided.is_empty() {
            for (index, column) in (0..).zip(voxels.field.cells.clone()) {
                let width = i32::from(voxels.field.width);
                let point = rect.low + (IVec2::new(index % width, index / width).as_vec2() + 0.5) * cell_size;
                for span in column.index_range() {
                    let height = voxels.height(voxels.field.spans[span].y);
                    let reach = [height - tiler.size.step, height + cell_height];
                    let surface = if has_zoned_triangles { tiler.mesh.top_floor(point, reach) } else { None };
                    let zones = avoided.iter().fold(surface.map_or(0, |own| own.1.zones), |zones, area| {
                        zones | area.zones_at(point, height, tiler.size)
                    });
                    voxels.field.areas[span] = voxels.area_of(zones);
                }
            }
        }
        voxels.field.erode_walkable_area(EROSION_CELLS);
        Ok(voxels)
    }

    fn area_of(&mut self, zones: u64) -> AreaType {
        if zones & WATER != 0 {
            return AreaType::NOT_WALKABLE;
        }
        let index = self.zones.iter().position(|&known| known == zones).unwrap_or_else(|| {
            self.zones.push(zones);
            self.zones.len() - 1
        });
        AreaType(u8::try_from(index + 1).unwrap_or(u8::MAX))
    }

    fn height(&self, voxel: u16) -> f32 {
        self.base + (f32::from(voxel) - 0.5) * self.field.cell_height
    }

    /// Returns a region's height in one of the tile's own cells.
    fn height_in(&self, region: RegionId, cell: IVec2) -> Option<f32> {
        let cell = cell.clamp(IVec2::ZERO, IVec2::splat(TILE_CELLS - 1)) + BORDER_CELLS;
        let spans = &self.field.spans[self.field.cell_at(cell.x as u16, cell.y as u16).index_range()];
        spans.iter().find(|span| span.region == region).map(|span| self.height(span.y))
    }

    fn polygon(&self, mesh: &PolygonNavmesh, index: usize, tile: IVec2) -> TilePolygon {
        let (region, first) = (mesh.regions[index], index * usize::from(MAX_CORNERS));
        let vertices = mesh.polygons[first..][..MAX_CORNERS.into()]
            .iter()
            .take_while(|&&own| own != PolygonNavmesh::NO_INDEX);
        let corners: Vec<(IVec2, f32)> = vertices
            .map(|&own| mesh.vertices[usize::from(own)])
            .map(|own| (IVec2::new(own.x.into(), own.z.into()), self.height(own.y)))
            .collect();
        // Recast winds the other way, so each side is taken from its end.
        let side = |side: usize| {
            let ((from, start), (to, end)) = (corners[(side + 1) % corners.len()], corners[side]);
            let link = match mesh.polygon_neighbors[first + side] {
                PolygonNavmesh::NO_CONNECTION => Link::Wall,
                other if other & RegionId::BORDER_REGION.bits() == 0 => Link::Inner(other.into()),
                _ => {
                    let cells = (to - from).abs().max_element().max(1);
                    let height = |step: i32| {
                        let fraction = (step as f32 + 0.5) / cells as f32;
                        let cell = from.as_vec2().lerp(to.as_vec2(), fraction).as_ivec2();
                        self.height_in(region, cell).unwrap_or(start + fraction * (end - start))
                    };
                    Link::Border((0..cells).map(height).collect())
                }
            };
            (tile + from, start, link)
        };
        let outline: Vec<Vec2> = corners.iter().map(|corner| corner.0.as_vec2()).collect();
        let (low, high) = corners
            .iter()
            .fold((IVec2::MAX, IVec2::MIN), |(low, high), own| (low.min(own.0), high.max(own.0)));
        let cells =
            (low.y..high.y).flat_map(|row| (low.x..high.x).map(move |column| IVec2::new(column, row)));
        let inside = cells
            .filter(|cell| contains(&outline, cell.as_vec2() + 0.5))
            .filter_map(|cell| self.height_in(region, cell));
        let heights = inside.chain(corners.iter().map(|corner| corner.1));
        TilePolygon {
            corners: (0..corners.len()).rev().map(side).collect(),
            heights: heights.fold([f32::MAX, f32::MIN], |[low, high], own| [low.min(own), high.max(own)]),
            zones: self.zones[usize::from(mesh.areas[index].0.max(1)) - 1],
        }
    }
}
