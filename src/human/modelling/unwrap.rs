//! UV unwrapping: a piece is split into charts, each is flattened as rigidly as it can be, and they are packed in a square.

use super::piece::Piece;
use crate::asset::mesh::Remap;
use glam::{Vec2, Vec3};
use rustc_hash::FxHashMap;

const RELAXATIONS: usize = 250;
/// The space around each chart, as a fraction of the square's side, which keeps mipmaps from mixing them.
const GUTTER: f32 = 0.012;

struct Chart {
    faces: Vec<usize>,
    /// The flat position in metres of each corner of those faces, from the chart's own corner.
    corners: Vec<Vec2>,
    size: Vec2,
}

/// Gives every face UVs, and returns the length in metres of the texture's side.
///
/// `chart_of` gets the middle of a face's sites. It returns a key and the direction of the grain, which runs up the
/// texture. The connected faces of a panel that have one key make a chart, which must not wrap more than halfway round.
pub(crate) fn unwrap(piece: &mut Piece, chart_of: impl Fn(Vec3) -> (u8, Vec3)) -> f32 {
    let middles =
        piece.faces.iter().map(|face| piece.sites_of(face).sum::<Vec3>() / face.corners.len() as f32);
    let (keys, grains): (Vec<u8>, Vec<Vec3>) = middles.map(chart_of).unzip();
    let mut charts: Vec<Chart> =
        connected_faces(piece, &keys).into_iter().map(|faces| flattened(piece, faces, &grains)).collect();
    charts.sort_by(|a, b| b.size.y.total_cmp(&a.size.y));
    let mut side = charts.iter().map(|chart| chart.size.element_product()).sum::<f32>().sqrt().max(1e-3);
    let origins = loop {
        match packed(&charts, side) {
            Some(origins) => break origins,
            None => side *= 1.02,
        }
    };
    for (chart, origin) in charts.iter().zip(origins) {
        let mut corners = chart.corners.iter().map(|corner| (origin + corner) / side);
        for &face in &chart.faces {
            piece.faces[face].uvs = corners.by_ref().take(piece.faces[face].corners.len()).collect();
        }
    }
    side
}

fn connected_faces(piece: &Piece, keys: &[u8]) -> Vec<Vec<usize>> {
    let owners: FxHashMap<(u32, u32), usize> = piece
        .faces
        .iter()
        .enumerate()
        .flat_map(|(index, face)| face.edges().map(move |edge| (edge, index)))
        .collect();
    let key = |face: usize| (keys[face], piece.faces[face].panel);
    let mut is_taken = vec![false; keys.len()];
    let mut charts = Vec::new();
    for first in 0..keys.len() {
        if std::mem::replace(&mut is_taken[first], true) {
            continue;
        }
        let (mut faces, mut next) = (vec![first], 0);
        while let Some(&face) = faces.get(next) {
            let beside = piece.faces[face].edges().filter_map(|(a, b)| owners.get(&(b, a)).copied());
            faces.extend(
                beside.filter(|&other| {
                    key(other) == key(first) && !std::mem::replace(&mut is_taken[other], true)
                }),
            );
            next += 1;
        }
        charts.push(faces);
    }
    charts
}

/// Starts from a projection, and then moves each point to where the true shapes of its triangles would put it.
fn flattened(piece: &Piece, faces: Vec<usize>, grains: &[Vec3]) -> Chart {
    let corners: Vec<u32> = faces.iter().flat_map(|&face| &piece.faces[face].corners).copied().collect();
    let Remap { class_of, firsts } = Remap::of(corners.iter());
    let positions: Vec<Vec3> =
        firsts.iter().map(|&first| piece.points[corners[first as usize] as usize].position).collect();
    let (mut triangles, mut first, mut normal) = (Vec::new(), 0, Vec3::ZERO);
    for face in faces.iter().map(|&face| &piece.faces[face]) {
        for points in face.fan().map(|fan| fan.map(|corner| class_of[first + corner] as usize)) {
            let [a, b, c] = points.map(|point| positions[point]);
            let area = (b - a).cross(c - a);
            let x = (b - a).normalize_or(Vec3::X);
            let y = area.normalize_or_zero().cross(x);
            let shape = [a, b, c]
                .map(|corner| corner - (a + b + c) / 3.0)
                .map(|corner| Vec2::new(corner.dot(x), corner.dot(y)));
            triangles.push((points, shape));
            normal += area;
        }
        first += face.corners.len();
    }
    let normal = normal.normalize_or(Vec3::Z);
    let grain: Vec3 = faces.iter().map(|&face| grains[face]).sum();
    let up = grain.reject_from_normalized(normal).normalize_or(normal.any_orthonormal_vector());
    let mut flat: Vec<Vec2> =
        positions.iter().map(|at| Vec2::new(at.dot(up.cross(normal)), at.dot(up))).collect();
    for _ in 0..RELAXATIONS {
        let mut sums = vec![Vec3::ZERO; flat.len()];
        for (points, shape) in &triangles {
            let middle = points.iter().map(|&point| flat[point]).sum::<Vec2>() / 3.0;
            let turn = |(&point, own): (&usize, &Vec2)| {
                Vec2::new(own.dot(flat[point] - middle), own.perp_dot(flat[point] - middle))
            };
            let rotation = points.iter().zip(shape).map(turn).sum::<Vec2>().normalize_or(Vec2::X);
            points
                .iter()
                .zip(shape)
                .for_each(|(&point, &own)| sums[point] += (middle + rotation.rotate(own)).extend(1.0));
        }
        flat = sums.iter().map(|sum| sum.truncate() / sum.z).collect();
    }
    let (min, max) = flat.iter().fold((Vec2::MAX, Vec2::MIN), |(min, max), &at| (min.min(at), max.max(at)));
    let corners =
        class_of.iter().map(|&point| flat[point as usize]).map(|at| Vec2::new(at.x - min.x, max.y - at.y));
    Chart { faces, corners: corners.collect(), size: max - min }
}

/// Places each chart as high as it fits against the right or lower side of an earlier one, if they all fit.
fn packed(charts: &[Chart], side: f32) -> Option<Vec<Vec2>> {
    let gutter = Vec2::splat(GUTTER * side);
    let mut boxes: Vec<[Vec2; 2]> = Vec::new();
    for chart in charts {
        let size = chart.size + gutter;
        let beside = boxes.iter().flat_map(|&[min, max]| [Vec2::new(max.x, min.y), Vec2::new(min.x, max.y)]);
        let is_free = |at: &Vec2| {
            (at + size).max_element() <= side
                && boxes.iter().all(|[min, max]| at.cmpge(*max).any() || (at + size).cmple(*min).any())
        };
        let at = beside.chain([Vec2::ZERO]).filter(is_free).min_by(|a, b| a.y.total_cmp(&b.y))?;
        boxes.push([at, at + size]);
    }
    Some(boxes.iter().map(|[min, _]| min + gutter / 2.0).collect())
}
