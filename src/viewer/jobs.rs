//! Work that is done away from the window's thread.

use super::document::Document;
use super::opened::Opened;
use super::requests::Purpose;
use super::stage::Stages;
use super::staged::Staging;
use crate::Model;
use anyhow::{Result, anyhow};
use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicU32};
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
    #[error("Baking")]
    Baking,
    #[error("Saving")]
    Saving,
    /// With the number of frames.
    #[error("Rendering the video")]
    Filming(u32),
}

/// How far a video has got.
#[derive(Default)]
pub(crate) struct Reel {
    pub done: AtomicU32,
    pub is_cancelled: AtomicBool,
}

pub(crate) enum Outcome {
    /// With what was asked for, and the document as it was then.
    Opened(Box<Opened>, Option<PathBuf>, Box<Document>),
    /// With the models as their files now have them, if those were read again.
    Restaged(Box<Stages>, Option<Vec<Model>>),
    /// With the clips of this file.
    Added(Box<Stages>, crate::Animation),
    Staged(Box<Staging>),
    Chosen(Purpose, PathBuf),
    NoDialog(Purpose, String),
    Done(Option<String>),
}

/// Their outcomes are taken in the order that they began.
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
        crate::platform::spawn(async move {
            let _ = sender.send(work.await);
            when_done();
        });
        self.0.push_back((activity, receiver));
    }

    pub fn activities(&self) -> impl Iterator<Item = &Activity> {
        self.0.iter().map(|(activity, _)| activity)
    }

    pub fn take_outcome(&mut self) -> Option<Result<Outcome>> {
        let (activity, receiver) = self.0.front()?;
        let outcome = match receiver.try_recv() {
            Ok(outcome) => outcome,
            Err(TryRecvError::Empty) => return None,
            Err(TryRecvError::Disconnected) => Err(anyhow!("{activity} stopped unexpectedly")),
        };
        self.0.pop_front();
        Some(outcome)
    }
}
