//! Reading and writing files.

mod fbx;
mod glb;
mod gltf;
pub(crate) mod images;
mod instances;
mod obj;
mod shape_file;

use crate::error::require;
use crate::{Model, Result, limits};
pub(crate) use instances::read_instances;
pub(crate) use obj::write_obj;
pub(crate) use shape_file::read_json;
use std::path::Path;

impl Model {
    /// Opens a `.glb`, `.gltf`, `.vrm`, `.fbx` or `.obj` file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let read = |bytes: Vec<u8>| match () {
            () if has_extension(path, "fbx") => fbx::read_fbx(&bytes, path),
            () if has_extension(path, "obj") => fbx::read_obj(&bytes, path),
            () => gltf::read(&bytes, Some(folder_of(path))),
        };
        read_file(path).and_then(read).map_err(|error| error.in_file(path))
    }

    /// Reads a glTF file, binary or text, that refers to no other file.
    pub fn from_gltf(bytes: &[u8]) -> Result<Self> {
        gltf::read(bytes, None)
    }

    /// The built-in figure.
    pub fn figure() -> Result<Self> {
        Self::from_gltf(include_bytes!("../../assets/figure.glb"))
    }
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

pub(crate) fn is_shape_file(path: &Path) -> bool {
    has_extension(path, "json") || has_extension(path, "jsonc")
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
