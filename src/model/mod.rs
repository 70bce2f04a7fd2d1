//! A checked model: what every loader produces and all later code trusts.

mod check;
mod material;
mod parts;
mod sliders;
mod submeshes;

use crate::mesh::Mesh;
use crate::rig::{Clip, Hierarchy, Node, Skin, Transform};
use crate::shape::Capsule;
use crate::stamp::Stamp;
use crate::{Result, Warning};
pub use material::Material;
pub(crate) use material::{Alpha, Filter, Image, Map, Mapping, Sampler, Texture, Wrap};
pub(crate) use parts::Part;
pub use sliders::Slider;
pub(crate) use sliders::{Driver, Ramp, plain_reaches};
use std::sync::Arc;
pub(crate) use submeshes::Carry;

/// A character as its file describes it: meshes, materials, a skeleton and clips.
///
/// Open one with [`Model::open`]. Cloning shares the geometry and the images.
#[derive(Clone, Debug)]
pub struct Model {
    pub(crate) contents: Contents,
    pub(crate) hierarchy: Hierarchy,
    /// Whether each node is one that a skin lists.
    pub(crate) is_joint: Vec<bool>,
    /// A channel is one morph target on one node. Node `n` has channels `first_channels[n]..first_channels[n + 1]`.
    pub(crate) first_channels: Vec<usize>,
    /// Equal for models whose nodes, channels and clips are the same.
    pub(crate) rig_stamp: Stamp,
}

/// What a loader found, before it is checked.
#[derive(Clone, Debug, Default)]
pub(crate) struct Contents {
    pub nodes: Vec<Node>,
    /// The default scene's top nodes.
    pub roots: Vec<usize>,
    pub meshes: Vec<Arc<MeshGroup>>,
    pub skins: Vec<Skin>,
    pub clips: Vec<Clip>,
    pub materials: Vec<Material>,
    /// `None` where an image could not be read. No material uses such a one.
    pub images: Vec<Option<Image>>,
    pub capsule: Option<Capsule>,
    /// Slider names under a heading each.
    pub slider_groups: Vec<(String, Vec<String>)>,
    pub warnings: Vec<Warning>,
    /// Whether it faces -Z, as VRM 0.x does.
    pub faces_backward: bool,
    pub adaptations: crate::edit::Adaptations,
    /// A glTF source's JSON, less its geometry and clips, for what writing copies unread.
    pub source: Option<Arc<serde_json::Value>>,
    /// What the file had that is not kept, and so cannot be written.
    pub uncarried: Vec<String>,
    /// The buffers, images and material libraries that were read beside it.
    pub side_files: Vec<std::path::PathBuf>,
}

/// What a node draws: meshes that share their morph targets but may differ in attributes.
#[derive(Clone, Debug, Default)]
pub(crate) struct MeshGroup {
    pub name: String,
    pub target_names: Vec<String>,
    pub drivers: Vec<Driver>,
    pub meshes: Vec<Mesh>,
    pub extras: serde_json::Value,
}

impl Model {
    /// What was repaired or ignored as it loaded.
    pub fn warnings(&self) -> &[Warning] {
        &self.contents.warnings
    }

    /// Its animations, in the file's order.
    pub fn clips(&self) -> &[Clip] {
        &self.contents.clips
    }

    /// The index of the clip with this name, or failing that, with this number.
    pub fn find_clip(&self, name_or_index: &str) -> Result<usize> {
        crate::names::find(
            "clip",
            name_or_index,
            &self.clips().iter().map(|clip| clip.name.clone()).collect::<Vec<_>>(),
        )
    }

    /// The names of the nodes that its skins list, in the file's order.
    pub fn joints(&self) -> Vec<&str> {
        self.joint_nodes().map(|node| self.contents.nodes[node].name.as_str()).collect()
    }

    /// Its materials, in the file's order.
    pub fn materials(&self) -> &[Material] {
        &self.contents.materials
    }

    /// Its materials, to change before a renderer is made.
    pub fn materials_mut(&mut self) -> &mut [Material] {
        &mut self.contents.materials
    }

    /// Leaves out the mesh nodes whose names match a pattern with `*` and `?`, and counts them.
    pub fn hide(&mut self, glob: &str) -> usize {
        let pattern = wildmatch::WildMatch::new(glob);
        let matching = self.contents.nodes.iter_mut().filter(|node| pattern.matches(&node.name));
        matching.filter_map(|node| node.mesh.take()).count()
    }

    pub(crate) fn without_clips(&self) -> Self {
        let Contents { nodes, roots, meshes, skins, .. } = &self.contents;
        let contents = Contents {
            nodes: nodes.clone(),
            roots: roots.clone(),
            meshes: meshes.clone(),
            skins: skins.clone(),
            ..Contents::default()
        };
        Self {
            contents,
            hierarchy: self.hierarchy.clone(),
            is_joint: self.is_joint.clone(),
            first_channels: self.first_channels.clone(),
            rig_stamp: Stamp::NEVER,
        }
    }

    pub(crate) fn joint_nodes(&self) -> impl Iterator<Item = usize> {
        (0..self.is_joint.len()).filter(|&node| self.is_joint[node])
    }

    /// The node itself if it is a joint, or else the nearest joint above it.
    pub(crate) fn joint_over(&self, node: usize) -> Option<usize> {
        self.hierarchy.chain(node).find(|&node| self.is_joint[node])
    }

    pub(crate) fn rest_locals(&self) -> Vec<Transform> {
        self.contents.nodes.iter().map(|node| node.rest).collect()
    }

    pub(crate) fn channels(&self, node: usize) -> std::ops::Range<usize> {
        self.first_channels[node]..self.first_channels[node + 1]
    }

    pub(crate) fn default_weights(&self) -> Vec<f32> {
        self.contents.nodes.iter().flat_map(|node| node.default_weights.iter().copied()).collect()
    }

    /// The channels that some clip takes away from what the sliders give them, in rising order.
    pub(crate) fn live_channels(&self) -> Vec<usize> {
        let mut live: Vec<usize> =
            self.clips().iter().flat_map(|clip| self.channels_driven_by(clip)).collect();
        live.sort_unstable();
        live.dedup();
        live
    }

    /// A weight track has a column for every target, but most columns stay at zero and change nothing.
    pub(crate) fn channels_driven_by(&self, clip: &Clip) -> impl Iterator<Item = usize> {
        clip.weight_tracks().flat_map(move |track| {
            let defaults = &self.contents.nodes[track.node].default_weights;
            let driven = move |&target: &usize| defaults[target] != 0.0 || track.range(target) != (0.0, 0.0);
            (0..defaults.len()).filter(driven).map(move |target| self.first_channels[track.node] + target)
        })
    }
}
