//! The real window, on a virtual display, with a real pointer.
#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

const WIDTH: usize = 1280;
const HEIGHT: usize = 720;
const WEIGHT: [i32; 2] = [213, 142];
const MUSCLE: [i32; 2] = [213, 169];

fn is_shirt([red, green, blue]: [u8; 3]) -> bool {
    red > 130 && green < red / 3 + 10 && blue < red / 3
}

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
        rows.take(640).skip(40).flat_map(|row| &row[380..]).copied().collect()
    }

    /// Drops a file on the viewer as a file manager does, by the XDND protocol.
    fn drop_file(&self, file: &std::path::Path) {
        use x11rb::connection::Connection;
        use x11rb::protocol::Event;
        use x11rb::protocol::xproto::*;
        use x11rb::wrapper::ConnectionExt as _;
        let (server, screen) = x11rb::connect(Some(&self.name)).unwrap();
        let atom = |name: &str| server.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom;
        let root = server.setup().roots[screen].root;
        let takes_drops = |window: &u32| {
            let property = server.get_property(false, *window, atom("XdndAware"), AtomEnum::ANY, 0, 1);
            property.unwrap().reply().unwrap().value_len > 0
        };
        let viewer =
            server.query_tree(root).unwrap().reply().unwrap().children.into_iter().find(takes_drops).unwrap();
        let source = server.generate_id().unwrap();
        server
            .create_window(0, source, root, 0, 0, 1, 1, 0, WindowClass::INPUT_ONLY, 0, &Default::default())
            .unwrap();
        server.set_selection_owner(source, atom("XdndSelection"), 0u32).unwrap();
        let tell = |kind: &str, words: [u32; 5]| {
            let message = ClientMessageEvent::new(32, viewer, atom(kind), words);
            server.send_event(false, viewer, EventMask::NO_EVENT, message).unwrap().check().unwrap();
        };
        tell("XdndEnter", [source, 5 << 24, atom("text/uri-list"), 0, 0]);
        tell("XdndPosition", [source, 0, (700 << 16) | 300, 0, atom("XdndActionCopy")]);
        let SelectionRequestEvent { time, requestor, selection, target, property, .. } = loop {
            if let Event::SelectionRequest(request) = server.wait_for_event().unwrap() {
                break request;
            }
        };
        let list = format!("file://{}\r\n", file.display());
        server.change_property8(PropMode::REPLACE, requestor, property, target, list.as_bytes()).unwrap();
        let response_type = SELECTION_NOTIFY_EVENT;
        let answer =
            SelectionNotifyEvent { response_type, sequence: 0, time, requestor, selection, target, property };
        server.send_event(false, requestor, EventMask::NO_EVENT, answer).unwrap();
        tell("XdndDrop", [source, 0, 0, 0, 0]);
        // The viewer's last message needs the source window to be there still.
        let finished = atom("XdndFinished");
        while !matches!(server.wait_for_event().unwrap(), Event::ClientMessage(message) if message.type_ == finished)
        {
        }
    }

    fn shirt(&self) -> usize {
        self.picture().iter().filter(|&&[blue, green, red, _]| is_shirt([red, green, blue])).count()
    }

    /// Starts the viewer, on the Body tab, and pauses it at the start of its clip.
    fn view(&self, arguments: &[&str]) -> Running {
        let mut command = self.shapewright(arguments);
        let mut viewer =
            Running(command.env("DISPLAY", &self.name).env_remove("WAYLAND_DISPLAY").spawn().unwrap());
        while self.picture().iter().all(|pixel| pixel[..3] == [0; 3]) {
            assert!(viewer.0.try_wait().unwrap().is_none(), "the viewer exited");
            std::thread::sleep(Duration::from_millis(200));
        }
        // These are the first screen's card for the figure, and the Body tab.
        if arguments.is_empty() {
            self.act("mousemove 320 330 sleep 1 click 1");
        }
        self.act("mousemove 88 48 click 1");
        while self.shirt() < 5000 {
            assert!(viewer.0.try_wait().unwrap().is_none(), "the viewer exited");
            std::thread::sleep(Duration::from_millis(200));
        }
        // With no window manager, nothing else gives it the keyboard.
        self.act("search --name Shapewright windowfocus");
        self.drag([700, 698], -200);
        self.settle("the figure", || self.shirt() > 5000);
        viewer
    }

    fn shapewright(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_shapewright"));
        command.args(arguments).current_dir(&self.folder).env("XDG_CONFIG_HOME", self.folder.path());
        command
    }

    /// The button is held until the picture has stopped changing, however slowly frames come.
    fn drag(&self, [x, y]: [i32; 2], across: i32) {
        self.act(&format!("mousemove {x} {y} sleep 0.5 mousedown 1 sleep 0.5 mousemove {} {y} sleep 0.5 mousemove {} {y} sleep 0.5", x + across / 3, x + across));
        self.settle("the drag end", || true);
        self.act("mouseup 1");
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
    let _viewer = display.view(&[]);
    let top_of_head = || {
        display.picture().iter().position(|[blue, _, red, _]| *red > blue.saturating_add(40)).unwrap()
            / (WIDTH - 380)
    };
    let (shirt, top) = (display.shirt(), top_of_head());
    display.drag(WEIGHT, 90);
    display.settle("a heavier figure", || display.shirt() > shirt + shirt / 8);
    assert!(top_of_head().abs_diff(top) <= 3, "the head moved from row {top} to {}", top_of_head());
}

#[test]
fn what_is_edited_undone_and_saved_in_the_window_renders_the_same() {
    let display = Display::start();
    let file = |name: &str| display.folder.path().join(name);
    std::fs::copy(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/figure.glb"), file("hero.glb")).unwrap();
    std::fs::write(file("mine.json"), r#"{"target": "hero.glb"}"#).unwrap();
    let rendered = || {
        let arguments = ["render", "mine.json", "--clip", "walk", "--fit", "rest", "-o", "out.png"];
        assert!(display.shapewright(&arguments).status().unwrap().success());
        image::open(file("out.png")).unwrap().into_rgb8().pixels().filter(|pixel| is_shirt(pixel.0)).count()
            as f32
    };
    let _viewer = display.view(&["mine.json"]);
    let (shown_before, rendered_before) = (display.shirt(), rendered());

    display.drag(WEIGHT, 90);
    display.settle("more weight", || display.shirt() > shown_before + shown_before / 8);
    let heavy = display.picture();
    display.drag(MUSCLE, 90);
    display.settle("more muscle", || display.picture() != heavy);
    display.act("key ctrl+z");
    display.settle("the muscle undone", || display.picture() == heavy);
    display.act("key ctrl+s");
    let saved = || shapewright::CharacterShape::open(file("mine.json")).unwrap().sliders;
    display.settle("the file saved", || !saved().is_empty());

    assert_eq!(saved(), [shapewright::ShapeSlider { name: "weight".into(), value: 1.0 }]);
    let (shown, drawn) = (display.shirt() as f32 / shown_before as f32, rendered() / rendered_before);
    assert!(
        (shown - drawn).abs() < 0.03,
        "the shirt grew by {shown} in the window, and by {drawn} in the picture"
    );
}

#[test]
fn a_drag_on_the_body_shapes_it_and_a_quick_click_moves_a_slider() {
    let display = Display::start();
    let path = display.folder.path().join("mine.json");
    std::fs::write(&path, "{}").unwrap();
    let _viewer = display.view(&["mine.json"]);
    let saved = || shapewright::CharacterShape::open(&path).unwrap().sliders;
    // The shirt's left edge in the picture, near its hem.
    let edge = || {
        let picture = display.picture();
        let rows = picture.chunks(WIDTH - 380).enumerate();
        let firsts: Vec<_> = rows
            .filter_map(|(y, row)| {
                Some([
                    380 + row.iter().position(|&[blue, green, red, _]| is_shirt([red, green, blue]))?,
                    40 + y,
                ])
            })
            .collect();
        // Its stripes slant, so no single row will do.
        let leftmost = firsts[firsts.len() - 40..].iter().min().unwrap();
        leftmost.map(|pixels| pixels as i32)
    };
    let [x, y] = edge();
    display.act("mousemove 1200 100 key s");
    display.drag([x + 3, y], -10);
    display.act("mousemove 1200 100 key s key ctrl+s");
    display.settle("the shirt pulled out", || !saved().is_empty() && (6..=18).contains(&(x - edge()[0])));

    display.act("key ctrl+z key ctrl+s");
    display.settle("the whole drag undone", || saved().is_empty());
    display.act("mousemove 260 142 click --delay 0 1 key ctrl+s");
    display
        .settle("the click", || saved().iter().any(|slider| slider.name == "weight" && slider.value > 0.5));
}

#[test]
fn on_a_wayland_desktop_the_window_takes_a_dropped_folder_through_x11() {
    let display = Display::start();
    let file = |name: &str| display.folder.path().join(name);
    std::fs::create_dir(file("pack")).unwrap();
    std::fs::write(file("pack/red.mtl"), "newmtl red\nKd 0.8 0 0\nKs 0 0 0\n").unwrap();
    let triangle = "v -1 0 0\nv 1 0 0\nv 0 2 0\nf 1 2 3\n";
    std::fs::write(file("pack/red.obj"), format!("mtllib red.mtl\nusemtl red\n{triangle}")).unwrap();
    std::fs::write(file("pack/package.json"), r#"{"name": "red"}"#).unwrap();
    std::fs::write(file("plain.obj"), triangle).unwrap();
    let mut command = display.shapewright(&["plain.obj"]);
    let mut viewer = Running(
        command.env("DISPLAY", &display.name).env("WAYLAND_DISPLAY", file("wayland-0")).spawn().unwrap(),
    );
    while display.picture().iter().all(|pixel| pixel[..3] == [0; 3]) {
        assert!(viewer.0.try_wait().unwrap().is_none(), "the viewer exited");
        std::thread::sleep(Duration::from_millis(200));
    }
    assert_eq!(display.shirt(), 0);
    display.drop_file(&file("pack"));
    display.settle("the red triangle", || display.shirt() > 5000);
}
