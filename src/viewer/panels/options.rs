//! The shape's options, and the picture's light and quality.

use super::row::Row;
use crate::viewer::Editor;
use crate::{Lighting, Scene, Skinning};

pub(super) fn show(ui: &mut egui::Ui, editor: &mut Editor) {
    super::heading(ui, "Shape");
    let shape = &mut editor.document.shape;
    for (switch, name, meaning) in [
        (&mut shape.ground, "Ground", "The soles stay on the floor when the legs change."),
        (&mut shape.plant, "Plant", "Planted feet also hold, and arms clear the trunk."),
        (&mut shape.stretch, "Stretch", "Flesh lengthens and shortens evenly with its bone."),
        (&mut shape.refit, "Refit", "Joints follow the sliders."),
        (&mut shape.pair, "Pair", "Targets with opposite names make one slider."),
        (&mut shape.synthesize, "Synthesize", "More sliders are made from the skeleton."),
        (&mut shape.transfer, "Transfer", "Garments and props get the body's targets."),
    ] {
        ui.checkbox(switch, name);
        ui.indent(name, |ui| ui.weak(meaning));
    }
    ui.horizontal(|ui| {
        ui.label("Skinning");
        for (skinning, name) in [
            (None, "as the file asks"),
            (Some(Skinning::Linear), "linear"),
            (Some(Skinning::DualQuaternion), "dual quaternion"),
        ] {
            ui.selectable_value(&mut shape.skinning, skinning, name);
        }
    });
    ui.indent("skinning", |ui| ui.weak("With dual quaternions, twisted limbs keep their girth."));
    super::heading(ui, "Picture");
    let scene = &mut editor.scene;
    scene.exposure = Row::new("exposure", -3.0..=3.0, 0.0).show(ui, scene.exposure).unwrap_or(scene.exposure);
    let mut studio = scene.lighting == Lighting::Studio;
    let mut levels = scene.detail_tolerance > 0.0;
    ui.checkbox(&mut studio, "Studio light");
    ui.checkbox(&mut scene.shadows, "Shadows");
    ui.checkbox(&mut scene.msaa, "Smooth edges (4× MSAA)");
    ui.checkbox(&mut levels, "Less detail with distance, in crowds");
    scene.lighting = if studio { Lighting::Studio } else { Lighting::Plain };
    scene.detail_tolerance = if levels { Scene::default().detail_tolerance } else { 0.0 };
}
