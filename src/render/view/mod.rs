//! `View`: one camera's matrices, light and draws, for a render pass of the studio's or of a host program's.

mod back_to_front;
mod blend_batching;
mod draws;
mod environment;
mod light;
mod occlusion_phases;
mod prepare;
mod uniforms;

use super::crowd::GpuCrowd;
use super::cull::{CasterCuller, CullView, DepthPyramid, Frustum};
use super::device::{Buffer, Context, DepthDirection, Flag, Recorder, bindings, textures};
use super::model::{Attachments, HostShader, Shading};
use super::shadow::Cascade;
use crate::Lighting;
use crate::base::error::{invalid, require};
use crate::base::generation::Generation;
use crate::scene::Camera;
use crate::{Crowd, Environment, Result};
pub(super) use draws::{CrowdDrawState, CrowdPipelines, Draw, Draws};
pub(super) use environment::half_floats;
use environment::{EnvironmentSource, GpuEnvironment};
use glam::{Mat4, UVec2, Vec4};
pub use light::{Light, ShadowMap};
pub(super) use occlusion_phases::occlusion_phases;
pub use prepare::prepare;
pub(super) use prepare::{add_memory, prepare_with};
pub(super) use uniforms::{GpuViewUniforms, ray_from_pixel};
use wgpu::BindingResource::{Sampler, TextureView};

/// One way of looking at crowds: a camera, a mirror, a shadow cascade. It draws into a render pass of yours.
///
/// Set its fields, give it to [`prepare`] with the crowds, then [`draw`](Self::draw) its phases.
pub struct View {
    /// Your projection times your view matrix, with wgpu's depth from 0 to 1. It may be orthographic, or mirror.
    pub clip_from_world: Mat4,
    /// The viewport's size in pixels, which sets the levels of detail.
    pub size: [u32; 2],
    /// The sun and the ambient light.
    pub light: Light,
    /// The ambient light under [`Lighting::Environment`]. The sun is still that of `light`.
    pub environment: Option<Environment>,
    /// The sun's shadow map. Its texture must not be an attachment of the same pass.
    pub shadow: Option<ShadowMap>,
    /// A shader that draws the characters in place of ours.
    pub shader: Option<HostShader>,
    /// The error in pixels that a level of detail (LOD) may have; 0.5 by default. A view with no colour takes its LODs
    /// from the views with colour that are prepared with it, so that shadows fit what casts them.
    pub detail_tolerance: f32,
    /// Whether culling is on. Turn it off for a shader that moves vertices far.
    pub culling: bool,
    /// Whether `prepare` waits for pipelines to compile, as it does by default. Otherwise they compile on other
    /// threads, and a crowd is left out until its own are ready.
    pub waits_for_pipelines: bool,
    pub(super) attachments: Attachments,
    /// Only the studio's views have a camera, and so a known projection.
    pub(super) camera: Option<Camera>,
    pub(super) caster_culler: Option<CasterCuller>,
    /// The studio's shadow map may have cascades, as tiles.
    pub(super) cascades: Vec<Cascade>,
    /// A view that draws one cascade has the corner of its tile.
    pub(super) tile: Option<[u32; 2]>,
    /// This is a colour, and the fraction of it that each unit of distance adds.
    pub(super) haze: Vec4,
    /// This selects one of the debug views in `shade/debug_view.wgsl`.
    pub(super) debug_view: Option<Flag>,
    /// Whether the studio will occlusion-cull this view in phases, and so fills its lists only then.
    pub(super) culls_in_phases: bool,
    /// Whether the studio draws what it can into a G-buffer.
    pub(super) defers: bool,
    /// A view with no colour allows this many times the error of those with colour. A view with colour has that of its
    /// shadow map's views.
    pub(super) coarsening: f32,
    pub(super) draws: Draws,
    /// It was last prepared at this index among these views, for these generations of the crowds.
    prepared: Option<(usize, Vec<CullView>, Vec<Generation>)>,
    pyramid: DepthPyramid,
    context: Context,
    pub(super) uniform: Buffer,
    gpu_environment: GpuEnvironment,
    no_shadow: ShadowMap,
    /// The bind group is kept with the shadow map that it binds.
    bindings: Option<(wgpu::TextureView, DepthDirection, wgpu::BindGroup)>,
}

/// The render phase that [`View::draw`] draws.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Phase {
    /// Everything that casts a shadow, in a view that has no colour.
    Depth,
    /// All that writes depth, in a view that has colour.
    Opaque,
    /// The rest, sorted back to front. Draw it after everything opaque, including your own.
    Blended,
}

impl View {
    /// Creates a view for passes with these attachments. Set its matrix and size before preparing it.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, attachments: Attachments) -> Result<Self> {
        require!(attachments.depth.has_depth_aspect(), "{:?} is not a depth format", attachments.depth);
        let context = Context::new(device, queue);
        let no_depths = context.attachment("no shadow map", [1, 1], wgpu::TextureFormat::Depth32Float, 1)?;
        let uniform_bytes = size_of::<GpuViewUniforms>() as u64;
        Ok(Self {
            clip_from_world: Mat4::IDENTITY,
            size: [1, 1],
            light: Light::default(),
            environment: None,
            shadow: None,
            shader: None,
            detail_tolerance: 0.5,
            culling: true,
            waits_for_pipelines: true,
            attachments,
            camera: None,
            caster_culler: None,
            cascades: Vec::new(),
            tile: None,
            haze: Vec4::ZERO,
            debug_view: None,
            culls_in_phases: false,
            defers: false,
            coarsening: 1.0,
            draws: Draws::default(),
            prepared: None,
            pyramid: DepthPyramid::new(&context)?,
            uniform: Buffer::new(&context, "view", wgpu::BufferUsages::UNIFORM, uniform_bytes)?,
            gpu_environment: GpuEnvironment::new(&context, EnvironmentSource::Dark),
            no_shadow: ShadowMap::new(&no_depths, Mat4::IDENTITY, DepthDirection::Reversed),
            bindings: None,
            context,
        })
    }

    /// Draws what was last prepared for it. It sets the pipeline, bind groups 0 to 2, and the vertex and index
    /// buffers, and leaves the viewport and the scissor to you.
    pub fn draw(&self, pass: &mut wgpu::RenderPass, phase: Phase) -> Result<()> {
        let has_color = self.attachments.color.is_some();
        require!(
            has_color == (phase != Phase::Depth),
            "the phase {phase:?} is not for a view {} colour",
            if has_color { "with" } else { "without" }
        );
        self.last_prepared()?;
        self.set_on(pass);
        let draws: Vec<&Draw> = match phase {
            Phase::Blended => self.draws.blended().collect(),
            Phase::Depth | Phase::Opaque => self.draws.opaque().chain(self.draws.impostors()).collect(),
        };
        self.draws.record(pass, &draws);
        Ok(())
    }

    /// Leaves out of the next [`draw`](Self::draw) everyone who is wholly behind what `depths` holds.
    ///
    /// Call it after [`prepare`], with the same crowds, once your own walls and ground are in the depth texture. That must
    /// have the view's size and depth direction, and the usage `TEXTURE_BINDING`. On OpenGL, multisampled depths hide nobody.
    pub fn cull_occluded(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        crowds: &mut [(&mut GpuCrowd, &Crowd)],
        depths: &wgpu::Texture,
    ) -> Result<()> {
        let (index, CullView { frustum, culling, .. }) = self.last_prepared()?;
        let is_same = |(source, (gpu, _)): (&Option<CrowdDrawState>, &(&mut GpuCrowd, &Crowd))| {
            source.as_ref().is_none_or(|own| own.generation == gpu.generation)
        };
        require!(
            crowds.len() == self.draws.sources.len() && self.draws.sources.iter().zip(&*crowds).all(is_same),
            "the crowds must be those that the view was last prepared for, in the same order"
        );
        require!(depths.format().has_depth_aspect(), "{:?} is not a depth format", depths.format());
        let size = [depths.width(), depths.height()];
        require!(size == self.size, "the depths are {size:?} pixels, but the view is {:?}", self.size);
        require!(depths.depth_or_array_layers() == 1, "the depth texture must have one layer");
        if !culling || (self.context.is_opengl && depths.sample_count() > 1) {
            return Ok(());
        }
        require!(
            depths.usage().contains(wgpu::TextureUsages::TEXTURE_BINDING),
            "the depth texture lacks the usage TEXTURE_BINDING"
        );
        let depths = depths.create_view(&wgpu::TextureViewDescriptor {
            aspect: wgpu::TextureAspect::DepthOnly,
            ..Default::default()
        });
        let (recorder, waits) = (&mut Recorder::borrowed(&self.context, encoder), self.waits_for_pipelines);
        let Some(occluders) =
            self.pyramid.build(recorder, &depths, (&frustum, self.attachments.direction), waits)?
        else {
            return Ok(());
        };
        for ((gpu, _), _) in crowds.iter_mut().zip(&self.draws.sources).filter(|(_, source)| source.is_some())
        {
            let groups = gpu.groups_of(index);
            gpu.cull_occluded(recorder, &groups, occluders, waits)?;
            gpu.fill_lists(recorder, groups);
        }
        Ok(())
    }

    /// Returns its index among the views that it was last prepared with, and how it was culled then.
    pub(super) fn last_prepared(&self) -> Result<(usize, CullView)> {
        let is_current = self.draws.sources.iter().flatten().all(|source| source.token.strong_count() > 0);
        let prepared =
            self.prepared.as_ref().filter(|_| is_current).map(|(index, views, _)| (*index, views[*index]));
        prepared
            .ok_or_else(|| invalid!("the view must be among those that its crowds were last prepared for"))
    }

    pub(super) fn set_on(&self, pass: &mut wgpu::RenderPass) {
        pass.set_bind_group(0, self.bindings.as_ref().map(|(_, _, bindings)| bindings), &[]);
        if let Some([left, top]) = self.tile {
            pass.set_viewport(left as f32, top as f32, self.size[0] as f32, self.size[1] as f32, 0.0, 1.0);
        }
    }

    fn cull_view(&self) -> Result<CullView> {
        require!(self.detail_tolerance >= 0.0, "the detail tolerance must not be negative");
        let size = UVec2::from(self.size).as_vec2();
        let frustum = match (&self.camera, &self.caster_culler) {
            (Some(camera), _) => Frustum::of_camera(camera, size),
            (_, Some(_)) => Frustum::new(self.clip_from_world, size, self.attachments.direction),
            _ => Frustum::checked(self.clip_from_world, size, self.attachments.direction)?,
        };
        Ok(CullView {
            frustum,
            tolerance: self.detail_tolerance,
            culling: self.culling,
            coarsening: self.coarsening,
            has_color: self.attachments.color.is_some(),
            draws_impostors: self.shader.is_none() && self.debug_view.is_none(),
            caster_culler: self.caster_culler,
        })
    }

    fn shading(&self) -> Shading {
        match (&self.shader, self.debug_view) {
            (Some(shader), _) => Shading::Host(shader.clone()),
            (_, Some(flag)) => Shading::Inspect(flag),
            _ if self.attachments.color.is_none() => Shading::Depth,
            _ => Shading::Lit {
                lighting: self.light.lighting,
                shadows: self.shadow.is_some(),
                tone_mapping: self.light.tone_mapping,
                carries_position: self.camera.is_none(),
            },
        }
    }

    fn update_environment(&mut self) -> Result<()> {
        let source = match (self.light.lighting, &self.environment) {
            (Lighting::Studio, _) => EnvironmentSource::Studio,
            (Lighting::Environment, Some(given)) => EnvironmentSource::Given(given.clone()),
            (Lighting::Environment, None) => {
                return Err(invalid!("the lighting is Environment, but none was given"));
            }
            _ => return Ok(()),
        };
        if source != self.gpu_environment.source {
            self.gpu_environment = GpuEnvironment::new(&self.context, source);
            self.bindings = None;
        }
        Ok(())
    }

    /// Brings the uniform and the bind group up to date.
    fn upload(&mut self, frustum: &Frustum) -> Result<()> {
        self.light.check()?;
        self.update_environment()?;
        let shadow = self.shadow.as_ref().unwrap_or(&self.no_shadow);
        if self.camera.is_none() && self.shadow.is_some() {
            shadow.check()?;
        }
        let mut uniforms = GpuViewUniforms::new(frustum, &self.light, self.gpu_environment.irradiance);
        uniforms.set_shadow(shadow, &self.cascades);
        uniforms.haze = self.haze;
        if let Some(camera) = &self.camera {
            uniforms.set_rays(camera, UVec2::from(self.size).as_vec2(), self.detail_tolerance);
            uniforms.shadow_lift = (self.coarsening - 1.0) / 2.0 * uniforms.shadow_tolerance;
        }
        self.uniform.write(&self.context, 0, &[uniforms]);
        if self.bindings.as_ref().is_none_or(|old| (&old.0, old.1) != (&shadow.depths, shadow.direction)) {
            let comparer = textures::smooth_sampler(&self.context, Some(shadow.direction.nearer_or_equal()));
            let smooth = textures::smooth_sampler(&self.context, None);
            let resources = [
                ("view", self.uniform.whole()),
                ("shadow_map", TextureView(&shadow.depths)),
                ("shadow_comparer", Sampler(&comparer)),
                ("shadow_depths", TextureView(&shadow.depths)),
                ("environment_map", TextureView(&self.gpu_environment.reflections)),
                ("environment_sampler", Sampler(&smooth)),
            ];
            let bindings = bindings::VIEW.bind(&self.context, resources);
            self.bindings = Some((shadow.depths.clone(), shadow.direction, bindings));
        }
        Ok(())
    }

    pub(super) fn bytes(&self) -> u64 {
        textures::bytes_of(self.gpu_environment.reflections.texture())
    }
}
