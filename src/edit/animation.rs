//! Clips from another file on the same skeleton.

use crate::error::require;
use crate::rig::{Clip, Interpolation, Property, Track, Transform};
use crate::shape::weighted_joints;
use crate::{Model, Result, Warning};
use glam::{Affine3A, Quat, Vec3};
use rustc_hash::{FxHashMap, FxHashSet};

/// A name without its rig's prefix, such as `mixamorig:` or `Armature|`.
fn bare(name: &str) -> String {
    let name = name.rsplit([':', '|']).next().unwrap_or(name).to_lowercase();
    // Exporters that cannot write the colon drop it.
    name.trim_start_matches("mixamorig").trim_start_matches('_').to_owned()
}

/// How one of the other file's nodes speaks for one of ours.
struct Match {
    ours: usize,
    /// From its parent's space to our node's parent's.
    parent: Transform,
    /// What its scale is multiplied by.
    scale: f32,
}

pub(crate) fn with_clips_from(model: &Model, other: &Model) -> Result<Model> {
    require!(!other.clips().is_empty(), "it has no clips");
    let matches = matches(model, other);
    let mut contents = model.to_contents();
    let moves = |track: &&Track| track.property != Property::Weights;
    contents.side_files.extend_from_slice(&other.file().side_files);
    let mut taken: FxHashSet<String> = model.clips().iter().map(|clip| clip.name.clone()).collect();
    let mut numbers = FxHashMap::default();
    let mut strays: Vec<&str> = Vec::new();
    for clip in other.clips() {
        let unmatched = clip.tracks.iter().filter(moves).filter(|track| !matches.contains_key(&track.node));
        strays.extend(unmatched.map(|track| other.nodes()[track.node].name.as_str()));
        let mut tracks = weight_tracks_from(model, other, clip);
        require!(
            strays.len() < clip.tracks.len() || !matches.is_empty() || !tracks.is_empty(),
            "none of its joints has the name of one of the model's"
        );
        tracks.extend(joint_tracks_from(other, clip, &matches));
        let mut name = clip.name.clone();
        let number = numbers.entry(&clip.name).or_insert(1);
        while !taken.insert(name.clone()) {
            *number += 1;
            name = format!("{}_{number}", clip.name);
        }
        contents.clips.push(Clip { lead: clip.lead, ..Clip::new(name, clip.duration, tracks) });
    }
    let mut is_matched = vec![false; contents.nodes.len()];
    matches.values().for_each(|found| is_matched[found.ours] = true);
    let still = weighted_joints(model)
        .into_iter()
        .filter(|&joint| !is_matched[joint])
        .map(|joint| model.nodes()[joint].name.as_str());
    for (mut names, problem) in [
        (strays, "are not in the model, and are ignored"),
        (still.collect(), "are not in the clips, and stay at rest"),
    ] {
        names.sort_unstable();
        names.dedup();
        let count = names.len();
        names.truncate(12);
        let more = if count > names.len() { " and others" } else { "" };
        if count > 0 {
            contents.warnings.push(Warning::repaired(
                "the added clips",
                format!("{count} joints {problem}: {names:?}{more}"),
            ));
        }
    }
    Model::rebuilt(contents)
}

fn matches(model: &Model, other: &Model) -> FxHashMap<usize, Match> {
    let our_nodes = model.nodes();
    let their_nodes = other.nodes();
    let in_skeleton = model.hierarchy().at_or_below(|node| model.is_joint(node) || !model.has_joints());
    let by = |key: fn(&str) -> String| -> FxHashMap<_, _> {
        their_nodes.iter().enumerate().rev().map(|(index, node)| (key(&node.name), index)).collect()
    };
    let exact = by(str::to_owned);
    let loose = by(bare);
    let find = |ours: usize| {
        Some((*exact.get(&our_nodes[ours].name).or_else(|| loose.get(&bare(&our_nodes[ours].name)))?, ours))
    };
    let pairs: FxHashMap<usize, usize> =
        (0..our_nodes.len()).rev().filter(|&node| in_skeleton[node]).filter_map(find).collect();

    let [our_rest, their_rest] = [model, other].map(|model| model.at_rest());
    let size = |matrix: Affine3A| matrix.matrix3.determinant().abs().cbrt();
    let ratio = |a: f32, b: f32| Some(a / b).filter(|ratio| ratio.is_normal()).unwrap_or(1.0);
    let found = pairs.iter().map(|(&theirs, &ours)| {
        let our_parent = model.hierarchy().parents[ours];
        let their_parent = other.hierarchy().parents[theirs];
        let above = [(our_parent, &our_rest), (their_parent, &their_rest)]
            .map(|(parent, rest)| parent.map_or(Affine3A::IDENTITY, |parent| rest[parent]));
        let parents_match =
            our_parent.is_some() && their_parent.and_then(|parent| pairs.get(&parent).copied()) == our_parent;
        let units = Affine3A::from_scale(Vec3::splat(ratio(size(above[1]), size(above[0]))));
        let parent = Some(above[0].inverse() * above[1])
            .filter(|change| !parents_match && change.is_finite())
            .unwrap_or(units);
        let scale = ratio(size(our_nodes[ours].rest.affine()), size(their_nodes[theirs].rest.affine()));
        (theirs, Match { ours, parent: Transform::nearest_to(parent), scale })
    });
    found.collect()
}

fn joint_tracks_from(other: &Model, clip: &Clip, matches: &FxHashMap<usize, Match>) -> Vec<Track> {
    let own: FxHashMap<_, _> =
        clip.tracks.iter().map(|track| ((track.node, track.property as u8), track)).collect();
    let mut tracks = Vec::new();
    for (theirs, node) in other.nodes().iter().enumerate() {
        let Some(found) = matches.get(&theirs) else { continue };
        // What the clip does not move stands as that file has it, which need not be as ours rests.
        let Transform { translation, rotation, scale } = node.rest;
        for (property, at_rest) in [
            (Property::Translation, &translation.to_array()[..]),
            (Property::Rotation, &rotation.to_array()),
            (Property::Scale, &scale.to_array()),
        ] {
            let held = || Track {
                node: theirs,
                property,
                interpolation: Interpolation::Linear,
                times: vec![0.0],
                values: at_rest.to_vec(),
            };
            let mut track = Track {
                node: found.ours,
                ..own.get(&(theirs, property as u8)).map_or_else(held, |&track| track.clone())
            };
            track.rewrite(|row, is_value| match property {
                Property::Rotation => (found.parent.rotation * Quat::from_slice(row)).to_array().into(),
                Property::Scale => row.iter().map(|axis| axis * found.scale).collect(),
                _ => (found.parent.affine().transform_vector3(Vec3::from_slice(row))
                    + f32::from(is_value) * found.parent.translation)
                    .to_array()
                    .into(),
            });
            tracks.push(track);
        }
    }
    tracks
}

/// Each of our meshes follows the track that names the most of its targets.
fn weight_tracks_from(model: &Model, other: &Model, clip: &Clip) -> Vec<Track> {
    let theirs: FxHashMap<usize, _> = other.mesh_nodes().collect();
    let follow = |(node, mesh): (usize, &crate::model::MeshGroup)| {
        let columns = |track: &Track| -> Vec<Option<usize>> {
            let named: FxHashMap<&String, usize> =
                theirs.get(&track.node).iter().flat_map(|mesh| &mesh.target_names).zip(0..).collect();
            mesh.target_names.iter().map(|name| named.get(name).copied()).collect()
        };
        let (leader, columns) = clip
            .weight_tracks()
            .map(|track| (track, columns(track)))
            .max_by_key(|(_, columns)| columns.iter().flatten().count())?;
        columns.iter().flatten().next()?;
        let mut track = Track { node, ..leader.clone() };
        let defaults = &model.nodes()[node].default_weights;
        track.rewrite(|row, is_value| {
            columns
                .iter()
                .zip(defaults)
                .map(|(column, default)| column.map_or(default * f32::from(is_value), |column| row[column]))
                .collect()
        });
        Some(track)
    };
    model.mesh_nodes().filter_map(follow).collect()
}
