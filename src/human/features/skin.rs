//! The skin's texture. It is relative to one middling tone, so that recolouring gives any other.

use crate::Result;
use crate::asset::mesh::Ray;
use crate::base::math::smoothstep;
use crate::formats::images::decode;
use crate::human::anatomy::{EYE, on_left};
use crate::human::body::Body;
use crate::human::dataset::Dataset;
use crate::human::modelling::{Finish, Paint, Piece, Point, Texel, noise, paint};
use glam::{Vec2, Vec3, vec3};
use image::RgbaImage;
use rayon::prelude::*;

const TONE: u32 = 0xc69e85;
const TEXTURE_SIZE: u32 = 2048;
/// Ambient occlusion is found with this many rays of this length, which reach across creases but not between limbs.
const RAYS: usize = 24;
const RAY_LENGTH: f32 = 0.02;

/// The data's own masks of regions, each with the tint that it gets.
const REGIONS: [(&str, Vec3); 6] = [
    ("ears", vec3(0.99, 0.86, 0.84)),
    ("eyelids", vec3(0.9, 0.83, 0.84)),
    ("lips", vec3(0.83, 0.6, 0.64)),
    ("fingernails", vec3(1.15, 1.08, 1.2)),
    ("toenails", vec3(1.15, 1.08, 1.2)),
    ("inside-mouth", vec3(0.5, 0.16, 0.2)),
];
/// Soft patches of colour, each with its middle, its radii and its tint.
const PATCHES: [(Vec3, Vec3, Vec3); 10] = [
    // The cheek, the nose and the chin have more blood near the surface.
    (vec3(0.042, 1.522, 0.122), vec3(0.028, 0.022, 0.04), vec3(1.0, 0.85, 0.85)),
    (vec3(0.0, 1.52, 0.155), vec3(0.02, 0.017, 0.03), vec3(1.0, 0.87, 0.86)),
    (vec3(0.0, 1.457, 0.14), vec3(0.02, 0.012, 0.03), vec3(1.0, 0.93, 0.93)),
    // The forehead is yellower, and the skin under and inside the eye is thinner.
    (vec3(0.0, 1.6, 0.135), vec3(0.05, 0.025, 0.04), vec3(1.03, 1.04, 1.0)),
    (vec3(0.025, 1.543, 0.13), vec3(0.016, 0.006, 0.02), vec3(0.86, 0.82, 0.86)),
    (vec3(0.014, 1.555, 0.13), vec3(0.007, 0.011, 0.02), vec3(0.84, 0.8, 0.83)),
    // A shadow under the brow's hairs keeps the brow in sight from afar.
    (vec3(0.031, 1.5735, 0.135), vec3(0.019, 0.0035, 0.03), vec3(0.72, 0.7, 0.7)),
    // The elbow, the knee and the knuckles are darker.
    (vec3(0.34, 1.135, -0.02), Vec3::splat(0.03), vec3(0.9, 0.82, 0.82)),
    (vec3(0.142, 0.48, 0.085), Vec3::splat(0.04), vec3(0.94, 0.86, 0.86)),
    (vec3(0.505, 0.94, 0.28), Vec3::splat(0.05), vec3(0.98, 0.88, 0.88)),
];

pub(super) fn skin(body: &Body, dataset: &Dataset) -> Result<(Piece, Finish)> {
    let mask = |&(name, tint): &(&str, Vec3)| {
        Ok((decode(&dataset.file(&format!("mpfb2/textures/mpfb_{name}.jpg"))?)?, tint))
    };
    let masks: Vec<(RgbaImage, Vec3)> = REGIONS.par_iter().map(mask).collect::<Result<_>>()?;
    let mut piece = body.skin.piece.clone();
    let mut finish = Finish::plain("skin", TONE, 0.57);
    finish.material.subsurface = true;
    // The painter is given each point's occlusion in place of its position.
    piece.points.par_iter_mut().for_each(|point| point.position = Vec3::splat(openness(body, point)));
    let finish = paint(&piece, finish, (TEXTURE_SIZE, 1.0), |texel| Paint {
        color: tint(texel, &masks),
        ..Paint::PLAIN
    })?;
    Ok((body.skin.piece.clone(), finish))
}

/// The fraction of the light around it that reaches a point.
fn openness(body: &Body, point: &Point) -> f32 {
    let normal = point.outward().normalize_or(Vec3::Y);
    let (x, y) = normal.any_orthonormal_pair();
    let is_open = |&ray: &usize| {
        // A spiral by the golden angle covers a disc evenly, which gives rays a cosine distribution.
        let across = ((ray as f32 + 0.5) / RAYS as f32).sqrt() * Vec2::from_angle(2.399_963 * ray as f32);
        let direction = across.x * x + across.y * y + (1.0 - across.length_squared()).sqrt() * normal;
        !body.skin.tree.is_hit(Ray { origin: point.position + 0.0003 * normal, direction }, RAY_LENGTH)
    };
    (0..RAYS).filter(is_open).count() as f32 / RAYS as f32
}

fn tint(texel: &Texel, masks: &[(RgbaImage, Vec3)]) -> Vec3 {
    let (site, left) = (texel.site, on_left(texel.site));
    let mut color = Vec3::ONE;
    for (mask, tint) in masks {
        let at = (texel.uv * Vec2::new(mask.width() as f32, mask.height() as f32)).as_uvec2();
        color *= Vec3::ONE
            .lerp(*tint, mask.get_pixel_checked(at.x, at.y).map_or(0.0, |pixel| f32::from(pixel[0]) / 255.0));
    }
    for (middle, radii, tint) in PATCHES {
        color *= Vec3::ONE.lerp(tint, smoothstep(1.8, 0.0, ((left - middle) / radii).length()));
    }
    // The rim of the lids is wet and pink.
    color *= Vec3::ONE.lerp(vec3(0.85, 0.55, 0.56), smoothstep(0.0163, 0.0148, left.distance(EYE)));
    let blotches = 0.1 * noise(38.0 * site) + 0.09 * noise(130.0 * site);
    let pores = 0.05 * noise(330.0 * site) + 0.08 * noise(900.0 * site);
    let freckles = 0.12 * smoothstep(0.48, 0.66, noise(260.0 * site + 3.0));
    color *=
        (1.0 + blotches * vec3(0.35, 1.0, 1.05)) * (1.0 + pores) * (1.0 - freckles * vec3(0.8, 1.2, 1.5));
    // Light that bounces in a crease comes out redder.
    color * vec3(0.3, 0.15, 0.13).lerp(Vec3::ONE, texel.position.x.clamp(0.0, 1.0).powf(0.8))
}
