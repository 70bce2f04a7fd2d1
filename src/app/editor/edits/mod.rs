//! The edits that panels make to the document, and how each is validated, committed and displayed.

mod close_up;
mod commit;
mod display;
mod measurements;
mod motion;
mod outfit;
mod picking;
mod pointing;
mod scene;
mod shape;
mod variations;

pub(crate) use measurements::Measurements;
pub(crate) use outfit::{OutfitChoice, OutfitLocks, first_part};
pub(crate) use pointing::Selection;
pub(crate) use variations::{Distance, Face};
