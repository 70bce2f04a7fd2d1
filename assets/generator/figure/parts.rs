//! The meshes that make up the figure.

use super::look::Look;
use super::materials::{self, Material};
use super::math::wrap;
use super::mesh::Mesh;
use super::skeleton::{Joint, Side};
use super::skin::Skin;
use super::skinning::Influences;
use super::{eyes, glasses, hair, mouth, outfit, shoes, whiskers};
use glam::Vec3;

/// A mesh node.
pub struct Part {
    pub name: &'static str,
    pub pieces: Vec<Piece>,
    pub influences: fn(Vec3) -> Influences,
}

/// A primitive.
pub struct Piece {
    pub material: Material,
    /// Gives the same triangles for every look.
    pub model: Box<dyn Fn(&Look) -> Mesh>,
    /// Whether it follows the sliders that reshape the body and face.
    pub warps: bool,
}

fn modelled(material: Material, model: impl Fn(&Look) -> Mesh + 'static) -> Piece {
    Piece { material, model: Box::new(model), warps: true }
}

fn unwarped(material: Material, model: fn(&Look) -> Mesh) -> Piece {
    Piece { warps: false, ..modelled(material, model) }
}

fn fixed(material: Material, mesh: Mesh) -> Piece {
    modelled(material, move |_| mesh.clone())
}

fn on_body(name: &'static str, pieces: Vec<Piece>) -> Part {
    Part { name, pieces, influences: Influences::at }
}

fn on_head(name: &'static str, piece: Piece) -> Part {
    Part { name, pieces: vec![piece], influences: |_| Influences::rigid(Joint::Head) }
}

fn pair(look: &Look, model: fn(&Look, Side) -> Mesh) -> Mesh {
    Mesh::join(Side::BOTH.map(|side| model(look, side)))
}

pub fn all() -> Vec<Part> {
    let skin = Skin::new();
    let (shirt, trousers) = (outfit::shirt(), outfit::trousers());
    let shirt = Mesh::join([shirt.cloth.mapped(wrap), shirt.trim.mapped(|_| materials::RIBBING_UV)]);
    let brows = |look: &Look| Mesh::join([pair(look, eyes::brow), pair(look, eyes::lashes)]);
    vec![
        on_body("body", vec![modelled(materials::SKIN, move |look| skin.wearing(look).mapped(wrap))]),
        on_head("eyes", modelled(materials::EYES, |look| pair(look, eyes::eyeball))),
        on_head("brows", modelled(materials::HAIR, brows)),
        on_head("teeth", modelled(materials::TEETH, mouth::teeth)),
        Part {
            name: "hair",
            pieces: vec![unwarped(materials::HAIR, hair::hair)],
            influences: Influences::in_hair,
        },
        on_head("whiskers", modelled(materials::HAIR, whiskers::whiskers)),
        on_head("glasses", unwarped(materials::FRAMES, glasses::glasses)),
        on_body("shirt", vec![fixed(materials::JERSEY, shirt)]),
        on_body(
            "trousers",
            vec![
                fixed(materials::DENIM, trousers.cloth.mapped(wrap)),
                fixed(materials::DENIM_REVERSE, trousers.trim),
            ],
        ),
        on_body(
            "shoes",
            vec![
                fixed(materials::CANVAS, shoes::canvas().mapped(wrap)),
                fixed(materials::RUBBER, shoes::rubber()),
            ],
        ),
    ]
}
