//! Builds one mesh out of boxes, extrusions and surfaces of revolution, in flat vertex colours.

use crate::base::srgb::linear_from_byte;
use crate::{Attribute, Mesh, Result, Topology};
use glam::{Affine3A, Quat, Vec2, Vec3, Vec4};

/// Converts an sRGB `0xRRGGBB` to linear light.
pub(super) fn color(hex: u32) -> Vec3 {
    let [_, red, green, blue] = hex.to_be_bytes();
    [red, green, blue].map(linear_from_byte).into()
}

#[derive(Default)]
pub(super) struct MeshBuilder {
    transform: Affine3A,
    positions: Vec<Vec3>,
    colors: Vec<Vec4>,
    face_lengths: Vec<u32>,
    /// Each face has 1 if it is water, and otherwise 0.
    face_materials: Vec<u32>,
}

impl MeshBuilder {
    /// What `build` adds is moved to a place, and turned from +Z toward +X by a heading in degrees.
    pub fn at(&mut self, place: [f32; 3], heading: f32, build: impl FnOnce(&mut Self)) {
        let before = self.transform;
        self.transform = before
            * Affine3A::from_rotation_translation(Quat::from_rotation_y(heading.to_radians()), place.into());
        build(self);
        self.transform = before;
    }

    /// Adds a polygon, whose corners run counter-clockwise as seen from outside.
    pub fn face(&mut self, corners: impl IntoIterator<Item = Vec3>, color: Vec3) {
        let first = self.positions.len();
        self.positions.extend(corners.into_iter().map(|corner| self.transform.transform_point3(corner)));
        self.colors.resize(self.positions.len(), color.extend(1.0));
        self.face_lengths.push((self.positions.len() - first) as u32);
        self.face_materials.push(0);
    }

    /// What `build` adds gets the material `water`, on which nobody stands.
    pub fn water(&mut self, build: impl FnOnce(&mut Self)) {
        let first = self.face_materials.len();
        build(self);
        self.face_materials[first..].fill(1);
    }

    /// Extrudes a counter-clockwise outline in X and Y between two values of Z.
    pub fn prism(&mut self, outline: &[[f32; 2]], [back, front]: [f32; 2], color: Vec3) {
        let corner = |index: usize, z: f32| Vec2::from(outline[index % outline.len()]).extend(z);
        self.face((0..outline.len()).map(|index| corner(index, front)), color);
        self.face((0..outline.len()).rev().map(|index| corner(index, back)), color);
        for index in 0..outline.len() {
            let quad = [(index, back), (index + 1, back), (index + 1, front), (index, front)];
            self.face(quad.map(|(index, z)| corner(index, z)), color);
        }
    }

    /// Adds a box that is centred on `x`.
    pub fn block(&mut self, x: f32, width: f32, [bottom, top]: [f32; 2], depths: [f32; 2], color: Vec3) {
        let [left, right] = [x - width / 2.0, x + width / 2.0];
        self.prism(&[[left, bottom], [right, bottom], [right, top], [left, top]], depths, color);
    }

    /// Revolves a profile about Y. The profile lists radii with their heights, from the bottom up.
    pub fn lathe(&mut self, sides: u32, profile: &[[f32; 2]], color: Vec3) {
        let point = |side: u32, [radius, height]: [f32; 2]| {
            let (x, z) = (std::f32::consts::TAU * ((side % sides) as f32 + 0.5) / sides as f32).sin_cos();
            Vec3::new(radius * x, height, radius * z)
        };
        self.face((0..sides).rev().map(|side| point(side, profile[0])), color);
        self.face((0..sides).map(|side| point(side, profile[profile.len() - 1])), color);
        for (pair, side) in profile.windows(2).flat_map(|pair| (0..sides).map(move |side| (pair, side))) {
            let quad = [(side, pair[0]), (side + 1, pair[0]), (side + 1, pair[1]), (side, pair[1])];
            self.face(quad.map(|(side, ring)| point(side, ring)), color);
        }
    }

    pub fn into_mesh(self) -> Result<Mesh> {
        let indices: Vec<u32> = (0..self.positions.len() as u32).collect();
        Mesh::new(self.positions, Topology::Polygons(&self.face_lengths), &indices)?
            .with_materials(["default", "water"].map(String::from).into(), self.face_materials)?
            .with_color_set("color", Attribute::ByVertex(self.colors))
    }
}
