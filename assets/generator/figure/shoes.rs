//! Canvas trainers, boots and loafers, all on one last.

use super::cutting::{cut, marked};
use super::field::{self, Field, blend, carve, ellipsoid, rod};
use super::materials::{LEATHER, plain};
use super::math::{circle, cos, mix, sin, steps};
use super::mesh::{Mesh, Section, Vertex};
use super::piece::{Piece, fixed};
use super::remesh::{Detail, mesh_field};
use super::skeleton::ANKLE;
use glam::{Vec3, vec3};
use std::f32::consts::PI;

/// Where the sole ends behind the ankle: the foot rocks on this edge as it lands.
pub const HEEL: f32 = -0.05;
const SOLE_TOP: f32 = 0.03;
const COLLAR: f32 = 0.118;
const BOOT_TOP: f32 = 0.235;

fn on_midline(y: f32, z: f32) -> Vec3 {
    vec3(ANKLE.x, y, z)
}

fn upper(p: Vec3) -> f32 {
    let toe_box = ellipsoid(p, on_midline(0.026, 0.088), vec3(0.056, 0.050, 0.088));
    let heel = rod(p, (on_midline(0.02, -0.012), 0.048), (on_midline(0.14, -0.010), 0.039));
    let instep = rod(p, (on_midline(0.075, 0.005), 0.036), (on_midline(0.04, 0.085), 0.03));
    carve(blend(blend(toe_box, heel, 0.04), instep, 0.02), COLLAR + 0.006 - p.y, 0.014)
}

fn boot(p: Vec3) -> f32 {
    let toe_box = ellipsoid(p, on_midline(0.026, 0.088), vec3(0.056, 0.054, 0.088));
    let heel = rod(p, (on_midline(0.02, -0.012), 0.048), (on_midline(0.14, -0.008), 0.040));
    let shaft = rod(p, (on_midline(0.14, -0.008), 0.040), (vec3(ANKLE.x - 0.006, 0.26, 0.0), 0.047));
    let instep = rod(p, (on_midline(0.075, 0.005), 0.036), (on_midline(0.04, 0.085), 0.03));
    carve(blend(blend(toe_box, heel.min(shaft), 0.04), instep, 0.02), BOOT_TOP - p.y, 0.012)
}

fn loafer(p: Vec3) -> f32 {
    let toe_box = ellipsoid(p, on_midline(0.022, 0.084), vec3(0.051, 0.043, 0.092));
    let heel = rod(p, (on_midline(0.02, -0.012), 0.046), (on_midline(0.12, -0.010), 0.035));
    let instep = rod(p, (on_midline(0.062, 0.012), 0.034), (on_midline(0.038, 0.085), 0.029));
    carve(blend(blend(toe_box, heel, 0.04), instep, 0.02), 0.096 - p.y, 0.012)
}

fn sole(upper: Field) -> Mesh {
    const SIDES: usize = 32;
    let centre = on_midline(SOLE_TOP, 0.055);
    let ring = |(y, margin, brightness): (f32, f32, f32)| {
        let vertex = |angle: f32| {
            let edge =
                field::crossing(upper, centre, centre + vec3(-0.1 * sin(angle), 0.0, 0.2 * cos(angle)));
            let out = field::normal(upper, edge).with_y(0.0).normalize();
            Vertex::tinted(edge.with_y(y) + out * margin, Vec3::splat(brightness))
        };
        circle(SIDES).map(vertex).collect()
    };
    let profile = [
        (SOLE_TOP + 0.002, -0.003, 0.8),
        (SOLE_TOP, 0.004, 1.0),
        (SOLE_TOP - 0.006, 0.006, 1.0),
        (0.006, 0.006, 0.95),
        (0.0, 0.001, 0.6),
        (0.0, -0.008, 0.45),
    ];
    let mut mesh = Mesh::loft(profile.map(ring));
    // Strips from side to side fold with the toes. A fan would cut across the bend, through the shoe.
    let last_ring = mesh.vertices.len() - SIDES;
    for side in 1..SIDES / 2 {
        let opposite = SIDES - side;
        let strip = [[side, side + 1, opposite], [opposite, (opposite + 1) % SIDES, side]];
        mesh.triangles.extend(strip.map(|corners| corners.map(|corner| last_ring + corner)));
    }
    mesh
}

fn toe_cap() -> Mesh {
    const SIDES: usize = 20;
    let centre = on_midline(0.022, 0.116);
    let on_toe = |direction: Vec3, height: f32| {
        let p = field::crossing(&upper, centre, centre + direction * 0.1);
        let p = p + field::normal(&upper, p) * height;
        Vertex::at(p.with_y(p.y.max(0.01)))
    };
    let ring = |(forward, height): (f32, f32)| {
        let direction = |angle| vec3(cos(angle) * cos(forward), sin(angle) * cos(forward), sin(forward));
        circle(SIDES).map(|angle| on_toe(direction(angle), height)).collect()
    };
    let rings = [(0.0, -0.002), (0.04, 0.002), (0.3, 0.0025), (0.7, 0.0025), (1.15, 0.0025)].map(ring);
    Mesh::loft(rings).capped(SIDES, on_toe(Vec3::Z, 0.0025))
}

fn lace(upper: Field, tilt: f32, width: f32) -> Mesh {
    let centre = on_midline(0.035, 0.025);
    let section = |t: f32| {
        let direction = vec3(mix(-0.42, 0.42, t), cos(tilt), sin(tilt));
        let p = field::crossing(upper, centre, centre + direction * 0.15);
        let up = field::normal(upper, p);
        Section { centre: p + up * 0.002 * sin(t * PI), up, width, thickness: 0.003, tint: Vec3::ONE }
    };
    Mesh::strand(6, &[0.0, 0.05, 0.27, 0.5, 0.73, 0.95, 1.0].map(section))
}

fn pair(upper: Field) -> Mesh {
    let mut mesh =
        mesh_field(upper, 0.006, &|_| Detail { shortest: 0.011, longest: 0.02, tolerance: 0.0008 });
    cut(&mut mesh, upper, &|p| SOLE_TOP - 0.004 - p.y);
    mesh.with_mirror_image()
}

pub fn canvas() -> Mesh {
    pair(&upper)
}

pub fn boots() -> Vec<Piece> {
    let laces = steps(3).map(|t| lace(&boot, mix(0.32, 0.85, t), 0.0036));
    vec![
        fixed(plain("boots", 0x8a5a32, 0.6), marked(pair(&boot), 0.6, &|p| BOOT_TOP - 0.034 - p.y)),
        fixed(LEATHER, Mesh::join([sole(&boot)].into_iter().chain(laces)).with_mirror_image()),
    ]
}

pub fn loafers() -> Vec<Piece> {
    let dark = Mesh::join([sole(&loafer), lace(&loafer, 0.62, 0.009)]);
    vec![fixed(plain("loafers", 0x6e3328, 0.4), pair(&loafer)), fixed(LEATHER, dark.with_mirror_image())]
}

/// The soles, toe caps and laces.
pub fn rubber() -> Mesh {
    let laces = steps(3).map(|t| lace(&upper, mix(0.3, 0.88, t), 0.0042));
    Mesh::join([sole(&upper), toe_cap()].into_iter().chain(laces)).with_mirror_image()
}
