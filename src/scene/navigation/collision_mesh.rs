//! The set's triangles in world space, in an R-tree over their footprints on the ground plane.

use crate::scene::ground_geometry::Rect;
use glam::{Vec2, Vec3, Vec3Swizzles};
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};
use std::ops::ControlFlow;

/// The cosine of the steepest slope that people stand on.
const MIN_WALKABLE_COSINE: f32 = 0.7;
/// Nobody stands in this zone. Each other bit of a set of zones is one list of places to avoid.
pub(crate) const WATER: u64 = 1 << 63;

#[derive(Clone, Copy)]
pub(crate) struct Triangle {
    pub corners: [Vec3; 3],
    pub zones: u64,
}

impl Triangle {
    pub fn normal(&self) -> Vec3 {
        let [a, b, c] = self.corners;
        (b - a).cross(c - a).normalize_or_zero()
    }

    /// A floor may be wound either way.
    pub fn is_floor(&self) -> bool {
        self.normal().y.abs() >= MIN_WALKABLE_COSINE
    }

    pub fn footprint(&self) -> Rect {
        Rect::around(self.corners.map(Vec3::xz))
    }

    pub fn height_at(&self, point: Vec2) -> Option<f32> {
        let [a, b, c] = self.corners.map(|corner| corner.xz() - point);
        let areas = Vec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
        let barycentric = areas / areas.element_sum();
        let [first, second, third] = self.corners.map(|corner| corner.y);
        barycentric
            .cmpge(Vec3::ZERO)
            .all()
            .then_some(first + barycentric.y * (second - first) + barycentric.z * (third - first))
    }
}

pub(crate) struct CollisionMesh(RTree<GeomWithData<Rectangle<[f32; 2]>, Triangle>>);

impl CollisionMesh {
    pub fn new(mut triangles: Vec<Triangle>) -> Self {
        triangles.retain(|triangle| {
            triangle.corners.iter().all(|corner| corner.abs().max_element() < 1e9 && corner.is_finite())
        });
        let boxed = |triangle: Triangle| {
            let Rect { low, high } = triangle.footprint();
            GeomWithData::new(Rectangle::from_corners(low.into(), high.into()), triangle)
        };
        Self(RTree::bulk_load(triangles.into_iter().map(boxed).collect()))
    }

    pub fn with(&self, more: impl Iterator<Item = Triangle>) -> Self {
        Self::new(self.0.iter().map(|own| own.data).chain(more).collect())
    }

    pub fn footprint(&self) -> Rect {
        let all = self.0.root().envelope();
        if self.0.size() == 0 {
            Rect::EMPTY
        } else {
            Rect { low: all.lower().into(), high: all.upper().into() }
        }
    }

    pub fn overlapping(&self, Rect { low, high }: Rect) -> impl Iterator<Item = &Triangle> {
        self.0
            .locate_in_envelope_intersecting(AABB::from_corners(low.into(), high.into()))
            .map(|found| &found.data)
    }

    /// Returns each triangle that the vertical line through a point meets, with the height where it does.
    pub fn column(&self, point: Vec2) -> impl Iterator<Item = (f32, &Triangle)> {
        self.overlapping(Rect::around([point])).filter_map(move |own| Some((own.height_at(point)?, own)))
    }

    /// Returns the highest floor at a point that lies between two heights.
    pub fn top_floor(&self, point: Vec2, [low, high]: [f32; 2]) -> Option<(f32, &Triangle)> {
        // Walkers on stairs ask this in every step, and the tree's internal iteration is the quicker kind.
        let mut top: Option<(f32, &Triangle)> = None;
        let _ = self.0.locate_in_envelope_intersecting_int(AABB::from_point(point.into()), |found| {
            let own = &found.data;
            if let Some(height) = own.height_at(point).filter(|height| (low..=high).contains(height))
                && top.is_none_or(|(best, other)| (height, own.zones) >= (best, other.zones))
                && own.is_floor()
            {
                top = Some((height, own));
            }
            ControlFlow::<()>::Continue(())
        });
        top
    }
}
