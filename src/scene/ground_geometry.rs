//! Polygons and paths on the ground plane, whose points are `[x, z]`.

use crate::base::math::{clip, nearest_on_segment};
use glam::{Vec2, Vec3, Vec3Swizzles};

/// Returns the direction of a heading in degrees from +Z toward +X.
pub(super) fn heading_direction(heading: f32) -> Vec2 {
    heading.to_radians().sin_cos().into()
}

pub(super) fn polygon_edges(corners: &[Vec2]) -> impl Iterator<Item = [Vec2; 2]> + Clone {
    (0..corners.len()).map(|index| [corners[index], corners[(index + 1) % corners.len()]])
}

pub(super) fn polygon_area(corners: &[Vec2]) -> f32 {
    polygon_edges(corners).map(|[from, to]| (from - corners[0]).perp_dot(to - corners[0])).sum::<f32>().abs()
        / 2.0
}

/// Finds two edges of a polygon that cross, and returns the index of the first corner of each.
pub(super) fn crossing_edges(corners: &[Vec2]) -> Option<[usize; 2]> {
    let all: Vec<[Vec2; 2]> = polygon_edges(corners).collect();
    let divides = |[from, to]: [Vec2; 2], [a, b]: [Vec2; 2]| {
        (to - from).perp_dot(a - from) * (to - from).perp_dot(b - from) < 0.0
    };
    let mut pairs = (0..all.len()).flat_map(|one| (one + 2..all.len()).map(move |other| [one, other]));
    pairs.find(|&[one, other]| divides(all[one], all[other]) && divides(all[other], all[one]))
}

pub(super) fn contains(corners: &[Vec2], point: Vec2) -> bool {
    let is_crossed = |[from, to]: &[Vec2; 2]| {
        (from.y < point.y) != (to.y < point.y)
            && ((to - from).perp_dot(point - from) > 0.0) == (from.y < to.y)
    };
    polygon_edges(corners).filter(is_crossed).count() % 2 == 1
}

/// Returns the point itself if it lies inside.
pub(super) fn nearest_in_polygon(corners: &[Vec2], point: Vec2) -> Vec2 {
    let on_edges = polygon_edges(corners).map(|edge| nearest_on_segment(point, edge));
    let nearest = on_edges.min_by(|a, b| a.distance_squared(point).total_cmp(&b.distance_squared(point)));
    nearest.filter(|_| !contains(corners, point)).unwrap_or(point)
}

/// Returns the mean of some corners.
pub(super) fn centroid(corners: &[Vec2]) -> Vec2 {
    corners.iter().sum::<Vec2>() / corners.len().max(1) as f32
}

/// The inside of `convex` is on the positive side of its edges.
pub(super) fn clip_to_convex(polygon: &[Vec2], convex: &[Vec2]) -> Vec<Vec2> {
    polygon_edges(convex)
        .fold(polygon.to_vec(), |kept, [from, to]| clip(&kept, |point| (to - from).perp_dot(point - from)))
}

/// Keeps the part of a polygon in space that lies over or under a rectangle.
pub(super) fn clip_to_rect(polygon: &[Vec3], Rect { low, high }: Rect) -> Vec<Vec3> {
    if polygon.iter().all(|corner| corner.xz().cmpge(low).all() && corner.xz().cmple(high).all()) {
        return polygon.to_vec();
    }
    let strip = clip(&clip(polygon, |point| point.x - low.x), |point| high.x - point.x);
    clip(&clip(&strip, |point| point.z - low.y), |point| high.y - point.z)
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Rect {
    pub low: Vec2,
    pub high: Vec2,
}

impl Rect {
    pub const EMPTY: Self = Self { low: Vec2::MAX, high: Vec2::MIN };

    pub fn around(points: impl IntoIterator<Item = Vec2>) -> Self {
        points
            .into_iter()
            .fold(Self::EMPTY, |own, point| Self { low: own.low.min(point), high: own.high.max(point) })
    }

    pub fn is_empty(&self) -> bool {
        self.low.cmpgt(self.high).any()
    }

    pub fn center(&self) -> Vec2 {
        self.low.midpoint(self.high)
    }

    pub fn size(&self) -> Vec2 {
        (self.high - self.low).max(Vec2::ZERO)
    }

    pub fn corners(&self) -> [Vec2; 4] {
        [self.low, Vec2::new(self.high.x, self.low.y), self.high, Vec2::new(self.low.x, self.high.y)]
    }

    pub fn grown(self, margin: f32) -> Self {
        Self { low: self.low - margin, high: self.high + margin }
    }

    pub fn intersection(self, other: Self) -> Self {
        Self { low: self.low.max(other.low), high: self.high.min(other.high) }
    }

    pub fn overlaps(self, other: Self) -> bool {
        !self.intersection(other).is_empty()
    }
}

/// A path with a width. A point on it is given by a distance along it, and a lane: an offset to one side.
#[derive(Clone, PartialEq)]
pub(crate) struct Route {
    pub points: Vec<Vec2>,
    /// The distance along the path to each point.
    distances: Vec<f32>,
    pub half_width: f32,
    /// Its direction is measured over this distance to each side, which rounds the corners of its lanes.
    rounding: f32,
}

impl Route {
    /// There must be at least two points, and none that repeats the one before.
    pub fn new(points: Vec<Vec2>, width: f32, radius: f32) -> Self {
        let mut distances = vec![0.0];
        points
            .windows(2)
            .for_each(|pair| distances.push(distances[distances.len() - 1] + pair[0].distance(pair[1])));
        let rounding = (width / 2.0 + 2.0 * radius).min(distances[distances.len() - 1] / 8.0);
        Self { points, distances, half_width: width / 2.0, rounding }
    }

    pub fn length(&self) -> f32 {
        self.distances[self.distances.len() - 1]
    }

    pub fn is_closed(&self) -> bool {
        self.points.first() == self.points.last()
    }

    /// Wraps a distance around a closed path, or clamps it to the ends of an open one.
    pub fn wrap_or_clamp(&self, along: f32) -> f32 {
        if self.is_closed() { along.rem_euclid(self.length()) } else { along.clamp(0.0, self.length()) }
    }

    pub fn center_at(&self, along: f32) -> Vec2 {
        let along = self.wrap_or_clamp(along);
        let next =
            self.distances.partition_point(|&distance| distance <= along).clamp(1, self.points.len() - 1);
        let span = (self.distances[next] - self.distances[next - 1]).max(f32::MIN_POSITIVE);
        self.points[next - 1].lerp(self.points[next], ((along - self.distances[next - 1]) / span).min(1.0))
    }

    pub fn direction_at(&self, along: f32) -> Vec2 {
        (self.center_at(along + self.rounding) - self.center_at(along - self.rounding)).normalize_or(Vec2::Y)
    }

    /// Returns the points at which another path crosses it at a steep angle. A path of many points is taken roughly.
    pub fn crossings(&self, other: &Self) -> Vec<Vec2> {
        const MAX_SEGMENTS: u8 = 64;
        const MIN_SINE: f32 = 0.4;
        let [own, others] = [self, other].map(|route| {
            let even =
                |index: u8| route.center_at(route.length() * f32::from(index) / f32::from(MAX_SEGMENTS));
            if route.points.len() > MAX_SEGMENTS.into() {
                (0..=MAX_SEGMENTS).map(even).collect()
            } else {
                route.points.clone()
            }
        });
        let crossing = |one: &[Vec2], other: &[Vec2]| {
            let (first, second, offset) = (one[1] - one[0], other[1] - other[0], other[0] - one[0]);
            let area = first.perp_dot(second);
            let fractions = [second, first].map(|side| offset.perp_dot(side) / area);
            (fractions.iter().all(|own| (0.0..=1.0).contains(own))
                && area.abs() > MIN_SINE * first.length() * second.length())
            .then(|| one[0] + fractions[0] * first)
        };
        own.windows(2).filter_map(|one| others.windows(2).find_map(|other| crossing(one, other))).collect()
    }

    pub fn lane_of(&self, position: Vec2, along: f32) -> f32 {
        self.direction_at(along).perp_dot(position - self.center_at(along))
    }

    pub fn point_at(&self, along: f32, lane: f32) -> Vec2 {
        self.center_at(along) + lane * self.direction_at(along).perp()
    }
}
