//! Decoding, encoding, sampling and downsampling images. An image stays encoded until something needs its pixels.

mod compositor;

use super::budget::{Budget, PIXEL_BYTES};
use crate::asset::model::{Filter, Image, ImageFile, Texture, Wrap};
use crate::base::error::invalid;
use crate::base::limits;
use crate::base::sorted::sorted_unique;
use crate::base::srgb::{byte_from_linear, linear_from_byte};
use crate::{Error, Result, Warning};
use basisu::{DecodeFlags, TargetFormat, Transcoder};
pub(super) use compositor::{Compositor, Texel};
use glam::{Vec2, Vec3, Vec4};
use image::{ImageFormat, ImageReader, RgbaImage};
use rayon::prelude::*;
use std::borrow::Cow;
use std::io::Cursor;
use std::path::PathBuf;

const KTX2: &[u8] = b"\xabKTX 20";

/// Checks an image's header and charges the budget. An unreadable image gives a warning and `None`, and only one
/// that is past a limit is an error.
pub(super) fn validate(
    name: String,
    read: Result<(Vec<u8>, Option<ImageFile>)>,
    budget: &Budget,
    warnings: &mut Vec<Warning>,
) -> Result<Option<Image>> {
    let check = |(bytes, file): (Vec<u8>, Option<ImageFile>)| {
        let (width, height) = size(&bytes)?;
        limits::PIXELS_PER_SIDE.check(width.max(height))?;
        budget.spend(width * height, PIXEL_BYTES)?;
        budget.spend(bytes.len(), 1).map(|()| (bytes, file))
    };
    match read.and_then(check) {
        Ok((bytes, file)) => Ok(Some(Image { name, bytes: bytes.into(), files: Vec::from_iter(file) })),
        Err(error @ Error::Limit { .. }) => Err(error),
        Err(error) => {
            warnings.push(unreadable_image_warning(name, &error));
            Ok(None)
        }
    }
}

/// The files that these images were made from. It is an error if any is from outside its model's folders.
pub(crate) fn allowed_files<'a>(images: impl Iterator<Item = &'a Image>) -> Result<Vec<PathBuf>> {
    let files: Vec<&ImageFile> = images.flat_map(|image| &image.files).collect();
    let outside = sorted_unique(files.iter().filter(|file| file.is_outside).map(|file| file.path.clone()));
    if outside.is_empty() {
        Ok(files.iter().map(|file| file.path.clone()).collect())
    } else {
        Err(Error::OutsideImages(outside))
    }
}

pub(crate) fn unreadable_image_warning(name: String, error: &Error) -> Warning {
    Warning::Texture { name, problem: format!("{error}; it is left out") }
}

fn size(bytes: &[u8]) -> Result<(u32, u32)> {
    if bytes.starts_with(KTX2) {
        Ok(transcoder(bytes)?.base_dimensions())
    } else {
        reader(bytes).into_dimensions().map_err(unreadable)
    }
}

/// The bytes must have passed `validate`, which is what limits the memory.
pub(crate) fn decode(bytes: &[u8]) -> Result<RgbaImage> {
    let pixels = if bytes.starts_with(KTX2) {
        let transcoder = transcoder(bytes)?;
        let (width, height) = transcoder.base_dimensions();
        let rgba = transcoder.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE).map_err(damaged)?;
        RgbaImage::from_raw(width, height, rgba)
    } else {
        Some(reader(bytes).decode().map_err(unreadable)?.into_rgba8())
    };
    pixels.filter(|pixels| !pixels.is_empty()).ok_or_else(|| invalid!("it has no pixels"))
}

/// The texel at a column and a row that may lie beyond the image.
fn wrapped_texel(texture: &Texture, pixels: &RgbaImage, place: Vec2, is_srgb: bool) -> Vec4 {
    let along = |axis: usize, size: u32| {
        let (index, size) = (place[axis].floor() as i64, i64::from(size));
        match texture.sampler.wrap[axis] {
            Wrap::Repeat => index.rem_euclid(size) as u32,
            Wrap::Mirror => index.rem_euclid(2 * size).min(2 * size - 1 - index.rem_euclid(2 * size)) as u32,
            Wrap::Clamp => index.clamp(0, size - 1) as u32,
        }
    };
    let texel @ [red, green, blue, _] = pixels[(along(0, pixels.width()), along(1, pixels.height()))].0;
    let plain = Vec4::from(texel.map(f32::from)) / 255.0;
    if is_srgb { Vec3::from([red, green, blue].map(linear_from_byte)).extend(plain.w) } else { plain }
}

fn size_of_image(pixels: &RgbaImage) -> Vec2 {
    Vec2::new(pixels.width() as f32, pixels.height() as f32)
}

/// The nearest texel of a colour texture, in linear light. `uv` has been through the texture's transform.
pub(crate) fn sample_nearest(texture: &Texture, pixels: &RgbaImage, uv: Vec2) -> Vec4 {
    wrapped_texel(texture, pixels, uv * size_of_image(pixels), true)
}

/// Samples one mip level by the texture's own filter. The result is linear.
pub(crate) fn sample(texture: &Texture, pixels: &RgbaImage, uv: Vec2, is_srgb: bool) -> Vec4 {
    let place = uv * size_of_image(pixels);
    let texel = |x: f32, y: f32| wrapped_texel(texture, pixels, place + Vec2::new(x, y), is_srgb);
    if texture.sampler.magnify == Filter::Nearest {
        return texel(0.0, 0.0);
    }
    let fraction = (place - 0.5).fract_gl();
    let row = |y: f32| texel(-0.5, y).lerp(texel(0.5, y), fraction.x);
    row(-0.5).lerp(row(0.5), fraction.y)
}

/// Returns a MIME type and bytes, in one of the two formats that plain glTF has.
pub(super) fn as_png_or_jpeg(bytes: &[u8]) -> Result<(&'static str, Cow<'_, [u8]>)> {
    if let Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg)) = image::guess_format(bytes) {
        return Ok((format.to_mime_type(), bytes.into()));
    }
    Ok((ImageFormat::Png.to_mime_type(), encode_png(&decode(bytes)?)?.into()))
}

/// Returns an image's colours with no alpha, and its alpha on white, unless it is opaque already.
pub(super) fn split_alpha(bytes: &[u8]) -> Result<Option<[Vec<u8>; 2]>> {
    if matches!(image::guess_format(bytes), Ok(ImageFormat::Jpeg)) {
        return Ok(None);
    }
    let pixels = decode(bytes)?;
    if pixels.pixels().all(|pixel| pixel[3] == u8::MAX) {
        return Ok(None);
    }
    let part = |of: fn([u8; 4]) -> [u8; 4]| {
        encode_png(&image_from_fn(pixels.width(), pixels.height(), |x, y| of(pixels[(x, y)].0)))
    };
    Ok(Some([
        part(|[red, green, blue, _]| [red, green, blue, 255])?,
        part(|[.., alpha]| [255, 255, 255, alpha])?,
    ]))
}

pub(crate) fn encode_png(pixels: &RgbaImage) -> Result<Vec<u8>> {
    let mut bytes = Cursor::new(Vec::new());
    pixels.write_to(&mut bytes, ImageFormat::Png).map_err(unreadable)?;
    Ok(bytes.into_inner())
}

/// Makes an image from a function of each pixel's coordinates, in parallel.
pub(crate) fn image_from_fn(
    width: u32,
    height: u32,
    pixel_at: impl Fn(u32, u32) -> [u8; 4] + Sync,
) -> RgbaImage {
    let mut image = RgbaImage::new(width, height);
    image.par_chunks_mut(4 * width as usize).enumerate().for_each(|(y, row)| {
        for (pixel, x) in row.as_chunks_mut().0.iter_mut().zip(0..) {
            *pixel = pixel_at(x, y as u32);
        }
    });
    image
}

/// The next mip level, by a box filter. Colours are averaged in linear light, or fine detail would darken with distance.
pub(crate) fn next_mip_level(pixels: &RgbaImage, is_srgb: bool) -> RgbaImage {
    let (width, height) = pixels.dimensions();
    image_from_fn((width / 2).max(1), (height / 2).max(1), |x, y| {
        let four = [(0, 0), (1, 0), (0, 1), (1, 1)]
            .map(|(i, j)| pixels[((2 * x + i).min(width - 1), (2 * y + j).min(height - 1))]);
        std::array::from_fn(|channel| {
            if is_srgb && channel < 3 {
                byte_from_linear(four.iter().map(|pixel| linear_from_byte(pixel[channel])).sum::<f32>() / 4.0)
            } else {
                ((four.iter().map(|pixel| u32::from(pixel[channel])).sum::<u32>() + 2) / 4) as u8
            }
        })
    })
}

fn reader(bytes: &[u8]) -> ImageReader<Cursor<&[u8]>> {
    // TGA is the one format with no signature.
    let mut reader =
        ImageReader::with_format(Cursor::new(bytes), image::guess_format(bytes).unwrap_or(ImageFormat::Tga));
    reader.no_limits();
    reader
}

fn transcoder(bytes: &[u8]) -> Result<Transcoder<'_>> {
    Transcoder::new(bytes).map_err(damaged)
}

fn damaged(error: basisu::Error) -> Error {
    unreadable(format_args!("{error:?}"))
}

fn unreadable(error: impl std::fmt::Display) -> Error {
    invalid!("it is not a readable PNG, JPEG, WebP, KTX2, TGA or BMP image ({error})")
}
