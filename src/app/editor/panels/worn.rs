//! The files that a character wears, and the grip of each.

use super::list::drop_down;
use crate::Wear;
use crate::app::editor::state::{Command, Editor, Purpose};
use crate::asset::humanoid::{Role, Side};
use egui::{Align, DragValue, Label, Layout, Ui};

const GARMENT: &str = "The body";

pub(super) fn show(ui: &mut Ui, editor: &mut Editor) {
    let model = editor.model().clone();
    ui.horizontal(|ui| {
        let garment = ui.button("Add a garment…");
        if garment.on_hover_text("One that was made for this body at rest. Or drop it here").clicked() {
            editor.run(Command::Ask(Purpose::Wear(None)));
        }
        let hand = model.body().ok().and_then(|body| body.get(Role::Hand(Side::Right)));
        let joint = hand.or(model.joint_nodes().next()).unwrap_or(0);
        if ui.button("Add a prop…").on_hover_text("Something rigid, on a joint").clicked() {
            editor.run(Command::Ask(Purpose::Wear(model.nodes().get(joint).map(|node| node.name.clone()))));
        }
    });
    let mut index = 0;
    let Some(shape) = editor.group_shape_mut() else { return };
    shape.wear.retain_mut(|wear| {
        index += 1;
        ui.push_id(index, |ui| row(ui, wear, &model.joints())).inner
    });
}

/// Shows one worn file, and says whether it stays on.
fn row(ui: &mut Ui, wear: &mut Wear, joints: &[&str]) -> bool {
    let mut stays = true;
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            stays = !ui.small_button("Take off").clicked();
            drop_down(ui, "Worn on", 100.0, wear.joint.clone().as_deref().unwrap_or(GARMENT), |ui| {
                ui.selectable_value(&mut wear.joint, None, GARMENT);
                for &name in joints {
                    ui.selectable_value(&mut wear.joint, Some(name.to_owned()), name);
                }
            });
            let name = wear.file.file_name().unwrap_or_default().to_string_lossy();
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.add(Label::new(name).truncate()));
        })
    });
    egui::Grid::new("grip").min_col_width(60.0).show(ui, |ui| {
        for (name, numbers, speed, decimals, unit) in [
            ("position", &mut wear.position, 0.002, 3, Some(1.0)),
            ("rotation", &mut wear.rotation, 1.0, 0, None),
        ] {
            ui.weak(name);
            for (axis, number) in ["x", "y", "z"].into_iter().zip(numbers) {
                let field = super::row::number_field(number, unit)
                    .speed(speed)
                    .range(-1e4..=1e4)
                    .max_decimals(decimals)
                    .update_while_editing(false);
                super::named(&ui.add_sized([60.0, 21.0], field), &format!("grip {name} {axis}"));
            }
            ui.end_row();
        }
        ui.weak("scale");
        let field = DragValue::new(&mut wear.scale)
            .speed(0.01)
            .range(1e-4..=1e4)
            .clamp_existing_to_range(false)
            .update_while_editing(false);
        super::named(&ui.add_sized([60.0, 21.0], field), "grip scale");
    });
    stays
}
