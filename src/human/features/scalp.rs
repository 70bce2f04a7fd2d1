//! The scalp: a shell over the skull that gives a hairstyle its volume, and that its cards lie on.

use super::hair_textures::hair_finish;
use crate::Result;
use crate::base::math::{curve, smoothstep};
use crate::human::anatomy::{HEAD_CENTER, azimuth, heading};
use crate::human::body::Body;
use crate::human::modelling::{Finish, Paint, Piece, Point, Texel, noise, paint, unwrap};
use glam::Vec3;

/// The hairline's height at each angle from the nose: the forehead, the temple, the sideburn, over the ear, and the nape.
const HAIRLINE: [(f32, f32); 11] = [
    (0.0, 1.622),
    (28.0, 1.62),
    (42.0, 1.607),
    (54.0, 1.582),
    (63.0, 1.55),
    (69.0, 1.532),
    (76.0, 1.534),
    (83.0, 1.562),
    (106.0, 1.56),
    (124.0, 1.515),
    (150.0, 1.486),
];
/// Hair thins out over this distance on each side of the hairline.
const FADE: f32 = 0.008;

/// How far a site is inside the hairline.
pub(super) fn inside_hairline(site: Vec3) -> f32 {
    let at = |turn: f32| curve(&HAIRLINE, azimuth(site) + turn);
    // A degree is about 1.4 mm of the head, and a steep hairline is nearer than its height says.
    let slope = (at(4.0) - at(-4.0)) / 0.011;
    (site.y - at(0.0)) / slope.hypot(1.0)
}

/// How the hairs lie on the shell.
#[derive(Clone, Copy)]
pub(super) enum Grain {
    /// They run straight to or from this point.
    Combed(Vec3),
    Coiled,
}

/// A grid over the skull from the crown down to `edge`, which gives a height for each angle from the nose.
pub(crate) fn dome(body: &Body, [rows, columns]: [usize; 2], edge: impl Fn(f32) -> f32) -> Vec<Vec<Point>> {
    let point = |row: usize, column: usize| {
        let degrees = 360.0 * column as f32 / columns as f32;
        let on_skull = |polar: f32| {
            body.skull.exit(HEAD_CENTER, polar.cos() * Vec3::Y + polar.sin() * heading(degrees), 0.13)
        };
        let height = edge(degrees.min(360.0 - degrees));
        let lowest = (1..8).fold(1.4, |polar: f32, step| {
            polar + 0.5f32.powi(step).copysign(on_skull(polar).site.y - height) * 1.3
        });
        on_skull(0.002 + lowest * row as f32 / (rows - 1) as f32)
    };
    (0..rows).map(|row| (0..columns).map(|column| point(row, column)).collect()).collect()
}

/// `inside` says how far a site is inside the hair's edge, and `thickness` is the hair's depth there.
pub(super) fn shell(
    body: &Body,
    size: [usize; 2],
    inside: impl Fn(Vec3) -> f32,
    thickness: impl Fn(Vec3) -> f32,
) -> Piece {
    let lowest = |degrees: f32| {
        [-9.0, 0.0, 9.0].map(|turn| curve(&HAIRLINE, degrees + turn)).into_iter().fold(f32::MAX, f32::min)
    };
    let mut piece = Piece::grid(dome(body, size, |degrees| lowest(degrees) - 1.5 * FADE), true);
    for point in &mut piece.points {
        *point = point.lifted(0.0014 + thickness(point.site) * smoothstep(-0.002, 0.028, inside(point.site)));
    }
    piece.with_faces(|face| piece.sites_of(face).any(|site| inside(site) > -FADE))
}

pub(super) fn painted(
    mut piece: Piece,
    grain: Grain,
    inside: impl Fn(Vec3) -> f32 + Sync,
) -> Result<(Piece, Finish)> {
    let side = unwrap(&mut piece, |site| ((site.x > 0.0).into(), Vec3::Y));
    let finish = paint(&piece, hair_finish(), (512, side), |texel| hairs(texel, grain, inside(texel.site)))?;
    Ok((piece, finish))
}

fn hairs(texel: &Texel, grain: Grain, inside: f32) -> Paint {
    let [fine, locks] = match grain {
        Grain::Combed(pole) => {
            let axis = (pole - HEAD_CENTER).normalize();
            let around = (texel.site - HEAD_CENTER).reject_from_normalized(axis).normalize_or_zero();
            let along = texel.site.distance(pole) * axis;
            [noise(62.0 * around + 110.0 * along), noise(15.0 * around + 25.0 * along)]
        }
        Grain::Coiled => [noise(620.0 * texel.position), noise(190.0 * texel.position)],
    };
    let alpha =
        (0.5 + 0.5 * inside / FADE + 0.6 * fine + 0.15 * locks) * smoothstep(-FADE, -0.5 * FADE, inside);
    Paint {
        color: Vec3::splat((1.0 + fine + 0.7 * locks).max(0.2)),
        alpha: alpha.clamp(0.0, 1.0),
        height: 0.0,
    }
}
