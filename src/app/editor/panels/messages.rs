//! The messages above every panel: errors, warnings, licence terms, and who is being edited.

use crate::License;
use crate::app::editor::state::Editor;
use crate::app::editor::theme::ACCENT;
use crate::base::names::printable;
use egui::{CollapsingHeader, RichText, ScrollArea, Ui};

const MAX_HEIGHT: f32 = 140.0;

pub(super) fn show(ui: &mut Ui, editor: &mut Editor) {
    #[cfg(feature = "web")]
    unrestored_autosave(ui, editor);
    if let Some(problem) = editor.app.problem.clone() {
        ui.colored_label(ui.visuals().error_fg_color, &problem);
        #[cfg(feature = "cli")]
        if problem.contains(&crate::Error::HumanNotInstalled.to_string())
            && ui.button("Install it").on_hover_text("This downloads 48 MB of public data").clicked()
        {
            editor.install_human();
        }
        if ui.small_button("Dismiss").clicked() {
            editor.app.problem = None;
        }
        ui.separator();
    }
    let report = &editor.app.report;
    if !report.warnings.is_empty() {
        ui.colored_label(ui.visuals().warn_fg_color, "Exported, with warnings");
        lines(ui, "export warnings", &report.warnings);
        ui.separator();
    }
    if !report.contents.is_empty() {
        let heading = RichText::new("Exported. What went in?").color(ACCENT);
        CollapsingHeader::new(heading).show(ui, |ui| lines(ui, "report", &report.contents));
        ui.separator();
    }
    if !editor.warnings.is_empty() {
        let heading =
            RichText::new(format!("Warnings ({})", editor.warnings.len())).color(ui.visuals().warn_fg_color);
        CollapsingHeader::new(heading).id_salt("warnings").show(ui, |ui| lines(ui, "list", &editor.warnings));
    }
    licenses(ui, editor);
    if let Some(picked) = &editor.picked {
        let index =
            editor.people().iter().take(picked.group).map(crate::Crowd::len).sum::<usize>() + picked.index;
        ui.horizontal(|ui| {
            ui.colored_label(ACCENT, format!("Editing character {} alone", index + 1));
            if ui.button("Back to everyone").clicked() {
                editor.pick(None);
            }
        });
        ui.separator();
    }
}

/// Veils the picture while another document opens, since what it shows is about to go.
pub(super) fn paint_opening(ui: &Ui, picture: egui::Rect, editor: &Editor) {
    let Some(activity) = editor.app.activity().filter(|own| own.has_progress() && !own.loads_models()) else {
        return;
    };
    let painter = ui.painter_at(picture);
    painter.rect_filled(picture, 0.0, ui.visuals().panel_fill.gamma_multiply(0.85));
    let font = egui::TextStyle::Heading.resolve(ui.style());
    painter.text(
        picture.center(),
        egui::Align2::CENTER_CENTER,
        format!("{activity}…"),
        font,
        egui::Color32::WHITE,
    );
}

pub(super) fn lines(ui: &mut Ui, id: &str, lines: impl IntoIterator<Item = impl ToString>) {
    ScrollArea::vertical()
        .id_salt(id)
        .max_height(MAX_HEIGHT)
        .show(ui, |ui| lines.into_iter().for_each(|line| drop(ui.small(line.to_string()))));
}

fn licenses(ui: &mut Ui, editor: &Editor) {
    let mut distinct: Vec<&License> = Vec::new();
    for license in editor.models.iter().flat_map(|model| model.licenses()) {
        if !distinct.contains(&license) {
            distinct.push(license);
        }
    }
    for (index, license) in distinct.into_iter().enumerate() {
        let terms = license.terms();
        let title = terms.iter().find(|(label, _)| *label == "Title");
        let heading =
            title.map_or("Licence terms".to_owned(), |(_, title)| format!("Licence terms of {title}"));
        let terms = terms.iter().map(|(label, text)| printable(&format!("{label}: {text}")));
        let header = CollapsingHeader::new(printable(&heading)).id_salt(("licence", index));
        header.show(ui, |ui| lines(ui, "terms", terms));
    }
}

#[cfg(feature = "web")]
fn unrestored_autosave(ui: &mut Ui, editor: &mut Editor) {
    use crate::app::editor::AutosaveChoice;
    let app = &mut editor.app;
    let Some(problem) = &app.unrestored else { return };
    ui.colored_label(
        ui.visuals().warn_fg_color,
        "Earlier work could not be restored whole. It is kept as it was.",
    );
    ui.horizontal(|ui| {
        for (name, autosave_choice) in
            [("Download it", AutosaveChoice::Download), ("Discard it", AutosaveChoice::Discard)]
        {
            if ui.button(name).clicked() {
                app.autosave_choice = Some(autosave_choice);
            }
        }
    });
    lines(ui, "unrestored", problem.lines());
    ui.separator();
}
