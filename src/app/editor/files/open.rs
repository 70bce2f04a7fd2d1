//! Opening a document, and hot reloading its files when they change.

use super::drag_and_drop::left_out;
use crate::app::documents::{OpenRequest, SceneSource};
use crate::app::editor::document::NEW_GROUP_SIZE;
use crate::app::editor::state::{Activity, Command, Editor, FileSet, LoadedScene, OpenedDocument, Outcome};
use crate::base::progress::Progress;
use crate::character::{ShapeResolver, TargetModel};
use crate::crowd::NamedLayer;
use crate::formats::is_json_file;
use crate::scene::{AssetCache, GroupDescription, SceneDescription, is_scene_file};
use crate::{Animation, CharacterShape, Gpu};
use anyhow::Result;
use std::path::{Path, PathBuf};

/// Stops a character preview from playing a clip or a layer that its models no longer have, which is no reason to refuse an edit.
fn drop_missing_clips(scene: &mut SceneDescription, assets: &mut AssetCache) -> crate::Result<()> {
    assets.adds_preview_clips = true;
    for index in (0..scene.groups.len()).filter(|_| scene.is_character_preview()).collect::<Vec<_>>() {
        let silent = GroupDescription { clips: Vec::new(), layer: None, ..scene.groups[index].clone() };
        let model = assets.character(scene, index, &silent)?.model;
        let group = &mut scene.groups[index];
        group.clips.retain(|name| model.find_clip(name).is_ok());
        group.layer.take_if(|text| NamedLayer::parse(text, &model).resolve(&model).is_err());
    }
    Ok(())
}

impl FileSet {
    /// Opens the files. A shape with no target is put on `current`, the open model.
    fn open(
        &self,
        current: Option<PathBuf>,
        gpu: Option<&Gpu>,
        progress: &Progress,
    ) -> crate::Result<OpenedDocument> {
        let load = |mut source: SceneSource| {
            source.assets.progress = progress.clone();
            OpenedDocument::new(source, gpu)
        };
        let sources = match self.main.clone() {
            Some(file) if is_scene_file(&file) => return load(SceneSource::open(&file)?),
            Some(shape) if is_json_file(&shape) && CharacterShape::open(&shape)?.target.is_none() => {
                OpenRequest { model: current, shape: Some(shape), ..OpenRequest::default() }
            }
            model => OpenRequest {
                model,
                shape: self.shape.clone(),
                previews_on_figure: true,
                ..OpenRequest::default()
            },
        };
        let with_motions = |motions: &[PathBuf]| {
            let mut sources = sources.clone();
            sources.overrides.animations = motions.iter().map(Animation::new).collect();
            load(sources.open()?.single_scene())
        };
        let mut opened = match with_motions(&self.motions) {
            Err(error) if !self.motions.is_empty() => {
                let mut opened = with_motions(&[])?;
                opened.files.notes.push(left_out(&error));
                opened
            }
            outcome => outcome?,
        };
        opened.files.notes.extend_from_slice(&self.notes);
        Ok(opened)
    }
}

impl Editor {
    pub fn open(&mut self, file_set: FileSet) {
        let name = file_set.main.as_deref().and_then(Path::file_name).map(|name| name.to_string_lossy());
        let activity = Activity::Opening(name.unwrap_or("the figure".into()).replace("builtin:", "the "));
        let (current, gpu) = (self.model_path().map(Path::to_owned), self.app.gpu.clone());
        let (before, progress) = (Box::new(self.document.clone()), self.restart_progress());
        #[cfg(feature = "cli")]
        self.app.last_opened.replace(Command::OpenFileSet(file_set.clone()));
        self.app.spawn(activity, move || {
            let opened = file_set.open(current, gpu.as_ref(), &progress)?;
            Ok(Outcome::Opened(Box::new(opened), Command::OpenFileSet(file_set), before))
        });
    }

    #[cfg(feature = "cli")]
    pub fn has_human() -> bool {
        crate::formats::makehuman::InstalledFile::Human.path().is_ok_and(|path| path.is_file())
    }

    /// Opens the realistic human, after installing it if need be.
    #[cfg(feature = "cli")]
    pub fn open_human(&mut self) {
        let open = Command::Open(Some("builtin:human".into()));
        if Self::has_human() {
            return self.run(open);
        }
        self.app.last_opened = Some(open);
        self.install_human();
    }

    /// Installs the realistic human. If opening something failed for lack of it, that is then opened.
    #[cfg(feature = "cli")]
    pub fn install_human(&mut self) {
        let (progress, retry) = (self.restart_progress(), self.app.last_opened.take());
        self.app.problem = None;
        self.app.spawn(Activity::Installing, move || {
            let stage = crate::base::progress::Stage::Installing;
            crate::install_human(None, |step| {
                progress.set(stage(step.doing), (100.0 * step.fraction) as usize, 100)
            })?;
            Ok(retry.map_or(Outcome::Done(Some("Installed the realistic human".to_owned())), Outcome::Chosen))
        });
    }

    fn restart_progress(&mut self) -> Progress {
        self.app.load_progress = Progress::default();
        self.app.load_progress.clone()
    }

    /// Opens a scene that has been read already, and shows it at this time.
    #[cfg(feature = "cli")]
    pub fn open_source(&mut self, mut source: SceneSource, clock: f32) {
        let name = source.file.as_deref().and_then(Path::file_name).map(|name| name.to_string_lossy());
        let activity = Activity::Opening(name.unwrap_or("the crowd".into()).into_owned());
        let (gpu, before, command) =
            (self.app.gpu.clone(), Box::new(self.document.clone()), Command::Open(source.file.clone()));
        source.assets.progress = self.restart_progress();
        self.app.spawn(activity, move || {
            let opened = OpenedDocument { clock, ..OpenedDocument::new(source, gpu.as_ref())? };
            Ok(Outcome::Opened(Box::new(opened), command, before))
        });
    }

    /// Replaces the document with a new scene.
    pub fn open_new_scene(&mut self) {
        let (gpu, before) = (self.app.gpu.clone(), Box::new(self.document.clone()));
        let groups = vec![GroupDescription { count: Some(NEW_GROUP_SIZE), ..GroupDescription::default() }];
        let mut source = SceneSource {
            scene: SceneDescription { groups, ..SceneDescription::default() },
            ..SceneSource::default()
        };
        source.assets.progress = self.restart_progress();
        self.app.spawn(Activity::Opening("a new scene".to_owned()), move || {
            let mut opened = OpenedDocument::new(source, gpu.as_ref())?;
            opened.files.saved = None;
            Ok(Outcome::Opened(Box::new(opened), Command::NewScene, before))
        });
    }

    /// Returns a job that loads a document, from the asset cache or, with `reads_files`, from disk again.
    pub fn load_job(
        &self,
        document: &SceneDescription,
        reads_files: bool,
    ) -> impl FnOnce() -> Result<Outcome> + Send + use<> {
        let (mut scene, uploaded, gpu) =
            (self.as_played(document), self.models.uploaded(), self.app.gpu.clone());
        let mut assets = if reads_files { AssetCache::default() } else { self.assets.clone() };
        assets.progress = self.app.load_progress.clone();
        move || {
            drop_missing_clips(&mut scene, &mut assets)?;
            Ok(Outcome::Loaded(Box::new(LoadedScene::new(scene, assets, uploaded, gpu.as_ref())?)))
        }
    }

    /// Puts the text of a shape file, whose paths start from `folder`, on the open model.
    #[cfg(any(feature = "web", test))]
    pub fn set_shape_text(&mut self, text: &str, folder: &Path) -> crate::Result<()> {
        let mut shape = CharacterShape::from_json(text)?;
        shape.set_folder(folder);
        for animation in &mut shape.animations {
            // Only a clip that was missing already may stay so.
            let is_listed =
                |own: &Animation| own.may_be_missing && own.file.file_name() == animation.file.file_name();
            animation.may_be_missing = self.group_shape().animations.iter().any(is_listed);
        }
        self.replace_shape(shape);
        Ok(())
    }

    /// Gives the first group another shape, on the model that it has.
    fn replace_shape(&mut self, shape: CharacterShape) {
        if let Some(own) = self.document.groups.first_mut().and_then(GroupDescription::shape_mut) {
            let shape = ShapeResolver::new(self.models.first()).with_model_spelling(shape);
            *own = CharacterShape { target: own.target.take(), ..shape };
        }
    }

    pub fn reload_models(&mut self) {
        let work = self.load_job(self.history.committed(), true);
        self.app.spawn(Activity::Reloading, work);
    }

    /// Reloads one file that has changed on disk, if any has.
    pub fn reload_changed(&mut self) -> Result<()> {
        match self.app.watcher.take_changed_file(self.files.path.as_deref()) {
            Some(path) if Some(&path) != self.files.path.as_ref() => self.reload_models(),
            Some(path) if self.files.is_scene => self.reload_scene(&path)?,
            Some(path) => self.reload_shape(path)?,
            None => {}
        }
        Ok(())
    }

    fn reload_scene(&mut self, path: &Path) -> Result<()> {
        let scene = SceneDescription::open(path)?.with_editable_characters();
        self.app.problem = None;
        if self.is_unsaved() {
            self.app.problem = Some("The scene changed on disk; open it to replace your edits".to_owned());
        } else if scene.is_character_preview() && scene.groups[0].clip(self.models.first()).is_err() {
            // Its clip comes with a file that is not loaded yet, so the timeline must start over too.
            self.run(Command::Open(Some(path.to_owned())));
            return Ok(());
        } else {
            self.transport.read_from(&scene, self.models.first());
            self.document = scene.clone();
        }
        self.files.saved = Some(scene);
        Ok(())
    }

    fn reload_shape(&mut self, path: PathBuf) -> Result<()> {
        let shape = CharacterShape::open(&path)?;
        let open = TargetModel::at(self.model_path_of(0));
        let names_another = shape.target != self.files.saved_target
            && TargetModel::of(&shape, &path)?.is_some_and(|target| !target.is(&open));
        self.app.problem = None;
        if names_another {
            self.run(Command::Open(Some(path)));
            return Ok(());
        }
        let edited = self.document.clone();
        let has_edits = self.files.saved_shape() != edited.groups.first().and_then(GroupDescription::shape);
        self.replace_shape(shape);
        self.note_shape_saved();
        if has_edits {
            self.document = edited;
            self.app.problem =
                Some("The shape file changed on disk; open it to replace your edits".to_owned());
        }
        Ok(())
    }

    /// Notes that the shape file now holds the first group's shape.
    pub fn note_shape_saved(&mut self) {
        let saved = self.files.saved.get_or_insert_with(|| SceneSource::of_shape(Default::default()).scene);
        if let (Some(saved), Some(group)) = (saved.groups.first_mut(), self.document.groups.first()) {
            saved.character.clone_from(&group.character);
        }
    }
}
