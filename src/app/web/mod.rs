//! The editor in a worker of a page. `assets/web/worker.ts` is its only caller.

mod calls;
mod canvas;
mod glyphs;
mod input;

use crate::Gpu;
use crate::app::documents::SceneSource;
use crate::app::editor::{
    AppState, Autosave, AutosaveChoice, Command, Editor, Intent, OpenedDocument, Screen, SurfaceHost,
};
use crate::base::platform;
use canvas::Canvas;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use wasm_bindgen::prelude::*;

/// The path that an autosave's relative paths start from.
const AUTOSAVE_FILE: &str = "/.kept/work.json";

/// ufbx and meshoptimizer bring C's allocator, and two allocators would each claim the same memory.
#[global_allocator]
static ALLOCATOR: libc_alloc::LibcAlloc = libc_alloc::LibcAlloc;

#[wasm_bindgen]
extern "C" {
    /// Asks for a frame.
    #[wasm_bindgen(js_namespace = shapewright)]
    fn wake();

    /// Reports a fatal error.
    #[wasm_bindgen(js_namespace = shapewright)]
    fn stop(reason: &str);

    /// Passes on a fault that the device found after the call which caused it had returned.
    #[wasm_bindgen(js_namespace = shapewright)]
    fn complain(problem: &str);
}

fn js_error(error: impl Into<anyhow::Error>) -> JsError {
    JsError::new(&format!("{:#}", error.into()))
}

fn paths_of(texts: Vec<String>) -> Vec<PathBuf> {
    texts.into_iter().map(PathBuf::from).collect()
}

fn milliseconds(delay: Duration) -> f64 {
    if delay == Duration::MAX { f64::INFINITY } else { 1000.0 * delay.as_secs_f64() }
}

/// What the page has to know after a frame.
#[derive(serde::Serialize)]
struct News<'a> {
    activity: Option<String>,
    has_picture: bool,
    file_requests: Vec<platform::PageRequest>,
    autosave_choice: Option<AutosaveChoice>,
    canvas_state: &'a canvas::CanvasState,
}

#[wasm_bindgen]
pub struct Page {
    editor: Editor,
    screen: Screen,
    canvas: Canvas,
    /// Files that came together, until the last of them is here.
    received: Vec<(PathBuf, Vec<u8>)>,
}

#[wasm_bindgen]
impl Page {
    /// Opens the editor on the built-in figure. `address` is the page's URL, if it opens links that carry a shape.
    pub async fn open(
        canvas: web_sys::OffscreenCanvas,
        has_panels: bool,
        address: Option<String>,
        user_agent: &str,
    ) -> Result<Page, JsError> {
        std::panic::set_hook(Box::new(|panic| stop(&panic.to_string())));
        let canvas = Canvas::new(canvas);
        let surface = canvas.new_surface().map_err(js_error)?;
        let gpu = Gpu::for_surface(&canvas.instance, Some(&surface), None).await.map_err(js_error)?;
        gpu.device.on_uncaptured_error(Arc::new(|error| complain(&error.to_string())));
        let opened =
            OpenedDocument::new(SceneSource::of_shape(Default::default()), None).map_err(js_error)?;
        let mut editor = Editor::new(opened, AppState::of_user());
        editor.app.address = address;
        editor.app.watcher.start(wake);
        let mut screen = Screen::new(gpu, surface, &mut editor).map_err(js_error)?;
        screen.has_panels = has_panels;
        screen.context.set_os(egui::os::OperatingSystem::from_user_agent(user_agent));
        screen.context.add_glyph_rasterizer(glyphs::browser_glyphs());
        // Those keys enlarge the whole page.
        screen.context.options_mut(|options| options.zoom_with_keyboard = false);
        Ok(Self { editor, screen, canvas, received: Vec::new() })
    }

    /// Takes one `Input` of `messages.ts`.
    pub fn input(&mut self, json: &str) -> Result<(), JsError> {
        self.canvas.take(serde_json::from_str(json).map_err(js_error)?);
        Ok(())
    }

    /// Returns the milliseconds until it wants to draw again.
    pub fn draw(&mut self) -> Result<f64, JsError> {
        self.screen.draw(&mut self.canvas, &mut self.editor).map(milliseconds).map_err(js_error)
    }

    /// Collects the times of finished frames. Returns the milliseconds until it should be called again.
    pub fn poll_device(&mut self) -> Result<f64, JsError> {
        self.screen.poll_device(&mut self.editor, wake).map(milliseconds).map_err(js_error)
    }

    /// The `News` of `messages.ts`.
    pub fn news(&mut self) -> Result<String, JsError> {
        if let Some(file) = self.editor.files_in_use().first() {
            platform::work_beside(file);
        }
        let canvas_state = &self.canvas.canvas_state;
        let news = News {
            activity: self.editor.app.job_description(),
            has_picture: self.editor.frame_ms > 0.0,
            file_requests: platform::take_page_requests(),
            autosave_choice: self.editor.app.autosave_choice.take(),
            canvas_state,
        };
        let text = serde_json::to_string(&news).map_err(js_error);
        self.canvas.canvas_state.copied = None;
        text
    }

    pub fn show_problem(&mut self, problem: String) {
        self.editor.app.problem = Some(problem);
    }

    pub fn show_notice(&mut self, notice: String) {
        self.editor.app.notice = Some(notice);
    }

    /// Offers to download or discard an autosave that could not be restored whole, and shows why.
    pub fn show_unrestored(&mut self, problem: Option<String>) {
        self.editor.app.unrestored = problem;
    }

    /// Handles pending edits and finished jobs without drawing. Says whether a job is still running.
    pub fn settle(&mut self) -> bool {
        self.editor.poll();
        self.editor.update(false);
        self.editor.app.job_description().is_some()
    }

    pub fn take_problem(&mut self) -> Option<String> {
        self.editor.app.problem.take()
    }

    pub fn store_file(&self, path: &str, bytes: Vec<u8>) {
        platform::store_file(Path::new(path), bytes);
    }

    pub fn receive(&mut self, name: String, bytes: Vec<u8>) {
        self.received.push((name.into(), bytes));
    }

    /// Stores the received files as in-memory files, and returns their paths.
    pub fn store_received(&mut self) -> Vec<String> {
        let in_use = self.editor.files_in_use();
        let paths = platform::take_in(std::mem::take(&mut self.received), &in_use);
        paths.iter().map(|path| path.to_string_lossy().into_owned()).collect()
    }

    pub fn read(&self, path: &str) -> Result<Vec<u8>, JsError> {
        platform::read(Path::new(path)).map_err(js_error)
    }

    /// Answers the request to choose files. The list is empty if the user cancelled.
    pub fn chosen(&self, paths: Vec<String>) {
        platform::chosen(paths_of(paths));
    }

    pub fn dropped(&mut self, paths: Vec<String>) {
        self.canvas.drop_files(paths_of(paths));
    }

    /// Opens these files in place of the work, without a question about it.
    pub fn load(&mut self, paths: Vec<String>) -> Result<(), JsError> {
        if paths.is_empty() {
            return Err(JsError::new("there are no files to load"));
        }
        self.editor.run(Command::OpenOrAdd(paths_of(paths), Intent::Load));
        Ok(())
    }

    /// Puts up the first screen, unless there is work to go on with.
    pub fn offer_start(&mut self) {
        self.editor.app.shows_start =
            self.editor.files_in_use().is_empty() && self.editor.app.unrestored.is_none();
    }

    /// Says whether a frame has been drawn since the last call.
    pub fn take_frame(&mut self) -> bool {
        self.canvas.has_frame.take()
    }

    /// The text of the shape file in what follows a link's `#shape=`.
    pub fn text_in_link(&self, payload: &str) -> Result<String, JsError> {
        crate::app::editor::text_in_link(payload).map_err(js_error)
    }

    /// Opens the shape file that a link carried, asking first about unsaved work.
    pub fn follow_link(&mut self, paths: Vec<String>) {
        self.editor.run(Command::Open(paths_of(paths).pop()));
    }

    /// Takes a `Call` of `messages.ts`, and returns its answer.
    pub fn call(&mut self, json: &str) -> Result<String, JsError> {
        let answer = calls::answer(&mut self.editor, serde_json::from_str(json).map_err(js_error)?);
        answer.map(|answer| answer.to_string()).map_err(js_error)
    }

    /// The autosave of the committed document, in the form that `restore` takes.
    pub fn work(&self) -> Result<String, JsError> {
        serde_json::to_string(&Autosave::of(&self.editor, Path::new(AUTOSAVE_FILE)).map_err(js_error)?)
            .map_err(js_error)
    }

    /// Opens as much of an autosave as it can, from in-memory files. Returns the errors, if there were any.
    pub fn restore(&mut self, work: &str) -> Option<String> {
        let work =
            serde_json::from_str::<Autosave>(work).map_err(|error| crate::base::error::invalid!("{error}"));
        let errors = work.and_then(|work| work.restore(&mut self.editor, Path::new(AUTOSAVE_FILE)));
        let errors = errors.unwrap_or_else(|error| vec![error.to_string()]);
        (!errors.is_empty()).then(|| errors.join("\n").replace("/.kept/../", ""))
    }
}
