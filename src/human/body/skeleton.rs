//! MakeHuman's skeleton for game engines, with its skin weights. At rest, each joint has the model's own axes.

use crate::Result;
use crate::asset::mesh::Influence;
use crate::asset::rig::{Node, Transform};
use crate::base::error::require;
use crate::base::sorted::sorted_unique;
use crate::formats::IndexedObj;
use crate::formats::makehuman::Anchor;
use crate::human::dataset::Dataset;
use glam::Vec3;
use serde::Deserialize;
use std::collections::BTreeMap;

#[derive(Deserialize)]
struct RigBone {
    parent: String,
    head: BoneEnd,
}

#[derive(Deserialize)]
struct BoneEnd {
    /// The group of vertices whose middle it is. The root has none, and stands on the floor.
    cube_name: Option<String>,
}

#[derive(Deserialize)]
struct SkinWeights {
    weights: BTreeMap<String, Vec<(usize, f32)>>,
}

/// The middle of one of the small cubes that mark joints.
pub(super) fn marker(mesh: &IndexedObj, name: &str) -> Anchor {
    let vertices =
        sorted_unique(mesh.faces_of(name).into_iter().flat_map(|face| face.vertices.iter().copied()));
    Anchor(vertices.iter().map(|&vertex| (vertex, 1.0 / vertices.len() as f32)).collect())
}

/// Returns the joints with parents first, and each vertex's skin weights.
pub(super) fn read(
    dataset: &Dataset,
    mesh: &IndexedObj,
    body: &[Vec3],
) -> Result<(Vec<Node>, Vec<Vec<Influence>>)> {
    let bones: BTreeMap<String, RigBone> = dataset.json("mpfb2/rigs/standard/rig.game_engine.json")?;
    let SkinWeights { weights } = dataset.json("mpfb2/rigs/standard/weights.game_engine.json")?;
    let (mut nodes, mut influences) = (Vec::<Node>::new(), vec![Vec::new(); body.len()]);
    let mut pending = vec![("", None::<usize>, Vec3::ZERO)];
    while let Some((parent_name, parent, origin)) = pending.pop() {
        for (name, bone) in bones.iter().filter(|(_, bone)| bone.parent == parent_name) {
            let position =
                bone.head.cube_name.as_ref().map_or(Vec3::ZERO, |cube| marker(mesh, cube).of(body));
            let joint = nodes.len();
            let rest = Transform { translation: position - origin, ..Transform::default() };
            nodes.push(Node { name: name.to_lowercase(), rest, ..Node::default() });
            parent.into_iter().for_each(|parent| nodes[parent].children.push(joint));
            pending.push((name, Some(joint), position));
            for &(vertex, weight) in weights.get(name).into_iter().flatten() {
                require!(
                    vertex < body.len(),
                    "joint {name} has a weight for vertex {vertex}, which does not exist"
                );
                influences[vertex].push(Influence { joint: joint as u32, weight });
            }
        }
    }
    Ok((nodes, influences))
}
