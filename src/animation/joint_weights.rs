//! The total skin weight of each joint, over the parts that are drawn.

use crate::Model;

/// The joints that move at least one drawn vertex.
pub(crate) fn weighted_joints(model: &Model) -> Vec<usize> {
    let sums = node_weight_sums(model);
    model.joint_nodes().filter(|&joint| sums[joint] > 0.0).collect()
}

/// The sum of the weights that drawn vertices give each node. An optional joint's count as its parent's.
pub(crate) fn node_weight_sums(model: &Model) -> Vec<f32> {
    let mut sums = vec![0.0; model.nodes().len()];
    for part in model.parts() {
        for influence in part.vertices().flat_map(|(mesh, vertex)| part.influences(mesh, vertex)) {
            sums[part.bones[influence.joint as usize].node] += influence.weight;
        }
    }
    for joint in model.joint_nodes().filter(|&joint| model.nodes()[joint].is_optional) {
        if let Some(parent) = model.hierarchy().parents[joint] {
            sums[parent] += std::mem::take(&mut sums[joint]);
        }
    }
    sums
}
