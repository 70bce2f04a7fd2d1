//! Saving the document: a character alone as a shape file, and anything more as a scene file.

use crate::app::documents::{scene_text, shape_text};
use crate::app::editor::state::{Editor, presets};
use crate::app::files::{is_same_file, write_bytes};
use anyhow::{Context, Result, anyhow};
use std::path::{Path, PathBuf};

impl Editor {
    /// The document's file, if it is of this kind. A scene is never saved over a shape file, nor the other way round.
    pub fn own_file(&self, is_scene: bool) -> Option<&Path> {
        self.files.path.as_deref().filter(|_| self.files.is_scene == is_scene)
    }

    /// The text of the committed document, for a file at this path.
    pub fn text_for(&self, path: &Path) -> crate::Result<String> {
        let document = self.history.committed();
        if self.files.saves_scene(document) {
            scene_text(&self.as_played(document), path, self.own_file(true))
        } else {
            self.shape_text_for(path)
        }
    }

    /// The text of the first group's committed shape, for a file at this path.
    pub fn shape_text_for(&self, path: &Path) -> crate::Result<String> {
        let shape = self.history.committed().groups.first().and_then(|group| group.shape());
        shape_text(shape.unwrap_or(self.group_shape()), self.model_path(), path, self.own_file(false))
    }

    pub fn save(&mut self, path: PathBuf) -> Result<()> {
        let text = self.text_for(&path).with_context(|| format!("cannot write {}", path.display()))?;
        write_bytes(&path, text)?;
        let has_absent = self.document.absent_people().next().is_some();
        let left_out = if has_absent { ", without the people beyond the count" } else { "" };
        self.app.notice = Some(format!("Saved {}{left_out}", path.display()));
        (self.files.is_scene, self.files.path) = (self.saves_scene(), Some(path));
        self.files.saved = Some(self.document.clone());
        self.files.presets = presets(&self.shot);
        self.watch_files();
        if let Some(command) = self.app.after_saving.take() {
            self.run_unprompted(command);
        }
        Ok(())
    }

    /// Writes the picked person's shape, or else their group's. The document keeps the file that it has.
    pub fn save_shape(&mut self, path: PathBuf) -> Result<()> {
        let text =
            shape_text(self.shape(), self.model_path_of(self.models.edited), &path, self.own_file(false));
        write_bytes(&path, text.with_context(|| format!("cannot write {}", path.display()))?)?;
        self.app.notice = Some(format!("Saved {}", path.display()));
        if self.picked.is_none() && self.own_file(false).is_some_and(|own| is_same_file(own, &path)) {
            self.note_shape_saved();
            self.watch_files();
        }
        Ok(())
    }

    /// Saves unsaved work after a fatal error, and adds its path to the message.
    pub fn rescued(&self, error: anyhow::Error) -> anyhow::Error {
        if !self.is_unsaved() {
            return error;
        }
        let (path, kind) = (self.app.rescue_path(), if self.saves_scene() { "scene" } else { "shape" });
        match self.text_for(&path).map_err(anyhow::Error::from).and_then(|text| write_bytes(&path, text)) {
            Ok(()) => anyhow!("{error:#}\nThe unsaved {kind} is in {}", path.display()),
            Err(failure) => anyhow!("{error:#}\nThe unsaved {kind} could not be kept: {failure:#}"),
        }
    }
}
