//! The studio's render targets.

use crate::Result;
use crate::render::device::bindings::{self, BindGroupSpec};
use crate::render::device::{Context, NamedResource, textures};
use crate::render::model::GBUFFER_FORMAT;
use wgpu::BindingResource::{Sampler, TextureView};

pub(super) const LIGHT_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba16Float;
pub(super) const GROUND_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::R8Unorm;
pub(super) const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

pub(super) fn samples(msaa: bool) -> u32 {
    if msaa { 4 } else { 1 }
}

/// These hold linear light and depth, at the size of the caller's target.
pub(super) struct Targets {
    pub light: wgpu::TextureView,
    /// The hardware resolves MSAA into this, on a device whose shaders cannot read single samples.
    resolved: Option<wgpu::TextureView>,
    pub depth: wgpu::TextureView,
    /// These are the G-buffer, and `bindings` with it and the depths added. They are made when a frame first defers.
    pub deferred: Option<(wgpu::TextureView, wgpu::BindGroup)>,
    /// This holds how dark the ground is, at half size.
    pub ground: wgpu::TextureView,
    /// `post/resolve.wgsl` reads the targets through these.
    pub bindings: wgpu::BindGroup,
    pub group: &'static BindGroupSpec,
    /// `post/contact_shadows.wgsl` reads the depths through this, on a device whose shaders can.
    pub contact: Option<(&'static BindGroupSpec, wgpu::BindGroup)>,
}

impl Targets {
    pub fn fits(&self, size: [u32; 2], msaa: bool) -> bool {
        (self.light.texture().size(), self.light.texture().sample_count())
            == (textures::extent(size), samples(msaa))
    }

    pub fn new(context: &Context, size: [u32; 2], msaa: bool) -> Result<Self> {
        let light = context.attachment("light", size, LIGHT_FORMAT, samples(msaa))?;
        let depth = context.attachment("depth", size, DEPTH_FORMAT, samples(msaa))?;
        let ground = context.attachment("ground", size.map(|side| side.div_ceil(2)), GROUND_FORMAT, 1)?;
        let resolved = (msaa && context.is_opengl)
            .then(|| context.attachment("resolved light", size, LIGHT_FORMAT, 1))
            .transpose()?;
        let read = resolved.as_ref().unwrap_or(&light);
        let group =
            if read.texture().sample_count() > 1 { bindings::RESOLVE_MSAA } else { bindings::RESOLVE };
        let reads_depths = if msaa { bindings::CONTACT_MSAA } else { bindings::CONTACT };
        let contact = resolved
            .is_none()
            .then(|| (reads_depths, reads_depths.bind(context, [("depths", TextureView(&depth))])));
        Ok(Self {
            bindings: bind_resolve(context, group, [read, &ground], &[]),
            group,
            contact,
            deferred: None,
            light,
            resolved,
            depth,
            ground,
        })
    }

    pub fn add_gbuffer(&mut self, context: &Context) -> Result<()> {
        if self.deferred.is_none() {
            let size = [self.light.texture().width(), self.light.texture().height()];
            let surfaces = context.attachment("G-buffer", size, GBUFFER_FORMAT, samples(true))?;
            let own = [("surfaces", TextureView(&surfaces)), ("depths", TextureView(&self.depth))];
            let bindings =
                bind_resolve(context, bindings::RESOLVE_DEFERRED, [&self.light, &self.ground], &own);
            self.deferred = Some((surfaces, bindings));
        }
        Ok(())
    }

    /// Makes the light ready for `post/resolve.wgsl`.
    pub fn resolve(&self, encoder: &mut wgpu::CommandEncoder) {
        let Some(resolved) = &self.resolved else { return };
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
    }

    pub fn bytes(&self) -> u64 {
        let all = [&self.light, &self.depth, &self.ground]
            .into_iter()
            .chain(&self.resolved)
            .chain(self.deferred.iter().map(|own| &own.0));
        all.map(|view| textures::bytes_of(view.texture())).sum()
    }
}

fn bind_resolve(
    context: &Context,
    group: &BindGroupSpec,
    [light, ground]: [&wgpu::TextureView; 2],
    others: &[NamedResource],
) -> wgpu::BindGroup {
    let sampler = textures::smooth_sampler(context, None);
    let own = [
        ("scene", TextureView(light)),
        ("ground", TextureView(ground)),
        ("ground_sampler", Sampler(&sampler)),
    ];
    group.bind(context, own.iter().chain(others).cloned())
}
