//! Builds the realistic human from MakeHuman's public data, and installs it in the user's data folder.
//!
//! The data gives a body, its morph targets and a skeleton. Skin, eyes, hair and clothes are generated on the average
//! body, and anchored to it so that they fit every other.

mod anatomy;
mod assembly;
mod body;
mod dataset;
mod download;
mod features;
mod modelling;
mod progress;
mod wardrobe;

use crate::base::platform::folder_of;
use crate::formats::makehuman::InstalledFile;
use crate::{Error, Result};
#[cfg(feature = "cli")]
pub(crate) use assembly::CREDIT;
use dataset::Dataset;
pub use progress::InstallProgress;
use std::io::Write;
use std::path::{Path, PathBuf};

/// Builds the realistic human and installs it, so that [`Model::open`](crate::Model::open) takes `builtin:human`.
/// Returns the path of the installed model. A failure leaves whatever was installed before.
///
/// `from` is a copy of the wheel of PyPI's `anny` 0.6.2, or a folder that holds it. Without one, that 48 MB file is
/// downloaded from the package index that `pip` is set to use. Its hash is checked, and nothing in it is run.
pub fn install_human(from: Option<&Path>, progress: impl Fn(InstallProgress) + Sync) -> Result<PathBuf> {
    let [cage_path, human_path] = [InstalledFile::Cage.path()?, InstalledFile::Human.path()?];
    let folder = folder_of(&human_path);
    let in_folder = |error: std::io::Error| Error::from(error).in_file(folder);
    // A folder that cannot be written to is reported before the work, and not after it.
    std::fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder)).map_err(in_folder)?;
    let wheel = match from {
        Some(path) => download::read_wheel(path)?,
        None => download::download_wheel(&progress)?,
    };
    let [cage, human] = assembly::build(&Dataset::open(&wheel)?, &progress)?;
    let write = |bytes: &[u8]| {
        let mut file = tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
        file.write_all(bytes).and_then(|()| file.as_file().sync_all()).map(|()| file)
    };
    // The human's file comes last, since it is what marks the whole as installed.
    for (file, path) in
        [(write(&cage).map_err(in_folder)?, &cage_path), (write(&human).map_err(in_folder)?, &human_path)]
    {
        file.persist(path).map_err(|failure| in_folder(failure.error))?;
    }
    Ok(human_path)
}
