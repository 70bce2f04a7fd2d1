//! What a shape does to a skin's bind pose.

use crate::Model;
use crate::rig::{Bone, Skin};
use crate::shape::ResolvedShape;
use glam::{Affine3A, Vec3};

/// Proportions only enlarge and shift, so each joint's whole effect is one of these, in the mesh's space.
#[derive(Clone, Copy)]
pub(super) struct Resize {
    pub scale: f32,
    pub offset: Vec3,
}

impl Resize {
    pub const NONE: Self = Self { scale: 1.0, offset: Vec3::ZERO };

    fn affine(self) -> Affine3A {
        Affine3A::from_translation(self.offset) * Affine3A::from_scale(Vec3::splat(self.scale))
    }

    /// This, after `offset`.
    fn after_shift(self, offset: Vec3) -> Self {
        Self { offset: self.offset + self.scale * offset, ..self }
    }
}

/// The skin with its new inverse bind matrices, and what each of its joints does to the vertices.
pub(super) fn rebound(model: &Model, skin: &Skin, shape: &ResolvedShape) -> (Skin, Vec<Resize>) {
    let binds = bind_pose(model, skin);
    let mut resizes = vec![Resize::NONE; binds.len()];
    for &node in &model.hierarchy().parents_first {
        let effect = shape.effect(node);
        let rest = model.nodes()[node].rest;
        let parent = model.hierarchy().parents[node];
        let mesh_from_parent =
            parent.map_or_else(|| binds[node] * rest.affine().inverse(), |parent| binds[parent]);
        let pushed = mesh_from_parent
            .transform_vector3(effect.translation(rest.translation, rest.translation) - rest.translation);
        let about_joint = (1.0 - effect.scale) * Vec3::from(binds[node].translation);
        let shift = Some(pushed + about_joint).filter(|shift| shift.is_finite()).unwrap_or_default();
        let moved = parent.map_or(Resize::NONE, |parent| resizes[parent]).after_shift(shift);
        resizes[node] = Resize { scale: moved.scale * effect.scale, ..moved };
    }
    let joints = skin.joints.iter().map(|&Bone { node, node_from_mesh }| {
        let pivot = binds[node].transform_vector3(shape.effect(node).shift.pivot);
        (
            Bone { node, node_from_mesh: node_from_mesh * resizes[node].affine().inverse() },
            resizes[node].after_shift(-pivot),
        )
    });
    let (joints, resizes) = joints.unzip();
    (Skin { joints }, resizes)
}

/// `mesh_from_node` for every node. One that the skin does not list keeps its rest place beside one that it does.
fn bind_pose(model: &Model, skin: &Skin) -> Vec<Affine3A> {
    let at_rest = model.at_rest();
    let mut listed = vec![None; at_rest.len()];
    skin.joints
        .iter()
        .for_each(|bone| listed[bone.node] = Some(bone.node_from_mesh.inverse()).filter(Affine3A::is_finite));
    let frames = model
        .hierarchy()
        .parents_first
        .iter()
        .filter_map(|&node| Some(listed[node]? * at_rest[node].inverse()));
    let mesh_from_model = frames.into_iter().find(Affine3A::is_finite).unwrap_or_default();
    let mut binds = vec![Affine3A::IDENTITY; at_rest.len()];
    for &node in &model.hierarchy().parents_first {
        let above = model.hierarchy().parents[node].map_or(mesh_from_model, |parent| binds[parent]);
        binds[node] = listed[node].unwrap_or_else(|| above * model.nodes()[node].rest.affine());
    }
    binds
}
