//! The left eye with its lids, lashes and brow. The right is its mirror image.

use super::face;
use super::math::{bell, bezier, circle, cos, mix, pow, ramp, sin, steps};
use super::mesh::{Mesh, Section, Vertex};
use super::skeleton::Side;
use super::style::Style;
use glam::{Vec2, Vec3, vec2, vec3};
use std::f32::consts::PI;

pub const CENTRE: Vec2 = vec2(0.060, 1.449);
/// Half the size of the patch of skin that the lids are made from.
const PATCH: Vec2 = vec2(0.037, 0.036);
/// Half the size of the eyeball, which its texture spans.
pub const BALL: Vec2 = vec2(0.040, 0.032);
pub const IRIS: f32 = 0.0182;
pub const LID_SIDES: usize = 28;
const LID_THICKNESS: f32 = 0.0032;

/// The distance outside the hole that the lids are sewn into.
pub fn outside_socket(at: Vec2) -> f32 {
    (((at - CENTRE) / (PATCH + 0.005)).length() - 1.0) * PATCH.y
}

/// How far the eye lifts the skin.
fn dome(at: Vec2) -> f32 {
    0.003 * bell(((at - CENTRE) / PATCH).length())
}

/// The edge of the lids and its height over the dome. Angle 0 is the outer corner; the upper lid follows.
fn lid_edge(style: &Style, angle: f32) -> (Vec2, f32) {
    let blink = style.blink;
    let (across, arc) = (cos(angle), pow(sin(angle).abs(), 1.1));
    let (reach, height) = if sin(angle) > 0.0 {
        // A shut lid overlaps the lower one, so that it still shuts when a slider has enlarged the eye.
        (mix(0.0218 - 0.009 * style.droop, -0.0135, blink), 0.0028 * blink)
    } else {
        (mix(-0.0172 + 0.008 * style.squint, 0.001, blink), -0.001 * blink)
    };
    (CENTRE + vec2(0.0265 * across, reach * arc - 0.002 + 0.0015 * across), height * arc.sqrt())
}

fn place(mesh: Mesh, side: Side) -> Mesh {
    if side == Side::Left { mesh } else { mesh.mirrored() }
}

/// Rings of skin from the socket in to the eyeball.
pub fn lids(style: &Style, side: Side) -> Mesh {
    let rim = |angle: f32| CENTRE + PATCH * vec2(cos(angle), sin(angle));
    let ring = |out: f32, depth: f32, tint: Vec3| -> Vec<Vertex> {
        let vertex = |angle: f32| {
            let (edge, height) = lid_edge(style, angle);
            let at = mix(edge, rim(angle), out);
            Vertex::tinted(face::point(at, dome(at) + height * (1.0 - out * out) - depth), tint)
        };
        circle(LID_SIDES).map(vertex).collect()
    };
    let rings = [
        circle(LID_SIDES).map(|angle| face::flush_vertex(rim(angle))).collect(),
        ring(0.68, 0.0, vec3(0.99, 0.96, 0.96)),
        ring(0.38, 0.0, vec3(0.97, 0.91, 0.91)),
        ring(0.12, 0.0002, vec3(0.95, 0.85, 0.85)),
        ring(0.0, 0.0016, vec3(0.82, 0.62, 0.60)),
        ring(0.0, 0.007, vec3(0.55, 0.36, 0.34)),
    ];
    place(Mesh::loft(rings), side)
}

/// The irises sit a little towards the nose, as they do when looking at someone nearby.
fn pupil(style: &Style, side: Side) -> Vec2 {
    CENTRE + vec2(-0.0022 + 0.008 * style.gaze * side.sign(), 0.006 * style.gaze_up)
}

/// An oval with its texture spread over it. `sink` says how far under the skin each fraction of its radius lies.
fn oval(
    centre: Vec2,
    size: Vec2,
    sides: usize,
    radii: &[f32],
    side: Side,
    sink: impl Fn(f32) -> f32,
) -> Mesh {
    let offsets = |&radius: &f32| circle(sides).map(move |angle| vec2(cos(angle), sin(angle)) * radius);
    let vertex = |offset: Vec2| {
        let at = centre + offset * size;
        Vertex::at(face::point(at, dome(at) - sink(offset.length())))
    };
    let rings = radii.iter().map(|radius| offsets(radius).map(vertex).collect());
    let mut mesh = Mesh::loft(rings).capped(sides, vertex(Vec2::ZERO));
    for (vertex, offset) in mesh.vertices.iter_mut().zip(radii.iter().flat_map(offsets).chain([Vec2::ZERO])) {
        vertex.uv = 0.5 + offset * vec2(0.5 * side.sign(), -0.5);
    }
    place(mesh, side)
}

pub fn eyeball(style: &Style, side: Side) -> Mesh {
    let sink = |out: f32| LID_THICKNESS + 0.004 * ramp(0.7, 1.0, out);
    oval(pupil(style, side), BALL, 16, &[1.0, 0.75, 0.5, 0.25], side, sink)
}

/// The iris lies just over the eyeball, so that it can take a colour by itself.
pub fn iris(style: &Style, side: Side) -> Mesh {
    oval(pupil(style, side), Vec2::splat(IRIS - 0.0004), 16, &[1.0, 0.5], side, |_| LID_THICKNESS - 0.0004)
}

/// Catchlights keep the eyes alive under any lighting. Both eyes have them on the same side.
pub fn catchlights(style: &Style, side: Side) -> Mesh {
    let light = |(offset, radius, sides, brightness): (Vec2, f32, usize, f32)| {
        let centre = pupil(style, side) + offset * vec2(side.sign(), 1.0);
        let disc = oval(centre, Vec2::splat(radius), sides, &[1.0], side, |_| LID_THICKNESS - 0.0008);
        disc.mapped(|_| vec2(0.5, 0.95)).painted(|_| Vec3::splat(brightness))
    };
    Mesh::join(
        [(vec2(-0.0062, 0.0072), 0.0041, 12, 1.0), (vec2(0.0068, -0.0062), 0.0018, 7, 0.55)].map(light),
    )
}

fn stroke(at: Vec2, height: f32, width: f32, thickness: f32, tint: Vec3) -> Section {
    Section { centre: face::point(at, height), up: face::outward(at), width, thickness, tint }
}

/// A line along the upper lid that ends in a flick.
pub fn lashes(style: &Style, side: Side) -> Mesh {
    let tint = Vec3::splat(0.22);
    let along_lid = |t: f32| {
        let (at, height) = lid_edge(style, PI * mix(0.995, 0.06, t));
        let width = mix(0.0009, 0.0027 + 0.0018 * style.lashes, ramp(0.0, 0.7, t));
        stroke(at, dome(at) + height - 0.0003, width, 0.0018, tint)
    };
    let mut sections: Vec<_> = steps(14).map(along_lid).collect();
    let corner = lid_edge(style, 0.06 * PI).0;
    let flick = vec2(0.004, -0.0025) + vec2(0.009, 0.007) * style.lashes;
    sections.push(stroke(corner + flick, 0.0012, 0.0, 0.0, tint));
    place(Mesh::strand(6, &sections), side)
}

pub fn brow(style: &Style, side: Side) -> Mesh {
    let lift = Vec2::Y * 0.011 * style.brow_raise;
    let path = [
        vec2(0.031, 1.492 + 0.011 * style.brow_worry) + lift,
        vec2(0.064, 1.510 - 0.001 * style.brow_worry) + lift * 1.2,
        vec2(0.095, 1.492 - 0.005 * style.brow_worry) + lift * 0.7,
    ];
    let bulk = 1.0 + style.brow_thickness * if style.brow_thickness > 0.0 { 0.85 } else { 0.5 };
    let section = |step: f32| {
        let t = 0.5 - 0.5 * cos(step * PI);
        let width = bulk * mix(0.0068, 0.0036, t) * pow(sin(step * PI).abs(), 0.45);
        stroke(bezier(path, t), 0.001, width, width * 0.6, Vec3::splat(0.7))
    };
    place(Mesh::strand(6, &steps(12).map(section).collect::<Vec<_>>()), side)
}
