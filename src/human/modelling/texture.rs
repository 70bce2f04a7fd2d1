//! Paints textures from a function of each texel's place on the body, so that nothing shows where charts meet.

use super::part::Finish;
use super::piece::Piece;
use crate::Result;
use crate::asset::model::{AlphaMode, TextureSlot};
use crate::base::error::invalid;
use crate::base::math::quantile;
use crate::base::srgb::byte_from_linear;
use crate::formats::images::{encode_png, image_from_fn};
use glam::{Vec2, Vec3};
use image::codecs::jpeg::JpegEncoder;
use image::{DynamicImage, RgbaImage};
use rayon::prelude::*;

/// Charts are painted this many texels past their edges, for filtering.
const MARGIN: f32 = 4.0;
const JPEG_QUALITY: u8 = 92;

#[derive(Clone, Copy)]
pub(crate) struct Texel {
    pub site: Vec3,
    pub position: Vec3,
    pub uv: Vec2,
    pub panel: u8,
}

#[derive(Clone, Copy)]
pub(crate) struct Paint {
    /// A factor on the material's colour.
    pub color: Vec3,
    /// The surface is cut out where this is under a half.
    pub alpha: f32,
    /// The relief, in metres.
    pub height: f32,
}

impl Paint {
    pub const PLAIN: Self = Self { color: Vec3::ONE, alpha: 1.0, height: 0.0 };
}

/// Gives a finish textures of `size` texels a side, which is `side` metres of the piece.
pub(crate) fn paint(
    piece: &Piece,
    finish: Finish,
    (size, side): (u32, f32),
    painter: impl Fn(&Texel) -> Paint + Sync,
) -> Result<Finish> {
    let painted = rasterized(piece, size)
        .par_iter()
        .map(|texel| texel.as_ref().map(|(_, texel)| painter(texel)))
        .collect();
    with_images(finish, painted, (size, side))
}

/// The same for a texture that is painted by its UVs alone.
pub(crate) fn paint_square(
    finish: Finish,
    (size, side): (u32, f32),
    painter: impl Fn(Vec2) -> Paint + Sync,
) -> Result<Finish> {
    let uv = |index: u32| (Vec2::new((index % size) as f32, (index / size) as f32) + 0.5) / size as f32;
    with_images(
        finish,
        (0..size * size).into_par_iter().map(|index| Some(painter(uv(index)))).collect(),
        (size, side),
    )
}

/// Each texel takes the triangle that it is least outside of, and has that distance.
fn rasterized(piece: &Piece, size: u32) -> Vec<Option<(f32, Texel)>> {
    let mut texels: Vec<Option<(f32, Texel)>> = vec![None; (size * size) as usize];
    for (face, fan) in piece.faces.iter().flat_map(|face| face.fan().map(move |fan| (face, fan))) {
        let [a, b, c] = fan.map(|corner| face.uvs[corner] * size as f32);
        let area = (b - a).perp_dot(c - a);
        if area.abs() < 0.05 {
            continue;
        }
        let [first, second, third] = fan.map(|corner| &piece.points[face.corners[corner] as usize]);
        let altitudes = area.abs() / Vec3::new(b.distance(c), c.distance(a), a.distance(b));
        let min = (a.min(b).min(c) - MARGIN).max(Vec2::ZERO).as_uvec2();
        let max = (a.max(b).max(c) + MARGIN).min(Vec2::splat(size as f32 - 1.0)).as_uvec2();
        for (x, y) in (min.y..=max.y).flat_map(|y| (min.x..=max.x).map(move |x| (x, y))) {
            let at = Vec2::new(x as f32, y as f32) + 0.5;
            let weights =
                Vec3::new((b - at).perp_dot(c - at), (c - at).perp_dot(a - at), (a - at).perp_dot(b - at))
                    / area;
            let outside = -(weights * altitudes).min_element();
            let texel = &mut texels[(y * size + x) as usize];
            if outside < texel.map_or(MARGIN, |(known, _)| known) {
                let site = weights.x * first.site + weights.y * second.site + weights.z * third.site;
                let position =
                    weights.x * first.position + weights.y * second.position + weights.z * third.position;
                *texel = Some((outside, Texel { site, position, uv: at / size as f32, panel: face.panel }));
            }
        }
    }
    texels
}

fn with_images(mut finish: Finish, painted: Vec<Option<Paint>>, (size, side): (u32, f32)) -> Result<Finish> {
    let all = || painted.iter().flatten();
    let mean = all().map(|paint| paint.color.as_dvec3()).sum::<glam::DVec3>() / all().count().max(1) as f64;
    let unpainted = Paint { color: mean.as_vec3(), ..Paint::PLAIN };
    // The texture uses its whole range, and the material's colour makes up the difference.
    let peak = quantile(all().step_by(7).map(|paint| paint.color.max_element()), 0.998).unwrap_or(1.0);
    let color = (finish.material.base_color.truncate() * peak).min(Vec3::ONE);
    finish.material.base_color = color.extend(1.0);
    let at = |x: u32, y: u32| painted[(y.min(size - 1) * size + x.min(size - 1)) as usize];
    let is_cut_out = all().any(|paint| paint.alpha < 0.5);
    let colors = image_from_fn(size, size, |x, y| {
        let paint = at(x, y).unwrap_or(Paint { alpha: 0.5, ..unpainted });
        let [red, green, blue] = (paint.color / peak).max(Vec3::ZERO).to_array().map(byte_from_linear);
        [red, green, blue, (255.0 * paint.alpha) as u8]
    });
    if is_cut_out {
        (finish.material.alpha, finish.material.has_soft_edge) = (AlphaMode::Mask { cutoff: 0.5 }, true);
    }
    finish.images = vec![(
        TextureSlot::BaseColor,
        if is_cut_out { encode_png(&colors)? } else { encode_jpeg(colors)? }.into(),
    )];
    if all().any(|paint| paint.height != 0.0) {
        let slope = |low: Option<Paint>, high: Option<Paint>| {
            low.zip(high).map_or(0.0, |(low, high)| (high.height - low.height) * size as f32 / (2.0 * side))
        };
        let normals = image_from_fn(size, size, |x, y| {
            let across = slope(at(x.saturating_sub(1), y), at(x + 1, y));
            let down = slope(at(x, y.saturating_sub(1)), at(x, y + 1));
            let normal = Vec2::new(-across, down).clamp_length_max(1.5).extend(1.0).normalize();
            (127.5 * normal + 128.0).extend(255.0).to_array().map(|value| value as u8)
        });
        finish.images.push((TextureSlot::Normal, encode_jpeg(normals)?.into()));
    }
    Ok(finish)
}

fn encode_jpeg(pixels: RgbaImage) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let encoded = DynamicImage::from(DynamicImage::from(pixels).into_rgb8())
        .write_with_encoder(JpegEncoder::new_with_quality(&mut bytes, JPEG_QUALITY));
    encoded.map(|()| bytes).map_err(|error| invalid!("a texture cannot be encoded: {error}"))
}
