//! World-space points that span a crowd, for framing it with a camera.

use crate::animation::{Pose, ResolvedShape};
use crate::asset::mesh::BoundingBox;
use crate::{Crowd, Shot};
use glam::Vec3;

/// Past about this many posed vertices, a sample of the characters stands for all of them.
const VERTEX_BUDGET: usize = 2_000_000;
const MAX_SAMPLED: usize = 32;

/// Returns points that span characters on show from a time, for so long or else for one loop of their clip.
pub(crate) fn swept_points(shot: &Shot, start: f32, seconds: Option<f32>) -> Vec<Vec3> {
    const MOMENTS: u8 = 16;
    let seconds = seconds.or(shot.span_from(start).map(|(_, seconds)| seconds)).unwrap_or(0.0);
    let times =
        Vec::from_iter((0..MOMENTS).map(|moment| start + seconds * f32::from(moment) / f32::from(MOMENTS)));
    shot.crowds().iter().flat_map(|crowd| framing_points(crowd, &times, |_| true)).collect()
}

/// Returns points that span the crowd as it is posed at these times. `is_framed` says which nodes' vertices count.
pub(crate) fn framing_points(crowd: &Crowd, times: &[f32], is_framed: impl Fn(usize) -> bool) -> Vec<Vec3> {
    let posed = |slot: u32| {
        let outfit = crowd.character(slot).look.outfit;
        let poses = times.iter().map(|&time| crowd.pose(slot, time));
        poses.flat_map(|pose| pose.vertices_carried_by(crowd.model(), &outfit, &is_framed)).collect()
    };
    to_world(crowd, times.len(), posed)
}

/// Returns points that span the crowd with everyone unshaped and in the rest pose.
pub(crate) fn rest_framing_points(crowd: &Crowd, is_framed: impl Fn(usize) -> bool) -> Vec<Vec3> {
    let model = crowd.model();
    let pose = Pose::at_rest(model, &ResolvedShape::default());
    let points = pose.vertices_carried_by(model, &model.default_outfit(), is_framed);
    to_world(crowd, 1, |_| points.clone())
}

/// Moves each character's points to world space. Over the budget, all use the bounding box of a sample's points.
fn to_world(crowd: &Crowd, pose_count: usize, points: impl Fn(u32) -> Vec<Vec3>) -> Vec<Vec3> {
    let vertices: usize =
        crowd.model().parts().flat_map(|part| &part.group.meshes).map(|mesh| mesh.positions.len()).sum();
    let affordable = (VERTEX_BUDGET / (vertices * pose_count).max(1)).max(1);
    let slots = crowd.slots();
    let in_world = |slot: u32, points: Vec<Vec3>| {
        let placement = crowd.placement(slot);
        points.into_iter().map(move |point| placement.transform_point3(point))
    };
    if crowd.len() <= affordable {
        return slots.flat_map(|slot| in_world(slot, points(slot))).collect();
    }
    let sample = slots.clone().step_by(crowd.len().div_ceil(affordable.min(MAX_SAMPLED)));
    let corners = BoundingBox::of(sample.flat_map(points)).corners();
    slots.flat_map(|slot| in_world(slot, corners.to_vec())).collect()
}
