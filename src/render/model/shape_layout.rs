//! The layout of an entry in the shape cache. `docs/architecture.md` has a picture of it.
//!
//! Upward from its address, an entry has a slot for each vertex that morphs move, after a table of its blocks if
//! the model has several. Downward lies its header, in pairs of
//! floats: each live channel's slider weight and cached weight; the `Stance`, if the crowd has shifts; the skinning
//! mode, if it skins in two steps; and each node's `NodeHeader`. A coarse LOD reads only the nearest of both.

use super::rig::Rig;
use crate::animation::{ResolvedShape, Stance, dual_quat_blend};
use crate::lod::BlockSet;
use crate::render::device::{Flag, Shader};
use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use std::mem::offset_of;

const PAIR_BYTES: usize = 8;
/// The skinning mode is the dual quaternion blend, then whether skinning takes two steps and whether the second is rigid.
const SKINNING_PAIRS: u32 = 2;

/// This is what a shape does to one node. A crowd's cache holds only the leading fields that its shapes need.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct NodeHeader {
    scale: f32,
    push: f32,
    stretch: f32,
    pivot: Vec3,
    offset: Vec3,
    gain: f32,
}

impl NodeHeader {
    /// `animate/shape.wgsl` writes these values for the numbers that a shape leaves out.
    const UNCHANGED: Self =
        Self { scale: 1.0, push: 0.0, stretch: 0.0, pivot: Vec3::ZERO, offset: Vec3::ZERO, gain: 0.0 };

    /// Returns the numbers that a shape changes, each with its index in the node's header.
    pub fn changes(shape: &ResolvedShape, node: usize) -> impl Iterator<Item = (u32, f32)> {
        let effect = shape.effect(node);
        let shift = effect.shift;
        let own = Self {
            scale: effect.scale,
            push: effect.push,
            stretch: effect.stretch,
            pivot: shift.pivot,
            offset: shift.offset,
            gain: shift.gain,
        };
        let [own, unchanged]: [[f32; 10]; 2] = bytemuck::cast([own, Self::UNCHANGED]);
        (0..).zip(own).filter(move |&(place, number)| number != unchanged[place as usize])
    }
}

/// A crowd is skinned in the costliest way that any of its characters needs. `animate/skinning.wgsl` describes each
/// palette.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum SkinningSteps {
    #[default]
    One,
    Two,
    TwoWithDuals,
}

impl SkinningSteps {
    fn bone_rows(self) -> u32 {
        [3, 6, 8][self as usize]
    }

    fn first_bone_row(self) -> u32 {
        u32::from(self == Self::TwoWithDuals)
    }

    pub fn palette_texels(self, bones: u32) -> u32 {
        self.first_bone_row() + self.bone_rows() * bones
    }

    /// Adds the flags and constants that `animate/skinning.wgsl` and `animate/palette.wgsl` read.
    pub fn applied_to(self, shader: Shader) -> Shader {
        shader
            .flags([
                (Flag::TWO_STEPS, self != Self::One),
                (Flag::DUAL_QUATERNION, self == Self::TwoWithDuals),
            ])
            .constants([("BONE_ROWS", self.bone_rows()), ("FIRST_BONE_ROW", self.first_bone_row())])
    }
}

/// This gives the sizes of one crowd's cache entries, in texels.
#[derive(Clone, Copy)]
pub(crate) struct ShapeLayout<'a> {
    pub rig: &'a Rig,
    pub has_shifts: bool,
    pub steps: SkinningSteps,
}

impl ShapeLayout<'_> {
    pub fn node_pairs(self) -> u32 {
        let bytes = match (self.has_shifts, self.steps) {
            (true, _) => size_of::<NodeHeader>(),
            (false, SkinningSteps::One) => offset_of!(NodeHeader, stretch),
            (false, _) => offset_of!(NodeHeader, pivot),
        };
        bytes.div_ceil(PAIR_BYTES) as u32
    }

    fn stance_pairs(self) -> u32 {
        if self.has_shifts { (size_of::<Stance>() / PAIR_BYTES) as u32 } else { 0 }
    }

    /// Counts the pairs that describe the whole body.
    pub fn body_pairs(self) -> u32 {
        self.stance_pairs() + if self.steps == SkinningSteps::One { 0 } else { SKINNING_PAIRS }
    }

    /// Returns a shape's numbers for those pairs, each with its index.
    pub fn body_numbers(self, shape: &ResolvedShape) -> impl Iterator<Item = (u32, f32)> {
        let stance = shape.foot_locking.iter().flat_map(|plant| plant.stance.numbers()).copied();
        let [gain, least] = dual_quat_blend(shape.skinning);
        let uses_dual_quats = least > 0.0 || (gain > 0.0 && self.rig.has_dual_quat_weights);
        let skinning =
            [gain, least, f32::from(uses_dual_quats || shape.stretches), f32::from(uses_dual_quats)];
        (0..).zip(stance).chain((2 * self.stance_pairs()..2 * self.body_pairs()).zip(skinning))
    }

    /// Counts the texels below an entry's address.
    pub fn header_length(self, lod: u8) -> u32 {
        (self.rig.live_channels + self.body_pairs() + self.node_pairs() * self.rig.lod(lod).nodes).div_ceil(2)
    }

    pub fn entry_length(self, worn: BlockSet, lod: u8) -> u32 {
        let Rig { blocks, slot_length, .. } = self.rig;
        self.header_length(lod) + blocks.table_length() + slot_length * blocks.slot_count(worn, lod)
    }

    /// Returns the constants that `animate/shape_header.wgsl` reads.
    pub fn constants(self) -> [(&'static str, u32); 7] {
        let pair = |bytes: usize| (bytes / PAIR_BYTES) as u32;
        [
            ("BODY_PAIRS", self.body_pairs()),
            ("SPREAD_PAIR", pair(offset_of!(Stance, spread))),
            ("SKINNING_PAIR", self.stance_pairs()),
            ("NODE_PAIRS", self.node_pairs()),
            ("PROPORTION_PAIR", pair(offset_of!(NodeHeader, scale))),
            ("STRETCH_PAIR", pair(offset_of!(NodeHeader, stretch))),
            ("OFFSET_PAIR", pair(offset_of!(NodeHeader, offset))),
        ]
    }
}
