//! Safe output files: checks against overwriting an input, backups, and file types by extension.

use crate::base::platform::{canonical, check_writable};
pub(crate) use crate::base::platform::{write_file, write_through};
use crate::formats::has_extension;
use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};

/// Extensions that imply a file format. An output may have any extension that is not listed.
const KNOWN_EXTENSIONS: [&str; 31] = [
    "glb", "gltf", "vrm", "fbx", "obj", "mtl", "bin", "json", "npz", "png", "jpg", "jpeg", "webp", "tga",
    "exr", "bvh", "vrma", "mp4", "webm", "gif", "mov", "mkv", "avi", "hdr", "bmp", "ktx2", "jsonc", "usd",
    "usda", "usdc", "usdz",
];

pub(crate) fn implied_format(output: &Path) -> Option<&'static str> {
    KNOWN_EXTENSIONS.into_iter().find(|extension| has_extension(output, extension))
}

/// Refuses an output that is an input or read-only, or whose extension implies another format.
pub(crate) fn check_output(output: &Path, format: &str, inputs: &[PathBuf]) -> Result<()> {
    if let Ok(output) = canonical(output) {
        let is_input = inputs.iter().any(|input| is_same_file(input, &output));
        ensure!(!is_input, "{} is an input, and will not be written over", output.display());
    }
    let is_wanted = |other: &str| other == format || (format, other) == ("json", "jsonc");
    let implies_another = implied_format(output).is_some_and(|other| !is_wanted(other));
    ensure!(!implies_another, "only .{format} can be written here; end {} in that", output.display());
    check_writable(output).with_context(|| format!("cannot write {}", output.display()))
}

pub(crate) fn is_same_file(a: &Path, b: &Path) -> bool {
    a == b || canonical(a).is_ok_and(|a| canonical(b).is_ok_and(|b| a == b))
}

/// Returns the path of one file of a sequence: `STEM_0000.png` and so on.
#[cfg(feature = "cli")]
pub(crate) fn numbered(stem: &Path, index: u64, format: &str) -> PathBuf {
    let mut path = stem.as_os_str().to_owned();
    path.push(format!("_{index:04}.{format}"));
    path.into()
}

pub(crate) fn write_bytes(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    write_file(path, |out| Ok(out.write_all(bytes.as_ref())?))
}

/// Copies a file that is about to be replaced by other bytes to `NAME.bak`, and says whether it did.
/// An earlier copy that differs moves on to `NAME.2.bak` or the next free number.
pub(crate) fn back_up(path: &Path, new_bytes: &[u8]) -> Result<bool> {
    if !path.is_file() {
        return Ok(false);
    }
    let attempt = || {
        let old_bytes = std::fs::read(path)?;
        if old_bytes == new_bytes {
            return Ok(false);
        }
        let backup = path.with_added_extension("bak");
        if std::fs::read(&backup).is_ok_and(|earlier| earlier != old_bytes) {
            let mut numbered = (2..).map(|number: u64| path.with_added_extension(format!("{number}.bak")));
            std::fs::rename(&backup, numbered.find(|name| !name.exists()).context("no name is free")?)?;
        }
        write_bytes(&backup, old_bytes).map(|()| true)
    };
    attempt().with_context(|| format!("cannot keep a copy of {}", path.display()))
}

/// Whether the file's format can hold only animation.
pub(crate) fn is_animation_file(path: &Path) -> bool {
    has_extension(path, "bvh") || has_extension(path, "vrma")
}
