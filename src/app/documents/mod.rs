//! Opening models with their shapes, and saving shapes, scenes and baked files, for the commands and the editor.

mod baking;
mod framing;
mod overrides;
mod saving;
mod scene_source;
mod target;
mod varied_shapes;

use crate::app::files::is_animation_file;
use crate::base::error::invalid;
use crate::character::{FILES, LookResolver, ShapeResolver, TargetModel, adapted};
use crate::crowd::has_suitable_clips;
use crate::formats::is_json_file;
use crate::{Animation, Build, CharacterShape, Measure, Model, Result, Warning};
pub(crate) use baking::{BakedFiles, CharacterOptions, export_scene, license_notices, lod_path};
pub(crate) use framing::{framing_points, rest_framing_points, swept_points};
pub(crate) use overrides::ForcedOptions;
use overrides::{on_top_of, overridden};
pub(crate) use saving::{check_storable, scene_text, shape_text};
pub(crate) use scene_source::SceneSource;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
pub(crate) use varied_shapes::varied_shapes;

/// The files to open, and the flags that override what they say.
#[derive(Clone, Debug, Default)]
pub(crate) struct OpenRequest {
    /// A model, or a shape file that names one. Without either, the built-in figure.
    pub model: Option<PathBuf>,
    pub shape: Option<PathBuf>,
    /// More shape files, to stand in a row. Each may name its own model.
    pub lineup: Vec<PathBuf>,
    /// A file of corrections to the humanoid map.
    pub bone_map: Option<PathBuf>,
    /// Whether a file with only animation plays on the built-in figure.
    pub previews_on_figure: bool,
    /// The values that replace those of the shape files.
    pub overrides: CharacterShape,
    pub forced_options: ForcedOptions,
    /// Whether no slider will move after opening, so that import can skip the work for sliders.
    pub has_fixed_sliders: bool,
    /// The build is applied after the overrides, and the measures are fitted last.
    pub build: Vec<(Build, f32)>,
    pub measures: Vec<(Measure, f32)>,
}

pub(crate) struct OpenedModel {
    /// The model as it was read, before import options were applied and parts were hidden.
    pub original: Model,
    pub model: Model,
    /// `None` for the built-in figure.
    pub path: Option<PathBuf>,
    /// Whether it is the figure, previewing a file with only animation. That file is the first of its animations.
    pub is_preview_figure: bool,
}

/// The models and shapes that were opened for one character or for a lineup.
pub(crate) struct OpenedCharacters {
    /// The model that `shape` is for.
    pub primary: OpenedModel,
    /// A lineup's other models.
    pub other_models: Vec<OpenedModel>,
    pub shape: CharacterShape,
    pub shape_path: Option<PathBuf>,
    /// A lineup's shapes, each with the index of its model in `models`.
    pub lineup: Vec<(usize, CharacterShape)>,
    pub warnings: Vec<Warning>,
    /// Every file that was read.
    pub inputs: Vec<PathBuf>,
}

impl OpenedCharacters {
    /// Every model, starting with the primary one.
    pub fn models(&self) -> impl Iterator<Item = &OpenedModel> {
        [&self.primary].into_iter().chain(&self.other_models)
    }

    /// Adds the figure's clips to the shape of a humanoid that has none for a crowd.
    ///
    /// Unlike a crowd's borrowed clips, these keep their morph tracks and are named in a saved shape file.
    pub fn add_figure_animations(&mut self) -> Result<()> {
        let model = &self.primary.model;
        if model.has_mesh() && model.body().is_ok() && !has_suitable_clips(model) {
            self.shape.animations.push(Animation::new(TargetModel::Figure.to_string()));
            self.primary.model = adapted(model, &self.shape.import_options(), FILES)?;
            self.warnings.extend_from_slice(self.primary.model.warnings());
        }
        Ok(())
    }
}

impl OpenRequest {
    /// Reads the files and applies the overrides. The shape's `bake` option is left to the caller.
    pub fn open(&self) -> Result<OpenedCharacters> {
        let lineup = &self.lineup;
        let mut overrides = self.overrides.clone();
        if let Some(file) = &self.bone_map {
            overrides.humanoid = crate::formats::read_json(file)?;
            overrides.check_bone_map().map_err(|error| error.in_file(file))?;
        }
        let shape_as_model = self.model.as_ref().filter(|path| is_json_file(path));
        let shape_path = self.shape.as_ref().or(shape_as_model);
        let open_shape = |file: &PathBuf| Ok(self.forced_options.applied_to(CharacterShape::open(file)?));
        let base = shape_path.map(open_shape).transpose()?.unwrap_or_default();
        let shapes = lineup.iter().map(open_shape).collect::<Result<Vec<_>>>()?;
        let (targets, model_indices) = match &self.model {
            Some(path) if shape_as_model.is_none() => {
                (vec![TargetModel::File(path.clone())], vec![0; shapes.len()])
            }
            _ => {
                let own = match shape_as_model.or(shape_path) {
                    Some(file) if Some(file) == shape_path => TargetModel::of(&base, file)?,
                    Some(file) => TargetModel::of(&CharacterShape::open(file)?, file)?,
                    None => None,
                };
                lineup_targets(own, lineup, &shapes)?
            }
        };
        let mut lineup_shapes: Vec<_> = model_indices.into_iter().zip(shapes).collect();

        let mut warnings = Vec::new();
        let mut open = |index: usize| {
            let own: Vec<_> =
                lineup_shapes.iter_mut().filter(|one| one.0 == index).map(|one| &mut one.1).collect();
            self.open_model(&targets[index], &base, &overrides, own, &mut warnings)
        };
        let (primary, shape) = open(0)?;
        let other_models = (1..targets.len()).map(|index| Ok(open(index)?.0)).collect::<Result<Vec<_>>>()?;
        let mut inputs: Vec<PathBuf> =
            self.model.iter().chain(&self.shape).chain(&self.bone_map).chain(lineup).cloned().collect();
        for one in [&primary].into_iter().chain(&other_models) {
            inputs.extend(one.path.iter().chain(&one.model.file().side_files).cloned());
        }
        let (shape_path, lineup) = (shape_path.cloned(), lineup_shapes);
        Ok(OpenedCharacters { primary, other_models, shape, shape_path, lineup, warnings, inputs })
    }

    /// Opens one model, and merges each of its shapes with `base` and the overrides. Also returns `base` overridden.
    fn open_model(
        &self,
        target: &TargetModel,
        base: &CharacterShape,
        overrides: &CharacterShape,
        mut shapes: Vec<&mut CharacterShape>,
        warnings: &mut Vec<Warning>,
    ) -> Result<(OpenedModel, CharacterShape)> {
        let mut original = target.path().map_or_else(Model::figure, Model::open)?;
        let mut path = target.path();
        let mut base = base.clone();
        // A non-humanoid's clips stay on its own skeleton. BVH and VRMA files are always retargeted to the figure.
        let is_preview_figure = self.previews_on_figure
            && is_animation_only(&original)
            && (original.body().is_ok()
                || !overrides.humanoid.is_empty()
                || path.is_some_and(is_animation_file));
        if is_preview_figure {
            base.animations.splice(..0, path.take().map(Animation::new));
            original = Model::figure()?;
        }
        let wanted = shapes
            .iter()
            .fold(base.clone().with_options_of(overrides), |all, shape| all.with_options_of(shape));
        let sets_sliders = !self.measures.is_empty()
            || [&base, overrides]
                .into_iter()
                .chain(shapes.iter().map(|shape| &**shape))
                .any(|one| !one.sliders.is_empty());
        let mut wanted = wanted.import_options();
        if self.has_fixed_sliders && !sets_sliders {
            wanted = wanted.without_sliders();
        }
        let mut model = adapted(&original, &wanted, FILES)?;
        let resolver = ShapeResolver::new(&model);
        let base = resolver.with_model_spelling(base);
        let over = resolver.with_model_spelling(overrides.clone());
        let mut own = overridden(base.clone(), &over);
        for shape in &mut shapes {
            **shape =
                overridden(on_top_of(&base, resolver.with_model_spelling(std::mem::take(*shape))), &over);
        }
        let look_resolver = LookResolver::new(&model);
        let mut found = Vec::new();
        let mut always_hidden = always_hidden_nodes(&look_resolver, &own);
        let is_lineup = !shapes.is_empty();
        for (index, shape) in [&mut own].into_iter().chain(shapes).enumerate() {
            found.extend(resolver.warnings(shape).into_iter().chain(look_resolver.warnings(shape)));
            let hidden = always_hidden_nodes(&look_resolver, shape);
            always_hidden.retain(|node| hidden.contains(node));
            if index > 0 || !is_lineup {
                found.extend(self.fit_build_and_measures(&model, shape)?);
                wanted.synthesize |= shape.synthesize;
            }
        }
        if wanted.synthesize != model.file().import_options.synthesize {
            model = adapted(&original, &wanted, FILES)?;
        }
        found.splice(..0, model.warnings().iter().cloned());
        if !always_hidden.is_empty() {
            model.hide_where(|node, _| always_hidden.contains(&node));
        }
        for warning in found {
            if !warnings.contains(&warning) {
                warnings.push(warning);
            }
        }
        Ok((OpenedModel { original, model, path: path.map(Path::to_owned), is_preview_figure }, own))
    }

    /// Applies the build to a shape and fits the measures. Returns warnings for those that are out of reach.
    fn fit_build_and_measures(&self, model: &Model, shape: &mut CharacterShape) -> Result<Vec<Warning>> {
        for &(build, factor) in &self.build {
            *shape = model.with_build(shape, build, factor)?;
        }
        let mut warnings = Vec::new();
        if !self.measures.is_empty() {
            (*shape, warnings) = model.with_measures(shape, &self.measures)?;
        }
        crate::character::check_variety(model, shape)?;
        Ok(warnings)
    }
}

/// The nodes that stay hidden in every variation of this shape. The model is measured without them.
fn always_hidden_nodes(look_resolver: &LookResolver, shape: &CharacterShape) -> BTreeSet<usize> {
    let outfit = look_resolver.outfit(shape);
    let chosen_from: Vec<usize> =
        shape.variety.choose.iter().flat_map(|set| look_resolver.nodes_of(set)).collect();
    let hidden = shape.hide.iter().flat_map(|pattern| look_resolver.matches(pattern).parts.clone());
    hidden.filter(|node| !outfit.shows[*node] && !chosen_from.contains(node)).collect()
}

/// The distinct models, starting with `own`, and which of them each shape is for.
///
/// A shape that names none is for `own`, or else for the one model that the others name, or else for the figure.
fn lineup_targets(
    own: Option<TargetModel>,
    files: &[PathBuf],
    shapes: &[CharacterShape],
) -> Result<(Vec<TargetModel>, Vec<usize>)> {
    let has_default = own.is_some();
    let mut targets: Vec<TargetModel> = own.into_iter().collect();
    let mut model_indices = Vec::new();
    let mut nameless = None;
    for (file, shape) in files.iter().zip(shapes) {
        let Some(target) = TargetModel::of(shape, file)? else {
            nameless = nameless.or(Some(file));
            model_indices.push(0);
            continue;
        };
        model_indices.push(targets.iter().position(|known| known.is(&target)).unwrap_or_else(|| {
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
        targets.push(TargetModel::Figure);
    }
    Ok((targets, model_indices))
}

/// Whether it has clips to give and nothing to draw.
pub(crate) fn is_animation_only(model: &Model) -> bool {
    !model.has_mesh() && !model.clips().is_empty()
}
