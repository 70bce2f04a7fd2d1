//! Rectangles on the ground, and the even division of lengths.

use crate::formats::built_in::mesh_builder::MeshBuilder;
use glam::{Vec2, vec2};

/// Things that stand on the paving reach down to this height, so that no face lies in its plane.
pub(super) const FOOTING: f32 = -0.05;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    /// Toward +Z.
    South,
    East,
    North,
    West,
}

#[derive(Clone, Copy)]
pub(super) struct Plot {
    pub x: [f32; 2],
    pub z: [f32; 2],
}

pub(super) const fn plot(x: [f32; 2], z: [f32; 2]) -> Plot {
    Plot { x, z }
}

impl Plot {
    pub fn inset(self, by: f32) -> Self {
        plot([self.x[0] + by, self.x[1] - by], [self.z[0] + by, self.z[1] - by])
    }

    /// Returns the point at these fractions of the width and the depth.
    pub fn point(self, fractions: Vec2) -> Vec2 {
        vec2(self.x[0], self.z[0]) * (1.0 - fractions) + vec2(self.x[1], self.z[1]) * fractions
    }

    /// Returns 0 for a point inside.
    pub fn distance(self, point: Vec2) -> f32 {
        (vec2(self.x[0], self.z[0]) - point).max(point - vec2(self.x[1], self.z[1])).max(Vec2::ZERO).length()
    }

    /// Calls `build` with each side and its length, placed so that it runs along X from the origin and faces +Z.
    pub fn each_side(self, mesh: &mut MeshBuilder, mut build: impl FnMut(&mut MeshBuilder, Side, f32)) {
        let Self { x: [west, east], z: [north, south] } = self;
        for (side, x, z, heading, length) in [
            (Side::South, west, south, 0.0, east - west),
            (Side::East, east, south, 90.0, south - north),
            (Side::North, east, north, 180.0, east - west),
            (Side::West, west, north, 270.0, south - north),
        ] {
            mesh.at([x, 0.0, z], heading, |mesh| build(mesh, side, length));
        }
    }
}

/// Divides a range into equal parts of about this size.
pub(super) fn divide([from, to]: [f32; 2], size: f32) -> impl Iterator<Item = [f32; 2]> {
    let count = ((to - from) / size).round().max(1.0);
    (0..count as u32).map(move |part| [part, part + 1].map(|edge| from + (to - from) * edge as f32 / count))
}

/// Shortens a range at both ends.
pub(super) fn trim([from, to]: [f32; 2], by: f32) -> [f32; 2] {
    [from + by, to - by]
}
