//! Shoes: an upper that is cut from the close form, on a sole around the foot's outline.

use super::fabric::{Cloth, Fabric, from_multiple, line};
use super::tailoring::{Maker, Stuff, molded};
use crate::Result;
use crate::base::math::{curve, smoothstep};
use crate::human::anatomy::heading;
use crate::human::body::Body;
use crate::human::modelling::{Attachment, Finish, Layer, Part, Piece, Point, srgb};
use glam::{Vec3, vec3};

pub(super) const ALL: [Maker; 3] = [sneakers, dress_shoes, boots];

/// The left foot's middle line, as a distance from the body's.
const FOOT_X: f32 = 0.184;
const OUTLINE_POINTS: usize = 24;
const ROWS: usize = 7;

struct Shoe {
    stuff: Stuff,
    /// The height of its collar, by the distance forward.
    collar: &'static [(f32, f32)],
    sole_color: u32,
    sole_height: f32,
    /// Its distance from the foot.
    ease: f32,
}

impl Shoe {
    fn below_collar(&self, site: Vec3) -> f32 {
        curve(self.collar, site.z) - site.y
    }

    /// Rings from the sole's edge up to the collar. Each is the convex outline of all of the foot that is above it, so
    /// the upper bridges the arch and the toes.
    fn rings(&self, body: &Body, side: f32) -> Vec<Vec<Point>> {
        let foot = body.close.piece.cut(|site| self.below_collar(site).min(side * site.x));
        let top = self.collar.iter().map(|key| key.1).fold(0.0, f32::max);
        let heights = [0.0, self.sole_height, 0.034, 0.046, 0.06, 0.078, top.max(0.09)];
        let ring = |(row, height): (usize, f32)| {
            let section =
                foot.cut(|site| site.y - if row < 2 { -1.0 } else { height.min(top - 0.012) }).positions();
            let support = |direction: Vec3| {
                section.iter().map(|position| position.dot(direction)).fold(f32::MIN, f32::max)
            };
            let [front, back] = [support(Vec3::Z), -support(-Vec3::Z)];
            let center = vec3(side * FOOT_X, height, front.midpoint(back));
            let sides: Vec<(Vec3, f32)> = (0..36)
                .map(|step| heading(10.0 * step as f32))
                .map(|normal| (normal, support(normal) + self.ease - center.dot(normal)))
                .collect();
            let point = |step: usize| {
                let outward = (heading(360.0 * step as f32 / OUTLINE_POINTS as f32)
                    * vec3(0.09, 0.0, front - back))
                .normalize();
                let crossings = sides.iter().filter(|(normal, _)| normal.dot(outward) > 0.1);
                let mut position = center
                    + outward
                        * crossings
                            .map(|(normal, reach)| reach / normal.dot(outward))
                            .fold(f32::MAX, f32::min);
                position.y = height.min(curve(self.collar, position.z) - 0.002 * (ROWS - 1 - row) as f32);
                // The toe is sprung, so that it does not dig into the floor as the foot rolls.
                position.y += 0.008 * smoothstep(0.14, 0.23, position.z) * f32::from(row < 2);
                Point { position, site: position, ..body.close.nearest(position) }
            };
            (0..OUTLINE_POINTS).map(point).collect()
        };
        heights.into_iter().enumerate().map(ring).collect()
    }

    fn part(self, body: &Body, details: fn(&mut Cloth)) -> Result<Part> {
        let (mut uppers, mut soles) = (Piece::default(), Piece::default());
        for side in [1.0, -1.0] {
            let rings = self.rings(body, side);
            let center = vec3(side * FOOT_X, 0.03, 0.07);
            let mut upper = Piece::grid(rings[1..].into(), true).facing(|point| point.position - center);
            upper.extrude_border(|point| {
                (point.site.y > 0.04).then(|| {
                    point.moved_to(body.close.nearest(point.position).lifted(-0.006).position).shaded(0.3)
                })
            });
            uppers.append(upper);
            let widened = |ring: &[Point], by: f32| -> Vec<Point> {
                let outward = |point: &Point| {
                    (point.position - center.with_z(point.position.z.clamp(0.0, 0.17))).with_y(0.0)
                };
                ring.iter().map(|point| point.moved_to(point.position + by * outward(point))).collect()
            };
            let profile = vec![
                widened(&rings[0], -1.3),
                widened(&rings[0], 0.0),
                widened(&rings[0], 0.07),
                widened(&rings[1], 0.08),
                widened(&rings[1], -0.05),
            ];
            soles.append(Piece::grid(profile, true).facing(|point| point.position - center));
        }
        soles.points.iter_mut().for_each(|point| point.color = srgb(self.sole_color));
        let upper = molded(
            uppers,
            self.stuff,
            |site| (site.x.abs() > FOOT_X).into(),
            |cloth| {
                cloth.stitch(self.below_collar(cloth.site) - 0.01);
                details(cloth);
            },
        )?;
        let pieces = vec![upper, (soles, Finish::plain("soles", 0xffffff, 0.8))];
        Ok(Part::new(self.stuff.name, Layer::Shoes, Attachment::Body, pieces)
            .covering(move |site| self.below_collar(site) + 0.004))
    }
}

fn laces(cloth: &mut Cloth, shade: f32) {
    let (across, along) = ((cloth.left.x - FOOT_X).abs(), cloth.site.z - cloth.site.y);
    if cloth.site.z > 0.04 && along < 0.085 {
        let lace = line(from_multiple(along + 0.3 * across, 0.017), 0.005) * smoothstep(0.018, 0.014, across);
        cloth.dye(Vec3::splat(0.55), smoothstep(0.012, 0.009, across));
        cloth.dye(Vec3::splat(shade), lace);
        cloth.paint.height += 0.002 * lace;
        cloth.stitch(across - 0.026);
    }
    cloth.seam(along - 0.115 + 25.0 * across * across);
    cloth.seam(cloth.site.z + 0.4 * cloth.site.y - 0.02);
}

fn sneakers(body: &Body) -> Result<Part> {
    let stuff = Stuff { name: "sneakers", color: 0x55595f, fabric: Fabric::Twill };
    let collar = &[(-0.04, 0.088), (0.01, 0.072), (0.06, 0.098)];
    Shoe { stuff, collar, sole_color: 0xdedad2, sole_height: 0.022, ease: 0.004 }
        .part(body, |cloth| laces(cloth, 2.2))
}

fn dress_shoes(body: &Body) -> Result<Part> {
    let stuff = Stuff { name: "dress_shoes", color: 0x2e1f18, fabric: Fabric::Leather };
    let collar = &[(-0.04, 0.076), (0.01, 0.066), (0.06, 0.09)];
    Shoe { stuff, collar, sole_color: 0x1c1815, sole_height: 0.011, ease: 0.002 }
        .part(body, |cloth| laces(cloth, 1.0))
}

fn boots(body: &Body) -> Result<Part> {
    let stuff = Stuff { name: "boots", color: 0x5b3d27, fabric: Fabric::Leather };
    Shoe { stuff, collar: &[(0.0, 0.16)], sole_color: 0x211d1a, sole_height: 0.02, ease: 0.004 }
        .part(body, |cloth| laces(cloth, 0.7))
}
