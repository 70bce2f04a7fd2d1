//! Plain underclothes, which are part of the body. The skin under them is removed, so nothing can ever show it.

use super::fabric::Fabric;
use super::tailoring::{Stuff, hem, sewn};
use super::top_pattern::{Neckline, inside_armhole};
use crate::Result;
use crate::human::body::Body;
use crate::human::modelling::Part;
use glam::Vec3;

const LEG_HEM: f32 = 0.7;
const WAISTBAND: f32 = 0.96;
const NECKLINE: Neckline = Neckline::Scoop { front: 1.295, back: 1.345 };

fn inside(site: Vec3) -> f32 {
    NECKLINE.inside(site).min(inside_armhole(site, 0.14)).min(site.y - LEG_HEM)
}

pub(crate) fn with_underclothes(body: &Body, mut bare: Part) -> Result<Part> {
    if let Some((skin, _)) = bare.pieces.first_mut() {
        *skin = skin.with_faces(|face| skin.sites_of(face).any(|site| inside(site) < 0.012));
    }
    let mut piece = body.close.piece.cut(inside);
    piece.points.iter_mut().for_each(|point| *point = point.lifted(-0.0015));
    hem(&mut piece);
    let stuff = Stuff { name: "underclothes", color: 0x8f9399, fabric: Fabric::Jersey };
    bare.pieces.push(sewn(piece, stuff, false, |cloth| {
        cloth.paint.height *= 0.3;
        cloth.stitch(inside(cloth.site) - 0.012);
        cloth.seam(cloth.section.forward);
        cloth.dye(Vec3::splat(0.4), f32::from(cloth.site.y < WAISTBAND));
        cloth.seam(cloth.site.y - WAISTBAND);
    })?);
    Ok(bare)
}
