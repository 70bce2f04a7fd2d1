//! Sparse morph deltas, gathered by vertex.

use super::{Geometry, Prefixes};
use crate::Model;
use crate::mesh::Delta;
use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use half::f16;

/// `Delta` in `morph.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct GpuDelta {
    pub position: Vec3,
    pub channel: u32,
    /// The normal's x and the tangent's x, then their y, then their z.
    pub directions: [[f16; 2]; 3],
    pub padding: u32,
}

/// A slot is one moved vertex's place in a cached shape.
pub(crate) struct Morphs {
    /// Over `Geometry`'s deformations.
    pub slots: Prefixes,
    /// Each slot's deltas, as a start and an end in `deltas`.
    pub slot_ranges: Vec<[u32; 2]>,
    /// For each deformation, a second copy of the deltas that clips drive, whose `channel` indexes `live_channels`.
    pub live_ranges: Vec<[u32; 2]>,
    pub deltas: Vec<GpuDelta>,
    pub live_channels: Vec<usize>,
    /// Whether a slot also holds a tangent.
    pub turns_tangents: bool,
}

impl Morphs {
    pub(super) fn new(model: &Model, geometry: &Geometry, lifetimes: &[u8]) -> Self {
        let moved = (0..lifetimes.len()).filter(|&deformation| !geometry.deltas.get(deformation).is_empty());
        let slots = Prefixes::new(lifetimes.to_vec(), moved);
        let live_channels = if slots.order.is_empty() { Vec::new() } else { model.live_channels() };

        let mut deltas = Vec::with_capacity(geometry.deltas.items.len());
        let mut append = |deformation: usize, channel: &dyn Fn(u32) -> Option<u32>| {
            let start = deltas.len() as u32;
            let own = geometry.deltas.get(deformation).iter();
            deltas.extend(own.filter_map(|delta| Some(GpuDelta::new(delta, channel(delta.index)?))));
            [start, deltas.len() as u32]
        };
        let live =
            |channel: u32| live_channels.binary_search(&(channel as usize)).ok().map(|live| live as u32);
        let slot_ranges = slots.order.iter().map(|&deformation| append(deformation, &Some)).collect();
        let live_ranges = (0..lifetimes.len()).map(|deformation| append(deformation, &live)).collect();

        let normal_mapped =
            model.materials().iter().any(|material| material.texture(crate::model::Map::Normal).is_some());
        let turns_tangents =
            normal_mapped && geometry.deltas.items.iter().any(|delta| delta.tangent != Vec3::ZERO);
        Self { slots, slot_ranges, live_ranges, deltas, live_channels, turns_tangents }
    }
}

impl GpuDelta {
    fn new(delta: &Delta, channel: u32) -> Self {
        let directions = [0, 1, 2].map(|axis| [delta.normal[axis], delta.tangent[axis]].map(f16::from_f32));
        Self { position: delta.position, channel, directions, padding: 0 }
    }
}
