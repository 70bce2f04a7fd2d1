//! A grid of thumbnails to choose from.

use crate::app::editor::theme::{ACCENT, TRACK};
use crate::app::editor::thumbnails::{Thumbnail, Thumbnails};
use egui::{Color32, Id, Rect, Sense, StrokeKind, Ui, vec2};

/// A tile's least width in a window that is at least so high, and in a lower one.
const MIN_WIDTHS: [f32; 2] = [78.0, 62.0];
const MIN_HIGH_WINDOW: f32 = 700.0;
const GAP: f32 = 6.0;
const CAPTION_HEIGHT: f32 = 17.0;
const CORNER: u8 = 6;
/// A picture's height over its width, for whole people and for parts of them.
pub(super) const TALL: f32 = 1.3;
pub(super) const SQUARE: f32 = 1.0;

pub(super) struct Tile {
    pub caption: String,
    /// What a screen reader calls it.
    pub name: String,
    pub is_chosen: bool,
}

impl Tile {
    pub fn named(name: &str, is_chosen: bool) -> Self {
        Self { caption: name.replace('_', " "), name: name.to_owned(), is_chosen }
    }
}

/// Shows the tiles, and returns the index of one that was clicked. Only those in sight are asked for a thumbnail.
pub(super) fn gallery(
    ui: &mut Ui,
    thumbnails: &mut Thumbnails,
    (tiles, aspect): (&[Tile], f32),
    thumbnail: impl Fn(usize) -> Thumbnail,
) -> Option<usize> {
    let room = ui.available_width() - ui.spacing().scroll.bar_width + GAP;
    let min_width = MIN_WIDTHS[usize::from(ui.ctx().content_rect().height() < MIN_HIGH_WINDOW)];
    let columns = ((room / (min_width + GAP)) as usize).max(2);
    let width = (room / columns as f32 - GAP).floor().max(1.0);
    let picture_size = vec2(width, (aspect * width).round());
    let has_captions = tiles.iter().any(|tile| !tile.caption.is_empty());
    let size = picture_size + vec2(0.0, if has_captions { CAPTION_HEIGHT } else { 0.0 });
    let rows = tiles.len().div_ceil(columns) as f32;
    let (_, all) = ui.allocate_space(vec2(room - GAP, (rows * (size.y + GAP) - GAP).max(0.0)));
    let mut clicked = None;
    for (index, tile) in tiles.iter().enumerate() {
        let cell = vec2((index % columns) as f32, (index / columns) as f32);
        let rect = Rect::from_min_size(all.min + cell * (size + vec2(GAP, GAP)), size);
        if !ui.is_rect_visible(rect) {
            continue;
        }
        let id = Id::unique(("tile", &tile.name));
        let response = ui.interact(rect, id.with(index), Sense::click());
        response
            .widget_info(|| egui::WidgetInfo::selected(egui::Role::Button, true, tile.is_chosen, &tile.name));
        let picture = Rect::from_min_size(rect.min, picture_size);
        let pixels = (picture_size * ui.pixels_per_point()).round();
        ui.painter().rect_filled(picture, CORNER, TRACK);
        if let Some((texture, is_fresh)) =
            thumbnails.get(id, thumbnail(index), [pixels.x as u32, pixels.y as u32])
        {
            let tint = if is_fresh { Color32::WHITE } else { Color32::from_gray(225) };
            egui::Image::new((texture, picture_size)).corner_radius(CORNER).tint(tint).paint_at(ui, picture);
        }
        let is_hovered = response.hovered() && !ui.input(|input| input.has_touch_screen());
        if tile.is_chosen || is_hovered || response.has_focus() {
            let color = if tile.is_chosen { ACCENT } else { Color32::WHITE };
            ui.painter().rect_stroke(picture, CORNER, (2.5, color), StrokeKind::Inside);
        }
        let color = if tile.is_chosen { ACCENT } else { ui.visuals().text_color() };
        let caption = egui::WidgetText::from(&tile.caption).color(color);
        let caption =
            caption.into_galley(ui, Some(egui::TextWrapMode::Truncate), width, egui::TextStyle::Small);
        let is_cut = caption.elided;
        ui.painter().galley(picture.center_bottom() + vec2(-caption.size().x / 2.0, 2.0), caption, color);
        let response = if is_cut { response.on_hover_text(&tile.caption) } else { response };
        clicked = clicked.or(response.clicked().then_some(index));
    }
    clicked
}
