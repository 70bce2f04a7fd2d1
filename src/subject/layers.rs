//! Laying one shape over another.

use crate::CharacterShape;
use crate::files::is_same_file;
use rustc_hash::FxHashSet;

impl CharacterShape {
    /// With every option but `bake` on that is on in either, and the other's bone map and clips too.
    pub(crate) fn with_options_of(mut self, other: &Self) -> Self {
        self.ground |= other.ground;
        self.plant |= other.plant;
        self.in_place |= other.in_place;
        self.humanoid.extend(other.humanoid.clone());
        let own = self.animations.clone();
        let is_new = |new: &&crate::Animation| own.iter().all(|old| !is_same_file(&old.path(), &new.path()));
        self.animations.extend(other.animations.iter().filter(is_new).cloned());
        self.refit |= other.refit;
        self.pair |= other.pair;
        self.synthesize |= other.synthesize;
        self.transfer |= other.transfer;
        self
    }
}

/// The shape, and whatever `base` sets that it does not.
pub(super) fn on_top_of(base: &CharacterShape, mut shape: CharacterShape) -> CharacterShape {
    let names: FxHashSet<String> = shape.sliders.iter().map(|slider| slider.name.clone()).collect();
    shape.sliders.extend(base.sliders.iter().filter(|slider| !names.contains(&slider.name)).cloned());
    let joints: FxHashSet<String> = shape.proportions.iter().map(|change| change.joint.clone()).collect();
    shape
        .proportions
        .extend(base.proportions.iter().filter(|change| !joints.contains(&change.joint)).cloned());
    shape.with_options_of(base)
}

pub(super) fn overridden(mut shape: CharacterShape, over: &CharacterShape) -> CharacterShape {
    over.sliders.iter().for_each(|slider| shape.set_slider(&slider.name, slider.value));
    over.proportions
        .iter()
        .for_each(|change| shape.set_proportion(&change.joint, change.scale, change.length));
    shape.with_options_of(over)
}
