//! The three parts of a shape: its appearance, its options, and its variety rules.
//!
//! The appearance is what one person of a crowd has alone. The options are shared by a whole group, and those
//! that change the model itself are its import options. The variety rules are the `variety` field.
//! Code that needs a part takes it from here, so that a new field is sorted into its part in one place.

use super::{CharacterShape, JointProportion, ShapeColor, ShapeSlider};
use crate::asset::model::{ImportOptions, MorphTransfer};

/// The fields of a shape that differ from one person to the next.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Appearance {
    pub sliders: Vec<ShapeSlider>,
    pub proportions: Vec<JointProportion>,
    pub colors: Vec<ShapeColor>,
    pub hide: Vec<String>,
    pub show: Vec<String>,
}

impl CharacterShape {
    pub(crate) fn appearance(&self) -> Appearance {
        // No field is skipped with `..`, so a new one does not compile until it is given to a part.
        #[rustfmt::skip]
        let Self {
            sliders, proportions, colors, hide, show,
            // These are the import options.
            humanoid: _, animations: _, in_place: _, synthesize: _, transfer: _, transfer_all: _, wear: _, pair: _, bake: _,
            // These options choose how the body deforms.
            ground: _, plant: _, stretch: _, refit: _, skinning: _,
            variety: _,
            // These describe the file.
            schema: _, asset_id: _, target: _,
        } = self;
        Appearance {
            sliders: sliders.clone(),
            proportions: proportions.clone(),
            colors: colors.clone(),
            hide: hide.clone(),
            show: show.clone(),
        }
    }

    pub(crate) fn set_appearance(
        &mut self,
        Appearance { sliders, proportions, colors, hide, show }: Appearance,
    ) {
        (self.sliders, self.proportions) = (sliders, proportions);
        (self.colors, self.hide, self.show) = (colors, hide, show);
    }

    /// The shape of one person in a group that has this shape.
    ///
    /// The person has their own appearance, and may turn off options of deformation. All else is the group's.
    pub(crate) fn for_person(&self, person: &Self) -> Self {
        let mut shape = self.clone();
        shape.set_appearance(person.appearance());
        shape.turn_off_as(person);
        shape
    }

    /// Turns off each option of deformation that `other` has off.
    pub(crate) fn turn_off_as(&mut self, other: &Self) {
        self.ground &= other.ground;
        self.plant &= other.plant;
        self.stretch &= other.stretch;
        self.refit &= other.refit;
    }

    pub(crate) fn import_options(&self) -> ImportOptions {
        let Self { in_place, synthesize, pair, .. } = *self;
        let transfer = match (self.transfer, self.transfer_all) {
            (false, _) => MorphTransfer::Nothing,
            (true, false) => MorphTransfer::BodyTargets,
            (true, true) => MorphTransfer::AllTargets,
        };
        let (humanoid, animations) = (self.humanoid.clone(), self.animations.clone());
        ImportOptions { humanoid, animations, in_place, synthesize, transfer, wear: self.wear.clone(), pair }
    }

    /// The files of clips and the worn files that it names.
    pub(crate) fn files(&self) -> Vec<std::path::PathBuf> {
        let clips = self.animations.iter().map(crate::Animation::path);
        clips.chain(self.wear.iter().map(crate::Wear::path)).collect()
    }
}
