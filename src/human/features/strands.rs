//! Guide strands, which grow along a comb's direction over the head and fall under gravity, and the cards on them.

use crate::base::math::smoothstep;
use crate::base::random::Random;
use crate::human::anatomy::HEAD_CENTER;
use crate::human::body::Body;
use crate::human::modelling::{Piece, Point};
use glam::{Vec3, vec3};

const STEP: f32 = 0.004;
/// Long hair keeps this far from the shoulders, to lie over a coat.
const OVER_CLOTHES: f32 = 0.016;

/// Evenly spaced points from the root to the tip, each with the normal of the hair's whole volume.
pub(super) type Strand = Vec<Point>;

pub(super) struct Growth<'a> {
    pub comb: &'a dyn Fn(Vec3) -> Vec3,
    /// The distance from the skull, by the site and the length grown so far.
    pub lift: &'a dyn Fn(Vec3, f32) -> f32,
    pub length: f32,
    /// It ends early at this height.
    pub lowest: f32,
    /// Whether it falls free below the widest part of the head. Otherwise it follows the skull.
    pub falls: bool,
}

impl Growth<'_> {
    pub fn strand(&self, body: &Body, root: Vec3, points: usize) -> Strand {
        let mut on_head = body.skull.nearest(root);
        let mut path = vec![on_head.lifted((self.lift)(on_head.site, 0.0))];
        let mut position = path[0].position;
        while path.len() < 3 || (path.len() as f32 * STEP < self.length && position.y > self.lowest) {
            let is_held = !self.falls || position.y > HEAD_CENTER.y - 0.01;
            let comb = (self.comb)(position);
            position += STEP
                * if is_held { comb.reject_from_normalized(on_head.outward()) } else { comb }
                    .normalize_or(-Vec3::Y);
            let near = body.skull.nearest(position);
            let short = (self.lift)(near.site, path.len() as f32 * STEP)
                - (position - near.position).dot(near.outward());
            if is_held || short > 0.0 {
                position += short * near.outward();
            }
            if is_held {
                on_head = near;
            }
            let mut point = on_head.moved_to(position);
            if !is_held {
                let on_shoulder = body.hung.nearest(position);
                let short = OVER_CLOTHES * smoothstep(1.47, 1.41, position.y)
                    - (position - on_shoulder.position).dot(on_shoulder.outward());
                position += short.max(0.0) * on_shoulder.outward();
                let normal = (position - HEAD_CENTER).with_y(0.015).normalize();
                point = Point {
                    position,
                    site: position,
                    normal: Some(normal),
                    ..on_head.lerp(&on_shoulder, smoothstep(1.52, 1.36, position.y))
                };
            }
            path.push(point);
        }
        resampled(&path, points)
    }
}

pub(super) fn resampled(path: &[Point], count: usize) -> Strand {
    let at = |index: usize| {
        let along =
            (index as f32 / (count - 1) as f32 * (path.len() - 1) as f32).min(path.len() as f32 - 1.001);
        path[along as usize].lerp(&path[along as usize + 1], along.fract())
    };
    (0..count).map(at).collect()
}

/// About `count` points for the whole head, spread evenly on a spiral, of which those that are wanted are kept.
pub(super) fn roots(body: &Body, count: usize, is_wanted: impl Fn(Vec3) -> bool) -> Vec<Vec3> {
    let root = |index: usize| {
        let y = 1.0 - 2.0 * (index as f32 + 0.5) / count as f32;
        let (x, z) = (2.399_963 * index as f32).sin_cos();
        let direction = ((1.0 - y * y).sqrt() * vec3(x, 0.0, z)).with_y(y);
        body.skull.exit(HEAD_CENTER, direction, 0.16).site
    };
    (0..count).map(root).filter(|&site| is_wanted(site)).collect()
}

/// A strip along a strand. Each gets a shade and a twist of its own, and is darker at its root.
pub(super) fn card(strand: &Strand, width: f32, random: &mut Random) -> Piece {
    let (shade, twist) = (0.72 + 0.28 * random.unit(), 0.5 * random.spread());
    let row = |(index, point): (usize, &Point)| {
        let along =
            strand[(index + 1).min(strand.len() - 1)].position - strand[index.saturating_sub(1)].position;
        let flat = point.outward().cross(along).normalize_or(Vec3::X);
        let fraction = index as f32 / (strand.len() - 1) as f32;
        let across = flat + twist * fraction.sqrt() * point.outward();
        let edge = |side: f32| Point {
            normal: Some((point.outward() + (0.25 * side - 0.5 * twist) * flat).normalize()),
            ..point
                .moved_to(point.position + 0.5 * side * width * across)
                .shaded(shade * (0.8 + 0.2 * fraction))
        };
        vec![edge(-1.0), edge(1.0)]
    };
    Piece::grid(strand.iter().enumerate().map(row).collect(), false).facing(Point::outward)
}

/// Gives a grid whose rows are strands, or rings along one, the dense middle of a card's texture, over and over.
pub(super) fn with_card_uvs(mut piece: Piece, along: impl Fn(glam::Vec2) -> [f32; 2]) -> Piece {
    for uv in piece.faces.iter_mut().flat_map(|face| &mut face.uvs) {
        let [turns, length] = along(*uv);
        *uv = glam::Vec2::new(0.3 + 0.4 * (turns.rem_euclid(2.0) - 1.0).abs(), length);
    }
    piece
}
