//! Reading a model's file, and finding those that it names.

use crate::error::require;
use crate::{Result, limits};
use std::path::{Path, PathBuf};

/// Only regular files, since a pipe or a device might never end.
pub(crate) fn read_file(path: &Path) -> Result<Vec<u8>> {
    let metadata = std::fs::metadata(path)?;
    require!(metadata.is_file(), "it is not a regular file");
    limits::FILE_BYTES.check(metadata.len())?;
    Ok(std::fs::read(path)?)
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Whether a path, written with forward slashes, names another machine. Even to ask if it exists is to connect.
pub(super) fn is_remote(path: &str) -> bool {
    path.starts_with("//") || path.starts_with("/??/") || path.contains("://")
}

/// Where a file that a model names may be: where it says, or else in the usual folders beside the model.
pub(super) fn folders_to_search(model: &Path, stored: &str) -> Vec<PathBuf> {
    let folder = folder_of(model);
    let stored = stored.replace('\\', "/");
    let mut folders = vec![
        folder.to_owned(),
        model.with_extension("fbm"),
        folder.join("textures"),
        folder.join("Textures"),
    ];
    if !is_remote(&stored) {
        folders.insert(0, folder.join(Path::new(&stored).parent().unwrap_or(Path::new(""))));
    }
    folders
}

pub(super) fn file_name(stored: &str) -> &str {
    stored.rsplit(['/', '\\']).next().unwrap_or(stored)
}

/// Its name may differ in case, or in Unicode's normal form.
pub(super) fn find(model: &Path, stored: &str) -> Option<PathBuf> {
    let name = file_name(stored);
    let wanted = crate::names::folded(name);
    let within = |folder: PathBuf| {
        if folder.join(name).is_file() {
            return Some(folder.join(name));
        }
        let mut entries = std::fs::read_dir(folder).ok()?.flatten();
        let found =
            entries.find(|entry| crate::names::folded(&entry.file_name().to_string_lossy()) == wanted)?;
        Some(found.path()).filter(|path| path.is_file())
    };
    folders_to_search(model, stored).into_iter().find_map(within)
}
