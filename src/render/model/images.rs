//! Uploading a model's images as mipmapped textures. Each is decoded and stored once.

use crate::asset::model::{Image, Texture, TextureSlot};
use crate::formats::images::{decode, next_mip_level, unreadable_image_warning};
use crate::render::device::{Context, textures};
use crate::{Model, Result, Warning};
use image::RgbaImage;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

/// A device keeps a staging copy of each write until it has taken it in, so images are sent this much at a time.
const BYTES_PER_WRITE: u32 = 4 << 20;
/// At most this many decoded images are held in memory at once.
const MAX_AT_ONCE: usize = 8;

/// A texture is identified by its image's bytes, and by whether they are read as sRGB.
type ImageKey = (*const u8, bool);

pub(super) struct Images(FxHashMap<ImageKey, wgpu::Texture>);

fn source<'a>(model: &'a Model, texture: &Texture, map: TextureSlot) -> Option<(ImageKey, &'a Image)> {
    let image = model.images().get(texture.image)?.as_ref()?;
    Some(((image.bytes.as_ptr(), map.is_srgb()), image))
}

impl Images {
    /// Uploads the images of these materials. One that cannot be decoded is left out, with a warning.
    pub fn upload(
        context: &Context,
        model: &Model,
        materials: impl Iterator<Item = usize>,
        warnings: &mut Vec<Warning>,
    ) -> Result<Self> {
        let mut seen = FxHashSet::default();
        let uses = materials.flat_map(|index| {
            TextureSlot::ALL.map(|map| source(model, model.materials()[index].texture(map)?, map))
        });
        let wanted: Vec<(ImageKey, &Image)> = uses.flatten().filter(|(key, _)| seen.insert(*key)).collect();
        let mut all = FxHashMap::default();
        for some in wanted.chunks(rayon::current_num_threads().min(MAX_AT_ONCE)) {
            let encoded: Vec<&[u8]> = some.iter().map(|(_, image)| &*image.bytes).collect();
            let decoded: Vec<_> = encoded.into_par_iter().map(decode).collect();
            for (&(key, image), pixels) in some.iter().zip(decoded) {
                let mut pixels = match pixels {
                    Ok(pixels) => pixels,
                    Err(error) => {
                        warnings.push(unreadable_image_warning(image.name.clone(), &error));
                        continue;
                    }
                };
                let max_side = context.limits.max_texture_dimension_2d;
                if pixels.width().max(pixels.height()) > max_side {
                    let problem =
                        format!("it is scaled down to this device's limit of {max_side} pixels a side");
                    warnings.push(Warning::Texture { name: image.name.clone(), problem });
                }
                while pixels.width().max(pixels.height()) > max_side {
                    pixels = next_mip_level(&pixels, key.1);
                }
                all.insert(key, with_mipmaps(context, &image.name, pixels, key.1)?);
            }
        }
        Ok(Self(all))
    }

    pub fn view(&self, model: &Model, texture: &Texture, map: TextureSlot) -> Option<wgpu::TextureView> {
        Some(self.0.get(&source(model, texture, map)?.0)?.create_view(&Default::default()))
    }

    pub fn bytes(&self) -> u64 {
        self.0.values().map(textures::bytes_of).sum()
    }
}

fn with_mipmaps(
    context: &Context,
    name: &str,
    mut pixels: RgbaImage,
    is_srgb: bool,
) -> Result<wgpu::Texture> {
    let format = if is_srgb { wgpu::TextureFormat::Rgba8UnormSrgb } else { wgpu::TextureFormat::Rgba8Unorm };
    let size = textures::extent(pixels.dimensions().into());
    let texture = context.create_texture(&wgpu::TextureDescriptor {
        mip_level_count: size.max_mips(wgpu::TextureDimension::D2),
        ..textures::descriptor(name, size, format, wgpu::TextureUsages::COPY_DST)
    })?;
    let mut waiting = 0;
    for mip_level in 0..texture.mip_level_count() {
        let row_bytes = 4 * pixels.width();
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row_bytes), ..Default::default() };
        let rows = BYTES_PER_WRITE.div_ceil(row_bytes);
        for (band, y) in pixels.chunks((rows * row_bytes) as usize).zip((0..).step_by(rows as usize)) {
            let origin = wgpu::Origin3d { x: 0, y, z: 0 };
            let place = wgpu::TexelCopyTextureInfo { mip_level, origin, ..texture.as_image_copy() };
            let size = textures::extent([pixels.width(), band.len() as u32 / row_bytes]);
            context.queue.write_texture(place, band, layout, size);
            waiting += band.len() as u32;
            if waiting >= BYTES_PER_WRITE {
                context.flush()?;
                waiting = 0;
            }
        }
        pixels = next_mip_level(&pixels, is_srgb);
    }
    Ok(texture)
}
