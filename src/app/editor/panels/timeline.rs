//! The clip, playing and scrubbing it, and the frame time.

use super::list::drop_down;
use crate::app::editor::state::Editor;
use egui::{Align, Button, DragValue, Layout, Slider, Ui};

/// Shows a scene's timeline, with its tracks.
fn scene_timeline(ui: &mut Ui, editor: &mut Editor) {
    let (seconds, has_keys) = (editor.document.seconds(), !editor.document.camera.is_empty());
    let is_wide = is_wide(ui);
    let row = ui.horizontal(|ui| {
        play_button(ui, editor);
        let key = ui.button(if is_wide { "Key the camera" } else { "Key" });
        if key.on_hover_text("Have it be here at this time").clicked() {
            editor.key_camera();
        }
        ui.add_enabled_ui(has_keys, |ui| {
            ui.toggle_value(&mut editor.follows_keys, if is_wide { "Follow the keys" } else { "Follow" })
        });
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if is_wide {
                frame_time(ui, editor.frame_ms);
            }
            let transport = &mut editor.transport;
            let rail = scrubber(ui, &mut transport.clock, seconds);
            transport.playing &= !rail.changed();
            rail.rect.x_range().shrink(rail.rect.height() / 2.5)
        })
    });
    super::tracks::show(ui, editor, row.inner.inner);
}

/// Whether each person of a crowd plays a clip of their own while none is chosen.
fn has_mixed_clips(editor: &Editor) -> bool {
    editor.document.groups[0].layout == Some(crate::scene::Layout::Crowd)
        && crate::crowd::default_clip(editor.models.first()).is_some()
}

fn can_play(editor: &Editor) -> bool {
    let transport = &editor.transport;
    editor.is_full_scene() || has_mixed_clips(editor) || transport.clip.is_some() || transport.layer.is_some()
}

pub(super) fn play_button(ui: &mut Ui, editor: &mut Editor) {
    let can_play = can_play(editor);
    let button = Button::new(if editor.transport.playing && can_play { "Pause" } else { "Play" });
    let button = ui.add_enabled(can_play, button.min_size(egui::vec2(58.0, 0.0)));
    editor.transport.playing ^= button.on_hover_text("Space").clicked();
}

/// The time in seconds, and a slider for it that fills the rest of the row.
fn scrubber(ui: &mut Ui, time: &mut f32, duration: f32) -> egui::Response {
    let label = ui.add_sized([52.0, 20.0], egui::Label::new(format!("{time:.2} s")));
    ui.spacing_mut().slider_width = ui.available_width().max(40.0);
    let slider = Slider::new(time, 0.0..=duration).show_value(false).smart_aim(false).trailing_fill(true);
    ui.add(slider.clamping(egui::SliderClamping::Edits)).labelled_by(label.id)
}

/// Whether there is room for more than the clip, playing and scrubbing.
fn is_wide(ui: &Ui) -> bool {
    ui.max_rect().width() > 620.0
}

fn frame_time(ui: &mut Ui, milliseconds: f32) {
    let text = egui::RichText::new(format!("{milliseconds:.1} ms a frame")).small().weak();
    ui.add_sized([96.0, 20.0], egui::Label::new(text));
}

pub(super) fn show(ui: &mut Ui, editor: &mut Editor) {
    if editor.is_full_scene() {
        return scene_timeline(ui, editor);
    }
    let is_wide = is_wide(ui);
    ui.horizontal(|ui| {
        let no_clip = if has_mixed_clips(editor) { "Mixed" } else { "Rest pose" };
        let (clips, transport) = (editor.models.first().clips(), &mut editor.transport);
        let name = |clip: Option<usize>| clip.map_or(no_clip, |clip| clips[clip].name());
        drop_down(ui, "Clip", if is_wide { 130.0 } else { 96.0 }, name(transport.clip), |ui| {
            for clip in [None].into_iter().chain((0..clips.len()).map(Some)) {
                if ui.selectable_label(clip == transport.clip, name(clip)).clicked() {
                    transport.choose(clip);
                }
            }
        });
        play_button(ui, editor);
        let (moves, transport) = (can_play(editor), &mut editor.transport);
        let steps =
            if is_wide { &[("‹", "Previous frame", -1.0), ("›", "Next frame", 1.0)][..] } else { &[] };
        for &(sign, name, frames) in steps {
            let button = ui.add_enabled(moves, Button::new(sign)).on_hover_text(name);
            super::named(&button, name);
            if button.clicked() {
                transport.step(editor.models.first(), frames);
            }
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if is_wide {
                frame_time(ui, editor.frame_ms);
            }
            if !moves {
                ui.disable();
            }
            if is_wide {
                let speed = DragValue::new(&mut transport.speed).range(0.05..=4.0).speed(0.01);
                ui.add(speed.fixed_decimals(2).suffix("×")).on_hover_text("Speed");
            }
            let duration = transport.duration(editor.models.first());
            let mut time = transport.time(editor.models.first());
            if scrubber(ui, &mut time, duration).changed() {
                transport.scrub(editor.models.first(), time);
            }
        });
    });
}
