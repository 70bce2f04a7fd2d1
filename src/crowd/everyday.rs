//! The clips that a crowd plays when it is not told which.

use crate::{Clip, Model};

/// What a clip's name says when people in a crowd might do it, and when they would not.
const EVERYDAY: [&str; 9] = ["walk", "idle", "run", "jog", "wave", "cheer", "talk", "dance", "survey"];
const OUT_OF_PLACE: [&str; 13] = [
    "sit", "lie", "jump", "swim", "crouch", "back", "strafe", "melee", "air", "fight", "levitate", "crawl",
    "sleep",
];
/// Whole words, for what no crowd does even if the model has nothing else.
const NEVER: [&str; 12] = [
    "death", "dead", "die", "dies", "dying", "pose", "tpose", "apose", "bindpose", "restpose", "bind", "flex",
];

fn says(clip: &Clip, signs: &[&str]) -> bool {
    let name = clip.name().to_lowercase();
    signs.iter().any(|sign| name.contains(sign))
}

fn is_fit(clip: &Clip) -> bool {
    !crate::names::words(clip.name()).iter().any(|word| NEVER.contains(&word.as_str()))
}

pub(super) fn everyday_clips(model: &Model) -> Vec<usize> {
    let is_everyday = |clip: &Clip| is_fit(clip) && says(clip, &EVERYDAY) && !says(clip, &OUT_OF_PLACE);
    (0..model.clips().len()).filter(|&clip| is_everyday(&model.clips()[clip])).collect()
}

/// The one that most play: clip 0 if that is an everyday one, or else the plainest walk, idle or the like.
pub(crate) fn usual_clip(model: &Model) -> Option<usize> {
    let clips = model.clips();
    let rank = |&index: &usize| {
        let kind = EVERYDAY.iter().position(|sign| says(&clips[index], &[sign]));
        (index != 0, kind, clips[index].name().len())
    };
    let others = (0..clips.len()).filter(|&index| is_fit(&clips[index]));
    let last_resort =
        || others.min_by_key(|&index| (clips[index].duration() == 0.0, says(&clips[index], &OUT_OF_PLACE)));
    everyday_clips(model).into_iter().min_by_key(rank).or_else(last_resort)
}

/// The clip with this name or number, or else the one with the shortest name that has this in it, as
/// `Walking_A` has `walk`.
pub(crate) fn clip_like(model: &Model, name: &str) -> Option<usize> {
    let word = name.to_lowercase();
    let similar =
        model.clips().iter().enumerate().filter(|(_, clip)| clip.name().to_lowercase().contains(&word));
    model.find_clip(name).ok().or_else(|| Some(similar.min_by_key(|(_, clip)| clip.name().len())?.0))
}
