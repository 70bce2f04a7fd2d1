//! Everything that touches wgpu. `docs/architecture.md` follows a frame through it.

mod buffers;
mod cache;
mod deformer;
mod draws;
mod frame;
mod gpu;
mod inspection;
mod jobs;
mod kernels;
#[cfg(test)]
mod layouts;
mod lights;
mod passes;
mod pipelines;
mod plan;
mod readback;
mod residents;
mod rig;
mod rows;
mod scene;
mod shaders;
mod studio;
mod submeshes;
mod targets;
mod textures;
mod variants;

use crate::crowd::{Selection, ShadowVolume, View};
use crate::error::require;
use crate::prepare::{Geometry, Prepared};
use crate::stamp::Stamp;
use crate::{Crowd, Model, Result, Warning};
use buffers::Buffer;
use deformer::Deformer;
use draws::Draws;
use frame::GpuFrame;
use glam::{UVec2, Vec2};
pub use gpu::Gpu;
#[cfg(feature = "cli")]
pub(crate) use gpu::{device_error, guarded, wait};
pub(crate) use inspection::Inspection;
use lights::Lights;
use pipelines::Pipelines;
pub use readback::Picture;
pub use scene::{Background, Lighting, Scene};
use submeshes::Submeshes;
use targets::Targets;
#[cfg(feature = "cli")]
pub(crate) use targets::begin_pass;

/// Draws crowds of one [`Model`].
pub struct Renderer {
    context: Context,
    submeshes: Submeshes,
    deformer: Deformer,
    pipelines: Pipelines,
    frame: Buffer,
    frame_bindings: wgpu::BindGroup,
    lights: Option<Lights>,
    targets: Option<Targets>,
    /// What the deformer's plan and these draws were made for.
    planned: Option<(Stamp, View)>,
    rounds: Vec<Draws>,
    shadow: Option<ShadowVolume>,
    warnings: Vec<Warning>,
}

/// What is fixed when a [`Renderer`] is made.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RendererOptions {
    /// Whether to make simpler levels of detail for distant characters. On by default.
    pub detail_levels: bool,
    /// The most memory for shapes that are kept between frames; 96 MiB by default. Shapes that do not fit
    /// are computed again in every frame.
    pub cache_bytes: u64,
    /// The size of each buffer that batches reuse; 32 MiB by default. Less means more batches.
    pub scratch_bytes: u64,
}

impl Default for RendererOptions {
    fn default() -> Self {
        Self { detail_levels: true, cache_bytes: 96 << 20, scratch_bytes: 32 << 20 }
    }
}

/// What one frame took.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FrameStats {
    /// Characters drawn in the view.
    pub visible: usize,
    /// Triangles drawn in the view.
    pub triangles: u64,
    /// Draw calls for characters, shadows included.
    pub draws: usize,
    /// Shapes that were computed.
    pub shaped: usize,
    /// How many batches the characters were posed in.
    pub batches: usize,
    /// Bytes uploaded about characters and their shapes.
    pub uploaded_bytes: u64,
    /// Vertex and index buffers that hold the model: a pair for each material.
    pub mesh_buffers: usize,
    /// The size of all the renderer's buffers and textures.
    pub gpu_bytes: u64,
}

#[derive(Clone)]
struct Context {
    device: wgpu::Device,
    queue: wgpu::Queue,
    limits: wgpu::Limits,
    /// Whether shaders can read a multisampled texture. wgpu's OpenGL back end accepts one, but draws nothing.
    reads_samples: bool,
}

impl Context {
    fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        let reads_samples = device.adapter_info().backend != wgpu::Backend::Gl;
        Self { device: device.clone(), queue: queue.clone(), limits: device.limits(), reads_samples }
    }
}

impl Renderer {
    /// Puts a model on a device, which needs no more than wgpu's default limits.
    pub fn new(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        model: &Model,
        options: &RendererOptions,
    ) -> Result<Self> {
        Self::with_geometry(device, queue, model, Geometry::new(model), options)
    }

    pub(crate) fn with_geometry(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        model: &Model,
        geometry: Geometry,
        options: &RendererOptions,
    ) -> Result<Self> {
        let context = Context::new(device, queue);
        let prepared = Prepared::new(model, geometry, options.detail_levels)?;
        gpu::guarded(device, || {
            let mut warnings = Vec::new();
            let deformer = Deformer::new(&context, model, &prepared, options)?;
            let submeshes = Submeshes::new(&context, model, prepared.submeshes, &mut warnings)?;
            let pipelines = Pipelines::new(&context);
            let frame =
                Buffer::new(&context, "frame", wgpu::BufferUsages::UNIFORM, size_of::<GpuFrame>() as u64)?;
            let frame_bindings = bind_frame(&context, &pipelines, &frame, &deformer);
            let (lights, targets, planned, rounds, shadow) = Default::default();
            Ok(Self {
                context,
                submeshes,
                deformer,
                pipelines,
                frame,
                frame_bindings,
                lights,
                targets,
                planned,
                rounds,
                shadow,
                warnings,
            })
        })
    }

    /// The textures that could not be decoded, or were scaled down.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// Records a frame that fills `target`, a view of a whole single-sampled texture in its own format.
    ///
    /// A floating-point target gets linear light, and any other gets sRGB. Submit the encoder before this
    /// renderer draws again: it counts on that work having run.
    pub fn render(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::TextureView,
        crowd: &Crowd,
        scene: &Scene,
    ) -> Result<FrameStats> {
        let size = UVec2::new(target.texture().width(), target.texture().height());
        require!(
            target.texture().sample_count() == 1,
            "the target must not be multisampled; the renderer does its own MSAA"
        );
        let targets = match self.targets.take().filter(|targets| targets.fits(size.into(), scene.msaa)) {
            Some(targets) => targets,
            None => Targets::new(
                &self.context,
                size.into(),
                scene.msaa,
                &self.pipelines.finish_layouts,
                self.frame.whole(),
            )?,
        };
        let has_studio = scene.lighting == Lighting::Studio;
        let lights = match self
            .lights
            .take()
            .filter(|lights| lights.has_shadows >= scene.shadows && lights.has_studio >= has_studio)
        {
            Some(lights) => lights,
            None => Lights::new(&self.context, &self.pipelines.lights_layout, scene.shadows, has_studio)?,
        };
        let mut stats = FrameStats { mesh_buffers: 2 * self.submeshes.all.len(), ..FrameStats::default() };
        self.prepare(encoder, crowd, scene, size.as_vec2(), &mut stats)?;
        let frame = GpuFrame::new(scene, size.as_vec2(), crowd.world_from_model, self.shadow);
        self.frame.write(&self.context, 0, &[GpuFrame { irradiance: lights.studio.irradiance, ..frame }]);

        let rounds = std::mem::take(&mut self.rounds);
        let (shadows, mirrored) = (self.shadow.is_some(), crowd.world_from_model.matrix3.determinant() < 0.0);
        let stage =
            passes::Stage { scene, rounds: &rounds, targets: &targets, lights: &lights, shadows, mirrored };
        if shadows {
            self.cast_shadows(encoder, &stage, &mut stats);
        }
        if stage.has_ground() {
            self.shade_ground(encoder, &stage);
        }
        self.draw_characters(encoder, &stage, &mut stats);
        self.finish(encoder, &stage, target);

        let seen = self.deformer.plan.runs.iter().filter(|run| run.role.is_seen());

        stats.visible = seen.map(|run| run.members.len()).sum();
        stats.batches = rounds.len();
        stats.gpu_bytes = self.submeshes.bytes + self.deformer.bytes() + lights.bytes() + targets.bytes();
        (self.rounds, self.targets, self.lights) = (rounds, Some(targets), Some(lights));
        Ok(stats)
    }

    /// Selects and plans, unless the last plan still holds.
    fn prepare(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        crowd: &Crowd,
        scene: &Scene,
        size: Vec2,
        stats: &mut FrameStats,
    ) -> Result<()> {
        scene.check()?;
        require!(
            crowd.rig_stamp == self.deformer.rig.stamp,
            "the crowd was made for another model than the renderer"
        );
        let view = View {
            camera: scene.camera,
            size,
            to_light: scene.shadows.then(|| scene.key_direction()),
            ground: scene.ground,
            tolerance: scene.detail_tolerance,
            culling: scene.culling,
            far_to_near: self.submeshes.all.iter().any(|submesh| submesh.is_blended()),
        };
        if self.planned != Some((crowd.stamp, view)) {
            self.planned = None;
            let errors: Vec<f32> = self.deformer.rig.levels.iter().map(|level| level.error).collect();
            let selection = Selection::new(crowd, &view, &errors);
            self.deformer.replan(&self.context, encoder, crowd, &selection.choices, stats)?;
            self.frame_bindings = bind_frame(&self.context, &self.pipelines, &self.frame, &self.deformer);
            self.rounds =
                Draws::for_each_round(&self.deformer.plan, &self.submeshes.all, crowd, scene.camera.eye);
            (self.shadow, self.planned) = (selection.shadow, Some((crowd.stamp, view)));
        }
        self.deformer.set_clock(&self.context, scene.time);
        Ok(())
    }
}

fn bind_frame(
    context: &Context,
    pipelines: &Pipelines,
    frame: &Buffer,
    deformer: &Deformer,
) -> wgpu::BindGroup {
    context.bind("frame", &pipelines.frame_layout, [frame.whole()].into_iter().chain(deformer.results()))
}
