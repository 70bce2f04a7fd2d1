//! A colour picker of three rails: hue, saturation and brightness.

use egui::ecolor::HsvaGamma;
use egui::{Color32, Sense, Ui, vec2};

const STOPS: u32 = 24;

/// Returns the sRGB colour, if the user changed it.
pub(super) fn color_picker(ui: &mut Ui, before: [u8; 3]) -> Option<[u8; 3]> {
    let rgb = |color: HsvaGamma| {
        let color = Color32::from(color);
        [color.r(), color.g(), color.b()]
    };
    // A grey has no hue, so the rails' places are kept for as long as they give the colour.
    let id = ui.scope_id().with("color picker");
    let kept = ui.data(|data| data.get_temp::<HsvaGamma>(id)).filter(|&kept| rgb(kept) == before);
    let mut color = kept.unwrap_or_else(|| Color32::from_rgb(before[0], before[1], before[2]).into());
    let HsvaGamma { h, s, v, .. } = color;
    let is_changed = rail(ui, "Hue", &mut color.h, |h| HsvaGamma { h, s: 0.85, v: 0.95, a: 1.0 })
        | rail(ui, "Saturation", &mut color.s, |s| HsvaGamma { h, s, v: v.max(0.3), a: 1.0 })
        | rail(ui, "Brightness", &mut color.v, |v| HsvaGamma { h, s, v, a: 1.0 });
    ui.data_mut(|data| data.insert_temp(id, color));
    is_changed.then(|| rgb(color))
}

/// Says whether the user moved it.
fn rail(ui: &mut Ui, name: &str, value: &mut f32, color_at: impl Fn(f32) -> HsvaGamma) -> bool {
    let size = vec2(ui.available_width() - ui.spacing().scroll.bar_width, ui.spacing().interact_size.y);
    let (rect, response) = ui.allocate_exact_size(size, Sense::click_and_drag());
    response.widget_info(|| egui::WidgetInfo::slider(true, f64::from(*value), name));
    let (track, before) = (rect.shrink2(vec2(7.0, 4.0)), *value);
    if let Some(pointer) = response.interact_pointer_pos() {
        *value = egui::remap_clamp(pointer.x, track.x_range(), 0.0..=1.0);
    }
    let mut mesh = egui::Mesh::default();
    for stop in 0..=STOPS {
        let along = stop as f32 / STOPS as f32;
        [0.0, 1.0]
            .into_iter()
            .for_each(|down| mesh.colored_vertex(track.lerp_inside([along, down]), color_at(along).into()));
        if let Some(first) = (2 * stop).checked_sub(2) {
            mesh.indices.extend([0, 1, 2, 1, 2, 3].map(|corner| first + corner));
        }
    }
    ui.painter().add(mesh);
    ui.painter().circle(track.lerp_inside([*value, 0.5]), 7.5, color_at(*value), (2.0, Color32::WHITE));
    *value != before
}
