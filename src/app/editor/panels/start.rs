//! The first screen, which asks what to start from.

use crate::app::editor::state::{Command, Editor, Purpose};
use crate::app::editor::theme::{ACCENT, TRACK};
use egui::{Align2, Color32, Context, FontId, Modal, Rect, Sense, StrokeKind, TextureHandle, Ui, vec2};

const CROWD_SIZE: usize = 150;
const MAX_RECENT: usize = 3;
const GAP: f32 = 12.0;
const CORNER: u8 = 8;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Start {
    Figure,
    Human,
    OwnFile,
    Crowd,
}

macro_rules! picture {
    ($name:literal) => {
        Some(include_bytes!(concat!("../../../../assets/start/", $name, ".jpg")))
    };
}

const CARDS: [(Start, &str, Option<&[u8]>); 4] = [
    (Start::Figure, "The figure", picture!("figure")),
    (Start::Human, "A realistic human", picture!("human")),
    (Start::OwnFile, "Your own file", None),
    (Start::Crowd, "A crowd", picture!("crowd")),
];

#[derive(Default)]
pub(super) struct State {
    pictures: Option<[Option<TextureHandle>; 4]>,
}

/// Shows the screen if it is up, and returns what was chosen.
pub(super) fn show(context: &Context, editor: &mut Editor, state: &mut State) -> Option<Start> {
    let app = &editor.app;
    // A shortcut or a dropped file has answered it too.
    editor.app.shows_start &=
        app.question.is_none() && app.problem.is_none() && app.activity().is_none() && !editor.is_unsaved();
    if !editor.app.shows_start {
        state.pictures = None;
        return None;
    }
    let pictures = state.pictures.get_or_insert_with(|| CARDS.map(|card| texture(context, card.2?)));
    let room = context.content_rect().size() - vec2(56.0, 56.0);
    let columns = if room.x > room.y { 4 } else { 2 };
    let width = ((room.x + GAP) / columns as f32 - GAP).min(200.0).min(room.y - 110.0).max(60.0);
    let frame = egui::Frame::popup(&context.global_style()).inner_margin(18);
    let modal =
        Modal::new(egui::Id::unique("start")).backdrop_color(Color32::from_black_alpha(200)).frame(frame);
    let modal = modal.show(context, |ui| {
        ui.set_width(columns as f32 * (width + GAP) - GAP);
        ui.heading("Who would you like to make?");
        ui.add_space(4.0);
        ui.spacing_mut().item_spacing.x = GAP;
        let mut chosen = None;
        for row in Vec::from_iter(CARDS.iter().zip(&*pictures)).chunks(columns) {
            ui.horizontal(|ui| {
                for &(&(start, title, _), picture) in row {
                    ui.add_enabled_ui(start != Start::Human || cfg!(feature = "cli"), |ui| {
                        chosen = chosen
                            .or(card(ui, width, [title, detail(start)], picture.as_ref()).then_some(start));
                    });
                }
            });
        }
        for path in editor.app.recent.clone().into_iter().take(if room.y > 420.0 { MAX_RECENT } else { 0 }) {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            if ui
                .add(egui::Button::new(format!("Open {name} again")).truncate())
                .on_hover_text(path.to_string_lossy())
                .clicked()
            {
                editor.run(Command::Open(Some(path.clone())));
            }
        }
        chosen
    });
    editor.app.shows_start &= modal.inner.is_none() && !modal.should_close();
    match modal.inner? {
        Start::Figure => {}
        Start::Human => {
            #[cfg(feature = "cli")]
            editor.open_human();
        }
        Start::OwnFile => editor.run(Command::Ask(Purpose::Open)),
        Start::Crowd => editor.document.set_crowd_size(CROWD_SIZE),
    }
    modal.inner
}

fn detail(start: Start) -> &'static str {
    match start {
        Start::Figure => "Stylised, and ready now",
        #[cfg(feature = "cli")]
        Start::Human if Editor::has_human() => "Any age, build and skin",
        Start::Human if cfg!(feature = "cli") => "Downloads 48 MB, once",
        Start::Human => "In the desktop program",
        Start::OwnFile => "glTF, VRM, FBX or OBJ",
        Start::Crowd => "No two people alike",
    }
}

fn texture(context: &Context, jpeg: &[u8]) -> Option<TextureHandle> {
    let pixels = image::load_from_memory_with_format(jpeg, image::ImageFormat::Jpeg).ok()?.into_rgb8();
    let image = egui::ColorImage::from_rgb([pixels.width() as usize, pixels.height() as usize], &pixels);
    Some(context.load_texture("start", image, egui::TextureOptions::LINEAR))
}

/// Says whether it was clicked.
fn card(ui: &mut Ui, width: f32, [title, detail]: [&str; 2], picture: Option<&TextureHandle>) -> bool {
    let (rect, response) = ui.allocate_exact_size(vec2(width, width + 46.0), Sense::click());
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, ui.is_enabled(), title));
    let (square, ink) = (Rect::from_min_size(rect.min, vec2(width, width)), ui.visuals().text_color());
    match picture {
        Some(picture) => egui::Image::new(picture).corner_radius(CORNER).paint_at(ui, square),
        None => {
            ui.painter().rect_filled(square, CORNER, TRACK);
            ui.painter().text(
                square.center() - vec2(0.0, 10.0),
                Align2::CENTER_CENTER,
                "+",
                FontId::proportional(0.4 * width),
                ink,
            );
            let hint = square.center_bottom() - vec2(0.0, 12.0);
            ui.painter().text(
                hint,
                Align2::CENTER_BOTTOM,
                if ui.ctx().content_rect().width() > 700.0 { "or drop it here" } else { "" },
                FontId::proportional(11.5),
                ink,
            );
        }
    }
    if response.hovered() || response.has_focus() {
        ui.painter().rect_stroke(square, CORNER, (2.5, ACCENT), StrokeKind::Inside);
    }
    for (down, text, size, color) in
        [(6.0, title, 14.5, ui.visuals().strong_text_color()), (25.0, detail, 11.5, ink)]
    {
        ui.painter().text(
            square.center_bottom() + vec2(0.0, down),
            Align2::CENTER_TOP,
            text,
            FontId::proportional(size),
            color,
        );
    }
    response.clicked()
}
