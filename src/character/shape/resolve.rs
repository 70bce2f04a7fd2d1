//! Resolving a shape's names into morph weights and changes to the skeleton.

use super::CharacterShape;
use super::refit::Refit;
use super::sliders::SliderTable;
use crate::animation::{
    ArmSplay, FootLocking, Legs, NodeProportion, NodeShift, Pose, ResolvedShape, SoleProbes, Stance,
    lockable_legs,
};
use crate::asset::model::{SliderBinding, slider_bindings};
use crate::base::error::require;
use crate::base::names::NameIndex;
use crate::base::sorted::merge_by_index;
use crate::{Model, Result, Skinning, Warning};
use std::sync::{Arc, OnceLock};

/// The limit on shortening a bone, which keeps its skin from turning inside out.
const MIN_STRETCH: f32 = -0.95;

#[derive(Clone, Debug)]
struct Joint {
    node: u32,
    /// Each child that does not sit on the joint, with its distance in the rest pose.
    children: Vec<(u32, f32)>,
}

/// One model's sliders and joints, indexed by name to resolve many shapes.
#[derive(Clone, Debug)]
pub(crate) struct ShapeResolver {
    sliders: SliderTable,
    joints: NameIndex<Joint>,
    default_weights: Vec<f32>,
    model: Model,
    soles: OnceLock<SoleProbes>,
    refit: OnceLock<Refit>,
    legs: OnceLock<Option<Arc<Legs>>>,
    flank: OnceLock<ArmSplay>,
}

impl ShapeResolver {
    pub fn new(model: &Model) -> Self {
        let nodes = model.nodes();
        let sliders = model.mesh_nodes().flat_map(|(node, mesh)| {
            let first = model.channels(node).start;
            slider_bindings(&mesh.target_names, &mesh.drivers).into_iter().map(move |reach| (first, reach))
        });
        let expressions = model.expressions().map(|(channel, expression)| {
            (
                channel,
                SliderBinding {
                    slider: &expression.slider,
                    target: 0,
                    ramp: expression.ramp,
                    is_listed: true,
                },
            )
        });
        let blended = model.file().blend_space.clone().map(|space| (space, model.blended_channels()));
        let at_rest = model.at_rest();
        let joints = model.joint_nodes().map(|node| {
            let distance =
                |child: usize| at_rest[node].transform_vector3(nodes[child].rest.translation).length();
            let children = nodes[node].children.iter().map(|&child| (child as u32, distance(child)));
            let children = children.filter(|&(_, distance)| distance > 1e-6).collect();
            (nodes[node].name.as_str(), Joint { node: node as u32, children })
        });
        Self {
            sliders: SliderTable::new(sliders.chain(expressions), &model.file().overrides, blended),
            joints: NameIndex::new(joints),
            default_weights: model.default_weights(),
            model: model.clone(),
            soles: OnceLock::new(),
            refit: OnceLock::new(),
            legs: OnceLock::new(),
            flank: OnceLock::new(),
        }
    }

    pub fn resolve(&self, shape: &CharacterShape) -> Result<ResolvedShape> {
        shape.check()?;
        let mut weights = self.sliders.weights(&shape.sliders);
        // Zero is worth keeping only where it overrides a default; leaving it out lets equal shapes share.
        weights.retain(|&(channel, weight)| weight != 0.0 || self.default_weights[channel as usize] != 0.0);

        let nodes = self.node_changes(shape);
        let mut resolved = ResolvedShape {
            stretches: shape.stretch && !nodes.is_empty(),
            skinning: shape
                .skinning
                .filter(|&skinning| skinning != Skinning::Linear || self.model.has_dual_quat_weights()),
            weights,
            nodes,
            ..ResolvedShape::default()
        };
        // An empty shape costs nothing, and a model with no skeleton may be a face, which must not be lifted.
        if self.model.has_joints() && !(resolved.weights.is_empty() && resolved.nodes.is_empty()) {
            self.fit_skeleton(shape, &mut resolved);
        }
        require!(resolved.is_finite(), "the shape's proportions are too large to compute with");
        Ok(resolved)
    }

    /// Applies the option `refit`.
    pub fn refit(&self, shape: &CharacterShape, resolved: &mut ResolvedShape) {
        if shape.refit && self.model.has_joints() && !resolved.weights.is_empty() {
            self.refit.get_or_init(|| Refit::new(&self.model)).refit(&self.model, resolved);
        }
    }

    /// Applies the options `refit`, `ground` and `plant` (foot locking).
    fn fit_skeleton(&self, shape: &CharacterShape, resolved: &mut ResolvedShape) {
        self.refit(shape, resolved);
        if shape.ground {
            self.soles().ground(&self.model, resolved);
        }
        resolved.shifts.retain(|(_, shift)| *shift != NodeShift::default());
        if shape.ground
            && shape.plant
            && let Some(legs) = self.legs()
            && let Ok(body) = self.model.body()
        {
            let flank = self.flank.get_or_init(|| ArmSplay::new(&self.model, body));
            let shaped = Pose::at_rest(&self.model, resolved);
            let splay = flank.splay(resolved, &shaped);
            if splay > 0.0 || !resolved.nodes.is_empty() || !resolved.shifts.is_empty() {
                let stance = Stance::new(legs, self.model.at_rest(), &shaped.model_from_node, splay);
                resolved.foot_locking =
                    Some(Box::new(FootLocking { legs: Arc::clone(legs), arms: flank.arms.clone(), stance }));
            }
        }
    }

    pub fn node_changes(&self, shape: &CharacterShape) -> Vec<NodeProportion> {
        let mut nodes = Vec::new();
        let unstretched = crate::asset::model::StretchAxis::default();
        for proportion in &shape.proportions {
            for joint in self.joints.find(&proportion.joint).into_iter().flat_map(|(_, joints)| joints) {
                let node = joint.node as usize;
                let axis = if shape.stretch { &self.model.stretch_axes()[node] } else { &unstretched };
                let stretch = proportion.length * axis.stretch_per_meter;
                nodes.push(NodeProportion { scale: proportion.scale, stretch, ..NodeProportion::none(node) });
                for &(child, distance) in &joint.children {
                    if axis.attachments.iter().all(|twist| twist.node != child as usize) {
                        let push = proportion.length / distance;
                        nodes.push(NodeProportion { push, ..NodeProportion::none(child as usize) });
                    }
                }
                for twist in &axis.attachments {
                    let push = stretch * twist.along;
                    let stretch = if twist.stretches { stretch } else { 0.0 };
                    nodes.push(NodeProportion { push, stretch, ..NodeProportion::none(twist.node) });
                }
            }
        }
        let add = |sum: &mut NodeProportion, more: NodeProportion| {
            sum.scale *= more.scale;
            sum.push += more.push;
            sum.stretch += more.stretch;
        };
        merge_by_index(&mut nodes, |change| change.node, add);
        nodes.retain(|change| change.scale != 1.0 || change.push != 0.0 || change.stretch != 0.0);
        nodes.iter_mut().for_each(|change| change.stretch = change.stretch.max(MIN_STRETCH));
        nodes
    }

    /// The morph channels that a slider drives at this value, with their weights.
    pub fn weights_of(&self, name: &str, value: f32) -> Vec<(u32, f32)> {
        self.sliders.weights(&[crate::ShapeSlider { name: name.to_owned(), value }])
    }

    fn legs(&self) -> Option<&Arc<Legs>> {
        self.legs.get_or_init(|| lockable_legs(&self.model).map(Arc::new)).as_ref()
    }

    pub fn soles(&self) -> &SoleProbes {
        self.soles.get_or_init(|| SoleProbes::new(&self.model))
    }

    /// The nodes of the joints with this name, of which there is at least one.
    pub fn joint_nodes(&self, name: &str) -> Result<Vec<usize>> {
        let (_, joints) = self.joints.find(name).ok_or_else(|| self.model.unknown_joint(name))?;
        Ok(joints.iter().map(|joint| joint.node as usize).collect())
    }

    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The shape with every name that the model knows spelled as the model spells it.
    pub fn with_model_spelling(&self, mut shape: CharacterShape) -> CharacterShape {
        for name in shape.sliders.iter_mut().map(|slider| &mut slider.name) {
            *name = self.sliders.names.find(name).map_or(&*name, |found| found.0).clone();
        }
        for name in shape.proportions.iter_mut().map(|proportion| &mut proportion.joint) {
            *name = self.joints.find(name).map_or(&*name, |found| found.0).clone();
        }
        shape
    }

    pub fn warnings(&self, shape: &CharacterShape) -> Vec<Warning> {
        let sliders = self.sliders.unresolved(&shape.sliders);
        let sliders = sliders.map(|name| Warning::UnknownSlider {
            name: name.clone(),
            nearest: self.sliders.names.nearest(name),
        });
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
