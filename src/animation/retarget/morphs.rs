//! Retargets morph target tracks and VRM expressions, by name.

use crate::Model;
use crate::asset::model::{MeshGroup, Ramp, VRM_PRESETS, slider_bindings};
use crate::asset::rig::{Clip, Interpolation, Property, Track};
use crate::base::names::{folded, some_of};
use crate::base::sorted::sorted_unique;
use rustc_hash::FxHashMap;

/// A column of one of the source's tracks, and the morph target that it drives.
struct MorphInput<'a> {
    track: &'a Track,
    column: usize,
    target: usize,
    /// The curve from an expression to the morph target, or `None` for a plain copy of a weight.
    ramp: Option<Ramp>,
}

pub(super) fn tracks(model: &Model, source: &Model, clip: &Clip) -> Vec<Track> {
    let follow = |(node, mesh): (usize, &MeshGroup)| {
        let inputs = inputs(mesh, source, clip);
        let first = inputs.first()?.track;
        let defaults = &model.nodes()[node].default_weights;
        let mut track = Track { node, property: Property::Weights, ..first.clone() };
        if inputs.iter().all(|input| input.ramp.is_none()) {
            track.map_rows(|row, is_value| {
                let mut weights: Vec<f32> =
                    defaults.iter().map(|default| default * f32::from(is_value)).collect();
                inputs.iter().for_each(|input| weights[input.target] = row[input.column]);
                weights
            });
            return Some(track);
        }
        track.times = inputs.iter().flat_map(|input| &input.track.times).copied().collect();
        track.times.sort_by(f32::total_cmp);
        track.times.dedup();
        if inputs.iter().any(|input| input.track.interpolation != Interpolation::Step) {
            track.interpolation = Interpolation::Linear;
        }
        let row = |&time: &f32| {
            let mut weights = defaults.clone();
            inputs.iter().for_each(|input| weights[input.target] = 0.0);
            for MorphInput { track, column, target, ramp } in &inputs {
                let value = track.sample(time, *column);
                weights[*target] =
                    (weights[*target] + ramp.map_or(value, |ramp| ramp.weight(value))).min(1.0);
            }
            weights
        };
        track.values = track.times.iter().flat_map(row).collect();
        Some(track)
    };
    model.mesh_nodes().filter_map(follow).collect()
}

/// A mesh follows the track that names the most of its targets, and each expression that is one of its sliders.
fn inputs<'a>(mesh: &MeshGroup, source: &Model, clip: &'a Clip) -> Vec<MorphInput<'a>> {
    let of_track = |track: &'a Track| -> Vec<MorphInput<'a>> {
        let group = source.nodes()[track.node].mesh.map(|group| &source.groups()[group]);
        let columns: FxHashMap<&String, usize> =
            group.iter().flat_map(|group| &group.target_names).zip(0..).collect();
        let input =
            |(target, name)| Some(MorphInput { track, column: *columns.get(name)?, target, ramp: None });
        mesh.target_names.iter().enumerate().filter_map(input).collect()
    };
    let mut inputs = clip.weight_tracks().map(of_track).max_by_key(Vec::len).unwrap_or_default();
    let signals = &source.file().expression_nodes;
    // A face that has both ARKit's blinks and a plain one would shut its eyes twice over.
    let blinks_by_side =
        signals.iter().any(|(name, _)| name == "eyeBlinkLeft" && !expression(mesh, name).is_empty());
    for (name, node) in signals.iter().filter(|(name, _)| name != "blink" || !blinks_by_side) {
        if let Some(track) = clip.track(*node, Property::Translation) {
            for (target, ramp) in expression(mesh, name) {
                inputs.push(MorphInput { track, column: 0, target, ramp: Some(ramp) });
            }
        }
    }
    inputs
}

fn expression(mesh: &MeshGroup, name: &str) -> Vec<(usize, Ramp)> {
    let name = folded(name);
    let old = VRM_PRESETS.iter().find(|preset| folded(preset.name) == name).map(|preset| preset.old_name);
    let names = [name.as_str()].into_iter().chain(old);
    let spellings = names.flat_map(|name| [format!("{name} expression"), name.to_owned()]);
    let all = slider_bindings(&mesh.target_names, &mesh.drivers);
    let bound = |spelling: String| -> Vec<_> {
        let named = all.iter().filter(|binding| folded(binding.slider) == spelling);
        named.map(|binding| (binding.target, binding.ramp)).collect()
    };
    spellings.map(bound).find(|targets| !targets.is_empty()).unwrap_or_default()
}

/// Names the morph targets and expressions that the clips drive and the model lacks.
pub(super) fn unmatched_warning(model: &Model, source: &Model) -> Option<String> {
    let meshes = || model.mesh_nodes().map(|(_, mesh)| mesh);
    let live = source.live_channels();
    let targets =
        source.mesh_nodes().flat_map(|(node, mesh)| mesh.target_names.iter().zip(source.channels(node)));
    let moved = targets.filter(|(_, channel)| live.binary_search(channel).is_ok()).map(|(name, _)| name);
    let lacking = moved.filter(|name| meshes().all(|mesh| !mesh.target_names.contains(name)));
    let signals = source.file().expression_nodes.iter().map(|signal| &signal.0);
    let unbound = signals.filter(|name| meshes().all(|mesh| expression(mesh, name).is_empty()));
    let names = sorted_unique(lacking.chain(unbound).map(String::as_str));
    (!names.is_empty() && !source.file().has_optional_expressions)
        .then(|| format!("the model has no morph target for {}, so that is ignored", some_of(&names)))
}
