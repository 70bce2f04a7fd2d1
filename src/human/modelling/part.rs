//! A generated part, before it is bound to the cage: its pieces, their materials, and what it covers.

use super::piece::Piece;
use crate::Material;
use crate::asset::model::TextureSlot;
use crate::base::srgb::linear_from_byte;
use glam::Vec3;
use std::sync::Arc;

/// How deep a site is under a part, in metres. It is negative where the part is not.
pub(crate) type Cover = Box<dyn Fn(Vec3) -> f32 + Send + Sync>;

/// A part hides what it covers of the layers before its own. The numbers are on the scale of MakeHuman's `z_depth`.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(crate) enum Layer {
    Body = 0,
    Hair = 2,
    Shoes = 5,
    Bottom = 45,
    Top = 48,
    Tie = 55,
    Jacket = 60,
    Outermost = 70,
}

/// What a part's thickness grows with, and whether it moves with the face.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Attachment {
    Body,
    Head,
    Face,
}

pub(crate) struct Part {
    pub name: &'static str,
    pub layer: Layer,
    pub attachment: Attachment,
    pub pieces: Vec<(Piece, Finish)>,
    pub cover: Option<Cover>,
}

/// A material with its encoded images. Clones of one are one material in the model.
#[derive(Clone)]
pub(crate) struct Finish {
    pub material: Material,
    pub images: Vec<(TextureSlot, Arc<[u8]>)>,
    /// Whether `Point::normal` shades it. Otherwise its faces' own normals do.
    pub has_own_normals: bool,
    /// The target that moves its points from their sites, where they have no area, to their positions.
    pub unfolded_by: Option<&'static str>,
    /// Whether it stands so far off the skin that it may follow the body roughly, which takes far fewer deltas.
    pub is_loose: bool,
}

/// Converts an sRGB `0xRRGGBB` to linear light.
pub(crate) fn srgb(hex: u32) -> Vec3 {
    let [_, red, green, blue] = hex.to_be_bytes();
    [red, green, blue].map(linear_from_byte).into()
}

impl Part {
    pub fn new(
        name: &'static str,
        layer: Layer,
        attachment: Attachment,
        pieces: Vec<(Piece, Finish)>,
    ) -> Self {
        Self { name, layer, attachment, pieces, cover: None }
    }

    pub fn covering(self, cover: impl Fn(Vec3) -> f32 + Send + Sync + 'static) -> Self {
        Self { cover: Some(Box::new(cover)), ..self }
    }
}

impl Finish {
    pub fn plain(name: &str, color: u32, roughness: f32) -> Self {
        let material = Material {
            name: name.to_owned(),
            base_color: srgb(color).extend(1.0),
            roughness,
            ..Material::fallback()
        };
        Self { material, images: Vec::new(), has_own_normals: false, unfolded_by: None, is_loose: false }
    }

    pub fn double_sided(mut self) -> Self {
        self.material.double_sided = true;
        self
    }

    pub fn with_own_normals(self) -> Self {
        Self { has_own_normals: true, ..self }
    }
}
