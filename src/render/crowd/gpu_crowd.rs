//! `GpuCrowd`, which brings the device's copy of a crowd up to date, at a cost that follows what has changed.

use super::buffers::{CrowdBindings, CrowdBuffers, GpuPlacement, MorphBox};
use super::lister::ListSettings;
use super::next_pose::NextPose;
use super::reservation::{Batching, Reservation, ReservationKey, Reserver, SelectedMesh, Setup};
use super::residents::Residents;
use super::shape_cache::ShapeCache;
use super::shape_jobs::ShapeDispatch;
use crate::asset::rig::largest_stretch;
use crate::base::error::require;
use crate::base::generation::Generation;
use crate::crowd::ChangeLog;
use crate::lod::IMPOSTOR_LODS;
use crate::render::cull::{CullView, Hierarchy, LodErrors, LodSelector, Survey};
use crate::render::device::{DataTexture, NamedResource, Recorder, TEXEL_BYTES};
use crate::render::model::{
    DrawItem, GpuDispatch, GpuImpostor, GpuModel, KernelFlags, Kernels, ShapeLayout, SkinningSteps,
};
use crate::render::stats::FrameStats;
use crate::{Crowd, Error, Result};
use std::sync::Arc;

/// A smaller crowd is quick enough as meshes, which saves building its model's impostor.
const MIN_WITH_IMPOSTORS: usize = 500;

/// What a device keeps for one [`Crowd`]: its instance buffers, its shape cache and its bone palettes.
///
/// Give it to [`prepare`](crate::prepare()) or a [`Studio`](crate::Studio) with its crowd in every frame.
pub struct GpuCrowd {
    pub(in crate::render) model: GpuModel,
    pub(in crate::render) hierarchy: Hierarchy,
    pub(in crate::render) reservation: Reservation,
    /// This bounds what the current views can select.
    pub(in crate::render) survey: Survey,
    pub(in crate::render) buffers: CrowdBuffers,
    pub(in crate::render) bindings: CrowdBindings,
    /// This changes with the reservation or the bindings, and so says when a view must list its draws again.
    pub(in crate::render) generation: Generation,
    /// This changes with the items of blended draws.
    pub(in crate::render) sorted: Generation,
    /// Views hold this token weakly. It is replaced whenever the crowd is prepared, which makes earlier draws stale.
    pub(in crate::render) token: Arc<()>,
    pub(super) kernels: Option<Kernels>,
    /// This batch's palettes are in the scratch memory, and each group of bins says whether its lists are filled.
    pub(super) posed_batch: Option<usize>,
    pub(super) is_listed: Vec<bool>,
    /// The walkers were last interpolated for this generation of the crowd.
    pub(super) walked: Generation,
    /// This is made when a picture first needs labels.
    pub(super) next: Option<NextPose>,
    selector: LodSelector,
    surveyed: Generation,
    residents: Residents,
    seen_shapes: ChangeLog,
    cache: ShapeCache,
    /// Whether cached shapes have room for shifts.
    has_shifts: bool,
    steps: SkinningSteps,
    scratch_texels: u32,
}

impl GpuCrowd {
    /// Creates the state for any crowd of this model. It allocates memory only as it needs it.
    pub fn new(model: &GpuModel) -> Result<Self> {
        let shared = &*model.shared;
        let context = &shared.context;
        // The cache and the scratch for shapes share one texture.
        let max_texels = DataTexture::max_texels(context);
        let binding_texels = context.largest_buffer(wgpu::BufferUsages::STORAGE) / TEXEL_BYTES;
        let scratch_texels =
            (shared.options.scratch_bytes / TEXEL_BYTES).min(binding_texels).min(max_texels / 4) as u32;
        let largest_entry = ShapeLayout { rig: &shared.rig, has_shifts: true, steps: SkinningSteps::Two }
            .entry_length(crate::lod::BlockSet::MAX, 0);
        let spare_texels = max_texels.saturating_sub(scratch_texels.max(largest_entry).into());
        let cache_texels = (shared.options.cache_bytes / TEXEL_BYTES).min(spare_texels) as u32;
        let buffers = CrowdBuffers::new(context)?;
        Ok(Self {
            model: model.clone(),
            hierarchy: Hierarchy::default(),
            reservation: Reservation::default(),
            survey: Survey::default(),
            bindings: buffers.bind(shared, 0),
            buffers,
            generation: Generation::fresh(),
            sorted: Generation::NEVER,
            token: Arc::default(),
            kernels: None,
            posed_batch: None,
            is_listed: Vec::new(),
            walked: Generation::NEVER,
            next: None,
            selector: LodSelector::default(),
            surveyed: Generation::NEVER,
            residents: Residents::default(),
            seen_shapes: ChangeLog::default(),
            cache: ShapeCache::new(cache_texels),
            has_shifts: false,
            steps: SkinningSteps::One,
            scratch_texels,
        })
    }

    /// Returns the model that it draws.
    pub fn model(&self) -> &GpuModel {
        &self.model
    }

    pub(super) fn resources(&self) -> impl Iterator<Item = NamedResource<'_>> {
        self.buffers.resources(&self.model.shared)
    }

    pub(in crate::render) fn flags(&self, crowd: &Crowd, views: &[CullView]) -> Result<KernelFlags> {
        let shared = &*self.model.shared;
        require!(
            crowd.model().covers(&shared.source),
            "the crowd was made for another model than the renderer, or for one that hid more parts"
        );
        let mut clips = shared.rig.clips.iter().zip(&crowd.playback_counts.players);
        let steps = if crowd.features.has_dual_quaternions || shared.rig.has_dual_quat_weights {
            SkinningSteps::TwoWithDuals
        } else if crowd.features.has_stretch {
            SkinningSteps::Two
        } else {
            SkinningSteps::One
        };
        Ok(KernelFlags {
            steps,
            has_shifts: self.has_shifts || crowd.features.has_shifts,
            locks_feet: crowd.features.has_foot_locking,
            walks: crowd.walkers.is_some(),
            blends: shared.blends(),
            has_impostors: self.impostor(crowd, views)?.is_some(),
            is_fading: crowd.playback_counts.fading > 0,
            is_layered: crowd.playback_counts.layered > 0,
            is_live: clips.any(|(clip, &players)| clip.drives_morphs && players > 0),
        })
    }

    /// Says whether the kernels for these flags are ready, which they are if it `waits`.
    pub(in crate::render) fn compile(&mut self, flags: KernelFlags, waits: bool) -> Result<bool> {
        if self.kernels.as_ref().is_none_or(|kernels| kernels.flags != flags) {
            self.kernels = self.model.shared.kernels(flags, waits)?;
        }
        Ok(self.kernels.is_some())
    }

    /// Returns the model's impostor, if the crowd is large enough to use it and some view can draw it.
    pub(in crate::render) fn impostor(
        &self,
        crowd: &Crowd,
        views: &[CullView],
    ) -> Result<Option<&GpuImpostor>> {
        let shared = &*self.model.shared;
        let is_wanted = shared.options.detail_levels
            && crowd.len() >= MIN_WITH_IMPOSTORS
            && views.iter().any(|view| view.draws_impostors && view.tolerance > 0.0);
        if is_wanted { shared.impostor() } else { Ok(None) }
    }

    /// Uploads what has changed in the crowd, and reserves room anew if these views need that. `compile` must have
    /// succeeded. Each view says whether it is occlusion-culled in phases.
    pub(in crate::render) fn update(
        &mut self,
        recorder: &mut Recorder,
        crowd: &Crowd,
        (views, culls_in_phases): (&[CullView], &[bool]),
        batching: Batching,
        stats: &mut FrameStats,
    ) -> Result<()> {
        self.token = Arc::default();
        let updated = self.try_update(recorder, crowd, (views, culls_in_phases), batching, stats);
        updated.inspect_err(|_| self.invalidate()).map_err(|error| self.in_people(error, crowd))
    }

    /// Does the slow part of a large crowd's first frame ahead of it, on any thread. It waits for the device now and then,
    /// so that little is staged at one time. `report` gets how many slots are done.
    pub(crate) fn preload(&mut self, crowd: &Crowd, report: impl Fn(usize)) -> Result<()> {
        /// A smaller crowd's first frame is quick, and may need no impostors.
        const MIN_PRELOADED: usize = 10_000;
        if crowd.len() < MIN_PRELOADED {
            return Ok(());
        }
        let shared = Arc::clone(&self.model.shared);
        let (context, buffers) = (&shared.context, &mut self.buffers);
        let flush = || {
            if crate::base::platform::HAS_THREADS { context.flush() } else { Ok(()) }
        };
        let preloaded = crate::render::device::with_error_scopes(&context.device, || {
            buffers.characters.reserve(context, crowd)?;
            buffers.characters.update(context, &shared.rig, crowd, flush)?;
            if let Some(impostor) = if shared.options.detail_levels { shared.impostor()? } else { None } {
                buffers.parameters.reserve(context, crowd)?;
                buffers.parameters.update(context, (&shared.source, &impostor.source), crowd, |done| {
                    report(done);
                    flush()
                })?;
            }
            Ok(())
        });
        self.hierarchy.update(crowd);
        self.invalidate();
        preloaded.map_err(|error| self.in_people(error, crowd))
    }

    /// An error about the device's limits or its memory becomes one that says about how many people would fit.
    pub(in crate::render) fn in_people(&self, error: Error, crowd: &Crowd) -> Error {
        let count = crowd.len() as u64;
        let (needed, available) = match error {
            Error::DeviceLimit { found, limit, .. } if count > 1 => (found, limit),
            Error::DeviceMemory { needed, free } if count > 1 => {
                // Some buffers have not been asked for yet.
                let (held, options) = (self.bytes(), &self.model.shared.options);
                let in_all = CrowdBuffers::BYTES_EACH * count + options.cache_bytes + options.scratch_bytes;
                (in_all.max(held) + needed, held + free)
            }
            other => return other,
        };
        // Each buffer grows about as the crowd does.
        let limit = (count as f64 * available as f64 / needed as f64) as u64;
        Error::DeviceLimit { what: "characters in this crowd, as it is seen now", found: count, limit }
    }

    fn try_update(
        &mut self,
        recorder: &mut Recorder,
        crowd: &Crowd,
        (views, culls_in_phases): (&[CullView], &[bool]),
        batching: Batching,
        stats: &mut FrameStats,
    ) -> Result<()> {
        let shared = Arc::clone(&self.model.shared);
        let (context, flags) = (&shared.context, self.flags(crowd, views)?);
        if flags.has_shifts != self.has_shifts || flags.steps != self.steps {
            (self.has_shifts, self.steps) = (flags.has_shifts, flags.steps);
            self.invalidate();
        }
        let mut is_rebound = self.buffers.characters.reserve(context, crowd)?;
        let bytes = self.buffers.characters.update(context, &shared.rig, crowd, || Ok(()))?;
        stats.uploaded_bytes += bytes;
        if bytes > 0 {
            self.walked = Generation::NEVER;
        }
        self.buffers.placement.set(context, &[GpuPlacement::new(crowd.world_from_model, &shared)])?;

        let impostor = self.impostor(crowd, views)?;
        let errors = LodErrors {
            meshes: shared.rig.lods.iter().map(|lod| lod.error).collect(),
            rest_radius: crowd.bounds.rest_radius,
            impostors: impostor.map(|own| IMPOSTOR_LODS.each_ref().map(|lod| lod.error * own.source.size)),
        };
        let selector = LodSelector { views: views.to_vec(), errors };
        let selection = selector.for_device(largest_stretch(crowd.world_from_model.matrix3), flags.blends);
        is_rebound |= self.buffers.selection.reserve(context, selection.len())?;
        self.buffers.selection.set(context, &selection)?;
        self.hierarchy.update(crowd);
        let has_moved = self.surveyed != self.hierarchy.generation || self.selector != selector;
        if has_moved {
            self.survey = Survey::exact(&self.hierarchy, &selector, &self.reservation.survey);
            (self.surveyed, self.selector) = (self.hierarchy.generation, selector);
        }

        let key = ReservationKey {
            sorted: self.hierarchy.sorted,
            slots: crowd.slot_count(),
            live_channels: if flags.is_live { shared.rig.live_channels } else { 0 },
            culls_in_phases: culls_in_phases.to_vec(),
            batching,
        };
        let is_reshaped = !self.seen_shapes.catch_up(&crowd.table.shapes.log).is_empty();
        // Batches of blended characters are in the order of their distances.
        let is_sorted = flags.blends && self.reservation.batch_count() > 1;
        let has_left_room = has_moved && (is_sorted || !self.reservation.survey.covers(&self.survey));
        let is_stale = is_reshaped || has_left_room || self.reservation.key.as_ref() != Some(&key);
        let fills = if is_stale { self.reserve(recorder, crowd, key, stats)? } else { Vec::new() };
        if crowd.features.has_recolors
            && (is_stale || self.buffers.recolors.is_empty() && self.residents.rows > 0)
        {
            stats.look_bytes += self.buffers.recolors.update(context, crowd.model(), &self.residents)?;
            is_rebound = true;
        }
        if let Some(impostor) =
            shared.cached_impostor().filter(|_| !self.reservation.lists.impostor_sets.is_empty())
        {
            is_rebound |= self.buffers.parameters.reserve(context, crowd)?;
            stats.look_bytes +=
                self.buffers
                    .parameters
                    .update(context, (&shared.source, &impostor.source), crowd, |_| Ok(()))?;
        }
        if is_stale || is_rebound {
            self.bindings = self.buffers.bind(&shared, views.len());
            self.generation = Generation::fresh();
        }
        fills.iter().for_each(|jobs| self.shape(recorder, jobs, stats));
        Ok(())
    }

    /// Returns the dispatches that compute the shapes that enter the cache.
    fn reserve(
        &mut self,
        recorder: &mut Recorder,
        crowd: &Crowd,
        key: ReservationKey,
        stats: &mut FrameStats,
    ) -> Result<Vec<ShapeDispatch>> {
        let model = &*self.model.shared;
        let reserver = Reserver {
            crowd,
            hierarchy: &self.hierarchy,
            layout: ShapeLayout { rig: &model.rig, has_shifts: self.has_shifts, steps: self.steps },
            settings: ListSettings {
                model,
                slots: key.slots,
                live_channels: key.live_channels,
                scratch_texels: self.scratch_texels,
                culls_in_phases: &key.culls_in_phases,
            },
            frustum: self.selector.views.iter().find(|view| view.has_color).map(|view| view.frustum),
        };
        let survey = Survey::lasting(&self.hierarchy, &self.selector);
        let (reservation, Setup { batches, job_words, fills, new_boxes }) =
            reserver.reserve(key.clone(), survey, &mut self.residents, &mut self.cache);
        self.survey = Survey::exact(&self.hierarchy, &self.selector, &reservation.survey);
        self.reservation = reservation;

        let dispatches = self.first_group_dispatch() + self.reservation.lists.groups.len();
        let (context, buffers, lists) = (&model.context, &mut self.buffers, &self.reservation.lists);
        stats.uploaded_bytes += buffers.set_lists(context, recorder.encoder, &batches, lists)?;
        buffers.dispatches.reserve::<GpuDispatch>(context, dispatches)?;
        buffers.jobs.reserve::<u32>(context, job_words.len())?;
        stats.uploaded_bytes += buffers.jobs.write(context, 0, &job_words);
        let each = size_of::<MorphBox>() as u64;
        for run in new_boxes.chunk_by(|a, b| a + 1 == *b) {
            recorder.encoder.clear_buffer(
                &buffers.morph_boxes.raw,
                each * run[0] as u64,
                Some(each * run.len() as u64),
            );
        }
        Ok(fills)
    }

    pub(super) fn shape(&self, recorder: &mut Recorder, jobs: &ShapeDispatch, stats: &mut FrameStats) {
        let Some(kernels) = &self.kernels else { return };
        let words = self.buffers.jobs.window(4 * jobs.words.start as u64, 4 * jobs.words.len() as u64);
        let resources = [("jobs", words)].into_iter().chain(self.resources());
        let bindings = kernels.shape.group.bind(&self.model.shared.context, resources);
        kernels.shape.run(&mut recorder.begin_compute("shape"), &bindings, &[], jobs.invocations);
        recorder.spend(jobs.invocations.into());
        stats.shaped += jobs.shapes;
    }

    /// Returns the characters that a view draws as meshes, batch by batch.
    pub(in crate::render) fn select(&self, crowd: &Crowd, view: usize) -> Vec<SelectedMesh<'_>> {
        self.reservation.select(crowd, &self.residents, &self.selector, view)
    }

    /// Uploads the items of all views' blended draws, in the order that those need.
    pub(in crate::render) fn set_sorted_items(
        &mut self,
        items: Vec<DrawItem>,
        stats: &mut FrameStats,
    ) -> Result<()> {
        let (context, buffers) = (&self.model.shared.context, &mut self.buffers);
        if buffers.sorted.reserve(context, items.len())? {
            buffers.sorted_items.clear();
        }
        stats.uploaded_bytes += buffers.sorted.items.write_changes(context, &buffers.sorted_items, &items);
        buffers.sorted_items = items;
        self.sorted = Generation::fresh();
        Ok(())
    }

    /// Forgets the reservation and the cached shapes. Call it when work that was recorded will not run.
    pub(in crate::render) fn invalidate(&mut self) {
        self.cache.clear();
        self.reservation = Reservation::default();
        self.buffers.sorted_items.clear();
        self.walked = Generation::NEVER;
        self.token = Arc::default();
        self.generation = Generation::fresh();
    }

    pub(in crate::render) fn bytes(&self) -> u64 {
        self.buffers.bytes()
    }
}
