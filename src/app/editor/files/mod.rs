//! Opening, saving, autosaving and exporting.

#[cfg(any(feature = "web", test))]
mod autosave;

mod capture;
#[cfg(feature = "cli")]
mod data_set;
mod drag_and_drop;
mod export;
mod link;
mod open;
mod save;

#[cfg(any(feature = "web", test))]
pub(crate) use autosave::Autosave;
#[cfg(any(feature = "web", test))]
pub(crate) use link::text_in_link;
