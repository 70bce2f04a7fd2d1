//! The frame loop: rendering the viewport, and drawing it with the panels onto a surface.

mod dynamic_resolution;
mod frame_timer;
mod input_pacer;

use super::panels::Panels;
use super::state::Editor;
use super::theme;
use super::touch_scroll::TouchScroll;
use crate::base::generation::Generation;
use crate::render::{DEVICE_LOST, DebugView, begin_pass, device_error, poll, with_error_scopes};
use crate::{Gpu, Result, Scene, Studio};
use dynamic_resolution::DynamicResolution;
use frame_timer::FrameTimer;
use input_pacer::run_paced;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use web_time::{Duration, Instant};
use wgpu::CurrentSurfaceTexture as Acquired;

/// One frame is recorded while the device renders the one before. More would only add input latency.
const MAX_FRAMES_IN_FLIGHT: usize = 2;
/// How soon to poll the device again while it is rendering.
const DEVICE_POLL_INTERVAL: Duration = Duration::from_millis(4);
const DOUBLE_CLICK_SECONDS: f64 = 0.35;
const COMPILER_POLL_INTERVAL: Duration = Duration::from_millis(30);

/// Everything that the viewport's picture depends on.
#[derive(PartialEq)]
struct RenderInputs {
    crowds: Vec<Generation>,
    scene: Scene,
    size: [u32; 2],
    debug_view: Option<DebugView>,
    edited_group: usize,
    has_wireframe: bool,
    highlight: Option<crate::render::Highlight>,
}

/// The owner of the surface: a desktop window, or the canvas of a page.
pub(crate) trait SurfaceHost {
    /// The surface's size in pixels.
    fn size(&self) -> [u32; 2];

    fn new_surface(&self) -> Result<wgpu::Surface<'static>, wgpu::CreateSurfaceError>;

    fn take_input(&mut self) -> egui::RawInput;

    /// Carries out egui's requests, such as to change the cursor, and sets the title.
    fn handle_output(&mut self, output: egui::PlatformOutput, title: String);

    /// It is called just before a frame is presented.
    fn before_present(&self) {}
}

pub(crate) struct Screen {
    pub context: egui::Context,
    /// Without panels, the viewport fills the surface.
    pub has_panels: bool,
    touch: TouchScroll,
    surface: wgpu::Surface<'static>,
    configuration: wgpu::SurfaceConfiguration,
    gpu: Gpu,
    painter: egui_wgpu::Renderer,
    panels: Panels,
    picture: wgpu::TextureView,
    picture_id: egui::TextureId,
    /// The inputs of the last render, so that a change to a panel alone does not render the viewport again.
    rendered: Option<RenderInputs>,
    timer: FrameTimer,
    resolution: DynamicResolution,
    is_lost: Arc<AtomicBool>,
    /// Whether the surface has asked to be configured again.
    is_stale: bool,
    /// When the last frame began, if the clock was running.
    last_tick: Option<Instant>,
    last_frame: Instant,
}

impl Screen {
    pub fn new(gpu: Gpu, surface: wgpu::Surface<'static>, editor: &mut Editor) -> Result<Self> {
        let mut configuration =
            surface.get_default_config(&gpu.adapter, 0, 0).ok_or(crate::Error::NoAdapter)?;
        // egui blends in sRGB, and wants a target that leaves its bytes alone.
        configuration.format =
            egui_wgpu::preferred_framebuffer_format(&surface.get_capabilities(&gpu.adapter).formats)
                .map_err(device_error)?;
        configuration.present_mode = wgpu::PresentMode::AutoVsync;
        let is_lost = Arc::new(AtomicBool::new(false));
        let flag = Arc::clone(&is_lost);
        gpu.device.set_device_lost_callback(move |_, _| flag.store(true, Ordering::Relaxed));
        editor.models.upload(&gpu, Vec::new())?;
        let studio = editor.studio.insert(Studio::new(&gpu.device, &gpu.queue)?);
        studio.waits_for_pipelines = false;
        editor.app.gpu = Some(gpu.clone());

        let context = egui::Context::default();
        theme::apply(&context);
        let options = egui_wgpu::RendererOptions { dithering: false, ..Default::default() };
        let mut painter = egui_wgpu::Renderer::new(&gpu.device, configuration.format, options);
        let picture = gpu.offscreen([1, 1])?;
        let picture_id = painter.register_native_texture(&gpu.device, &picture, wgpu::FilterMode::Nearest);
        Ok(Self {
            context,
            has_panels: true,
            touch: TouchScroll::default(),
            surface,
            configuration,
            gpu,
            painter,
            panels: Panels::default(),
            picture,
            picture_id,
            rendered: None,
            timer: FrameTimer::new(),
            resolution: DynamicResolution::default(),
            is_lost,
            is_stale: true,
            last_tick: None,
            last_frame: Instant::now(),
        })
    }

    /// Draws and presents one frame. Returns how soon to draw again.
    pub fn draw(&mut self, host: &mut impl SurfaceHost, editor: &mut Editor) -> Result<Duration> {
        let device = self.gpu.device.clone();
        let draw = || {
            with_error_scopes(&device, || match self.acquire(host)? {
                Ok(texture) => self.draw_on(texture, host, editor),
                Err(retry_in) => Ok(retry_in),
            })
        };
        // wgpu and egui panic in several places on a device that has just been lost. Whatever the cause, the work
        // can still be rescued.
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(draw));
        if self.is_lost.load(Ordering::Relaxed) {
            return Err(device_error(DEVICE_LOST));
        }
        outcome.unwrap_or_else(|_| Err(device_error("drawing the window panicked")))
    }

    /// Collects the times of finished frames, and returns how soon to poll again.
    pub fn poll_device(&mut self, editor: &mut Editor, ask_to_draw: impl FnOnce()) -> Result<Duration> {
        if self.timer.in_flight() > 0 {
            poll(&self.gpu.device, wgpu::PollType::Poll)?;
        }
        if let Some((step, milliseconds)) = self.timer.take_latest() {
            self.resolution.adapt(step, milliseconds);
            editor.frame_ms = milliseconds;
            ask_to_draw();
        }
        Ok(if self.timer.in_flight() > 0 { DEVICE_POLL_INTERVAL } else { Duration::MAX })
    }

    /// The texture to draw on, or how long to wait for one.
    fn acquire(&mut self, host: &impl SurfaceHost) -> Result<Result<wgpu::SurfaceTexture, Duration>> {
        let longest = self.gpu.device.limits().max_texture_dimension_2d;
        let size = host.size().map(|side| side.min(longest));
        if size.contains(&0) {
            return Ok(Err(Duration::MAX));
        }
        if std::mem::take(&mut self.is_stale) || size != [self.configuration.width, self.configuration.height]
        {
            [self.configuration.width, self.configuration.height] = size;
            self.surface.configure(&self.gpu.device, &self.configuration);
        }
        match self.surface.get_current_texture() {
            Acquired::Success(texture) => return Ok(Ok(texture)),
            Acquired::Suboptimal(texture) => {
                self.is_stale = true;
                return Ok(Ok(texture));
            }
            Acquired::Lost => self.surface = host.new_surface().map_err(device_error)?,
            _ => {}
        }
        self.is_stale = true;
        Ok(Err(Duration::from_millis(50)))
    }

    fn draw_on(
        &mut self,
        texture: wgpu::SurfaceTexture,
        host: &mut impl SurfaceHost,
        editor: &mut Editor,
    ) -> Result<Duration> {
        let begun = Instant::now();
        let has_motion = editor.is_full_scene()
            || editor
                .shot
                .crowds
                .iter()
                .flat_map(|crowd| &crowd.playback_counts.players)
                .any(|&players| players > 0);
        let seconds = self.last_tick.map_or(0.0, |last| (begun - last).as_secs_f32().min(0.25));
        self.last_tick = editor.transport.advance(seconds, has_motion).then_some(begun);

        let context = self.context.clone();
        let mut input = host.take_input();
        let since_last = (begun - std::mem::replace(&mut self.last_frame, begun)).as_secs_f32().min(0.25);
        let is_uncovered =
            |at| context.layer_id_at(at).is_none_or(|layer| layer.order == egui::Order::Background);
        input.events =
            self.touch.filter(input.events, since_last, |at| self.panels.scrolls_at(at) && is_uncovered(at));
        // egui times a click by its frame.
        let double_click = DOUBLE_CLICK_SECONDS + f64::from(editor.frame_ms.min(1000.0) / 1000.0);
        context.options_mut(|options| options.input_options.max_double_click_delay = double_click);
        let show = if self.has_panels { Panels::show } else { Panels::show_picture_alone };
        let mut output = run_paced(&context, input, |ui| show(&mut self.panels, ui, editor, self.picture_id));
        host.handle_output(output.platform_output, format!("{} - Shapewright", editor.name()));

        let Gpu { device, queue, .. } = &self.gpu.clone();
        let mut encoder = device.create_command_encoder(&Default::default());
        let is_dragging = context.input(|input| {
            input.pointer.is_decidedly_dragging()
                && input.pointer.any_down()
                && input.pointer.delta() != egui::Vec2::ZERO
                || input.smooth_scroll_delta != egui::Vec2::ZERO
        });
        let low_resolution_lasts =
            self.resolution.track_drag(is_dragging, Instant::now()).unwrap_or(Duration::MAX);
        let picture_wants = self.update_picture(editor, begun)?.min(low_resolution_lasts);
        for (id, changes) in std::mem::take(&mut output.textures_delta.set) {
            changes.iter().for_each(|change| self.painter.update_texture(device, queue, id, change));
        }
        let shapes = context.tessellate(output.shapes, output.pixels_per_point);
        let screen = egui_wgpu::ScreenDescriptor {
            size_in_pixels: [texture.texture.width(), texture.texture.height()],
            pixels_per_point: output.pixels_per_point,
        };
        let uploads = self.painter.update_buffers(device, queue, &mut encoder, &shapes, &screen);
        let target = texture.texture.create_view(&Default::default());
        let pass = begin_pass(&mut encoder, "panels", Some(&target), None, [true; 2], None);
        self.painter.render(&mut pass.forget_lifetime(), &shapes, &screen);
        queue.submit(uploads.into_iter().chain([encoder.finish()]));
        std::mem::take(&mut output.textures_delta.free).iter().for_each(|id| self.painter.free_texture(id));
        host.before_present();
        queue.present(texture);

        let asked = output.viewport_output.values().map(|viewport| viewport.repaint_delay).min();
        // While the device is behind, the next frame that it finishes triggers a redraw.
        let is_behind = self.timer.in_flight() >= MAX_FRAMES_IN_FLIGHT;
        let plays_on = self.last_tick.is_some() && !is_behind && !editor.stats.is_compiling;
        Ok(if plays_on || self.touch.is_flung() {
            Duration::ZERO
        } else {
            asked.unwrap_or(Duration::MAX).min(picture_wants)
        })
    }

    /// Draws the picture if it has changed. Returns how soon to try again, if it could not be drawn yet.
    fn update_picture(&mut self, editor: &mut Editor, begun: Instant) -> Result<Duration> {
        let step = self.resolution.step();
        let wanted = RenderInputs {
            crowds: editor.shot.crowds.iter().map(|crowd| crowd.generation).collect(),
            scene: editor.drawn_scene(),
            size: editor
                .picture_size
                .map(|side| (side as f32 / DynamicResolution::divisor(step)).ceil() as u32),
            debug_view: editor.debug_view,
            edited_group: editor.models.edited,
            has_wireframe: editor.has_wireframe,
            highlight: editor.highlight.clone(),
        };
        if self.rendered.as_ref() == Some(&wanted) {
            editor.stats.is_compiling = false;
            return Ok(Duration::MAX);
        }
        if self.timer.in_flight() >= MAX_FRAMES_IN_FLIGHT {
            return Ok(Duration::MAX);
        }
        let fits = wanted.size == [self.picture.texture().width(), self.picture.texture().height()];
        let target = if fits { self.picture.clone() } else { self.gpu.offscreen(wanted.size)? };
        match editor.with_studio(|studio, crowds, scene| studio.submit(&target, crowds, scene)) {
            Some(Ok(stats)) if stats.is_compiling => {
                editor.stats.is_compiling = true;
                self.rendered = None;
                return Ok(COMPILER_POLL_INTERVAL);
            }
            Some(Ok(stats)) => editor.stats = stats,
            Some(Err(error)) => editor.app.problem = Some(error.to_string()),
            None => {}
        }
        if !fits {
            let filter = if step == 0 { wgpu::FilterMode::Nearest } else { wgpu::FilterMode::Linear };
            self.painter.update_egui_texture_from_wgpu_texture(
                &self.gpu.device,
                &target,
                filter,
                self.picture_id,
            );
            self.picture = target;
        }
        self.timer.time(&self.gpu.queue, step, begun);
        self.rendered = Some(wanted);
        Ok(Duration::MAX)
    }
}
