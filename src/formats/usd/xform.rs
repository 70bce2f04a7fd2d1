//! Transforms and other values over time.

use super::prim::Prim;
use super::value::{Value, tokens};
use crate::asset::rig::Transform;
use crate::formats::baked_scene::{Timeline, without_repeats};

pub(super) fn samples(timeline: &Timeline, values: impl Iterator<Item = (u32, Value)>) -> Vec<(f64, Value)> {
    without_repeats(values).into_iter().map(|(tick, value)| (timeline.frame(tick), value)).collect()
}

/// Gives a prim these transforms, with `scales` in place of their own if there are any.
pub(super) fn placed(
    prim: Prim,
    timeline: &Timeline,
    keys: impl Iterator<Item = (u32, Transform)> + Clone,
    scales: Option<Vec<(f64, Value)>>,
) -> Prim {
    let column =
        |of: fn(Transform) -> Value| samples(timeline, keys.clone().map(|(tick, own)| (tick, of(own))));
    prim.animate("float3", "xformOp:translate", column(|own| own.translation.into()))
        .animate("quatf", "xformOp:orient", column(|own| own.rotation.into()))
        .animate("float3", "xformOp:scale", scales.unwrap_or_else(|| column(|own| own.scale.into())))
        .uniform("token[]", "xformOpOrder", tokens(["xformOp:translate", "xformOp:orient", "xformOp:scale"]))
}
