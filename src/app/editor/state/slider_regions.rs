//! Where on the body each slider acts, found from its morph targets, so that any model's sliders can be sorted by it.

use crate::asset::humanoid::BodyPart;
use crate::asset::mesh::BoundingBox;
use crate::asset::model::expression_channels;
use crate::{Model, Slider};
use glam::Vec3;
use std::collections::BTreeMap;

/// A slider belongs to the head, or to one part, if this fraction of all that it moves is there.
const MIN_ON_HEAD: f32 = 0.75;
const MIN_ON_PART: f32 = 0.9;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum SliderKind {
    Body,
    Face,
    Expression,
}

pub(crate) struct SliderRegion {
    pub kind: SliderKind,
    /// The length of its longest delta.
    pub reach: f32,
    /// The root mean square distance of what it moves from the middle of that. The two sides count as one.
    pub radius: f32,
    /// The mesh node that it moves, if it hardly moves any other.
    pub part: Option<usize>,
}

pub(crate) struct SliderRegions {
    /// One for each slider.
    pub all: Vec<SliderRegion>,
    /// The longest side of the model at rest.
    pub size: f32,
}

/// Sums over some deltas, each weighted by its length.
#[derive(Clone, Copy, Default)]
struct Moments {
    node: usize,
    reach: f32,
    weight: f32,
    on_head: f32,
    position: Vec3,
    square: f32,
}

impl Moments {
    fn add(&mut self, other: &Self) {
        self.reach = self.reach.max(other.reach);
        self.weight += other.weight;
        self.on_head += other.on_head;
        self.position += other.position;
        self.square += other.square;
    }
}

impl SliderRegions {
    pub fn new(model: &Model, sliders: &[Slider]) -> Self {
        let (channels, size) = channel_moments(model);
        let is_expression = expression_channels(model);
        let region = |slider: &Slider| {
            let (mut sum, mut by_node) = (Moments::default(), BTreeMap::<usize, f32>::new());
            for own in slider.channels.iter().map(|&channel| &channels[channel]) {
                sum.add(own);
                *by_node.entry(own.node).or_default() += own.weight;
            }
            let kind = if slider.channels.iter().any(|&channel| is_expression[channel]) {
                SliderKind::Expression
            } else if sum.on_head > MIN_ON_HEAD * sum.weight {
                SliderKind::Face
            } else {
                SliderKind::Body
            };
            let variance = sum.square / sum.weight - (sum.position / sum.weight).length_squared();
            let part = by_node.into_iter().find(|own| own.1 > MIN_ON_PART * sum.weight).map(|own| own.0);
            SliderRegion { kind, reach: sum.reach, radius: variance.max(0.0).sqrt(), part }
        };
        Self { all: sliders.iter().map(region).collect(), size }
    }
}

/// For each node, whether it is a humanoid's head or is carried by it.
pub(crate) fn head_nodes(model: &Model) -> Vec<bool> {
    let parts = model.body().map(|body| body.body_parts()).unwrap_or_default();
    (0..model.nodes().len()).map(|node| parts.get(node) == Some(&BodyPart::Head)).collect()
}

/// Returns each channel's moments in the default outfit, and the model's size.
fn channel_moments(model: &Model) -> (Vec<Moments>, f32) {
    let parts: Vec<_> = model.parts().collect();
    let placed = |part: &crate::asset::model::Part| {
        Vec::from_iter(part.skinned_vertices(model.at_rest()).map(|one| one.2))
    };
    let positions: Vec<Vec<Vec3>> = parts.iter().map(placed).collect();
    let extent = BoundingBox::of(positions.iter().flatten().copied());
    let is_head = head_nodes(model);
    let mut channels = vec![Moments::default(); model.default_weights().len()];
    for (part, positions) in parts.iter().zip(&positions) {
        let mut first = 0;
        for mesh in &part.group.meshes {
            for (deltas, channel) in mesh.blend_shapes.iter().zip(model.channels(part.node)) {
                channels[channel].node = part.node;
                for delta in deltas {
                    let (vertex, weight) = (delta.index as usize, delta.position.length());
                    let at = positions[first + vertex] - extent.center();
                    let at = at.with_x(at.x.abs());
                    let on_head =
                        f32::from(part.heaviest_node(mesh, vertex).is_some_and(|node| is_head[node]));
                    channels[channel].add(&Moments {
                        node: part.node,
                        reach: weight,
                        weight,
                        on_head: weight * on_head,
                        position: weight * at,
                        square: weight * at.length_squared(),
                    });
                }
            }
            first += mesh.positions.len();
        }
    }
    (channels, extent.size().max_element())
}
