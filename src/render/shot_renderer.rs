//! `ShotRenderer`, which draws a loaded scene into pictures, with or without labels.

use super::label_texels::LabelTexels;
use super::{Gpu, GpuCrowd, GpuModel, Picture, RendererOptions, Studio};
use crate::base::error::require;
use crate::base::generation::Generation;
use crate::character::KeypointRig;
use crate::labels::LabeledCrowd;
use crate::{Crowd, Labels, Result, Scene, Shot, Warning};
use std::sync::Arc;

/// Draws pictures of one [`Shot`], whose models it keeps on a device.
///
/// ```
/// use shapewright::{Gpu, Shot, ShotRenderer};
///
/// let mut shot = Shot::from_json(r#"{"groups": [{"count": 3, "clips": ["walk"]}]}"#, ".")?;
/// let mut renderer = ShotRenderer::new(&Gpu::new()?, &shot)?;
/// let (now, next) = (shot.scene_at(2.0), shot.scene_at(2.04));
/// let (picture, labels) = renderer.labeled_picture(&mut shot, &now, &next, [320, 180])?;
/// assert_eq!(4 * labels.person.len(), picture.rgba.len());
/// assert_eq!(labels.ids, [1, 2, 3]);
/// # Ok::<(), shapewright::Error>(())
/// ```
pub struct ShotRenderer {
    pub(crate) studio: Studio,
    gpu_crowds: Vec<GpuCrowd>,
    warnings: Vec<Warning>,
    /// The shape caches hold the people of this staging.
    staging: Generation,
    /// Each group has one if it is of humanoids. They are found for the first labels.
    keypoint_rigs: Option<Vec<Option<Arc<KeypointRig>>>>,
}

impl ShotRenderer {
    /// Puts each of the shot's models on the device.
    pub fn new(gpu: &Gpu, shot: &Shot) -> Result<Self> {
        Self::with_lods(gpu, shot, shot.needs_lods())
    }

    /// The set's models get no LODs, whatever `has_lods` says.
    pub(crate) fn with_lods(Gpu { device, queue, .. }: &Gpu, shot: &Shot, has_lods: bool) -> Result<Self> {
        let (mut gpu_crowds, mut warnings) = (Vec::<GpuCrowd>::new(), Vec::new());
        for (index, crowd) in shot.crowds.iter().enumerate() {
            let has_same_model = |other: &Crowd| other.model().is(crowd.model());
            let model = match shot.crowds[..index].iter().position(has_same_model) {
                Some(earlier) => gpu_crowds[earlier].model().clone(),
                None => {
                    let is_set = index >= shot.characters.len();
                    let is_shared =
                        (shot.is_shuffled && !is_set) || shot.crowds[index + 1..].iter().any(has_same_model);
                    let model = if is_shared { crowd.model().clone() } else { crowd.worn_model() };
                    let options = RendererOptions {
                        detail_levels: has_lods && !is_set,
                        ..RendererOptions::for_device(device)
                    };
                    let model = GpuModel::new(device, queue, &model, &options)?;
                    warnings.extend_from_slice(model.warnings());
                    model
                }
            };
            gpu_crowds.push_mut(GpuCrowd::new(&model)?).preload(crowd, |_| {})?;
        }
        Ok(Self {
            studio: Studio::new(device, queue)?,
            gpu_crowds,
            warnings,
            staging: shot.staging,
            keypoint_rigs: None,
        })
    }

    /// Returns warnings about textures that could not be decoded, or were scaled down.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// Draws the people where the shot has them now. `scene` is [`Shot::scene`], with any changes of yours.
    pub fn picture(&mut self, shot: &Shot, scene: &Scene, size: [u32; 2]) -> Result<Picture> {
        self.follow(shot)?;
        self.studio.picture(&mut paired(&mut self.gpu_crowds, &shot.crowds), scene, size)
    }

    /// Draws the shot at the time of `scene`, with labels. Their flow leads to the time and the camera of `next`.
    ///
    /// It leaves the shot at the time of `next`, where a video goes on.
    pub fn labeled_picture(
        &mut self,
        shot: &mut Shot,
        scene: &Scene,
        next: &Scene,
        size: [u32; 2],
    ) -> Result<(Picture, Labels)> {
        next.check()?;
        shot.seek(scene.time)?;
        let picture = self.picture(shot, scene, size)?;
        let (crowds, groups) = (shot.crowds.clone(), shot.characters.len());
        shot.seek(next.time)?;
        let texels = self
            .studio
            .label_texels(&mut paired(&mut self.gpu_crowds, &crowds), (&shot.crowds[..groups], next))?;
        let texels = LabelTexels(texels);
        let mut labels = texels.unpack([scene, next], size);
        let rigs = self.keypoint_rigs.get_or_insert_with(|| keypoint_rigs(&crowds[..groups]));
        let people =
            crowds.iter().zip(&*rigs).zip(&self.gpu_crowds).map(|((crowd, rig), gpu)| LabeledCrowd {
                crowd,
                rig: rig.as_deref(),
                materials: gpu.model.shared.submeshes.iter().map(|submesh| submesh.source.material).collect(),
            });
        labels.list_people(&Vec::from_iter(people), scene.time, |pixel| texels.submesh_at(pixel));
        Ok((picture, labels))
    }

    /// Draws what `picture` does, and reads nothing back.
    #[cfg(feature = "cli")]
    pub(crate) fn submit(
        &mut self,
        shot: &Shot,
        scene: &Scene,
        target: &wgpu::TextureView,
    ) -> Result<crate::FrameStats> {
        self.follow(shot)?;
        self.studio.submit(target, &mut paired(&mut self.gpu_crowds, &shot.crowds), scene)
    }

    /// People who have been replaced never come back, so their shapes would only fill the caches.
    fn follow(&mut self, shot: &Shot) -> Result<()> {
        require!(shot.crowds.len() == self.gpu_crowds.len(), "the renderer was made for another shot");
        if std::mem::replace(&mut self.staging, shot.staging) != shot.staging {
            self.gpu_crowds.iter_mut().for_each(GpuCrowd::invalidate);
        }
        self.studio.environment = shot.environment();
        Ok(())
    }
}

fn paired<'a>(gpu_crowds: &'a mut [GpuCrowd], crowds: &'a [Crowd]) -> Vec<(&'a mut GpuCrowd, &'a Crowd)> {
    gpu_crowds.iter_mut().zip(crowds).collect()
}

fn keypoint_rigs(crowds: &[Crowd]) -> Vec<Option<Arc<KeypointRig>>> {
    let mut rigs: Vec<Option<Arc<KeypointRig>>> = Vec::new();
    for (index, crowd) in crowds.iter().enumerate() {
        let earlier = crowds[..index].iter().position(|other| other.model().is(crowd.model()));
        rigs.push(
            earlier.map_or_else(|| KeypointRig::new(crowd.model()).map(Arc::new), |same| rigs[same].clone()),
        );
    }
    rigs
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_crowd_that_is_posed_in_batches_has_the_same_labels() {
        let gpu = Gpu::new().unwrap();
        let mut shot = Shot::from_json(r#"{"groups": [{"count": 24, "clips": ["walk"]}]}"#, ".").unwrap();
        let mut renderer = ShotRenderer::new(&gpu, &shot).unwrap();
        let (now, next) = (shot.scene_at(1.0), shot.scene_at(1.1));
        let [whole, batched] = [64 << 20, 64 << 10].map(|scratch_bytes| {
            let options =
                RendererOptions { scratch_bytes, cache_bytes: scratch_bytes, ..RendererOptions::default() };
            let model = GpuModel::new(&gpu.device, &gpu.queue, shot.crowds[0].model(), &options).unwrap();
            renderer.gpu_crowds = vec![GpuCrowd::new(&model).unwrap()];
            renderer.labeled_picture(&mut shot, &now, &next, [200, 120]).unwrap()
        });
        assert!(whole.0.stats.batches == 1 && batched.0.stats.batches > 2, "{:?}", batched.0.stats);
        assert!(whole.1.flow.iter().any(|flow| flow.length() > 1.0));
        assert!(
            whole.1.person == batched.1.person
                && whole.1.flow == batched.1.flow
                && whole.1.depth == batched.1.depth
        );
    }
}
