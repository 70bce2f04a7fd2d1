//! What the figure's meshes are made of.

use super::materials::Material;
use super::mesh::Mesh;
use super::skeleton::Joint;
use super::skinning::Influences;
use super::springs::Swing;
use super::style::Style;
use glam::Vec3;

pub const TOPS: [&str; 5] = ["shirt", "sweater", "hoodie", "jacket", "dress"];
pub const BOTTOMS: [&str; 5] = ["trousers", "slacks", "shorts", "skirt", "dress"];
pub const HATS: [&str; 3] = ["cap", "beanie", "sun_hat"];

/// A mesh node.
pub struct Part {
    pub name: &'static str,
    pub pieces: Vec<Piece>,
    pub influences: fn(Vec3) -> Influences,
}

/// A primitive.
pub struct Piece {
    pub material: Material,
    /// Gives the same triangles for every style.
    pub model: Box<dyn Fn(&Style) -> Mesh>,
    /// Whether it follows the sliders that reshape the body and face.
    pub warps: bool,
    /// The parts that each hide all of it.
    pub covered_by: &'static [&'static str],
    /// The slider without which it is out of sight.
    pub unfolded_by: Option<&'static str>,
    pub swing: Option<Swing>,
}

impl Piece {
    pub fn under(self, covered_by: &'static [&'static str]) -> Self {
        Self { covered_by, ..self }
    }

    pub fn swinging(self, swing: Swing) -> Self {
        Self { swing: Some(swing), ..self }
    }

    pub fn folded_without(self, slider: &'static str) -> Self {
        Self { unfolded_by: Some(slider), ..self }
    }
}

pub fn modelled(material: Material, model: impl Fn(&Style) -> Mesh + 'static) -> Piece {
    Piece { material, model: Box::new(model), warps: true, covered_by: &[], unfolded_by: None, swing: None }
}

pub fn unwarped(material: Material, model: impl Fn(&Style) -> Mesh + 'static) -> Piece {
    Piece { warps: false, ..modelled(material, model) }
}

pub fn fixed(material: Material, mesh: Mesh) -> Piece {
    modelled(material, move |_| mesh.clone())
}

pub fn on_body(name: &'static str, pieces: Vec<Piece>) -> Part {
    Part { name, pieces, influences: Influences::at }
}

pub fn on_head(name: &'static str, pieces: Vec<Piece>) -> Part {
    Part { name, pieces, influences: |_| Influences::rigid(Joint::Head) }
}
