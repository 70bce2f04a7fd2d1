//! The colours that a picker offers first.

use super::paint::Color;
use super::stylist::Stylist;
use super::usual_rules::GARMENT_COLORS;

const MOST_SWATCHES: usize = 36;

/// Those that the rules of variety have for a material or a part, or else some that suit clothes.
pub(crate) fn swatches_for(stylist: &Stylist, name: &str) -> Vec<Color> {
    let own = stylist.matches(name);
    let shares_a_swatch = |other: &String| {
        stylist
            .matches(other)
            .surfaces
            .iter()
            .flatten()
            .any(|swatch| own.surfaces.iter().flatten().any(|own| own == swatch))
    };
    let palettes = stylist.rules().all_palettes().filter(|palette| palette.names.iter().any(shares_a_swatch));
    let mut listed: Vec<&str> = palettes.flat_map(|palette| &palette.colors).map(String::as_str).collect();
    if listed.is_empty() {
        listed.extend(GARMENT_COLORS.split(' '));
    }
    let mut seen = std::collections::BTreeSet::new();
    listed
        .into_iter()
        .filter(|color| seen.insert(*color))
        .filter_map(Color::parse)
        .take(MOST_SWATCHES)
        .collect()
}
