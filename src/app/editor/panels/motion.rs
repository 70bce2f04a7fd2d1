//! The clips as thumbnails, the files that add to them, and a layer.

use super::gallery::{TALL, Tile, gallery};
use super::list::drop_down;
use crate::app::editor::state::{Command, Editor, Purpose};
use crate::app::editor::thumbnails::{Subject, Thumbnail, Thumbnails};
use crate::character::FLEX_CLIP_NAME;
use crate::crowd::NamedLayer;
use egui::{Align, Label, Layout, Ui};

/// With more clips than this, there is a search.
const MAX_UNSEARCHED: usize = 8;

pub(super) fn show(ui: &mut Ui, editor: &mut Editor, search: &mut String, thumbnails: &mut Thumbnails) {
    clips(ui, editor, search, thumbnails);
    if ui.button("Add a file…").on_hover_text("Or drop a glTF, FBX, BVH or VRMA file here").clicked() {
        editor.run(Command::Ask(Purpose::AddMotion));
    }
    files(ui, editor);
    ui.collapsing("Layer and feet", |ui| {
        layer(ui, editor);
        let Some(shape) = editor.group_shape_mut() else { return };
        ui.checkbox(&mut shape.in_place, "All in place")
            .on_hover_text("Takes the root motion out of every clip");
        ui.add_enabled(shape.ground, egui::Checkbox::new(&mut shape.plant, "Plant feet"))
            .on_hover_text("Planted feet hold when the legs are reshaped");
    });
}

fn files(ui: &mut Ui, editor: &mut Editor) {
    let Some(shape) = editor.group_shape_mut() else { return };
    shape.animations.retain_mut(|animation| {
        let row = |ui: &mut Ui| {
            let stays = !ui.small_button("Remove").clicked();
            ui.checkbox(&mut animation.in_place, "In place");
            let name = animation.file.file_name().unwrap_or_default().to_string_lossy();
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.add(Label::new(name).truncate()));
            stays
        };
        ui.horizontal(|ui| ui.with_layout(Layout::right_to_left(Align::Center), row).inner).inner
    });
}

fn layer(ui: &mut Ui, editor: &mut Editor) {
    const UPPER_BODY: &str = "Upper body";
    let model = editor.models.first();
    let layer = &mut editor.transport.layer;
    ui.horizontal(|ui| {
        ui.label("Layer");
        drop_down(
            ui,
            "Layer's clip",
            112.0,
            layer.clone().as_ref().map_or("None", |layer| &layer.clip),
            |ui| {
                ui.selectable_value(layer, None, "None");
                let root = model.joints().first().map(|&joint| joint.to_owned());
                let whole = root.filter(|_| model.body().is_err());
                let joint = layer.as_ref().map_or(whole, |layer| layer.joint.clone());
                for clip in model.clips() {
                    let named = NamedLayer { clip: clip.name().to_owned(), joint: joint.clone() };
                    ui.selectable_value(layer, Some(named), clip.name());
                }
            },
        );
        if let Some(NamedLayer { joint, .. }) = layer {
            ui.label("on");
            drop_down(ui, "Layer's joint", 112.0, joint.clone().as_deref().unwrap_or(UPPER_BODY), |ui| {
                ui.selectable_value(joint, None, UPPER_BODY);
                for name in model.joints() {
                    ui.selectable_value(joint, Some(name.to_owned()), name);
                }
            });
        }
    });
}

fn clips(ui: &mut Ui, editor: &mut Editor, search: &mut String, thumbnails: &mut Thumbnails) {
    let (loaded, clips) = (&editor.models.all[0], editor.models.first().clips());
    let mut listed: Vec<usize> = (0..clips.len()).collect();
    if clips.len() > MAX_UNSEARCHED {
        let matches = super::search(ui, search, "Search clips");
        listed.retain(|&clip| matches(clips[clip].name()));
    }
    let tile = |&clip: &usize| {
        let caption = if clips[clip].name() == FLEX_CLIP_NAME { "test joints" } else { clips[clip].name() };
        Tile {
            name: format!("Play {}", clips[clip].name()),
            ..Tile::named(caption, editor.transport.clip == Some(clip))
        }
    };
    let tiles: Vec<Tile> = listed.iter().map(tile).collect();
    let thumbnail = |index: usize| {
        // In a lineup, the edited model may be another than the one whose clips these are.
        let own = editor.model().find_clip(clips[listed[index]].name());
        Thumbnail { shape: editor.shape().clone(), subject: own.map_or(Subject::Whole, Subject::Clip) }
    };
    let clicked = gallery(ui, thumbnails, (&tiles, TALL), thumbnail);
    if let Some(clip) = editor.transport.clip {
        let speed = Some(loaded.speeds[clip])
            .filter(|&speed| speed > 0.0)
            .map(|speed| format!(", at {speed:.2} m/s"));
        let text =
            format!("{}: {:.1} s{}", clips[clip].name(), clips[clip].duration(), speed.unwrap_or_default());
        ui.add(Label::new(egui::RichText::new(text).weak()).truncate());
    }
    if let Some(index) = clicked {
        editor.transport.choose(Some(listed[index]));
        editor.transport.playing = true;
    }
}
