//! The application state that outlives a document: background jobs, prompts, messages, settings and recent files.

use super::command::{Command, Question};
use super::file_watcher::FileWatcher;
use super::jobs::{Activity, ExportReport, Jobs, Outcome, WriteProgress};
use crate::Gpu;
use crate::base::platform;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

const MAX_RECENT_FILES: usize = 10;

#[derive(Default)]
pub(crate) struct AppState {
    pub gpu: Option<Gpu>,
    /// Whether the system's file dialogs are used. Otherwise the user types a path.
    pub has_native_dialogs: bool,
    pub question: Option<Question>,
    /// The command to run once the document is saved.
    pub after_saving: Option<Command>,
    /// What was last asked to open. It is opened again once the realistic human has been installed.
    #[cfg(feature = "cli")]
    pub last_opened: Option<Command>,
    /// The error message of the last action.
    pub problem: Option<String>,
    /// The status message of the last action.
    pub notice: Option<String>,
    /// What the last export had to say.
    pub report: ExportReport,
    /// Whether the first screen is up, which asks what to start from.
    pub shows_start: bool,
    pub wants_to_quit: bool,
    pub recent: Vec<PathBuf>,
    pub shows_inches: bool,
    /// The URL of the page that the editor is in, if links to it can carry a shape.
    pub address: Option<String>,
    /// Why the autosave could not be restored whole.
    #[cfg(feature = "web")]
    pub unrestored: Option<String>,
    /// What the user wants done with that autosave, until the page has been told.
    #[cfg(feature = "web")]
    pub autosave_choice: Option<AutosaveChoice>,
    settings_path: Option<PathBuf>,
    pub jobs: Jobs,
    pub load_progress: crate::base::progress::Progress,
    pub write_progress: Arc<WriteProgress>,
    /// The size of videos in pixels. With `None`, it is the viewport's.
    pub video_size: Option<[u32; 2]>,
    /// The last data set's count and size, which are offered again.
    #[cfg(feature = "cli")]
    pub data_set: super::command::DataSetRequest,
    pub watcher: Arc<FileWatcher>,
}

#[cfg(feature = "web")]
#[derive(serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum AutosaveChoice {
    Download,
    Discard,
}

#[derive(Default, serde::Serialize, serde::Deserialize)]
#[serde(default)]
struct Settings {
    recent: Vec<PathBuf>,
    inches: bool,
}

impl AppState {
    /// Reads the user's settings and recent files.
    pub fn of_user() -> Self {
        let settings_path = platform::settings_path();
        let stored = settings_path.as_deref().and_then(|path| crate::formats::read_json(path).ok());
        let Settings { recent, inches } = stored.unwrap_or_default();
        Self { has_native_dialogs: true, recent, shows_inches: inches, settings_path, ..Self::default() }
    }

    /// Puts a file at the top of the recent list.
    pub fn remember(&mut self, path: &Path) {
        if let Ok(path) = platform::canonical(path) {
            self.recent.retain(|other| *other != path);
            self.recent.insert(0, path);
            self.recent.truncate(MAX_RECENT_FILES);
            self.store_settings();
        }
    }

    /// Writes the settings. They are only a convenience, so a failure is not reported.
    pub fn store_settings(&self) -> Option<()> {
        let path = self.settings_path.as_deref()?;
        std::fs::create_dir_all(path.parent()?).ok()?;
        let settings = Settings { recent: self.recent.clone(), inches: self.shows_inches };
        crate::app::files::write_bytes(path, serde_json::to_vec_pretty(&settings).ok()?).ok()
    }

    /// The oldest background job that is still running.
    pub fn activity(&self) -> Option<&Activity> {
        self.jobs.activities().next()
    }

    /// Describes the oldest background job that is not merely waiting for the user.
    #[cfg(feature = "web")]
    pub fn job_description(&self) -> Option<String> {
        self.jobs.activities().find(|activity| **activity != Activity::Asking).map(Activity::to_string)
    }

    /// Quitting waits for files that are being written.
    pub fn may_quit(&self) -> bool {
        let writes = |activity: &Activity| {
            matches!(activity, Activity::Exporting | Activity::Saving | Activity::RenderingVideo(_))
        };
        self.wants_to_quit && !self.jobs.activities().any(writes)
    }

    /// Where to save unsaved work when the window can no longer ask.
    pub fn rescue_path(&self) -> PathBuf {
        let seconds = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        let folder = self.settings_path.as_deref().and_then(Path::parent);
        let folder = folder.filter(|folder| std::fs::create_dir_all(folder).is_ok());
        folder.map_or_else(std::env::temp_dir, Path::to_owned).join(format!("unsaved-{seconds}.json"))
    }

    pub fn spawn(
        &mut self,
        activity: Activity,
        work: impl FnOnce() -> anyhow::Result<Outcome> + Send + 'static,
    ) {
        self.spawn_waiting(activity, async { work() });
    }

    /// Starts a background job that waits for the user or the device.
    pub fn spawn_waiting(
        &mut self,
        activity: Activity,
        work: impl Future<Output = anyhow::Result<Outcome>> + Send + 'static,
    ) {
        let watcher = Arc::clone(&self.watcher);
        self.jobs.spawn(activity, work, move || watcher.wake());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn settings_1_are_read() {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files/released/settings-1.json");
        let settings: Settings = crate::formats::read_json(&path).unwrap();
        assert_eq!(settings.recent, [Path::new("/tmp/hero.glb")]);
    }
}
