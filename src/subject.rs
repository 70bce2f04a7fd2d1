//! Opening a model together with its shape, as the commands and the viewer both do.

use crate::edit::Adaptations;
use crate::error::invalid;
use crate::files::is_same_file;
use crate::formats::is_shape_file;
use crate::shape::Resolver;
use crate::{CharacterShape, Model, Result, Warning};
use rustc_hash::FxHashSet;
use std::path::{Path, PathBuf};

/// What to open.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sources {
    /// A model, or a shape file that names one. Without either, the built-in figure.
    pub model: Option<PathBuf>,
    pub shape: Option<PathBuf>,
    /// Files of more clips.
    pub animations: Vec<PathBuf>,
    /// What is set over the shape file.
    pub overrides: CharacterShape,
    pub hide: Vec<String>,
}

pub(crate) struct Subject {
    /// As its files have it, before the shape's options and hiding.
    pub plain: Model,
    pub model: Model,
    /// `None` for the built-in figure.
    pub path: Option<PathBuf>,
    pub shape: CharacterShape,
    pub shape_path: Option<PathBuf>,
    pub warnings: Vec<Warning>,
    /// Every file that was read.
    pub inputs: Vec<PathBuf>,
}

impl Sources {
    /// `others` are more shape files that the model must suit. The shape's `bake` is not acted on.
    pub fn open(&self, others: &[PathBuf]) -> Result<(Subject, Vec<CharacterShape>)> {
        let shape_as_model = self.model.as_ref().filter(|path| is_shape_file(path));
        let shape_path = self.shape.as_ref().or(shape_as_model);
        let path = match &self.model {
            Some(path) if shape_as_model.is_none() => Some(path.clone()),
            _ => common_target(shape_as_model.or(shape_path).into_iter().chain(others))?,
        };
        let own = shape_path.map(CharacterShape::open).unwrap_or_else(|| Ok(CharacterShape::default()));
        let shapes =
            [own].into_iter().chain(others.iter().map(CharacterShape::open)).collect::<Result<Vec<_>>>()?;

        let mut plain = path.as_ref().map_or_else(Model::figure, Model::open)?;
        for file in &self.animations {
            plain = plain
                .with_clips_from(&named_after(Model::open(file)?, file))
                .map_err(|error| error.in_file(file))?;
        }
        let wanted = shapes.iter().fold(self.overrides.clone(), |all, shape| all.with_options_of(shape));
        let mut model = plain.with(Adaptations::of(&wanted))?;
        let (resolver, mut warnings) = (Resolver::new(&model), model.warnings().to_vec());
        let shapes: Vec<_> = shapes.into_iter().map(|shape| resolver.respelled(shape)).collect();
        let over = resolver.respelled(self.overrides.clone());
        let mut shapes: Vec<_> =
            shapes.iter().map(|shape| overridden(on_top_of(&shapes[0], shape.clone()), &over)).collect();
        for warning in shapes.iter().flat_map(|shape| resolver.warnings(shape)) {
            warnings.extend((!warnings.contains(&warning)).then_some(warning));
        }
        let unmatched = self.hide.iter().filter(|glob| model.hide(glob) == 0);
        warnings.extend(
            unmatched.map(|glob| Warning::repaired(format!("--hide {glob:?}"), "it matches no mesh node")),
        );

        let inputs = [&self.model, &self.shape, &path]
            .into_iter()
            .flatten()
            .chain(&self.animations)
            .chain(others)
            .chain(&plain.contents.side_files)
            .cloned()
            .collect();
        Ok((
            Subject {
                plain,
                model,
                path,
                shape: shapes.remove(0),
                shape_path: shape_path.cloned(),
                warnings,
                inputs,
            },
            shapes,
        ))
    }
}

/// The shape, and whatever `base` sets that it does not.
fn on_top_of(base: &CharacterShape, mut shape: CharacterShape) -> CharacterShape {
    let names: FxHashSet<String> = shape.sliders.iter().map(|slider| slider.name.clone()).collect();
    shape.sliders.extend(base.sliders.iter().filter(|slider| !names.contains(&slider.name)).cloned());
    let joints: FxHashSet<String> = shape.proportions.iter().map(|change| change.joint.clone()).collect();
    shape
        .proportions
        .extend(base.proportions.iter().filter(|change| !joints.contains(&change.joint)).cloned());
    shape.with_options_of(base)
}

fn overridden(mut shape: CharacterShape, over: &CharacterShape) -> CharacterShape {
    over.sliders.iter().for_each(|slider| shape.set_slider(&slider.name, slider.value));
    over.proportions
        .iter()
        .for_each(|change| shape.set_proportion(&change.joint, change.scale, change.length));
    shape.with_options_of(over)
}

/// The model that some shape files name. They may not name two.
fn common_target<'a>(shape_files: impl Iterator<Item = &'a PathBuf>) -> Result<Option<PathBuf>> {
    let mut found: Option<PathBuf> = None;
    for file in shape_files {
        let Some(target) = target_of(file)? else { continue };
        let first = found.get_or_insert_with(|| target.clone());
        if !is_same_file(first, &target) {
            let problem =
                invalid!("its target is {target:?}, but another's is {first:?}; name the one model to use");
            return Err(problem.in_file(file));
        }
    }
    Ok(found)
}

/// A file of one clip mostly calls it "Take 001" or the like, so the file's name serves better.
fn named_after(mut clips: Model, file: &Path) -> Model {
    if let [only] = &mut clips.contents.clips[..]
        && ["take", "mixamo", "clip_", "animation", "default"]
            .iter()
            .any(|generic| only.name.to_lowercase().starts_with(generic))
    {
        only.name = file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    }
    clips
}

/// The model that a shape file names.
pub(crate) fn target_of(shape_file: &Path) -> Result<Option<PathBuf>> {
    let folder = shape_file.parent().unwrap_or(Path::new(""));
    // A file saved on Windows has its separators, and every system takes ours.
    Ok(CharacterShape::open(shape_file)?
        .target
        .map(|target| folder.join(target.to_string_lossy().replace('\\', "/"))))
}

/// The text of a shape file that will be at `file`, with `target` as the way from there to `model`.
pub(crate) fn shape_text(shape: &CharacterShape, model: Option<&Path>, file: &Path) -> Result<String> {
    let folder = crate::formats::folder_of(file).canonicalize()?;
    let relative = |model: &Path| {
        let model = model.canonicalize().or_else(|_| std::path::absolute(model))?;
        let way = pathdiff::diff_paths(&model, &folder).unwrap_or(model);
        std::io::Result::Ok(PathBuf::from(way.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")))
    };
    let stored = CharacterShape { target: model.map(relative).transpose()?, ..shape.clone() };
    Ok(serde_json::to_string_pretty(&stored).map_err(std::io::Error::other)? + "\n")
}
