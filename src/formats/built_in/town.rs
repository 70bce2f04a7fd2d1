//! A town square of 72 by 60 metres, with a hall and its steps toward -Z. `assets/square.json` fills it.

use super::mesh_builder::{MeshBuilder, color};
use crate::base::random::Random;
use crate::{Mesh, Result};
use glam::{Vec3, vec3};

const WALLS: [u32; 8] = [0xe9c893, 0xd98a6c, 0xf1e4cb, 0x9dbdb0, 0xe3a9a0, 0xa9bbd4, 0xe8b45f, 0xc9cfa4];
const ROOFS: [u32; 4] = [0xa9503a, 0xb86645, 0x5d6672, 0x8f4536];
const CLOTHS: [u32; 5] = [0xcf4b41, 0x2f8f83, 0xe9b03f, 0x3d6fb0, 0x7d5a9e];
const LEAVES: [u32; 3] = [0x6f9c4a, 0x5b8c47, 0x86a94f];
const FRUITS: [u32; 4] = [0xd9482f, 0xeea12e, 0x86b046, 0xe8d25a];
const TRIM: u32 = 0xf6efe0;
const STONE: u32 = 0xcdc2ae;
const PAVING: [u32; 2] = [0xbfb09a, 0xa8957f];
const GLASS: u32 = 0x3b5068;
const WOOD: u32 = 0x8a5c38;
const IRON: u32 = 0x34403f;
const WATER: u32 = 0x63b4cc;
const STOREY: f32 = 3.0;
const HOUSE_DEPTH: f32 = 10.0;
const FOUNTAIN: Vec3 = vec3(0.0, 0.0, 6.0);

fn pick(colors: &[u32], random: &mut Random) -> Vec3 {
    color(colors[random.below(colors.len())])
}

pub(super) fn town() -> Result<Mesh> {
    let (mut mesh, random) = (MeshBuilder::default(), &mut Random::new(7));
    paving(&mut mesh, random);
    mesh.at([0.0, 0.0, -30.0], 0.0, hall);
    mesh.at(FOUNTAIN.into(), 0.0, fountain);
    for side in [-1.0, 1.0] {
        for (place, heading, length) in [
            ([side * 24.0, 0.0, -30.0], 0.0, 24.0),
            ([side * 20.0, 0.0, 30.0], 180.0, 32.0),
            ([side * 36.0, 0.0, -17.0], -side * 90.0, 26.0),
            ([side * 36.0, 0.0, 17.0], -side * 90.0, 26.0),
            ([side * 54.0, 0.0, 0.0], -side * 90.0, 96.0),
            ([0.0, 0.0, side * 48.0], 90.0 + side * 90.0, 108.0),
        ] {
            mesh.at(place, heading, |mesh| terrace(mesh, length, random));
        }
        for z in [-2.0, 6.0, 14.0] {
            mesh.at([side * 14.0, 0.0, z], -side * 90.0, bench);
            mesh.at([side * 16.0, 0.0, z + 4.0], 360.0 * random.unit(), |mesh| tree(mesh, random));
        }
        for z in [-16.0, -9.0, 9.0, 16.0] {
            mesh.at([side * 29.0, 0.0, z], -side * 90.0, |mesh| stall(mesh, random));
        }
        for [x, z] in [[9.0, -6.0], [9.0, 20.0], [23.0, -20.0], [23.0, 0.0], [23.0, 22.0]] {
            mesh.at([side * x, 0.0, z], 0.0, lamp);
        }
        for [x, z] in [[31.0, -25.0], [31.0, 25.0], [16.0, -26.0]] {
            mesh.at([side * x, 0.0, z], 360.0 * random.unit(), |mesh| tree(mesh, random));
        }
        for z in [-6.0, 20.0] {
            mesh.at([0.0, 0.0, z], 90.0 + side * 90.0, |mesh| bunting(mesh, random));
        }
    }
    mesh.into_mesh()
}

fn paving(mesh: &mut MeshBuilder, random: &mut Random) {
    const SLAB: f32 = 1.5;
    for (column, row) in (-28..28).flat_map(|column| (-24..24).map(move |row| (column, row))) {
        let corner = |x: i32, z: i32| SLAB * vec3((column + x) as f32, 0.0, (row + z) as f32);
        let is_dark = column % 6 == 0 || row % 6 == 0;
        let shade = color(PAVING[usize::from(is_dark)]) * (1.0 + 0.12 * random.spread());
        mesh.face([corner(0, 0), corner(0, 1), corner(1, 1), corner(1, 0)], shade);
    }
    mesh.lathe(24, &[[90.0, -0.5], [90.0, -0.02]], color(PAVING[1]));
}

/// Houses side by side along X, whose fronts face +Z.
fn terrace(mesh: &mut MeshBuilder, length: f32, random: &mut Random) {
    let count = (length / 6.5).round();
    let width = length / count;
    let first = random.below(WALLS.len());
    for index in 0..count as usize {
        let wall = color(WALLS[(first + 3 * index) % WALLS.len()]);
        let place = [width * (index as f32 + 0.5) - length / 2.0, 0.0, -0.5 * random.unit()];
        mesh.at(place, 0.0, |mesh| house(mesh, width, wall, random));
    }
}

fn window(mesh: &mut MeshBuilder, x: f32, sill: f32) {
    mesh.block(x, 1.15, [sill, sill + 1.7], [0.0, 0.06], color(TRIM));
    for side in [-0.25, 0.25] {
        mesh.block(x + side, 0.42, [sill + 0.14, sill + 1.58], [0.0, 0.08], color(GLASS));
    }
    mesh.block(x, 1.35, [sill - 0.1, sill + 0.02], [0.0, 0.2], color(TRIM));
}

fn gabled_roof(mesh: &mut MeshBuilder, half: f32, [eaves, ridge]: [f32; 2], depths: [f32; 2], tiles: Vec3) {
    const THICKNESS: f32 = 0.35;
    let outline = [
        [-half, eaves],
        [0.0, ridge],
        [half, eaves],
        [half, eaves + THICKNESS],
        [0.0, ridge + THICKNESS],
        [-half, eaves + THICKNESS],
    ];
    mesh.prism(&outline, depths, tiles);
}

fn house(mesh: &mut MeshBuilder, width: f32, wall: Vec3, random: &mut Random) {
    let storeys = 2 + random.below(3);
    let (half, eaves) = (width / 2.0, STOREY * storeys as f32 + 0.6 + 0.6 * random.unit());
    let ridge = eaves + half * (0.8 + 0.5 * random.unit());
    let gable = [[-half, 0.0], [half, 0.0], [half, eaves], [0.0, ridge], [-half, eaves]];
    mesh.prism(&gable, [-HOUSE_DEPTH, 0.0], wall);
    gabled_roof(mesh, half + 0.12, [eaves - 0.14, ridge], [-HOUSE_DEPTH - 0.3, 0.45], pick(&ROOFS, random));
    mesh.block(half / 2.0, 0.7, [eaves, ridge + 0.5], [-4.7, -4.0], 0.8 * wall);
    mesh.block(0.0, width, [0.0, 0.5], [0.0, 0.05], color(STONE));
    mesh.block(0.0, width, [STOREY + 0.2, STOREY + 0.4], [0.0, 0.12], color(TRIM));
    for (storey, column) in (1..storeys).flat_map(|storey| [-0.3, 0.0, 0.3].map(|column| (storey, column))) {
        window(mesh, column * width, STOREY * storey as f32 + 1.0);
    }
    window(mesh, 0.0, eaves - 0.1);
    let side = if random.unit() < 0.5 { -1.0 } else { 1.0 };
    let cloth = pick(&CLOTHS, random);
    mesh.block(0.3 * side * width, 1.4, [0.0, 2.45], [0.0, 0.07], color(TRIM));
    mesh.block(0.3 * side * width, 1.1, [0.0, 2.3], [0.0, 0.1], 0.6 * cloth);
    mesh.at([-0.15 * side * width, 0.0, 0.0], 0.0, |mesh| {
        mesh.block(0.0, 0.5 * width, [0.7, 2.45], [0.0, 0.07], color(TRIM));
        mesh.block(0.0, 0.5 * width - 0.3, [0.85, 2.3], [0.0, 0.1], color(GLASS));
        awning(mesh, 0.55 * width, [0.0, 1.3], [3.0, 2.4], cloth);
    });
}

/// A striped awning that slopes from the first depth and height to the second.
fn awning(mesh: &mut MeshBuilder, width: f32, [back, front]: [f32; 2], [high, low]: [f32; 2], cloth: Vec3) {
    const STRIPES: u8 = 7;
    let outline = [
        [back, high - 0.04],
        [front - 0.03, low - 0.04],
        [front - 0.03, low - 0.22],
        [front, low - 0.22],
        [front, low],
        [back, high],
    ];
    mesh.at([0.0; 3], -90.0, |mesh| {
        for stripe in 0..STRIPES {
            let edges = [stripe, stripe + 1].map(|edge| width * (f32::from(edge) / f32::from(STRIPES) - 0.5));
            mesh.prism(&outline, edges, if stripe % 2 == 0 { cloth } else { color(TRIM) });
        }
    });
}

fn hall(mesh: &mut MeshBuilder) {
    let (wall, slate) = (color(0xe7d3ac), color(0x4f8078));
    for step in 0..6 {
        let step = step as f32;
        let shade = color(STONE) * (0.85 + 0.03 * step);
        mesh.block(0.0, 22.0 - 0.8 * step, [0.0, 0.16 * (step + 1.0)], [0.0, 8.0 - 0.4 * step], shade);
    }
    mesh.block(0.0, 24.0, [0.0, 11.5], [-12.0, 0.0], wall);
    mesh.block(0.0, 24.6, [11.2, 11.7], [-12.3, 0.3], color(TRIM));
    mesh.at([0.0, 0.0, -6.0], 90.0, |mesh| {
        mesh.prism(&[[-6.3, 11.7], [6.3, 11.7], [0.0, 16.0]], [-12.3, 12.3], slate)
    });
    for (x, sill) in
        [-10.0, -7.5, -5.0, 5.0, 7.5, 10.0].into_iter().flat_map(|x| [2.4, 5.6, 8.6].map(|sill| (x, sill)))
    {
        window(mesh, x, sill);
    }
    mesh.at([0.0, 0.0, 1.0], 0.0, |mesh| {
        mesh.block(0.0, 6.0, [0.0, 22.0], [-6.0, 0.0], 0.92 * wall);
        for height in [11.2, 16.0, 21.8] {
            mesh.block(0.0, 6.6, [height, height + 0.5], [-6.3, 0.3], color(TRIM));
        }
        mesh.at([0.0, 0.0, -3.0], 0.0, |mesh| {
            mesh.lathe(4, &[[4.5, 22.3], [2.0, 25.0], [0.05, 32.0]], slate)
        });
        let arc = |radius: f32, height: f32, count: u8| {
            (0..count)
                .map(move |index| (15.0 * f32::from(index)).to_radians().sin_cos())
                .map(move |(y, x)| [radius * x, height + radius * y])
        };
        for (radius, depth, hex) in [(1.7, 0.1, TRIM), (1.4, 0.14, WOOD)] {
            let door = [[-radius, 0.0], [radius, 0.0]].into_iter().chain(arc(radius, 3.6, 13));
            mesh.prism(&door.collect::<Vec<_>>(), [0.0, depth], color(hex));
        }
        for (radius, depth, hex) in [(2.0, 0.1, IRON), (1.75, 0.14, TRIM)] {
            mesh.prism(&arc(radius, 19.1, 24).collect::<Vec<_>>(), [0.0, depth], color(hex));
        }
        mesh.block(0.0, 0.16, [19.0, 20.6], [0.0, 0.2], color(IRON));
        mesh.block(0.45, 1.1, [19.0, 19.2], [0.0, 0.21], color(IRON));
        for (x, sill) in [-1.3, 1.3].into_iter().flat_map(|x| [8.0, 13.0].map(|sill| (x, sill))) {
            window(mesh, x, sill);
        }
    });
}

fn fountain(mesh: &mut MeshBuilder) {
    mesh.lathe(16, &[[4.3, 0.0], [4.2, 0.6], [4.4, 0.65], [4.4, 0.8], [3.9, 0.8], [3.9, 0.6]], color(STONE));
    mesh.water(|mesh| mesh.lathe(16, &[[3.95, 0.1], [3.95, 0.7]], color(WATER)));
    for (scale, base) in [(1.0, 0.6), (0.55, 2.5)] {
        let scaled = |[radius, height]: [f32; 2]| [scale * radius, base + scale * height];
        let basin = [[0.9, 0.0], [0.45, 0.6], [0.4, 1.3], [1.9, 1.8], [2.0, 2.0]];
        mesh.lathe(12, &basin.map(scaled), color(STONE));
        mesh.water(|mesh| mesh.lathe(12, &[[1.8, 1.9], [1.8, 2.03]].map(scaled), color(WATER)));
    }
    mesh.lathe(8, &[[0.12, 3.6], [0.08, 4.0], [0.3, 4.3], [0.02, 4.7]], color(0xe0b04a));
}

fn bench(mesh: &mut MeshBuilder) {
    mesh.block(0.0, 1.9, [0.32, 0.375], [-0.22, 0.2], color(WOOD));
    mesh.block(0.0, 1.9, [0.5, 0.8], [-0.28, -0.23], color(WOOD));
    for x in [-0.85, 0.85] {
        mesh.block(x, 0.07, [0.0, 0.32], [-0.28, 0.17], color(IRON));
        mesh.block(x, 0.07, [0.0, 0.78], [-0.33, -0.28], color(IRON));
    }
}

fn tree(mesh: &mut MeshBuilder, random: &mut Random) {
    mesh.lathe(8, &[[0.95, 0.0], [1.0, 0.7]], color(STONE));
    mesh.lathe(7, &[[0.3, 0.0], [0.2, 1.6], [0.16, 4.0]], color(0x6d4c33));
    for (place, radius) in
        [([0.0, 5.2, 0.0], 2.0), ([1.3, 4.2, 0.3], 1.35), ([-0.9, 4.1, 0.9], 1.3), ([-0.4, 4.3, -1.2], 1.4)]
    {
        let ring = |latitude: f32| {
            [latitude.to_radians().cos(), 0.9 * latitude.to_radians().sin()].map(|fraction| radius * fraction)
        };
        let leaves = pick(&LEAVES, random);
        mesh.at(place, 90.0 * random.unit(), |mesh| {
            mesh.lathe(9, &[-75.0, -45.0, -15.0, 15.0, 45.0, 75.0].map(ring), leaves)
        });
    }
}

fn lamp(mesh: &mut MeshBuilder) {
    mesh.lathe(8, &[[0.2, 0.0], [0.16, 0.8], [0.07, 1.0], [0.05, 4.6], [0.16, 4.7]], color(IRON));
    mesh.lathe(6, &[[0.15, 4.7], [0.27, 5.2]], color(0xffe9ad));
    mesh.lathe(6, &[[0.34, 5.2], [0.02, 5.5]], color(IRON));
}

/// A string of flags along X, from over the middle of the square to a lamp.
fn bunting(mesh: &mut MeshBuilder, random: &mut Random) {
    let line = |x: f32| [x, 3.6 + x * x / 81.0];
    for flag in 0..15 {
        let [from, to] = [flag, flag + 1].map(|end| line(0.6 * end as f32));
        let thread = [from, to, [to[0], to[1] + 0.015], [from[0], from[1] + 0.015]];
        mesh.prism(&thread, [-0.007, 0.007], color(TRIM));
        let pennant = [from, [from[0] + 0.2, from[1] - 0.45], line(from[0] + 0.4)];
        mesh.prism(&pennant, [-0.003, 0.003], pick(&CLOTHS, random));
    }
}

fn stall(mesh: &mut MeshBuilder, random: &mut Random) {
    mesh.block(0.0, 3.4, [0.0, 0.85], [-0.7, 0.7], color(WOOD));
    for x in [-1.1, 0.0, 1.1] {
        mesh.block(x, 0.9, [0.85, 1.02], [-0.4, 0.55], pick(&FRUITS, random));
    }
    for (x, (z, top)) in
        [-1.65, 1.65].into_iter().flat_map(|x| [(-0.66, 2.8), (0.66, 2.48)].map(|post| (x, post)))
    {
        mesh.block(x, 0.08, [0.85, top], [z - 0.04, z + 0.04], color(WOOD));
    }
    awning(mesh, 3.8, [-1.0, 1.3], [2.95, 2.35], pick(&CLOTHS, random));
}
