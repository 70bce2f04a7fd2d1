//! A varied body's morph weights and joint proportions, as linear functions of its sample. They need no names.

use crate::animation::{NodeProportion, ResolvedShape};
use crate::asset::model::BlendSpace;
use crate::character::ShapeResolver;
use crate::{CharacterShape, JointProportion, Slider};

#[derive(Debug)]
pub(super) struct LinearBody {
    base: ResolvedShape,
    base_weights: Vec<f32>,
    default_weights: Vec<f32>,
    /// The sliders of the blend space have none, since they are not linear.
    sliders: Vec<Option<SliderEffect>>,
    /// The blend space, whose axes are the model's first sliders, and the channels that it drives.
    blended: Option<(BlendSpace, Vec<(u32, usize)>)>,
    /// Each node that changes has what the base shape does to it, and what each pair of joints does.
    nodes: Vec<(NodeProportion, Vec<(usize, NodeProportion)>)>,
}

#[derive(Debug)]
struct SliderEffect {
    base: f32,
    /// These are the weights that it gives at -1 and at 1.
    ends: [Vec<(u32, f32)>; 2],
}

/// A pair's effect is measured at this scale and this fraction of its length.
const PROBE: [f32; 2] = [2.0, 0.1];

impl LinearBody {
    /// Each pair has its joints' names and its length.
    pub fn new<'a>(
        resolver: &ShapeResolver,
        (shape, base): (&CharacterShape, &ResolvedShape),
        pairs: impl Iterator<Item = (&'a [String], f32)>,
    ) -> Self {
        let model = resolver.model();
        let space = model.file().blend_space.clone();
        let axis_count = space.as_ref().map_or(0, |space| space.axes.len());
        let effect = |(index, slider): (usize, Slider)| {
            (index >= axis_count).then(|| SliderEffect {
                base: shape.value_of(&slider),
                ends: [-1.0, 1.0].map(|end| resolver.weights_of(&slider.name, end)),
            })
        };
        let mut nodes: Vec<_> =
            (0..model.nodes().len()).map(|node| (NodeProportion::none(node), Vec::new())).collect();
        base.nodes.iter().for_each(|change| nodes[change.node as usize].0 = *change);
        for (pair, (joints, length)) in pairs.enumerate() {
            let proportion = |joint: &String| JointProportion {
                joint: joint.clone(),
                scale: PROBE[0],
                length: PROBE[1] * length,
            };
            let probe =
                CharacterShape { proportions: joints.iter().map(proportion).collect(), ..shape.clone() };
            resolver
                .node_changes(&probe)
                .into_iter()
                .for_each(|change| nodes[change.node as usize].1.push((pair, change)));
        }
        nodes.retain(|(own, pairs)| {
            !pairs.is_empty() || base.nodes.iter().any(|change| change.node == own.node)
        });
        Self {
            base: ResolvedShape {
                stretches: shape.stretch,
                skinning: base.skinning,
                ..ResolvedShape::default()
            },
            default_weights: model.default_weights(),
            base_weights: base.all_weights(model),
            sliders: model.sliders().into_iter().enumerate().map(effect).collect(),
            blended: space.map(|space| (space, model.blended_channels())),
            nodes,
        }
    }

    /// `values` has each of the model's sliders, and `pairs` each pair's scale and added fraction of its length.
    pub fn at(&self, values: &[f32], pairs: &[[f32; 2]]) -> ResolvedShape {
        let mut weights: Vec<(u32, f32)> = (0..).zip(self.base_weights.iter().copied()).collect();
        if let Some((space, channels)) = &self.blended {
            let blended = space.weights_at(values.iter().copied());
            channels.iter().for_each(|&(channel, target)| weights[channel as usize].1 = blended[target]);
        }
        for (slider, &value) in self.sliders.iter().zip(values) {
            let Some(slider) = slider.as_ref().filter(|slider| slider.base != value) else { continue };
            for (value, sign) in [(slider.base, -1.0), (value, 1.0)] {
                for &(channel, weight) in &slider.ends[usize::from(value > 0.0)] {
                    weights[channel as usize].1 += sign * value.abs() * weight;
                }
            }
        }
        weights.retain(|&(channel, weight)| weight != self.default_weights[channel as usize]);
        let changed = |(own, effects): &(NodeProportion, Vec<(usize, NodeProportion)>)| {
            effects.iter().fold(*own, |sum, &(pair, effect)| {
                let [scale, fraction] = pairs[pair];
                NodeProportion {
                    scale: if effect.scale == 1.0 { sum.scale } else { sum.scale * scale },
                    push: sum.push + effect.push * fraction / PROBE[1],
                    stretch: sum.stretch + effect.stretch * fraction / PROBE[1],
                    ..sum
                }
            })
        };
        ResolvedShape { weights, nodes: self.nodes.iter().map(changed).collect(), ..self.base.clone() }
    }
}
