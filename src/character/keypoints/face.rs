//! Finding the nose, the eyes and the ears on a head, by rays from the front and from the sides.

use super::FACE_KEYPOINTS;
use super::head_surface::{HeadPoint, HeadSurface};
use crate::asset::humanoid::Side;
use crate::asset::mesh::{BoundingBox, Ray};
use glam::{Vec2, Vec3};

/// Where nothing shows the eyes, they are this far up the head and this far from its middle, in fractions of its size.
const USUAL_EYE: Vec2 = Vec2::new(0.19, 0.52);
/// A pupil may be a hole, so rays are cast this fraction of the head's width around it too, and count if they hit far nearer.
const PUPIL_RADIUS: f32 = 0.02;
const PUPIL_BIAS: f32 = 2.0;
/// The nose's tip is sought between these fractions of the way from the eyes down to the chin.
const NOSE_RANGE: [f32; 2] = [0.1, 0.6];
/// On a face with no nose, this slope draws the search to the middle of that range.
const NOSE_BIAS: f32 = 0.15;
/// An ear is sought between these fractions of the way from the back of the head to the nose.
const EAR_RANGE: [f32; 2] = [0.36, 0.56];
/// It is far steeper than a skull, so that only an ear stands out against it.
const EAR_BIAS: f32 = 0.6;

/// Returns the nose, the eyes and the ears, with the left before the right.
pub(super) fn landmarks(head: &HeadSurface) -> [HeadPoint; FACE_KEYPOINTS] {
    let bounds = BoundingBox::of(head.triangles.iter().flat_map(|triangle| triangle.corners));
    let (middle, size) = (bounds.center(), bounds.size());
    let outside =
        |through: Vec3, direction: Vec3| Ray { origin: through - 2.0 * size.length() * direction, direction };
    let usual_eye = |side: Side| {
        Vec2::new(middle.x + side.sign() * USUAL_EYE.x * size.x, bounds.min.y + USUAL_EYE.y * size.y)
    };
    let known_eyes = eye_centers(head, bounds);
    let eyes = known_eyes.unwrap_or_else(|| Side::BOTH.map(usual_eye));
    let between = eyes[0].midpoint(eyes[1]);
    let to_chin = between.y - bounds.min.y;

    let usual_nose =
        Vec3::new(between.x, between.y - NOSE_RANGE[0].midpoint(NOSE_RANGE[1]) * to_chin, bounds.max.z);
    let profile =
        steps(NOSE_RANGE, 40).map(|down| outside(usual_nose.with_y(between.y - down * to_chin), Vec3::NEG_Z));
    let nose = best_hit(head, profile, |hit| hit.z - NOSE_BIAS * (hit.y - usual_nose.y).abs())
        .unwrap_or_else(|| head.nearest_vertex(usual_nose));
    let tip = nose.position();
    // Hair that is one mesh with the head makes it taller, and then the nose is the better guide.
    let height = bounds.min.y + (tip.y - bounds.min.y) * to_chin / (usual_nose.y - bounds.min.y);
    let eyes = known_eyes.unwrap_or(eyes.map(|eye| eye.with_y(height.min(eye.y))));

    let eye = |center: Vec2| {
        let near = center.extend(tip.z);
        let offsets = || steps([-PUPIL_RADIUS * size.x, PUPIL_RADIUS * size.x], 3);
        let rays =
            offsets().flat_map(|x| offsets().map(move |y| outside(near + Vec3::new(x, y, 0.0), Vec3::NEG_Z)));
        best_hit(head, rays, |hit| hit.z - PUPIL_BIAS * hit.truncate().distance(center))
            .unwrap_or_else(|| head.nearest_vertex(near))
    };
    let ear = |side: Side| {
        let along = |fraction: f32| bounds.min.z + fraction * (tip.z - bounds.min.z);
        let (outward, height) = (side.sign() * Vec3::X, eyes[0].y.midpoint(tip.y));
        let usual =
            Vec3::new(middle.x, height, along(EAR_RANGE[0].midpoint(EAR_RANGE[1]))) + outward * size.x / 2.0;
        let column =
            |z: f32| steps([-0.15, 0.15], 9).map(move |up| Vec3::new(usual.x, height + up * to_chin, z));
        let rays = steps(EAR_RANGE, 11).map(along).flat_map(column).map(|through| outside(through, -outward));
        best_hit(head, rays, |hit| hit.dot(outward) - EAR_BIAS * (hit - usual).with_x(0.0).length())
            .unwrap_or_else(|| head.nearest_vertex(usual))
    };
    [nose, eye(eyes[0]), eye(eyes[1]), ear(Side::Left), ear(Side::Right)]
}

fn steps([from, to]: [f32; 2], count: u8) -> impl Iterator<Item = f32> {
    (0..count).map(move |step| from + (to - from) * f32::from(step) / f32::from(count - 1))
}

fn best_hit(
    head: &HeadSurface,
    rays: impl Iterator<Item = Ray>,
    score: impl Fn(Vec3) -> f32,
) -> Option<HeadPoint> {
    rays.filter_map(|ray| head.cast(ray)).max_by(|a, b| score(a.position()).total_cmp(&score(b.position())))
}

/// Returns the middle of each eye as seen from the front: by the eyes' own meshes, by the lids that a blink moves, or by
/// their joints.
fn eye_centers(head: &HeadSurface, bounds: BoundingBox) -> Option<[Vec2; 2]> {
    let is_on = |side: Side, point: Vec3| side.sign() * (point.x - bounds.center().x) > 0.0;
    let of_meshes = |side: Side| {
        let corners =
            head.triangles.iter().filter(|triangle| triangle.is_eye).flat_map(|triangle| triangle.corners);
        let own: Vec<Vec3> = corners.filter(|&corner| is_on(side, corner)).collect();
        (!own.is_empty()).then(|| BoundingBox::of(own).center().truncate())
    };
    let of_lids = |side: Side| {
        let own = head.eyelids.iter().filter(|(place, _)| is_on(side, *place));
        let sum: Vec3 = own.map(|(place, distance)| place.truncate().extend(1.0) * distance.powi(2)).sum();
        (sum.z > 0.0).then(|| sum.truncate() / sum.z)
    };
    let of_joints = |side: Side| Some(head.eye_joints?[side as usize].truncate());
    let sources: [&dyn Fn(Side) -> Option<Vec2>; 3] = [&of_meshes, &of_lids, &of_joints];
    let is_in_face = |center: &Vec2| {
        center.cmpgt(bounds.min.truncate()).all() && center.cmplt(bounds.max.truncate()).all()
    };
    sources.into_iter().find_map(|source| {
        let [left, right] = Side::BOTH.map(|side| source(side).filter(is_in_face));
        Some([left?, right?]).filter(|[left, right]| left.x > right.x)
    })
}
