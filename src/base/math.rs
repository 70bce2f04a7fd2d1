//! Small maths: smoothstep, a piecewise-linear curve, a moving average, order statistics, segments, and clipping a polygon.

use glam::{Vec2, Vec3};
use std::ops::{Add, Mul, Sub};

/// Goes from 0 at `from` to 1 at `to`, with a zero slope at both, as in WGSL.
pub(crate) fn smoothstep(from: f32, to: f32, value: f32) -> f32 {
    let fraction = ((value - from) / (to - from)).clamp(0.0, 1.0);
    fraction * fraction * (3.0 - 2.0 * fraction)
}

pub(crate) fn nearest_on_segment(point: Vec2, [from, to]: [Vec2; 2]) -> Vec2 {
    let fraction = (point - from).dot(to - from) / from.distance_squared(to).max(f32::MIN_POSITIVE);
    from.lerp(to, fraction.clamp(0.0, 1.0))
}

/// Interpolates linearly between keys in rising order, and holds the first and the last beyond them.
pub(crate) fn curve(keys: &[(f32, f32)], at: f32) -> f32 {
    let rise = |pair: &[(f32, f32)]| {
        (pair[1].1 - pair[0].1) * ((at - pair[0].0) / (pair[1].0 - pair[0].0)).clamp(0.0, 1.0)
    };
    keys[0].1 + keys.windows(2).map(rise).sum::<f32>()
}

/// Two passes of a box filter with `radius` on each side. It narrows toward the ends, so that they stay in place.
pub(crate) fn smoothed(points: &[Vec3], radius: usize) -> Vec<Vec3> {
    let pass = |points: &[Vec3]| -> Vec<Vec3> {
        let mut sums = vec![glam::DVec3::ZERO];
        for (index, point) in points.iter().enumerate() {
            sums.push(sums[index] + point.as_dvec3());
        }
        let mean = |index: usize| {
            let radius = radius.min(index).min(points.len() - 1 - index);
            ((sums[index + radius + 1] - sums[index - radius]) / (2 * radius + 1) as f64).as_vec3()
        };
        (0..points.len()).map(mean).collect()
    };
    pass(&pass(points))
}

/// The value that this fraction of the values are below.
pub(crate) fn quantile(values: impl IntoIterator<Item = f32>, fraction: f32) -> Option<f32> {
    let mut values: Vec<f32> = values.into_iter().collect();
    let rank = (fraction * values.len().checked_sub(1)? as f32).round() as usize;
    Some(*values.select_nth_unstable_by(rank, f32::total_cmp).1)
}

/// The median of each coordinate.
pub(crate) fn median(points: &[Vec3]) -> Option<Vec3> {
    let [x, y, z] = [0, 1, 2].map(|axis| quantile(points.iter().map(|point| point[axis]), 0.5));
    Some(Vec3::new(x?, y?, z?))
}

/// The least height of the points along `up`, which is infinite if there are none.
pub(crate) fn lowest_along(points: impl IntoIterator<Item = Vec3>, up: Vec3) -> f32 {
    points.into_iter().map(|point| point.dot(up)).fold(f32::INFINITY, f32::min)
}

/// Keeps the part of a polygon whose depth is not negative. This is one step of Sutherland and Hodgman's clipping.
pub(crate) fn clip<Point>(polygon: &[Point], depth: impl Fn(Point) -> f32) -> Vec<Point>
where
    Point: Copy + Add<Output = Point> + Sub<Output = Point> + Mul<f32, Output = Point>,
{
    let mut kept = Vec::with_capacity(polygon.len() + 1);
    for (index, &from) in polygon.iter().enumerate() {
        let to = polygon[(index + 1) % polygon.len()];
        if depth(from) >= 0.0 {
            kept.push(from);
        }
        if (depth(from) >= 0.0) != (depth(to) >= 0.0) {
            kept.push(from + (to - from) * (depth(from) / (depth(from) - depth(to))));
        }
    }
    kept
}
