//! Each panel, driven by its labels with no window and no device.

mod character;
mod creator;
mod crowds;
mod exporting;
mod files;
mod layout;

use super::{Panels, Tab};
use crate::app::documents::OpenRequest;
use crate::app::editor::state::{AppState, Command, Purpose};
use crate::app::editor::{Editor, OpenedDocument, theme};
use crate::render::DebugView;
use crate::{CharacterShape, Model};
use egui::accesskit::Role;
use egui::{Key, Modifiers, pos2, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use std::path::Path;
use std::time::{Duration, Instant};

struct Bench(Harness<'static, (Panels, Editor)>);

impl Bench {
    fn open(model: Option<&Path>) -> Self {
        Self::of_size(model, [1280.0, 1200.0])
    }

    fn of_size(model: Option<&Path>, size: [f32; 2]) -> Self {
        Self::set_up(model, size, |context| {
            theme::apply(context);
            theme::add_system_fonts(context);
        })
    }

    /// The harness fails on any letter that the context's fonts lack.
    fn set_up(model: Option<&Path>, size: [f32; 2], set_up: fn(&egui::Context)) -> Self {
        let sources = OpenRequest { model: model.map(Path::to_owned), ..OpenRequest::default() };
        let opened = OpenedDocument::new(sources.open().unwrap().single_scene(), None).unwrap();
        let editor = Editor::new(opened, AppState::default());
        editor.app.watcher.start(|| {});
        let builder =
            Harness::builder().with_size(size).with_context_setup(set_up).with_accessibility_check(false);
        let mut bench = Self(builder.build_ui_state(
            |ui, (panels, editor): &mut (Panels, Editor)| panels.show(ui, editor, Default::default()),
            (Panels::default(), editor),
        ));
        bench.settle();
        bench
    }

    fn editor(&self) -> &Editor {
        &self.0.state().1
    }

    #[track_caller]
    fn wait_until(&mut self, holds: impl Fn(&Editor) -> bool) {
        let deadline = Instant::now() + Duration::from_secs(60);
        self.0.run_steps(3);
        while !holds(self.editor()) {
            assert!(Instant::now() < deadline, "it never happened");
            std::thread::sleep(Duration::from_millis(10));
            self.0.step();
        }
        self.0.run_steps(2);
    }

    fn settle(&mut self) {
        self.wait_until(|editor| editor.app.activity().is_none());
    }

    #[track_caller]
    fn click(&mut self, label: &str) {
        self.0.get_by_label(label).click();
        self.settle();
    }

    /// Opens one of the tabs that are under More.
    #[track_caller]
    fn more(&mut self, tab: &str) {
        self.click("More");
        self.click(tab);
    }

    #[track_caller]
    fn tick(&mut self, label: &str) {
        self.0.get_by_role_and_label(Role::CheckBox, label).click();
        self.settle();
    }

    #[track_caller]
    fn menu(&mut self, menu: &str, item: &str) {
        self.click(menu);
        self.0.get_by_label_contains(item).click();
        self.settle();
    }

    fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.0.key_press_modifiers(modifiers, key);
        self.settle();
    }

    #[track_caller]
    fn enter(&mut self, label: &str, text: &str) {
        self.0.get_by_label(label).focus();
        self.settle();
        self.press(Modifiers::COMMAND, Key::A);
        self.0.event(egui::Event::Text(text.to_owned()));
        self.press(Modifiers::NONE, Key::Enter);
    }

    fn drag(&mut self, from: egui::Pos2, steps: &[f32]) {
        self.0.hover_at(from);
        self.0.drag_at(from);
        steps.iter().for_each(|&step| self.0.hover_at(from + vec2(step, 0.0)));
        self.0.drop_at(from + vec2(steps.last().copied().unwrap_or(0.0), 0.0));
        self.settle();
    }

    /// Clicks where a point of the world shows.
    fn click_at(&mut self, point: glam::Vec3) {
        let rect = self.0.get_by_label("Picture").rect();
        let clip = self.editor().scene.camera.clip_from_world(rect.aspect_ratio()).project_point3(point);
        self.drag(
            pos2(
                rect.center().x + clip.x * rect.width() / 2.0,
                rect.center().y - clip.y * rect.height() / 2.0,
            ),
            &[],
        );
    }

    fn value(&self, name: &str) -> f32 {
        self.editor().slider_value(self.editor().sliders().iter().find(|slider| slider.name == name).unwrap())
    }
}

/// The figure with no targets, under a name in another script.
fn plain_model(folder: &Path) -> std::path::PathBuf {
    let path = folder.join("人形.glb");
    std::fs::write(
        &path,
        Model::figure().unwrap().bake(&CharacterShape::default(), &[]).unwrap().to_glb().unwrap().0,
    )
    .unwrap();
    path
}
