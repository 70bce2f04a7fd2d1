//! Edits to sliders and proportions. They go to the picked person if there is one, and otherwise to the group.

use crate::app::editor::document::rounded;
use crate::app::editor::state::{Editor, Picked, SliderKind};
use crate::character::{LookResolver, ShapeResolver, without_side};
use crate::crowd::ShapeSampler;
use crate::{CharacterShape, ModelInstance, Slider};
use std::sync::{Arc, LazyLock};

const RANDOM_AMOUNT: f32 = 0.65;

impl Editor {
    /// The shape that the panels show: the picked person's, or else their group's.
    pub fn shape(&self) -> &CharacterShape {
        self.picked.as_ref().map_or_else(|| self.group_shape(), |picked| &picked.shape)
    }

    /// The shape of the edited group, which has the options that all its people share.
    pub fn group_shape(&self) -> &CharacterShape {
        static EMPTY: LazyLock<CharacterShape> = LazyLock::new(CharacterShape::default);
        self.shape_of_group(self.models.edited).unwrap_or(&EMPTY)
    }

    /// The edited group's shape, to change. It is `None` in a scene, where a group's character is not edited.
    pub fn group_shape_mut(&mut self) -> Option<&mut CharacterShape> {
        let is_character_preview = self.document.is_character_preview();
        self.document.groups.get_mut(self.models.edited).filter(|_| is_character_preview)?.shape_mut()
    }

    /// The one route for a change of appearance. It goes to the picked person, or else to their whole group.
    pub fn edit_shape(&mut self, change: impl FnOnce(&mut CharacterShape)) {
        let Some(picked) = &mut self.picked else { return self.group_shape_mut().map_or((), change) };
        change(&mut picked.shape);
        if let Some(group) = self.document.groups.get_mut(picked.group) {
            group.edit_mut(picked.index).shape.set_appearance(picked.shape.appearance());
        }
    }

    /// Moves the picked person, who keeps the appearance that they have now.
    pub fn place_picked(&mut self, instance: ModelInstance) {
        let Some(&Picked { group, index, .. }) = self.picked.as_ref() else { return };
        self.edit_shape(|_| {});
        if let Some(group) = self.document.groups.get_mut(group) {
            group.edit_mut(index).instance = Some(instance);
        }
    }

    pub fn look_resolver(&self) -> Arc<LookResolver> {
        Arc::clone(&self.shot.crowds[self.models.edited].look_resolver)
    }

    pub fn slider_value(&self, slider: &Slider) -> f32 {
        self.shape().value_of(slider)
    }

    /// The indices of the sliders of one kind, but for those of a part of the wardrobe, such as the length of its hair.
    pub fn sliders_of(&self, kind: SliderKind) -> Vec<usize> {
        let resolver = self.look_resolver();
        let wardrobe: Vec<usize> =
            self.choices().iter().flat_map(|choice| resolver.nodes_of(choice)).collect();
        let regions = &self.models.edited().regions().all;
        let is_listed = |&index: &usize| {
            regions[index].kind == kind && regions[index].part.is_none_or(|part| !wardrobe.contains(&part))
        };
        (0..regions.len()).filter(is_listed).collect()
    }

    /// A joint's scale and length.
    pub fn proportion(&self, joint: &str) -> (f32, f32) {
        self.shape().proportion(joint)
    }

    pub fn set_slider(&mut self, index: usize, value: f32) {
        let name = &self.sliders()[index].name;
        let both = (0..self.sliders().len())
            .filter(|&other| self.is_same_or_mirrored(name, &self.sliders()[other].name));
        both.collect::<Vec<_>>().into_iter().for_each(|index| self.set_one_slider(index, value));
    }

    pub fn set_one_slider(&mut self, index: usize, value: f32) {
        let Slider { name, default, .. } = self.sliders()[index].clone();
        self.edit_shape(|CharacterShape { sliders, .. }| {
            sliders.retain(|set| set.name != name);
            // Sliders stay sorted, so that equal settings give equal shapes however they were reached.
            let place = sliders.iter().position(|set| set.name > name).unwrap_or(sliders.len());
            if value != default {
                sliders.insert(place, crate::ShapeSlider { name, value });
            }
        });
    }

    pub fn set_proportion(&mut self, joint: &str, scale: f32, length: f32) {
        let model = self.model();
        let opposite = model.find_joint(joint).ok().and_then(|node| model.body().ok()?.opposite(node));
        let goes_along = |other: &&str| match opposite {
            Some(node) => *other == joint || (self.is_mirrored && *other == model.nodes()[node].name),
            None => self.is_same_or_mirrored(joint, other),
        };
        let both: Vec<String> = model.joints().into_iter().filter(goes_along).map(str::to_owned).collect();
        self.edit_shape(|shape| {
            both.iter().for_each(|joint| shape.set_proportion(joint, scale, length));
            shape.proportions.retain(|change| (change.scale, change.length) != (1.0, 0.0));
        });
    }

    /// Whether `other` is `name` itself or, while mirroring, its counterpart on the other side.
    fn is_same_or_mirrored(&self, name: &str, other: &str) -> bool {
        let is_mirror = || without_side(name).is_some_and(|words| Some(words) == without_side(other));
        name == other || (self.is_mirrored && is_mirror())
    }

    /// Copies another shape's sliders, proportions, colours and parts, and keeps the options.
    pub fn apply_appearance(&mut self, other: CharacterShape) {
        let other = ShapeResolver::new(self.model()).with_model_spelling(other);
        self.edit_shape(|shape| shape.set_appearance(other.appearance()));
    }

    /// Applies the sliders and proportions that a solver found. An option that they need is set for the whole group.
    pub fn apply_solved_body(&mut self, found: CharacterShape) {
        if let Some(group) = self.group_shape_mut() {
            group.synthesize |= found.synthesize;
        }
        self.edit_shape(|shape| (shape.sliders, shape.proportions) = (found.sliders, found.proportions));
    }

    pub(super) fn sampler(&self, base: CharacterShape) -> ShapeSampler {
        let look_resolver = self.look_resolver();
        ShapeSampler::new(&crate::character::ShapeResolver::new(look_resolver.model()), &look_resolver, base)
    }

    pub fn randomize(&mut self, seed: u64, is_locked: impl Fn(&str) -> bool) {
        let look = CharacterShape::default().with_look_of(self.shape());
        let varied = self.sampler(look).person(RANDOM_AMOUNT, seed);
        let sliders = self.sliders().to_vec();
        let locked = sliders.iter().enumerate().filter(|(_, slider)| is_locked(&slider.name));
        let locked: Vec<_> = locked.map(|(index, slider)| (index, self.slider_value(slider))).collect();
        for (index, slider) in sliders.iter().enumerate() {
            let drawn = varied.sliders.iter().find(|set| set.name == slider.name);
            self.set_slider(index, drawn.map_or(slider.default, |set| rounded(set.value)));
        }
        locked.into_iter().for_each(|(index, value)| self.set_one_slider(index, value));
    }
}
