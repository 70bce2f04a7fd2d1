//! The shape cache's allocator: which bodies are cached, and where. Addresses and lengths are in texels.
//! When it is full, the bodies that have gone unwanted the longest make room.

use crate::crowd::Body;
use crate::lod::BlockSet;
use crate::render::model::ShapeLayout;
use range_alloc::RangeAllocator;
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::sync::Arc;

/// This is what an entry holds: a body, in the blocks of slots that its outfit needs.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct ShapeKey {
    pub body: Arc<Body>,
    pub worn: BlockSet,
}

struct Entry {
    texels: Range<u32>,
    placed: CachedShape,
    last_wanted: u64,
}

/// This says where a body is on the device. It serves its LOD and all coarser ones.
#[derive(Clone, Copy)]
pub(super) struct CachedShape {
    pub lod: u8,
    pub address: u32,
    /// This indexes the boxes around what morphs add to each shape's vertices.
    pub morph_box: u32,
}

/// A job is a body that must be computed, and the place that it is stored at.
pub(super) type ShapeJob = (ShapeKey, CachedShape);

pub(super) struct ShapeCache {
    entries: FxHashMap<ShapeKey, Entry>,
    allocator: RangeAllocator<u32>,
    free_boxes: Vec<u32>,
    /// No entry has ever reached past this texel, or past the next morph box.
    pub end: u32,
    pub morph_boxes: u32,
    /// This counts the calls of `admit`.
    round: u64,
}

impl ShapeCache {
    pub fn new(budget: u32) -> Self {
        let allocator = RangeAllocator::new(0..budget);
        Self {
            entries: FxHashMap::default(),
            allocator,
            free_boxes: Vec::new(),
            end: 0,
            morph_boxes: 0,
            round: 0,
        }
    }

    pub fn clear(&mut self) {
        *self = Self::new(self.allocator.initial_range().end);
    }

    pub fn get(&self, body: &ShapeKey, lod: u8) -> Option<CachedShape> {
        self.entries.get(body).map(|entry| entry.placed).filter(|placed| placed.lod <= lod)
    }

    /// Finds room for as many of the `wanted` bodies as the budget allows, each at its LOD, and returns the jobs that
    /// fill it. The `replaced` bodies are unlikely to be wanted again, so they go at once.
    pub fn admit<'a>(
        &mut self,
        layout: ShapeLayout,
        wanted: impl Iterator<Item = (&'a ShapeKey, u8)>,
        replaced: &[ShapeKey],
    ) -> Vec<ShapeJob> {
        self.round += 1;
        let mut missing = Vec::new();
        for (body, lod) in wanted {
            let entry = self.entries.get_mut(body).map(|entry| {
                entry.last_wanted = self.round;
                entry.placed.lod
            });
            missing.extend(entry.is_none_or(|cached| cached > lod).then_some((body, lod)));
        }
        for body in replaced {
            if self.entries.get(body).is_some_and(|entry| entry.last_wanted < self.round) {
                self.evict(body);
            }
        }
        // A body that several people share is admitted at the finest LOD first, which then serves the rest.
        missing.sort_by_key(|&(_, lod)| lod);
        let mut unwanted = None;
        let mut jobs = Vec::new();
        for (body, lod) in missing {
            if self.get(body, lod).is_some() {
                continue;
            }
            let Some(texels) = self.allocate(layout.entry_length(body.worn, lod).max(1), &mut unwanted)
            else {
                continue;
            };
            self.evict(body);
            let morph_box = self.free_boxes.pop().unwrap_or(self.morph_boxes);
            self.morph_boxes = self.morph_boxes.max(morph_box + 1);
            self.end = self.end.max(texels.end);
            let placed = CachedShape { lod, address: texels.start + layout.header_length(lod), morph_box };
            self.entries.insert(body.clone(), Entry { texels, placed, last_wanted: self.round });
            jobs.push((body.clone(), placed));
        }
        jobs
    }

    /// `unwanted` is listed when room first runs out, with the least recently wanted last.
    fn allocate(&mut self, length: u32, unwanted: &mut Option<Vec<ShapeKey>>) -> Option<Range<u32>> {
        loop {
            if let Ok(texels) = self.allocator.allocate_range(length) {
                return Some(texels);
            }
            let oldest = unwanted.get_or_insert_with(|| {
                let mut all =
                    Vec::from_iter(self.entries.iter().filter(|(_, entry)| entry.last_wanted < self.round));
                all.sort_by_key(|(_, entry)| std::cmp::Reverse((entry.last_wanted, entry.texels.start)));
                all.into_iter().map(|(body, _)| body.clone()).collect()
            });
            self.evict(&oldest.pop()?);
        }
    }

    fn evict(&mut self, body: &ShapeKey) {
        if let Some(entry) = self.entries.remove(body) {
            self.allocator.free_range(entry.texels);
            self.free_boxes.push(entry.placed.morph_box);
        }
    }
}
