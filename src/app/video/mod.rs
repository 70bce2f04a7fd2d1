//! Encoding pictures as video, for `render` and the editor.

mod encoder;
mod gif;

pub(crate) use encoder::{VideoFormat, VideoSettings};
