//! The layout of a cached shape. `docs/architecture.md` has a picture of it.
//!
//! An entry has a slot for each vertex that morphs move, counted upward from its address. Counted downward
//! from it is its header, which is pairs of numbers: for each live channel its slider and its cached weight,
//! then with shifts its `Stance`, then each node's `NodeHeader`. Coarse levels use only the nearest of both.

use super::rig::Rig;
use crate::shape::{ResolvedShape, Stance};
use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use std::mem::offset_of;

const PAIR_BYTES: usize = 8;

/// What a shape does to one node. Until some shape of the crowd has a shift, it ends before `offset`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct NodeHeader {
    scale: f32,
    push: f32,
    offset: Vec3,
    gain: f32,
    pivot: Vec3,
    unused: f32,
}

impl NodeHeader {
    /// What `shape.wgsl` writes for the numbers that a shape leaves out.
    const UNCHANGED: Self =
        Self { scale: 1.0, push: 0.0, offset: Vec3::ZERO, gain: 0.0, pivot: Vec3::ZERO, unused: 0.0 };

    /// The numbers that a shape changes, each with its place among the node's.
    pub fn changes(shape: &ResolvedShape, node: usize) -> impl Iterator<Item = (u32, f32)> {
        let effect = shape.effect(node);
        let shift = effect.shift;
        let own = Self {
            scale: effect.scale,
            push: effect.push,
            offset: shift.offset,
            gain: shift.gain,
            pivot: shift.pivot,
            unused: 0.0,
        };
        let [own, usual]: [[f32; 10]; 2] = bytemuck::cast([own, Self::UNCHANGED]);
        (0..).zip(own).filter(move |&(place, number)| number != usual[place as usize])
    }
}

/// The sizes of one crowd's cache entries, in 16-byte rows.
#[derive(Clone, Copy)]
pub(crate) struct Header<'a> {
    pub rig: &'a Rig,
    pub has_shifts: bool,
}

impl Header<'_> {
    pub fn node_pairs(self) -> u32 {
        let bytes = if self.has_shifts { size_of::<NodeHeader>() } else { offset_of!(NodeHeader, offset) };
        (bytes / PAIR_BYTES) as u32
    }

    pub fn stance_pairs(self) -> u32 {
        if self.has_shifts { (size_of::<Stance>() / PAIR_BYTES) as u32 } else { 0 }
    }

    /// The rows below an entry's address.
    pub fn length(self, level: u8) -> u32 {
        (self.rig.live_channels + self.stance_pairs() + self.node_pairs() * self.rig.level(level).nodes)
            .div_ceil(2)
    }

    pub fn entry_length(self, level: u8) -> u32 {
        self.length(level) + self.rig.slot_length * self.rig.level(level).slots
    }

    /// For `header.wgsl` and those that include it.
    pub fn constants(self) -> [(&'static str, u32); 6] {
        let pair = |bytes: usize| (bytes / PAIR_BYTES) as u32;
        [
            ("STANCE_PAIRS", self.stance_pairs()),
            ("SPREAD_PAIR", pair(offset_of!(Stance, spread))),
            ("NODE_PAIRS", self.node_pairs()),
            ("PROPORTION_PAIR", pair(offset_of!(NodeHeader, scale))),
            ("OFFSET_PAIR", pair(offset_of!(NodeHeader, offset))),
            ("PIVOT_PAIR", pair(offset_of!(NodeHeader, pivot))),
        ]
    }
}
