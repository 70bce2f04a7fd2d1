//! Resolving the names in a shape into the parts that it shows and the recolour of each material slot.

use super::bare_skin::{SKIN, bare_skin};
use super::default_rules::{self, ColorPalette};
use super::named_color::NamedColor;
use super::recolor::{Color, Recolor};
use crate::asset::model::{ColorPalettes, ConditionalRule, Outfit, PersonType, RuleNameKind, SliderRanges};
use crate::base::names::{NameIndex, folded, matching, nearest};
use crate::{CharacterShape, Model, VarietyRules, Warning, Wear};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

/// The cache of patterns is bounded, so that a program that generates them without end does not fill the memory.
const MAX_CACHED_PATTERNS: usize = 4096;

/// The parts that one character shows, and their colours.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ResolvedLook {
    pub outfit: Arc<Outfit>,
    /// The recolour of each material slot that has one, in rising order of slot.
    pub recolors: Arc<[(u32, Recolor)]>,
}

/// [`VarietyRules`] with their colours checked, ready to sample from.
#[derive(Debug, Default)]
pub(crate) struct SamplingRules {
    pub choose: Vec<Vec<Option<String>>>,
    pub palettes: Vec<ColorPalette>,
    pub schemes: Vec<Vec<ColorPalette>>,
    pub sliders: SliderRanges,
    pub when: Vec<(ConditionalRule, Vec<ColorPalette>)>,
    pub types: Vec<Vec<(PersonType, Vec<ColorPalette>)>>,
}

/// One model's parts and materials, indexed to resolve the appearance of many shapes.
#[derive(Debug)]
pub(crate) struct LookResolver {
    model: Model,
    default: ResolvedLook,
    rules: OnceLock<SamplingRules>,
    /// The nodes of each of the model's `choose` sets.
    sets: OnceLock<Vec<Vec<usize>>>,
    cache: RwLock<FxHashMap<String, Arc<PatternMatches>>>,
}

/// The parts and material slots that a pattern matches.
#[derive(Debug)]
pub(crate) struct PatternMatches {
    pub parts: Vec<usize>,
    /// Groups of material slots. Each group is recoloured together, by its average colour.
    pub slot_groups: Vec<Vec<usize>>,
}

impl SamplingRules {
    pub fn new(stated: &VarietyRules) -> Self {
        let list = |palettes: &ColorPalettes| -> Vec<ColorPalette> {
            let palette = |(name, colors): (&String, &Vec<String>)| ColorPalette {
                names: vec![name.clone()],
                colors: colors.iter().filter(|color| Color::parse(color).is_some()).cloned().collect(),
            };
            palettes.iter().map(palette).filter(|palette| !palette.colors.is_empty()).collect()
        };
        let with_palettes = |one: &PersonType| (one.clone(), list(&one.palettes));
        Self {
            types: stated.types.iter().map(|types| types.iter().map(with_palettes).collect()).collect(),
            choose: stated.choose.clone(),
            palettes: list(&stated.palettes),
            schemes: stated.schemes.iter().map(list).collect(),
            sliders: stated.sliders.clone(),
            when: stated.when.iter().map(|proviso| (proviso.clone(), list(&proviso.palettes))).collect(),
        }
    }

    pub fn all_palettes(&self) -> impl Iterator<Item = &ColorPalette> {
        let provisos = self.when.iter().map(|(_, palettes)| palettes);
        let of_types = self.types.iter().flatten().map(|(_, palettes)| palettes);
        [&self.palettes].into_iter().chain(&self.schemes).chain(of_types).chain(provisos).flatten()
    }
}

impl LookResolver {
    pub fn new(model: &Model) -> Self {
        Self {
            model: model.clone(),
            default: ResolvedLook { outfit: Arc::new(model.default_outfit()), recolors: Arc::new([]) },
            rules: OnceLock::new(),
            sets: OnceLock::new(),
            cache: RwLock::default(),
        }
    }

    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The model's own variety rules, or else the defaults that its names suggest.
    pub fn rules(&self) -> &SamplingRules {
        self.rules.get_or_init(|| {
            let stated = &self.model.file().variety;
            if !stated.is_empty() {
                return SamplingRules::new(stated);
            }
            let props = SamplingRules::new(&default_rules::prop_rules(&self.model));
            SamplingRules { palettes: default_rules::palettes(&self.model), ..props }
        })
    }

    /// Parts that were hidden for good match too, so that naming one gives no warning.
    pub fn matches(&self, pattern: &str) -> Arc<PatternMatches> {
        if let Some(matches) = self.cache.read().unwrap_or_else(PoisonError::into_inner).get(pattern) {
            return Arc::clone(matches);
        }
        let mut cache = self.cache.write().unwrap_or_else(PoisonError::into_inner);
        if cache.len() == MAX_CACHED_PATTERNS {
            cache.clear();
        }
        Arc::clone(cache.entry(pattern.to_owned()).or_insert(Arc::new(self.find(pattern))))
    }

    fn find(&self, pattern: &str) -> PatternMatches {
        let model = &self.model;
        let stems: Vec<_> = model.file().worn.iter().map(|(wear, nodes)| (wear.path(), nodes)).collect();
        let mut names: Vec<(&str, usize)> = Vec::new();
        for (node, _) in model.all_nodes() {
            names.push((&model.nodes()[node].name, node));
            let file = stems.iter().find(|(_, nodes)| nodes.contains(&node));
            names.extend(file.and_then(|(path, _)| Some((path.file_stem()?.to_str()?, node))));
        }
        let mut parts = matching(pattern, names.into_iter());
        parts.dedup();

        let mut materials =
            matching(pattern, model.materials().iter().map(|material| material.name()).zip(0..));
        if materials.is_empty() && parts.is_empty() && folded(pattern) == SKIN {
            materials.clone_from(&bare_skin(model).materials);
        }
        let mut by_material: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        let mut slot_groups = Vec::new();
        let mut first = 0;
        for of_part in model.material_slots().chunk_by(|a, b| a.node == b.node) {
            // In a part called `eyes`, a material called `eyes` is what is meant.
            let is_whole = parts.binary_search(&of_part[0].node).is_ok()
                && of_part.iter().all(|slot| !materials.contains(&slot.material));
            for (slot, number) in of_part.iter().zip(first..) {
                if is_whole {
                    slot_groups.push(vec![number]);
                } else if materials.contains(&slot.material) {
                    by_material.entry(slot.material).or_default().push(number);
                }
            }
            first += of_part.len();
        }
        slot_groups.extend(by_material.into_values());
        PatternMatches { parts, slot_groups }
    }

    pub fn nodes_of(&self, set: &[Option<String>]) -> Vec<usize> {
        set.iter().flatten().flat_map(|pattern| self.matches(pattern).parts.clone()).collect()
    }

    /// Whether a colour by this name reaches bare skin and nothing else.
    pub fn is_skin(&self, pattern: &str) -> bool {
        let (matches, skin) = (self.matches(pattern), bare_skin(&self.model));
        let is_skin = |&slot: &usize| skin.materials.contains(&self.model.material_slots()[slot].material);
        !matches.slot_groups.is_empty() && matches.slot_groups.iter().flatten().all(is_skin)
    }

    /// Whether one colour can be given to all its skin without colouring its clothes.
    pub fn can_color_skin(&self) -> bool {
        !bare_skin(&self.model).is_incomplete
    }

    pub fn resolve(&self, shape: &CharacterShape) -> ResolvedLook {
        let outfit = self.outfit(shape);
        if shape.colors.is_empty() {
            return ResolvedLook { outfit, ..self.default.clone() };
        }
        let colors: Vec<_> =
            shape.colors.iter().filter_map(|own| self.named_color(&own.name, &own.color)).collect();
        ResolvedLook { recolors: NamedColor::recolors(&self.model, &outfit, colors.iter()).into(), outfit }
    }

    /// Returns `None` if the text is no colour.
    pub fn named_color(&self, name: &str, text: &str) -> Option<NamedColor> {
        Some(NamedColor::new(
            &self.model,
            Color::parse(text)?,
            &self.matches(name).slot_groups,
            self.is_skin(name),
        ))
    }

    pub fn outfit(&self, shape: &CharacterShape) -> Arc<Outfit> {
        if shape.hide.is_empty() && shape.show.is_empty() && shape.wear.is_empty() {
            return Arc::clone(&self.default.outfit);
        }
        let [hide, show] =
            [&shape.hide, &shape.show].map(|all| Vec::from_iter(all.iter().map(|name| self.matches(name))));
        let own_sets: Vec<Vec<usize>> = shape.variety.choose.iter().map(|set| self.nodes_of(set)).collect();
        let [hide, show] = [&hide, &show].map(|all| all.iter().map(|matches| &matches.parts[..]));
        Arc::new(self.outfit_of(&shape.wear, hide, show, &own_sets))
    }

    /// Finds an outfit from the parts that each pattern matches. Of each of `own_sets`, as of the model's, one part shows.
    pub fn outfit_of<'a>(
        &self,
        wear: &[Wear],
        hide: impl Iterator<Item = &'a [usize]>,
        show: impl DoubleEndedIterator<Item = &'a [usize]>,
        own_sets: &[Vec<usize>],
    ) -> Outfit {
        let nodes = self.model.nodes();
        let mut shows = self.default.outfit.shows.clone();
        for node in wear.iter().filter_map(|wear| self.worn_nodes(wear)).flatten() {
            shows[node] = nodes[node].shown_mesh().is_some();
        }
        hide.flatten().for_each(|&node| shows[node] = false);
        // Patterns are applied from the last, so that a part that loses to a later pattern displaces nothing.
        let (mut is_settled, mut shown) = (Vec::new(), Vec::new());
        for parts in show.rev() {
            let sets =
                self.sets.get_or_init(|| self.rules().choose.iter().map(|set| self.nodes_of(set)).collect());
            is_settled.resize(shows.len(), false);
            shown.clear();
            shown.extend(parts.iter().copied().filter(|&node| !is_settled[node] && !nodes[node].is_hidden));
            for &node in &shown {
                shows[node] = true;
                is_settled[node] = true;
            }
            let rivals =
                sets.iter().chain(own_sets).filter(|set| shown.iter().any(|node| set.contains(node)));
            for &rival in rivals.flatten() {
                if !std::mem::replace(&mut is_settled[rival], true) {
                    shows[rival] = false;
                }
            }
        }
        Outfit { shows }
    }

    /// The nodes that a worn file added. While it is being fitted with a new transform, its last fit is used.
    fn worn_nodes(&self, wear: &Wear) -> Option<Range<usize>> {
        let worn = &self.model.file().worn;
        let alike = || worn.iter().find(|(own, _)| (own.path(), &own.joint) == (wear.path(), &wear.joint));
        Some(worn.iter().find(|(own, _)| own == wear).or_else(alike)?.1.clone())
    }

    /// Warns of each unknown name and bad colour in the shape's appearance and variety rules.
    pub fn warnings(&self, shape: &CharacterShape) -> Vec<Warning> {
        let mut warnings = Vec::new();
        for pattern in shape.hide.iter().chain(&shape.show) {
            warnings.extend(self.unknown_name_warning(RuleNameKind::Part, pattern));
        }
        for color in &shape.colors {
            let unknown = self.unknown_name_warning(RuleNameKind::Surface, &color.name);
            warnings.extend(unknown.or_else(|| bad_color_warning(&color.name, &color.color)));
        }
        for wear in shape.wear.iter().filter(|wear| self.worn_nodes(wear).is_none()) {
            let repair = "the model has not been adapted to the shape, so it is not worn";
            warnings.push(Warning::repaired(format!("wear {:?}", wear.file), repair));
        }
        warnings.extend(self.rule_warnings(&shape.variety));
        // Parts that were hidden for good take their sliders with them, which is no fault of the model's rules.
        if self.model.nodes().iter().all(|node| !node.is_hidden || node.mesh.is_none()) {
            warnings.extend(self.rule_warnings(&self.model.file().variety));
        }
        warnings
    }

    fn rule_warnings(&self, rules: &VarietyRules) -> Vec<Warning> {
        let mut warnings = Vec::new();
        rules.clone().retain(|kind, name| {
            warnings.extend(self.unknown_name_warning(kind, name).filter(|new| !warnings.contains(new)));
            true
        });
        for (name, colors) in rules.all_palettes() {
            warnings.extend(colors.iter().filter_map(|color| bad_color_warning(name, color)));
        }
        warnings
    }

    /// A warning if the model has no part, material or slider of this name.
    pub fn unknown_name_warning(&self, kind: RuleNameKind, name: &str) -> Option<Warning> {
        let model = &self.model;
        let parts = model.all_nodes().map(|(node, _)| model.nodes()[node].name.as_str());
        let unknown = |kind, nearest: Option<&str>| Warning::UnknownPart {
            kind,
            name: name.to_owned(),
            nearest: nearest.map(str::to_owned),
        };
        match kind {
            RuleNameKind::Part => {
                self.matches(name).parts.is_empty().then(|| unknown("part", nearest(name, parts)))
            }
            RuleNameKind::Surface => self.matches(name).slot_groups.is_empty().then(|| {
                let materials = model.materials().iter().map(|one| one.name());
                unknown("material or part", nearest(name, parts.chain(materials)))
            }),
            RuleNameKind::Slider => {
                let sliders = model.sliders();
                let sliders = NameIndex::new(sliders.iter().map(|slider| (slider.name.as_str(), ())));
                let unknown =
                    || Warning::UnknownSlider { name: name.to_owned(), nearest: sliders.nearest(name) };
                sliders.find(name).is_none().then(unknown)
            }
        }
    }
}

fn bad_color_warning(name: &str, color: &str) -> Option<Warning> {
    let repair = || {
        format!(
            "{color:?} is no colour such as \"#2a6f97\", \"red\" or \"rgb(42, 111, 151)\", so it is ignored"
        )
    };
    Color::parse(color).is_none().then(|| Warning::repaired(format!("the colour of {name:?}"), repair()))
}
