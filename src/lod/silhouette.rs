//! A small software rasteriser, which measures the area of a model's silhouette from several directions.

use crate::asset::mesh::BoundingBox;
use glam::{Mat3, Quat, Vec2, Vec3, Vec3Swizzles};

/// The views' elevations in radians. Crowds are seen from the street or from above it.
const ELEVATIONS: [f32; 3] = [0.1, 0.5, 0.9];
/// Steps of this angle spread any number of views evenly around the model.
const GOLDEN_ANGLE: f32 = 2.399_963;

/// An orthographic projection onto a square of pixels.
#[derive(Clone, Copy)]
pub(super) struct SilhouetteView {
    /// Its axes: right, up, and toward the eye.
    pub axes: Mat3,
    center: Vec3,
    pixels_per_unit: f32,
}

impl SilhouetteView {
    const SIDE: usize = 96;

    pub fn nth(index: usize, extent: BoundingBox) -> Self {
        let rotation = Quat::from_rotation_y(GOLDEN_ANGLE * index as f32)
            * Quat::from_rotation_x(-ELEVATIONS[index % 3]);
        // The slight roll keeps upright edges from falling between the pixels all along their length.
        let axes = Mat3::from_quat(rotation * Quat::from_rotation_z(0.1));
        Self { axes, center: extent.center(), pixels_per_unit: Self::SIDE as f32 / extent.size().length() }
    }

    /// Projects a point into pixels. Z is greater for nearer points.
    pub fn project(&self, point: Vec3) -> Vec3 {
        self.axes.transpose_mul_vec3(point - self.center) * self.pixels_per_unit + Self::SIDE as f32 / 2.0
    }

    /// Visits each pixel that a projected triangle covers, with its barycentric coordinates there.
    pub fn rasterize(corners: [Vec3; 3], mut visit: impl FnMut(usize, Vec3)) {
        let [a, b, c] = corners.map(Vec3::xy);
        let area = (b - a).perp_dot(c - a);
        let low = a.min(b).min(c).ceil().max(Vec2::ZERO);
        let high = a.max(b).max(c).floor().min(Vec2::splat((Self::SIDE - 1) as f32));
        if !area.is_normal() || low.cmpgt(high).any() {
            return;
        }
        for y in low.y as usize..=high.y as usize {
            for x in low.x as usize..=high.x as usize {
                let [a, b, c] = [a, b, c].map(|corner| corner - Vec2::new(x as f32, y as f32));
                let barycentric = Vec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b)) / area;
                if barycentric.min_element() >= 0.0 {
                    visit(y * Self::SIDE + x, barycentric);
                }
            }
        }
    }

    /// Returns how many pixels these triangles cover together.
    pub fn area(&self, triangles: impl Iterator<Item = [Vec3; 3]>) -> f32 {
        Coverage::of(self, triangles).area()
    }
}

/// How many triangles cover each pixel of a view, so that some can be moved without rasterising the rest again.
#[derive(Clone)]
pub(super) struct Coverage(Vec<i32>);

impl Coverage {
    pub fn of(view: &SilhouetteView, triangles: impl Iterator<Item = [Vec3; 3]>) -> Self {
        let mut coverage = Self(vec![0; SilhouetteView::SIDE * SilhouetteView::SIDE]);
        coverage.add(view, triangles, 1);
        coverage
    }

    pub fn add(&mut self, view: &SilhouetteView, triangles: impl Iterator<Item = [Vec3; 3]>, times: i32) {
        for corners in triangles {
            SilhouetteView::rasterize(corners.map(|corner| view.project(corner)), |pixel, _| {
                self.0[pixel] += times
            });
        }
    }

    pub fn area(&self) -> f32 {
        self.0.iter().filter(|&&count| count > 0).count() as f32
    }
}

/// Finds where in `range` an increasing function comes nearest to `wanted`, by a few steps of regula falsi.
pub(super) fn solve_increasing(wanted: f32, range: [f32; 2], measure: impl Fn(f32) -> f32) -> f32 {
    const MAX_STEPS: usize = 6;
    const TOLERANCE: f32 = 0.001;
    let [mut low, mut high] = range.map(|amount| (amount, measure(amount)));
    if wanted <= low.1 || high.1 <= low.1 {
        return low.0;
    }
    if wanted >= high.1 {
        return high.0;
    }
    let interpolate =
        |low: (f32, f32), high: (f32, f32)| low.0 + (high.0 - low.0) * (wanted - low.1) / (high.1 - low.1);
    for _ in 0..MAX_STEPS {
        let guess = interpolate(low, high);
        let found = (guess, measure(guess));
        if (found.1 - wanted).abs() <= TOLERANCE * wanted {
            return guess;
        }
        if found.1 < wanted {
            low = found;
        } else {
            high = found;
        }
    }
    interpolate(low, high)
}
