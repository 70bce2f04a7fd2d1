//! A flat chart of the face, on which the eyes, brows and mouth are drawn.
//!
//! It is a projection from a point inside the skull, scaled so that chart units are metres at the front.

use super::anatomy;
use super::field::{self, Field};
use super::mesh::Vertex;
use glam::{Vec2, Vec3, vec3};

const ORIGIN: Vec3 = vec3(0.0, 1.41, -0.09);
const FRONT: f32 = 0.135;

pub fn chart(p: Vec3) -> Vec2 {
    (ORIGIN + (p - ORIGIN) * ((FRONT - ORIGIN.z) / (p.z - ORIGIN.z).max(0.01))).truncate()
}

pub fn outward(at: Vec2) -> Vec3 {
    (at.extend(FRONT) - ORIGIN).normalize()
}

fn on(surface: Field, at: Vec2) -> Vec3 {
    field::crossing(surface, ORIGIN + outward(at) * 0.1, ORIGIN + outward(at) * 0.3)
}

/// The point `height` above the skin.
pub fn point(at: Vec2, height: f32) -> Vec3 {
    on(&anatomy::head, at) + outward(at) * height
}

/// A vertex that lies on the skin and is shaded as the skin round it is.
pub fn flush_vertex(at: Vec2) -> Vertex {
    let position = point(at, 0.0);
    Vertex { normal: Some(field::normal(&anatomy::head, position)), ..Vertex::at(position) }
}

/// The displacement that slides `p` over the face by `shift` on the chart.
pub fn slide(p: Vec3, shift: Vec2) -> Vec3 {
    if shift == Vec2::ZERO {
        return Vec3::ZERO;
    }
    on(&anatomy::mask, chart(p) + shift) - on(&anatomy::mask, chart(p))
}
