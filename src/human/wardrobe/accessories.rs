//! Bags, a tie, glasses and a phone.

use super::fabric::{Fabric, from_multiple, line, rectangle};
use super::tailoring::{Maker, Stuff, molded};
use crate::Result;
use crate::base::math::{curve, smoothstep};
use crate::human::anatomy::EYE;
use crate::human::body::{Body, PHONE};
use crate::human::modelling::{Attachment, Finish, Layer, Part, Piece, Point};
use glam::{FloatExt, Mat3, Vec2, Vec3, vec3};
use std::f32::consts::{PI, TAU};

pub(super) const ALL: [Maker; 5] = [backpack, shoulder_bag, tie, glasses, phone];

/// A strap lies this far from the dress form at the shoulders and at the hips, which is over a jacket.
const STRAP_LIFT: [f32; 2] = [0.016, 0.028];
const STRAP_PANEL: u8 = 1;

/// A superellipsoid that follows the body as `holder` does. `axes` are its half sizes.
fn rounded_box(holder: impl Fn(Vec3) -> Point, center: Vec3, axes: Mat3, roundness: f32) -> Piece {
    let power = |value: f32| value.abs().powf(roundness).copysign(value);
    let point = |row: usize, column: usize| {
        let ((radius, y), (x, z)) =
            ((0.001 + (PI - 0.002) * row as f32 / 9.0).sin_cos(), (TAU * column as f32 / 20.0).sin_cos());
        let position = center + axes * vec3(power(radius) * power(x), power(y), power(radius) * power(z));
        Point { position, site: position, ..holder(position) }
    };
    Piece::grid((0..10).map(|row| (0..20).map(|column| point(row, column)).collect()).collect(), true)
        .facing(|point| point.position - center)
}

/// A band over the dress form along a path. `width` and `lift` go by the height.
fn band(body: &Body, path: &[Vec3], width: impl Fn(f32) -> f32, lift: impl Fn(f32) -> f32) -> Piece {
    let steps =
        path.windows(2).flat_map(|pair| (0..4).map(move |step| pair[0].lerp(pair[1], step as f32 / 4.0)));
    let middles: Vec<Vec3> =
        steps.chain(path.last().copied()).map(|at| body.hung.nearest(at).position).collect();
    let row = |(index, &middle): (usize, &Vec3)| {
        let along = middles[(index + 1).min(middles.len() - 1)] - middles[index.saturating_sub(1)];
        let across =
            0.5 * width(middle.y) * body.hung.nearest(middle).outward().cross(along).normalize_or_zero();
        let [left, right] =
            [middle - across, middle + across].map(|at| body.hung.nearest(at).lifted(lift(middle.y)));
        vec![left.lifted(-0.009).shaded(0.4), left, right.clone(), right.lifted(-0.009).shaded(0.4)]
    };
    Piece::grid(middles.iter().enumerate().map(row).collect(), false).facing(Point::outward)
}

fn strap(body: &Body, path: &[Vec3], width: f32) -> Piece {
    band(body, path, |_| width, |y| STRAP_LIFT[0].lerp(STRAP_LIFT[1], smoothstep(1.3, 1.0, y)))
        .in_panel(STRAP_PANEL)
}

fn backpack(body: &Body) -> Result<Part> {
    let [upper, lower] = [1.28, 1.0].map(|y| body.hung.exit(vec3(0.0, y, 0.0), -Vec3::Z, 0.2));
    let holder = |at: Vec3| upper.lerp(&lower, 0.6 * smoothstep(1.3, 0.95, at.y));
    let mut piece =
        rounded_box(holder, vec3(0.0, 1.15, -0.135), Mat3::from_diagonal(vec3(0.135, 0.195, 0.07)), 0.55);
    piece.append(
        rounded_box(holder, vec3(0.0, 1.07, -0.2), Mat3::from_diagonal(vec3(0.1, 0.09, 0.026)), 0.45)
            .in_panel(2),
    );
    for side in [1.0, -1.0] {
        let path = [
            (0.06, 1.29, -0.09),
            (0.1, 1.37, -0.04),
            (0.11, 1.39, 0.03),
            (0.11, 1.32, 0.1),
            (0.125, 1.22, 0.14),
            (0.145, 1.13, 0.08),
            (0.14, 1.06, 0.0),
            (0.1, 1.0, -0.07),
        ];
        piece.append(strap(body, &path.map(|(x, y, z)| vec3(side * x, y, z)), 0.036));
    }
    let stuff = Stuff { name: "backpack", color: 0x39404a, fabric: Fabric::Nylon };
    let painted = molded(
        piece,
        stuff,
        |site| u8::from(site.x > 0.0) + 2 * u8::from(site.z > 0.02),
        |cloth| match cloth.panel {
            0 => cloth.zip(cloth.site.z + 0.17),
            STRAP_PANEL => cloth.dye(Vec3::splat(0.6), 1.0),
            _ => cloth.zip(cloth.site.y - 1.11),
        },
    )?;
    Ok(Part::new("backpack", Layer::Outermost, Attachment::Body, vec![painted]))
}

fn shoulder_bag(body: &Body) -> Result<Part> {
    // It rides behind the left hip, where the arm does not swing through it.
    let hip = body.hung.nearest(vec3(0.12, 0.96, -0.08));
    let (center, turn) = (vec3(0.155, 0.9, -0.095), Mat3::from_rotation_y(-0.9));
    let mut piece =
        rounded_box(|_| hip.clone(), center, turn * Mat3::from_diagonal(vec3(0.115, 0.085, 0.032)), 0.35);
    let path = [
        (0.06, 0.97, -0.09),
        (0.0, 1.15, -0.08),
        (-0.08, 1.33, -0.07),
        (-0.105, 1.4, 0.02),
        (-0.08, 1.31, 0.11),
        (0.0, 1.2, 0.16),
        (0.1, 1.07, 0.12),
        (0.155, 1.0, 0.03),
        (0.16, 0.96, -0.04),
    ];
    piece.append(strap(body, &path.map(Vec3::from), 0.022));
    let stuff = Stuff { name: "shoulder_bag", color: 0x5c3b26, fabric: Fabric::Leather };
    let local = |site: Vec3| turn.transpose() * (site - center);
    let painted = molded(
        piece,
        stuff,
        |site| u8::from(local(site).z > 0.0) + 2 * u8::from(site.z > 0.02),
        |cloth| {
            if cloth.panel == 0 {
                cloth.patch(rectangle(local(cloth.site), [0.0, 0.05], [0.105, 0.085]));
            }
        },
    )?;
    Ok(Part::new("shoulder_bag", Layer::Outermost, Attachment::Body, vec![painted]))
}

fn tie(body: &Body) -> Result<Part> {
    let path = [
        vec3(0.0, 1.396, 0.075),
        vec3(0.0, 1.33, 0.1),
        vec3(0.0, 1.2, 0.16),
        vec3(0.0, 1.0, 0.15),
        vec3(0.0, 0.96, 0.15),
    ];
    let width =
        |y: f32| curve(&[(0.96, 0.002), (0.99, 0.066), (1.25, 0.046), (1.362, 0.016), (1.39, 0.026)], y);
    let piece = band(body, &path, width, |y| curve(&[(1.0, 0.016), (1.28, 0.008), (1.37, 0.007)], y));
    let stuff = Stuff { name: "tie", color: 0x6b2630, fabric: Fabric::Nylon };
    let painted = molded(
        piece,
        stuff,
        |_| 0,
        |cloth| {
            cloth.dye(Vec3::splat(1.8), line(from_multiple(cloth.site.y + cloth.site.x, 0.026), 0.004));
            cloth.seam(cloth.site.y - 1.364);
        },
    )?;
    Ok(Part::new("tie", Layer::Tie, Attachment::Body, vec![painted]))
}

fn glasses(body: &Body) -> Result<Part> {
    const FRONT: f32 = 0.1505;
    let bridge = body.skull.nearest(vec3(0.0, EYE.y, FRONT));
    let mut piece = Piece::default();
    for side in [1.0, -1.0] {
        let ear = body.skull.nearest(vec3(side * 0.075, 1.56, 0.055));
        let wire = |path: Vec<Vec3>| {
            let held = |at: Vec3| {
                bridge.lerp(&ear, smoothstep(0.13, 0.06, at.z)).moved_to(at * vec3(side, 1.0, 1.0))
            };
            Piece::tube(&path.into_iter().map(|at| (held(at), 0.0012)).collect::<Vec<_>>(), 4)
        };
        let rim = |step: usize| {
            let round = Vec2::from_angle(TAU * step as f32 / 18.0);
            let at = Vec2::new(0.0325, EYE.y - 0.002)
                + Vec2::new(0.0235, 0.0165) * round.abs().powf(0.65).copysign(round);
            at.extend(FRONT - 3.2 * at.x * at.x)
        };
        piece.append(wire((0..=18).map(rim).collect()));
        piece.append(wire(vec![vec3(0.0, EYE.y + 0.006, FRONT + 0.001), vec3(0.01, EYE.y + 0.004, FRONT)]));
        piece.append(wire(
            [
                (0.055, 1.56, 0.141),
                (0.066, 1.56, 0.134),
                (0.074, 1.559, 0.09),
                (0.0745, 1.557, 0.05),
                (0.07, 1.54, 0.028),
            ]
            .map(Vec3::from)
            .into(),
        ));
    }
    Ok(Part::new(
        "glasses",
        Layer::Outermost,
        Attachment::Head,
        vec![(piece, Finish::plain("glasses", 0x241d1a, 0.35))],
    ))
}

/// It lies in the right palm, where the everyday clips that use a phone close the fingers around it.
fn phone(body: &Body) -> Result<Part> {
    let (wrist, knuckle, thumbward) =
        (vec3(-0.453, 1.016, 0.183), vec3(-0.497, 0.964, 0.26), vec3(0.025, 0.027, 0.055));
    let along = (knuckle - wrist).normalize();
    let across = thumbward.reject_from_normalized(along).normalize();
    let palmward = along.cross(across) * along.cross(across).x.signum();
    let top = (0.8 * along + 0.6 * across + 0.1 * palmward).normalize();
    let side = top.cross(palmward).normalize();
    let palm = body.skin.nearest(wrist + 0.07 * along + 0.02 * palmward);
    let axes = Mat3::from_cols(0.035 * side, 0.073 * top, 0.004 * side.cross(top));
    let mut piece =
        rounded_box(|_| palm.clone(), wrist + 0.105 * along + 0.012 * across + 0.032 * palmward, axes, 0.2);
    let normals = piece.normals();
    for (point, normal) in piece.points.iter_mut().zip(normals) {
        (point.site, point.normal) = (palm.position, Some(normal));
    }
    let finish =
        Finish { unfolded_by: Some(PHONE), ..Finish::plain(PHONE, 0x17181b, 0.25).with_own_normals() };
    Ok(Part::new(PHONE, Layer::Outermost, Attachment::Body, vec![(piece, finish)]))
}
