//! The modal dialogs that the editor draws itself.

use crate::app::editor::state::{Command, Editor, Purpose, Question};
use egui::text::{CCursor, CCursorRange};
use egui::{Key, Modal, Ui};
use std::path::PathBuf;

pub(super) fn show(context: &egui::Context, editor: &mut Editor) {
    let Some(mut question) = editor.app.question.take() else { return };
    let modal = Modal::new(egui::Id::unique("question"))
        .frame(egui::Frame::popup(&context.global_style()).inner_margin(16))
        .show(context, |ui| {
            ui.set_width((context.content_rect().width() - 56.0).clamp(120.0, 440.0));
            let room = egui::ScrollArea::vertical().max_height(context.content_rect().height() - 48.0);
            let is_answered = room
                .min_scrolled_height(context.content_rect().height() - 48.0)
                .show(ui, |ui| match &mut question {
                    Question::Unsaved(command) => unsaved(ui, editor, command),
                    Question::Path(purpose, text) => path(ui, editor, purpose, text),
                    Question::Confirm { heading, files, button, command } => {
                        ui.heading(*heading);
                        super::messages::lines(ui, "files", &*files);
                        confirm(ui, editor, button, command)
                    }
                    Question::Export(form) => {
                        let is_entered = ui.memory(|memory| memory.focused().is_none())
                            && ui.input(|input| input.key_pressed(Key::Enter));
                        let plan = super::export::show(ui, editor, form);
                        buttons(ui, ["Export to…"]).map(|[is_pressed]| {
                            let chosen = plan.filter(|_| is_pressed || is_entered);
                            chosen.map(|plan| editor.run(Command::Ask(Purpose::Export(plan)))).is_some()
                        })
                    }
                    #[cfg(feature = "cli")]
                    Question::DataSet(request, ranges) => {
                        super::data_set::show(ui, request, ranges);
                        let is_pressed =
                            confirm(ui, editor, "Write to…", &Command::Ask(Purpose::DataSet(*request)));
                        if is_pressed == Some(true) {
                            editor.document.shuffle.clone_from(ranges);
                        }
                        is_pressed
                    }
                })
                .inner;
            if is_answered.is_none() {
                editor.app.after_saving = None;
            }
            is_answered
        });
    if modal.should_close() {
        editor.app.after_saving = None;
    } else if modal.inner == Some(false) {
        editor.app.question = Some(question);
    }
}

/// Which of the buttons was pressed. `None` is for Cancel.
fn buttons<const N: usize>(ui: &mut Ui, names: [&str; N]) -> Option<[bool; N]> {
    ui.add_space(8.0);
    ui.horizontal(|ui| {
        let pressed = names.map(|name| ui.button(name).clicked());
        if ui.button("Cancel").clicked() { None } else { Some(pressed) }
    })
    .inner
}

fn confirm(ui: &mut Ui, editor: &mut Editor, button: &str, command: &Command) -> Option<bool> {
    let [is_pressed] = buttons(ui, [button])?;
    if is_pressed {
        editor.run(command.clone());
    }
    Some(is_pressed)
}

fn unsaved(ui: &mut Ui, editor: &mut Editor, command: &Command) -> Option<bool> {
    ui.heading(if editor.saves_scene() { "Save the scene first?" } else { "Save the shape first?" });
    if editor.is_unsaved() {
        ui.label("Its changes will be lost otherwise.");
    }
    if editor.document.absent_people().next().is_some() {
        ui.label(
            "The edits of people beyond the count are not part of it, and will be lost. Raise the count to keep them.",
        );
    }
    let [save, discard] = buttons(ui, ["Save", "Discard"])?;
    if save {
        editor.app.after_saving = Some(command.clone());
        editor.run_unprompted(Command::Save);
    } else if discard {
        editor.run_unprompted(command.clone());
    }
    Some(save || discard)
}

/// The characters of a path's file name, without its extension.
fn file_stem_in(path: &str) -> CCursorRange {
    let name = path.rfind(std::path::is_separator).map_or(0, |separator| separator + 1);
    let end = path[name..].rfind('.').map_or(path.len(), |dot| name + dot);
    let [name, end] = [name, end].map(|byte| CCursor::new(path[..byte].chars().count()));
    CCursorRange::two(name, end)
}

fn path(ui: &mut Ui, editor: &mut Editor, purpose: &Purpose, text: &mut String) -> Option<bool> {
    ui.heading(purpose.describe().0);
    let field = ui.add(egui::TextEdit::singleline(text).desired_width(f32::INFINITY).margin(6));
    super::named(&field, "Path");
    let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
    if ui.memory(|memory| memory.focused().is_none()) {
        field.request_focus();
        super::select_text(&field, file_stem_in(text));
    }
    let path = PathBuf::from(text.trim().trim_matches('"'));
    let replaces = !purpose.describe().1.is_empty() && path.is_file();
    if replaces {
        ui.colored_label(ui.visuals().warn_fg_color, "That file exists.");
    }
    let [is_pressed] = buttons(ui, [if replaces { "Replace" } else { "OK" }])?;
    let is_chosen = is_pressed || (is_entered && !replaces);
    if is_chosen {
        editor.answer(purpose.clone(), path);
    }
    Some(is_chosen)
}
