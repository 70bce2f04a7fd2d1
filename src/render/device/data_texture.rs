//! Data textures: arrays of 16-byte texels that hold bone palettes, the shape cache, morph deltas and the like.
//!
//! A vertex reads thirteen texels, and a software driver fetches a texel whole but a buffer's numbers one by one.
//! A texture can also be far larger than a storage binding.

use super::context::{Context, within_device_limit};
use super::textures;
use crate::Result;
use wgpu::TextureUsages as Usage;

pub(crate) const TEXEL_BYTES: u64 = 16;
/// Texels hold packed bits as well as floats, and a float format need not preserve those.
pub(super) const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba32Uint;
/// `filled` uploads this many texels at a time, so that the staging memory stays small.
const TEXELS_PER_BAND: usize = 1 << 21;

pub(crate) struct DataTexture {
    view: wgpu::TextureView,
    /// The label also names the contents in an error about a device limit.
    label: &'static str,
}

impl DataTexture {
    /// Textures that shaders write have this width.
    pub const WIDTH: u32 = 2048;
    /// Textures made by `wide` have this width, where the device allows it.
    const MAX_WIDTH: u32 = 8192;

    pub fn new(context: &Context, label: &'static str, count: u64) -> Result<Self> {
        let max_texels = Self::max_texels(context);
        within_device_limit(label, count, max_texels)?;
        Self::with_size(context, label, Self::WIDTH, count.max(1), Usage::STORAGE_BINDING | Usage::COPY_SRC)
    }

    /// Uploads the texels into a texture that is as wide as they need. There may be up to `max_filled_texels` of them.
    pub fn filled(context: &Context, label: &'static str, texels: &[[u32; 4]]) -> Result<Self> {
        let count = texels.len() as u64;
        let needed = count.div_ceil(context.limits.max_texture_dimension_2d.into()) as u32;
        let width = needed.next_power_of_two().max(Self::WIDTH);
        let made = Self::with_size(context, label, width, count.max(1), Usage::empty())?;
        for (index, band) in texels.chunks(TEXELS_PER_BAND).enumerate() {
            made.write(context, index * TEXELS_PER_BAND, band);
            context.queue.submit([]);
        }
        Ok(made)
    }

    /// Makes room for `count` uploaded texels, which may be up to four times as many as `new` allows.
    pub fn wide(context: &Context, label: &'static str, count: u64) -> Result<Self> {
        let side = context.limits.max_texture_dimension_2d;
        let widest = Self::MAX_WIDTH.min(1 << side.ilog2());
        let max_texels = u64::from(widest) * u64::from(side);
        within_device_limit(label, count, max_texels)?;
        let width = if count == 0 { 1 } else { widest };
        Self::with_size(context, label, width, (count * 5 / 4).clamp(1, max_texels), Usage::empty())
    }

    /// Returns the bytes written.
    pub fn write(&self, context: &Context, mut first: usize, mut texels: &[[u32; 4]]) -> u64 {
        let bytes = size_of_val(texels) as u64;
        let width = self.width() as usize;
        while !texels.is_empty() {
            let column = first % width;
            let size = if column == 0 && texels.len() >= width {
                [width, texels.len() / width]
            } else {
                [texels.len().min(width - column), 1]
            };
            let (block, rest) = texels.split_at(size[0] * size[1]);
            let origin = wgpu::Origin3d { x: column as u32, y: (first / width) as u32, z: 0 };
            let place = wgpu::TexelCopyTextureInfo { origin, ..self.view.texture().as_image_copy() };
            let bytes_per_row = Some(self.width() * TEXEL_BYTES as u32);
            let layout = wgpu::TexelCopyBufferLayout { bytes_per_row, ..Default::default() };
            let size = textures::extent(size.map(|side| side as u32));
            context.queue.write_texture(place, bytemuck::cast_slice(block), layout, size);
            first += block.len();
            texels = rest;
        }
        bytes
    }

    fn with_size(
        context: &Context,
        label: &'static str,
        width: u32,
        count: u64,
        usage: Usage,
    ) -> Result<Self> {
        let size = textures::extent([width, count.div_ceil(width.into()) as u32]);
        let descriptor = textures::descriptor(label, size, FORMAT, usage | Usage::COPY_DST);
        Ok(Self { view: context.create_texture(&descriptor)?.create_view(&Default::default()), label })
    }

    pub fn max_texels(context: &Context) -> u64 {
        u64::from(Self::WIDTH) * u64::from(context.limits.max_texture_dimension_2d)
    }

    pub fn max_filled_texels(context: &Context) -> u64 {
        let side = u64::from(context.limits.max_texture_dimension_2d);
        (1 << side.ilog2()) * side
    }

    pub fn width(&self) -> u32 {
        self.view.texture().width()
    }

    /// Makes room for `count` texels. If that takes a new texture, it returns the old one with its contents.
    pub fn reserve(&mut self, context: &Context, count: u64) -> Result<Option<Self>> {
        if count <= self.bytes() / TEXEL_BYTES {
            return Ok(None);
        }
        // A texture that has never grown may well keep its first size.
        let spare = if self.bytes() > u64::from(Self::WIDTH) * TEXEL_BYTES { count / 4 } else { 0 };
        let larger =
            Self::new(context, self.label, (count + spare).min(Self::max_texels(context)).max(count))?;
        Ok(Some(std::mem::replace(self, larger)))
    }

    pub fn copy_from(&self, encoder: &mut wgpu::CommandEncoder, smaller: &Self) {
        let from = smaller.view.texture();
        let to = self.view.texture();
        encoder.copy_texture_to_texture(from.as_image_copy(), to.as_image_copy(), from.size());
    }

    pub fn whole(&self) -> wgpu::BindingResource<'_> {
        wgpu::BindingResource::TextureView(&self.view)
    }

    pub fn bytes(&self) -> u64 {
        textures::bytes_of(self.view.texture())
    }
}
