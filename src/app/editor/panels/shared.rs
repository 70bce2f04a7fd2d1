//! What the panels that edit a person have in common.

use super::{colors, hover::Hover, sliders};
use crate::app::editor::edits::OutfitLocks;
use crate::app::editor::state::Editor;
use crate::app::editor::thumbnails::Thumbnails;
use egui::Ui;

#[derive(Default)]
pub(super) struct Shared {
    pub thumbnails: Thumbnails,
    pub hover: Hover,
    pub sliders: sliders::State,
    pub colors: colors::State,
    pub locks: OutfitLocks,
}

impl Shared {
    /// Shows some of the model's sliders, by their indices, with no headings.
    pub fn slider_rows(&mut self, ui: &mut Ui, editor: &mut Editor, indices: &[usize]) {
        indices
            .iter()
            .for_each(|&index| sliders::row(ui, editor, (&mut self.sliders, &mut self.hover), "", index));
    }

    /// Shows some of the model's sliders under their headings.
    pub fn slider_groups(&mut self, ui: &mut Ui, editor: &mut Editor, indices: &[usize]) {
        sliders::groups(ui, editor, (&mut self.sliders, &mut self.hover), indices);
    }
}
