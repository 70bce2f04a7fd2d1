//! `builtin:everyday`: what people do in a street, as clips on a plain humanoid skeleton.

mod arms;
mod clips;
mod curves;
mod face;
mod gaits;
mod hands;
mod kinematics;
mod legs;
mod motion;
mod phone;
mod pose;
mod sitting;
mod skeleton;
mod speech;
mod standing;
mod stride;

use crate::asset::humanoid::Role;
use crate::asset::model::Contents;
use crate::asset::rig::{Clip, Interpolation, Node, Property, Track, Transform};
use crate::{Model, Result};
use motion::{Frame, Motion};

/// Each of a frame's facial weights drives these sliders, by this factor. They have VRM's names and ARKit's.
const EXPRESSIONS: [(&str, usize, f32); 6] = [
    ("eyeBlinkLeft", 0, 1.0),
    ("eyeBlinkRight", 0, 1.0),
    ("jawOpen", 1, 0.4),
    ("mouthSmileLeft", 2, 0.8),
    ("mouthSmileRight", 2, 0.8),
    ("blink", 0, 1.0),
];
/// The clips with this word in their names raise a slider of this name, which puts a phone in the human's hand.
const PHONE: &str = "phone";
/// Keys are dropped where that changes a rotation by less than this many radians, or a position by this many metres.
const TOLERANCES: (f32, f32) = (0.001, 0.0003);

pub(super) fn everyday() -> Result<Model> {
    let mut contents = Contents { roots: vec![0], has_optional_expressions: true, ..Contents::default() };
    for (index, joint) in skeleton::joints().into_iter().enumerate() {
        joint.parent.into_iter().for_each(|parent| contents.nodes[parent].children.push(index));
        contents.roles.insert(Role::named(&joint.name)?, index);
        let rest = Transform { translation: joint.offset, ..Transform::default() };
        contents.nodes.push(Node { name: joint.name, rest, ..Node::default() });
    }
    let joint_count = contents.nodes.len();
    for name in EXPRESSIONS.map(|expression| expression.0).into_iter().chain([PHONE]) {
        contents.expression_nodes.push((name.to_owned(), contents.nodes.len()));
        contents.nodes.push(Node { name: name.to_owned(), ..Node::default() });
    }
    contents.clips = clips::all().iter().map(|motion| clip(motion, joint_count)).collect();
    Model::new(contents)
}

fn clip(Motion { name, seconds, frames }: &Motion, joint_count: usize) -> Clip {
    let track = |node: usize, property: Property, key: &dyn Fn(&Frame) -> Vec<f32>| {
        let times =
            (0..frames.len()).map(|frame| seconds * frame as f32 / (frames.len() - 1) as f32).collect();
        let values = frames.iter().flat_map(key).collect();
        Track { node, property, interpolation: Interpolation::Linear, times, values }
            .reduced(TOLERANCES.0, TOLERANCES.1)
    };
    let mut tracks = vec![track(0, Property::Translation, &|frame| frame.hips.to_array().into())];
    tracks
        .extend((0..joint_count).map(|joint| {
            track(joint, Property::Rotation, &|frame| frame.rotations[joint].to_array().into())
        }));
    for (node, (_, weight, factor)) in (joint_count..).zip(EXPRESSIONS) {
        tracks.push(track(node, Property::Translation, &|frame| vec![factor * frame.face[weight], 0.0, 0.0]));
    }
    let holds_phone = f32::from(name.contains(PHONE));
    tracks.push(track(joint_count + EXPRESSIONS.len(), Property::Translation, &|_| {
        vec![holds_phone, 0.0, 0.0]
    }));
    Clip::new((*name).to_owned(), *seconds, tracks)
}
