//! The names of a run's files.

use crate::app::files::numbered;
use std::path::PathBuf;

#[derive(Clone, Debug)]
pub(crate) enum PictureFiles {
    /// There is one picture, with this path.
    Single(PathBuf),
    /// Each picture has its number after this stem.
    Numbered(PathBuf),
}

impl PictureFiles {
    pub fn png(&self, index: u32) -> PathBuf {
        match self {
            Self::Single(path) => path.clone(),
            Self::Numbered(stem) => numbered(stem, index.into(), "png"),
        }
    }

    pub fn npz(&self, index: u32) -> PathBuf {
        self.png(index).with_extension("npz")
    }

    /// Returns the path of a file that belongs to the whole run.
    pub fn of_run(&self, extension: &str) -> PathBuf {
        match self {
            Self::Single(path) => path.with_extension(extension),
            Self::Numbered(stem) => stem.with_added_extension(extension),
        }
    }
}
