//! Light and picture quality.

use super::row::Row;
use crate::{Lighting, Scene};

pub(super) fn show(ui: &mut egui::Ui, scene: &mut Scene) {
    scene.exposure = Row::new("exposure", -3.0..=3.0, 0.0).show(ui, scene.exposure).unwrap_or(scene.exposure);
    let (mut studio, mut levels) = (scene.lighting == Lighting::Studio, scene.detail_tolerance > 0.0);
    ui.checkbox(&mut studio, "Studio light");
    ui.checkbox(&mut scene.shadows, "Shadows");
    ui.checkbox(&mut scene.msaa, "Smooth edges (4× MSAA)");
    ui.checkbox(&mut levels, "Less detail with distance");
    scene.lighting = if studio { Lighting::Studio } else { Lighting::Plain };
    scene.detail_tolerance = if levels { Scene::default().detail_tolerance } else { 0.0 };
}
