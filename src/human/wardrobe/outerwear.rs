//! Jackets, coats and whatever else is worn over a top.

use super::bottoms::{Legs, creased};
use super::collars::{folded_collar, lapels, standing_collar};
use super::fabric::{Cloth, Fabric, from_multiple, line, rectangle};
use super::tailoring::{Maker, Stuff};
use super::top_pattern::{Neckline, Top};
use crate::Result;
use crate::base::math::smoothstep;
use crate::human::body::Body;
use crate::human::modelling::{Layer, Part, Piece};
use glam::{Vec3, vec3};

pub(super) const ALL: [Maker; 7] = [cardigan, jacket, blazer, suit, padded_jacket, coat, safety_vest];

fn outer(name: &'static str, color: u32, fabric: Fabric) -> Top {
    let (neckline, ease) = (Neckline::Crew(0.012), [0.007, 0.019]);
    Top {
        layer: Layer::Jacket,
        hem: 0.825,
        sleeve: 0.472,
        neckline,
        ease,
        ..Top::new(Stuff { name, color, fabric })
    }
}

fn cardigan(body: &Body) -> Result<Part> {
    let top = Top {
        opening: &[(1.1, 0.035), (1.25, 0.045), (1.38, 0.062)],
        hem: 0.8,
        ..outer("cardigan", 0xa3957f, Fabric::Knit)
    };
    top.part(body, Piece::default(), |cloth| {
        cloth.ribbing(top.above_hem(cloth.site) - 0.05);
        cloth.patch(top.beside_opening(cloth.site).min(top.neckline.inside(cloth.site)) - 0.026);
        if cloth.is_in_front() {
            cloth.patch(rectangle(cloth.left, [0.125, 0.925], [0.04, 0.05]));
        }
    })
}

fn jacket(body: &Body) -> Result<Part> {
    let top = Top {
        opening: &[(0.85, 0.05), (1.25, 0.035), (1.38, 0.045)],
        hem: 0.875,
        ..outer("jacket", 0x55604a, Fabric::Twill)
    };
    top.part(body, folded_collar(body, &top, 40.0, 0.034), |cloth| {
        cloth.patch(top.above_hem(cloth.site) - 0.04);
        if cloth.panel == 0 && !cloth.is_on_arm() {
            cloth.seam(cloth.site.y - 1.285);
        }
        if cloth.is_in_front() {
            cloth.stitch(top.beside_opening(cloth.site) - 0.028);
            cloth.patch(rectangle(cloth.left, [0.11, 1.215], [0.04, 0.05]));
            cloth.patch(rectangle(cloth.left, [0.11, 1.25], [0.042, 0.018]));
            cloth.patch(rectangle(cloth.left, [0.125, 1.0], [0.008, 0.06]));
            cloth.buttons(top.beside_opening(cloth.site) - 0.014, [0.89, 1.3], 0.1, (0.006, 0.4));
        }
    })
}

/// A jacket or a coat with lapels, which end at the height of its first button.
fn tailored(body: &Body, top: Top, first_button: f32, width: f32) -> Result<Part> {
    let mut trim = folded_collar(body, &top, 48.0, 0.024 + 0.15 * width);
    trim.append(lapels(body, &top, first_button, width));
    top.part(body, trim, |cloth: &mut Cloth| {
        if cloth.is_in_front() {
            cloth.patch(rectangle(cloth.left, [0.12, 0.935], [0.055, 0.02]));
            cloth.patch(rectangle(cloth.site, [0.115, 1.235], [0.036, 0.01]));
            cloth.stitch((cloth.left.x - 0.09).abs().max(cloth.site.y - 1.17).max(0.955 - cloth.site.y));
            cloth.dye(
                Vec3::splat(0.45),
                line(cloth.site.x + 0.012, 0.004) * f32::from(cloth.site.y < first_button),
            );
            cloth.buttons(cloth.site.x - 0.004, [0.93, first_button - 0.02], 0.1, (0.009, 0.35));
        } else if cloth.panel == 0 && !cloth.is_on_arm() {
            cloth.seam(cloth.site.x);
        }
    })
}

fn blazer(body: &Body) -> Result<Part> {
    let opening = &[(0.78, 0.06), (1.0, 0.025), (1.12, 0.028), (1.38, 0.06)];
    tailored(body, Top { opening, hem: 0.8, ..outer("blazer", 0x5a5148, Fabric::Wool) }, 1.06, 0.045)
}

fn suit(body: &Body) -> Result<Part> {
    let opening = &[(0.78, 0.025), (0.835, 0.0), (0.85, -0.01), (1.06, -0.01), (1.08, 0.0), (1.38, 0.06)];
    let top = Top { opening, hem: 0.785, ..outer("suit", 0x2b3140, Fabric::Wool) };
    let mut part = tailored(body, top, 1.08, 0.052)?;
    let trousers = Legs::straight(top.stuff).part(body, creased)?;
    part.pieces.extend(trousers.pieces);
    // Only the jacket is over the shirt, so the trousers hide what is under them from the jacket's hem down.
    let covers = [part.cover.take(), trousers.cover];
    Ok(part.covering(move |site| {
        let [jacket, trousers] =
            covers.each_ref().map(|cover| cover.as_ref().map_or(-1.0, |cover| cover(site)));
        jacket.max(trousers.min(0.84 - site.y).min(site.y - 0.17))
    }))
}

fn padded_jacket(body: &Body) -> Result<Part> {
    let top = Top {
        ease: [0.012, 0.028],
        hem: 0.81,
        sleeve: 0.482,
        neckline: Neckline::Crew(0.004),
        ..outer("padded_jacket", 0x25282e, Fabric::Nylon)
    };
    top.part(body, standing_collar(body, &top, 0.0, 0.045), |cloth| {
        let from_seam = from_multiple(cloth.section.along, 0.062);
        cloth.paint.height =
            0.35 * cloth.paint.height + 0.008 * (from_seam / 0.031 * (2.0 - from_seam / 0.031)).sqrt();
        cloth.seam(from_seam);
        cloth.dye(Vec3::splat(0.75), line(from_seam, 0.014));
        if cloth.section.forward > 0.0 {
            cloth.zip(cloth.site.x);
        }
    })
}

fn coat(body: &Body) -> Result<Part> {
    let opening = &[(0.5, 0.03), (0.8, 0.0), (0.82, -0.01), (1.15, -0.01), (1.17, 0.0), (1.38, 0.058)];
    let top = Top {
        opening,
        hem: 0.54,
        sleeve: 0.482,
        ease: [0.008, 0.022],
        flare: 0.075,
        ..outer("coat", 0x9c7c58, Fabric::Wool)
    };
    tailored(body, top, 1.17, 0.066)
}

fn safety_vest(body: &Body) -> Result<Part> {
    let opening = &[(1.18, -0.01), (1.2, 0.0), (1.38, 0.068)];
    let top = Top { opening, sleeve: 0.0, hem: 0.87, ..outer("safety_vest", 0xe6e6e6, Fabric::Nylon) };
    top.part(body, Piece::default(), |cloth| {
        let bands = ((cloth.site.y - 1.04).abs() - 0.055)
            .abs()
            .min((cloth.left.x - 0.105).abs().max(1.12 - cloth.site.y));
        cloth.paint.color *= vec3(0.92, 1.0, 0.1).lerp(Vec3::splat(0.62), smoothstep(0.023, 0.021, bands));
        cloth.stitch(bands - 0.022);
        if cloth.is_in_front() {
            cloth.zip(cloth.site.x);
        }
    })
}
