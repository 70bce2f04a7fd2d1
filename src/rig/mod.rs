//! The node hierarchy, its skins and its clips.

mod clip;
mod transform;

use crate::error::require;
use crate::{Result, limits};
pub use clip::Clip;
pub(crate) use clip::{Interpolation, Property, Track};
use glam::Affine3A;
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
    /// Where the mesh is drawn in the node's space, if the file instances it.
    pub copies: Vec<Affine3A>,
    /// Its mesh is left out, but keeps its channels, so that no other's are renumbered.
    pub is_hidden: bool,
    /// It was made up to carry a part of its parent's transform, and is no joint even if a skin lists it.
    pub is_helper: bool,
}

impl Node {
    pub fn shown_mesh(&self) -> Option<usize> {
        if self.is_hidden { None } else { self.mesh }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Skin {
    pub joints: Vec<Bone>,
}

/// What a vertex can be bound to.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bone {
    pub node: usize,
    pub node_from_mesh: Affine3A,
}

/// How the nodes hang together, checked to be a forest.
#[derive(Clone, Debug)]
pub(crate) struct Hierarchy {
    pub parents: Vec<Option<usize>>,
    pub parents_first: Vec<usize>,
}

impl Hierarchy {
    pub fn new(nodes: &[Node]) -> Result<Self> {
        limits::NODES.check(nodes.len())?;
        let mut parents = vec![None; nodes.len()];
        for (parent, node) in nodes.iter().enumerate() {
            for &child in &node.children {
                require!(child < nodes.len(), "node {parent}: its child {child} does not exist");
                require!(parents[child].replace(parent).is_none(), "node {child} is listed as a child twice");
            }
        }
        let mut parents_first: Vec<usize> =
            (0..nodes.len()).filter(|&node| parents[node].is_none()).collect();
        let mut reached = vec![false; nodes.len()];
        let mut next = 0;
        while let Some(&node) = parents_first.get(next) {
            reached[node] = true;
            parents_first.extend(&nodes[node].children);
            next += 1;
        }
        let stranded = reached.iter().position(|reached| !reached);
        require!(stranded.is_none(), "node {}: its ancestors form a cycle", stranded.unwrap_or(0));
        Ok(Self { parents, parents_first })
    }

    /// `model_from_node` for every node.
    pub fn compose(&self, locals: &[Transform]) -> Vec<Affine3A> {
        let mut composed = vec![Affine3A::IDENTITY; locals.len()];
        for &node in &self.parents_first {
            let local = locals[node].affine();
            composed[node] = self.parents[node].map_or(local, |parent| composed[parent] * local);
        }
        composed
    }

    /// For each node, whether it or one of its ancestors is picked.
    pub fn at_or_below(&self, picked: impl Fn(usize) -> bool) -> Vec<bool> {
        let mut below = vec![false; self.parents.len()];
        for &node in &self.parents_first {
            below[node] = picked(node) || self.parents[node].is_some_and(|parent| below[parent]);
        }
        below
    }

    /// The node, its parent, and so on up to its root.
    pub fn chain(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&node| self.parents[node])
    }
}
