//! Decoding a model's images, and making their mipmaps.

use super::context::Context;
use crate::Warning;
use crate::formats::images::decode;
use crate::model::{Filter, Image, Sampler, Wrap};
use image::RgbaImage;
use std::sync::LazyLock;

pub(crate) fn linear_from_srgb(byte: u8) -> f32 {
    let value = f32::from(byte) / 255.0;
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

/// From sRGB bytes to 14-bit linear values, and back.
static SRGB_TABLES: LazyLock<([u32; 256], Vec<u8>)> = LazyLock::new(|| {
    let linear: [u32; 256] =
        std::array::from_fn(|byte| (linear_from_srgb(byte as u8) * 16383.0).round() as u32);
    let halfway: Vec<u32> = linear.windows(2).map(|pair| pair[0].midpoint(pair[1])).collect();
    (linear, (0..16384).map(|value| halfway.partition_point(|&edge| edge < value) as u8).collect())
});

/// `None`, with a warning, if the image cannot be read.
pub(crate) fn upload(
    context: &Context,
    image: &Image,
    srgb: bool,
    warnings: &mut Vec<Warning>,
) -> Option<wgpu::Texture> {
    let mut warn = |problem| warnings.push(Warning::Texture { name: image.name.clone(), problem });
    let mut pixels = decode(&image.bytes).map_err(|error| warn(format!("{error}; it is left out"))).ok()?;
    let most = context.limits.max_texture_dimension_2d;
    if pixels.width().max(pixels.height()) > most {
        warn(format!("it is scaled down to this device's limit of {most} pixels a side"));
    }
    while pixels.width().max(pixels.height()) > most {
        pixels = halved(&pixels, srgb);
    }
    let format = if srgb { wgpu::TextureFormat::Rgba8UnormSrgb } else { wgpu::TextureFormat::Rgba8Unorm };
    let size = extent(pixels.dimensions().into());
    let texture = context.device.create_texture(&wgpu::TextureDescriptor {
        mip_level_count: size.max_mips(wgpu::TextureDimension::D2),
        ..descriptor(&image.name, size, format, wgpu::TextureUsages::COPY_DST)
    });
    for mip_level in 0..texture.mip_level_count() {
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * pixels.width()), ..Default::default() };
        let level = wgpu::TexelCopyTextureInfo { mip_level, ..texture.as_image_copy() };
        context.queue.write_texture(level, &pixels, layout, extent(pixels.dimensions().into()));
        pixels = halved(&pixels, srgb);
    }
    Some(texture)
}

/// Colours are averaged as light, or fine detail would darken with distance.
fn halved(pixels: &RgbaImage, srgb: bool) -> RgbaImage {
    let (to_linear, to_srgb) = &*SRGB_TABLES;
    let (width, height) = pixels.dimensions();
    RgbaImage::from_fn((width / 2).max(1), (height / 2).max(1), |x, y| {
        let four = [(0, 0), (1, 0), (0, 1), (1, 1)]
            .map(|(i, j)| pixels[((2 * x + i).min(width - 1), (2 * y + j).min(height - 1))]);
        image::Rgba(std::array::from_fn(|channel| {
            if srgb && channel < 3 {
                to_srgb[four.iter().map(|pixel| to_linear[usize::from(pixel[channel])]).sum::<u32>() as usize
                    / 4]
            } else {
                ((four.iter().map(|pixel| u32::from(pixel[channel])).sum::<u32>() + 2) / 4) as u8
            }
        }))
    })
}

pub(crate) fn sampler(context: &Context, sampler: Sampler) -> wgpu::Sampler {
    let [address_mode_u, address_mode_v] = sampler.wrap.map(|wrap| match wrap {
        Wrap::Repeat => wgpu::AddressMode::Repeat,
        Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
        Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
    });
    let filter =
        |filter| if filter == Filter::Linear { wgpu::FilterMode::Linear } else { wgpu::FilterMode::Nearest };
    context.device.create_sampler(&wgpu::SamplerDescriptor {
        label: Some("material"),
        address_mode_u,
        address_mode_v,
        mag_filter: filter(sampler.magnify),
        min_filter: filter(sampler.minify),
        mipmap_filter: match sampler.mipmaps {
            Some(Filter::Linear) => wgpu::MipmapFilterMode::Linear,
            _ => wgpu::MipmapFilterMode::Nearest,
        },
        // A little above zero, which would leave the minifying filter unused.
        lod_max_clamp: if sampler.mipmaps.is_some() { 32.0 } else { 0.25 },
        ..Default::default()
    })
}

/// Linear between texels and between levels, and clamped at the edges.
pub(crate) fn smooth_sampler(context: &Context, compare: Option<wgpu::CompareFunction>) -> wgpu::Sampler {
    context.device.create_sampler(&wgpu::SamplerDescriptor {
        label: Some("smooth"),
        mag_filter: wgpu::FilterMode::Linear,
        min_filter: wgpu::FilterMode::Linear,
        mipmap_filter: wgpu::MipmapFilterMode::Linear,
        compare,
        ..Default::default()
    })
}

pub(crate) fn extent([width, height]: [u32; 2]) -> wgpu::Extent3d {
    wgpu::Extent3d { width, height, depth_or_array_layers: 1 }
}

/// A texture that shaders can read.
pub(crate) fn descriptor(
    label: &str,
    size: wgpu::Extent3d,
    format: wgpu::TextureFormat,
    usage: wgpu::TextureUsages,
) -> wgpu::TextureDescriptor<'_> {
    wgpu::TextureDescriptor {
        label: Some(label),
        size,
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: usage | wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    }
}

pub(crate) fn bytes_of(texture: &wgpu::Texture) -> u64 {
    let level = |level| {
        texture
            .format()
            .theoretical_memory_footprint(texture.size().mip_level_size(level, texture.dimension()))
    };
    (0..texture.mip_level_count()).map(level).sum::<u64>() * u64::from(texture.sample_count())
}

/// Whether a target of this format holds linear light of any brightness.
pub(crate) fn is_float(format: wgpu::TextureFormat) -> bool {
    use wgpu::TextureFormat::{Rg11b10Ufloat, Rgba16Float, Rgba32Float};
    matches!(format, Rgba16Float | Rgba32Float | Rg11b10Ufloat)
}

/// Whether a shader must encode sRGB itself for a target of this format.
pub(crate) fn needs_encoding(format: wgpu::TextureFormat) -> bool {
    !is_float(format) && !format.is_srgb()
}
