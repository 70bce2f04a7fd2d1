//! Background jobs, and the outcomes that they hand back to the editor.

use super::command::{Command, FileAction, Intent, Question};
use super::loaded_scene::LoadedScene;
use super::opened::OpenedDocument;
use crate::scene::SceneDescription;
use anyhow::{Result, anyhow};
use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::mpsc::{Receiver, TryRecvError, channel};

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub(crate) enum Activity {
    #[error("Waiting for a file")]
    Asking,
    #[error("Opening {0}")]
    Opening(String),
    #[error("Reloading")]
    Reloading,
    #[error("Preparing")]
    Preparing,
    #[cfg(feature = "cli")]
    #[error("Installing the realistic human")]
    Installing,
    #[error("Exporting")]
    Exporting,
    #[error("Saving")]
    Saving,
    /// It holds the number of frames.
    #[error("Rendering the video")]
    RenderingVideo(u32),
    /// It holds the number of pictures.
    #[cfg(feature = "cli")]
    #[error("Writing labelled pictures")]
    WritingDataSet(u32),
}

impl Activity {
    /// Whether it reports to the application's `load_progress`.
    pub fn has_progress(&self) -> bool {
        #[cfg(feature = "cli")]
        if *self == Self::Installing {
            return true;
        }
        self.loads_scene()
    }

    /// If it reports to the application's `write_progress`, returns how far that will count, and what it counts.
    pub fn steps(&self) -> Option<(u32, Option<&'static str>)> {
        match self {
            Self::Exporting => Some((100, None)),
            Self::RenderingVideo(count) => Some((*count, Some("Frame"))),
            #[cfg(feature = "cli")]
            Self::WritingDataSet(count) => Some((*count, Some("Picture"))),
            _ => None,
        }
    }

    pub fn loads_scene(&self) -> bool {
        self.loads_models() || matches!(self, Self::Opening(_))
    }

    /// Whether it loads new models for the open document.
    pub fn loads_models(&self) -> bool {
        matches!(self, Self::Preparing | Self::Reloading)
    }
}

/// How many pictures, frames of a video or hundredths of an export are done, and whether the user has cancelled it.
#[derive(Default)]
pub(crate) struct WriteProgress {
    pub done: AtomicU32,
    pub is_cancelled: AtomicBool,
}

impl WriteProgress {
    pub fn restarted(self: &Arc<Self>) -> Arc<Self> {
        self.done.store(0, Ordering::Relaxed);
        self.is_cancelled.store(false, Ordering::Relaxed);
        Arc::clone(self)
    }

    /// Records how much is done, and says whether to go on.
    pub fn report(&self, done: u32) -> ControlFlow<()> {
        self.done.store(done, Ordering::Relaxed);
        if self.is_cancelled.load(Ordering::Relaxed) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }
}

#[derive(Default)]
pub(crate) struct ExportReport {
    pub warnings: Vec<String>,
    /// The sliders that were baked in, and the files that were embedded.
    pub contents: Vec<String>,
}

pub(crate) enum Outcome {
    /// A newly opened document, the command that asked for it, and the previous document as it was then.
    Opened(Box<OpenedDocument>, Command, Box<SceneDescription>),
    Loaded(Box<LoadedScene>),
    FileAction(FileAction, Intent),
    /// The command that a file dialog's answer calls for.
    Chosen(Command),
    Asked(Question),
    /// A status message, and the export's report.
    Exported(String, ExportReport),
    Done(Option<String>),
}

/// The running jobs. Outcomes are taken in starting order, but dialogs and model loads neither wait nor block others.
#[derive(Default)]
pub(crate) struct Jobs(VecDeque<(Activity, Receiver<Result<Outcome>>)>);

impl Jobs {
    pub fn spawn(
        &mut self,
        activity: Activity,
        work: impl Future<Output = Result<Outcome>> + Send + 'static,
        when_done: impl FnOnce() + Send + 'static,
    ) {
        let (sender, receiver) = channel();
        crate::base::platform::spawn(async move {
            let _ = sender.send(work.await);
            when_done();
        });
        self.0.push_back((activity, receiver));
    }

    pub fn activities(&self) -> impl Iterator<Item = &Activity> {
        self.0.iter().map(|(activity, _)| activity)
    }

    /// Forgets the jobs that load models, when another document replaces theirs.
    pub fn cancel_model_loads(&mut self) {
        self.0.retain(|(activity, _)| !activity.loads_models());
    }

    pub fn take_outcome(&mut self) -> Option<(Activity, Result<Outcome>)> {
        let is_ordered = |activity: &Activity| *activity != Activity::Asking && !activity.loads_models();
        let first = self.activities().position(is_ordered);
        let mut due =
            self.0.iter().enumerate().filter(|(place, job)| Some(*place) == first || !is_ordered(&job.0));
        let (place, outcome) = due.find_map(|(place, (activity, receiver))| match receiver.try_recv() {
            Ok(outcome) => Some((place, outcome)),
            Err(TryRecvError::Empty) => None,
            Err(TryRecvError::Disconnected) => Some((place, Err(anyhow!("{activity} stopped unexpectedly")))),
        })?;
        Some((self.0.remove(place)?.0, outcome))
    }
}
