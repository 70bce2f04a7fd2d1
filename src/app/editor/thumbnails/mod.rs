//! Thumbnails of the edited character. Panels ask for those in sight in each frame, and a background job draws them.

mod renderer;

use super::state::Editor;
use crate::{Crowd, Model, Picture};
use egui::{Id, TextureHandle, TextureId};
use renderer::ThumbnailRenderer;
pub(crate) use renderer::{Subject, Thumbnail};
use rustc_hash::FxHashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, TryRecvError, channel};

/// Past this many pictures, those out of sight are dropped.
const MAX_KEPT: usize = 400;

#[derive(Clone, PartialEq)]
struct Request {
    id: Id,
    thumbnail: Thumbnail,
    size: [u32; 2],
}

enum Report {
    /// One that could not be drawn has no picture, and is not tried again.
    Drawn(Box<Request>, Option<Picture>),
    Finished(Box<ThumbnailRenderer>),
}

struct Job {
    reports: Receiver<Report>,
    remaining: Vec<Request>,
    is_cancelled: Arc<AtomicBool>,
}

impl Drop for Job {
    fn drop(&mut self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
    }
}

#[derive(Default)]
pub(crate) struct Thumbnails {
    /// The model that all the rest is for.
    model: Option<Model>,
    drawn: FxHashMap<Id, (Request, Option<TextureHandle>)>,
    /// What this frame has asked for.
    asked: Vec<Request>,
    job: Option<Job>,
    /// The job has it while there is one.
    renderer: Option<Box<ThumbnailRenderer>>,
}

impl Thumbnails {
    /// Returns the last picture that was drawn for an ID, and whether it is of this very thumbnail.
    pub fn get(&mut self, id: Id, thumbnail: Thumbnail, size: [u32; 2]) -> Option<(TextureId, bool)> {
        let request = Request { id, thumbnail, size };
        let found = self
            .drawn
            .get(&id)
            .and_then(|(drawn, texture)| Some((texture.as_ref()?.id(), *drawn == request)));
        self.asked.push(request);
        found
    }

    /// Takes in what has been drawn, and sets a job going on the rest unless the user is dragging.
    pub fn update(&mut self, context: &egui::Context, editor: &Editor) {
        let mut wanted = std::mem::take(&mut self.asked);
        if self.model.as_ref().is_none_or(|model| !model.is(editor.model())) {
            // What was asked for in this frame may have been for the other model.
            *self = Self { model: Some(editor.model().clone()), ..Self::default() };
            return context.request_repaint();
        }
        self.receive(context);
        if self.drawn.len() > MAX_KEPT {
            self.drawn.retain(|id, _| wanted.iter().any(|request| request.id == *id));
        }
        wanted.retain(|request| self.drawn.get(&request.id).is_none_or(|(drawn, _)| drawn != request));
        let is_busy = context.input(|input| input.pointer.any_down()) || editor.has_pending_edits();
        match &self.job {
            Some(job) if is_busy || job.remaining.iter().any(|request| !wanted.contains(request)) => {
                job.is_cancelled.store(true, Ordering::Relaxed)
            }
            None if !is_busy && !wanted.is_empty() && editor.frame_ms > 0.0 => {
                self.job = self.start(editor, wanted)
            }
            _ => {}
        }
    }

    fn receive(&mut self, context: &egui::Context) {
        while let Some(job) = &mut self.job {
            match job.reports.try_recv() {
                Ok(Report::Drawn(request, picture)) => {
                    let texture = picture.map(|Picture { width, height, rgba, .. }| {
                        let image = egui::ColorImage::from_rgba_unmultiplied(
                            [width as usize, height as usize],
                            &rgba,
                        );
                        context.load_texture("thumbnail", image, egui::TextureOptions::LINEAR)
                    });
                    job.remaining.retain(|other| other.id != request.id);
                    self.drawn.insert(request.id, (*request, texture));
                    context.request_repaint();
                }
                Ok(Report::Finished(renderer)) => (self.renderer, self.job) = (Some(renderer), None),
                Err(TryRecvError::Disconnected) => {
                    self.drawn.extend(job.remaining.drain(..).map(|request| (request.id, (request, None))));
                    self.job = None;
                }
                Err(TryRecvError::Empty) => return,
            }
        }
    }

    fn start(&mut self, editor: &Editor, requests: Vec<Request>) -> Option<Job> {
        let (gpu, on_device) = (editor.app.gpu.clone()?, editor.models.edited().gpu_model()?.clone());
        let (model, features) = (editor.model().clone(), editor.shot.crowds[editor.models.edited].features);
        let (watcher, renderer) = (Arc::clone(&editor.app.watcher), self.renderer.take());
        let (sender, reports) = channel();
        let job = Job { reports, remaining: requests.clone(), is_cancelled: Arc::default() };
        let is_cancelled = Arc::clone(&job.is_cancelled);
        let work = async move {
            let new_renderer = || {
                let mut crowd = Crowd::new(&model);
                // With the same features, it needs few shaders that the viewport has not compiled.
                crowd.features = features;
                ThumbnailRenderer::new(&gpu, crowd, &on_device).ok().map(Box::new)
            };
            let mut renderer = renderer.or_else(new_renderer)?;
            for request in requests.into_iter().take_while(|_| !is_cancelled.load(Ordering::Relaxed)) {
                let picture = renderer.draw(&request.thumbnail, request.size).await.ok();
                sender.send(Report::Drawn(Box::new(request), picture)).ok()?;
                watcher.wake();
            }
            sender.send(Report::Finished(renderer)).ok().map(|()| watcher.wake())
        };
        crate::base::platform::spawn(async {
            work.await;
        });
        Some(job)
    }
}
