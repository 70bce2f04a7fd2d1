//! The pattern that every top is cut to: a shirt, a dress, a jacket or a coat.

use super::fabric::{Cloth, folds};
use super::tailoring::{Stuff, hem, sewn, widened};
use crate::Result;
use crate::base::math::{curve, smoothstep};
use crate::human::anatomy::{Section, is_on_arm, past_armhole};
use crate::human::body::Body;
use crate::human::modelling::{Attachment, Layer, Part, Piece, Point, noise};
use glam::{FloatExt, Vec3};

/// A sleeve's least radius by the distance from the shoulder.
const SLEEVE_RADIUS: [(f32, f32); 5] =
    [(0.04, 0.0), (0.13, 0.049), (0.25, 0.045), (0.38, 0.039), (0.47, 0.031)];
/// Below this height a skirt swings away from the legs, and so hides nothing.
pub(super) const SWINGING_HEIGHT: f32 = 0.66;
pub(super) const LONG_SLEEVE: f32 = 0.478;

#[derive(Clone, Copy)]
pub(super) enum Neckline {
    /// It lies this far below the base of the neck.
    Crew(f32),
    /// It dips to these heights.
    Scoop { front: f32, back: f32 },
}

impl Neckline {
    pub fn inside(self, site: Vec3) -> f32 {
        match self {
            Self::Crew(drop) => {
                1.428 - drop - 0.44 * (site.z + 0.03).min(0.15) + 5.0 * site.x * site.x - site.y
            }
            Self::Scoop { front, back } => {
                let depth = 1.42 - back.lerp(front, smoothstep(-0.01, 0.05, site.z));
                (0.09
                    * ((site.x / (0.066 + 0.24 * (1.42 - front))).hypot((1.42 - site.y).max(0.0) / depth)
                        - 1.0))
                    .min(1.42 - site.y)
            }
        }
    }
}

/// How far a site is inside the armhole of a top with no sleeves, whose strap ends `strap` from the middle.
pub(super) fn inside_armhole(site: Vec3, strap: f32) -> f32 {
    (-past_armhole(site))
        .min((strap + 0.05 * smoothstep(1.3, 1.19, site.y) - site.x.abs()).max(1.195 - site.y))
}

#[derive(Clone, Copy)]
pub(super) struct Top {
    pub stuff: Stuff,
    pub layer: Layer,
    /// The height of its lower edge.
    pub hem: f32,
    /// The sleeve's length from the shoulder, or 0 for none.
    pub sleeve: f32,
    pub neckline: Neckline,
    /// By height, half the width of the gap down its front. It is closed where that is negative.
    pub opening: &'static [(f32, f32)],
    /// From 0, where it is fitted at the waist, to 1, where it hangs from the chest.
    pub hang: f32,
    /// Its distance from the dress form at the shoulders and at the hips.
    pub ease: [f32; 2],
    /// How much wider its skirt gets for each metre below the hips.
    pub flare: f32,
}

impl Top {
    pub const fn new(stuff: Stuff) -> Self {
        let (neckline, opening) = (Neckline::Crew(0.004), &[(0.0, -1.0)]);
        Self {
            stuff,
            layer: Layer::Top,
            hem: 0.86,
            sleeve: LONG_SLEEVE,
            neckline,
            opening,
            hang: 1.0,
            ease: [0.0, 0.009],
            flare: 0.0,
        }
    }

    /// The distance from a cuff or from the lower edge.
    pub fn above_hem(&self, site: Vec3) -> f32 {
        if is_on_arm(site) && self.sleeve > 0.0 {
            self.sleeve - Section::at(site, true).along
        } else {
            site.y - self.hem
        }
    }

    pub fn beside_opening(&self, site: Vec3) -> f32 {
        (site.x.abs() - curve(self.opening, site.y)).max(0.035 - site.z)
    }

    fn inside_armhole(&self, site: Vec3) -> f32 {
        if self.sleeve > 0.0 { 1.0 } else { inside_armhole(site, 0.15) }
    }

    fn inside(&self, site: Vec3) -> f32 {
        self.above_hem(site)
            .min(self.neckline.inside(site))
            .min(self.beside_opening(site))
            .min(self.inside_armhole(site))
    }

    /// Moves a point of the dress form to where the cloth is.
    pub fn eased(&self, point: &Point) -> Point {
        let site = point.site;
        if is_on_arm(site) {
            let along = Section::at(site, true).along;
            let extra = self.ease[0] * (1.0 - 0.45 * smoothstep(0.3, 0.46, along));
            let lifted = point.lifted(extra);
            return lifted.lerp(
                &widened(&lifted, curve(&SLEEVE_RADIUS, along) + extra),
                smoothstep(0.0, 0.1, past_armhole(site)),
            );
        }
        let fold =
            0.004 * (0.5 + folds(site, &Section::at(site, true), true, 0.55)) * smoothstep(1.3, 1.1, site.y);
        flared(
            &point.lifted(self.ease[0].lerp(self.ease[1], smoothstep(1.3, 1.0, site.y)) + fold),
            self.flare,
        )
    }

    /// Its body and sleeves, without a hem.
    pub fn cut(&self, body: &Body) -> Piece {
        let mut piece = body.top_form(self.hang).cut(|site| self.above_hem(site));
        piece = piece
            .cut(|site| self.inside_armhole(site))
            .cut(|site| self.neckline.inside(site))
            .cut(|site| self.beside_opening(site));
        piece.points.iter_mut().for_each(|point| *point = self.eased(point));
        piece
    }

    /// `trim` is a collar or the like, and `details` paints what is sewn on.
    pub fn part(self, body: &Body, trim: Piece, details: impl Fn(&mut Cloth) + Sync) -> Result<Part> {
        let mut piece = self.cut(body);
        hem(&mut piece);
        piece.append(trim);
        let (piece, mut finish) = sewn(piece, self.stuff, true, |cloth| {
            if cloth.panel == 0 {
                cloth.seam(cloth.section.forward);
                cloth.seam(
                    past_armhole(cloth.site) + 0.25 * (cloth.site.y - 1.29).min(0.0).abs().min(0.04) - 0.008,
                );
            }
            details(cloth);
        })?;
        finish.material.double_sided = self.hem < SWINGING_HEIGHT;
        let cover = move |site: Vec3| self.inside(site).min(site.y - SWINGING_HEIGHT);
        Ok(Part::new(self.stuff.name, self.layer, Attachment::Body, vec![(piece, finish)]).covering(cover))
    }
}

/// Widens a skirt below the hips, in flutes that deepen toward its hem.
pub(super) fn flared(point: &Point, flare: f32) -> Point {
    let around = (point.site - Vec3::Z * 0.025).with_y(0.0).normalize_or_zero();
    let flute = (11.0 * around.x.atan2(around.z) + 5.0 * noise(1.5 * around)).sin();
    point.moved_to(
        point.position
            + flare
                * (0.86 - point.site.y).max(0.0)
                * (1.0 + 0.55 * flute)
                * around
                * Vec3::new(1.15, 0.0, 0.55),
    )
}
