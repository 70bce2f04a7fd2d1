//! Eyeballs. The iris is sunk into the ball for depth, and is shaded as the cornea over it for a highlight. So nothing
//! is transparent, and a crowd need not be sorted.

use crate::Result;
use crate::base::math::smoothstep;
use crate::formats::makehuman::Anchor;
use crate::human::body::Body;
use crate::human::modelling::{Attachment, Finish, Layer, Paint, Part, Piece, Point, noise, paint_square};
use glam::{Mat3, Vec2, Vec3, vec3};

const SIDES: usize = 18;
const BALL_RADIUS: f32 = 0.0146;
const IRIS_RADIUS: f32 = 0.0062;
const CORNEA_RADIUS: f32 = 0.0085;
const IRIS_DEPTH: f32 = 0.0012;
/// This is a fraction of the iris's radius.
const PUPIL: f32 = 0.34;

/// Anchors points so that they turn and stretch with a helper mesh as a whole.
pub(super) struct Frame {
    pub center: Vec3,
    middle: Anchor,
    /// The helper's extent along each axis, and the inverse of those three vectors.
    spans: [Anchor; 3],
    spans_from_model: Mat3,
}

impl Frame {
    pub fn of(body: &Body, helper: &str) -> Self {
        let points = body.helper(helper).points;
        let middle = Anchor::mix(points.iter().map(|point| (&point.anchor, 1.0 / points.len() as f32)));
        let center = middle.of(&body.cage.positions);
        let span = |axis: usize| {
            let total: f32 = points.iter().map(|point| (point.position - center)[axis].abs()).sum();
            Anchor::mix(points.iter().map(|point| (&point.anchor, (point.position - center)[axis] / total)))
        };
        let spans = [0, 1, 2].map(span);
        let [x, y, z] = spans.each_ref().map(|span| span.of(&body.cage.positions));
        Self { center, middle, spans, spans_from_model: Mat3::from_cols(x, y, z).inverse() }
    }

    pub fn point(&self, position: Vec3) -> Point {
        let shares = self.spans_from_model * (position - self.center);
        Point::new(
            position,
            Anchor::mix(self.spans.iter().zip(shares.to_array()).chain([(&self.middle, 1.0)])),
        )
    }
}

pub(super) fn eyes(body: &Body) -> Result<Part> {
    let (mut whites, mut irises) = (Piece::default(), Piece::default());
    for helper in ["helper-l-eye", "helper-r-eye"] {
        let frame = Frame::of(body, helper);
        let around =
            || (0..SIDES).map(|side| Vec2::from_angle(std::f32::consts::TAU * side as f32 / SIDES as f32));
        // The upper lid and its lashes shade the ball.
        let lit = |point: Point| {
            let light = 1.0 - 0.7 * smoothstep(-0.001, 0.006, point.position.y - frame.center.y);
            point.shaded(light)
        };
        let limbus = (IRIS_RADIUS / BALL_RADIUS).asin();
        let white_ring = |(angle, color): (f32, Vec3)| {
            let point = |direction: Vec2| {
                let normal = (angle.sin() * direction).extend(angle.cos());
                lit(Point { normal: Some(normal), color, ..frame.point(frame.center + BALL_RADIUS * normal) })
            };
            around().map(point).collect()
        };
        let rings = [
            (limbus, Vec3::splat(0.3)),
            (limbus + 0.06, Vec3::splat(0.95)),
            (0.72, vec3(1.0, 0.96, 0.94)),
            (1.05, vec3(0.8, 0.6, 0.56)),
            (1.5, vec3(0.6, 0.3, 0.28)),
            (2.0, vec3(0.4, 0.15, 0.15)),
        ];
        whites.append(Piece::grid(rings.map(white_ring).into(), true));
        let iris_ring = |fraction: f32| {
            let point = |direction: Vec2| {
                let across = fraction * IRIS_RADIUS * direction;
                let normal =
                    across.extend((CORNEA_RADIUS.powi(2) - across.length_squared()).sqrt()) / CORNEA_RADIUS;
                let z = BALL_RADIUS * limbus.cos() - IRIS_DEPTH * (1.0 - fraction.powi(4));
                lit(Point { normal: Some(normal), ..frame.point(frame.center + across.extend(z)) })
            };
            around().map(point).collect()
        };
        let mut iris = Piece::grid([0.01, 0.5, 0.85, 1.0].map(iris_ring).into(), true);
        for face in &mut iris.faces {
            let uv = |&corner: &u32| {
                0.5 + 0.49 * (iris.points[corner as usize].position - frame.center).truncate() / IRIS_RADIUS
            };
            face.uvs = face.corners.iter().map(uv).collect();
        }
        irises.append(iris);
    }
    let iris = paint_square(Finish::plain("eyes", 0x523c29, 0.08).with_own_normals(), (128, 1.0), |uv| {
        let (direction, radius) = ((uv - 0.5) / 0.49).normalize_and_length();
        let fibres = 1.0
            + 0.9 * noise((11.0 * direction).extend(1.5 * radius))
            + 0.5 * noise((4.0 * direction).extend(5.0 * radius));
        let color = vec3(1.15, 0.95, 0.7).lerp(Vec3::ONE, smoothstep(0.45, 0.65, radius)) * fibres;
        let open =
            smoothstep(PUPIL - 0.03, PUPIL + 0.04, radius) * (1.0 - 0.8 * smoothstep(0.78, 0.98, radius));
        Paint { color: color * (0.01 + open), ..Paint::PLAIN }
    })?;
    let pieces =
        vec![(irises, iris), (whites, Finish::plain("eye_whites", 0xc9c0b9, 0.12).with_own_normals())];
    Ok(Part::new("eyes", Layer::Outermost, Attachment::Face, pieces))
}
