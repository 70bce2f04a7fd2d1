//! Tools for modelling on the average body: anchored polygon meshes, their UV layouts, and painted textures.

mod form;
mod noise;
mod part;
mod piece;
mod texture;
mod unwrap;

pub(super) use form::Form;
pub(super) use noise::{noise, ridge};
pub(super) use part::{Attachment, Finish, Layer, Part, srgb};
pub(super) use piece::{Face, Piece, Point};
pub(super) use texture::{Paint, Texel, paint, paint_square};
pub(super) use unwrap::unwrap;
