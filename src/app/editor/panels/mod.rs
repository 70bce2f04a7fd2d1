//! The window's layout. Each panel is a function of a `Ui` and the `Editor`.

mod body;
mod clip_choices;
mod colors;
mod crowd;
#[cfg(feature = "cli")]
mod data_set;
mod direction;
mod export;
mod group;
mod humanoid;
mod inspect;
mod joints;
mod lock;
mod look;
mod menu;
mod messages;
mod motion;
mod options;
mod population;
mod questions;
mod row;
mod scene;
mod sketch;
mod sliders;
#[cfg(test)]
mod tests;
mod timeline;
mod tracks;
mod worn;

use super::edits::Measurements;
use super::state::{Editor, Intent, Purpose};
use super::viewport::{
    self, Overlay, Pen, SculptTool, paint_group, paint_humanoid_map, paint_measures, paint_outline,
};
use crate::Hit;
use crate::render::DebugView;
use egui::{CentralPanel, Frame, Margin, Panel, RichText, ScrollArea, Ui};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Tab {
    #[default]
    Sliders,
    Body,
    Joints,
    Look,
    Motion,
    Options,
    Crowd,
    Inspect,
}

/// What the panels remember that is no part of the character.
#[derive(Default)]
pub(super) struct Panels {
    tab: Tab,
    sliders: sliders::State,
    body: body::State,
    sculpting: SculptTool,
    joints: joints::State,
    look: look::State,
    motion: motion::State,
    overlay: Overlay,
    sketch: Option<sketch::Sketch>,
    /// Whether the last frame showed a scene.
    had_scene: bool,
}

impl Panels {
    /// Lays out one frame, and applies its edits.
    pub fn show(&mut self, ui: &mut Ui, editor: &mut Editor, picture: egui::TextureId) {
        let frame = Frame::new().fill(ui.visuals().panel_fill).inner_margin(Margin::symmetric(12, 10));
        if std::mem::replace(&mut self.had_scene, editor.is_full_scene()) != editor.is_full_scene() {
            self.tab = if self.had_scene { Tab::Crowd } else { Tab::default() };
        }
        if self.tab != Tab::Crowd || !self.had_scene {
            self.sketch = None;
        }
        let intent = match self.tab {
            Tab::Motion if !self.had_scene => Intent::As(Purpose::AddMotion),
            Tab::Look if !self.had_scene => Intent::As(Purpose::Wear(None)),
            _ => Intent::Any,
        };
        Panel::top("menu")
            .frame(frame.inner_margin(Margin::symmetric(8, 3)))
            .show(ui, |ui| menu::show(ui, editor, &mut self.overlay, intent));
        let controls = if is_narrow(ui) {
            let height = ui.available_height();
            Panel::bottom("controls below")
                .default_size(0.45 * height)
                .size_range(0.15 * height..=0.75 * height)
        } else {
            Panel::left("controls").default_size(360.0).size_range(340.0..=720.0)
        };
        controls.frame(frame).show(ui, |ui| self.controls(ui, editor));
        Panel::bottom("timeline").frame(frame).resizable(false).show(ui, |ui| timeline::show(ui, editor));
        CentralPanel::no_frame().show(ui, |ui| {
            let locked: Vec<String> = self.sliders.locked.iter().cloned().collect();
            let (rect, clicked) = viewport::show(ui, editor, picture, &mut self.sculpting, &locked);
            if let Some(direction) = clicked {
                self.pick(editor, direction);
            }
            apply_edits(ui, editor, rect);
            let pen = Pen::new(ui, rect, editor);
            self.overlay.paint(&pen, editor, self.tab == Tab::Joints);
            if self.tab == Tab::Crowd {
                self.paint_ground(&pen, editor);
            }
            if self.tab == Tab::Body && (!editor.is_full_scene() || editor.picked.is_some()) {
                let measurements = Measurements::of(&mut self.body.measurements, editor);
                paint_measures(&pen, editor, measurements, self.body.touched, body::unit(editor));
            }
            if self.shows_map() {
                paint_humanoid_map(&pen, editor);
            }
        });
        // The heat maps follow whichever joint and slider were last touched.
        let touched = self.sliders.touched.as_ref();
        let touched =
            touched.and_then(|name| editor.sliders().iter().position(|slider| slider.name == *name));
        match &mut editor.debug_view {
            Some(DebugView::Weights(joint)) => *joint = editor.joint,
            Some(DebugView::SliderReach(slider)) => *slider = touched,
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

    fn shows_map(&self) -> bool {
        self.tab == Tab::Motion && self.motion.shows_map
    }

    fn pick(&mut self, editor: &mut Editor, direction: glam::Vec3) {
        if let Some(sketch) = &mut self.sketch {
            return sketch.points.extend(editor.ground_at(direction));
        }
        let picked = editor.picked.as_ref().map(|picked| (picked.group, picked.index));
        match editor.cast_ray(direction) {
            None => editor.pick(None),
            Some((person, _)) if !editor.document.is_single() && picked != Some(person) => {
                editor.pick(Some(person))
            }
            Some((_, Hit { joint: Some(joint), .. })) if self.shows_map() => {
                let model = &editor.models.edited().model;
                let mut chain = model
                    .joint_nodes()
                    .nth(joint)
                    .into_iter()
                    .flat_map(|node| model.hierarchy().self_and_ancestors(node));
                editor.role = chain.find_map(|node| model.body().ok()?.role_of(node));
            }
            Some((_, Hit { joint: Some(joint), .. })) => {
                editor.joint = editor.models.edited().model.joint_nodes().nth(joint);
                self.joints.reveal();
                if self.tab != Tab::Inspect {
                    self.tab = Tab::Joints;
                }
            }
            Some(_) => {}
        }
    }

    fn controls(&mut self, ui: &mut Ui, editor: &mut Editor) {
        for tabs in [
            [Tab::Sliders, Tab::Body, Tab::Joints, Tab::Look],
            [Tab::Motion, Tab::Crowd, Tab::Options, Tab::Inspect],
        ] {
            ui.columns_const(|columns: &mut [Ui; 4]| {
                for (ui, tab) in columns.iter_mut().zip(tabs) {
                    let is_scene_tab = tab == Tab::Crowd && self.had_scene;
                    let name = if is_scene_tab { "Scene".to_owned() } else { format!("{tab:?}") };
                    ui.vertical_centered_justified(|ui| ui.selectable_value(&mut self.tab, tab, name));
                }
            });
        }
        ui.separator();
        messages::show(ui, editor);
        let is_scene = editor.is_full_scene();
        match self.tab {
            Tab::Crowd if is_scene => {
                scrolled(ui, |ui| scene::show(ui, editor, &mut self.sketch, &mut self.overlay))
            }
            Tab::Motion if is_scene => drop(ui.weak("A group's clips are under Scene.")),
            Tab::Sliders | Tab::Body | Tab::Joints | Tab::Look if is_scene && editor.picked.is_none() => {
                drop(ui.weak("Click someone to edit them."))
            }
            Tab::Sliders => sliders::show(ui, editor, &mut self.sliders),
            Tab::Body => scrolled(ui, |ui| body::show(ui, editor, &mut self.body)),
            Tab::Joints => joints::show(ui, editor, &mut self.joints),
            Tab::Look => look::show(ui, editor, &mut self.look),
            Tab::Motion => motion::show(ui, editor, &mut self.motion),
            Tab::Options => scrolled(ui, |ui| options::show(ui, editor)),
            Tab::Crowd => scrolled(ui, |ui| crowd::show(ui, editor)),
            Tab::Inspect => {
                scrolled(ui, |ui| inspect::show(ui, editor, &mut self.overlay, &mut self.sliders.touched))
            }
        }
    }
}

fn apply_edits(ui: &Ui, editor: &mut Editor, picture: egui::Rect) {
    let size = [picture.width(), picture.height()];
    editor.picture_size = size.map(|side| ((side * ui.pixels_per_point()).round() as u32).max(1));
    questions::show(ui.ctx(), editor);
    editor.poll();
    editor.update(ui.input(|input| input.pointer.any_down()));
}

/// Whether there is too little room for the controls beside the picture, as on a phone.
fn is_narrow(ui: &Ui) -> bool {
    ui.ctx().content_rect().width() < 680.0
}

fn scrolled(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    ScrollArea::vertical().auto_shrink(false).show(ui, contents);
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
    let wanted = crate::base::names::folded(text);
    move |name| wanted.is_empty() || name.to_lowercase().contains(&wanted)
}

/// Tells screen readers what a control with no text of its own is.
fn named(control: &egui::Response, name: &str) {
    control.ctx.accesskit_node_builder(control.id, |node| node.set_label(name));
}
