//! The cage: MakeHuman's numbered vertices with their morph targets and skin weights. Whatever is anchored to it
//! follows every slider exactly, since an anchor is linear in the cage.

use crate::asset::mesh::{Delta, Influence, JaggedArray, normalize_influences};
use crate::asset::model::EXPRESSION_GROUP;
use crate::base::sorted::merge_by_index;
use crate::{Attribute, Mesh, Model};
use glam::Vec3;
use rayon::prelude::*;
use std::ops::Range;

/// MakeHuman's lengths are decimetres.
pub(crate) const METRES_PER_UNIT: f32 = 0.1;
/// The vertices of the skin. Those after them are helpers: tights, a skirt, eyes, teeth and the like.
pub(crate) const SKIN_VERTICES: Range<u32> = 0..13_380;
/// These helpers are left out of every cage.
pub(crate) const GENITAL_VERTICES: Range<u32> = 15_128..15_328;
pub(crate) const VERTEX_COUNT: u32 = 19_158;

/// Engines take this many joints for a vertex.
const MAX_JOINTS: usize = 4;
/// A normal that turns by less than this for each metre of a mesh's tolerance, and less than the floor, is left as it is.
const NORMAL_TOLERANCE: f32 = 150.0;
const NORMAL_FLOOR: f32 = 0.04;

#[derive(Clone, Default)]
pub(crate) struct Cage {
    pub positions: Vec<Vec3>,
    pub influences: Vec<Vec<Influence>>,
    pub targets: Vec<CageTarget>,
}

#[derive(Clone)]
pub(crate) struct CageTarget {
    pub name: String,
    pub kind: TargetKind,
    /// One for each vertex.
    pub deltas: Vec<Vec3>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum TargetKind {
    /// It belongs to the blend space, and its weight may have either sign.
    Blended,
    Detail,
    Expression,
}

/// A weighted sum of the cage's vertices.
#[derive(Clone, Debug, Default)]
pub(crate) struct Anchor(pub Vec<(u32, f32)>);

impl Anchor {
    #[cfg(feature = "install")]
    pub fn mix<'a>(parts: impl IntoIterator<Item = (&'a Self, f32)>) -> Self {
        let scaled = |(anchor, share): (&'a Self, f32)| {
            anchor.0.iter().map(move |&(vertex, weight)| (vertex, share * weight))
        };
        let mut terms: Vec<_> = parts.into_iter().flat_map(scaled).collect();
        merge_by_index(&mut terms, |term| term.0, |sum, more| sum.1 += more.1);
        terms.retain(|term| term.1 != 0.0);
        Self(terms)
    }

    /// The same sum of any values that the vertices have.
    pub fn of(&self, values: &[Vec3]) -> Vec3 {
        self.0.iter().map(|&(vertex, weight)| weight * values[vertex as usize]).sum()
    }
}

/// How a mesh follows the cage.
#[derive(Clone, Copy)]
pub(crate) struct Following {
    /// A vertex's offset from its anchor grows along each axis as the distance between two of the cage's vertices does
    /// along theirs. Each entry has those vertices and their axis.
    pub spans: [Option<([u32; 2], usize)>; 3],
    /// Shorter deltas are left out.
    pub tolerance: f32,
    pub has_expressions: bool,
}

impl Cage {
    /// The cage that a model holds as points, each with its number as its first texture coordinate.
    pub fn of(model: &Model) -> Self {
        let count = VERTEX_COUNT as usize;
        let mut cage = Self {
            positions: vec![Vec3::ZERO; count],
            influences: vec![Vec::new(); count],
            targets: Vec::new(),
        };
        let Some((group, mesh)) =
            model.groups().first().and_then(|group| Some((group, group.meshes.first()?)))
        else {
            return cage;
        };
        let numbers = mesh.uv_sets.iter().take(1).flat_map(Attribute::values);
        let numbers: Vec<usize> = numbers.map(|uv| (uv.x as usize).min(count - 1)).collect();
        for ((&number, &position), influences) in numbers.iter().zip(&mesh.positions).zip(mesh.influences()) {
            cage.positions[number] = position;
            cage.influences[number] = influences.to_vec();
        }
        let is_expression = |name: &String| {
            model
                .slider_groups()
                .iter()
                .any(|(heading, names)| heading == EXPRESSION_GROUP && names.contains(name))
        };
        for (name, sparse) in group.target_names.iter().zip(mesh.blend_shapes.iter()) {
            let mut deltas = vec![Vec3::ZERO; count];
            for delta in sparse {
                numbers
                    .get(delta.index as usize)
                    .into_iter()
                    .for_each(|&number| deltas[number] = delta.position);
            }
            let kind = match &model.file().blend_space {
                Some(space) if space.targets.contains(name) => TargetKind::Blended,
                _ if is_expression(name) => TargetKind::Expression,
                _ => TargetKind::Detail,
            };
            cage.targets.push(CageTarget { name: name.clone(), kind, deltas });
        }
        cage
    }

    /// Gives a mesh its skin weights, a blend shape for each of the cage's targets, and smooth normals if it has none.
    pub fn bind(&self, mesh: &mut Mesh, anchors: &[Anchor], following: Following) {
        let normals = vertex_normals(&mesh.positions, &mesh.faces);
        let offset = |(position, anchor): (&Vec3, &Anchor)| position - anchor.of(&self.positions);
        let offsets: Vec<Vec3> = mesh.positions.iter().zip(anchors).map(offset).collect();
        let blend_shape = |target: &CageTarget| -> Vec<Delta> {
            if target.kind == TargetKind::Expression && !following.has_expressions {
                return Vec::new();
            }
            let growth =
                Vec3::from(following.spans.map(|span| span.map_or(0.0, |span| self.growth(target, span))));
            let moves: Vec<Vec3> = anchors
                .iter()
                .zip(&offsets)
                .map(|(anchor, offset)| anchor.of(&target.deltas) + offset * growth)
                .collect();
            if moves.iter().all(|by| by.length() <= following.tolerance) {
                return Vec::new();
            }
            let normals_at = |weight: f32| {
                let moved: Vec<Vec3> =
                    mesh.positions.iter().zip(&moves).map(|(at, by)| at + weight * by).collect();
                vertex_normals(&moved, &mesh.faces)
            };
            let [low, high] =
                if target.kind == TargetKind::Blended { [-0.5, 0.5] } else { [0.0, 1.0] }.map(normals_at);
            let delta = |(vertex, &position): (usize, &Vec3)| {
                let normal =
                    if normals[vertex] == Vec3::ZERO { Vec3::ZERO } else { high[vertex] - low[vertex] };
                (position.length() > following.tolerance
                    || normal.length() > NORMAL_FLOOR.max(NORMAL_TOLERANCE * following.tolerance))
                .then_some(Delta { index: vertex as u32, position, normal, tangent: Vec3::ZERO })
            };
            moves.iter().enumerate().filter_map(delta).collect()
        };
        let blend_shapes: Vec<Vec<Delta>> = self.targets.par_iter().map(blend_shape).collect();
        mesh.blend_shapes = blend_shapes.into_iter().collect();
        mesh.influences = Some(anchors.iter().map(|anchor| self.influences_at(anchor)).collect());
        let unit = |normal: Vec3| normal.normalize_or(Vec3::Y);
        mesh.normals.get_or_insert_with(|| Attribute::ByVertex(normals.into_iter().map(unit).collect()));
    }

    /// The names of the targets that move any of these bound meshes. The meshes lose the others.
    pub fn retain_used_targets(&self, meshes: &mut [Mesh]) -> Vec<String> {
        let is_used = |&target: &usize| meshes.iter().any(|mesh| !mesh.blend_shapes.get(target).is_empty());
        let used: Vec<usize> = (0..self.targets.len()).filter(is_used).collect();
        meshes.iter_mut().for_each(|mesh| mesh.blend_shapes = mesh.blend_shapes.select(used.iter().copied()));
        used.into_iter().map(|target| self.targets[target].name.clone()).collect()
    }

    pub fn influences_at(&self, anchor: &Anchor) -> Vec<Influence> {
        let scaled = |&(vertex, share): &(u32, f32)| {
            self.influences[vertex as usize]
                .iter()
                .map(move |one| Influence { weight: share * one.weight, ..*one })
        };
        let mut influences: Vec<Influence> = anchor.0.iter().flat_map(scaled).collect();
        merge_by_index(&mut influences, |one| one.joint, |sum, more| sum.weight += more.weight);
        influences.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        influences.truncate(influences.partition_point(|one| one.weight > 0.005).clamp(1, MAX_JOINTS));
        normalize_influences(&mut influences, |_| {});
        influences
    }

    /// The fraction by which a target lengthens a span.
    fn growth(&self, target: &CageTarget, ([a, b], axis): ([u32; 2], usize)) -> f32 {
        let across = |values: &[Vec3]| values[a as usize][axis] - values[b as usize][axis];
        Some(across(&target.deltas) / across(&self.positions))
            .filter(|growth| growth.is_finite())
            .unwrap_or(0.0)
    }
}

/// Area-weighted unit normals. A vertex with no area around it gets zero.
pub(crate) fn vertex_normals(positions: &[Vec3], faces: &JaggedArray<u32>) -> Vec<Vec3> {
    let mut sums = vec![Vec3::ZERO; positions.len()];
    for face in faces.iter() {
        let from_first = |corner: usize| positions[face[corner] as usize] - positions[face[0] as usize];
        let area: Vec3 = (2..face.len()).map(|corner| from_first(corner - 1).cross(from_first(corner))).sum();
        face.iter().for_each(|&vertex| sums[vertex as usize] += area);
    }
    sums.into_iter()
        .map(|sum| if sum.length_squared() > 1e-20 { sum.normalize() } else { Vec3::ZERO })
        .collect()
}
