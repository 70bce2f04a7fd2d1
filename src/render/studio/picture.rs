//! A picture that has been read back from the device.

use crate::base::error::{invalid, require};
use crate::render::stats::FrameStats;
use crate::{Labels, Result};

/// A finished picture.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Picture {
    /// The width in pixels.
    pub width: u32,
    /// The height in pixels.
    pub height: u32,
    /// sRGB red, green and blue, and straight alpha, row by row from the top.
    pub rgba: Vec<u8>,
    /// The statistics of its frame.
    pub stats: FrameStats,
}

impl Picture {
    /// Writes it as a PNG file.
    pub fn write_png(&self, out: impl std::io::Write) -> Result<()> {
        self.write_png_with(out, None)
    }

    /// The file carries a keyword with its text, if they are given.
    pub(crate) fn write_png_with(&self, out: impl std::io::Write, text: Option<[&str; 2]>) -> Result<()> {
        let expected = 4 * u64::from(self.width) * u64::from(self.height);
        require!(self.rgba.len() as u64 == expected, "the picture's size does not match its pixels");
        let write = || {
            let mut encoder = png::Encoder::new(out, self.width, self.height);
            encoder.set_color(png::ColorType::Rgba);
            encoder.set_compression(png::Compression::Fast);
            text.map_or(Ok(()), |[keyword, text]| {
                encoder.add_text_chunk(keyword.to_owned(), text.to_owned())
            })?;
            let mut writer = encoder.write_header()?;
            writer.write_image_data(&self.rgba)?;
            writer.finish()
        };
        Ok(write().map_err(std::io::Error::other)?)
    }

    /// Draws its labels over it: each person's body parts, box and keypoints. A hidden keypoint is a ring.
    pub fn draw_labels(&mut self, labels: &Labels) -> Result<()> {
        let image = image::ImageBuffer::from_raw(self.width, self.height, &mut self.rgba[..]);
        labels.draw_over(&mut image.ok_or_else(|| invalid!("the picture's size does not match its pixels"))?)
    }
}
