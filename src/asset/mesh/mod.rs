//! Geometry: faces, the attributes on their vertices or corners, skin weights and blend shapes.

mod bounding_box;
mod build;
mod concatenate;
mod extract;
mod filter_faces;
mod flat_arrays;
mod influences;
mod jagged_array;
mod normal_deltas;
mod ray;
mod remap;
mod tangents;
mod topology;
mod triangulate;
mod weld;

use crate::base::sorted::sorted_unique;
pub(crate) use bounding_box::BoundingBox;
pub(crate) use extract::SubmeshAttributes;
pub use flat_arrays::{CustomData, CustomMapping, Submesh, SubmeshOptions, Winding};
use glam::{Mat4, Vec2, Vec3, Vec4};
pub use influences::Influence;
pub(crate) use influences::{MAX_INFLUENCES, normalize_influences};
pub(crate) use jagged_array::JaggedArray;
pub(crate) use normal_deltas::add_missing_normal_deltas;
pub(crate) use ray::Ray;
pub(crate) use remap::{Remap, float_bits};
use std::borrow::Cow;
use std::sync::Arc;
pub use topology::Topology;
pub(crate) use triangulate::triangulate;

pub(crate) const MAX_UV_SETS: usize = 8;
pub(crate) const TOO_MANY_UV_SETS: &str = "only its first 8 UV sets are kept";

/// Faces over vertices, with their attributes. Front faces are counter-clockwise.
///
/// Get one from [`Model::mesh`](crate::Model::mesh), or build one:
///
/// ```
/// use shapewright::glam::{Vec3, vec3};
/// use shapewright::{Attribute, Mesh, SubmeshOptions, Topology};
///
/// let corners = vec![Vec3::ZERO, Vec3::X, vec3(1.0, 1.0, 0.0), Vec3::Y];
/// let mesh = Mesh::new(corners, Topology::Quads, &[0, 1, 2, 3])?.with_normals(Attribute::ByCorner(vec![Vec3::Z; 4]))?;
/// let submesh = mesh.get_submesh(0, &SubmeshOptions::default())?;
/// assert_eq!((submesh.positions.len(), submesh.indices.len()), (4, 6));
/// # Ok::<(), shapewright::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    pub(crate) positions: Vec<Vec3>,
    pub(crate) faces: JaggedArray<u32>,
    pub(crate) face_materials: Vec<u32>,
    pub(crate) normals: Option<Attribute<Vec3>>,
    pub(crate) tangents: Option<Attribute<Vec4>>,
    pub(crate) color_sets: Vec<Attribute<Vec4>>,
    pub(crate) uv_sets: Vec<Attribute<Vec2>>,
    /// The skin weights of each vertex, heaviest first and summing to 1.
    pub(crate) influences: Option<JaggedArray<Influence>>,
    /// For each vertex, how far from 0 to 1 it is skinned by dual quaternions instead of linearly.
    pub(crate) dual_quat_weights: Option<Vec<f32>>,
    /// For each blend shape, the vertices that it changes, in rising order.
    pub(crate) blend_shapes: JaggedArray<Delta>,
    /// Whether V runs up the image, as in FBX and OBJ. In glTF it runs down.
    pub(crate) v_points_up: bool,
    pub(crate) names: Arc<MeshNames>,
}

/// Inside a model, the lists of materials, blend shapes and joints are empty, since the model holds those itself.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct MeshNames {
    pub uv_sets: Vec<String>,
    pub color_sets: Vec<String>,
    pub materials: Vec<String>,
    pub blend_shapes: Vec<String>,
    pub joints: Vec<(String, Mat4)>,
    /// The parts that each hide the whole mesh, as a sleeve does an arm.
    pub covering_parts: Vec<String>,
    /// If there are any, the mesh is out of sight until one of these targets has some weight.
    pub unfolding_targets: Vec<String>,
}

/// One value for each vertex, or for each corner of each face.
#[derive(Clone, Debug, PartialEq)]
pub enum Attribute<T> {
    /// In the order of [`Mesh::positions`].
    ByVertex(Vec<T>),
    /// Face after face, in the order of [`Mesh::faces`].
    ByCorner(Vec<T>),
}

/// What one blend shape adds to one vertex.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Delta {
    /// The vertex, in a blend shape's list. The blend shape, in a vertex's list.
    pub index: u32,
    /// Added to the position.
    pub position: Vec3,
    /// Added to the normal.
    pub normal: Vec3,
    /// Added to the tangent.
    pub tangent: Vec3,
}

impl<T: Copy> Attribute<T> {
    /// The values, whichever they belong to.
    pub fn values(&self) -> &[T] {
        let (Self::ByVertex(values) | Self::ByCorner(values)) = self;
        values
    }

    pub(crate) fn values_mut(&mut self) -> &mut Vec<T> {
        let (Self::ByVertex(values) | Self::ByCorner(values)) = self;
        values
    }

    pub(crate) fn at(&self, faces: &JaggedArray<u32>, corner: usize) -> T {
        match self {
            Self::ByVertex(values) => values[faces.items[corner] as usize],
            Self::ByCorner(values) => values[corner],
        }
    }
}

impl Mesh {
    /// Its vertices.
    pub fn positions(&self) -> &[Vec3] {
        &self.positions
    }

    /// The vertex at each corner of each face. One corner is a point, two a line, and more a polygon.
    pub fn faces(&self) -> impl ExactSizeIterator<Item = &[u32]> {
        self.faces.iter()
    }

    /// Each face's material, as an index into [`material_names`](Self::material_names).
    pub fn face_materials(&self) -> &[u32] {
        &self.face_materials
    }

    /// Its materials.
    pub fn material_names(&self) -> &[String] {
        &self.names.materials
    }

    /// Its normals, if it has them.
    pub fn normals(&self) -> Option<&Attribute<Vec3>> {
        self.normals.as_ref()
    }

    /// Its tangents, with the handedness in `w`, if it has them.
    pub fn tangents(&self) -> Option<&Attribute<Vec4>> {
        self.tangents.as_ref()
    }

    /// Its sets of linear colours, by name.
    pub fn color_sets(&self) -> impl Iterator<Item = (&str, &Attribute<Vec4>)> {
        self.names.color_sets.iter().map(String::as_str).zip(&self.color_sets)
    }

    /// Its sets of texture coordinates, by name, as its file has them.
    pub fn uv_sets(&self) -> impl Iterator<Item = (&str, &Attribute<Vec2>)> {
        self.names.uv_sets.iter().map(String::as_str).zip(&self.uv_sets)
    }

    /// Each joint's name and bind pose, which takes the joint's space to the mesh's. Empty if it has no skin.
    pub fn joints(&self) -> &[(String, Mat4)] {
        &self.names.joints
    }

    /// Each vertex's influences, heaviest first. Empty if it has no skin.
    pub fn influences(&self) -> impl Iterator<Item = &[Influence]> {
        self.influences.iter().flat_map(JaggedArray::iter)
    }

    /// Each blend shape's name and its deltas, whose `index` is a vertex.
    pub fn blend_shapes(&self) -> impl Iterator<Item = (&str, &[Delta])> {
        self.names.blend_shapes.iter().map(String::as_str).zip(self.blend_shapes.iter())
    }

    /// The same deltas for each vertex, where `index` is a blend shape.
    pub fn blend_shapes_by_vertex(&self) -> Vec<Vec<Delta>> {
        self.deltas_by_vertex().iter().map(<[_]>::to_vec).collect()
    }

    /// Reverses every face's corners, which converts to clockwise or from it.
    pub fn reverse_winding(&mut self) {
        fn reverse<T>(faces: &JaggedArray<u32>, attribute: &mut Attribute<T>) {
            if let Attribute::ByCorner(values) = attribute {
                (0..faces.len()).for_each(|face| values[faces.range(face)].reverse());
            }
        }
        self.normals.iter_mut().for_each(|set| reverse(&self.faces, set));
        self.tangents.iter_mut().chain(&mut self.color_sets).for_each(|set| reverse(&self.faces, set));
        self.uv_sets.iter_mut().for_each(|set| reverse(&self.faces, set));
        self.faces.reverse_each();
    }

    pub(crate) fn deltas_by_vertex(&self) -> JaggedArray<Delta> {
        transposed(&self.blend_shapes, self.positions.len())
    }

    /// The materials that its faces use, in rising order.
    pub(crate) fn materials(&self) -> Vec<u32> {
        sorted_unique(self.face_materials.iter().copied())
    }

    /// Its normals, or else each face's own.
    pub(crate) fn normals_or_flat(&self) -> Cow<'_, Attribute<Vec3>> {
        let flat = self.faces.iter().flat_map(|face| {
            let offset =
                |corner: usize| self.positions[face[corner] as usize] - self.positions[face[0] as usize];
            let area: Vec3 = (2..face.len()).map(|corner| offset(corner - 1).cross(offset(corner))).sum();
            std::iter::repeat_n(area.normalize_or(Vec3::Z), face.len())
        });
        self.normals.as_ref().map_or_else(|| Cow::Owned(Attribute::ByCorner(flat.collect())), Cow::Borrowed)
    }
}

/// Converts lists of deltas by blend shape to `count` lists by vertex, or the reverse.
pub(crate) fn transposed(deltas: &JaggedArray<Delta>, count: usize) -> JaggedArray<Delta> {
    let entries = deltas.iter().enumerate().flat_map(|(list, deltas)| {
        deltas.iter().map(move |delta| (delta.index as usize, Delta { index: list as u32, ..*delta }))
    });
    JaggedArray::grouped(count, entries)
}
