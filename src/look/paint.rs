//! Giving a surface another colour while its detail stays. `material.wgsl` is the twin.
//!
//! Its texels and vertex colours are multiplied until their average is the colour. Multiplying alone would turn
//! cream stripes on red into cyan ones on blue, so the further the hue moves, the greyer both are made first.

use crate::model::Tone;
use crate::srgb::linear_from_byte;
use glam::Vec3;

const LUMINANCE: Vec3 = Vec3::new(0.2126, 0.7152, 0.0722);
/// Grey is never quite black, or nothing could multiply it.
const DARKEST: f32 = 0.002;
/// A little, so that a channel that is nought can rise; and never all, so that detail in hue alone stays.
const GREYING: [f32; 2] = [0.02, 0.92];
/// The largest half float.
const MOST_GAIN: f32 = 65_000.0;

/// In sRGB.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Color(pub [u8; 3]);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Paint {
    /// It takes the place of the material's base colour.
    pub gain: Vec3,
    /// How far texels and vertex colours go toward their greys.
    pub greying: f32,
}

impl Color {
    /// From `#RRGGBB` or `#RGB`, with or without the mark.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let digits =
            text.strip_prefix('#').unwrap_or(text).chars().map(|digit| Some(digit.to_digit(16)? as u8));
        match digits.collect::<Option<Vec<u8>>>()?[..] {
            [red, green, blue] => Some(Self([red, green, blue].map(|digit| 17 * digit))),
            [a, b, c, d, e, f] => Some(Self([16 * a + b, 16 * c + d, 16 * e + f])),
            _ => None,
        }
    }

    pub fn linear(self) -> Vec3 {
        self.0.map(linear_from_byte).into()
    }
}

impl std::fmt::Display for Color {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let [red, green, blue] = self.0;
        write!(out, "#{red:02x}{green:02x}{blue:02x}")
    }
}

pub(super) fn grey(color: Vec3) -> Vec3 {
    Vec3::splat(color.dot(LUMINANCE).max(DARKEST))
}

impl Tone {
    pub(super) fn average(&self, greying: f32) -> Vec3 {
        let kept = 1.0 - greying;
        let [neither, one, both] = self.sums;
        if self.area > 0.0 {
            (kept * kept * neither + kept * greying * one + greying * greying * both) / self.area
        } else {
            Vec3::ONE
        }
    }
}

impl Paint {
    /// What makes `color` the average of a surface with this tone and base colour.
    pub(super) fn new(color: Color, tone: &Tone, base_color: Vec3) -> Self {
        let hue = |color: Vec3| (color + 1e-4) / (color + 1e-4).element_sum();
        let change = (hue(color.linear()) - hue(base_color * tone.average(0.0))).abs().element_sum();
        let greying =
            if change.is_nan() { GREYING[1] } else { (2.0 * change * change).clamp(GREYING[0], GREYING[1]) };
        let gain = color.linear() / tone.average(greying);
        Self { gain: gain.max(Vec3::ZERO).min(Vec3::splat(MOST_GAIN)), greying }
    }

    pub fn applied_to(self, color: Vec3) -> Vec3 {
        (self.gain * self.greyed(color)).min(Vec3::ONE)
    }

    pub(super) fn greyed(self, color: Vec3) -> Vec3 {
        color.lerp(grey(color), self.greying)
    }
}
