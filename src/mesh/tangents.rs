//! MikkTSpace tangents for meshes that come without.

use super::{Attribute, Mesh};
use glam::{Vec2, Vec3, Vec4};

impl Mesh {
    /// A tangent for each corner of a triangulated mesh.
    pub fn generated_tangents(&self, uvs: &Attribute<Vec2>) -> Attribute<Vec4> {
        let first_corners = (0..self.faces.len()).map(|face| self.faces.range(face));
        let mut surface = Surface {
            mesh: self,
            uvs,
            first_corners: first_corners.filter(|range| range.len() == 3).map(|range| range.start).collect(),
            tangents: vec![Vec4::new(1.0, 0.0, 0.0, 1.0); self.faces.items.len()],
        };
        // It fails only for want of triangles, and points and lines keep the default.
        let _ = bevy_mikktspace::generate_tangents(&mut surface);
        Attribute::ByCorner(surface.tangents)
    }
}

struct Surface<'a> {
    mesh: &'a Mesh,
    uvs: &'a Attribute<Vec2>,
    first_corners: Vec<usize>,
    tangents: Vec<Vec4>,
}

impl bevy_mikktspace::Geometry for Surface<'_> {
    fn num_faces(&self) -> usize {
        self.first_corners.len()
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.mesh.positions[self.mesh.faces.items[self.first_corners[face] + corner] as usize].into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        if let Some(normals) = &self.mesh.normals {
            return normals.at(&self.mesh.faces, self.first_corners[face] + corner).into();
        }
        let [a, b, c] = [0, 1, 2].map(|corner| Vec3::from(self.position(face, corner)));
        (b - a).cross(c - a).normalize_or(Vec3::Z).into()
    }

    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        // MikkTSpace has v running up; glTF has it running down.
        let uv = self.uvs.at(&self.mesh.faces, self.first_corners[face] + corner);
        [uv.x, 1.0 - uv.y]
    }

    fn set_tangent(&mut self, space: Option<bevy_mikktspace::TangentSpace>, face: usize, corner: usize) {
        if let Some(space) = space {
            self.tangents[self.first_corners[face] + corner] = space.tangent_encoded().into();
        }
    }
}
