//! The outfit sampler: applies the variety rules to a varied body's sliders, and picks its parts and colours at random.

use super::look_rules::{
    ColorId, Condition, PartSet, PatternId, RuleSet, TypeRule, Vocabulary, slider_ranges,
};
use super::person_types;
use crate::asset::model::{AGE_SLIDER, Outfit, named_as_expressions};
use crate::base::names::NameIndex;
use crate::base::random::Random;
use crate::character::{LookResolver, NamedColor, ResolvedLook, SamplingRules, without_side};
use crate::{CharacterShape, Slider, Wear};
use std::sync::Arc;

#[derive(Debug)]
pub(super) struct OutfitSampler {
    resolver: Arc<LookResolver>,
    vocabulary: Vocabulary,
    /// These are the model's rules, and then the base shape's, which override them.
    rules: [RuleSet; 2],
    sliders: Vec<SliderRule>,
    sets: Vec<PartSet>,
    /// Each node says whether it is in one of the sets.
    is_in_set: Vec<bool>,
    /// Each node says whether the base shape's `hide` rules it out.
    is_banned: Vec<bool>,
    /// These four come from the base shape. `show` lacks the patterns that the sets decide.
    wear: Vec<Wear>,
    hide: Vec<PatternId>,
    show: Vec<PatternId>,
    colors: Vec<ColorId>,
    pub has_colors: bool,
    pub has_paces: bool,
}

/// This is one person's parts and colours, and their sliders once the rules have been applied.
pub(super) struct LookSample {
    /// This has each of the model's sliders.
    pub values: Vec<f32>,
    pub pace: f32,
    hide: Vec<PatternId>,
    show: Vec<PatternId>,
    colors: Vec<ColorId>,
    outfit: Outfit,
}

#[derive(Debug)]
struct SliderRule {
    slider: Slider,
    base: f32,
    /// Whether the base shape sets it, in which case the model's rules leave it alone.
    is_set: bool,
    /// Whether the shape sampler varies it even without a rule.
    is_free: bool,
    is_expression: bool,
    /// The index of the same slider for the other side of the body, if that one comes first.
    mirror: Option<usize>,
    range: Option<[f32; 2]>,
}

impl SliderRule {
    /// With little variation, the value stays near the base shape's.
    fn drawn_from(&self, range: [f32; 2], amount: f32, random: &mut Random) -> f32 {
        let [min, max] = range.map(|end| end.clamp(-1.0, 1.0));
        let nearest = self.base.clamp(min, max);
        let anywhere = min + random.unit() * (max - min);
        (nearest + (2.0 * amount).min(1.0) * (anywhere - nearest)).clamp(self.slider.min, self.slider.max)
    }
}

/// The parts that clash with what everyone wears, and all the alternatives to a default part that does.
fn displaced_parts(resolver: &LookResolver, base: &CharacterShape, sets: &[PartSet]) -> Vec<usize> {
    let (model, outfit) = (resolver.model(), resolver.outfit(base));
    let clashes = model.file().clashes.iter().filter(|&&[worn, _]| outfit.shows[worn]);
    let mut parts: Vec<usize> =
        clashes.map(|&[_, own]| own).filter(|node| sets.iter().any(|set| set.contains(node))).collect();
    let defaults: Vec<usize> =
        parts.iter().copied().filter(|&node| !model.nodes()[node].is_optional).collect();
    let replaced = sets.iter().filter(|set| defaults.iter().any(|node| set.contains(node)));
    parts.extend(replaced.flat_map(|set| &set.options).flat_map(|option| &option.1));
    parts
}

impl OutfitSampler {
    /// `base` must already use the model's own spelling of each name.
    pub fn new(
        resolver: Arc<LookResolver>,
        base: &CharacterShape,
        is_free: impl Fn(&Slider) -> bool,
    ) -> Self {
        let shape_rules = SamplingRules::new(&base.variety);
        let all = resolver.model().sliders();
        let names = NameIndex::new(all.iter().map(|slider| slider.name.as_str()).zip(0..));
        let has_no_rules = resolver.model().file().variety.is_empty();
        let expressions = if has_no_rules { named_as_expressions(&all) } else { vec![false; all.len()] };
        let mut firsts = rustc_hash::FxHashMap::default();
        let mut sliders = Vec::new();
        for (index, (slider, is_expression)) in all.into_iter().zip(expressions).enumerate() {
            let first = without_side(&slider.name).map(|words| *firsts.entry(words).or_insert(index));
            sliders.push(SliderRule {
                base: base.value_of(&slider),
                is_set: base.sliders.iter().any(|set| set.name == slider.name),
                is_free: is_free(&slider),
                mirror: first.filter(|&first| first != index),
                range: None,
                is_expression,
                slider,
            });
        }
        for (index, range) in slider_ranges(&names, &resolver.rules().sliders) {
            sliders[index].range = Some(range).filter(|_| !sliders[index].is_set);
        }
        let own_rules = &resolver.model().file().variety;
        let ages = names.find(AGE_SLIDER).map(|found| found.1[0]).zip(base.variety.age_range(own_rules));
        let asked_ranges: Vec<_> =
            ages.into_iter().chain(slider_ranges(&names, &shape_rules.sliders)).collect();
        asked_ranges.iter().for_each(|&(index, range)| sliders[index].range = Some(range));
        let sets_skin = base.colors.iter().any(|color| resolver.is_skin(&color.name))
            || shape_rules
                .all_palettes()
                .flat_map(|palette| &palette.names)
                .any(|name| resolver.is_skin(name));
        let keeps_skin = has_no_rules && (sets_skin || !resolver.can_color_skin());
        // The model's palettes leave skin alone if the shape colours it, or if some of it would keep another tone.
        let keeps_color = |name: &str| keeps_skin && resolver.is_skin(name);

        let mut vocabulary = Vocabulary::default();
        let sets = vocabulary.part_sets(&resolver, &shape_rules, base);
        let mut rules = [
            vocabulary.rule_set(&resolver, (resolver.rules(), false), &names, keeps_color),
            vocabulary.rule_set(&resolver, (&shape_rules, true), &names, |_| false),
        ];
        for RuleSet { types, from_shape, .. } in &mut rules {
            let asked = |index: usize| {
                let is_fixed = sliders[index].is_set && !*from_shape;
                let range = asked_ranges.iter().rfind(|entry| entry.0 == index).map(|entry| entry.1);
                range.or(is_fixed.then_some([sliders[index].base; 2]))
            };
            types
                .iter_mut()
                .for_each(|list| person_types::narrow(list, base.variety.shares(own_rules), asked));
        }
        let colors =
            base.colors.iter().map(|own| vocabulary.color(&resolver, &own.name, &own.color)).collect();
        let [hide, mut show] = [&base.hide, &base.show]
            .map(|all| Vec::from_iter(all.iter().map(|name| vocabulary.pattern(&resolver, name))));
        let nodes = 0..resolver.model().nodes().len();
        let is_in_set: Vec<bool> =
            nodes.clone().map(|node| sets.iter().any(|set| set.contains(&node))).collect();
        show.retain(|&pattern| !vocabulary.parts(pattern).iter().all(|&node| is_in_set[node]));
        let displaced = displaced_parts(&resolver, base, &sets);
        let is_banned = |node: usize| {
            (displaced.contains(&node)
                || hide.iter().any(|&pattern| vocabulary.parts(pattern).contains(&node)))
                && !sets.iter().any(|set| set.from_shape && set.contains(&node))
        };
        Self {
            is_banned: nodes.map(is_banned).collect(),
            has_colors: !vocabulary.colors.is_empty(),
            has_paces: rules
                .iter()
                .flat_map(|rules| &rules.conditions)
                .any(|condition| condition.pace != 1.0),
            wear: base.wear.clone(),
            resolver,
            vocabulary,
            rules,
            sliders,
            sets,
            is_in_set,
            hide,
            show,
            colors,
        }
    }

    /// Returns each slider's value in the base shape, or under these changes.
    pub fn values(&self, changes: &[(usize, f32)]) -> Vec<f32> {
        let mut values: Vec<f32> = self.sliders.iter().map(|entry| entry.base).collect();
        for &(index, value) in changes {
            values[index] = self.sliders[index].slider.value_under(std::iter::once(value));
        }
        values
    }

    /// `changes` are those that the shape sampler has made to the base shape's sliders.
    pub fn sample(&self, changes: &[(usize, f32)], amount: f32, random: &mut Random) -> LookSample {
        let mut look = LookSample {
            values: self.constrain_sliders(self.values(changes), amount, random),
            pace: 1.0,
            hide: self.hide.clone(),
            show: self.show.clone(),
            colors: Vec::with_capacity(16),
            outfit: Outfit::default(),
        };
        let mut is_banned = self.is_banned.clone();
        let types = self.rules.each_ref().map(|rules| {
            Vec::from_iter(rules.types.iter().filter_map(|list| person_types::draw(list, random)))
        });
        for one in types.iter().flatten() {
            for &(index, range) in &one.sliders {
                look.values[index] = self.sliders[index].drawn_from(range, amount, random);
            }
            self.ban(&one.hide, &mut look, &mut is_banned);
        }
        for (condition, from_shape) in self.conditions() {
            if condition.holds_for(&look.values) {
                self.apply(condition, from_shape, &mut look, &mut is_banned);
            }
        }
        // With little variation, most people keep the default parts and colours.
        let change_chance = (4.0 * amount).min(1.0);
        self.choose_parts(&types.concat(), &mut look, &mut is_banned, change_chance, random);
        look.outfit = self.outfit(&look);
        self.choose_colors(&types, &mut look, change_chance, random);
        look
    }

    /// Writes a look into `shape`, which has the base shape's sliders with `changes`. It keeps no variety rules.
    pub fn write(&self, look: &LookSample, changes: &[(usize, f32)], shape: &mut CharacterShape) {
        for ((entry, before), &value) in self.sliders.iter().zip(self.values(changes)).zip(&look.values) {
            if value != before {
                shape.set_slider(&entry.slider.name, value);
                shape
                    .sliders
                    .retain(|set| set.name != entry.slider.name || entry.is_set || value != entry.base);
            }
        }
        let name = |&pattern: &PatternId| self.vocabulary.patterns[pattern].text.clone();
        shape.hide = look.hide.iter().map(name).collect();
        shape.show = look.show.iter().map(name).collect();
        shape.colors = look.colors.iter().map(|&color| self.vocabulary.shape_color(color)).collect();
        shape.variety = Default::default();
    }

    /// Returns what resolving the shape that `write` gives would.
    pub fn resolve(&self, look: &LookSample) -> ResolvedLook {
        let colors = look.colors.iter().filter_map(|&color| self.vocabulary.colors[color].resolved.as_ref());
        let recolors = NamedColor::recolors(self.resolver.model(), &look.outfit, colors).into();
        ResolvedLook { outfit: Arc::new(look.outfit.clone()), recolors }
    }

    fn outfit(&self, look: &LookSample) -> Outfit {
        let [hide, show] =
            [&look.hide, &look.show].map(|all| all.iter().map(|&pattern| self.vocabulary.parts(pattern)));
        self.resolver.outfit_of(&self.wear, hide, show, &[])
    }

    /// The flag marks the base shape's conditions.
    fn conditions(&self) -> impl Iterator<Item = (&Condition, bool)> {
        self.rules
            .iter()
            .flat_map(|rules| rules.conditions.iter().map(|condition| (condition, rules.from_shape)))
    }

    fn choose_colors(
        &self,
        types: &[Vec<&TypeRule>; 2],
        look: &mut LookSample,
        change_chance: f32,
        random: &mut Random,
    ) {
        let LookSample { values, colors, outfit, .. } = look;
        let pattern_of = |color: ColorId| self.vocabulary.colors[color].pattern;
        let mut set = |color: ColorId| {
            colors.retain(|&other| pattern_of(other) != pattern_of(color));
            colors.push(color);
        };
        let shows_any = |nodes: &[usize]| nodes.iter().any(|&node| outfit.shows[node]);
        for (rules, types) in self.rules.iter().zip(types) {
            if rules.from_shape {
                self.colors.iter().copied().for_each(&mut set);
            }
            let scheme = rules.schemes.get(random.below(rules.schemes.len().max(1)));
            let applies = |condition: &&Condition| {
                condition.holds_for(values)
                    || condition.part.is_some_and(|part| shows_any(self.vocabulary.parts(part)))
            };
            let conditional =
                rules.conditions.iter().filter(applies).flat_map(|condition| &condition.palettes);
            let of_types = types.iter().flat_map(|one| &one.palettes);
            for palette in
                rules.palettes.iter().chain(scheme.into_iter().flatten()).chain(of_types).chain(conditional)
            {
                let choice = &palette.choices[random.below(palette.choices.len())];
                if rules.from_shape || random.unit() < change_chance {
                    let is_visible = |&color: &ColorId| {
                        shows_any(&self.vocabulary.patterns[pattern_of(color)].colored_nodes)
                    };
                    choice.iter().copied().filter(is_visible).for_each(&mut set);
                }
            }
        }
    }

    /// Resets expressions, makes left and right agree, and draws each slider that has a range from within it.
    fn constrain_sliders(&self, mut values: Vec<f32>, amount: f32, random: &mut Random) -> Vec<f32> {
        for (index, entry) in self.sliders.iter().enumerate() {
            let mut value = values[index];
            if entry.is_expression {
                value = entry.base;
            } else if let Some(mirror) =
                entry.mirror.filter(|&mirror| entry.is_free && self.sliders[mirror].is_free)
            {
                value = entry.base + values[mirror] - self.sliders[mirror].base;
            }
            if let Some([min, max]) = entry.range {
                let is_drawn_already = entry.is_free && !entry.is_expression && (min..=max).contains(&value);
                if !is_drawn_already {
                    value = entry.drawn_from([min, max], amount, random);
                }
            }
            if value != values[index] {
                values[index] = value.clamp(entry.slider.min, entry.slider.max);
            }
        }
        values
    }

    fn apply(&self, condition: &Condition, from_shape: bool, look: &mut LookSample, is_banned: &mut [bool]) {
        for &(index, [min, max]) in &condition.sliders {
            if from_shape || !self.sliders[index].is_set {
                look.values[index] = look.values[index].clamp(min, max);
            }
        }
        look.pace *= condition.pace;
        self.ban(&condition.hide, look, is_banned);
    }

    fn ban(&self, patterns: &[PatternId], look: &mut LookSample, is_banned: &mut [bool]) {
        for &pattern in patterns {
            self.vocabulary.parts(pattern).iter().for_each(|&node| is_banned[node] = true);
            self.hide(pattern, look);
        }
    }

    /// Adds a pattern to the look's `hide` list, unless its parts would be hidden anyway.
    fn hide(&self, pattern: PatternId, look: &mut LookSample) {
        if self.vocabulary.patterns[pattern].shows_by_default && !look.hide.contains(&pattern) {
            look.hide.push(pattern);
        }
    }

    fn choose_parts(
        &self,
        types: &[&TypeRule],
        look: &mut LookSample,
        is_banned: &mut [bool],
        change_chance: f32,
        random: &mut Random,
    ) {
        type PartOption = (Option<PatternId>, Vec<usize>);
        let nodes = self.resolver.model().nodes();
        let mut chosen: Vec<PatternId> = Vec::with_capacity(self.sets.len());
        let mut pending: Vec<_> =
            self.conditions().filter_map(|own| Some((self.vocabulary.parts(own.0.part?), own))).collect();
        let mut apply_part_rules = |is_worn: &[bool], look: &mut LookSample, is_banned: &mut [bool]| {
            for (_, (condition, from_shape)) in
                pending.extract_if(.., |(parts, _)| parts.iter().any(|&node| is_worn[node]))
            {
                self.apply(condition, from_shape, look, is_banned);
            }
        };

        let mut is_worn = self.outfit(look).shows;
        is_worn.iter_mut().zip(&self.is_in_set).for_each(|(is_worn, is_in_set)| *is_worn &= !is_in_set);
        apply_part_rules(&is_worn, look, is_banned);
        let mut allowed: Vec<&PartOption> = Vec::with_capacity(16);
        for set in &self.sets {
            // A type's own list is passed over if all of it has been ruled out.
            let is_within = |own: &&PartSet| {
                own.options.iter().flat_map(|option| &option.1).all(|node| set.contains(node))
            };
            let lists = types.iter().rev().flat_map(|one| &one.choose).filter(is_within).chain([set]);
            allowed.clear();
            for list in lists {
                if allowed.is_empty() {
                    allowed.extend(
                        list.options.iter().filter(|option| !option.1.iter().any(|&node| is_banned[node])),
                    );
                }
            }
            let drawn = allowed.get(random.below(allowed.len().max(1))).copied();
            let is_default = |option: &&PartOption| option.1.iter().all(|&node| !nodes[node].is_optional);
            let default = allowed
                .iter()
                .copied()
                .find(is_default)
                .filter(|_| !set.from_shape && random.unit() >= change_chance);
            // A dress that was chosen as a top is the bottom too.
            let taken = set
                .options
                .iter()
                .find(|option| option.1.iter().any(|&node| is_worn[node]))
                .or(default)
                .or(drawn);
            let taken = taken.and_then(|taken| taken.0);
            for (name, option_nodes) in &set.options {
                let Some(name) = *name else { continue };
                if taken == Some(name) {
                    option_nodes.iter().for_each(|&node| is_worn[node] = true);
                    if !chosen.contains(&name) {
                        chosen.push(name);
                    }
                } else {
                    option_nodes.iter().for_each(|&node| is_banned[node] = true);
                    if set.from_shape || taken.is_none() {
                        self.hide(name, look);
                    }
                }
            }
            apply_part_rules(&is_worn, look, is_banned);
        }
        chosen.append(&mut look.show);
        look.show = chosen;
    }
}
