//! The first half of a frame: culling, shaping and posing some crowds for some views.

use super::View;
use super::back_to_front::BlendSorter;
use super::draws::{CrowdPipelines, Draw, Draws};
use crate::base::error::require;
use crate::render::crowd::{Batching, GpuCrowd};
use crate::render::cull::CullView;
use crate::render::device::{Flag, Recorder};
use crate::render::model::{DrawStyle, MeshPipelines};
use crate::render::stats::FrameStats;
use crate::{Crowd, Result};
use std::sync::Arc;

/// Each crowd has its pipelines for one view, or `None` while any of its pipelines is compiling.
type ViewPipelines = Vec<Option<CrowdPipelines>>;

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
        prepare_with(&mut Recorder::borrowed(&context, encoder), crowds, views, time, Batching::SingleBatch)?;
    add_memory(crowds, &mut stats);
    stats.gpu_bytes += views.iter().map(|view| view.bytes()).sum::<u64>();
    Ok(stats)
}

/// Does the work of `prepare`, and leaves each crowd's first batch posed.
pub(crate) fn prepare_with(
    recorder: &mut Recorder,
    crowds: &mut [(&mut GpuCrowd, &Crowd)],
    views: &mut [&mut View],
    time: f32,
    batching: Batching,
) -> Result<FrameStats> {
    require!(time.is_finite(), "the time must be finite");
    let cull_views = views.iter().map(|view| view.cull_view()).collect::<Result<Vec<_>>>()?;
    for (view, cull_view) in views.iter_mut().zip(&cull_views) {
        view.upload(&cull_view.frustum)?;
    }
    let waits = views.iter().any(|view| view.waits_for_pipelines);
    // All pipelines are started before any is waited for, so that they compile side by side.
    let mut pipelines = compile(crowds, views, &cull_views, false)?;
    if waits && pipelines.iter().flatten().any(Option::is_none) {
        pipelines = compile(crowds, views, &cull_views, true)?;
    }
    let is_ready = |crowd: usize| pipelines.iter().all(|of_view| of_view[crowd].is_some());
    let mut stats = FrameStats { is_compiling: !(0..crowds.len()).all(is_ready), ..FrameStats::default() };

    let culls_in_phases: Vec<bool> = views.iter().map(|view| view.culls_in_phases).collect();
    let outcome = (|| {
        for (_, (gpu, crowd)) in crowds.iter_mut().enumerate().filter(|(index, _)| is_ready(*index)) {
            gpu.update(recorder, crowd, (&cull_views, &culls_in_phases), batching, &mut stats)?;
        }
        list_draws(crowds, views, &cull_views, &pipelines, &mut stats)
    })();
    if let Err(error) = outcome {
        crowds.iter_mut().for_each(|(gpu, _)| gpu.invalidate());
        return Err(error);
    }
    for (_, (gpu, crowd)) in crowds.iter_mut().enumerate().filter(|(index, _)| is_ready(*index)) {
        gpu.begin_frame(recorder, crowd, time);
        gpu.pose(recorder, 0, &mut stats);
        let unphased = (0..views.len()).filter(|&view| !culls_in_phases[view]);
        gpu.fill_lists(recorder, unphased.flat_map(|view| gpu.groups_of(view)).collect::<Vec<_>>());
        stats.batches += gpu.reservation.batch_count();
    }
    for (index, view) in views.iter().enumerate() {
        stats.draws += view.draws.all().count();
        if view.attachments.color.is_some()
            && !matches!(view.debug_view, Some(Flag::WIREFRAME | Flag::HIGHLIGHT))
        {
            for ((gpu, _), source) in crowds.iter().zip(&view.draws.sources) {
                let Some(source) = source else { continue };
                let people = &gpu.survey.views[index].people;
                stats.visible += people.iter().sum::<f32>().round() as usize;
                stats.triangles += people
                    .iter()
                    .zip(&source.triangles_each)
                    .map(|(people, each)| people * each)
                    .sum::<f32>()
                    .round() as u64;
            }
            stats.triangles += view.draws.blended().map(Draw::triangles).sum::<u64>();
        }
    }
    stats.drawn = stats.visible;
    Ok(stats)
}

/// Adds each crowd's memory to the statistics, and each model's only once.
pub(crate) fn add_memory(crowds: &[(&mut GpuCrowd, &Crowd)], stats: &mut FrameStats) {
    for (index, (gpu, _)) in crowds.iter().enumerate() {
        let model = &gpu.model.shared;
        stats.gpu_bytes += gpu.bytes();
        if !crowds[..index].iter().any(|(other, _)| Arc::ptr_eq(&other.model.shared, model)) {
            stats.gpu_bytes +=
                model.bytes + model.cached_impostor().map_or(0, |impostor| impostor.baked_animation.bytes());
            stats.mesh_buffers += model.mesh_buffers;
        }
    }
}

/// A crowd that lacks any pipeline is left out of every view, or its shadow could appear before it does.
fn compile(
    crowds: &mut [(&mut GpuCrowd, &Crowd)],
    views: &[&mut View],
    cull_views: &[CullView],
    waits: bool,
) -> Result<Vec<ViewPipelines>> {
    let mut all = vec![ViewPipelines::new(); views.len()];
    for (gpu, crowd) in crowds {
        let device = &gpu.model.shared.context.device;
        require!(
            views.iter().all(|view| view.context.device == *device),
            "a crowd and a view are on different devices"
        );
        let flags = gpu.flags(crowd, cull_views)?;
        let mut own = Vec::new();
        for (view, cull_view) in views.iter().zip(cull_views) {
            let style = DrawStyle {
                shading: view.shading(),
                attachments: view.attachments,
                is_crowd_mirrored: crowd.world_from_model.matrix3.determinant() < 0.0,
                is_view_mirrored: cull_view.frustum.is_mirrored,
                is_live: flags.is_live,
                steps: flags.steps,
                is_recolored: crowd.features.has_recolors,
                stores_transmittance: view.camera.is_some(),
                defers: view.defers,
            };
            let model = &gpu.model.shared;
            let meshes = model.mesh_pipelines(&style, waits)?;
            let impostors = match gpu.impostor(crowd, cull_views)?.filter(|_| cull_view.draws_impostors) {
                Some(impostor) => model.impostor_pipeline(impostor, &style, waits)?.map(Some),
                None => Some(None),
            };
            own.push(meshes.zip(impostors).map(|(meshes, impostors)| CrowdPipelines { meshes, impostors }));
        }
        let is_ready = gpu.compile(flags, waits)? && own.iter().all(Option::is_some);
        for (of_view, pipelines) in all.iter_mut().zip(own) {
            of_view.push(if is_ready { pipelines } else { None });
        }
    }
    Ok(all)
}

fn are_draws_current(view: &View, crowds: &[(&mut GpuCrowd, &Crowd)], pipelines: &ViewPipelines) -> bool {
    let sources = &view.draws.sources;
    let is_same = |index: usize| match (&sources[index], &pipelines[index]) {
        (Some(source), Some(own)) => {
            Arc::ptr_eq(&source.pipelines.meshes, &own.meshes)
                && source.pipelines.impostors == own.impostors
                && source.generation == crowds[index].0.generation
        }
        (source, pipelines) => source.is_none() && pipelines.is_none(),
    };
    sources.len() == crowds.len() && (0..crowds.len()).all(is_same)
}

/// Lists a view's draws again if its crowds have reserved their room anew, and sorts the blended ones if anything moved.
fn list_draws(
    crowds: &mut [(&mut GpuCrowd, &Crowd)],
    views: &mut [&mut View],
    cull_views: &[CullView],
    pipelines: &[ViewPipelines],
    stats: &mut FrameStats,
) -> Result<()> {
    let mut is_sorted = true;
    for (index, view) in views.iter_mut().enumerate() {
        let now = (index, cull_views.to_vec(), crowds.iter().map(|(_, crowd)| crowd.generation).collect());
        let earlier = view.prepared.replace(now);
        if earlier.as_ref().is_none_or(|earlier| earlier.0 != index)
            || !are_draws_current(view, crowds, &pipelines[index])
        {
            view.draws = Draws::default();
            crowds
                .iter()
                .zip(&pipelines[index])
                .for_each(|((gpu, _), own)| view.draws.add_crowd(gpu, index, own.clone()));
            is_sorted = false;
        }
        let is_stale = view
            .draws
            .sources
            .iter()
            .zip(&*crowds)
            .any(|(source, (gpu, _))| source.as_ref().is_some_and(|own| own.sorted != gpu.sorted));
        is_sorted &= earlier == view.prepared && !is_stale;
    }
    if !is_sorted {
        let mut sorted = vec![Vec::new(); crowds.len()];
        for (index, view) in views.iter_mut().enumerate() {
            let pipelines: Vec<Option<&MeshPipelines>> =
                pipelines[index].iter().map(|own| Some(&*own.as_ref()?.meshes)).collect();
            let mut sorter = BlendSorter::new(cull_views[index].frustum);
            for (crowd_index, ((gpu, crowd), pipelines)) in crowds.iter().zip(&pipelines).enumerate() {
                pipelines.inspect(|pipelines| sorter.add((crowd_index, gpu, crowd), pipelines, index));
            }
            view.draws.blended = sorter.into_draws(crowds, &pipelines, &mut sorted);
        }
        crowds.iter_mut().zip(sorted).try_for_each(|((gpu, _), items)| gpu.set_sorted_items(items, stats))?;
    }
    for (index, view) in views.iter_mut().enumerate() {
        for (source, (gpu, _)) in view.draws.sources.iter_mut().zip(&*crowds) {
            source.iter_mut().for_each(|source| source.refresh(gpu, index));
        }
    }
    Ok(())
}
