//! Joining submeshes into one mesh.

use super::{Attribute, Delta, JaggedArray, Mesh};
use glam::{Vec2, Vec3, Vec4};

impl Mesh {
    /// The meshes must have every attribute by vertex, the same blend shapes, and the same joints if they have skins. One
    /// that lacks an attribute of another gets neutral values.
    pub(crate) fn concatenated(meshes: &[&Self]) -> Self {
        let most = |count: fn(&Self) -> usize| meshes.iter().map(|mesh| count(mesh)).max().unwrap_or(0);
        let mut whole = Self {
            normals: joined(meshes, |mesh| mesh.normals.as_ref(), Vec3::Y),
            tangents: joined(meshes, |mesh| mesh.tangents.as_ref(), Vec4::new(1.0, 0.0, 0.0, 1.0)),
            color_sets: (0..most(|mesh| mesh.color_sets.len()))
                .filter_map(|set| joined(meshes, |mesh| mesh.color_sets.get(set), Vec4::ONE))
                .collect(),
            uv_sets: (0..most(|mesh| mesh.uv_sets.len()))
                .filter_map(|set| joined(meshes, |mesh| mesh.uv_sets.get(set), Vec2::ZERO))
                .collect(),
            influences: meshes.iter().all(|mesh| mesh.influences.is_some()).then(JaggedArray::default),
            ..Self::default()
        };
        let mut shapes = vec![Vec::new(); most(|mesh| mesh.blend_shapes.len())];
        for mesh in meshes {
            let first = whole.positions.len() as u32;
            whole.positions.extend(&mesh.positions);
            whole.face_materials.extend(&mesh.face_materials);
            mesh.faces.iter().for_each(|face| whole.faces.push(face.iter().map(|vertex| first + vertex)));
            if let Some((all, own)) = whole.influences.as_mut().zip(mesh.influences.as_ref()) {
                own.iter().for_each(|list| all.push(list.iter().copied()));
            }
            for (all, own) in shapes.iter_mut().zip(mesh.blend_shapes.iter()) {
                all.extend(own.iter().map(|delta| Delta { index: first + delta.index, ..*delta }));
            }
        }
        Self { blend_shapes: shapes.into_iter().collect(), ..whole }
    }

    /// Gives it these blend shapes, each of which is one that it has by its old number, or else moves nothing.
    pub(crate) fn select_blend_shapes(&mut self, old_numbers: impl Iterator<Item = Option<usize>>) {
        let deltas =
            |old: Option<usize>| old.map_or(&[][..], |old| self.blend_shapes.get(old)).iter().copied();
        self.blend_shapes = old_numbers.map(deltas).collect();
    }
}

fn joined<T: Copy>(
    meshes: &[&Mesh],
    attribute: impl Fn(&Mesh) -> Option<&Attribute<T>>,
    neutral: T,
) -> Option<Attribute<T>> {
    let values = |mesh: &&Mesh| {
        attribute(mesh).map_or_else(|| vec![neutral; mesh.positions.len()], |own| own.values().to_vec())
    };
    meshes
        .iter()
        .any(|mesh| attribute(mesh).is_some())
        .then(|| Attribute::ByVertex(meshes.iter().flat_map(values).collect()))
}
