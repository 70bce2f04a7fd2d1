//! The skeleton as a tree, with the chosen joint's scale and length.

use super::row::Row;
use crate::Model;
use crate::mesh::Extent;
use crate::viewer::Editor;
use crate::viewer::theme::ACCENT;
use egui::{RichText, ScrollArea, Ui};

const INDENT: f32 = 9.0;
const DEEPEST_INDENT: usize = 12;
/// How far a length goes either way, as a share of the model's size.
const LENGTH_REACH: f32 = 0.12;

#[derive(Default)]
pub(super) struct State {
    search: String,
    chosen: usize,
    /// Each joint's name and depth, in the tree's order, and the longest length. Made on first use.
    tree: Option<(Vec<(String, usize)>, f32)>,
}

pub(super) fn show(ui: &mut Ui, editor: &mut Editor, state: &mut State) {
    let reach =
        |model: &Model| (LENGTH_REACH * Extent::of(model.rest_vertices()).size().max_element()).max(1e-3);
    let (joints, reach) = state.tree.get_or_insert_with(|| (tree(&editor.model), reach(&editor.model)));
    let Some((name, _)) = joints.get(state.chosen) else {
        ui.label("This model has no skeleton.");
        return;
    };
    ui.add(egui::Label::new(RichText::new(name).strong()).truncate());
    let (scale, length) = editor.proportion(name);
    let new_scale = Row::new("scale", 0.25..=4.0, 1.0).logarithmic().show(ui, scale);
    let decimals = (2.0 - reach.log10().floor()).clamp(0.0, 6.0) as usize;
    let new_length = Row::new("length", -*reach..=*reach, 0.0).decimals(decimals).show(ui, length);
    if new_scale.or(new_length).is_some() {
        editor.shape.set_proportion(name, new_scale.unwrap_or(scale), new_length.unwrap_or(length));
        editor.shape.proportions.retain(|change| (change.scale, change.length) != (1.0, 0.0));
    }
    ui.separator();

    let matches = super::search(ui, &mut state.search, "Search joints");
    let listed: Vec<usize> = (0..joints.len()).filter(|&index| matches(&joints[index].0)).collect();
    ui.spacing_mut().item_spacing.y = 1.0;
    ScrollArea::vertical().auto_shrink(false).show_rows(
        ui,
        ui.spacing().interact_size.y,
        listed.len(),
        |ui, rows| {
            for &index in &listed[rows] {
                let (name, depth) = &joints[index];
                let text = if editor.proportion(name) == (1.0, 0.0) {
                    RichText::new(name)
                } else {
                    RichText::new(name).color(ACCENT)
                };
                ui.horizontal(|ui| {
                    ui.add_space(INDENT * DEEPEST_INDENT.min(*depth) as f32);
                    if ui.add(egui::Button::selectable(state.chosen == index, text).truncate()).clicked() {
                        state.chosen = index;
                    }
                });
            }
        },
    );
}

fn tree(model: &Model) -> Vec<(String, usize)> {
    let nodes = &model.contents.nodes;
    let roots = (0..nodes.len()).rev().filter(|&node| model.hierarchy.parents[node].is_none());
    let (mut waiting, mut joints): (Vec<_>, _) = (roots.map(|root| (root, 0)).collect(), Vec::new());
    while let Some((node, depth)) = waiting.pop() {
        joints.extend(model.is_joint[node].then(|| (nodes[node].name.clone(), depth)));
        waiting.extend(
            nodes[node]
                .children
                .iter()
                .rev()
                .map(|&child| (child, depth + usize::from(model.is_joint[node]))),
        );
    }
    joints
}
