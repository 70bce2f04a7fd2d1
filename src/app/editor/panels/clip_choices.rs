//! Choosing the clips of a group or of a cue.

use crate::Model;
use crate::crowd::find_similar_clip;
use egui::Ui;

/// Shows a model's clips, of which one or several may be chosen.
pub(super) fn clip_choices(ui: &mut Ui, chosen: &mut Vec<String>, model: &Model, allows_several: bool) {
    egui::ScrollArea::vertical().id_salt("clips").max_height(110.0).show(ui, |ui| {
        ui.horizontal_wrapped(|ui| {
            for (index, clip) in model.clips().iter().enumerate() {
                let is_it = |name: &String| find_similar_clip(model, name) == Some(index);
                let is_played = chosen.iter().any(is_it);
                if ui.selectable_label(is_played, clip.name()).clicked() {
                    chosen.retain(|name| !is_it(name) && allows_several);
                    if !is_played {
                        chosen.push(clip.name().to_owned());
                    }
                }
            }
        });
    });
}
