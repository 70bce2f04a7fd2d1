//! What the data lacks of a body: its skin, eyes, teeth, brows and hair.

mod eyes;
mod facial_hair;
mod hair_textures;
mod hairstyles;
mod mouth;
mod scalp;
mod skin;
mod strands;
mod wrinkles;

use super::body::Body;
use super::dataset::Dataset;
use super::modelling::{Attachment, Layer, Part};
use crate::Result;
pub(super) use scalp::dome;

/// The bare body comes first.
pub(super) fn parts(body: &Body, dataset: &Dataset) -> Result<Vec<Part>> {
    let (piece, finish) = skin::skin(body, dataset)?;
    let wrinkles = wrinkles::wrinkles(body, &piece, &finish);
    let bare = Part::new("body", Layer::Body, Attachment::Face, vec![(piece, finish), wrinkles]);
    let cards = hair_textures::Cards::new()?;
    let mut parts = vec![bare, eyes::eyes(body)?, mouth::teeth(body), facial_hair::brows(body)?];
    parts.extend(hairstyles::all(body, &cards)?);
    parts.extend(facial_hair::beards(body, &cards)?);
    Ok(parts)
}
