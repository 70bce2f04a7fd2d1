//! The moustache and beard, which lie under the skin until they are grown.

use super::math::{bell, bezier, cos, mix, pow, sin, steps};
use super::mesh::{Mesh, Section};
use super::{anatomy, face, field, hair};
use glam::{Vec3, vec2, vec3};
use std::f32::consts::PI;

pub fn moustache(growth: f32) -> Mesh {
    // Most of its length from the start, so that a little growth is a pencil moustache.
    let length = mix(0.6, 1.0, growth);
    let path = [vec2(-0.003, 0.001), vec2(0.034, -0.016), vec2(0.062, 0.006)];
    let section = |t: f32| {
        let at = vec2(0.0, 1.389) + bezier(path, t) * length;
        let width = mix(0.0022, 0.0125, growth) * hair::taper(pow(t, 0.65), 0.0);
        let centre = face::point(at, mix(-0.003, 0.005, growth));
        Section { centre, up: Vec3::Z, width, thickness: 0.75 * width, tint: Vec3::splat(0.8) }
    };
    Mesh::strand(8, &hair::sections(10, section)).with_mirror_image()
}

/// One scalloped roll along the jaw, from ear to ear.
pub fn beard(growth: f32) -> Mesh {
    const SCALLOPS: f32 = 9.0;
    let inside = vec3(0.0, 1.42, 0.02);
    let section = |t: f32| {
        let across = 2.0 * t - 1.0;
        let angle = across * 0.56 * PI;
        let direction = vec3(sin(angle), -0.8 * cos(angle), 0.14 + 0.5 * cos(angle));
        let root = field::crossing(&anatomy::mask, inside, inside + direction * 0.25);
        let up = field::normal(&anatomy::mask, root);
        let tuft = 0.5 + 0.5 * cos(across * SCALLOPS * PI);
        let bulk = pow(sin(t * PI).abs(), 0.55) * mix(0.9, 1.0, tuft);
        let fall = vec3(0.0, -0.014, 0.004) * bell(across / 0.6) + Vec3::NEG_Y * 0.004 * tuft;
        Section {
            centre: root + mix(up * -0.005, fall, growth),
            up,
            width: bulk * mix(0.012, 0.046, growth),
            thickness: bulk * mix(0.002, 0.018 + 0.014 * bell(across / 0.7), growth),
            tint: Vec3::splat(mix(0.62, 0.9, tuft)),
        }
    };
    Mesh::strand(8, &steps(37).map(section).collect::<Vec<_>>())
}
