//! Geometry: faces, the attributes on their vertices or corners, skin weights and blend shapes.

mod extent;
mod extract;
mod lists;
mod normal_deltas;
mod tangents;
mod triangulate;
mod weld;

pub(crate) use extent::Extent;
pub(crate) use extract::Request;
use glam::{Vec2, Vec3, Vec4};
pub(crate) use lists::Lists;
pub(crate) use normal_deltas::add_missing_normal_deltas;
pub(crate) use weld::{Remap, bits};

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Mesh {
    pub positions: Vec<Vec3>,
    /// The vertex at each corner of each face. One corner is a point, two a line, more a polygon.
    pub faces: Lists<u32>,
    pub face_materials: Vec<u32>,
    pub normals: Option<Attribute<Vec3>>,
    /// With the handedness in `w`.
    pub tangents: Option<Attribute<Vec4>>,
    pub color_sets: Vec<Attribute<Vec4>>,
    pub uv_sets: Vec<Attribute<Vec2>>,
    /// For each vertex, heaviest first and summing to 1.
    pub influences: Option<Lists<Influence>>,
    /// For each blend shape, the vertices that it changes, in rising order.
    pub blend_shapes: Lists<Delta>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Attribute<T> {
    ByVertex(Vec<T>),
    ByCorner(Vec<T>),
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Influence {
    pub joint: u32,
    pub weight: f32,
}

/// What one blend shape adds to one vertex. `index` is whichever of the two the list is not ordered by.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Delta {
    pub index: u32,
    pub position: Vec3,
    pub normal: Vec3,
    pub tangent: Vec3,
}

impl<T: Copy> Attribute<T> {
    pub fn values(&self) -> &[T] {
        let (Self::ByVertex(values) | Self::ByCorner(values)) = self;
        values
    }

    fn at(&self, faces: &Lists<u32>, corner: usize) -> T {
        match self {
            Self::ByVertex(values) => values[faces.items[corner] as usize],
            Self::ByCorner(values) => values[corner],
        }
    }
}

impl Mesh {
    /// The blend shapes ordered by vertex, so that each `index` is a shape.
    pub fn deltas_by_vertex(&self) -> Lists<Delta> {
        transposed(&self.blend_shapes, self.positions.len())
    }

    /// The materials that its faces use, in rising order.
    pub fn materials(&self) -> Vec<u32> {
        let mut materials = self.face_materials.clone();
        materials.sort_unstable();
        materials.dedup();
        materials
    }
}

fn transposed(deltas: &Lists<Delta>, count: usize) -> Lists<Delta> {
    let entries = deltas.iter().enumerate().flat_map(|(list, deltas)| {
        deltas.iter().map(move |delta| (delta.index as usize, Delta { index: list as u32, ..*delta }))
    });
    Lists::grouped(count, entries)
}
