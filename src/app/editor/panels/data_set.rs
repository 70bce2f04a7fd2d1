//! The dialog for writing shuffled pictures with labels. Its ranges are part of the scene, and are saved with it.

use super::export::number;
use crate::app::editor::state::DataSetRequest;
use crate::base::limits;
use crate::scene::{Kept, ShuffleRanges};
use egui::{DragValue, Ui};

pub(super) fn show(ui: &mut Ui, request: &mut DataSetRequest, ranges: &mut ShuffleRanges) {
    ui.heading("Labelled pictures");
    ui.weak("Each has new people, a new camera and new light, with its depth, masks and keypoints. COCO and MOT files cover them all.");
    ui.separator();
    let [width, height] = &mut request.size;
    ui.horizontal_wrapped(|ui| {
        number(ui, "Pictures", DragValue::new(&mut request.count).range(1..=limits::PICTURES.max));
        number(ui, "Width", DragValue::new(width).range(1..=limits::PIXELS_PER_SIDE.max));
        number(ui, "Height", DragValue::new(height).range(1..=limits::PIXELS_PER_SIDE.max));
        let before = ranges.seed();
        let mut seed = before;
        number(ui, "Seed", DragValue::new(&mut seed).speed(0.1));
        ranges.seed = if seed == before { ranges.seed } else { Some(seed) };
    });
    ui.horizontal_wrapped(|ui| {
        for (kept, name) in
            [(Kept::People, "New people"), (Kept::Camera, "New camera"), (Kept::Light, "New light")]
        {
            let mut is_new = !ranges.keep.contains(&kept);
            if ui.checkbox(&mut is_new, name).changed() {
                ranges.keep.retain(|other| *other != kept);
                ranges.keep.extend((!is_new).then_some(kept));
            }
        }
    });
    let [keeps_camera, keeps_light] = [Kept::Camera, Kept::Light].map(|kept| ranges.keep.contains(&kept));
    let rows = [
        (
            "Fill",
            &mut ranges.fill,
            ShuffleRanges::FILL,
            " of the height",
            keeps_camera || ranges.distance.is_some(),
        ),
        ("Around", &mut ranges.yaw, ShuffleRanges::YAW, "°", keeps_camera),
        ("Above", &mut ranges.pitch, ShuffleRanges::PITCH, "°", keeps_camera),
        ("Field of view", &mut ranges.field_of_view, ShuffleRanges::FIELD_OF_VIEW, "°", keeps_camera),
        ("Sun's height", &mut ranges.sun, ShuffleRanges::SUN, "°", keeps_light),
        ("Exposure", &mut ranges.exposure, ShuffleRanges::EXPOSURE, " stops", keeps_light),
    ];
    egui::Grid::new("ranges").min_col_width(0.0).show(ui, |ui| {
        for (name, [low, high], [least, most], unit, _) in rows.into_iter().filter(|row| !row.4) {
            let (speed, decimals) = ((most - least) / 1000.0, if unit == "°" { 0 } else { 2 });
            number(ui, name, DragValue::new(low).range(least..=*high).speed(speed).fixed_decimals(decimals));
            number(
                ui,
                "to",
                DragValue::new(high).range(*low..=most).speed(speed).fixed_decimals(decimals).suffix(unit),
            );
            ui.end_row();
        }
    });
}
