//! Render attachments, and reading textures and buffers back from the device.

use super::buffers::Buffer;
use super::context::{Context, within_device_limit};
use super::gpu::{block_on, device_error, wait};
use super::textures::{descriptor, extent};
use crate::Result;
use crate::base::error::require;
use crate::base::limits;

/// Pictures are read back in bands of about this many bytes.
const BAND_BYTES: u32 = 64 << 20;

impl Context {
    /// Creates a texture to draw into and then read.
    pub fn attachment(
        &self,
        label: &str,
        size: [u32; 2],
        format: wgpu::TextureFormat,
        sample_count: u32,
    ) -> Result<wgpu::TextureView> {
        let longest = size[0].max(size[1]);
        require!(!size.contains(&0), "a picture needs at least one pixel each way");
        limits::PIXELS_PER_SIDE.check(longest)?;
        within_device_limit("pixels a side", longest.into(), self.limits.max_texture_dimension_2d.into())?;
        let mut usage = wgpu::TextureUsages::RENDER_ATTACHMENT;
        usage.set(wgpu::TextureUsages::COPY_SRC, sample_count == 1 && !format.is_depth_stencil_format());
        usage.set(wgpu::TextureUsages::TEXTURE_BINDING, sample_count == 1 || !self.is_opengl);
        let described =
            wgpu::TextureDescriptor { sample_count, usage, ..descriptor(label, extent(size), format, usage) };
        Ok(self.create_texture(&described)?.create_view(&Default::default()))
    }

    /// Creates a target whose bytes hold sRGB.
    pub fn offscreen(&self, size: [u32; 2]) -> Result<wgpu::TextureView> {
        self.attachment("picture", size, wgpu::TextureFormat::Rgba8Unorm, 1)
    }

    /// Waits until the device has taken in all pending writes, which frees their staging memory.
    pub fn flush(&self) -> Result<()> {
        self.queue.submit([]);
        wait(&self.device)
    }

    /// Reads a small buffer back, once the device has done all that was submitted.
    pub fn download_words(&self, from: &wgpu::Buffer) -> Result<Vec<u32>> {
        let buffer = self.readback_buffer(from.size())?;
        let mut encoder = self.device.create_command_encoder(&Default::default());
        encoder.copy_buffer_to_buffer(from, 0, &buffer, 0, from.size());
        self.queue.submit([encoder.finish()]);
        block_on(self.map(&buffer))?;
        let bytes = buffer.get_mapped_range(..).map_err(device_error)?;
        Ok(bytemuck::pod_collect_to_vec(&bytes))
    }

    fn readback_buffer(&self, bytes: u64) -> Result<wgpu::Buffer> {
        Ok(Buffer::new(self, "bytes to read back", wgpu::BufferUsages::MAP_READ, bytes)?.raw)
    }

    async fn map(&self, buffer: &wgpu::Buffer) -> Result<()> {
        let (sender, receiver) = futures_channel::oneshot::channel();
        buffer.map_async(wgpu::MapMode::Read, .., |outcome| drop(sender.send(outcome)));
        wait(&self.device)?;
        receiver.await.map_err(device_error)?.map_err(device_error)
    }

    pub fn download(&self, texture: &wgpu::Texture) -> Result<Vec<u8>> {
        block_on(self.texels(texture))
    }

    pub async fn texels(&self, texture: &wgpu::Texture) -> Result<Vec<u8>> {
        let row = texture.width() * texture.format().block_copy_size(None).unwrap_or(0);
        let stride = row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let band = (BAND_BYTES / stride).min(texture.height());
        let buffer = self.readback_buffer((band * stride).into())?;
        let mut bytes = Vec::with_capacity(row as usize * texture.height() as usize);
        for y in (0..texture.height()).step_by(band as usize) {
            let rows = band.min(texture.height() - y);
            let mut encoder = self.device.create_command_encoder(&Default::default());
            let origin = wgpu::Origin3d { x: 0, y, z: 0 };
            let from = wgpu::TexelCopyTextureInfo { origin, ..texture.as_image_copy() };
            let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride), ..Default::default() };
            let to = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
            encoder.copy_texture_to_buffer(from, to, extent([texture.width(), rows]));
            self.queue.submit([encoder.finish()]);
            self.map(&buffer).await?;
            for line in
                buffer.get_mapped_range(..).map_err(device_error)?.chunks(stride as usize).take(rows as usize)
            {
                bytes.extend_from_slice(&line[..row as usize]);
            }
            buffer.unmap();
        }
        Ok(bytes)
    }
}
