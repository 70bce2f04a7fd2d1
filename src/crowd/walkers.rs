//! Walkers: characters whose place and stride are interpolated between two keys. `animate/walkers.wgsl` is the twin.
//!
//! A walker's own playback in the table holds its gait at a speed of 0, fading in from the clip that it pauses with.

use super::instance::ModelInstance;
use crate::Playback;
use crate::animation::FootOffsets;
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
    /// This blends from its gait, at 0, to its pause, at the greatest value.
    pub idle_weight: u16,
    /// This says what the keys set until the next step. With 0 they set nothing.
    pub mode: u16,
    pub feet: FootOffsets,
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
    /// In the first mode the keys set its place and its feet, and in the second its gait's time and its pause's weight too.
    pub const PLACED: u16 = 1;
    pub const WALKING: u16 = 2;

    pub fn applied_to(&self, instance: &ModelInstance) -> ModelInstance {
        ModelInstance { position: self.position, tangent: vec3(self.side.x, 0.0, self.side.y), ..*instance }
    }
}

impl Walkers {
    fn both(&self, slot: u32) -> [&WalkKey; 2] {
        self.steps.each_ref().map(|step| &step.keys[slot as usize])
    }

    fn lerp(&self, from: f32, to: f32) -> f32 {
        from + (to - from) * self.fraction
    }

    pub(super) fn instance(&self, slot: u32, own: &ModelInstance) -> ModelInstance {
        let [from, to] = self.both(slot);
        let position = from.position + (to.position - from.position) * self.fraction;
        let side = from.side.lerp(to.side, self.fraction).normalize_or(to.side);
        if from.mode == 0 { *own } else { WalkKey { position, side, ..*from }.applied_to(own) }
    }

    pub(super) fn playback(&self, slot: u32, mut own: Playback) -> Playback {
        let [from, to] = self.both(slot);
        if from.mode != 0 {
            own.feet = from.feet.lerp(to.feet, self.fraction);
        }
        if from.mode != WalkKey::WALKING {
            return own;
        }
        let gait =
            Playback { fades: Default::default(), ..own }.with_phase(self.lerp(from.gait_time, to.gait_time));
        let idle_weight = self.lerp(from.idle_weight.into(), to.idle_weight.into()) / f32::from(u16::MAX);
        let Some(fade) = own.fades[0].filter(|_| idle_weight > 0.0) else { return gait };
        let pause = Playback { current: fade.from, ..gait };
        if idle_weight >= 1.0 { pause } else { gait.cross_fade(pause, self.clock - idle_weight, 1.0) }
    }
}
