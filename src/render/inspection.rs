//! False colours that show how a model is made. `inspect.wgsl` draws them.

use super::Renderer;
use crate::{Model, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Inspection {
    Normals,
    Submeshes,
    Levels,
    /// Of a node.
    Weights(Option<usize>),
    /// Of one of `Model::sliders`.
    Reach(Option<usize>),
}

impl Inspection {
    pub fn flag(self) -> &'static str {
        match self {
            Self::Normals => "NORMALS",
            Self::Submeshes => "SUBMESHES",
            Self::Levels => "LEVELS",
            Self::Weights(_) => "WEIGHTS",
            Self::Reach(_) => "REACH",
        }
    }
}

impl Renderer {
    /// Uploads what a heat map shows: a factor for each bone, or for each channel.
    pub(crate) fn set_heat(&mut self, model: &Model, inspection: Inspection) -> Result<()> {
        let heat: Vec<f32> = match inspection {
            Inspection::Weights(joint) => self
                .deformer
                .rig
                .bone_nodes
                .iter()
                .map(|&node| f32::from(joint.is_some() && model.joint_over(node) == joint))
                .collect(),
            Inspection::Reach(slider) => {
                let channels = slider
                    .and_then(|slider| model.sliders().into_iter().nth(slider))
                    .map_or(Vec::new(), |slider| slider.channels);
                let mut farthest = f32::MIN_POSITIVE;
                for (node, mesh) in model
                    .mesh_nodes()
                    .flat_map(|(node, group)| group.meshes.iter().map(move |mesh| (node, mesh)))
                {
                    let moved = mesh
                        .blend_shapes
                        .iter()
                        .zip(model.channels(node))
                        .filter(|(_, channel)| channels.contains(channel));
                    farthest = moved
                        .flat_map(|(deltas, _)| deltas)
                        .map(|delta| delta.position.length())
                        .fold(farthest, f32::max);
                }
                (0..self.deformer.rig.channels as usize)
                    .map(|channel| if channels.contains(&channel) { 1.0 / farthest } else { 0.0 })
                    .collect()
            }
            _ => return Ok(()),
        };
        self.deformer.heat.reserve(&self.context, size_of_val(&heat[..]) as u64)?;
        self.deformer.heat.write(&self.context, 0, &heat);
        self.planned = None;
        Ok(())
    }

    /// Each submesh's material, vertices and triangles.
    pub(crate) fn submesh_sizes(&self) -> impl Iterator<Item = (&str, u32, usize)> {
        self.submeshes.all.iter().map(|submesh| {
            (submesh.material.name(), submesh.source.vertex_count, submesh.source.triangle_count())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Background, Crowd, Gpu, Scene};

    #[test]
    fn heat_maps_are_hot_only_where_their_joint_or_slider_reaches() {
        let (model, gpu) = (Model::figure().unwrap(), Gpu::new().unwrap());
        let mut renderer = Renderer::new(&gpu.device, &gpu.queue, &model, &Default::default()).unwrap();
        let mut crowd = Crowd::new(&model);
        crowd.add(Default::default(), &Default::default(), Default::default()).unwrap();
        let head = model.joint_nodes().find(|&node| model.contents.nodes[node].name == "head");
        let belly = model.sliders().iter().position(|slider| slider.name == "belly");
        for (inspection, rows) in [(Inspection::Weights(head), 0..40), (Inspection::Reach(belly), 40..70)] {
            renderer.set_heat(&model, inspection).unwrap();
            let scene = Scene {
                inspection: Some(inspection),
                background: Background::Flat([0; 3]),
                shadows: false,
                ..Scene::default()
            };
            let picture = renderer.picture(&crowd, &scene, [120, 120]).unwrap();
            let hot: Vec<usize> = picture
                .rgba
                .chunks(4)
                .enumerate()
                .filter(|(_, pixel)| pixel[0] / 2 > pixel[2])
                .map(|(index, _)| index / 120)
                .collect();
            assert!(
                hot.len() > 10 && hot.iter().all(|row| rows.contains(row)),
                "{inspection:?} is hot in rows {hot:?}"
            );
        }
    }
}
