//! Packs one vertex buffer and one index buffer for each material, with only the attributes that it needs.

use super::morphs::Morphs;
use super::skeleton::Skeleton;
use super::vertex_layout::{Field, Lookup, VertexLayout};
use crate::asset::mesh::Remap;
use crate::asset::model::{MeshVisibility, Outfit, TextureSlot};
use crate::lod::geometry::{MergedGeometry, Primitive, Vertex};
use crate::{Material, Model};
use bytemuck::cast_slice;
use glam::{Vec3, Vec4};
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum FaceKind {
    Points,
    Lines,
    Triangles,
}

/// The ranges of a submesh's index buffer that hold one part's faces, or all of them.
#[derive(Clone)]
pub(crate) struct FaceRanges {
    /// For each LOD, a range for each of `KINDS`.
    lods: Vec<[Range<u32>; 3]>,
}

impl FaceRanges {
    const KINDS: [FaceKind; 3] = [FaceKind::Triangles, FaceKind::Lines, FaceKind::Points];

    /// Returns the non-empty ranges from the start of this part to the end of a later one, to draw them together.
    pub fn through(&self, last: &Self, lod: usize) -> impl Iterator<Item = (FaceKind, Range<u32>)> + use<> {
        let joined = [0, 1, 2].map(|kind| self.lods[lod][kind].start..last.lods[lod][kind].end);
        Self::KINDS.into_iter().zip(joined).filter(|(_, range)| !range.is_empty())
    }

    /// Returns the kinds of face that it has at any LOD.
    pub fn kinds(&self) -> impl Iterator<Item = FaceKind> {
        let is_used = |&kind: &usize| self.lods.iter().any(|ranges| !ranges[kind].is_empty());
        (0..3).filter(is_used).map(|kind| Self::KINDS[kind])
    }

    pub fn at(&self, lod: usize) -> impl Iterator<Item = (FaceKind, Range<u32>)> + use<> {
        self.through(self, lod)
    }
}

pub(crate) struct PackedSubmesh {
    pub material: usize,
    pub layout: VertexLayout,
    /// Whether some faces have no normals, and are shaded flat.
    pub has_flat_faces: bool,
    pub vertex_words: Vec<u32>,
    /// The number of vertices that LOD 0 uses. They come first.
    pub vertex_count: u32,
    pub indices: Vec<u32>,
    /// The ranges of all its parts together.
    pub whole: FaceRanges,
    pub parts: Vec<PackedPart>,
}

pub(crate) struct PackedPart {
    /// The centre of its bounding box in the rest pose.
    pub center: Vec3,
    pub presence: MeshVisibility,
    pub material_slot: u32,
    pub ranges: FaceRanges,
}

impl PackedSubmesh {
    /// Returns the LOD 0 indices of the faces that an outfit keeps.
    pub fn kept_indices(&self, outfit: &Outfit) -> impl Iterator<Item = (FaceKind, &[u32])> {
        let ranges =
            self.parts.iter().filter(|part| part.presence.is_kept(outfit)).flat_map(|part| part.ranges.at(0));
        ranges.map(|(kind, range)| (kind, &self.indices[range.start as usize..range.end as usize]))
    }
}

/// Returns one submesh for each material in use, and the skin influences that did not fit in their vertices.
pub(super) fn pack(
    model: &Model,
    geometry: &MergedGeometry,
    skeleton: &Skeleton,
    morphs: &Morphs,
) -> (Vec<PackedSubmesh>, Vec<[u32; 2]>) {
    let mut packer = Packer { geometry, skeleton, morphs, extra_influences: Vec::new() };
    let submeshes = geometry.by_material().iter().map(|group| packer.submesh(model, group)).collect();
    (submeshes, packer.extra_influences)
}

struct Packer<'a> {
    geometry: &'a MergedGeometry,
    skeleton: &'a Skeleton,
    morphs: &'a Morphs,
    extra_influences: Vec<[u32; 2]>,
}

impl Packer<'_> {
    fn submesh(&mut self, model: &Model, primitives: &[&Primitive]) -> PackedSubmesh {
        let material = primitives[0].material;
        let mut indices = Vec::new();
        // Appends one kind of face, and returns each primitive's range followed by the range of them all.
        let mut append = |faces: &dyn Fn(&Primitive) -> &[u32]| {
            let start = indices.len() as u32;
            let mut ranges = Vec::new();
            for primitive in primitives {
                let own_start = indices.len() as u32;
                indices.extend_from_slice(faces(primitive));
                ranges.push(own_start..indices.len() as u32);
            }
            ranges.push(start..indices.len() as u32);
            ranges
        };
        let points = append(&|primitive| &primitive.points);
        let lines = append(&|primitive| &primitive.lines);
        let lod_count = primitives[0].triangles.len();
        let lods: Vec<_> = (0..lod_count).map(|lod| append(&|primitive| &primitive.triangles[lod])).collect();
        let ranges = |index: usize| FaceRanges {
            lods: lods.iter().map(|lod| [lod, &lines, &points].map(|all| all[index].clone())).collect(),
        };

        // Numbering vertices by first use keeps their fetches close together.
        let Remap { class_of, firsts } = Remap::of(indices.iter());
        let vertices: Vec<&Vertex> =
            firsts.iter().map(|&first| &self.geometry.vertices[indices[first as usize] as usize]).collect();
        let layout = self.layout(&model.materials()[material], primitives, &vertices);
        let mut vertex_words = Vec::new();
        let (fields, lookups) = (layout.fields(), layout.lookups());
        for vertex in &vertices {
            self.write(vertex, &fields, &lookups, &mut vertex_words);
        }
        let part = |(index, primitive): (usize, &&Primitive)| PackedPart {
            center: primitive.center,
            presence: primitive.presence.clone(),
            material_slot: primitive.material_slot,
            ranges: ranges(index),
        };
        PackedSubmesh {
            material,
            layout,
            has_flat_faces: vertices.iter().any(|vertex| vertex.normal == Vec3::ZERO),
            vertex_words,
            vertex_count: firsts.partition_point(|&first| first < lods[0][primitives.len()].end) as u32,
            indices: class_of,
            whole: ranges(primitives.len()),
            parts: primitives.iter().enumerate().map(part).collect(),
        }
    }

    fn layout(&self, material: &Material, primitives: &[&Primitive], vertices: &[&Vertex]) -> VertexLayout {
        let deformations = || vertices.iter().map(|vertex| vertex.deformation as usize);
        let influence_counts = deformations().map(|index| self.geometry.influences.get(index).len());
        VertexLayout {
            has_material_slot: primitives.iter().any(|one| one.material_slot != primitives[0].material_slot),
            normal: !material.unlit && vertices.iter().any(|vertex| vertex.normal != Vec3::ZERO),
            tangent: material.texture(TextureSlot::Normal).is_some(),
            color: vertices.iter().any(|vertex| vertex.color != Vec4::ONE),
            uvs: material.mappings().len(),
            influences: influence_counts.max().unwrap_or(0).min(5),
            has_dual_weight: deformations().any(|deformation| self.dual_share(deformation) > 0.0),
            has_morphs: deformations().any(|deformation| !self.geometry.deltas.get(deformation).is_empty()),
            has_live_morphs: deformations()
                .map(|index| self.morphs.live_ranges[index])
                .any(|[start, end]| start < end),
        }
    }

    fn dual_share(&self, deformation: usize) -> f32 {
        let is_blended = self.geometry.influences.get(deformation).len() > 1;
        if is_blended { self.geometry.dual_shares[deformation] } else { 0.0 }
    }

    fn write(&mut self, vertex: &Vertex, fields: &[Field], lookups: &[Lookup], words: &mut Vec<u32>) {
        let deformation = vertex.deformation as usize;
        let influences = self.geometry.influences.get(deformation);
        let bone_indices = &self.skeleton.bones.new_indices;
        let total = 1.0 + self.dual_share(deformation);
        let bone = |slot: usize| influences.get(slot).map_or(0, |one| bone_indices[one.joint as usize]);
        let weight = |slot: usize| influences.get(slot).map_or(0, |one| (total * one.weight).to_bits());
        for &field in fields {
            match field {
                Field::Position => words.extend_from_slice(cast_slice(&[vertex.position])),
                Field::PositionAndMaterialSlot => {
                    let slot = self.geometry.primitive_of(vertex).material_slot;
                    words.extend(vertex.position.extend(slot as f32).to_array().map(f32::to_bits))
                }
                Field::Normal => words.extend_from_slice(cast_slice(&[vertex.normal])),
                Field::Tangent => words.extend_from_slice(cast_slice(&[vertex.tangent])),
                Field::Color => words.extend_from_slice(cast_slice(&[vertex.color])),
                Field::Uvs { pair, count } => {
                    words.extend_from_slice(cast_slice(&vertex.uvs[2 * pair..][..count]))
                }
                Field::Bone => words.push(bone(0)),
                Field::Bones => words.extend([bone(0) | (bone(1) << 16), bone(2) | (bone(3) << 16)]),
                Field::Weights => words.extend([0, 1, 2, 3].map(weight)),
                Field::Lookups(_) => words.extend(lookups.iter().map(|lookup| match lookup {
                    Lookup::ExtraInfluences => {
                        let start = self.extra_influences.len() as u32;
                        self.extra_influences
                            .extend((4..influences.len()).map(|slot| [bone(slot), weight(slot)]));
                        self.extra_influences.push([0; 2]);
                        start
                    }
                    Lookup::Slot => self.morphs.lookups[deformation],
                    Lookup::LiveStart => self.morphs.live_ranges[deformation][0],
                    Lookup::LiveEnd => self.morphs.live_ranges[deformation][1],
                })),
            }
        }
    }
}
