//! Dress forms: surfaces that lie on a body as cloth would. They are draped on each body afresh and added to the cage,
//! so that clothes which are anchored to them hang from a large belly or bust and do not cling to it.

use crate::asset::mesh::{Influence, JaggedArray};
use crate::asset::rig::Node;
use crate::base::math::{curve, smoothstep};
use crate::formats::ObjFace;
use crate::formats::makehuman::{Anchor, Cage, vertex_normals};
use crate::human::anatomy::{ARMPIT, KNEE_HEIGHT, WAIST_HEIGHT, heading, is_on_arm, on_left};
use crate::human::modelling::{Face, Form, Piece, Point};
use glam::{FloatExt, Vec3};

/// The tops go on below the waist as a tube, in this many rows of this height.
const TUBE_ROWS: usize = 24;
const ROW_HEIGHT: f32 = 0.034;
/// The trunk's convex sections are taken at these many heights, up to this one, in these many directions.
const LEVELS: usize = 68;
const TOP_LEVEL: f32 = 1.34;
const DIRECTIONS: usize = 32;
/// By height, how far cloth draws in for each metre that it falls. It does so below the hips too, to lie on the lap of
/// someone who sits.
const HUNG_TAPER: [(f32, f32); 4] = [(0.74, 0.12), (0.82, 0.0), (0.9, 0.0), (1.0, 0.15)];
const FITTED_TAPER: [(f32, f32); 4] = [(0.78, 0.16), (0.88, 0.0), (0.95, 0.0), (1.05, 0.6)];
const NECK_HEIGHT: f32 = 1.355;
const CLOSE_SMOOTHING: usize = 14;
const TOP_SMOOTHING: usize = 4;

/// A mesh that is draped, with what smoothing it needs.
struct Template {
    piece: Piece,
    polygons: JaggedArray<u32>,
    neighbors: Vec<Vec<u32>>,
    /// Points on the border stay in place, and so do those at the neck, which a collar lies close to.
    is_pinned: Vec<bool>,
}

pub(super) struct Draping {
    /// It is anchored to MakeHuman's tights.
    close: Template,
    /// It is anchored to the close form.
    top: Template,
    /// The close form's first vertex in the cage.
    first: u32,
    /// The close form's edges that are not on an arm.
    trunk_edges: Vec<(u32, u32)>,
    /// The close form's points around the waist.
    waist: Anchor,
}

impl Template {
    fn new(piece: Piece) -> Self {
        let neighbors = piece.neighbors();
        let mut face_counts = vec![0; piece.points.len()];
        piece
            .faces
            .iter()
            .flat_map(|face| &face.corners)
            .for_each(|&corner| face_counts[corner as usize] += 1);
        let is_pinned = |((own, faces), point): ((&Vec<u32>, usize), &Point)| {
            own.len() > faces || point.site.y > NECK_HEIGHT
        };
        let is_pinned = neighbors.iter().zip(face_counts).zip(&piece.points).map(is_pinned).collect();
        Self { polygons: piece.polygons(), neighbors, is_pinned, piece }
    }

    /// Smooths outward only, as a membrane under tension bridges hollows but cannot sink into what holds it up.
    fn stretch(&self, positions: &mut [Vec3], passes: usize) {
        for _ in 0..passes {
            let (normals, before) = (vertex_normals(positions, &self.polygons), positions.to_vec());
            for (point, position) in
                positions.iter_mut().enumerate().filter(|&(point, _)| !self.is_pinned[point])
            {
                let around = &self.neighbors[point];
                let mean =
                    around.iter().map(|&other| before[other as usize]).sum::<Vec3>() / around.len() as f32;
                *position += 0.7 * (mean - *position).dot(normals[point]).max(0.0) * normals[point];
            }
        }
    }
}

impl Draping {
    pub fn new(average: &[Vec3], tights: &[&ObjFace]) -> Self {
        let close = Piece::of_cage(average, tights);
        let first = average.len() as u32;
        let mut top = close.clone();
        top.points
            .iter_mut()
            .zip(first..)
            .for_each(|(point, vertex)| point.anchor = Anchor(vec![(vertex, 1.0)]));
        let mut top = top.keeping(|site| site.y > WAIST_HEIGHT - 0.01 || is_on_arm(site));
        let is_at_waist = |point: &Point| point.site.y < WAIST_HEIGHT + 0.012 && !is_on_arm(point.site);
        let around: Vec<&Anchor> =
            top.points.iter().filter(|point| is_at_waist(point)).map(|point| &point.anchor).collect();
        let waist = Anchor::mix(around.iter().map(|&anchor| (anchor, 1.0 / around.len() as f32)));
        for row in 1..=TUBE_ROWS {
            let lowered = |point: &Point| Point {
                site: point.site.with_y(WAIST_HEIGHT - row as f32 * ROW_HEIGHT),
                ..point.clone()
            };
            top.extrude_border(|point| is_at_waist(point).then(|| lowered(point)));
        }
        let is_of_trunk = |&(a, b): &(u32, u32)| {
            a < b && [a, b].iter().all(|&end| !is_on_arm(close.points[end as usize].site))
        };
        let trunk_edges = close.faces.iter().flat_map(Face::edges).filter(is_of_trunk).collect();
        Self { close: Template::new(close), top: Template::new(top), first, trunk_edges, waist }
    }

    /// A body's vertices, followed by those of its close, hung and fitted forms.
    pub fn extended(&self, body: &[Vec3]) -> Vec<Vec3> {
        let mut close: Vec<Vec3> =
            self.close.piece.points.iter().map(|point| point.anchor.of(body)).collect();
        self.close.stretch(&mut close, CLOSE_SMOOTHING);
        let mut all = [body, &close].concat();
        let waist = self.waist.of(&all);
        let scale = waist.y / WAIST_HEIGHT;
        // A short-legged body has a high chest for its waist, so the sections go up to its own shoulders.
        let below_top =
            self.close.piece.points.iter().zip(&close).filter(|(point, _)| point.site.y < TOP_LEVEL);
        let step = below_top.map(|(_, position)| position.y).fold(0.0, f32::max) / (LEVELS - 1) as f32;
        let directions: [Vec3; DIRECTIONS] =
            std::array::from_fn(|index| heading(360.0 * index as f32 / DIRECTIONS as f32));
        let sections = self.sections(&close, &directions, step);
        for taper in [HUNG_TAPER, FITTED_TAPER] {
            let mut hull = sections.clone();
            for level in (1..LEVELS).rev() {
                let drawn_in = step * curve(&taper, level as f32 * step / scale);
                hull[level - 1] =
                    std::array::from_fn(|side| hull[level - 1][side].max(hull[level][side] - drawn_in));
            }
            let hang = |point: &Point| {
                let mut position = point.anchor.of(&all);
                if is_in_tube(point.site) {
                    position.y = scale * point.site.y;
                }
                let level = (position.y / step).clamp(0.0, LEVELS as f32 - 1.001);
                let center = waist.with_y(position.y);
                let outward = (position - center).normalize_or(Vec3::Z);
                let reach = |(side, direction): (usize, &Vec3)| {
                    let support =
                        hull[level as usize][side].lerp(hull[level as usize + 1][side], level.fract());
                    (direction.dot(outward) > 0.1)
                        .then(|| (support - direction.dot(center)) / direction.dot(outward))
                };
                let radius = directions.iter().enumerate().filter_map(reach).fold(f32::MAX, f32::min);
                let gap = radius - position.distance(center);
                position
                    + if is_in_tube(point.site) { gap } else { hanging_share(point.site) * gap.max(0.0) }
                        * outward
            };
            let mut top: Vec<Vec3> = self.top.piece.points.iter().map(hang).collect();
            self.top.stretch(&mut top, TOP_SMOOTHING);
            all.extend(top);
        }
        all
    }

    /// For each level, how far the trunk and legs reach in each direction.
    fn sections(&self, close: &[Vec3], directions: &[Vec3; DIRECTIONS], step: f32) -> Vec<[f32; DIRECTIONS]> {
        let mut sections = vec![[-1.0f32; DIRECTIONS]; LEVELS];
        for &(a, b) in &self.trunk_edges {
            let [a, b] = [a, b].map(|end| close[end as usize]);
            let levels =
                (a.y.min(b.y) / step).ceil() as usize..=((a.y.max(b.y) / step) as usize).min(LEVELS - 1);
            for level in levels.filter(|_| a.y != b.y) {
                let crossing = a.lerp(b, (level as f32 * step - a.y) / (b.y - a.y));
                sections[level]
                    .iter_mut()
                    .zip(directions)
                    .for_each(|(reach, direction)| *reach = reach.max(direction.dot(crossing)));
            }
        }
        sections
    }

    /// The close, hung and fitted forms on the average body.
    pub fn forms(&self, cage: &[Vec3]) -> [Piece; 3] {
        let mut next = self.first;
        [&self.close, &self.top, &self.top].map(|template| {
            let first = next;
            next += template.piece.points.len() as u32;
            Piece {
                points: (first..next).map(|vertex| Point::on_vertex(cage, vertex)).collect(),
                faces: template.piece.faces.clone(),
            }
        })
    }

    /// The tube follows whichever leg is under it, so that a stride does not push a knee through it.
    pub fn add_influences(&self, cage: &mut Cage, skeleton: &[Node]) {
        let of_close: Vec<_> =
            self.close.piece.points.iter().map(|point| cage.influences_at(&point.anchor)).collect();
        cage.influences.extend(of_close);
        let [close, hung, _] = self.forms(&cage.positions);
        let close = Form::new(close.keeping(|site| !is_on_arm(site)));
        let joint = |name: &str| skeleton.iter().position(|node| node.name == name).unwrap_or(0) as u32;
        let influences = |(template, draped): (&Point, &Point)| {
            let site = draped.site;
            if !is_in_tube(template.site) {
                return cage.influences_at(&template.anchor);
            }
            let (free, left, calf) = (
                smoothstep(0.88, 0.74, site.y),
                smoothstep(-0.115, 0.115, site.x),
                smoothstep(KNEE_HEIGHT + 0.04, KNEE_HEIGHT - 0.1, site.y),
            );
            let legs = [
                ("thigh_l", left * (1.0 - calf)),
                ("thigh_r", (1.0 - left) * (1.0 - calf)),
                ("calf_l", left * calf),
                ("calf_r", (1.0 - left) * calf),
            ];
            let near = cage.influences_at(&close.nearest(site).anchor).into_iter();
            near.map(|one| Influence { weight: (1.0 - free) * one.weight, ..one })
                .chain(legs.map(|(name, weight)| Influence { joint: joint(name), weight: free * weight }))
                .collect()
        };
        let of_top: Vec<Vec<Influence>> =
            self.top.piece.points.iter().zip(&hung.points).map(influences).collect();
        cage.influences.extend([of_top.clone(), of_top].concat());
    }
}

fn is_in_tube(site: Vec3) -> bool {
    site.y < WAIST_HEIGHT - ROW_HEIGHT / 2.0 && !is_on_arm(site)
}

/// Cloth rests on the shoulders and is held in at the armpits, and hangs freely elsewhere on the trunk.
fn hanging_share(site: Vec3) -> f32 {
    f32::from(!is_on_arm(site))
        * smoothstep(1.32, 1.25, site.y)
        * smoothstep(0.04, 0.12, on_left(site).distance(ARMPIT))
}
