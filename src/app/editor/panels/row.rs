//! One line of a panel: a name, a slider and a number that can be typed.

use crate::app::editor::theme::ACCENT;
use crate::base::length::parse_length;
use egui::{Align, DragValue, Label, Layout, Rect, Sense, Slider, Ui, vec2};
use std::ops::RangeInclusive;

const NUMBER_WIDTH: f32 = 56.0;
const DIGIT_WIDTH: f32 = 8.0;

/// With a `unit` in metres it is a length, which may be typed in any other unit.
pub(super) fn number_field(value: &mut f32, unit: Option<f32>) -> DragValue<'_> {
    let field = DragValue::new(value);
    let Some(unit) = unit else { return field };
    // The field shows a negative number with a typographer's minus.
    field.custom_parser(move |text| Some(f64::from(parse_length(&text.replace('−', "-"), unit).ok()? / unit)))
}

/// A labelled field for a random seed. Says whether the user changed it.
pub(super) fn seed_field(ui: &mut Ui, seed: &mut u64) -> bool {
    let label = ui.label("seed");
    ui.add(DragValue::new(seed).speed(0.1).update_while_editing(false)).labelled_by(label.id).changed()
}

pub(super) struct Row<'a> {
    name: &'a str,
    /// What is shown of the name.
    label: String,
    range: RangeInclusive<f32>,
    /// The value that a double click on the name restores.
    default: f32,
    decimals: usize,
    logarithmic: bool,
    /// For a length, the metres in one of its numbers.
    unit: Option<f32>,
}

impl<'a> Row<'a> {
    pub fn new(name: &'a str, range: RangeInclusive<f32>, default: f32) -> Self {
        Self {
            name,
            label: name.replace('_', " "),
            range,
            default,
            decimals: 2,
            logarithmic: false,
            unit: None,
        }
    }

    /// Leaves out a word that the heading above it already says.
    pub fn under(self, heading: &str) -> Self {
        let words: Vec<&str> =
            self.name.split(['-', '_']).filter(|word| !word.eq_ignore_ascii_case(heading)).collect();
        let is_repeated = !words.is_empty() && words.len() < self.name.split(['-', '_']).count();
        if is_repeated { Self { label: words.join(" "), ..self } } else { self }
    }

    /// Shows this text, if any, in place of the name.
    pub fn labelled(self, label: Option<String>) -> Self {
        Self { label: label.unwrap_or(self.label), ..self }
    }

    pub fn decimals(self, decimals: usize) -> Self {
        Self { decimals, ..self }
    }

    /// Makes it a length, counted in `unit` metres, that may be typed in any other unit.
    pub fn length(self, unit: f32) -> Self {
        Self { unit: Some(unit), ..self }
    }

    pub fn logarithmic(self) -> Self {
        Self { logarithmic: true, ..self }
    }

    /// Shows the row for a value that it changes in place.
    pub fn edit(self, ui: &mut Ui, value: &mut f32) {
        *value = self.show(ui, *value).unwrap_or(*value);
    }

    /// Returns the new value, if the user changed it.
    pub fn show(self, ui: &mut Ui, before: f32) -> Option<f32> {
        let mut value = before;
        ui.horizontal(|ui| {
            let height = ui.spacing().interact_size.y;
            let name_width = (0.4 * ui.available_width()).round();
            let text = egui::RichText::new(&self.label);
            let label = Label::new(if before == self.default { text } else { text.strong() })
                .truncate()
                .sense(Sense::CLICK);
            let layout = Layout::left_to_right(Align::Center);
            let name = ui.allocate_ui_with_layout(vec2(name_width, height), layout, |ui| {
                ui.set_min_width(name_width);
                ui.add(label)
            });
            if name.inner.double_clicked() {
                value = self.default;
            }
            // A number that overflowed its field would widen the panel in every frame.
            let digits = format!("{before:.*}", self.decimals).len() as f32;
            let number_width = NUMBER_WIDTH.max(DIGIT_WIDTH * digits + 2.0 * ui.spacing().button_padding.x);
            ui.spacing_mut().slider_width = ui.available_width() - number_width - ui.spacing().item_spacing.x;
            let slider =
                Slider::new(&mut value, self.range.clone()).show_value(false).logarithmic(self.logarithmic);
            let track = ui
                .add(slider.clamping(egui::SliderClamping::Edits).max_decimals(self.decimals))
                .labelled_by(name.inner.id)
                .rect;
            self.mark_change(ui, track, value);
            let speed = if self.logarithmic { before } else { self.range.end() - self.range.start() } / 200.0;
            let number = number_field(&mut value, self.unit)
                .range(self.range.clone())
                .clamp_existing_to_range(false)
                .speed(speed);
            let number = ui.add_sized(
                [number_width, height],
                number.fixed_decimals(self.decimals).update_while_editing(false),
            );
            super::named(&number, &format!("{} value", self.name));
        });
        (value != before && value.is_finite()).then_some(value)
    }

    /// Fills the track from the default value to this one.
    fn mark_change(&self, ui: &Ui, track: Rect, value: f32) {
        let radius = track.height() / 2.5;
        let scaled = |value: f32| if self.logarithmic { value.ln() } else { value };
        let ends = scaled(*self.range.start())..=scaled(*self.range.end());
        let x = |value: f32| {
            egui::remap_clamp(scaled(value), ends.clone(), track.left() + radius..=track.right() - radius)
        };
        let from = x(self.default);
        let to = x(value);
        if (to - from).abs() > radius {
            let rim = to - radius.copysign(to - from);
            ui.painter().hline(from.min(rim)..=from.max(rim), track.center().y, (4.0, ACCENT));
        }
        if value != self.default {
            ui.painter().circle_filled(egui::pos2(to, track.center().y), radius - 2.5, ACCENT);
        }
    }
}
