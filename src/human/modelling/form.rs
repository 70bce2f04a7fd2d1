//! A form: a smooth surface on the body, which things are cut from or laid on.

use super::piece::{Piece, Point};
use crate::asset::mesh::Ray;
use crate::character::TriangleTree;
use crate::formats::makehuman::Anchor;
use glam::Vec3;

pub(crate) struct Form {
    /// Each of its points has a normal.
    pub piece: Piece,
    pub tree: TriangleTree,
}

impl Form {
    pub fn new(mut piece: Piece) -> Self {
        let normals = piece.normals();
        piece.points.iter_mut().zip(normals).for_each(|(point, normal)| point.normal = Some(normal));
        Self { tree: TriangleTree::new(&piece.positions(), piece.triangles()), piece }
    }

    /// The nearest point of the surface, with its normal.
    pub fn nearest(&self, to: Vec3) -> Point {
        let Some(found) = self.tree.closest_point(to) else { return Point::new(to, Anchor::default()) };
        let [a, b, c] = found.points.map(|point| &self.piece.points[point]);
        let weights = found.barycentric;
        a.lerp(b, weights.y / (weights.x + weights.y).max(1e-6)).lerp(c, weights.z)
    }

    /// The farthest point where a ray from inside crosses the surface within `length`, or else the point nearest to it.
    pub fn exit(&self, origin: Vec3, direction: Vec3, length: f32) -> Point {
        let farthest = self.tree.hits(Ray { origin, direction }, length).map(|hit| hit.1).reduce(f32::max);
        self.nearest(origin + farthest.unwrap_or(length / 2.0) * direction)
    }
}

impl Point {
    /// The point moved along its normal.
    pub fn lifted(&self, by: f32) -> Self {
        self.moved_to(self.position + by * self.outward())
    }

    pub fn outward(&self) -> Vec3 {
        self.normal.unwrap_or(Vec3::ZERO)
    }
}
