//! The editor and its panels, for a window or a page to show. It draws only while something changes.

mod commands;
mod document;
mod edits;
mod files;
mod panels;
mod screen;
mod state;
#[cfg(test)]
mod tests;
mod theme;
mod thumbnails;
mod touch_scroll;
mod viewport;

pub(crate) use screen::{Screen, SurfaceHost};
pub(crate) use state::{AppState, Command, Editor, OpenedDocument};
#[cfg(feature = "cli")]
pub(crate) use theme::add_system_fonts;
#[cfg(feature = "web")]
pub(crate) use {files::Autosave, files::text_in_link, state::AutosaveChoice, state::Intent};
