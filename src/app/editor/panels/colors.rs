//! Choosing the colour of a material or a part: swatches, a picker, and rows that open into those.

use super::color_picker::color_picker;
use super::lock::lock;
use crate::app::editor::state::Editor;
use crate::app::editor::theme::{ACCENT, TRACK};
use crate::base::names::{has_any_word, words};
use crate::character::{Color, suggested_colors};
use egui::text::CCursorRange;
use egui::{Align, Button, Color32, Label, Layout, RichText, TextEdit, Ui, vec2};
use std::collections::BTreeSet;

#[derive(Default)]
pub(super) struct State {
    /// The kind and the name of the row that is open.
    open: Option<(&'static str, String)>,
    /// The material or part whose picker is open.
    picking: Option<String>,
    typed: String,
    /// Whether the click that gave the colour's field the focus has yet to end.
    is_focusing: bool,
}

/// The visible materials whose names have one of these words.
pub(super) fn materials_named(editor: &Editor, list: &str) -> Vec<String> {
    editor.visible_materials().into_iter().filter(|name| has_any_word(&words(name), list)).collect()
}

pub(super) fn title_of(material: &str) -> String {
    format!("Colour of the {}", material.replace('_', " "))
}

pub(super) fn material_row(
    ui: &mut Ui,
    editor: &mut Editor,
    state: &mut State,
    name: &String,
    locked: &mut BTreeSet<String>,
) {
    row(ui, editor, state, name, "material", |ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            lock(ui, locked, &format!("the colour of {name}"), [name].into_iter());
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.add(Label::new(name.replace('_', " ")).truncate())
            });
        });
    });
}

/// Shows a button in the colour of `name`, and then whatever `beside` adds.
pub(super) fn row(
    ui: &mut Ui,
    editor: &mut Editor,
    state: &mut State,
    name: &str,
    kind: &'static str,
    beside: impl FnOnce(&mut Ui),
) {
    let own = Some((kind, name.to_owned()));
    ui.horizontal(|ui| {
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
        let size = vec2(36.0, ui.spacing().interact_size.y);
        // Measuring a colour may decode a texture, so rows out of sight go without.
        let is_in_sight = ui.is_rect_visible(egui::Rect::from_min_size(ui.cursor().min, size));
        let color = if is_in_sight { editor.color_of(name).0 } else { Color([0; 3]) };
        let button = ui.add(swatch(color, state.open == own).min_size(size));
        super::named(&button, &format!("Colour of the {kind} {name}"));
        if button.clicked() {
            state.open = if state.open == own { None } else { own.clone() };
        }
        beside(ui);
    });
    if state.open == own {
        ui.indent(&own, |ui| swatches(ui, editor, state, name));
    }
}

fn swatch(Color([red, green, blue]): Color, is_chosen: bool) -> Button<'static> {
    let edge = if is_chosen { (2.0, ACCENT) } else { (1.0, TRACK) };
    Button::new("").fill(Color32::from_rgb(red, green, blue)).stroke(edge).small()
}

/// Shows the colours that suit a material or a part, and a button that opens a picker for any other.
pub(super) fn swatches(ui: &mut Ui, editor: &mut Editor, state: &mut State, name: &str) {
    let (before, is_set) = editor.color_of(name);
    let (mut chosen, is_picking) = (None, state.picking.as_deref() == Some(name));
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing = vec2(3.0, 3.0);
        let side = ui.spacing().interact_size.y + 3.0;
        for color in suggested_colors(&editor.look_resolver(), name) {
            let button = ui.add(swatch(color, is_set && color == before).min_size(vec2(side, side)));
            super::named(&button, &color.to_string());
            chosen = chosen.or(button.clicked().then_some(color));
        }
        let other = ui.add(Button::new("Other…").selected(is_picking).wrap_mode(egui::TextWrapMode::Extend));
        super::named(&other, &format!("Another colour for {name}"));
        if other.clicked() {
            state.picking = (!is_picking).then(|| name.to_owned());
            // On a phone the picker would open out of sight.
            let picker = other.rect.with_max_y(other.rect.bottom() + 4.0 * (side + 3.0));
            ui.scroll_to_rect(if is_picking { other.rect } else { picker }, None);
        }
    });
    if is_picking {
        chosen = ui.push_id(name, |ui| picker(ui, editor, name, before, state)).inner.or(chosen);
    }
    if chosen.is_some() {
        editor.set_color(name, chosen);
    }
}

fn picker(ui: &mut Ui, editor: &mut Editor, name: &str, before: Color, state: &mut State) -> Option<Color> {
    let mut chosen = color_picker(ui, before.0).map(Color);
    let State { typed, is_focusing, .. } = state;
    ui.horizontal(|ui| {
        let field = ui.add(TextEdit::singleline(typed).desired_width(130.0));
        super::named(&field, "Hex colour");
        // Typing replaces the colour, as it does a number.
        *is_focusing |= field.gained_focus();
        if !ui.input(|input| input.pointer.any_down()) && std::mem::take(is_focusing) {
            super::select_text(&field, CCursorRange::select_all_str(typed.as_str()));
        }
        if field.lost_focus() {
            chosen = Color::parse(typed).filter(|&color| color != before).or(chosen);
        }
        if !field.has_focus() {
            *typed = chosen.unwrap_or(before).to_string();
        }
        let is_own = editor.shape().colors.iter().any(|one| one.name == name);
        if ui.add_enabled(is_own, Button::new("Original colour")).clicked() {
            editor.set_color(name, None);
        }
    });
    if Color::parse(typed).is_none() {
        ui.label(RichText::new("Type a colour such as #2a6f97 or red.").weak());
    }
    chosen
}
