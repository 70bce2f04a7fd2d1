//! Lists of 16-byte rows, folded into textures: the posed bones and the shape cache.
//!
//! A vertex reads thirteen rows. A software driver fetches a texel whole but a buffer's numbers one by one.

use super::gpu::within_device_limit;
use super::{Context, textures};
use crate::Result;
use wgpu::TextureUsages as Usage;

/// `ROWS_ACROSS` in `rows.wgsl`.
const WIDTH: u32 = 2048;
/// Rows hold packed bits as well as floats, and a float format need not keep those.
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba32Uint;

pub(super) const READ: wgpu::BindingType = textures::binding(wgpu::TextureSampleType::Uint, false);
pub(super) const WRITE: wgpu::BindingType = wgpu::BindingType::StorageTexture {
    access: wgpu::StorageTextureAccess::WriteOnly,
    format: FORMAT,
    view_dimension: wgpu::TextureViewDimension::D2,
};

pub(super) struct Rows {
    view: wgpu::TextureView,
    /// It says what the rows are, in an error about a limit too.
    label: &'static str,
}

impl Rows {
    pub fn new(context: &Context, label: &'static str, count: u32) -> Result<Self> {
        let most = Self::most(context);
        within_device_limit(label, count.into(), most)?;
        let roomy = (u64::from(count) * 5 / 4).clamp(1, most);
        let size = textures::extent([WIDTH, roomy.div_ceil(WIDTH.into()) as u32]);
        let usage = Usage::STORAGE_BINDING | Usage::COPY_SRC | Usage::COPY_DST;
        let texture = context.device.create_texture(&textures::descriptor(label, size, FORMAT, usage));
        Ok(Self { view: texture.create_view(&Default::default()), label })
    }

    pub fn most(context: &Context) -> u64 {
        u64::from(WIDTH) * u64::from(context.limits.max_texture_dimension_2d)
    }

    /// Makes room for `count` rows. If that takes a new texture, it returns the old one, contents and all.
    pub fn reserve(&mut self, context: &Context, count: u32) -> Result<Option<Self>> {
        if count <= WIDTH * self.view.texture().height() {
            return Ok(None);
        }
        let larger = Self::new(context, self.label, count)?;
        Ok(Some(std::mem::replace(self, larger)))
    }

    pub fn copy_from(&self, encoder: &mut wgpu::CommandEncoder, smaller: &Self) {
        let (from, to) = (smaller.view.texture(), self.view.texture());
        encoder.copy_texture_to_texture(from.as_image_copy(), to.as_image_copy(), from.size());
    }

    pub fn whole(&self) -> wgpu::BindingResource<'_> {
        wgpu::BindingResource::TextureView(&self.view)
    }

    pub fn bytes(&self) -> u64 {
        textures::bytes_of(self.view.texture())
    }
}
