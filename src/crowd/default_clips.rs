//! Chooses a crowd's default clips by keywords in their names, and finds clips by partial names.

use crate::asset::humanoid::Activity;
use crate::asset::rig::ClipSource;
use crate::{Clip, Model};

/// Keywords for what people in a crowd might do, in order of preference.
const EVERYDAY: [&str; 9] = ["walk", "idle", "run", "jog", "wave", "cheer", "talk", "dance", "survey"];
/// Keywords that rule a clip out, unless the model has nothing better.
const UNSUITABLE: [&str; 13] = [
    "sit", "lie", "jump", "swim", "crouch", "back", "strafe", "melee", "air", "fight", "levitate", "crawl",
    "sleep",
];
/// Whole words that rule a clip out even if the model has nothing else.
const EXCLUDED: [&str; 12] = [
    "death", "dead", "die", "dies", "dying", "pose", "tpose", "apose", "bindpose", "restpose", "bind", "flex",
];

fn name_contains(clip: &Clip, keywords: &[&str]) -> bool {
    let name = clip.name().to_lowercase();
    keywords.iter().any(|keyword| name.contains(keyword))
}

pub(super) fn has_suitable_name(clip: &Clip) -> bool {
    !crate::base::names::words(clip.name()).iter().any(|word| EXCLUDED.contains(&word.as_str()))
}

/// Whether a clip leaves a humanoid in its bind pose, or frozen although it has borrowed clips that move.
fn is_static(model: &Model, clip: usize) -> bool {
    match model.activity(clip) {
        Activity::BindPose => true,
        Activity::Still => model.clips().iter().any(|clip| clip.source == ClipSource::Borrowed),
        Activity::Moving => false,
    }
}

/// Returns the clips that a crowd may play by default.
fn suitable_clips(model: &Model) -> impl Iterator<Item = usize> {
    (0..model.clips().len()).filter(|&index| {
        let clip = &model.clips()[index];
        has_suitable_name(clip) && !matches!(clip.source, ClipSource::InPlace(_)) && !is_static(model, index)
    })
}

/// Whether a suitable clip moves the model. A humanoid that has none borrows the built-in figure's.
pub(crate) fn has_suitable_clips(model: &Model) -> bool {
    suitable_clips(model).any(|clip| model.activity(clip) == Activity::Moving)
}

pub(super) fn has_moving_clip_named(model: &Model, word: &str) -> bool {
    suitable_clips(model)
        .any(|clip| model.activity(clip) == Activity::Moving && name_contains(&model.clips()[clip], &[word]))
}

/// Returns the clips that someone could play on open ground.
pub(crate) fn standing_clips(model: &Model) -> Vec<usize> {
    suitable_clips(model).filter(|&clip| !name_contains(&model.clips()[clip], &UNSUITABLE)).collect()
}

pub(super) fn everyday_clips(model: &Model) -> Vec<usize> {
    standing_clips(model).into_iter().filter(|&clip| name_contains(&model.clips()[clip], &EVERYDAY)).collect()
}

/// Returns the clip that most characters play: clip 0 if that is an everyday one, or else the plainest walk, idle or
/// the like.
pub(crate) fn default_clip(model: &Model) -> Option<usize> {
    let clips = model.clips();
    let rank = |&index: &usize| {
        let kind = EVERYDAY.iter().position(|keyword| name_contains(&clips[index], &[keyword]));
        (index != 0, kind, clips[index].name().len())
    };
    let others = suitable_clips(model);
    let last_resort = || {
        others
            .min_by_key(|&index| (clips[index].duration() == 0.0, name_contains(&clips[index], &UNSUITABLE)))
    };
    everyday_clips(model).into_iter().min_by_key(rank).or_else(last_resort)
}

/// Finds the clip with this name or number, or else the shortest name that contains it, as `Walking_A` does `walk`.
pub(crate) fn find_similar_clip(model: &Model, name: &str) -> Option<usize> {
    model
        .find_clip(name)
        .ok()
        .or_else(|| shortest_name_containing(model, name.trim(), 0..model.clips().len()))
}

/// Finds the clip with the shortest name that contains a keyword such as `idle`, passing over static poses.
pub(crate) fn find_clip_by_keyword(model: &Model, word: &str) -> Option<usize> {
    shortest_name_containing(model, word, (0..model.clips().len()).filter(|&clip| !is_static(model, clip)))
}

fn shortest_name_containing(
    model: &Model,
    word: &str,
    candidates: impl Iterator<Item = usize>,
) -> Option<usize> {
    let clips = model.clips();
    let lower = word.to_lowercase();
    let similar = candidates.filter(|&clip| name_contains(&clips[clip], &[&lower]));
    similar.min_by_key(|&clip| (clips[clip].name().len(), clips[clip].name() != word))
}
