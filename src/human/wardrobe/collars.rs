//! Collars, hoods and lapels: the parts of a top that stand away from it.

use super::top_pattern::Top;
use crate::base::math::{curve, smoothstep};
use crate::human::anatomy::heading;
use crate::human::body::Body;
use crate::human::modelling::{Piece, Point};
use glam::{FloatExt, Vec3, vec3};

pub(super) const COLLAR_PANEL: u8 = 1;
pub(super) const LAPEL_PANEL: u8 = 2;
const NECK_AXIS: Vec3 = vec3(0.0, 0.0, 0.025);
const COLUMNS: usize = 20;

/// The point of a top's neckline at an angle from the front.
fn on_neckline(body: &Body, top: &Top, degrees: f32) -> Point {
    let at = |y: f32| body.hung.exit(NECK_AXIS.with_y(y), heading(degrees), 0.16);
    at((1..9)
        .fold(1.39, |y: f32, step| y + 0.05 * 0.5f32.powi(step).copysign(top.neckline.inside(at(y).site))))
}

/// The point around the neck that is this far above one of the neckline, and clear of the layers under the top.
fn up_the_neck(body: &Body, top: &Top, base: &Point, outward: Vec3, height: f32) -> Point {
    body.skull.exit(NECK_AXIS.with_y(base.site.y + height), outward, 0.09).lifted(0.005 + 1.3 * top.ease[0])
}

/// Lofts a profile around the neck, from `gap` degrees on one side of the front to as many on the other.
fn around_neck(body: &Body, top: &Top, gap: f32, profile: impl Fn(Point, Vec3, f32) -> Vec<Point>) -> Piece {
    let column = |index: usize| {
        let degrees = gap.lerp(360.0 - gap, index as f32 / COLUMNS as f32);
        profile(top.eased(&on_neckline(body, top, degrees)), heading(degrees), degrees.min(360.0 - degrees))
    };
    Piece::grid((0..=COLUMNS).map(column).collect(), false)
        .facing(|point| point.position - vec3(0.0, 1.3, 0.025))
        .in_panel(COLLAR_PANEL)
}

/// A point that has its own position as its site, so that painting can tell a trim's places apart.
fn placed(base: &Point, position: Vec3) -> Point {
    Point { position, site: position, ..base.clone() }
}

/// A point on the top near `to`, lifted off it.
fn lying_on(body: &Body, top: &Top, to: Vec3, lift: f32) -> Point {
    top.eased(&body.hung.nearest(to)).lifted(lift)
}

/// A collar that stands this high and then folds down, with points in front.
pub(super) fn folded_collar(body: &Body, top: &Top, gap: f32, height: f32) -> Piece {
    around_neck(body, top, gap, |base, outward, degrees| {
        let front = smoothstep(gap + 55.0, gap, degrees);
        let fold = up_the_neck(body, top, &base, outward, height * (1.0 - 0.3 * front)).position;
        let sideways = vec3(outward.x.signum(), 0.0, 0.0);
        let edge = lying_on(
            body,
            top,
            base.position
                + height * (0.5 * outward + front * (0.9 * sideways - 1.0 * Vec3::Y) - 0.2 * Vec3::Y),
            0.005,
        );
        let under = edge.lifted(-0.006).shaded(0.25);
        vec![
            placed(&base, base.position - 0.006 * outward).shaded(0.4),
            placed(&base, fold - 0.002 * outward),
            placed(&base, fold + 0.003 * outward),
            edge,
            under,
        ]
    })
}

/// A band that stands up around the neck.
pub(super) fn standing_collar(body: &Body, top: &Top, gap: f32, height: f32) -> Piece {
    around_neck(body, top, gap, |base, outward, _| {
        let upper = up_the_neck(body, top, &base, outward, height);
        let middle = base.lerp(&upper, 0.5);
        vec![
            upper.lifted(-top.ease[0] - 0.008).shaded(0.3),
            upper,
            middle.lifted(0.004),
            base.lifted(0.003),
            base.lifted(-0.003).shaded(0.4),
        ]
    })
}

/// A hood that is down, and lies on the back.
pub(super) fn hood(body: &Body, top: &Top) -> Piece {
    around_neck(body, top, 2.0, |base, outward, degrees| {
        let bulk = curve(&[(0.0, 0.012), (70.0, 0.026), (180.0, 0.038)], degrees);
        let fall = curve(&[(0.0, 0.012), (95.0, 0.025), (140.0, 0.11), (180.0, 0.16)], degrees);
        let edge =
            lying_on(body, top, base.position + 1.5 * bulk * outward - fall * Vec3::Y, 0.0).shaded(0.55);
        let crest = base.position + bulk * (Vec3::Y + 0.5 * outward);
        let belly = |fraction: f32, lift: f32| {
            let point = base.lerp(&edge, fraction);
            Point {
                color: Vec3::ONE,
                ..placed(&point, point.position + lift * bulk * (outward + 0.4 * Vec3::Y))
            }
        };
        vec![
            placed(&base, base.position - 0.006 * outward).shaded(0.35),
            placed(&base, crest - 0.4 * bulk * outward),
            placed(&base, crest + 0.3 * bulk * outward),
            belly(0.4, 1.1),
            belly(0.8, 0.7),
            edge.clone(),
        ]
    })
}

/// Lapels along a top's opening, which are this wide and end at the height `lowest`.
pub(super) fn lapels(body: &Body, top: &Top, lowest: f32, width: f32) -> Piece {
    let mut both = Piece::default();
    for side in [1.0, -1.0] {
        let row = |step: usize| {
            let y = 1.365f32.lerp(lowest, step as f32 / 9.0);
            let at = |across: f32, lift: f32| {
                let x = side * (curve(top.opening, y).max(0.0) + across);
                top.eased(&body.hung.exit(vec3(x, y, 0.03), Vec3::Z, 0.2)).lifted(lift)
            };
            let width =
                width * curve(&[(lowest, 0.05), (1.31, 1.0), (1.335, 1.0), (1.34, 0.3), (1.365, 0.4)], y);
            vec![
                at(-0.002, -0.006).shaded(0.4),
                at(-0.002, 0.004),
                at(0.5 * width, 0.007),
                at(width, 0.005),
                at(width + 0.001, -0.002).shaded(0.3),
            ]
        };
        both.append(Piece::grid((0..10).map(row).collect(), false).facing(Point::outward));
    }
    both.in_panel(LAPEL_PANEL)
}
