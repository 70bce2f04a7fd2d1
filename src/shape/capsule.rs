//! The collision capsule, and how a shape resizes it.

use super::{CharacterShape, ResolvedShape, Resolver};
use crate::mesh::Extent;
use crate::{Model, Result};
use serde::{Deserialize, Serialize};

/// An upright collision capsule, in metres.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Capsule {
    /// Half its whole height, caps included.
    pub half_height: f32,
    /// Its radius.
    pub radius: f32,
}

impl Model {
    /// The file's capsule, or one fitted to its rest mesh, resized by a shape's proportions.
    pub fn capsule(&self, shape: &CharacterShape) -> Result<Capsule> {
        let shape = Resolver::new(self).resolve(shape)?;
        let mut capsule = self.contents.capsule.unwrap_or_else(|| self.fitted_capsule());
        let weighted = self.weighted_joints();
        let height = |shape: &ResolvedShape| {
            let nodes = self.rest_pose(shape).model_from_node;
            Extent::of(weighted.iter().map(|&joint| nodes[joint].translation.into())).size().y
        };
        let root = self.root_joint(&weighted);
        let root_scale =
            shape.nodes.iter().find(|change| Some(change.node as usize) == root).map_or(1.0, |c| c.scale);
        let unshaped_height = height(&ResolvedShape::default());
        capsule.half_height *=
            if unshaped_height > 1e-6 { height(&shape) / unshaped_height } else { root_scale };
        capsule.radius *= root_scale;
        Ok(capsule)
    }

    /// The radius comes from the narrower of width and depth, so that outstretched arms do not count.
    fn fitted_capsule(&self) -> Capsule {
        let half = Extent::of(self.rest_vertices()).size() / 2.0;
        Capsule { half_height: half.y, radius: half.min_element() }
    }

    /// The joints that move at least one drawn vertex.
    pub(crate) fn weighted_joints(&self) -> Vec<usize> {
        let loads = self.node_loads();
        self.joint_nodes().filter(|&joint| loads[joint] > 0.0).collect()
    }

    /// The sum of the weights that drawn vertices give each node.
    pub(crate) fn node_loads(&self) -> Vec<f32> {
        let mut loads = vec![0.0; self.contents.nodes.len()];
        for part in self.parts() {
            for mesh in &part.group.meshes {
                for influence in (0..mesh.positions.len()).flat_map(|vertex| part.influences(mesh, vertex)) {
                    loads[part.bones[influence.joint as usize].node] += influence.weight;
                }
            }
        }
        loads
    }

    /// The topmost joint over the first that carries weight.
    fn root_joint(&self, weighted: &[usize]) -> Option<usize> {
        let start = weighted.first().copied().or_else(|| self.joint_nodes().next())?;
        self.hierarchy.chain(start).filter(|&node| self.is_joint[node]).last()
    }
}
