//! The shape sampler, which varies a base shape at random: its sliders, proportions, height and tint.

use super::linear_body::LinearBody;
use super::outfit_sampler::{LookSample, OutfitSampler};
use crate::animation::{ResolvedShape, node_weight_sums, weighted_joints};
use crate::asset::mesh::BoundingBox;
use crate::asset::model::EXPRESSION_GROUP;
use crate::base::random::Random;
use crate::character::{HeightProbe, LookResolver, ResolvedLook, ShapeResolver, is_trunk_slider};
use crate::{CharacterShape, JointProportion, Model, Slider};
use glam::Vec3;
use std::sync::Arc;

/// About this many sliders vary in one person. Moving hundreds at once blurs a model's features.
const MAX_SLIDERS: usize = 32;
const FEATURE_CHANCE: f32 = 0.2;
/// At a variation of 1, a joint's scale and its length change by at most these fractions.
const MAX_RESCALING: f32 = 0.07;
const MAX_LENGTHENING: f32 = 0.14;
const MAX_JOINT_PAIRS: usize = 10;
/// These separate the random streams from that of bodies, so that no variety rule changes a seed's bodies.
const LOOK_STREAM: u64 = 0x6c6f_6f6b_735f_3031;
const HEIGHT_STREAM: u64 = 0x6865_6967_6874_7331;

/// Samples varied shapes around a base shape.
#[derive(Debug)]
pub(crate) struct ShapeSampler {
    pub(super) base: CharacterShape,
    /// The sliders that vary, each with its index among the model's, and the base shape's value as its `default`.
    sliders: Vec<(usize, Slider)>,
    linear_body: LinearBody,
    joint_pairs: Vec<JointPair>,
    outfit_sampler: OutfitSampler,
    /// A factor on how much sizes and joint proportions vary.
    pub(super) proportions: f32,
    /// The range of heights, and the means to measure each person's.
    heights: Option<([f32; 2], HeightProbe)>,
}

/// This is what was drawn for one person, by number.
pub(super) struct Sample {
    body: BodySample,
    look: LookSample,
}

#[derive(Default)]
struct BodySample {
    /// Each slider that changes has its index among the model's.
    sliders: Vec<(usize, f32)>,
    /// Each pair of joints has its scale, and the fraction that is added to its length.
    pairs: Vec<[f32; 2]>,
}

/// A joint and its mirror image, which change together.
#[derive(Debug)]
struct JointPair {
    joints: Vec<String>,
    /// The distance to its only child, or zero if it has none or several.
    length: f32,
}

impl ShapeSampler {
    pub fn new(resolver: &ShapeResolver, look_resolver: &Arc<LookResolver>, base: CharacterShape) -> Self {
        let model = look_resolver.model();
        let live = model.live_channels();
        let is_driven =
            |slider: &Slider| slider.channels.iter().any(|channel| live.binary_search(channel).is_ok());
        let mut sliders = Vec::from_iter(model.sliders().into_iter().enumerate());
        let is_free = |slider: &Slider| {
            !is_driven(slider)
                && !slider.is_covered
                && !is_in_expression_group(slider)
                && !is_trunk_slider(slider)
        };
        sliders.retain(|(_, slider)| is_free(slider));
        let outfit_sampler = OutfitSampler::new(Arc::clone(look_resolver), &base, is_free);
        for (_, slider) in &mut sliders {
            slider.default = base.value_of(slider);
        }
        let body = resolver.resolve(&base).unwrap_or_default();
        let heights = base
            .variety
            .heights
            .or(model.file().variety.heights)
            .map(|range| (range, HeightProbe::new(model, &base, &body)));
        let proportions = base.variety.proportions.or(model.file().variety.proportions).unwrap_or(1.0);
        let joint_pairs = if proportions > 0.0 { joint_pairs(model) } else { Vec::new() };
        let pairs = joint_pairs.iter().map(|pair| (&pair.joints[..], pair.length));
        let linear_body = LinearBody::new(resolver, (&base, &body), pairs);
        Self { base, sliders, linear_body, joint_pairs, outfit_sampler, proportions, heights }
    }

    /// Whether a palette varies any colour, or the base shape sets one.
    pub(super) fn has_colors(&self) -> bool {
        self.outfit_sampler.has_colors
    }

    /// Returns a factor on how fast one person walks.
    pub(super) fn pace(&self, amount: f32, seed: u64) -> f32 {
        if amount > 0.0 && self.outfit_sampler.has_paces { self.sample(amount, seed).look.pace } else { 1.0 }
    }

    pub(super) fn has_heights(&self) -> bool {
        self.heights.is_some()
    }

    /// Returns the scale that gives a body a random height within the range of heights, if there is a range.
    pub fn scale_to_height(&self, model: &Model, body: &ResolvedShape, seed: u64) -> Option<f32> {
        let ([min, max], probe) = self.heights.as_ref()?;
        let height = min.midpoint(*max) + Random::new(seed ^ HEIGHT_STREAM).spread() * (max - min) / 2.0;
        Some(height / probe.of(model, body)).filter(|scale| scale.is_normal() && *scale > 0.0)
    }

    /// Returns one person's shape.
    pub fn person(&self, amount: f32, seed: u64) -> CharacterShape {
        if amount == 0.0 { self.base.clone() } else { self.shape(&self.sample(amount, seed)) }
    }

    /// Samples one person. `amount` must not be 0.
    pub(super) fn sample(&self, amount: f32, seed: u64) -> Sample {
        let body = self.sample_body(amount, &mut Random::new(seed));
        let look = self.outfit_sampler.sample(&body.sliders, amount, &mut Random::new(seed ^ LOOK_STREAM));
        Sample { body, look }
    }

    /// Returns a person's random stream where their body leaves it, for the caller to go on drawing from.
    pub fn stream_after_body(&self, amount: f32, seed: u64) -> Random {
        let mut random = Random::new(seed);
        if amount > 0.0 {
            self.sample_body(amount, &mut random);
        }
        random
    }

    pub(super) fn shape(&self, Sample { body, look }: &Sample) -> CharacterShape {
        let mut shape = self.body_shape(body);
        self.outfit_sampler.write(look, &body.sliders, &mut shape);
        shape
    }

    pub(super) fn look(&self, sample: &Sample) -> ResolvedLook {
        self.outfit_sampler.resolve(&sample.look)
    }

    /// Returns the weights and proportions of `shape`, before any of the options that fit the skeleton to them.
    pub(super) fn unfitted_body(&self, sample: &Sample) -> ResolvedShape {
        self.linear_body.at(&sample.look.values, &sample.body.pairs)
    }

    /// Returns the smallest body and the largest.
    pub(super) fn extremes(&self, amount: f32) -> [CharacterShape; 2] {
        [-amount, amount].map(|change| {
            let change = change * self.proportions;
            let pairs =
                vec![[1.0 + MAX_RESCALING * change, MAX_LENGTHENING * change]; self.joint_pairs.len()];
            self.body_shape(&BodySample { pairs, ..BodySample::default() })
        })
    }

    /// Returns the base shape's body with random parts and colours.
    #[cfg(feature = "editor")]
    pub fn sample_look(&self, seed: u64) -> CharacterShape {
        let (mut shape, look) =
            (self.base.clone(), self.outfit_sampler.sample(&[], 1.0, &mut Random::new(seed ^ LOOK_STREAM)));
        self.outfit_sampler.write(&look, &[], &mut shape);
        CharacterShape { sliders: self.base.sliders.clone(), ..shape }
    }

    /// Returns an instance's tint: white if the shape has colours of its own, nearly white if the model's palettes vary
    /// them, and otherwise `full_tint`.
    pub fn tint(&self, full_tint: [u8; 4], amount: f32, seed: u64) -> [u8; 4] {
        if !self.has_colors() {
            return full_tint;
        }
        let has_own_colors =
            !self.base.colors.is_empty() || self.base.variety.all_palettes().next().is_some();
        let darkening = if has_own_colors { 0.0 } else { (12.0 * amount).min(6.0) };
        let mut random = Random::new(!seed);
        let [red, green, blue] = [(); 3].map(|()| 255 - (darkening * random.unit()).round() as u8);
        [red, green, blue, 255]
    }

    fn body_shape(&self, body: &BodySample) -> CharacterShape {
        let mut shape = self.base.clone();
        let mut sliders = self.sliders.iter();
        for &(index, value) in &body.sliders {
            if let Some((_, slider)) = sliders.find(|slider| slider.0 == index) {
                shape.set_slider(&slider.name, value);
            }
        }
        for (pair, &[scale, fraction]) in self.joint_pairs.iter().zip(&body.pairs) {
            let proportion = |joint: &String| JointProportion {
                joint: joint.clone(),
                scale,
                length: fraction * pair.length,
            };
            shape.proportions.extend(pair.joints.iter().map(proportion));
        }
        shape
    }

    fn sample_body(&self, amount: f32, random: &mut Random) -> BodySample {
        let mut sliders = Vec::with_capacity(MAX_SLIDERS);
        for (index, slider) in &self.sliders {
            if random.below(self.sliders.len()) < MAX_SLIDERS {
                let amplitude = (1.5 * amount).min(1.0);
                // A one-sided slider is usually a feature, such as a beard, that a person either has or lacks.
                let change = match slider.min + slider.max {
                    0.0 => amplitude * (2.0 * random.unit() - 1.0),
                    side if random.unit() < FEATURE_CHANCE => {
                        side * (2.0 * amount).min(1.0) * (1.0 - 0.2 * random.unit())
                    }
                    _ => continue,
                };
                sliders.push((*index, (slider.default + change).clamp(slider.min, slider.max)));
            }
        }
        let amount = amount * self.proportions;
        let pair =
            |_| [1.0 + MAX_RESCALING * amount * random.spread(), MAX_LENGTHENING * amount * random.spread()];
        BodySample { sliders, pairs: self.joint_pairs.iter().map(pair).collect() }
    }
}

pub(super) fn is_in_expression_group(slider: &Slider) -> bool {
    slider.group.as_ref().is_some_and(|group| group.eq_ignore_ascii_case(EXPRESSION_GROUP))
}

/// Chooses the joints whose proportions vary: the longest bones and the heaviest ends, such as a head. A joint on one
/// side counts only if it has a mirror image, so that nobody limps.
fn joint_pairs(model: &Model) -> Vec<JointPair> {
    let nodes = model.nodes();
    let at_rest = model.at_rest();
    let position = |node: usize| Vec3::from(at_rest[node].translation);
    let loads = node_weight_sums(model);
    let mut joints = weighted_joints(model);
    let extent = BoundingBox::of(joints.iter().map(|&joint| position(joint)));
    let middle = extent.center().x;
    let tolerance = 0.01 * extent.size().length();
    let own_children = |joint: usize| -> Vec<usize> {
        nodes[joint].children.iter().copied().filter(|&child| !nodes[child].is_optional).collect()
    };
    let length = |joint: usize| match own_children(joint)[..] {
        [only] => position(joint).distance(position(only)),
        _ => 0.0,
    };
    let total: f32 = loads.iter().sum();
    let importance = |joint: usize| length(joint) / extent.size().length() + loads[joint] / total;
    joints.sort_by(|&a, &b| importance(b).total_cmp(&importance(a)));
    joints.truncate(4 * MAX_JOINT_PAIRS);
    let pair = |&joint: &usize| {
        let mirrored = position(joint).with_x(2.0 * middle - position(joint).x);
        let mut members = vec![joint];
        let opposite = model.body().ok().and_then(|body| body.opposite(joint));
        if opposite.map_or(mirrored.distance(position(joint)) > 2.0 * tolerance, |other| other != joint) {
            let is_opposite = |&other: &usize| {
                opposite.map_or(position(other).distance(mirrored) < tolerance, |known| known == other)
            };
            // A pair is listed once, from its left.
            if position(joint).x <= middle {
                return None;
            }
            members.push(joints.iter().copied().find(is_opposite)?);
        }
        let names = members.into_iter().map(|node| nodes[node].name.clone());
        Some(JointPair { joints: names.collect(), length: length(joint) })
    };
    joints.iter().filter_map(pair).take(MAX_JOINT_PAIRS).collect()
}
