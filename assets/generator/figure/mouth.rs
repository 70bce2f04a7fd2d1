//! The lips, the inside of the mouth and the teeth.

use super::face;
use super::math::{circle, cos, mix, pow, ramp, sin, steps};
use super::mesh::{Mesh, Section, Vertex};
use super::style::Style;
use glam::{Vec2, Vec3, vec2, vec3};

pub const CENTRE: Vec2 = vec2(0.0, 1.364);
pub const HALF_WIDTH: f32 = 0.033;
pub const LIP_SIDES: usize = 32;
/// Half the size of the patch of skin that the lips are made from, and how far below the mouth it is centred.
const PATCH: Vec2 = vec2(0.048, 0.0215);
const PATCH_DROP: f32 = 0.006;

/// The height of the resting smile.
fn curve(x: f32) -> f32 {
    CENTRE.y + 9.5 * x * x / (1.0 + 150.0 * x * x)
}

/// The distance outside the hole that the lips are sewn into.
pub fn outside_hole(at: Vec2) -> f32 {
    ((vec2(at.x, at.y - curve(at.x) + PATCH_DROP) / (PATCH + 0.005)).length() - 1.0) * 0.035
}

/// Angle 0 is the left corner; the upper lip follows.
fn lip_edge(style: &Style, angle: f32) -> Vec2 {
    let x = HALF_WIDTH * (1.0 - 0.2 * style.mouth_open) * cos(angle);
    let arc = sin(angle).abs();
    let parting = if sin(angle) > 0.0 {
        0.0009 * arc.sqrt() + (0.002 * style.grin + 0.005 * style.mouth_open + 0.005 * style.upper_lip) * arc
    } else {
        -0.0009 * arc.sqrt()
            - (0.0115 * style.grin + 0.010 * style.mouth_open + 0.007 * style.lower_lip) * arc
    };
    vec2(x, curve(x) + parting)
}

/// Rings of skin from the face in over the lips to the back of the mouth.
pub fn lips(style: &Style) -> Mesh {
    let rim = |angle: f32| {
        let x = PATCH.x * cos(angle);
        vec2(x, curve(x) - PATCH_DROP + PATCH.y * sin(angle))
    };
    let outside = |out: f32, pout: f32, depth: f32, rouge: f32| -> Vec<Vertex> {
        let vertex = |angle: f32| {
            let middle = pow(sin(angle).abs(), 1.5);
            let spread = 1.0 + 0.6 * style.lip_fullness * middle * (1.0 - out);
            let at = mix(lip_edge(style, angle), rim(angle), out * spread);
            let fullness =
                (if sin(angle) > 0.0 { 0.0014 } else { 0.0024 }) * (1.0 + 1.3 * style.lip_fullness);
            let tint = mix(Vec3::ONE, vec3(0.90, 0.52, 0.54), rouge * mix(0.35, 1.0, middle));
            Vertex::tinted(face::point(at, pout * fullness * middle - depth), tint)
        };
        circle(LIP_SIDES).map(vertex).collect()
    };
    let inside = |out: f32, depth: f32, tongue: f32| -> Vec<Vertex> {
        let vertex = |angle: f32| {
            let at = mix(lip_edge(style, angle), rim(angle), out);
            let tint =
                mix(vec3(0.16, 0.035, 0.05), vec3(0.8, 0.2, 0.28), tongue * ramp(-0.3, -0.8, sin(angle)));
            // The tongue is the floor of the mouth, which comes up and out over the lower lip.
            let tongue_out = style.tongue * tongue * ramp(-0.55, -0.9, sin(angle));
            let tip = vec2(0.8 * at.x, lip_edge(style, angle).y - 0.003);
            Vertex::tinted(face::point(mix(at, tip, tongue_out), 0.026 * tongue_out - depth), tint)
        };
        circle(LIP_SIDES).map(vertex).collect()
    };
    let rings = [
        circle(LIP_SIDES).map(|angle| face::flush_vertex(rim(angle))).collect(),
        outside(0.70, 0.05, 0.0, 0.0),
        outside(0.42, 0.45, 0.0, 0.08),
        outside(0.26, 1.0, 0.0, 0.6),
        outside(0.10, 1.0, 0.0003, 0.85),
        outside(0.015, 0.5, 0.0015, 1.0),
        inside(0.0, 0.003, 0.0),
        inside(0.25, 0.012, 1.0),
    ];
    let throat = Vertex::tinted(face::point(CENTRE, -0.03), vec3(0.07, 0.015, 0.025));
    Mesh::loft(rings).capped(LIP_SIDES, throat)
}

/// The upper teeth, as one band that comes into view as the lips part.
pub fn teeth(style: &Style) -> Mesh {
    let section = |t: f32| {
        let x = mix(-0.031, 0.031, t);
        let at = vec2(x, curve(x) + 0.0052 - 0.0058 * style.grin + 0.0005 * style.mouth_open);
        let centre = face::point(at, -0.0055 - 3.0 * x * x);
        Section { centre, up: face::outward(at), width: 0.0052, thickness: 0.0012, tint: Vec3::ONE }
    };
    Mesh::strand(6, &steps(11).map(section).collect::<Vec<_>>())
}
