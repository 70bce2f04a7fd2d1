//! The nodes and bones that drawing needs, in the order that lets coarse levels pose fewer of them.

use super::{Geometry, Prefixes};
use crate::{Model, Result, limits};
use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Quat, Vec3, Vec4};

/// `Node` in `rig.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct GpuNode {
    pub rotation: Quat,
    pub translation: Vec3,
    pub parent: u32,
    pub scale: Vec3,
    pub padding: u32,
}

/// `Bone` in `rig.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct GpuBone {
    /// The rows of the inverse bind matrix.
    pub node_from_mesh: [Vec4; 3],
    pub node: u32,
    pub padding: [u32; 3],
}

pub(crate) struct Skeleton {
    pub nodes: Prefixes,
    pub bones: Prefixes,
    pub gpu_nodes: Vec<GpuNode>,
    pub gpu_bones: Vec<GpuBone>,
    /// Whether anything is scaled more along one axis than another, so that normals need more than a turn.
    pub stretched: bool,
}

impl Skeleton {
    pub(super) fn new(model: &Model, geometry: &Geometry, lifetimes: &[u8]) -> Result<Self> {
        let mut bone_lifetimes = vec![0; geometry.bones.len()];
        let mut node_lifetimes = vec![0; model.nodes().len()];
        for (influences, &lifetime) in geometry.influences.iter().zip(lifetimes) {
            for bone in influences.iter().map(|influence| influence.joint as usize) {
                let node = geometry.bones[bone].node;
                bone_lifetimes[bone] = lifetime.max(bone_lifetimes[bone]);
                node_lifetimes[node] = lifetime.max(node_lifetimes[node]);
            }
        }
        for &node in model.hierarchy().parents_first.iter().rev() {
            if let Some(parent) = model.hierarchy().parents[node] {
                node_lifetimes[parent] = node_lifetimes[parent].max(node_lifetimes[node]);
            }
        }
        let nodes = Prefixes::new(node_lifetimes, model.hierarchy().parents_first.iter().copied());
        let bones = Prefixes::new(bone_lifetimes, 0..geometry.bones.len());
        limits::BONES.check(bones.order.len())?;

        let gpu_node = |&node: &usize| {
            let rest = model.nodes()[node].rest;
            let parent = model.hierarchy().parents[node].map_or(u32::MAX, |parent| nodes.places[parent]);
            GpuNode {
                rotation: rest.rotation,
                translation: rest.translation,
                parent,
                scale: rest.scale,
                padding: 0,
            }
        };
        let gpu_bone = |&bone: &usize| {
            let bone = geometry.bones[bone];
            let matrix = Mat4::from(bone.node_from_mesh);
            GpuBone {
                node_from_mesh: [0, 1, 2].map(|row| matrix.row(row)),
                node: nodes.places[bone.node],
                padding: [0; 3],
            }
        };
        Ok(Self {
            gpu_nodes: nodes.order.iter().map(gpu_node).collect(),
            gpu_bones: bones.order.iter().map(gpu_bone).collect(),
            stretched: model.is_stretched(),
            nodes,
            bones,
        })
    }
}
