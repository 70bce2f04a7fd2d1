//! The controls that a model's morph targets make.

use super::{MeshGroup, Model};
use rustc_hash::{FxHashMap, FxHashSet};

/// One control: a morph target, or a `name+` and `name-` pair.
#[derive(Clone, Debug, PartialEq)]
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

/// A slider that reaches a target of another name.
#[derive(Clone, Debug)]
pub(crate) struct Driver {
    pub slider: String,
    pub target: usize,
    pub ramp: Ramp,
}

/// How a weight follows a slider: it is 0 at `from`, 1 at `peak` and 0 again at `to`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Ramp {
    pub from: f32,
    pub peak: f32,
    pub to: f32,
}

impl Ramp {
    /// From nothing at 0 to a full weight at `peak`.
    pub fn rising(peak: f32) -> Self {
        Self { from: 0.0, peak, to: f32::INFINITY.copysign(peak) }
    }

    pub fn weight(self, value: f32) -> f32 {
        let value = value.clamp(-1.0, 1.0);
        let fall = if self.to.is_finite() { (self.to - value) / (self.to - self.peak) } else { 1.0 };
        ((value - self.from) / (self.peak - self.from)).min(fall).clamp(0.0, 1.0)
    }
}

/// A name that a slider may have, and a target that it reaches.
pub(crate) struct Reach<'a> {
    pub slider: &'a str,
    pub target: usize,
    pub ramp: Ramp,
    /// False for the `name+` of a pair, which works but is shown as `name`.
    pub is_listed: bool,
}

impl MeshGroup {
    pub fn reaches(&self) -> Vec<Reach<'_>> {
        let driven: FxHashSet<&str> = self.drivers.iter().map(|driver| driver.slider.as_str()).collect();
        let mut reaches = plain_reaches(&self.target_names);
        reaches.retain(|reach| !driven.contains(reach.slider));
        let drivers = self.drivers.iter();
        reaches.extend(drivers.map(|Driver { slider, target, ramp }| Reach {
            slider,
            target: *target,
            ramp: *ramp,
            is_listed: true,
        }));
        reaches.sort_by_key(|reach| reach.target);
        reaches
    }
}

/// What targets' own names give.
pub(crate) fn plain_reaches(names: &[String]) -> Vec<Reach<'_>> {
    let exact: FxHashSet<&str> = names.iter().map(String::as_str).collect();
    let (mut seen, mut reaches) = (FxHashSet::default(), Vec::new());
    for (target, name) in names.iter().enumerate().filter(|(_, name)| seen.insert(*name)) {
        let half = |(suffix, side): (char, f32)| Some((name.strip_suffix(suffix)?, side));
        // A target called exactly `name` captures that slider, so such halves have only their own names.
        let pair = [('+', 1.0), ('-', -1.0)]
            .into_iter()
            .find_map(half)
            .filter(|(stem, _)| !stem.is_empty() && !exact.contains(stem));
        reaches.push(Reach { slider: name, target, ramp: Ramp::rising(1.0), is_listed: pair.is_none() });
        reaches.extend(pair.map(|(slider, side)| Reach {
            slider,
            target,
            ramp: Ramp::rising(side),
            is_listed: true,
        }));
    }
    reaches
}

impl Model {
    /// Its sliders, in the order of their first targets.
    pub fn sliders(&self) -> Vec<Slider> {
        let groups = self.contents.slider_groups.iter();
        let group_of: FxHashMap<&str, &String> =
            groups.flat_map(|(group, names)| names.iter().map(move |name| (name.as_str(), group))).collect();
        let (mut places, mut sliders) = (FxHashMap::default(), Vec::new());
        for (node, mesh) in self.mesh_nodes() {
            let driver_of: FxHashMap<usize, &str> =
                mesh.drivers.iter().map(|driver| (driver.target, driver.slider.as_str())).collect();
            for Reach { slider: name, target, ramp, .. } in
                mesh.reaches().into_iter().filter(|reach| reach.is_listed)
            {
                let place = *places.entry(name).or_insert_with(|| {
                    let group = group_of.get(name).map(|&group| group.clone());
                    let is_covered = driver_of.contains_key(&target)
                        && mesh.drivers.iter().all(|driver| driver.slider != name);
                    sliders.push(Slider {
                        name: name.to_owned(),
                        min: 0.0,
                        max: 0.0,
                        default: 0.0,
                        group,
                        channels: Vec::new(),
                        is_covered,
                    });
                    sliders.len() - 1
                });
                let (slider, side): (&mut Slider, _) = (&mut sliders[place], ramp.peak.signum());
                (slider.min, slider.max) = (slider.min.min(side), slider.max.max(side));
                slider.channels.push(self.first_channels[node] + target);
                let weight = self.contents.nodes[node].default_weights[target].clamp(0.0, 1.0);
                if slider.default == 0.0 && weight > 0.0 {
                    slider.default = (ramp.from + weight * (ramp.peak - ramp.from)).clamp(-1.0, 1.0);
                }
            }
        }
        sliders
    }

    /// Every node that has a mesh, in any scene.
    pub(crate) fn mesh_nodes(&self) -> impl Iterator<Item = (usize, &MeshGroup)> {
        let nodes = self.contents.nodes.iter().enumerate();
        nodes.filter_map(|(index, node)| Some((index, &*self.contents.meshes[node.mesh?])))
    }
}
