//! Poses: sampling, blending and composing the hierarchy. It is the CPU twin of `animate/pose.wgsl` and `animate/palette.wgsl`.

use super::ik::lockable_legs;
use super::playback::{Layer, Playback, Playhead};
use super::rebind::node_from_bound;
use super::resolved_shape::ResolvedShape;
use super::skinning::{BonePalette, TwoStepSkinning};
use crate::Model;
use crate::asset::model::Part;
use crate::asset::rig::{Transform, rest_pose};
use glam::Affine3A;

/// A pose in local space, where each node is relative to its parent.
#[derive(Clone)]
pub(crate) struct LocalPose {
    pub locals: Vec<Transform>,
    /// The weight of each morph channel.
    pub weights: Vec<f32>,
}

/// A shaped character's pose at one moment, in model space.
pub(crate) struct Pose {
    pub model_from_node: Vec<Affine3A>,
    /// `model_from_node` times `node_from_bound`, which is what vertices are skinned with.
    pub model_from_bound: Vec<Affine3A>,
    /// The weight of each morph channel.
    pub weights: Vec<f32>,
    two_steps: Option<TwoStepSkinning>,
}

impl LocalPose {
    pub fn sample(model: &Model, shape: &ResolvedShape, playhead: Playhead, clock: f32) -> Self {
        let mut weights = shape.all_weights(model);
        let Some(clip) = playhead.clip() else { return Self { locals: rest_pose(model.nodes()), weights } };
        let clip = &model.clips()[clip];
        let time = playhead.after(clip.start_time).time(clock, clip.duration);
        for track in clip.weight_tracks() {
            for (target, channel) in model.channels(track.node).enumerate() {
                let slider = shape.weight(channel as u32).unwrap_or(0.0);
                weights[channel] = driven_weight(slider, track.sample(time, target));
            }
        }
        Self { locals: clip.pose(model.nodes(), time), weights }
    }

    /// Interpolates toward `other`, which a `fraction` of 1 reaches.
    pub fn blend(&mut self, other: &Self, fraction: f32) {
        for (local, other) in self.locals.iter_mut().zip(&other.locals) {
            *local = local.blend(other, fraction);
        }
        for (weight, other) in self.weights.iter_mut().zip(&other.weights) {
            *weight += fraction * (other - *weight);
        }
    }

    /// Blends a layer in, on its joints and on the morphs that its clip has tracks for.
    fn apply_layer(&mut self, model: &Model, shape: &ResolvedShape, layer: &Layer, clock: f32) {
        let fraction = layer.weight(clock);
        let over = Self::sample(model, shape, layer.playhead, clock);
        let is_masked = model.hierarchy().at_or_below(|node| node == layer.top as usize);
        for node in (0..is_masked.len()).filter(|&node| is_masked[node]) {
            self.locals[node] = self.locals[node].blend(&over.locals[node], fraction);
        }
        let tracks = layer.playhead.clip().into_iter().flat_map(|clip| model.clips()[clip].weight_tracks());
        for channel in tracks.flat_map(|track| model.channels(track.node)) {
            self.weights[channel] += fraction * (over.weights[channel] - self.weights[channel]);
        }
    }

    /// Blends all clips and the layer, then applies the shape's proportions, foot locking and placement, and node constraints.
    pub fn shaped(model: &Model, shape: &ResolvedShape, playback: &Playback, clock: f32) -> Self {
        let (base, over) = playback.blend_stack(clock);
        let mut pose = Self::sample(model, shape, base, clock);
        for (playhead, fraction) in over {
            pose.blend(&Self::sample(model, shape, playhead, clock), fraction);
        }
        if let Some(layer) = &playback.layer {
            pose.apply_layer(model, shape, layer, clock);
        }
        let plant = shape.foot_locking.as_ref().filter(|_| !playback.is_at_rest());
        let unshaped = plant.map(|plant| (plant, model.hierarchy().compose(&pose.locals)));
        for (index, (local, node)) in pose.locals.iter_mut().zip(model.nodes()).enumerate() {
            *local = shape.effect(index).applied(&node.rest, local);
        }
        if let Some((plant, unshaped)) = unshaped {
            plant.apply(model.hierarchy(), &unshaped, &mut pose.locals);
        }
        if !playback.feet.is_zero()
            && let Some(legs) = shape
                .foot_locking
                .as_ref()
                .map(|plant| plant.legs.clone())
                .or_else(|| Some(lockable_legs(model)?.into()))
        {
            playback.feet.apply(&legs, model.hierarchy(), &mut pose.locals);
        }
        for constraint in &model.file().constraints {
            constraint.apply(model.nodes(), model.hierarchy(), &mut pose.locals);
        }
        pose
    }

    fn compose(self, model: &Model, shape: &ResolvedShape) -> Pose {
        let model_from_node = model.hierarchy().compose(&self.locals);
        let mut model_from_bound = model_from_node.clone();
        for node in shape.changed_nodes() {
            model_from_bound[node] *= node_from_bound(model, node, &shape.effect(node));
        }
        let two_steps = TwoStepSkinning::new(model, shape, &self.locals);
        Pose { model_from_node, model_from_bound, weights: self.weights, two_steps }
    }
}

impl Pose {
    pub fn new(model: &Model, shape: &ResolvedShape, playback: &Playback, clock: f32) -> Self {
        LocalPose::shaped(model, shape, playback, clock).compose(model, shape)
    }

    pub fn at_rest(model: &Model, shape: &ResolvedShape) -> Self {
        Self::new(model, shape, &Playback::default(), 0.0)
    }

    pub fn palette(&self, model: &Model, part: &Part) -> BonePalette {
        match &self.two_steps {
            Some(steps) => steps.palette(model, part, &self.model_from_node),
            None => BonePalette::in_one_step(part.palette(&self.model_from_bound)),
        }
    }

    /// Whether some scale is non-uniform, so that normals cannot be transformed as positions are.
    pub fn needs_normal_matrix(&self, model: &Model) -> bool {
        self.two_steps.is_some() || model.is_scaled_unevenly()
    }
}

/// The weight of a channel that both a slider and a clip's track drive.
pub(crate) fn driven_weight(slider: f32, track: f32) -> f32 {
    (slider + track).min(track.max(1.0))
}
