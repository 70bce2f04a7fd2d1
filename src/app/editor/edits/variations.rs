//! People to choose from: presets, random faces, and variations on the edited person.

use super::outfit::{OutfitLocks, first_part};
use crate::CharacterShape;
use crate::app::editor::document::rounded;
use crate::app::editor::state::{Editor, SliderKind};
use std::collections::BTreeSet;

const SAMPLED_PEOPLE: u64 = 8;
const VARIATIONS: u64 = 12;

/// The index and the value of each slider that shapes the face.
pub(crate) type Face = Vec<(usize, f32)>;

/// How far variations stray from the edited person.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Distance {
    /// They are relatives, in the same clothes.
    Near,
    /// They are strangers, in other clothes and colours.
    Far,
}

impl Editor {
    /// The figure's presets, or another model's with some people of its crowds.
    pub fn people_to_start_from(&self) -> Vec<(String, CharacterShape)> {
        // The presets are for the first group's model.
        let mut people = if self.models.edited == 0 { self.files.presets.clone() } else { Vec::new() };
        if !people.is_empty() && self.model_path_of(0).is_none() {
            return people;
        }
        let sampler = self.sampler(self.plain_shape());
        let person = |seed| (format!("person {}", seed + 1), tidied(sampler.person(0.6, seed)));
        people.extend(
            (0..SAMPLED_PEOPLE).map(person).filter(|(_, shape)| shape.appearance() != Default::default()),
        );
        people
    }

    pub fn faces(&self) -> Vec<Face> {
        let sampler = self.sampler(self.plain_shape());
        let sliders = self.sliders_of(SliderKind::Face);
        let face = |seed| {
            // People's faces vary less than is wanted here, and so several are added up.
            let people = [0, 1].map(|more| sampler.person(0.7, 2 * seed + more));
            let value = |&index: &usize| {
                let slider = &self.sliders()[index];
                let sum: f32 = people.iter().map(|person| person.value_of(slider) - slider.default).sum();
                let is_feature = slider.min + slider.max != 0.0;
                (!is_feature).then(|| (index, rounded((slider.default + sum).clamp(slider.min, slider.max))))
            };
            sliders.iter().filter_map(value).collect::<Vec<_>>()
        };
        (0..SAMPLED_PEOPLE).map(face).filter(|face| face.len() > 2).collect()
    }

    /// Variations on the edited person. Each `round` has others.
    pub fn variations(
        &self,
        (distance, round): (Distance, u64),
        locked_sliders: &BTreeSet<String>,
        locks: &OutfitLocks,
    ) -> Vec<CharacterShape> {
        let own = self.shape();
        let mut bare = self.plain_shape();
        for choice in self.choices().iter().filter(|choice| locks.choices.contains(&first_part(choice))) {
            self.keep_choice(choice, &mut bare);
        }
        let sampler = self.sampler(bare);
        let meshes =
            self.model().parts_of(self.model().available_nodes()).flat_map(|part| &part.group.meshes);
        let unfolding: BTreeSet<&String> = meshes.flat_map(|mesh| &mesh.names.unfolding_targets).collect();
        let vary = |seed: u64| {
            let stranger = sampler.person(0.7, seed);
            let (mut shape, fraction) = match distance {
                Distance::Near => (own.clone(), 0.4),
                Distance::Far => (own.clone().with_look_of(&stranger), 0.85),
            };
            shape.colors.retain(|one| !locks.colors.contains(&one.name));
            shape.colors.extend(own.colors.iter().filter(|one| locks.colors.contains(&one.name)).cloned());
            let regions = &self.models.edited().regions().all;
            for (slider, region) in self.sliders().iter().zip(regions) {
                // Half a pair of glasses is no variation.
                let fraction = if unfolding.contains(&slider.name) { f32::round(fraction) } else { fraction };
                let from = own.value_of(slider);
                let to = from + fraction * (stranger.value_of(slider) - from);
                if from != to
                    && region.kind != SliderKind::Expression
                    && !locked_sliders.contains(&slider.name)
                {
                    shape.set_slider(&slider.name, to);
                }
            }
            if distance == Distance::Far {
                shape.proportions = stranger.proportions;
            } else if shape.sliders == own.sliders {
                for joint in stranger.proportions.iter().map(|change| &change.joint) {
                    let (from, to) = (own.proportion(joint), stranger.proportion(joint));
                    let [scale, length] =
                        [from.0..=to.0, from.1..=to.1].map(|ends| egui::lerp(ends, fraction));
                    shape.set_proportion(joint, scale, length);
                }
            }
            tidied(shape)
        };
        (round * VARIATIONS..).take(VARIATIONS as usize).map(|index| vary(!index)).collect()
    }

    /// The group's shape with nobody's appearance.
    fn plain_shape(&self) -> CharacterShape {
        let mut shape = self.group_shape().clone();
        shape.set_appearance(Default::default());
        shape
    }
}

/// Rounds a sampled shape's numbers, which are then saved and shared as if they had been typed.
fn tidied(mut shape: CharacterShape) -> CharacterShape {
    shape.sliders.iter_mut().for_each(|slider| slider.value = rounded(slider.value));
    shape.sliders.sort_by(|a, b| a.name.cmp(&b.name));
    for change in &mut shape.proportions {
        [change.scale, change.length] =
            [change.scale, change.length].map(|number| (1000.0 * number).round() / 1000.0);
    }
    shape
}
