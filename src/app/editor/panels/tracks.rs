//! The timeline's tracks, for the camera's keys and for each group's cues. Dragging a marker changes its time.

use crate::app::editor::document::rounded;
use crate::app::editor::state::Editor;
use crate::app::editor::theme::ACCENT;
use egui::{Align2, Pos2, Rangef, Rect, Response, Sense, Shape, Stroke, Ui, pos2, vec2};

const TRACK_HEIGHT: f32 = 18.0;
const MARKER_RADIUS: f32 = 6.0;

/// One row of the timeline, whose times lie along `ends`.
struct Track {
    middle: f32,
    ends: Rangef,
    seconds: f32,
}

impl Track {
    fn new(ui: &mut Ui, name: &str, ends: Rangef, seconds: f32) -> Self {
        let middle = ui.allocate_space(vec2(ui.available_width(), TRACK_HEIGHT)).1.center().y;
        let font = egui::TextStyle::Small.resolve(ui.style());
        ui.painter().text(
            pos2(ends.min - 2.0 * MARKER_RADIUS, middle),
            Align2::RIGHT_CENTER,
            name,
            font,
            ui.visuals().weak_text_color(),
        );
        ui.painter().hline(ends, middle, ui.visuals().widgets.noninteractive.bg_stroke);
        Self { middle, ends, seconds }
    }

    fn place(&self, time: f32) -> Pos2 {
        pos2(egui::lerp(self.ends, (time / self.seconds).min(1.0)), self.middle)
    }

    /// Returns its response, and the time that it is dragged to.
    fn marker(&self, ui: &Ui, name: String, time: f32, is_chosen: bool) -> (Response, Option<f32>) {
        let place = self.place(time);
        let area = Rect::from_center_size(place, vec2(3.0 * MARKER_RADIUS, TRACK_HEIGHT));
        let response = ui
            .interact(area, ui.scope_id().with(&name), Sense::click_and_drag())
            .on_hover_cursor(egui::CursorIcon::ResizeHorizontal);
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, &name));
        let color = if is_chosen || response.hovered() { ACCENT } else { ui.visuals().strong_text_color() };
        let corners = [vec2(0.0, -1.0), vec2(1.0, 0.0), vec2(0.0, 1.0), vec2(-1.0, 0.0)]
            .map(|way| place + MARKER_RADIUS * way);
        ui.painter().add(Shape::convex_polygon(corners.into(), color, Stroke::NONE));
        let pointer =
            response.interact_pointer_pos().filter(|_| response.dragged() || response.drag_stopped());
        let dragged =
            pointer.map(|pointer| rounded(egui::remap_clamp(pointer.x, self.ends, 0.0..=self.seconds)));
        (response.on_hover_text(format!("{name}, at {time} s")), dragged)
    }
}

/// The scrubber's times lie along `ends`.
pub(super) fn show(ui: &mut Ui, editor: &mut Editor, ends: Rangef) {
    let (scene, transport) = (&mut editor.document, &mut editor.transport);
    let (seconds, mut is_moved) = (scene.seconds(), false);
    ui.spacing_mut().item_spacing.y = 0.0;
    if !scene.camera.is_empty() {
        let track = Track::new(ui, "camera", ends, seconds);
        for index in 0..scene.camera.len() {
            let time = scene.camera[index].time;
            let (response, dragged) =
                track.marker(ui, format!("Camera key {}", index + 1), time, time == rounded(transport.clock));
            // Two keys cannot have the same time.
            if let Some(time) = dragged.filter(|&time| scene.camera.iter().all(|key| key.time != time)) {
                (scene.camera[index].time, is_moved) = (time, true);
            }
            if response.clicked() || dragged.is_some() {
                (transport.clock, transport.playing, editor.follows_keys) =
                    (scene.camera[index].time, false, true);
            }
        }
    }
    egui::ScrollArea::vertical().id_salt("tracks").max_height(4.5 * TRACK_HEIGHT).show(ui, |ui| {
        for (group, own) in scene.groups.iter_mut().enumerate().filter(|(_, own)| !own.cues.is_empty()) {
            let track = Track::new(ui, &format!("group {}", group + 1), ends, seconds);
            for (index, cue) in own.cues.iter_mut().enumerate() {
                let span = [cue.time, cue.time + cue.spread.unwrap_or(0.0)].map(|time| track.place(time));
                ui.painter().line_segment(span, Stroke::new(4.0, ui.visuals().weak_text_color()));
                let is_chosen = (editor.group, editor.cue) == (group, Some(index));
                let (response, dragged) = track.marker(
                    ui,
                    format!("Cue {} of group {}", index + 1, group + 1),
                    cue.time,
                    is_chosen,
                );
                if response.clicked() || dragged.is_some() {
                    (editor.group, editor.cue) = (group, Some(index));
                }
                (cue.time, is_moved) = (dragged.unwrap_or(cue.time), is_moved || dragged.is_some());
            }
        }
    });
    // The timeline would otherwise end with the last marker, and stretch under the pointer.
    if is_moved {
        scene.duration = Some(seconds);
    }
}
