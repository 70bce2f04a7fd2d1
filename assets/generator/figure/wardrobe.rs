//! The meshes that the figure shows only when a shape asks for them.

use super::materials::plain;
use super::piece::{Part, on_body, on_head, unwarped};
use super::skinning::Influences;
use super::{bag, bottoms, hairstyles, hats, shoes, tops};

pub fn all() -> Vec<Part> {
    let below_head = |name, pieces| Part { name, pieces, influences: Influences::below_head };
    let skirted = |name, pieces| Part { name, pieces, influences: Influences::in_skirt };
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
        Part { name: "long_hair", pieces: hairstyles::long(), influences: Influences::in_long_hair },
        on_head("cap", vec![unwarped(plain("cap", 0x27527f, 0.9), hats::cap)]),
        on_head("beanie", vec![unwarped(plain("beanie", 0xc9962f, 0.95), hats::beanie)]),
        on_head("sun_hat", vec![unwarped(plain("sun_hat", 0xe3c88a, 0.9), hats::sun_hat)]),
        below_head("backpack", bag::backpack()),
    ]
}
