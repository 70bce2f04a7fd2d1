//! A pose as a value, which is sampled, blended and composed in turn: the twin of `pose.wgsl` and `palette.wgsl`.

use super::layer::Layer;
use super::playback::Playback;
use super::playhead::Playhead;
use super::resolved::ResolvedShape;
use crate::Model;
use crate::rig::Transform;
use glam::Affine3A;

/// Each node relative to its parent.
#[derive(Clone)]
pub(crate) struct LocalPose {
    pub locals: Vec<Transform>,
    /// For each channel.
    pub weights: Vec<f32>,
}

/// A shaped character at one moment.
pub(crate) struct Pose {
    pub model_from_node: Vec<Affine3A>,
    /// The same, less any move that a node has made among its vertices. Skinning uses these.
    pub model_from_bound: Vec<Affine3A>,
    /// For each channel.
    pub weights: Vec<f32>,
}

impl LocalPose {
    pub fn sample(model: &Model, shape: &ResolvedShape, playhead: Playhead, clock: f32) -> Self {
        let mut locals: Vec<Transform> = model.nodes().iter().map(|node| node.rest).collect();
        let mut weights = shape.all_weights(model);
        if let Some(clip) = playhead.clip() {
            let clip = &model.clips()[clip];
            let time = playhead.after(clip.lead).time(clock, clip.duration);
            clip.move_nodes(time, &mut locals);
            for track in clip.weight_tracks() {
                for (target, channel) in model.channels(track.node).enumerate() {
                    let slider = shape.weight(channel as u32).unwrap_or(0.0);
                    weights[channel] = driven_weight(slider, track.sample(time, target));
                }
            }
        }
        Self { locals, weights }
    }

    /// Moves `share` of the way to `other`.
    pub fn blend(&mut self, other: &Self, share: f32) {
        for (local, other) in self.locals.iter_mut().zip(&other.locals) {
            *local = local.blend(other, share);
        }
        for (weight, other) in self.weights.iter_mut().zip(&other.weights) {
            *weight += share * (other - *weight);
        }
    }

    /// Blends a layer in, on its joints and on the morphs that its clip has tracks for.
    fn overlay(&mut self, model: &Model, shape: &ResolvedShape, layer: &Layer, clock: f32) {
        let share = layer.share(clock);
        let over = Self::sample(model, shape, layer.playhead, clock);
        let is_covered = model.hierarchy().at_or_below(|node| node == layer.top as usize);
        for node in (0..is_covered.len()).filter(|&node| is_covered[node]) {
            self.locals[node] = self.locals[node].blend(&over.locals[node], share);
        }
        let tracks = layer.playhead.clip().into_iter().flat_map(|clip| model.clips()[clip].weight_tracks());
        for channel in tracks.flat_map(|track| model.channels(track.node)) {
            self.weights[channel] += share * (over.weights[channel] - self.weights[channel]);
        }
    }

    /// All that plays, under the shape's proportions.
    pub fn shaped(model: &Model, shape: &ResolvedShape, playback: &Playback, clock: f32) -> Self {
        let (base, over) = playback.showing(clock);
        let mut pose = Self::sample(model, shape, base, clock);
        for (playhead, share) in over {
            pose.blend(&Self::sample(model, shape, playhead, clock), share);
        }
        if let Some(layer) = &playback.layer {
            pose.overlay(model, shape, layer, clock);
        }
        let plant = shape.plant.as_ref().filter(|_| !playback.is_at_rest());
        let unshaped = plant.map(|plant| (plant, model.hierarchy().compose(&pose.locals)));
        for (index, (local, node)) in pose.locals.iter_mut().zip(model.nodes()).enumerate() {
            *local = shape.effect(index).applied(&node.rest, local);
        }
        if let Some((plant, unshaped)) = unshaped {
            plant.fit(model.hierarchy(), &unshaped, &mut pose.locals);
        }
        pose
    }

    fn compose(self, model: &Model, shape: &ResolvedShape) -> Pose {
        let model_from_node = model.hierarchy().compose(&self.locals);
        let mut model_from_bound = model_from_node.clone();
        for (node, shift) in &shape.shifts {
            model_from_bound[*node as usize] *= Affine3A::from_translation(-shift.pivot);
        }
        Pose { model_from_node, model_from_bound, weights: self.weights }
    }
}

impl Pose {
    pub fn new(model: &Model, shape: &ResolvedShape, playback: &Playback, clock: f32) -> Self {
        LocalPose::shaped(model, shape, playback, clock).compose(model, shape)
    }

    pub fn at_rest(model: &Model, shape: &ResolvedShape) -> Self {
        Self::new(model, shape, &Playback::default(), 0.0)
    }
}

/// The weight of a channel that both a slider and a clip's track reach.
pub(crate) fn driven_weight(slider: f32, track: f32) -> f32 {
    (slider + track).min(track.max(1.0))
}
