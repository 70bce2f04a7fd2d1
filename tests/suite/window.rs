//! The real window, on a virtual display, with a real pointer.
#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

const WIDTH: usize = 1280;
const HEIGHT: usize = 720;
/// Where the `weight` slider's handle starts.
const HANDLE: [u32; 2] = [194, 201];

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        drop((self.0.kill(), self.0.wait()));
    }
}

struct Display {
    _server: Running,
    name: String,
    folder: tempfile::TempDir,
}

impl Display {
    fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut command = Command::new("Xvfb");
        command
            .args([
                "-displayfd",
                "1",
                "-nolisten",
                "tcp",
                "-screen",
                "0",
                &format!("{WIDTH}x{HEIGHT}x24"),
                "-fbdir",
            ])
            .arg(folder.path());
        let mut server = Running(
            command
                .stdout(Stdio::piped())
                .spawn()
                .expect("the window test needs the packages xvfb and xdotool"),
        );
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { _server: server, name: format!(":{number}"), folder }
    }

    fn act(&self, actions: &str) {
        assert!(
            Command::new("xdotool")
                .args(actions.split(' '))
                .env("DISPLAY", &self.name)
                .status()
                .unwrap()
                .success()
        );
    }

    /// The picture's pixels as blue, green and red, without the panels around it.
    fn picture(&self) -> Vec<[u8; 4]> {
        let dump = std::fs::read(self.folder.path().join("Xvfb_screen0")).unwrap();
        let rows = dump[dump.len() - 4 * WIDTH * HEIGHT..].as_chunks::<4>().0.chunks(WIDTH);
        rows.take(640).flat_map(|row| &row[360..]).copied().collect()
    }

    /// How many pixels the figure's red shirt covers.
    fn shirt(&self) -> usize {
        self.picture()
            .iter()
            .filter(|[blue, green, red, _]| *red > 130 && *green < red / 3 + 10 && *blue < red / 3)
            .count()
    }

    /// Waits until the picture has stopped changing and `holds` is true.
    #[track_caller]
    fn settle(&self, what: &str, holds: impl Fn() -> bool) {
        let deadline = Instant::now() + Duration::from_secs(180);
        loop {
            let before = self.picture();
            std::thread::sleep(Duration::from_millis(700));
            if before == self.picture() && holds() {
                return;
            }
            assert!(Instant::now() < deadline, "never saw {what}");
        }
    }
}

#[test]
fn dragging_a_slider_reshapes_the_character_and_leaves_the_camera_still() {
    let display = Display::start();
    let mut command = Command::new(env!("CARGO_BIN_EXE_shapewright"));
    let mut viewer =
        Running(command.env("DISPLAY", &display.name).env_remove("WAYLAND_DISPLAY").spawn().unwrap());
    while display.shirt() == 0 {
        assert!(viewer.0.try_wait().unwrap().is_none(), "the viewer exited");
        std::thread::sleep(Duration::from_millis(200));
    }
    // Scrubbing to the start pauses the walk.
    display.act("mousemove 700 698 mousedown 1 sleep 1 mousemove 500 698 sleep 1 mouseup 1");
    let top_of_head = || {
        display.picture().iter().position(|[blue, _, red, _]| *red > blue.saturating_add(40)).unwrap()
            / (WIDTH - 360)
    };
    display.settle("the figure", || display.shirt() > 5000);
    let (shirt, top) = (display.shirt(), top_of_head());

    let [x, y] = HANDLE;
    display.act(&format!("mousemove {x} {y} sleep 0.5 mousedown 1 sleep 0.5 mousemove {} {y} sleep 0.5 mousemove {} {y} sleep 0.5 mouseup 1", x + 30, x + 90));
    display.settle("a heavier figure", || display.shirt() > shirt + shirt / 8);
    assert!(top_of_head().abs_diff(top) <= 3, "the head moved from row {top} to {}", top_of_head());

    display.act("mousemove 294 21 sleep 0.5 click 1");
    display.settle("the figure reset", || display.shirt().abs_diff(shirt) < shirt / 50);
}
