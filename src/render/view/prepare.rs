//! The first half of a frame: selecting, shaping and posing some crowds for some views.

use super::View;
use super::blended::Blending;
use super::draws::{Draw, Draws, Source, squads};
use crate::error::require;
use crate::render::crowd::{GpuCrowd, Residence};
use crate::render::device::{Flag, Recorder};
use crate::render::model::{Coats, Style};
use crate::render::stats::FrameStats;
use crate::sight::Sight;
use crate::{Crowd, Result};
use std::sync::Arc;

/// For each crowd, its pipelines in one view, unless it is left out.
type ViewCoats = Vec<Option<Arc<Coats>>>;

/// Records the compute work that lets each view draw all of the crowds as they are when the clock shows `time`.
///
/// Each character is shaped and posed once, however many views see it, and blended parts are ordered over all the
/// crowds. Call it before the passes that draw. Submit the encoder before any of these crowds or views is
/// prepared again: they count on that work having run.
pub fn prepare(
    encoder: &mut wgpu::CommandEncoder,
    crowds: &mut [(&mut GpuCrowd, &Crowd)],
    views: &mut [&mut View],
    time: f32,
) -> Result<FrameStats> {
    let Some(context) = views.first().map(|view| view.context.clone()) else {
        return Ok(FrameStats::default());
    };
    let mut stats =
        prepare_with(&mut Recorder::unbroken(&context, encoder), crowds, views, time, Residence::Whole)?;
    add_memory(crowds, &mut stats);
    stats.gpu_bytes += views.iter().map(|view| view.bytes()).sum::<u64>();
    Ok(stats)
}

/// It leaves each crowd's first batch posed.
pub(crate) fn prepare_with(
    recorder: &mut Recorder,
    crowds: &mut [(&mut GpuCrowd, &Crowd)],
    views: &mut [&mut View],
    time: f32,
    residence: Residence,
) -> Result<FrameStats> {
    require!(time.is_finite(), "the time must be finite");
    let sights = views.iter().map(|view| view.sight()).collect::<Result<Vec<_>>>()?;
    for (view, sight) in views.iter_mut().zip(&sights) {
        view.upload(&sight.lens)?;
    }
    let coats = compile(crowds, views, &sights)?;
    let is_ready = |crowd: usize| coats.iter().all(|of_view| of_view[crowd].is_some());
    let mut stats = FrameStats { is_compiling: !(0..crowds.len()).all(is_ready), ..FrameStats::default() };

    let outcome = (|| {
        for (_, (gpu, crowd)) in crowds.iter_mut().enumerate().filter(|(index, _)| is_ready(*index)) {
            gpu.replan(crowd, &sights, residence)?;
        }
        if !views
            .iter()
            .zip(&sights)
            .zip(&coats)
            .all(|((view, sight), coats)| holds(view, sight, crowds, coats))
        {
            list_draws(recorder, crowds, views, &sights, &coats, &mut stats)?;
        }
        Ok(())
    })();
    if let Err(error) = outcome {
        crowds.iter_mut().for_each(|(gpu, _)| gpu.forget());
        return Err(error);
    }
    for (_, (gpu, _)) in crowds.iter_mut().enumerate().filter(|(index, _)| is_ready(*index)) {
        gpu.set_clock(time);
        gpu.pose(recorder, 0, &mut stats);
        stats.batches += gpu.plan.batches.len();
    }
    for view in views.iter() {
        stats.draws += view.draws.all().count();
        if view.attachments.color.is_some()
            && ![Some(Flag::WIRE), Some(Flag::GLOW)].contains(&view.inspection)
        {
            stats.visible += view.draws.visible;
            stats.triangles += view.draws.all().map(Draw::triangles).sum::<u64>();
        }
    }
    Ok(stats)
}

/// Counts the crowds' memory, and each of their models' once.
pub(crate) fn add_memory(crowds: &[(&mut GpuCrowd, &Crowd)], stats: &mut FrameStats) {
    for (index, (gpu, _)) in crowds.iter().enumerate() {
        let model = &gpu.model.shared;
        stats.gpu_bytes += gpu.stores.bytes();
        if !crowds[..index].iter().any(|(other, _)| Arc::ptr_eq(&other.model.shared, model)) {
            stats.gpu_bytes += model.bytes;
            stats.mesh_buffers += model.mesh_buffers;
        }
    }
}

/// A crowd that lacks any pipeline is left out of every view, or its shadow could come before it.
fn compile(
    crowds: &mut [(&mut GpuCrowd, &Crowd)],
    views: &[&mut View],
    sights: &[Sight],
) -> Result<Vec<ViewCoats>> {
    let waits = views.iter().any(|view| view.waits_for_pipelines);
    let mut all = vec![ViewCoats::new(); views.len()];
    for (gpu, crowd) in crowds {
        let device = &gpu.model.shared.context.device;
        require!(
            views.iter().all(|view| view.context.device == *device),
            "a crowd and a view are on different devices"
        );
        let flags = gpu.flags(crowd)?;
        let mut own = Vec::new();
        for (view, sight) in views.iter().zip(sights) {
            let style = Style {
                shading: view.shading(),
                attachments: view.attachments,
                is_crowd_mirrored: crowd.world_from_model.matrix3.determinant() < 0.0,
                is_view_mirrored: sight.lens.is_mirrored,
                is_live: flags.is_live,
                steps: flags.steps,
                is_painted: crowd.has_paints,
            };
            own.push(gpu.model.shared.coats(&style, waits)?);
        }
        let is_ready = gpu.compile(flags, waits)? && own.iter().all(Option::is_some);
        for (of_view, coats) in all.iter_mut().zip(own) {
            of_view.push(if is_ready { coats } else { None });
        }
    }
    Ok(all)
}

/// Whether the view's draws are still the right ones.
fn holds(view: &View, sight: &Sight, crowds: &[(&mut GpuCrowd, &Crowd)], coats: &ViewCoats) -> bool {
    let sources = &view.draws.sources;
    let is_same = |index: usize| match (&sources[index], &coats[index]) {
        (Some(source), Some(coats)) => {
            Arc::ptr_eq(&source.coats, coats) && source.lease.ptr_eq(&Arc::downgrade(&crowds[index].0.lease))
        }
        (source, coats) => source.is_none() && coats.is_none(),
    };
    view.drawn_for.as_ref() == Some(sight) && sources.len() == crowds.len() && (0..crowds.len()).all(is_same)
}

/// Makes every view's draws anew, and uploads the plans that they refer to.
fn list_draws(
    recorder: &mut Recorder,
    crowds: &mut [(&mut GpuCrowd, &Crowd)],
    views: &mut [&mut View],
    sights: &[Sight],
    coats: &[ViewCoats],
    stats: &mut FrameStats,
) -> Result<()> {
    crowds.iter_mut().for_each(|(gpu, _)| gpu.drop_copies());
    for (view_index, view) in views.iter_mut().enumerate() {
        let coats: Vec<Option<&Coats>> = coats[view_index].iter().map(Option::as_deref).collect();
        let mut blending = Blending::new(sights[view_index].lens);
        view.draws = Draws::default();
        view.drawn_for = None;
        for (index, (gpu, crowd)) in crowds.iter_mut().enumerate() {
            let Some(coats) = coats[index] else { continue };
            let squads = squads(gpu, index, view_index);
            view.draws.add_solid(gpu, crowd, coats, &squads);
            blending.add(gpu, crowd, coats, &squads);
        }
        view.draws.blended = blending.into_draws(crowds, &coats);
    }
    for (index, (gpu, crowd)) in crowds.iter_mut().enumerate() {
        if coats.iter().all(|of_view| of_view[index].is_some()) {
            gpu.upload(recorder, crowd, stats)?;
        }
    }
    for ((view, sight), coats) in views.iter_mut().zip(sights).zip(coats) {
        let source = |((gpu, _), coats): (&(&mut GpuCrowd, &Crowd), &Option<Arc<Coats>>)| {
            Some(Source::new(gpu, coats.clone()?))
        };
        view.draws.sources = crowds.iter().zip(coats).map(source).collect();
        view.drawn_for = Some(*sight);
    }
    Ok(())
}
