//! Gives each resident the addresses of their shape and their bone palette, and cuts the residents into batches that fit
//! the scratch memory. All but the largest crowds at full detail have one batch.

use super::residents::Resident;
use super::shape_cache::{CachedShape, ShapeCache, ShapeJob};
use crate::render::model::{DrawItem, ShapeLayout};
use bytemuck::{Pod, Zeroable};
use std::ops::Range;

/// A batch's lists have at most this many instances in one view, which fit in any device's binding.
const MAX_INSTANCES: u64 = 1_500_000;

/// This is `Candidate` in `cull/bins.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
pub(crate) struct GpuCandidate {
    pub item: DrawItem,
    pub morph_box: u32,
}

/// A candidate is a resident with each view's set of the mesh LODs that it may draw them at.
#[derive(Clone, Copy)]
pub(super) struct Candidate<'a> {
    pub resident: &'a Resident,
    pub lods: &'a [u64],
}

/// A batch is posed at one time. Each overwrites the scratch memory of the one before.
pub(super) struct Batch {
    pub candidates: Range<usize>,
    /// These shapes found no room in the cache.
    pub uncached: Vec<ShapeJob>,
}

#[derive(Default)]
pub(super) struct Batches {
    pub all: Vec<Batch>,
    pub candidates: Vec<GpuCandidate>,
    /// These three are the sizes that the device's memory must grow to.
    pub shape_texels: u64,
    pub palette_texels: u64,
    pub morph_boxes: u32,
}

impl Candidate<'_> {
    pub fn any_lods(&self) -> u64 {
        self.lods.iter().fold(0, |any, lods| any | lods)
    }

    pub fn finest_lod(&self) -> u8 {
        self.any_lods().trailing_zeros() as u8
    }
}

impl Batches {
    /// `budget` limits a batch's palettes, and also its uncached shapes, in texels. A single character may exceed it.
    /// Addresses past 32 bits are truncated, but such batches exceed every device's limit and never run.
    pub fn new(
        candidates: &[Candidate],
        layout: ShapeLayout,
        cache: &ShapeCache,
        live_channels: u32,
        budget: Option<u32>,
    ) -> Self {
        let mut batches =
            Self { shape_texels: cache.end.into(), morph_boxes: cache.morph_boxes, ..Self::default() };
        let mut used = [0u64; 3];
        for (index, candidate) in candidates.iter().enumerate() {
            let (lod, Resident { slot, shape: key, parts, row, .. }) =
                (candidate.finest_lod(), candidate.resident);
            let cached = cache.get(key, lod);
            let needs = [
                u64::from(live_channels + layout.steps.palette_texels(layout.rig.lod(lod).bones)),
                if cached.is_some() { 0 } else { layout.entry_length(key.worn, lod).into() },
                u64::from(candidate.any_lods().count_ones()) * parts.len() as u64,
            ];
            let fits = |budget: u32| {
                (0..3).all(|kind| {
                    used[kind] + needs[kind] <= [budget.into(), budget.into(), MAX_INSTANCES][kind]
                })
            };
            if index == 0 || !budget.is_none_or(fits) {
                batches.all.push(Batch { candidates: index..index, uncached: Vec::new() });
                used = [0; 3];
            }
            let Some(batch) = batches.all.last_mut() else { continue };
            batch.candidates.end += 1;
            let shape = cached.unwrap_or_else(|| {
                let address = (u64::from(cache.end + layout.header_length(lod)) + used[1]) as u32;
                let placed = CachedShape { lod, address, morph_box: batches.morph_boxes };
                batches.morph_boxes += 1;
                batch.uncached.push((key.clone(), placed));
                placed
            });
            let item =
                DrawItem::new(*slot, shape.address, (used[0] + u64::from(live_channels)) as u32, lod, *row);
            batches.candidates.push(GpuCandidate { item, morph_box: shape.morph_box });
            used = [0, 1, 2].map(|kind| used[kind] + needs[kind]);
            batches.palette_texels = batches.palette_texels.max(used[0]);
            batches.shape_texels = batches.shape_texels.max(u64::from(cache.end) + used[1]);
        }
        batches
    }
}
