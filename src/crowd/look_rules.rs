//! Variety rules with their names resolved to numbers, so that sampling a person compares no text.

use crate::asset::model::{ConditionalRule, PersonType, SliderRanges};
use crate::base::names::NameIndex;
use crate::character::{ColorPalette, LookResolver, NamedColor, PatternMatches, SamplingRules};
use crate::{CharacterShape, ShapeColor};
use std::sync::Arc;

/// These index `Vocabulary::patterns` and `Vocabulary::colors`.
pub(super) type PatternId = usize;
pub(super) type ColorId = usize;

/// This has every name and colour that a sampler can give.
#[derive(Debug, Default)]
pub(super) struct Vocabulary {
    pub patterns: Vec<Pattern>,
    pub colors: Vec<PaletteColor>,
}

#[derive(Debug)]
pub(super) struct Pattern {
    pub text: String,
    pub matches: Arc<PatternMatches>,
    /// Whether one of its parts shows unless it is hidden.
    pub shows_by_default: bool,
    /// These nodes have the material slots that it colours.
    pub colored_nodes: Vec<usize>,
}

#[derive(Debug)]
pub(super) struct PaletteColor {
    pub pattern: PatternId,
    pub text: String,
    /// Text that is no colour has none.
    pub resolved: Option<NamedColor>,
}

/// One choice of a colour, for one name or several.
#[derive(Debug)]
pub(super) struct Palette {
    /// Each choice has a colour for each name.
    pub choices: Vec<Vec<ColorId>>,
}

/// This is a `ConditionalRule`.
#[derive(Debug)]
pub(super) struct Condition {
    pub slider: Option<(usize, [f32; 2])>,
    pub part: Option<PatternId>,
    pub sliders: Vec<(usize, [f32; 2])>,
    pub hide: Vec<PatternId>,
    pub palettes: Vec<Palette>,
    pub pace: f32,
}

/// This is a `PersonType`.
#[derive(Debug)]
pub(super) struct TypeRule {
    pub name: Option<String>,
    pub share: f32,
    pub sliders: Vec<(usize, [f32; 2])>,
    pub choose: Vec<PartSet>,
    pub hide: Vec<PatternId>,
    pub palettes: Vec<Palette>,
}

impl Condition {
    /// Whether it has a condition on a slider, which these values of the model's sliders meet.
    pub fn holds_for(&self, values: &[f32]) -> bool {
        self.slider.is_some_and(|(slider, [min, max])| (min..=max).contains(&values[slider]))
    }
}

/// These are the model's rules, or the base shape's.
#[derive(Debug)]
pub(super) struct RuleSet {
    pub from_shape: bool,
    pub palettes: Vec<Palette>,
    pub schemes: Vec<Vec<Palette>>,
    pub conditions: Vec<Condition>,
    pub types: Vec<Vec<TypeRule>>,
}

/// Alternative parts, of which each person wears one.
#[derive(Debug)]
pub(super) struct PartSet {
    /// Each option has its name and its nodes. The option of wearing nothing has neither.
    pub options: Vec<(Option<PatternId>, Vec<usize>)>,
    pub from_shape: bool,
}

impl PartSet {
    pub fn contains(&self, node: &usize) -> bool {
        self.options.iter().any(|(_, nodes)| nodes.contains(node))
    }
}

impl Vocabulary {
    pub fn pattern(&mut self, resolver: &LookResolver, text: &str) -> PatternId {
        self.patterns.iter().position(|known| known.text == text).unwrap_or_else(|| {
            let (model, matches) = (resolver.model(), resolver.matches(text));
            let is_worn = |node: &usize| model.file().worn.iter().any(|(_, nodes)| nodes.contains(node));
            self.patterns.push(Pattern {
                text: text.to_owned(),
                shows_by_default: matches
                    .parts
                    .iter()
                    .any(|node| !model.nodes()[*node].is_optional || is_worn(node)),
                colored_nodes: matches
                    .slot_groups
                    .iter()
                    .flatten()
                    .map(|&slot| model.material_slots()[slot].node)
                    .collect(),
                matches,
            });
            self.patterns.len() - 1
        })
    }

    pub fn color(&mut self, resolver: &LookResolver, name: &str, text: &str) -> ColorId {
        let pattern = self.pattern(resolver, name);
        self.colors.push(PaletteColor {
            pattern,
            text: text.to_owned(),
            resolved: resolver.named_color(name, text),
        });
        self.colors.len() - 1
    }

    pub fn shape_color(&self, color: ColorId) -> ShapeColor {
        let PaletteColor { pattern, text, .. } = &self.colors[color];
        ShapeColor { name: self.patterns[*pattern].text.clone(), color: text.clone() }
    }

    pub fn parts(&self, pattern: PatternId) -> &[usize] {
        &self.patterns[pattern].matches.parts
    }

    /// The palettes leave out the names that `keeps_color` accepts.
    pub fn rule_set(
        &mut self,
        resolver: &LookResolver,
        (rules, from_shape): (&SamplingRules, bool),
        slider_names: &NameIndex<usize>,
        keeps_color: impl Fn(&str) -> bool,
    ) -> RuleSet {
        let palettes = |own: &mut Self, palettes: &[ColorPalette]| -> Vec<Palette> {
            let palette = |ColorPalette { names, colors }: &ColorPalette| {
                let choice = |color: &String| {
                    names
                        .iter()
                        .filter(|name| !keeps_color(name))
                        .map(|name| own.color(resolver, name, color))
                        .collect()
                };
                Palette { choices: colors.iter().map(choice).collect() }
            };
            palettes.iter().map(palette).collect()
        };
        let condition = |(rule, own_palettes): &(ConditionalRule, Vec<ColorPalette>)| Condition {
            slider: rule
                .slider
                .as_ref()
                .and_then(|name| Some(slider_names.find(name)?.1[0]))
                .zip(rule.between),
            part: rule.part.as_ref().map(|part| self.pattern(resolver, part)),
            sliders: slider_ranges(slider_names, &rule.sliders).collect(),
            hide: rule.hide.iter().map(|part| self.pattern(resolver, part)).collect(),
            palettes: palettes(self, own_palettes),
            pace: rule.pace.unwrap_or(1.0),
        };
        let conditions = rules.when.iter().map(condition).collect();
        let mut type_rule = |(one, own_palettes): &(PersonType, Vec<ColorPalette>)| TypeRule {
            name: one.name.clone(),
            share: one.share,
            sliders: slider_ranges(slider_names, &one.sliders).collect(),
            choose: one.choose.iter().map(|names| self.part_set(resolver, names, from_shape)).collect(),
            hide: one.hide.iter().map(|part| self.pattern(resolver, part)).collect(),
            palettes: palettes(self, own_palettes),
        };
        RuleSet {
            from_shape,
            conditions,
            types: rules.types.iter().map(|types| types.iter().map(&mut type_rule).collect()).collect(),
            palettes: palettes(self, &rules.palettes),
            schemes: rules.schemes.iter().map(|scheme| palettes(self, scheme)).collect(),
        }
    }

    fn part_set(&mut self, resolver: &LookResolver, names: &[Option<String>], from_shape: bool) -> PartSet {
        let option = |name: &Option<String>| {
            (
                name.as_ref().map(|name| self.pattern(resolver, name)),
                resolver.nodes_of(std::slice::from_ref(name)),
            )
        };
        let is_there = |(name, nodes): &(Option<PatternId>, Vec<usize>)| {
            name.is_none() || nodes.iter().any(|&node| !resolver.model().nodes()[node].is_hidden)
        };
        PartSet { options: names.iter().map(option).filter(is_there).collect(), from_shape }
    }

    /// Returns the base shape's part sets, then those of the model's sets that the shape does not decide.
    pub fn part_sets(
        &mut self,
        resolver: &LookResolver,
        shape_rules: &SamplingRules,
        base: &CharacterShape,
    ) -> Vec<PartSet> {
        let mut set = |names: &[Option<String>], from_shape: bool| self.part_set(resolver, names, from_shape);
        let shown = base.show.iter().flat_map(|pattern| resolver.matches(pattern).parts.clone());
        let fixed: Vec<usize> =
            shown.chain(shape_rules.choose.iter().flat_map(|names| resolver.nodes_of(names))).collect();
        let (left, taken_over): (Vec<_>, Vec<_>) = resolver
            .rules()
            .choose
            .iter()
            .partition(|names| !resolver.nodes_of(names).iter().any(|node| fixed.contains(node)));
        let mut sets: Vec<PartSet> = shape_rules.choose.iter().map(|names| set(names, true)).collect();
        // Options that conflict with the shape's choices are dropped: showing a dress would take off its top.
        let conflicts: Vec<usize> =
            taken_over.into_iter().flat_map(|names| resolver.nodes_of(names)).collect();
        for names in left {
            let mut set = set(names, false);
            set.options.retain(|option| !option.1.iter().any(|node| conflicts.contains(node)));
            sets.push(set);
        }
        sets
    }
}

pub(super) fn slider_ranges<'a>(
    names: &'a NameIndex<usize>,
    ranges: &'a SliderRanges,
) -> impl Iterator<Item = (usize, [f32; 2])> + 'a {
    ranges.iter().filter_map(|(name, &range)| Some((names.find(name)?.1[0], range)))
}
