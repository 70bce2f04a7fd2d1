//! What is painted on the ground for the selected group: its polygons, the floor that it can walk on, and its routes.

use super::overlay::Pen;
use crate::app::editor::state::Editor;
use crate::app::editor::theme::ACCENT;
use crate::scene::{FloorPolygon, GroundPoint};
use egui::{Align2, Color32};
use glam::Vec3;

const START: Color32 = Color32::from_rgb(70, 220, 150);
const GOAL: Color32 = Color32::from_rgb(255, 200, 70);
const AVOIDED: Color32 = Color32::from_rgb(255, 96, 84);
const FLOOR: Color32 = Color32::from_rgb(60, 190, 255);

pub(crate) fn paint_outline(pen: &Pen, points: &[Vec3], is_closed: bool, color: Color32) {
    let corners: Vec<Vec3> = points.iter().chain(points.first().filter(|_| is_closed)).copied().collect();
    pen.line(corners, color);
    points.iter().for_each(|&point| pen.dot(point, 4.0, color));
}

pub(crate) fn paint_group(pen: &Pen, editor: &Editor, shows_floor: bool) {
    let Some(group) = editor.document.groups.get(editor.group) else { return };
    for FloorPolygon { corners, is_avoided } in
        if shows_floor { editor.shot.walkable_floor(editor.group) } else { Vec::new() }
    {
        let color = if is_avoided { AVOIDED } else { FLOOR };
        pen.fill(&Vec::from_iter(corners.iter().map(|corner| corner.0)), color.gamma_multiply(0.25));
        for (from, to) in corners.iter().zip(corners.iter().cycle().skip(1)).filter(|(from, _)| from.1) {
            pen.line([from.0, to.0], color);
        }
    }
    editor.shot.routes(editor.group).into_iter().for_each(|route| pen.line(route, GOAL));
    let paint = |points: &[GroundPoint], is_closed: bool, color: Color32, name: Option<&str>| {
        let on_floor = |point: &GroundPoint| {
            Vec3::new(point.place.x, point.height.or(group.floor).unwrap_or(0.0), point.place.y)
        };
        let points: Vec<Vec3> = points.iter().map(on_floor).collect();
        paint_outline(pen, &points, is_closed, color);
        if let Some(name) = name {
            pen.label(
                points.iter().sum::<Vec3>() / points.len() as f32,
                name.to_owned(),
                Align2::CENTER_CENTER,
                color,
            );
        }
    };
    group.area.iter().for_each(|points| paint(points, true, ACCENT, None));
    group.path.iter().for_each(|points| paint(points, false, ACCENT, None));
    group.from.iter().flat_map(|from| &from.0).for_each(|points| paint(points, true, START, Some("start")));
    group.goals().flat_map(|(_, to)| &to.0).for_each(|points| paint(points, true, GOAL, Some("goal")));
    group.avoid.polygons().for_each(|points| paint(points, true, AVOIDED, Some("avoid")));
    let cue = editor.cue.and_then(|cue| group.cues.get(cue));
    cue.and_then(|cue| cue.face)
        .into_iter()
        .for_each(|point| paint(&[point], false, ACCENT, Some("turn to")));
}
