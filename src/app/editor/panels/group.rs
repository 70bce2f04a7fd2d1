//! One group of a scene: how many they are, where they are, and what they play.

use super::clip_choices::clip_choices;
use super::direction;
use super::row::{Row, seed_field};
use super::sketch::{self, Sketch, Tool};
use crate::app::editor::state::{Command, Editor, Purpose};
use crate::scene::{GroupDescription, Layout};
use egui::{DragValue, Ui};

pub(super) fn show(ui: &mut Ui, editor: &mut Editor, sketch: &mut Option<Sketch>) {
    let index = editor.group;
    let crowd = editor.people().get(index).map(|crowd| (crowd.model().clone(), crowd.len()));
    let Some(group) = editor.document.groups.get_mut(index) else { return };
    let count = group.count.map(|count| count as usize).or(crowd.as_ref().map(|crowd| crowd.1)).unwrap_or(1);
    if matches!(group.layout, None | Some(Layout::Crowd)) {
        numbers(ui, group, index, count);
        crowd.iter().for_each(|(model, _)| super::population::show(ui, group, model));
    }
    if group.layout.is_some()
        && ui.button("Let them walk").on_hover_text("They leave their places, and wander").clicked()
    {
        (group.layout, group.count) = (None, Some(count as u64));
    }
    sketch::show(ui, group, count, sketch);
    ui.horizontal(|ui| {
        sketch::button(ui, sketch, Tool::Area, "Draw an area");
        sketch::button(ui, sketch, Tool::Path, "Draw a path");
        sketch::button(ui, sketch, Tool::Face(None), "Face a point");
    });
    if group.layout.is_none() {
        direction::goals(ui, group, sketch);
    }
    if let Some((model, _)) = &crowd {
        ui.weak(if group.clips.is_empty() {
            "Clips: none is chosen, so they walk or stand"
        } else {
            "Clips: each person is dealt one"
        });
        // In a group with a layout, everyone plays the same clip.
        clip_choices(ui, &mut group.clips, model, group.layout.is_none());
        if group.layout.is_none() {
            direction::cues(ui, group, model, (&mut editor.cue, editor.transport.clock), sketch);
        }
    }
    ui.horizontal_wrapped(|ui| {
        if ui.button("Add motion…").clicked() {
            editor.run(Command::Ask(Purpose::AddMotion));
        }
        if ui.button("Add gestures").on_hover_text("Talk, cheer, clap and sit").clicked() {
            editor.run(Command::AddMotion("builtin:gestures".into()));
        }
        if ui
            .button("Add everyday clips")
            .on_hover_text("Lifelike walks, idles, talk, a phone and sitting")
            .clicked()
        {
            editor.run(Command::AddMotion("builtin:everyday".into()));
        }
    });
}

fn numbers(ui: &mut Ui, group: &mut GroupDescription, index: usize, count: usize) {
    let row = Row::new("count", 1.0..=100_000.0, 1.0).logarithmic().decimals(0);
    group.count = row.show(ui, count as f32).map(|wanted| wanted.round() as u64).or(group.count);
    group.variation =
        Row::new("variation", 0.0..=1.0, 0.5).show(ui, group.variation_for(count)).or(group.variation);
    if group.path.is_some() {
        let row = Row::new("width", 0.5..=50.0, 2.0).length(1.0).logarithmic().decimals(1);
        group.width = row.show(ui, group.width.unwrap_or(2.0)).or(group.width);
    }
    ui.horizontal(|ui| {
        let (mut seed, mut together) = (group.seed_at(index), group.together.unwrap_or(1));
        if seed_field(ui, &mut seed) {
            group.seed = Some(seed);
        }
        if group.layout.is_some() {
            return;
        }
        let label = ui.label("stand in rings of up to");
        if ui.add(DragValue::new(&mut together).range(1..=8).speed(0.05)).labelled_by(label.id).changed() {
            group.together = Some(together);
        }
    });
}
