//! What the menus do: opening, saving, baking, and following up when that work ends.

use super::editor::Editor;
use super::jobs::{Activity, Outcome};
use super::opened::Opened;
use super::presets::presets;
use super::requests::{Command, Purpose, Question};
use super::stage::Stages;
use crate::files::{check_output, is_shape_file, write_bytes, write_file};
use crate::formats::Target;
use crate::platform::{self, Choice, Dialog, folder_of};
use crate::shape::Resolver;
use crate::shot::{Ambience, Description, is_scene_file};
use crate::subject::{Cast, Sources, scene_text, shape_text};
use crate::{BakeOptions, CharacterShape, Warning};
use anyhow::{Context, Result, anyhow};
use std::path::{Path, PathBuf};

const OPENABLE: [&str; 9] = ["glb", "gltf", "vrm", "fbx", "obj", "json", "jsonc", "bvh", "vrma"];

impl Editor {
    pub fn run(&mut self, command: Command) {
        self.desk.problem = None;
        self.desk.notice = None;
        let replaces_work = matches!(command, Command::Open(_) | Command::Quit)
            || (command == Command::NewScene && self.staged.is_some());
        if replaces_work && self.has_work_to_lose() {
            self.desk.question = Some(Question::Unsaved(command));
        } else {
            self.run_regardless(command);
        }
    }

    /// Even if unsaved changes are lost.
    pub fn run_regardless(&mut self, command: Command) {
        match command {
            Command::Open(path) => self.open(path),
            Command::NewScene => self.start_scene(),
            Command::Drop(path) | Command::Wear(path, _) if self.staged.is_some() => self.sort_dropped(path),
            Command::AddMotion(path) if self.staged.is_some() => self.add_clips(path),
            Command::ChooseWhatStaysLive | Command::Ask(Purpose::Export)
                if self.staged.is_some() && self.picked.is_none() =>
            {
                self.desk.problem =
                    Some("Click someone first: a scene is baked one person at a time".to_owned());
            }
            Command::Ask(purpose) => self.ask(purpose),
            Command::Drop(path) => self.take_dropped(path),
            Command::AddMotion(path) => self.add_motion(path, |_| true),
            Command::Wear(path, joint) => self.wear(path, joint),
            Command::Save => match self.files.shape_path.clone() {
                Some(path) => self.answer(Purpose::Save, path),
                None => self.ask(Purpose::Save),
            },
            Command::ChooseWhatStaysLive => self.desk.question = Some(Question::Keep(Default::default(), 1)),
            Command::Undo => self.history.undo(&mut self.document),
            Command::Redo => self.history.redo(&mut self.document),
            Command::Quit => self.desk.wants_to_quit = true,
        }
    }

    fn ask(&mut self, purpose: Purpose) {
        let (title, extension) = purpose.describe();
        let near =
            self.files.shape_path.as_deref().or(self.files.model_path()).unwrap_or(Path::new("figure"));
        let folder = platform::absolute(folder_of(near)).unwrap_or_default();
        let near =
            if self.staged.is_some() && self.files.shape_path.is_none() { Path::new("scene") } else { near };
        let mark = if extension == "glb" { "-shaped" } else { "" };
        let name = if extension.is_empty() {
            String::new()
        } else {
            format!("{}{mark}.{extension}", near.file_stem().unwrap_or_default().to_string_lossy())
        };
        let suggestion = folder.join(&name).to_string_lossy().into_owned();
        if !self.desk.has_native_dialogs {
            self.desk.question = Some(Question::Path(purpose, suggestion));
            return;
        }
        let (kind, endings) = match purpose {
            Purpose::Environment => ("Radiance pictures", vec!["hdr"]),
            Purpose::Video => ("Video", vec!["mp4", "webm", "gif"]),
            _ if extension.is_empty() => ("Models, shapes and motion", OPENABLE.to_vec()),
            _ => (extension, vec![extension]),
        };
        let name = (!extension.is_empty()).then_some(name);
        let answer = platform::ask(Dialog { title, folder, name, kind, endings });
        self.desk.spawn_waiting(Activity::Asking, async move {
            Ok(match answer.await {
                Choice::File(path) => Outcome::Chosen(purpose, path),
                Choice::NoDialog => Outcome::NoDialog(purpose, suggestion),
                Choice::Cancelled => Outcome::Done(None),
            })
        });
    }

    /// Carries out what a path was asked for.
    pub fn answer(&mut self, purpose: Purpose, mut path: PathBuf) {
        if path.extension().is_none() && !path.exists() && !purpose.describe().1.is_empty() {
            path.set_extension(purpose.describe().1);
            // The dialog has asked about replacing only the name that was typed.
            if path.exists() {
                self.desk.question = Some(Question::Path(purpose, path.to_string_lossy().into_owned()));
                return;
            }
        }
        let inputs: Vec<PathBuf> = self.files.of_models().cloned().collect();
        let outcome = match purpose {
            Purpose::Open => return self.run(Command::Open(Some(path))),
            Purpose::AddMotion => return self.run(Command::AddMotion(path)),
            Purpose::Wear(joint) => return self.run(Command::Wear(path, joint)),
            Purpose::AddGroup => return self.add_group(Some(path)),
            Purpose::AddPiece => return self.add_piece(path),
            Purpose::Environment => self.light_with(Ambience::File(path)),
            Purpose::Video => self.render_video(path),
            _ if let Err(error) = check_output(&path, purpose.describe().1, &inputs) => Err(error),
            Purpose::Save => self.save(path),
            Purpose::Screenshot => self.screenshot(path),
            Purpose::Bake(options) => return self.bake(options, path),
            Purpose::Export => return self.bake(BakeOptions { keep: vec!["*".to_owned()], levels: 1 }, path),
        };
        self.conclude(outcome.map(|()| None));
    }

    fn conclude(&mut self, outcome: Result<Option<String>>) {
        self.desk.after_saving = None;
        match outcome {
            Ok(notice) => self.desk.notice = notice.or(self.desk.notice.take()),
            Err(error) => self.desk.problem = Some(format!("{error:#}")),
        }
    }

    fn open(&mut self, path: Option<PathBuf>) {
        let name = path.as_deref().and_then(Path::file_name).map(|name| name.to_string_lossy().into_owned());
        let activity = Activity::Opening(name.unwrap_or_else(|| "the figure".to_owned()));
        let current = self.files.sources().swap_remove(0);
        let gpu = self.desk.gpu.clone();
        let asked = path.clone();
        let before = Box::new(self.document.clone());
        self.desk.spawn(activity, move || {
            if let Some(file) = path.as_ref().filter(|path| is_scene_file(path)) {
                let opened = Opened::of_scene(Description::open(file)?, path.clone(), gpu.as_ref())?;
                return Ok(Outcome::Opened(Box::new(opened), asked, before));
            }
            let sources = match path {
                // A shape that names no model is for the one that is open.
                Some(shape) if is_shape_file(&shape) && CharacterShape::open(&shape)?.target.is_none() => {
                    Sources { shape: Some(shape), ..current }
                }
                model => Sources { model, lends_figure: true, ..Sources::default() },
            };
            let opened = Opened::new(sources.open(&[])?.0, Cast::One, Default::default(), gpu.as_ref())?;
            Ok(Outcome::Opened(Box::new(opened), asked, before))
        });
    }

    fn start_scene(&mut self) {
        let (scene, gpu, before) =
            (self.scene_of_character(), self.desk.gpu.clone(), Box::new(self.document.clone()));
        self.desk.spawn(Activity::Opening("a new scene".to_owned()), move || {
            let mut opened = Opened::of_scene(scene, None, gpu.as_ref())?;
            opened.files.saved_scene = None;
            Ok(Outcome::Opened(Box::new(opened), None, before))
        });
    }

    pub fn light_with(&mut self, ambience: Ambience) -> Result<()> {
        let Some(scene) = self.document.cast.scene_mut() else {
            self.environment = ambience.apply(&mut self.scene)?;
            return Ok(());
        };
        scene.light.environment = Some(ambience.name()?);
        Ok(())
    }

    pub fn text_for(&self, path: &Path) -> crate::Result<String> {
        if let Some(scene) = self.document.cast.scene() {
            return scene_text(scene, path, self.files.shape_path.as_deref());
        }
        shape_text(&self.document.shape, self.files.model_path(), path, self.files.shape_path.as_deref())
    }

    fn save(&mut self, path: PathBuf) -> Result<()> {
        let text = self.text_for(&path).with_context(|| format!("cannot write {}", path.display()))?;
        write_bytes(&path, text)?;
        let left_out =
            if self.document.people.is_empty() { "" } else { ", without the characters edited alone" };
        self.desk.notice = Some(format!("Saved {}{left_out}", path.display()));
        self.files.shape_path = Some(path);
        self.files.saved_shape = self.document.shape.clone();
        self.files.saved_scene = self.document.cast.scene().cloned();
        if self.staged.is_none() {
            self.files.presets = presets(self.files.model_path());
        }
        self.desk.watch(&self.files);
        if let Some(command) = self.desk.after_saving.take() {
            self.run_regardless(command);
        }
        Ok(())
    }

    /// For an error that ends the program: saves what would be lost, and says where.
    pub fn rescued(&self, error: anyhow::Error) -> anyhow::Error {
        if !self.is_unsaved() {
            return error;
        }
        let path = self.desk.rescue_path();
        let text = self.text_for(&path);
        match text.map_err(anyhow::Error::from).and_then(|text| write_bytes(&path, text)) {
            Ok(()) => anyhow!("{error:#}\nThe unsaved shape is in {}", path.display()),
            Err(failure) => anyhow!("{error:#}\nThe unsaved shape could not be kept: {failure:#}"),
        }
    }

    fn screenshot(&mut self, path: PathBuf) -> Result<()> {
        let size = self.picture_size;
        let picture = self
            .with_studio(|studio, crowds, scene| studio.coming_picture(crowds, scene, size))
            .context("there is no picture yet")??;
        self.desk.spawn_waiting(Activity::Saving, async move {
            let picture = picture.await?;
            write_file(&path, |out| Ok(picture.write_png(out)?))?;
            Ok(Outcome::Done(Some(format!("Saved {}", path.display()))))
        });
        Ok(())
    }

    /// The work of baking the edited character, to be done anywhere.
    pub fn baking(
        &self,
        options: BakeOptions,
    ) -> impl FnOnce() -> crate::Result<(Vec<u8>, Vec<Warning>)> + use<> {
        let index = self.stages.edited;
        let plain = self.files.plain[index].clone();
        let alterations = self.alterations();
        let shape = self.whole_shape();
        move || alterations.model(&plain, index)?.bake_with(&shape, &options)?.to_glb()
    }

    fn bake(&mut self, options: BakeOptions, path: PathBuf) {
        let baking = self.baking(options);
        self.desk.spawn(Activity::Baking, move || {
            let (bytes, warnings) = baking()?;
            write_bytes(&path, bytes)?;
            let notes: String = warnings.iter().map(|warning| format!("; {warning}")).collect();
            Ok(Outcome::Done(Some(format!("Wrote {}{notes}", path.display()))))
        });
    }

    /// Takes in finished work, and starts whatever the document or the disk now calls for.
    pub fn poll(&mut self) {
        match self.desk.jobs.take_outcome() {
            None => {}
            Some(Ok(Outcome::Opened(_, path, before)))
                if *before != self.document && self.has_work_to_lose() =>
            {
                self.desk.question = Some(Question::Unsaved(Command::Open(path)))
            }
            Some(Ok(Outcome::Opened(opened, ..))) => self.replace(*opened),
            Some(Ok(Outcome::Restaged(stages, plain))) => {
                self.restage(*stages);
                if let Some(plain) = plain {
                    self.files.plain = plain;
                    self.desk.problem = None;
                }
            }
            Some(Ok(Outcome::Added(stages, animation))) => self.play_added(*stages, animation),
            Some(Ok(Outcome::Staged(staging))) => self.take_staging(*staging),
            Some(Ok(Outcome::Chosen(purpose, path))) => self.answer(purpose, path),
            Some(Ok(Outcome::NoDialog(purpose, suggestion))) => {
                self.desk.question = Some(Question::Path(purpose, suggestion))
            }
            Some(Ok(Outcome::Done(notice))) => self.conclude(Ok(notice)),
            Some(Err(error)) => {
                self.conclude(Err(error));
                self.desk.wants_to_quit = false;
                self.stages.alterations = self.alterations();
            }
        }
        if self.desk.activity().is_some() {
            return;
        }
        let alterations = self.alterations();
        let gpu = self.desk.gpu.clone();
        match self.desk.watch.take_changed_file(self.files.shape_path.as_deref()) {
            Some(path) if Some(&path) == self.files.shape_path.as_ref() => {
                if let Err(error) = self.reload_shape(path) {
                    self.conclude(Err(error));
                }
            }
            Some(_) if self.staged.is_some() => self.restage_scene(true),
            Some(_) => {
                let sources = self.files.sources();
                self.desk.spawn(Activity::Reloading, move || {
                    let plain = sources
                        .iter()
                        .map(|one| Ok(one.open(&[])?.0.lead.plain))
                        .collect::<Result<Vec<_>>>()?;
                    Ok(Outcome::Restaged(
                        Box::new(Stages::new(&plain, alterations, gpu.as_ref())?),
                        Some(plain),
                    ))
                });
            }
            None if self.staged.is_none() && alterations != self.stages.alterations => {
                let plain = self.files.plain.clone();
                self.desk.spawn(Activity::Preparing, move || {
                    Ok(Outcome::Restaged(Box::new(Stages::new(&plain, alterations, gpu.as_ref())?), None))
                });
            }
            None => {}
        }
    }

    fn reload_scene(&mut self, path: &Path) -> Result<()> {
        let scene = Description::open(path)?;
        self.desk.problem = None;
        if self.is_unsaved() {
            self.desk.notice = Some("The scene changed on disk; open it to replace your edits".to_owned());
        } else {
            self.document.cast = Cast::Scene(Box::new(scene.clone()));
        }
        self.files.saved_scene = Some(scene);
        Ok(())
    }

    fn reload_shape(&mut self, path: PathBuf) -> Result<()> {
        if self.staged.is_some() {
            return self.reload_scene(&path);
        }
        let shape = Resolver::new(self.stages.lead()).respelled(CharacterShape::open(&path)?);
        let open = Target::at(self.files.model_path());
        let names_another = shape.target != self.files.saved_shape.target
            && Target::of(&shape, &path)?.is_some_and(|target| !target.is(&open));
        self.desk.problem = None;
        if names_another {
            self.run(Command::Open(Some(path)));
        } else if self.is_unsaved() {
            self.files.saved_shape = shape;
            self.desk.notice =
                Some("The shape file changed on disk; open it to replace your edits".to_owned());
        } else {
            self.files.saved_shape = shape.clone();
            self.document.shape = shape;
        }
        Ok(())
    }
}
