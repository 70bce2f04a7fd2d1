//! Trees, shrubs and grasses, made of single leaves.

use super::materials::{FOLIAGE, varied};
use super::plot::Plot;
use crate::base::random::Random;
use crate::formats::built_in::mesh_builder::{MeshBuilder, color};
use glam::{Vec3, Vec3Swizzles, vec2, vec3};
use std::f32::consts::TAU;

const BARK: u32 = 0x6a6257;
const LEAVES: [u32; 3] = [0x5c7538, 0x6c8240, 0x506a36];
const GRASSES: [u32; 3] = [0x8a9a52, 0xb5a872, 0x6c8444];
const GOLDEN_ANGLE: f32 = 2.399_963;

fn direction(random: &mut Random) -> Vec3 {
    let (y, (x, z)) = (2.0 * random.unit() - 1.0, (TAU * random.unit()).sin_cos());
    (vec3(x, 0.0, z) * (1.0 - y * y).sqrt()).with_y(y)
}

/// Scatters leaves through an ellipsoid. They are darker toward its underside.
fn leaves(mesh: &mut MeshBuilder, center: Vec3, radii: Vec3, count: u32, size: f32, random: &mut Random) {
    let green = LEAVES[random.below(LEAVES.len())];
    mesh.material(FOLIAGE, |mesh| {
        for _ in 0..count {
            let offset = direction(random) * random.unit().sqrt();
            let normal = (direction(random) + 0.6 * offset + 0.5 * Vec3::Y).normalize_or(Vec3::Y);
            let along =
                normal.cross(direction(random)).normalize_or_zero() * size * (0.4 + 0.25 * random.unit());
            let (across, place) = (0.62 * normal.cross(along), center + radii * offset);
            let corners = [along, across - 0.25 * along, -0.8 * along, -across - 0.25 * along]
                .map(|corner| place + corner);
            mesh.face(corners, varied(green, 0.35, random) * (1.0 + 0.4 * offset.y));
        }
    });
}

pub(super) fn shrub(mesh: &mut MeshBuilder, center: Vec3, radius: f32, count: u32, random: &mut Random) {
    leaves(mesh, center, radius * vec3(1.0, 0.75, 1.0), count, 2.8 * radius / (count as f32).sqrt(), random);
}

/// Adds a tree at the origin. The fewer leaves it has, the larger they are.
pub(super) fn tree(mesh: &mut MeshBuilder, height: f32, leaf_count: u32, random: &mut Random) {
    const LIMBS: u32 = 15;
    const TWIGS: u32 = 4;
    let (lean, turn) = (0.04 * height * direction(random).with_y(0.0), TAU * random.unit());
    let trunk = |fraction: f32| (lean * (4.0 * fraction).sin()).with_y(height * fraction);
    let leaf_size = 1.55 * height / (leaf_count as f32).sqrt();
    mesh.tube(12, &[0.0, 0.15, 0.3, 0.45, 0.6, 0.75, 0.9].map(trunk), [0.018 * height, 0.015], color(BARK));
    let crown = vec3(0.0, 0.68 * height, 0.0);
    let shade = |point: Vec3| (0.2 + 2.5 * point.distance(crown) / height).min(1.1);
    mesh.shaded(shade, |mesh| {
        for limb in 0..LIMBS {
            let rank = limb as f32 / (LIMBS - 1) as f32;
            let (x, z) = (turn + GOLDEN_ANGLE * limb as f32).sin_cos();
            let spread = 0.27 * height * (1.05 - rank.powi(3)).sqrt() * (1.0 + 0.3 * random.spread());
            let (fork, rise) = (trunk(0.28 + 0.44 * rank), height * (0.19 + 0.08 * random.unit()));
            let point = |along: f32| {
                fork + vec3(x * spread * along, rise * along * (0.7 + 0.3 * along), z * spread * along)
            };
            let path = [0.0, 0.35, 0.7, 1.0].map(|along| point(along) + 0.15 * along * direction(random));
            mesh.tube(3, &path, [height * (0.008 - 0.004 * rank), 0.012], color(BARK));
            for twig in 0..TWIGS {
                let base = path[2 + twig as usize % 2];
                let tip = base + 0.09 * height * (direction(random) + 0.2 * Vec3::Y);
                mesh.tube(3, &[base, tip], [0.016, 0.005], color(BARK));
                leaves(
                    mesh,
                    tip,
                    height * vec3(0.095, 0.06, 0.095),
                    leaf_count / (LIMBS * TWIGS),
                    leaf_size,
                    random,
                );
            }
        }
    });
}

/// Fills a bed at this height with tufts of grass and low shrubs.
pub(super) fn bed(mesh: &mut MeshBuilder, plot: Plot, soil: f32, plants: u32, random: &mut Random) {
    mesh.shaded(
        |point| (0.4 + 1.5 * (point.y - soil)).clamp(0.3, 1.15),
        |mesh| {
            for plant in 0..plants {
                // This low-discrepancy sequence spreads the plants evenly, without rows.
                let root = plot.point((plant as f32 * vec2(0.754_878, 0.569_84)).fract()).extend(soil).xzy();
                if plant % 3 == 0 {
                    shrub(mesh, root + 0.2 * Vec3::Y, 0.4, 60, random);
                } else {
                    mesh.material(FOLIAGE, |mesh| tuft(mesh, root, random));
                }
            }
        },
    );
}

fn tuft(mesh: &mut MeshBuilder, root: Vec3, random: &mut Random) {
    let (grass, height) = (GRASSES[random.below(GRASSES.len())], 0.45 + 0.35 * random.unit());
    for _ in 0..36 {
        let (out, width) = (direction(random).with_y(0.0), 0.022 * direction(random).with_y(0.0));
        let (base, tip) =
            (root + 0.1 * out, root + 0.45 * out + height * (1.1 - 0.5 * out.length()) * Vec3::Y);
        mesh.face([base - width, base + width, tip], varied(grass, 0.3, random));
    }
}
