//! An equirectangular environment map, whose centre is toward -Z and whose top is straight up.

use glam::{Vec2, Vec3};
use rayon::prelude::*;
use std::f32::consts::{PI, TAU};

#[derive(Clone)]
pub(crate) struct Panorama {
    pub width: u32,
    pub height: u32,
    /// Linear radiance, row by row from the top.
    pub texels: Vec<Vec3>,
}

impl Panorama {
    pub fn from_fn(width: u32, radiance: impl Fn(Vec3) -> Vec3 + Sync) -> Self {
        let mut panorama = Self { width, height: width / 2, texels: Vec::new() };
        let count = (width * panorama.height) as usize;
        panorama.texels =
            (0..count).into_par_iter().map(|texel| radiance(panorama.direction(texel))).collect();
        panorama
    }

    pub fn direction(&self, texel: usize) -> Vec3 {
        let uv = Vec2::new((texel as u32 % self.width) as f32, (texel as u32 / self.width) as f32);
        let uv = (uv + 0.5) / self.size();
        let (azimuth, polar) = (TAU * (uv.x - 0.5), PI * uv.y);
        Vec3::new(azimuth.sin() * polar.sin(), polar.cos(), -azimuth.cos() * polar.sin())
    }

    pub fn solid_angle(&self, direction: Vec3) -> f32 {
        TAU * PI / self.size().element_product() * direction.with_y(0.0).length()
    }

    /// Samples it bilinearly. `panorama_at` in `post/resolve.wgsl` is the GPU twin.
    pub fn sample(&self, direction: Vec3) -> Vec3 {
        let uv =
            Vec2::new(0.5 + direction.x.atan2(-direction.z) / TAU, direction.y.clamp(-1.0, 1.0).acos() / PI);
        let uv = uv * self.size() - 0.5;
        let (corner, fraction) = (uv.floor().as_ivec2(), uv - uv.floor());
        let row = |y: i32| self.texel(corner.x, y).lerp(self.texel(corner.x + 1, y), fraction.x);
        row(corner.y).lerp(row(corner.y + 1), fraction.y)
    }

    pub fn halved(&self) -> Self {
        let (width, height) = (self.width.div_ceil(2), self.height.div_ceil(2));
        let mean = |index: u32| {
            let (x, y) = (2 * (index % width) as i32, 2 * (index / width) as i32);
            (self.texel(x, y) + self.texel(x + 1, y) + self.texel(x, y + 1) + self.texel(x + 1, y + 1)) / 4.0
        };
        Self { width, height, texels: (0..width * height).map(mean).collect() }
    }

    /// Halves it until no side is longer than `side`.
    pub fn downsampled_to(mut self, side: u32) -> Self {
        while self.width.max(self.height) > side {
            self = self.halved();
        }
        self
    }

    fn size(&self) -> Vec2 {
        Vec2::new(self.width as f32, self.height as f32)
    }

    fn texel(&self, x: i32, y: i32) -> Vec3 {
        let (width, height) = (self.width as i32, self.height as i32);
        self.texels[(y.clamp(0, height - 1) * width + x.rem_euclid(width)) as usize]
    }
}
