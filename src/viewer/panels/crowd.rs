//! How many characters there are, how they differ, and what they cost.

use super::row::Row;
use crate::viewer::Editor;
use egui::Ui;

const LARGEST: f32 = 100_000.0;

pub(super) fn show(ui: &mut Ui, editor: &mut Editor) {
    let (before, count) = (editor.variety.clone(), editor.crowd.len());
    let size = Row::new("size", 1.0..=LARGEST, 1.0).logarithmic().decimals(0).show(ui, count as f32);
    ui.add_enabled_ui(count > 1, |ui| {
        let variety = &mut editor.variety;
        variety.variation =
            Row::new("variation", 0.0..=1.0, 0.5).show(ui, variety.variation).unwrap_or(variety.variation);
        ui.horizontal(|ui| {
            let label = ui.label("seed");
            ui.add(egui::DragValue::new(&mut variety.seed).speed(0.1)).labelled_by(label.id);
            if ui.button("New faces").clicked() {
                variety.seed = variety.seed.wrapping_add(1);
            }
        });
    });
    if size.is_some() || editor.variety != before {
        editor.set_crowd_size(size.map_or(count, |size| size.round() as usize));
    }
    ui.weak("Everyone varies around the shape that you edit.");
    ui.separator();
    let stats = editor.stats;
    egui::Grid::new("cost").num_columns(2).min_col_width(110.0).show(ui, |ui| {
        for (name, figure) in [
            ("In view", stats.visible.to_string()),
            ("Triangles", stats.triangles.to_string()),
            ("Draws", stats.draws.to_string()),
            ("GPU memory", format!("{} MB", stats.gpu_bytes >> 20)),
        ] {
            ui.weak(name);
            ui.label(figure);
            ui.end_row();
        }
    });
}
