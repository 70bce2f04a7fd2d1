//! One vertex that is followed through shapes by itself, which is far cheaper than shaping the mesh.

use super::resolved::ResolvedShape;
use crate::model::Part;
use crate::rig::Bone;
use crate::{Mesh, Model};
use glam::{Affine3A, Vec3};

#[derive(Clone, Debug)]
pub(super) struct Probe {
    pub position: Vec3,
    pub bones: Vec<(Bone, f32)>,
    /// Each channel that moves it, with the channel's default weight.
    deltas: Vec<(u32, f32, Vec3)>,
}

impl Probe {
    pub fn new(model: &Model, part: &Part, mesh: &Mesh, vertex: usize) -> Self {
        let targets = mesh
            .blend_shapes
            .iter()
            .zip(model.channels(part.node))
            .zip(&model.nodes()[part.node].default_weights);
        let deltas = targets.filter_map(|((deltas, channel), &default)| {
            let found = deltas.binary_search_by_key(&(vertex as u32), |delta| delta.index).ok()?;
            Some((channel as u32, default, deltas[found].position))
        });
        let bones =
            part.influences(mesh, vertex).map(|one| (part.bones[one.joint as usize], one.weight)).collect();
        Self { position: mesh.positions[vertex], bones, deltas: deltas.collect() }
    }

    /// In its mesh's space.
    pub fn morphed(&self, shape: &ResolvedShape) -> Vec3 {
        let moves = self
            .deltas
            .iter()
            .map(|&(channel, default, delta)| delta * shape.weight(channel).unwrap_or(default));
        self.position + moves.sum::<Vec3>()
    }

    pub fn place(&self, shape: &ResolvedShape, model_from_bound: &[Affine3A]) -> Vec3 {
        let morphed = self.morphed(shape);
        let carried = |(bone, weight): &(Bone, f32)| {
            weight
                * model_from_bound[bone.node].transform_point3(bone.node_from_mesh.transform_point3(morphed))
        };
        self.bones.iter().map(carried).sum()
    }
}
