//! The canvas that the editor is shown in, and what waits to go in and out of it.

use super::input::Input;
use crate::app::editor::SurfaceHost;
use egui::{CursorIcon, RawInput};
use std::path::{Path, PathBuf};
use std::pin::Pin;
use std::sync::Arc;
use web_time::Instant;

/// What the panels ask of the page.
#[derive(Default, serde::Serialize)]
pub(super) struct CanvasState {
    title: String,
    /// The cursor's CSS name.
    cursor: &'static str,
    takes_text: bool,
    pub copied: Option<String>,
}

pub(super) struct Canvas {
    pub instance: wgpu::Instance,
    pub canvas_state: CanvasState,
    pub has_frame: std::cell::Cell<bool>,
    element: web_sys::OffscreenCanvas,
    pixels: [u32; 2],
    /// The device pixels in one CSS pixel.
    scale: f32,
    modifiers: egui::Modifiers,
    waiting: RawInput,
    begun: Instant,
}

#[derive(Debug)]
struct InMemoryFile(PathBuf);

impl egui::DroppedFile for InMemoryFile {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes_async(&self) -> Pin<Box<dyn Future<Output = Result<Vec<u8>, String>> + '_>> {
        Box::pin(async { crate::base::platform::read(&self.0).map_err(|error| error.to_string()) })
    }
}

impl Canvas {
    pub fn new(element: web_sys::OffscreenCanvas) -> Self {
        Self {
            instance: wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle()),
            canvas_state: CanvasState::default(),
            has_frame: false.into(),
            element,
            pixels: [0, 0],
            scale: 1.0,
            modifiers: Default::default(),
            waiting: RawInput::default(),
            begun: Instant::now(),
        }
    }

    pub fn take(&mut self, input: Input) {
        if let Input::Size { pixels, scale } = input {
            (self.pixels, self.scale) = (pixels, scale);
        }
        self.waiting.events.extend(input.event(&mut self.modifiers));
    }

    pub fn drop_files(&mut self, paths: Vec<PathBuf>) {
        paths.into_iter().for_each(|path| self.waiting.dropped_files.push(Arc::new(InMemoryFile(path))));
    }
}

impl SurfaceHost for Canvas {
    fn size(&self) -> [u32; 2] {
        self.pixels
    }

    fn new_surface(&self) -> Result<wgpu::Surface<'static>, wgpu::CreateSurfaceError> {
        self.instance.create_surface(wgpu::SurfaceTarget::OffscreenCanvas(self.element.clone()))
    }

    fn take_input(&mut self) -> RawInput {
        let mut input = std::mem::take(&mut self.waiting);
        let size = egui::Vec2::from(self.pixels.map(|side| side as f32 / self.scale));
        input.screen_rect = Some(egui::Rect::from_min_size(egui::Pos2::ZERO, size));
        input.time = Some(self.begun.elapsed().as_secs_f64());
        input.viewports.entry(egui::ViewportId::ROOT).or_default().native_pixels_per_point = Some(self.scale);
        input
    }

    fn before_present(&self) {
        self.has_frame.set(true);
    }

    fn handle_output(&mut self, output: egui::PlatformOutput, title: String) {
        self.canvas_state.title = title;
        self.canvas_state.takes_text = output.ime.is_some();
        self.canvas_state.cursor = match output.cursor_icon {
            CursorIcon::Text => "text",
            CursorIcon::PointingHand => "pointer",
            CursorIcon::ResizeHorizontal | CursorIcon::ResizeEast | CursorIcon::ResizeWest => "ew-resize",
            CursorIcon::ResizeVertical | CursorIcon::ResizeNorth | CursorIcon::ResizeSouth => "ns-resize",
            _ => "default",
        };
        for command in output.commands {
            if let egui::OutputCommand::CopyText(text) = command {
                self.canvas_state.copied = Some(text);
            }
        }
    }
}
