//! Teeth, gums and the tongue.

use super::eyes::Frame;
use crate::base::math::{curve, smoothstep};
use crate::human::body::Body;
use crate::human::modelling::{Attachment, Finish, Layer, Part, Piece, Point, srgb};
use glam::{Vec3, vec3};

/// The widths of the teeth of one side in millimetres, from the middle.
const UPPER_WIDTHS: [f32; 6] = [8.4, 6.6, 7.4, 7.0, 7.0, 10.0];
const LOWER_WIDTHS: [f32; 6] = [5.4, 5.8, 6.8, 7.0, 7.2, 11.0];
const ENAMEL: u32 = 0xe6dcc6;
const GUM: u32 = 0xb85f62;

pub(super) fn teeth(body: &Body) -> Part {
    let mut piece = arch(&Frame::of(body, "helper-upper-teeth"), UPPER_WIDTHS, vec3(0.0, 1.4868, 0.138), 1.0);
    piece.append(arch(&Frame::of(body, "helper-lower-teeth"), LOWER_WIDTHS, vec3(0.0, 1.4875, 0.1355), -1.0));
    let mut tongue = body.helper("helper-tongue");
    tongue.points.iter_mut().for_each(|point| point.color = srgb(GUM) * light_at(point.position));
    piece.append(tongue);
    Part::new(
        "teeth",
        Layer::Outermost,
        Attachment::Face,
        vec![(piece, Finish::plain("teeth", 0xffffff, 0.3))],
    )
}

/// Little light reaches the back of the mouth.
fn light_at(position: Vec3) -> f32 {
    0.08 + 0.72 * smoothstep(0.1, 0.14, position.z)
}

/// `tip` is the biting edge between the front teeth, and the roots lie toward `up` along Y.
fn arch(frame: &Frame, widths: [f32; 6], tip: Vec3, up: f32) -> Piece {
    let mut whole = Piece::default();
    for side in [1.0, -1.0] {
        let (mut at, mut travelled) = (tip, 0.0);
        let mut columns: Vec<Vec<Point>> = Vec::new();
        for (step, gap) in widths
            .into_iter()
            .flat_map(|width| [(0.14 * width, 1.0), (0.72 * width, 0.0), (0.14 * width, 0.0)])
        {
            let (sine, cosine) =
                curve(&[(0.0, 0.0), (14.0, 0.6), (24.0, 1.1), (45.0, 1.35)], travelled).sin_cos();
            let (outward, enamel) = (vec3(side * sine, 0.0, cosine), srgb(ENAMEL) * (1.0 - 0.6 * gap));
            // These are a height and a distance outward in millimetres, from behind the tooth to the top of its gum.
            let profile = [
                (2.0, -4.0, enamel),
                (0.7 * gap, -0.8 * gap, enamel),
                (8.5 - 2.5 * gap, 0.3 - gap, enamel),
                (9.2 - 2.5 * gap, 0.3, srgb(GUM)),
                (17.0, -1.0, srgb(GUM)),
            ];
            let point = |(height, out, color): (f32, f32, Vec3)| Point {
                color: color * light_at(at),
                ..frame.point(at + 0.001 * (up * height * Vec3::Y + out * outward))
            };
            columns.push(profile.map(point).into());
            at += 0.001 * step * vec3(side * cosine, 0.0, -sine);
            travelled += step;
        }
        whole.append(Piece::grid(columns, false).facing(|point| point.position - tip.with_z(0.1)));
    }
    whole
}
