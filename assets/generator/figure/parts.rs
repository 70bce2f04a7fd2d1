//! The meshes that the figure shows when no shape says otherwise.

use super::materials;
use super::math::wrap;
use super::mesh::Mesh;
use super::piece::{BOTTOMS, HATS, Part, TOPS, fixed, modelled, on_body, on_head, unwarped};
use super::skeleton::Side;
use super::skin::Skin;
use super::skinning::Influences;
use super::springs::Swing;
use super::style::Style;
use super::{eyes, glasses, hair, hats, mouth, outfit, shoes, whiskers};

fn pair(style: &Style, model: fn(&Style, Side) -> Mesh) -> Mesh {
    Mesh::join(Side::BOTH.map(|side| model(style, side)))
}

fn body() -> Part {
    let skin = Skin::new();
    let covered = [
        fixed(materials::SKIN, skin.arms.clone()).under(&["sweater", "hoodie", "jacket"]),
        fixed(materials::SKIN, skin.legs.clone()).under(&["trousers", "slacks"]),
        fixed(materials::VEST, skin.vest.clone()).under(&TOPS),
        fixed(materials::BRIEFS, skin.briefs.clone()).under(&BOTTOMS),
    ];
    let bare = modelled(materials::SKIN, move |style| skin.bare(style));
    on_body("body", [bare].into_iter().chain(covered).collect())
}

fn hair() -> Part {
    let [top, rest] = hats::parted_at_brim(hair::hair);
    let pieces = vec![
        unwarped(materials::HAIR, rest),
        unwarped(materials::HAIR, move |style| Mesh::join([top(style), hair::tufts(style)])).under(&HATS),
        unwarped(materials::HAIR, hair::bun).under(&HATS).folded_without("bun"),
        unwarped(materials::HAIR, hair::pigtails)
            .under(&HATS)
            .folded_without("pigtails")
            .swinging(Swing::Pigtails),
    ];
    Part { name: "hair", pieces, influences: Influences::in_hair }
}

pub fn all() -> Vec<Part> {
    let (shirt, trousers) = (outfit::shirt(), outfit::trousers());
    let shirt = Mesh::join([shirt.cloth.mapped(wrap), shirt.trim.mapped(|_| materials::RIBBING_UV)]);
    let brows = |style: &Style| Mesh::join([pair(style, eyes::brow), pair(style, eyes::lashes)]);
    vec![
        body(),
        on_head(
            "eyes",
            vec![
                modelled(materials::EYE_WHITES, |style| {
                    Mesh::join([pair(style, eyes::eyeball), pair(style, eyes::catchlights)])
                }),
                modelled(materials::IRISES, |style| pair(style, eyes::iris)),
            ],
        ),
        on_head("brows", vec![modelled(materials::HAIR, brows)]),
        on_head("teeth", vec![modelled(materials::TEETH, mouth::teeth)]),
        hair(),
        on_head(
            "whiskers",
            vec![
                modelled(materials::HAIR, |style| whiskers::moustache(style.moustache))
                    .folded_without("moustache"),
                modelled(materials::HAIR, |style| whiskers::beard(style.beard)).folded_without("beard"),
            ],
        ),
        on_head("glasses", vec![unwarped(materials::FRAMES, glasses::glasses).folded_without("glasses")]),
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
