//! Renders one frame: the game's shadow pass and colour pass, with the characters drawn into each.

use crate::Result;
use crate::town::Town;
use crate::world::{self, DEPTH, SAMPLES, SHADOW_SIDE, TO_SUN, World};
use shapewright::glam::camera::rh::{proj::directx, view};
use shapewright::glam::{Mat4, Vec2, Vec3, vec3};
use shapewright::{
    Attachments, DepthDirection, GpuCrowd, GpuModel, Phase, RendererOptions, ShadowMap, View, wgpu,
};

const EYE: Vec3 = vec3(2.5, 3.6, 11.5);
const SKY: wgpu::Color = wgpu::Color { r: 0.45, g: 0.62, b: 0.85, a: 1.0 };

pub struct Frame {
    device: wgpu::Device,
    queue: wgpu::Queue,
    world: World,
    /// The GPU side of each of the town's crowds, in the same order.
    crowds: Vec<GpuCrowd>,
    eye: View,
    sun: View,
    /// The multisampled colour and depth attachments. They are made again when the target's size changes.
    attachments: Option<[wgpu::TextureView; 2]>,
}

impl Frame {
    pub fn new(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        format: wgpu::TextureFormat,
        town: &Town,
    ) -> Result<Self> {
        let world = World::new(device, format);
        let options = RendererOptions::for_device(device);
        let mut crowds = Vec::new();
        for crowd in town.crowds() {
            crowds.push(GpuCrowd::new(&GpuModel::new(device, queue, crowd.model(), &options)?)?);
        }

        let mut sun = View::new(device, queue, Attachments::depth_only(DEPTH, DepthDirection::Forward))?;
        sun.clip_from_world = directx::orthographic(-11.0, 11.0, -11.0, 11.0, 0.0, 40.0)
            * view::look_at_mat4(20.0 * TO_SUN.normalize(), Vec3::ZERO, Vec3::Y);
        sun.size = [SHADOW_SIDE; 2];

        let attachments = Attachments::new(format, DEPTH, DepthDirection::Forward).with_samples(SAMPLES);
        let mut eye = View::new(device, queue, attachments)?;
        eye.light.to_sun = TO_SUN;
        eye.light.sun = world::SUN;
        eye.light.ambient = world::AMBIENT;
        eye.shadow = Some(ShadowMap::new(&world.shadow_map, sun.clip_from_world, DepthDirection::Forward));
        Ok(Self { device: device.clone(), queue: queue.clone(), world, crowds, eye, sun, attachments: None })
    }

    pub fn draw(&mut self, target: &wgpu::TextureView, town: &Town, now: f32) -> Result<()> {
        let size = [target.texture().width(), target.texture().height()];
        if self.eye.size != size {
            self.attachments = None;
        }
        let [color, depth] = &*self.attachments.get_or_insert_with(|| {
            // OpenGL cannot read multisampled depths.
            let mut readable = wgpu::TextureUsages::empty();
            readable.set(
                wgpu::TextureUsages::TEXTURE_BINDING,
                self.device.adapter_info().backend != wgpu::Backend::Gl,
            );
            [(target.texture().format(), wgpu::TextureUsages::empty()), (DEPTH, readable)]
                .map(|(format, usage)| world::attachment(&self.device, size, format, SAMPLES, usage))
        });
        self.eye.size = size;
        self.eye.clip_from_world = view_projection(size[0] as f32 / size[1] as f32);
        self.world.set_views(&self.queue, self.eye.clip_from_world, self.sun.clip_from_world);

        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut crowds: Vec<_> = self.crowds.iter_mut().zip(town.crowds()).collect();
        shapewright::prepare(&mut encoder, &mut crowds, &mut [&mut self.eye, &mut self.sun], now)?;

        let mut pass = begin_pass(&mut encoder, &[], &self.world.shadow_map, wgpu::LoadOp::Clear(1.0));
        self.world.draw_depth(&mut pass);
        self.sun.draw(&mut pass, Phase::Depth)?;
        drop(pass);

        let attachment = |load, store, resolve_target| {
            let ops = wgpu::Operations { load, store };
            [Some(wgpu::RenderPassColorAttachment { view: color, depth_slice: None, resolve_target, ops })]
        };
        let cleared = attachment(wgpu::LoadOp::Clear(SKY), wgpu::StoreOp::Store, None);
        self.world.draw(&mut begin_pass(&mut encoder, &cleared, depth, wgpu::LoadOp::Clear(1.0)));

        // Whoever the game's own boxes hide is left out.
        self.eye.cull_occluded(&mut encoder, &mut crowds, depth.texture())?;
        let resolved = attachment(wgpu::LoadOp::Load, wgpu::StoreOp::Discard, Some(target));
        let mut pass = begin_pass(&mut encoder, &resolved, depth, wgpu::LoadOp::Load);
        self.eye.draw(&mut pass, Phase::Opaque)?;
        self.eye.draw(&mut pass, Phase::Blended)?;
        drop(pass);
        self.queue.submit([encoder.finish()]);
        Ok(())
    }

    /// Returns the origin and the direction of the camera's ray through a pixel, in world space.
    pub fn ray(&self, pixel: Vec2) -> (Vec3, Vec3) {
        let clip = 2.0 * pixel / Vec2::from(self.eye.size.map(|side| side as f32)) - 1.0;
        (EYE, self.eye.clip_from_world.inverse().project_point3(vec3(clip.x, -clip.y, 0.5)) - EYE)
    }
}

fn view_projection(aspect: f32) -> Mat4 {
    directx::perspective(34f32.to_radians(), aspect, 0.3, 300.0)
        * view::look_at_mat4(EYE, vec3(0.0, 0.5, 1.5), Vec3::Y)
}

fn begin_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    color_attachments: &[Option<wgpu::RenderPassColorAttachment>],
    depth: &wgpu::TextureView,
    load: wgpu::LoadOp<f32>,
) -> wgpu::RenderPass<'a> {
    let depth_ops = Some(wgpu::Operations { load, store: wgpu::StoreOp::Store });
    let depth_stencil_attachment =
        Some(wgpu::RenderPassDepthStencilAttachment { view: depth, depth_ops, stencil_ops: None });
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments,
        depth_stencil_attachment,
        ..Default::default()
    })
}
