//! Sparse morph target deltas for the GPU, grouped by vertex.

use super::slot_blocks::{SlotBlocks, Slots};
use crate::Model;
use crate::asset::mesh::Delta;
use crate::asset::model::TextureSlot;
use crate::lod::geometry::MergedGeometry;
use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use half::f16;

/// `Delta` in `animate/morph.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct GpuDelta {
    pub position: Vec3,
    pub channel: u32,
    /// The normal's x and the tangent's x, then their y, then their z.
    pub directions: [[f16; 2]; 3],
    /// Its channel's index in `Morphs::live_channels`, or `u32::MAX`.
    pub live_channel: u32,
}

/// A morph slot is where the shape cache stores one morphed vertex. A live channel is one that clips animate.
pub(crate) struct Morphs {
    pub blocks: SlotBlocks,
    /// For each deformation of `MergedGeometry`, what its vertices look its slot up by.
    pub lookups: Vec<u32>,
    /// Each slot's deltas, as a start and an end in `deltas`.
    pub slot_ranges: Vec<[u32; 2]>,
    /// For each deformation, the range of its deltas on live channels, which come first in its slot's range.
    pub live_ranges: Vec<[u32; 2]>,
    pub deltas: Vec<GpuDelta>,
    pub live_channels: Vec<usize>,
    /// Whether a slot also holds a tangent.
    pub has_tangent_deltas: bool,
}

impl Morphs {
    pub(super) fn new(model: &Model, geometry: &MergedGeometry, lod_counts: &[u8]) -> Self {
        let slots = Slots::new(model, geometry, lod_counts);
        let mut live_channels = if slots.order.is_empty() { Vec::new() } else { model.live_channels() };
        // Material expressions count as live, because the shape cache stores the weight of every live channel.
        live_channels.extend(model.expressions().map(|(channel, _)| channel));

        let mut deltas = Vec::with_capacity(geometry.deltas.items.len());
        let mut slot_ranges = Vec::with_capacity(slots.order.len());
        let mut live_ranges = vec![[0; 2]; lod_counts.len()];
        let mut live_indices = vec![None; model.default_weights().len()];
        live_channels.iter().enumerate().for_each(|(index, &channel)| live_indices[channel] = Some(index));
        let live = |delta: &Delta| live_indices[delta.index as usize];
        for &deformation in &slots.order {
            let own = geometry.deltas.get(deformation);
            let start = deltas.len() as u32;
            deltas.extend(own.iter().filter_map(|delta| Some(GpuDelta::new(delta, live(delta)? as u32))));
            live_ranges[deformation] = [start, deltas.len() as u32];
            let unanimated = own.iter().filter(|delta| live(delta).is_none());
            deltas.extend(unanimated.map(|delta| GpuDelta::new(delta, u32::MAX)));
            slot_ranges.push([start, deltas.len() as u32]);
        }

        let normal_mapped =
            model.materials().iter().any(|material| material.texture(TextureSlot::Normal).is_some());
        let has_tangent_deltas =
            normal_mapped && geometry.deltas.items.iter().any(|delta| delta.tangent != Vec3::ZERO);
        let Slots { blocks, lookups, .. } = slots;
        Self { blocks, lookups, slot_ranges, live_ranges, deltas, live_channels, has_tangent_deltas }
    }
}

impl GpuDelta {
    fn new(delta: &Delta, live_channel: u32) -> Self {
        let directions = [0, 1, 2].map(|axis| [delta.normal[axis], delta.tangent[axis]].map(f16::from_f32));
        Self { position: delta.position, channel: delta.index, directions, live_channel }
    }
}
