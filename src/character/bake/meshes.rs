//! Baking morph weights and joint proportions into the vertices of one node's meshes.

use crate::animation::cofactor;
use crate::asset::mesh::{Attribute, Delta, Mesh};
use crate::asset::model::{Driver, KeptAttributes, MeshGroup};
use crate::{Model, Skinning};
use glam::{Affine3A, Mat3A, Vec3};
use std::sync::Arc;

/// The items whose entry in `kept` is true.
pub(super) fn masked<T>(kept: &[bool], items: impl IntoIterator<Item = T>) -> impl Iterator<Item = T> {
    items.into_iter().zip(kept).filter_map(|(item, &kept)| kept.then_some(item))
}

/// What is baked into one node's meshes.
pub(crate) struct MeshBaker<'a> {
    /// The weight of each morph target, and whether it stays live.
    pub weights: &'a [f32],
    pub kept: &'a [bool],
    /// How each joint of its skin transforms the vertices, in mesh space.
    pub joints: Option<&'a [Affine3A]>,
    /// The transform of the vertices of a mesh that is not skinned.
    pub rigid: Affine3A,
    pub skinning: Option<Skinning>,
}

impl Mesh {
    /// Transforms a submesh and its blend shapes. A mirror image keeps its front faces outward.
    pub(crate) fn transformed(&self, matrix: Affine3A) -> Self {
        let (weights, kept) = (&vec![0.0; self.blend_shapes.len()], &vec![true; self.blend_shapes.len()]);
        let mut mesh = MeshBaker { weights, kept, joints: None, rigid: matrix, skinning: None }.mesh(self);
        if matrix.matrix3.determinant() < 0.0 {
            mesh.reverse_winding();
            mesh.tangents
                .iter_mut()
                .flat_map(Attribute::values_mut)
                .for_each(|tangent| tangent.w = -tangent.w);
        }
        mesh
    }

    fn without_blend_shapes(&self) -> Self {
        Self {
            positions: self.positions.clone(),
            faces: self.faces.clone(),
            face_materials: self.face_materials.clone(),
            normals: self.normals.clone(),
            tangents: self.tangents.clone(),
            color_sets: self.color_sets.clone(),
            uv_sets: self.uv_sets.clone(),
            influences: self.influences.clone(),
            dual_quat_weights: self.dual_quat_weights.clone(),
            blend_shapes: Default::default(),
            v_points_up: self.v_points_up,
            names: Arc::clone(&self.names),
        }
    }
}

impl MeshBaker<'_> {
    pub fn group(&self, model: &Model, source: &MeshGroup) -> MeshGroup {
        let renumbered = |driver: &Driver| Driver {
            target: masked(&self.kept[..driver.target], 0..).count(),
            ..driver.clone()
        };
        let drivers = source.drivers.iter().filter(|driver| self.kept[driver.target]);
        let meshes = source.submeshes(model.materials(), KeptAttributes::Everything).into_iter();
        let meshes = meshes.filter_map(|mesh| self.unless_collapsed(mesh, source));
        MeshGroup {
            name: source.name.clone(),
            extras: source.extras.clone(),
            target_names: masked(self.kept, &source.target_names).cloned().collect(),
            drivers: drivers.map(renumbered).collect(),
            meshes: meshes.map(|mesh| self.mesh(&mesh)).collect(),
        }
    }

    /// Drops a mesh that would stay collapsed for good.
    fn unless_collapsed(&self, mut mesh: Mesh, group: &MeshGroup) -> Option<Mesh> {
        if !group.is_collapsed(&mesh, |target| !self.kept[target] && self.weights[target] > 0.0) {
            Arc::make_mut(&mut mesh.names).unfolding_targets.clear();
        }
        (!group.is_collapsed(&mesh, |target| self.kept[target])).then_some(mesh)
    }

    /// The mesh must have every attribute by vertex.
    pub fn mesh(&self, source: &Mesh) -> Mesh {
        let baked_in =
            self.weights.iter().zip(self.kept).map(|(&weight, &kept)| if kept { 0.0 } else { weight });
        let sums = source.summed_deltas(&baked_in.collect::<Vec<_>>());
        let mut mesh = source.without_blend_shapes();
        // What each vertex's position, normal and tangent are multiplied by, and so its kept deltas too.
        let mut factors = vec![[Mat3A::IDENTITY; 3]; sums.len()];
        for (vertex, (sum, factors)) in sums.iter().zip(&mut factors).enumerate() {
            let reshape = self.reshape(&mesh, vertex);
            let linear = reshape.matrix3;
            let is_uniform_scale = linear == Mat3A::from_diagonal(Vec3::splat(linear.x_axis.x.abs()));
            let [of_normal, of_tangent] =
                if is_uniform_scale { [Mat3A::IDENTITY; 2] } else { [cofactor(linear), linear] };
            mesh.positions[vertex] = reshape.transform_point3(mesh.positions[vertex] + sum.position);
            factors[0] = linear;
            if let Some(Attribute::ByVertex(normals)) = &mut mesh.normals {
                (normals[vertex], factors[1]) = renormalized(of_normal, normals[vertex], sum.normal);
            }
            if let Some(Attribute::ByVertex(tangents)) = &mut mesh.tangents {
                let (tangent, factor) = renormalized(of_tangent, tangents[vertex].truncate(), sum.tangent);
                tangents[vertex] = tangent.extend(tangents[vertex].w);
                factors[2] = factor;
            }
        }
        let rebased = |delta: &Delta| {
            let [position, normal, tangent] = factors[delta.index as usize];
            Delta {
                position: position * delta.position,
                normal: normal * delta.normal,
                tangent: tangent * delta.tangent,
                ..*delta
            }
        };
        mesh.blend_shapes =
            masked(self.kept, source.blend_shapes.iter()).map(|deltas| deltas.iter().map(rebased)).collect();
        if let Some(skinning) = self.skinning {
            let uses_dual_quats =
                skinning == Skinning::DualQuaternion && self.joints.is_some() && mesh.influences.is_some();
            mesh.dual_quat_weights = uses_dual_quats.then(|| vec![1.0; sums.len()]);
        }
        mesh
    }

    /// The linear blend of the joints' transforms at one vertex.
    fn reshape(&self, mesh: &Mesh, vertex: usize) -> Affine3A {
        let Some((joints, influences)) = self.joints.zip(mesh.influences.as_ref()) else { return self.rigid };
        // Summed as changes, so that a vertex that no proportion reaches keeps its exact bits.
        let mut sum = Affine3A::IDENTITY;
        for one in influences.get(vertex) {
            let joint = joints[one.joint as usize];
            sum.matrix3 += (joint.matrix3 - Mat3A::IDENTITY) * one.weight;
            sum.translation += joint.translation * one.weight;
        }
        sum
    }
}

/// Adds a delta to a direction and transforms it. Returns it at unit length, with the matrix that made it so.
fn renormalized(matrix: Mat3A, direction: Vec3, change: Vec3) -> (Vec3, Mat3A) {
    let transformed = matrix * (direction + change);
    let factor = transformed.length_recip();
    if transformed != direction && factor.is_finite() {
        (transformed * factor, matrix * factor)
    } else {
        (direction, Mat3A::IDENTITY)
    }
}
