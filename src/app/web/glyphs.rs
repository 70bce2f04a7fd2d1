//! Letters that the editor's font lacks, drawn by the browser with the system's fonts. `assets/web/glyphs.ts` draws them.

use egui::epaint::text::{GlyphBitmap, GlyphRasterizer, RasterizedGlyph};
use egui::{ColorImage, vec2};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    type Glyph;

    #[wasm_bindgen(js_namespace = shapewright)]
    fn rasterize(cluster: &str, size: f32) -> Option<Glyph>;

    /// Its width, its height, the offset of its top left corner from its origin, and its advance.
    #[wasm_bindgen(method, getter)]
    fn metrics(this: &Glyph) -> Vec<f32>;

    #[wasm_bindgen(method, getter)]
    fn rgba(this: &Glyph) -> Vec<u8>;
}

pub(super) fn browser_glyphs() -> GlyphRasterizer {
    GlyphRasterizer::new("browser", |request| {
        let glyph = rasterize(request.cluster, request.font_size_px)?;
        let [width, height, left, top, advance_px] = glyph.metrics().try_into().ok()?;
        let image = ColorImage::from_rgba_unmultiplied([width as usize, height as usize], &glyph.rgba());
        let is_color = egui::epaint::text::has_emoji_presentation(request.cluster);
        Some(RasterizedGlyph {
            bitmap: GlyphBitmap { image, offset_px: vec2(left, top), is_color },
            advance_px,
        })
    })
}
