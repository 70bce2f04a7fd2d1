//! The editor in a window of the desktop.

use crate::Gpu;
use crate::app::documents::SceneSource;
use crate::app::editor::{AppState, Command, Editor, Screen, SurfaceHost};
use crate::render::block_on;
use anyhow::{Result, anyhow};
use std::sync::Arc;
use std::time::Instant;
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Window, WindowId};

const NO_WINDOW: &str = "cannot open a window. It needs a display, and on Debian or Ubuntu the packages libx11-xcb1 \
    libxcursor1 libxi6 libxkbcommon-x11-0. For a picture with no display, run: shapewright render -o picture.png";
const NO_WAYLAND: &str = "cannot open a window through XWayland, and this build has no native Wayland. Run .ci/start \
    with DISPLAY unset, or build with the cargo feature \"wayland\"";

const SIZE: LogicalSize<f64> = LogicalSize::new(1280.0, 720.0);

struct DesktopWindow {
    window: Arc<Window>,
    instance: wgpu::Instance,
    input: egui_winit::State,
    title: String,
}

impl SurfaceHost for DesktopWindow {
    fn size(&self) -> [u32; 2] {
        self.window.inner_size().into()
    }

    fn new_surface(&self) -> Result<wgpu::Surface<'static>, wgpu::CreateSurfaceError> {
        self.instance.create_surface(Arc::clone(&self.window))
    }

    fn take_input(&mut self) -> egui::RawInput {
        self.input.take_egui_input(&self.window)
    }

    fn handle_output(&mut self, output: egui::PlatformOutput, title: String) {
        self.input.handle_platform_output(&self.window, output);
        if self.title != title {
            self.window.set_title(&title);
            self.title = title;
        }
    }

    fn before_present(&self) {
        self.window.pre_present_notify();
    }
}

struct App {
    editor: Editor,
    /// This is opened in the background, once there is a window.
    later: Option<SceneSource>,
    adapter: Option<String>,
    shown: Option<(Screen, DesktopWindow)>,
    /// When the window next wants drawing, if nothing else happens.
    next_frame: Option<Instant>,
    outcome: Result<()>,
}

pub(crate) fn run(editor: Editor, later: Option<SceneSource>, adapter: Option<String>) -> Result<()> {
    let mut builder = EventLoop::builder();
    // The default menu's Cmd+Q ends the program unasked. Without it, the keys reach our own Quit.
    #[cfg(target_os = "macos")]
    winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(&mut builder, false);
    #[cfg(windows)]
    winit::platform::windows::EventLoopBuilderExtWindows::with_any_thread(&mut builder, true);
    // winit reports dropped files on X11 but not on Wayland, so XWayland is preferred.
    #[cfg(target_os = "linux")]
    let _probe = x11_on_wayland().inspect(|_| {
        winit::platform::x11::EventLoopBuilderExtX11::with_x11(&mut builder);
    });
    // winit's own message names its source file, and not the remedy.
    let event_loop = builder.build().map_err(|_| {
        let lacks_wayland = is_wayland_session() && !cfg!(feature = "wayland");
        anyhow!(if lacks_wayland { NO_WAYLAND } else { NO_WINDOW })
    })?;
    let mut app = App { editor, later, adapter, shown: None, next_frame: None, outcome: Ok(()) };
    event_loop.run_app(&mut app)?;
    app.outcome
}

fn is_wayland_session() -> bool {
    ["WAYLAND_DISPLAY", "WAYLAND_SOCKET"].iter().any(|name| std::env::var_os(name).is_some())
}

/// A connection to the X server of a Wayland session, if there is all that winit's X11 backend needs.
///
/// winit allows only one attempt at an event loop, so this looks first. The connection must stay open, since a server
/// may reset when its last client leaves.
#[cfg(target_os = "linux")]
fn x11_on_wayland() -> Option<x11rb::rust_connection::RustConnection> {
    let is_wanted = is_wayland_session()
        && x11_dl::xlib::Xlib::open().is_ok()
        && x11_dl::xlib_xcb::Xlib_xcb::open().is_ok()
        && x11_dl::xcursor::Xcursor::open().is_ok()
        && x11_dl::xinput2::XInput2::open().is_ok()
        && xkbcommon_dl::x11::xkbcommon_x11_option().is_some();
    is_wanted.then(|| x11rb::connect(None).ok()).flatten().map(|(connection, _)| connection)
}

impl App {
    fn open(&mut self, event_loop: &ActiveEventLoop) -> Result<(Screen, DesktopWindow)> {
        // A laptop's screen at 150% is no more than 720 points high, and has a task bar.
        let screen = event_loop.primary_monitor().filter(|screen| screen.scale_factor() > 1.0);
        let room = screen.map(|screen| screen.size().to_logical::<f64>(screen.scale_factor()));
        let size = room.map_or(SIZE, |room| {
            LogicalSize::new(SIZE.width.min(0.95 * room.width), SIZE.height.min(0.85 * room.height))
        });
        let attributes = Window::default_attributes()
            .with_title("Shapewright")
            .with_inner_size(size)
            .with_min_inner_size(LogicalSize::new(360, 330));
        let window = event_loop.create_window(attributes).map_err(|_| anyhow!(NO_WINDOW))?;
        let display = Box::new(event_loop.owned_display_handle());
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_with_display_handle_from_env(display));
        window.request_redraw();
        let window = Arc::new(window);
        let surface = instance.create_surface(Arc::clone(&window)).map_err(|_| crate::Error::NoAdapter)?;
        let gpu = block_on(Gpu::for_surface(&instance, Some(&surface), self.adapter.as_deref()))?;
        let longest = gpu.device.limits().max_texture_dimension_2d as usize;
        let screen = Screen::new(gpu, surface, &mut self.editor)?;
        crate::app::editor::add_system_fonts(&screen.context);
        let waker = Arc::downgrade(&window);
        self.editor
            .app
            .watcher
            .start(move || waker.upgrade().iter().for_each(|window| window.request_redraw()));
        if let Some(source) = self.later.take() {
            self.editor.open_source(source, self.editor.transport.clock);
        }
        let input = egui_winit::State::new(
            screen.context.clone(),
            egui::ViewportId::ROOT,
            &window,
            Some(window.scale_factor() as f32),
            None,
            Some(longest),
        );
        Ok((screen, DesktopWindow { window, instance, input, title: String::new() }))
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
            Ok(shown) => self.shown = Some(shown),
            Err(error) => self.fail(event_loop, error),
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some((screen, host)) = &mut self.shown else { return };
        match event {
            WindowEvent::CloseRequested => {
                self.editor.run(Command::Quit);
                host.window.request_redraw();
            }
            WindowEvent::Destroyed => event_loop.exit(),
            WindowEvent::RedrawRequested => match screen.draw(host, &mut self.editor) {
                Ok(delay) => self.next_frame = Instant::now().checked_add(delay),
                Err(error) => self.fail(event_loop, error.into()),
            },
            _ if host.input.on_window_event(&host.window, &event).repaint => host.window.request_redraw(),
            _ => {}
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if self.editor.app.may_quit() {
            event_loop.exit();
        }
        let Some((screen, host)) = &mut self.shown else { return };
        let now = Instant::now();
        if self.next_frame.take_if(|due| *due <= now).is_some() {
            host.window.request_redraw();
        }
        match screen.poll_device(&mut self.editor, || host.window.request_redraw()) {
            Ok(delay) => {
                let next = now.checked_add(delay).into_iter().chain(self.next_frame).min();
                event_loop.set_control_flow(next.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
            }
            Err(error) => self.fail(event_loop, error.into()),
        }
    }

    fn exiting(&mut self, event_loop: &ActiveEventLoop) {
        // The system can end the window without a question, as when the user logs out or quits from the Dock.
        if !self.editor.app.wants_to_quit && self.editor.is_unsaved() {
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
        self.editor.app = AppState::default();
        self.editor.studio = None;
        self.editor.models.all.clear();
        self.shown = None;
    }
}
