//! Which way is up in a file, and which way its body faces.

use super::body::Roles;
use super::posture::{Posture, attitude, nearest_axis};
use super::rig::Rig;
use super::role::{Role, Side};
use crate::rig::Transform;
use glam::{Quat, Vec3};

/// From a body that stands on Y and faces +Z, to the way that this one does in its model's space.
pub(super) fn stage(rig: &Rig, roles: &Roles, leg: f32) -> Quat {
    let places = |locals: Vec<Transform>| -> Vec<Vec3> {
        rig.hierarchy.compose(&locals).iter().map(|node| node.translation.into()).collect()
    };
    let at_rest = Posture::of(roles, &places(rig.rest()));
    let mut up = nearest_axis(at_rest.up, 25.0).filter(|_| at_rest.is_plain()).unwrap_or(Vec3::Y);
    let mut facing = at_rest;
    // A skeleton alone may be laid out on one axis and recorded on another.
    if !rig.has_flesh() {
        let moments: Vec<Vec<Vec3>> = rig.moments().map(places).collect();
        let postures: Vec<Posture> = moments.iter().map(|places| Posture::of(roles, places)).collect();
        let ankles =
            || moments.iter().flat_map(|places| Side::BOTH.map(|side| places[roles[&Role::Foot(side)]]));
        let stands_on = |axis: &Vec3| {
            let lowest = ankles().map(|ankle| ankle.dot(*axis)).fold(f32::INFINITY, f32::min);
            (-0.1..0.3).contains(&(lowest / leg))
        };
        let usual = nearest_axis(postures.iter().map(|posture| posture.up).sum(), 35.0);
        up = usual.filter(stands_on).unwrap_or(up);
        if !at_rest.is_plain() || at_rest.left.dot(up).abs() > 0.7 {
            facing = postures.first().copied().unwrap_or(at_rest);
        }
    }
    let level = facing.left.reject_from_normalized(up);
    let left = nearest_axis(level, if facing.is_plain() { 10.0 } else { 45.0 });
    attitude(up, left.unwrap_or(level))
}
