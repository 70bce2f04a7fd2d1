//! Seeing how a model is made: overlays, false colours, its submeshes and its cost.

use super::heading;
use super::list::drop_down;
use crate::app::editor::state::Editor;
use crate::app::editor::viewport::Overlay;
use crate::render::DebugView;
use egui::{Grid, Ui};

pub(super) fn show(ui: &mut Ui, editor: &mut Editor, overlay: &mut Overlay, slider: &mut Option<String>) {
    ui.horizontal(|ui| {
        ui.checkbox(&mut overlay.shows_skeleton, "Skeleton");
        ui.checkbox(&mut overlay.shows_capsule, "Capsule");
        ui.checkbox(&mut editor.has_wireframe, "Wireframe");
    });
    heading(ui, "Colour by");
    color_mode(ui, editor, slider);

    heading(ui, "This frame");
    let stats = editor.stats;
    // The device culls a crowd, and the window does not wait for its counts.
    let estimate = |count: u64| if stats.visible > 1 { format!("about {count}") } else { count.to_string() };
    let figures = [
        ["Time".to_owned(), format!("{:.1} ms", editor.frame_ms)],
        ["Characters".to_owned(), estimate(stats.visible as u64)],
        ["Triangles".to_owned(), estimate(stats.triangles)],
        ["Draws".to_owned(), stats.draws.to_string()],
        ["GPU memory".to_owned(), format!("{} MB", stats.gpu_bytes >> 20)],
    ];
    table(ui, "cost", figures);

    heading(ui, "Submeshes");
    let rows = editor.models.edited().gpu_crowd.iter().flat_map(|crowd| crowd.model().submesh_sizes());
    let rows = rows.map(|(material, vertices, triangles)| {
        [material.to_owned(), vertices.to_string(), triangles.to_string()]
    });
    let header = ["Material", "Vertices", "Triangles"].map(str::to_owned);
    table(ui, "submeshes", [header].into_iter().chain(rows));
}

fn color_mode(ui: &mut Ui, editor: &mut Editor, slider: &mut Option<String>) {
    let debug_view = &mut editor.debug_view;
    ui.horizontal_wrapped(|ui| {
        for (name, choice) in [
            ("Material", None),
            ("Normal", Some(DebugView::Normals)),
            ("Submesh", Some(DebugView::Submeshes)),
            ("Detail level", Some(DebugView::Lods)),
            ("Joint weight", Some(DebugView::Weights(None))),
            ("Slider reach", Some(DebugView::SliderReach(None))),
        ] {
            let is_chosen = debug_view.map(DebugView::flag) == choice.map(DebugView::flag);
            if ui.add(egui::Button::new(name).selected(is_chosen)).clicked() {
                *debug_view = choice;
            }
        }
    });
    let model = &editor.models.edited().model;
    match debug_view {
        Some(DebugView::Weights(_)) => {
            drop_down(
                ui,
                "Joint",
                200.0,
                editor.joint.map_or("Choose a joint", |joint| &model.nodes()[joint].name),
                |ui| {
                    model.joint_nodes().for_each(|joint| {
                        drop(ui.selectable_value(&mut editor.joint, Some(joint), &model.nodes()[joint].name))
                    });
                },
            );
            ui.weak("Or click the character. Blue is no weight, and red is all.");
        }
        Some(DebugView::SliderReach(_)) => {
            drop_down(ui, "Slider", 200.0, slider.clone().as_deref().unwrap_or("Choose a slider"), |ui| {
                for one in &editor.models.edited().sliders {
                    ui.selectable_value(slider, Some(one.name.clone()), &one.name);
                }
            });
            ui.weak("Or point at one in another panel. Red moves the most.");
        }
        Some(DebugView::Lods) => {
            drop(ui.weak("Red is full detail, and blue the least. Zoom out to see them change."))
        }
        _ => {}
    }
}

fn table<const N: usize>(ui: &mut Ui, name: &str, rows: impl IntoIterator<Item = [String; N]>) {
    let grid = Grid::new(name).min_col_width(96.0).max_col_width(150.0).min_row_height(16.0).striped(true);
    grid.show(ui, |ui| {
        for row in rows {
            row.into_iter().for_each(|cell| drop(ui.label(cell)));
            ui.end_row();
        }
    });
}
