//! Working on the text of a shape or scene file: updating it under its comments, and salvaging it.

#[cfg(any(feature = "web", test))]
mod salvage;
mod tree;
mod update;

#[cfg(any(feature = "web", test))]
pub(crate) use salvage::salvaged;
pub(crate) use update::{under_comments_of, updated};
