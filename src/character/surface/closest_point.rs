//! Closest-point, ray and inside queries on triangles in model space, accelerated by an R-tree.

use super::rest::RestSurface;
use crate::Model;
use crate::asset::mesh::{BoundingBox, Influence, JaggedArray, Ray};
use crate::asset::model::Part;
use glam::Vec3;
use rstar::{AABB, PointDistance, RTree, RTreeObject};

/// How many of the closest triangles are searched for one that faces the right way.
const MAX_CANDIDATES: usize = 200;

/// The parts of a model that garments and props follow, at rest. Its points are numbered part after part.
pub(crate) struct BodySurface<'a> {
    pub parts: Vec<(Part<'a>, RestSurface)>,
    /// The longest side of its bounding box. Tolerances are fractions of this.
    pub size: f32,
    points: Vec<Vec3>,
    pub tree: TriangleTree,
}

impl<'a> BodySurface<'a> {
    pub fn new(model: &'a Model, parts: impl Iterator<Item = Part<'a>>) -> Self {
        let with_surface = |part| {
            let surface = RestSurface::new(model, &part);
            (part, surface)
        };
        let parts: Vec<_> = parts.map(with_surface).collect();
        let points: Vec<Vec3> = parts.iter().flat_map(|(_, own)| &own.points).copied().collect();
        let mut triangles = Vec::new();
        let mut first = 0;
        for (_, own) in &parts {
            triangles.extend(own.triangles.iter().map(|triangle| triangle.map(|point| first + point)));
            first += own.points.len();
        }
        let size = BoundingBox::of(points.iter().copied()).size().max_element();
        Self { size, tree: TriangleTree::new(&points, triangles), points, parts }
    }

    /// Returns `None` if the surface has no triangles, or the point is not [in range](is_in_range).
    pub fn closest_point(&self, point: Vec3) -> Option<SurfacePoint> {
        self.tree.closest_point(point)
    }

    pub fn position(&self, point: &SurfacePoint) -> Vec3 {
        point.interpolate(&self.points)
    }

    /// Whether a point is inside, which means that it has the surface on both sides along two axes. Unlike a parity
    /// test, that holds however the faces are wound, and for a limb that is an open tube.
    pub fn contains(&self, origin: Vec3) -> bool {
        let is_hit = |direction: Vec3| self.tree.is_hit(Ray { origin, direction }, self.size);
        Vec3::AXES.into_iter().filter(|&axis| is_hit(axis) && is_hit(-axis)).nth(1).is_some()
    }

    /// The closest point whose triangle faces along `normal`, or the closest of all if there is no such point nearby.
    /// The inside of a sleeve may be nearer to the ribs than to its arm, but only the arm faces the same way.
    pub fn closest_point_facing(&self, point: Vec3, normal: Vec3) -> Option<SurfacePoint> {
        let closest = self.closest_point(point)?;
        let max_distance = 2.0 * closest.distance + 0.01 * self.size;
        let candidates = self.tree.0.nearest_neighbor_iter(point.to_array()).take(MAX_CANDIDATES);
        let mut near = candidates
            .map(|triangle| (triangle, triangle.closest_point(point)))
            .take_while(|(_, found)| found.distance <= max_distance);
        Some(near.find(|(triangle, _)| triangle.normal().dot(normal) >= 0.0).map_or(closest, |found| found.1))
    }

    /// How far the morph target of this name moves each point, in model space.
    pub fn target_deltas(&self, name: &String) -> Vec<Vec3> {
        let mut all = Vec::new();
        for (part, own) in &self.parts {
            let first = all.len();
            all.resize(first + own.points.len(), Vec3::ZERO);
            let Some(target) = part.group.target_names.iter().position(|own| own == name) else { continue };
            for (mesh, start) in part.group.meshes.iter().zip(&own.starts) {
                for delta in mesh.blend_shapes.get(target) {
                    let point = start + delta.index as usize;
                    all[first + point] = own.model_from_vertex[point].transform_vector3(delta.position);
                }
            }
        }
        all
    }

    /// The skin weights of each point. Each `joint` is a node of the model.
    pub fn influences(&self) -> JaggedArray<Influence> {
        let mut all = JaggedArray::default();
        for (part, _) in &self.parts {
            let to_node =
                |one: Influence| Influence { joint: part.bones[one.joint as usize].node as u32, ..one };
            part.vertices().for_each(|(mesh, vertex)| all.push(part.influences(mesh, vertex).map(to_node)));
        }
        all
    }
}

/// A spatial index of triangles. It leaves out those with a corner that is not [in range](is_in_range).
pub(crate) struct TriangleTree(RTree<Triangle>);

impl TriangleTree {
    pub fn new(points: &[Vec3], triangles: impl IntoIterator<Item = [usize; 3]>) -> Self {
        let all = triangles.into_iter().map(|triangle| Triangle::new(points, triangle));
        Self(RTree::bulk_load(all.filter(|one| one.corners.into_iter().all(is_in_range)).collect()))
    }

    /// Returns `None` if there are no triangles, or the point is not [in range](is_in_range).
    pub fn closest_point(&self, point: Vec3) -> Option<SurfacePoint> {
        let query = is_in_range(point).then_some(point.to_array())?;
        Some(self.0.nearest_neighbor(query)?.closest_point(point))
    }

    /// The triangles that a ray hits within `length`, each with its distance along the ray, in no order.
    pub fn hits(&self, ray: Ray, length: f32) -> impl Iterator<Item = (&Triangle, f32)> {
        let end = ray.origin + length * ray.direction;
        let near = self.0.locate_in_envelope_intersecting(AABB::from_corners(ray.origin.into(), end.into()));
        let hits =
            near.filter_map(move |triangle| Some((triangle, ray.intersect_triangle(triangle.corners)?.0)));
        hits.filter(move |&(_, distance)| distance < length)
    }

    pub fn is_hit(&self, ray: Ray, length: f32) -> bool {
        self.hits(ray, length).next().is_some()
    }
}

/// Whether a point is near enough to the origin that squared distances to it do not overflow.
pub(crate) fn is_in_range(point: Vec3) -> bool {
    point.is_finite() && point.abs().max_element() < 1e8
}

/// The point of a triangle that is closest to a query point.
#[derive(Clone, Copy)]
pub(crate) struct SurfacePoint {
    pub points: [usize; 3],
    pub barycentric: Vec3,
    pub distance: f32,
}

impl SurfacePoint {
    /// Interpolates `values`, which has one for each point of the surface.
    pub fn interpolate(&self, values: &[Vec3]) -> Vec3 {
        (0..3).map(|corner| self.barycentric[corner] * values[self.points[corner]]).sum()
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Triangle {
    pub points: [usize; 3],
    corners: [Vec3; 3],
}

impl Triangle {
    pub fn new(positions: &[Vec3], points: [usize; 3]) -> Self {
        Self { points, corners: points.map(|point| positions[point]) }
    }

    pub fn centroid(&self) -> Vec3 {
        self.corners.iter().sum::<Vec3>() / 3.0
    }

    /// Its length is twice the triangle's area.
    pub fn normal(&self) -> Vec3 {
        let [a, b, c] = self.corners;
        (b - a).cross(c - a)
    }

    /// Projects the point onto the triangle's plane, or onto the nearest edge if that falls outside.
    fn closest_point(&self, point: Vec3) -> SurfacePoint {
        let corner = |index: usize| self.corners[index % 3];
        let normal = self.normal();
        let areas = Vec3::from(
            [0, 1, 2].map(|index| (corner(index + 1) - point).cross(corner(index + 2) - point).dot(normal)),
        );
        let inside = Some(areas / areas.element_sum())
            .filter(|barycentric| barycentric.cmpge(Vec3::ZERO).all() && barycentric.is_finite());
        let on_edge = |index: usize| {
            let edge = corner(index + 1) - corner(index);
            let along = ((point - corner(index)).dot(edge) / edge.length_squared().max(f32::MIN_POSITIVE))
                .clamp(0.0, 1.0);
            Vec3::AXES[index].lerp(Vec3::AXES[(index + 1) % 3], along)
        };
        let at = |barycentric: Vec3| SurfacePoint {
            points: self.points,
            barycentric,
            distance: point.distance((0..3).map(|index| barycentric[index] * corner(index)).sum()),
        };
        let nearer = |a: SurfacePoint, b: SurfacePoint| if b.distance < a.distance { b } else { a };
        let on_outline = || [1, 2].map(on_edge).map(at).into_iter().fold(at(on_edge(0)), nearer);
        inside.map_or_else(on_outline, at)
    }
}

impl RTreeObject for Triangle {
    type Envelope = AABB<[f32; 3]>;

    fn envelope(&self) -> Self::Envelope {
        AABB::from_points(&self.corners.map(<[f32; 3]>::from))
    }
}

impl PointDistance for Triangle {
    fn distance_2(&self, point: &[f32; 3]) -> f32 {
        self.closest_point((*point).into()).distance.powi(2)
    }
}
