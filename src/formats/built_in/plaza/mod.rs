//! A modern city square of 60 by 46 metres, with a station toward -Z. `assets/plaza.json` fills it.

mod buildings;
mod facade;
mod furniture;
mod lettering;
mod materials;
mod paving;
mod planting;
mod plot;
mod station;

use super::mesh_builder::MeshBuilder;
use crate::base::random::Random;
use crate::{Model, Result};
use buildings::{BUILDINGS, Building};
use furniture::{KERB, SEAT};
use glam::Vec2;
use paving::Occluder;
use plot::{Plot, divide, plot};
use station::STATION;

const POOL: Plot = plot([6.6, 12.0], [-11.0, 2.0]);
/// Each tree has its planter's centre, its height and its number of leaves, which is greatest for those
/// that the scene's camera sees best.
const TREES: [([f32; 2], f32, u32); 9] = [
    ([-8.0, -1.0], 9.0, 4800),
    ([-21.0, -1.0], 8.5, 1140),
    ([-21.0, -11.0], 8.0, 1140),
    ([-15.0, 12.0], 8.5, 1140),
    ([15.0, 7.0], 9.0, 3000),
    ([21.0, -3.0], 8.0, 2400),
    ([21.0, -13.0], 8.5, 2100),
    ([21.0, 16.0], 8.0, 1140),
    ([12.0, -33.0], 8.0, 1020),
];
/// Each bench has its place and its heading.
const BENCHES: [([f32; 2], f32); 8] = [
    ([-5.6, -1.0], 90.0),
    ([-8.0, 1.4], 0.0),
    ([-18.6, -1.0], 90.0),
    ([-18.6, -11.0], 90.0),
    ([12.6, 7.0], -90.0),
    ([18.6, -3.0], -90.0),
    ([18.6, -13.0], -90.0),
    ([-15.0, 9.6], 180.0),
];
const LAMPS: [[f32; 2]; 8] = [
    [-11.7, -14.0],
    [-11.7, 5.0],
    [12.3, -12.0],
    [12.3, 14.0],
    [24.3, -17.0],
    [-23.7, -17.0],
    [-23.7, 16.0],
    [9.0, -40.0],
];

pub(super) fn plaza() -> Result<Model> {
    let mut builder = MeshBuilder::default();
    let (mesh, random) = (&mut builder, &mut Random::new(3));
    let mut occluders = vec![Occluder { plot: POOL, strength: 0.3, reach: 0.9 }];
    let mut built_on: Vec<_> = BUILDINGS.iter().map(Building::ground_floor).collect();
    built_on.extend([STATION, POOL.inset(KERB)]);
    for building in &BUILDINGS {
        building.build(mesh, random);
        occluders.push(Occluder { plot: building.plot, strength: 0.25, reach: 12.0 });
        occluders.push(Occluder { plot: building.ground_floor(), strength: 0.3, reach: 2.5 });
    }
    buildings::skyline(mesh, random);
    station::station(mesh, random);
    furniture::pool(mesh, POOL, random);
    for ([x, z], height, leaves) in TREES {
        let plot = plot([x, x], [z, z]).inset(-1.8);
        furniture::planter(mesh, plot, random);
        planting::bed(mesh, plot.inset(KERB + 0.25), SEAT - 0.05, 5 + leaves / 280, random);
        mesh.at([x, 0.0, z], 0.0, |mesh| planting::tree(mesh, height, leaves, random));
        occluders.push(Occluder { plot, strength: 0.3, reach: 0.9 });
        occluders.push(Occluder { plot, strength: 0.15, reach: 4.0 });
    }
    for ([x, z], heading) in BENCHES {
        mesh.at([x, 0.0, z], heading, |mesh| furniture::bench(mesh, random));
        let half = Vec2::from_angle(heading.to_radians()).abs();
        let plot = plot([x - half.x, x + half.x], [z - half.y, z + half.y]);
        occluders.push(Occluder { plot, strength: 0.35, reach: 1.0 });
    }
    furnish(mesh, random);
    paving::paving(mesh, &built_on, &occluders, random);
    let mut model = crate::formats::from_mesh(&builder.into_mesh()?)?;
    model.materials_mut().iter_mut().for_each(materials::set_finish);
    Ok(model)
}

/// Adds the furniture that is too slight to darken the paving.
fn furnish(mesh: &mut MeshBuilder, random: &mut Random) {
    for [x, z] in LAMPS {
        mesh.at([x, 0.0, z], 90.0, furniture::lamp);
    }
    for [x, z] in [[-5.8, -3.4], [13.0, 9.6], [8.6, -18.4], [-18.8, 1.5]] {
        mesh.at([x, 0.0, z], 0.0, furniture::litter_bin);
    }
    for offset in [0.0, 2.0, 4.0] {
        for [x, z] in
            [[10.0 + offset, -24.0], [31.0, -21.0 + offset], [-18.0 + offset, 24.0], [-31.0, -20.0 + offset]]
        {
            mesh.at([x, 0.0, z], 0.0, furniture::bollard);
        }
    }
    for [x, _] in divide([17.0, 22.0], 0.9) {
        mesh.at([x, 0.0, -20.5], 70.0, |mesh| furniture::bicycle_stand(mesh, random));
    }
    for [z, _] in divide([-11.0, 9.0], 3.3) {
        mesh.at([25.8, 0.0, z], 0.0, furniture::cafe_table);
    }
}
