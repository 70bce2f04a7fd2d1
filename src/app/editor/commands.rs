//! Running commands from menus and shortcuts, asking for paths, and handling the outcomes of background jobs.

use super::document::UndoStep;
use super::state::{Activity, Command, Editor, ExportRequest, FileSet, Outcome, Purpose, Question};
use crate::app::files::check_output;
use crate::base::platform::{self, Dialog, DialogAnswer, folder_of};
use crate::scene::AmbientSource;
use anyhow::Result;
use std::path::{Path, PathBuf};

const OPENABLE: [&str; 10] = ["glb", "gltf", "vrm", "fbx", "obj", "json", "jsonc", "bvh", "vrma", "mhclo"];

impl Editor {
    pub fn run(&mut self, command: Command) {
        self.app.problem = None;
        self.app.notice = None;
        let replaces_work = matches!(command, Command::Open(_) | Command::OpenFileSet(_) | Command::Quit)
            || (command == Command::NewScene && self.is_full_scene());
        if replaces_work && self.has_work_to_lose() {
            self.app.question = Some(Question::Unsaved(command));
        } else {
            self.run_unprompted(command);
        }
    }

    /// Runs a command without asking about unsaved changes.
    pub fn run_unprompted(&mut self, command: Command) {
        match command {
            Command::NewScene
            | Command::Export(_)
            | Command::AskExportOptions
            | Command::Undo
            | Command::Redo
                if self.has_pending_edits() =>
            {
                self.defer(command)
            }
            Command::Open(main) => self.open(FileSet { main, ..FileSet::default() }),
            Command::OpenFileSet(file_set) => self.open(file_set),
            Command::NewScene if self.is_full_scene() => self.open_new_scene(),
            Command::NewScene => self.make_scene(),
            Command::OpenOrAdd(paths, intent) => self.open_or_add(paths, intent),
            Command::Answer(purpose, path) => self.answer(purpose, path),
            Command::Export(request) => {
                let outcome = self.export(request);
                self.report_result(outcome);
            }
            Command::Wear(path, _) if self.is_full_scene() => {
                self.open_or_add(vec![path], Default::default())
            }
            Command::AddMotion(path) if self.is_full_scene() => self.add_clips(path),
            Command::Ask(purpose) => self.ask(purpose),
            Command::AddMotion(path) => self.add_motion(path),
            Command::Wear(path, joint) => self.wear(path, joint),
            Command::Save => match self.own_file(self.saves_scene()).map(Path::to_owned) {
                Some(path) => self.answer(Purpose::Save, path),
                None => self.ask(Purpose::Save),
            },
            Command::AskExportOptions => {
                self.app.question = Some(Question::Export(self.export_form().into()))
            }
            #[cfg(feature = "cli")]
            Command::AskDataSetOptions => {
                self.app.question =
                    Some(Question::DataSet(self.app.data_set, self.document.shuffle.clone().into()))
            }
            Command::Undo => self.undo_or_redo(UndoStep::Undo),
            Command::Redo => self.undo_or_redo(UndoStep::Redo),
            Command::Quit => self.app.wants_to_quit = true,
        }
    }

    fn ask(&mut self, purpose: Purpose) {
        let (title, extension) = purpose.describe();
        let near = self.files.path.as_deref().or(self.model_path()).unwrap_or(Path::new("figure"));
        let is_scene_name = !self.files.is_scene || self.files.path.is_none();
        let is_scene_name =
            is_scene_name && (self.is_full_scene() || (purpose == Purpose::Save && self.saves_scene()));
        let folder = platform::absolute(folder_of(near)).unwrap_or_default();
        let near = if is_scene_name { Path::new("scene") } else { near };
        let mark = if matches!(extension, "glb" | "vrm") { "-shaped" } else { "" };
        let stem = near.file_stem().unwrap_or_default().to_string_lossy();
        let stem = stem.trim_start_matches("builtin:");
        let name = (!extension.is_empty()).then(|| format!("{stem}{mark}.{extension}"));
        let suggestion = folder.join(name.as_deref().unwrap_or_default()).to_string_lossy().into_owned();
        if !self.app.has_native_dialogs {
            self.app.question = Some(Question::Path(purpose, suggestion));
            return;
        }
        let (kind, extensions) = match purpose {
            Purpose::Environment => ("Radiance pictures", vec!["hdr"]),
            Purpose::Video => ("Video", vec!["mp4", "webm", "gif"]),
            _ if extension.is_empty() => ("Models, shapes and motion", OPENABLE.to_vec()),
            _ => (extension, vec![extension]),
        };
        let answer = platform::ask(Dialog { title, folder, name, kind, extensions });
        self.app.spawn_waiting(Activity::Asking, async move {
            Ok(match answer.await {
                DialogAnswer::File(path) => Outcome::Chosen(Command::Answer(purpose, path)),
                #[cfg(target_family = "wasm")]
                DialogAnswer::Files(paths) => {
                    Outcome::Chosen(Command::OpenOrAdd(paths, crate::app::editor::Intent::As(purpose)))
                }
                DialogAnswer::NoDialog => Outcome::Asked(Question::Path(purpose, suggestion)),
                DialogAnswer::Cancelled => Outcome::Done(None),
            })
        });
    }

    /// Uses the path that the user chose for a purpose.
    pub fn answer(&mut self, purpose: Purpose, mut path: PathBuf) {
        if path.extension().is_none() && !path.exists() && !purpose.describe().1.is_empty() {
            path.set_extension(purpose.describe().1);
            // The dialog has asked about replacing only the name that was typed.
            if path.exists() {
                self.app.question = Some(Question::Path(purpose, path.to_string_lossy().into_owned()));
                return;
            }
        }
        let is_saved_over = matches!(purpose, Purpose::Save | Purpose::SaveShape)
            && self.own_file(purpose == Purpose::Save && self.saves_scene()).is_some();
        let inputs = self.files_in_use().split_off(is_saved_over.into());
        let outcome = match purpose {
            Purpose::Open => return self.run(Command::Open(Some(path))),
            Purpose::AddMotion => return self.run(Command::AddMotion(path)),
            Purpose::Wear(joint) => return self.run(Command::Wear(path, joint)),
            Purpose::AddGroup => return self.add_group(Some(path)),
            Purpose::AddPiece => return self.add_piece(path),
            Purpose::Environment => self.set_environment(AmbientSource::File(path)),
            _ if self.has_pending_edits() => return self.defer(Command::Answer(purpose, path)),
            Purpose::Video => self.render_video(path),
            _ if let Err(error) = check_output(&path, purpose.describe().1, &inputs) => Err(error),
            Purpose::Save => self.save(path),
            Purpose::SaveShape => self.save_shape(path),
            Purpose::Screenshot => self.screenshot(path),
            #[cfg(feature = "cli")]
            Purpose::DataSet(request) => self.write_data_set(request, path),
            Purpose::Export(plan) => self.export(ExportRequest { plan, path, replaces_lods: false }),
        };
        self.report_result(outcome);
    }

    /// Ends a command. It shows any error, and forgets what was to follow a save.
    fn report_result(&mut self, outcome: Result<()>) {
        self.app.after_saving = None;
        if let Err(error) = outcome {
            self.app.problem = Some(format!("{error:#}"));
        }
    }

    pub fn set_environment(&mut self, ambience: AmbientSource) -> Result<()> {
        self.document.light.environment = Some(ambience.name()?);
        Ok(())
    }

    /// Handles one finished background job, and reloads files that have changed on disk.
    pub fn poll(&mut self) {
        match self.app.jobs.take_outcome() {
            None => {}
            Some((Activity::Preparing, Err(error))) => self.loading_failed(format!("{error:#}")),
            Some((activity, Ok(outcome))) => {
                self.app.problem.take_if(|_| activity == Activity::Reloading);
                self.take_outcome(outcome);
            }
            Some((_, Err(error))) => {
                self.report_result(Err(error));
                self.app.wants_to_quit = false;
            }
        }
        if self.app.activity().is_none()
            && !self.has_pending_edits()
            && let Err(error) = self.reload_changed()
        {
            self.report_result(Err(error));
        }
    }

    fn take_outcome(&mut self, outcome: Outcome) {
        #[cfg(feature = "cli")]
        self.app.last_opened.take_if(|_| matches!(outcome, Outcome::Opened(..)));
        match outcome {
            Outcome::Opened(_, command, before) if *before != self.document && self.has_work_to_lose() => {
                self.app.question = Some(Question::Unsaved(command))
            }
            Outcome::Opened(opened, ..) => self.replace(*opened),
            Outcome::Loaded(loaded) => self.install_scene(*loaded),
            Outcome::FileAction(action, intent) => self.apply_file_action(action, &intent),
            Outcome::Chosen(command) => self.run(command),
            Outcome::Asked(question) => {
                self.app.question = Some(question);
                self.app.wants_to_quit = false;
            }
            Outcome::Exported(notice, report) => (self.app.notice, self.app.report) = (Some(notice), report),
            Outcome::Done(notice) => {
                self.app.notice = notice.or(self.app.notice.take());
                self.report_result(Ok(()))
            }
        }
    }
}
