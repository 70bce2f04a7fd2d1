//! The rig: the node hierarchy, skins, constraints and keyframed clips.

mod clip;
mod constraint;
mod dual_quat;
mod hierarchy;
mod keyframe_reduction;
mod spring_bones;
mod transform;

pub use clip::Clip;
pub(crate) use clip::{ClipSource, Interpolation, Property, Track};
pub(crate) use constraint::{Constraint, ConstraintKind};
pub(crate) use dual_quat::DualQuat;
use glam::Affine3A;
pub(crate) use hierarchy::{Hierarchy, breadth_first};
pub(crate) use keyframe_reduction::SampleTimes;
pub(crate) use spring_bones::{Collider, ColliderGroup, ColliderSize, Spring, SpringBones, SpringJoint};
pub(crate) use transform::{Transform, largest_stretch};

#[derive(Clone, Debug, Default)]
pub(crate) struct Node {
    pub name: String,
    pub children: Vec<usize>,
    pub rest: Transform,
    pub mesh: Option<usize>,
    pub skin: Option<usize>,
    /// The morph weights that hold when neither a slider nor a clip says otherwise.
    pub default_weights: Vec<f32>,
    /// The mesh's instance transforms in the node's space, if the file instances it.
    pub copies: Vec<Affine3A>,
    /// Whether its mesh is left out. It keeps its channels, so that no others are renumbered.
    pub is_hidden: bool,
    /// Whether its mesh is drawn only for a character whose shape shows it. An optional joint serves only some hair or
    /// garment, and so has no say in the body's bones or in how a crowd varies.
    pub is_optional: bool,
    /// Whether a loader added it to hold a part of its parent's transform. It is no joint even if a skin lists it.
    pub is_helper: bool,
}

impl Node {
    pub fn shown_mesh(&self) -> Option<usize> {
        if self.is_hidden { None } else { self.mesh }
    }
}

/// Each node's local transform in the rest pose.
pub(crate) fn rest_pose(nodes: &[Node]) -> Vec<Transform> {
    nodes.iter().map(|node| node.rest).collect()
}

#[derive(Clone, Debug)]
pub(crate) struct Skin {
    pub joints: Vec<Bone>,
}

/// What a vertex can be bound to: a node, with an inverse bind matrix.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bone {
    pub node: usize,
    pub node_from_mesh: Affine3A,
}
