//! CPU queries for games: joint transforms, and ray casts (picking) against posed characters.

use super::{CharacterId, Crowd};
use crate::Result;
use crate::animation::cofactor;
use crate::asset::mesh::{BoundingBox, JaggedArray, Ray};
use crate::base::error::require;
use glam::{Affine3A, Vec3};

/// Where a ray first meets a character.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The character that was hit.
    pub character: CharacterId,
    /// The distance along the ray, in world units.
    pub distance: f32,
    /// The position in world space.
    pub position: Vec3,
    /// The surface's unit normal there, in world space.
    pub normal: Vec3,
    /// The name of the mesh node.
    pub part: String,
    /// The joint with the greatest skin weight there, as an index into [`Model::joints`](crate::Model::joints).
    pub joint: Option<usize>,
    pub(crate) node: usize,
    pub(crate) material: usize,
    pub(super) surface: SurfacePoint,
}

/// A point on a triangle, which follows the surface when the shape changes.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct SurfacePoint {
    /// The triangle's corners, numbered through all the meshes that the character draws.
    pub vertices: [usize; 3],
    pub barycentric: Vec3,
    pub ray_direction: Vec3,
}

impl Crowd {
    /// From a joint's space to the world when the clock shows `time`, under the character's shape, playback
    /// and instance. If several joints share the name, it is the first.
    pub fn joint_transform(&self, id: CharacterId, joint: &str, time: f32) -> Result<Affine3A> {
        let node = self.resolver.joint_nodes(joint)?[0];
        Ok(self.node_transforms(id, time)?[node])
    }

    /// Returns that transform for every joint, in the order of [`Model::joints`](crate::Model::joints).
    pub fn joint_transforms(&self, id: CharacterId, time: f32) -> Result<Vec<Affine3A>> {
        let nodes = self.node_transforms(id, time)?;
        Ok(self.model().joint_nodes().map(|node| nodes[node]).collect())
    }

    pub(crate) fn node_transforms(&self, id: CharacterId, time: f32) -> Result<Vec<Affine3A>> {
        require!(time.is_finite(), "the time must be finite");
        let slot = self.slot(id)?;
        let placement = self.placement(slot);
        Ok(self.pose(slot, time).model_from_node.into_iter().map(|node| placement * node).collect())
    }

    /// The nearest triangle, from either side, that a ray meets among the characters as they are posed at
    /// `time`. It does not look through transparent texels.
    pub fn cast_ray(&self, origin: Vec3, direction: Vec3, time: f32) -> Option<Hit> {
        let ray = Ray { origin, direction: direction.try_normalize()? };
        let mut candidates = Vec::new();
        for (slot, bound) in self.world_bounds() {
            let offset = bound.center - origin;
            let along = offset.dot(ray.direction);
            let radius = bound.radius;
            if along > -radius && offset.reject_from_normalized(ray.direction).length() <= radius {
                candidates.push((along - radius, slot));
            }
        }
        candidates.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut nearest: Option<Hit> = None;
        for (min_distance, slot) in candidates {
            let max_distance = nearest.as_ref().map_or(f32::INFINITY, |hit| hit.distance);
            if min_distance > max_distance {
                break;
            }
            nearest = self.intersect(slot, ray, max_distance, time).or(nearest);
        }
        nearest
    }

    /// Returns where the ray meets one character, if that is nearer than `max_distance`.
    fn intersect(&self, slot: u32, ray: Ray, mut max_distance: f32, time: f32) -> Option<Hit> {
        let model = self.model();
        let (pose, placement, character) =
            (self.pose(slot, time), self.placement(slot), self.character(slot));
        let body = &character.body;
        let corners = self.bounds.box_for_pose(&body.shape, &pose, body.bounds.in_place.max_scale).corners();
        if !ray.intersects_box(BoundingBox::of(corners.map(|corner| placement.transform_point3(corner)))) {
            return None;
        }
        let mut nearest = None;
        let mut first = 0;
        let outfit = &*character.look.outfit;
        for part in model.parts_in(outfit) {
            let palette = pose.palette(model, &part);
            for mesh in part
                .group
                .meshes
                .iter()
                .filter(|mesh| model.mesh_visibility(part.node, mesh).is_drawn(outfit))
            {
                let positions = pose.positions(model, &part, &palette, mesh);
                let (mut faces, mut materials) = (JaggedArray::default(), Vec::new());
                for face in 0..mesh.faces.len() {
                    mesh.push_corners(face, 3, &mut faces);
                    materials.resize(faces.len(), mesh.face_materials[face] as usize);
                }
                for (corners, material) in faces.iter().zip(materials) {
                    let Ok(corners) = <[u32; 3]>::try_from(corners) else { continue };
                    let vertices = corners.map(|corner| mesh.faces.items[corner as usize] as usize);
                    let [a, b, c] = vertices.map(|vertex| placement.transform_point3(positions[vertex]));
                    let Some((distance, barycentric)) = ray.intersect_triangle([a, b, c]) else { continue };
                    if distance >= max_distance {
                        continue;
                    }
                    max_distance = distance;
                    let normal = |corner: usize| {
                        let normal = pose.normal(model, &part, &palette, mesh, corners[corner] as usize)?;
                        Some(barycentric[corner] * (cofactor(placement.matrix3) * normal).normalize_or_zero())
                    };
                    let smooth = (0..3).map(normal).sum::<Option<Vec3>>().and_then(Vec3::try_normalize);
                    let flat = (b - a).cross(c - a).normalize_or(-ray.direction);
                    let heaviest = part.heaviest_node(mesh, vertices[barycentric.max_position()]);
                    let joint = heaviest.and_then(|node| model.joint_over(node));
                    nearest = Some(Hit {
                        character: self.id_at(slot),
                        distance,
                        position: ray.origin + distance * ray.direction,
                        normal: smooth.unwrap_or(-flat.dot(ray.direction).signum() * flat),
                        part: model.nodes()[part.node].name.clone(),
                        joint: model.joint_nodes().position(|node| Some(node) == joint),
                        node: part.node,
                        material,
                        surface: SurfacePoint {
                            vertices: vertices.map(|vertex| first + vertex),
                            barycentric,
                            ray_direction: ray.direction,
                        },
                    });
                }
                first += positions.len();
            }
        }
        nearest
    }
}
