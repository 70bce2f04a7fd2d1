//! What the menus do: opening, saving, baking, and following up when that work ends.

use super::Editor;
use super::desk::{BAKING, Question};
use super::document::Document;
use super::editor::Opened;
use super::stage::{Recipe, Stage, presets};
use crate::crowd::Cast;
use crate::files::{check_output, is_same_file, write_bytes, write_file};
use crate::formats::{folder_of, is_shape_file};
use crate::shape::Resolver;
use crate::subject::{Sources, shape_text, target_of};
use crate::{CharacterShape, Model};
use anyhow::{Context, Result, anyhow};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// A dialog that is cancelled sooner than this never appeared.
const QUICKEST_ANSWER: Duration = Duration::from_millis(400);
const OPENABLE: &[&str] =
    &["glb", "gltf", "vrm", "fbx", "obj", "json", "jsonc", "GLB", "GLTF", "VRM", "FBX", "OBJ"];

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Command {
    Ask(Purpose),
    /// A model or a shape file, or with `None` the built-in figure.
    Open(Option<PathBuf>),
    Save,
    ChooseWhatStaysLive,
    Undo,
    Redo,
    Quit,
}

/// Why a path is wanted.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Purpose {
    Open,
    Save,
    /// Keeping these sliders.
    Bake(Vec<String>),
    Export,
    Screenshot,
}

pub(crate) enum Outcome {
    /// With what was asked for, and the document as it was then.
    Opened(Box<Opened>, Option<PathBuf>, Box<Document>),
    /// With the model as its file now has it, if that was read again.
    Restaged(Box<Stage>, Option<Box<Model>>),
    Chosen(Purpose, PathBuf),
    NoDialog(Purpose, String),
    Done(Option<String>),
}

impl Purpose {
    /// The dialog's title, and the file's extension.
    pub fn describe(&self) -> (&'static str, &'static str) {
        match self {
            Self::Open => ("Open a model or a shape", ""),
            Self::Save => ("Save the shape", "json"),
            Self::Bake(_) => ("Bake", "glb"),
            Self::Export => ("Export", "glb"),
            Self::Screenshot => ("Save a screenshot", "png"),
        }
    }
}

impl Editor {
    pub fn run(&mut self, command: Command) {
        (self.desk.problem, self.desk.notice) = (None, None);
        if matches!(command, Command::Open(_) | Command::Quit) && self.has_work_to_lose() {
            self.desk.question = Some(Question::Unsaved(command));
        } else {
            self.run_regardless(command);
        }
    }

    /// Even if unsaved changes are lost.
    pub fn run_regardless(&mut self, command: Command) {
        match command {
            Command::Ask(purpose) => self.ask(purpose),
            Command::Open(path) => self.open(path),
            Command::Save => match self.files.shape_path.clone() {
                Some(path) => self.answer(Purpose::Save, path),
                None => self.ask(Purpose::Save),
            },
            Command::ChooseWhatStaysLive => self.desk.question = Some(Question::Keep(Default::default())),
            Command::Undo => self.history.undo(&mut self.document),
            Command::Redo => self.history.redo(&mut self.document),
            Command::Quit => self.desk.wants_to_quit = true,
        }
    }

    fn ask(&mut self, purpose: Purpose) {
        let (title, extension) = purpose.describe();
        let near = self
            .files
            .shape_path
            .as_deref()
            .or(self.files.model_path.as_deref())
            .unwrap_or(Path::new("figure"));
        let folder = std::path::absolute(folder_of(near)).unwrap_or_default();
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
        // Some systems must begin a dialog on the window's thread, so only the waiting is done elsewhere.
        let dialog = rfd::AsyncFileDialog::new().set_title(title).set_directory(folder);
        let answer: std::pin::Pin<Box<dyn Future<Output = _> + Send>> = match purpose {
            Purpose::Open => Box::pin(dialog.add_filter("Models and shapes", OPENABLE).pick_file()),
            _ => Box::pin(dialog.add_filter(extension, &[extension]).set_file_name(name).save_file()),
        };
        let asked = Instant::now();
        self.desk.spawn("Waiting for a file".to_owned(), move || {
            Ok(match pollster::block_on(answer) {
                Some(file) => Outcome::Chosen(purpose, file.path().to_owned()),
                None if asked.elapsed() < QUICKEST_ANSWER => Outcome::NoDialog(purpose, suggestion),
                None => Outcome::Done(None),
            })
        });
    }

    /// Carries out what a path was asked for.
    pub fn answer(&mut self, purpose: Purpose, mut path: PathBuf) {
        if path.extension().is_none() && !path.exists() {
            path.set_extension(purpose.describe().1);
            // The dialog has asked about replacing only the name that was typed.
            if path.exists() {
                self.desk.question = Some(Question::Path(purpose, path.to_string_lossy().into_owned()));
                return;
            }
        }
        let inputs: Vec<PathBuf> = self.files.of_model().cloned().collect();
        let outcome = match purpose {
            Purpose::Open => return self.run(Command::Open(Some(path))),
            _ if let Err(error) = check_output(&path, purpose.describe().1, &inputs) => Err(error),
            Purpose::Save => self.save(path),
            Purpose::Screenshot => self.screenshot(&path),
            Purpose::Bake(keep) => return self.bake(keep, path),
            Purpose::Export => return self.bake(vec!["*".to_owned()], path),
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
        let activity = format!(
            "Opening {}",
            path.as_deref()
                .and_then(Path::file_name)
                .map_or("the figure".into(), |name| name.to_string_lossy())
        );
        let (current, gpu) = (self.sources(), self.desk.gpu.clone());
        let (asked, before) = (path.clone(), Box::new(self.document.clone()));
        self.desk.spawn(activity, move || {
            let sources = match path {
                // A shape that names no model is for the one that is open.
                Some(shape) if is_shape_file(&shape) && target_of(&shape)?.is_none() => {
                    Sources { shape: Some(shape), ..current }
                }
                model => Sources { model, ..Sources::default() },
            };
            let opened =
                Opened::new(sources.open(&[])?.0, &sources, Cast::One, Default::default(), gpu.as_ref())?;
            Ok(Outcome::Opened(Box::new(opened), asked, before))
        });
    }

    fn sources(&self) -> Sources {
        Sources {
            model: self.files.model_path.clone(),
            animations: self.files.animations.clone(),
            ..Sources::default()
        }
    }

    fn save(&mut self, path: PathBuf) -> Result<()> {
        let text = shape_text(&self.document.shape, self.files.model_path.as_deref(), &path)
            .with_context(|| format!("cannot write {}", path.display()))?;
        write_bytes(&path, text)?;
        let left_out =
            if self.document.people.is_empty() { "" } else { ", without the characters edited alone" };
        self.desk.notice = Some(format!("Saved {}{left_out}", path.display()));
        (self.files.shape_path, self.files.saved_shape) = (Some(path), self.document.shape.clone());
        self.files.presets = presets(self.files.model_path.as_deref());
        self.desk.watch(&self.files);
        self.desk.after_saving.take().into_iter().for_each(|command| self.run_regardless(command));
        Ok(())
    }

    /// For an error that ends the program: saves what would be lost, and says where.
    pub fn rescued(&self, error: anyhow::Error) -> anyhow::Error {
        let path = self.is_unsaved().then(|| self.desk.rescue_path());
        let write = |path: &PathBuf| {
            let text = shape_text(&self.document.shape, self.files.model_path.as_deref(), path);
            text.is_ok_and(|text| write_bytes(path, text).is_ok())
        };
        match path.filter(write) {
            Some(path) => anyhow!("{error:#}\nThe unsaved shape is in {}", path.display()),
            None => error,
        }
    }

    fn screenshot(&mut self, path: &Path) -> Result<()> {
        let scene = self.drawn_scene();
        let picture = self.stage.renderer.as_mut().context("there is no picture yet")?.picture(
            &self.crowd,
            &scene,
            self.picture_size,
        )?;
        write_file(path, |out| Ok(picture.write_png(out)?))?;
        self.desk.notice = Some(format!("Saved {}", path.display()));
        Ok(())
    }

    fn bake(&mut self, keep: Vec<String>, path: PathBuf) {
        let (plain, recipe) = (self.files.plain.clone(), Recipe::of(&self.document));
        let shape = match self.picked.as_ref().zip(self.person()) {
            Some(((index, _), person)) => self.document.shape_of(*index, person),
            None => self.document.shape.clone(),
        };
        self.desk.spawn(BAKING.to_owned(), move || {
            let (bytes, warnings) = recipe
                .model(&plain)?
                .bake(&shape, &keep.iter().map(String::as_str).collect::<Vec<_>>())?
                .to_glb()?;
            write_bytes(&path, bytes)?;
            let notes: String = warnings.iter().map(|warning| format!("; {warning}")).collect();
            Ok(Outcome::Done(Some(format!("Wrote {}{notes}", path.display()))))
        });
    }

    /// Takes in finished work, and starts whatever the document or the disk now calls for.
    pub(super) fn poll(&mut self) {
        match self.desk.take_outcome() {
            None => {}
            Some(Ok(Outcome::Opened(_, path, before)))
                if *before != self.document && self.has_work_to_lose() =>
            {
                self.desk.question = Some(Question::Unsaved(Command::Open(path)))
            }
            Some(Ok(Outcome::Opened(opened, ..))) => self.replace(*opened),
            Some(Ok(Outcome::Restaged(stage, plain))) => {
                self.restage(*stage);
                if let Some(plain) = plain {
                    (self.files.plain, self.desk.problem) = (plain.into(), None);
                }
            }
            Some(Ok(Outcome::Chosen(purpose, path))) => self.answer(purpose, path),
            Some(Ok(Outcome::NoDialog(purpose, suggestion))) => {
                self.desk.question = Some(Question::Path(purpose, suggestion))
            }
            Some(Ok(Outcome::Done(notice))) => self.conclude(Ok(notice)),
            Some(Err(error)) => {
                self.conclude(Err(error));
                self.desk.wants_to_quit = false;
                self.stage.recipe = Recipe::of(&self.document);
            }
        }
        if self.desk.activity().is_some() {
            return;
        }
        let (recipe, gpu) = (Recipe::of(&self.document), self.desk.gpu.clone());
        match self.desk.take_changed_file(self.files.shape_path.as_deref()) {
            Some(path) if Some(&path) == self.files.shape_path.as_ref() => {
                if let Err(error) = self.reload_shape(path) {
                    self.conclude(Err(error));
                }
            }
            Some(_) => {
                let sources = self.sources();
                self.desk.spawn("Reloading".to_owned(), move || {
                    let plain = sources.open(&[])?.0.plain;
                    Ok(Outcome::Restaged(
                        Box::new(Stage::new(&plain, recipe, gpu.as_ref())?),
                        Some(Box::new(plain)),
                    ))
                });
            }
            None if recipe != self.stage.recipe => {
                let plain = self.files.plain.clone();
                self.desk.spawn("Preparing".to_owned(), move || {
                    Ok(Outcome::Restaged(Box::new(Stage::new(&plain, recipe, gpu.as_ref())?), None))
                });
            }
            None => {}
        }
    }

    fn reload_shape(&mut self, path: PathBuf) -> Result<()> {
        let shape = Resolver::new(&self.stage.model).respelled(CharacterShape::open(&path)?);
        let is_open =
            |target: &Path| self.files.model_path.as_deref().is_some_and(|model| is_same_file(model, target));
        let names_another = shape.target != self.files.saved_shape.target
            && target_of(&path)?.is_some_and(|target| !is_open(&target));
        self.desk.problem = None;
        if names_another {
            self.run(Command::Open(Some(path)));
        } else if self.is_unsaved() {
            self.files.saved_shape = shape;
            self.desk.notice =
                Some("The shape file changed on disk; open it to replace your edits".to_owned());
        } else {
            (self.files.saved_shape, self.document.shape) = (shape.clone(), shape);
        }
        Ok(())
    }
}
