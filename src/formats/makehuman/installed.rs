//! Where the realistic human is installed, and reading it from there.

use crate::base::platform;
use crate::formats::{gltf, side_files};
use crate::{Error, Model, Result};
use std::path::PathBuf;

/// The number changes whenever the model that is built does, so that an older one is never taken for it.
const FOLDER: &str = "human-1";

#[derive(Clone, Copy)]
pub(crate) enum InstalledFile {
    Human,
    /// The [cage](super::Cage), with the human's skeleton.
    Cage,
}

impl InstalledFile {
    pub fn path(self) -> Result<PathBuf> {
        let folder = platform::data_folder().ok_or_else(|| {
            crate::base::error::invalid!("the realistic human needs the desktop program, and a home folder")
        })?;
        Ok(folder.join(FOLDER).join(match self {
            Self::Human => "human.glb",
            Self::Cage => "cage.glb",
        }))
    }

    pub fn model(self) -> Result<Model> {
        let path = self.path()?;
        if !platform::is_file(&path) {
            return Err(Error::HumanNotInstalled);
        }
        let read = side_files::read_file(&path).and_then(|bytes| gltf::read(&bytes, None));
        read.map_err(|error| {
            crate::base::error::invalid!("{error}; to mend it, run: shapewright install human").in_file(&path)
        })
    }
}
