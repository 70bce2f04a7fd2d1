//! Generating a range-of-motion clip, which bends each joint in turn to show how a rig deforms.

use super::chains::chains;
use crate::asset::humanoid::{Humanoid, Role, Role::*, Side::Left};
use crate::asset::rig::{Clip, Interpolation, Property, Track};
use crate::{Model, Result};
use glam::{Mat3A, Quat, Vec3};
use std::collections::BTreeMap;

/// The name of the generated clip.
pub(crate) const FLEX_CLIP_NAME: &str = "@flex";

const SECONDS_PER_JOINT: f32 = 1.0;
const SECONDS_PER_EXERCISE: f32 = 2.0;
const KEYS_PER_SWING: usize = 12;
const BEND_DEGREES: f32 = 45.0;

/// A humanoid's exercises: the joints, an axis of their roles' frames, and the two ends of the range in degrees. They
/// are given for the left side, and the angles of elbows and knees count from straight.
const EXERCISES: [(&[Role], Vec3, [f32; 2]); 18] = [
    (&[LowerArm(Left)], Vec3::Z, [140.0, 0.0]),
    (&[LowerArm(Left), Hand(Left)], Vec3::X, [40.0, -40.0]),
    (&[Hand(Left)], Vec3::Y, [-65.0, 55.0]),
    (&[Shoulder(Left)], Vec3::Z, [25.0, -8.0]),
    (&[UpperArm(Left)], Vec3::Y, [-75.0, 30.0]),
    (&[UpperArm(Left)], Vec3::Z, [85.0, -35.0]),
    (&[UpperArm(Left)], Vec3::X, [60.0, -60.0]),
    (&[LowerLeg(Left)], Vec3::Z, [135.0, 0.0]),
    (&[UpperLeg(Left)], Vec3::Z, [-100.0, 20.0]),
    (&[UpperLeg(Left)], Vec3::Y, [-40.0, 0.0]),
    (&[UpperLeg(Left)], Vec3::X, [35.0, -35.0]),
    (&[Foot(Left)], Vec3::X, [45.0, -20.0]),
    (&[Toes(Left)], Vec3::X, [-50.0, 15.0]),
    (&[Spine, Chest], Vec3::X, [28.0, -12.0]),
    (&[Spine, Chest], Vec3::Z, [15.0, -15.0]),
    (&[Spine, Chest], Vec3::Y, [22.0, -22.0]),
    (&[Neck, Head], Vec3::X, [22.0, -25.0]),
    (&[Neck, Head], Vec3::Y, [35.0, -35.0]),
];

pub(crate) fn with_flex_clip(model: &Model) -> Result<Model> {
    let clip = model.body().map_or_else(|_| generic_clip(model), |body| humanoid_clip(model, body));
    let mut contents = model.to_contents();
    contents.clips.push(clip);
    contents
        .warnings
        .extend(crate::animation::add_spring_tracks(model, &mut contents.clips[model.clips().len()..]));
    Model::rebuilt(contents)
}

/// The keys of one swing there and back: each one's fraction of the time, and its amount from -1 to 1.
fn swing() -> impl Iterator<Item = (f32, f32)> {
    let phases = (0..=KEYS_PER_SWING).map(|key| key as f32 / KEYS_PER_SWING as f32);
    phases.map(|phase| (phase, (std::f32::consts::TAU * phase).sin()))
}

fn rotation_track(node: usize, times: Vec<f32>, values: Vec<f32>) -> Track {
    Track { node, property: Property::Rotation, interpolation: Interpolation::Linear, times, values }
}

fn humanoid_clip(model: &Model, body: &Humanoid) -> Clip {
    let at_rest = model.at_rest();
    let has_joints =
        |(roles, ..): &&(&[Role], Vec3, [f32; 2])| roles.iter().any(|&role| body.get(role).is_some());
    let mut tracks: BTreeMap<usize, Track> = BTreeMap::new();
    let mut seconds = 0.0;
    for &(roles, axis, range) in EXERCISES.iter().filter(has_joints) {
        let mut both: Vec<(Role, f32)> = roles.iter().map(|&role| (role, 1.0)).collect();
        for &role in roles.iter().filter(|role| role.opposite() != **role) {
            // A limb's Z and the trunk's X point the same way in a mirror.
            let unmirrored = if matches!(role, Shoulder(_) | Foot(_) | Toes(_)) { Vec3::X } else { Vec3::Z };
            both.push((role.opposite(), if axis == unmirrored { 1.0 } else { -1.0 }));
        }
        for (role, sign) in both {
            let Some(node) = body.get(role) else { continue };
            let local_axis = body.model_from_reference[node].matrix3.inverse() * (body.frames[&role] * axis);
            let turn_axis = (at_rest[node].matrix3 * local_axis).normalize_or(Vec3::X);
            let limb = match role {
                LowerArm(side) if axis == Vec3::Z => Some(side.arm()),
                LowerLeg(side) => Some(side.leg()),
                _ => None,
            };
            let bent = limb.map_or(0.0, |limb| {
                let [top, middle, end] = limb.map(|role| at_rest[body.node(role)].translation);
                (middle - top).angle_between(end - middle).to_degrees()
            });
            let model_from_parent =
                model.hierarchy().parents[node].map_or(Mat3A::IDENTITY, |parent| at_rest[parent].matrix3);
            let track = tracks.entry(node).or_insert_with(|| rotation_track(node, Vec::new(), Vec::new()));
            for (phase, wave) in swing() {
                let degrees = wave.abs() * (range[usize::from(wave < 0.0)] - bent);
                let mut local = model.nodes()[node].rest;
                local
                    .rotate(model_from_parent, Quat::from_axis_angle(turn_axis, sign * degrees.to_radians()));
                let time = seconds + phase * SECONDS_PER_EXERCISE;
                if track.times.last() != Some(&time) {
                    track.times.push(time);
                    track.values.extend(local.rotation.to_array());
                }
            }
        }
        seconds += SECONDS_PER_EXERCISE;
    }
    Clip::new(FLEX_CLIP_NAME.to_owned(), seconds, tracks.into_values().collect())
}

fn generic_clip(model: &Model) -> Clip {
    let at_rest = model.at_rest();
    // A left and a right joint bend at the same time.
    let mut turns: Vec<(&str, usize)> = Vec::new();
    let chains = chains(model);
    let mut tracks = Vec::new();
    for (chain, (depth, link)) in
        chains.iter().flat_map(|chain| chain.links.iter().enumerate().map(move |link| (chain, link)))
    {
        let turn = turns.iter().position(|turn| *turn == (&chain.name, depth)).unwrap_or_else(|| {
            turns.push((&chain.name, depth));
            turns.len() - 1
        });
        // A bone swings forward and back, or up and down if it points forward.
        let direction = (link.end - link.start).normalize_or(Vec3::Y);
        let axis = direction.cross(if direction.z.abs() < 0.8 { Vec3::Z } else { Vec3::Y });
        let axis = (at_rest[link.node].matrix3.inverse() * axis).normalize_or(Vec3::X);
        let rest = model.nodes()[link.node].rest.rotation;
        let bent = |wave: f32| rest * Quat::from_axis_angle(axis, BEND_DEGREES.to_radians() * wave);
        let times = swing().map(|(phase, _)| (turn as f32 + phase) * SECONDS_PER_JOINT).collect();
        let values = swing().flat_map(|(_, wave)| bent(wave).to_array()).collect();
        tracks.push(rotation_track(link.node, times, values));
    }
    Clip::new(FLEX_CLIP_NAME.to_owned(), turns.len() as f32 * SECONDS_PER_JOINT, tracks)
}
