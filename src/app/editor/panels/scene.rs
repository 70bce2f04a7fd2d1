//! A scene's groups, its set, its light and its camera, and rendering its video.

use super::group;
use super::row::Row;
use super::sketch::Sketch;
use crate::app::editor::document::rounded;
use crate::app::editor::state::{Command, Editor, Purpose};
use crate::app::editor::viewport::Overlay;
use crate::scene::{CharacterSource, DEFAULT_SUN_DIRECTION};
use egui::{CollapsingHeader, Ui};
use glam::Vec3;
use std::path::Path;

const VIDEO_SIZES: [[u32; 2]; 3] = [[640, 360], [1280, 720], [1920, 1080]];

pub(super) fn show(ui: &mut Ui, editor: &mut Editor, sketch: &mut Option<Sketch>, overlay: &mut Overlay) {
    CollapsingHeader::new("Groups").default_open(true).show_unindented(ui, |ui| {
        groups(ui, editor, sketch);
        ui.checkbox(&mut overlay.shows_floor, "Show where they can walk");
    });
    CollapsingHeader::new("Set").show_unindented(ui, |ui| set(ui, editor));
    CollapsingHeader::new("Light").show_unindented(ui, |ui| light(ui, editor));
    let heading = if crate::base::platform::IS_APPLICATION { "Camera and video" } else { "Camera" };
    CollapsingHeader::new(heading).default_open(true).show_unindented(ui, |ui| camera(ui, editor));
    // Taking out the last set model or camera key must not turn it into a character preview, which has other panels.
    if editor.document.is_character_preview() {
        editor.document.duration = Some(editor.document.seconds());
    }
}

fn name_of(path: &Path) -> String {
    crate::base::names::printable(
        path.file_stem().unwrap_or_default().to_string_lossy().trim_start_matches("builtin:"),
    )
}

fn groups(ui: &mut Ui, editor: &mut Editor, sketch: &mut Option<Sketch>) {
    let counts: Vec<usize> = editor.people().iter().map(crate::Crowd::len).collect();
    let scene = &mut editor.document;
    editor.group = editor.group.min(scene.groups.len().saturating_sub(1));
    for (index, group) in scene.groups.iter().enumerate() {
        let file = match &group.character {
            Some(CharacterSource::File(file)) => Some(file.as_path()),
            Some(CharacterSource::Shape(shape)) => shape.target.as_deref(),
            None => None,
        };
        let count = group.count.unwrap_or(counts.get(index).map_or(1, |&count| count as u64));
        let mut clips = group.clips.clone();
        clips.dedup();
        let text = format!("{count} × {}  {}", file.map_or("figure".to_owned(), name_of), clips.join(", "));
        if ui.selectable_value(&mut editor.group, index, text).changed() {
            (editor.cue, *sketch) = (None, None);
        }
    }
    let has_any = !scene.groups.is_empty();
    ui.horizontal(|ui| {
        if ui.button("Add figures").clicked() {
            editor.add_group(None);
        }
        if ui.button("Add from a file…").clicked() {
            editor.run(Command::Ask(Purpose::AddGroup));
        }
        if ui.add_enabled(has_any, egui::Button::new("Remove")).clicked() {
            editor.document.groups.remove(editor.group);
            editor.pick(None);
        }
    });
    ui.separator();
    group::show(ui, editor, sketch);
}

fn set(ui: &mut Ui, editor: &mut Editor) {
    let scene = &mut editor.document;
    let mut removed = None;
    for (index, piece) in scene.set.iter_mut().enumerate() {
        CollapsingHeader::new(name_of(&piece.model)).id_salt(index).show(ui, |ui| {
            let mut position = Vec3::from(piece.position);
            super::crowd::vector(ui, "position", &mut position, 0.05, Some(1.0));
            piece.position = position.into();
            Row::new("heading", -180.0..=180.0, 0.0).decimals(0).edit(ui, &mut piece.heading);
            Row::new("scale", 0.01..=100.0, 1.0).logarithmic().edit(ui, &mut piece.scale);
            if ui.button("Take it out").clicked() {
                removed = Some(index);
            }
        });
    }
    if let Some(index) = removed {
        scene.set.remove(index);
    }
    ui.horizontal(|ui| {
        if ui.button("Add a model…").clicked() {
            editor.run(Command::Ask(Purpose::AddPiece));
        }
        if ui.button("Add the town").clicked() {
            editor.add_piece("builtin:town".into());
        }
    });
}

fn light(ui: &mut Ui, editor: &mut Editor) {
    super::options::ambience(ui, editor);
    let default_sun =
        editor.shot.environment.as_ref().map_or(DEFAULT_SUN_DIRECTION, |environment| environment.0.to_sun);
    let haze = editor.scene.haze;
    let light = &mut editor.document.light;
    let sun = light.direction.map_or(default_sun, Vec3::from).normalize_or(Vec3::Y);
    let [bearing, height] = [sun.x.atan2(sun.z), sun.y.asin()].map(f32::to_degrees);
    let turned = Row::new("sun's bearing", -180.0..=180.0, 0.0).decimals(0).show(ui, bearing);
    let raised = Row::new("sun's height", 2.0..=89.0, 45.0).decimals(0).show(ui, height);
    if turned.or(raised).is_some() {
        let [bearing, height] = [turned.unwrap_or(bearing), raised.unwrap_or(height)].map(f32::to_radians);
        light.direction = Some([bearing.sin() * height.cos(), height.sin(), bearing.cos() * height.cos()]);
    }
    let row = Row::new("haze distance", 10.0..=10_000.0, 10_000.0).logarithmic().decimals(0);
    light.haze = row.show(ui, haze.unwrap_or(10_000.0)).or(light.haze);
    Row::new("exposure", -3.0..=3.0, 0.0).edit(ui, &mut light.exposure);
}

fn camera(ui: &mut Ui, editor: &mut Editor) {
    if let Some(degrees) =
        Row::new("field of view", 5.0..=100.0, 35.0).decimals(0).show(ui, editor.orbit.field_of_view)
    {
        editor.orbit.field_of_view = degrees;
        editor.follows_keys = false;
    }
    let scene = &mut editor.document;
    let row = Row::new("seconds", 1.0..=600.0, 10.0).logarithmic().decimals(1);
    scene.duration = row.show(ui, scene.seconds()).or(scene.duration);
    let now = rounded(editor.transport.clock);
    ui.horizontal_wrapped(|ui| {
        ui.label("keys");
        for key in &scene.camera {
            if ui.selectable_label(key.time == now, format!("{} s", key.time)).clicked() {
                (editor.transport.clock, editor.transport.playing, editor.follows_keys) =
                    (key.time, false, true);
            }
        }
        if scene.camera.iter().any(|key| key.time == now) && ui.button("Remove the key").clicked() {
            scene.camera.retain(|key| key.time != now);
        }
    });
    if crate::base::platform::IS_APPLICATION {
        video(ui, editor);
    }
}

fn video(ui: &mut Ui, editor: &mut Editor) {
    ui.horizontal(|ui| {
        ui.selectable_value(&mut editor.app.video_size, None, "as shown");
        for size @ [_, height] in VIDEO_SIZES {
            ui.selectable_value(&mut editor.app.video_size, Some(size), format!("{height}p"));
        }
    });
    if ui.add_enabled(editor.app.activity().is_none(), egui::Button::new("Render the video…")).clicked() {
        editor.run(Command::Ask(Purpose::Video));
    }
}
