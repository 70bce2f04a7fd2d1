//! The asset cache: the models that a scene names, each read and prepared once however often it is used.

use super::agent_type::AgentType;
use super::description::{CharacterSource, GroupDescription, SceneDescription};
use super::reading::is_scene_file;
use crate::asset::model::ImportOptions;
use crate::base::error::require;
use crate::character::{FILES, FLEX_CLIP_NAME, TargetModel, adapted, with_flex_clip};
use crate::crowd::{NamedLayer, find_similar_clip, has_suitable_clips, with_borrowed_clips};
use crate::formats::is_json_file;
use crate::{CharacterShape, Model, Result};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A group's character, read from its files.
#[derive(Clone)]
#[cfg_attr(
    not(feature = "editor"),
    expect(dead_code, reason = "only the programs ask where a character came from")
)]
pub(crate) struct LoadedCharacter {
    /// The model's file. `None` is the built-in figure.
    pub path: Option<PathBuf>,
    /// The shape file, if the group names one.
    pub shape_path: Option<PathBuf>,
    pub shape: CharacterShape,
    /// The import options that `imported` has been through.
    pub options: ImportOptions,
    /// The model with its import options applied.
    pub imported: Model,
    /// `imported`, with the built-in clips that the group needs.
    pub model: Model,
}

impl LoadedCharacter {
    /// Every file that it was read from, or would be if none were missing.
    pub fn files(&self) -> Vec<PathBuf> {
        let named = self.path.iter().chain(&self.shape_path).cloned().chain(self.shape.files());
        named.chain(self.model.file().side_files.iter().cloned()).collect()
    }
}

/// One way to make a model from another.
#[derive(Clone, PartialEq)]
enum Derivation {
    Import(ImportOptions),
    BorrowClips,
    AddFlexClip,
}

#[derive(Clone)]
struct DerivedModel {
    source: Model,
    step: Derivation,
    result: Model,
    is_used: bool,
}

#[derive(Clone, Default)]
pub(crate) struct AssetCache {
    /// Models by their paths, where `None` is the built-in figure.
    pub files: Vec<(Option<PathBuf>, Model)>,
    /// For the first groups, models whose import options the caller has applied already.
    pub imported: Vec<Model>,
    /// Whether groups with a layout get all the built-in clips that a user might choose in the editor.
    pub adds_preview_clips: bool,
    /// Loading a scene reports here.
    pub progress: crate::base::progress::Progress,
    derived: Vec<DerivedModel>,
    agent_types: Vec<(Model, CharacterShape, Arc<AgentType>)>,
}

impl AssetCache {
    pub(super) fn model(&mut self, path: Option<&Path>) -> Result<Model> {
        if let Some((_, model)) = self.files.iter().find(|(known, _)| known.as_deref() == path) {
            return Ok(model.clone());
        }
        path.map_or(Ok(()), refuse_scene)?;
        let model = path.map_or_else(Model::figure, Model::open)?;
        self.files.push((path.map(Path::to_owned), model.clone()));
        Ok(model)
    }

    /// Forgets the derived models that nothing has asked for since the last call.
    pub(super) fn evict_unused(&mut self) {
        self.derived.retain_mut(|derived| std::mem::take(&mut derived.is_used));
        self.agent_types.retain(|(model, ..)| self.derived.iter().any(|derived| derived.result.is(model)));
    }

    fn derive(&mut self, source: &Model, step: Derivation) -> Result<Model> {
        if let Some(known) =
            self.derived.iter_mut().find(|known| known.source.is(source) && known.step == step)
        {
            known.is_used = true;
            return Ok(known.result.clone());
        }
        let result = match &step {
            Derivation::Import(options) => adapted(source, options, FILES)?,
            Derivation::BorrowClips => with_borrowed_clips(source),
            Derivation::AddFlexClip => with_flex_clip(source)?,
        };
        self.derived.push(DerivedModel {
            source: source.clone(),
            step,
            result: result.clone(),
            is_used: true,
        });
        Ok(result)
    }

    /// The character of a group that has this index in the scene.
    ///
    /// A humanoid borrows the figure's clips if it has none that a crowd could play, or lacks one that is named.
    pub fn character(
        &mut self,
        scene: &SceneDescription,
        index: usize,
        group: &GroupDescription,
    ) -> Result<LoadedCharacter> {
        let (mut shape, shape_path, target) = read_character(scene, group)?;
        shape.animations.extend(group.animations.iter().cloned());
        group.apply_population(&mut shape);
        let path = target.as_ref().and_then(TargetModel::path).map(Path::to_owned);
        let mut options = shape.import_options();
        // An agent's speed is measured from its clips' root motion.
        options.in_place &= group.layout.is_some();
        let imported = match self.imported.get(index) {
            Some(model) => model.clone(),
            None => {
                let original = self.model(path.as_deref())?;
                self.derive(&original, Derivation::Import(options.clone()))?
            }
        };
        let layer = group.layer.as_ref().map(|text| NamedLayer::parse(text, &imported).clip);
        let mut named = group.all_clips().chain(&layer);
        let is_previewed = self.adds_preview_clips && group.layout.is_some();
        let flexes =
            named.clone().any(|name| name == FLEX_CLIP_NAME) || (is_previewed && imported.has_joints());
        let borrows = named
            .any(|name| name != FLEX_CLIP_NAME && find_similar_clip(&imported, name).is_none())
            || ((is_previewed || group.layout.is_none()) && !has_suitable_clips(&imported));
        let mut model = imported.clone();
        for (step, is_needed) in [(Derivation::BorrowClips, borrows), (Derivation::AddFlexClip, flexes)] {
            if is_needed {
                model = self.derive(&model, step)?;
            }
        }
        Ok(LoadedCharacter { path, shape_path, shape, options, imported, model })
    }

    /// A character's size and speeds as an agent. A humanoid with no gait for its group's path or goal borrows the figure's.
    pub(super) fn agent_type(
        &mut self,
        character: &LoadedCharacter,
        group: &GroupDescription,
    ) -> Result<Arc<AgentType>> {
        let own = self.cached_agent_type(&character.model, &character.shape)?;
        let has_gait = (0..own.speeds.len()).any(|clip| own.walks_with(clip));
        if has_gait || !group.has_goal() && (group.path.is_none() || !group.clips.is_empty()) {
            return Ok(own);
        }
        let model = self.derive(&character.model, Derivation::BorrowClips)?;
        self.cached_agent_type(&model, &character.shape)
    }

    fn cached_agent_type(&mut self, model: &Model, shape: &CharacterShape) -> Result<Arc<AgentType>> {
        if let Some((.., known)) =
            self.agent_types.iter().find(|known| known.0.is(model) && known.1 == *shape)
        {
            return Ok(Arc::clone(known));
        }
        // Groups that differ only in their variety share one model, and so one copy of it on the device.
        let is_alike = |known: &CharacterShape| {
            *known == CharacterShape { variety: known.variety.clone(), ..shape.clone() }
        };
        let agent_type =
            Arc::new(match self.agent_types.iter().find(|known| known.0.is(model) && is_alike(&known.1)) {
                Some((.., alike)) => alike.with_variety(&shape.variety),
                None => AgentType::new(model, shape)?,
            });
        self.agent_types.push((model.clone(), shape.clone(), Arc::clone(&agent_type)));
        Ok(agent_type)
    }
}

/// A group's shape, the file that it is in, and the model that it is for.
fn read_character(
    scene: &SceneDescription,
    group: &GroupDescription,
) -> Result<(CharacterShape, Option<PathBuf>, Option<TargetModel>)> {
    let path = match &group.character {
        None => return Ok((CharacterShape::default(), None, None)),
        Some(CharacterSource::Shape(shape)) => {
            return Ok(((**shape).clone(), None, TargetModel::of(shape, &scene.folder.join("character"))?));
        }
        Some(CharacterSource::File(file)) => scene.path_of(file),
    };
    refuse_scene(&path)?;
    if !is_json_file(&path) {
        return Ok((CharacterShape::default(), None, Some(TargetModel::File(path))));
    }
    let shape = CharacterShape::open(&path)?;
    let target = TargetModel::of(&shape, &path)?;
    Ok((shape, Some(path), target))
}

fn refuse_scene(path: &Path) -> Result<()> {
    require!(
        !is_scene_file(path),
        "{} is a scene, and a scene cannot name itself or another",
        path.display()
    );
    Ok(())
}
