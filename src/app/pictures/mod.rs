//! Runs of pictures as files, with their labels, for the commands, the editor and Python.

mod annotations;
mod files;
mod fingerprint;
mod options;
mod shard;
mod shuffled;
mod writer;

pub(crate) use annotations::Annotations;
pub(crate) use files::PictureFiles;
pub(crate) use options::{DEFAULT_FPS, PictureOptions};
pub(crate) use shard::Shard;
pub(crate) use shuffled::ShuffledRun;
pub(crate) use writer::write_in_background;
