//! Merging a baked model's parts into one atlased mesh, which a game draws with one call.

use super::atlas::atlased;
use super::single_skin::SingleSkin;
use crate::asset::model::{Contents, Driver, MeshGroup, Part};
use crate::asset::rig::{Clip, Interpolation, Node, Property, Skin, Track};
use crate::base::names::first_free;
use crate::{Model, Result, VarietyRules, Warning};
use std::sync::Arc;

pub(crate) fn with_single_mesh(model: &Model, atlas_side: u32) -> Result<Model> {
    let outfit = model.default_outfit();
    let parts: Vec<Part> = model.parts().map(|part| on_its_joint(model, part)).collect();
    let skin = SingleSkin::new(model, &parts);
    let is_skinned = model.has_joints() || !model.clips().is_empty();
    // Targets of one name become one, and the first node that has it gives its weight.
    let mut targets: Vec<(&String, usize, usize)> = Vec::new();
    for part in &parts {
        for (target, name) in part.group.target_names.iter().enumerate() {
            targets.extend(targets.iter().all(|known| known.0 != name).then_some((name, part.node, target)));
        }
    }
    let (mut meshes, mut drivers) = (Vec::new(), Vec::<Driver>::new());
    for (part, binding) in parts.iter().zip(&skin.bindings) {
        let own = &part.group.target_names;
        for mesh in part
            .group
            .plain_submeshes(model)
            .iter()
            .filter(|mesh| model.mesh_visibility(part.node, mesh).is_drawn(&outfit))
        {
            let mut mesh = binding.bound(part, mesh);
            mesh.influences.take_if(|_| !is_skinned);
            mesh.select_blend_shapes(
                targets.iter().map(|(name, ..)| own.iter().position(|own| own == *name)),
            );
            meshes.push(mesh);
        }
        for driver in &part.group.drivers {
            let target = targets.iter().position(|known| *known.0 == own[driver.target]).unwrap_or(0);
            if drivers.iter().all(|known| (&known.slider, known.target) != (&driver.slider, target)) {
                drivers.push(Driver { target, ..driver.clone() });
            }
        }
    }
    let atlas = atlased(&meshes, model.materials(), model.images(), atlas_side)?;

    let name = first_free("character", |name| model.nodes().iter().any(|node| node.name == name));
    let target_names = targets.iter().map(|(name, ..)| (*name).clone()).collect();
    let group =
        MeshGroup { name: name.clone(), target_names, drivers, meshes: atlas.meshes, ..MeshGroup::default() };
    let mut contents = Contents {
        meshes: vec![Arc::new(group)],
        skins: Vec::from_iter(
            is_skinned.then(|| Skin { joints: skin.joints.iter().map(|joint| joint.bone).collect() }),
        ),
        materials: atlas.materials,
        images: atlas.images,
        expressions: Vec::new(),
        variety: VarietyRules::default(),
        has_leftovers: true,
        ..model.to_contents()
    };
    // The source's own JSON for these would be laid under the new ones.
    if let Some(source) = contents.source.as_mut().and_then(|source| Arc::make_mut(source).as_object_mut()) {
        source.retain(|key, _| {
            !["materials", "textures", "samplers", "images", "skins"].contains(&key.as_str())
        });
    }
    contents.warnings.extend(atlas.warnings);
    let lost = model
        .expressions()
        .map(|(_, expression)| format!("what the slider {:?} does to materials", expression.slider));
    contents.warnings.extend(lost.map(Warning::NotCarried));
    for node in &mut contents.nodes {
        (node.mesh, node.skin, node.copies, node.is_optional) = (None, None, Vec::new(), false);
    }
    let merged = contents.nodes.len();
    let default_weights =
        targets.iter().map(|&(_, node, target)| model.nodes()[node].default_weights[target]).collect();
    contents.nodes.push(Node {
        name,
        mesh: Some(0),
        skin: is_skinned.then_some(0),
        default_weights,
        ..Node::default()
    });
    contents.roots.push(merged);
    for clip in &mut contents.clips {
        let track = merged_weights(model, clip, &targets, merged);
        clip.tracks.retain(|track| track.property != Property::Weights);
        clip.tracks.extend(track);
    }
    Model::rebuilt(contents)
}

/// Binds a rigid part to the joint that carries it, if nothing moves it against that joint, so that it adds no bone.
fn on_its_joint<'a>(model: &Model, mut part: Part<'a>) -> Part<'a> {
    let is_moved = |node: &usize| {
        let mut tracks = model.clips().iter().flat_map(|clip| &clip.tracks);
        tracks.any(|track| track.node == *node && track.property != Property::Weights)
            || model.file().constraints.iter().any(|constraint| constraint.node == *node)
            || model
                .file()
                .spring_bones
                .springs
                .iter()
                .flat_map(|spring| &spring.joints)
                .any(|joint| joint.node == *node)
    };
    let own = part.bones.len() - 1;
    if let Some(joint) = model.joint_over(part.node)
        && let between = model.hierarchy().path(joint, part.node)
        && !between.iter().any(is_moved)
    {
        let bone = &mut part.bones[own];
        bone.node_from_mesh = between
            .iter()
            .rfold(bone.node_from_mesh, |below, &node| model.nodes()[node].rest.affine() * below);
        bone.node = joint;
    }
    part
}

/// One track for the merged node, which has each target's weight from the first track that drives a target of its name.
fn merged_weights(
    model: &Model,
    clip: &Clip,
    targets: &[(&String, usize, usize)],
    node: usize,
) -> Option<Track> {
    let column_in = |track: &Track, name: &String| {
        model.groups()[model.nodes()[track.node].mesh?].target_names.iter().position(|own| own == name)
    };
    let inputs: Vec<_> = targets
        .iter()
        .map(|(name, ..)| clip.weight_tracks().find_map(|track| Some((track, column_in(track, name)?))))
        .collect();
    let tracks = || inputs.iter().flatten().map(|input| input.0);
    tracks().next()?;
    let mut times: Vec<f32> = tracks().flat_map(|track| &track.times).copied().collect();
    times.sort_by(f32::total_cmp);
    times.dedup();
    let weight = |time: f32, input: &Option<(&Track, usize)>, &(_, node, target): &(_, usize, usize)| {
        input
            .map_or(model.nodes()[node].default_weights[target], |(track, column)| track.sample(time, column))
    };
    let values = times
        .iter()
        .flat_map(|&time| inputs.iter().zip(targets).map(move |(input, target)| weight(time, input, target)))
        .collect();
    let is_stepped = tracks().all(|track| track.interpolation == Interpolation::Step);
    let interpolation = if is_stepped { Interpolation::Step } else { Interpolation::Linear };
    Some(Track { node, property: Property::Weights, interpolation, times, values })
}
