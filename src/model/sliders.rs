//! The controls that a model's morph targets make.

use super::Model;
use rustc_hash::{FxHashMap, FxHashSet};

/// One control: a morph target, or a `name+` and `name-` pair.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Slider {
    /// What a [`ShapeSlider`](crate::ShapeSlider) calls it.
    pub name: String,
    /// -1 if it has a negative side, otherwise 0.
    pub min: f32,
    /// 1 if it has a positive side, otherwise 0.
    pub max: f32,
    /// Where the file's default weights put it.
    pub default: f32,
    /// The heading that the file lists it under.
    pub group: Option<String>,
}

impl Model {
    /// Its sliders, in the order of their first targets.
    pub fn sliders(&self) -> Vec<Slider> {
        let exact: FxHashSet<&str> = self.named_channels().map(|(name, _)| name).collect();
        let groups = self.contents.slider_groups.iter();
        let group_of: FxHashMap<&str, &String> =
            groups.flat_map(|(group, names)| names.iter().map(move |name| (name.as_str(), group))).collect();
        let defaults = self.default_weights();
        let mut places = FxHashMap::default();
        let mut sliders = Vec::new();
        for (target, channel) in self.named_channels() {
            let half = |(suffix, side): (char, f32)| Some((target.strip_suffix(suffix)?, side));
            // A target called exactly `name` would capture the slider, so such halves keep their own names.
            let paired = [('+', 1.0), ('-', -1.0)].into_iter().find_map(half);
            let (name, side) =
                paired.filter(|(name, _)| !name.is_empty() && !exact.contains(name)).unwrap_or((target, 1.0));
            let place = *places.entry(name).or_insert_with(|| {
                let group = group_of.get(name).map(|&group| group.clone());
                sliders.push(Slider { name: name.to_owned(), min: 0.0, max: 0.0, default: 0.0, group });
                sliders.len() - 1
            });
            let slider: &mut Slider = &mut sliders[place];
            (slider.min, slider.max) = (slider.min.min(side), slider.max.max(side));
            if slider.default == 0.0 && defaults[channel] > 0.0 {
                slider.default = side * defaults[channel].min(1.0);
            }
        }
        sliders
    }

    /// Every channel that a slider can reach, with its target's name.
    pub(crate) fn named_channels(&self) -> impl Iterator<Item = (&str, usize)> {
        self.contents.nodes.iter().enumerate().flat_map(|(index, node)| {
            let names = node.mesh.map_or(&[][..], |mesh| &self.contents.meshes[mesh].target_names);
            let mut seen = FxHashSet::default();
            names
                .iter()
                .map(String::as_str)
                .zip(self.channels(index))
                .filter(move |(name, _)| seen.insert(*name))
        })
    }
}
