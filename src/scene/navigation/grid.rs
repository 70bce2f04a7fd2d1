//! A uniform grid of square cells on the ground plane.

use glam::{IVec2, Vec2};
use std::ops::RangeInclusive;

#[derive(Clone, Copy)]
pub(crate) struct Grid {
    /// Its corner with the least X and Z.
    pub corner: Vec2,
    /// The side of a cell.
    pub cell: f32,
    pub size: IVec2,
}

impl Grid {
    /// Covers some points, with at least a cell to spare. The cells grow if there would be more than about `max_cells`.
    pub fn around(points: impl Iterator<Item = Vec2>, margin: f32, cell: f32, max_cells: usize) -> Self {
        let (low, high) =
            points.fold((Vec2::MAX, Vec2::MIN), |(low, high), point| (low.min(point), high.max(point)));
        let span = (high - low).max(Vec2::ZERO) + 2.0 * margin;
        let cell = cell
            .max((span.element_product() / max_cells as f32).sqrt())
            .max(span.max_element() / max_cells as f32)
            .max(1e-6);
        // The odd offsets keep the cells' centres off the edges of a set that was built on round numbers.
        Self { corner: low - margin - Vec2::new(1.13, 1.31) * cell, cell, size: (span / cell).as_ivec2() + 4 }
    }

    pub fn len(&self) -> usize {
        self.size.element_product() as usize
    }

    /// Returns the cell that holds a point, or the nearest cell if the point is outside.
    pub fn cell_of(&self, point: Vec2) -> IVec2 {
        ((point - self.corner) / self.cell).as_ivec2().clamp(IVec2::ZERO, self.size - 1)
    }

    pub fn index(&self, cell: IVec2) -> usize {
        (cell.y * self.size.x + cell.x) as usize
    }

    pub fn cell_at(&self, index: usize) -> IVec2 {
        IVec2::new(index as i32 % self.size.x, index as i32 / self.size.x)
    }

    pub fn center(&self, cell: IVec2) -> Vec2 {
        self.corner + (cell.as_vec2() + 0.5) * self.cell
    }

    pub fn far_corner(&self) -> Vec2 {
        self.corner + self.size.as_vec2() * self.cell
    }

    /// Returns the columns and the rows that a rectangle touches.
    pub fn spans(&self, low: Vec2, high: Vec2) -> [RangeInclusive<i32>; 2] {
        let (low, high) = (self.cell_of(low), self.cell_of(high));
        [low.x..=high.x, low.y..=high.y]
    }

    pub fn cells_over(&self, low: Vec2, high: Vec2) -> impl Iterator<Item = IVec2> + use<> {
        let [columns, rows] = self.spans(low, high);
        rows.flat_map(move |row| columns.clone().map(move |column| IVec2::new(column, row)))
    }
}
