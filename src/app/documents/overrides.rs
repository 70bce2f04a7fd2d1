//! Merging shapes: a lineup's shape files over `--shape`, and the flags over both.

use crate::CharacterShape;
use crate::app::files::is_same_file;
use rustc_hash::FxHashSet;

impl CharacterShape {
    /// Replaces its colours and its choice of parts with the other's.
    pub(crate) fn with_look_of(self, other: &Self) -> Self {
        Self { colors: other.colors.clone(), hide: other.hide.clone(), show: other.show.clone(), ..self }
    }

    /// Takes the other's options that differ from their defaults, except `bake`, and its bone map, clips and worn files.
    pub(super) fn with_options_of(mut self, other: &Self) -> Self {
        self.turn_off_as(other);
        self.skinning = other.skinning.or(self.skinning);
        self.in_place |= other.in_place;
        self.humanoid.extend(other.humanoid.clone());
        let own = self.animations.clone();
        let is_new = |new: &&crate::Animation| own.iter().all(|old| !is_same_file(&old.path(), &new.path()));
        self.animations.extend(other.animations.iter().filter(is_new).cloned());
        let is_same = |old: &crate::Wear, new: &crate::Wear| {
            let placed_alike =
                crate::Wear { file: new.file.clone(), folder: new.folder.clone(), ..old.clone() } == *new;
            placed_alike && is_same_file(&old.path(), &new.path())
        };
        let own = self.wear.clone();
        self.wear.extend(other.wear.iter().filter(|new| !own.iter().any(|old| is_same(old, new))).cloned());
        self.pair |= other.pair;
        self.synthesize |= other.synthesize;
        self.transfer &= other.transfer;
        self.transfer_all |= other.transfer_all;
        self
    }
}

/// The options that flags turn on even where a shape file turns them off.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ForcedOptions {
    pub ground: bool,
    pub plant: bool,
    pub stretch: bool,
    pub refit: bool,
    pub transfer: bool,
}

impl ForcedOptions {
    pub(super) fn applied_to(self, mut shape: CharacterShape) -> CharacterShape {
        shape.ground |= self.ground || self.plant;
        shape.plant |= self.plant;
        shape.stretch |= self.stretch;
        shape.refit |= self.refit;
        shape.transfer |= self.transfer;
        shape
    }
}

/// Fills in whatever `base` sets and the shape does not.
pub(super) fn on_top_of(base: &CharacterShape, mut shape: CharacterShape) -> CharacterShape {
    let names: FxHashSet<String> = shape.sliders.iter().map(|slider| slider.name.clone()).collect();
    shape.sliders.extend(base.sliders.iter().filter(|slider| !names.contains(&slider.name)).cloned());
    let joints: FxHashSet<String> = shape.proportions.iter().map(|change| change.joint.clone()).collect();
    shape
        .proportions
        .extend(base.proportions.iter().filter(|change| !joints.contains(&change.joint)).cloned());
    let own = shape.clone();
    shape = with_look_over(shape.with_look_of(base), &own);
    if shape.variety.is_empty() {
        shape.variety = base.variety.clone();
    }
    CharacterShape { skinning: own.skinning.or(base.skinning), ..shape.with_options_of(base) }
}

pub(super) fn overridden(mut shape: CharacterShape, over: &CharacterShape) -> CharacterShape {
    over.sliders.iter().for_each(|slider| shape.set_slider(&slider.name, slider.value));
    over.proportions
        .iter()
        .for_each(|change| shape.set_proportion(&change.joint, change.scale, change.length));
    shape.variety.heights = over.variety.heights.or(shape.variety.heights);
    shape.variety.population = over.variety.population.clone().or(shape.variety.population);
    shape.variety.ages = over.variety.ages.or(shape.variety.ages);
    with_look_over(shape, over).with_options_of(over)
}

/// Adds the colours and parts of `over`. Hiding a pattern that the shape shows removes it from `show`.
fn with_look_over(mut shape: CharacterShape, over: &CharacterShape) -> CharacterShape {
    over.colors.iter().for_each(|one| shape.set_color(&one.name, &one.color));
    shape.show.retain(|pattern| !over.hide.contains(pattern) && !over.show.contains(pattern));
    shape.show.extend_from_slice(&over.show);
    shape.hide.retain(|pattern| !over.hide.contains(pattern));
    shape.hide.extend_from_slice(&over.hide);
    shape
}
