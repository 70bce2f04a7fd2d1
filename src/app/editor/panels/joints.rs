//! The skeleton as a tree, with the chosen joint's scale and length.

use super::hover::Hover;
use super::row::Row;
use crate::Model;
use crate::app::editor::state::Editor;
use crate::app::editor::theme::ACCENT;
use crate::character::ShapeParameter;
use egui::{RichText, ScrollArea, Ui};

const INDENT: f32 = 9.0;
const MAX_INDENT: usize = 14;
/// How far the length slider goes either way, as a fraction of the model's size.
const LENGTH_RANGE: f32 = 0.12;

#[derive(Default)]
pub(super) struct State {
    search: String,
    wants_scrolling: bool,
    tree: Option<Tree>,
}

struct Tree {
    model: Model,
    /// Each joint's node and depth.
    joints: Vec<(usize, usize)>,
}

impl State {
    /// Brings the chosen joint into sight.
    pub fn reveal(&mut self) {
        self.search = String::new();
        self.wants_scrolling = true;
    }
}

pub(super) fn show(ui: &mut Ui, editor: &mut Editor, state: &mut State, hover: &mut Hover) {
    state.tree.take_if(|tree| !tree.model.is(&editor.models.edited().model));
    let Tree { joints, .. } = state.tree.get_or_insert_with(|| Tree::new(&editor.models.edited().model));
    let Some(&(first, _)) = joints.first() else {
        ui.label("This model has no skeleton.");
        return;
    };
    let chosen = *editor.joint.get_or_insert(first);
    let name = editor.models.edited().model.nodes()[chosen].name.clone();
    let (scale, length) = editor.proportion(&name);
    ui.add(egui::Label::new(RichText::new(&name).strong()).truncate());
    proportion_rows(ui, editor, &name, hover);
    ui.horizontal(|ui| {
        if ui.add_enabled((scale, length) != (1.0, 0.0), egui::Button::new("Reset")).clicked() {
            editor.set_proportion(&name, 1.0, 0.0);
        }
        let is_changed = !editor.shape().proportions.is_empty();
        if ui.add_enabled(is_changed, egui::Button::new("Reset all joints")).clicked() {
            editor.edit_shape(|shape| shape.proportions.clear());
        }
        ui.checkbox(&mut editor.is_mirrored, "Mirror")
            .on_hover_text("A change to a left or a right joint goes to both");
    });
    ui.separator();

    let matches = super::search(ui, &mut state.search, "Search joints, or click the character");
    let nodes = &editor.models.edited().model.nodes();
    let listed: Vec<(usize, usize)> =
        joints.iter().copied().filter(|&(node, _)| matches(&nodes[node].name)).collect();
    ui.spacing_mut().item_spacing.y = 1.0;
    let mut area = ScrollArea::vertical().id_salt("joints").auto_shrink(false);
    let height = ui.spacing().interact_size.y;
    let mut clicked = None;
    if let Some(row) = listed.iter().position(|&(node, _)| node == chosen)
        && std::mem::take(&mut state.wants_scrolling)
    {
        area =
            area.vertical_scroll_offset((row as f32 * (height + 1.0) - ui.available_height() / 2.0).max(0.0));
    }
    area.show_rows(ui, height, listed.len(), |ui, rows| {
        for &(node, depth) in &listed[rows] {
            let text = RichText::new(&nodes[node].name);
            let is_plain = editor.proportion(&nodes[node].name) == (1.0, 0.0) || node == chosen;
            let text = if is_plain { text } else { text.color(ACCENT) };
            ui.horizontal(|ui| {
                ui.add_space(INDENT * MAX_INDENT.min(depth) as f32);
                if ui.add(egui::Button::selectable(node == chosen, text).truncate()).clicked() {
                    clicked = Some(node);
                }
            });
        }
    });
    editor.joint = clicked.or(editor.joint);
}

pub(super) fn proportion_rows(ui: &mut Ui, editor: &mut Editor, joint: &str, hover: &mut Hover) {
    let (scale, length) = editor.proportion(joint);
    let longest = (LENGTH_RANGE * editor.models.edited().regions().size).clamp(1e-3, 1e9);
    let decimals = (2.0 - longest.log10().floor()).clamp(0.0, 6.0) as usize;
    let rows = ui.scope(|ui| {
        let new_scale = Row::new("scale", 0.25..=4.0, 1.0).logarithmic().show(ui, scale);
        (
            new_scale,
            Row::new("length", -longest..=longest, 0.0).decimals(decimals).length(1.0).show(ui, length),
        )
    });
    hover.row(ui, rows.response.rect, || ShapeParameter::Scale(vec![joint.to_owned()]));
    let (new_scale, new_length) = rows.inner;
    if new_scale.or(new_length).is_some() {
        editor.set_proportion(joint, new_scale.unwrap_or(scale), new_length.unwrap_or(length));
    }
}

impl Tree {
    fn new(model: &Model) -> Self {
        let nodes = model.nodes();
        let roots = (0..nodes.len()).rev().filter(|&node| model.hierarchy().parents[node].is_none());
        let (mut waiting, mut joints): (Vec<_>, _) = (roots.map(|root| (root, 0)).collect(), Vec::new());
        while let Some((node, depth)) = waiting.pop() {
            if model.is_joint(node) {
                joints.push((node, depth));
            }
            let depth = depth + usize::from(model.is_joint(node));
            waiting.extend(nodes[node].children.iter().rev().map(|&child| (child, depth)));
        }
        Self { model: model.clone(), joints }
    }
}
