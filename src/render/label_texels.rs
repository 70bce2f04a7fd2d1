//! Unpacking the texels that `shade/label_pass.wgsl` writes.

use crate::labels::Pinhole;
use crate::{Labels, Scene};
use glam::{UVec3, Vec2, Vec3};
use half::f16;
use rayon::prelude::*;

const TEXEL_BYTES: usize = 16;

pub(super) struct LabelTexels(pub Vec<u8>);

impl LabelTexels {
    /// Returns labels that have all of their pixels, and nobody listed yet.
    pub fn unpack(&self, [scene, next]: [&Scene; 2], size: [u32; 2]) -> Labels {
        let [camera, next_camera] = [scene, next].map(|own| Pinhole::new(&own.camera, size));
        let mut labels = Labels::blank(&camera, size);
        let (sky_motion, width) = (camera.homography_to(&next_camera), size[0] as usize);
        let rows = (
            self.0.par_chunks(TEXEL_BYTES * width),
            labels.depth.par_chunks_mut(width),
            labels.person.par_chunks_mut(width),
            labels.part.par_chunks_mut(width),
            labels.normal.par_chunks_mut(width),
            labels.flow.par_chunks_mut(width),
        );
        rows.into_par_iter().enumerate().for_each(|(y, (texels, depths, people, parts, normals, flows))| {
            for (x, texel) in texels.as_chunks::<TEXEL_BYTES>().0.iter().enumerate() {
                let [depth, identity, normal, flow]: [u32; 4] = bytemuck::cast(*texel);
                if depth == 0 {
                    depths[x] = f32::INFINITY;
                    if let Some(homography) = &sky_motion {
                        let pixel = Vec2::new(x as f32, y as f32);
                        let moved = *homography * pixel.extend(1.0);
                        // It is rounded as the shader's flow is, which keeps files small.
                        let flow = (moved.truncate() / moved.z.max(1e-6) - pixel).to_array();
                        flows[x] =
                            flow.map(|own| f16::from_f32(own).clamp(f16::MIN, f16::MAX).to_f32()).into();
                    }
                    continue;
                }
                (depths[x], people[x], parts[x]) =
                    (f32::from_bits(depth), identity & 0xf_ffff, (identity >> 20 & 15) as u8);
                let steps = UVec3::new(normal, normal >> 10, normal >> 20) & 1023;
                normals[x] = (steps.as_vec3() - 512.0).normalize_or(Vec3::NEG_Z);
                flows[x] = bytemuck::cast::<u32, [f16; 2]>(flow).map(f16::to_f32_const).into();
            }
        });
        labels
    }

    /// Returns the low byte of the number of the submesh that a person's pixel shows.
    pub fn submesh_at(&self, pixel: usize) -> u8 {
        self.0[TEXEL_BYTES * pixel + 7]
    }
}
