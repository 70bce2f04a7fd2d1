//! Chooses the floor that a polygon or a path on the ground plane means: the street, and not the roofs over it, the
//! ground inside a building or the river under a bridge.

use super::collision_mesh::CollisionMesh;
use super::enclosure::Enclosure;
use super::navmesh::NavMesh;
use super::tiles::AgentSize;
use crate::scene::ground_geometry::{Rect, Route, centroid, clip_to_convex, contains, polygon_area};
use glam::Vec2;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// A lower floor must be this fraction of the largest to be the main one, or the second if it goes on all around.
const MIN_FRACTIONS: [f32; 2] = [0.25, 0.1];
/// In square radii: another floor at the main one's height is left empty if it is smaller than this.
const MIN_AREA: f32 = 40.0;
const MAX_PATH_SAMPLES: f32 = 20_000.0;

/// The part of one of the navmesh's polygons that lies in a region.
#[derive(Clone)]
pub(crate) struct Piece {
    pub polygon: u32,
    pub corners: Vec<Vec2>,
    pub area: f32,
    pub height: f32,
}

/// The floor that a group starts on.
pub(crate) enum Floor {
    /// These polygons are sorted. Where several overlap, the lowest counts, unless the outline there has a height.
    Area(Vec<u32>, Vec<(Vec<Vec2>, Option<f32>)>),
    /// These are evenly spaced along a path.
    Path(Vec<Option<f32>>),
}

/// Pieces that an agent can walk between without leaving the region.
struct Storey {
    pieces: Vec<Piece>,
    area: f32,
    height: f32,
    enclosure: Enclosure,
}

/// Returns every floor's pieces within a polygon, sorted by their polygons.
pub(crate) fn pieces_within(mesh: &NavMesh, corners: &[Vec2]) -> Vec<Piece> {
    let mut polygons: Vec<u32> = mesh.overlapping(Rect::around(corners.iter().copied())).collect();
    polygons.sort_unstable();
    let piece = |polygon: u32| {
        let corners = clip_to_convex(corners, &mesh.corners(polygon));
        let area = polygon_area(&corners);
        (area > 1e-4 * mesh.size.radius.powi(2)).then(|| Piece {
            height: mesh.height(polygon, centroid(&corners)),
            polygon,
            corners,
            area,
        })
    };
    polygons.into_par_iter().filter_map(piece).collect()
}

fn storeys(mesh: &NavMesh, pieces: Vec<Piece>) -> Vec<Storey> {
    pieces.par_iter().for_each(|piece| _ = mesh.enclosure(piece.polygon));
    let order: Vec<u32> = pieces.iter().map(|piece| piece.polygon).collect();
    let mut left: FxHashMap<u32, Piece> = pieces.into_iter().map(|piece| (piece.polygon, piece)).collect();
    let mut storeys = Vec::new();
    for first in order {
        let (mut pieces, mut pending) = (Vec::new(), vec![first]);
        while let Some(polygon) = pending.pop() {
            if let Some(piece) = left.remove(&polygon) {
                pending.extend(mesh.sides(polygon).map(|(edge, _)| edge.neighbor));
                pieces.push(piece);
            }
        }
        // A shell with an open back is left empty too, if the same storey goes on outside it.
        let is_solid = |piece: &Piece| mesh.enclosure(piece.polygon) == Enclosure::Solid;
        let area_of = |pieces: &[Piece]| pieces.iter().map(|piece| piece.area).sum::<f32>();
        let (solid, open): (Vec<Piece>, Vec<Piece>) = pieces.into_iter().partition(is_solid);
        let pieces = if area_of(&open) > 0.05 * area_of(&solid) { open } else { solid };
        let enclosures = pieces.iter().map(|piece| mesh.enclosure(piece.polygon));
        let Some(enclosure) = enclosures.reduce(|a, b| if a < b { a } else { b }) else { continue };
        let area = area_of(&pieces);
        let height = pieces.iter().map(|piece| piece.height * (piece.area / area)).sum();
        storeys.push(Storey { pieces, area, height, enclosure });
    }
    storeys
}

/// Keeps the pieces of the floor that is nearest to a height, or else of the lowest that is large and not in a solid.
pub(crate) fn choose_floor(mesh: &NavMesh, pieces: Vec<Piece>, preferred: Option<f32>) -> Vec<Piece> {
    let AgentSize { radius, height, step } = mesh.size;
    let mut storeys = storeys(mesh, pieces);
    let min_area =
        (MIN_AREA * radius * radius).min(0.25 * storeys.iter().map(|own| own.area).fold(0.0, f32::max));
    storeys.retain(|own| own.area >= min_area);
    // What is shut in gives way to open ground beside it.
    let open: Vec<f32> =
        storeys.iter().filter(|own| own.enclosure == Enclosure::Outside).map(|own| own.height).collect();
    storeys.retain(|own| {
        own.enclosure == Enclosure::Outside
            || open.iter().all(|other| (other - own.height).abs() > height / 2.0)
    });
    let is_sealed = |own: &Storey| mesh.is_sealed(own.pieces[0].polygon);
    if preferred.is_none() && !storeys.iter().all(is_sealed) {
        storeys.retain(|own| !is_sealed(own));
    }
    let largest = storeys.iter().map(|own| own.area).fold(0.0, f32::max);
    let is_large = |own: &&Storey| {
        let goes_on = mesh.islands[mesh.polygon(own.pieces[0].polygon).island as usize].area > 3.0 * own.area;
        preferred.is_some() || own.area >= MIN_FRACTIONS[usize::from(goes_on)] * largest
    };
    let distance = |piece: &Piece| preferred.map_or(0.0, |preferred| (piece.height - preferred).abs());
    let least_distance = |own: &Storey| own.pieces.iter().map(distance).fold(f32::MAX, f32::min);
    let rank = |own: &Storey| preferred.map_or(own.height, |_| least_distance(own));
    let Some(main) = (0..storeys.len())
        .filter(|&index| is_large(&&storeys[index]))
        .min_by(|&a, &b| rank(&storeys[a]).total_cmp(&rank(&storeys[b])))
    else {
        return Vec::new();
    };
    // A wall may cut one street in two.
    let heights = storeys[main].pieces.iter().map(|piece| piece.height);
    let level =
        heights.clone().fold(f32::MAX, f32::min) - step / 2.0..=heights.fold(f32::MIN, f32::max) + step / 2.0;
    let island = mesh.polygon(storeys[main].pieces[0].polygon).island;
    let (nearest, lowest) = (least_distance(&storeys[main]), *level.start());
    let is_kept = |(index, own): &(usize, Storey)| {
        // Where the main floor climbs, the tops of things beside it are at its heights too.
        let is_joined = mesh.polygon(own.pieces[0].polygon).island == island;
        *index == main
            || level.contains(&own.height)
                && (is_joined
                    || own.height < lowest + step
                    || least_distance(own) < nearest + step && preferred.is_some())
    };
    let mut kept: Vec<Piece> =
        storeys.into_iter().enumerate().filter(is_kept).flat_map(|(_, own)| own.pieces).collect();
    kept.sort_by_key(|piece| piece.polygon);
    kept
}

/// Follows each floor at either end of a path along it, and keeps the one that goes farthest.
pub(crate) fn trace_path(mesh: &NavMesh, route: &Route, preferred: Option<f32>) -> Floor {
    let AgentSize { radius, height, step } = mesh.size;
    let count = (route.length() / radius).clamp(2.0, MAX_PATH_SAMPLES) as usize;
    let spacing = route.length() / count as f32;
    let floors_at = |sample: usize| {
        let points = [0.0, 0.5, -0.5, 1.0, -1.0]
            .map(|lane| route.point_at((sample as f32 + 0.5) * spacing, lane * route.half_width));
        let floors =
            points.into_iter().flat_map(|point| mesh.polygons_at(point).map(move |polygon| (polygon, point)));
        let floors = floors.filter(|&(polygon, _)| !mesh.is_sealed(polygon));
        Vec::from_iter(floors.map(|(polygon, point)| mesh.height(polygon, point)))
    };
    let floors: Vec<Vec<f32>> = (0..count).into_par_iter().map(floors_at).collect();
    let follow = |mut last: f32, is_backward: bool| {
        let (mut chain, mut gap) = (vec![None; count], 0.0);
        for sample in (0..count).map(|sample| if is_backward { count - 1 - sample } else { sample }) {
            gap += spacing;
            // The middle of the path comes first.
            chain[sample] = floors[sample]
                .iter()
                .copied()
                .find(|own| (own - last).abs() <= step + gap.min(spacing.max(height / 3.0)));
            if let Some(own) = chain[sample] {
                (last, gap) = (own, 0.0);
            }
        }
        chain
    };
    let mut ends = floors.iter().filter(|heights| !heights.is_empty());
    let ends = [(ends.clone().next(), false), (ends.next_back(), true)];
    let chains: Vec<Vec<Option<f32>>> = ends
        .into_iter()
        .flat_map(|(heights, is_backward)| {
            heights.into_iter().flatten().map(move |&start| follow(start, is_backward))
        })
        .collect();
    let length = |chain: &[Option<f32>]| chain.iter().flatten().count() as f32;
    let longest = chains.iter().map(|chain| length(chain)).fold(0.0, f32::max);
    let rank = |chain: &[Option<f32>]| {
        let mean = chain.iter().flatten().sum::<f32>() / length(chain);
        preferred.map_or(mean, |preferred| (mean - preferred).abs())
    };
    let long = chains
        .into_iter()
        .filter(|chain| length(chain) >= longest * if preferred.is_some() { 0.25 } else { 0.9 });
    Floor::Path(long.min_by(|a, b| rank(a).total_cmp(&rank(b))).unwrap_or_default())
}

impl Floor {
    pub fn is_empty(&self) -> bool {
        match self {
            Self::Area(polygons, _) => polygons.is_empty(),
            Self::Path(heights) => heights.is_empty(),
        }
    }

    /// Returns its polygon and height at a point, which on a path lies at this fraction of its length.
    pub fn at(&self, mesh: &NavMesh, point: Vec2, fraction: f32) -> Option<(u32, f32)> {
        let floors = mesh.polygons_at(point);
        let with_height = |polygon: u32| (polygon, mesh.height(polygon, point));
        match self {
            Self::Area(polygons, outlines) => {
                let preferred = outlines.iter().find(|own| outlines.len() == 1 || contains(&own.0, point))?.1;
                let rank = |height: f32| preferred.map_or(height, |preferred| (height - preferred).abs());
                let own = floors.filter(|polygon| polygons.binary_search(polygon).is_ok()).map(with_height);
                own.min_by(|a, b| rank(a.1).total_cmp(&rank(b.1)))
            }
            Self::Path(heights) => {
                let wanted = (*heights.get((fraction * heights.len() as f32) as usize)?)?;
                floors
                    .map(with_height)
                    .find(|own| (own.1 - wanted).abs() < 1.5 * mesh.size.step && !mesh.is_sealed(own.0))
            }
        }
    }
}

/// Whether the set has no floor for these samples of a region: it has nothing under most of them, or only the roofs of
/// things that stand at a height of 0, with room beside them.
pub(crate) fn needs_ground(
    mesh: &CollisionMesh,
    samples: &[Vec2],
    size: AgentSize,
    has_height: bool,
) -> bool {
    let bare = samples.iter().filter(|&&point| mesh.column(point).next().is_none()).count();
    let has_low_floor =
        |&point: &Vec2| mesh.column(point).any(|(height, own)| height < size.height && own.normal().y > 0.0);
    let corners =
        mesh.overlapping(Rect::around(samples.iter().copied())).flat_map(|triangle| triangle.corners);
    let lowest = || corners.map(|corner| corner.y).fold(f32::MAX, f32::min);
    2 * bare > samples.len()
        || 10 * bare > samples.len()
            && !has_height
            && !samples.iter().any(has_low_floor)
            && lowest().abs() < size.step
}
