//! The station: a glazed concourse under a timber canopy, at the top of a broad flight of steps.

use super::facade::glazing;
use super::lettering::lettering;
use super::materials::{GRANITE, GRAPHITE, INTERIOR, LAMPLIGHT, METAL, STEEL, TIMBER, WHITE, varied};
use super::plot::{FOOTING, Plot, divide, plot, trim};
use crate::base::random::Random;
use crate::formats::built_in::mesh_builder::{MeshBuilder, color, rectangle};
use glam::{Vec2, Vec3, vec3};

/// The podium, without its steps.
pub(super) const STATION: Plot = plot([-20.0, 8.0], [-45.0, -22.0]);
const STEPS: u8 = 12;
const RISER: f32 = 0.15;
const TREAD: f32 = 0.35;
const FLOOR: f32 = RISER * STEPS as f32;
const SOFFIT: f32 = 12.8;
const HALF: f32 = 14.0;
/// How far the glass is behind the top step.
const TERRACE: f32 = 6.0;

pub(super) fn station(mesh: &mut MeshBuilder, random: &mut Random) {
    mesh.at([STATION.x[0] + HALF, 0.0, STATION.z[1]], 0.0, |mesh| {
        steps(mesh, random);
        canopy(mesh, random);
        mesh.at([0.0, FLOOR, -TERRACE], 0.0, |mesh| concourse(mesh, random));
    });
}

fn steps(mesh: &mut MeshBuilder, random: &mut Random) {
    mesh.cuboid([-HALF, HALF], [FOOTING, FLOOR], [STATION.z[0] - STATION.z[1], 0.0], 0.8 * color(GRANITE));
    for step in (0..STEPS).map(f32::from) {
        let (top, back) = (FLOOR - RISER * step, TREAD * step);
        for x in divide([1.0 - HALF, HALF - 1.0], 2.0) {
            let stone = varied(GRANITE, 0.1, random);
            mesh.level(x, top, [back, back + TREAD], 1.1 * stone);
            let shade = |point: Vec3| 0.25 + 0.6 * (top - point.y) / RISER;
            mesh.shaded(shade, |mesh| mesh.panel(x, [top - RISER, top - 0.04], back + TREAD, stone));
            mesh.panel(x, [top - 0.04, top], back + TREAD, 1.2 * stone);
        }
    }
    let foot = TREAD * f32::from(STEPS);
    for x in [0.5 - HALF, HALF - 0.5] {
        let cheek =
            [[-0.3, -0.1], [foot + 0.4, -0.1], [foot + 0.4, 0.4], [0.4, FLOOR + 0.3], [-0.3, FLOOR + 0.3]];
        mesh.at([x, 0.0, 0.0], -90.0, |mesh| mesh.prism(&cheek, [-0.52, 0.52], color(GRANITE)));
    }
    for x in [-9.4, -3.2, 3.2, 9.4] {
        let rail = [
            [FLOOR, 0.1],
            [FLOOR + 0.9, 0.1],
            [FLOOR + 0.9, 0.4],
            [0.95, foot + 0.1],
            [0.95, foot + 0.4],
            [0.0, foot + 0.4],
        ];
        mesh.material(METAL, |mesh| {
            mesh.tube(5, &rail.map(|[y, z]| vec3(x, y, z)), [0.028; 2], color(STEEL))
        });
    }
}

fn canopy(mesh: &mut MeshBuilder, random: &mut Random) {
    // How far the canopy projects beyond the top step.
    const EDGE: f32 = 2.5;
    mesh.cuboid([0.1 - HALF, HALF + 1.0], [SOFFIT, SOFFIT + 0.4], [-23.0, EDGE], color(WHITE));
    mesh.shaded(
        |point| 0.95 + 0.07 * point.z,
        |mesh| {
            mesh.level([HALF + 0.8, 0.3 - HALF], SOFFIT - 0.02, [-TERRACE, EDGE - 0.2], 0.6 * color(TIMBER));
            for [x, _] in divide([0.6 - HALF, HALF + 1.2], 0.7) {
                let section = [
                    [-TERRACE, SOFFIT - 0.8],
                    [EDGE - 0.3, SOFFIT - 0.15],
                    [EDGE - 0.3, SOFFIT + 0.1],
                    [-TERRACE, SOFFIT + 0.1],
                ];
                mesh.at([x, 0.0, 0.0], -90.0, |mesh| {
                    mesh.prism(&section, [-0.08, 0.08], 1.5 * varied(TIMBER, 0.2, random))
                });
            }
        },
    );
    for x in [-12.6, -6.3, 6.3, 12.6] {
        mesh.at([x, 0.0, -0.9], 0.0, |mesh| {
            mesh.lathe(14, &[[0.2, FLOOR - 0.1], [0.22, 5.0], [0.14, SOFFIT + 0.2]], color(WHITE))
        });
    }
}

/// Its origin is on the floor, in the middle of the doorway.
fn concourse(mesh: &mut MeshBuilder, random: &mut Random) {
    const DOORWAY: f32 = 4.5;
    const LINTEL: f32 = 3.0;
    const DEPTH: f32 = 12.0;
    let (x, top) = ([1.0 - HALF, HALF - 1.0], SOFFIT - FLOOR + 0.1);
    for side in [-1.0, 1.0] {
        for (y, z) in divide([-0.1, top], 1.4).flat_map(|y| divide([-16.9, 0.6], 3.5).map(move |z| (y, z))) {
            mesh.block(
                side * (HALF - 0.53),
                0.94,
                trim(y, 0.008),
                trim(z, 0.008),
                varied(0xd2c9b8, 0.08, random),
            );
        }
    }
    mesh.cuboid(x, [-0.1, top], [-16.8, -DEPTH - 0.1], color(GRANITE));
    glazing(mesh, [x[0], -DOORWAY], [0.0, LINTEL], [1.7, LINTEL]);
    glazing(mesh, [DOORWAY, x[1]], [0.0, LINTEL], [1.7, LINTEL]);
    glazing(mesh, x, [LINTEL, top], [1.73, 2.7]);
    mesh.block(0.0, 2.0 * DOORWAY + 2.0, [LINTEL - 0.05, LINTEL + 0.25], [-0.2, 2.6], color(GRAPHITE));
    clock(mesh, vec3(0.0, 7.0, 0.2));
    mesh.material(INTERIOR, |mesh| {
        lettering(mesh, "CENTRAL", vec3(0.0, LINTEL + 0.3, 2.5), 0.6, color(WHITE));
        let shade = |point: Vec3| 0.72 - 0.048 * point.y;
        mesh.shaded(shade, |mesh| {
            mesh.sides(&rectangle(trim(x, 0.02), [0.01, top - 0.2]), [0.0, -DEPTH], 0.55 * color(0xc7ab7a));
            for x in divide(x, 0.3) {
                mesh.panel(x, [0.0, top], -DEPTH, varied(0xb58c52, 0.35, random));
            }
        });
        // Passengers enter and leave behind this wall, which carries the departure boards.
        mesh.block(0.0, 15.0, [-0.1, 4.2], [-6.4, -6.0], 0.3 * color(0xc2b29c));
        mesh.cuboid(trim(x, 0.05), [4.1, 4.7], [-DEPTH - 0.05, -5.0], 0.3 * color(LAMPLIGHT));
        for x in divide([-6.0, 6.0], 1.5) {
            mesh.panel(trim(x, 0.06), [2.3, 3.3], -5.98, color(0x24272c));
            mesh.panel(trim(x, 0.35), [0.0, 1.75], -5.98, color(0x3c4248));
            mesh.panel(trim(x, 0.5), [1.15, 1.55], -5.96, color(0x8fa9bd));
            for [y, _] in divide([2.4, 3.25], 0.17) {
                mesh.panel(
                    [x[0] + 0.15, x[1] - 0.15 - 0.6 * random.unit()],
                    [y, y + 0.05],
                    -5.96,
                    color(0xe0a84a),
                );
            }
        }
        for (x, z) in divide(x, 3.2).flat_map(|x| [-2.5, -7.0].map(|z| (x, z))) {
            mesh.cuboid(trim(x, 0.7), [8.3, 8.36], [z, z + 0.1], color(LAMPLIGHT));
        }
    });
}

fn clock(mesh: &mut MeshBuilder, center: Vec3) {
    let toward = |hour: f32, radius: f32| radius * Vec2::from((30.0 * hour).to_radians().sin_cos());
    let dial = |radius: f32| {
        divide([12.0, 0.0], -0.5)
            .map(|[hour, _]| (center.truncate() + toward(hour, radius)).into())
            .collect::<Vec<_>>()
    };
    mesh.prism(&dial(1.05), [0.0, center.z], color(GRAPHITE));
    mesh.prism(&dial(0.96), [0.1, center.z + 0.02], color(WHITE));
    // The two hands follow the hour marks.
    let marks = (0..12).map(|hour| (hour as f32, [0.72, 0.9]));
    for (hour, radii) in marks.chain([(2.33, [-0.1, 0.5]), (4.0, [-0.1, 0.7])]) {
        mesh.tube(
            3,
            &radii.map(|radius| center + toward(hour, radius).extend(0.05)),
            [0.04; 2],
            color(GRAPHITE),
        );
    }
}
