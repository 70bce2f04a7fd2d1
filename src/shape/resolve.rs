//! From names to numbers: which morph targets and nodes a shape reaches.

use super::ground::Soles;
use super::refit::Refit;
use super::resolved::{NodeChange, Shift};
use super::{CharacterShape, ResolvedShape};
use crate::error::require;
use crate::model::{Ramp, plain_reaches};
use crate::names::{folded, nearest};
use crate::{Model, Result, Warning};
use rustc_hash::FxHashMap;
use std::sync::OnceLock;

/// What a shape's sliders do to one list of morph targets.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ResolvedSliders {
    /// A weight from 0 to 1 for each target.
    pub weights: Vec<f32>,
    /// The sliders that reach no target.
    pub unresolved: Vec<String>,
}

impl CharacterShape {
    /// Gives each target its weight, by the rules in the manual's page on shapes.
    pub fn resolve_sliders(&self, target_names: &[String]) -> ResolvedSliders {
        let mut resolved = ResolvedSliders { weights: vec![0.0; target_names.len()], unresolved: Vec::new() };
        let reaches =
            Directory::new(plain_reaches(target_names).into_iter().map(|reach| (reach.slider, reach)));
        for slider in &self.sliders {
            let Some(reached) = reaches.exact.get(&slider.name) else {
                resolved.unresolved.push(slider.name.clone());
                continue;
            };
            for reach in reached {
                let weight = &mut resolved.weights[reach.target];
                *weight = (*weight + reach.ramp.weight(slider.value)).min(1.0);
            }
        }
        resolved
    }
}

/// Names that also answer to other capitals or outer spaces, where that is unambiguous.
#[derive(Clone, Debug)]
struct Directory<T> {
    exact: FxHashMap<String, Vec<T>>,
    /// `None` where several names fold alike.
    loose: FxHashMap<String, Option<String>>,
}

impl<T> Directory<T> {
    fn new<'a>(entries: impl Iterator<Item = (&'a str, T)>) -> Self {
        let mut exact: FxHashMap<String, Vec<T>> = FxHashMap::default();
        entries.for_each(|(name, item)| exact.entry(name.to_owned()).or_default().push(item));
        let mut loose = FxHashMap::default();
        for name in exact.keys() {
            loose.entry(folded(name)).and_modify(|only| *only = None).or_insert_with(|| Some(name.clone()));
        }
        Self { exact, loose }
    }

    fn find(&self, name: &str) -> Option<(&String, &Vec<T>)> {
        self.exact
            .get_key_value(name)
            .or_else(|| self.exact.get_key_value(self.loose.get(&folded(name))?.as_ref()?))
    }

    fn nearest(&self, name: &str) -> Option<String> {
        let mut known: Vec<&str> = self.exact.keys().map(String::as_str).collect();
        known.sort_unstable();
        nearest(name, known).map(str::to_owned)
    }
}

#[derive(Clone, Debug)]
struct Joint {
    node: u32,
    /// Each child that does not sit on the joint, with its distance in the rest pose.
    children: Vec<(u32, f32)>,
}

/// One model's names, ready to resolve many shapes.
#[derive(Clone, Debug)]
pub(crate) struct Resolver {
    sliders: Directory<(u32, Ramp)>,
    joints: Directory<Joint>,
    default_weights: Vec<f32>,
    /// Without its clips, which are most of what a clone would copy.
    model: Model,
    soles: OnceLock<Soles>,
    refit: OnceLock<Refit>,
}

impl Resolver {
    pub fn new(model: &Model) -> Self {
        let nodes = &model.contents.nodes;
        let sliders = model.mesh_nodes().flat_map(|(node, mesh)| {
            let first = model.first_channels[node];
            mesh.reaches()
                .into_iter()
                .map(move |reach| (reach.slider, ((first + reach.target) as u32, reach.ramp)))
        });
        let at_rest = model.hierarchy.compose(&model.rest_locals());
        let joints = model.joint_nodes().map(|node| {
            let distance =
                |child: usize| at_rest[node].transform_vector3(nodes[child].rest.translation).length();
            let children = nodes[node].children.iter().map(|&child| (child as u32, distance(child)));
            let children = children.filter(|&(_, distance)| distance > 1e-6).collect();
            (nodes[node].name.as_str(), Joint { node: node as u32, children })
        });
        Self {
            sliders: Directory::new(sliders),
            joints: Directory::new(joints),
            default_weights: model.default_weights(),
            model: model.without_clips(),
            soles: OnceLock::new(),
            refit: OnceLock::new(),
        }
    }

    pub fn resolve(&self, shape: &CharacterShape) -> Result<ResolvedShape> {
        shape.check()?;
        let mut weights = Vec::with_capacity(2 * shape.sliders.len());
        for slider in &shape.sliders {
            let reach = self.sliders.find(&slider.name).into_iter().flat_map(|(_, reach)| reach);
            weights.extend(reach.map(|&(channel, ramp)| (channel, ramp.weight(slider.value))));
        }
        // Zero is worth keeping only where it overrides a default; leaving it out lets equal shapes share.
        weights.retain(|&(channel, weight)| weight > 0.0 || self.default_weights[channel as usize] != 0.0);
        merge(&mut weights, |entry| entry.0, |sum, more| sum.1 = (sum.1 + more.1).min(1.0));

        let mut nodes = Vec::new();
        for proportion in &shape.proportions {
            for joint in self.joints.find(&proportion.joint).into_iter().flat_map(|(_, joints)| joints) {
                nodes.push(NodeChange { node: joint.node, scale: proportion.scale, push: 0.0 });
                let pushed =
                    |&(node, distance)| NodeChange { node, scale: 1.0, push: proportion.length / distance };
                nodes.extend(joint.children.iter().map(pushed));
            }
        }
        merge(
            &mut nodes,
            |change| change.node,
            |sum, more| (sum.scale, sum.push) = (sum.scale * more.scale, sum.push + more.push),
        );
        nodes.retain(|change| change.scale != 1.0 || change.push != 0.0);
        let mut resolved = ResolvedShape { weights, nodes, shifts: Vec::new() };
        if shape.refit {
            self.refit.get_or_init(|| Refit::new(&self.model)).refit(&self.model, &mut resolved);
        }
        if shape.ground {
            self.soles().ground(&self.model, &mut resolved);
        }
        resolved.shifts.retain(|(_, shift)| *shift != Shift::default());
        require!(resolved.is_finite(), "the shape's proportions are too large to compute with");
        Ok(resolved)
    }

    pub fn soles(&self) -> &Soles {
        self.soles.get_or_init(|| Soles::new(&self.model))
    }

    /// The nodes of the joints with this name.
    pub fn joint_nodes(&self, name: &str) -> Vec<usize> {
        self.joints
            .find(name)
            .into_iter()
            .flat_map(|(_, joints)| joints)
            .map(|joint| joint.node as usize)
            .collect()
    }

    /// The shape with every name that the model knows spelled as the model spells it.
    pub fn respelled(&self, mut shape: CharacterShape) -> CharacterShape {
        for name in shape.sliders.iter_mut().map(|slider| &mut slider.name) {
            *name = self.sliders.find(name).map_or(&*name, |found| found.0).clone();
        }
        for name in shape.proportions.iter_mut().map(|proportion| &mut proportion.joint) {
            *name = self.joints.find(name).map_or(&*name, |found| found.0).clone();
        }
        shape
    }

    pub fn warnings(&self, shape: &CharacterShape) -> Vec<Warning> {
        let sliders =
            shape.sliders.iter().map(|slider| &slider.name).filter(|name| self.sliders.find(name).is_none());
        let sliders = sliders
            .map(|name| Warning::UnknownSlider { name: name.clone(), nearest: self.sliders.nearest(name) });
        let joints = shape.proportions.iter().filter_map(|proportion| {
            let name = proportion.joint.clone();
            match self.joints.find(&name).map(|(_, joints)| joints.len()) {
                None => Some(Warning::UnknownJoint { nearest: self.joints.nearest(&name), name }),
                Some(1) => None,
                Some(count) => Some(Warning::SharedJointName { name, count }),
            }
        });
        sliders.chain(joints).collect()
    }
}

/// Sorts entries by index and folds those that share one.
fn merge<T: Copy>(entries: &mut Vec<T>, index: impl Fn(&T) -> u32, fold: impl Fn(&mut T, T)) {
    entries.sort_by_key(&index);
    entries.dedup_by(|more, sum| {
        let same = index(more) == index(sum);
        if same {
            fold(sum, *more);
        }
        same
    });
}

impl Model {
    /// The names in a shape that this model lacks, or has more than once.
    pub fn shape_warnings(&self, shape: &CharacterShape) -> Vec<Warning> {
        Resolver::new(self).warnings(shape)
    }
}
