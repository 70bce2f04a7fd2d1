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
    /// The light's samples averaged, on a device whose shaders cannot read them one by one.
    resolved: Option<wgpu::TextureView>,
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
        [plain_layout, multisampled_layout]: &[wgpu::BindGroupLayout; 2],
        frame: wgpu::BindingResource,
    ) -> Result<Self> {
        let light = context.attachment("light", size, LIGHT_FORMAT, samples(msaa))?;
        let depth = context.attachment("depth", size, DEPTH_FORMAT, samples(msaa))?;
        let ground = context.attachment("ground", size.map(|side| side.div_ceil(2)), GROUND_FORMAT, 1)?;
        let sampler = textures::smooth_sampler(context, None);
        let resolved = (msaa && !context.reads_samples)
            .then(|| context.attachment("resolved light", size, LIGHT_FORMAT, 1))
            .transpose()?;
        let read = resolved.as_ref().unwrap_or(&light);
        let layout = if read.texture().sample_count() > 1 { multisampled_layout } else { plain_layout };
        let resources = [frame, TextureView(read), TextureView(&ground), Sampler(&sampler)];
        Ok(Self { bindings: context.bind("finish", layout, resources), light, resolved, depth, ground })
    }

    /// Makes the light ready for `finish.wgsl`, and says whether that still has samples to average.
    pub fn resolve(&self, encoder: &mut wgpu::CommandEncoder) -> bool {
        let Some(resolved) = &self.resolved else { return self.light.texture().sample_count() > 1 };
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("resolve"),
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &self.light,
                depth_slice: None,
                resolve_target: Some(resolved),
                ops: wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store },
            })],
            ..Default::default()
        });
        false
    }

    pub fn bytes(&self) -> u64 {
        let all = [&self.light, &self.depth, &self.ground].into_iter().chain(&self.resolved);
        all.map(|view| textures::bytes_of(view.texture())).sum()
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
        usage.set(wgpu::TextureUsages::TEXTURE_BINDING, sample_count == 1 || self.reads_samples);
        let descriptor = wgpu::TextureDescriptor {
            sample_count,
            usage,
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
