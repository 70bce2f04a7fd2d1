//! The face: some to start from, its colours, and the sliders that shape and move it.

use super::colors;
use super::gallery::{SQUARE, Tile, gallery};
use super::shared::Shared;
use crate::Model;
use crate::app::editor::edits::Face;
use crate::app::editor::state::{Editor, SliderKind};
use crate::app::editor::thumbnails::{Subject, Thumbnail};
use egui::Ui;

#[derive(Default)]
pub(super) struct State {
    faces: Option<(Model, Vec<Face>)>,
}

pub(super) fn show(ui: &mut Ui, editor: &mut Editor, state: &mut State, shared: &mut Shared) {
    state.faces.take_if(|(model, _)| !model.is(editor.model()));
    let (_, faces) = state.faces.get_or_insert_with(|| (editor.model().clone(), editor.faces()));
    let tile = |(index, face): (usize, &Face)| Tile {
        caption: String::new(),
        name: format!("Face {}", index + 1),
        is_chosen: face
            .iter()
            .all(|&(slider, value)| editor.slider_value(&editor.sliders()[slider]) == value),
    };
    let tiles: Vec<Tile> = faces.iter().enumerate().map(tile).collect();
    let thumbnail = |index: usize| {
        let mut shape = editor.shape().clone();
        faces[index]
            .iter()
            .for_each(|&(slider, value)| shape.set_slider(&editor.sliders()[slider].name, value));
        shape.sliders.sort_by(|a, b| a.name.cmp(&b.name));
        Thumbnail { shape, subject: Subject::Face }
    };
    if let Some(index) = gallery(ui, &mut shared.thumbnails, (&tiles, SQUARE), thumbnail) {
        faces[index].iter().for_each(|&(slider, value)| editor.set_one_slider(slider, value));
    }
    for name in colors::materials_named(editor, "skin eyes iris irises hair") {
        colors::material_row(ui, editor, &mut shared.colors, &name, &mut shared.locks.colors);
    }
    let sliders = [SliderKind::Face, SliderKind::Expression].map(|kind| editor.sliders_of(kind)).concat();
    if sliders.is_empty() {
        ui.weak("This model has no sliders for its face.");
    }
    shared.slider_groups(ui, editor, &sliders);
}
