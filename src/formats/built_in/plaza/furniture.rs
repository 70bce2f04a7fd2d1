//! Street furniture. A single piece stands at the origin and faces +Z.

use super::materials::{BASALT, GRANITE, GRAPHITE, METAL, STEEL, TIMBER, WHITE, varied};
use super::plot::{FOOTING, Plot, divide, trim};
use crate::base::random::Random;
use crate::formats::built_in::mesh_builder::{MeshBuilder, color, rectangle};
use glam::{Vec3, vec3};

/// The height that the sitting clips are made for.
pub(super) const SEAT: f32 = 0.45;
/// The width of the wall round a planter or the pool.
pub(super) const KERB: f32 = 0.4;
const PAINTS: [u32; 4] = [0x2f3f55, 0x8c3530, 0x303030, 0x7fa39a];

/// Adds a wall of stone blocks round a plot, as high as a seat.
fn kerb(mesh: &mut MeshBuilder, plot: Plot, stone: u32, random: &mut Random) {
    plot.each_side(mesh, |mesh, _, length| {
        // The recessed base leaves a shadow gap.
        mesh.panel([0.04, length - 0.04], [FOOTING, 0.07], -0.04, 0.15 * color(stone));
        for x in divide([0.0, length - KERB], 1.3) {
            let stone = varied(stone, 0.12, random);
            mesh.shaded(
                |point| 0.65 + 0.8 * point.y,
                |mesh| mesh.cuboid(trim(x, 0.004), [0.06, SEAT], [-KERB, 0.0], stone),
            );
        }
    });
}

pub(super) fn planter(mesh: &mut MeshBuilder, plot: Plot, random: &mut Random) {
    kerb(mesh, plot, GRANITE, random);
    mesh.level(trim(plot.x, 0.1), SEAT - 0.05, trim(plot.z, 0.1), color(0x45402f));
}

pub(super) fn pool(mesh: &mut MeshBuilder, plot: Plot, random: &mut Random) {
    kerb(mesh, plot, BASALT, random);
    let Plot { x, z } = plot.inset(KERB - 0.05);
    let surface = |[z, x]: [f32; 2]| {
        let ripple = (8.0 * z + 2.5 * (2.3 * x).sin()).sin() + (4.3 * x + 5.1 * z).sin();
        vec3(x, SEAT - 0.06 + 0.005 * ripple, z)
    };
    mesh.water(|mesh| {
        for (x, z) in divide(x, 0.3).flat_map(|x| divide(z, 0.28).map(move |z| (x, z))) {
            mesh.face(rectangle(z, x).map(surface), color(0x3a4f48));
        }
    });
}

/// A sitter's hips are over the origin.
pub(super) fn bench(mesh: &mut MeshBuilder, random: &mut Random) {
    const X: [f32; 2] = [-1.2, 1.2];
    for z in divide([-0.24, 0.22], 0.09) {
        mesh.cuboid(X, [SEAT - 0.05, SEAT], trim(z, 0.006), varied(TIMBER, 0.25, random));
    }
    for (y, z) in [(0.55, -0.27), (0.65, -0.29), (0.75, -0.31)] {
        mesh.cuboid(X, [y, y + 0.085], [z - 0.035, z], varied(TIMBER, 0.25, random));
    }
    let frame = [
        [-0.3, FOOTING],
        [-0.24, FOOTING],
        [-0.24, 0.35],
        [0.14, 0.35],
        [0.14, FOOTING],
        [0.2, FOOTING],
        [0.2, 0.41],
        [-0.26, 0.41],
        [-0.33, 0.82],
        [-0.37, 0.82],
        [-0.3, 0.38],
    ];
    for x in [-0.95, 0.95] {
        mesh.at([x, 0.0, 0.0], -90.0, |mesh| mesh.prism(&frame, [-0.03, 0.03], color(GRAPHITE)));
    }
}

pub(super) fn lamp(mesh: &mut MeshBuilder) {
    mesh.lathe(10, &[[0.095, FOOTING], [0.095, 1.1], [0.075, 1.15], [0.05, 7.0]], color(GRAPHITE));
    for (height, heading) in [(6.75, 0.0), (6.1, 180.0)] {
        mesh.at([0.0, height, 0.0], heading, |mesh| {
            mesh.block(0.0, 0.05, [0.02, 0.07], [0.0, 0.4], color(GRAPHITE));
            mesh.block(0.0, 0.22, [0.0, 0.08], [0.35, 1.05], color(GRAPHITE));
            mesh.level([0.08, -0.08], -0.005, [0.45, 1.0], color(WHITE));
        });
    }
}

pub(super) fn bollard(mesh: &mut MeshBuilder) {
    mesh.material(METAL, |mesh| mesh.lathe(8, &[[0.07, FOOTING], [0.07, 0.95]], color(STEEL)));
}

pub(super) fn litter_bin(mesh: &mut MeshBuilder) {
    mesh.lathe(12, &[[0.22, FOOTING], [0.22, 0.78], [0.15, 0.78], [0.15, 0.9]], color(GRAPHITE));
    mesh.material(METAL, |mesh| mesh.lathe(12, &[[0.23, 0.89], [0.23, 0.94]], color(STEEL)));
}

/// Adds a steel hoop along X, and sometimes a bicycle beside it.
pub(super) fn bicycle_stand(mesh: &mut MeshBuilder, random: &mut Random) {
    let hoop = [[-0.4, FOOTING], [-0.4, 0.7], [-0.3, 0.8], [0.3, 0.8], [0.4, 0.7], [0.4, FOOTING]];
    mesh.material(METAL, |mesh| mesh.tube(5, &hoop.map(|[x, y]| vec3(x, y, 0.0)), [0.026; 2], color(STEEL)));
    if random.unit() < 0.3 {
        return;
    }
    let point = |[x, y]: [f32; 2]| vec3(x, y, 0.2 - 0.15 * y);
    let [rear, front, crank, seat, head] =
        [[-0.53, 0.34], [0.53, 0.34], [-0.1, 0.28], [-0.25, 0.8], [0.36, 0.84]];
    for [x, y] in [rear, front] {
        let rim = (0..=14).map(|step| (step as f32 * std::f32::consts::TAU / 14.0).sin_cos());
        let rim: Vec<_> = rim.map(|(sin, cos)| point([x + 0.32 * sin, y + 0.32 * cos])).collect();
        mesh.tube(3, &rim, [0.025; 2], color(0x303030));
    }
    let paint = color(PAINTS[random.below(PAINTS.len())]);
    let (saddle, stem) = ([-0.29, 0.94], [0.31, 1.02]);
    for ends in [[rear, crank], [rear, seat], [crank, saddle], [crank, head], [seat, head], [front, stem]] {
        mesh.tube(3, &ends.map(point), [0.022; 2], paint);
    }
    mesh.tube(3, &[-0.27, 0.27].map(|z| point(stem) + z * Vec3::Z), [0.018; 2], color(GRAPHITE));
    mesh.block(-0.28, 0.25, [0.93, 0.97], [0.0, 0.13], color(0x303030));
}

/// Adds a table under a parasol, with a chair on each side along X.
pub(super) fn cafe_table(mesh: &mut MeshBuilder) {
    mesh.lathe(12, &[[0.38, 0.71], [0.38, 0.74]], color(WHITE));
    mesh.lathe(6, &[[0.25, FOOTING], [0.25, 0.03], [0.025, 0.05], [0.025, 2.9]], color(GRAPHITE));
    mesh.lathe(4, &[[1.85, 2.3], [1.85, 2.42], [0.9, 2.66], [0.03, 3.0]], color(0xe2d9c5));
    for side in [-1.0, 1.0] {
        mesh.at([0.8 * side, 0.0, 0.0], -90.0 * side, |mesh| {
            mesh.block(0.0, 0.42, [SEAT - 0.03, SEAT], [-0.22, 0.2], color(TIMBER));
            mesh.block(0.0, 0.42, [0.64, 0.82], [-0.27, -0.25], color(TIMBER));
            for x in [-0.2, 0.2] {
                for leg in [[[FOOTING, 0.22], [SEAT - 0.01, 0.17]], [[FOOTING, -0.2], [0.8, -0.27]]] {
                    mesh.tube(3, &leg.map(|[y, z]| vec3(x, y, z)), [0.016; 2], color(GRAPHITE));
                }
            }
        });
    }
}
