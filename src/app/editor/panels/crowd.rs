//! How many characters there are, how they differ, and where the picked one stands.

use super::row::{Row, number_field, seed_field};
use crate::app::editor::state::{Command, Editor};
use crate::{Measure, ModelInstance};
use egui::{Button, Ui};
use glam::{Quat, Vec3};

const MAX_SIZE: f32 = 100_000.0;

pub(super) fn show(ui: &mut Ui, editor: &mut Editor) {
    let count = editor.person_count();
    let size = Row::new("size", 1.0..=MAX_SIZE, 1.0).logarithmic().decimals(0).show(ui, count as f32);
    let Some(group) = editor.document.groups.first() else { return };
    let before = (group.seed_at(0), group.variation_for(count));
    let (mut seed, mut variation) = before;
    ui.add_enabled_ui(group.layout == Some(crate::scene::Layout::Crowd), |ui| {
        Row::new("variation", 0.0..=1.0, 0.5).edit(ui, &mut variation);
        ui.horizontal(|ui| {
            seed_field(ui, &mut seed);
            if ui.button("New faces").clicked() {
                seed = seed.wrapping_add(1);
            }
        });
        heights(ui, editor);
        let model = editor.model().clone();
        editor
            .document
            .groups
            .iter_mut()
            .take(1)
            .for_each(|group| super::population::show(ui, group, &model));
    });
    if size.is_some() || (seed, variation) != before {
        editor.document.set_crowd_size(size.map_or(count, |size| size.round() as usize));
        (editor.document.groups[0].seed, editor.document.groups[0].variation) = (Some(seed), Some(variation));
    }
    let Some(before) = editor.picked_instance() else {
        ui.weak(
            "Everyone varies around the shape that you edit. Click someone in a crowd to edit them alone.",
        );
        super::heading(ui, "Scenes");
        ui.weak("In a scene, people walk about a set, and a camera films them.");
        ui.horizontal(|ui| {
            if ui.button("Make a scene of them").clicked() {
                editor.run(Command::NewScene);
            }
            if ui.button("See the town square").clicked() {
                editor.run(Command::Open(Some("builtin:square".into())));
            }
        });
        return;
    };
    super::heading(ui, "This character");
    let changed = instance(ui, before, editor.orbit.distance / 1000.0);
    if changed != before {
        editor.place_picked(changed);
    }
    if ui.add_enabled(editor.picked_edit().is_some(), Button::new("Drop their own edits")).clicked()
        && let Some(picked) = &editor.picked
        && let Some(group) = editor.document.groups.get_mut(picked.group)
    {
        group.people.retain(|edit| edit.index != picked.index);
    }
}

fn heights(ui: &mut Ui, editor: &mut Editor) {
    let (unit, sign) = super::body::unit(editor);
    let model = editor.model().clone();
    let Some(shape) = editor.group_shape_mut() else { return };
    let mut has_range = shape.variety.heights.is_some();
    ui.horizontal(|ui| {
        if ui.checkbox(&mut has_range, "Heights from").changed() {
            let own = model.measures(shape).ok().and_then(|all| all.get(&Measure::Height).copied());
            shape.variety.heights =
                own.filter(|own| has_range && *own > 0.0).map(|own| [0.9 * own, 1.1 * own]);
        }
        let Some(range) = &mut shape.variety.heights else { return };
        for (end, name) in ["least height", "greatest height"].into_iter().enumerate() {
            let mut shown = range[end] / unit;
            let bounds = [[0.001, range[1]], [range[0], 1e6]][end].map(|meters| meters / unit);
            let field = ui.add(
                number_field(&mut shown, Some(unit))
                    .range(bounds[0]..=bounds[1])
                    .clamp_existing_to_range(false)
                    .max_decimals(1)
                    .update_while_editing(false),
            );
            super::named(&field, name);
            if field.changed() {
                range[end] = shown * unit;
                range[1 - end] = if end == 0 { range[1].max(range[0]) } else { range[0].min(range[1]) };
            }
            ui.label(["to", sign][end]);
        }
    });
}

pub(super) fn vector(ui: &mut Ui, name: &str, vector: &mut Vec3, speed: f32, unit: Option<f32>) {
    ui.horizontal(|ui| {
        ui.add_sized([60.0, 21.0], egui::Label::new(name));
        for (axis, number) in ["x", "y", "z"].into_iter().zip(vector.as_mut()) {
            let field = number_field(number, unit).speed(speed).fixed_decimals(2).update_while_editing(false);
            super::named(&ui.add_sized([60.0, 21.0], field), &format!("{name} {axis}"));
        }
    });
}

fn instance(ui: &mut Ui, before: ModelInstance, step: f32) -> ModelInstance {
    let mut instance = before;
    vector(ui, "position", &mut instance.position, step, Some(1.0));
    // The heading is in degrees from +Z toward +X.
    let heading = (-before.tangent.z).atan2(before.tangent.x).to_degrees();
    let wanted = Row::new("heading", -180.0..=180.0, 0.0).decimals(0).show(ui, heading);
    Row::new("scale", 0.1..=10.0, 1.0).logarithmic().edit(ui, &mut instance.scale);
    ui.collapsing("ModelInstance", |ui| {
        vector(ui, "tangent", &mut instance.tangent, 0.01, None);
        vector(ui, "normal", &mut instance.normal, 0.01, None);
        ui.label("color");
        let [red, green, blue, alpha] = instance.color;
        let [red, green, blue] =
            super::color_picker::color_picker(ui, [red, green, blue]).unwrap_or([red, green, blue]);
        let opacity = Row::new("alpha", 0.0..=255.0, 255.0).decimals(0).show(ui, alpha.into());
        instance.color = [red, green, blue, opacity.map_or(alpha, |opacity| opacity as u8)];
        Row::new("intensity", -8.0..=8.0, 1.0).edit(ui, &mut instance.intensity);
    });
    // The two stay unit vectors at a right angle, and the one that was not edited gives way.
    let perpendicular = |vector: Vec3, axis: Vec3| {
        vector.reject_from_normalized(axis).normalize_or(axis.any_orthonormal_vector())
    };
    if instance.tangent != before.tangent {
        instance.tangent = instance.tangent.normalize_or(before.tangent);
        instance.normal = perpendicular(instance.normal, instance.tangent);
    } else if instance.normal != before.normal {
        instance.normal = instance.normal.normalize_or(before.normal);
        instance.tangent = perpendicular(instance.tangent, instance.normal);
    }
    if let Some(wanted) = wanted {
        let turn = Quat::from_rotation_y((wanted - heading).to_radians());
        instance.tangent = (turn * instance.tangent).normalize();
        instance.normal = (turn * instance.normal).normalize();
    }
    instance
}
