//! The window's layout. Each panel is a function of a `Ui` and the `Editor`.

mod crowd;
mod joints;
mod look;
mod row;
mod sliders;
mod timeline;

use super::{Editor, viewport};
use egui::{CentralPanel, Frame, Key, Margin, Panel, ScrollArea, Ui};

#[derive(Clone, Copy, Default, PartialEq)]
enum Tab {
    #[default]
    Sliders,
    Joints,
    Crowd,
    Look,
}

/// What the panels remember that is no part of the character.
#[derive(Default)]
pub(super) struct Panels {
    tab: Tab,
    sliders: sliders::State,
    joints: joints::State,
}

impl Panels {
    /// Returns where the picture goes.
    pub fn show(&mut self, ui: &mut Ui, editor: &mut Editor, picture: egui::TextureId) -> egui::Rect {
        if !ui.ctx().text_edit_focused() {
            editor.wants_framing |= ui.input_mut(|input| input.consume_key(egui::Modifiers::NONE, Key::F));
            editor.transport.playing ^=
                ui.input_mut(|input| input.consume_key(egui::Modifiers::NONE, Key::Space));
        }
        let frame = Frame::new().fill(ui.visuals().panel_fill).inner_margin(Margin::symmetric(12, 10));
        Panel::left("controls")
            .frame(frame)
            .default_size(340.0)
            .size_range(290.0..=640.0)
            .show(ui, |ui| self.controls(ui, editor));
        Panel::bottom("timeline").frame(frame).resizable(false).show(ui, |ui| timeline::show(ui, editor));
        CentralPanel::no_frame().show(ui, |ui| viewport::show(ui, editor, picture)).inner
    }

    fn controls(&mut self, ui: &mut Ui, editor: &mut Editor) {
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Min), |ui| {
            let is_shaped = !editor.shape.sliders.is_empty() || !editor.shape.proportions.is_empty();
            if ui.add_enabled(is_shaped, egui::Button::new("Reset all")).clicked() {
                editor.shape.sliders.clear();
                editor.shape.proportions.clear();
            }
            if ui
                .add_enabled(is_shaped, egui::Button::new("Copy"))
                .on_hover_text("Copy the shape, as the text of a shape file")
                .clicked()
            {
                ui.ctx().copy_text(serde_json::to_string_pretty(&editor.shape).unwrap_or_default());
            }
            ui.with_layout(egui::Layout::left_to_right(egui::Align::Min), |ui| {
                ui.add(egui::Label::new(egui::RichText::new(&editor.name).heading().strong()).truncate());
            });
        });
        ui.add_space(4.0);
        ui.horizontal(|ui| {
            for (tab, name) in [
                (Tab::Sliders, "Sliders"),
                (Tab::Joints, "Joints"),
                (Tab::Crowd, "Crowd"),
                (Tab::Look, "Look"),
            ] {
                ui.selectable_value(&mut self.tab, tab, name);
            }
        });
        ui.separator();
        messages(ui, editor);
        match self.tab {
            Tab::Sliders => sliders::show(ui, editor, &mut self.sliders),
            Tab::Joints => joints::show(ui, editor, &mut self.joints),
            Tab::Crowd => crowd::show(ui, editor),
            Tab::Look => look::show(ui, &mut editor.scene),
        }
    }
}

fn messages(ui: &mut Ui, editor: &Editor) {
    if let Some(problem) = &editor.problem {
        ui.colored_label(ui.visuals().error_fg_color, problem);
    }
    if !editor.warnings.is_empty() {
        let heading = egui::RichText::new(format!("Warnings ({})", editor.warnings.len()))
            .color(ui.visuals().warn_fg_color);
        ui.collapsing(heading, |ui| {
            ScrollArea::vertical().max_height(140.0).show(ui, |ui| {
                editor.warnings.iter().for_each(|warning| drop(ui.small(warning.to_string())))
            });
        });
    }
}

/// A search box. It returns a test for names.
fn search(ui: &mut Ui, text: &mut String, hint: &str) -> impl Fn(&str) -> bool + use<> {
    ui.add(
        egui::TextEdit::singleline(text)
            .hint_text(hint)
            .desired_width(f32::INFINITY)
            .margin(Margin::symmetric(6, 4)),
    );
    let wanted = crate::names::folded(text);
    move |name| wanted.is_empty() || name.to_lowercase().contains(&wanted)
}
