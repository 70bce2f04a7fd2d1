//! The platform on a desktop, with a disk and threads.

#[cfg(feature = "editor")]
mod atomic_write;
#[cfg(feature = "editor")]
mod editor;

#[cfg(feature = "cli")]
pub(crate) use atomic_write::clean_up_on_interruption;
use std::io;
use std::path::{Path, PathBuf};
#[cfg(feature = "editor")]
pub(crate) use {
    atomic_write::{check_writable, write_file, write_through},
    editor::{IS_APPLICATION, ask, settings_path, spawn},
    std::path::absolute,
};

/// Whether there are other threads, and so whether this one can wait for the device.
pub(crate) const HAS_THREADS: bool = true;

/// Blocks on a future. Only in a browser, which cannot block, is the result ever `None`.
pub(crate) fn wait_for<T>(work: impl Future<Output = T>) -> Option<T> {
    Some(pollster::block_on(work))
}

/// The user's folder for what Shapewright installs.
pub(crate) fn data_folder() -> Option<PathBuf> {
    Some(directories::ProjectDirs::from("", "", "shapewright")?.data_local_dir().to_owned())
}

/// The size in bytes, or `None` if it is not a regular file.
pub(crate) fn file_size(path: &Path) -> io::Result<Option<u64>> {
    let metadata = path.metadata()?;
    Ok(metadata.is_file().then_some(metadata.len()))
}

pub(crate) fn is_file(path: &Path) -> bool {
    path.is_file()
}

pub(crate) fn read(path: &Path) -> io::Result<Vec<u8>> {
    std::fs::read(path)
}

/// A folder's entries, or none if it cannot be listed.
pub(crate) fn contents_of(folder: &Path) -> Vec<PathBuf> {
    std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

/// The absolute path of something that exists, with all links followed. On Windows it has no `\\?\` unless it needs
/// that, since `..` and `/` mean nothing in such a path, and most programs refuse one.
pub(crate) fn canonical(path: &Path) -> io::Result<PathBuf> {
    dunce::canonicalize(path)
}

/// A software driver frees its lists of triangles after each frame. glibc would hand those pages back to the system,
/// and fault them in again in the next. It keeps twice the size of the largest mapped block that it has seen freed,
/// if that was under 32 MiB: see `M_MMAP_THRESHOLD` in mallopt(3).
#[cfg(feature = "cli")]
pub(crate) fn keep_freed_memory() {
    if cfg!(all(target_os = "linux", target_env = "gnu")) {
        drop(std::hint::black_box(Vec::<u8>::with_capacity(31 << 20)));
    }
}
