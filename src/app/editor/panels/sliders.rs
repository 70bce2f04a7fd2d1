//! The morph sliders, under their headings, with locks and randomising.

use super::hover::Hover;
use super::lock::lock;
use super::row::Row;
use crate::Slider;
use crate::app::editor::state::{Editor, SliderKind};
use crate::asset::model::AGE_SLIDER;
use crate::character::ShapeParameter;
use crate::formats::BuiltIn;
use egui::collapsing_header::CollapsingState;
use egui::{Align, Button, Layout, RichText, Ui};
use std::collections::BTreeSet;

/// Past this many sliders with no heading, their first words become headings.
const MAX_UNGROUPED: usize = 40;
const COVERED: &str = "Single targets";

#[derive(Default)]
pub(super) struct State {
    search: String,
    /// The sliders that randomising and sculpting leave alone.
    pub locked: BTreeSet<String>,
    seed: u64,
    /// The slider last under the pointer.
    pub touched: Option<String>,
}

/// Says why there are no sliders, and offers to make some.
pub(super) fn offer_synthesis(ui: &mut Ui, editor: &mut Editor, why: &str) {
    ui.label(why);
    if !editor.model().has_joints() {
        ui.label("It has no skeleton to make any from, either.");
    } else if let Some(shape) = editor.group_shape_mut() {
        let button = Button::new("Make sliders from its skeleton");
        shape.synthesize |= ui.add_enabled(!shape.synthesize, button).clicked();
    }
}

/// Shows every slider, with a search.
pub(super) fn show(ui: &mut Ui, editor: &mut Editor, (state, hover): (&mut State, &mut Hover)) {
    if editor.sliders().is_empty() {
        return offer_synthesis(ui, editor, "This model has no morph targets.");
    }
    ui.horizontal(|ui| {
        if ui.button("Randomise").on_hover_text("Locked sliders stay as they are").clicked() {
            state.seed += 1;
            editor.randomize(state.seed, |name| state.locked.contains(name));
        }
        let is_shaped = editor.shape().appearance() != Default::default();
        if ui.add_enabled(is_shaped, Button::new("Reset all")).clicked() {
            editor.apply_appearance(Default::default());
        }
        ui.checkbox(&mut editor.is_mirrored, "Mirror")
            .on_hover_text("A change to a left or a right slider goes to both");
    });
    let groups = grouped(editor.sliders(), super::search(ui, &mut state.search, "Search sliders"));
    if groups.is_empty() {
        ui.weak("No slider has that in its name.");
    }
    // A search has its own collapsing headers, all open, so that no match is hidden.
    let is_searching = !state.search.is_empty();
    super::scrolled(ui, "sliders", |ui| {
        for (name, members) in &groups {
            ui.push_id(is_searching, |ui| {
                group(ui, editor, (state, hover), (name, is_searching || name != COVERED), members)
            });
        }
    });
}

/// Shows some sliders under their headings. Expressions start folded away, unless they are all that there is.
pub(super) fn groups(
    ui: &mut Ui,
    editor: &mut Editor,
    (state, hover): (&mut State, &mut Hover),
    indices: &[usize],
) {
    let mut groups = grouped(editor.sliders(), |_| true);
    groups.iter_mut().for_each(|(_, members)| members.retain(|index| indices.contains(index)));
    groups.retain(|(_, members)| !members.is_empty());
    let regions = &editor.models.edited().regions().all;
    let are_expressions =
        |members: &[usize]| members.iter().all(|&index| regions[index].kind == SliderKind::Expression);
    groups.sort_by_key(|(name, members)| (name == COVERED, are_expressions(members)));
    let is_open = |(name, members): &(String, Vec<usize>)| {
        name != COVERED && (!are_expressions(members) || are_expressions(indices))
    };
    let are_open: Vec<bool> = groups.iter().map(is_open).collect();
    for ((name, members), is_open) in groups.iter().zip(are_open) {
        group(ui, editor, (state, hover), (name, is_open), members);
    }
}

/// The matching sliders under their headings.
pub(super) fn grouped(sliders: &[Slider], matches: impl Fn(&str) -> bool) -> Vec<(String, Vec<usize>)> {
    let first_word = |slider: &Slider| {
        slider.name.split(['-', '_', '.', ' ']).find(|word| word.len() > 1).unwrap_or_default().to_lowercase()
    };
    let mut counts = rustc_hash::FxHashMap::<String, usize>::default();
    sliders
        .iter()
        .filter(|slider| slider.group.is_none() && !slider.is_covered)
        .for_each(|slider| *counts.entry(first_word(slider)).or_default() += 1);
    let is_long = counts.values().sum::<usize>() > MAX_UNGROUPED;
    let mut groups: Vec<(String, Vec<usize>)> = Vec::new();
    for (index, slider) in sliders.iter().enumerate().filter(|(_, slider)| matches(&slider.name)) {
        let by_word =
            || Some(first_word(slider)).filter(|word| is_long && counts[word] >= 3 && !word.is_empty());
        let name = if slider.is_covered {
            COVERED.to_owned()
        } else {
            slider.group.clone().or_else(by_word).unwrap_or_else(|| "General".to_owned())
        };
        match groups.iter_mut().find(|group| group.0 == name) {
            Some(group) => group.1.push(index),
            None => groups.push((name, vec![index])),
        }
    }
    groups.sort_by_key(|group| group.0 == COVERED);
    groups
}

fn group(
    ui: &mut Ui,
    editor: &mut Editor,
    (state, hover): (&mut State, &mut Hover),
    (name, starts_open): (&str, bool),
    members: &[usize],
) {
    let fold = CollapsingState::load_with_default_open(ui.ctx(), ui.scope_id().with(name), starts_open);
    let header = fold.show_header(ui, |ui| {
        ui.label(RichText::new(name).strong());
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let sliders = members.iter().map(|&index| &editor.sliders()[index]);
            lock(ui, &mut state.locked, name, sliders.clone().map(|slider| &slider.name));
            if sliders.clone().all(|slider| editor.slider_value(slider) == slider.default) {
                return;
            }
            let reset = ui.small_button("Reset");
            super::named(&reset, &format!("Reset {name}"));
            if !reset.clicked() {
                return;
            }
            for &index in members {
                editor.set_one_slider(index, editor.sliders()[index].default);
            }
        });
    });
    header
        .body_unindented(|ui| members.iter().for_each(|&index| row(ui, editor, (state, hover), name, index)));
}

/// Says what a slider stands for, where its name and number do not.
fn plain_label(editor: &Editor, slider: &Slider) -> Option<String> {
    let is_human = |path| matches!(BuiltIn::named(path), Ok(Some(BuiltIn::Human)));
    match slider.name.as_str() {
        AGE_SLIDER => {
            let years = editor.model().file().variety.years_at(editor.slider_value(slider))?;
            Some(format!("age, {years:.0} years"))
        }
        "sex" if editor.model_path().is_some_and(is_human) => Some("female to male".to_owned()),
        _ => None,
    }
}

pub(super) fn row(
    ui: &mut Ui,
    editor: &mut Editor,
    (state, hover): (&mut State, &mut Hover),
    heading: &str,
    index: usize,
) {
    let size = egui::vec2(ui.available_width(), ui.spacing().interact_size.y);
    let place = egui::Rect::from_min_size(ui.cursor().min, size);
    let slider = &editor.sliders()[index];
    if ui.rect_contains_pointer(place) {
        state.touched = Some(slider.name.clone());
    }
    hover.row(ui, place, || ShapeParameter::Sliders(vec![slider.clone()]));
    let mut changed = None;
    let builder = egui::UiBuilder::new().id_salt(&slider.name).max_rect(place);
    ui.scope_builder(builder.layout(Layout::right_to_left(Align::Center)), |ui| {
        ui.set_min_size(size);
        // Rows out of sight cost only their space.
        if ui.is_rect_visible(place) {
            lock(ui, &mut state.locked, &slider.name, [&slider.name].into_iter());
            let row = Row::new(&slider.name, slider.min..=slider.max, slider.default)
                .under(heading)
                .labelled(plain_label(editor, slider));
            changed = ui
                .with_layout(Layout::top_down(Align::Min), |ui| row.show(ui, editor.slider_value(slider)))
                .inner;
        }
    });
    if let Some(value) = changed {
        editor.set_slider(index, value);
    }
}
