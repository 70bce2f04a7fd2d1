//! Change detection for one column of a crowd's table.

use crate::base::generation::Generation;
use std::ops::Range;

/// It has a generation for each block of slots. Whoever copies the column keeps a log too, and compares the two.
#[derive(Clone, Debug, Default)]
pub(crate) struct ChangeLog {
    latest: Option<Generation>,
    blocks: Vec<Generation>,
    slots: usize,
}

impl ChangeLog {
    const SLOTS_PER_BLOCK: usize = 16;
    /// Fewer slots than this are compared sooner than another thread wakes.
    pub(super) const MIN_SLOTS_PER_TASK: usize = 16_384;

    /// A slot past the end lengthens the column.
    pub(super) fn mark(&mut self, slots: Range<usize>) {
        let generation = *self.latest.insert(Generation::fresh());
        self.slots = self.slots.max(slots.end);
        self.blocks.resize(self.slots.div_ceil(Self::SLOTS_PER_BLOCK), generation);
        self.blocks[slots.start / Self::SLOTS_PER_BLOCK..slots.end.div_ceil(Self::SLOTS_PER_BLOCK)]
            .fill(generation);
    }

    /// Sets a whole column in parallel, and marks the blocks for which `set` says that it changed something.
    pub(super) fn set_all<T: Send, U: Sync>(
        &mut self,
        column: &mut [T],
        given: &[U],
        set: impl Fn(&mut [T], &[U]) -> bool + Sync,
    ) -> bool {
        use rayon::prelude::*;
        let generation = Generation::fresh();
        let blocks =
            column.par_chunks_mut(Self::SLOTS_PER_BLOCK).zip(given.par_chunks(Self::SLOTS_PER_BLOCK));
        blocks.zip(&mut self.blocks).with_min_len(Self::MIN_SLOTS_PER_TASK / Self::SLOTS_PER_BLOCK).for_each(
            |((own, given), block)| {
                if set(own, given) {
                    *block = generation;
                }
            },
        );
        let has_changed = self.blocks.contains(&generation);
        if has_changed {
            self.latest = Some(generation);
        }
        has_changed
    }

    /// Becomes a copy of `current`, and returns ascending ranges that hold every slot that differed.
    pub fn catch_up(&mut self, current: &Self) -> Vec<Range<usize>> {
        let mut changed: Vec<Range<usize>> = Vec::new();
        if self.latest == current.latest {
            return changed;
        }
        self.blocks.resize(current.blocks.len(), Generation::NEVER);
        for (block, (known, now)) in self.blocks.iter_mut().zip(&current.blocks).enumerate() {
            if std::mem::replace(known, *now) != *now {
                let slots =
                    Self::SLOTS_PER_BLOCK * block..current.slots.min(Self::SLOTS_PER_BLOCK * (block + 1));
                match changed.last_mut() {
                    Some(last) if last.end == slots.start => last.end = slots.end,
                    _ => changed.push(slots),
                }
            }
        }
        (self.latest, self.slots) = (current.latest, current.slots);
        changed
    }
}
