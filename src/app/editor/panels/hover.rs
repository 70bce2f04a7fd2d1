//! The control under the pointer, whose reach is highlighted on the body.

use crate::app::editor::state::Editor;
use crate::app::editor::viewport::highlight_of;
use crate::character::ShapeParameter;
use egui::{Rect, Ui};

#[derive(Default)]
pub(super) struct Hover {
    control: Option<ShapeParameter>,
    /// The row that was last pressed. It has no highlight until the pointer has been on another, so that an edit can be seen.
    pressed: Option<Rect>,
}

impl Hover {
    /// Notes a row, and the control that it sets. A touch screen has no hovering.
    pub fn row(&mut self, ui: &Ui, row: Rect, control: impl FnOnce() -> ShapeParameter) {
        let (is_down, pressed_at, is_touch) = ui.input(|input| {
            (input.pointer.any_down(), input.pointer.press_origin(), input.has_touch_screen())
        });
        if pressed_at.is_some_and(|at| row.contains(at)) {
            self.pressed = Some(row);
        }
        if ui.rect_contains_pointer(row) && !is_down && !is_touch && self.pressed != Some(row) {
            (self.control, self.pressed) = (Some(control()), None);
        }
    }

    /// Highlights what this frame's rows have noted.
    pub fn highlight(&mut self, editor: &mut Editor) {
        if let Some((control, (_, id))) = self.control.take().zip(editor.focused_person()) {
            editor.highlight = Some(highlight_of(editor.model(), id.slot, [(&control, 1.0)]));
        }
    }
}
