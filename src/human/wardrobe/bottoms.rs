//! Trousers and skirts.

use super::fabric::{Cloth, Fabric, from_multiple, line, rectangle};
use super::tailoring::{Maker, Stuff, hem, sewn, widened};
use super::top_pattern::{SWINGING_HEIGHT, flared};
use crate::Result;
use crate::base::math::{curve, smoothstep};
use crate::human::anatomy::{CROTCH_HEIGHT, KNEE_HEIGHT, is_on_arm, past_armhole};
use crate::human::body::Body;
use crate::human::modelling::{Attachment, Layer, Part, noise};
use glam::{Vec3, vec3};

pub(super) const ALL: [Maker; 7] = [jeans, trousers, work_trousers, leggings, shorts, skirt, long_skirt];

const WAIST: f32 = 0.985;

#[derive(Clone, Copy)]
pub(super) struct Legs {
    stuff: Stuff,
    hem: f32,
    /// A leg's least radius at the thigh, the knee and the ankle.
    radii: [f32; 3],
}

fn below_waist(site: Vec3) -> f32 {
    (WAIST - site.y).min(-past_armhole(site))
}

impl Legs {
    pub fn straight(stuff: Stuff) -> Self {
        Self { stuff, hem: 0.062, radii: [0.082, 0.068, 0.06] }
    }

    pub fn part(self, body: &Body, details: impl Fn(&mut Cloth) + Sync) -> Result<Part> {
        let [thigh, knee, ankle] = self.radii;
        // The hem rides up over the instep.
        let above_hem = move |site: Vec3| site.y - self.hem.max(0.062 + 0.45 * (site.z - 0.02).max(0.0));
        let mut piece = body.close.piece.keeping(|site| !is_on_arm(site)).cut(below_waist).cut(above_hem);
        for point in &mut piece.points {
            let radius = curve(&[(0.1, ankle), (KNEE_HEIGHT, knee), (0.68, thigh)], point.site.y);
            let lifted = point.lifted(0.002);
            *point = lifted.lerp(
                &widened(&lifted, radius),
                f32::from(thigh > 0.0) * smoothstep(CROTCH_HEIGHT + 0.02, CROTCH_HEIGHT - 0.1, point.site.y),
            );
        }
        hem(&mut piece);
        let sewn = sewn(piece, self.stuff, false, |cloth| {
            cloth.seam(cloth.section.forward);
            cloth.seam(cloth.site.x);
            cloth.patch(WAIST - 0.036 - cloth.site.y);
            cloth.stitch(above_hem(cloth.site) - 0.02);
            details(cloth);
        })?;
        let cover = move |site: Vec3| below_waist(site).min(above_hem(site) - 0.02);
        Ok(Part::new(self.stuff.name, Layer::Bottom, Attachment::Body, vec![sewn]).covering(cover))
    }
}

fn fly_and_pockets(cloth: &mut Cloth) {
    if cloth.section.forward > 0.0 {
        cloth.stitch(rectangle(cloth.site, [0.0, 0.91], [0.03, 0.085]).abs().max(-cloth.site.x));
        cloth.seam((((cloth.left.x - 0.17) / 0.085).hypot((cloth.site.y - 0.95) / 0.06) - 1.0) * 0.07);
    } else {
        cloth.patch(rectangle(cloth.left, [0.085, 0.865], [0.052, 0.056]));
    }
}

/// Tailored trousers are pressed down the front and the back of each leg.
pub(super) fn creased(cloth: &mut Cloth) {
    let crease = (cloth.site.x - cloth.section.center.x).abs();
    cloth.paint.height +=
        0.004 * (1.0 - crease / 0.022).max(0.0).powi(2) * smoothstep(0.86, 0.72, cloth.site.y);
    if cloth.section.forward > 0.0 {
        cloth.stitch(rectangle(cloth.site, [0.0, 0.91], [0.03, 0.085]).abs().max(-cloth.site.x));
    }
}

fn jeans(body: &Body) -> Result<Part> {
    let stuff = Stuff { name: "jeans", color: 0x36496a, fabric: Fabric::Denim };
    Legs { radii: [0.074, 0.062, 0.053], ..Legs::straight(stuff) }.part(body, |cloth| {
        fly_and_pockets(cloth);
        let worn = line(cloth.site.x - cloth.section.center.x, 0.065) * line(cloth.site.y - 0.63, 0.36);
        cloth.dye(vec3(1.9, 1.8, 1.55), worn * if cloth.section.forward > 0.0 { 1.0 } else { 0.5 });
        cloth.dye(Vec3::splat(1.5), line(cloth.section.forward.abs() - 0.006, 0.004));
    })
}

fn trousers(body: &Body) -> Result<Part> {
    Legs::straight(Stuff { name: "trousers", color: 0x8c7d62, fabric: Fabric::Twill }).part(body, creased)
}

fn work_trousers(body: &Body) -> Result<Part> {
    let stuff = Stuff { name: "work_trousers", color: 0x3a3f47, fabric: Fabric::Twill };
    Legs { radii: [0.088, 0.074, 0.063], ..Legs::straight(stuff) }.part(body, |cloth| {
        fly_and_pockets(cloth);
        let from_side = vec3(cloth.section.forward, cloth.site.y, 0.0);
        if cloth.left.x > cloth.section.center.x.abs() {
            cloth.patch(rectangle(from_side, [0.0, 0.66], [0.058, 0.075]));
            cloth.patch(rectangle(from_side, [0.0, 0.72], [0.06, 0.022]));
        }
        let knee =
            rectangle(cloth.site - cloth.section.center.with_y(0.0), [0.0, KNEE_HEIGHT], [0.045, 0.09])
                .max(-cloth.section.forward);
        cloth.patch(knee);
        cloth.dye(Vec3::splat(0.6), f32::from(knee < 0.0));
    })
}

fn leggings(body: &Body) -> Result<Part> {
    let stuff = Stuff { name: "leggings", color: 0x222327, fabric: Fabric::Jersey };
    Legs { stuff, hem: 0.125, radii: [0.0; 3] }.part(body, |cloth| cloth.paint.height *= 0.25)
}

fn shorts(body: &Body) -> Result<Part> {
    let stuff = Stuff { name: "shorts", color: 0xa39678, fabric: Fabric::Twill };
    Legs { stuff, hem: 0.545, radii: [0.086, 0.078, 0.078] }.part(body, fly_and_pockets)
}

fn skirt_of(body: &Body, stuff: Stuff, (lowest, flare): (f32, f32), details: fn(&mut Cloth)) -> Result<Part> {
    let mut piece = body
        .fitted
        .piece
        .keeping(|site| !is_on_arm(site))
        .cut(|site| WAIST + 0.03 - site.y)
        .cut(|site| site.y - lowest);
    piece.points.iter_mut().for_each(|point| {
        *point = flared(&point.lifted(0.002 + 0.004 * smoothstep(0.86, 0.76, point.site.y)), flare)
    });
    hem(&mut piece);
    let (piece, finish) = sewn(piece, stuff, true, |cloth| {
        cloth.seam(cloth.section.forward);
        cloth.patch(WAIST - cloth.site.y);
        cloth.stitch(cloth.site.y - lowest - 0.025);
        details(cloth);
    })?;
    let cover = |site: Vec3| below_waist(site).min(site.y - SWINGING_HEIGHT);
    Ok(Part::new(stuff.name, Layer::Bottom, Attachment::Body, vec![(piece, finish.double_sided())])
        .covering(cover))
}

fn skirt(body: &Body) -> Result<Part> {
    skirt_of(body, Stuff { name: "skirt", color: 0x34363c, fabric: Fabric::Wool }, (0.5, 0.025), |_| {})
}

fn long_skirt(body: &Body) -> Result<Part> {
    skirt_of(
        body,
        Stuff { name: "long_skirt", color: 0x6d7250, fabric: Fabric::Poplin },
        (0.27, 0.06),
        |cloth| {
            let around =
                cloth.site.x.atan2(cloth.section.forward) + 0.03 * noise(cloth.site * vec3(20.0, 2.0, 20.0));
            let pleat = from_multiple(around, 0.17) / 0.085;
            cloth.paint.height += 0.007 * pleat * smoothstep(WAIST, 0.8, cloth.site.y);
            cloth.paint.color *= 0.85 + 0.25 * pleat;
        },
    )
}
