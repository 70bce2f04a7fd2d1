//! Bone palettes, for linear blend skinning and dual quaternion skinning: the CPU twin of `animate/skinning.wgsl`.

use super::rebind::{Rebinding, node_from_bound};
use super::resolved_shape::{ResolvedShape, Skinning};
use crate::asset::model::Part;
use crate::asset::rig::{Bone, DualQuat, Transform};
use crate::{Mesh, Model};
use glam::{Affine3A, Vec3};

/// Returns `[gain, min]`. A vertex blends from linear to dual quaternion skinning by the greater of `min` and `gain`
/// times its weight in the file.
pub(crate) fn dual_quat_blend(skinning: Option<Skinning>) -> [f32; 2] {
    match skinning {
        None => [1.0, 0.0],
        Some(Skinning::Linear) => [0.0, 0.0],
        Some(Skinning::DualQuaternion) => [0.0, 1.0],
    }
}

/// Skinning in two steps: first into the shaped bind pose, and from there into the animated pose.
pub(crate) struct TwoStepSkinning {
    rebinding: Rebinding,
    /// Each node's `node_from_bound`.
    changes: Vec<Affine3A>,
    /// `None` if nothing is skinned by dual quaternions.
    dual_quat_blend: Option<[f32; 2]>,
}

impl ResolvedShape {
    /// The inverse bind matrix that one of a part's bones has under this shape, for linear blend skinning in one step
    /// from the vertices that the shape has moved.
    pub fn inverse_binds<'a>(&'a self, model: &'a Model) -> impl Fn(&Part, usize) -> Affine3A + 'a {
        let rebinding = self.stretches.then(|| Rebinding::new(model, self));
        move |part, index| {
            let bone = &part.bones[index];
            let change = node_from_bound(model, bone.node, &self.effect(bone.node));
            let link = model.bind_poses().link(model.nodes()[part.node].skin, index);
            rebinding.as_ref().map_or(change * bone.node_from_mesh, |rebinding| {
                rebinding.of(link, bone, change).node_from_mesh
            })
        }
    }
}

impl TwoStepSkinning {
    /// Returns `None` if the shape has neither stretch nor dual quaternions, so that one step will do.
    pub fn new(model: &Model, shape: &ResolvedShape, locals: &[Transform]) -> Option<Self> {
        let uses_dual_quats = shape.uses_dual_quats(model);
        if !uses_dual_quats && !shape.stretches {
            return None;
        }
        let rebinding = if uses_dual_quats {
            Rebinding::rigid(model, shape, locals)
        } else {
            Rebinding::new(model, shape)
        };
        let changes =
            (0..model.nodes().len()).map(|node| node_from_bound(model, node, &shape.effect(node))).collect();
        Some(Self {
            rebinding,
            changes,
            dual_quat_blend: uses_dual_quats.then(|| dual_quat_blend(shape.skinning)),
        })
    }

    pub fn palette(&self, model: &Model, part: &Part, model_from_node: &[Affine3A]) -> BonePalette {
        let mut palette = BonePalette { dual_quat_blend: self.dual_quat_blend, ..BonePalette::default() };
        for (index, bone) in part.bones.iter().enumerate() {
            let link = model.bind_poses().link(model.nodes()[part.node].skin, index);
            let rebound = self.rebinding.of(link, bone, self.changes[bone.node]);
            let posed = model_from_node[bone.node] * rebound.node_from_mesh;
            if self.dual_quat_blend.is_some() {
                let dual =
                    DualQuat::nearest_to(posed, rebound.origin, rebound.origin * nonuniform_scale(bone));
                let rigid = dual.affine();
                palette.reshapes.push(rigid.inverse() * posed * rebound.reshape);
                palette.posed.push(rigid);
                palette.dual_quats.push(dual);
            } else {
                palette.reshapes.push(rebound.reshape);
                palette.posed.push(posed);
            }
        }
        palette
    }
}

/// The non-uniform part of a mesh's own scale. Every bone's first step must undo it alike, about the mesh's origin.
fn nonuniform_scale(bone: &Bone) -> Vec3 {
    let lengths = Vec3::from([0, 1, 2].map(|axis| bone.node_from_mesh.matrix3.col(axis).length()));
    Some(lengths / lengths.element_product().cbrt())
        .filter(|nonuniform_scale| nonuniform_scale.is_finite())
        .unwrap_or(Vec3::ONE)
}

/// The skinning matrices of a part's bones in one pose.
#[derive(Default)]
pub(crate) struct BonePalette {
    posed: Vec<Affine3A>,
    /// The matrices of the first step, if there are two steps.
    reshapes: Vec<Affine3A>,
    dual_quats: Vec<DualQuat>,
    dual_quat_blend: Option<[f32; 2]>,
}

impl BonePalette {
    pub(crate) fn in_one_step(posed: Vec<Affine3A>) -> Self {
        Self { posed, ..Self::default() }
    }

    pub fn model_from_vertex(&self, part: &Part, mesh: &Mesh, vertex: usize) -> Affine3A {
        let mut posed = part.model_from_vertex(&self.posed, mesh, vertex);
        if let Some([gain, min]) = self.dual_quat_blend {
            let fraction =
                min.max(gain * mesh.dual_quat_weights.as_ref().map_or(0.0, |weights| weights[vertex]));
            let weighted =
                part.influences(mesh, vertex).map(|one| (self.dual_quats[one.joint as usize], one.weight));
            let rigid = DualQuat::blend(weighted).affine();
            posed.matrix3 += (rigid.matrix3 - posed.matrix3) * fraction;
            posed.translation += (rigid.translation - posed.translation) * fraction;
        }
        if self.reshapes.is_empty() {
            posed
        } else {
            posed * part.model_from_vertex(&self.reshapes, mesh, vertex)
        }
    }
}
