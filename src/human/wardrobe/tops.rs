//! Shirts, knitwear and dresses.

use super::collars::{COLLAR_PANEL, folded_collar, hood, standing_collar};
use super::fabric::{Cloth, Fabric, from_multiple, line, rectangle};
use super::tailoring::{Maker, Stuff};
use super::top_pattern::{Neckline, Top};
use crate::Result;
use crate::base::math::smoothstep;
use crate::human::anatomy::WAIST_HEIGHT;
use crate::human::body::Body;
use crate::human::modelling::{Part, Piece, noise};
use glam::{Vec3, vec3};

pub(super) const ALL: [Maker; 10] =
    [t_shirt, striped_top, polo, shirt, check_shirt, sweater, turtleneck, hoodie, dress, long_dress];

const OPEN_NECK: &[(f32, f32)] = &[(1.31, -0.006), (1.33, 0.0), (1.38, 0.016)];
const KNIT_EASE: [f32; 2] = [0.003, 0.012];

fn top(name: &'static str, color: u32, fabric: Fabric) -> Top {
    Top::new(Stuff { name, color, fabric })
}

fn stitched_edges(top: &Top, cloth: &mut Cloth) {
    cloth.stitch(top.above_hem(cloth.site) - 0.02);
    cloth.seam(top.neckline.inside(cloth.site) - 0.016);
}

fn ribbed_edges(top: &Top, cloth: &mut Cloth) {
    cloth.ribbing(top.above_hem(cloth.site) - 0.05);
}

fn t_shirt(body: &Body) -> Result<Part> {
    let top =
        Top { sleeve: 0.15, neckline: Neckline::Crew(0.01), ..top("t_shirt", 0x7c8b96, Fabric::Jersey) };
    top.part(body, Piece::default(), |cloth| stitched_edges(&top, cloth))
}

fn striped_top(body: &Body) -> Result<Part> {
    let neckline = Neckline::Scoop { front: 1.335, back: 1.38 };
    let top =
        Top { sleeve: 0.38, neckline, hang: 0.6, hem: 0.88, ..top("striped_top", 0xe4e0d6, Fabric::Jersey) };
    top.part(body, Piece::default(), |cloth| {
        cloth.dye(
            vec3(0.08, 0.09, 0.13),
            smoothstep(0.0056, 0.0038, from_multiple(cloth.section.along, 0.028)),
        );
        stitched_edges(&top, cloth);
    })
}

fn polo(body: &Body) -> Result<Part> {
    let top = Top { sleeve: 0.16, opening: OPEN_NECK, ..top("polo", 0x33455f, Fabric::Jersey) };
    top.part(body, folded_collar(body, &top, 15.0, 0.024), |cloth| {
        cloth.stitch(top.above_hem(cloth.site) - 0.022);
        if cloth.is_in_front() {
            cloth.patch(rectangle(cloth.site, [0.0, 1.32], [0.015, 0.075]));
            cloth.buttons(cloth.site.x, [1.265, 1.3], 0.035, (0.0045, 1.5));
        }
    })
}

fn buttoned_shirt(body: &Body, top: Top, weave: fn(&mut Cloth)) -> Result<Part> {
    top.part(body, folded_collar(body, &top, 7.0, 0.028), |cloth| {
        weave(cloth);
        if cloth.is_on_arm() {
            cloth.patch(top.above_hem(cloth.site) - 0.055);
        } else if cloth.is_in_front() {
            cloth.patch(cloth.left.x - 0.015);
            cloth.patch(rectangle(cloth.site, [0.085, 1.225], [0.044, 0.05]));
            cloth.buttons(cloth.site.x, [0.89, 1.31], 0.083, (0.0048, 1.2));
        } else if cloth.panel != COLLAR_PANEL {
            cloth.seam(cloth.site.y - 1.325);
        }
    })
}

fn shirt(body: &Body) -> Result<Part> {
    let opening = &[(1.34, -0.006), (1.36, 0.0), (1.38, 0.007)];
    buttoned_shirt(body, Top { opening, hem: 0.85, ..top("shirt", 0xc3d0e0, Fabric::Poplin) }, |_| {})
}

fn check_shirt(body: &Body) -> Result<Part> {
    buttoned_shirt(
        body,
        Top { opening: OPEN_NECK, hem: 0.84, ..top("check_shirt", 0x9a4038, Fabric::Twill) },
        |cloth| {
            for across in cloth.flat.to_array() {
                cloth.dye(Vec3::splat(0.45), smoothstep(0.014, 0.012, from_multiple(across, 0.056)));
                cloth.dye(Vec3::splat(1.5), line(from_multiple(across + 0.028, 0.056), 0.003));
            }
        },
    )
}

fn sweater(body: &Body) -> Result<Part> {
    let top = Top { ease: KNIT_EASE, ..top("sweater", 0x77604a, Fabric::Knit) };
    top.part(body, Piece::default(), |cloth| {
        ribbed_edges(&top, cloth);
        cloth.ribbing(top.neckline.inside(cloth.site) - 0.02);
    })
}

fn turtleneck(body: &Body) -> Result<Part> {
    let top = Top { ease: [0.001, 0.009], hang: 0.5, hem: 0.88, ..top("turtleneck", 0x2c2d31, Fabric::Knit) };
    top.part(body, standing_collar(body, &top, 0.0, 0.045), |cloth| ribbed_edges(&top, cloth))
}

fn hoodie(body: &Body) -> Result<Part> {
    let top = Top { ease: [0.003, 0.014], hem: 0.845, ..top("hoodie", 0x85888c, Fabric::Jersey) };
    top.part(body, hood(body, &top), |cloth| {
        ribbed_edges(&top, cloth);
        if cloth.is_in_front() {
            let pouch = rectangle(cloth.site, [0.0, 0.975], [0.125, 0.07]);
            cloth.patch(pouch.max(0.85 * (cloth.left.x - 0.075 + 0.55 * (cloth.site.y - 1.045))));
            let cord = line(cloth.left.x - 0.026 - 0.01 * noise(12.0 * cloth.site), 0.004)
                * f32::from(cloth.site.y > 1.2);
            cloth.paint.height += 0.003 * cord;
            cloth.dye(Vec3::splat(1.5), cord);
        }
    })
}

fn frock(body: &Body, top: Top, print: fn(&mut Cloth)) -> Result<Part> {
    Top { hang: 0.0, ease: [0.0, 0.004], neckline: Neckline::Scoop { front: 1.32, back: 1.37 }, ..top }.part(
        body,
        Piece::default(),
        |cloth| {
            print(cloth);
            if !cloth.is_on_arm() {
                cloth.patch((cloth.site.y - WAIST_HEIGHT).abs() - 0.012);
                let gathers = noise(cloth.site * vec3(48.0, 2.5, 48.0))
                    * smoothstep(WAIST_HEIGHT, WAIST_HEIGHT - 0.08, cloth.site.y);
                cloth.paint.height += 0.006 * gathers;
            }
            cloth.stitch(top.above_hem(cloth.site) - 0.015);
        },
    )
}

fn dress(body: &Body) -> Result<Part> {
    frock(body, Top { sleeve: 0.11, hem: 0.5, flare: 0.07, ..top("dress", 0x7b2d3a, Fabric::Jersey) }, |_| {})
}

fn long_dress(body: &Body) -> Result<Part> {
    frock(
        body,
        Top { sleeve: 0.3, hem: 0.26, flare: 0.06, ..top("long_dress", 0x2f4a63, Fabric::Poplin) },
        |cloth| {
            let petals =
                noise((75.0 * cloth.flat).extend(0.3)) + 0.5 * noise((25.0 * cloth.flat).extend(4.0));
            cloth.dye(vec3(3.2, 2.8, 2.4), smoothstep(0.3, 0.38, petals));
        },
    )
}
