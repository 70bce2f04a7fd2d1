//! A scene before its people are placed: its description, with the assets that have been read for it.
//!
//! Everything that is shown takes this form. One character, `--crowd`, `--lineup` and `--instances` are scenes whose groups have a layout.

use super::{OpenedCharacters, OpenedModel};
use crate::formats::BuiltIn;
use crate::scene::{AssetCache, CharacterSource, GroupDescription, Layout, SceneDescription};
use crate::{CharacterShape, Result};
use std::path::{Path, PathBuf};

#[derive(Default)]
pub(crate) struct SceneSource {
    pub scene: SceneDescription,
    pub assets: AssetCache,
    /// The scene file or the shape file that it was read from.
    pub file: Option<PathBuf>,
    pub is_scene_file: bool,
}

impl SceneSource {
    pub fn open(file: &Path) -> Result<Self> {
        Ok(Self {
            scene: SceneDescription::open(file)?,
            file: Some(file.to_owned()),
            is_scene_file: true,
            ..Self::default()
        })
    }

    /// A scene of one character. Its shape's `target` is a path from the working folder.
    pub fn of_shape(shape: CharacterShape) -> Self {
        let character = Some(CharacterSource::Shape(Box::new(shape)));
        let group =
            GroupDescription { character, layout: Some(Layout::Single), ..GroupDescription::default() };
        Self {
            scene: SceneDescription { groups: vec![group], ..SceneDescription::default() },
            ..Self::default()
        }
    }

    /// Names the scene file in an error that came from loading it.
    pub fn with_file_context(&self, error: crate::Error) -> crate::Error {
        match &self.file {
            Some(file) if self.is_scene_file => error.in_file(file),
            _ => error,
        }
    }
}

impl OpenedCharacters {
    /// The model and the shape of each character: those of the lineup, or else the primary ones.
    pub fn characters(&self) -> Vec<(&OpenedModel, &CharacterShape)> {
        let models: Vec<&OpenedModel> = self.models().collect();
        let lineup = self.lineup.iter().map(|(model, shape)| (models[*model], shape));
        if self.lineup.is_empty() { vec![(&self.primary, &self.shape)] } else { lineup.collect() }
    }

    /// The scene that has a group like `template` for each of its characters.
    pub fn scene(&self, template: &GroupDescription) -> SceneSource {
        let mut source = SceneSource {
            file: self.shape_path.clone().filter(|_| self.lineup.is_empty()),
            ..SceneSource::default()
        };
        for (opened, shape) in self.characters() {
            // A bare `builtin:` name is a valid target only for the figure and the human.
            let is_built_in = |path: &Path| BuiltIn::named(path).is_ok_and(|found| found.is_some());
            let target = opened
                .path
                .as_ref()
                .map(|path| Path::new(if is_built_in(path) { "." } else { "" }).join(path));
            source.assets.files.push((target.clone(), opened.original.clone()));
            let character = CharacterSource::Shape(Box::new(CharacterShape { target, ..shape.clone() }));
            source.scene.groups.push(GroupDescription { character: Some(character), ..template.clone() });
        }
        source
    }

    /// The scene that has only its one character.
    pub fn single_scene(&self) -> SceneSource {
        self.scene(&GroupDescription { layout: Some(Layout::Single), ..GroupDescription::default() })
    }
}
