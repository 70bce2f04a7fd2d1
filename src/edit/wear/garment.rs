//! Binding a garment to a body's skeleton, and giving it the body's targets.

use super::body::body_nodes;
use super::cover::cover;
use super::drape::Drape;
use super::parts::{Added, added};
use crate::edit::follow::follow;
use crate::edit::surface::Surface;
use crate::edit::targets::RestSurface;
use crate::error::invalid;
use crate::mesh::{Influence, Lists, mend_influences};
use crate::model::{Contents, Part};
use crate::rig::{Bone, Skin};
use crate::{Model, Result, Warning, Wear};
use glam::Affine3A;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// Joints that are this near, as a share of the body's size, are in the same place.
const SAME_PLACE: f32 = 0.02;
/// A garment that is farther than this on the whole, or that nowhere comes nearer than the second, does not fit.
const ASTRAY: [f32; 2] = [0.15, 0.04];

pub(super) fn put_on(model: &Model, other: &Model, wear: &Wear, grip: Affine3A) -> Result<Model> {
    let nodes = body_nodes(model);
    let body = Surface::new(model, nodes.iter().filter_map(|&node| part_at(model, node)));
    let no_body = || invalid!("the model has no surface to wear it on; name a joint, to carry it as a prop");
    let largest = *nodes.first().ok_or_else(no_body)?;
    let (mut contents, parts) = if model.has_joints() {
        added(model, other, wear, grip, None)?
    } else {
        added(model, other, wear, model.at_rest()[largest].inverse() * grip, Some(largest))?
    };

    let mut of_body = body.influences();
    let top = model.joint_nodes().next().unwrap_or(0);
    for influence in &mut of_body.items {
        influence.joint = model.joint_over(influence.joint as usize).unwrap_or(top) as u32;
    }
    let loose = Model::rebuilt(contents.clone())?;
    for Added { node, influences } in parts.iter().filter(|_| model.has_joints()) {
        let Some(part) = part_at(&loose, *node) else { continue };
        let own = influences.as_ref().and_then(|own| own_binding(model, other, own, grip, body.size));
        let binding = match own {
            Some(own) => own,
            None => {
                let drape =
                    Drape::new(&body, &RestSurface::new(&part, loose.at_rest())).ok_or_else(no_body)?;
                Binding { influences: drape.influences(&of_body), frames: FxHashMap::default() }
            }
        };
        binding.apply(model, &mut contents, *node);
    }

    let bound = Model::rebuilt(contents)?;
    let mut contents = bound.to_contents();
    let mut distances = [f32::INFINITY; 2];
    for part in parts.iter().filter_map(|added| part_at(&bound, added.node)) {
        let own = RestSurface::new(&part, bound.at_rest());
        let drape = Drape::new(&body, &own).ok_or_else(no_body)?;
        distances = [distances[0].min(drape.mean_distance()), distances[1].min(drape.least_distance())];
        follow(&bound, &mut contents, &body, (&part, &own), |_| true, |moves| drape.followed(moves))?;
        cover(&bound, &mut contents, (&part, &own), largest, body.size);
    }
    if distances.iter().zip(ASTRAY).any(|(distance, most)| *distance > most * body.size) {
        let repair = format!(
            "it lies {:.2} m from the body on the whole, so it will not follow well; a garment must be made for this body at rest, \
             in its units, and a prop needs a joint",
            distances[0]
        );
        contents.warnings.push(Warning::repaired(format!("wear {:?}", wear.file), repair));
    }
    Model::rebuilt(contents)
}

fn part_at(model: &Model, node: usize) -> Option<Part<'_>> {
    model.parts_of([(node, model.nodes()[node].mesh?)].into_iter()).next()
}

struct Binding {
    /// Each `joint` is a node of the model.
    influences: Lists<Influence>,
    /// The joints that were elsewhere than at rest when it was made, each with where.
    frames: FxHashMap<usize, Affine3A>,
}

impl Binding {
    fn apply(self, model: &Model, contents: &mut Contents, node: usize) {
        let joints: Vec<usize> = model.joint_nodes().collect();
        let bone = |&node: &usize| {
            let node_from_mesh = self.frames.get(&node).unwrap_or(&model.at_rest()[node]).inverse();
            Bone {
                node,
                node_from_mesh: if node_from_mesh.is_finite() { node_from_mesh } else { Affine3A::IDENTITY },
            }
        };
        contents.nodes[node].skin = Some(contents.skins.len());
        contents.skins.push(Skin { joints: joints.iter().map(bone).collect() });
        let mut influences = self.influences;
        for influence in &mut influences.items {
            influence.joint = joints.binary_search(&(influence.joint as usize)).unwrap_or(0) as u32;
        }
        if let Some(group) = contents.nodes[node].mesh {
            let mesh = &mut Arc::make_mut(&mut contents.meshes[group]).meshes[0];
            mesh.dual_shares = mean_dual_share(model).map(|share| vec![share; mesh.positions.len()]);
            mesh.influences = Some(influences);
        }
    }
}

/// A garment is skinned as its body is on the whole, or the one would twist through the other.
fn mean_dual_share(model: &Model) -> Option<f32> {
    let meshes = model.groups().iter().flat_map(|group| &group.meshes);
    let shares: Vec<f32> = meshes.flat_map(|mesh| &mesh.dual_shares).flatten().copied().collect();
    (!shares.is_empty()).then(|| shares.iter().sum::<f32>() / shares.len() as f32)
}

/// Its own weights, if its skeleton is the body's: by its names, and by where its joints are or how long its bones.
/// A bone that the body lacks, such as a skirt's, hands its weight to the nearest above it.
fn own_binding(
    model: &Model,
    other: &Model,
    own: &Lists<Influence>,
    grip: Affine3A,
    size: f32,
) -> Option<Binding> {
    let joints = crate::names::Directory::new(
        model.joint_nodes().map(|node| (model.nodes()[node].name.as_str(), node)),
    );
    let twin = |theirs: usize| Some((theirs, joints.find(&other.nodes()[theirs].name)?.1[0]));
    let used: std::collections::BTreeSet<u32> = own.items.iter().map(|one| one.joint).collect();
    let pair = |&joint: &u32| Some((joint, other.hierarchy().chain(joint as usize).find_map(twin)?));
    let pairs: FxHashMap<u32, (usize, usize)> = used.iter().map(pair).collect::<Option<_>>()?;
    let shared: f32 =
        own.items.iter().filter(|one| pairs[&one.joint].0 == one.joint as usize).map(|one| one.weight).sum();
    if 2.0 * shared < own.len() as f32 {
        return None;
    }

    let their_frame = |theirs: usize| grip * other.at_rest()[theirs];
    let is_in_place = |&(theirs, ours): &(usize, usize)| {
        their_frame(theirs).translation.distance(model.at_rest()[ours].translation) < SAME_PLACE * size
    };
    let is_posed_alone = |&(theirs, ours): &(usize, usize)| {
        let apart = other.nodes()[theirs].rest.translation.distance(model.nodes()[ours].rest.translation);
        let is_top = model.hierarchy().parents[ours].and_then(|parent| model.joint_over(parent)).is_none();
        is_top || apart < model.in_parent(ours, SAME_PLACE * size)
    };
    let mut frames = FxHashMap::default();
    if !pairs.values().all(is_in_place) {
        if !pairs.values().all(is_posed_alone) {
            return None;
        }
        frames.extend(pairs.values().map(|&(theirs, ours)| (ours, their_frame(theirs))));
    }
    let renumbered = |own: &[Influence]| {
        let mut ours: Vec<Influence> =
            own.iter().map(|one| Influence { joint: pairs[&one.joint].1 as u32, ..*one }).collect();
        mend_influences(&mut ours, drop);
        ours
    };
    Some(Binding { influences: own.iter().map(renumbered).collect(), frames })
}
