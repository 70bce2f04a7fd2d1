//! Dividing a view's opaque meshes into the phases of occlusion culling, by LOD from fine to coarse.
//!
//! Each phase is tested against the depths that the phases before it have drawn in the same frame. So nobody who shows
//! is dropped, even after a cut, and a picture does not depend on the frames before it.

use super::draws::Draws;
use crate::Crowd;
use crate::render::crowd::GpuCrowd;

/// Each phase ends a render pass and reads the whole depth buffer. So it must have a triangle for every so many samples,
/// and so must what it is tested against.
const SAMPLES_PER_TRIANGLE: f32 = 12.0;
const MAX_PHASES: f32 = 4.0;

/// Returns for each phase the LODs that each crowd draws in it, with a bit for each. The first is not tested.
pub(crate) fn occlusion_phases(
    crowds: &[(&mut GpuCrowd, &Crowd)],
    draws: &Draws,
    samples: u32,
) -> Vec<Vec<u64>> {
    let mut phases = vec![vec![0; crowds.len()]];
    let mut bins = Vec::new();
    for (index, ((gpu, _), source)) in crowds.iter().zip(&draws.sources).enumerate() {
        let Some(source) = source else { continue };
        // The test reads bone palettes, and only one batch has them at a time.
        if gpu.reservation.batch_count() > 1 {
            phases[0][index] = u64::MAX;
            continue;
        }
        let rest_radius = crowds[index].1.bounds.rest_radius;
        for (lod, own) in gpu.model.shared.rig.lods.iter().enumerate() {
            bins.push((
                own.error / rest_radius,
                index,
                lod,
                gpu.survey.views[0].people[lod] * source.triangles_each[lod],
            ));
        }
    }
    bins.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut left: f32 = bins.iter().map(|bin| bin.3).sum();
    let least = samples as f32 / SAMPLES_PER_TRIANGLE;
    let (enough, mut in_phase) = (least.max(left / MAX_PHASES), 0.0);
    for alike in bins.chunk_by(|a, b| a.0 == b.0) {
        if in_phase >= enough && left >= least {
            phases.push(vec![0; crowds.len()]);
            in_phase = 0.0;
        }
        let last = phases.len() - 1;
        for &(_, crowd, lod, triangles) in alike {
            phases[last][crowd] |= 1 << lod;
            in_phase += triangles;
            left -= triangles;
        }
    }
    phases
}
