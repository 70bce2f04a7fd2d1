//! Directing a group: where it starts and ends, what it avoids, and its cues.

use super::clip_choices::clip_choices;
use super::row::Row;
use super::sketch::{self, Sketch, Tool};
use crate::Model;
use crate::app::editor::document::rounded;
use crate::scene::{Avoided, CueDescription, GroupDescription, Pick, Polygons, Then};
use egui::{DragValue, Ui};

pub(super) fn goals(ui: &mut Ui, group: &mut GroupDescription, sketch: &mut Option<Sketch>) {
    ui.horizontal(|ui| {
        sketch::button(ui, sketch, Tool::From, "Draw a start");
        sketch::button(ui, sketch, Tool::To(None), "Draw a goal");
        sketch::button(ui, sketch, Tool::Avoid, "Draw what to avoid");
    });
    if remove_button(ui, &mut group.from, "start") {
        (group.start, group.rate) = (None, None);
    }
    if group.from.is_some() {
        group.start = Row::new("first enters at", 0.0..=60.0, 0.0)
            .decimals(1)
            .show(ui, group.start.unwrap_or(0.0))
            .or(group.start);
        group.rate = Row::new("enter a second", 0.1..=100.0, 2.0)
            .logarithmic()
            .decimals(1)
            .show(ui, group.rate.unwrap_or(2.0))
            .or(group.rate);
    }
    arrival(ui, &mut group.to, (&mut group.pick, &mut group.then));
    if !group.has_goal() {
        (group.pick, group.then) = (None, None);
    }
    ui.horizontal_wrapped(|ui| {
        ui.label("avoid");
        group.avoid.0.retain(|avoided| {
            let name = if let Avoided::Pattern(pattern) = avoided { pattern } else { "an area" };
            !ui.button(format!("{name} ×")).on_hover_text("Stop avoiding it").clicked()
        });
        let id = ui.scope_id().with("pattern");
        let mut typed: String = ui.data(|data| data.get_temp(id)).unwrap_or_default();
        let field = ui.add(
            egui::TextEdit::singleline(&mut typed)
                .hint_text("a part or material, as road*")
                .desired_width(190.0),
        );
        super::named(&field, "A part or material to avoid");
        if field.lost_focus() && !typed.trim().is_empty() {
            group.avoid.0.push(Avoided::Pattern(std::mem::take(&mut typed).trim().to_owned()));
        }
        ui.data_mut(|data| data.insert_temp(id, typed));
    });
}

/// Says whether the last polygon was removed.
fn remove_button(ui: &mut Ui, polygons: &mut Option<Polygons>, name: &str) -> bool {
    let Some(Polygons(all)) = polygons else { return false };
    if ui
        .button(if all.len() == 1 {
            format!("Remove the {name}")
        } else {
            format!("Remove the last of {} {name}s", all.len())
        })
        .clicked()
    {
        all.pop();
    }
    polygons.take_if(|own| own.0.is_empty()).is_some()
}

fn arrival(ui: &mut Ui, to: &mut Option<Polygons>, (pick, then): (&mut Option<Pick>, &mut Option<Then>)) {
    remove_button(ui, to, "goal");
    let Some(Polygons(goals)) = to else { return };
    ui.horizontal(|ui| {
        ui.label("on arrival");
        for (choice, name) in [(Then::Leave, "leave"), (Then::Stay, "stay"), (Then::Return, "return")] {
            if ui.selectable_label(then.unwrap_or_default() == choice, name).clicked() {
                *then = Some(choice);
            }
        }
    });
    let mut is_any = *pick == Some(Pick::Any);
    if goals.len() > 1 && ui.checkbox(&mut is_any, "Any goal, and not the nearest").changed() {
        *pick = Some(if is_any { Pick::Any } else { Pick::Nearest });
    }
}

/// Lists the cues, and shows the chosen one. A new cue is at the time `now`.
pub(super) fn cues(
    ui: &mut Ui,
    group: &mut GroupDescription,
    model: &Model,
    (chosen, now): (&mut Option<usize>, f32),
    sketch: &mut Option<Sketch>,
) {
    ui.horizontal_wrapped(|ui| {
        ui.label("cues");
        for (index, cue) in group.cues.iter().enumerate() {
            ui.selectable_value(chosen, Some(index), format!("at {} s", cue.time));
        }
        if ui.button("Add a cue").on_hover_text("At this time, they do something new").clicked() {
            group.cues.push(CueDescription {
                time: rounded(now),
                spread: Some(1.0),
                ..CueDescription::default()
            });
            *chosen = Some(group.cues.len() - 1);
        }
    });
    let Some((index, cue)) = chosen.and_then(|index| Some((index, group.cues.get_mut(index)?))) else {
        return;
    };
    let frame = egui::Frame::group(ui.style()).show(ui, |ui| {
        let row = ui.horizontal(|ui| {
            let mut spread = cue.spread.unwrap_or(0.0);
            for (name, seconds) in [("time", &mut cue.time), ("spread", &mut spread)] {
                let label = ui.label(name);
                ui.add(DragValue::new(seconds).range(0.0..=3600.0).speed(0.02).suffix(" s"))
                    .labelled_by(label.id);
            }
            cue.spread = cue.spread.map_or(Some(spread).filter(|&own| own > 0.0), |_| Some(spread));
            ui.button("Remove the cue").clicked()
        });
        ui.push_id("cue", |ui| clip_choices(ui, &mut cue.clips, model, true));
        ui.horizontal(|ui| {
            sketch::button(ui, sketch, Tool::Face(Some(index)), "Turn to a point");
            sketch::button(ui, sketch, Tool::To(Some(index)), "Send them somewhere");
        });
        let mut then = cue.then.or(group.then);
        arrival(ui, &mut cue.to, (&mut cue.pick, &mut then));
        if then != cue.then.or(group.then) {
            cue.then = then;
        }
        if cue.to.is_none() {
            (cue.pick, cue.then) = (None, None);
        }
        row.inner
    });
    if frame.inner {
        group.cues.remove(index);
        (*chosen, *sketch) = (None, None);
    }
    if !group.has_goal() {
        (group.pick, group.then) = (None, None);
    }
}
