//! Rendering a shot's frames offscreen and encoding them as video, for `render` and the editor.

mod encoder;
mod gif;

use crate::{Crowd, Gpu, GpuCrowd, GpuModel, Picture, RendererOptions, Result, Scene, Shot, Studio, Warning};
pub(crate) use encoder::{VideoFormat, VideoSettings};

/// Renders pictures of a shot, whose crowds it has uploaded to a device.
pub(crate) struct ShotRenderer {
    pub studio: Studio,
    gpu_crowds: Vec<GpuCrowd>,
    pub warnings: Vec<Warning>,
}

impl ShotRenderer {
    /// Uploads each distinct model once. The set's models get no LODs, whatever `detail_levels` says.
    pub fn new(Gpu { device, queue, .. }: &Gpu, shot: &Shot, detail_levels: bool) -> Result<Self> {
        let mut renderer =
            Self { studio: Studio::new(device, queue)?, gpu_crowds: Vec::new(), warnings: Vec::new() };
        renderer.studio.environment = shot.environment();
        for (index, crowd) in shot.crowds.iter().enumerate() {
            let has_same_model = |other: &Crowd| other.model().is(crowd.model());
            let model = match shot.crowds[..index].iter().position(has_same_model) {
                Some(earlier) => renderer.gpu_crowds[earlier].model().clone(),
                None => {
                    let is_shared = shot.crowds[index + 1..].iter().any(has_same_model);
                    let model = if is_shared { crowd.model().clone() } else { crowd.worn_model() };
                    let is_set = index >= shot.characters.len();
                    let options = RendererOptions {
                        detail_levels: detail_levels && !is_set,
                        ..RendererOptions::for_device(device)
                    };
                    let model = GpuModel::new(device, queue, &model, &options)?;
                    renderer.warnings.extend_from_slice(model.warnings());
                    model
                }
            };
            renderer.gpu_crowds.push_mut(GpuCrowd::new(&model)?).preload(crowd, |_| {})?;
        }
        Ok(renderer)
    }

    pub fn picture(&mut self, shot: &Shot, scene: &Scene, size: [u32; 2]) -> Result<Picture> {
        self.studio.picture(&mut Vec::from_iter(self.gpu_crowds.iter_mut().zip(&shot.crowds)), scene, size)
    }

    /// Draws what `picture` does, and reads nothing back.
    #[cfg(feature = "cli")]
    pub fn submit(
        &mut self,
        shot: &Shot,
        scene: &Scene,
        target: &wgpu::TextureView,
    ) -> Result<crate::FrameStats> {
        self.studio.submit(target, &mut Vec::from_iter(self.gpu_crowds.iter_mut().zip(&shot.crowds)), scene)
    }
}
