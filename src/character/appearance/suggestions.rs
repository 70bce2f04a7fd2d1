//! The colours that the editor's colour picker suggests.

use super::default_rules::GARMENT_COLORS;
use super::recolor::Color;
use super::resolver::LookResolver;
use color::{Oklch, OpaqueColor};

const MAX_SUGGESTIONS: usize = 36;
/// The Oklch hues at which red, brown to yellow, green, blue and purple end. Skin and natural hair are all in the second.
const FAMILY_ENDS: [f32; 5] = [35.0, 110.0, 190.0, 290.0, 345.0];
/// A colour with less chroma than this, for its lightness, counts as grey.
const GRAY_CHROMA: f32 = 0.04;

/// The colours that the variety rules have for a material or a part, or else some that suit clothes.
pub(crate) fn suggested_colors(resolver: &LookResolver, name: &str) -> Vec<Color> {
    let slots = |name: &str| resolver.matches(name).slot_groups.concat();
    let own = slots(name);
    let shares_a_slot = |other: &String| slots(other).iter().any(|slot| own.contains(slot));
    let palettes = resolver.rules().all_palettes().filter(|palette| palette.names.iter().any(shares_a_slot));
    let mut listed: Vec<&str> = palettes.flat_map(|palette| &palette.colors).map(String::as_str).collect();
    if listed.is_empty() {
        listed.extend(GARMENT_COLORS.split(' '));
    }
    let mut seen = std::collections::BTreeSet::new();
    listed.retain(|color| seen.insert(*color));
    in_order(listed.into_iter().filter_map(Color::parse).take(MAX_SUGGESTIONS).collect())
}

/// Sorts colours by their family of hues, with greys last, and each family from light to dark.
fn in_order(mut colors: Vec<Color>) -> Vec<Color> {
    colors.sort_by_key(|&Color([red, green, blue])| {
        let [lightness, chroma, hue] = OpaqueColor::from_rgb8(red, green, blue).convert::<Oklch>().components;
        let family = FAMILY_ENDS.iter().position(|&end| hue < end).unwrap_or(0);
        let is_gray = chroma <= GRAY_CHROMA * lightness;
        (if is_gray { FAMILY_ENDS.len() } else { family }, (-1000.0 * lightness) as i32)
    });
    colors
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn like_colours_stand_together_from_light_to_dark() {
        let wanted =
            "pink darkred #f4d2ba #a46a44 #2a1b13 lightgreen darkgreen skyblue navy purple white gray black";
        let wanted: Vec<Color> = wanted.split(' ').map(|name| Color::parse(name).unwrap()).collect();
        let mixed = (0..wanted.len()).map(|index| wanted[index * 5 % wanted.len()]).collect();
        assert_eq!(in_order(mixed), wanted);
    }
}
