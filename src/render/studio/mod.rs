//! `Studio`, the built-in renderer: lights, the shadow pass, render targets and the resolve around the crowds.

mod backdrop;
mod label_pass;
mod lighting;
mod passes;
mod picture;
mod targets;

use super::crowd::{Batching, GpuCrowd};
use super::cull::{DepthPyramid, Frustum};
use super::device::{Context, DepthDirection, Flag, PassTimer, Recorder, textures, with_error_scopes};
use super::model::Attachments;
use super::shadow::{CASCADES, Casters, SHADOW_MAP_SIDE, ShadowVolume, cascaded};
use super::stats::FrameStats;
use super::view::{ShadowMap, View, add_memory, prepare_with};
use crate::base::error::{invalid, require};
use crate::base::generation::Generation;
use crate::scene::Camera;
use crate::{Background, Scene};
use crate::{Crowd, Environment, Error, Result};
#[cfg(test)]
pub(super) use backdrop::GpuBackdrop;
use backdrop::{Backdrop, GroundShading};
use glam::{UVec2, Vec3};
#[cfg(test)]
pub(super) use label_pass::GpuLabels;
use label_pass::LabelPass;
use passes::Passes;
pub use picture::Picture;
use targets::{DEPTH_FORMAT, LIGHT_FORMAT, Targets, samples};

/// A crowd of this many has enough small triangles to gain by deferred lighting and by coarser shadow casters.
const MIN_CROWD: usize = 32;
/// Its casters may have this many times the error of what is seen, which leaves about a third of their triangles.
const SHADOW_COARSENING: f32 = 3.0;

/// Makes whole pictures of any number of crowds, which share their depth, shadows and order of blending.
///
/// It is for a program with no renderer of its own. One that has uses a [`View`] in its own passes.
pub struct Studio {
    /// Whether a frame waits for pipelines to compile, as it does by default. Otherwise they compile on other
    /// threads, and until they are ready the target is left as it was and the frame
    /// [`is_compiling`](FrameStats::is_compiling).
    pub waits_for_pipelines: bool,
    /// What a scene gets when its lighting or its background is `Environment`.
    pub environment: Option<Environment>,
    /// This flag of `shade/debug_view.wgsl` draws the characters in false colours.
    pub(super) debug_view: Option<Flag>,
    /// This flag of `shade/debug_view.wgsl` draws over the picture.
    pub(super) overlay: Option<Flag>,
    context: Context,
    eye: View,
    overlay_view: View,
    /// Each cascade has a view. A shadow map without cascades uses the first.
    suns: Vec<View>,
    backdrop: Backdrop,
    /// These three are made when a scene first needs them.
    label_pass: Option<LabelPass>,
    targets: Option<Targets>,
    shadow_map: Option<wgpu::TextureView>,
    fitted: Option<(ShadowFitKey, Option<ShadowVolume>)>,
    pyramid: DepthPyramid,
    timer: Option<PassTimer>,
}

/// This is everything that the shadow map's fit depends on.
#[derive(PartialEq)]
struct ShadowFitKey {
    crowds: Vec<Generation>,
    camera: Camera,
    size: UVec2,
    to_light: Vec3,
    ground: Option<f32>,
    is_wide: bool,
}

impl Studio {
    /// Creates a studio on a device, which needs no more than wgpu's default limits.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Self> {
        let context = Context::new(device, queue);
        let lit = Attachments::new(LIGHT_FORMAT, DEPTH_FORMAT, DepthDirection::Reversed);
        Ok(Self {
            waits_for_pipelines: true,
            environment: None,
            debug_view: None,
            overlay: None,
            eye: View::new(device, queue, lit)?,
            overlay_view: View::new(device, queue, lit)?,
            suns: (0..CASCADES)
                .map(|_| View::new(device, queue, Attachments { color: None, ..lit }))
                .collect::<Result<_>>()?,
            backdrop: Backdrop::new(&context)?,
            label_pass: None,
            targets: None,
            shadow_map: None,
            fitted: None,
            pyramid: DepthPyramid::new(&context)?,
            timer: None,
            context,
        })
    }

    /// Records a frame that fills `target`, a view of a whole single-sampled texture in its own format.
    ///
    /// A floating-point target gets linear light, and any other gets sRGB. Submit the encoder before this
    /// studio or these crowds draw again: they count on that work having run.
    pub fn render(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::TextureView,
        crowds: &mut [(&mut GpuCrowd, &Crowd)],
        scene: &Scene,
    ) -> Result<FrameStats> {
        let context = self.context.clone();
        let recorder = &mut Recorder::borrowed(&context, encoder);
        self.record(recorder, target, crowds, scene, self.waits_for_pipelines)
    }

    /// Draws a frame as [`render`](Self::render) does, and submits it. A huge frame is submitted in several parts, so
    /// that the system does not take the device to have hung. It does not wait for the device.
    pub fn submit(
        &mut self,
        target: &wgpu::TextureView,
        crowds: &mut [(&mut GpuCrowd, &Crowd)],
        scene: &Scene,
    ) -> Result<FrameStats> {
        self.submit_with(target, crowds, scene, self.waits_for_pipelines, |_| {})
    }

    /// Draws a frame with no window, and waits for it.
    pub fn picture(
        &mut self,
        crowds: &mut [(&mut GpuCrowd, &Crowd)],
        scene: &Scene,
        [width, height]: [u32; 2],
    ) -> Result<Picture> {
        let context = self.context.clone();
        with_error_scopes(&context.device, || {
            let target = context.offscreen([width, height])?;
            let mut stats = self.submit_with(&target, crowds, scene, true, |_| {})?;
            (stats.visible, stats.drawn, stats.triangles) = (0, 0, 0);
            for (index, (gpu, _)) in crowds.iter().enumerate() {
                let counts = gpu.counts(0)?;
                stats.visible += counts.drawn + counts.occluded;
                stats.drawn += counts.drawn;
                for draw in self.eye.draws.all().filter(|draw| draw.crowd == index) {
                    let instances = draw
                        .arguments
                        .map_or(draw.instances.len() as u32, |word| counts.arguments[word as usize + 1]);
                    stats.triangles += draw.triangles_each() * u64::from(instances);
                }
            }
            Ok(Picture { width, height, rgba: context.download(target.texture())?, stats })
        })
    }

    /// Draws the labels of the last `picture`, whose crowds these must be, and returns their texels. The first crowds are
    /// people, and `next` has those as they are in the next frame, with its scene.
    pub(super) fn label_texels(
        &mut self,
        crowds: &mut [(&mut GpuCrowd, &Crowd)],
        next: (&[Crowd], &Scene),
    ) -> Result<Vec<u8>> {
        let context = self.context.clone();
        let texels = with_error_scopes(&context.device, || {
            let pass = match self.label_pass.take() {
                Some(pass) if pass.fits(self.eye.size) => pass,
                _ => LabelPass::new(&context, self.eye.size)?,
            };
            let mut encoder = context.device.create_command_encoder(&Default::default());
            let mut recorder = Recorder::submitting(&context, &mut encoder);
            let texture = self.label_pass.insert(pass).draw(&mut recorder, &mut self.eye, crowds, next)?;
            recorder.submit();
            context.download(texture)
        });
        texels.inspect_err(|_| crowds.iter_mut().for_each(|(gpu, _)| gpu.invalidate()))
    }

    /// Draws as `picture` does, but returns a future, and its statistics are the estimates that `render` gives.
    #[cfg(feature = "editor")]
    pub(crate) fn picture_async(
        &mut self,
        crowds: &mut [(&mut GpuCrowd, &Crowd)],
        scene: &Scene,
        [width, height]: [u32; 2],
    ) -> Result<impl Future<Output = Result<Picture>> + Send + use<>> {
        let context = self.context.clone();
        let target = with_error_scopes(&context.device, || context.offscreen([width, height]))?;
        let stats =
            with_error_scopes(&context.device, || self.submit_with(&target, crowds, scene, true, |_| {}))?;
        Ok(async move { Ok(Picture { width, height, rgba: context.texels(target.texture()).await?, stats }) })
    }

    fn submit_with(
        &mut self,
        target: &wgpu::TextureView,
        crowds: &mut [(&mut GpuCrowd, &Crowd)],
        scene: &Scene,
        waits: bool,
        adjust: impl FnOnce(&mut Recorder),
    ) -> Result<FrameStats> {
        let context = self.context.clone();
        let mut encoder = context.device.create_command_encoder(&Default::default());
        let mut timer = self.timer.take();
        let mut recorder = Recorder::submitting(&context, &mut encoder);
        recorder.timer = timer.as_mut();
        adjust(&mut recorder);
        let stats = self.record(&mut recorder, target, crowds, scene, waits).inspect(|_| recorder.submit());
        let submissions = recorder.submissions;
        self.timer = timer;
        Ok(FrameStats { submissions, ..stats? })
    }

    /// Returns the times of what was submitted since the last call. The first call starts the timing.
    #[cfg(feature = "cli")]
    pub(crate) fn take_times(&mut self) -> Result<super::FrameTimes> {
        self.timer.get_or_insert_with(|| PassTimer::new(&self.context)).take(&self.context)
    }

    fn record(
        &mut self,
        recorder: &mut Recorder,
        target: &wgpu::TextureView,
        crowds: &mut [(&mut GpuCrowd, &Crowd)],
        scene: &Scene,
        waits: bool,
    ) -> Result<FrameStats> {
        self.record_passes(recorder, target, crowds, scene, waits).map_err(|error| {
            // What was recorded before an error may never run.
            crowds.iter_mut().for_each(|(gpu, _)| gpu.invalidate());
            // A crowd may have taken the memory that the targets need.
            match (crowds.iter().max_by_key(|(gpu, _)| gpu.bytes()), &error) {
                (Some((gpu, crowd)), &Error::DeviceMemory { needed, .. }) if gpu.bytes() > needed => {
                    gpu.in_people(error, crowd)
                }
                _ => error,
            }
        })
    }

    fn record_passes(
        &mut self,
        recorder: &mut Recorder,
        target: &wgpu::TextureView,
        crowds: &mut [(&mut GpuCrowd, &Crowd)],
        scene: &Scene,
        waits: bool,
    ) -> Result<FrameStats> {
        require!(
            target.texture().sample_count() == 1,
            "the target must not be multisampled; the renderer does its own MSAA"
        );
        scene.check()?;
        let size = UVec2::new(target.texture().width(), target.texture().height());
        self.set_up_views(crowds, scene, size, waits)?;
        let targets = match self.targets.take() {
            Some(targets) if targets.fits(size.into(), scene.msaa) => targets,
            _ => Targets::new(&self.context, size.into(), scene.msaa)?,
        };
        let targets = self.targets.insert(targets);
        if self.eye.defers {
            targets.add_gbuffer(&self.context)?;
        }
        let (targets, deferred) = (&*targets, targets.deferred.as_ref().filter(|_| self.eye.defers));
        let shadow_map = self.eye.shadow.as_ref().map(|shadow| shadow.depths.clone());
        let ground_shading = match scene.ground {
            _ if shadow_map.is_none() => GroundShading::Nothing,
            Some(ground) if ground < scene.camera.eye.y => GroundShading::ShadowCatcher,
            None if scene.is_wide => GroundShading::Contact,
            _ => GroundShading::Nothing,
        };
        let suns = if shadow_map.is_some() { self.eye.cascades.len().max(1) } else { 0 };
        let draws_lines = self.context.device.features().contains(wgpu::Features::POLYGON_MODE_LINE);
        let has_overlay = self.overlay.is_some_and(|overlay| overlay != Flag::WIREFRAME || draws_lines);
        let format = target.texture().format();
        let pipelines = self.backdrop.pipelines(
            &self.context,
            (scene, &self.eye),
            targets,
            format,
            ground_shading,
            waits,
        )?;
        let caster_radius = self.eye.shadow.as_ref().map_or(1.0, |shadow| shadow.caster_radius);
        self.backdrop.upload(&self.context, scene, target.texture(), caster_radius);
        if scene.background == Background::Environment {
            let missing = || invalid!("the background is Environment, but none was given");
            self.backdrop.show(&self.context, self.environment.as_ref().ok_or_else(missing)?);
        }

        let mut views = vec![&mut self.eye];
        views.extend(&mut self.suns[..suns]);
        if has_overlay {
            views.push(&mut self.overlay_view);
        }
        let mut stats = prepare_with(recorder, crowds, &mut views, scene.time, Batching::InBatches)?;
        add_memory(crowds, &mut stats);
        stats.gpu_bytes += self.eye.bytes()
            + targets.bytes()
            + self.shadow_map.as_ref().map_or(0, |map| textures::bytes_of(map.texture()));
        let (Some(pipelines), false) = (pipelines, stats.is_compiling) else {
            return Ok(FrameStats { is_compiling: true, ..stats });
        };

        let mut passes = Passes { recorder, crowds, stats: &mut stats };
        if let Some(shadow_map) = &shadow_map {
            for (index, sun) in self.suns[..suns].iter().enumerate() {
                passes.characters(sun, (None, shadow_map), index == 0)?;
            }
        }
        if let (Some(ground), GroundShading::ShadowCatcher) = (&pipelines.ground, ground_shading) {
            passes.screen("ground", &targets.ground, ground, |pass| {
                self.eye.set_on(pass);
                pass.set_bind_group(1, &self.backdrop.bindings, &[]);
            });
        }
        let lit = (Some(&targets.light), &targets.depth);
        passes.main_view(&self.eye, &mut self.pyramid, lit, deferred.map(|own| &own.0))?;
        if let (Some(contact), GroundShading::Contact, Some((_, depths))) =
            (&pipelines.ground, ground_shading, &targets.contact)
        {
            passes.screen("ground", &targets.ground, contact, |pass| {
                pass.set_bind_group(0, depths, &[]);
                pass.set_bind_group(1, &self.backdrop.bindings, &[]);
            });
        }
        if has_overlay {
            passes.characters(&self.overlay_view, lit, false)?;
        }
        targets.resolve(passes.recorder.encoder);
        passes.screen("resolve", target, &pipelines.resolve, |pass| {
            self.eye.set_on(pass);
            pass.set_bind_group(1, &self.backdrop.bindings, &[]);
            pass.set_bind_group(2, deferred.map_or(&targets.bindings, |own| &own.1), &[]);
        });
        Ok(stats)
    }

    fn set_up_views(
        &mut self,
        crowds: &mut [(&mut GpuCrowd, &Crowd)],
        scene: &Scene,
        size: UVec2,
        waits: bool,
    ) -> Result<()> {
        for view in [&mut self.eye, &mut self.overlay_view] {
            view.camera = Some(scene.camera);
            view.size = size.into();
            view.attachments.samples = samples(scene.msaa);
        }
        for view in [&mut self.eye, &mut self.overlay_view].into_iter().chain(&mut self.suns) {
            view.detail_tolerance = scene.detail_tolerance;
            view.culling = scene.culling;
            view.waits_for_pipelines = waits;
        }
        self.eye.light = scene.light(self.environment.as_ref());
        self.eye.haze = scene.haze(self.environment.as_ref());
        self.eye.environment.clone_from(&self.environment);
        self.eye.culls_in_phases = true;
        self.eye.debug_view = self.debug_view;
        let largest =
            crowds.iter().max_by_key(|(_, crowd)| crowd.len()).filter(|(_, crowd)| crowd.len() >= MIN_CROWD);
        self.eye.coarsening = if largest.is_some() { SHADOW_COARSENING } else { 1.0 };
        self.eye.defers = scene.msaa
            && !self.context.is_opengl
            && self.debug_view.is_none()
            && largest.is_some_and(|(gpu, _)| gpu.model.shared.is_mostly_deferrable());
        self.overlay_view.debug_view = self.overlay;
        self.eye.shadow = None;
        let volume = if scene.shadows { self.shadow_volume(crowds, scene, size) } else { None };
        let Some(ShadowVolume { clip_from_world, caster_radius, culler, cascades }) = volume else {
            return Ok(());
        };
        let tiles = if cascades.is_empty() { 1 } else { 2 };
        let side = (tiles * SHADOW_MAP_SIDE).min(self.context.limits.max_texture_dimension_2d);
        let depths = match self.shadow_map.take() {
            Some(map) if map.texture().width() == side => map,
            _ => self.context.attachment("shadow map", [side; 2], DEPTH_FORMAT, 1)?,
        };
        let depths = &*self.shadow_map.insert(depths);
        for (index, sun) in (0u32..).zip(&mut self.suns) {
            let cascade = cascades.get(index as usize);
            sun.size = [side / tiles; 2];
            sun.coarsening = self.eye.coarsening;
            sun.tile = cascade.map(|_| [index % 2, index / 2].map(|tile| tile * side / 2));
            sun.clip_from_world =
                cascade.map_or(clip_from_world, |cascade| cascade.tile_from_clip() * clip_from_world);
            sun.caster_culler =
                Some(cascade.map_or(culler, |cascade| culler.between(cascade.nearest, cascade.farthest)));
        }
        self.eye.cascades = cascades;
        self.eye.shadow = Some(ShadowMap {
            caster_radius,
            ..ShadowMap::new(depths, clip_from_world, DepthDirection::Reversed)
        });
        Ok(())
    }

    /// The volume is kept until something moves.
    fn shadow_volume(
        &mut self,
        crowds: &mut [(&mut GpuCrowd, &Crowd)],
        scene: &Scene,
        size: UVec2,
    ) -> Option<ShadowVolume> {
        crowds.iter_mut().for_each(|(gpu, crowd)| gpu.hierarchy.update(crowd));
        let key = ShadowFitKey {
            crowds: crowds.iter().map(|(gpu, _)| gpu.hierarchy.generation).collect(),
            camera: scene.camera,
            size,
            to_light: self.eye.light.to_sun,
            ground: scene.ground,
            is_wide: scene.is_wide,
        };
        if self.fitted.as_ref().is_none_or(|(known, _)| *known != key) {
            let frustum = Frustum::of_camera(&scene.camera, size.as_vec2());
            let crowds = Vec::from_iter(crowds.iter().map(|(gpu, crowd)| Casters {
                hierarchy: &gpu.hierarchy,
                rest_radius: crowd.bounds.rest_radius,
            }));
            let volume = if scene.is_wide {
                cascaded(&crowds, &scene.camera, size.as_vec2(), key.to_light, scene.ground)
            } else {
                ShadowVolume::fitted(&crowds, scene.camera.eye, frustum, key.to_light, scene.ground)
            };
            self.fitted = Some((key, volume));
        }
        self.fitted.as_ref()?.1.clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Gpu, GpuModel, Model};

    #[test]
    fn a_frame_cut_into_many_submissions_gives_the_same_picture() {
        let gpu = Gpu::new().unwrap();
        let model = Model::figure().unwrap();
        let crowd = Crowd::varied(&model, &Default::default(), 6, &Default::default()).unwrap();
        let on_device = GpuModel::new(&gpu.device, &gpu.queue, &model, &Default::default()).unwrap();
        let crowds = &mut [(&mut GpuCrowd::new(&on_device).unwrap(), &crowd)];
        let mut studio = Studio::new(&gpu.device, &gpu.queue).unwrap();
        for msaa in [false, true] {
            let scene = Scene { shadows: false, msaa, detail_tolerance: 0.0, ..Scene::default() };
            let whole = studio.picture(crowds, &scene, [160, 150]).unwrap();
            let target = studio.context.offscreen([160, 150]).unwrap();
            let stats = studio
                .submit_with(&target, crowds, &scene, true, |recorder| recorder.budget = 10_000)
                .unwrap();
            assert!(whole.stats.submissions == 1 && stats.submissions > 10, "{stats:?}");
            assert!(studio.context.download(target.texture()).unwrap() == whole.rgba, "with MSAA: {msaa}");
        }
    }
}
