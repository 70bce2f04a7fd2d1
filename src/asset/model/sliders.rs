//! Sliders: the controls that a model's morph targets and expressions give.

use super::Model;
use super::slider_bindings::{SliderBinding, slider_bindings};
use rustc_hash::{FxHashMap, FxHashSet};

/// One control: a morph target, a `name+` and `name-` pair, or an axis of a blend space.
#[derive(Clone, Debug)]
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
    pub(crate) channels: Vec<usize>,
    /// Whether another slider, such as a pair, is the usual way to reach its target.
    pub(crate) is_covered: bool,
}

/// Sliders are equal whichever parts they drive.
impl PartialEq for Slider {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, self.min, self.max, self.default, &self.group)
            == (&other.name, other.min, other.max, other.default, &other.group)
    }
}

impl Model {
    /// Its sliders, in the order of their first targets.
    pub fn sliders(&self) -> Vec<Slider> {
        list(self)
    }

    /// Each channel that the blend space drives, in rising order, with its target's index there.
    pub(crate) fn blended_channels(&self) -> Vec<(u32, usize)> {
        let targets = self.file().blend_space.iter().flat_map(|space| &space.targets);
        let columns: FxHashMap<&String, usize> = targets.zip(0..).collect();
        let named =
            self.mesh_nodes().flat_map(|(node, mesh)| mesh.target_names.iter().zip(self.channels(node)));
        named.filter_map(|(name, channel)| Some((channel as u32, *columns.get(name)?))).collect()
    }
}

fn list(model: &Model) -> Vec<Slider> {
    let groups = model.slider_groups().iter();
    let group_of: FxHashMap<&str, &String> =
        groups.flat_map(|(group, names)| names.iter().map(move |name| (name.as_str(), group))).collect();
    let new_slider = |name: &str| Slider {
        name: name.to_owned(),
        min: 0.0,
        max: 0.0,
        default: 0.0,
        group: group_of.get(name).map(|&group| group.clone()),
        channels: Vec::new(),
        is_covered: false,
    };
    let mut indices = FxHashMap::default();
    let mut sliders = Vec::new();
    let blended: Vec<usize> = model.blended_channels().iter().map(|entry| entry.0 as usize).collect();
    for axis in model.file().blend_space.iter().flat_map(|space| &space.axes) {
        let [min, max] = [0, axis.knots.len() - 1].map(|knot| axis.knots[knot]);
        indices.insert(axis.slider.as_str(), sliders.len());
        let channels = blended.clone();
        sliders.push(Slider { min, max, default: axis.default, channels, ..new_slider(&axis.slider) });
    }
    // Copies of targets come last, so that they change neither the order nor the people of a seed.
    let passes =
        [false, true].into_iter().flat_map(|copies| model.mesh_nodes().map(move |one| (copies, one)));
    for (copies, (node, mesh)) in passes {
        let first_copy = model.file().transferred.iter().find(|entry| entry.0 == node).map(|entry| entry.1);
        if copies && first_copy.is_none() {
            continue;
        }
        let is_due = |binding: &SliderBinding| {
            binding.is_listed
                && first_copy.is_some_and(|first| binding.target >= first) == copies
                && blended.binary_search(&(model.channels(node).start + binding.target)).is_err()
        };
        let driven: FxHashSet<usize> = mesh.drivers.iter().map(|driver| driver.target).collect();
        for SliderBinding { slider: name, target, ramp, .. } in
            slider_bindings(&mesh.target_names, &mesh.drivers).into_iter().filter(is_due)
        {
            let index = *indices.entry(name).or_insert_with(|| {
                let is_covered =
                    driven.contains(&target) && mesh.drivers.iter().all(|driver| driver.slider != name);
                sliders.push(Slider { is_covered, ..new_slider(name) });
                sliders.len() - 1
            });
            let (slider, side): (&mut Slider, _) = (&mut sliders[index], ramp.peak.signum());
            slider.min = slider.min.min(side);
            slider.max = slider.max.max(side);
            slider.channels.push(model.channels(node).start + target);
            let weight = model.nodes()[node].default_weights[target].clamp(0.0, 1.0);
            if slider.default == 0.0 && weight > 0.0 {
                slider.default = (ramp.from + weight * (ramp.peak - ramp.from)).clamp(-1.0, 1.0);
            }
        }
    }
    for (channel, expression) in model.expressions() {
        match indices.get(expression.slider.as_str()) {
            Some(&index) => sliders[index].channels.push(channel),
            None => {
                sliders.push(Slider { max: 1.0, channels: vec![channel], ..new_slider(&expression.slider) })
            }
        }
    }
    sliders
}

impl Slider {
    /// The slider's value under these settings, which add up as the weights that they give do.
    pub(crate) fn value_under(&self, settings: impl Iterator<Item = f32>) -> f32 {
        let sum = settings.map(|value| value.clamp(-1.0, 1.0)).reduce(|sum, value| sum + value);
        sum.map_or(self.default, |sum| sum.clamp(self.min, self.max))
    }
}
