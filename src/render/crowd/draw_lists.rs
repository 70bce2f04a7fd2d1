//! The tables of what the device's culling fills: its bins and lists, which `cull/bins.wgsl` describes, and the indirect
//! arguments of every draw and of every dispatch that poses.
//!
//! Each list has a fixed place with room for all who could come into it, since not every device lets an indirect draw
//! choose its first instance. The tables last until the views or the people have moved too far for that room.

use crate::lod::FaceKind;
use crate::render::model::GpuDispatch;
use bytemuck::{Pod, Zeroable};
use std::ops::Range;

/// An indirect draw has this many words of arguments, of which the second counts its instances.
pub(crate) const DRAW_WORDS: u32 = 5;

/// This is `Bin` in `cull/bins.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
pub(crate) struct GpuBin {
    pub members: u32,
    pub first_list: u32,
    pub list_count: u32,
    pub lod: u32,
    pub bones: u32,
}

/// This is `List` in `cull/bins.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
pub(crate) struct GpuList {
    pub members: u32,
    pub wearers: u32,
    pub prefixes: u32,
    pub first: u32,
    pub capacity: u32,
    pub first_counter: u32,
    pub counter_count: u32,
}

/// This is `Counter` in `cull/scan.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
pub(crate) struct GpuCounter {
    pub word: u32,
    pub skip: u32,
    pub limit: u32,
    pub invocations: u32,
}

/// These bins of one view are occlusion-culled and copied into their lists together.
pub(crate) struct BinGroup {
    /// The bins of those who are posed count as a view after the last.
    pub view: usize,
    /// Impostors are in no batch.
    pub batch: Option<usize>,
    /// This has a bit for each bin's LOD.
    pub lods: u64,
    pub(super) dispatch: GpuDispatch,
}

/// This is one indirect draw, of some parts of a submesh or else of impostors.
#[derive(Clone)]
pub(crate) struct ListedDraw {
    pub group: usize,
    pub submesh: Option<usize>,
    /// Impostor LODs are numbered on from the last mesh LOD.
    pub lod: usize,
    pub faces: FaceKind,
    pub indices: Range<u32>,
    /// This is its room in the view's instance buffers.
    pub instances: Range<u32>,
    /// This is its first word of `arguments`.
    pub arguments: u32,
    pub(super) list: u32,
}

/// This is one indirect dispatch of each kernel that poses.
pub(super) struct PoseDispatch {
    pub batch: usize,
    pub lod: u8,
    /// These are the draw items that it has room for.
    pub items: Range<u32>,
    /// These are the first words of `arguments` for posing nodes, for locking feet or constraining, and for palettes.
    pub arguments: [u32; 3],
}

#[derive(Clone, Default)]
pub(crate) struct ViewLists {
    pub draws: Vec<ListedDraw>,
    /// Each LOD has room for this many people.
    pub capacities: Vec<u32>,
    /// These words of `arguments` count its people, each with its bin's LOD.
    pub(super) counts: Vec<(usize, u32)>,
    /// Its instance buffers must hold this many.
    pub(super) instances: u32,
}

#[derive(Default)]
pub(crate) struct DrawLists {
    pub views: Vec<ViewLists>,
    pub groups: Vec<BinGroup>,
    pub(super) poses: Vec<PoseDispatch>,
    pub(super) bins: Vec<GpuBin>,
    pub(super) lists: Vec<GpuList>,
    pub(super) counters: Vec<GpuCounter>,
    /// This starts with a `GpuDispatch` for each of `poses` and a count of the occluded for each view, which every
    /// frame writes anew.
    pub(super) arguments: Vec<u32>,
    /// The device's `sets` starts with these, which say who wears each part. The next three give its other words.
    pub(super) wearers: Vec<u32>,
    pub(super) impostor_sets: Range<u32>,
    pub(super) mesh_sets: Range<u32>,
    pub(super) set_words: u32,
    pub(super) local_texels: u32,
}

impl DrawLists {
    /// Returns the groups of a batch, or with `None` those of impostors.
    pub(super) fn groups_in(&self, batch: Option<usize>) -> Range<usize> {
        self.groups.partition_point(|group| group.batch < batch)
            ..self.groups.partition_point(|group| group.batch <= batch)
    }

    /// Returns the word of `arguments` that counts whom occlusion culling removes from a view.
    pub(super) fn occluded_word(&self, view: usize) -> u32 {
        self.poses.len() as u32 * GpuDispatch::WORDS + view as u32
    }
}
