//! Stone slabs in a running bond between darker bands, with ambient occlusion in their colours.

use super::materials::varied;
use super::plot::{Plot, divide, plot, trim};
use crate::base::random::Random;
use crate::formats::built_in::mesh_builder::{MeshBuilder, color};
use glam::{Vec2, Vec3, Vec3Swizzles, vec2};

const EXTENT: Plot = plot([-54.0, 54.0], [-55.0, 47.0]);
/// Slabs are larger outside this, where they are seen only from far away.
const SQUARE: Plot = plot([-24.0, 30.0], [-23.0, 19.0]);
/// The distance from one band to the next.
const FIELD: f32 = 6.0;
const BAND: f32 = 0.6;
const HALF_JOINT: f32 = 0.004;
const SLABS: [u32; 6] = [0xb8ac99, 0xb8ac99, 0xb5aa99, 0xbdb09a, 0xb2a795, 0xaba292];
const BANDS: u32 = 0x8d877d;
const MORTAR: u32 = 0x7d7466;

/// Something that hides part of the sky from the paving.
pub(super) struct Occluder {
    pub plot: Plot,
    /// The fraction of the light that is lost at its edge.
    pub strength: f32,
    /// The distance at which none is lost.
    pub reach: f32,
}

/// Paves everything but the plots that are `built_on`.
pub(super) fn paving(mesh: &mut MeshBuilder, built_on: &[Plot], occluders: &[Occluder], random: &mut Random) {
    mesh.level([-400.0, 400.0], -0.006, [-400.0, 400.0], color(MORTAR));
    for (x, z) in divide(EXTENT.x, FIELD).flat_map(|x| divide(EXTENT.z, FIELD).map(move |z| (x, z))) {
        let center = plot(x, z).point(Vec2::splat(0.5));
        let near: Vec<_> =
            occluders.iter().filter(|own| own.plot.distance(center) < own.reach + FIELD).collect();
        let shade = |point: Vec3| {
            let open = |own: &&Occluder| {
                1.0 - own.strength * (1.0 - own.plot.distance(point.xz()) / own.reach).max(0.0).powi(2)
            };
            let weathering = (0.9 * point.x + 2.0 * (0.5 * point.z).sin()).sin() * (0.7 * point.z).sin();
            let mottling = Random::new(u64::from((point.x + 97.0 * point.z).to_bits())).spread();
            near.iter().map(open).product::<f32>() * (1.0 + 0.035 * weathering + 0.08 * mottling)
        };
        let length = if SQUARE.distance(center) == 0.0 { 0.9 } else { 2.7 };
        mesh.shaded(shade, |mesh| {
            field(plot(x, z), length, |Plot { x, z }, is_band| {
                let covers =
                    |own: &Plot| own.distance(vec2(x[0], z[0])) + own.distance(vec2(x[1], z[1])) == 0.0;
                if !built_on.iter().any(covers) {
                    let stone = if is_band { BANDS } else { SLABS[random.below(SLABS.len())] };
                    mesh.level(trim(x, HALF_JOINT), 0.0, trim(z, HALF_JOINT), varied(stone, 0.09, random));
                }
            });
        });
    }
}

/// Calls `lay` with each slab of one field, and with whether it is in the band along the field's edge.
fn field(Plot { x: [west, east], z }: Plot, length: f32, mut lay: impl FnMut(Plot, bool)) {
    for (course, z) in divide(z, length / 2.0).enumerate() {
        lay(plot([west, west + BAND], z), true);
        let mut from = west + BAND;
        let mut to = from + length * [1.0, 0.33, 0.67][course % 3];
        while from < east - 0.1 {
            lay(plot([from, to.min(east)], z), false);
            (from, to) = (to, to + length);
        }
    }
}
