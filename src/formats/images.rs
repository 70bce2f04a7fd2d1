//! Image files, which stay encoded until something needs their pixels.

use crate::error::invalid;
use crate::model::Image;
use crate::{Error, Result, Warning, limits};
use basisu::{DecodeFlags, TargetFormat, Transcoder};
use image::{ImageFormat, ImageReader, RgbaImage};
use std::borrow::Cow;
use std::io::Cursor;

const KTX2: &[u8] = b"\xabKTX 20";

/// The image if its header can be read, or else a warning. Only one past the limit is an error.
pub(super) fn checked(
    name: String,
    bytes: Result<Vec<u8>>,
    warnings: &mut Vec<Warning>,
) -> Result<Option<Image>> {
    let check = |bytes: Vec<u8>| {
        let (width, height) = if bytes.starts_with(KTX2) {
            transcoder(&bytes)?.base_dimensions()
        } else {
            reader(&bytes).into_dimensions().map_err(unreadable)?
        };
        limits::PIXELS_A_SIDE.check(width.max(height)).map(|()| bytes)
    };
    match bytes.and_then(check) {
        Ok(bytes) => return Ok(Some(Image { name, bytes: bytes.into() })),
        Err(error @ Error::Limit { .. }) => return Err(error),
        Err(error) => warnings.push(Warning::Texture { name, problem: format!("{error}; it is left out") }),
    }
    Ok(None)
}

/// The bytes must have passed `checked`, which is what limits the memory.
pub(crate) fn decode(bytes: &[u8]) -> Result<RgbaImage> {
    let pixels = if bytes.starts_with(KTX2) {
        let transcoder = transcoder(bytes)?;
        let (width, height) = transcoder.base_dimensions();
        RgbaImage::from_raw(
            width,
            height,
            transcoder.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE).map_err(damaged)?,
        )
    } else {
        Some(reader(bytes).decode().map_err(unreadable)?.into_rgba8())
    };
    pixels.filter(|pixels| !pixels.is_empty()).ok_or_else(|| invalid!("it has no pixels"))
}

/// Its MIME type and bytes, in one of the two formats that plain glTF has.
pub(super) fn as_png_or_jpeg(bytes: &[u8]) -> Result<(&'static str, Cow<'_, [u8]>)> {
    if let Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg)) = image::guess_format(bytes) {
        return Ok((format.to_mime_type(), bytes.into()));
    }
    let mut png = Cursor::new(Vec::new());
    decode(bytes)?.write_to(&mut png, ImageFormat::Png).map_err(unreadable)?;
    Ok((ImageFormat::Png.to_mime_type(), png.into_inner().into()))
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
