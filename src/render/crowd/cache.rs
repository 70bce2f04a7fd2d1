//! Which shapes are in the cache, and where. Addresses and lengths count 16-byte rows.

use crate::crowd::Shapes;
use crate::render::model::Header;
use crate::sight::Choice;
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
    pub fn new(levels: usize, budget: u32) -> Self {
        Self { entries: Vec::new(), free: vec![Vec::new(); levels], end: 0, budget }
    }

    pub fn clear(&mut self) {
        self.entries.fill(None);
        self.free.iter_mut().for_each(Vec::clear);
        self.end = 0;
    }

    /// An entry serves its own level and all coarser ones.
    pub fn address(&self, header: Header, shape: u32, level: u8) -> Option<u32> {
        let entry = self.entries[shape as usize].filter(|entry| entry.level <= level)?;
        Some(entry.start + header.length(entry.level))
    }

    /// Finds room for as many of the chosen characters' shapes as the budget allows.
    pub fn admit(&mut self, header: Header, shapes: &Shapes, choices: &[Choice]) -> Vec<Job> {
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

        let mut held = 0;
        let mut missing = 0;
        for (shape, level) in wanted() {
            let sum = if self.address(header, shape, level).is_some() { &mut held } else { &mut missing };
            *sum += u64::from(header.entry_length(level));
        }
        if self.is_worth_clearing(held, missing) {
            self.clear();
        }

        let mut jobs = Vec::new();
        for (shape, level) in wanted() {
            if self.address(header, shape, level).is_none()
                && let Some(start) = self.allocate(header, level)
            {
                self.evict(shape as usize);
                self.entries[shape as usize] = Some(Entry { stamp: shapes.get(shape).stamp, level, start });
                jobs.push(Job { shape, level, address: start + header.length(level) });
            }
        }
        jobs
    }

    /// Starting over reshapes everyone, so it is done only when that wins back a good share of the budget.
    /// `held` and `missing` are the rows of the wanted shapes that are in the cache, and that are not.
    fn is_worth_clearing(&self, held: u64, missing: u64) -> bool {
        let budget = u64::from(self.budget);
        let overflows = u64::from(self.end) + missing > budget;
        let wasted = u64::from(self.end) - held;
        let tolerable_waste = budget / 4 + missing.min(budget / 2);
        overflows && wasted > tolerable_waste
    }

    fn allocate(&mut self, header: Header, level: u8) -> Option<u32> {
        self.free[usize::from(level)].pop().or_else(|| {
            let end = self.end.checked_add(header.entry_length(level)).filter(|&end| end <= self.budget)?;
            Some(std::mem::replace(&mut self.end, end))
        })
    }

    fn evict(&mut self, shape: usize) {
        if let Some(entry) = self.entries[shape].take() {
            self.free[usize::from(entry.level)].push(entry.start);
        }
    }
}
