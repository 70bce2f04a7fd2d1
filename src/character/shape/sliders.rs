//! Turning sliders' names and values into morph weights.

use super::{CharacterShape, ShapeSlider};
use crate::Slider;
use crate::asset::model::{BlendSpace, ExpressionOverride, Ramp, SliderBinding, slider_bindings};
use crate::base::names::NameIndex;
use crate::base::sorted::merge_by_index;

/// What a shape's sliders do to one list of morph targets.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ResolvedSliders {
    /// A weight from 0 to 1 for each target.
    pub weights: Vec<f32>,
    /// The names of the sliders that drive no target.
    pub unresolved: Vec<String>,
}

/// For each slider's name, the morph channels that it drives.
#[derive(Clone, Debug)]
pub(super) struct SliderTable {
    /// An axis of the blend space has an entry with no channel.
    pub names: NameIndex<Option<(u32, Ramp)>>,
    overrides: Vec<ExpressionOverride>,
    /// The model's blend space, and each channel that it drives with its target's index there.
    blended: Option<(BlendSpace, Vec<(u32, usize)>)>,
}

impl SliderTable {
    /// Each binding of a slider to a target comes with the channel of its mesh's first target.
    pub fn new<'a>(
        reaches: impl Iterator<Item = (usize, SliderBinding<'a>)>,
        overrides: &[ExpressionOverride],
        blended: Option<(BlendSpace, Vec<(u32, usize)>)>,
    ) -> Self {
        let entry = |(first, reach): (usize, SliderBinding<'a>)| {
            (reach.slider, Some(((first + reach.target) as u32, reach.ramp)))
        };
        let mut entries: Vec<_> = reaches.map(entry).collect();
        if let Some((space, channels)) = &blended {
            let is_blended = |channel: u32| channels.binary_search_by_key(&channel, |entry| entry.0).is_ok();
            entries.retain(|(_, driven)| !driven.is_some_and(|(channel, _)| is_blended(channel)));
            entries.extend(space.axes.iter().map(|axis| (axis.slider.as_str(), None)));
        }
        Self { names: NameIndex::new(entries.into_iter()), overrides: overrides.to_vec(), blended }
    }

    /// Each channel that the sliders drive and its weight, in rising order of channel.
    pub fn weights(&self, sliders: &[ShapeSlider]) -> Vec<(u32, f32)> {
        let mut weights = Vec::with_capacity(2 * sliders.len());
        for slider in sliders {
            if let Some((name, driven)) = self.names.find(&slider.name) {
                let limit = self.overrides.iter().find(|limit| limit.slider == *name);
                let value = limit.map_or(slider.value, |limit| {
                    slider.value.min(1.0)
                        * limit.kept_fraction(|other| self.sum(sliders, other).unwrap_or(0.0))
                });
                weights.extend(driven.iter().flatten().map(|&(channel, ramp)| (channel, ramp.weight(value))));
            }
        }
        weights.extend(self.blended_weights(sliders));
        merge_by_index(&mut weights, |entry| entry.0, |sum, more| sum.1 = (sum.1 + more.1).min(1.0));
        weights
    }

    /// The weights of the blend space, if any of its sliders is set.
    fn blended_weights(&self, sliders: &[ShapeSlider]) -> Vec<(u32, f32)> {
        let Some((space, channels)) = &self.blended else { return Vec::new() };
        let values: Vec<_> = space.axes.iter().map(|axis| self.sum(sliders, &axis.slider)).collect();
        if values.iter().all(Option::is_none) {
            return Vec::new();
        }
        let weights =
            space.weights_at(values.iter().zip(&space.axes).map(|(set, axis)| set.unwrap_or(axis.default)));
        channels.iter().map(|&(channel, target)| (channel, weights[target])).collect()
    }

    fn sum(&self, sliders: &[ShapeSlider], name: &str) -> Option<f32> {
        let has_name =
            |slider: &&ShapeSlider| self.names.find(&slider.name).is_some_and(|(found, _)| found == name);
        sliders.iter().filter(has_name).map(|slider| slider.value).reduce(|sum, value| sum + value)
    }

    pub fn unresolved<'a>(&self, sliders: &'a [ShapeSlider]) -> impl Iterator<Item = &'a String> {
        sliders.iter().map(|slider| &slider.name).filter(|name| self.names.find(name).is_none())
    }
}

impl CharacterShape {
    /// Gives each target its weight, by the rules in the manual's page on shapes.
    pub fn resolve_sliders(&self, target_names: &[String]) -> ResolvedSliders {
        let table = SliderTable::new(
            slider_bindings(target_names, &[]).into_iter().map(|reach| (0, reach)),
            &[],
            None,
        );
        let mut weights = vec![0.0; target_names.len()];
        for (target, weight) in table.weights(&self.sliders) {
            weights[target as usize] = weight;
        }
        ResolvedSliders { weights, unresolved: table.unresolved(&self.sliders).cloned().collect() }
    }

    /// The value that the shape gives one of a model's sliders. Its names must be spelled as the model spells them.
    pub(crate) fn value_of(&self, slider: &Slider) -> f32 {
        slider.value_under(self.sliders.iter().filter(|set| set.name == slider.name).map(|set| set.value))
    }
}
