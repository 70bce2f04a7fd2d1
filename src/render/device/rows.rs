//! Lists of 16-byte rows, folded into textures: posed bones, the shape cache and morph deltas.
//!
//! A vertex reads thirteen rows, and a software driver fetches a texel whole but a buffer's numbers one by one.
//! A texture can also be far larger than a storage binding.

use super::context::{Context, within_device_limit};
use super::textures;
use crate::Result;
use wgpu::TextureUsages as Usage;

pub(crate) const ROW_BYTES: u64 = 16;
/// Rows hold packed bits as well as floats, and a float format need not keep those.
pub(super) const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba32Uint;
/// Filled rows are uploaded in bands of this many, so that the staging memory stays small.
const ROWS_A_BAND: usize = 1 << 21;

pub(crate) struct Rows {
    view: wgpu::TextureView,
    /// It says what the rows are, in an error about a limit too.
    label: &'static str,
}

impl Rows {
    /// The width of those that shaders write.
    pub const ACROSS: u32 = 2048;
    /// That of those that are uploaded, where the device allows it.
    const WIDE: u32 = 8192;

    pub fn new(context: &Context, label: &'static str, count: u64) -> Result<Self> {
        let most = Self::most(context);
        within_device_limit(label, count, most)?;
        let roomy = (count * 5 / 4).clamp(1, most);
        Ok(Self::with_size(context, label, Self::ACROSS, roomy, Usage::STORAGE_BINDING | Usage::COPY_SRC))
    }

    /// It is as wide as it must be to hold them. There may be `most_filled` of them.
    pub fn filled(context: &Context, label: &'static str, rows: &[[u32; 4]]) -> Self {
        let count = rows.len() as u64;
        let needed = count.div_ceil(context.limits.max_texture_dimension_2d.into()) as u32;
        let width = needed.next_power_of_two().max(Self::ACROSS);
        let made = Self::with_size(context, label, width, count.max(1), Usage::empty());
        for (index, band) in rows.chunks(ROWS_A_BAND).enumerate() {
            made.write(context, index * ROWS_A_BAND, band);
            context.queue.submit([]);
        }
        made
    }

    /// For `count` rows that are uploaded, and may be up to four times as many as shaders can write.
    pub fn wide(context: &Context, label: &'static str, count: u64) -> Result<Self> {
        let side = context.limits.max_texture_dimension_2d;
        let widest = Self::WIDE.min(1 << side.ilog2());
        let most = u64::from(widest) * u64::from(side);
        within_device_limit(label, count, most)?;
        let width = if count == 0 { 1 } else { widest };
        Ok(Self::with_size(context, label, width, (count * 5 / 4).clamp(1, most), Usage::empty()))
    }

    /// Returns the bytes written.
    pub fn write(&self, context: &Context, mut first: usize, mut rows: &[[u32; 4]]) -> u64 {
        let bytes = size_of_val(rows) as u64;
        let width = self.across() as usize;
        while !rows.is_empty() {
            let column = first % width;
            let size = if column == 0 && rows.len() >= width {
                [width, rows.len() / width]
            } else {
                [rows.len().min(width - column), 1]
            };
            let (block, rest) = rows.split_at(size[0] * size[1]);
            let origin = wgpu::Origin3d { x: column as u32, y: (first / width) as u32, z: 0 };
            let place = wgpu::TexelCopyTextureInfo { origin, ..self.view.texture().as_image_copy() };
            let layout = wgpu::TexelCopyBufferLayout {
                bytes_per_row: Some(self.across() * ROW_BYTES as u32),
                ..Default::default()
            };
            context.queue.write_texture(
                place,
                bytemuck::cast_slice(block),
                layout,
                textures::extent(size.map(|side| side as u32)),
            );
            first += block.len();
            rows = rest;
        }
        bytes
    }

    fn with_size(context: &Context, label: &'static str, width: u32, count: u64, usage: Usage) -> Self {
        let size = textures::extent([width, count.div_ceil(width.into()) as u32]);
        let texture = context.device.create_texture(&textures::descriptor(
            label,
            size,
            FORMAT,
            usage | Usage::COPY_DST,
        ));
        Self { view: texture.create_view(&Default::default()), label }
    }

    pub fn most(context: &Context) -> u64 {
        u64::from(Self::ACROSS) * u64::from(context.limits.max_texture_dimension_2d)
    }

    pub fn most_filled(context: &Context) -> u64 {
        let side = u64::from(context.limits.max_texture_dimension_2d);
        (1 << side.ilog2()) * side
    }

    pub fn across(&self) -> u32 {
        self.view.texture().width()
    }

    /// Makes room for `count` rows. If that takes a new texture, it returns the old one, contents and all.
    pub fn reserve(&mut self, context: &Context, count: u64) -> Result<Option<Self>> {
        if count <= self.bytes() / ROW_BYTES {
            return Ok(None);
        }
        let larger = Self::new(context, self.label, count)?;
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
