//! The storeys of a facade: cladding, windows, balconies and shop fronts. Each runs along X and faces +Z.

use super::lettering::lettering;
use super::materials::{CLEAR_GLASS, COATED_GLASS, GRAPHITE, INTERIOR, LAMPLIGHT, METAL, WHITE, varied};
use super::planting::shrub;
use super::plot::{FOOTING, divide, trim};
use crate::base::math::smoothstep;
use crate::base::random::Random;
use crate::formats::built_in::mesh_builder::{MeshBuilder, color, rectangle};
use glam::{Vec3, vec3};

pub(super) const GROUND_STOREY: f32 = 4.6;
pub(super) const STOREY: f32 = 3.3;
/// The blank wall at each end of a facade, which keeps its reveals clear of those round the corner.
pub(super) const CORNER: f32 = 0.45;
const SIGNS: [&str; 6] = ["CAFE", "BOOKS", "DELI", "FLORIST", "BISTRO", "ATELIER"];
const ROOMS: [u32; 4] = [0xc9a877, 0xcfc2a8, 0x9c7a55, 0xb8ab96];
const GOODS: [u32; 6] = [0x54402f, 0xd9cfba, 0x8a4a36, 0x3f4c55, 0xb08d4f, 0x5d6547];
const AWNINGS: [u32; 3] = [0x46554b, 0xd6ccb8, 0x70403a];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Relief {
    /// A projecting course at each floor.
    Courses,
    Balconies,
    Fins,
}

pub(super) struct Style {
    pub wall: u32,
    pub frame: u32,
    pub relief: Relief,
    /// The width of a window together with its pier.
    pub bay: f32,
    pub pier: f32,
    /// The height of the wall between one window and the next above it.
    pub spandrel: f32,
    pub reveal: f32,
    /// The height of the panels or the bands of bricks.
    pub course: f32,
}

impl Style {
    /// Covers a rectangle with panels that differ in tone.
    pub fn cladding(&self, mesh: &mut MeshBuilder, x: [f32; 2], y: [f32; 2], random: &mut Random) {
        for (x, y) in divide(x, 1.8).flat_map(|x| divide(y, self.course).map(move |y| (x, y))) {
            mesh.panel(x, y, 0.0, varied(self.wall, 0.14, random));
        }
    }

    /// Adds a storey's wall and the reveals of its openings, and returns each opening's range of X.
    fn wall(
        &self,
        mesh: &mut MeshBuilder,
        length: f32,
        bay: f32,
        y: [f32; 3],
        random: &mut Random,
    ) -> Vec<[f32; 2]> {
        let [floor, head, ceiling] = y;
        let openings: Vec<_> =
            divide([CORNER, length - CORNER], bay).map(|x| trim(x, self.pier / 2.0)).collect();
        let edges = [&[0.0], openings.as_flattened(), &[length]].concat();
        for pier in edges.chunks_exact(2) {
            self.cladding(mesh, [pier[0], pier[1]], [floor, head], random);
        }
        self.cladding(mesh, [0.0, length], [head, ceiling], random);
        let shade = |point: Vec3| {
            (0.85 + 0.45 * point.z / self.reveal) * if point.y > floor + 1.0 { 0.8 } else { 1.0 }
        };
        mesh.shaded(shade, |mesh| {
            for &x in &openings {
                mesh.sides(&rectangle(x, [floor, head]), [0.0, -self.reveal], color(self.wall));
            }
        });
        openings
    }

    pub fn upper_storey(&self, mesh: &mut MeshBuilder, length: f32, floor: f32, random: &mut Random) {
        let head = floor + STOREY - self.spandrel;
        let openings = self.wall(mesh, length, self.bay, [floor, head, floor + STOREY], random);
        for (index, &x) in openings.iter().enumerate() {
            mesh.at([0.0, 0.0, -self.reveal], 0.0, |mesh| self.window(mesh, x, [floor, head], random));
            match self.relief {
                Relief::Balconies if index % 2 == 1 => balcony(mesh, trim(x, -0.35), floor, random),
                Relief::Fins => mesh.material(METAL, |mesh| {
                    let metal = varied(self.frame, 0.2, random);
                    mesh.rib([x[1], x[1] + self.pier], [floor, floor + STOREY], [0.0, 0.4], metal);
                }),
                _ => {}
            }
        }
        if self.relief != Relief::Fins {
            mesh.cuboid([0.03, length - 0.03], [floor - 0.26, floor - 0.04], [-0.02, 0.09], color(0xcfc8ba));
        }
    }

    fn window(&self, mesh: &mut MeshBuilder, x: [f32; 2], y: [f32; 2], random: &mut Random) {
        mesh.panel(x, y, 0.0, color(self.frame));
        mesh.panel(x, [y[0] + 0.95, y[0] + 1.02], 0.05, color(self.frame));
        let [sill, head] = trim(y, 0.07);
        let blind = head - (head - sill) * (1.6 * random.unit() - 0.95);
        // The renderer mirrors only the sky, so the glass is darkened where it would mirror the buildings opposite.
        let shade = |point: Vec3| {
            let roofline = 12.0 + 3.0 * (0.37 * point.x).sin();
            let sky = smoothstep(-5.0, 5.0, point.y - roofline);
            (0.3 + 0.7 * sky) * if point.y > sill + 1.0 { 0.7 } else { 1.15 }
        };
        for x in divide(trim(x, 0.03), 1.1).map(|x| trim(x, 0.035)) {
            let tint = varied(0x969c98, 0.35, random);
            mesh.material(COATED_GLASS, |mesh| {
                mesh.shaded(shade, |mesh| mesh.panel(x, [sill, head], 0.02, tint))
            });
            if blind < head {
                mesh.panel(x, [blind, head], 0.035, color(0x9a9c96));
            }
        }
    }

    pub fn shops(&self, mesh: &mut MeshBuilder, length: f32, has_awnings: bool, random: &mut Random) {
        const HEAD: f32 = 3.8;
        const TRANSOM: f32 = 3.1;
        let (first_sign, cloth) = (random.below(SIGNS.len()), color(AWNINGS[random.below(AWNINGS.len())]));
        let openings = self.wall(mesh, length, 4.6, [FOOTING, HEAD, GROUND_STOREY], random);
        for (index, x) in openings.into_iter().enumerate() {
            mesh.at([0.0, 0.0, -self.reveal], 0.0, |mesh| {
                // A room by a corner is shallow, so that it stays out of the one round the corner.
                let depth = (x[0].min(length - x[1]) - self.reveal - 0.02).min(4.0);
                mesh.material(INTERIOR, |mesh| room(mesh, x, [0.1, TRANSOM], depth, random));
                glazing(mesh, x, [FOOTING, TRANSOM], [1.3, TRANSOM]);
                mesh.panel(x, [TRANSOM, HEAD], 0.03, color(GRAPHITE));
                if index % 3 == 1 {
                    let place = vec3(x[0].midpoint(x[1]), TRANSOM + 0.24, 0.06);
                    lettering(mesh, SIGNS[(first_sign + index / 3) % SIGNS.len()], place, 0.27, color(WHITE));
                }
                if has_awnings && index % 4 != 0 {
                    let section =
                        [[0.0, 3.1], [2.1, 2.6], [2.1, 2.42], [2.13, 2.42], [2.13, 2.64], [0.0, 3.16]];
                    mesh.at([0.0; 3], -90.0, |mesh| mesh.prism(&section, trim([-x[1], -x[0]], 0.05), cloth));
                }
            });
        }
    }
}

/// Adds clear glass between mullions and transoms, in panes of about this size.
pub(super) fn glazing(mesh: &mut MeshBuilder, x: [f32; 2], y: [f32; 2], [width, height]: [f32; 2]) {
    mesh.material(CLEAR_GLASS, |mesh| mesh.panel(x, y, 0.02, Vec3::splat(0.95)));
    for edge in divide(x, width).map(|pane| pane[0]).chain([x[1]]) {
        mesh.rib([edge - 0.035, edge + 0.035], y, [0.0, 0.14], color(GRAPHITE));
    }
    for [bottom, _] in divide(y, height) {
        mesh.cuboid(x, [bottom + 0.02, bottom + 0.16], [-0.03, 0.08], color(GRAPHITE));
    }
}

/// Adds a lit room behind Z = 0, with shelves of goods and lamps.
fn room(mesh: &mut MeshBuilder, x: [f32; 2], y: [f32; 2], depth: f32, random: &mut Random) {
    let wall = varied(ROOMS[random.below(ROOMS.len())], 0.3, random);
    mesh.shaded(
        |point| (0.3 + 0.22 * point.y) * (0.6 - 0.17 * point.z),
        |mesh| {
            mesh.sides(&rectangle(x, y), [0.0, -depth], 0.7 * wall);
            mesh.panel(x, y, -depth, wall);
        },
    );
    mesh.panel(trim(x, 0.3), [y[0], 0.95], -0.5 * depth, 0.12 * wall);
    for shelf in [1.3, 1.85] {
        mesh.panel(trim(x, 0.2), [shelf - 0.07, shelf], 0.05 - depth, 0.15 * wall);
        for x in divide(trim(x, 0.2), 0.5) {
            let goods = 0.6 * varied(GOODS[random.below(GOODS.len())], 0.4, random);
            let top = shelf + 0.15 + 0.25 * random.unit();
            mesh.panel(trim(x, 0.18 * random.unit()), [shelf, top], 0.05 - depth, goods);
        }
    }
    for [left, right] in divide(x, 1.3) {
        mesh.panel(
            trim([left, right], (right - left) / 2.0 - 0.09),
            [2.45, 2.55],
            -0.4 * depth,
            color(LAMPLIGHT),
        );
    }
}

fn balcony(mesh: &mut MeshBuilder, x: [f32; 2], floor: f32, random: &mut Random) {
    const DEPTH: f32 = 1.35;
    let shade = |point: Vec3| 0.55 + 0.45 * point.z / DEPTH;
    mesh.shaded(shade, |mesh| mesh.cuboid(x, [floor - 0.22, floor - 0.01], [-0.01, DEPTH], color(0xd5cfc2)));
    let [left, right] = trim(x, 0.05);
    let rail = [[left, 0.0], [left, DEPTH - 0.05], [right, DEPTH - 0.05], [right, 0.0]]
        .map(|[x, z]| vec3(x, floor + 1.05, z));
    for pair in rail.windows(2) {
        let half = 0.022 * (pair[1] - pair[0]).normalize_or_zero();
        mesh.tube(3, pair, [0.035; 2], color(GRAPHITE));
        for [fraction, _] in divide([0.0, 1.0], 0.18 / pair[0].distance(pair[1])) {
            let top = pair[0].lerp(pair[1], fraction);
            // A baluster is thinner than a pixel, so two triangles back to back are enough.
            let corners = [top - vec3(0.0, 1.1, 0.0), top + half, top - half];
            mesh.face(corners, color(GRAPHITE));
            mesh.face(corners.into_iter().rev(), color(GRAPHITE));
        }
    }
    if random.unit() < 0.45 {
        shrub(
            mesh,
            vec3(left + 0.5 + (right - left - 1.0) * random.unit(), floor + 0.55, 0.95),
            0.55,
            36,
            random,
        );
    }
}
