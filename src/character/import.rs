//! Applying a shape's import options to a model: its humanoid map, added clips, generated sliders and worn files.
//!
//! Nothing here opens a file by itself. The caller's [`Loader`] does.

use super::{garment, morph};
use crate::asset::humanoid::{Corrections, Role};
use crate::asset::model::{Animation, BoneMap, ImportOptions};
use crate::base::error::invalid;
use crate::base::names::NameIndex;
use crate::{Error, Model, Result, Warning, animation, formats};
use std::path::Path;

/// Supplies the files of clips and the worn files that a shape names, for [`Model::adapted_with`].
///
/// A game can serve them from its own archive or cache. Any function from a path to a model is a loader.
pub trait Loader {
    /// The model at a path. For a file that does not exist, return an [`Error::Io`] of the kind `NotFound`.
    fn load(&self, path: &Path) -> Result<Model>;
}

impl<F: Fn(&Path) -> Result<Model>> Loader for F {
    fn load(&self, path: &Path) -> Result<Model> {
        self(path)
    }
}

/// The loader that reads files as [`Model::open`] does.
pub(crate) const FILES: &dyn Loader = &formats::open;

/// The model with each of these options applied, unless it has been applied already.
pub(crate) fn adapted(model: &Model, wanted: &ImportOptions, loader: &dyn Loader) -> Result<Model> {
    let done = &model.file().import_options;
    let mut model = model.clone();
    let (mut new, mut sources) = (Vec::new(), Vec::new());
    for animation in not_yet_added(&wanted.animations, &done.animations) {
        let missing = Warning::MissingClips { file: animation.path() };
        if model.warnings().contains(&missing) {
            continue;
        }
        match load_clips(&animation.path(), loader) {
            Err(error) if animation.may_be_missing && is_absence(&error) => {
                let mut contents = model.to_contents();
                contents.warnings.push(missing);
                model = Model::rebuilt(contents)?;
            }
            source => {
                sources.push(source?);
                new.push(animation);
            }
        }
    }
    if !wanted.humanoid.is_empty() && (wanted.humanoid != done.humanoid || !new.is_empty()) {
        apply_bone_map(&mut model, &mut sources, &new, &wanted.humanoid)?;
    }
    for (animation, source) in new.iter().zip(&sources) {
        model =
            with_animation(&model, animation, source).map_err(|error| error.in_file(&animation.path()))?;
    }
    if wanted.in_place && (!done.in_place || !new.is_empty()) {
        let mut contents = animation::without_root_motion(&model, 0)?.to_contents();
        contents.import_options.in_place = true;
        model = Model::rebuilt(contents)?;
    }
    if wanted.synthesize && !done.synthesize {
        model = morph::with_synthesized_sliders(&model)?;
    }
    if wanted.transfer > done.transfer {
        model = morph::with_transferred_targets(&model, wanted.transfer)?;
    }
    for wear in &wanted.wear {
        if !model.file().import_options.wear.contains(wear) {
            wear.check()?;
            let other = loader.load(&wear.path())?;
            model =
                garment::with_worn_file(&model, &other, wear).map_err(|error| error.in_file(&wear.path()))?;
            model = with_licenses_of(model, &other)?;
        }
    }
    if wanted.pair && !done.pair {
        model = morph::with_paired_sliders(&model)?;
    }
    Ok(model)
}

fn with_licenses_of(model: Model, other: &Model) -> Result<Model> {
    let new: Vec<_> = other.licenses().iter().filter(|license| !model.licenses().contains(license)).collect();
    if new.is_empty() {
        return Ok(model);
    }
    let mut contents = model.to_contents();
    contents.licenses.extend(new.into_iter().cloned());
    Model::rebuilt(contents)
}

fn is_absence(error: &Error) -> bool {
    match error {
        Error::File { error, .. } => is_absence(error),
        Error::Io(error) => error.kind() == std::io::ErrorKind::NotFound,
        _ => false,
    }
}

/// Refuses a model that lacks clips which its shape lists. Written out, it would pass for the whole character.
pub(crate) fn require_all_clips(model: &Model) -> Result<()> {
    let missing = model.warnings().iter().find_map(|warning| match warning {
        Warning::MissingClips { file } => Some(file),
        _ => None,
    });
    missing.map_or(Ok(()), |file| {
        Err(invalid!("it is missing, so its clips cannot be written; put it back, or take it out of the shape's animations").in_file(file))
    })
}

/// The files of clips that are still to be added. A file that is listed twice is added twice.
fn not_yet_added<'a>(wanted: &'a [Animation], done: &[Animation]) -> Vec<&'a Animation> {
    let mut done = done.to_vec();
    let is_new = |animation: &&Animation| {
        done.iter().position(|one| one == *animation).map(|found| done.remove(found)).is_none()
    };
    wanted.iter().filter(is_new).collect()
}

/// A file's only clip is often called "Take 001" or the like, and is then renamed after the file.
fn load_clips(file: &Path, loader: &dyn Loader) -> Result<Model> {
    const GENERIC: [&str; 5] = ["take", "mixamo", "clip_", "animation", "default"];
    let mut contents = loader.load(file)?.to_contents();
    if let [only] = &mut contents.clips[..]
        && GENERIC.iter().any(|generic| only.name.to_lowercase().starts_with(generic))
    {
        only.name = file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    }
    contents.side_files.push(file.to_owned());
    Model::rebuilt(contents)
}

fn with_animation(model: &Model, animation: &Animation, source: &Model) -> Result<Model> {
    let first = model.clips().len();
    let mut whole = animation::with_clips_from(model, source)?;
    if animation.in_place {
        whole = animation::without_root_motion(&whole, first)?;
    }
    let mut contents = whole.to_contents();
    // Only the source's clips are used, so warnings about its meshes and textures are left out.
    let is_of_motion = |warning: &&Warning| matches!(warning, Warning::Repaired { place, .. } if place == "the motion" || place.starts_with("clip "));
    contents.warnings.extend(source.warnings().iter().filter(is_of_motion).cloned());
    let names: Vec<String> = source.clips().iter().map(|clip| clip.name.clone()).collect();
    if let Some((name, clip)) =
        names.iter().zip(&contents.clips[first..]).find(|(name, clip)| **name != clip.name)
    {
        let repair = format!("a name that is taken gets a number, so {name:?} is called {:?}", clip.name);
        contents.warnings.push(Warning::repaired("the added clips", repair));
    }
    #[cfg(feature = "editor")]
    contents.added_clips.push(crate::asset::model::AddedClips { first, names });
    contents.import_options.animations.push(animation.clone());
    Model::rebuilt(contents)
}

/// Applies a bone map to each file that has all its joints. If none has, each file takes the entries that it has.
fn apply_bone_map(
    model: &mut Model,
    sources: &mut [Model],
    animations: &[&Animation],
    map: &BoneMap,
) -> Result<()> {
    let files = || [&*model].into_iter().chain(&*sources);
    let found = files().map(|file| corrections(file, map)).collect::<Result<Vec<_>>>()?;
    let least = if found.iter().any(|own| own.len() == map.len()) { map.len() } else { 1 };
    let mut warnings = Vec::new();
    for (bone, joint) in map {
        let role = Role::named(bone)?;
        if let Some(name) = joint.clone().filter(|_| found.iter().all(|own| !own.contains_key(&role))) {
            let names = files().flat_map(Model::nodes).map(|node| node.name.as_str());
            warnings.push(Warning::UnknownJoint {
                nearest: crate::base::names::nearest(&name, names).map(str::to_owned),
                name,
            });
        }
    }
    let is_meant = |own: &Corrections| {
        own.len() >= least && (own.len() == map.len() || own.values().any(Option::is_some))
    };
    for ((source, animation), own) in sources.iter_mut().zip(animations).zip(&found[1..]) {
        if is_meant(own) {
            *source = corrected(source, own).map_err(|error| error.in_file(&animation.path()))?;
        }
    }
    if is_meant(&found[0]) {
        *model = corrected(model, &found[0])?;
    }
    let mut contents = model.to_contents();
    contents.warnings.extend(warnings);
    contents.import_options.humanoid = map.clone();
    *model = Model::rebuilt(contents)?;
    Ok(())
}

/// The entries of a bone map whose joints the model has.
fn corrections(model: &Model, map: &BoneMap) -> Result<Corrections> {
    // A mesh may have the name of its joint.
    let is_skinned = model.has_mesh() && model.has_joints();
    let nodes = (0..model.nodes().len()).filter(|&node| model.is_joint(node) || !is_skinned);
    let joints = NameIndex::new(nodes.map(|node| (model.nodes()[node].name.as_str(), node)));
    let mut found = Corrections::new();
    for (bone, joint) in map {
        match joint.as_ref().map(|name| joints.find(name)) {
            Some(None) => None,
            joint => found.insert(Role::named(bone)?, joint.flatten().map(|(_, nodes)| nodes[0])),
        };
    }
    Ok(found)
}

fn corrected(model: &Model, corrections: &Corrections) -> Result<Model> {
    let mut contents = model.to_contents();
    contents.corrections.extend(corrections);
    let model = Model::rebuilt(contents)?;
    model.body().map_err(|lack| invalid!("the bone map makes no humanoid of it, since {lack}"))?;
    Ok(model)
}
