//! The hairstyles, from straight to coiled. Each is a scalp with cards or locks over it.

use super::hair_textures::Cards;
use super::scalp::{Grain, inside_hairline, painted, shell};
use super::strands::{Growth, Strand, card, roots, with_card_uvs};
use crate::Result;
use crate::base::math::smoothstep;
use crate::base::random::Random;
use crate::human::anatomy::{HEAD_CENTER, azimuth, heading};
use crate::human::body::Body;
use crate::human::modelling::{Attachment, Finish, Layer, Part, Piece, Point, noise};
use glam::{FloatExt, Vec3, vec3};
use rayon::prelude::*;
use std::f32::consts::{PI, TAU};

type Pieces = Vec<(Piece, Finish)>;
type Style = fn(&Body, &Cards) -> Result<Pieces>;

const SCALP_GRID: [usize; 2] = [11, 32];
const CROWN: Vec3 = vec3(0.0, 1.648, -0.005);

pub(super) fn all(body: &Body, cards: &Cards) -> Result<Vec<Part>> {
    let styles: [(&str, Style); 11] = [
        ("short_hair", |body, cards| short(body, &cards.straight, inside_hairline, [0.02, 0.05], 0.011)),
        ("cropped_hair", |body, _| {
            Ok(vec![painted(
                shell(body, SCALP_GRID, inside_hairline, |_| 0.003),
                Grain::Coiled,
                inside_hairline,
            )?])
        }),
        ("receding_hair", |body, cards| short(body, &cards.straight, inside_fringe, [0.02, 0.03], 0.004)),
        ("curly_hair", |body, cards| curls(body, cards, 0.014, 0.04)),
        ("afro", |body, cards| curls(body, cards, 0.042, 0.024)),
        ("bob", |body, cards| long(body, &cards.straight, 1.455, 0.0, 0.018)),
        ("long_hair", |body, cards| long(body, &cards.straight, 1.29, 0.0, 0.0)),
        ("wavy_hair", |body, cards| long(body, &cards.curly, 1.4, 0.008, -0.015)),
        ("ponytail", ponytail),
        ("bun", bun),
        ("locs", locs),
    ];
    let part = |(name, style): (&'static str, Style)| {
        Ok(Part::new(name, Layer::Hair, Attachment::Head, style(body, cards)?))
    };
    styles.into_par_iter().map(part).collect()
}

/// The hair that is left around a bald crown.
fn inside_fringe(site: Vec3) -> f32 {
    inside_hairline(site).min(
        0.4 * (1.6 - site.y + 0.025 * smoothstep(60.0, 110.0, azimuth(site))
            - 0.012 * smoothstep(140.0, 180.0, azimuth(site))),
    )
}

fn on_top(site: Vec3) -> f32 {
    smoothstep(1.57, 1.635, site.y)
}

/// `lengths` are those at the sides and on top.
fn short(
    body: &Body,
    finish: &Finish,
    inside: fn(Vec3) -> f32,
    lengths: [f32; 2],
    volume: f32,
) -> Result<Pieces> {
    let thickness = |site: Vec3| 0.003 + 0.6 * volume * on_top(site);
    let (mut cards, mut random) = (Piece::default(), Random::new(1));
    for root in roots(body, 620, |site| inside(site) > 0.004) {
        let wander = 0.2 * vec3(random.spread(), 0.0, random.spread());
        // The top is swept to one side from a parting, and the front is swept up off the forehead.
        let comb = |at: Vec3| {
            let swept =
                vec3(if root.x > 0.04 { 0.6 } else { -1.0 }, 0.0, -0.55 * smoothstep(0.06, 0.12, at.z) + 0.2);
            let fallen = (at - CROWN).normalize_or_zero() - vec3(0.0, 0.8, 0.7 * smoothstep(0.0, 0.06, at.z));
            fallen.lerp(swept, on_top(at) * smoothstep(0.0, 0.04, at.z)) + wander
        };
        let (length, rise) = (
            lengths[0].lerp(lengths[1], on_top(root)),
            volume * (0.25 + 0.75 * on_top(root)) * (0.15 + 0.45 * random.unit()),
        );
        let lift = |site: Vec3, grown: f32| {
            0.002
                + thickness(site) * smoothstep(0.0, 0.028, inside(site))
                + rise * smoothstep(0.0, 0.6 * length, grown)
        };
        let strand =
            Growth { comb: &comb, lift: &lift, length, lowest: 0.0, falls: false }.strand(body, root, 3);
        if strand.iter().all(|point| inside(point.site) > -0.006) {
            cards.append(card(&strand, 0.022, &mut random));
        }
    }
    Ok(vec![
        painted(shell(body, SCALP_GRID, inside, thickness), Grain::Combed(CROWN), inside)?,
        (cards, finish.clone()),
    ])
}

/// A round mass of this depth, with tufts of this length in all directions over it.
fn curls(body: &Body, cards: &Cards, depth: f32, length: f32) -> Result<Pieces> {
    let thickness =
        |site: Vec3| depth * (0.45 + 0.55 * smoothstep(1.5, 1.62, site.y)) * (1.0 + 0.3 * noise(45.0 * site));
    let (mut tufts, mut random) = (Piece::default(), Random::new(2));
    for root in roots(body, 760, |site| inside_hairline(site) > 0.012) {
        let on_skull = body.skull.nearest(root);
        let base = on_skull.lifted(thickness(root) * smoothstep(-0.002, 0.028, inside_hairline(root)));
        let along = vec3(random.spread(), random.spread(), random.spread())
            .reject_from_normalized(base.outward())
            .normalize_or_zero();
        let point = |(fraction, rise): (f32, f32)| {
            base.moved_to(base.position + length * (fraction * along + rise * base.outward()))
        };
        tufts.append(card(
            &[(-0.4, 0.0), (0.5, 0.12 + 0.2 * random.unit())].map(point).into(),
            0.7 * length,
            &mut random,
        ));
    }
    Ok(vec![
        painted(shell(body, [14, 36], inside_hairline, thickness), Grain::Coiled, inside_hairline)?,
        (tufts, cards.curly.clone()),
    ])
}

/// Hair falls away from a parting at `parting` along X, and clears the face. It then goes behind the shoulders, or if it
/// `is_free`, down whichever side of them it is nearer.
fn falling(at: Vec3, side: f32, parting: f32, is_free: bool) -> Vec3 {
    let from_parting = (at - vec3(parting, at.y, at.z.max(CROWN.z))) + 0.002 * side * Vec3::X;
    let over_head = from_parting.normalize_or_zero() - vec3(0.0, 0.3, 0.42 * smoothstep(0.09, 0.125, at.z));
    let near_shoulder = smoothstep(1.5, 1.44, at.y);
    let forward = if is_free && at.z > 0.04 {
        0.7 * near_shoulder * smoothstep(0.11, 0.08, at.z)
    } else {
        0.06 - smoothstep(-0.04, 0.02, at.z) * (0.1 + 0.8 * near_shoulder)
    };
    vec3(-(0.8 + 3.0 * near_shoulder) * at.x, -1.0, forward).lerp(over_head, smoothstep(1.575, 1.63, at.y))
}

fn lift_over_ears(site: Vec3, grown: f32) -> f32 {
    0.0025 + 0.006 * smoothstep(0.0, 0.03, grown) + 0.007 * smoothstep(1.61, 1.555, site.y)
}

/// It ends at the height `lowest`, and waves by this amplitude.
fn long(body: &Body, finish: &Finish, lowest: f32, wave: f32, parting: f32) -> Result<Pieces> {
    let waved = |mut strand: Strand, phase: f32| {
        for point in &mut strand {
            let (angle, amplitude) =
                (75.0 * point.position.y + phase, wave * smoothstep(1.62, 1.54, point.position.y));
            point.position += amplitude
                * ((1.0 + angle.sin()) * point.outward() + angle.cos() * point.outward().cross(Vec3::Y));
            point.normal = Some((point.outward() - 40.0 * amplitude * angle.cos() * Vec3::Y).normalize());
        }
        strand
    };
    let grow = |root: Vec3, side: f32, (rise, lowest): (f32, f32)| {
        let lift = |site: Vec3, grown: f32| lift_over_ears(site, grown) + rise * smoothstep(0.0, 0.05, grown);
        Growth {
            comb: &|at| falling(at, side, parting, rise > 0.0),
            lift: &lift,
            length: 0.6,
            lowest,
            falls: true,
        }
        .strand(body, root, 13)
    };
    // One sheet under the cards keeps the hair whole at a distance, where they are simplified away.
    let guide = |step: i32| {
        let (side, back) = ((step as f32 + 0.5).signum(), (step as f32 + 0.5).abs());
        let around = heading(180.0 - side * (15.0 * back).min(90.0));
        let root = vec3(parting, 1.66, CROWN.z + 0.0165 * (back - 6.0).max(0.0)) + 0.004 * around;
        waved(grow(root, side, (0.0, lowest)), 0.0).into_iter().map(|point| point.shaded(0.7)).collect()
    };
    let sheet = Piece::grid((-14..14).map(guide).collect(), false).facing(Point::outward);
    let mut hair = with_card_uvs(sheet, |uv| [27.0 * uv.y, 0.15 + 0.75 * uv.x * uv.x]);
    let mut random = Random::new(3);
    let at_parting =
        (0..18).map(|step| vec3(parting + 0.002 * (-1f32).powi(step), 1.66, 0.15 - 0.008 * step as f32));
    for root in at_parting.chain(roots(body, 125, |site| inside_hairline(site) > 0.004 && site.y > 1.585)) {
        let strand = grow(
            root,
            (root.x - parting).signum(),
            (0.001 + 0.004 * random.unit(), lowest + 0.025 * random.spread()),
        );
        hair.append(card(&waved(strand, 1.5 * random.spread()), 0.032, &mut random));
    }
    let scalp = shell(body, SCALP_GRID, inside_hairline, |_| 0.001);
    Ok(vec![
        painted(scalp, Grain::Combed(vec3(parting, 1.66, 0.07)), inside_hairline)?,
        (hair, finish.clone()),
    ])
}

/// Hair that is drawn back to a tie, with some loose cards over it.
fn tied_back(body: &Body, tie: &Point) -> Result<((Piece, Finish), Piece)> {
    let (mut cards, mut random) = (Piece::default(), Random::new(4));
    for root in roots(body, 420, |site| (0.002..0.016).contains(&inside_hairline(site))) {
        let rise = 0.001 + 0.003 * random.unit();
        let lift = |site: Vec3, _| 0.002 + (0.004 + rise) * smoothstep(0.0, 0.035, inside_hairline(site));
        let growth = Growth {
            comb: &|at| tie.position - at,
            lift: &lift,
            length: 1.05 * root.distance(tie.position),
            lowest: 0.0,
            falls: false,
        };
        let strand = growth.strand(body, root, 7);
        if strand.iter().all(|point| inside_hairline(point.site) > 0.0) {
            cards.append(card(&strand, 0.024, &mut random));
        }
    }
    Ok((
        painted(
            shell(body, SCALP_GRID, inside_hairline, |_| 0.005),
            Grain::Combed(tie.position),
            inside_hairline,
        )?,
        cards,
    ))
}

/// A tube of hair along offsets from a point, each with its radius, and cards around it.
fn bunch(tie: &Point, path: &[(Vec3, f32)], reach: f32, twist: f32) -> Piece {
    const SIDES: usize = 10;
    let path: Vec<(Point, f32)> = path
        .iter()
        .map(|&(offset, radius)| {
            (Point { site: tie.position + offset, ..tie.moved_to(tie.position + offset) }, radius)
        })
        .collect();
    let mut tube = Piece::tube(&path, SIDES as u32);
    let normals = tube.normals();
    tube.points.iter_mut().zip(normals).for_each(|(point, normal)| point.normal = Some(normal));
    let (mut cards, mut random) = (Piece::default(), Random::new(5));
    for side in 0..SIDES {
        let rise = 0.002 + 0.004 * random.unit();
        let on_ring = |ring: usize| {
            tube.points[ring * SIDES + (side + (twist * ring as f32) as usize) % SIDES].lifted(rise)
        };
        cards.append(card(&(0..path.len()).map(on_ring).collect(), 0.022, &mut random));
    }
    tube.points.iter_mut().for_each(|point| point.color *= 0.75);
    cards.append(with_card_uvs(tube, |uv| [SIDES as f32 * uv.x, 0.15 + reach * uv.y]));
    cards
}

fn ponytail(body: &Body, cards: &Cards) -> Result<Pieces> {
    let tie = body.skull.nearest(vec3(0.0, 1.58, -0.06));
    let (scalp, mut hair) = tied_back(body, &tie)?;
    let path = [
        (0.005, 0.0, 0.018),
        (-0.014, 0.002, 0.011),
        (-0.034, -0.006, 0.018),
        (-0.048, -0.04, 0.023),
        (-0.048, -0.09, 0.023),
        (-0.046, -0.14, 0.018),
        (-0.054, -0.2, 0.008),
    ];
    hair.append(bunch(&tie, &path.map(|(z, y, radius)| (vec3(0.0, y, z), radius)), 0.75, 0.0));
    Ok(vec![scalp, (hair, cards.straight.clone())])
}

fn bun(body: &Body, cards: &Cards) -> Result<Pieces> {
    let tie = body.skull.nearest(vec3(0.0, 1.625, -0.05));
    let (scalp, mut hair) = tied_back(body, &tie)?;
    let ring = |step: i32| {
        let (sine, cosine) = (PI * (0.2 + 0.8 * step as f32 / 6.0)).sin_cos();
        ((0.02 - 0.026 * cosine) * tie.outward(), 0.001 + 0.034 * sine)
    };
    hair.append(bunch(&tie, &(0..=6).map(ring).collect::<Vec<_>>(), 0.4, 1.0));
    Ok(vec![scalp, (hair, cards.straight.clone())])
}

fn locs(body: &Body, cards: &Cards) -> Result<Pieces> {
    let (mut hair, mut random) = (Piece::default(), Random::new(6));
    for root in roots(body, 125, |site| inside_hairline(site) > 0.004) {
        let (rise, shade) =
            (0.012 * smoothstep(1.52, 1.66, root.y) * random.unit(), 0.6 + 0.4 * random.unit());
        let lift = |site: Vec3, grown: f32| lift_over_ears(site, grown) + rise * smoothstep(0.0, 0.05, grown);
        let lowest = 1.41 + 0.04 * random.spread();
        let growth = Growth {
            comb: &|at| falling(at, root.x.signum(), 0.0, true),
            lift: &lift,
            length: 0.4,
            lowest,
            falls: true,
        };
        let ring = |(index, point): (usize, Point)| {
            let sway = 0.003
                * (TAU * random.unit()).sin()
                * (point.position - HEAD_CENTER).cross(Vec3::Y).normalize_or_zero();
            (point.moved_to(point.position + sway).shaded(shade), if index == 8 { 0.003 } else { 0.0072 })
        };
        let path: Vec<_> = growth.strand(body, root, 9).into_iter().enumerate().map(ring).collect();
        hair.append(with_card_uvs(Piece::tube(&path, 4), |uv| {
            [8.0 * uv.y, 0.15 + 0.4 * (2.0 * uv.x - 1.0).abs()]
        }));
    }
    let scalp = shell(body, SCALP_GRID, inside_hairline, |_| 0.004);
    Ok(vec![painted(scalp, Grain::Coiled, inside_hairline)?, (hair, cards.curly.clone())])
}
