//! The names of a run's files.

use crate::app::files::numbered;
use crate::formats::npz::NpzReader;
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

    /// Whether a whole file of labels is there, and not some other `.npz`.
    pub fn has_labels(&self, index: u32) -> bool {
        let file = std::fs::File::open(self.npz(index)).map(std::io::BufReader::new);
        file.is_ok_and(|file| {
            NpzReader::new(file).is_ok_and(|arrays| arrays.has("keypoints_3d") && arrays.has("part"))
        })
    }

    /// Returns the path of a file that belongs to the whole run.
    pub fn of_run(&self, extension: &str) -> PathBuf {
        match self {
            Self::Single(path) => path.with_extension(extension),
            Self::Numbered(stem) => stem.with_added_extension(extension),
        }
    }
}
