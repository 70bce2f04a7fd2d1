//! Results that come back from the GPU: pictures, and posed vertices.

use super::draws::Draw;
use super::frame::GpuFrame;
use super::gpu::{device_error, guarded, wait};
use super::pipelines::READBACK_FORMAT;
use super::targets::begin_pass;
use super::variants::Pass;
use super::{Context, FrameStats, Renderer, Scene};
use crate::mesh::Lists;
use crate::prepare::FaceKind;
use crate::{Crowd, Result, limits};
use glam::{UVec2, Vec3};

/// Vertices are read back through a target this many pixels wide, and at most as high.
const VERTEX_TARGET_SIDE: u32 = 1024;
/// Pictures are read back in bands of about this many bytes.
const BAND_BYTES: u32 = 64 << 20;

/// A finished picture.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Picture {
    /// In pixels.
    pub width: u32,
    /// In pixels.
    pub height: u32,
    /// sRGB red, green and blue, and straight alpha, row by row from the top.
    pub rgba: Vec<u8>,
    /// What drawing it took.
    pub stats: FrameStats,
}

impl Picture {
    /// Writes it as a PNG file.
    pub fn write_png(&self, out: impl std::io::Write) -> Result<()> {
        use image::ImageEncoder;
        let expected = 4 * u64::from(self.width) * u64::from(self.height);
        crate::error::require!(
            self.rgba.len() as u64 == expected,
            "the picture's size does not match its pixels"
        );
        let encoder = image::codecs::png::PngEncoder::new(out);
        Ok(encoder
            .write_image(&self.rgba, self.width, self.height, image::ExtendedColorType::Rgba8)
            .map_err(std::io::Error::other)?)
    }
}

impl Renderer {
    /// Draws a frame with no window, and waits for it.
    pub fn picture(&mut self, crowd: &Crowd, scene: &Scene, [width, height]: [u32; 2]) -> Result<Picture> {
        let context = self.context.clone();
        guarded(&context.device, || {
            let target = context.offscreen([width, height])?;
            let mut encoder = context.device.create_command_encoder(&Default::default());
            let stats = self.render(&mut encoder, &target, crowd, scene)?;
            context.queue.submit([encoder.finish()]);
            Ok(Picture { width, height, rgba: context.download(target.texture())?, stats })
        })
    }

    /// Every character's vertices in the world at full detail, from the shader code that draws them.
    ///
    /// The characters come one after another, in the order of [`Crowd::ids`]. It waits for the device.
    pub fn posed_vertices(&mut self, crowd: &Crowd, time: f32) -> Result<Vec<Vec3>> {
        let each = self.submeshes.vertex_count();
        let total = u64::from(each) * crowd.slots.len() as u64;
        limits::VERTICES.check(total)?;
        let context = self.context.clone();
        let mut positions = Vec::with_capacity(total as usize);
        while positions.len() < total as usize {
            let wanted = (total as u32 - positions.len() as u32).min(VERTEX_TARGET_SIDE.pow(2));
            let bytes =
                guarded(&context.device, || self.draw_vertices(crowd, time, positions.len() as u32, wanted))?;
            let texels = bytes.as_chunks::<16>().0.iter().take(wanted as usize);
            positions.extend(texels.map(|texel| bytemuck::pod_read_unaligned::<Vec3>(&texel[..12])));
        }
        let characters = positions.chunks(each.max(1) as usize).zip(&crowd.slots);
        Ok(characters
            .filter(|(_, slot)| slot.is_some())
            .flat_map(|(positions, _)| positions)
            .copied()
            .collect())
    }

    fn draw_vertices(&mut self, crowd: &Crowd, time: f32, first: u32, count: u32) -> Result<Vec<u8>> {
        let scene = Scene { time, shadows: false, culling: false, detail_tolerance: 0.0, ..Scene::default() };
        let size = UVec2::new(VERTEX_TARGET_SIDE, count.div_ceil(VERTEX_TARGET_SIDE));
        let target = self.context.attachment("vertices", size.into(), READBACK_FORMAT, 1)?;
        let mut encoder = self.context.device.create_command_encoder(&Default::default());
        let stats = &mut FrameStats::default();
        self.prepare(&mut encoder, crowd, &scene, size.as_vec2(), stats)?;
        let readback = [self.submeshes.vertex_count(), first];
        let frame =
            GpuFrame { readback, ..GpuFrame::new(&scene, size.as_vec2(), crowd.world_from_model, None) };
        self.frame.write(&self.context, 0, &[frame]);
        for round in 0..self.deformer.plan.rounds.len() {
            self.deformer.pose(&self.context, &mut encoder, round, stats);
            let runs = &self.deformer.plan.runs[self.deformer.plan.rounds[round].runs.clone()];
            let draws = self.submeshes.all.iter().enumerate().flat_map(|(submesh, own)| {
                let vertices = 0..own.source.vertex_count;
                runs.iter().map(move |run| Draw {
                    submesh,
                    topology: FaceKind::Points,
                    indices: vertices.clone(),
                    members: run.members.clone(),
                })
            });
            let draws: Vec<Draw> = draws.collect();
            self.draw(
                &mut begin_pass(&mut encoder, "vertices", Some(&target), None, round == 0),
                Pass::ReadBack,
                &draws,
                stats,
            );
        }
        self.context.queue.submit([encoder.finish()]);
        self.context.download(target.texture())
    }

    /// One character's faces, as indices into its part of `posed_vertices`.
    pub(crate) fn faces(&self) -> Lists<u32> {
        let (mut faces, mut first) = (Lists::default(), 0);
        for submesh in self.submeshes.all.iter().map(|submesh| &submesh.source) {
            for (topology, range) in submesh.whole.at(0) {
                for face in
                    submesh.indices[range.start as usize..range.end as usize].chunks(topology.corners())
                {
                    faces.push(face.iter().map(|vertex| first + vertex));
                }
            }
            first += submesh.vertex_count;
        }
        faces
    }
}

impl super::Gpu {
    pub(crate) fn offscreen(&self, size: [u32; 2]) -> Result<wgpu::TextureView> {
        Context::new(&self.device, &self.queue).offscreen(size)
    }
}

impl Context {
    /// A target whose bytes are sRGB.
    fn offscreen(&self, size: [u32; 2]) -> Result<wgpu::TextureView> {
        self.attachment("picture", size, wgpu::TextureFormat::Rgba8Unorm, 1)
    }

    fn download(&self, texture: &wgpu::Texture) -> Result<Vec<u8>> {
        let row = texture.width() * texture.format().block_copy_size(None).unwrap_or(0);
        let stride = row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let band = (BAND_BYTES / stride).min(texture.height());
        let buffer = super::buffers::Buffer::new(
            self,
            "bytes to read back",
            wgpu::BufferUsages::MAP_READ,
            (band * stride).into(),
        )?
        .raw;
        let mut bytes = Vec::with_capacity(row as usize * texture.height() as usize);
        for y in (0..texture.height()).step_by(band as usize) {
            let rows = band.min(texture.height() - y);
            let mut encoder = self.device.create_command_encoder(&Default::default());
            let from = wgpu::TexelCopyTextureInfo {
                origin: wgpu::Origin3d { x: 0, y, z: 0 },
                ..texture.as_image_copy()
            };
            let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride), ..Default::default() };
            encoder.copy_texture_to_buffer(
                from,
                wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
                super::textures::extent([texture.width(), rows]),
            );
            self.queue.submit([encoder.finish()]);
            // A failure to map shows when the range is asked for.
            buffer.map_async(wgpu::MapMode::Read, .., drop);
            wait(&self.device)?;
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
