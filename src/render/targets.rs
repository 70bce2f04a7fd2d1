//! The textures that passes draw into.

use super::gpu::within_device_limit;
use super::{Context, textures};
use crate::error::require;
use crate::{Result, limits};
use wgpu::BindingResource::{Sampler, TextureView};

pub(super) const LIGHT_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba16Float;
pub(super) const GROUND_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::R8Unorm;
pub(super) const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

pub(super) fn samples(msaa: bool) -> u32 {
    if msaa { 4 } else { 1 }
}

/// Linear light and depth, at the size of the caller's target.
pub(super) struct Targets {
    pub light: wgpu::TextureView,
    pub depth: wgpu::TextureView,
    /// How dark the ground is, at half that size.
    pub ground: wgpu::TextureView,
    /// For `finish.wgsl`.
    pub bindings: wgpu::BindGroup,
}

impl Targets {
    pub fn fits(&self, size: [u32; 2], msaa: bool) -> bool {
        (self.light.texture().size(), self.light.texture().sample_count())
            == (textures::extent(size), samples(msaa))
    }

    pub fn new(
        context: &Context,
        size: [u32; 2],
        msaa: bool,
        layout: &wgpu::BindGroupLayout,
        frame: wgpu::BindingResource,
    ) -> Result<Self> {
        let light = context.attachment("light", size, LIGHT_FORMAT, samples(msaa))?;
        let depth = context.attachment("depth", size, DEPTH_FORMAT, samples(msaa))?;
        let ground = context.attachment("ground", size.map(|side| side.div_ceil(2)), GROUND_FORMAT, 1)?;
        let sampler = textures::smooth_sampler(context, None);
        let resources = [frame, TextureView(&light), TextureView(&ground), Sampler(&sampler)];
        Ok(Self { bindings: context.bind("finish", layout, resources), light, depth, ground })
    }

    pub fn bytes(&self) -> u64 {
        [&self.light, &self.depth, &self.ground].map(|view| textures::bytes_of(view.texture())).iter().sum()
    }
}

impl Context {
    /// A texture to draw into and then read.
    pub fn attachment(
        &self,
        label: &str,
        size: [u32; 2],
        format: wgpu::TextureFormat,
        sample_count: u32,
    ) -> Result<wgpu::TextureView> {
        let longest = size[0].max(size[1]);
        require!(!size.contains(&0), "a picture needs at least one pixel each way");
        limits::PIXELS_A_SIDE.check(longest)?;
        within_device_limit("pixels a side", longest.into(), self.limits.max_texture_dimension_2d.into())?;
        let mut usage = wgpu::TextureUsages::RENDER_ATTACHMENT;
        usage.set(wgpu::TextureUsages::COPY_SRC, sample_count == 1 && format != DEPTH_FORMAT);
        let descriptor = wgpu::TextureDescriptor {
            sample_count,
            ..textures::descriptor(label, textures::extent(size), format, usage)
        };
        Ok(self.device.create_texture(&descriptor).create_view(&Default::default()))
    }
}

/// Begins a pass that clears its targets to zero, or else keeps what they hold.
pub(crate) fn begin_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    label: &str,
    color: Option<&wgpu::TextureView>,
    depth: Option<&wgpu::TextureView>,
    clear: bool,
) -> wgpu::RenderPass<'a> {
    fn operations<T: Default>(clear: bool) -> wgpu::Operations<T> {
        wgpu::Operations {
            load: if clear { wgpu::LoadOp::Clear(T::default()) } else { wgpu::LoadOp::Load },
            store: wgpu::StoreOp::Store,
        }
    }
    let color = color.map(|view| {
        Some(wgpu::RenderPassColorAttachment {
            view,
            depth_slice: None,
            resolve_target: None,
            ops: operations(clear),
        })
    });
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some(label),
        color_attachments: color.as_slice(),
        depth_stencil_attachment: depth.map(|view| wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops: Some(operations(clear)),
            stencil_ops: None,
        }),
        ..Default::default()
    })
}
