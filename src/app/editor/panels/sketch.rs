//! Drawing on the ground: where a group is, starts and ends, what it avoids, and what it faces.

use crate::app::editor::document::rounded;
use crate::app::editor::theme::ACCENT;
use crate::scene::{Avoided, GroundPoint, GroupDescription, Polygons};
use egui::{Key, Ui};
use glam::Vec3;

/// Clicks that are higher or lower than this are on a storey that must be named.
const STOREY_HEIGHT: f32 = 1.0;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tool {
    Area,
    Path,
    From,
    Avoid,
    /// These two are for the group, or for the cue with this index.
    To(Option<usize>),
    Face(Option<usize>),
}

/// What is being drawn on the ground, with its points so far.
pub(super) struct Sketch {
    pub tool: Tool,
    pub points: Vec<Vec3>,
}

impl Sketch {
    pub fn is_closed(&self) -> bool {
        !matches!(self.tool, Tool::Path | Tool::Face(_))
    }

    fn is_enough(&self) -> bool {
        self.points.len() >= if self.is_closed() { 3 } else { 1 + usize::from(self.tool == Tool::Path) }
    }

    fn apply(&self, group: &mut GroupDescription, count: usize) {
        let is_on_a_storey = self.points.iter().all(|point| point.y.abs() > STOREY_HEIGHT);
        let point = |point: &Vec3| GroundPoint {
            height: is_on_a_storey.then(|| rounded(point.y)),
            ..[point.x, point.z].map(rounded).into()
        };
        let points: Vec<GroundPoint> = self.points.iter().map(point).collect();
        let add = |polygons: &mut Option<Polygons>, points| {
            polygons.get_or_insert(Polygons(Vec::new())).0.push(points)
        };
        if matches!(self.tool, Tool::Area | Tool::Path | Tool::From) {
            (group.area, group.path, group.places, group.floor) = (None, None, None, None);
            group.width.take_if(|_| self.tool != Tool::Path);
            if self.tool != Tool::From {
                (group.from, group.start, group.rate) = (None, None, None);
            }
        }
        if group.places.is_none() {
            group.count = Some(count as u64);
        }
        group.layout = None;
        match self.tool {
            Tool::Area => group.area = Some(points),
            Tool::Path => group.path = Some(points),
            Tool::From => add(&mut group.from, points),
            Tool::Avoid => group.avoid.0.push(Avoided::Polygon(points)),
            Tool::To(cue) => add(
                cue.and_then(|cue| group.cues.get_mut(cue)).map_or(&mut group.to, |cue| &mut cue.to),
                points,
            ),
            Tool::Face(cue) => {
                *cue.and_then(|cue| group.cues.get_mut(cue)).map_or(&mut group.face, |cue| &mut cue.face) =
                    Some(points[0])
            }
        }
    }
}

/// Shows a button that starts a drawing.
pub(super) fn button(ui: &mut Ui, sketch: &mut Option<Sketch>, tool: Tool, name: &str) {
    let is_chosen = sketch.as_ref().is_some_and(|own| own.tool == tool);
    if ui.add(egui::Button::new(name).selected(is_chosen)).clicked() {
        *sketch = (!is_chosen).then_some(Sketch { tool, points: Vec::new() });
    }
}

/// Shows how to end the drawing that is under way, and gives it to the group when it is done.
pub(super) fn show(ui: &mut Ui, group: &mut GroupDescription, count: usize, sketch: &mut Option<Sketch>) {
    let Some(drawn) = sketch else { return };
    let [is_entered, is_escaped] =
        [Key::Enter, Key::Escape].map(|key| ui.input(|input| input.key_pressed(key)));
    let row = ui.horizontal(|ui| {
        ui.colored_label(ACCENT, "Click on the ground");
        let is_done = ui.add_enabled(drawn.is_enough(), egui::Button::new("Done")).clicked()
            || is_entered
            || matches!(drawn.tool, Tool::Face(_));
        (is_done && drawn.is_enough(), ui.button("Cancel").clicked() || is_escaped)
    });
    let (is_done, is_cancelled) = row.inner;
    if is_done {
        drawn.apply(group, count);
    }
    if is_done || is_cancelled {
        *sketch = None;
    }
}
