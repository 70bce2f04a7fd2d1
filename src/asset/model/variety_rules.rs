//! Variety rules: how the people of a crowd may differ, as a model or a shape file states it.

use crate::base::error::require;
use crate::base::math::curve;
use crate::base::names::folded;
use crate::{Error, Result};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

const MAX_SHARE: f32 = 1e6;

/// From a pattern over materials and parts to the colours that they may have.
pub(crate) type ColorPalettes = BTreeMap<String, Vec<String>>;
/// From a slider to its least and greatest values.
pub(crate) type SliderRanges = BTreeMap<String, [f32; 2]>;

/// A shape's `variety`: the parts, colours and slider values that the people of a crowd may have.
///
/// It is made by [`CharacterShape::from_json`](crate::CharacterShape::from_json) or any other reader for serde.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct VarietyRules {
    /// Each person gets one of each set, where `None` is nothing.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) choose: Vec<Vec<Option<String>>>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) palettes: ColorPalettes,
    /// Sets of palettes that go together. Each person gets one of these.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) schemes: Vec<ColorPalettes>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) sliders: SliderRanges,
    /// The least and the greatest height, in metres.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) heights: Option<[f32; 2]>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) when: Vec<ConditionalRule>,
    /// Each person is of one type from each list.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) types: Vec<Vec<PersonType>>,
    /// Each population gives some named types other shares.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) populations: BTreeMap<String, BTreeMap<String, f32>>,
    /// The one of those that a crowd is drawn from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) population: Option<String>,
    /// Some values of the slider `age`, each with the years that it stands for, in rising order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) years: Vec<[f32; 2]>,
    /// The least and the greatest age, in years.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) ages: Option<[f32; 2]>,
    /// A factor on how much people's sizes and joint proportions vary.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) proportions: Option<f32>,
}

/// The slider that `years` and `ages` are about.
pub(crate) const AGE_SLIDER: &str = "age";

/// A kind of person, such as a child or an office worker.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct PersonType {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// How common it is, against the others of its list.
    pub share: f32,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub sliders: SliderRanges,
    /// Each of these lists takes the place of the `choose` list that has all its parts.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub choose: Vec<Vec<Option<String>>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub hide: Vec<String>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub palettes: ColorPalettes,
}

/// Rules for those who have a slider within some range, or who wear some part.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ConditionalRule {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub slider: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub between: Option<[f32; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub part: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub hide: Vec<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub palettes: ColorPalettes,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub sliders: SliderRanges,
    /// A factor on how fast they walk, and on how fast their clips play in a crowd that stands in place.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pace: Option<f32>,
}

/// What a name in the rules stands for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum RuleNameKind {
    Part,
    /// A material or a part.
    Surface,
    Slider,
}

impl VarietyRules {
    /// Makes people from `least` to `most` metres tall, and most of them near the middle.
    pub fn set_heights(&mut self, least: f32, most: f32) {
        self.heights = Some([least, most]);
    }

    /// Draws people from one of the model's populations, such as the realistic human's `commuters` or `families`.
    pub fn set_population(&mut self, name: &str) {
        self.population = Some(name.to_owned());
    }

    /// Makes people from `least` to `most` years old, on a model whose rules say what its slider `age` means.
    pub fn set_ages(&mut self, least: f32, most: f32) {
        self.ages = Some([least, most]);
    }

    /// Refuses a population or ages that a model with the rules `own` cannot give.
    pub(crate) fn check_against(&self, own: &Self) -> Result<()> {
        if let Some(name) = &self.population {
            let known: Vec<&String> = own.populations.keys().chain(self.populations.keys()).collect();
            require!(
                !known.is_empty(),
                "population: the model has none to choose from, as builtin:human has"
            );
            if self.shares(own).is_none() {
                return Err(Error::unknown_name("population", name, &known));
            }
        }
        require!(
            self.ages.is_none() || !(self.years.is_empty() && own.years.is_empty()),
            "ages: the model does not say what its sliders mean in years, as builtin:human does"
        );
        Ok(())
    }

    /// The shares of the chosen population, by these rules over a model's own.
    pub(crate) fn shares<'a>(&'a self, own: &'a Self) -> Option<&'a BTreeMap<String, f32>> {
        let name = folded(self.population.as_ref().or(own.population.as_ref())?);
        self.populations
            .iter()
            .chain(&own.populations)
            .find(|(known, _)| folded(known) == name)
            .map(|entry| entry.1)
    }

    /// The range of the slider `age` that gives the chosen ages, by these rules over a model's own.
    pub(crate) fn age_range(&self, own: &Self) -> Option<[f32; 2]> {
        let years = if self.years.is_empty() { &own.years } else { &self.years };
        let keys: Vec<(f32, f32)> = years.iter().map(|&[value, years]| (years, value)).collect();
        Some(self.ages.or(own.ages).filter(|_| !keys.is_empty())?.map(|years| curve(&keys, years)))
    }

    /// The years that a value of the slider `age` stands for, if these rules say.
    #[cfg(feature = "editor")]
    pub(crate) fn years_at(&self, value: f32) -> Option<f32> {
        let keys: Vec<(f32, f32)> = self.years.iter().map(|&key| key.into()).collect();
        (!keys.is_empty()).then(|| curve(&keys, value))
    }

    pub(crate) fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub(crate) fn check(&self) -> Result<()> {
        if let Some([least, most]) = self.heights {
            require!(
                0.0 < least && least <= most && most.is_finite(),
                "variety: heights go from {least} to {most}; give two positive numbers of metres, the lesser first"
            );
        }
        if let Some([least, most]) = self.ages {
            require!(
                0.0 <= least && least <= most && most.is_finite(),
                "variety: ages go from {least} to {most}; give two numbers of years, the lesser first"
            );
        }
        require!(
            self.years.is_sorted_by(|a, b| a[0] < b[0] && a[1] < b[1])
                && self.years.as_flattened().iter().all(|x| x.is_finite()),
            "variety: both numbers of each entry of \"years\" must be greater than those before"
        );
        require!(
            self.proportions.is_none_or(|factor| (0.0..=1.0).contains(&factor)),
            "variety: proportions must be from 0 to 1"
        );
        let of_populations = self.populations.values().flat_map(BTreeMap::values);
        for share in self.types.iter().flatten().map(|one| &one.share).chain(of_populations) {
            require!(
                (0.0..=MAX_SHARE).contains(share),
                "variety: a share must be from 0 to {MAX_SHARE}, not {share}"
            );
        }
        for rule in &self.when {
            require!(
                rule.pace.is_none_or(|pace| (0.1..=10.0).contains(&pace)),
                "variety: a pace must be from 0.1 to 10"
            );
            require!(
                rule.slider.is_some() == rule.between.is_some()
                    && rule.slider.is_some() != rule.part.is_some(),
                "variety: each entry of \"when\" needs either \"part\", or \"slider\" and \"between\""
            );
        }
        let tests = self.when.iter().filter_map(|rule| rule.slider.as_ref().zip(rule.between.as_ref()));
        let ranges = self.sliders.iter().chain(self.when.iter().flat_map(|rule| &rule.sliders));
        let ranges = ranges.chain(self.types.iter().flatten().flat_map(|one| &one.sliders));
        for (name, [least, most]) in ranges.chain(tests) {
            require!(
                least <= most,
                "variety: slider {name:?} goes from {least} to {most}; give the lesser first"
            );
        }
        Ok(())
    }

    pub(crate) fn all_palettes(&self) -> impl Iterator<Item = (&String, &Vec<String>)> {
        let conditional = self.when.iter().map(|rule| &rule.palettes);
        let of_types = self.types.iter().flatten().map(|one| &one.palettes);
        [&self.palettes].into_iter().chain(&self.schemes).chain(of_types).chain(conditional).flatten()
    }

    /// Takes out whatever has a name that `is_known` refuses.
    pub(crate) fn retain(&mut self, mut is_known: impl FnMut(RuleNameKind, &str) -> bool) {
        for sets in self.types.iter_mut().flatten().map(|one| &mut one.choose).chain([&mut self.choose]) {
            for set in sets.iter_mut() {
                set.retain(|part| part.as_ref().is_none_or(|part| is_known(RuleNameKind::Part, part)));
            }
            sets.retain(|set| set.iter().any(Option::is_some));
        }
        for one in self.types.iter_mut().flatten() {
            one.hide.retain(|name| is_known(RuleNameKind::Part, name));
            one.palettes.retain(|name, _| is_known(RuleNameKind::Surface, name));
            one.sliders.retain(|name, _| is_known(RuleNameKind::Slider, name));
        }
        for palettes in [&mut self.palettes].into_iter().chain(&mut self.schemes) {
            palettes.retain(|name, _| is_known(RuleNameKind::Surface, name));
        }
        self.sliders.retain(|name, _| is_known(RuleNameKind::Slider, name));
        self.when.retain_mut(|rule| {
            rule.hide.retain(|name| is_known(RuleNameKind::Part, name));
            rule.palettes.retain(|name, _| is_known(RuleNameKind::Surface, name));
            rule.sliders.retain(|name, _| is_known(RuleNameKind::Slider, name));
            rule.slider.as_ref().is_none_or(|name| is_known(RuleNameKind::Slider, name))
                && rule.part.as_ref().is_none_or(|name| is_known(RuleNameKind::Part, name))
        });
    }
}
