//! A clip for a rig that has none, which bends each joint in turn.

use super::FLEX;
use super::chains::chains;
use crate::rig::{Clip, Interpolation, Property, Track};
use crate::{Model, Result};
use glam::{Quat, Vec3};

const SECONDS_A_JOINT: f32 = 1.0;
const KEYS_A_JOINT: usize = 12;
const BEND_DEGREES: f32 = 45.0;

pub(crate) fn with_flex_clip(model: &Model) -> Result<Model> {
    let at_rest = model.at_rest();
    // A left and a right joint share a turn.
    let mut turns: Vec<(&str, usize)> = Vec::new();
    let chains = chains(model);
    let mut tracks = Vec::new();
    for (chain, (place, link)) in
        chains.iter().flat_map(|chain| chain.links.iter().enumerate().map(move |link| (chain, link)))
    {
        let turn = turns.iter().position(|turn| *turn == (&chain.name, place)).unwrap_or_else(|| {
            turns.push((&chain.name, place));
            turns.len() - 1
        });
        // Forward and back, or up and down for a bone that points forward.
        let direction = (link.end - link.start).normalize_or(Vec3::Y);
        let axis = direction.cross(if direction.z.abs() < 0.8 { Vec3::Z } else { Vec3::Y });
        let axis = (at_rest[link.node].matrix3.inverse() * axis).normalize_or(Vec3::X);
        let shares = (0..=KEYS_A_JOINT).map(|key| key as f32 / KEYS_A_JOINT as f32);
        let bent = |share: f32| {
            Quat::from_axis_angle(axis, BEND_DEGREES.to_radians() * (std::f32::consts::TAU * share).sin())
        };
        tracks.push(Track {
            node: link.node,
            property: Property::Rotation,
            interpolation: Interpolation::Linear,
            times: shares.clone().map(|share| (turn as f32 + share) * SECONDS_A_JOINT).collect(),
            values: shares
                .flat_map(|share| (model.nodes()[link.node].rest.rotation * bent(share)).to_array())
                .collect(),
        });
    }
    let mut contents = model.to_contents();
    contents.clips.push(Clip::new(FLEX.to_owned(), turns.len() as f32 * SECONDS_A_JOINT, tracks));
    Model::rebuilt(contents)
}
