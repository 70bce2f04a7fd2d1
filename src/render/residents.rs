//! The characters' records on the GPU. Only those that changed are uploaded.

use super::Context;
use super::buffers::Buffer;
use super::rig::Rig;
use crate::crowd::Character;
use crate::shape::Playhead;
use crate::stamp::Stamp;
use crate::{Crowd, ModelInstance, Result};
use bytemuck::{Pod, Zeroable};

/// Changed records with no more than this many between them go in one upload.
const WIDEST_GAP: usize = 16;

/// `Playhead` in `character.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct GpuPlayhead {
    pub row: u32,
    pub duration: f32,
    pub phase: f32,
    pub speed: f32,
}

/// `Character` in `character.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct GpuCharacter {
    pub instance: ModelInstance,
    pub current: GpuPlayhead,
    pub previous: GpuPlayhead,
    pub fade_start: f32,
    pub fade_seconds: f32,
    padding: [u32; 2],
}

pub(super) struct Residents {
    pub buffer: Buffer,
    /// Whether anyone has a cross-fade.
    pub fading: bool,
    /// Set when the buffer is replaced.
    pub moved: bool,
    stamps: Vec<Stamp>,
    crowd_stamp: Stamp,
}

impl Residents {
    pub fn new(context: &Context) -> Result<Self> {
        let buffer = Buffer::new(context, "bytes of characters", wgpu::BufferUsages::STORAGE, 0)?;
        Ok(Self { buffer, fading: false, moved: false, stamps: Vec::new(), crowd_stamp: Stamp::NEVER })
    }

    /// Returns the bytes uploaded.
    pub fn update(&mut self, context: &Context, rig: &Rig, crowd: &Crowd) -> Result<u64> {
        if self.crowd_stamp == crowd.stamp {
            return Ok(0);
        }
        if self.buffer.reserve(context, (crowd.slots.len() * size_of::<GpuCharacter>()) as u64)? {
            self.stamps.clear();
            self.moved = true;
        }
        self.stamps.resize(crowd.slots.len(), Stamp::NEVER);
        (self.crowd_stamp, self.fading) = (crowd.stamp, false);
        let mut changed = Vec::new();
        for (slot, character) in crowd.characters() {
            self.fading |= character.playback.fade_seconds > 0.0;
            if std::mem::replace(&mut self.stamps[slot as usize], character.stamp) != character.stamp {
                changed.push(slot as usize);
            }
        }
        let upload = |run: &[usize]| {
            let record = |slot: &Option<Character>| {
                slot.as_ref().map_or(GpuCharacter::zeroed(), |one| GpuCharacter::new(rig, one))
            };
            let records: Vec<GpuCharacter> =
                crowd.slots[run[0]..=run[run.len() - 1]].iter().map(record).collect();
            self.buffer.write(context, run[0], &records)
        };
        Ok(changed.chunk_by(|a, b| b - a <= WIDEST_GAP).map(upload).sum())
    }
}

impl GpuCharacter {
    fn new(rig: &Rig, Character { instance, playback, .. }: &Character) -> Self {
        let playhead = |Playhead { clip, phase, speed }| {
            let (row, duration) =
                clip.map_or((0, 0.0), |clip| (rig.clips[clip].row, rig.clips[clip].duration));
            GpuPlayhead { row, duration, phase, speed }
        };
        Self {
            instance: *instance,
            current: playhead(playback.current),
            previous: playhead(playback.previous),
            fade_start: playback.fade_start,
            fade_seconds: playback.fade_seconds,
            padding: [0; 2],
        }
    }
}
