//! The set's triangles in world space, in an R-tree over their footprints on the ground plane.

use super::grid::Grid;
use crate::asset::mesh::{BoundingBox, triangulate};
use crate::base::limits;
use crate::{Crowd, Result};
use glam::{Affine3A, Vec2, Vec3, Vec3Swizzles};
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};

/// The cosine of the steepest slope that people stand on.
const MIN_WALKABLE_COSINE: f32 = 0.7;

#[derive(Clone, Copy)]
pub(super) struct Triangle(pub [Vec3; 3]);

impl Triangle {
    /// The Y component of its unit normal.
    pub fn normal_y(&self) -> f32 {
        let [a, b, c] = self.0;
        (b - a).cross(c - a).normalize_or_zero().y
    }

    pub fn is_wall(&self) -> bool {
        self.normal_y().abs() < MIN_WALKABLE_COSINE
    }

    pub fn footprint(&self) -> [Vec2; 2] {
        let [a, b, c] = self.0.map(Vec3::xz);
        [a.min(b).min(c), a.max(b).max(c)]
    }

    pub fn height_at(&self, point: Vec2) -> Option<f32> {
        let [a, b, c] = self.0.map(|corner| corner.xz() - point);
        let areas = Vec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
        let barycentric = areas / areas.element_sum();
        let [first, second, third] = self.0.map(|corner| corner.y);
        barycentric
            .cmpge(Vec3::ZERO)
            .all()
            .then_some(first + barycentric.y * (second - first) + barycentric.z * (third - first))
    }
}

pub(super) struct CollisionMesh(RTree<GeomWithData<Rectangle<[f32; 2]>, Triangle>>);

impl CollisionMesh {
    /// Collects the triangles of the set's pieces that lie over or under one of the grids.
    pub fn under_grids(set: &[Crowd], grids: &[Grid]) -> Result<Self> {
        let mut models = Vec::new();
        for crowd in set.iter().filter(|_| !grids.is_empty()) {
            let Some(first) = crowd.slots().next() else { continue };
            let own = triangles(crowd, first);
            let extent = BoundingBox::of(own.iter().flatten().copied());
            let is_near = |placement: &Affine3A| {
                let placed = BoundingBox::of(
                    extent.corners().into_iter().map(|corner| placement.transform_point3(corner)),
                );
                grids.iter().any(|grid| {
                    !placed.min.xz().cmpgt(grid.far_corner()).any()
                        && !placed.max.xz().cmplt(grid.corner).any()
                })
            };
            let near: Vec<Affine3A> =
                crowd.slots().map(|piece| crowd.placement(piece)).filter(is_near).collect();
            models.push((own, near));
        }
        let count: u64 = models.iter().map(|(own, near)| own.len() as u64 * near.len() as u64).sum();
        limits::WALKED_TRIANGLES.check(count)?;
        let mut all = Vec::with_capacity(count as usize);
        for (own, near) in &models {
            for placement in near {
                let place = |corner: Vec3| placement.transform_point3(corner);
                all.extend(own.iter().map(|corners| Triangle(corners.map(place))));
            }
        }
        all.retain(|triangle| {
            triangle.0.iter().all(|corner| corner.abs().max_element() < 1e12 && corner.is_finite())
        });
        let boxed = |triangle: Triangle| {
            let [low, high] = triangle.footprint();
            GeomWithData::new(Rectangle::from_corners(low.into(), high.into()), triangle)
        };
        Ok(Self(RTree::bulk_load(all.into_iter().map(boxed).collect())))
    }

    pub fn is_empty(&self) -> bool {
        self.0.size() == 0
    }

    pub fn overlapping(&self, low: Vec2, high: Vec2) -> impl Iterator<Item = &Triangle> {
        self.0
            .locate_in_envelope_intersecting(AABB::from_corners(low.into(), high.into()))
            .map(|found| &found.data)
    }

    /// Returns the highest walkable surface at a point that is within `step` of `height`.
    pub fn floor_near(&self, point: Vec2, height: f32, step: f32) -> Option<f32> {
        let floors = self
            .overlapping(point, point)
            .filter_map(|triangle| triangle.height_at(point).filter(|_| !triangle.is_wall()));
        floors.filter(|found| (found - height).abs() <= step).reduce(f32::max)
    }
}

/// Returns a piece's triangles in model space, wound as they are drawn.
fn triangles(crowd: &Crowd, piece: u32) -> Vec<[Vec3; 3]> {
    let (model, pose) = (crowd.model(), crowd.pose(piece, 0.0));
    let mut all = Vec::new();
    for part in model.parts_in(&crowd.character(piece).look.outfit) {
        let palette = pose.palette(model, &part);
        for mesh in part.group.meshes.iter().filter(|mesh| !mesh.positions.is_empty()) {
            let positions = pose.positions(model, &part, &palette, mesh);
            let is_mirrored = palette.model_from_vertex(&part, mesh, 0).matrix3.determinant() < 0.0;
            for face in mesh.faces() {
                let polygon: Vec<Vec3> = face.iter().map(|&vertex| positions[vertex as usize]).collect();
                for [a, b, c] in if polygon.len() == 3 { vec![[0, 1, 2]] } else { triangulate(&polygon) } {
                    all.push(if is_mirrored { [a, c, b] } else { [a, b, c] }.map(|corner| polygon[corner]));
                }
            }
        }
    }
    all
}
