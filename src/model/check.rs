//! The one way to make a `Model`: checking that what a loader found agrees with itself.

use super::{Contents, Model};
use crate::error::{invalid, require};
use crate::rig::{Hierarchy, Property};
use crate::stamp::Stamp;
use crate::{Result, Warning, limits};

impl Model {
    pub(crate) fn new(mut contents: Contents) -> Result<Self> {
        let hierarchy = Hierarchy::new(&contents.nodes)?;
        let node_count = contents.nodes.len();
        for &root in &contents.roots {
            require!(root < node_count, "the scene lists node {root}, which does not exist");
        }
        let mut is_joint = vec![false; node_count];
        for (index, skin) in contents.skins.iter().enumerate() {
            for joint in &skin.joints {
                require!(
                    joint.node < node_count,
                    "skin {index} lists node {}, which does not exist",
                    joint.node
                );
                is_joint[joint.node] = true;
            }
        }
        let mut first_channels = vec![0];
        for node in 0..node_count {
            check_node(&mut contents, node).map_err(|error| error.at(format!("node {node}")))?;
            first_channels.push(first_channels[node] + contents.nodes[node].default_weights.len());
        }
        check_clips(&mut contents)?;
        let model = Self { contents, hierarchy, is_joint, first_channels, rig_stamp: Stamp::fresh() };
        model.check_size()?;
        Ok(model)
    }

    /// A model of changed contents, which does not warn twice of one thing.
    pub(crate) fn rebuilt(contents: Contents) -> Result<Self> {
        let known = contents.warnings.len();
        let mut model = Self::new(contents)?;
        model.contents.warnings.truncate(known);
        Ok(model)
    }

    /// Vertices and nodes count once for every use.
    fn check_size(&self) -> Result<()> {
        let (mut nodes, mut vertices, mut deltas) = (self.contents.nodes.len() as u64, 0, 0);
        for (node, group) in self.drawn_nodes() {
            let uses = self.contents.nodes[node].copies.len().max(1) as u64;
            let meshes = &self.contents.meshes[group].meshes;
            nodes += uses - 1;
            deltas += uses * meshes.iter().map(|mesh| mesh.blend_shapes.items.len() as u64).sum::<u64>();
            vertices += uses * meshes.iter().map(|mesh| mesh.positions.len() as u64).sum::<u64>();
        }
        limits::NODES.check(nodes)?;
        limits::DELTAS.check(deltas)?;
        limits::TRACK_SLOTS.check(
            self.clips().len() as u64 * (self.contents.nodes.len() + self.live_channels().len()) as u64,
        )?;
        limits::VERTICES.check(vertices)
    }
}

fn check_node(contents: &mut Contents, index: usize) -> Result<()> {
    let node = &mut contents.nodes[index];
    let rest = node.rest;
    require!(rest.affine().is_finite(), "its transform is not finite");
    require!(node.default_weights.iter().all(|weight| weight.is_finite()), "its weights are not finite");
    let Some(group) = node.mesh else {
        node.default_weights.clear();
        return Ok(());
    };
    require!(group < contents.meshes.len(), "its mesh {group} does not exist");
    let group = &contents.meshes[group];
    node.default_weights.resize(group.target_names.len(), 0.0);

    let influences = group.meshes.iter().filter_map(|mesh| mesh.influences.as_ref());
    let last_joint = influences.flat_map(|all| &all.items).map(|influence| influence.joint as usize).max();
    match (node.skin, last_joint) {
        (Some(skin), _) if skin >= contents.skins.len() => {
            return Err(invalid!("its skin {skin} does not exist"));
        }
        (Some(skin), Some(joint)) => {
            let count = contents.skins[skin].joints.len();
            require!(joint < count, "mesh {:?} uses joint {joint}, but skin {skin} has {count}", group.name);
            node.copies.clear();
        }
        (None, Some(_)) => contents.warnings.push(Warning::repaired(
            format!("node {:?}", node.name),
            "its mesh has joint weights but it has no skin, so it is drawn rigid",
        )),
        (_, None) => {}
    }
    Ok(())
}

fn check_clips(contents: &mut Contents) -> Result<()> {
    let nodes = &contents.nodes;
    for clip in &mut contents.clips {
        for track in &clip.tracks {
            require!(
                track.node < nodes.len(),
                "clip {:?} moves node {}, which does not exist",
                clip.name,
                track.node
            );
        }
        clip.tracks.retain(|track| {
            track.property != Property::Weights || !nodes[track.node].default_weights.is_empty()
        });
        for track in &clip.tracks {
            let width = match track.property {
                Property::Translation | Property::Scale => 3,
                Property::Rotation => 4,
                Property::Weights => nodes[track.node].default_weights.len(),
            };
            let wanted = track.times.len() * track.interpolation.rows_per_key() * width;
            let place = || format!("clip {:?}, {:?} of node {}", clip.name, track.property, track.node);
            require!(wanted > 0, "{}: it has no keys", place());
            require!(
                track.values.len() == wanted,
                "{}: {} numbers, where its keys need {wanted}",
                place(),
                track.values.len()
            );
            require!(track.times.is_sorted(), "{}: its keys are not in order of time", place());
        }
    }
    Ok(())
}
