//! A colour with the material slots that its name reaches, and the recolours that several of them give an outfit.

use super::bare_skin::bare_skin;
use super::color_stats::color_stats;
use super::recolor::{Color, Recolor};
use crate::Model;
use crate::asset::model::Outfit;
use std::sync::OnceLock;

/// It remembers each recolour that it has worked out, so a crowd's palette is worked out once for all its people.
#[derive(Debug)]
pub(crate) struct NamedColor {
    color: Color,
    /// The slots of one surface are recoloured together, by their average colour.
    surfaces: Vec<Surface>,
    /// If the name reaches bare skin alone, these are all of the model's skin materials.
    skin: Vec<Surface>,
}

#[derive(Debug)]
struct Surface {
    slots: Vec<usize>,
    recolor: OnceLock<Recolor>,
}

impl NamedColor {
    pub(super) fn new(model: &Model, color: Color, slot_groups: &[Vec<usize>], is_skin: bool) -> Self {
        let (slots, skin) = (model.material_slots(), &bare_skin(model).materials);
        let surface = |slots| Surface { slots, recolor: OnceLock::new() };
        let of_material = |&material: &usize| {
            surface((0..slots.len()).filter(|&slot| slots[slot].material == material).collect())
        };
        Self {
            color,
            surfaces: slot_groups.iter().cloned().map(surface).collect(),
            skin: skin.iter().filter(|_| is_skin && skin.len() > 1).map(of_material).collect(),
        }
    }

    /// Returns the recolour of each material slot that shows and has one, in rising order. A later colour wins.
    pub fn recolors<'a>(
        model: &Model,
        outfit: &Outfit,
        colors: impl DoubleEndedIterator<Item = &'a Self>,
    ) -> Vec<(u32, Recolor)> {
        let mut recolors = Vec::with_capacity(32);
        let mut skin_color = None;
        for color in colors.rev() {
            color.surfaces.iter().for_each(|surface| color.apply(model, outfit, surface, &mut recolors));
            skin_color = skin_color.or(Some(color).filter(|color| !color.skin.is_empty()));
        }
        // One person has one skin tone, so skin that has been given no colour takes that of the rest.
        if let Some(color) = skin_color {
            for surface in &color.skin {
                if !recolors.iter().any(|entry| surface.slots.contains(&(entry.0 as usize))) {
                    color.apply(model, outfit, surface, &mut recolors);
                }
            }
        }
        recolors.sort_by_key(|entry| entry.0);
        recolors.dedup_by_key(|entry| entry.0);
        recolors
    }

    fn apply(&self, model: &Model, outfit: &Outfit, surface: &Surface, recolors: &mut Vec<(u32, Recolor)>) {
        let slots = model.material_slots();
        for &slot in surface.slots.iter().filter(|&&slot| outfit.shows[slots[slot].node]) {
            // No thread waits for another here, since measuring a texture is parallel work that could come back to it.
            let recolor = surface.recolor.get().copied().unwrap_or_else(|| {
                let base_color = model.materials()[slots[surface.slots[0]].material].base_color;
                let made =
                    Recolor::new(self.color, &color_stats(model, &surface.slots), base_color.truncate());
                *surface.recolor.get_or_init(|| made)
            });
            recolors.push((slot as u32, recolor));
        }
    }
}
