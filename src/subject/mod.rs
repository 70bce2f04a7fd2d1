//! Opening models together with their shapes, and casting them, as the commands and the viewer both do.

mod cast;
mod layers;
mod outline;
mod target;
mod varied;

use crate::edit::adapted;
use crate::error::invalid;
use crate::files::is_shape_file;
use crate::shape::Resolver;
use crate::{CharacterShape, Crowd, Model, Result, Warning};
pub(crate) use cast::{Cast, InLine, clip_like};
use layers::{on_top_of, overridden};
pub(crate) use outline::{floor, outline, outline_at_rest};
use std::path::{Path, PathBuf};
pub(crate) use target::{Target, shape_text};
pub(crate) use varied::varied_shapes;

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

pub(crate) struct Actor {
    /// As its files have it, before the shapes' options and hiding.
    pub plain: Model,
    pub model: Model,
    /// `None` for the built-in figure.
    pub path: Option<PathBuf>,
}

pub(crate) struct Subject {
    /// The model that `shape` is for.
    pub lead: Actor,
    /// A lineup's other models.
    pub guests: Vec<Actor>,
    pub shape: CharacterShape,
    pub shape_path: Option<PathBuf>,
    pub warnings: Vec<Warning>,
    /// Every file that was read.
    pub inputs: Vec<PathBuf>,
}

impl Subject {
    /// The lead first.
    pub fn actors(&self) -> impl Iterator<Item = &Actor> {
        [&self.lead].into_iter().chain(&self.guests)
    }

    /// A crowd for each actor, who plays the clip in the same place.
    pub fn crowds(&self, cast: &Cast, clips: &[Option<usize>]) -> Result<Vec<Crowd>> {
        let models: Vec<_> = self.actors().map(|actor| &actor.model).zip(clips.iter().copied()).collect();
        cast.crowds(&models, &self.shape)
    }
}

impl Sources {
    /// `lineup` has more shape files, each of which may name its own model. The shape's `bake` is not acted on.
    pub fn open(&self, lineup: &[PathBuf]) -> Result<(Subject, Vec<InLine>)> {
        let shape_as_model = self.model.as_ref().filter(|path| is_shape_file(path));
        let shape_path = self.shape.as_ref().or(shape_as_model);
        let base = shape_path.map(CharacterShape::open).transpose()?.unwrap_or_default();
        let shapes = lineup.iter().map(CharacterShape::open).collect::<Result<Vec<_>>>()?;
        let (targets, places) = match &self.model {
            Some(path) if shape_as_model.is_none() => {
                (vec![Target::File(path.clone())], vec![0; shapes.len()])
            }
            _ => {
                let own = match shape_as_model.or(shape_path) {
                    Some(file) if Some(file) == shape_path => Target::of(&base, file)?,
                    Some(file) => Target::of(&CharacterShape::open(file)?, file)?,
                    None => None,
                };
                lineup_targets(own, lineup, &shapes)?
            }
        };
        let mut in_line: Vec<InLine> =
            places.into_iter().zip(shapes).map(|(model, shape)| InLine { model, shape }).collect();

        let mut warnings = Vec::new();
        let mut open = |index: usize| {
            let own: Vec<_> =
                in_line.iter_mut().filter(|one| one.model == index).map(|one| &mut one.shape).collect();
            self.open_actor(&targets[index], &base, own, &mut warnings)
        };
        let (mut lead, shape) = open(0)?;
        let mut guests = (1..targets.len()).map(|index| Ok(open(index)?.0)).collect::<Result<Vec<_>>>()?;
        for glob in &self.hide {
            let hidden: usize =
                [&mut lead].into_iter().chain(&mut guests).map(|actor| actor.model.hide(glob)).sum();
            if hidden == 0 {
                warnings.push(Warning::repaired(format!("--hide {glob:?}"), "it matches no mesh node"));
            }
        }
        let mut inputs: Vec<PathBuf> =
            self.model.iter().chain(&self.shape).chain(&self.animations).chain(lineup).cloned().collect();
        for actor in [&lead].into_iter().chain(&guests) {
            inputs.extend(actor.path.iter().chain(&actor.plain.file().side_files).cloned());
        }
        Ok((Subject { lead, guests, shape, shape_path: shape_path.cloned(), warnings, inputs }, in_line))
    }

    /// Opens one model, and lays each of its shapes over `base` and under the overrides. Returns `base` likewise.
    fn open_actor(
        &self,
        target: &Target,
        base: &CharacterShape,
        shapes: Vec<&mut CharacterShape>,
        warnings: &mut Vec<Warning>,
    ) -> Result<(Actor, CharacterShape)> {
        let mut plain = target.path().map_or_else(Model::figure, Model::open)?;
        for file in &self.animations {
            let clips = named_after(&Model::open(file)?, file)?;
            plain = plain.with_clips_from(&clips).map_err(|error| error.in_file(file))?;
        }
        let wanted = shapes
            .iter()
            .fold(self.overrides.clone().with_options_of(base), |all, shape| all.with_options_of(shape));
        let model = adapted(&plain, wanted.adaptations())?;
        let resolver = Resolver::new(&model);
        let base = resolver.respelled(base.clone());
        let over = resolver.respelled(self.overrides.clone());
        let own = overridden(base.clone(), &over);
        let mut found = [model.warnings(), &resolver.warnings(&own)].concat();
        for shape in shapes {
            *shape = overridden(on_top_of(&base, resolver.respelled(std::mem::take(shape))), &over);
            found.extend(resolver.warnings(shape));
        }
        for warning in found {
            if !warnings.contains(&warning) {
                warnings.push(warning);
            }
        }
        Ok((Actor { plain, model, path: target.path().map(Path::to_owned) }, own))
    }
}

/// The distinct models, starting with `own`, and which of them each shape is for.
///
/// A shape that names none is for `own`, or else for the one model that the others name, or else for the figure.
fn lineup_targets(
    own: Option<Target>,
    files: &[PathBuf],
    shapes: &[CharacterShape],
) -> Result<(Vec<Target>, Vec<usize>)> {
    let has_default = own.is_some();
    let mut targets: Vec<Target> = own.into_iter().collect();
    let mut places = Vec::new();
    let mut nameless = None;
    for (file, shape) in files.iter().zip(shapes) {
        let Some(target) = Target::of(shape, file)? else {
            nameless = nameless.or(Some(file));
            places.push(0);
            continue;
        };
        places.push(targets.iter().position(|known| known.is(&target)).unwrap_or_else(|| {
            targets.push(target);
            targets.len() - 1
        }));
    }
    if let (Some(file), [first, second, ..], false) = (nameless, &targets[..], has_default) {
        let problem =
            invalid!("it has no target, and the others name both {first} and {second}; give it a \"target\"");
        return Err(problem.in_file(file));
    }
    if targets.is_empty() {
        targets.push(Target::Figure);
    }
    Ok((targets, places))
}

/// A file of one clip mostly calls it "Take 001" or the like, so the file's name serves better.
fn named_after(clips: &Model, file: &Path) -> Result<Model> {
    const GENERIC: [&str; 5] = ["take", "mixamo", "clip_", "animation", "default"];
    let mut contents = clips.to_contents();
    if let [only] = &mut contents.clips[..]
        && GENERIC.iter().any(|generic| only.name.to_lowercase().starts_with(generic))
    {
        only.name = file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    }
    Model::rebuilt(contents)
}
