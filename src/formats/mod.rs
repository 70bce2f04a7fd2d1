//! Reading and writing files.

mod built;
mod fbx;
mod glb;
mod gltf;
pub(crate) mod images;
#[cfg(feature = "cli")]
mod instances;
#[cfg(feature = "cli")]
mod obj;
mod shape_file;

use crate::error::require;
use crate::{Model, Result, limits};
pub(crate) use built::from_mesh;
pub(crate) use glb::to_glb;
pub(crate) use gltf::read as read_gltf;
use std::path::Path;
#[cfg(feature = "cli")]
pub(crate) use {instances::read_instances, obj::write_obj, shape_file::read_json};

pub(crate) fn open(path: &Path) -> Result<Model> {
    let read = |bytes: Vec<u8>| {
        if has_extension(path, "fbx") {
            fbx::read_fbx(&bytes, path)
        } else if has_extension(path, "obj") {
            fbx::read_obj(&bytes, path)
        } else {
            read_gltf(&bytes, Some(folder_of(path)))
        }
    };
    read_file(path).and_then(read).map_err(|error| error.in_file(path))
}

pub(crate) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// Only regular files, since a pipe or a device might never end.
fn read_file(path: &Path) -> Result<Vec<u8>> {
    let metadata = std::fs::metadata(path)?;
    require!(metadata.is_file(), "it is not a regular file");
    limits::FILE_BYTES.check(metadata.len())?;
    Ok(std::fs::read(path)?)
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
