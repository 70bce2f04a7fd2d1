//! Reduces a shape to what shows in a few pixels: its height and its girth.

use super::morph_effects::MorphEffects;
use super::sampling::{PosedGeometry, SurfaceSample};
use crate::Model;
use crate::animation::ResolvedShape;
use crate::lod::geometry::MergedGeometry;
use glam::{Affine3A, Vec3};

/// How a shaped character's impostor differs from the unshaped one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ImpostorProportions {
    /// The vertical and the horizontal scale, about the model's origin.
    pub height: f32,
    pub breadth: f32,
    /// A vertical offset, applied after that scale.
    pub lift: f32,
    /// The factor by which each splat is widened.
    pub girth: f32,
}

/// A point that follows its most influential bone through a shape.
struct Landmark {
    node: usize,
    /// Its position in the model at rest.
    position: Vec3,
    node_from_model: Affine3A,
}

pub(super) struct ProportionEstimator {
    /// The sole and the crown.
    ends: [Landmark; 2],
    /// The node that most of the visible surface is skinned to.
    trunk: usize,
    effects: MorphEffects,
}

impl ProportionEstimator {
    /// `samples` are those that are visible in the default outfit.
    pub fn new(model: &Model, geometry: &MergedGeometry, samples: &[SurfaceSample]) -> Option<Self> {
        let node_of = |sample: &SurfaceSample| {
            let heaviest = geometry.influences.get(sample.deformation as usize).first()?;
            Some(geometry.bones[heaviest.joint as usize].node)
        };
        let at_rest = PosedGeometry::new(model, geometry, None, 0.0);
        let position = |sample: &SurfaceSample| at_rest.position_of(sample);
        let landmark = |sample: &SurfaceSample| {
            let node = node_of(sample)?;
            Some(Landmark {
                node,
                position: position(sample),
                node_from_model: model.at_rest()[node].inverse(),
            })
        };
        let by_height = |a: &&SurfaceSample, b: &&SurfaceSample| position(a).y.total_cmp(&position(b).y);
        let mut sample_counts = vec![0; model.nodes().len()];
        for sample in samples {
            sample_counts[node_of(sample)?] += 1;
        }
        let [sole, crown] = [samples.iter().min_by(by_height)?, samples.iter().max_by(by_height)?];
        Some(Self {
            ends: [landmark(sole)?, landmark(crown)?],
            trunk: (0..sample_counts.len()).max_by_key(|&node| sample_counts[node])?,
            effects: MorphEffects::new(model, geometry, [sole.deformation, crown.deformation]),
        })
    }

    pub fn estimate(&self, model: &Model, shape: &ResolvedShape, is_grounded: bool) -> ImpostorProportions {
        let (rises, coverage) = self.effects.of_shape(&shape.weights);
        let shaped = |node: usize| {
            if shape.nodes.is_empty() && shape.shifts.is_empty() {
                return model.at_rest()[node];
            }
            model.hierarchy().self_and_ancestors(node).fold(Affine3A::IDENTITY, |below, node| {
                let rest = &model.nodes()[node].rest;
                shape.effect(node).applied(rest, rest).affine() * below
            })
        };
        // Each holds three heights: unshaped, with the sliders alone, and with the whole shape.
        let [soles, crowns] = [0, 1].map(|end| {
            let Landmark { node, position, node_from_model } = self.ends[end];
            let morphed = position + Vec3::Y * rises[end];
            let in_node = node_from_model.transform_point3(morphed);
            let whole = shaped(node).transform_point3(in_node - shape.effect(node).shift.pivot);
            Vec3::new(position.y, morphed.y, if whole.is_finite() { whole.y } else { morphed.y })
        });
        let spans = crowns - soles;
        let ratio = |ratio: f32| if ratio.is_finite() { ratio.clamp(0.01, 100.0) } else { 1.0 };
        let height = ratio(spans.z / spans.x);
        ImpostorProportions {
            height,
            breadth: ratio(shaped(self.trunk).x_axis.length() / model.at_rest()[self.trunk].x_axis.length()),
            lift: if is_grounded { soles.x } else { soles.z } - height * soles.x,
            girth: ratio(coverage / ratio(spans.y / spans.x)),
        }
    }
}
