//! Walkers: characters whose place and stride are interpolated between two keys. `animate/walkers.wgsl` is the twin.
//!
//! A walker's own playback in the table holds its gait at a speed of 0, fading in from the clip that it pauses with.

use super::instance::ModelInstance;
use crate::Playback;
use crate::base::generation::Generation;
use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, vec3};
use std::sync::Arc;

/// This is `WalkKey` in `animate/walkers.wgsl`: one character at one step of the crowd simulation.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct WalkKey {
    pub position: Vec3,
    /// This is the time in its gait, which is not wrapped.
    pub gait_time: f32,
    /// These are the X and Z of its instance's tangent.
    pub side: Vec2,
    /// This blends from its gait, at 0, to its pause, at 1.
    pub idle_weight: f32,
    /// A character with 0 here keeps its own instance and playback.
    pub is_walking: u32,
}

/// This has a key for each of a crowd's slots.
#[derive(Debug)]
pub(crate) struct WalkKeys {
    pub generation: Generation,
    pub keys: Vec<WalkKey>,
}

#[derive(Clone, Debug)]
pub(crate) struct Walkers {
    pub steps: [Arc<WalkKeys>; 2],
    /// This says how far the time is from the first step to the second, from 0 to 1.
    pub fraction: f32,
    /// A pause's fade has its weight when the clock shows this.
    pub clock: f32,
}

impl WalkKey {
    pub fn applied_to(&self, instance: &ModelInstance) -> ModelInstance {
        ModelInstance { position: self.position, tangent: vec3(self.side.x, 0.0, self.side.y), ..*instance }
    }
}

impl Walkers {
    /// Returns `None` for a character that does not walk.
    pub fn key(&self, slot: u32) -> Option<WalkKey> {
        let [from, to] = self.steps.each_ref().map(|step| &step.keys[slot as usize]);
        let lerp = |from: f32, to: f32| from + (to - from) * self.fraction;
        (from.is_walking != 0).then(|| WalkKey {
            position: from.position + (to.position - from.position) * self.fraction,
            gait_time: lerp(from.gait_time, to.gait_time),
            side: from.side.lerp(to.side, self.fraction).normalize_or(to.side),
            idle_weight: lerp(from.idle_weight, to.idle_weight),
            is_walking: 1,
        })
    }

    pub(super) fn playback(&self, key: &WalkKey, own: Playback) -> Playback {
        let gait = Playback { fades: Default::default(), ..own }.with_phase(key.gait_time);
        let paused = |current| {
            let mut pause = gait;
            pause.current = current;
            pause
        };
        match own.fades[0].map(|fade| paused(fade.from)) {
            Some(pause) if key.idle_weight >= 1.0 => pause,
            Some(pause) if key.idle_weight > 0.0 => gait.cross_fade(pause, self.clock - key.idle_weight, 1.0),
            _ => gait,
        }
    }
}
