//! The highlight, which tints what some controls move of one person.

use crate::Model;
use crate::character::ShapeParameter;
use crate::render::Highlight;

/// Each control comes with its strength, from 0 to 1.
pub(crate) fn highlight_of<'a>(
    model: &Model,
    slot: u32,
    controls: impl IntoIterator<Item = (&'a ShapeParameter, f32)>,
) -> Highlight {
    let mut highlight = Highlight { slot, sliders: Vec::new(), nodes: vec![0.0; model.nodes().len()] };
    for (parameter, strength) in controls {
        let joints: Vec<&String> = match parameter {
            ShapeParameter::Sliders(sliders) => {
                highlight
                    .sliders
                    .push((sliders.iter().flat_map(|slider| slider.channels.clone()).collect(), strength));
                continue;
            }
            ShapeParameter::Scale(joints) => joints.iter().collect(),
            ShapeParameter::Length(bones) => bones.iter().map(|bone| &bone.0).collect(),
        };
        let moves = model.hierarchy().at_or_below(|node| joints.contains(&&model.nodes()[node].name));
        for (heat, _) in highlight.nodes.iter_mut().zip(moves).filter(|one| one.1) {
            *heat = heat.max(0.6 * strength);
        }
    }
    highlight
}
