//! The lines of an old face, as narrow strips on the skin that have no width in youth.

use crate::human::body::{Body, WRINKLES};
use crate::human::modelling::{Finish, Piece, Point, noise};
use glam::{Vec2, Vec3, vec2, vec3};

/// Each line of the left side has three points as seen from the front, and its width in millimetres.
const LINES: [([Vec2; 3], f32); 14] = [
    ([vec2(-0.004, 1.589), vec2(0.025, 1.593), vec2(0.048, 1.587)], 1.5),
    ([vec2(-0.004, 1.598), vec2(0.024, 1.602), vec2(0.048, 1.596)], 1.5),
    ([vec2(-0.004, 1.608), vec2(0.02, 1.611), vec2(0.042, 1.606)], 1.2),
    ([vec2(0.007, 1.583), vec2(0.0045, 1.574), vec2(0.005, 1.564)], 1.3),
    ([vec2(0.045, 1.556), vec2(0.051, 1.557), vec2(0.057, 1.56)], 0.9),
    ([vec2(0.045, 1.552), vec2(0.052, 1.551), vec2(0.059, 1.55)], 0.9),
    ([vec2(0.044, 1.548), vec2(0.051, 1.545), vec2(0.057, 1.54)], 0.9),
    ([vec2(0.017, 1.547), vec2(0.03, 1.5405), vec2(0.044, 1.545)], 1.0),
    ([vec2(0.014, 1.546), vec2(0.027, 1.533), vec2(0.045, 1.536)], 1.8),
    ([vec2(0.017, 1.522), vec2(0.03, 1.507), vec2(0.034, 1.482)], 2.4),
    ([vec2(0.04, 1.51), vec2(0.044, 1.494), vec2(0.04, 1.475)], 1.3),
    ([vec2(0.025, 1.486), vec2(0.028, 1.474), vec2(0.027, 1.459)], 1.7),
    ([vec2(-0.004, 1.469), vec2(0.008, 1.469), vec2(0.018, 1.464)], 1.3),
    ([vec2(0.012, 1.503), vec2(0.0125, 1.5), vec2(0.013, 1.496)], 0.7),
];
const STEP: f32 = 0.004;
const LIFT: f32 = 0.0003;
const DEEPEST_TINT: Vec3 = vec3(0.7, 0.62, 0.6);

pub(super) fn wrinkles(body: &Body, skin: &Piece, finish: &Finish) -> (Piece, Finish) {
    let mut uvs = vec![Vec3::ZERO; body.cage.positions.len()];
    for (&corner, uv) in skin.faces.iter().flat_map(|face| face.corners.iter().zip(&face.uvs)) {
        skin.points[corner as usize]
            .anchor
            .0
            .iter()
            .for_each(|&(vertex, _)| uvs[vertex as usize] = uv.extend(0.0));
    }
    let mut all = Piece::default();
    for (side, ([start, middle, end], width)) in
        [1.0, -1.0].into_iter().flat_map(|side| LINES.map(|line| (side, line)))
    {
        let on_face = |along: f32| {
            let at = start.lerp(middle, 2.0 * along).lerp(middle.lerp(end, 2.0 * along - 1.0), along)
                * vec2(side, 1.0);
            let wander = 0.0012 * noise(110.0 * at.extend(0.0));
            body.skin.exit((at + wander).extend(0.08), Vec3::Z, 0.1)
        };
        let count = (start.distance(end) / STEP).ceil().max(2.0) as usize;
        let row = |step: usize| -> Vec<Point> {
            let along = step as f32 / count as f32;
            let (point, depth) = (on_face(along), (std::f32::consts::PI * along).sin().max(0.0).sqrt());
            let across = point
                .outward()
                .cross(on_face(along + 0.05).position - on_face(along - 0.05).position)
                .normalize_or_zero();
            let site = point.position - LIFT * point.outward();
            let corner = |offset: f32| {
                let position = body
                    .skin
                    .nearest(point.position + 0.0013 * width * offset * across)
                    .lifted(LIFT)
                    .position;
                let color = Vec3::ONE.lerp(DEEPEST_TINT, depth * (1.0 - offset.abs()));
                Point { position, site: site + 2.0 * LIFT * point.outward(), color, ..point.clone() }
            };
            [-1.0, 0.0, 1.0].map(corner).into()
        };
        all.append(Piece::grid((0..=count).map(row).collect(), false).facing(Point::outward));
    }
    for face in &mut all.faces {
        face.uvs = face
            .corners
            .iter()
            .map(|&corner| all.points[corner as usize].anchor.of(&uvs).truncate())
            .collect();
    }
    (all, Finish { unfolded_by: Some(WRINKLES), ..finish.clone().with_own_normals() })
}
