//! Points that span a crowd as it is posed, for framing it.

use super::Crowd;
use crate::Model;
use crate::mesh::Extent;
use glam::Vec3;

/// Past about this many posed vertices, a sample of the characters stands for all of them.
const VERTEX_BUDGET: usize = 2_000_000;

impl Crowd {
    /// `carries` says which nodes' vertices count.
    pub(crate) fn outline(&self, model: &Model, times: &[f32], carries: impl Fn(usize) -> bool + Copy) -> Vec<Vec3> {
        let vertices: usize = model.parts().flat_map(|part| &part.group.meshes).map(|mesh| mesh.positions.len()).sum();
        let affordable = (VERTEX_BUDGET / (vertices * times.len()).max(1)).max(1);
        let posed = |character: &super::Character| {
            let (shape, playback) = (self.shapes.get(character.shape).resolved.clone(), character.playback);
            times.iter().flat_map(move |&time| model.deform(&model.pose(&shape, &playback, time), carries))
        };
        let characters = self.characters().map(|(_, character)| (character, character.instance.placement(self.world_from_model)));
        if self.len() <= affordable {
            return characters.flat_map(|(character, placement)| posed(character).map(move |point| placement.transform_point3(point))).collect();
        }
        let sample = characters.clone().step_by(self.len().div_ceil(affordable.min(32)));
        let corners = Extent::of(sample.flat_map(|(character, _)| posed(character))).corners();
        characters.flat_map(|(_, placement)| corners.map(|corner| placement.transform_point3(corner))).collect()
    }

    /// The height of the floor: that of the unshaped rest pose's soles, under the lowest character.
    pub(crate) fn floor(&self, model: &Model) -> f32 {
        let rest = Extent::of(model.rest_vertices());
        let soles = rest.center().with_y(rest.min.y);
        let placements = self.characters().map(|(_, character)| character.instance.placement(self.world_from_model));
        Extent::of(placements.map(|placement| placement.transform_point3(soles))).min.y
    }
}
