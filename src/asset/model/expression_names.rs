//! Tells the sliders that are facial expressions from those that shape a face.

use super::face_shapes::{ARKIT, VISEMES, both_sides};
use super::{Model, Slider};
use crate::base::names::{has_any_word, words};

/// The heading under which a file lists its facial expressions.
pub(crate) const EXPRESSION_GROUP: &str = "Expression";

const EMOTES: &str = "smile frown blink wink squint sneer pucker funnel kiss pout grin laugh cry angry anger mad sad \
    sorrow happy joy fun relaxed surprised surprise surp fear scared disgust viseme vrc phoneme tongue look lookup \
    lookdown lookleft lookright aa ih ou ee oh";
const FEATURES: &str = "brow brows eye eyes lid lids eyelid eyelids cheek cheeks mouth lip lips jaw nose";
/// These words mean an expression only beside a feature, and only if no word says that the feature is reshaped.
const MOTIONS: &str =
    "up down dn raise raised lift open opened close closed shut puff press roll shrug stretch";
const RESHAPINGS: &str = "trans scale rot angle angles height position pos move decr incr";

/// For each channel, whether it is a facial expression: one that the file lists as such, one that is named as such,
/// or one that a clip drives.
pub(crate) fn expression_channels(model: &Model) -> Vec<bool> {
    let sliders = model.sliders();
    let mut is_expression = vec![false; model.default_weights().len()];
    for (slider, is_named) in sliders.iter().zip(named_as_expressions(&sliders)) {
        let is_listed =
            slider.group.as_ref().is_some_and(|group| group.eq_ignore_ascii_case(EXPRESSION_GROUP));
        if is_listed || is_named {
            slider.channels.iter().for_each(|&channel| is_expression[channel] = true);
        }
    }
    let of_materials = model.expressions().map(|(channel, _)| channel);
    of_materials.chain(model.live_channels()).for_each(|channel| is_expression[channel] = true);
    is_expression
}

/// For each channel, whether it is one of ARKit's shapes or a viseme that no clip drives. Such a shape is there for other
/// programs, and a crowd never shows it.
pub(crate) fn idle_face_channels(model: &Model) -> Vec<bool> {
    let visemes = VISEMES.map(|(name, _)| format!("viseme_{name}"));
    let standard: Vec<String> = ARKIT.split_whitespace().flat_map(both_sides).chain(visemes).collect();
    let mut is_idle = vec![false; model.default_weights().len()];
    for (node, group) in model.mesh_nodes() {
        let named = model.channels(node).zip(&group.target_names);
        named.for_each(|(channel, name)| is_idle[channel] = standard.contains(name));
    }
    model.live_channels().into_iter().for_each(|channel| is_idle[channel] = false);
    is_idle
}

/// For each slider, whether its name is that of an expression.
pub(crate) fn named_as_expressions(sliders: &[Slider]) -> Vec<bool> {
    let names: Vec<Vec<String>> = sliders.iter().map(|slider| words(&slider.name)).collect();
    let is_clear = |words: &Vec<String>| {
        let is_vowel = words.len() == 1 && has_any_word(words, "a e i o u");
        is_vowel
            || has_any_word(words, EMOTES)
            || (has_any_word(words, FEATURES)
                && has_any_word(words, MOTIONS)
                && !has_any_word(words, RESHAPINGS))
    };
    let of_face: Vec<&Vec<String>> = names.iter().filter(|words| has_any_word(words, FEATURES)).collect();
    // A face that is rigged for acting has no other kind, whatever the rest are called.
    let is_for_acting = 2 * of_face.iter().filter(|words| is_clear(words)).count() > of_face.len();
    let is_expression = |(slider, words): (&Slider, &Vec<String>)| {
        slider.min == 0.0 && (is_clear(words) || (is_for_acting && has_any_word(words, FEATURES)))
    };
    sliders.iter().zip(&names).map(is_expression).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn expressions_among(names: &str) -> Vec<&str> {
        let slider = |name: &str| Slider {
            name: name.to_owned(),
            min: 0.0,
            max: 1.0,
            default: 0.0,
            group: None,
            channels: Vec::new(),
            is_covered: false,
        };
        let found = named_as_expressions(&names.split(' ').map(slider).collect::<Vec<_>>());
        names.split(' ').zip(found).filter(|(_, found)| *found).map(|(name, _)| name).collect()
    }

    #[test]
    fn a_face_for_shaping_keeps_its_features_and_one_for_acting_has_none() {
        let shaping = "nose_hump jaw_square eye_size lip_volume nose-trans-up brow_down_l frown belly A";
        assert_eq!(expressions_among(shaping), ["brow_down_l", "frown", "A"]);
        let acting = "eyeBlinkLeft jawOpen browInnerUp mouthLeft cheekPuff belly";
        assert_eq!(expressions_among(acting).join(" "), acting.trim_end_matches(" belly"));
    }
}
