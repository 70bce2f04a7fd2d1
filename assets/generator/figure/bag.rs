//! A backpack, whose straps lie over the thickest top.

use super::cutting::marked;
use super::materials::{LEATHER, plain};
use super::math::{bezier, steps};
use super::mesh::Mesh;
use super::piece::{Piece, fixed};
use super::remesh::{Detail, mesh_field};
use super::tailoring::{on_cloth, patch, strap};
use super::tops::trunk;
use glam::{Vec3, vec2, vec3};

const CENTRE: Vec3 = vec3(0.0, 1.01, -0.165);

fn sack(p: Vec3) -> f32 {
    let beyond = (p - CENTRE).abs() - vec3(0.058, 0.078, 0.012);
    beyond.max(Vec3::ZERO).length() + beyond.max_element().min(0.0) - 0.052
}

pub fn backpack() -> Vec<Piece> {
    let body = mesh_field(&sack, 0.012, &|_| Detail { shortest: 0.016, longest: 0.035, tolerance: 0.0012 });
    let body = marked(body, 0.62, &|p| CENTRE.y + 0.045 + 2.2 * p.x * p.x - p.y);
    let pocket = patch(&sack, CENTRE - Vec3::Y * 0.05, vec2(0.068, 0.044), -1.0, 0.4, 0.016);
    let clasp = patch(&sack, CENTRE + Vec3::Y * 0.042, vec2(0.012, 0.022), -1.0, 0.4, 0.005);

    let cloth = |p: Vec3| trunk(p, 0.006);
    let over = [
        [vec3(-0.2, -0.1, -1.0), vec3(0.0, 0.9, -0.9), Vec3::Y],
        [Vec3::Y, vec3(0.0, 0.9, 0.9), vec3(0.0, -0.3, 1.0)],
    ];
    let over = over.into_iter().flat_map(|path| {
        steps(7).take(6).map(move |t| on_cloth(&cloth, vec3(0.104, 1.13, -0.01), bezier(path, t), 0.002))
    });
    let under = [
        vec3(0.9, 0.55, 0.7),
        vec3(1.2, 0.0, 0.35),
        vec3(1.0, -0.3, -0.1),
        vec3(0.8, -0.42, -0.55),
        vec3(0.5, -0.42, -0.9),
    ];
    let under = under.map(|direction| on_cloth(&cloth, vec3(0.0, 1.0, 0.0), direction, 0.002));
    let straps =
        strap(&cloth, &over.chain(under).collect::<Vec<_>>(), 0.016, 0.007).painted(|_| Vec3::splat(0.62));
    vec![
        fixed(plain("backpack", 0xd98a2b, 0.85), Mesh::join([body, pocket, straps.with_mirror_image()])),
        fixed(LEATHER, clasp),
    ]
}
