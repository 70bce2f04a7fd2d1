//! The programs: the command line, the editor in a window or a browser, and the Python module.

#[cfg(feature = "cli")]
pub(crate) mod cli;
mod documents;
mod editor;
mod files;
#[cfg(feature = "cli")]
mod pictures;
#[cfg(feature = "python")]
mod python;
#[cfg(feature = "cli")]
mod submesh_arrays;
mod video;
#[cfg(feature = "web")]
mod web;
#[cfg(feature = "cli")]
mod window;
