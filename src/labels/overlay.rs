//! Drawing labels over their picture, for a person to check.

use super::frame::Labels;
use crate::Result;
use crate::base::error::require;
use crate::base::math::nearest_on_segment;
use glam::{UVec2, Vec2, Vec3};
use image::{ImageBuffer, Rgba};
use std::ops::DerefMut;

const TINT_OPACITY: f32 = 0.38;
/// Keypoints would hide all of a person whose box is lower than this, in pixels.
const MIN_SKELETON_HEIGHT: f32 = 36.0;
const LEFT: Vec3 = Vec3::new(255.0, 170.0, 30.0);
const RIGHT: Vec3 = Vec3::new(40.0, 220.0, 255.0);
const MIDDLE: Vec3 = Vec3::splat(255.0);

impl Labels {
    /// The canvas may have any size, to which the labels are scaled.
    pub(crate) fn draw_over(
        &self,
        canvas: &mut ImageBuffer<Rgba<u8>, impl DerefMut<Target = [u8]>>,
    ) -> Result<()> {
        self.check_people()?;
        require!(
            self.part.len() == self.pixel_count() && !self.part.is_empty(),
            "part: it does not have the picture's size"
        );
        let size = UVec2::new(self.width, self.height);
        let scale = UVec2::from(canvas.dimensions()).as_vec2() / size.as_vec2();
        for (x, y, pixel) in canvas.enumerate_pixels_mut() {
            let source = ((UVec2::new(x, y).as_vec2() + 0.5) / scale).as_uvec2().min(size - 1);
            let part = self.part[source.y as usize * self.width as usize + source.x as usize];
            if part != 0 {
                blend(pixel, distinct_color(part.into()), TINT_OPACITY);
            }
        }
        for ((&id, bounds), keypoints) in self.ids.iter().zip(&self.boxes).zip(&self.keypoints) {
            let [left, top, width, height] = bounds.map(|side| side as f32);
            let corners =
                [[left, top], [left + width, top], [left + width, top + height], [left, top + height]];
            let corners = corners.map(|corner| Vec2::from(corner) * scale - 0.5);
            (0..4).for_each(|side| {
                stroke(canvas, [corners[side], corners[(side + 1) % 4]], 0.5, distinct_color(id))
            });
            if height * scale.y < MIN_SKELETON_HEIGHT {
                continue;
            }
            let radius = (0.008 * height * scale.y).clamp(1.2, 4.0);
            let place = |keypoint: usize| (keypoints[keypoint].truncate() + 0.5) * scale - 0.5;
            let color = |keypoint: usize| if keypoint == 0 { MIDDLE } else { [RIGHT, LEFT][keypoint % 2] };
            for [from, to] in Self::SKELETON.map(|ends| ends.map(|end| end - 1)) {
                if keypoints[from].z > 0.0 && keypoints[to].z > 0.0 {
                    let own = if color(from) == color(to) { color(from) } else { MIDDLE };
                    stroke(canvas, [place(from), place(to)], 0.3 * radius, own);
                }
            }
            for (keypoint, point) in keypoints.iter().enumerate().filter(|(_, point)| point.z > 0.0) {
                stroke(canvas, [place(keypoint); 2], radius + 0.3, color(keypoint));
                if point.z < 2.0 {
                    stroke(canvas, [place(keypoint); 2], 0.75 * radius, Vec3::ZERO);
                }
            }
        }
        Ok(())
    }
}

/// Neighbouring numbers get hues that are far apart, by the golden angle.
fn distinct_color(number: u32) -> Vec3 {
    let hue = (f64::from(number) * 0.618_034).fract() as f32;
    255.0
        * ((6.0 * (hue + Vec3::new(0.0, 2.0, 1.0) / 3.0).fract() - 3.0).abs() - 1.0)
            .clamp(Vec3::splat(0.1), Vec3::ONE)
}

fn blend(Rgba(pixel): &mut Rgba<u8>, color: Vec3, opacity: f32) {
    for (own, wanted) in pixel.iter_mut().zip(color.extend(255.0).to_array()) {
        *own = (f32::from(*own) + opacity * (wanted - f32::from(*own))).round() as u8;
    }
}

/// Draws a line with round ends, which is a disc if they are in one place.
fn stroke(
    canvas: &mut ImageBuffer<Rgba<u8>, impl DerefMut<Target = [u8]>>,
    [from, to]: [Vec2; 2],
    radius: f32,
    color: Vec3,
) {
    let low = (from.min(to) - radius - 1.0).as_uvec2();
    let high = (from.max(to) + radius + 2.0).as_uvec2().min(canvas.dimensions().into());
    for y in low.y..high.y {
        for x in low.x..high.x {
            let pixel = UVec2::new(x, y).as_vec2();
            let coverage = (radius + 0.5 - pixel.distance(nearest_on_segment(pixel, [from, to]))).min(1.0);
            if coverage > 0.0 {
                blend(canvas.get_pixel_mut(x, y), color, coverage);
            }
        }
    }
}
