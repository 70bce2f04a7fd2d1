//! The viewport widget: its camera controls (orbit, pan, zoom and fly), its hint and its tool bar.

use super::sculpt::SculptTool;
use crate::app::editor::state::Editor;
use crate::asset::mesh::BoundingBox;
use egui::{Key, PointerButton, Rect, Sense, Ui, pos2};
use glam::Vec3;

const DEGREES_PER_POINT: f32 = 0.35;
const HINT: &str =
    "Drag to orbit  ·  Right-drag to pan  ·  Scroll to zoom  ·  Click a part to edit it  ·  F to frame";
const TOUCH_HINT: &str = "Drag to orbit  ·  Pinch to zoom  ·  Tap a part to edit it";
const SHORT_HINT: &str = "Drag to orbit  ·  Scroll or pinch to zoom";
const SCENE_HINT: &str =
    "Drag to orbit  ·  Right-drag to pan  ·  Scroll to zoom  ·  W A S D Q E to fly  ·  Click to pick";
/// The flying speed, in orbit distances per second.
const FLY_SPEED: f32 = 0.6;
const SCULPT_HINT: &str = "Drag the body to shape it  ·  Drag beside it to orbit  ·  S to stop sculpting";

/// Shows the viewport. Returns its rectangle, and the direction of the ray through a click on it.
pub(crate) fn show(
    ui: &mut Ui,
    editor: &mut Editor,
    picture: egui::TextureId,
    sculpting: &mut SculptTool,
    locked: &[String],
) -> (Rect, Option<Vec3>) {
    let response = paint(ui, picture);
    let rect = response.rect;
    let hint = if sculpting.is_on {
        SCULPT_HINT
    } else if ui.input(|input| input.has_touch_screen()) {
        TOUCH_HINT
    } else if rect.width() < 480.0 {
        SHORT_HINT
    } else if editor.is_full_scene() {
        SCENE_HINT
    } else {
        HINT
    };
    let font = egui::TextStyle::Small.resolve(ui.style());
    let ink = egui::Color32::from_black_alpha(170);
    let words = ui.painter().layout_no_wrap(hint.to_owned(), font, ink);
    let place =
        egui::Align2::LEFT_BOTTOM.anchor_size(rect.left_bottom() + egui::vec2(10.0, -8.0), words.size());
    // The hint needs a backing, since a set or a close-up may be of any colour.
    if editor.is_full_scene() || editor.close_up.is_some() {
        ui.painter().rect_filled(place.expand(4.0), 4.0, egui::Color32::from_white_alpha(190));
    }
    ui.painter().galley(place.min, words, ink);

    sculpt(ui, editor, &response, sculpting, locked);
    tools(ui, editor, rect, sculpting);
    move_camera(ui, editor, &response, sculpting.is_dragging());
    let click = if response.clicked() && !sculpting.is_on { response.interact_pointer_pos() } else { None };
    (rect, click.map(|pointer| ray(editor, rect, pointer)))
}

/// Shows the viewport with no hint and no tools.
pub(crate) fn show_alone(ui: &mut Ui, editor: &mut Editor, picture: egui::TextureId) -> Rect {
    let response = paint(ui, picture);
    move_camera(ui, editor, &response, false);
    response.rect
}

fn paint(ui: &mut Ui, picture: egui::TextureId) -> egui::Response {
    let (rect, response) = ui.allocate_exact_size(ui.available_size(), Sense::click_and_drag());
    let whole = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
    ui.painter().image(picture, rect, whole, egui::Color32::WHITE);
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Image, true, "Picture"));
    response
}

fn move_camera(ui: &Ui, editor: &mut Editor, response: &egui::Response, is_sculpting: bool) {
    let rect = response.rect;
    if editor.advance_camera(ui.input(|input| input.stable_dt)) {
        ui.ctx().request_repaint();
    }
    let before = editor.orbit;
    if editor.is_full_scene() {
        fly(ui, editor);
    }
    let zoom = ui.input(|input| (-0.003 * input.smooth_scroll_delta.y).exp() / input.zoom_delta());
    let fingers = ui.input(|input| input.multi_touch());
    let focus = response.hover_pos().map(|pointer| fingers.map_or(pointer, |fingers| fingers.center_pos));
    if let Some(pointer) = focus.filter(|_| zoom < 1.0) {
        aim_at_faces(editor, ray(editor, rect, pointer));
    }
    let orbit = &mut editor.orbit;
    let drag = match fingers {
        _ if is_sculpting => egui::Vec2::ZERO,
        Some(fingers) => fingers.translation_delta,
        None => response.drag_delta(),
    };
    let pans = fingers.is_some() || ui.input(|input| input.modifiers.shift);
    if response.dragged_by(PointerButton::Primary) && !pans {
        orbit.yaw -= DEGREES_PER_POINT * drag.x;
        orbit.pitch = (orbit.pitch + DEGREES_PER_POINT * drag.y).clamp(-90.0, 90.0);
    } else if response.dragged() {
        let units_per_point =
            2.0 * orbit.distance * orbit.camera().half_extents(1.0).y / rect.height().max(1.0);
        orbit.target += orbit.rotation() * Vec3::new(-drag.x, drag.y, 0.0) * units_per_point;
    }
    if let Some(pointer) = focus.filter(|_| zoom != 1.0) {
        let distance = (orbit.distance * zoom).clamp(1e-4 * orbit.target.length().max(1e-3), 1e9);
        // What is under the pointer stays under it.
        let offset = view_offset(orbit, rect, pointer);
        orbit.target += orbit.rotation() * Vec3::new(offset.x, -offset.y, 0.0) * (orbit.distance - distance);
        orbit.distance = distance;
    }
    editor.follows_keys &= editor.orbit == before;
    editor.camera_move.take_if(|_| editor.orbit != before);
}

fn fly(ui: &Ui, editor: &mut Editor) {
    if ui.ctx().text_edit_focused() || editor.app.question.is_some() {
        return;
    }
    let turn = editor.orbit.rotation();
    let ways =
        [(Key::D, Key::A, turn * Vec3::X), (Key::E, Key::Q, Vec3::Y), (Key::S, Key::W, turn * Vec3::Z)];
    let step = ui.input(|input| {
        let held = |key: Key| f32::from(!input.modifiers.command && input.key_down(key));
        ways.map(|(forth, back, way)| (held(forth) - held(back)) * way).into_iter().sum::<Vec3>()
            * input.stable_dt.min(0.25)
    });
    if step != Vec3::ZERO {
        editor.orbit.target += step * FLY_SPEED * editor.orbit.distance;
        ui.ctx().request_repaint();
    }
}

/// Moves the orbit's target to the height of the faces under the pointer, for zooming. The camera does not move.
fn aim_at_faces(editor: &mut Editor, ray: Vec3) {
    const FACE_HEIGHT: f32 = 0.9;
    let eye = editor.orbit.camera().eye;
    let everyone = editor.people().iter().filter(|_| editor.person_count() > 1).flat_map(|crowd| {
        let height =
            BoundingBox::of(crowd.model().at_rest().iter().map(|node| node.translation.into())).max.y;
        crowd
            .slots()
            .map(|slot| crowd.instance_at(slot))
            .map(move |one| one.position + FACE_HEIGHT * height * one.scale * one.normal)
    });
    // The face nearest to the pointer gives the height.
    let nearness = |face: &Vec3| (*face - eye).normalize_or_zero().dot(ray);
    let Some(face) = everyone.max_by(|a, b| nearness(a).total_cmp(&nearness(b))) else { return };
    let forward = editor.orbit.rotation() * Vec3::NEG_Z;
    let depth = (face.y - eye.y) / ray.y * ray.dot(forward);
    // A ray that only grazes them would send the camera far past the crowd.
    if depth > 0.0 && depth < 3.0 * editor.orbit.distance {
        editor.orbit.distance = depth;
        editor.orbit.target = eye + depth * forward;
    }
}

/// Where the pointer is on the plane one unit in front of the camera, with Y down.
fn view_offset(orbit: &crate::scene::OrbitCamera, rect: Rect, pointer: egui::Pos2) -> egui::Vec2 {
    (pointer - rect.center()) / rect.height().max(1.0) * 2.0 * orbit.camera().half_extents(1.0).y
}

/// The direction, in world space, of the ray from the camera through the pointer.
fn ray(editor: &Editor, rect: Rect, pointer: egui::Pos2) -> Vec3 {
    let offset = view_offset(&editor.orbit, rect, pointer);
    editor.orbit.rotation() * Vec3::new(offset.x, -offset.y, -1.0).normalize()
}

fn sculpt(
    ui: &Ui,
    editor: &mut Editor,
    picture: &egui::Response,
    sculpting: &mut SculptTool,
    locked: &[String],
) {
    let is_pressed = ui.input(|input| input.pointer.primary_pressed() && !input.modifiers.shift);
    let is_down = ui.input(|input| input.pointer.primary_down());
    let has_moved = ui.input(|input| input.pointer.delta() != egui::Vec2::ZERO);
    let pointer =
        ui.input(|input| input.pointer.latest_pos()).map(|pointer| ray(editor, picture.rect, pointer));
    match pointer {
        Some(ray) if sculpting.is_on && is_pressed && picture.is_pointer_button_down_on() => {
            sculpting.grab(editor, ray, locked)
        }
        Some(ray) if has_moved => sculpting.pull(editor, ray),
        _ => {}
    }
    if !is_down {
        sculpting.release();
    }
    sculpting.hover(editor, pointer.filter(|_| picture.hovered() && !picture.dragged()), locked);
}

fn tools(ui: &Ui, editor: &mut Editor, rect: Rect, sculpting: &mut SculptTool) {
    let was_on = sculpting.is_on;
    let listens = !editor.is_full_scene() && !ui.ctx().text_edit_focused() && editor.app.question.is_none();
    sculpting.is_on ^= listens
        && ui
            .input_mut(|input| input.modifiers.is_none() && input.consume_key(egui::Modifiers::NONE, Key::S));
    let corner = rect.left_top() + egui::vec2(10.0, 10.0);
    egui::Area::new(ui.scope_id().with("tools")).fixed_pos(corner).show(ui.ctx(), |ui| {
        egui::Frame::popup(ui.style()).shadow(egui::Shadow::NONE).inner_margin(4).show(ui, |ui| {
            ui.horizontal(|ui| {
                ui.toggle_value(&mut sculpting.is_on, "Sculpt").on_hover_text("Drag the body itself (S)");
                if sculpting.is_on {
                    ui.checkbox(&mut editor.is_mirrored, "Both sides");
                    ui.checkbox(&mut sculpting.moves_joints, "Bones too")
                        .on_hover_text("Where sliders fall short, bones lengthen");
                }
            });
        });
    });
    if sculpting.is_on && !was_on {
        editor.transport.playing = false;
    }
}
