//! Gives a humanoid the rest pose that VRM 1.0 requires: a T pose that faces +Z, on the floor, with no scale in its joints.
//!
//! Its vertices stay as they were bound, so it bends as well as before.

use crate::animation::{Pose, ResolvedShape};
use crate::asset::humanoid::{Digit, Humanoid, Role, Side, aimed};
use crate::asset::mesh::BoundingBox;
use crate::asset::model::{Contents, KeptAttributes};
use crate::asset::rig::Transform;
use crate::base::error::invalid;
use crate::{Model, Result};
use glam::{Affine3A, Mat3, Quat, Vec3};
use std::sync::Arc;

pub(crate) fn in_t_pose(model: &Model) -> Result<Model> {
    let body = model
        .body()
        .map_err(|reason| invalid!("a VRM needs a humanoid, and this model is none: {reason}"))?;
    let file = model.file();
    let turn = Quat::from_rotation_y(if file.faces_backward { std::f32::consts::PI } else { 0.0 });
    // A VRM's author has posed it already.
    let (hierarchy, posed) = if file.is_vrm {
        (model.hierarchy(), model.at_rest().iter().map(|&node| Affine3A::from_quat(turn) * node).collect())
    } else {
        (&body.hierarchy, on_the_floor(model, body, t_pose(body)))
    };
    // Most apps expect joints with no rotation, but a constraint is stated in its nodes' own axes.
    let is_in_body = body.is_in_body();
    let is_above_body = hierarchy.at_or_above(|node| is_in_body[node]);
    let normalized = |(node, &posed): (usize, &Affine3A)| {
        let own = Transform::nearest_to(posed).rigid();
        if is_above_body[node] && file.constraints.is_empty() {
            Transform { rotation: Quat::IDENTITY, ..own }
        } else {
            own
        }
        .affine()
    };
    let placed: Vec<Affine3A> = posed.iter().enumerate().map(normalized).collect();
    let change = |node: usize| placed[node].inverse() * posed[node];

    let mut contents = Contents {
        clips: Vec::new(),
        faces_backward: false,
        roles: body.roles.clone(),
        ..model.to_contents()
    };
    #[cfg(feature = "editor")]
    contents.added_clips.clear();
    contents.corrections.clear();
    contents
        .nodes
        .iter_mut()
        .for_each(|node| node.children.retain(|child| !body.reparented.contains(child) || file.is_vrm));
    for &top in body.reparented.iter().filter(|_| !file.is_vrm) {
        contents
            .nodes
            .iter_mut()
            .skip(hierarchy.parents[top].unwrap_or(usize::MAX))
            .take(1)
            .for_each(|parent| parent.children.push(top));
    }
    for (index, node) in contents.nodes.iter_mut().enumerate() {
        node.rest =
            Transform::nearest_to(hierarchy.parent_matrix(&placed, index).inverse() * placed[index]).rigid();
        let Some(group) = node.mesh.map(|group| &model.groups()[group]) else { continue };
        if node.skin.is_some() && group.meshes.iter().all(|mesh| mesh.influences.is_some()) {
            // A skinned mesh ignores its own node.
            node.rest = if node.children.is_empty() { Transform::default() } else { node.rest };
        } else if node.copies.is_empty() {
            let meshes = group.submeshes(model.materials(), KeptAttributes::Everything).into_iter();
            let is_skinned = |mesh: &crate::Mesh| node.skin.is_some() && mesh.influences.is_some();
            let meshes = meshes
                .map(|mesh| if is_skinned(&mesh) { mesh } else { mesh.transformed(change(index)) })
                .collect();
            node.mesh = Some(contents.meshes.len());
            contents.meshes.push(Arc::new(crate::asset::model::MeshGroup { meshes, ..(**group).clone() }));
        }
        node.copies.iter_mut().for_each(|copy| *copy = change(index) * *copy);
    }
    for bone in contents.skins.iter_mut().flat_map(|skin| &mut skin.joints) {
        bone.node_from_mesh = change(bone.node) * bone.node_from_mesh;
    }
    contents.spring_bones.transform(change);
    for joint in contents.spring_bones.springs.iter_mut().flat_map(|spring| &mut spring.joints) {
        joint.gravity_dir = (turn * Vec3::from(joint.gravity_dir)).into();
    }
    Model::rebuilt(contents)
}

/// The anatomical axes that a role has in a T pose with the palms down.
fn frame_in_t_pose(role: Role) -> Quat {
    let axes = |x: Vec3, y: Vec3| Quat::from_mat3(&Mat3::from_cols(x, y, x.cross(y)));
    let arm = |side: Side| axes(side.sign() * Vec3::X, Vec3::Z);
    match role {
        Role::Finger(side, Digit::Thumb, _) => aimed(arm(side), Vec3::new(side.sign(), 0.0, 1.0)),
        Role::UpperArm(side) | Role::LowerArm(side) | Role::Hand(side) | Role::Finger(side, ..) => arm(side),
        Role::UpperLeg(_) | Role::LowerLeg(_) => axes(Vec3::NEG_Y, Vec3::NEG_Z),
        _ => Quat::IDENTITY,
    }
}

/// Returns each node's transform in upright space.
fn t_pose(body: &Humanoid) -> Vec<Affine3A> {
    let reference = &body.model_from_reference;
    let turn_of = |role: Role| frame_in_t_pose(role) * body.frames[&role].inverse();
    let whole = Affine3A::from_quat(turn_of(Role::Hips));
    let mut moves = vec![whole; reference.len()];
    for &node in &body.hierarchy.parents_first {
        let above = body.hierarchy.parents[node].map_or(whole, |parent| moves[parent]);
        moves[node] = body.role_of(node).map_or(above, |role| {
            let (place, turn) = (body.place(node), turn_of(role));
            Affine3A::from_rotation_translation(turn, above.transform_point3(place) - turn * place)
        });
    }
    moves.iter().zip(reference).map(|(&moved, &node)| moved * node).collect()
}

/// Moves a pose until its hips are over the origin, and its soles are at a height of 0.
fn on_the_floor(model: &Model, body: &Humanoid, posed: Vec<Affine3A>) -> Vec<Affine3A> {
    let mut pose = Pose::at_rest(
        model,
        &ResolvedShape { skinning: Some(crate::Skinning::Linear), ..ResolvedShape::default() },
    );
    pose.model_from_bound.clone_from(&posed);
    let is_leg = body.hierarchy.at_or_below(|node| body.pair(Role::UpperLeg).contains(&node));
    let soles =
        BoundingBox::of(pose.vertices_carried_by(model, &model.default_outfit(), |node| is_leg[node])).min.y;
    let shift =
        Affine3A::from_translation(-Vec3::from(posed[body.node(Role::Hips)].translation).with_y(soles));
    posed.into_iter().map(|node| shift * node).collect()
}
