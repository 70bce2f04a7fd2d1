//! Writes glTF nodes, skins and animations.

use super::buffer::{Buffer, ViewUsage};
use crate::Model;
use crate::asset::rig::{Clip, Interpolation, Node, Property, Skin, Track, Transform};
use crate::formats::gltf::extensions::INSTANCING;
use crate::formats::gltf::json::{items, object};
use glam::{Mat4, Vec4};
use rustc_hash::FxHashSet;
use serde_json::{Value, json};

/// `entry` is the source's JSON for the node, whose camera, light and extras stay.
pub(super) fn node(mut entry: Value, node: &Node, mesh: Option<usize>, buffer: &mut Buffer) -> Value {
    let Transform { translation, rotation, scale } = node.rest;
    let default = Transform::default();
    let own = json!({
        "name": node.name,
        "children": node.children,
        "matrix": null,
        "translation": (translation != default.translation).then(|| translation.to_array()),
        "rotation": (rotation != default.rotation).then(|| rotation.to_array()),
        "scale": (scale != default.scale).then(|| scale.to_array()),
        "mesh": mesh,
        "skin": mesh.and(node.skin),
        "weights": null,
    });
    object(&mut entry).extend(own.as_object().cloned().unwrap_or_default());
    object(&mut entry["extensions"]).remove(INSTANCING);
    if mesh.is_some() && !node.copies.is_empty() {
        let copies: Vec<Transform> = node.copies.iter().map(|&copy| Transform::nearest_to(copy)).collect();
        let mut column = |of: &dyn Fn(&Transform) -> Vec<f32>, width| {
            buffer.floats(&copies.iter().flat_map(of).collect::<Vec<_>>(), width, ViewUsage::Other)
        };
        entry["extensions"][INSTANCING]["attributes"] = json!({
            "TRANSLATION": column(&|copy| copy.translation.to_array().into(), 3),
            "ROTATION": column(&|copy| copy.rotation.to_array().into(), 4),
            "SCALE": column(&|copy| copy.scale.to_array().into(), 3),
        });
    }
    entry
}

pub(super) fn skin(mut entry: Value, skin: &Skin, buffer: &mut Buffer) -> Value {
    let matrices: Vec<f32> =
        skin.joints.iter().flat_map(|bone| Mat4::from(bone.node_from_mesh).to_cols_array()).collect();
    entry["joints"] = skin.joints.iter().map(|bone| bone.node).collect();
    entry["inverseBindMatrices"] =
        (!matrices.is_empty()).then(|| buffer.floats(&matrices, 16, ViewUsage::Other)).into();
    entry
}

/// Returns `None` if the clip has nothing left to move.
pub(super) fn clip(clip: &Clip, has_mesh: impl Fn(usize) -> bool, buffer: &mut Buffer) -> Option<Value> {
    let has_target = |track: &&Track| track.property != Property::Weights || has_mesh(track.node);
    let mut tracks: Vec<Track> = clip.tracks.iter().filter(has_target).cloned().collect();
    // A clip lasts until its last key, which may have been on a track that is gone.
    if tracks.iter().all(|track| track.times.last() < Some(&clip.duration)) {
        tracks.first_mut()?.hold_until(clip.duration);
    }
    let mut samplers = Vec::new();
    let mut channels = Vec::new();
    for mut track in tracks {
        let (path, width) = match track.property {
            Property::Translation => ("translation", 3),
            Property::Rotation => ("rotation", 4),
            Property::Scale => ("scale", 3),
            Property::Weights => ("weights", 1),
        };
        if track.property == Property::Rotation {
            track.map_rows(|row, is_value| match Vec4::from_slice(row) {
                key if is_value && !key.is_normalized() => key.normalize_or(Vec4::W).to_array().into(),
                _ => row.into(),
            });
        }
        let interpolation = match track.interpolation {
            Interpolation::Step => "STEP",
            Interpolation::Linear => "LINEAR",
            Interpolation::Cubic => "CUBICSPLINE",
        };
        channels.push(json!({"sampler": samplers.len(), "target": {"node": track.node, "path": path}}));
        let (input, output) =
            (buffer.times(&track.times), buffer.floats(&track.values, width, ViewUsage::Other));
        samplers.push(json!({"input": input, "output": output, "interpolation": interpolation}));
    }
    Some(json!({"name": clip.name, "samplers": samplers, "channels": channels, "extras": clip.extras}))
}

/// glTF lets a skin list a node only once, and wants all its joints under one root.
pub(super) fn conform_skins(model: &Model, root: &mut Value) {
    let mut nodes = if let Value::Array(nodes) = root["nodes"].take() { nodes } else { Vec::new() };
    let mut has_loose_joints = false;
    for (index, skin) in model.skins().iter().enumerate() {
        let mut seen = FxHashSet::default();
        for (slot, bone) in skin.joints.iter().enumerate().filter(|(_, bone)| !seen.insert(bone.node)) {
            let duplicate = nodes.len();
            nodes.push(json!({"name": format!("{} again", model.nodes()[bone.node].name)}));
            let children = items(&nodes[bone.node]["children"]).cloned();
            nodes[bone.node]["children"] = children.chain([duplicate.into()]).collect();
            root["skins"][index]["joints"][slot] = duplicate.into();
        }
        let roots: FxHashSet<_> =
            seen.iter().map(|&joint| model.hierarchy().self_and_ancestors(joint).last()).collect();
        has_loose_joints |= roots.len() > 1;
        let skeleton = root["skins"][index]["skeleton"].as_u64();
        let is_below =
            |joint| model.hierarchy().self_and_ancestors(joint).any(|above| Some(above as u64) == skeleton);
        if !seen.iter().copied().all(is_below) {
            root["skins"][index]["skeleton"] = Value::Null;
        }
    }
    if has_loose_joints && root["scenes"][1].is_null() {
        nodes.push(json!({"name": "scene", "children": root["scenes"][0]["nodes"]}));
        root["scenes"][0]["nodes"] = json!([nodes.len() - 1]);
    }
    root["nodes"] = nodes.into();
}
