//! Builds one mesh out of boxes, extrusions, tubes and surfaces of revolution, in vertex colours.

use crate::base::srgb::linear_from_byte;
use crate::{Attribute, Mesh, Result, Topology};
use glam::{Affine3A, Quat, Vec2, Vec3, Vec4, vec3};
use std::f32::consts::TAU;

/// Converts an sRGB `0xRRGGBB` to linear light.
pub(super) fn color(hex: u32) -> Vec3 {
    let [_, red, green, blue] = hex.to_be_bytes();
    [red, green, blue].map(linear_from_byte).into()
}

/// Returns a counter-clockwise outline.
pub(super) fn rectangle([left, right]: [f32; 2], [bottom, top]: [f32; 2]) -> [[f32; 2]; 4] {
    [[left, bottom], [right, bottom], [right, top], [left, top]]
}

pub(super) struct MeshBuilder {
    transform: Affine3A,
    positions: Vec<Vec3>,
    colors: Vec<Vec4>,
    face_lengths: Vec<u32>,
    /// Each face has an index into `material_names`.
    face_materials: Vec<u32>,
    material_names: Vec<&'static str>,
    /// The material that new faces get.
    material: u32,
}

impl Default for MeshBuilder {
    fn default() -> Self {
        Self {
            transform: Affine3A::IDENTITY,
            positions: Vec::new(),
            colors: Vec::new(),
            face_lengths: Vec::new(),
            face_materials: Vec::new(),
            material_names: vec!["default"],
            material: 0,
        }
    }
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
        self.face_materials.push(self.material);
    }

    /// What `build` adds gets the material of this name.
    pub fn material(&mut self, name: &'static str, build: impl FnOnce(&mut Self)) {
        let index = self.material_names.iter().position(|&known| known == name).unwrap_or_else(|| {
            self.material_names.push(name);
            self.material_names.len() - 1
        });
        let before = std::mem::replace(&mut self.material, index as u32);
        build(self);
        self.material = before;
    }

    /// What `build` adds gets the material `water`, on which nobody stands.
    pub fn water(&mut self, build: impl FnOnce(&mut Self)) {
        self.material("water", build);
    }

    /// The colour of each vertex that `build` adds is multiplied by a function of its local position.
    pub fn shaded(&mut self, shade: impl Fn(Vec3) -> f32, build: impl FnOnce(&mut Self)) {
        let (first, local_from_mesh) = (self.positions.len(), self.transform.inverse());
        build(self);
        for (&position, color) in self.positions[first..].iter().zip(&mut self.colors[first..]) {
            *color *= Vec3::splat(shade(local_from_mesh.transform_point3(position))).extend(1.0);
        }
    }

    /// Adds a rectangle that faces +Z.
    pub fn panel(&mut self, across: [f32; 2], heights: [f32; 2], z: f32, color: Vec3) {
        self.face(rectangle(across, heights).map(|[x, y]| vec3(x, y, z)), color);
    }

    /// Adds a level rectangle. It faces up, or down if one of its ranges is reversed.
    pub fn level(&mut self, across: [f32; 2], y: f32, depths: [f32; 2], color: Vec3) {
        self.face(rectangle(depths, across).map(|[z, x]| vec3(x, y, z)), color);
    }

    /// Extrudes a counter-clockwise outline in X and Y between two values of Z.
    pub fn prism(&mut self, outline: &[[f32; 2]], [back, front]: [f32; 2], color: Vec3) {
        self.face(outline.iter().map(|&[x, y]| Vec3::new(x, y, front)), color);
        self.face(outline.iter().rev().map(|&[x, y]| Vec3::new(x, y, back)), color);
        self.sides(outline, [back, front], color);
    }

    /// Adds the sides of a prism without its ends. They face inward if the depths are reversed.
    pub fn sides(&mut self, outline: &[[f32; 2]], [back, front]: [f32; 2], color: Vec3) {
        let corner = |index: usize, z: f32| Vec2::from(outline[index % outline.len()]).extend(z);
        for index in 0..outline.len() {
            let quad = [(index, back), (index + 1, back), (index + 1, front), (index, front)];
            self.face(quad.map(|(index, z)| corner(index, z)), color);
        }
    }

    /// Adds a box between two values of each coordinate.
    pub fn cuboid(&mut self, across: [f32; 2], heights: [f32; 2], depths: [f32; 2], color: Vec3) {
        self.prism(&rectangle(across, heights), depths, color);
    }

    /// Adds the front and the two flanks of a box, for a member whose other faces are hidden.
    pub fn rib(
        &mut self,
        [left, right]: [f32; 2],
        [bottom, top]: [f32; 2],
        [back, front]: [f32; 2],
        color: Vec3,
    ) {
        for pair in [[left, back], [left, front], [right, front], [right, back]].windows(2) {
            let quad = [(pair[0], bottom), (pair[1], bottom), (pair[1], top), (pair[0], top)];
            self.face(quad.map(|([x, z], y)| vec3(x, y, z)), color);
        }
    }

    /// Adds a box that is centred on `x`.
    pub fn block(&mut self, x: f32, width: f32, heights: [f32; 2], depths: [f32; 2], color: Vec3) {
        self.cuboid([x - width / 2.0, x + width / 2.0], heights, depths, color);
    }

    /// Adds a tube with open ends along a path. Its radius tapers from the first value to the second.
    pub fn tube(&mut self, sides: u32, path: &[Vec3], [first, last]: [f32; 2], color: Vec3) {
        let mut across = vec3(0.01, 0.0, 1.0);
        let ring = |index: usize| {
            let here = path[index];
            let [before, after] = [index.saturating_sub(1), index + 1]
                .map(|other| path.get(other).map_or(Vec3::ZERO, |&point| (point - here).normalize_or_zero()));
            let along = (after - before).normalize_or(Vec3::Y);
            // Each ring starts from the last one's direction, so that the tube does not twist.
            across = across.reject_from(along).normalize_or(Vec3::X);
            let radius = first + (last - first) * index as f32 / (path.len() - 1) as f32;
            (here, radius * across, radius * along.cross(across))
        };
        let rings: Vec<_> = (0..path.len()).map(ring).collect();
        for (pair, side) in rings.windows(2).flat_map(|pair| (0..sides).map(move |side| (pair, side))) {
            let quad = [(side, pair[0]), (side + 1, pair[0]), (side + 1, pair[1]), (side, pair[1])];
            let corner = |(side, (center, x, y)): (u32, (Vec3, Vec3, Vec3))| {
                let (sin, cos) = (TAU * (side % sides) as f32 / sides as f32).sin_cos();
                center + cos * x + sin * y
            };
            self.face(quad.map(corner), color);
        }
    }

    /// Revolves a profile about Y. The profile lists radii with their heights, from the bottom up.
    pub fn lathe(&mut self, sides: u32, profile: &[[f32; 2]], color: Vec3) {
        let point = |side: u32, [radius, height]: [f32; 2]| {
            let (x, z) = (TAU * ((side % sides) as f32 + 0.5) / sides as f32).sin_cos();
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
            .with_materials(self.material_names.into_iter().map(String::from).collect(), self.face_materials)?
            .with_color_set("color", Attribute::ByVertex(self.colors))
    }
}
