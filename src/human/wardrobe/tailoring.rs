//! The steps that all garments share: easing a cut piece away from the body, hemming it, and painting it.

use super::fabric::{Cloth, Fabric, folds};
use crate::Result;
use crate::human::anatomy::{Section, is_on_arm};
use crate::human::body::Body;
use crate::human::modelling::{Finish, Part, Piece, Point, paint, unwrap};
use glam::Vec3;

pub(super) type Maker = fn(&Body) -> Result<Part>;

/// A texel is about this wide, up to the largest size of a texture.
const TEXEL: f32 = 0.0019;
const MAX_TEXTURE_SIZE: u32 = 768;
/// The largest folds are in the mesh too, so that they break its outline.
const MESH_FOLD_DEPTH: f32 = 0.005;

/// The material that a garment is made of.
#[derive(Clone, Copy)]
pub(super) struct Stuff {
    pub name: &'static str,
    pub color: u32,
    pub fabric: Fabric,
}

/// Moves a point out from its limb until it is at least `radius` from the bone, as a sleeve or a trouser leg is cut.
pub(super) fn widened(point: &Point, radius: f32) -> Point {
    let section = Section::at(point.site, false);
    let (outward, distance) =
        (point.position - section.center).reject_from_normalized(section.axis).normalize_and_length();
    let slack = (radius - distance).max(0.0);
    let fold =
        (0.5 + folds(point.site, &section, false, 0.6)) * MESH_FOLD_DEPTH * (0.4 + 60.0 * slack).min(1.3);
    point.moved_to(point.position + (slack + fold) * outward)
}

/// Turns every open edge in toward the body. That gives the cloth its thickness, and closes the gap under it.
pub(super) fn hem(piece: &mut Piece) {
    piece.extrude_border(|point| {
        let inward = (point.site - 0.011 * point.outward() - point.position).clamp_length_max(0.028);
        Some(point.moved_to(point.position + inward).shaded(0.3))
    });
}

/// Lays a garment's pattern out and paints it. `is_skirt` says whether it hangs over both legs as one tube.
pub(super) fn sewn(
    mut piece: Piece,
    stuff: Stuff,
    is_skirt: bool,
    details: impl Fn(&mut Cloth) + Sync,
) -> Result<(Piece, Finish)> {
    let side = unwrap(&mut piece, |site| {
        let section = Section::at(site, is_skirt);
        let leg = if is_skirt { 0 } else { u8::from(site.x > 0.0) };
        (u8::from(section.forward > 0.0) + 2 * u8::from(is_on_arm(site)) + 4 * leg, section.axis)
    });
    painted(piece, stuff, side, is_skirt, |cloth| {
        if cloth.panel == 0 {
            cloth.fold(stuff.fabric, is_skirt);
        }
        details(cloth);
    })
}

/// The same for a small thing with no folds, whose halves `half_of` tells apart.
pub(super) fn molded(
    mut piece: Piece,
    stuff: Stuff,
    half_of: impl Fn(Vec3) -> u8,
    details: impl Fn(&mut Cloth) + Sync,
) -> Result<(Piece, Finish)> {
    let side = unwrap(&mut piece, |site| (half_of(site), Vec3::Y));
    painted(piece, stuff, side, true, details)
}

fn painted(
    piece: Piece,
    stuff: Stuff,
    side: f32,
    is_skirt: bool,
    details: impl Fn(&mut Cloth) + Sync,
) -> Result<(Piece, Finish)> {
    let size = ((side / TEXEL) as u32).next_multiple_of(128).clamp(256, MAX_TEXTURE_SIZE);
    let finish = paint(
        &piece,
        Finish::plain(stuff.name, stuff.color, stuff.fabric.roughness()),
        (size, side),
        |texel| {
            let mut cloth = Cloth::new(texel, side, stuff.fabric, is_skirt);
            details(&mut cloth);
            cloth.paint
        },
    )?;
    Ok((piece, finish))
}
