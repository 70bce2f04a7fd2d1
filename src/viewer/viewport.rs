//! The picture in the middle of the window, and steering its camera.

use super::Editor;
use egui::{PointerButton, Rect, Sense, Ui, pos2};
use glam::Vec3;

const DEGREES_A_POINT: f32 = 0.35;
const HINT: &str = "Drag to orbit  ·  Right-drag to pan  ·  Scroll to zoom  ·  Click to pick  ·  F to frame";

/// Returns where the picture is, and the direction of a click on it.
pub(super) fn show(ui: &mut Ui, editor: &mut Editor, picture: egui::TextureId) -> (Rect, Option<Vec3>) {
    let (rect, response) = ui.allocate_exact_size(ui.available_size(), Sense::click_and_drag());
    ui.painter().image(
        picture,
        rect,
        Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)),
        egui::Color32::WHITE,
    );
    let font = egui::TextStyle::Small.resolve(ui.style());
    ui.painter().text(
        rect.left_bottom() + egui::vec2(10.0, -8.0),
        egui::Align2::LEFT_BOTTOM,
        HINT,
        font,
        egui::Color32::from_black_alpha(150),
    );

    let orbit = &mut editor.orbit;
    let drag = response.drag_delta();
    if response.dragged_by(PointerButton::Primary) && !ui.input(|input| input.modifiers.shift) {
        orbit.yaw -= DEGREES_A_POINT * drag.x;
        orbit.pitch = (orbit.pitch + DEGREES_A_POINT * drag.y).clamp(-90.0, 90.0);
    } else if response.dragged() {
        let units_a_point = 2.0 * orbit.distance * orbit.camera().slopes(1.0).y / rect.height().max(1.0);
        orbit.target += orbit.turn() * Vec3::new(-drag.x, drag.y, 0.0) * units_a_point;
    }
    if let Some(pointer) = response.hover_pos() {
        let nearer = ui.input(|input| (-0.003 * input.smooth_scroll_delta.y).exp() / input.zoom_delta());
        let distance = (orbit.distance * nearer).clamp(1e-4 * orbit.target.length().max(1e-3), 1e9);
        // What is under the pointer stays under it.
        let offset = (pointer - rect.center()) / rect.height().max(1.0) * 2.0 * orbit.camera().slopes(1.0).y;
        orbit.target += orbit.turn() * Vec3::new(offset.x, -offset.y, 0.0) * (orbit.distance - distance);
        orbit.distance = distance;
    }
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Image, true, "Picture"));
    let ray = |pointer: egui::Pos2| {
        let offset = (pointer - rect.center()) / rect.height().max(1.0) * 2.0 * orbit.camera().slopes(1.0).y;
        orbit.turn() * Vec3::new(offset.x, -offset.y, -1.0).normalize()
    };
    let click = if response.clicked() { response.interact_pointer_pos() } else { None };
    (rect, click.map(ray))
}
