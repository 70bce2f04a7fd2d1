//! The viewer: a window that draws only while something changes.

mod commands;
mod desk;
mod document;
mod editor;
mod overlay;
mod panels;
mod picking;
mod screen;
mod shaping;
mod stage;
mod theme;
mod transport;
mod viewport;

use anyhow::{Result, anyhow};
pub(crate) use desk::Desk;
pub(crate) use editor::{Editor, Opened};
use screen::Screen;
use std::sync::Arc;
use std::time::Instant;
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::{StartCause, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Window, WindowId};

const NO_WINDOW: &str = "cannot open a window. It needs a display, and on Debian or Ubuntu the packages libx11-xcb1 \
    libxcursor1 libxi6 libxkbcommon-x11-0. For a picture with no display, run: shapewright render -o picture.png";

struct App {
    editor: Editor,
    adapter: Option<String>,
    screen: Option<Screen>,
    outcome: Result<()>,
}

pub(crate) fn run(editor: Editor, adapter: Option<String>) -> Result<()> {
    // winit's own message names its source file, and not the remedy.
    let event_loop = EventLoop::new().map_err(|_| anyhow!(NO_WINDOW))?;
    let mut app = App { editor, adapter, screen: None, outcome: Ok(()) };
    event_loop.run_app(&mut app)?;
    app.outcome
}

impl App {
    fn open(&mut self, event_loop: &ActiveEventLoop) -> Result<Screen> {
        let attributes = Window::default_attributes()
            .with_title("Shapewright")
            .with_inner_size(LogicalSize::new(1280, 720))
            .with_min_inner_size(LogicalSize::new(900, 480));
        let window = event_loop.create_window(attributes).map_err(|_| anyhow!(NO_WINDOW))?;
        let display = Box::new(event_loop.owned_display_handle());
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_with_display_handle_from_env(display));
        window.request_redraw();
        Ok(Screen::new(instance, Arc::new(window), &mut self.editor, self.adapter.as_deref())?)
    }

    fn fail(&mut self, event_loop: &ActiveEventLoop, error: anyhow::Error) {
        self.outcome = Err(self.editor.rescued(error));
        event_loop.exit();
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        match self.open(event_loop) {
            Ok(screen) => self.screen = Some(screen),
            Err(error) => self.fail(event_loop, error),
        }
    }

    fn new_events(&mut self, event_loop: &ActiveEventLoop, cause: StartCause) {
        if let (StartCause::ResumeTimeReached { .. }, Some(screen)) = (cause, &self.screen) {
            event_loop.set_control_flow(ControlFlow::Wait);
            screen.window.request_redraw();
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(screen) = &mut self.screen else { return };
        match event {
            WindowEvent::CloseRequested => {
                self.editor.run(commands::Command::Quit);
                screen.window.request_redraw();
            }
            WindowEvent::Destroyed => event_loop.exit(),
            WindowEvent::RedrawRequested => match screen.draw(&mut self.editor) {
                Ok(delay) => event_loop.set_control_flow(
                    Instant::now().checked_add(delay).map_or(ControlFlow::Wait, ControlFlow::WaitUntil),
                ),
                Err(error) => self.fail(event_loop, error.into()),
            },
            _ if screen.input.on_window_event(&screen.window, &event).repaint => {
                screen.window.request_redraw()
            }
            _ => {}
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if self.editor.desk.may_quit() {
            event_loop.exit();
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface and the clipboard must go before the display that they use.
        (self.editor.desk, self.editor.stage.renderer, self.screen) = Default::default();
    }
}
