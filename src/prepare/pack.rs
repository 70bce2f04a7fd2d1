//! One vertex buffer and one index buffer for each material, with only the attributes that it needs.

use super::geometry::{Geometry, Piece, Vertex};
use super::{Morphs, Skeleton};
use crate::Model;
use crate::mesh::{Lists, Remap};
use crate::model::Map;
use glam::{Vec3, Vec4};
use std::ops::Range;

/// The attributes of a submesh's vertices, which follow the position in this order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct VertexLayout {
    pub normal: bool,
    pub tangent: bool,
    pub color: bool,
    pub uvs: usize,
    /// The most influences on a vertex. It is 5 for any number past four; those are read from storage.
    pub influences: usize,
    pub morphed: bool,
    /// Whether clips drive some of its morphs.
    pub live: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum FaceKind {
    Points,
    Lines,
    Triangles,
}

impl FaceKind {
    pub fn corners(self) -> usize {
        self as usize + 1
    }
}

/// Where some faces are in a submesh's indices.
#[derive(Clone)]
pub(crate) struct Ranges {
    points: Range<u32>,
    lines: Range<u32>,
    /// For each level.
    triangles: Vec<Range<u32>>,
}

impl Ranges {
    pub fn at(&self, level: usize) -> impl Iterator<Item = (FaceKind, Range<u32>)> {
        [
            (FaceKind::Triangles, &self.triangles[level]),
            (FaceKind::Lines, &self.lines),
            (FaceKind::Points, &self.points),
        ]
        .into_iter()
        .filter(|(_, range)| !range.is_empty())
        .map(|(topology, range)| (topology, range.clone()))
    }
}

pub(crate) struct PackedSubmesh {
    pub material: usize,
    pub layout: VertexLayout,
    /// Whether some faces have no normals, and are shaded flat.
    pub faceted: bool,
    pub vertex_words: Vec<u32>,
    /// The vertices of full detail, which come first.
    pub vertex_count: u32,
    pub indices: Vec<u32>,
    pub whole: Ranges,
    /// Each part's centre and faces, for sorting the blended ones.
    pub parts: Vec<(Vec3, Ranges)>,
}

impl PackedSubmesh {
    pub fn triangle_count(&self) -> usize {
        self.whole.triangles[0].len() / 3
    }
}

pub(super) fn submeshes(
    model: &Model,
    geometry: &Geometry,
    skeleton: &Skeleton,
    morphs: &Morphs,
    extra_influences: &mut Vec<[u32; 2]>,
) -> Vec<PackedSubmesh> {
    let by_material =
        Lists::grouped(model.materials().len(), geometry.pieces.iter().map(|piece| piece.material).zip(0..));
    let mut packer = Packer { geometry, skeleton, morphs, extra_influences };
    let used = by_material.iter().enumerate().filter(|(_, pieces)| !pieces.is_empty());
    used.map(|(material, pieces): (usize, &[usize])| {
        let pieces: Vec<&Piece> = pieces.iter().map(|&piece| &geometry.pieces[piece]).collect();
        packer.submesh(model, material, &pieces)
    })
    .collect()
}

struct Packer<'a> {
    geometry: &'a Geometry,
    skeleton: &'a Skeleton,
    morphs: &'a Morphs,
    extra_influences: &'a mut Vec<[u32; 2]>,
}

impl Packer<'_> {
    fn submesh(&mut self, model: &Model, material: usize, pieces: &[&Piece]) -> PackedSubmesh {
        let mut indices = Vec::new();
        // Every piece's range for one kind of face, then the range of them all.
        let mut append = |faces: &dyn Fn(&Piece) -> &[u32]| {
            let start = indices.len() as u32;
            let mut ranges = Vec::new();
            for piece in pieces {
                let own_start = indices.len() as u32;
                indices.extend_from_slice(faces(piece));
                ranges.push(own_start..indices.len() as u32);
            }
            ranges.push(start..indices.len() as u32);
            ranges
        };
        let (points, lines) = (append(&|piece| &piece.points), append(&|piece| &piece.lines));
        let levels: Vec<_> =
            (0..pieces[0].triangles.len()).map(|level| append(&|piece| &piece.triangles[level])).collect();
        let ranges = |piece: usize| Ranges {
            points: points[piece].clone(),
            lines: lines[piece].clone(),
            triangles: levels.iter().map(|level| level[piece].clone()).collect(),
        };

        // Numbering vertices by first use keeps their fetches close together.
        let Remap { class_of, firsts } = Remap::of(indices.iter());
        let vertices: Vec<&Vertex> =
            firsts.iter().map(|&first| &self.geometry.vertices[indices[first as usize] as usize]).collect();
        let layout = self.layout(&model.materials()[material], &vertices);
        let mut vertex_words = Vec::new();
        vertices.iter().for_each(|vertex| self.write(vertex, layout, &mut vertex_words));
        PackedSubmesh {
            material,
            layout,
            faceted: vertices.iter().any(|vertex| vertex.normal == Vec3::ZERO),
            vertex_words,
            vertex_count: firsts.partition_point(|&first| first < levels[0][pieces.len()].end) as u32,
            indices: class_of,
            whole: ranges(pieces.len()),
            parts: pieces.iter().enumerate().map(|(index, piece)| (piece.center, ranges(index))).collect(),
        }
    }

    fn layout(&self, material: &crate::Material, vertices: &[&Vertex]) -> VertexLayout {
        let deformations = || vertices.iter().map(|vertex| vertex.deformation as usize);
        VertexLayout {
            normal: !material.unlit && vertices.iter().any(|vertex| vertex.normal != Vec3::ZERO),
            tangent: material.texture(Map::Normal).is_some(),
            color: vertices.iter().any(|vertex| vertex.color != Vec4::ONE),
            uvs: material.mappings().len(),
            influences: deformations()
                .map(|row| self.geometry.influences.get(row).len().min(5))
                .max()
                .unwrap_or(0),
            morphed: deformations().any(|row| !self.geometry.deltas.get(row).is_empty()),
            live: deformations().map(|row| self.morphs.live_ranges[row]).any(|[start, end]| start < end),
        }
    }

    fn write(&mut self, vertex: &Vertex, layout: VertexLayout, words: &mut Vec<u32>) {
        let row = vertex.deformation as usize;
        let mut floats = |wanted: bool, numbers: &[f32]| {
            words.extend(numbers.iter().filter(|_| wanted).map(|x| x.to_bits()))
        };
        floats(true, vertex.position.as_ref());
        floats(layout.normal, vertex.normal.as_ref());
        floats(layout.tangent, vertex.tangent.as_ref());
        floats(layout.color, vertex.color.as_ref());
        floats(true, bytemuck::cast_slice(&vertex.uvs[..layout.uvs]));

        let bones = self.geometry.influences.get(row).iter();
        let mut influences =
            bones.map(|one| [self.skeleton.bones.places[one.joint as usize], one.weight.to_bits()]);
        let [a, b, c, d] = [(); 4].map(|()| influences.next().unwrap_or_default());
        match layout.influences {
            0 => {}
            1 => words.push(a[0]),
            _ => words.extend([a[0] | b[0] << 16, c[0] | d[0] << 16, a[1], b[1], c[1], d[1]]),
        }
        if layout.influences > 4 {
            words.push(self.extra_influences.len() as u32);
            self.extra_influences.extend(influences.chain([[0; 2]]));
        }
        if layout.morphed {
            words.push(self.morphs.slots.places[row]);
        }
        if layout.live {
            words.extend(self.morphs.live_ranges[row]);
        }
    }
}
