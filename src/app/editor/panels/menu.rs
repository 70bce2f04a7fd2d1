//! The menu bar, its keyboard shortcuts, dropped files, and the status of background jobs.

use crate::app::editor::state::{Command, Editor, Intent, Purpose};
use crate::app::editor::viewport::Overlay;
use crate::base::platform::IS_APPLICATION;
use egui::{Button, Key, KeyboardShortcut, Modifiers, RichText, Ui};
use std::sync::atomic::Ordering;

const SHIFTED: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);
/// In fewer points than this, the name of what is open would run into the status beside it.
const MIN_NAME_WIDTH: f32 = 40.0;

#[derive(Clone)]
enum Action {
    Run(Command),
    CopyLink,
    ResetAll,
    Frame,
    Play,
    Step(f32),
}

type Item = (&'static str, Option<(Modifiers, Key)>, Action);

/// The File menu's items, in groups. A browser reserves some keys, and has no Quit.
fn file_items(editor: &Editor) -> Vec<Vec<Item>> {
    let command = |key: Key| Some((Modifiers::COMMAND, key));
    let own = |modifiers: Modifiers, key: Key| IS_APPLICATION.then_some((modifiers, key));
    let ask = |purpose: Purpose| Action::Run(Command::Ask(purpose));
    let [save, save_as] = if editor.saves_scene() {
        ["Save scene", "Save scene as…"]
    } else {
        ["Save shape", "Save shape as…"]
    };
    let mut groups = vec![
        vec![
            ("Open…", command(Key::O), ask(Purpose::Open)),
            ("Open the built-in figure", None, Action::Run(Command::Open(None))),
            ("Open the town square", None, Action::Run(Command::Open(Some("builtin:square".into())))),
            ("New scene", own(Modifiers::COMMAND, Key::N), Action::Run(Command::NewScene)),
        ],
        vec![("Add motion…", command(Key::M), ask(Purpose::AddMotion))],
        vec![(save, command(Key::S), Action::Run(Command::Save))],
        vec![
            ("Export…", command(Key::E), Action::Run(Command::AskExportOptions)),
            ("Screenshot…", own(Modifiers::NONE, Key::F12), ask(Purpose::Screenshot)),
        ],
    ];
    #[cfg(feature = "cli")]
    groups[3].push(("Labelled pictures…", None, Action::Run(Command::AskDataSetOptions)));
    if IS_APPLICATION {
        let open = |name: &str| Action::Run(Command::Open(Some(name.into())));
        groups[0].insert(2, ("Open the realistic human", None, open("builtin:human")));
        groups[0].insert(4, ("Open the plaza", None, open("builtin:plaza")));
        groups[2].push((save_as, Some((SHIFTED, Key::S)), ask(Purpose::Save)));
        groups.push(vec![("Quit", command(Key::Q), Action::Run(Command::Quit))]);
    } else {
        groups[2].push(("Copy a link to this shape", None, Action::CopyLink));
    }
    if editor.saves_scene() {
        groups[2].push(("Save only the shape…", None, ask(Purpose::SaveShape)));
    }
    groups
}

fn edit_items() -> [Item; 3] {
    [
        ("Undo", Some((Modifiers::COMMAND, Key::Z)), Action::Run(Command::Undo)),
        ("Redo", Some((SHIFTED, Key::Z)), Action::Run(Command::Redo)),
        ("Reset the whole shape", None, Action::ResetAll),
    ]
}

fn view_items() -> [Item; 4] {
    [
        ("Frame everyone", Some((Modifiers::NONE, Key::F)), Action::Frame),
        ("Play or pause", Some((Modifiers::NONE, Key::Space)), Action::Play),
        ("Step back", Some((Modifiers::NONE, Key::Comma)), Action::Step(-1.0)),
        ("Step forward", Some((Modifiers::NONE, Key::Period)), Action::Step(1.0)),
    ]
}

/// Shows the menu bar. `intent` says what files that are dropped on the window are for.
///
/// Where no timeline shows, the bar has its button to play and pause.
pub(super) fn show(
    ui: &mut Ui,
    editor: &mut Editor,
    overlay: &mut Overlay,
    intent: Intent,
    has_timeline: bool,
) {
    let mut chosen = pressed(ui, editor);
    egui::MenuBar::new().ui(ui, |ui| {
        ui.menu_button("File", |ui| {
            let all = file_items(editor);
            items(ui, editor, &all[0], &mut chosen);
            ui.add_enabled_ui(!editor.app.recent.is_empty(), |ui| {
                ui.menu_button("Open recent", |ui| {
                    for path in
                        editor.app.recent.iter().filter(|path| ui.button(path.to_string_lossy()).clicked())
                    {
                        chosen = Some(Action::Run(Command::Open(Some(path.clone()))));
                    }
                })
            });
            for group in &all[1..] {
                ui.separator();
                items(ui, editor, group, &mut chosen);
            }
        });
        ui.menu_button("Edit", |ui| {
            items(ui, editor, &edit_items(), &mut chosen);
            ui.checkbox(&mut editor.is_mirrored, "Mirror left and right");
        });
        ui.menu_button("View", |ui| {
            items(ui, editor, &view_items(), &mut chosen);
            ui.separator();
            ui.checkbox(&mut overlay.shows_skeleton, "Show the skeleton");
            ui.checkbox(&mut editor.has_wireframe, "Show the wireframe");
        });
        ui.add_space(12.0);
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            if ui.add(Button::new("Export").fill(ui.visuals().selection.bg_fill)).clicked() {
                chosen = Some(Action::Run(Command::AskExportOptions));
            }
            // On a phone, a job's progress needs the button's room.
            if !has_timeline && editor.app.activity().is_none() {
                super::timeline::play_button(ui, editor);
            }
            if let Some((activity, (count, unit))) =
                editor.app.activity().and_then(|own| Some((own, own.steps()?)))
            {
                let progress = &editor.app.write_progress;
                progress.is_cancelled.fetch_or(ui.small_button("Cancel").clicked(), Ordering::Relaxed);
                let done = progress.done.load(Ordering::Relaxed);
                let text =
                    unit.map_or(format!("{activity}, {done}%"), |unit| format!("{unit} {done} of {count}"));
                ui.add(
                    egui::ProgressBar::new(done as f32 / count as f32)
                        .desired_width(ui.available_width().min(200.0))
                        .text(text),
                );
                ui.ctx().request_repaint_after_secs(0.5);
            } else if let Some(activity) = editor.app.activity().filter(|activity| activity.has_progress()) {
                let (stage, fraction) = editor.app.load_progress.get();
                ui.spinner();
                ui.add(
                    egui::ProgressBar::new(fraction)
                        .desired_width(ui.available_width().min(170.0))
                        .text(stage),
                );
                ui.add(egui::Label::new(format!("{activity}…")).truncate());
            } else if let Some(activity) = editor.app.activity() {
                ui.spinner();
                ui.add(egui::Label::new(format!("{activity}…")).truncate());
            } else if editor.stats.is_compiling {
                ui.spinner();
                ui.label("Compiling shaders…");
            } else if let Some(notice) = &editor.app.notice {
                ui.add(egui::Label::new(RichText::new(notice).weak()).truncate());
            }
            if ui.available_width() >= MIN_NAME_WIDTH {
                ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
                    ui.add(egui::Label::new(RichText::new(editor.name()).strong()).truncate())
                });
            }
        });
    });
    let dropped: Vec<_> =
        ui.input(|input| input.raw.dropped_files.iter().map(|file| file.path().to_owned()).collect());
    match (!dropped.is_empty()).then_some(Action::Run(Command::OpenOrAdd(dropped, intent))).or(chosen) {
        Some(Action::Run(command)) => editor.run(command),
        Some(Action::CopyLink) => {
            ui.ctx().copy_text(editor.link().unwrap_or_default());
            editor.app.notice = Some("Copied the link".to_owned());
        }
        Some(Action::ResetAll) => editor.apply_appearance(Default::default()),
        Some(Action::Frame) => editor.wants_framing = true,
        Some(Action::Play) => editor.transport.playing ^= true,
        Some(Action::Step(frames)) if editor.is_full_scene() => editor.transport.step_clock(frames),
        Some(Action::Step(frames)) => editor.transport.step(editor.models.first(), frames),
        None => {}
    }
}

fn items(ui: &mut Ui, editor: &Editor, items: &[Item], chosen: &mut Option<Action>) {
    for (name, keys, action) in items {
        let is_possible = match action {
            Action::Run(Command::Undo) => editor.history.can_undo(),
            Action::Run(Command::Redo) => editor.history.can_redo(),
            Action::CopyLink => editor.has_link(),
            Action::ResetAll | Action::Run(Command::Ask(Purpose::SaveShape)) => editor.has_edited_character(),
            _ => true,
        };
        let keys =
            keys.map(|(modifiers, key)| ui.ctx().format_shortcut(&KeyboardShortcut::new(modifiers, key)));
        if ui.add_enabled(is_possible, Button::new(*name).shortcut_text(keys.unwrap_or_default())).clicked() {
            *chosen = Some(action.clone());
        }
    }
}

fn pressed(ui: &Ui, editor: &Editor) -> Option<Action> {
    if editor.app.question.is_some() {
        return None;
    }
    let mut all = file_items(editor).concat();
    if !ui.ctx().text_edit_focused() {
        let redo = ("", Some((Modifiers::COMMAND, Key::Y)), Action::Run(Command::Redo));
        all.extend(edit_items().into_iter().chain([redo]).chain(view_items()));
    }
    // A shortcut without Shift also answers to one with it, so those with go first.
    all.sort_by_key(|(_, keys, _)| !keys.is_some_and(|keys| keys.0.shift));
    let is_pressed = |(modifiers, key)| ui.input_mut(|input| input.consume_key(modifiers, key));
    all.into_iter().find(|(_, keys, _)| keys.is_some_and(is_pressed)).map(|item| item.2)
}
