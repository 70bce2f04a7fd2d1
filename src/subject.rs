//! Opening a model together with its shape, as the commands and the viewer both do.

use crate::edit::Adaptations;
use crate::formats::is_shape_file;
use crate::shape::Resolver;
use crate::{CharacterShape, Model, Result, Warning};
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
    /// Every file that was named.
    pub inputs: Vec<PathBuf>,
}

impl Sources {
    /// `others` are more shape files that the model must suit. The shape's `bake` is not acted on.
    pub fn open(&self, others: &[PathBuf]) -> Result<(Subject, Vec<CharacterShape>)> {
        let shape_as_model = self.model.as_ref().filter(|path| is_shape_file(path));
        let shape_path = self.shape.as_ref().or(shape_as_model);
        let path = match (&self.model, shape_as_model.or(shape_path).or(others.first())) {
            (Some(path), _) if shape_as_model.is_none() => Some(path.clone()),
            (_, Some(file)) => target_of(file)?,
            _ => None,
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
        let mut shapes: Vec<_> = shapes.into_iter().map(|shape| self.overridden(&resolver, shape)).collect();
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

    fn overridden(&self, resolver: &Resolver, shape: CharacterShape) -> CharacterShape {
        let (mut shape, over) = (resolver.respelled(shape), resolver.respelled(self.overrides.clone()));
        over.sliders.iter().for_each(|slider| shape.set_slider(&slider.name, slider.value));
        over.proportions
            .iter()
            .for_each(|change| shape.set_proportion(&change.joint, change.scale, change.length));
        shape.with_options_of(&over)
    }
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
