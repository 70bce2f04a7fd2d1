//! Coverage-preserving inflation of coarse LODs.
//!
//! A LOD's vertices lie on the full surface and its faces cut across the curves between them, so it is thinner. Each
//! LOD gets vertices of its own, moved along their normals until its silhouettes are as large as the full model's.

use crate::Model;
use crate::asset::mesh::{BoundingBox, Remap};
use crate::asset::model::idle_face_channels;
use crate::base::random::Random;
use crate::lod::geometry::{MergedGeometry, Primitive, Vertex};
use crate::lod::silhouette::{SilhouetteView, solve_increasing};
use glam::{Mat3A, Vec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

const VIEWS: usize = 18;
/// A coarse LOD also follows morphs less closely, so each view shows a different shape. They range from unshaped to
/// about this many active channels in each mesh.
const MAX_CHANNELS: f32 = 16.0;
/// A LOD with more triangles than this has lost almost no coverage. It is not inflated, and serves as the reference.
const MAX_TRIANGLES: usize = 8192;
/// A LOD that cannot be inflated to this fraction has lost whole limbs, or spends its triangles on unworn parts.
const MIN_COVERAGE: f32 = 0.97;
/// Normals that were computed from the faces agree with them by at least this mean cosine.
const MIN_NORMAL_AGREEMENT: f32 = 0.8;

/// The LOD 0 vertices as the simplifier saw them.
pub(super) struct Welded<'a> {
    pub positions: &'a [Vec3],
    pub welds: &'a Remap,
    /// Each vertex's matrix from directions in its mesh to those in the model.
    pub rest_rotations: &'a [Mat3A],
}

/// Inflates each LOD by no more than its error, and ends the chain before the first that still covers too little.
pub(super) fn inflate_lods(
    model: &Model,
    geometry: &mut MergedGeometry,
    welded: &Welded,
    errors: &mut Vec<f32>,
) {
    let outfit = &model.default_outfit();
    let triangles_at = |lod: usize, only_drawn: bool| {
        let triangles = geometry.triangles(lod, only_drawn.then_some(outfit));
        triangles.map(|triangle| triangle.map(|vertex| &geometry.vertices[vertex as usize]))
    };
    let Some(finest) = (1..errors.len()).find(|&lod| triangles_at(lod, true).count() <= MAX_TRIANGLES) else {
        return;
    };
    let weld = |vertex: &Vertex| welded.welds.class_of[vertex.deformation as usize] as usize;
    let extent = BoundingBox::of(triangles_at(finest - 1, true).flatten().map(|vertex| vertex.at_rest));
    let views: Vec<SilhouetteView> = (0..VIEWS).map(|index| SilhouetteView::nth(index, extent)).collect();
    let mut morph_offsets = FxHashMap::default();
    let shapes = random_shapes(model);
    for vertex in (finest - 1..errors.len()).flat_map(|lod| triangles_at(lod, true)).flatten() {
        let first = vertex.deformation as usize;
        morph_offsets.entry(first).or_insert_with(|| {
            let mut sums = [Vec3::ZERO; VIEWS];
            for delta in geometry.deltas.get(first) {
                for (sum, weight) in sums.iter_mut().zip(shapes[delta.index as usize]) {
                    *sum += weight * delta.position;
                }
            }
            sums.map(|sum| welded.rest_rotations[first] * sum)
        });
    }
    let area = |lod: usize, offset: &dyn Fn(&Vertex) -> Vec3| -> f32 {
        let corner = |one: &Vertex| (one.at_rest + offset(one), &morph_offsets[&(one.deformation as usize)]);
        let triangle = |corners: [&Vertex; 3]| {
            (corners.map(corner), model.materials()[geometry.primitive_of(corners[0]).material].double_sided)
        };
        let triangles: Vec<_> = triangles_at(lod, true).map(triangle).collect();
        let area_in_view = |(index, view): (usize, &SilhouetteView)| {
            view.area(triangles.iter().filter_map(|(corners, is_double_sided)| {
                let [a, b, c] = corners.map(|(position, morph_offsets)| position + morph_offsets[index]);
                (*is_double_sided || (b - a).cross(c - a).dot(view.axes.z_axis) > 0.0).then_some([a, b, c])
            }))
        };
        views.par_iter().enumerate().map(area_in_view).sum()
    };
    let wanted = area(finest - 1, &|_| Vec3::ZERO);

    let offsets_of = |lod: usize| {
        let mut outward = FxHashMap::<usize, Vec3>::default();
        for corners in triangles_at(lod, false) {
            let [a, b, c] = corners.map(|vertex| welded.positions[vertex.deformation as usize]);
            for vertex in corners {
                *outward.entry(weld(vertex)).or_default() += (b - a).cross(c - a);
            }
        }
        outward.values_mut().for_each(|normal| *normal = normal.normalize_or_zero());
        let inflated = |distance: f32| area(lod, &|vertex| distance * outward[&weld(vertex)]);
        let distance = solve_increasing(wanted, [0.0, errors[lod]], inflated);
        let is_at_an_end = distance == 0.0 || distance == errors[lod];
        if is_at_an_end && inflated(distance) < MIN_COVERAGE * wanted {
            return None;
        }
        outward.values_mut().for_each(|normal| *normal *= distance);
        Some(outward)
    };
    let offsets: Vec<_> = (finest..errors.len()).into_par_iter().map(offsets_of).collect();
    let offsets: Vec<_> = offsets.into_iter().map_while(|offsets| offsets).collect();
    errors.truncate(finest + offsets.len());
    geometry.primitives.iter_mut().for_each(|primitive| primitive.triangles.truncate(errors.len()));

    let is_custom =
        |primitive: &Primitive| !normals_follow_faces(&geometry.vertices, &primitive.triangles[0]);
    let has_custom_normals: Vec<bool> = geometry.primitives.iter().map(is_custom).collect();
    for (lod, offsets) in (finest..).zip(offsets) {
        let mut copies = FxHashMap::default();
        for index in geometry.primitives.iter_mut().flat_map(|primitive| &mut primitive.triangles[lod]) {
            let vertex = geometry.vertices[*index as usize];
            let offset = offsets[&weld(&vertex)];
            let position =
                vertex.position + welded.rest_rotations[vertex.deformation as usize].inverse() * offset;
            if position.is_finite() && position != vertex.position {
                // The remaining vertices are the outermost, and their own normals would shade the LOD too dark.
                let outward = vertex.normal.length() * (position - vertex.position).normalize_or_zero();
                let normal = if has_custom_normals[vertex.primitive as usize] {
                    vertex.normal
                } else {
                    (vertex.normal + outward).normalize_or_zero()
                };
                let inflated = Vertex { position, normal, at_rest: vertex.at_rest + offset, ..vertex };
                *index = *copies.entry(*index).or_insert_with(|| {
                    geometry.vertices.push(inflated);
                    geometry.vertices.len() as u32 - 1
                });
            }
        }
    }
}

/// Returns each channel's weight in each view.
fn random_shapes(model: &Model) -> Vec<[f32; VIEWS]> {
    let mut random = Random::new(0);
    let mut shapes = vec![[0.0; VIEWS]; model.default_weights().len()];
    let is_idle = idle_face_channels(model);
    for node in 0..model.nodes().len() {
        let channels: Vec<usize> = model.channels(node).filter(|&channel| !is_idle[channel]).collect();
        let greatest_chance = (MAX_CHANNELS / channels.len() as f32).min(1.0);
        for channel in channels {
            shapes[channel] = std::array::from_fn(|view| {
                let chance = greatest_chance * view as f32 / (VIEWS - 1) as f32;
                if random.unit() < chance { random.unit() } else { 0.0 }
            });
        }
    }
    shapes
}

/// Whether the normals agree with the faces. If not, the author has edited them, and they must be kept.
fn normals_follow_faces(vertices: &[Vertex], triangles: &[u32]) -> bool {
    let (mut agreement, mut area) = (0.0f32, 0.0);
    for triangle in triangles.as_chunks::<3>().0 {
        let [a, b, c] = triangle.map(|vertex| &vertices[vertex as usize]);
        let face = (b.position - a.position).cross(c.position - a.position);
        agreement += face.dot((a.normal + b.normal + c.normal).normalize_or_zero());
        area += face.length();
    }
    // A mirrored part is wound the other way.
    agreement.abs() >= MIN_NORMAL_AGREEMENT * area
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn custom_normals_are_told_from_face_normals() {
        let follow = |normal: Vec3| {
            let corner = |position| Vertex { position, normal, ..Default::default() };
            normals_follow_faces(&[Vec3::ZERO, Vec3::X, Vec3::Y].map(corner), &[0, 1, 2])
        };
        assert_eq!([Vec3::Z, Vec3::NEG_Z, Vec3::Y, Vec3::ONE].map(follow), [true, true, false, false]);
    }
}
