//! The editor's colours, spacing and feel.

use egui::{Color32, CornerRadius, FontId, Stroke, TextStyle, vec2};

pub(super) const ACCENT: Color32 = Color32::from_rgb(240, 150, 92);
pub(super) const TRACK: Color32 = Color32::from_rgb(54, 58, 68);

/// Has letters that the built-in font lacks come from the system's fonts.
#[cfg(feature = "cli")]
pub(crate) fn add_system_fonts(context: &egui::Context) {
    context.add_font_provider(std::sync::Arc::new(egui_system_font_provider::SystemFontProvider::new()));
}

/// egui's own set has a monospace font too, which would add 150 kB to a browser's first visit.
fn fonts() -> egui::FontDefinitions {
    let files = [("text", epaint_default_fonts::UBUNTU_LIGHT), ("icons", epaint_default_fonts::EGUI_ICONS)];
    let names = Vec::from(files.map(|(name, _)| name.to_owned()));
    egui::FontDefinitions {
        font_data: files
            .map(|(name, bytes)| (name.to_owned(), egui::FontData::from_static(bytes).into()))
            .into(),
        families: [egui::FontFamily::Proportional, egui::FontFamily::Monospace]
            .map(|family| (family, names.clone()))
            .into(),
    }
}

pub(super) fn apply(context: &egui::Context) {
    context.set_fonts(fonts());
    context.set_theme(egui::Theme::Dark);
    context.options_mut(|options| {
        // On a slow device a press and its release may be seen seconds apart.
        options.input_options.max_click_duration = f64::INFINITY;
        // A field must take what was typed before a click on a tab removes it.
        options.input_options.surrender_focus_on = egui::SurrenderFocusOn::Presses;
    });
    context.all_styles_mut(|style| {
        for (kind, size) in [
            (TextStyle::Body, 13.5),
            (TextStyle::Button, 13.5),
            (TextStyle::Small, 11.5),
            (TextStyle::Heading, 17.0),
        ] {
            style.text_styles.insert(kind, FontId::proportional(size));
        }
        style.spacing.item_spacing = vec2(6.0, 5.0);
        style.spacing.button_padding = vec2(8.0, 3.0);
        style.spacing.interact_size = vec2(48.0, 21.0);
        style.spacing.slider_rail_height = 4.0;
        style.spacing.scroll = egui::style::ScrollStyle::thin();
        style.interaction.selectable_labels = false;
        let visuals = &mut style.visuals;
        visuals.panel_fill = Color32::from_rgb(30, 32, 38);
        visuals.window_fill = Color32::from_rgb(36, 39, 46);
        visuals.extreme_bg_color = Color32::from_rgb(21, 22, 27);
        visuals.error_fg_color = Color32::from_rgb(255, 150, 140);
        visuals.indent_has_left_vline = false;
        visuals.handle_shape = egui::style::HandleShape::Circle;
        visuals.selection.bg_fill = Color32::from_rgb(140, 80, 44);
        visuals.selection.stroke = Stroke::new(1.0, Color32::from_rgb(255, 236, 220));
        let widgets = &mut visuals.widgets;
        widgets.noninteractive.fg_stroke.color = Color32::from_rgb(196, 200, 210);
        widgets.noninteractive.bg_stroke.color = Color32::from_rgb(48, 51, 60);
        widgets.inactive.fg_stroke.color = Color32::from_rgb(214, 217, 225);
        widgets.inactive.bg_fill = TRACK;
        widgets.inactive.weak_bg_fill = Color32::from_rgb(44, 47, 56);
        for widget in [&mut widgets.inactive, &mut widgets.hovered, &mut widgets.active, &mut widgets.open] {
            widget.corner_radius = CornerRadius::same(5);
        }
    });
}
