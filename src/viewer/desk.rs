//! What outlives any one model: work in the background, open questions, recent files and the watch on files.

use super::commands::{Command, Outcome, Purpose};
use super::editor::Files;
use crate::Gpu;
use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, TryRecvError, channel};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, SystemTime};

pub(super) const BAKING: &str = "Baking";
const MOST_RECENT: usize = 10;
const WATCH_INTERVAL: Duration = Duration::from_millis(400);

#[derive(Default)]
pub(crate) struct Desk {
    pub gpu: Option<Gpu>,
    /// Without them, a path is typed.
    pub has_native_dialogs: bool,
    pub question: Option<Question>,
    /// What to do once the shape is saved.
    pub after_saving: Option<Command>,
    /// Why the last thing failed.
    pub problem: Option<String>,
    /// What the last thing did.
    pub notice: Option<String>,
    pub wants_to_quit: bool,
    pub recent: Vec<PathBuf>,
    settings_path: Option<PathBuf>,
    /// Their outcomes are taken in the order that they began.
    jobs: VecDeque<(String, Receiver<anyhow::Result<Outcome>>)>,
    watch: Arc<Watch>,
}

pub(crate) enum Question {
    /// Whether to save before this.
    Unsaved(Command),
    Path(Purpose, String),
    /// Which sliders stay live.
    Keep(std::collections::BTreeSet<String>),
}

#[derive(Default, serde::Serialize, serde::Deserialize)]
#[serde(default)]
struct Settings {
    recent: Vec<PathBuf>,
}

type Version = Option<(SystemTime, u64)>;

#[derive(Default)]
struct Watch {
    /// Each file as it was read, and as it was last seen.
    files: Mutex<Vec<(PathBuf, Version, Version)>>,
    changed: Mutex<Vec<PathBuf>>,
    wake: OnceLock<Box<dyn Fn() + Send + Sync>>,
}

fn version(path: &Path) -> Version {
    path.metadata().ok().and_then(|found| Some((found.modified().ok()?, found.len())))
}

impl Watch {
    /// A file counts once it has stopped changing, so that a half-written one is not read.
    fn look(&self) {
        let (Ok(mut files), Ok(mut changed)) = (self.files.lock(), self.changed.lock()) else { return };
        for (path, read, seen) in files.iter_mut() {
            let now = version(path);
            if std::mem::replace(seen, now) == now && now.is_some() && std::mem::replace(read, now) != now {
                changed.push(path.clone());
                self.wake.get().inspect(|wake| wake());
            }
        }
    }
}

impl Desk {
    /// With the user's recent files.
    pub fn of_user() -> Self {
        let settings_path = directories::ProjectDirs::from("", "", "shapewright")
            .map(|folders| folders.config_dir().join("settings.json"));
        let settings: Settings = settings_path
            .as_deref()
            .and_then(|path| crate::formats::read_json(path).ok())
            .unwrap_or_default();
        Self { has_native_dialogs: true, recent: settings.recent, settings_path, ..Self::default() }
    }

    /// Starts looking for changed files. `wake` is called from other threads when there is news.
    pub fn start(&self, wake: impl Fn() + Send + Sync + 'static) {
        if self.watch.wake.set(Box::new(wake)).is_ok() {
            let watch = Arc::downgrade(&self.watch);
            std::thread::spawn(move || {
                while watch.upgrade().inspect(|watch| watch.look()).is_some() {
                    std::thread::sleep(WATCH_INTERVAL)
                }
            });
        }
    }

    /// Takes these files, as they are now, to be the open ones.
    pub fn watch(&mut self, files: &Files) {
        let paths = files.of_model().chain(&files.shape_path);
        if let Ok(mut watched) = self.watch.files.lock() {
            *watched = paths.map(|path| (path.clone(), version(path), version(path))).collect();
        }
        if let Some(path) =
            files.shape_path.as_ref().or(files.model_path.as_ref()).and_then(|path| path.canonicalize().ok())
        {
            self.recent.retain(|other| *other != path);
            self.recent.insert(0, path);
            self.recent.truncate(MOST_RECENT);
            self.store_settings();
        }
    }

    /// The list of recent files is a convenience, and not worth a complaint.
    fn store_settings(&self) -> Option<()> {
        let path = self.settings_path.as_deref()?;
        std::fs::create_dir_all(path.parent()?).ok()?;
        crate::files::write_bytes(
            path,
            serde_json::to_vec_pretty(&Settings { recent: self.recent.clone() }).ok()?,
        )
        .ok()
    }

    /// One change stands for all of the model's files, which are often saved together.
    pub fn take_changed_file(&self, shape_path: Option<&Path>) -> Option<PathBuf> {
        let mut changed = self.watch.changed.lock().ok()?;
        let path = changed.pop()?;
        let is_shape = |path: &Path| Some(path) == shape_path;
        changed.retain(|other| is_shape(other) != is_shape(&path));
        Some(path)
    }

    /// What is being done in the background.
    pub fn activity(&self) -> Option<&str> {
        self.jobs.front().map(|job| job.0.as_str())
    }

    /// Quitting waits for files that are being written.
    pub fn may_quit(&self) -> bool {
        self.wants_to_quit && self.jobs.iter().all(|job| job.0 != BAKING)
    }

    /// Where to put a shape that the window can no longer ask about.
    pub fn rescue_path(&self) -> PathBuf {
        let seconds = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        let folder = self.settings_path.as_deref().and_then(Path::parent);
        let folder = folder.filter(|folder| std::fs::create_dir_all(folder).is_ok());
        folder.map_or_else(std::env::temp_dir, Path::to_owned).join(format!("unsaved-{seconds}.json"))
    }

    pub fn spawn(
        &mut self,
        activity: String,
        work: impl FnOnce() -> anyhow::Result<Outcome> + Send + 'static,
    ) {
        let ((sender, receiver), watch) = (channel(), Arc::clone(&self.watch));
        std::thread::spawn(move || {
            let _ = sender.send(work());
            watch.wake.get().inspect(|wake| wake());
        });
        self.jobs.push_back((activity, receiver));
    }

    pub fn take_outcome(&mut self) -> Option<anyhow::Result<Outcome>> {
        let outcome = match self.jobs.front()?.1.try_recv() {
            Ok(outcome) => outcome,
            Err(TryRecvError::Empty) => return None,
            Err(TryRecvError::Disconnected) => {
                Err(anyhow::anyhow!("{} stopped unexpectedly", self.activity()?))
            }
        };
        self.jobs.pop_front();
        Some(outcome)
    }
}
