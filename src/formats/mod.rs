//! Reading and writing files.

mod gltf;
mod instances;
mod obj;
mod shape_file;

use crate::error::require;
use crate::{Model, Result, limits};
pub(crate) use instances::read_instances;
pub(crate) use obj::write_obj;
use std::path::Path;

impl Model {
    /// Opens a `.glb`, `.gltf` or `.vrm` file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let open = || {
            let other_format = ["fbx", "obj"].into_iter().any(|extension| has_extension(path, extension));
            require!(!other_format, "only glTF (.glb, .gltf, .vrm) can be opened; export it as that");
            gltf::read(&read_file(path)?, Some(folder))
        };
        open().map_err(|error| error.in_file(path))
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
