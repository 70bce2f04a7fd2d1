//! Writing files whole or not at all.

use crate::formats::{folder_of, has_extension};
use anyhow::{Context, Result, ensure};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

/// Endings that promise a format. Any other says nothing, and is the user's business.
const FORMATS: [&str; 15] = [
    "glb", "gltf", "vrm", "fbx", "obj", "mtl", "bin", "json", "npz", "png", "jpg", "jpeg", "webp", "tga",
    "exr",
];

/// Refuses an output that would replace one of the inputs, or whose name promises another format.
pub(crate) fn check_output(output: &Path, format: &str, inputs: &[PathBuf]) -> Result<()> {
    if let Ok(output) = output.canonicalize() {
        let is_input = inputs.iter().any(|input| is_same_file(input, &output));
        ensure!(!is_input, "{} is an input, and will not be written over", output.display());
    }
    let promises_another = FORMATS.iter().any(|&other| other != format && has_extension(output, other));
    ensure!(!promises_another, "only .{format} can be written here; end {} in that", output.display());
    Ok(())
}

pub(crate) fn is_same_file(a: &Path, b: &Path) -> bool {
    a == b || a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}

pub(crate) fn write_bytes(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    write_file(path, |out| Ok(out.write_all(bytes.as_ref())?))
}

/// The file appears whole or not at all.
pub(crate) fn write_file(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let attempt = || {
        // Renaming over a link or a device would replace it instead of writing through it.
        let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        if path.metadata().is_ok_and(|found| !found.is_file()) {
            return buffered(std::fs::File::create(path)?, write);
        }
        let folder = folder_of(&path);
        ensure!(folder.is_dir(), "there is no folder {}", folder.display());
        // An ordinary file, unlike a temporary one, gets the permissions that the user expects.
        let mut partial = tempfile::Builder::new()
            .prefix(".shapewright")
            .make_in(folder, |path| std::fs::File::create_new(path))?;
        buffered(&mut partial, write)?;
        partial.persist(path).map_err(|failure| failure.error)?;
        Ok(())
    };
    attempt().with_context(|| format!("cannot write {}", path.display()))
}

fn buffered(file: impl Write, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let mut out = BufWriter::new(file);
    write(&mut out)?;
    Ok(out.flush()?)
}

pub(crate) fn is_shape_file(path: &Path) -> bool {
    has_extension(path, "json") || has_extension(path, "jsonc")
}
