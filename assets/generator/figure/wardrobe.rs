//! The meshes that the figure shows only when a shape asks for them.

use super::materials::{HAIR, plain};
use super::mesh::Mesh;
use super::piece::{Part, Piece, on_body, on_head, unwarped};
use super::skinning::Influences;
use super::springs::Swing;
use super::style::Style;
use super::{bag, bottoms, hair, hairstyles, hats, shoes, tops};

pub fn all() -> Vec<Part> {
    let below_head = |name, pieces| Part { name, pieces, influences: Influences::below_head };
    let swinging =
        |pieces: Vec<Piece>, swing| pieces.into_iter().map(|piece| piece.swinging(swing)).collect();
    let skirted = |name, pieces| Part {
        name,
        pieces: swinging(pieces, Swing::Skirt),
        influences: Influences::in_skirt,
    };
    // A hat hides the default pigtails, which would go through it, and brings lower ones.
    let hat = |name, colour, roughness, model: fn(&Style) -> Mesh| {
        let pigtails = unwarped(HAIR, hair::low_pigtails)
            .under(&["curly_hair", "long_hair"])
            .folded_without("pigtails")
            .swinging(Swing::LowPigtails);
        on_head(name, vec![unwarped(plain(name, colour, roughness), model), pigtails])
    };
    vec![
        below_head("sweater", tops::sweater()),
        below_head("hoodie", tops::hoodie()),
        below_head("jacket", tops::jacket()),
        skirted("dress", tops::dress()),
        on_body("slacks", bottoms::slacks()),
        on_body("shorts", bottoms::shorts()),
        skirted("skirt", bottoms::skirt()),
        on_body("boots", shoes::boots()),
        on_body("loafers", shoes::loafers()),
        on_head("curly_hair", hairstyles::curly()),
        Part {
            name: "long_hair",
            pieces: swinging(hairstyles::long(), Swing::LongHair),
            influences: Influences::in_long_hair,
        },
        hat("cap", 0x27527f, 0.9, hats::cap),
        hat("beanie", 0xc9962f, 0.95, hats::beanie),
        hat("sun_hat", 0xe3c88a, 0.9, hats::sun_hat),
        below_head("backpack", bag::backpack()),
    ]
}
