//! What is under the pointer.

use crate::{Crowd, Model};
use glam::Vec3;

/// How many of the characters nearest the ray have their triangles tested.
const MOST_TESTED: usize = 12;

pub(super) struct Hit {
    /// Its place in the crowd.
    pub character: usize,
    /// The joint that carries the place most.
    pub joint: Option<usize>,
    distance: f32,
}

/// `direction` is a unit vector.
pub(super) fn cast(model: &Model, crowd: &Crowd, time: f32, eye: Vec3, direction: Vec3) -> Option<Hit> {
    let miss = |center: Vec3| (center - eye).reject_from_normalized(direction).length();
    let mut near: Vec<_> = crowd
        .characters()
        .map(|(_, character)| character)
        .enumerate()
        .filter(|(_, one)| miss(one.bound.center) <= one.bound.radius)
        .collect();
    near.sort_by(|a, b| miss(a.1.bound.center).total_cmp(&miss(b.1.bound.center)));
    let mut hits = Vec::new();
    for (index, character) in near.into_iter().take(MOST_TESTED) {
        let placement = character.instance.placement(crowd.world_from_model);
        let posed = model.deform(
            &model.pose(&crowd.shapes.get(character.shape).resolved, &character.playback, time),
            |_| true,
        );
        let mut first = 0;
        for part in model.parts() {
            for mesh in &part.group.meshes {
                for triangle in mesh
                    .faces
                    .iter()
                    .flat_map(|face| (2..face.len()).map(move |last| [face[0], face[last - 1], face[last]]))
                {
                    let Some((distance, shares)) = crossing(
                        triangle
                            .map(|vertex| placement.transform_point3(posed[first + vertex as usize]) - eye),
                        direction,
                    ) else {
                        continue;
                    };
                    let heaviest = part.influences(mesh, triangle[shares.max_position()] as usize).next();
                    hits.push(Hit {
                        character: index,
                        joint: heaviest.and_then(|one| model.joint_over(part.bones[one.joint as usize].node)),
                        distance,
                    });
                }
                first += mesh.positions.len();
            }
        }
    }
    hits.into_iter().min_by(|a, b| a.distance.total_cmp(&b.distance))
}

/// How far along a ray from the origin a triangle is, and each corner's share of that place.
fn crossing([a, b, c]: [Vec3; 3], direction: Vec3) -> Option<(f32, Vec3)> {
    let volumes = Vec3::new(
        (c - b).cross(-b).dot(direction),
        (a - c).cross(-c).dot(direction),
        (b - a).cross(-a).dot(direction),
    );
    let shares = volumes / volumes.element_sum();
    let distance = (shares.x * a + shares.y * b + shares.z * c).dot(direction);
    (shares.cmpge(Vec3::ZERO).all() && distance > 0.0 && distance.is_finite()).then_some((distance, shares))
}
