//! The flags that say what is shown, which mean the same in every command.

use super::output::{report, warn};
use super::values::{self, Switch};
use crate::crowd::Cast;
use crate::formats::{has_extension, read_instances};
use crate::shape::Resolver;
use crate::{CharacterShape, JointProportion, Model, ShapeSlider, Variety, Warning, limits};
use anyhow::{Context, Result};
use clap::Args;
use std::path::{Path, PathBuf};

#[derive(Args)]
pub(super) struct ModelFlags {
    /// A .glb, .gltf or .vrm file, or a shape file that names its target [default: the built-in figure]
    model: Option<PathBuf>,
    /// A shape file to start from
    #[arg(long, value_name = "FILE", help_heading = "Shape")]
    shape: Option<PathBuf>,
    /// Set a slider, from -1 to 1 (repeatable)
    #[arg(long, value_name = "NAME=VALUE", value_parser = values::slider, help_heading = "Shape")]
    slider: Vec<ShapeSlider>,
    /// Scale a joint, and push its children away by LENGTH metres (repeatable)
    #[arg(long, value_name = "NAME=SCALE[,LENGTH]", value_parser = values::joint, help_heading = "Shape")]
    joint: Vec<JointProportion>,
    /// Leave out the mesh nodes whose names match; * and ? are wildcards (repeatable)
    #[arg(long, value_name = "GLOB", help_heading = "Shape")]
    hide: Vec<String>,
}

#[derive(Args)]
pub(super) struct CastFlags {
    /// The clip to play
    #[arg(long, value_name = "NAME|INDEX", help_heading = "Motion")]
    clip: Option<String>,
    /// The moment in the clip
    #[arg(long, value_name = "SECONDS", default_value = "0", value_parser = values::number, allow_negative_numbers = true, help_heading = "Motion")]
    pub time: f32,
    /// This many different characters, who play clip 0 and the like unless --clip is given
    #[arg(long, value_name = "N", group = "cast", help_heading = "Crowd")]
    crowd: Option<u64>,
    /// Which crowd
    #[arg(long, value_name = "S", default_value_t = 1, help_heading = "Crowd")]
    seed: u64,
    /// How much they differ
    #[arg(long, value_name = "0..1", default_value = "0.5", value_parser = values::share, allow_negative_numbers = true, help_heading = "Crowd")]
    variation: f32,
    /// One character for each 48-byte ModelInstance record in the file
    #[arg(long, value_name = "FILE", group = "cast", help_heading = "Crowd")]
    instances: Option<PathBuf>,
    /// One character for each shape file, in a row (repeatable)
    #[arg(long, value_name = "SHAPE", group = "cast", help_heading = "Crowd")]
    lineup: Vec<PathBuf>,
    /// Whether distant characters use simpler levels of detail [default: on for crowds]
    #[arg(long, value_name = "on|off", hide_possible_values = true, help_heading = "Crowd")]
    pub lod: Option<Switch>,
}

/// A model with its shape.
pub(super) struct Subject {
    pub model: Model,
    /// `None` for the built-in figure.
    pub path: Option<PathBuf>,
    pub shape: CharacterShape,
    pub warnings: Vec<Warning>,
    /// Every file that was named.
    pub inputs: Vec<PathBuf>,
}

impl ModelFlags {
    /// `other_shape` may name the model, if nothing else does.
    pub fn open(&self, other_shape: Option<&Path>) -> Result<Subject> {
        let is_shape_file = |path: &&Path| has_extension(path, "json") || has_extension(path, "jsonc");
        let shape_as_model = self.model.as_deref().filter(is_shape_file);
        let shape_file = self.shape.as_deref().or(shape_as_model);
        let (model, path) = match (&self.model, shape_as_model.or(shape_file).or(other_shape)) {
            (Some(path), _) if shape_as_model.is_none() => (Model::open(path)?, Some(path.clone())),
            (_, Some(file)) if let Some(path) = target_of(file)? => {
                (Model::open(&path).with_context(|| format!("the target of {}", file.display()))?, Some(path))
            }
            _ => (Model::figure()?, None),
        };
        let inputs = [&self.model, &self.shape, &path].into_iter().flatten().cloned().collect();
        let mut subject = Subject {
            warnings: model.warnings().to_vec(),
            model,
            path,
            shape: CharacterShape::default(),
            inputs,
        };
        warn(&subject.warnings);
        subject.shape = self.shape_from(shape_file, &mut subject)?;
        for glob in &self.hide {
            if subject.model.hide(glob) == 0 {
                report("warning", format_args!("--hide {glob:?} matches no mesh node"));
            }
        }
        Ok(subject)
    }

    /// The file's shape under the flags that override it.
    fn shape_from(&self, file: Option<&Path>, subject: &mut Subject) -> Result<CharacterShape> {
        let resolver = Resolver::new(&subject.model);
        let mut shape = resolver.respelled(file.map(CharacterShape::open).transpose()?.unwrap_or_default());
        let flags = CharacterShape {
            sliders: self.slider.clone(),
            proportions: self.joint.clone(),
            ..CharacterShape::default()
        };
        let flags = resolver.respelled(flags);
        flags.sliders.iter().for_each(|slider| shape.set_slider(&slider.name, slider.value));
        flags
            .proportions
            .iter()
            .for_each(|change| shape.set_proportion(&change.joint, change.scale, change.length));
        for warning in resolver.warnings(&shape) {
            if !subject.warnings.contains(&warning) {
                warn([&warning]);
                subject.warnings.push(warning);
            }
        }
        Ok(shape)
    }
}

fn target_of(shape_file: &Path) -> Result<Option<PathBuf>> {
    let folder = shape_file.parent().unwrap_or(Path::new(""));
    // A file saved on Windows has its separators, and every system takes ours.
    Ok(CharacterShape::open(shape_file)?
        .target
        .map(|target| folder.join(target.to_string_lossy().replace('\\', "/"))))
}

impl CastFlags {
    /// The subject, who is shown, and the clip that they play.
    pub fn open(&self, flags: &ModelFlags) -> Result<(Subject, Cast, Option<usize>)> {
        limits::CHARACTERS.check(self.crowd.unwrap_or(0))?;
        let mut subject = flags.open(self.lineup.first().map(PathBuf::as_path))?;
        subject.inputs.extend(self.lineup.iter().chain(&self.instances).cloned());
        let clip = self.clip.as_deref().map(|clip| subject.model.find_clip(clip)).transpose()?;
        let cast = if let Some(count) = self.crowd {
            Cast::Varied { count: count as usize, variety: self.variety() }
        } else if let Some(path) = &self.instances {
            Cast::Instances(read_instances(path)?)
        } else if self.lineup.is_empty() {
            Cast::One
        } else {
            Cast::Lineup(
                self.lineup
                    .iter()
                    .map(|file| flags.shape_from(Some(file), &mut subject))
                    .collect::<Result<_>>()?,
            )
        };
        Ok((subject, cast, clip))
    }

    pub fn variety(&self) -> Variety {
        Variety { seed: self.seed, variation: self.variation, clip: None }
    }
}
