//! Which shapes are in the cache, and where. Addresses and lengths count 16-byte rows.

use super::rig::Rig;
use crate::crowd::{Choice, Shapes};
use crate::stamp::Stamp;

#[derive(Clone, Copy)]
struct Entry {
    stamp: Stamp,
    level: u8,
    start: u32,
}

pub(super) struct Cache {
    /// By the shape's index in its crowd.
    entries: Vec<Option<Entry>>,
    /// For each level, the starts of entries that were given up.
    free: Vec<Vec<u32>>,
    pub end: u32,
    budget: u32,
}

/// A shape that must be computed, and the address that it goes to.
#[derive(Clone, Copy)]
pub(super) struct Job {
    pub shape: u32,
    pub level: u8,
    pub address: u32,
}

impl Cache {
    pub fn new(rig: &Rig, budget: u32) -> Self {
        Self { entries: Vec::new(), free: vec![Vec::new(); rig.levels.len()], end: 0, budget }
    }

    pub fn clear(&mut self) {
        self.entries.fill(None);
        self.free.iter_mut().for_each(Vec::clear);
        self.end = 0;
    }

    /// An entry serves its own level and all coarser ones.
    pub fn address(&self, rig: &Rig, shape: u32, level: u8) -> Option<u32> {
        let entry = self.entries[shape as usize].filter(|entry| entry.level <= level)?;
        Some(entry.start + rig.header_length(entry.level.into()))
    }

    /// Finds room for as many of the chosen characters' shapes as the budget allows.
    pub fn admit(&mut self, rig: &Rig, shapes: &Shapes, choices: &[Choice]) -> Vec<Job> {
        for shape in 0..self.entries.len() {
            let gone =
                |entry: Entry| shape >= shapes.capacity() || shapes.get(shape as u32).stamp != entry.stamp;
            if self.entries[shape].is_some_and(gone) {
                self.evict(shape);
            }
        }
        self.entries.resize(shapes.capacity(), None);
        let mut finest = vec![u8::MAX; shapes.capacity()];
        choices.iter().for_each(|choice| {
            finest[choice.shape as usize] = choice.level.min(finest[choice.shape as usize])
        });
        let wanted = || (0..).zip(finest.iter().copied()).filter(|&(_, level)| level != u8::MAX);

        let (mut held, mut missing) = (0, 0);
        for (shape, level) in wanted() {
            let sum = if self.address(rig, shape, level).is_some() { &mut held } else { &mut missing };
            *sum += u64::from(rig.entry_length(level.into()));
        }
        // Starting over reshapes everyone, so it is done only when it wins back a good share of the budget.
        let (end, budget) = (u64::from(self.end), u64::from(self.budget));
        if end + missing > budget && end - held > budget / 4 + missing.min(budget / 2) {
            self.clear();
        }

        let mut jobs = Vec::new();
        for (shape, level) in wanted() {
            if self.address(rig, shape, level).is_none()
                && let Some(start) = self.allocate(rig, level)
            {
                self.evict(shape as usize);
                self.entries[shape as usize] = Some(Entry { stamp: shapes.get(shape).stamp, level, start });
                jobs.push(Job { shape, level, address: start + rig.header_length(level.into()) });
            }
        }
        jobs
    }

    fn allocate(&mut self, rig: &Rig, level: u8) -> Option<u32> {
        self.free[usize::from(level)].pop().or_else(|| {
            let end =
                self.end.checked_add(rig.entry_length(level.into())).filter(|&end| end <= self.budget)?;
            Some(std::mem::replace(&mut self.end, end))
        })
    }

    fn evict(&mut self, shape: usize) {
        if let Some(entry) = self.entries[shape].take() {
            self.free[usize::from(entry.level)].push(entry.start);
        }
    }
}
