//! Ground positions for a varied crowd: staggered rows, or Poisson-disk sampling by dart throwing.
//!
//! Positions are X and Z, in units of the crowd's spacing, around the origin and in order from front to back.

use crate::base::point_grid::PointGrid;
use crate::base::random::Random;
use glam::Vec2;

/// The least distance between two people, in spacings. It leaves enough room that few attempts are needed.
const MIN_DISTANCE: f32 = 0.74;
/// After this many attempts for one person, the candidate with the most clearance is taken.
const MAX_ATTEMPTS: usize = 64;

/// The columns and rows of a nearly square grid for this many people.
fn grid_size(count: usize) -> [usize; 2] {
    let columns = ((count as f32).sqrt().ceil() as usize).max(1);
    [columns, count.div_ceil(columns)]
}

/// The rows are staggered so that each person is seen between two in front.
pub(super) fn staggered_rows(count: usize) -> Vec<Vec2> {
    let [columns, rows] = grid_size(count);
    let from_middle = |cell: usize, cells: usize| cell as f32 - (cells - 1) as f32 / 2.0;
    let point = |index: usize| {
        let row = index / columns;
        let stagger = if rows > 1 { 0.5 * (row % 2) as f32 - 0.25 } else { 0.0 };
        Vec2::new(from_middle(index % columns, columns) + stagger, -from_middle(row, rows))
    };
    (0..count).map(point).collect()
}

/// Scatters people at random over the ground that `staggered_rows` would cover.
pub(super) fn poisson_disk(count: usize, random: &mut Random) -> Vec<Vec2> {
    if count < 2 {
        return staggered_rows(count);
    }
    let size = Vec2::from(grid_size(count).map(|cells| cells as f32)) - 0.25;
    let mut grid = PointGrid::<Vec2>::new(MIN_DISTANCE, count);
    let mut points = Vec::with_capacity(count);
    for _ in 0..count {
        let mut best = (f32::NEG_INFINITY, Vec2::ZERO);
        for _ in 0..MAX_ATTEMPTS {
            let point = size * Vec2::new(random.unit(), random.unit());
            let clearance = grid.near(point).map(|other| other.distance(point)).fold(MIN_DISTANCE, f32::min);
            if clearance > best.0 {
                best = (clearance, point);
            }
            if clearance >= MIN_DISTANCE {
                break;
            }
        }
        grid.add(best.1, best.1);
        points.push(best.1 - size / 2.0);
    }
    // Those in front are drawn first, and so hide the pixels of the rest before those are shaded.
    points.sort_by(|a, b| b.y.total_cmp(&a.y));
    points
}
