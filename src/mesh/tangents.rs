//! MikkTSpace tangents.

use super::{Attribute, Lists, Mesh};
use glam::{Vec2, Vec3, Vec4};

impl Mesh {
    /// A tangent for each corner.
    pub(crate) fn generated_tangents(&self, uvs: &Attribute<Vec2>) -> Attribute<Vec4> {
        // MikkTSpace takes triangles and quads.
        let mut faces = Lists::default();
        (0..self.faces.len())
            .filter(|&face| self.faces.range(face).len() >= 3)
            .for_each(|face| self.push_corners(face, 4, &mut faces));
        let tangents = vec![Vec4::new(1.0, 0.0, 0.0, 1.0); self.faces.items.len()];
        let mut surface = Surface { mesh: self, normals: &self.normals_or_flat(), uvs, faces, tangents };
        // It fails only for want of polygons, and points and lines keep the default.
        let _ = bevy_mikktspace::generate_tangents(&mut surface);
        Attribute::ByCorner(surface.tangents)
    }
}

struct Surface<'a> {
    mesh: &'a Mesh,
    normals: &'a Attribute<Vec3>,
    uvs: &'a Attribute<Vec2>,
    /// Of the mesh's corners.
    faces: Lists<u32>,
    tangents: Vec<Vec4>,
}

impl Surface<'_> {
    fn corner(&self, face: usize, corner: usize) -> usize {
        self.faces.get(face)[corner] as usize
    }
}

impl bevy_mikktspace::Geometry for Surface<'_> {
    fn num_faces(&self) -> usize {
        self.faces.len()
    }

    fn num_vertices_of_face(&self, face: usize) -> usize {
        self.faces.range(face).len()
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.mesh.positions[self.mesh.faces.items[self.corner(face, corner)] as usize].into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.normals.at(&self.mesh.faces, self.corner(face, corner)).normalize_or(Vec3::Z).into()
    }

    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        let uv = self.uvs.at(&self.mesh.faces, self.corner(face, corner));
        [uv.x, if self.mesh.v_points_up { uv.y } else { 1.0 - uv.y }]
    }

    fn set_tangent(&mut self, space: Option<bevy_mikktspace::TangentSpace>, face: usize, corner: usize) {
        let corner = self.corner(face, corner);
        if let Some(tangent) =
            space.map(|space| Vec4::from(space.tangent_encoded())).filter(|tangent| tangent.is_finite())
        {
            self.tangents[corner] = tangent;
        }
    }
}
