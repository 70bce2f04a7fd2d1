//! Shaping and posing on the CPU: the twin of `shape.wgsl`, `pose.wgsl` and `deform.wgsl`.

use super::{CharacterShape, Playback, Playhead, ResolvedShape, Resolver};
use crate::rig::Transform;
use crate::{Model, Result};
use glam::{Affine3A, Vec3};

/// A shaped character at one moment.
pub(crate) struct Pose {
    pub model_from_node: Vec<Affine3A>,
    /// The same, less any move that a node has made among its vertices. Skinning uses these.
    pub model_from_bound: Vec<Affine3A>,
    /// For each channel.
    pub weights: Vec<f32>,
}

impl Model {
    /// Where every drawn vertex is, in model space, when the clock shows `time`. It needs no GPU.
    pub fn posed_vertices(&self, shape: &CharacterShape, playback: Playback, time: f32) -> Result<Vec<Vec3>> {
        playback.check(self.clips().len())?;
        let shape = Resolver::new(self).resolve(shape)?;
        Ok(self.deform(&self.pose(&shape, &playback, time), |_| true))
    }

    pub(crate) fn pose(&self, shape: &ResolvedShape, playback: &Playback, clock: f32) -> Pose {
        let (mut locals, mut weights) = self.sample(shape, playback.current, clock);
        let fade = playback.fade(clock);
        if fade < 1.0 {
            let (old_locals, old_weights) = self.sample(shape, playback.previous, clock);
            locals.iter_mut().zip(old_locals).for_each(|(new, old)| *new = old.blend(new, fade));
            weights.iter_mut().zip(old_weights).for_each(|(new, old)| *new = old + fade * (*new - old));
        }
        for (index, (local, node)) in locals.iter_mut().zip(&self.contents.nodes).enumerate() {
            *local = shape.effect(index).applied(&node.rest, local);
        }
        let model_from_node = self.hierarchy.compose(&locals);
        let mut model_from_bound = model_from_node.clone();
        for (node, shift) in &shape.shifts {
            model_from_bound[*node as usize] *= Affine3A::from_translation(-shift.pivot);
        }
        Pose { model_from_node, model_from_bound, weights }
    }

    pub(crate) fn rest_pose(&self, shape: &ResolvedShape) -> Pose {
        self.pose(shape, &Playback::default(), 0.0)
    }

    fn sample(&self, shape: &ResolvedShape, playhead: Playhead, clock: f32) -> (Vec<Transform>, Vec<f32>) {
        let (mut locals, mut weights) = (self.rest_locals(), self.default_weights());
        let mut sliders = vec![0.0; weights.len()];
        for &(channel, weight) in &shape.weights {
            (weights[channel as usize], sliders[channel as usize]) = (weight, weight);
        }
        if let Some(clip) = playhead.clip.map(|clip| &self.clips()[clip]) {
            clip.move_nodes(playhead.time(clock), &mut locals);
            for track in clip.weight_tracks() {
                for (target, channel) in self.channels(track.node).enumerate() {
                    let driven = track.sample(clip.wrapped(playhead.time(clock)), target);
                    weights[channel] = (sliders[channel] + driven).min(driven.max(1.0));
                }
            }
        }
        (locals, weights)
    }

    /// The posed vertices whose heaviest influence is a node that `carries` accepts.
    pub(crate) fn deform(&self, pose: &Pose, carries: impl Fn(usize) -> bool) -> Vec<Vec3> {
        let mut posed = Vec::new();
        for part in self.parts() {
            let palette = part.palette(&pose.model_from_bound);
            for mesh in &part.group.meshes {
                let mut positions = mesh.positions.clone();
                for (deltas, &weight) in mesh.blend_shapes.iter().zip(&pose.weights[self.channels(part.node)])
                {
                    if weight != 0.0 {
                        deltas
                            .iter()
                            .for_each(|delta| positions[delta.index as usize] += weight * delta.position);
                    }
                }
                for (vertex, position) in positions.into_iter().enumerate() {
                    let heaviest = part.influences(mesh, vertex).next();
                    if heaviest.is_some_and(|influence| carries(part.bones[influence.joint as usize].node)) {
                        posed.push(part.model_from_vertex(&palette, mesh, vertex).transform_point3(position));
                    }
                }
            }
        }
        posed
    }

    /// The vertices at a few moments through the playback's clip.
    pub(crate) fn sweep(&self, shape: &ResolvedShape, playback: &Playback) -> Vec<Vec3> {
        const MOMENTS: usize = 5;
        let Some(clip) = playback.current.clip else { return self.deform(&self.rest_pose(shape), |_| true) };
        let times = (0..MOMENTS).map(|moment| self.clips()[clip].duration * moment as f32 / MOMENTS as f32);
        times.flat_map(|time| self.deform(&self.pose(shape, &Playback::clip(clip), time), |_| true)).collect()
    }

    /// The unshaped rest mesh.
    pub(crate) fn rest_vertices(&self) -> Vec<Vec3> {
        self.deform(&self.rest_pose(&ResolvedShape::default()), |_| true)
    }
}
