//! The humanoid map as a list, in which a wrong joint can be corrected.

use crate::app::editor::state::Editor;
use crate::app::editor::theme::ACCENT;
use crate::asset::humanoid::Role;
use egui::{Button, PopupCloseBehavior, RichText, ScrollArea, Ui};

pub(super) fn show(ui: &mut Ui, editor: &mut Editor, search: &mut String) {
    match editor.model().body() {
        Ok(_) => ui.weak(
            "Choose a bone here or on the character, then its joint. Corrections are saved with the shape.",
        ),
        Err(lack) => ui.weak(format!(
            "This is no humanoid, since {lack}. To make it one, give each starred bone a joint."
        )),
    };
    let role = *editor.role.get_or_insert(Role::Hips);
    ui.horizontal(|ui| {
        ui.label(RichText::new(role.to_string()).strong());
        joint_list(ui, editor, role, search);
    });
    ui.horizontal(|ui| {
        let is_corrected = !editor.group_shape().humanoid.is_empty();
        if ui.add_enabled(editor.model().body().is_ok(), Button::new("Swap left and right")).clicked() {
            editor.swap_sides();
        }
        if ui.add_enabled(is_corrected, Button::new("Drop all corrections")).clicked() {
            editor.group_shape_mut().into_iter().for_each(|shape| shape.humanoid.clear());
        }
    });
    ui.separator();

    let roles: Vec<Role> = Role::all().collect();
    ui.spacing_mut().item_spacing.y = 1.0;
    let height = ui.spacing().interact_size.y;
    ScrollArea::vertical().id_salt("roles").auto_shrink(false).show_rows(
        ui,
        height,
        roles.len(),
        |ui, rows| {
            for &listed in &roles[rows] {
                let joint = editor.joint_for(listed);
                let star = if listed.is_required() && joint.is_none() { " *" } else { "" };
                let is_corrected = editor.group_shape().humanoid.contains_key(&listed.to_string());
                let joint = RichText::new(joint.as_deref().unwrap_or("none"));
                let button = Button::selectable(listed == role, format!("{listed}{star}"))
                    .right_text(if is_corrected && listed != role { joint.color(ACCENT) } else { joint })
                    .min_size(egui::vec2(ui.available_width(), height))
                    .truncate();
                if ui.add(button).clicked() {
                    editor.role = Some(listed);
                }
            }
        },
    );
}

fn joint_list(ui: &mut Ui, editor: &mut Editor, role: Role, search: &mut String) {
    let before = editor.joint_for(role);
    let mut chosen = before.clone();
    let list = ("Joint of this bone", PopupCloseBehavior::CloseOnClickOutside);
    super::list::drop_down_until(
        ui,
        list,
        ui.available_width() - 8.0,
        before.as_deref().unwrap_or("none"),
        |ui| {
            let matches = super::search(ui, search, "Search joints");
            let none = (!role.is_required()).then_some(None);
            let joints = editor.model().joints().into_iter().filter(|joint| matches(joint));
            for joint in none.into_iter().chain(joints.map(Some)) {
                if ui
                    .selectable_value(&mut chosen, joint.map(str::to_owned), joint.unwrap_or("none"))
                    .clicked()
                {
                    ui.close();
                }
            }
        },
    );
    if chosen != before {
        editor.correct_role(role, chosen);
    }
}
