//! The place on the body that was clicked: just its parts, colours and sliders.

use super::shared::Shared;
use super::{colors, heading, joints, look};
use crate::app::editor::edits::Selection;
use crate::app::editor::state::Editor;
use egui::Ui;

pub(super) fn show(ui: &mut Ui, editor: &mut Editor, selection: &Selection, shared: &mut Shared) {
    let index_of = |name: &String| editor.sliders().iter().position(|slider| slider.name == *name);
    let sliders: Vec<usize> = selection.sliders.iter().filter_map(index_of).collect();
    match &selection.choice {
        Some(choice) => look::choice_page(ui, editor, choice, shared, &sliders),
        None => shared.slider_rows(ui, editor, &sliders),
    }
    for name in selection.materials.iter().filter(|_| selection.choice.is_none()) {
        heading(ui, &colors::title_of(name));
        colors::swatches(ui, editor, &mut shared.colors, name);
    }
    if let Some(joint) = selection.joint.as_ref().filter(|_| selection.choice.is_none()) {
        heading(ui, "Its bone");
        joints::proportion_rows(ui, editor, joint, &mut shared.hover);
    }
}
