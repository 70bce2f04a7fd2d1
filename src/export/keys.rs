//! Turns what a person does into keyframes, with the very poses that are drawn.

use super::prepared_model::{PreparedModel, ShapedSkeleton};
use crate::Crowd;
use crate::animation::{LocalPose, ResolvedShape};
use crate::asset::mesh::BoundingBox;
use crate::asset::rig::Transform;
use crate::crowd::PackedPlayback;
use crate::formats::baked_scene::{Key, TICKS_PER_FRAME, Timeline};
use glam::{Affine3A, Vec3};

/// A span is split where blending its keys would put a vertex off by more than this fraction of the person's radius, which
/// is about a metre. Elsewhere in the span the error is at most twice that.
const TOLERANCE: f32 = 0.0045;
const WEIGHT_TOLERANCE: f32 = 0.2;
/// A change of less than this is only rounding.
const NOISE: f32 = 2e-5;

/// What a crowd says of one person at one tick.
pub(super) struct Moment {
    pub placement: Affine3A,
    playback: PackedPlayback,
    pub is_present: bool,
}

impl Moment {
    pub fn of(crowd: &Crowd, slot: u32) -> Self {
        Self {
            placement: crowd.placement(slot),
            playback: crowd.playback_at(slot).into(),
            is_present: crowd.is_present(slot),
        }
    }
}

pub(super) struct KeySampler<'a> {
    pub prepared: &'a PreparedModel<'a>,
    pub shape: &'a ResolvedShape,
    pub skeleton: &'a ShapedSkeleton,
    pub timeline: Timeline,
    /// There is one for each tick.
    pub moments: &'a [Moment],
    pub rest_radius: f32,
}

impl KeySampler<'_> {
    /// Each key has the weights of the model's live channels. The box holds every pose.
    pub fn keys(&self) -> (Vec<Key>, BoundingBox) {
        let mut keys = vec![self.key(0)];
        for end in (1..=self.timeline.last_frame).map(|frame| frame * TICKS_PER_FRAME) {
            let around = &self.moments[(end - TICKS_PER_FRAME) as usize
                ..self.moments.len().min((end + TICKS_PER_FRAME + 1) as usize)];
            if end == self.timeline.last_tick() || around.iter().any(|moment| moment.is_present) {
                self.extend_to(self.key(end), &mut keys);
            }
        }
        steady(&mut keys, NOISE * self.rest_radius);
        let corners = keys.iter().flat_map(|key| {
            let posed = self.composed(Affine3A::IDENTITY, key.locals.iter().copied());
            // A morph target or a proportion may have made the flesh thicker than it was.
            let around = |(joint, radius): (Affine3A, &f32)| {
                [-1.5, 1.5].map(|side| Vec3::from(joint.translation) + side * radius * joint.x_axis.length())
            };
            posed.into_iter().zip(&self.prepared.radii).flat_map(around)
        });
        let bounds = BoundingBox::of(corners);
        (keys, bounds)
    }

    fn key(&self, tick: u32) -> Key {
        let (model, moment) = (self.prepared.model, &self.moments[tick as usize]);
        let pose =
            LocalPose::shaped(model, self.shape, &moment.playback.unpacked(), self.timeline.seconds(tick));
        let nodes = model.hierarchy().compose(&pose.locals);
        let joints = &self.prepared.skin.joints;
        let posed: Vec<Affine3A> = joints
            .iter()
            .zip(&self.skeleton.node_from_joint)
            .map(|(joint, own)| nodes[joint.bone.node] * *own)
            .collect();
        let local = |(joint, own): (&crate::formats::baked_scene::Joint, &Affine3A)| {
            let local = joint.parent.map_or(*own, |parent| posed[parent].inverse() * *own);
            // A parent with no size leaves its children nowhere to be.
            if local.is_finite() { Transform::nearest_to(local) } else { Transform::default() }
        };
        Key {
            tick,
            is_present: moment.is_present,
            placement: Transform::nearest_to(moment.placement),
            locals: self.skeleton.joints.iter().zip(&posed).map(local).collect(),
            weights: self.prepared.live_channels.iter().map(|&channel| pose.weights[channel]).collect(),
        }
    }

    /// Adds a key, and before it as many as the motion needs.
    fn extend_to(&self, end: Key, keys: &mut Vec<Key>) {
        let start = &keys[keys.len() - 1];
        if end.tick - start.tick > 1 && (start.is_present || end.is_present) {
            let middle = self.key(start.tick.midpoint(end.tick));
            if start.is_present != end.is_present || self.strays(start, &middle, &end) {
                self.extend_to(middle, keys);
                return self.extend_to(end, keys);
            }
        }
        keys.push(end);
    }

    fn strays(&self, start: &Key, middle: &Key, end: &Key) -> bool {
        let halfway = start.locals.iter().zip(&end.locals).map(|(a, b)| a.blend(b, 0.5));
        let blended = self.composed(start.placement.blend(&end.placement, 0.5).affine(), halfway);
        let exact = self.composed(middle.placement.affine(), middle.locals.iter().copied());
        let tolerance = TOLERANCE * self.rest_radius * middle.placement.scale.abs().max_element();
        let is_off = |((a, b), radius): ((&Affine3A, &Affine3A), &f32)| {
            let turn =
                [a.x_axis - b.x_axis, a.y_axis - b.y_axis, a.z_axis - b.z_axis].map(glam::Vec3A::length);
            *radius > 0.0
                && a.translation.distance(b.translation) + radius * Vec3::from(turn).max_element() > tolerance
        };
        let mut weights = start.weights.iter().zip(&middle.weights).zip(&end.weights);
        blended.iter().zip(&exact).zip(&self.prepared.radii).any(is_off)
            || weights.any(|((a, own), b)| (a.midpoint(*b) - own).abs() > WEIGHT_TOLERANCE)
    }

    fn composed(&self, placement: Affine3A, locals: impl Iterator<Item = Transform>) -> Vec<Affine3A> {
        let mut posed: Vec<Affine3A> = Vec::with_capacity(self.skeleton.joints.len());
        for (joint, local) in self.skeleton.joints.iter().zip(locals) {
            posed.push(joint.parent.map_or(placement, |parent| posed[parent]) * local.affine());
        }
        posed
    }
}

/// Makes what only rounding has moved equal to the key before, and keeps neighbouring rotations in one hemisphere.
fn steady(keys: &mut [Key], distance: f32) {
    for later in 1..keys.len() {
        let [.., before, key] = &mut keys[..=later] else { continue };
        for (before, own) in
            before.locals.iter().zip(&mut key.locals).chain([(&before.placement, &mut key.placement)])
        {
            if own.rotation.dot(before.rotation) < 0.0 {
                own.rotation = -own.rotation;
            }
            if own.rotation.abs_diff_eq(before.rotation, NOISE) {
                own.rotation = before.rotation;
            }
            if own.translation.abs_diff_eq(before.translation, distance) {
                own.translation = before.translation;
            }
            if own.scale.abs_diff_eq(before.scale, 5.0 * NOISE * before.scale.abs().max_element()) {
                own.scale = before.scale;
            }
        }
    }
}
