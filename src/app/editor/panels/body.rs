//! A body as people think of it: its sliders, the lengths and sizes of its parts, and its measures.

use super::hover::Hover;
use super::row::Row;
use super::shared::Shared;
use crate::app::editor::edits::Measurements;
use crate::app::editor::state::{Editor, SliderKind};
use crate::base::length::INCH;
use crate::character::build_control;
use crate::{Build, Measure};
use egui::{Align, Layout, Ui};

/// A measure's slider runs between these fractions of the unshaped model's measure.
const RANGE: [f32; 2] = [0.55, 1.7];

#[derive(Default)]
pub(super) struct State {
    pub shows_measures: bool,
    pub measurements: Option<Measurements>,
    /// The measure last under the pointer.
    pub touched: Option<Measure>,
}

pub(super) fn show(ui: &mut Ui, editor: &mut Editor, state: &mut State, shared: &mut Shared) {
    ui.horizontal(|ui| {
        for (name, shows_measures) in [("Shape", false), ("Measures", true)] {
            if ui.add(egui::Button::new(name).selected(state.shows_measures == shows_measures)).clicked() {
                state.shows_measures = shows_measures;
            }
        }
    });
    if state.shows_measures {
        return measures(ui, editor, state);
    }
    let sliders = editor.sliders_of(SliderKind::Body);
    if sliders.is_empty() {
        super::sliders::offer_synthesis(ui, editor, "This model has no sliders for its body.");
    }
    shared.slider_groups(ui, editor, &sliders);
    build(ui, editor, &mut shared.hover);
}

fn measures(ui: &mut Ui, editor: &mut Editor, state: &mut State) {
    let measurements = Measurements::of(&mut state.measurements, editor);
    ui.horizontal(|ui| {
        ui.weak("Type a number, or drag.");
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            for (is_inches, name) in [(true, "inches"), (false, "cm")] {
                if ui.selectable_value(&mut editor.app.shows_inches, is_inches, name).changed() {
                    editor.app.store_settings();
                }
            }
        });
    });
    let unit = unit(editor).0;
    let mut change = None;
    state.touched = None;
    for &(measure, meters, _) in &measurements.paths {
        let name = measure.to_string();
        let unshaped = measurements.unshaped.get(&measure).map_or(meters, |unshaped| *unshaped) / unit;
        let held = measurements.held.get(&measure).filter(|held| (*held - meters).abs() < 0.004 * meters);
        let row = ui.horizontal(|ui| {
            let mut is_held = measurements.held.contains_key(&measure);
            let pin = ui.checkbox(&mut is_held, "").on_hover_text("Hold it while others are set");
            super::named(&pin, &format!("Hold {name}"));
            if pin.changed() {
                change = Some((measure, is_held.then_some(meters)));
            }
            let row =
                Row::new(&name, RANGE[0] * unshaped..=RANGE[1] * unshaped, unshaped).decimals(1).length(unit);
            if let Some(value) = row.show(ui, held.map_or(meters, |held| *held) / unit) {
                change = Some((measure, Some(value * unit)));
            }
        });
        if row.response.contains_pointer() {
            state.touched = Some(measure);
        }
    }
    if let Some((measure, meters)) = change {
        measurements.set(editor, measure, meters);
    }
    for miss in &measurements.misses {
        ui.colored_label(ui.visuals().warn_fg_color, miss.to_string());
    }
    ui.weak("Those that you set hold while you set others, until you edit the body in some other way.");
}

/// The display unit's size in metres, and its symbol.
pub(super) fn unit(editor: &Editor) -> (f32, &'static str) {
    if editor.app.shows_inches { (INCH, "in") } else { (0.01, "cm") }
}

fn build(ui: &mut Ui, editor: &mut Editor, hover: &mut Hover) {
    let model = editor.model().clone();
    let controls: Vec<_> =
        Build::ALL.into_iter().filter_map(|build| Some((build, build_control(&model, build)?))).collect();
    if !controls.is_empty() {
        super::heading(ui, "Build");
    }
    for (build, control) in controls {
        let name = match build {
            Build::Height => "overall size".to_owned(),
            Build::Head => "head size".to_owned(),
            Build::Shoulders => "collarbone length".to_owned(),
            _ => format!("{} length", build.to_string().trim_end_matches('s')),
        };
        let row = Row::new(&name, 0.4..=2.5, 1.0).logarithmic();
        let shown = ui.scope(|ui| row.show(ui, control.parameter.value(editor.shape())));
        hover.row(ui, shown.response.rect, || control.parameter.clone());
        if let Some(factor) = shown.inner {
            editor.edit_shape(|shape| control.parameter.set(shape, factor));
        }
    }
}
