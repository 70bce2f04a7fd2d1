//! The one place where an edit is validated, and then committed to the undo history or refused whole.
//!
//! Panels, commands and a page's calls only change `Editor::document`, the draft. Each finished change becomes a
//! pending edit. It is committed once it could be read back from a file and is displayed, which may take a
//! background load. Only the committed document is saved or autosaved.

use super::display::ShowResult;
use crate::Result;
use crate::app::documents::check_storable;
use crate::app::editor::document::UndoStep;
use crate::app::editor::state::{Activity, Command, Editor};
use crate::scene::SceneDescription;

impl Editor {
    /// Commits or refuses what edits it can, and brings the crowds, the ground and the camera up to date.
    ///
    /// A drag is shown as it goes, and is one edit when it ends.
    pub fn update(&mut self, is_dragging: bool) {
        self.commit_pending(is_dragging);
        while !self.has_pending_edits()
            && let Some(command) = self.pending.deferred.pop_front()
        {
            self.run_unprompted(command);
            self.commit_pending(false);
            self.app.watcher.wake();
        }
        self.refresh_pick();
        self.follow_clock();
    }

    pub fn has_pending_edits(&self) -> bool {
        !self.pending.queue.is_empty() || self.document != *self.history.committed()
    }

    /// Has a command run once no edit is pending.
    pub fn defer(&mut self, command: Command) {
        self.pending.deferred.push_back(command);
    }

    /// Queues an undo or a redo. It is validated as any edit is, since the files that it needs may be gone.
    pub fn undo_or_redo(&mut self, step: UndoStep) {
        if let Some(document) = self.history.target(step) {
            self.document = document.clone();
            self.pending.queue.push_back((self.document.clone(), step));
        }
    }

    fn latest_queued(&self) -> &SceneDescription {
        self.pending.queue.back().map_or(self.history.committed(), |(document, _)| document)
    }

    fn commit_pending(&mut self, is_dragging: bool) {
        if !is_dragging && self.document != *self.latest_queued() {
            self.pending.queue.push_back((self.document.clone(), UndoStep::Edit));
            // What the last command did, such as to save, no longer describes the document.
            self.app.notice = None;
            self.app.report = Default::default();
            let refusal = self.pending.refusal.take();
            self.app.problem.take_if(|problem| Some(&*problem) == refusal.as_ref());
        }
        while let Some((document, step)) = self.pending.queue.front().cloned() {
            match self.try_edit(&document) {
                Ok(ShowResult::Shown) => {
                    self.pending.queue.pop_front();
                    self.history.commit(document, step);
                }
                Ok(ShowResult::NeedsLoading) => {
                    self.start_loading(document);
                    return self.preview_draft(is_dragging);
                }
                Err(error) => drop(self.refuse(error.to_string())),
            }
        }
        loop {
            match self.show(self.as_played(&self.document), is_dragging) {
                Ok(ShowResult::Shown) => return,
                // A scene takes too long to load for it to follow a drag.
                Ok(ShowResult::NeedsLoading) if is_dragging && self.is_full_scene() => return,
                Ok(ShowResult::NeedsLoading) => {
                    self.start_loading(self.document.clone());
                    return self.preview_draft(is_dragging);
                }
                Err(error) if self.refuse(error.to_string()) => {}
                Err(_) => return,
            }
        }
    }

    fn try_edit(&mut self, document: &SceneDescription) -> Result<ShowResult> {
        check_storable(&document.without_absent_people())?;
        self.show(self.as_played(document), false)
    }

    fn start_loading(&mut self, document: SceneDescription) {
        // A queued edit is always tried, since everything behind it waits for the result.
        let has_failed = self.pending.queue.is_empty() && self.pending.unloadable.as_ref() == Some(&document);
        if has_failed || self.app.jobs.activities().any(Activity::loads_models) {
            return;
        }
        let work = self.load_job(&document, false);
        self.app.spawn(Activity::Preparing, work);
        self.pending.loading = Some(document);
    }

    pub fn loading_failed(&mut self, problem: String) {
        let tried = self.pending.loading.take();
        let wanted = self.pending.queue.front().map_or(&self.document, |(document, _)| document);
        // A drag may have moved on meanwhile, and is then tried again as it is now.
        if tried.as_ref() == Some(wanted) && !self.refuse(problem) {
            self.pending.unloadable = tried;
        }
    }

    /// Drops the oldest pending edit, and keeps those after it. Says whether there was one.
    fn refuse(&mut self, problem: String) -> bool {
        self.app.problem = Some(problem);
        if !self.has_pending_edits() {
            return false;
        }
        let refused =
            self.pending.queue.pop_front().map_or_else(|| self.document.clone(), |(document, _)| document);
        let committed = self.history.committed();
        let later = self.pending.queue.iter_mut().map(|(document, _)| document);
        for document in later.chain([&mut self.document]) {
            document.rebase(&refused, committed);
            // A NaN equals nothing, so it would pass for a later edit.
            if *document != document.clone() {
                document.clone_from(committed);
            }
        }
        // A deferred undo, or the command after a save, was meant for the document with the refused edit.
        self.pending.deferred.retain(|command| !matches!(command, Command::Undo | Command::Redo));
        self.app.after_saving = None;
        self.app.notice = Some("The change was not made".to_owned());
        // The next edit clears this message. A drag that is already under way does not, or the user could never read it.
        self.pending.refusal = self.app.problem.clone().filter(|_| self.document == *self.latest_queued());
        self.motion_to_play = None;
        true
    }
}
