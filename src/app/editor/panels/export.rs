//! The Export dialog, which asks where the file is going, and shows how large it will be.

use crate::app::documents::license_notices;
use crate::app::editor::state::{Destination, Editor, ExportForm, ExportPlan};
use crate::base::limits;
use crate::{Crowd, Slider};
use egui::{DragValue, RichText, Ui};
use std::collections::BTreeSet;

const DESTINATIONS: [(Destination, &str, &str); 3] = [
    (Destination::Game, "A game", "A .glb file, for Unity, Unreal, Godot, Bevy or three.js."),
    (
        Destination::Blender,
        "Blender",
        "A .usdz file of all that is shown, with its motion, camera and sun. Houdini and Unreal read it too.",
    ),
    (Destination::VrmApp, "A VRM app", "A .vrm avatar in a T pose, with its expressions."),
];

/// Returns the plan, unless it is known that it cannot be carried out.
pub(super) fn show(ui: &mut Ui, editor: &Editor, form: &mut ExportForm) -> Option<ExportPlan> {
    ui.heading("Where is it going?");
    ui.horizontal_wrapped(|ui| {
        for (destination, name, _) in DESTINATIONS {
            ui.selectable_value(&mut form.destination, destination, name);
        }
    });
    ui.weak(DESTINATIONS.iter().find(|entry| entry.0 == form.destination).map_or("", |entry| entry.2));
    ui.separator();
    if form.destination == Destination::Game && !editor.document.is_single() {
        ui.horizontal(|ui| {
            ui.radio_value(&mut form.is_whole_scene, false, "One character");
            ui.radio_value(&mut form.is_whole_scene, true, "The whole scene");
        });
    }
    if !form.is_scene() && !editor.has_edited_character() {
        ui.colored_label(ui.visuals().warn_fg_color, "Close this, and click the person to export.");
        return None;
    }
    egui::ScrollArea::vertical()
        .max_height(0.5 * ui.ctx().content_rect().height())
        .auto_shrink([false, true])
        .show(ui, |ui| {
            match form.destination {
                _ if form.is_scene() => scene_options(ui, editor, form),
                Destination::VrmApp => avatar_options(ui, editor, form),
                _ => game_options(ui, form),
            }
            if editor.has_edited_character() && !editor.sliders().is_empty() {
                ui.collapsing("Sliders that stay live", |ui| kept_sliders(ui, editor, &mut form.kept));
            }
        });
    ui.separator();
    let models = if form.is_scene() {
        editor.shot.crowds().iter().map(Crowd::model).collect()
    } else {
        vec![editor.model()]
    };
    for notice in license_notices(models) {
        ui.colored_label(ui.visuals().warn_fg_color, format!("Note that {notice}."));
    }
    size(ui, editor, form)
}

pub(super) fn number(ui: &mut Ui, label: &str, value: DragValue) {
    let label = ui.label(label);
    ui.add(value).labelled_by(label.id);
}

fn game_options(ui: &mut Ui, form: &mut ExportForm) {
    ui.checkbox(&mut form.has_atlas, "One mesh with one material, for one draw call");
    ui.horizontal(|ui| {
        number(ui, "Levels of detail", DragValue::new(&mut form.levels).range(1..=16).speed(0.05));
        ui.weak("Each is a file of its own.");
    });
}

fn scene_options(ui: &mut Ui, editor: &Editor, form: &mut ExportForm) {
    let ([start, seconds], last) = (&mut form.span, limits::SECONDS.max as f32);
    ui.horizontal_wrapped(|ui| {
        number(ui, "From", DragValue::new(start).range(0.0..=last).speed(0.05).suffix(" s"));
        number(ui, "for", DragValue::new(seconds).range(0.0..=last - *start).speed(0.05).suffix(" s"));
        number(ui, "at", DragValue::new(&mut form.fps).range(1..=120).speed(0.2).suffix(" frames a second"));
    });
    if !editor.document.is_single() {
        ui.checkbox(&mut form.has_lods, "Coarser meshes for distant people");
    }
}

fn avatar_options(ui: &mut Ui, editor: &Editor, form: &mut ExportForm) {
    if !editor.model().licenses().is_empty() {
        ui.label("It keeps its own name, authors and licence.");
        return;
    }
    egui::Grid::new("metadata").show(ui, |ui| {
        for (label, text) in [("Name", &mut form.vrm.title), ("Author", &mut form.vrm.author)] {
            let label = ui.label(label);
            ui.add_sized([220.0, 20.0], egui::TextEdit::singleline(text)).labelled_by(label.id);
            ui.end_row();
        }
    });
}

fn kept_sliders(ui: &mut Ui, editor: &Editor, kept: &mut BTreeSet<String>) {
    let mut choose = |ui: &mut Ui, text: RichText, sliders: &[&Slider]| {
        let mut is_kept = sliders.iter().all(|slider| kept.contains(&slider.name));
        if ui.checkbox(&mut is_kept, text).changed() {
            kept.retain(|name| sliders.iter().all(|slider| slider.name != *name));
            kept.extend(sliders.iter().filter(|_| is_kept).map(|slider| slider.name.clone()));
        }
    };
    ui.weak("The rest are flattened into the mesh, with the proportions.");
    choose(ui, RichText::new("All of them").strong(), &Vec::from_iter(editor.sliders()));
    for (group, members) in super::sliders::grouped(editor.sliders(), |_| true) {
        let members: Vec<&Slider> = members.into_iter().map(|index| &editor.sliders()[index]).collect();
        ui.separator();
        choose(ui, RichText::new(format!("All of {group}")).strong(), &members);
        ui.horizontal_wrapped(|ui| {
            // With less space, a checkbox would seem to belong to the name before it.
            ui.spacing_mut().item_spacing.x = 16.0;
            members.iter().for_each(|slider| choose(ui, (&slider.name).into(), &[slider]));
        });
    }
}

fn size(ui: &mut Ui, editor: &Editor, form: &mut ExportForm) -> Option<ExportPlan> {
    let plan = form.plan();
    // A name makes no difference that shows, and one size is worked out at a time.
    let mut measured = plan.clone();
    if let ExportPlan::Character(options) = &mut measured {
        options.vrm = options.vrm.take().map(|_| Default::default());
    }
    let is_due =
        form.size.as_ref().is_none_or(|(known, answer)| *known != measured && answer.get().is_some());
    if is_due && !ui.input(|input| input.pointer.any_down()) {
        form.size = Some((measured.clone(), editor.export_size(measured.clone())));
    }
    match form.size.as_ref().filter(|(known, _)| *known == measured).and_then(|(_, answer)| answer.get()) {
        None => ui.weak("Working out the size…"),
        Some(Ok(bytes)) => ui.label(format!("About {:.1} MB, as .{}", *bytes as f64 / 1e6, plan.extension())),
        Some(Err(problem)) => {
            ui.colored_label(ui.visuals().error_fg_color, format!("It cannot be written: {problem}."));
            return None;
        }
    };
    Some(plan)
}
