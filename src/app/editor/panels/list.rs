//! A drop-down list that keeps its width, however long the chosen name is.

use egui::{ComboBox, PopupCloseBehavior, Ui, vec2};

/// `name` is what a screen reader calls it. It closes when one of its items is chosen.
pub(super) fn drop_down(ui: &mut Ui, name: &str, width: f32, chosen: &str, items: impl FnOnce(&mut Ui)) {
    drop_down_until(ui, (name, PopupCloseBehavior::CloseOnClick), width, chosen, items);
}

pub(super) fn drop_down_until(
    ui: &mut Ui,
    (name, closes): (&str, PopupCloseBehavior),
    width: f32,
    chosen: &str,
    items: impl FnOnce(&mut Ui),
) {
    // egui cuts the name to the room that is left, and not to the list's width.
    let size = vec2(width, ui.spacing().interact_size.y);
    ui.allocate_ui_with_layout(size, egui::Layout::left_to_right(egui::Align::Center), |ui| {
        let list = ComboBox::from_id_salt(name).width(width).height(380.0).truncate().close_behavior(closes);
        let list = list.selected_text(chosen).show_ui(ui, |ui| {
            ui.set_max_width((ui.ctx().content_rect().width() - 40.0).min(320.0));
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
            items(ui)
        });
        super::named(&list.response, name);
    });
}
