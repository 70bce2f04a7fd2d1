//! How many characters there are, how they differ, and where the picked one stands.

use super::row::Row;
use crate::ModelInstance;
use crate::viewer::Editor;
use egui::{DragValue, Ui};

const LARGEST: f32 = 100_000.0;

pub(super) fn show(ui: &mut Ui, editor: &mut Editor) {
    let before = editor.document.variety.clone();
    let count = editor.headcount();
    let size = Row::new("size", 1.0..=LARGEST, 1.0).logarithmic().decimals(0).show(ui, count as f32);
    ui.add_enabled_ui(count > 1, |ui| {
        let variety = &mut editor.document.variety;
        variety.variation =
            Row::new("variation", 0.0..=1.0, 0.5).show(ui, variety.variation).unwrap_or(variety.variation);
        ui.horizontal(|ui| {
            let label = ui.label("seed");
            ui.add(DragValue::new(&mut variety.seed).speed(0.1).update_while_editing(false))
                .labelled_by(label.id);
            if ui.button("New faces").clicked() {
                variety.seed = variety.seed.wrapping_add(1);
            }
        });
    });
    if size.is_some() || editor.document.variety != before {
        editor.set_crowd_size(size.map_or(count, |size| size.round() as usize));
    }
    let Some(before) = editor.person().map(|person| person.instance) else {
        ui.weak(
            "Everyone varies around the shape that you edit. Click someone in a crowd to edit them alone.",
        );
        return;
    };
    super::heading(ui, "ModelInstance");
    let changed = instance(ui, before, editor.orbit.distance / 1000.0);
    if changed != before
        && let Some(person) = editor.person_mut()
    {
        person.instance = changed;
    }
}

fn instance(ui: &mut Ui, before: ModelInstance, step: f32) -> ModelInstance {
    let mut instance = before;
    egui::Grid::new("instance").min_col_width(60.0).show(ui, |ui| {
        for (name, vector, speed) in [
            ("position", &mut instance.position, step),
            ("tangent", &mut instance.tangent, 0.01),
            ("normal", &mut instance.normal, 0.01),
        ] {
            ui.label(name);
            for (axis, number) in ["x", "y", "z"].into_iter().zip(vector.as_mut()) {
                let field = ui.add_sized(
                    [60.0, 21.0],
                    DragValue::new(number).speed(speed).fixed_decimals(2).update_while_editing(false),
                );
                super::named(&field, &format!("{name} {axis}"));
            }
            ui.end_row();
        }
        ui.label("color");
        ui.color_edit_button_srgba_unmultiplied(&mut instance.color);
    });
    // The two stay unit vectors at a right angle, and the one that was not edited gives way.
    if instance.tangent != before.tangent {
        instance.tangent = instance.tangent.normalize_or(before.tangent);
        instance.normal = instance
            .normal
            .reject_from_normalized(instance.tangent)
            .normalize_or(instance.tangent.any_orthonormal_vector());
    } else if instance.normal != before.normal {
        instance.normal = instance.normal.normalize_or(before.normal);
        instance.tangent = instance
            .tangent
            .reject_from_normalized(instance.normal)
            .normalize_or(instance.normal.any_orthonormal_vector());
    }
    instance.scale =
        Row::new("scale", 0.1..=10.0, 1.0).logarithmic().show(ui, instance.scale).unwrap_or(instance.scale);
    instance.intensity =
        Row::new("intensity", -8.0..=8.0, 1.0).show(ui, instance.intensity).unwrap_or(instance.intensity);
    instance
}
