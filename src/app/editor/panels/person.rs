//! Someone to start from: the presets, variations on the edited person, and the colour of their skin.

use super::gallery::{TALL, Tile, gallery};
use super::shared::Shared;
use super::{colors, heading};
use crate::app::editor::edits::Distance;
use crate::app::editor::state::Editor;
use crate::app::editor::thumbnails::{Subject, Thumbnail};
use crate::{CharacterShape, Model};
use egui::{Button, Ui};

#[derive(Default)]
pub(super) struct State {
    /// The model that the shapes here are for, and the presets that it had.
    known: Option<(Model, Vec<(String, CharacterShape)>)>,
    people: Vec<(String, CharacterShape)>,
    variations: Vec<(String, CharacterShape)>,
    /// Whom of a crowd the variations are on.
    picked: Option<(usize, usize)>,
    round: u64,
}

pub(super) fn show(ui: &mut Ui, editor: &mut Editor, state: &mut State, shared: &mut Shared) {
    if state
        .known
        .as_ref()
        .is_none_or(|(model, presets)| !model.is(editor.model()) || *presets != editor.files.presets)
    {
        let known = Some((editor.model().clone(), editor.files.presets.clone()));
        *state = State { known, people: editor.people_to_start_from(), ..State::default() };
    }
    if std::mem::replace(&mut state.picked, editor.picked_person()) != state.picked {
        state.variations.clear();
    }
    ui.horizontal(|ui| {
        for (distance, name, meaning) in [
            (Distance::Near, "Similar", "Variations that are near this person, in the same clothes"),
            (Distance::Far, "Different", "Variations that are far from this person. What is locked stays"),
        ] {
            if ui.button(name).on_hover_text(meaning).clicked() {
                let shapes =
                    editor.variations((distance, state.round), &shared.sliders.locked, &shared.locks);
                state.variations = (1..).map(|number| format!("variation {number}")).zip(shapes).collect();
                state.round += 1;
            }
        }
        if !state.variations.is_empty() && ui.button("Presets").clicked() {
            state.variations.clear();
        }
        let is_shaped = editor.shape().appearance() != Default::default();
        if ui.add_enabled(is_shaped, Button::new("Start over")).clicked() {
            editor.apply_appearance(CharacterShape::default());
        }
    });
    let people = if state.variations.is_empty() { &state.people } else { &state.variations };
    let own = editor.shape().appearance();
    let tile = |(name, shape): &(String, CharacterShape)| Tile::named(name, shape.appearance() == own);
    let tiles: Vec<Tile> = people.iter().map(tile).collect();
    let thumbnail = |index: usize| {
        let mut shape = editor.shape().clone();
        shape.set_appearance(people[index].1.appearance());
        Thumbnail { shape, subject: Subject::Whole }
    };
    if let Some(index) = gallery(ui, &mut shared.thumbnails, (&tiles, TALL), thumbnail) {
        editor.apply_appearance(people[index].1.clone());
        editor.wants_framing |= editor.person_count() == 1;
    }
    if let Some(skin) = colors::materials_named(editor, "skin").first() {
        heading(ui, "Skin");
        colors::swatches(ui, editor, &mut shared.colors, skin);
    }
    ui.add_space(6.0);
    ui.weak("Pick the nose, the hair or the clothes in the picture to change just that.");
}
