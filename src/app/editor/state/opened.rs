//! A newly opened document, and the record of its file that shows whether there are unsaved changes.

use super::loaded_scene::LoadedScene;
use super::presets::presets;
use crate::app::documents::SceneSource;
use crate::formats::BuiltIn;
use crate::scene::{GroupDescription, SceneDescription};
use crate::{CharacterShape, Gpu, Result, Warning};
use std::path::PathBuf;

pub(crate) struct OpenedDocument {
    pub files: DocumentFile,
    pub document: SceneDescription,
    pub loaded: LoadedScene,
    /// The time that it is first shown at.
    pub clock: f32,
}

/// The document's file, as it is on disk.
pub(crate) struct DocumentFile {
    /// The shape file or the scene file, if there is one.
    pub path: Option<PathBuf>,
    /// Whether the document was read from a scene file, or last saved to one.
    pub is_scene: bool,
    /// The document as it was read or saved. It is `None` if no file holds it.
    pub saved: Option<SceneDescription>,
    /// The `target` that the shape file had when it was read.
    pub saved_target: Option<PathBuf>,
    pub presets: Vec<(String, CharacterShape)>,
    /// Warnings about the files that came with this one and were left out.
    pub notes: Vec<Warning>,
}

impl DocumentFile {
    /// Whether saving writes a scene file. Only a character alone, that came from no scene file, is saved as a shape.
    pub fn saves_scene(&self, document: &SceneDescription) -> bool {
        self.is_scene || !document.is_single() || document.shuffle != Default::default()
    }

    pub fn saved_shape(&self) -> Option<&CharacterShape> {
        self.saved.as_ref()?.groups.first().and_then(GroupDescription::shape)
    }

    pub fn differ_from(&self, document: &SceneDescription) -> bool {
        if self.saves_scene(document) {
            self.saved.as_ref() != Some(document)
        } else {
            self.saved_shape() != document.groups[0].shape()
        }
    }
}

impl OpenedDocument {
    pub fn new(mut source: SceneSource, gpu: Option<&Gpu>) -> Result<Self> {
        let document = source.scene.clone().with_editable_characters();
        // A scene file's own faults must be reported, and not be taken for edits that the editor holds back.
        let shown = if source.is_scene_file { document.clone() } else { document.without_absent_people() };
        let loaded = LoadedScene::new(shown, std::mem::take(&mut source.assets), Vec::new(), gpu)
            .map_err(|error| source.with_file_context(error))?;
        let path = source.file.filter(|file| BuiltIn::named(file).is_ok_and(|found| found.is_none()));
        let shape_path = path.as_ref().filter(|_| !source.is_scene_file);
        let files = DocumentFile {
            saved_target: shape_path.and_then(|path| CharacterShape::open(path).ok()?.target),
            path,
            is_scene: source.is_scene_file,
            saved: Some(document.clone()),
            presets: presets(&loaded.shot),
            notes: Vec::new(),
        };
        Ok(Self { files, document, loaded, clock: 0.0 })
    }
}
