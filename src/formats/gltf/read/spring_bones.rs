//! Reads the spring bones of VRM 1.0, and converts those of 0.x.

use crate::asset::model::Contents;
use crate::asset::rig::{Collider, ColliderGroup, ColliderSize, Spring, SpringBones, SpringJoint};
use crate::formats::gltf::extensions::SPRING_BONE;
use crate::formats::gltf::json::{fraction, index, items, number};
use glam::Vec3;
use serde::Deserialize;
use serde_json::Value;

pub(super) fn read(source: &Value, contents: &mut Contents) {
    let extensions = &source["extensions"];
    let found = match &extensions[SPRING_BONE] {
        Value::Null => Some(converted(&extensions["VRM"]["secondaryAnimation"], contents)),
        own => SpringBones::deserialize(own).ok(),
    };
    match found.filter(|springs| springs.is_valid(contents.nodes.len())) {
        Some(springs) => contents.spring_bones = springs,
        None => contents.unsupported.push("its set of spring bones, which is damaged,".to_owned()),
    }
}

/// VRM 0.x has these vectors in Unity's axes, whose Z is the reverse of glTF's.
fn vector(value: &Value) -> Vec3 {
    Vec3::new(number(&value["x"], 0.0), number(&value["y"], 0.0), -number(&value["z"], 0.0))
}

fn converted(old: &Value, contents: &Contents) -> SpringBones {
    let mut all = SpringBones { has_implied_tails: true, ..SpringBones::default() };
    let node_at = |value: &Value| index(value).filter(|&node| node < contents.nodes.len());
    for group in items(&old["colliderGroups"]) {
        let first = all.colliders.len();
        let sphere = |own: &Value| {
            let size = ColliderSize {
                offset: vector(&own["offset"]).into(),
                radius: Some(number(&own["radius"], 0.0).max(0.0)),
                ..ColliderSize::default()
            };
            Some(Collider {
                node: node_at(&group["node"])?,
                shape: [("sphere".to_owned(), size)].into(),
                extensions: Default::default(),
            })
        };
        all.colliders.extend(items(&group["colliders"]).filter_map(sphere));
        all.collider_groups
            .push(ColliderGroup { name: None, colliders: (first..all.colliders.len()).collect() });
    }
    let mut is_taken = vec![false; contents.nodes.len()];
    for group in items(&old["boneGroups"]) {
        let joint = SpringJoint {
            node: 0,
            hit_radius: number(&group["hitRadius"], 0.0).max(0.0),
            // The format spells it so.
            stiffness: number(&group["stiffiness"], 1.0).max(0.0),
            gravity_power: number(&group["gravityPower"], 0.0).max(0.0),
            gravity_dir: vector(&group["gravityDir"]).normalize_or(Vec3::NEG_Y).into(),
            drag_force: fraction(&group["dragForce"], 0.5),
        };
        let has_colliders =
            |&own: &usize| all.collider_groups.get(own).is_some_and(|own| !own.colliders.is_empty());
        let collider_groups: Vec<usize> =
            items(&group["colliderGroups"]).filter_map(index).filter(has_colliders).collect();
        // A whole tree swings in 0.x. Each first child goes on with its chain, and each other child starts one.
        let mut starts: Vec<usize> = items(&group["bones"]).filter_map(node_at).collect();
        while let Some(start) = starts.pop() {
            let children = |node: usize| {
                contents.nodes[node].children.iter().copied().filter(|&child| child < contents.nodes.len())
            };
            let chain = std::iter::successors(Some(start), |&node| children(node).next());
            let chain: Vec<usize> =
                chain.take_while(|&node| !std::mem::replace(&mut is_taken[node], true)).collect();
            starts.extend(chain.iter().flat_map(|&node| children(node).skip(1)));
            all.springs.extend((!chain.is_empty()).then(|| Spring {
                name: group["comment"].as_str().filter(|name| !name.is_empty()).map(str::to_owned),
                joints: chain.iter().map(|&node| SpringJoint { node, ..joint }).collect(),
                collider_groups: collider_groups.clone(),
                center: node_at(&group["center"]),
            }));
        }
    }
    all
}
