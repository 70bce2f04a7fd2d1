//! The parts of a model that deform it, on the GPU: skeleton, tracks and morph deltas.

use super::Context;
use super::buffers::Buffer;
use crate::prepare::{Level, Prepared};
use crate::stamp::Stamp;
use crate::{Model, Result};
use wgpu::BufferUsages as Usage;

/// What planning and shaders need to know of a model.
pub(super) struct Rig {
    pub stamp: Stamp,
    pub levels: Vec<Level>,
    /// Each of the model's nodes' place among those that are posed, or `u32::MAX`.
    pub node_places: Vec<u32>,
    /// The model's node for each bone.
    pub bone_nodes: Vec<usize>,
    pub channels: u32,
    pub live_channels: u32,
    /// The 16-byte rows that a slot takes in the cache.
    pub slot_length: u32,
    /// Whether cached shapes have room for shifts. `header.wgsl` has the layout.
    pub has_shifts: bool,
    pub has_default_weights: bool,
    pub stretched: bool,
    pub clips: Vec<ClipRow>,
}

pub(super) struct ClipRow {
    /// Where its tracks start in the table.
    pub row: u32,
    pub duration: f32,
    pub drives_morphs: bool,
}

pub(super) struct RigBuffers {
    pub nodes: Buffer,
    pub bones: Buffer,
    pub tracks: Buffer,
    pub keys: Buffer,
    pub deltas: Buffer,
    pub slot_ranges: Buffer,
    pub default_weights: Buffer,
    pub live_channels: Buffer,
    pub extra_influences: Buffer,
}

impl Rig {
    pub fn new(model: &Model, prepared: &Prepared) -> Self {
        let live_channels = prepared.morphs.live_channels.len() as u32;
        let clip = |(index, clip): (usize, &crate::Clip)| ClipRow {
            row: ((index + 1) * prepared.tracks.row_length) as u32,
            duration: clip.duration(),
            drives_morphs: live_channels > 0 && model.channels_driven_by(clip).next().is_some(),
        };
        let default_weights = model.default_weights();
        Self {
            stamp: model.rig_stamp,
            levels: prepared.levels.clone(),
            node_places: prepared.skeleton.nodes.places.clone(),
            bone_nodes: prepared
                .skeleton
                .gpu_bones
                .iter()
                .map(|bone| prepared.skeleton.nodes.order[bone.node as usize])
                .collect(),
            channels: default_weights.len() as u32,
            live_channels,
            slot_length: 1 + u32::from(prepared.morphs.turns_tangents),
            has_shifts: false,
            has_default_weights: default_weights.iter().any(|&weight| weight != 0.0),
            stretched: prepared.skeleton.stretched,
            clips: model.clips().iter().enumerate().map(clip).collect(),
        }
    }

    pub fn node_pairs(&self) -> u32 {
        if self.has_shifts { 5 } else { 1 }
    }

    /// The rows below a cache entry's address. `morph.wgsl` has the layout.
    pub fn header_length(&self, level: usize) -> u32 {
        (self.live_channels + self.node_pairs() * self.levels[level].nodes).div_ceil(2)
    }

    pub fn entry_length(&self, level: usize) -> u32 {
        self.header_length(level) + self.slot_length * self.levels[level].slots
    }
}

impl RigBuffers {
    pub fn new(context: &Context, model: &Model, prepared: &Prepared) -> Result<Self> {
        let Prepared { skeleton, tracks, morphs, extra_influences, .. } = prepared;
        let live_channels: Vec<u32> = morphs.live_channels.iter().map(|&channel| channel as u32).collect();
        let storage = |label, bytes: &[u8]| Buffer::filled(context, label, Usage::STORAGE, bytes);
        use bytemuck::cast_slice as bytes;
        Ok(Self {
            nodes: storage("bytes of nodes", bytes(&skeleton.gpu_nodes))?,
            bones: storage("bytes of bones", bytes(&skeleton.gpu_bones))?,
            tracks: storage("bytes of tracks", bytes(&tracks.table))?,
            keys: storage("bytes of keyframes", bytes(&tracks.keys))?,
            deltas: storage("bytes of morph deltas", bytes(&morphs.deltas))?,
            slot_ranges: storage("bytes of morphed vertices", bytes(&morphs.slot_ranges))?,
            default_weights: storage("bytes of default weights", bytes(&model.default_weights()))?,
            live_channels: storage("bytes of animated morphs", bytes(&live_channels))?,
            extra_influences: storage("bytes of joint weights", bytes(extra_influences))?,
        })
    }

    pub fn bytes(&self) -> u64 {
        let Self {
            nodes,
            bones,
            tracks,
            keys,
            deltas,
            slot_ranges,
            default_weights,
            live_channels,
            extra_influences,
        } = self;
        let all = [
            nodes,
            bones,
            tracks,
            keys,
            deltas,
            slot_ranges,
            default_weights,
            live_channels,
            extra_influences,
        ];
        all.iter().map(|buffer| buffer.raw.size()).sum()
    }
}
