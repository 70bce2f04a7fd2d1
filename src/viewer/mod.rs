//! The viewer: a window that draws only while something changes.

mod commands;
mod desk;
mod directing;
mod document;
mod dressing;
mod editor;
mod haste;
mod jobs;
mod motion;
mod opened;
mod overlay;
mod pacing;
mod panels;
mod presets;
mod requests;
mod screen;
mod sculpting;
mod shaping;
mod stage;
mod staged;
mod stopwatch;
mod tailoring;
mod theme;
mod transport;
mod viewport;
mod watch;

use anyhow::{Result, anyhow};
pub(crate) use desk::Desk;
pub(crate) use editor::Editor;
pub(crate) use opened::Opened;
use screen::Screen;
use std::sync::Arc;
use std::time::Instant;
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Window, WindowId};

const NO_WINDOW: &str = "cannot open a window. It needs a display, and on Debian or Ubuntu the packages libx11-xcb1 \
    libxcursor1 libxi6 libxkbcommon-x11-0. For a picture with no display, run: shapewright render -o picture.png";

struct App {
    editor: Editor,
    adapter: Option<String>,
    screen: Option<Screen>,
    /// When the window next wants drawing, if nothing else happens.
    next_frame: Option<Instant>,
    outcome: Result<()>,
}

pub(crate) fn run(editor: Editor, adapter: Option<String>) -> Result<()> {
    let mut builder = EventLoop::builder();
    // The default menu's Cmd+Q ends the program unasked. Without it, the keys reach our own Quit.
    #[cfg(target_os = "macos")]
    winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(&mut builder, false);
    // winit's own message names its source file, and not the remedy.
    let event_loop = builder.build().map_err(|_| anyhow!(NO_WINDOW))?;
    let mut app = App { editor, adapter, screen: None, next_frame: None, outcome: Ok(()) };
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
        if self.outcome.is_ok() {
            self.outcome = Err(self.editor.rescued(error));
        }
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

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(screen) = &mut self.screen else { return };
        match event {
            WindowEvent::CloseRequested => {
                self.editor.run(requests::Command::Quit);
                screen.window.request_redraw();
            }
            WindowEvent::Destroyed => event_loop.exit(),
            WindowEvent::RedrawRequested => match screen.draw(&mut self.editor) {
                Ok(delay) => self.next_frame = Instant::now().checked_add(delay),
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
        let Some(screen) = &mut self.screen else { return };
        let now = Instant::now();
        if self.next_frame.take_if(|due| *due <= now).is_some() {
            screen.window.request_redraw();
        }
        match screen.glance(&mut self.editor) {
            Ok(delay) => {
                let next = now.checked_add(delay).into_iter().chain(self.next_frame).min();
                event_loop.set_control_flow(next.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
            }
            Err(error) => self.fail(event_loop, error.into()),
        }
    }

    fn exiting(&mut self, event_loop: &ActiveEventLoop) {
        // The system can end the window without a question, as when the user logs out or quits from the Dock.
        if !self.editor.desk.wants_to_quit && self.editor.is_unsaved() {
            self.fail(event_loop, anyhow!("the window was closed from outside"));
        }
        // macOS ends the program as soon as this returns.
        if cfg!(target_os = "macos")
            && let Err(error) = &self.outcome
        {
            eprintln!("error: {error:#}");
            std::process::exit(1);
        }
        // The surface and the clipboard must go before the display that they use.
        self.editor.desk = Desk::default();
        self.editor.studio = None;
        self.editor.stages.all.clear();
        self.screen = None;
    }
}
