//! All that differs between a desktop and a browser: files, background work, dialogs and waiting.
//!
//! The two modules offer the same names. Clocks differ too, and are `web_time`'s.

#[cfg(target_family = "wasm")]
mod browser;
#[cfg(not(target_family = "wasm"))]
mod desktop;
#[cfg(feature = "editor")]
mod dialog;

#[cfg(target_family = "wasm")]
use browser as current;
#[cfg(all(target_family = "wasm", feature = "editor"))]
pub(crate) use browser::{
    PageRequest, chosen, store_file, take_in, take_page_requests, work_beside, working_folder,
};
pub(crate) use current::{
    HAS_THREADS, canonical, contents_of, data_folder, file_size, is_file, read, wait_for,
};
#[cfg(feature = "editor")]
pub(crate) use current::{
    IS_APPLICATION, absolute, ask, check_writable, settings_path, spawn, write_file, write_through,
};
#[cfg(not(target_family = "wasm"))]
use desktop as current;
#[cfg(feature = "cli")]
pub(crate) use desktop::{clean_up_on_interruption, keep_freed_memory};
#[cfg(feature = "editor")]
pub(crate) use dialog::{Dialog, DialogAnswer};
use std::path::Path;

/// A file that is being written.
pub(crate) trait Output: std::io::Write + std::io::Seek {}

impl<T: std::io::Write + std::io::Seek> Output for T {}

/// The folder that a file is in, which is `.` for a bare name.
pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
