//! The scratch memory for posed bones: a list of 16-byte rows, folded into a texture.
//!
//! A vertex reads twelve rows. A software driver fetches a texel whole but a buffer's numbers one by one,
//! and GPUs are equally quick at both.

use super::gpu::within_device_limit;
use super::{Context, textures};
use crate::Result;

/// `PALETTE_WIDTH` in `character.wgsl`.
const WIDTH: u32 = 2048;
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba32Float;

pub(super) const READ: wgpu::BindingType =
    textures::binding(wgpu::TextureSampleType::Float { filterable: false }, false);
pub(super) const WRITE: wgpu::BindingType = wgpu::BindingType::StorageTexture {
    access: wgpu::StorageTextureAccess::WriteOnly,
    format: FORMAT,
    view_dimension: wgpu::TextureViewDimension::D2,
};

pub(super) struct Palettes(wgpu::TextureView);

impl Palettes {
    pub fn new(context: &Context, rows: u32) -> Result<Self> {
        let most = Self::most_rows(context);
        within_device_limit("rows of posed joints", rows.into(), most)?;
        let roomy = (u64::from(rows) * 5 / 4).clamp(1, most);
        let size = textures::extent([WIDTH, roomy.div_ceil(WIDTH.into()) as u32]);
        let descriptor = textures::descriptor("palettes", size, FORMAT, wgpu::TextureUsages::STORAGE_BINDING);
        Ok(Self(context.device.create_texture(&descriptor).create_view(&Default::default())))
    }

    pub fn most_rows(context: &Context) -> u64 {
        u64::from(WIDTH) * u64::from(context.limits.max_texture_dimension_2d)
    }

    /// Says whether it had to be replaced.
    pub fn reserve(&mut self, context: &Context, rows: u32) -> Result<bool> {
        let is_short = rows > WIDTH * self.0.texture().height();
        if is_short {
            *self = Self::new(context, rows)?;
        }
        Ok(is_short)
    }

    pub fn whole(&self) -> wgpu::BindingResource<'_> {
        wgpu::BindingResource::TextureView(&self.0)
    }

    pub fn bytes(&self) -> u64 {
        textures::bytes_of(self.0.texture())
    }
}
