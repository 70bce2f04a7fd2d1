//! The bake, which puts a shape's morph weights and proportions into a model's vertices, skins and clips for good.

mod meshes;

use crate::animation::{LocalPose, Rebinding, ResolvedShape, driven_weight, node_from_bound};
use crate::asset::mesh::float_bits;
use crate::asset::model::{
    BlendSpace, Contents, EXPRESSION_GROUP, ImportOptions, Outfit, expression_channels,
};
use crate::asset::rig::{Bone, Clip, Node, Property, SampleTimes, Skin};
use crate::base::names::{folded, glob, nearest};
use crate::character::shape::{ShapeResolver, capsule};
use crate::{CharacterShape, Model, Playback, Result, Slider, Warning};
use glam::{Affine3A, Vec3};
pub(crate) use meshes::MeshBaker;
use meshes::masked;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// The shape's import options must have been applied to the model already. Colours are baked separately.
///
/// `keep` has patterns for the targets and sliders that stay live, or names of groups of sliders.
pub(crate) fn bake(whole: &Model, shape: &CharacterShape, outfit: &Outfit, keep: &[&str]) -> Result<Model> {
    let model = &whole.wearing(outfit)?;
    let mut contents = Contents {
        capsule: Some(capsule(whole, shape)?),
        meshes: Vec::new(),
        worn: Vec::new(),
        clashes: Vec::new(),
        transferred: Vec::new(),
        ..model.to_contents()
    };
    let kept = kept_channels(whole, keep, &mut contents.warnings);
    let resolver = ShapeResolver::new(whole);
    contents.blend_space = kept_blend_space(whole, &resolver.with_model_spelling(shape.clone()), &kept);
    let shape = &resolver.resolve(shape)?;
    let (skins, reshapes) = rebound_skins(whole, shape);
    contents.skins = skins;
    contents.spring_bones.transform(|node| node_from_bound(whole, node, &shape.effect(node)));

    let weights = shape.all_weights(model);
    let mut baked = FxHashMap::default();
    for (index, node) in contents.nodes.iter_mut().enumerate() {
        let effect = shape.effect(index);
        node.rest = effect.applied(&node.rest, &node.rest);
        node.mesh = node.shown_mesh();
        let Some(source) = node.mesh else { continue };
        let weights = &weights[model.channels(index)];
        let kept = &kept[model.channels(index)];
        let change = node_from_bound(whole, index, &effect);
        node.copies.iter_mut().for_each(|copy| *copy = change * *copy);
        let rigid = if node.copies.is_empty() { change } else { Affine3A::IDENTITY };
        let joints = node.skin.map(|skin| &reshapes[skin][..]);
        let baker = MeshBaker { weights, kept, joints, rigid, skinning: shape.skinning };
        // Nodes go on sharing a mesh unless the shape changes it differently for each.
        let weight_bits: Vec<u32> = weights.iter().map(|weight| weight.to_bits()).collect();
        let key = (source, node.skin, float_bits(rigid.to_cols_array()), weight_bits);
        node.mesh = Some(*baked.entry(key).or_insert_with(|| {
            contents.meshes.push(Arc::new(baker.group(model, &model.groups()[source])));
            contents.meshes.len() - 1
        }));
        node.default_weights = masked(kept, weights.iter().copied()).collect();
        if !model.groups()[source].meshes.is_empty()
            && node.mesh.is_some_and(|group| contents.meshes[group].meshes.is_empty())
        {
            node.mesh = None;
        }
    }
    let has_lost_mesh = |(before, now): (&Node, &Node)| before.mesh.is_some() && now.mesh.is_none();
    contents.has_leftovers |= whole.nodes().iter().zip(&contents.nodes).any(has_lost_mesh);
    bake_clips(model, shape, &kept, &mut contents);
    bake_expressions(model, &weights, &kept, &mut contents);
    #[cfg(feature = "editor")]
    if contents.clips.len() != model.clips().len() {
        contents.added_clips.clear();
    }
    contents.import_options = ImportOptions::default();
    Model::rebuilt(contents)
}

/// The blend space with the shape's values as its defaults, if its targets stay live.
fn kept_blend_space(model: &Model, shape: &CharacterShape, kept: &[bool]) -> Option<BlendSpace> {
    let is_kept = model.blended_channels().iter().all(|&(channel, _)| kept[channel as usize]);
    let mut space = model.file().blend_space.clone().filter(|_| is_kept)?;
    space
        .axes
        .iter_mut()
        .zip(model.sliders())
        .for_each(|(axis, slider)| axis.default = shape.value_of(&slider));
    Some(space)
}

/// Each skin with its new inverse bind matrices, and what each of its joints does to the vertices.
fn rebound_skins(model: &Model, shape: &ResolvedShape) -> (Vec<Skin>, Vec<Vec<Affine3A>>) {
    let rebinding = Rebinding::new(model, shape);
    let rebound = |(index, skin): (usize, &Skin)| {
        let joints = skin.joints.iter().enumerate().map(|(joint, bone)| {
            let change = node_from_bound(model, bone.node, &shape.effect(bone.node));
            let rebound = rebinding.of(model.bind_poses().link(Some(index), joint), bone, change);
            (Bone { node_from_mesh: rebound.node_from_mesh, ..*bone }, rebound.reshape)
        });
        let (joints, reshapes) = joints.unzip();
        (Skin { joints }, reshapes)
    };
    model.skins().iter().enumerate().map(rebound).unzip()
}

/// Whether each morph channel stays live. A pattern in `keep` that matches nothing gets a warning.
pub(crate) fn kept_channels(model: &Model, keep: &[&str], warnings: &mut Vec<Warning>) -> Vec<bool> {
    let mut kept = vec![false; model.default_weights().len()];
    let sliders = model.sliders();
    let targets =
        model.mesh_nodes().flat_map(|(node, mesh)| mesh.target_names.iter().zip(model.channels(node)));
    let of_sliders =
        sliders.iter().flat_map(|slider| slider.channels.iter().map(|&channel| (&slider.name, channel)));
    let named: Vec<_> = targets.chain(of_sliders).collect();
    for &pattern in keep {
        let matches = glob(pattern);
        let mut channels: Vec<usize> =
            named.iter().filter(|(name, _)| matches(name)).map(|&(_, channel)| channel).collect();
        if channels.is_empty() {
            let is_in_group = |slider: &&Slider| slider.group.as_deref().map(folded) == Some(folded(pattern));
            channels.extend(sliders.iter().filter(is_in_group).flat_map(|slider| &slider.channels));
        }
        if folded(pattern) == folded(EXPRESSION_GROUP) {
            channels
                .extend(expression_channels(model).into_iter().zip(0..).filter(|one| one.0).map(|one| one.1));
            if channels.is_empty() {
                let reason = "no slider of the model is a facial expression";
                warnings.push(Warning::repaired(format!("keep {pattern:?}"), reason));
                continue;
            }
        }
        channels.iter().for_each(|&channel| kept[channel] = true);
        if channels.is_empty() && pattern != "*" {
            let groups = model.slider_groups().iter().map(|(heading, _)| heading.as_str());
            let known = sliders.iter().map(|slider| slider.name.as_str()).chain(groups);
            let nearest = nearest(pattern, known).map(str::to_owned);
            warnings.push(Warning::UnknownSlider { name: pattern.to_owned(), nearest });
        }
    }
    kept
}

/// Bakes the expressions that change materials. No glTF engine could go on driving them, so one that is set is baked
/// even if it is to be kept.
fn bake_expressions(model: &Model, weights: &[f32], kept: &[bool], contents: &mut Contents) {
    let is_live = |&(channel, _): &(usize, _)| kept[channel] && weights[channel] <= 0.0;
    contents.expressions =
        model.expressions().filter(is_live).map(|(_, expression)| expression.clone()).collect();
    contents.materials = model.materials_under(weights);
}

fn bake_clips(model: &Model, shape: &ResolvedShape, kept: &[bool], contents: &mut Contents) {
    for track in contents.clips.iter_mut().flat_map(|clip| &mut clip.tracks) {
        let effect = shape.effect(track.node);
        let at_rest = model.nodes()[track.node].rest.translation;
        let channels = model.channels(track.node);
        match track.property {
            Property::Rotation => {}
            Property::Scale => track.values.iter_mut().for_each(|value| *value *= effect.scale),
            Property::Translation => track.map_rows(|row, is_value| {
                let row = Vec3::from_slice(row);
                if is_value { effect.translation(at_rest, row) } else { row * (1.0 + effect.shift.gain) }
                    .to_array()
                    .into()
            }),
            // In other engines a track replaces the default weight, so the slider goes into its keys.
            Property::Weights => track.map_rows(|row, is_value| {
                let slider =
                    |channel: usize| if is_value { shape.weight(channel as u32).unwrap_or(0.0) } else { 0.0 };
                let sum = |(&driven, channel): (&f32, usize)| driven_weight(slider(channel), driven);
                let sums = row.iter().zip(channels.clone()).map(sum);
                masked(&kept[channels.clone()], sums).collect()
            }),
        }
    }
    for (index, clip) in contents.clips.iter_mut().enumerate() {
        bake_foot_locking(model, shape, index, clip);
        clip.tracks.retain(|track| {
            track.property != Property::Weights
                || (!track.values.is_empty() && contents.nodes[track.node].mesh.is_some())
        });
    }
    contents.clips.retain(|clip| !clip.tracks.is_empty());
}

/// Replaces the tracks of the hips and the limbs with the result of foot locking.
fn bake_foot_locking(model: &Model, shape: &ResolvedShape, index: usize, clip: &mut Clip) {
    /// The error that is allowed when keys are dropped, in radians.
    const TOLERANCE: f32 = 0.001;
    let Some(plant) = &shape.foot_locking else { return };
    let legs = &plant.legs;
    let mut joints = legs.both.each_ref().map(|leg| leg.joints).concat();
    if plant.stance.splay > 0.0 {
        joints.extend(plant.arms.iter().map(|arm| arm.node));
    }
    let frames = SampleTimes::of(clip);
    let sample = |time: f32| {
        let locals = LocalPose::shaped(model, shape, &Playback::clip(index).once(), time).locals;
        (locals[legs.hips].translation, joints.iter().map(|&joint| locals[joint].rotation).collect())
    };
    let (hips, rotations): (Vec<_>, Vec<Vec<_>>) = frames.times().map(sample).unzip();
    let hips_tolerance = model.length_in_parent(legs.hips, TOLERANCE * legs.length / 2.0);
    let mut locked = vec![frames.translation_track(legs.hips, hips, hips_tolerance)];
    for (column, &joint) in joints.iter().enumerate() {
        let keys = rotations.iter().map(|frame| frame[column]).collect();
        locked.push(frames.rotation_track(joint, keys, TOLERANCE));
    }
    clip.tracks.retain(|old| locked.iter().all(|new| (new.node, new.property) != (old.node, old.property)));
    clip.tracks.extend(locked);
}
