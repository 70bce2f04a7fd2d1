//! The axis along which each joint's vertices stretch when its bone is lengthened, and the twist joints on it.

use super::Model;
use glam::Vec3;

/// In bone lengths: a twist joint is within the first of the bone's axis, and less than the second along it.
const TWIST_RANGE: [f32; 2] = [0.15, 0.9];
/// A bone counts as no shorter than this fraction of its vertices' radius, or a stub would stretch them without limit.
const MIN_BONE_LENGTH: f32 = 0.35;

#[derive(Clone, Debug, Default)]
pub(crate) struct StretchAxis {
    /// A unit vector in the node's space, or zero if it has no bone.
    pub axis: Vec3,
    /// The fraction by which the vertices lengthen for each metre of a proportion's `length`.
    pub stretch_per_meter: f32,
    pub attachments: Vec<Attachment>,
}

/// A twist joint or a prop, which keeps its fraction along the bone where other children move by the whole length.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Attachment {
    pub node: usize,
    /// How much of its translation is along the bone.
    pub along: f32,
    /// Whether its own vertices stretch too, as those of a twist joint and of a robot's rigid limb do.
    pub stretches: bool,
}

impl Model {
    /// The stretch axis of each node.
    pub(crate) fn stretch_axes(&self) -> &[StretchAxis] {
        self.checked.stretch_axes.get_or_init(|| find_axes(self))
    }
}

fn find_axes(model: &Model) -> Vec<StretchAxis> {
    let weights = model.hierarchy().fold_subtrees(|node| model.skin_stats()[node].weight, |a, b| a + b);
    let holds_joint = model.hierarchy().at_or_above(|node| model.is_joint(node));
    let mut axes = vec![StretchAxis::default(); weights.len()];
    let mut is_attached = vec![false; weights.len()];
    for &joint in model.hierarchy().parents_first.iter().filter(|&&node| model.is_joint(node)) {
        if is_attached[joint] {
            continue;
        }
        let Some(stretch) = axis_of(model, joint, &weights, &holds_joint) else { continue };
        let in_model = model.at_rest()[joint].transform_vector3(stretch.axis);
        for attached in stretch.attachments.iter().filter(|attached| attached.stretches) {
            is_attached[attached.node] = true;
            axes[attached.node].axis =
                model.at_rest()[attached.node].inverse().transform_vector3(in_model).normalize_or_zero();
        }
        axes[joint] = stretch;
    }
    axes
}

/// `weights` has the total skin weight of each node's subtree.
fn axis_of(model: &Model, joint: usize, weights: &[f32], holds_joint: &[bool]) -> Option<StretchAxis> {
    let nodes = model.nodes();
    let offset = |child: usize| nodes[child].rest.translation;
    let meters = |vector: Vec3| model.at_rest()[joint].transform_vector3(vector).length();
    let is_end =
        |&child: &usize| holds_joint[child] && !nodes[child].is_optional && meters(offset(child)) > 1e-6;
    let mut ends: Vec<usize> = nodes[joint].children.iter().copied().filter(is_end).collect();
    if ends.iter().any(|&child| weights[child] > 0.0) {
        ends.retain(|&child| weights[child] > 0.0);
    }
    let weight = |child: usize| weights[child].max(1e-6);
    let heaviest = *ends.iter().max_by(|&&a, &&b| weight(a).total_cmp(&weight(b)))?;
    let mean = ends.iter().map(|&child| weight(child) * offset(child).normalize_or_zero()).sum::<Vec3>()
        / ends.iter().map(|&child| weight(child)).sum::<f32>();
    // A pelvis's children pull against each other.
    let axis = if mean.length() > 0.5 { mean } else { offset(heaviest) }.try_normalize()?;

    let length = ends.iter().map(|&child| offset(child).dot(axis)).fold(0.0, f32::max);
    let mut attachments = Vec::new();
    for &child in &nodes[joint].children {
        if holds_joint[child] {
            attachments.extend(twist_joints(model, joint, child, axis * length).unwrap_or_default());
        } else {
            let stretches = nodes[child].is_helper
                || (model.skin_stats()[joint].weight == 0.0 && nodes[child].copies.is_empty());
            let along = offset(child).normalize_or_zero().dot(axis).powi(2);
            attachments.push(Attachment { node: child, along, stretches });
        }
    }
    ends.retain(|&child| attachments.iter().all(|attached| attached.node != child));
    // This is a least-squares fit, for ends that each move a metre along their own directions.
    let mut moved = 0.0;
    let mut spread = 0.0;
    for &child in &ends {
        let along = meters(axis) * offset(child).dot(axis);
        moved += weight(child) * along * offset(child).normalize_or_zero().dot(axis);
        spread += weight(child) * along * along;
    }
    let shortest = MIN_BONE_LENGTH * meters(axis) * model.skin_stats()[joint].radius;
    let stretch_per_meter = (spread / moved).max(shortest).recip();
    stretch_per_meter.is_finite().then_some(StretchAxis { axis, stretch_per_meter, attachments })
}

/// A child and the joints below it, if all of them lie along the bone.
fn twist_joints(model: &Model, joint: usize, child: usize, bone: Vec3) -> Option<Vec<Attachment>> {
    let joint_from_model = model.at_rest()[joint].inverse();
    let mut attachments = Vec::new();
    let mut waiting = vec![child];
    while let Some(node) = waiting.pop() {
        let position = joint_from_model.transform_point3(model.at_rest()[node].translation.into());
        let along = position.dot(bone) / bone.length_squared();
        let aside = position.distance(along * bone) / bone.length();
        if !(aside < TWIST_RANGE[0] && (-TWIST_RANGE[0]..TWIST_RANGE[1]).contains(&along)) {
            return None;
        }
        attachments.push(Attachment { node, along: 1.0, stretches: true });
        waiting.extend(model.nodes()[node].children.iter().filter(|&&below| model.is_joint(below)));
    }
    Some(attachments)
}
