//! Generates the LOD chain with meshoptimizer's simplifier. The whole model is simplified together, each LOD from the
//! one before, so that materials do not crack apart.

use super::inflation::{Welded, inflate_lods};
use super::seam_repair::Charts;
use crate::Model;
use crate::asset::mesh::{BoundingBox, Remap, float_bits};
use crate::asset::model::idle_face_channels;
use crate::base::random::Random;
use crate::lod::geometry::{MergedGeometry, Vertex, compact};
use crate::lod::morph_probe::probe_channels;
use glam::{Mat3A, Vec3};
use meshopt::{SimplifyOptions, SimplifyVertex, VertexDataAdapter};
use rayon::prelude::*;

const MIN_TRIANGLES: usize = 50;
const MAX_LODS: usize = 32;
const MAX_VALENCE: u32 = 4096;
/// Each LOD aims for this fraction of the triangles in the one before.
const REDUCTION: f32 = 0.55;
/// How much a change in each attribute counts, against a move by the model's whole size.
const NORMAL_WEIGHT: f32 = 0.02;
const COLOR_WEIGHT: f32 = 1.2;
const UV_WEIGHT: f32 = 0.05;
const SKIN_WEIGHT: f32 = 0.03;
const MORPH_WEIGHT: f32 = 0.3;
/// The sum of the weights that morphs get in the pose that is simplified.
const MORPHS_AT_FULL_WEIGHT: f32 = 24.0;
/// A morph that changes the area of what it moves by this factor folds it away, or unfolds it.
const FOLD_RATIO: f32 = 2.0;
/// Errors as fractions of the model's size, each with its perceptual weight. Errors that remove eyes and fingers count
/// for more. Once a whole head is a pixel or two, only its coverage matters, which inflation preserves.
const PERCEPTUAL_WEIGHTS: [(f32, f32); 4] = [(0.0008, 1.0), (0.0026, 1.33), (0.007, 0.8), (0.025, 0.6)];

/// What the LODs are made for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Target {
    Renderer,
    /// A file with this many LODs in all. No triangle may join two parts, since each part is a mesh of its own there.
    File(usize),
}

/// Reorders LOD 0 for the vertex cache. Transparent primitives keep their order, since artists sort hair by it.
pub(crate) fn optimize_vertex_cache(model: &Model, geometry: &mut MergedGeometry) {
    let solid =
        geometry.primitives.par_iter_mut().filter(|one| !model.materials()[one.material].is_transparent());
    solid.for_each(|primitive| reorder(&mut primitive.triangles[0]));
}

/// meshopt allocates for every vertex up to the last, so each primitive is renumbered for the call.
fn reorder(triangles: &mut [u32]) {
    let (mut local, vertices) = compact(triangles);
    if has_high_valence(local.iter().copied(), vertices.len()) {
        return;
    }
    meshopt::optimize_vertex_cache_in_place(&mut local, vertices.len());
    triangles.iter_mut().zip(local).for_each(|(index, local)| *index = vertices[local as usize]);
}

/// Whether so many corners meet at one position that meshopt, whose time is quadratic in that, would be slow.
fn has_high_valence(corners: impl Iterator<Item = u32>, vertex_count: usize) -> bool {
    let mut counts = vec![0; vertex_count];
    corners.for_each(|vertex| counts[vertex as usize] += 1);
    counts.into_iter().any(|count| count > MAX_VALENCE)
}

/// Adds LODs to every primitive, and returns each LOD's error in the model's units.
pub(crate) fn generate_lods(model: &Model, geometry: &mut MergedGeometry, target: Target) -> Vec<f32> {
    let mut errors = vec![0.0];
    let extent = BoundingBox::of(geometry.vertices.iter().map(|vertex| vertex.at_rest));
    let size = extent.size().max_element();
    if !size.is_normal() {
        return errors;
    }
    let simplifier = Simplifier::new(model, geometry, extent, target);
    let max_lods = if let Target::File(count) = target { count } else { MAX_LODS };
    let mut charts = Charts::new(geometry);
    let mut triangles: Vec<u32> = geometry.triangles(0, None).flatten().collect();
    let mut error = 0.0f32;
    while triangles.len() / 3 > MIN_TRIANGLES * 5 / 4 && errors.len() < max_lods {
        let Some((fewer, step_error)) = simplifier.simplify(&triangles) else { break };
        // The steps' errors are independent, so they add in quadrature.
        error = error.hypot(step_error);
        let lod = errors.len();
        errors.push(error * size);
        triangles = fewer;
        geometry.primitives.iter_mut().for_each(|primitive| primitive.triangles.push(Vec::new()));
        for &triangle in triangles.as_chunks().0 {
            let triangle = charts.repair(geometry, triangle);
            let primitive = geometry.vertices[triangle[0] as usize].primitive as usize;
            geometry.primitives[primitive].triangles[lod].extend(triangle);
        }
        geometry.primitives.iter_mut().for_each(|primitive| reorder(&mut primitive.triangles[lod]));
    }
    if target == Target::Renderer {
        let Simplifier { positions, welds, rest_rotations, .. } = &simplifier;
        inflate_lods(model, geometry, &Welded { positions, welds, rest_rotations }, &mut errors);
        errors.iter_mut().for_each(|error| *error *= perceptual_weight(*error / size));
    }
    errors
}

/// Interpolates `PERCEPTUAL_WEIGHTS` on a logarithmic scale of error.
fn perceptual_weight(relative_error: f32) -> f32 {
    let change = |pair: &[(f32, f32)]| {
        let progress = (relative_error / pair[0].0).ln() / (pair[1].0 / pair[0].0).ln();
        (pair[1].1 - pair[0].1) * progress.clamp(0.0, 1.0)
    };
    PERCEPTUAL_WEIGHTS[0].1 + PERCEPTUAL_WEIGHTS.windows(2).map(change).sum::<f32>()
}

/// The model as meshopt sees it, scaled to a unit box.
struct Simplifier {
    positions: Vec<Vec3>,
    /// The vertices that share each position.
    welds: Remap,
    rest_rotations: Vec<Mat3A>,
    attributes: Vec<[f32; 14]>,
    /// Locks the vertices where separately simplified parts meet.
    joins: Vec<SimplifyVertex>,
    /// Locks those too, and protects the seams of materials and textures.
    seams: Vec<SimplifyVertex>,
    /// If it is set, only the sloppy simplifier is quick enough.
    has_high_valence: bool,
}

impl Simplifier {
    fn new(model: &Model, geometry: &MergedGeometry, extent: BoundingBox, target: Target) -> Self {
        let size = extent.size().max_element();
        let rest_rotations = geometry.rest_rotations(model);
        let rotation = |vertex: &Vertex| {
            let heaviest = geometry.influences.get(vertex.deformation as usize).first();
            heaviest.map_or(Mat3A::IDENTITY, |one| rest_rotations[one.joint as usize])
        };
        let is_idle = idle_face_channels(model);
        let weights = unfolding_weights(model, geometry, &is_idle);
        let mut seeds = 0..;
        // A file has idle shapes only if they were asked for, so there they must still move well.
        let sign = |&is_idle: &bool| match target {
            Target::Renderer if is_idle => 0.0,
            _ => random_direction(seeds.next().unwrap_or(0)).x.signum(),
        };
        let signs: Vec<f32> = is_idle.iter().map(sign).collect();
        let position = |vertex: &Vertex| {
            let deltas = geometry.deltas.get(vertex.deformation as usize).iter();
            let morphs: Vec3 = deltas.map(|delta| weights[delta.index as usize] * delta.position).sum();
            let unfolded = vertex.at_rest + rotation(vertex) * morphs;
            // Snapping joins the borders of materials; the nudge keeps apart props that only touch at rest.
            let snapped = ((unfolded - extent.min) / size * 65536.0).round() / 65536.0;
            let influences = geometry.influences.get(vertex.deformation as usize);
            let prop = if geometry.primitive_of(vertex).rigid { influences.first() } else { None };
            let nudged =
                snapped + prop.map_or(Vec3::ZERO, |influence| 1e-5 * random_direction(influence.joint));
            if nudged.is_finite() { nudged } else { Vec3::ZERO }
        };
        let mut positions: Vec<Vec3> = geometry.vertices.iter().map(position).collect();
        let node_of = |vertex: &Vertex| geometry.primitive_of(vertex).presence.node;
        let weld = |positions: &[Vec3]| Remap::of(positions.iter().map(|&position| float_bits(position)));
        let lock = |is_shared: bool| if is_shared { SimplifyVertex::Lock } else { SimplifyVertex::None };
        let joins: Vec<_> = match target {
            Target::Renderer => vec![SimplifyVertex::None; positions.len()],
            Target::File(_) => {
                differing(geometry, &weld(&positions), node_of).into_iter().map(lock).collect()
            }
        };
        // An alternative part may have the very same vertices as the one that it replaces, so each is nudged apart.
        for (position, node) in positions.iter_mut().zip(geometry.vertices.iter().map(node_of)) {
            if target != Target::Renderer || model.nodes()[node].is_optional {
                *position += 3e-6 * random_direction(!(node as u32));
            }
        }
        let attributes = |vertex: &Vertex| {
            let influences = geometry.influences.get(vertex.deformation as usize);
            let rotation = rotation(vertex);
            // Any number of bones and targets is projected onto three numbers, by a random direction or sign for each.
            let bone_direction = |joint: u32| random_direction(geometry.bones[joint as usize].node as u32);
            let skin: Vec3 = influences.iter().map(|one| one.weight * bone_direction(one.joint)).sum();
            let deltas = geometry.deltas.get(vertex.deformation as usize).iter();
            let morph: Vec3 = deltas.map(|delta| delta.position * signs[delta.index as usize]).sum();
            let base_color = model.materials()[geometry.primitive_of(vertex).material].base_color;
            let rows = [
                NORMAL_WEIGHT * (rotation * vertex.normal).normalize_or_zero(),
                COLOR_WEIGHT * (vertex.color * base_color).truncate().max(Vec3::ZERO).powf(0.5),
                SKIN_WEIGHT * skin,
                MORPH_WEIGHT * (rotation * morph) / size,
                UV_WEIGHT * vertex.uvs[0].extend(0.0),
            ];
            let finite = |number: f32| if number.is_finite() { number } else { 0.0 };
            std::array::from_fn(|i| finite(rows[i / 3][i % 3]))
        };

        let welds = weld(&positions);
        let seam_key = |vertex: &Vertex| (geometry.primitive_of(vertex).material, vertex.uvs);
        let seam = |(&join, is_seam): (&SimplifyVertex, bool)| {
            if is_seam && join == SimplifyVertex::None { SimplifyVertex::Protect } else { join }
        };
        let seams = joins.iter().zip(differing(geometry, &welds, seam_key)).map(seam).collect();
        let corners = geometry.triangles(0, None).flatten().map(|vertex| welds.class_of[vertex as usize]);
        Self {
            has_high_valence: has_high_valence(corners, welds.firsts.len()),
            attributes: geometry.vertices.iter().map(attributes).collect(),
            rest_rotations: geometry.vertices.iter().map(rotation).collect(),
            welds,
            seams,
            joins,
            positions,
        }
    }

    /// Returns fewer triangles and their error, or `None` if it can make no progress. It keeps the seams of materials
    /// and textures while that adds little error.
    fn simplify(&self, triangles: &[u32]) -> Option<(Vec<u32>, f32)> {
        let target_count = ((triangles.len() / 3) as f32 * REDUCTION).max(MIN_TRIANGLES as f32) as usize * 3;
        let positions =
            VertexDataAdapter::new(bytemuck::cast_slice(&self.positions), size_of::<Vec3>(), 0).ok()?;
        let progress =
            |(fewer, _): &(Vec<u32>, f32)| !fewer.is_empty() && fewer.len() * 20 <= triangles.len() * 17;
        let common = SimplifyOptions::Permissive | SimplifyOptions::Sparse | SimplifyOptions::ErrorAbsolute;
        let collapse = |locks: &[SimplifyVertex], options| {
            let mut error = 0.0;
            let fewer = meshopt::simplify_with_attributes_and_locks(
                triangles,
                &positions,
                self.attributes.as_flattened(),
                &[1.0; 14],
                size_of::<[f32; 14]>(),
                locks,
                target_count,
                0.5,
                options | common,
                Some(&mut error),
            );
            Some((fewer, error)).filter(progress)
        };
        let sloppy = || {
            let mut error = 0.0;
            let fewer = meshopt::simplify_sloppy(triangles, &positions, target_count, 0.5, Some(&mut error));
            Some((fewer, error)).filter(progress)
        };
        if self.has_high_valence {
            return sloppy();
        }
        let free = collapse(&self.joins, SimplifyOptions::Prune)
            .or_else(|| collapse(&self.joins, SimplifyOptions::None));
        let has_seams = self.seams.contains(&SimplifyVertex::Protect);
        let seamed = has_seams.then(|| collapse(&self.seams, SimplifyOptions::Prune)).flatten();
        let cheap = |seamed: &(Vec<u32>, f32)| free.as_ref().is_none_or(|free| seamed.1 <= 1.3 * free.1);
        seamed.filter(cheap).or(free).or_else(sloppy)
    }
}

/// Returns each channel's weight in the pose that is simplified. Whatever a morph unfolds, such as a pigtail, has its
/// full size there, and nothing is folded away. All other morphs are partly on, so that opposite ones cancel.
fn unfolding_weights(model: &Model, geometry: &MergedGeometry, is_idle: &[bool]) -> Vec<f32> {
    let count = model
        .sliders()
        .iter()
        .filter(|slider| slider.channels.iter().any(|&channel| !is_idle[channel]))
        .count();
    let partial = (MORPHS_AT_FULL_WEIGHT / count.max(1) as f32).min(0.5);
    let triangles: Vec<_> = geometry.triangles(0, None).collect();
    let areas = probe_channels(model, geometry, &triangles, |probe| {
        let area = |[a, b, c]: [Vec3; 3]| (b - a).cross(c - a).length();
        [0.0, 1.0].map(|weight| probe.moved_triangles(weight).map(area).sum())
    });
    let weight = |[before, after]: [f32; 2]| {
        let (unfolds, folds) = (after > FOLD_RATIO * before, before > FOLD_RATIO * after);
        if unfolds || folds { f32::from(unfolds) } else { partial }
    };
    areas
        .into_iter()
        .zip(is_idle)
        .map(|(areas, &is_idle)| if is_idle { 0.0 } else { weight(areas) })
        .collect()
}

/// Returns for each vertex whether the vertices at its position differ in `key`.
fn differing<T: PartialEq>(
    geometry: &MergedGeometry,
    welds: &Remap,
    key: impl Fn(&Vertex) -> T,
) -> Vec<bool> {
    let mut differs = vec![false; welds.firsts.len()];
    for (vertex, &weld) in geometry.vertices.iter().zip(&welds.class_of) {
        differs[weld as usize] |=
            key(vertex) != key(&geometry.vertices[welds.firsts[weld as usize] as usize]);
    }
    welds.class_of.iter().map(|&weld| differs[weld as usize]).collect()
}

fn random_direction(seed: u32) -> Vec3 {
    let mut random = Random::new(seed.into());
    Vec3::from([(); 3].map(|()| random.unit() - 0.5)).normalize_or(Vec3::X)
}
