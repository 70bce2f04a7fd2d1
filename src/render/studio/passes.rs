//! The studio's render passes. A pass is split wherever a batch must be posed or a submission has grown too long.

use crate::render::crowd::GpuCrowd;
use crate::render::cull::DepthPyramid;
use crate::render::device::{DepthDirection, Recorder};
use crate::render::model::RenderPhase;
use crate::render::stats::FrameStats;
use crate::render::view::{Draw, View, occlusion_phases};
use crate::{Crowd, Result};

/// A pass draws into a depth attachment, and perhaps a colour one.
type PassTargets<'a> = (Option<&'a wgpu::TextureView>, &'a wgpu::TextureView);

pub(super) struct Passes<'a, 'b, 'c, 'd> {
    pub recorder: &'a mut Recorder<'b>,
    pub crowds: &'a mut [(&'c mut GpuCrowd, &'d Crowd)],
    pub stats: &'a mut FrameStats,
}

impl Passes<'_, '_, '_, '_> {
    /// Draws everything in a view, on cleared attachments or over what they hold.
    pub fn characters(&mut self, view: &View, targets: PassTargets, clears: bool) -> Result<()> {
        let [meshes, impostors] =
            if targets.0.is_some() { ["meshes", "impostors"] } else { ["shadow meshes", "shadow impostors"] };
        self.draw(meshes, view, view.draws.opaque(), targets, [clears; 2])?;
        self.draw(impostors, view, view.draws.impostors(), targets, [false; 2])?;
        self.draw("blended", view, view.draws.blended(), targets, [false; 2])
    }

    /// Draws the first view on cleared attachments, with occlusion culling if it has that.
    ///
    /// With a G-buffer, all that goes into it is drawn first, and the light is then drawn over it.
    pub fn main_view(
        &mut self,
        view: &View,
        pyramid: &mut DepthPyramid,
        lit: PassTargets,
        gbuffer: Option<&wgpu::TextureView>,
    ) -> Result<()> {
        let depths = lit.1.texture();
        let phases = occlusion_phases(
            self.crowds,
            &view.draws,
            depths.width() * depths.height() * depths.sample_count(),
        );
        let has_impostors = view.draws.impostors().next().is_some();
        let is_deferred: Vec<[bool; 2]> = self
            .crowds
            .iter()
            .map(|(gpu, _)| {
                let model = &gpu.model.shared;
                [
                    model.is_mostly_deferrable(),
                    model.cached_impostor().is_some_and(|own| own.features.is_deferrable()),
                ]
            })
            .collect();
        let is_first = |draw: &&Draw| {
            gbuffer.is_none()
                || draw.pipeline.map_or(is_deferred[draw.crowd][1], |(.., phase)| phase.is_deferred())
        };
        let first_targets = (gbuffer.or(lit.0), lit.1);
        for (index, lods) in phases.iter().enumerate() {
            self.cull_phase(view, pyramid, (index > 0).then_some(lit.1), Some(lods))?;
            let draws = view.draws.opaque().filter(|draw| lods[draw.crowd] >> draw.lod & 1 == 1);
            self.draw("meshes", view, draws.clone().filter(is_first), first_targets, [index == 0; 2])?;
            // A set that cannot be deferred is drawn now too, only so that it hides those behind it.
            if index == 0 && (phases.len() > 1 || has_impostors) {
                // An outline would fail against its own depths when it is drawn again.
                let is_surface =
                    |draw: &Draw| draw.pipeline.is_some_and(|(.., phase)| phase == RenderPhase::Opaque);
                let hiding =
                    draws.filter(|draw| !is_first(draw) && !is_deferred[draw.crowd][0] && is_surface(draw));
                self.draw("meshes", view, hiding, lit, [false; 2])?;
            }
        }
        if has_impostors {
            self.cull_phase(view, pyramid, view.draws.opaque().next().map(|_| lit.1), None)?;
            self.draw("impostors", view, view.draws.impostors().filter(is_first), first_targets, [false; 2])?;
        }
        let rest = view.draws.opaque().chain(view.draws.impostors()).filter(|draw| !is_first(draw));
        self.draw("meshes", view, rest, lit, [gbuffer.is_some(), false])?;
        self.draw("blended", view, view.draws.blended(), lit, [false; 2])
    }

    /// Fills the first view's lists for each crowd's meshes of these LODs, or with `None` for the impostors. They leave
    /// out those who are behind the depths, if there are any.
    fn cull_phase(
        &mut self,
        view: &View,
        pyramid: &mut DepthPyramid,
        depths: Option<&wgpu::TextureView>,
        lods: Option<&[u64]>,
    ) -> Result<()> {
        let ((_, cull_view), waits) = (view.last_prepared()?, view.waits_for_pipelines);
        let occluders = match depths.filter(|_| cull_view.culling) {
            Some(depths) => {
                pyramid.build(self.recorder, depths, (&cull_view.frustum, DepthDirection::Reversed), waits)?
            }
            None => None,
        };
        for (crowd, (gpu, _)) in self.crowds.iter_mut().enumerate() {
            let mut groups = gpu.groups_of(0);
            groups.retain(|&group| {
                let own = &gpu.reservation.lists.groups[group];
                lods.map_or(own.batch.is_none(), |lods| own.batch.is_some() && own.lods & lods[crowd] != 0)
            });
            if let Some(occluders) = occluders {
                gpu.cull_occluded(self.recorder, &groups, occluders, waits)?;
            }
            gpu.fill_lists(self.recorder, groups);
        }
        Ok(())
    }

    fn draw<'v>(
        &mut self,
        label: &'static str,
        view: &View,
        draws: impl Iterator<Item = &'v Draw>,
        (color, depth): PassTargets,
        mut clears: [bool; 2],
    ) -> Result<()> {
        let (budget, (index, _)) = (self.recorder.budget, view.last_prepared()?);
        let draws: Vec<&Draw> = draws.collect();
        if draws.is_empty() && clears == [false; 2] {
            return Ok(());
        }
        // Mesa 22's scissor cuts through the samples of a band's last row, and a CPU has no watchdog to appease.
        let stays_whole = self.recorder.context.is_software && depth.texture().sample_count() > 1;
        for band in bands(depth, if stays_whole { u64::MAX } else { budget }) {
            let mut rest = &draws[..];
            // There is always a pass to clear the attachments.
            while clears != [false; 2] || !rest.is_empty() {
                if let Some(first) = rest.first() {
                    self.make_ready(first, index);
                }
                let mut work = 0u64;
                let fits = |draw: &&&Draw| {
                    let goes_on = work <= budget
                        && (self.crowds[draw.crowd].0.reservation.batch_count() <= 1
                            || (draw.crowd, draw.batch) == (rest[0].crowd, rest[0].batch));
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
                clears = [false; 2];
                rest = later;
            }
            self.recorder.spend(band.pixels());
        }
        Ok(())
    }

    /// Poses the batch of a crowd that has several, and fills its lists for this view.
    fn make_ready(&mut self, draw: &Draw, view: usize) {
        let gpu = &mut *self.crowds[draw.crowd].0;
        if let Some(batch) = draw.batch.filter(|_| gpu.reservation.batch_count() > 1) {
            gpu.pose(self.recorder, batch, self.stats);
            let mut groups = gpu.groups_of(view);
            groups.retain(|&group| gpu.reservation.lists.groups[group].batch.is_some());
            gpu.fill_lists(self.recorder, groups);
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
            let mut pass = self.recorder.begin_render(label, Some(target), None, [band.top == 0; 2]);
            band.set_on(&mut pass);
            pass.set_pipeline(pipeline);
            bind(&mut pass);
            pass.draw(0..3, 0..1);
            drop(pass);
            self.recorder.spend(band.pixels());
        }
    }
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
