//! Brows, lashes and beards: patches just over the skin, cut out hair by hair.

use super::hair_textures::{Cards, hair_finish};
use super::strands::card;
use crate::Result;
use crate::base::math::{curve, smoothstep};
use crate::base::random::Random;
use crate::human::anatomy::{EYE, on_left};
use crate::human::body::Body;
use crate::human::modelling::{Attachment, Finish, Layer, Paint, Part, Piece, Point, noise, paint, unwrap};
use glam::{Vec2, Vec3, vec3};

/// By the distance from the middle of the face, the brow's height and half its thickness.
const BROW_HEIGHT: [(f32, f32); 4] = [(0.01, 1.5705), (0.028, 1.5738), (0.042, 1.5745), (0.056, 1.568)];
const BROW_THICKNESS: [(f32, f32); 5] =
    [(0.007, 0.0), (0.014, 0.0032), (0.036, 0.0028), (0.05, 0.0015), (0.058, 0.0)];
/// By the same distance, the heights of a beard's upper edge, and of a moustache's lower one.
const CHEEK_LINE: [(f32, f32); 6] =
    [(0.0, 1.5065), (0.016, 1.5055), (0.03, 1.499), (0.045, 1.503), (0.06, 1.52), (0.068, 1.55)];
const LIP_LINE: [(f32, f32); 3] = [(0.0, 1.496), (0.014, 1.4945), (0.028, 1.486)];

/// The skin where `inside` is above `-margin`, lifted off it.
fn patch(body: &Body, inside: impl Fn(Vec3) -> f32, margin: f32, lift: impl Fn(Vec3) -> f32) -> Piece {
    let skull = &body.skull.piece;
    let mut piece = skull.with_faces(|face| skull.sites_of(face).any(|site| inside(site) > -margin));
    piece.points.iter_mut().for_each(|point| *point = point.lifted(lift(point.site)));
    piece
}

fn by_side(site: Vec3) -> (u8, Vec3) {
    ((site.x > 0.0).into(), Vec3::Y)
}

fn hairs(density: f32, strand: f32) -> Paint {
    let alpha = (density + 0.6 * strand).clamp(0.0, 1.0) * smoothstep(0.0, 0.3, density);
    Paint { color: Vec3::splat(1.0 - 0.8 * strand), alpha, height: 0.0 }
}

pub(super) fn brows(body: &Body) -> Result<Part> {
    let inside = |site: Vec3| {
        let x = site.x.abs();
        (curve(&BROW_THICKNESS, x) - (site.y - curve(&BROW_HEIGHT, x)).abs()).min(site.z - 0.1).min(0.058 - x)
    };
    let mut brows = patch(body, inside, 0.003, |_| 0.0007);
    let side = unwrap(&mut brows, by_side);
    let brow_finish = paint(&brows, hair_finish(), (512, side), |texel| {
        // The hairs stand up near the nose, and lie down toward the temple.
        let at = on_left(texel.site).truncate() - Vec2::new(0.0, curve(&BROW_HEIGHT, texel.site.x.abs()));
        let across = at.x - at.y * curve(&[(0.01, 0.3), (0.022, 1.6), (0.045, 3.0)], at.x);
        let strand = noise(vec3(1150.0 * across, 260.0 * at.y, 40.0 * texel.site.x));
        hairs((0.36 + inside(texel.site) / 0.006).min(0.7) * smoothstep(0.004, 0.018, at.x), strand)
    })?;

    let mut lashes = Piece::default();
    for helper in ["l-eyelashes-1", "l-eyelashes-2", "r-eyelashes-1", "r-eyelashes-2"] {
        lashes.append(body.helper(&format!("helper-{helper}")).in_panel(helper.ends_with('2').into()));
    }
    let side = unwrap(&mut lashes, |site| ((site.x > 0.0).into(), Vec3::Z));
    let lash_finish =
        paint(&lashes, Finish::plain("lashes", 0x17110e, 0.9).double_sided(), (512, side), |texel| {
            let from_eye = on_left(texel.site) - EYE;
            let length =
                if texel.panel == 1 { 0.0062 } else { 0.0022 } * smoothstep(-0.014, -0.004, from_eye.x);
            let density = if texel.panel == 1 { 1.1 } else { 0.4 }
                * (1.0 - (from_eye.length() - 0.0162) / (length + 1e-4)).clamp(0.0, 1.0);
            hairs(density, noise(vec3(34.0 * from_eye.x.atan2(from_eye.z), 0.0, texel.site.x.signum())))
        })?;
    Ok(Part::new(
        "brows",
        Layer::Outermost,
        Attachment::Face,
        vec![(brows, brow_finish), (lashes, lash_finish)],
    ))
}

fn inside_beard(site: Vec3) -> f32 {
    let x = site.x.abs();
    let outside_lips = 0.01 * ((x / 0.026).hypot((site.y - 1.4855) / 0.0105) - 1.0);
    let above_neck = site.y - curve(&[(0.06, 1.49), (0.075, 1.455), (0.095, 1.432)], site.z);
    (0.7 * (curve(&CHEEK_LINE, x) - site.y))
        .min(outside_lips.max(0.115 - site.z))
        .min(0.7 * above_neck)
        .min(site.z - 0.066)
}

fn inside_moustache(site: Vec3) -> f32 {
    let x = site.x.abs();
    (curve(&CHEEK_LINE, x) - 0.1 * x - site.y)
        .min(site.y - curve(&LIP_LINE, x) + 0.001)
        .min(0.029 - x)
        .min(site.z - 0.12)
}

pub(super) fn beards(body: &Body, cards: &Cards) -> Result<Vec<Part>> {
    let beard = |name: &'static str, inside: fn(Vec3) -> f32, (density, depth): (f32, f32), length: f32| {
        let lift = |site: Vec3| 0.0006 + depth * smoothstep(0.0, 0.015, inside(site));
        let mut piece = patch(body, inside, 0.003, lift);
        let side = unwrap(&mut piece, by_side);
        let stretch = if length > 0.0 { 0.22 } else { 0.6 };
        let finish = paint(&piece, hair_finish(), (512, side), |texel| {
            hairs(
                (0.3 + density * inside(texel.site) / 0.008).min(density),
                noise(1100.0 * texel.site * vec3(1.0, stretch, 0.7)),
            )
        })?;
        let (mut tufts, mut random) = (Piece::default(), Random::new(7));
        for root in piece.points.iter().filter(|point| length > 0.0 && inside(point.site) > 0.011).step_by(3)
        {
            let down = (vec3(0.3 * random.spread(), -1.0, 0.3).reject_from_normalized(root.outward()))
                .normalize_or(Vec3::Z);
            let tip = root.position
                + (length * smoothstep(0.0, 0.02, inside(root.site))).max(0.007)
                    * (down + 0.3 * root.outward());
            tufts.append(card(
                &vec![root.clone(), Point { site: tip, ..root.moved_to(tip) }],
                0.012,
                &mut random,
            ));
        }
        let tufts = (!tufts.faces.is_empty()).then(|| (tufts, cards.straight.clone()));
        Ok(Part::new(
            name,
            Layer::Outermost,
            Attachment::Face,
            [(piece, finish)].into_iter().chain(tufts).collect(),
        ))
    };
    [
        beard("short_beard", inside_beard, (0.5, 0.0008), 0.0),
        beard("full_beard", |site| inside_beard(site).max(2.0 * inside_moustache(site)), (1.0, 0.006), 0.02),
        beard("moustache", |site| 2.0 * inside_moustache(site), (0.9, 0.004), 0.007),
    ]
    .into_iter()
    .collect()
}
