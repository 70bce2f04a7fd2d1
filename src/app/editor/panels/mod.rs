//! The window's layout. Each panel is a function of a `Ui` and the `Editor`.

mod body;
mod clip_choices;
mod color_picker;
mod colors;
mod crowd;
#[cfg(feature = "cli")]
mod data_set;
mod direction;
mod export;
mod face;
mod gallery;
mod group;
mod hover;
mod humanoid;
mod inspect;
mod joints;
mod list;
mod lock;
mod look;
mod menu;
mod messages;
mod motion;
mod options;
mod person;
mod population;
mod questions;
mod row;
mod scene;
mod selection;
mod shared;
mod sketch;
mod sliders;
mod start;
mod tabs;
#[cfg(test)]
mod tests;
mod timeline;
mod tracks;
mod worn;

use super::edits::{Measurements, Selection};
use super::state::{Editor, Intent, Purpose};
use super::viewport::{
    self, Overlay, Pen, SculptTool, paint_group, paint_humanoid_map, paint_measures, paint_outline,
};
use crate::render::DebugView;
use crate::{Hit, Model};
use egui::{CentralPanel, Frame, Margin, Panel, Rect, RichText, ScrollArea, Ui};
use shared::Shared;
use tabs::Tab;

/// Below this width or height in points, the window is laid out as for a phone.
const COMPACT_SIZE: [f32; 2] = [680.0, 470.0];

/// What the panels remember that is no part of the character.
#[derive(Default)]
pub(super) struct Panels {
    tab: Tab,
    /// The place that was clicked on a model, which shows instead of the tab.
    selection: Option<(Model, Selection)>,
    shared: Shared,
    start: start::State,
    person: person::State,
    body: body::State,
    face: face::State,
    look: look::State,
    joints: joints::State,
    clip_search: String,
    joint_search: String,
    sculpting: SculptTool,
    overlay: Overlay,
    sketch: Option<sketch::Sketch>,
    /// Whether the last frame showed a scene.
    had_scene: bool,
    /// Where the controls were in the last frame.
    controls_rect: Option<Rect>,
}

impl Panels {
    /// Lays out one frame, and applies its edits.
    pub fn show(&mut self, ui: &mut Ui, editor: &mut Editor, picture: egui::TextureId) {
        let frame = Frame::new().fill(ui.visuals().panel_fill).inner_margin(Margin::symmetric(12, 8));
        if std::mem::replace(&mut self.had_scene, editor.is_full_scene()) != editor.is_full_scene() {
            self.tab = if self.had_scene { Tab::Crowd } else { Tab::default() };
        }
        if self.tab != Tab::Crowd || !self.had_scene {
            self.sketch = None;
        }
        self.selection.take_if(|_| editor.close_up.is_none());
        if self.selection.as_ref().is_some_and(|(model, _)| !model.is(editor.model())) {
            self.open(editor, self.tab);
        }
        let intent = match self.tab {
            Tab::Motion if !self.had_scene => Intent::As(Purpose::AddMotion),
            Tab::Look if !self.had_scene => Intent::As(Purpose::Wear(None)),
            _ => Intent::Any,
        };
        let room = ui.ctx().content_rect().size();
        let is_compact = room.x < COMPACT_SIZE[0] || room.y < COMPACT_SIZE[1];
        if is_compact || ui.input(|input| input.has_touch_screen()) {
            ui.spacing_mut().interact_size.y = 28.0;
        }
        // A click that was meant for the first screen must not reach what is behind it, even before it is drawn.
        if editor.app.shows_start {
            ui.disable();
        }
        // A phone has no room for the timeline, but beside the clips.
        let has_timeline = !is_compact || self.tab == Tab::Motion;
        Panel::top("menu")
            .frame(frame.inner_margin(Margin::symmetric(8, 3)))
            .show(ui, |ui| menu::show(ui, editor, &mut self.overlay, intent, has_timeline));
        let controls = match is_compact {
            true if room.x < room.y => {
                Panel::bottom("controls below").resizable(false).exact_size(0.52 * room.y)
            }
            true => Panel::left("controls beside").resizable(false).exact_size((0.55 * room.x).min(372.0)),
            false => Panel::left("controls").default_size(372.0).size_range(372.0..=720.0),
        };
        let controls = controls.frame(frame).show(ui, |ui| {
            if is_compact && has_timeline {
                Panel::bottom("small timeline")
                    .frame(Frame::new().inner_margin(Margin::symmetric(0, 4)))
                    .resizable(false)
                    .show(ui, |ui| timeline::show(ui, editor));
            }
            self.controls(ui, editor)
        });
        self.controls_rect = Some(controls.response.rect);
        if !is_compact {
            Panel::bottom("timeline").frame(frame).resizable(false).show(ui, |ui| timeline::show(ui, editor));
        }
        CentralPanel::no_frame().show(ui, |ui| self.picture(ui, editor, picture));
        if start::show(ui.ctx(), editor, &mut self.start) == Some(start::Start::Crowd) {
            self.tab = Tab::Crowd;
        }
        self.shared.thumbnails.update(ui.ctx(), editor);
        // The heat maps follow whichever joint and slider were last touched.
        let touched = self.shared.sliders.touched.as_ref();
        let touched =
            touched.and_then(|name| editor.sliders().iter().position(|slider| slider.name == *name));
        match &mut editor.debug_view {
            Some(DebugView::Weights(joint)) => *joint = editor.joint,
            Some(DebugView::SliderReach(slider)) => *slider = touched,
            _ => {}
        }
    }

    /// Whether a finger that comes down here may scroll.
    pub fn scrolls_at(&self, at: egui::Pos2) -> bool {
        self.controls_rect.is_some_and(|rect| rect.contains(at))
    }

    fn picture(&mut self, ui: &mut Ui, editor: &mut Editor, picture: egui::TextureId) {
        let locked: Vec<String> = self.shared.sliders.locked.iter().cloned().collect();
        let (rect, clicked) = viewport::show(ui, editor, picture, &mut self.sculpting, &locked);
        if let Some(direction) = clicked {
            self.pick(editor, direction);
            ui.ctx().request_repaint();
        }
        self.shared.hover.highlight(editor);
        apply_edits(ui, editor, rect);
        messages::paint_opening(ui, rect, editor);
        let pen = Pen::new(ui, rect, editor);
        self.overlay.paint(&pen, editor, self.tab == Tab::Joints);
        let tab = self.selection.is_none().then_some(self.tab);
        match tab {
            Some(Tab::Crowd) => self.paint_ground(&pen, editor),
            Some(Tab::HumanoidMap) => paint_humanoid_map(&pen, editor),
            Some(Tab::Body)
                if self.body.shows_measures && (!editor.is_full_scene() || editor.picked.is_some()) =>
            {
                let measurements = Measurements::of(&mut self.body.measurements, editor);
                paint_measures(&pen, editor, measurements, self.body.touched, body::unit(editor));
            }
            _ => {}
        }
    }

    /// Shows only the viewport, for a page that has controls of its own.
    pub fn show_picture_alone(&mut self, ui: &mut Ui, editor: &mut Editor, picture: egui::TextureId) {
        CentralPanel::no_frame().show(ui, |ui| {
            let rect = viewport::show_alone(ui, editor, picture);
            apply_edits(ui, editor, rect);
        });
    }

    /// Paints the selected group's places, and the outline that is being sketched.
    fn paint_ground(&self, pen: &Pen, editor: &Editor) {
        if !editor.follows_keys || self.overlay.shows_floor {
            paint_group(pen, editor, self.overlay.shows_floor);
        }
        if let Some(sketch) = &self.sketch {
            paint_outline(pen, &sketch.points, sketch.is_closed(), super::theme::ACCENT);
        }
    }

    fn pick(&mut self, editor: &mut Editor, direction: glam::Vec3) {
        if let Some(sketch) = &mut self.sketch {
            return sketch.points.extend(editor.ground_at(direction));
        }
        let picked = editor.picked_person();
        let node_of = |editor: &Editor, hit: &Hit| editor.model().joint_nodes().nth(hit.joint?);
        match editor.cast_ray(direction) {
            None if self.selection.is_some() => self.open(editor, self.tab),
            None => editor.pick(None),
            Some((person, _)) if !editor.document.is_single() && picked != Some(person) => {
                editor.pick(Some(person));
                self.open(editor, self.tab);
            }
            Some((_, hit)) if self.tab == Tab::HumanoidMap => {
                let model = editor.model();
                let mut chain = node_of(editor, &hit)
                    .into_iter()
                    .flat_map(|node| model.hierarchy().self_and_ancestors(node));
                let role = chain.find_map(|node| model.body().ok()?.role_of(node));
                drop(chain);
                editor.role = role;
            }
            Some((_, hit)) if matches!(self.tab, Tab::Joints | Tab::Inspect) => {
                editor.joint = node_of(editor, &hit).or(editor.joint);
                self.joints.reveal();
            }
            Some((_, hit)) => self.selection = Some((editor.model().clone(), editor.point_at(&hit))),
        }
    }

    /// Shows a tab, with the camera where it needs it.
    fn open(&mut self, editor: &mut Editor, tab: Tab) {
        (self.tab, self.selection) = (tab, None);
        editor.end_close_up();
        if tab == Tab::Face {
            editor.close_up_on_face()
        }
    }

    fn controls(&mut self, ui: &mut Ui, editor: &mut Editor) {
        let shown = self.selection.is_none().then_some(self.tab);
        if let Some(tab) = tabs::show(ui, shown, self.had_scene) {
            self.open(editor, tab);
        }
        messages::show(ui, editor);
        // A message that comes or goes between a press and its release must not give the controls other IDs.
        ui.scope_builder(egui::UiBuilder::new().scope_id(egui::Id::unique("page")), |ui| {
            match self.selection.clone() {
                Some((_, selection)) => self.selected(ui, editor, &selection),
                None => self.page(ui, editor),
            }
        });
    }

    fn selected(&mut self, ui: &mut Ui, editor: &mut Editor, selection: &Selection) {
        let is_escaped =
            editor.app.question.is_none() && ui.input(|input| input.key_pressed(egui::Key::Escape));
        ui.horizontal(|ui| {
            if ui.button("‹ Back").clicked() || is_escaped {
                self.open(editor, self.tab);
            }
            let title = selection
                .choice
                .as_ref()
                .map_or_else(|| capitalized(&selection.title), |choice| look::title_of(choice).1);
            ui.add(egui::Label::new(RichText::new(title).heading().strong()).truncate());
        });
        scrolled(ui, &selection.title, |ui| selection::show(ui, editor, selection, &mut self.shared));
    }

    fn page(&mut self, ui: &mut Ui, editor: &mut Editor) {
        let (is_scene, tab, shared) = (editor.is_full_scene(), self.tab, &mut self.shared);
        match tab {
            Tab::Crowd if is_scene => {
                scrolled(ui, "scene", |ui| scene::show(ui, editor, &mut self.sketch, &mut self.overlay))
            }
            Tab::Motion | Tab::HumanoidMap if is_scene => drop(ui.weak("A group's clips are under Scene.")),
            _ if tab.edits_a_person() && is_scene && editor.picked.is_none() => {
                drop(ui.weak("Click someone to edit them."))
            }
            Tab::Person => scrolled(ui, tab, |ui| person::show(ui, editor, &mut self.person, shared)),
            Tab::Body => scrolled(ui, tab, |ui| body::show(ui, editor, &mut self.body, shared)),
            Tab::Face => scrolled(ui, tab, |ui| face::show(ui, editor, &mut self.face, shared)),
            Tab::Look => look::show(ui, editor, &mut self.look, shared),
            Tab::Motion => scrolled(ui, tab, |ui| {
                motion::show(ui, editor, &mut self.clip_search, &mut shared.thumbnails)
            }),
            Tab::Crowd => scrolled(ui, tab, |ui| crowd::show(ui, editor)),
            Tab::Sliders => sliders::show(ui, editor, (&mut shared.sliders, &mut shared.hover)),
            Tab::Joints => joints::show(ui, editor, &mut self.joints, &mut shared.hover),
            Tab::HumanoidMap => humanoid::show(ui, editor, &mut self.joint_search),
            Tab::Options => scrolled(ui, tab, |ui| options::show(ui, editor)),
            Tab::Inspect => scrolled(ui, tab, |ui| {
                inspect::show(ui, editor, &mut self.overlay, &mut shared.sliders.touched)
            }),
        }
    }
}

fn apply_edits(ui: &Ui, editor: &mut Editor, picture: Rect) {
    let size = [picture.width(), picture.height()];
    editor.picture_size = size.map(|side| ((side * ui.pixels_per_point()).round() as u32).max(1));
    questions::show(ui.ctx(), editor);
    editor.poll();
    editor.update(ui.input(|input| input.pointer.any_down()));
}

/// Each `page` has a scroll position of its own.
fn scrolled(ui: &mut Ui, page: impl std::hash::Hash + std::fmt::Debug, contents: impl FnOnce(&mut Ui)) {
    ui.push_id(page, |ui| ScrollArea::vertical().auto_shrink(false).show(ui, contents));
}

/// A part's name as a title, such as "Sun hat".
fn capitalized(name: &str) -> String {
    let name = name.replace('_', " ");
    name.chars().take(1).flat_map(char::to_uppercase).chain(name.chars().skip(1)).collect()
}

fn heading(ui: &mut Ui, text: &str) {
    ui.add_space(6.0);
    ui.label(RichText::new(text).strong());
}

/// A search box. It returns a test for names.
fn search(ui: &mut Ui, text: &mut String, hint: &str) -> impl Fn(&str) -> bool + use<> {
    let field = ui.add(
        egui::TextEdit::singleline(text)
            .hint_text(hint)
            .desired_width(f32::INFINITY)
            .margin(Margin::symmetric(6, 4)),
    );
    named(&field, hint);
    let plain = |text: &str| crate::base::names::folded(text).replace('_', " ");
    let wanted = plain(text);
    move |name| wanted.is_empty() || plain(name).contains(&wanted)
}

fn select_text(field: &egui::Response, range: egui::text::CCursorRange) {
    let mut edit = egui::TextEdit::load_state(&field.ctx, field.id).unwrap_or_default();
    edit.cursor.set_char_range(Some(range));
    edit.store(&field.ctx, field.id);
}

/// Tells screen readers what a control with no text of its own is.
fn named(control: &egui::Response, name: &str) {
    control.ctx.accesskit_node_builder(control.id, |node| node.set_label(name));
}
