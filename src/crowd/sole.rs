//! How high a shape puts a model's soles, cheaply enough to ask for every character of a crowd.

use crate::Model;
use crate::rig::Bone;
use crate::shape::ResolvedShape;
use glam::Vec3;

/// The lowest vertex of the unshaped rest pose, following its heaviest bone.
pub(super) struct Sole {
    bone: Bone,
    position: Vec3,
    /// Each channel that moves it, with the channel's default weight.
    deltas: Vec<(u32, f32, Vec3)>,
}

impl Sole {
    pub fn find(model: &Model) -> Option<Self> {
        let at_rest = model.hierarchy.compose(&model.rest_locals());
        let lowest_of_each = model.parts().flat_map(|part| {
            let palette = part.palette(&at_rest);
            let lowest = |mesh: &crate::mesh::Mesh| {
                let height = |vertex| {
                    part.model_from_vertex(&palette, mesh, vertex).transform_point3(mesh.positions[vertex]).y
                };
                let (height, vertex) =
                    (0..mesh.positions.len()).map(|v| (height(v), v)).min_by(|a, b| a.0.total_cmp(&b.0))?;
                let defaults = &model.contents.nodes[part.node].default_weights;
                let targets = mesh.blend_shapes.iter().zip(model.channels(part.node)).zip(defaults);
                let deltas = targets.filter_map(|((deltas, channel), &default)| {
                    let found = deltas.binary_search_by_key(&(vertex as u32), |delta| delta.index).ok()?;
                    Some((channel as u32, default, deltas[found].position))
                });
                let bone = part.bones[part.influences(mesh, vertex).next()?.joint as usize];
                Some((height, Self { bone, position: mesh.positions[vertex], deltas: deltas.collect() }))
            };
            part.group.meshes.iter().filter_map(lowest).collect::<Vec<_>>()
        });
        lowest_of_each.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, sole)| sole)
    }

    pub fn height(&self, model: &Model, shape: &ResolvedShape) -> f32 {
        let moved = self
            .deltas
            .iter()
            .map(|&(channel, default, delta)| delta * shape.weight(channel).unwrap_or(default));
        let start = self.bone.node_from_mesh.transform_point3(self.position + moved.sum::<Vec3>());
        let in_parent = |point: Vec3, node: usize| {
            let (rest, (scale, push)) = (model.contents.nodes[node].rest, shape.change(node));
            rest.rotation * (rest.scale * scale * point) + (1.0 + push) * rest.translation
        };
        model.hierarchy.chain(self.bone.node).fold(start, in_parent).y
    }
}
