//! Taking one material's faces out of a mesh, triangulated and welded without loss.

use super::{Attribute, Lists, Mesh, Remap, bits, transposed, triangulate::triangulate};
use glam::Vec3;

/// What a submesh carries besides positions, normals, influences and blend shapes.
#[derive(Clone, Debug, Default)]
pub(crate) struct Request {
    pub tangents: bool,
    pub color_sets: usize,
    pub uv_sets: usize,
}

impl Mesh {
    /// The result has points, lines and triangles only, and every attribute by vertex.
    /// Two corners share a vertex exactly when all that is carried is equal.
    pub fn submesh(&self, material: u32, request: &Request) -> Mesh {
        let mut faces = self.corners_of_simple_faces(material);
        let normals = self.normals.as_ref();
        let tangents = self.tangents.as_ref().filter(|_| request.tangents);
        let color_sets = &self.color_sets[..request.color_sets.min(self.color_sets.len())];
        let uv_sets = &self.uv_sets[..request.uv_sets.min(self.uv_sets.len())];
        let deltas = self.deltas_by_vertex();
        let deformations = self.deformation_classes(&deltas);

        let mut keys = Vec::new();
        for &corner in &faces.items {
            let (corner, faces) = (corner as usize, &self.faces);
            let vertex = faces.items[corner] as usize;
            keys.push(deformations.class_of[vertex]);
            keys.extend(bits(self.positions[vertex]));
            keys.extend(normals.iter().flat_map(|set| bits(set.at(faces, corner))));
            keys.extend(tangents.into_iter().chain(color_sets).flat_map(|set| bits(set.at(faces, corner))));
            keys.extend(uv_sets.iter().flat_map(|set| bits(set.at(faces, corner))));
        }
        let key_length = keys.len().checked_div(faces.items.len()).unwrap_or(1);
        let welded = Remap::of(keys.chunks(key_length));
        let corners: Vec<usize> =
            welded.firsts.iter().map(|&first| faces.items[first as usize] as usize).collect();
        faces.items = welded.class_of;

        let vertices = || corners.iter().map(|&corner| self.faces.items[corner] as usize);
        let kept_deltas = vertices().map(|vertex| deltas.get(vertex).iter().copied()).collect();
        Mesh {
            positions: vertices().map(|vertex| self.positions[vertex]).collect(),
            face_materials: vec![material; faces.len()],
            faces,
            normals: normals.map(|set| self.pick(set, &corners)),
            tangents: tangents.map(|set| self.pick(set, &corners)),
            color_sets: color_sets.iter().map(|set| self.pick(set, &corners)).collect(),
            uv_sets: uv_sets.iter().map(|set| self.pick(set, &corners)).collect(),
            influences: (self.influences.as_ref())
                .map(|all| vertices().map(|vertex| all.get(vertex).iter().copied()).collect()),
            blend_shapes: transposed(&kept_deltas, self.blend_shapes.len()),
        }
    }

    fn pick<T: Copy>(&self, attribute: &Attribute<T>, corners: &[usize]) -> Attribute<T> {
        Attribute::ByVertex(corners.iter().map(|&corner| attribute.at(&self.faces, corner)).collect())
    }

    fn corners_of_simple_faces(&self, material: u32) -> Lists<u32> {
        let mut simple = Lists::default();
        for face in (0..self.faces.len()).filter(|&face| self.face_materials[face] == material) {
            let corners = self.faces.range(face);
            if corners.len() <= 3 {
                simple.push(corners.map(|corner| corner as u32));
                continue;
            }
            let polygon: Vec<Vec3> =
                self.faces.get(face).iter().map(|&v| self.positions[v as usize]).collect();
            for triangle in triangulate(&polygon) {
                simple.push(triangle.map(|corner| (corners.start + corner) as u32));
            }
        }
        simple
    }

    /// Vertices of one class move alike under every joint and blend shape.
    fn deformation_classes(&self, deltas: &Lists<super::Delta>) -> Remap {
        let key = |vertex: usize| {
            let influences = self.influences.as_ref().map_or(&[][..], |all| all.get(vertex));
            let mut key = vec![influences.len() as u32];
            key.extend(influences.iter().flat_map(|influence| [influence.joint, influence.weight.to_bits()]));
            for delta in deltas.get(vertex) {
                key.push(delta.index);
                key.extend([delta.position, delta.normal, delta.tangent].into_iter().flat_map(bits));
            }
            key
        };
        Remap::of((0..self.positions.len()).map(key))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mesh::Delta;
    use glam::vec3;

    fn cube() -> Mesh {
        let corner = |i: u32| vec3((i & 1) as f32, (i >> 1 & 1) as f32, (i >> 2) as f32);
        let quads = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
        Mesh {
            positions: (0..8).map(corner).collect(),
            faces: quads.into_iter().collect(),
            face_materials: vec![0; 6],
            ..Mesh::default()
        }
    }

    #[test]
    fn a_cube_has_8_vertices_and_24_with_face_normals() {
        let mut cube = cube();
        let plain = cube.submesh(0, &Request::default());
        assert_eq!((plain.positions.len(), plain.faces.len()), (8, 12));
        let normals = [-Vec3::Z, Vec3::Z, -Vec3::Y, Vec3::Y, -Vec3::X, Vec3::X];
        cube.normals = Some(Attribute::ByCorner(normals.into_iter().flat_map(|n| [n; 4]).collect()));
        assert_eq!(cube.submesh(0, &Request::default()).positions.len(), 24);
    }

    #[test]
    fn a_submesh_holds_only_its_material() {
        let cube = Mesh { face_materials: vec![0, 1, 0, 0, 0, 0], ..cube() };
        let front = cube.submesh(1, &Request::default());
        assert_eq!(front.positions.iter().map(|p| p.z).collect::<Vec<_>>(), [1.0; 4]);
    }

    #[test]
    fn points_at_one_place_stay_apart_only_if_a_blend_shape_parts_them() {
        let mut lips = Mesh {
            positions: vec![Vec3::ZERO, -Vec3::ZERO],
            faces: [[0], [1]].into_iter().collect(),
            face_materials: vec![0; 2],
            ..Mesh::default()
        };
        assert_eq!(lips.submesh(0, &Request::default()).positions.len(), 1);
        lips.blend_shapes.push([Delta { index: 1, position: Vec3::Y, ..Delta::default() }]);
        assert_eq!(lips.submesh(0, &Request::default()), lips);
    }
}
