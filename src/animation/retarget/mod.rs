//! Retargeting: adds the clips of a source file to a target model that has another skeleton.

mod direct;
mod gaze;
mod humanoid;
mod joint_map;
mod morphs;

use super::ik::Legs;
use super::mocap_repair::aligned_to_floor;
use super::spring_tracks::{add_spring_tracks, swinging_nodes};
use crate::asset::rig::{Clip, Track};
use crate::base::error::{invalid, require};
use crate::{Model, Result, Warning};
use direct::DirectRetargeter;
use humanoid::HumanoidRetargeter;
use joint_map::{Agreement, JointMap};
use rustc_hash::FxHashSet;

/// How the source's joint tracks become the target's.
enum Method<'a> {
    Direct(DirectRetargeter<'a>),
    Humanoid(Box<HumanoidRetargeter<'a>>),
    /// No joint tracks are taken.
    MorphsOnly,
}

/// The model with the source's clips after its own. A clip whose name is taken gets a number.
pub(crate) fn with_clips_from(model: &Model, source: &Model) -> Result<Model> {
    require!(!source.clips().is_empty(), "it has no clips");
    let source = &if source.has_mesh() { aligned_to_floor(source)? } else { source.clone() };
    let source = &gaze::as_expressions(model, source)?;
    let mut contents = model.to_contents();
    contents.side_files.extend_from_slice(&source.file().side_files);
    let morphs: Vec<Vec<Track>> =
        source.clips().iter().map(|clip| morphs::tracks(model, source, clip)).collect();
    let method = match method(model, source) {
        Ok(method) => method,
        Err(error) if morphs.iter().all(Vec::is_empty) => return Err(error),
        Err(error) => {
            if !joint_map::moving_nodes(source).is_empty() {
                contents.warnings.push(warning(format!("only their morph tracks are taken, since {error}")));
            }
            Method::MorphsOnly
        }
    };
    if let Method::Direct(direct) = &method {
        contents.warnings.extend(direct.unmatched_warnings().map(warning));
    }
    contents.warnings.extend(morphs::unmatched_warning(model, source).map(warning));

    let swings = swinging_nodes(model);
    let mut taken: FxHashSet<String> = model.clips().iter().map(|clip| clip.name.clone()).collect();
    let mut numbers = rustc_hash::FxHashMap::default();
    for (clip, mut tracks) in source.clips().iter().zip(morphs) {
        match &method {
            Method::Direct(direct) => tracks.extend(direct.tracks(clip)),
            Method::Humanoid(retarget) => {
                tracks.extend(retarget.tracks(clip)?.into_iter().filter(|track| !swings[track.node]))
            }
            Method::MorphsOnly => {}
        }
        let mut added =
            Clip { start_time: clip.start_time, ..Clip::new(clip.name.clone(), clip.duration, tracks) };
        gaze::eye_tracks(model, source, clip).into_iter().for_each(|eye| added.set_track(eye));
        require!(
            added.tracks.iter().flat_map(|track| &track.values).all(|number| number.is_finite()),
            "clip {:?}: its numbers are too large or too small to fit to the model",
            clip.name
        );
        let number = numbers.entry(&clip.name).or_insert(1);
        while !taken.insert(added.name.clone()) {
            *number += 1;
            added.name = format!("{}_{number}", clip.name);
        }
        contents.clips.push(added);
    }
    contents.warnings.extend(add_spring_tracks(model, &mut contents.clips[model.clips().len()..]));
    Model::rebuilt(contents)
}

fn warning(text: String) -> Warning {
    Warning::repaired("the added clips", text)
}

/// Copies keys directly where the skeletons agree, which is exact, and otherwise retargets by humanoid roles.
fn method<'a>(model: &'a Model, source: &'a Model) -> Result<Method<'a>> {
    let named = JointMap::by_name(model, source);
    let agreement = named.agreement();
    let why = match (model.body(), source.body()) {
        (Ok(dst), Ok(src)) => {
            // Translation is measured from the rest pose, which a BVH has below its floor.
            let rests_on_floor =
                || source.has_mesh() || Legs::new(source, src).floor.abs() < 0.06 * src.leg_length();
            if agreement == Agreement::Lengths
                || (agreement == Agreement::Axes && named.maps_root_motion(src) && rests_on_floor())
            {
                return Ok(Method::Direct(DirectRetargeter::new(named, agreement)));
            }
            let alike = JointMap::by_structure(model, dst, source, src);
            if alike.agreement() == Agreement::Lengths && alike.maps_root_motion(src) {
                return Ok(Method::Direct(DirectRetargeter::new(alike, Agreement::Lengths)));
            }
            return Ok(Method::Humanoid(Box::new(HumanoidRetargeter::new(&named, dst, src))));
        }
        (Err(why), _) => format!("the model is no humanoid ({why})"),
        (_, Err(why)) => format!("its skeleton is no humanoid ({why})"),
    };
    match named.shortfall() {
        None => Ok(Method::Direct(DirectRetargeter::new(named, agreement))),
        Some(shortfall) => Err(invalid!("{why}, and {shortfall}; --bone-map can say which joint is which")),
    }
}
