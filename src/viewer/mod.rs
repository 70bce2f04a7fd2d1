//! The editor and its panels, for a window or a page to show. It draws only while something changes.

mod commands;
mod desk;
mod directing;
mod document;
mod dressing;
mod editor;
mod haste;
mod jobs;
mod link;
mod motion;
mod opened;
mod overlay;
mod pacing;
mod panels;
mod presets;
mod requests;
mod screen;
mod sculpting;
mod shaping;
mod stage;
mod staged;
mod stopwatch;
mod tailoring;
mod theme;
mod transport;
mod viewport;
mod watch;

pub(crate) use desk::Desk;
#[cfg(feature = "web")]
pub(crate) use document::Person;
pub(crate) use editor::Editor;
pub(crate) use opened::Opened;
pub(crate) use requests::Command;
pub(crate) use screen::{Frame, Screen};
