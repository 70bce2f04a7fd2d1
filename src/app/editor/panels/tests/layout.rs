//! The panels' layout, on a desktop and on a phone.

use super::*;
use crate::app::editor::touch_scroll::TouchScroll;
use egui::{Event, Pos2, TouchPhase};

const UPRIGHT: [f32; 2] = [390.0, 664.0];
const SIDEWAYS: [f32; 2] = [667.0, 331.0];

impl Bench {
    fn top_of(&self, slider: &str) -> f32 {
        self.0.get_by_role_and_label(Role::Slider, slider).rect().top()
    }

    /// Drags a finger in six steps, with the events that a browser sends.
    fn swipe(&mut self, from: Pos2, by: egui::Vec2) {
        let touch = |phase, pos| Event::Touch {
            device_id: egui::TouchDeviceId(0),
            id: egui::TouchId(1),
            phase,
            pos,
            force: None,
        };
        let button = |pressed, pos| Event::PointerButton {
            pos,
            button: egui::PointerButton::Primary,
            pressed,
            modifiers: Modifiers::NONE,
        };
        let mut frames =
            vec![vec![touch(TouchPhase::Start, from), Event::PointerMoved(from), button(true, from)]];
        let places = (1..=6u8).map(|step| from + by * f32::from(step) / 6.0);
        frames.extend(places.map(|at| vec![touch(TouchPhase::Move, at), Event::PointerMoved(at)]));
        frames.extend([
            Vec::new(),
            Vec::new(),
            vec![touch(TouchPhase::End, from + by), button(false, from + by), Event::PointerGone],
            Vec::new(),
        ]);
        let mut filter = TouchScroll::default();
        for events in frames {
            filter
                .filter(events, 0.25, |at| self.0.state().0.scrolls_at(at))
                .into_iter()
                .for_each(|event| self.0.event(event));
            self.0.step();
        }
        self.settle();
    }
}

#[test]
fn on_a_phone_a_scroll_that_starts_on_a_rail_moves_no_slider() {
    let mut bench = Bench::of_size(None, UPRIGHT);
    // The first touch makes the rows taller.
    bench.swipe(bench.0.get_by_label("Body").rect().center(), vec2(0.0, 0.0));
    let (rail, top) = (bench.0.get_by_role_and_label(Role::Slider, "hips").rect(), bench.top_of("hips"));
    bench.swipe(rail.left_center() + vec2(12.0, 0.0), vec2(9.0, -60.0));
    assert!(
        !bench.editor().is_unsaved() && bench.top_of("hips") < top - 50.0,
        "{top} {}",
        bench.top_of("hips")
    );
    bench.swipe(bench.0.get_by_role_and_label(Role::Slider, "hips").rect().center(), vec2(40.0, 9.0));
    assert!(bench.value("hips") > 0.4);
}

#[test]
fn a_phone_has_room_for_the_picture_and_for_sliders_either_way_up() {
    for size in [UPRIGHT, SIDEWAYS] {
        let mut bench = Bench::of_size(None, size);
        bench.swipe(bench.0.get_by_label("Body").rect().center(), vec2(0.0, 0.0));
        let picture = bench.0.get_by_label("Picture").rect();
        let rails =
            bench.0.query_all_by_role(Role::Slider).filter(|rail| rail.rect().bottom() < size[1]).count();
        assert!(picture.size().min_elem() > 260.0 && rails >= 5, "{size:?}: {picture} and {rails} sliders");
    }
}

#[test]
fn a_phone_has_one_button_to_pause_in_every_tab() {
    for size in [UPRIGHT, SIDEWAYS] {
        let mut bench = Bench::of_size(None, size);
        for tab in ["Person", "Body", "Look", "Motion", "Crowd"] {
            bench.click(tab);
            let [pause, view] = ["Pause", "View"].map(|label| bench.0.get_by_label(label).rect());
            assert!(!pause.intersects(view) && pause.right() < size[0], "{tab}: {pause}");
            bench.click("Pause");
            assert!(!bench.editor().transport.playing);
            bench.click("Play");
        }
    }
}

#[test]
fn on_a_phone_the_name_does_not_run_into_a_notice() {
    let mut bench = Bench::of_size(None, UPRIGHT);
    bench.0.get_by_label("Built-in figure");
    for text in ["Saved", "Wrote figure-shaped.glb and two levels of detail"] {
        bench.0.state_mut().1.app.notice = Some(text.to_owned());
        bench.settle();
        let notice = bench.0.get_by_label(text).rect();
        assert!(bench.0.query_by_label("Built-in figure").is_none_or(|name| !name.rect().intersects(notice)));
    }
}

#[test]
fn each_panel_has_its_own_scroll_position() {
    let mut bench = Bench::of_size(None, [1280.0, 500.0]);
    bench.click("Face");
    let jaw = bench.top_of("jaw");
    bench.click("Body");
    let hips = bench.0.get_by_role_and_label(Role::Slider, "hips").rect();
    bench.swipe(hips.center(), vec2(0.0, -80.0));
    let scrolled = bench.top_of("hips");
    bench.click("Face");
    assert!(bench.top_of("jaw") >= jaw);
    bench.click("Body");
    assert_eq!(bench.top_of("hips"), scrolled);
}

#[test]
fn a_long_clip_name_covers_no_button() {
    let folder = tempfile::tempdir().unwrap();
    let (mut contents, path) = (Model::figure().unwrap().to_contents(), folder.path().join("long.glb"));
    contents.clips[0].name =
        "Armature|mixamo.com|walk_forward_with_a_heavy_bag_take_001_retargeted".repeat(3);
    std::fs::write(&path, Model::rebuilt(contents).unwrap().to_glb().unwrap().0).unwrap();
    for size in [[1280.0, 720.0], UPRIGHT] {
        let mut bench = Bench::of_size(Some(&path), size);
        bench.0.state_mut().1.transport.clip = Some(0);
        bench.click("Motion");
        let [list, button] = ["Clip", "Pause"].map(|label| bench.0.get_by_label(label).rect());
        assert!(
            list.width() < 140.0 && list.right() <= button.left() && button.right() < size[0],
            "{list} {button}"
        );
    }
}

#[test]
fn the_notice_of_a_save_goes_at_the_next_edit() {
    let (folder, mut bench) = (tempfile::tempdir().unwrap(), Bench::open(None));
    bench.0.state_mut().1.answer(Purpose::Save, folder.path().join("mine.json"));
    bench.settle();
    bench.0.get_by_label_contains("Saved ");
    bench.click("elder");
    assert!(bench.0.query_by_label_contains("Saved ").is_none());
}

#[test]
fn every_panel_is_drawn_with_the_built_in_fonts_alone() {
    let mut bench = Bench::set_up(None, [1280.0, 1200.0], theme::apply);
    bench.click("Another colour for skin");
    bench.drag(bench.0.get_by_label("Brightness").rect().center(), &[-400.0]);
    assert!(
        bench.editor().color_of("skin").0.to_string() == "#000000" && bench.0.query_by_label("U8").is_none()
    );
    ["Body", "Measures", "Face", "Look", "Colours", "Parts", "Motion", "Crowd"]
        .into_iter()
        .for_each(|tab| bench.click(tab));
    ["All sliders", "Joints", "Humanoid map", "Options", "Inspect"]
        .into_iter()
        .for_each(|tab| bench.more(tab));
}

#[test]
fn a_japanese_name_is_drawn_with_the_systems_fonts() {
    let folder = tempfile::tempdir().unwrap();
    Bench::open(Some(&plain_model(folder.path()))).0.get_by_label("人形.glb");
}
