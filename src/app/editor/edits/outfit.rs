//! Edits to the outfit and its colours. They go to the picked person if there is one, and otherwise to the group.

use crate::app::editor::state::Editor;
use crate::character::{Color, average_color};
use crate::{CharacterShape, Wear};
use std::collections::BTreeSet;
use std::path::PathBuf;

/// A set of parts of which one is worn at a time. `None` stands for wearing none of them.
pub(crate) type OutfitChoice = Vec<Option<String>>;

/// The colours and outfit choices that randomising leaves alone.
#[derive(Default)]
pub(crate) struct OutfitLocks {
    pub colors: BTreeSet<String>,
    /// Each choice is identified by its first part.
    pub choices: BTreeSet<String>,
}

pub(crate) fn first_part(choice: &OutfitChoice) -> String {
    choice.iter().flatten().next().cloned().unwrap_or_default()
}

impl Editor {
    pub fn choices(&self) -> Vec<OutfitChoice> {
        let mut all: Vec<OutfitChoice> = Vec::new();
        for set in self.look_resolver().rules().choose.iter().chain(&self.group_shape().variety.choose) {
            // The rules repeat a part to make it likelier.
            let mut seen = BTreeSet::new();
            let distinct: OutfitChoice = set.iter().filter(|&option| seen.insert(option)).cloned().collect();
            if !all.contains(&distinct) {
                all.push(distinct);
            }
        }
        all
    }

    pub fn shows(&self, pattern: &str) -> bool {
        let resolver = self.look_resolver();
        let outfit = resolver.outfit(self.shape());
        resolver.matches(pattern).parts.iter().any(|&node| outfit.shows[node])
    }

    pub fn set_shown(&mut self, part: &str, is_shown: bool) {
        self.forget_part(part);
        if self.shows(part) == is_shown {
            return;
        }
        if is_shown {
            return self.edit_shape(|shape| shape.show.push(part.to_owned()));
        }
        // Showing beats hiding, so a pattern that shows this part is replaced by the names of its other parts.
        let resolver = self.look_resolver();
        let nodes = &resolver.matches(part).parts;
        let expand_pattern = |pattern: &String| {
            let matched = &resolver.matches(pattern).parts;
            if !matched.iter().any(|node| nodes.contains(node)) {
                return vec![pattern.clone()];
            }
            let others = matched.iter().filter(|node| !nodes.contains(node));
            others.map(|&node| resolver.model().nodes()[node].name.clone()).collect()
        };
        self.edit_shape(|shape| {
            shape.show = shape.show.iter().flat_map(expand_pattern).collect();
            shape.hide.push(part.to_owned());
        });
    }

    fn forget_part(&mut self, part: &str) {
        self.edit_shape(|shape| {
            shape.hide.retain(|pattern| pattern != part);
            shape.show.retain(|pattern| pattern != part);
        });
    }

    pub fn choose(&mut self, choice: &OutfitChoice, option: Option<&String>) {
        choice.iter().flatten().for_each(|part| self.forget_part(part));
        match option {
            // In a crowd even the default part must be named, or everyone would choose their own.
            Some(part) => self.edit_shape(|shape| shape.show.push(part.clone())),
            None => {
                for part in choice.iter().flatten() {
                    self.set_shown(part, false);
                    if self.person_count() > 1 && !self.shape().hide.contains(part) {
                        self.edit_shape(|shape| shape.hide.push(part.clone()));
                    }
                }
            }
        }
    }

    /// The edited shape with one option of a choice, for a picture of it.
    pub fn trying_on(&self, choice: &OutfitChoice, option: Option<&String>) -> CharacterShape {
        let mut shape = self.shape().clone();
        shape.show.retain(|pattern| choice.iter().flatten().all(|part| part != pattern));
        shape.hide.extend(choice.iter().flatten().cloned());
        shape.show.extend(option.cloned());
        shape
    }

    /// Has people who are sampled from `base` wear what the edited person does of a choice.
    pub(super) fn keep_choice(&self, choice: &OutfitChoice, base: &mut CharacterShape) {
        match choice.iter().flatten().find(|part| self.shows(part)) {
            Some(part) => base.show.push(part.clone()),
            None => base.hide.extend(choice.iter().flatten().cloned()),
        }
        base.variety.choose.retain(|set| first_part(set) != first_part(choice));
    }

    pub fn visible_materials(&self) -> Vec<String> {
        self.visible_materials_of(|_| true)
    }

    /// The materials that show of some mesh nodes. What waits for a slider to unfold it, as glasses may, does not.
    pub fn visible_materials_of(&self, is_meant: impl Fn(usize) -> bool) -> Vec<String> {
        let is_unfolded = |mesh: &&crate::Mesh| {
            let unfolds = |slider: &&crate::Slider| mesh.names.unfolding_targets.contains(&slider.name);
            let mut sliders = self.sliders().iter().filter(unfolds).peekable();
            sliders.peek().is_none() || sliders.any(|slider| self.slider_value(slider) != 0.0)
        };
        let resolver = self.look_resolver();
        let model = resolver.model();
        let outfit = resolver.outfit(self.shape());
        let mut seen = BTreeSet::new();
        let mut names = Vec::new();
        for part in model.parts_in(&outfit).filter(|part| is_meant(part.node)) {
            let meshes = part.group.meshes.iter().filter(is_unfolded);
            for mesh in meshes.filter(|mesh| model.mesh_visibility(part.node, mesh).is_drawn(&outfit)) {
                let runs = mesh.face_materials.chunk_by(|a, b| a == b);
                let used = runs.map(|run| &model.materials()[run[0] as usize].name);
                names.extend(used.filter(|&name| seen.insert(name)).cloned());
            }
        }
        names
    }

    /// The current colour of a material or a part, and whether the shape sets it.
    pub fn color_of(&self, name: &str) -> (Color, bool) {
        let resolver = self.look_resolver();
        let outfit = resolver.outfit(self.shape());
        let matches = resolver.matches(name);
        let is_shown = |slot: &usize| outfit.shows[resolver.model().material_slots()[*slot].node];
        let surface =
            matches.slot_groups.iter().find(|all| all.iter().any(is_shown)).or(matches.slot_groups.first());
        let surface = surface.map_or(&[][..], Vec::as_slice);
        let slot = surface.iter().find(|slot| is_shown(slot)).or(surface.first());
        let covers = |one: &&crate::ShapeColor| {
            resolver.matches(&one.name).slot_groups.iter().flatten().any(|own| Some(own) == slot)
        };
        match self.shape().colors.iter().rev().filter(covers).find_map(|one| Color::parse(&one.color)) {
            Some(color) => (color, true),
            None => (average_color(resolver.model(), surface), false),
        }
    }

    /// Recolours a material or a part. `None` restores the model's colour, or that of a matching pattern.
    pub fn set_color(&mut self, name: &str, color: Option<Color>) {
        self.edit_shape(|shape| match color {
            Some(color) => shape.set_color(name, &color.to_string()),
            None => shape.colors.retain(|one| one.name != name),
        });
    }

    pub fn randomize_outfit(&mut self, seed: u64, locks: &OutfitLocks) {
        let choices = self.choices();
        let mut base = self.shape().clone();
        let is_chosen = |pattern: &String| choices.iter().flatten().flatten().any(|part| part == pattern);
        base.hide.retain(|pattern| !is_chosen(pattern));
        base.show.retain(|pattern| !is_chosen(pattern));
        let kept = std::mem::take(&mut base.colors);
        for choice in choices.iter().filter(|choice| locks.choices.contains(&first_part(choice))) {
            self.keep_choice(choice, &mut base);
        }
        let mut look = self.sampler(base).sample_look(seed);
        look.colors.retain(|one| !locks.colors.contains(&one.name));
        look.colors.extend(kept.into_iter().filter(|one| locks.colors.contains(&one.name)));
        self.edit_shape(|shape| *shape = std::mem::take(shape).with_look_of(&look));
    }

    pub fn wear(&mut self, file: PathBuf, joint: Option<String>) {
        let mut wear = Wear::garment(file);
        wear.joint = joint;
        if let Some(shape) = self.group_shape_mut().filter(|shape| !shape.wear.contains(&wear)) {
            shape.wear.push(wear);
        }
    }
}
