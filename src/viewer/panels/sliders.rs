//! The morph sliders, under their headings, and the presets.

use super::row::Row;
use crate::viewer::Editor;
use egui::{CollapsingHeader, ScrollArea, Ui};

#[derive(Default)]
pub(super) struct State {
    search: String,
}

pub(super) fn show(ui: &mut Ui, editor: &mut Editor, state: &mut State) {
    if editor.sliders.is_empty() {
        ui.label("This model has no morph targets. Its proportions can still be changed, under Joints.");
        return;
    }
    if !editor.presets.is_empty() {
        ui.horizontal_wrapped(|ui| {
            for (name, preset) in &editor.presets {
                if ui.add(egui::Button::new(*name).selected(*preset == editor.shape)).clicked() {
                    editor.shape = preset.clone();
                }
            }
        });
        ui.add_space(2.0);
    }
    let matches = super::search(ui, &mut state.search, "Search sliders");
    let mut groups: Vec<(Option<String>, Vec<usize>)> = Vec::new();
    for (index, slider) in editor.sliders.iter().enumerate().filter(|(_, slider)| matches(&slider.name)) {
        match groups.iter_mut().find(|(group, _)| *group == slider.group) {
            Some((_, members)) => members.push(index),
            None => groups.push((slider.group.clone(), vec![index])),
        }
    }
    if groups.is_empty() {
        ui.weak("No slider has that in its name.");
    }
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        for (group, members) in groups {
            let mut rows = |ui: &mut Ui| members.iter().for_each(|&index| row(ui, editor, index));
            match group {
                Some(group) => drop(
                    CollapsingHeader::new(egui::RichText::new(group).strong())
                        .default_open(true)
                        .show_unindented(ui, rows),
                ),
                None => rows(ui),
            }
        }
    });
}

fn row(ui: &mut Ui, editor: &mut Editor, index: usize) {
    let slider = &editor.sliders[index];
    match Row::new(&slider.name, slider.min..=slider.max, slider.default)
        .show(ui, editor.slider_value(slider))
    {
        Some(value) if value == slider.default => editor.shape.sliders.retain(|set| set.name != slider.name),
        Some(value) => editor.shape.set_slider(&slider.name, value),
        None => {}
    }
}
