//! The window's surface, and drawing one frame of panels and picture onto it.

use super::panels::Panels;
use super::{Editor, theme};
use crate::render::{begin_pass, device_error, guarded, wait};
use crate::stamp::Stamp;
use crate::{Gpu, Result, Scene};
use std::sync::Arc;
use std::time::{Duration, Instant};
use wgpu::CurrentSurfaceTexture as Acquired;
use winit::window::Window;

pub(super) struct Screen {
    pub window: Arc<Window>,
    pub input: egui_winit::State,
    instance: wgpu::Instance,
    surface: wgpu::Surface<'static>,
    /// Its size is zero until the surface is configured.
    configuration: wgpu::SurfaceConfiguration,
    gpu: Gpu,
    painter: egui_wgpu::Renderer,
    panels: Panels,
    picture: wgpu::TextureView,
    picture_id: egui::TextureId,
    /// What the picture shows, so that it is not drawn again for a change to a panel alone.
    pictured: Option<(Stamp, Scene)>,
    title: String,
    /// When the last frame began, if the clock was running.
    last_tick: Option<Instant>,
}

impl Screen {
    pub fn new(
        instance: wgpu::Instance,
        window: Arc<Window>,
        editor: &mut Editor,
        adapter: Option<&str>,
    ) -> Result<Self> {
        let surface = instance.create_surface(Arc::clone(&window)).map_err(|_| crate::Error::NoAdapter)?;
        let gpu = Gpu::for_surface(&instance, Some(&surface), adapter)?;
        let mut configuration =
            surface.get_default_config(&gpu.adapter, 0, 0).ok_or(crate::Error::NoAdapter)?;
        // egui blends in sRGB, and wants a target that leaves its bytes alone.
        configuration.format =
            egui_wgpu::preferred_framebuffer_format(&surface.get_capabilities(&gpu.adapter).formats)
                .map_err(device_error)?;
        configuration.present_mode = wgpu::PresentMode::AutoVsync;
        editor.stage.upload(&gpu)?;
        editor.desk.gpu = Some(gpu.clone());
        let waker = Arc::downgrade(&window);
        editor.desk.start(move || waker.upgrade().iter().for_each(|window| window.request_redraw()));

        let context = egui::Context::default();
        theme::apply(&context);
        let (scale, longest) =
            (window.scale_factor() as f32, gpu.device.limits().max_texture_dimension_2d as usize);
        let input = egui_winit::State::new(
            context,
            egui::ViewportId::ROOT,
            &window,
            Some(scale),
            None,
            Some(longest),
        );
        let mut painter = egui_wgpu::Renderer::new(
            &gpu.device,
            configuration.format,
            egui_wgpu::RendererOptions { dithering: false, ..Default::default() },
        );
        let picture = gpu.offscreen([1, 1])?;
        let picture_id = painter.register_native_texture(&gpu.device, &picture, wgpu::FilterMode::Nearest);
        let (panels, pictured, title, last_tick) = Default::default();
        Ok(Self {
            window,
            input,
            instance,
            surface,
            configuration,
            gpu,
            painter,
            panels,
            picture,
            picture_id,
            pictured,
            title,
            last_tick,
        })
    }

    /// Returns how soon it wants to draw again.
    pub fn draw(&mut self, editor: &mut Editor) -> Result<Duration> {
        let device = self.gpu.device.clone();
        guarded(&device, || match self.acquire()? {
            Ok(frame) => self.draw_on(frame, editor),
            Err(retry_in) => Ok(retry_in),
        })
    }

    /// The texture to draw on, or how long to wait for one.
    fn acquire(&mut self) -> Result<Result<wgpu::SurfaceTexture, Duration>> {
        let longest = self.gpu.device.limits().max_texture_dimension_2d;
        let size = <[u32; 2]>::from(self.window.inner_size()).map(|side| side.min(longest));
        if size.contains(&0) {
            return Ok(Err(Duration::MAX));
        }
        if size != [self.configuration.width, self.configuration.height] {
            [self.configuration.width, self.configuration.height] = size;
            self.surface.configure(&self.gpu.device, &self.configuration);
        }
        match self.surface.get_current_texture() {
            Acquired::Success(frame) | Acquired::Suboptimal(frame) => return Ok(Ok(frame)),
            Acquired::Lost => {
                self.surface = self.instance.create_surface(Arc::clone(&self.window)).map_err(device_error)?
            }
            _ => {}
        }
        self.configuration.width = 0;
        Ok(Err(Duration::from_millis(50)))
    }

    fn draw_on(&mut self, frame: wgpu::SurfaceTexture, editor: &mut Editor) -> Result<Duration> {
        let begun = Instant::now();
        let has_motion = editor.crowd.players.iter().any(|&players| players > 0);
        let seconds = self.last_tick.map_or(0.0, |last| (begun - last).as_secs_f32().min(0.25));
        self.last_tick = editor.transport.advance(seconds, has_motion).then_some(begun);

        let context = self.input.egui_ctx().clone();
        let mut output = context.run_ui(self.input.take_egui_input(&self.window), |ui| {
            self.panels.show(ui, editor, self.picture_id)
        });
        self.input.handle_platform_output(&self.window, output.platform_output);
        let title = format!("{} - Shapewright", editor.name());
        if self.title != title {
            self.window.set_title(&title);
            self.title = title;
        }

        let Gpu { device, queue, .. } = &self.gpu.clone();
        let mut encoder = device.create_command_encoder(&Default::default());
        let redrawn = self.update_picture(&mut encoder, editor)?;
        for (id, changes) in std::mem::take(&mut output.textures_delta.set) {
            changes.iter().for_each(|change| self.painter.update_texture(device, queue, id, change));
        }
        let shapes = context.tessellate(output.shapes, output.pixels_per_point);
        let screen = egui_wgpu::ScreenDescriptor {
            size_in_pixels: [frame.texture.width(), frame.texture.height()],
            pixels_per_point: output.pixels_per_point,
        };
        let uploads = self.painter.update_buffers(device, queue, &mut encoder, &shapes, &screen);
        let target = frame.texture.create_view(&Default::default());
        self.painter.render(
            &mut begin_pass(&mut encoder, "panels", Some(&target), None, true).forget_lifetime(),
            &shapes,
            &screen,
        );
        queue.submit(uploads.into_iter().chain([encoder.finish()]));
        std::mem::take(&mut output.textures_delta.free).iter().for_each(|id| self.painter.free_texture(id));
        // With no frames queued, a slider's change shows in the very next one, and the time is the true cost.
        wait(device)?;
        if redrawn {
            editor.frame_ms = begun.elapsed().as_secs_f32() * 1000.0;
        }
        self.window.pre_present_notify();
        queue.present(frame);

        let asked = output
            .viewport_output
            .values()
            .map(|viewport| viewport.repaint_delay)
            .min()
            .unwrap_or(Duration::MAX);
        // One more frame after a new picture shows its figures.
        Ok(if self.last_tick.is_some() || redrawn { Duration::ZERO } else { asked })
    }

    /// Says whether it had to be drawn.
    fn update_picture(&mut self, encoder: &mut wgpu::CommandEncoder, editor: &mut Editor) -> Result<bool> {
        let size = editor.picture_size;
        if size != [self.picture.texture().width(), self.picture.texture().height()] {
            (self.picture, self.pictured) = (self.gpu.offscreen(size)?, None);
            self.painter.update_egui_texture_from_wgpu_texture(
                &self.gpu.device,
                &self.picture,
                wgpu::FilterMode::Nearest,
                self.picture_id,
            );
        }
        let scene = editor.drawn_scene();
        let wanted = Some((editor.crowd.stamp, scene));
        let before = std::mem::replace(&mut self.pictured, wanted);
        let Some(renderer) = editor.stage.renderer.as_mut().filter(|_| before != wanted) else {
            return Ok(false);
        };
        if let Some(inspection) =
            scene.inspection.filter(|&shown| editor.stage.heat.replace(shown) != Some(shown))
        {
            renderer.set_heat(&editor.stage.model, inspection)?;
        }
        match renderer.render(encoder, &self.picture, &editor.crowd, &scene) {
            Ok(stats) => editor.stats = stats,
            Err(error) => editor.desk.problem = Some(error.to_string()),
        }
        Ok(true)
    }
}
