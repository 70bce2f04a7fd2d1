//! The blocks round the square, and the towers of the skyline.

use super::facade::{CORNER, GROUND_STOREY, Relief, STOREY, Style};
use super::materials::{BASALT, COATED_GLASS, GRAPHITE, varied};
use super::plot::Side::{self, East, North, South, West};
use super::plot::{FOOTING, Plot, divide, plot};
use crate::base::random::Random;
use crate::formats::built_in::mesh_builder::{MeshBuilder, color};
use glam::Vec3;

const LIMESTONE: Style = Style {
    wall: 0xd3c8b2,
    frame: 0x5a4c3c,
    relief: Relief::Courses,
    bay: 2.3,
    pier: 0.6,
    spandrel: 0.65,
    reveal: 0.55,
    course: 1.3,
};
const BROWN_BRICK: Style = Style {
    wall: 0x96755f,
    frame: GRAPHITE,
    relief: Relief::Balconies,
    bay: 3.3,
    pier: 1.2,
    spandrel: 0.85,
    reveal: 0.35,
    course: 0.6,
};
const BUFF_BRICK: Style = Style {
    wall: 0xb5a58c,
    frame: GRAPHITE,
    relief: Relief::Courses,
    bay: 3.2,
    pier: 1.1,
    spandrel: 0.95,
    reveal: 0.4,
    course: 1.7,
};
const BRONZE: Style = Style {
    wall: 0x55504a,
    frame: 0xa2825c,
    relief: Relief::Fins,
    bay: 1.5,
    pier: 0.14,
    spandrel: 0.6,
    reveal: 0.15,
    course: 4.0,
};
const ALUMINIUM: Style = Style { wall: 0x7b8084, frame: 0xd0d2d2, ..BRONZE };

pub(super) struct Building {
    pub plot: Plot,
    storeys: u8,
    style: &'static Style,
    /// The other sides are blank, since they cannot be seen from the square or its streets.
    fronts: &'static [Side],
    /// How far the ground storey is set back behind a colonnade.
    colonnade: f32,
}

const fn building(
    x: [f32; 2],
    z: [f32; 2],
    storeys: u8,
    style: &'static Style,
    fronts: &'static [Side],
) -> Building {
    Building { plot: plot(x, z), storeys, style, fronts, colonnade: 0.0 }
}

pub(super) const BUILDINGS: [Building; 12] = [
    Building { colonnade: 3.0, ..building([16.0, 43.0], [-45.0, -23.0], 5, &LIMESTONE, &[South, West]) },
    building([30.0, 44.0], [-15.0, 9.0], 6, &BROWN_BRICK, &[West, North]),
    building([30.6, 44.0], [9.05, 22.95], 8, &ALUMINIUM, &[West]),
    building([10.0, 44.0], [23.0, 36.0], 5, &BUFF_BRICK, &[North]),
    building([-12.0, 9.95], [23.6, 36.0], 4, &BRONZE, &[North, West]),
    building([-44.0, -20.0], [23.0, 36.0], 4, &BUFF_BRICK, &[North, East]),
    Building { colonnade: 3.0, ..building([-44.0, -30.0], [-14.0, 22.8], 4, &LIMESTONE, &[East, North]) },
    building([-44.0, -20.05], [-45.0, -22.0], 6, &BUFF_BRICK, &[South, East]),
    // These close the views along the four streets.
    building([-4.0, 24.0], [-68.0, -54.0], 5, &BRONZE, &[South]),
    building([52.0, 66.0], [-36.0, -8.0], 5, &BUFF_BRICK, &[West]),
    building([-30.0, -2.0], [44.0, 56.0], 5, &BUFF_BRICK, &[North]),
    building([-64.0, -52.0], [-32.0, -4.0], 5, &BUFF_BRICK, &[East]),
];

impl Building {
    pub fn ground_floor(&self) -> Plot {
        self.plot.inset(self.colonnade)
    }

    pub fn build(&self, mesh: &mut MeshBuilder, random: &mut Random) {
        let Self { plot, style, .. } = *self;
        let roof = GROUND_STOREY + STOREY * f32::from(self.storeys - 1);
        // The other buildings hide more of the sky from the lower storeys.
        let shade = |point: Vec3| (0.74 + 0.022 * point.y).min(1.0);
        mesh.shaded(shade, |mesh| {
            plot.each_side(mesh, |mesh, side, length| {
                if self.fronts.contains(&side) {
                    for [floor, _] in divide([GROUND_STOREY, roof], STOREY) {
                        style.upper_storey(mesh, length, floor, random);
                    }
                    style.cladding(mesh, [0.0, length], [roof, roof + 0.7], random);
                } else {
                    mesh.panel([0.0, length], [GROUND_STOREY, roof + 0.7], 0.0, color(style.wall));
                }
            });
            self.ground_storey(mesh, random);
        });
        let (coping, plant_room) = (plot.inset(-0.02), plot.inset(4.0));
        mesh.cuboid(coping.x, [roof + 0.68, roof + 0.78], coping.z, color(BASALT));
        mesh.cuboid(plant_room.x, [roof, roof + 2.8], plant_room.z, color(0x8e9092));
    }

    fn ground_storey(&self, mesh: &mut MeshBuilder, random: &mut Random) {
        const SOFFIT: f32 = GROUND_STOREY - 0.3;
        let Self { plot, style, .. } = *self;
        let is_open = self.colonnade > 0.0;
        self.ground_floor().each_side(mesh, |mesh, side, length| match self.fronts.contains(&side) {
            true => style.shops(mesh, length, !is_open && style.relief != Relief::Fins, random),
            false => mesh.panel([0.0, length], [FOOTING, GROUND_STOREY], 0.0, color(style.wall)),
        });
        if is_open {
            mesh.level([plot.x[1], plot.x[0]], SOFFIT, plot.z, 0.5 * color(style.wall));
            plot.each_side(mesh, |mesh, _, length| {
                style.cladding(mesh, [0.0, length], [SOFFIT, GROUND_STOREY], random);
                for [x, _] in divide([CORNER, length - CORNER], style.bay).step_by(2) {
                    let stone = varied(style.wall, 0.06, random);
                    mesh.block(x, 0.7, [FOOTING, SOFFIT + 0.1], [-0.75, -0.03], stone);
                }
            });
        }
    }
}

/// Adds a ring of distant blocks, and a few towers that rise above the square's own roofs.
pub(super) fn skyline(mesh: &mut MeshBuilder, random: &mut Random) {
    for [angle, _] in divide([0.0, 360.0], 22.5) {
        let (distance, height) = (105.0 + 25.0 * random.unit(), 18.0 + 14.0 * random.unit());
        mesh.at([0.0; 3], angle, |mesh| {
            tower(mesh, plot([-26.0, 26.0], [distance, distance + 20.0]), height, random)
        });
    }
    for (x, z, heading, half, height) in [
        (2.0, -230.0, 25.0, 14.0, 90.0),
        (66.0, -320.0, 50.0, 16.0, 142.0),
        (96.0, -230.0, -10.0, 15.0, 88.0),
        (-170.0, -60.0, 15.0, 16.0, 105.0),
        (190.0, 20.0, 30.0, 15.0, 120.0),
        (20.0, 190.0, 20.0, 16.0, 100.0),
    ] {
        mesh.at([x, 0.0, z], heading, |mesh| tower(mesh, plot([-half, half], [-half, half]), height, random));
    }
}

/// Adds a glass block behind a grid of spandrels and piers.
fn tower(mesh: &mut MeshBuilder, plot: Plot, height: f32, random: &mut Random) {
    let bay = 3.0 + 4.0 * random.unit();
    let (glass, wall) = (varied(0x8c9ba3, 0.5, random), varied(0xb9b8b3, 0.4, random));
    mesh.material(COATED_GLASS, |mesh| {
        mesh.shaded(
            |point| 0.4 + 0.8 * point.y / height,
            |mesh| {
                plot.each_side(mesh, |mesh, _, length| {
                    mesh.panel([0.0, length], [FOOTING, height], 0.0, glass)
                })
            },
        );
    });
    mesh.level(plot.x, height, plot.z, 0.5 * wall);
    plot.each_side(mesh, |mesh, _, length| {
        for [_, top] in divide([0.0, height], 3.8) {
            mesh.panel([0.0, length], [top - 0.9, top], 0.1, 0.45 * wall);
        }
        mesh.panel([0.0, length], [height - 3.0, height + 0.1], 0.3, 0.8 * wall);
        for x in divide([0.0, length], bay).map(|bay| bay[0]).chain([length]) {
            mesh.panel([x - 0.16, x + 0.16], [0.0, height], 0.2, wall);
        }
    });
}
