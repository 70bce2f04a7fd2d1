//! The studio's render passes. A pass is split wherever a batch must be posed or a submission has grown too long.

use crate::render::crowd::GpuCrowd;
use crate::render::cull::Occluders;
use crate::render::device::{Kernel, Recorder};
use crate::render::impostor::ImpostorPass;
use crate::render::model::impostor_kernel_key;
use crate::render::stats::FrameStats;
use crate::render::view::{Draw, View};
use crate::{Crowd, Result};
use std::ops::Range;

/// A pass draws into a depth attachment, and perhaps a colour one.
type PassTargets<'a> = (Option<&'a wgpu::TextureView>, &'a wgpu::TextureView);

pub(super) struct Passes<'a, 'b, 'c, 'd> {
    pub recorder: &'a mut Recorder<'b>,
    pub crowds: &'a mut [(&'c mut GpuCrowd, &'d Crowd)],
    pub stats: &'a mut FrameStats,
}

/// This says whether a frame occlusion-culled its meshes, and its impostors.
#[derive(Clone, Copy, Default)]
pub(super) struct OcclusionCulled {
    pub meshes: bool,
    pub impostors: bool,
}

impl Passes<'_, '_, '_, '_> {
    /// Draws everything in a view, on cleared attachments or over what they hold.
    pub fn characters(&mut self, view: &View, targets: PassTargets, clears: bool) {
        if view.draws.impostors().next().is_none() {
            self.meshes(view, view.draws.all(), targets, clears);
        } else {
            self.meshes(view, &view.draws.opaque, targets, clears);
            self.impostors_and_blended(view, targets, false);
        }
    }

    /// Draws the first view on cleared attachments, with occlusion culling once the kernels for that are compiled.
    pub fn main_view(
        &mut self,
        view: &View,
        targets: PassTargets,
        clock: f32,
        occluders: Option<Occluders>,
    ) -> Result<OcclusionCulled> {
        let waits = view.waits_for_pipelines;
        let last_phase = self.crowds.iter().map(|(gpu, _)| gpu.occlusion.phases.len()).max().unwrap_or(0);
        if last_phase == 0 && view.draws.impostors().next().is_none() {
            self.characters(view, targets, true);
            return Ok(OcclusionCulled::default());
        }
        for phase in 0..=last_phase {
            let mut is_culled = vec![false; self.crowds.len()];
            if let (Some(occluders), 1..) = (occluders, phase) {
                for ((gpu, _), is_culled) in self.crowds.iter().zip(&mut is_culled) {
                    *is_culled = phase <= gpu.occlusion.phases.len()
                        && gpu.cull_occluded(self.recorder, phase - 1, occluders, waits)?;
                }
            }
            let draws = view.draws.opaque.iter().filter(|draw| draw.cull_phase == phase);
            let copy = |draw: &Draw| {
                let indirect = draw.indirect.filter(|_| is_culled[draw.range.crowd]);
                Draw { indirect, ..draw.clone() }
            };
            self.meshes(view, &draws.map(copy).collect::<Vec<_>>(), targets, phase == 0);
        }
        let impostors = self.write_impostors(clock, occluders, waits)?;
        self.impostors_and_blended(view, targets, impostors);
        Ok(OcclusionCulled { meshes: last_phase > 0 && occluders.is_some(), impostors })
    }

    fn impostors_and_blended(&mut self, view: &View, targets: PassTargets, is_culled: bool) {
        for impostors in view.draws.impostors() {
            let mut pass = self.recorder.begin_render(
                if targets.0.is_some() { "impostors" } else { "shadow impostors" },
                targets.0,
                Some(targets.1),
                false,
            );
            view.set_on(&mut pass);
            impostors.record(&mut pass, is_culled);
            drop(pass);
            self.recorder.spend(impostors.triangles());
        }
        self.meshes(view, &view.draws.blended, targets, false);
    }

    /// Writes the first view's impostor instances, and says whether it could occlusion-cull them.
    fn write_impostors(&mut self, clock: f32, occluders: Option<Occluders>, waits: bool) -> Result<bool> {
        let kernels = |samples: Option<u32>, waits: bool| -> Result<Option<Vec<Option<Kernel>>>> {
            let kernel = |(gpu, crowd): &(&mut GpuCrowd, &Crowd)| {
                if gpu.plan.impostors.is_empty() {
                    return Ok(Some(None));
                }
                let key = impostor_kernel_key(gpu.flags(crowd)?.is_fading, samples);
                Ok(gpu.model.shared.compile([key], waits)?.map(|[kernel]| Some(kernel)))
            };
            self.crowds.iter().map(kernel).collect()
        };
        let samples = occluders.map(|occluders| occluders.depths.texture().sample_count());
        let (kernels, occluders) = match kernels(samples, waits)? {
            Some(ready) => (ready, occluders),
            None => (kernels(None, true)?.unwrap_or_default(), None),
        };
        for ((gpu, _), kernel) in self.crowds.iter().zip(&kernels) {
            if let Some(kernel) = kernel {
                gpu.write_impostors(self.recorder, ImpostorPass { view: 0, clock, kernel, occluders });
            }
        }
        Ok(occluders.is_some())
    }

    fn meshes<'v>(
        &mut self,
        view: &View,
        draws: impl IntoIterator<Item = &'v Draw>,
        (color, depth): PassTargets,
        mut clears: bool,
    ) {
        let budget = self.recorder.budget;
        let label = if color.is_some() { "meshes" } else { "shadow meshes" };
        let draws: Vec<Draw> = draws.into_iter().flat_map(|draw| split_draw(draw, budget)).collect();
        // Mesa 22's scissor cuts through the samples of a band's last row, and a CPU has no watchdog to appease.
        let stays_whole = self.recorder.context.is_software && depth.texture().sample_count() > 1;
        for band in bands(depth, if stays_whole { u64::MAX } else { budget }) {
            let mut rest = &draws[..];
            // There is always a pass to clear the attachments.
            while clears || !rest.is_empty() {
                if let Some(first) = rest.first() {
                    self.crowds[first.range.crowd].0.pose(self.recorder, first.range.batch, self.stats);
                }
                let mut work = 0u64;
                let fits = |draw: &&Draw| {
                    let goes_on =
                        work <= budget && self.crowds[draw.range.crowd].0.is_posed(draw.range.batch);
                    if goes_on {
                        work += draw.triangles();
                    }
                    goes_on
                };
                let (now, later) = rest.split_at(rest.iter().take_while(fits).count());
                let mut pass = self.recorder.begin_render(label, color, Some(depth), clears);
                band.set_on(&mut pass);
                view.set_on(&mut pass);
                view.draws.record(&mut pass, now);
                drop(pass);
                self.recorder.spend(work);
                clears = false;
                rest = later;
            }
            self.recorder.spend(band.pixels());
        }
    }

    /// Draws one full-screen triangle.
    pub fn screen(
        &mut self,
        label: &'static str,
        target: &wgpu::TextureView,
        pipeline: &wgpu::RenderPipeline,
        bind: impl Fn(&mut wgpu::RenderPass),
    ) {
        for band in bands(target, self.recorder.budget) {
            let mut pass = self.recorder.begin_render(label, Some(target), None, band.top == 0);
            band.set_on(&mut pass);
            pass.set_pipeline(pipeline);
            bind(&mut pass);
            pass.draw(0..3, 0..1);
            drop(pass);
            self.recorder.spend(band.pixels());
        }
    }
}

/// Splits a draw that has more triangles than the budget.
fn split_draw(draw: &Draw, budget: u64) -> impl Iterator<Item = Draw> {
    let Range { start, end } = draw.range.items;
    let count = u64::from(end - start).max(1);
    let step = (budget / (draw.triangles() / count).max(1)).clamp(1, count) as u32;
    (start..end).step_by(step as usize).map(move |first| {
        let mut piece = draw.clone();
        piece.range.items = first..end.min(first + step);
        // An indirect draw cannot be split, so its pieces are drawn without occlusion culling.
        piece.indirect = draw.indirect.filter(|_| step >= end - start);
        piece
    })
}

/// A band is a range of whole rows of a target.
struct Band {
    top: u32,
    width: u32,
    height: u32,
}

impl Band {
    fn set_on(&self, pass: &mut wgpu::RenderPass) {
        pass.set_scissor_rect(0, self.top, self.width, self.height);
    }

    fn pixels(&self) -> u64 {
        u64::from(self.width) * u64::from(self.height)
    }
}

fn bands(target: &wgpu::TextureView, budget: u64) -> impl Iterator<Item = Band> + use<> {
    let wgpu::Extent3d { width, height, .. } = target.texture().size();
    let rows = (budget / u64::from(width)).clamp(1, height.into()) as u32;
    (0..height).step_by(rows as usize).map(move |top| Band { top, width, height: rows.min(height - top) })
}
