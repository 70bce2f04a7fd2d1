//! The palette, and the two painted textures.

use super::eyes;
use super::math::{atan2, mix, pow, ramp, sin};
use glam::{Vec2, Vec3, vec2};
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{Rgb, RgbImage};

#[derive(Clone, Copy)]
pub enum Colour {
    /// sRGB, as `0xRRGGBB`.
    Plain(u32),
    /// Makes a PNG.
    Painted(fn() -> Vec<u8>),
}

#[derive(Clone, Copy)]
pub struct Material {
    pub name: &'static str,
    pub colour: Colour,
    pub roughness: f32,
}

pub const SKIN_TONE: u32 = 0xe9b08a;
pub const INDIGO: u32 = 0x2f5578;
pub const CORAL: u32 = 0xe2553f;
const CREAM: u32 = 0xf4ead8;

pub const SKIN: Material = plain("skin", SKIN_TONE, 0.58);
pub const HAIR: Material = plain("hair", 0x744026, 0.55);
pub const EYES: Material = Material { name: "eyes", colour: Colour::Painted(eye), roughness: 0.25 };
pub const TEETH: Material = plain("teeth", 0xfffaf0, 0.35);
pub const JERSEY: Material = Material { name: "jersey", colour: Colour::Painted(stripes), roughness: 0.9 };
pub const DENIM: Material = plain("denim", INDIGO, 0.85);
pub const DENIM_REVERSE: Material = plain("denim_reverse", 0x8fb0c6, 0.9);
pub const CANVAS: Material = plain("canvas", 0xeeb02e, 0.8);
pub const FRAMES: Material = plain("frames", 0x23262e, 0.35);
pub const RUBBER: Material = plain("rubber", 0xf2eee4, 0.55);

const fn plain(name: &'static str, colour: u32, roughness: f32) -> Material {
    Material { name, colour: Colour::Plain(colour), roughness }
}

fn srgb(colour: u32) -> Vec3 {
    let [_, channels @ ..] = colour.to_be_bytes();
    Vec3::from_array(channels.map(|channel| f32::from(channel) / 255.0))
}

pub fn linear(colour: u32) -> Vec3 {
    srgb(colour).map(|c| if c < 0.04045 { c / 12.92 } else { pow((c + 0.055) / 1.055, 2.4) })
}

fn png(width: u32, height: u32, paint: impl Fn(Vec2) -> Vec3) -> Vec<u8> {
    let image = RgbImage::from_fn(width, height, |x, y| {
        let uv = (vec2(x as f32, y as f32) + 0.5) / vec2(width as f32, height as f32);
        Rgb(paint(uv).to_array().map(|channel| (channel * 255.0).round() as u8))
    });
    let mut bytes = Vec::new();
    let encoder = PngEncoder::new_with_quality(&mut bytes, CompressionType::Fast, FilterType::Up);
    image.write_with_encoder(encoder).expect("writing to memory succeeds");
    bytes
}

fn eye() -> Vec<u8> {
    const IRIS: f32 = 0.0182;
    png(256, 256, |uv| {
        let at = (uv - 0.5) * vec2(2.0, -2.0) * eyes::BALL;
        let disc = |centre: Vec2, radius: f32| ramp(0.0003, -0.0003, at.distance(centre) - radius);
        let white = mix(srgb(0xfdfaf5), srgb(0xcfc4c6), ramp(0.004, 0.024, at.y));
        let fibres = 0.06 * sin(23.0 * atan2(at.y, at.x));
        let iris = mix(srgb(0x1d4a48), srgb(0x55b09a), ramp(0.008, -0.014, at.y)) * (1.0 + fibres);
        let layers = [
            (mix(iris, srgb(0x14282c), ramp(0.78 * IRIS, IRIS, at.length())), disc(Vec2::ZERO, IRIS)),
            (srgb(0x0d0b10), disc(Vec2::ZERO, 0.0112)),
            // Painted catchlights keep the eyes alive under any lighting.
            (Vec3::ONE, disc(vec2(-0.0062, 0.0072), 0.0040)),
            (Vec3::ONE, 0.7 * disc(vec2(0.0068, -0.0062), 0.0017)),
        ];
        layers.into_iter().fold(white, |under, (colour, cover)| mix(under, colour, cover))
    })
}

/// Where the jersey's texture is plain, for its collar and cuffs.
pub const RIBBING_UV: Vec2 = vec2(0.5, 0.8);

/// Bands round the body, which draw its contours as the sliders change them.
fn stripes() -> Vec<u8> {
    png(4, 2048, |uv| {
        let height = 2.0 * (1.0 - uv.y);
        let band = |middle: f32| ramp(0.0007, -0.0007, (height - middle).abs() - 0.0095);
        let cream: f32 = [0.875, 0.92, 0.965, 1.01].map(band).iter().sum();
        mix(srgb(CORAL), srgb(CREAM), cream + ramp(0.7, 0.69, height))
    })
}
