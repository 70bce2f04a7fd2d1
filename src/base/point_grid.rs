//! A spatial hash for placing points one by one, which finds those that are near a new one.

use glam::{IVec2, Vec2};

const NONE: u32 = u32::MAX;

/// The cells repeat in both directions, so it needs no bounds, and neighbouring cells lie together in memory.
pub(crate) struct PointGrid<T> {
    cell: f32,
    /// This many cells make one repeat. It is a power of two.
    side: i32,
    /// Each cell has the index of its latest item.
    heads: Vec<u32>,
    /// Each item has the index of the one before it in its cell.
    items: Vec<(T, u32)>,
}

impl<T> PointGrid<T> {
    /// `range` is the farthest that a query must see, and `count` is about how many items there will be.
    pub fn new(range: f32, count: usize) -> Self {
        let side = (2 * count).isqrt().next_power_of_two().max(4);
        Self {
            cell: range.max(1e-6),
            side: side as i32,
            heads: vec![NONE; side * side],
            items: Vec::with_capacity(count),
        }
    }

    fn index(&self, point: Vec2, step: IVec2) -> usize {
        let cell = (point / self.cell).floor().clamp(Vec2::splat(-1e9), Vec2::splat(1e9)).as_ivec2();
        let IVec2 { x, y } = (cell + step) & (self.side - 1);
        (y * self.side + x) as usize
    }

    pub fn add(&mut self, point: Vec2, item: T) {
        let cell = self.index(point, IVec2::ZERO);
        let before = std::mem::replace(&mut self.heads[cell], self.items.len() as u32);
        self.items.push((item, before));
    }

    /// Returns every item within range of a point, and some others.
    pub fn near(&self, point: Vec2) -> impl Iterator<Item = &T> {
        let heads: [u32; 9] = std::array::from_fn(|step| {
            self.heads[self.index(point, IVec2::new(step as i32 % 3, step as i32 / 3) - 1)]
        });
        let item = |index: u32| self.items.get(index as usize);
        heads
            .into_iter()
            .flat_map(move |head| std::iter::successors(item(head), move |last| item(last.1)))
            .map(|found| &found.0)
    }
}
