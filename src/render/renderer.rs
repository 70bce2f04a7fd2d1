//! `Renderer`, which bundles one model, one crowd and a studio for the simplest use.

use super::crowd::GpuCrowd;
use super::model::GpuModel;
use super::options::RendererOptions;
use super::readback;
use super::stats::FrameStats;
use super::studio::{Picture, Studio};
use crate::Scene;
use crate::{Crowd, Model, Result, Warning};
use glam::Vec3;

/// Draws crowds of one [`Model`], one at a time. It is a [`GpuModel`], a [`GpuCrowd`] and a [`Studio`].
pub struct Renderer {
    pub(super) crowd: GpuCrowd,
    studio: Studio,
}

impl Renderer {
    /// Puts a model on a device, which needs no more than wgpu's default limits.
    pub fn new(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        model: &Model,
        options: &RendererOptions,
    ) -> Result<Self> {
        let crowd = GpuCrowd::new(&GpuModel::new(device, queue, model, options)?)?;
        Ok(Self { crowd, studio: Studio::new(device, queue)? })
    }

    /// Returns warnings about textures that could not be decoded, or were scaled down.
    pub fn warnings(&self) -> &[Warning] {
        self.crowd.model().warnings()
    }

    /// Records a frame that fills `target`, as [`Studio::render`] does.
    pub fn render(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::TextureView,
        crowd: &Crowd,
        scene: &Scene,
    ) -> Result<FrameStats> {
        self.studio.render(encoder, target, &mut [(&mut self.crowd, crowd)], scene)
    }

    /// Draws a frame with no window, and waits for it.
    pub fn picture(&mut self, crowd: &Crowd, scene: &Scene, size: [u32; 2]) -> Result<Picture> {
        self.studio.picture(&mut [(&mut self.crowd, crowd)], scene, size)
    }

    /// Reads back every character's vertices, in world space and at full detail, from the shader code that draws them.
    ///
    /// The characters come one after another, in the order of [`Crowd::ids`], each with the same number of vertices.
    /// Vertices of parts that a character does not wear lie on its first worn vertex, and those of someone who
    /// is absent from a scene on their origin. It waits for the device.
    pub fn posed_vertices(&mut self, crowd: &Crowd, time: f32) -> Result<Vec<Vec3>> {
        readback::posed_vertices(&mut self.crowd, crowd, time)
    }
}
