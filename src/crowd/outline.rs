//! Points that span a crowd as it is posed, for framing it.

use super::Crowd;
use crate::Model;
use crate::mesh::Extent;
use glam::Vec3;

/// Past about this many posed vertices, a sample of the characters stands for all of them.
const VERTEX_BUDGET: usize = 2_000_000;

impl Crowd {
    /// `carries` says which nodes' vertices count.
    pub(crate) fn outline(
        &self,
        model: &Model,
        times: &[f32],
        carries: impl Fn(usize) -> bool + Copy,
    ) -> Vec<Vec3> {
        let vertices: usize =
            model.parts().flat_map(|part| &part.group.meshes).map(|mesh| mesh.positions.len()).sum();
        let affordable = (VERTEX_BUDGET / (vertices * times.len()).max(1)).max(1);
        let posed = |character: &super::Character| {
            let (shape, playback) = (self.shapes.get(character.shape).resolved.clone(), character.playback);
            times.iter().flat_map(move |&time| model.deform(&model.pose(&shape, &playback, time), carries))
        };
        let characters = self
            .characters()
            .map(|(_, character)| (character, character.instance.placement(self.world_from_model)));
        if self.len() <= affordable {
            return characters
                .flat_map(|(character, placement)| {
                    posed(character).map(move |point| placement.transform_point3(point))
                })
                .collect();
        }
        let sample = characters.clone().step_by(self.len().div_ceil(affordable.min(32)));
        let corners = Extent::of(sample.flat_map(|(character, _)| posed(character))).corners();
        characters
            .flat_map(|(_, placement)| corners.map(|corner| placement.transform_point3(corner)))
            .collect()
    }

    /// The height of the floor: the lowest that the lowest character gets in its clip.
    pub(crate) fn floor(&self, model: &Model) -> Option<f32> {
        let placed = self
            .characters()
            .map(|(_, character)| (character, character.instance.placement(self.world_from_model)));
        let (character, placement) = placed.min_by(|a, b| a.1.translation.y.total_cmp(&b.1.translation.y))?;
        let points = model.sweep(&self.shapes.get(character.shape).resolved, &character.playback);
        Some(Extent::of(points.into_iter().map(|point| placement.transform_point3(point))).min.y)
    }

    /// Everyone where they stand, unshaped and at rest.
    pub(crate) fn at_rest(&self, model: &Model) -> crate::Result<Self> {
        let mut crowd = Self::new(model);
        crowd.set_world_from_model(self.world_from_model)?;
        for (_, character) in self.characters() {
            crowd.add_resolved(character.instance, Default::default(), Default::default())?;
        }
        Ok(crowd)
    }
}
