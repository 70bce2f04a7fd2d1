//! A reservation: room on the device for all that its culling could select while the views and the people stay about
//! where they are. The CPU does nothing for any one person until that room no longer suffices.

use super::batches::{Batches, Candidate, GpuCandidate};
use super::draw_lists::DrawLists;
use super::lister::{ListSettings, draw_lists};
use super::residents::Residents;
use super::shape_cache::{ShapeCache, ShapeJob};
use super::shape_jobs::{self, ShapeDispatch};
use crate::Crowd;
use crate::asset::model::Outfit;
use crate::base::generation::Generation;
use crate::crowd::BoundingSphere;
use crate::render::cull::{Frustum, Hierarchy, LodSelector, Survey};
use crate::render::model::{DrawItem, ShapeLayout};
use std::ops::Range;

/// This says what happens when a crowd's palettes and uncached shapes outgrow the scratch memory.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Batching {
    /// The memory grows, since nothing can be posed in the middle of a host's render pass.
    SingleBatch,
    InBatches,
}

/// This is all that a reservation depends on, apart from where the views and the people are and what those look like.
#[derive(Clone, PartialEq)]
pub(super) struct ReservationKey {
    pub sorted: Generation,
    pub slots: usize,
    pub batching: Batching,
    pub live_channels: u32,
    pub culls_in_phases: Vec<bool>,
}

#[derive(Default)]
pub(crate) struct Reservation {
    pub lists: DrawLists,
    pub(super) key: Option<ReservationKey>,
    pub(super) survey: Survey,
    /// Each batch has its candidates, and the dispatches that compute its shapes that found no room in the cache.
    pub(super) batches: Vec<(Range<usize>, Vec<ShapeDispatch>)>,
    candidates: Vec<GpuCandidate>,
}

/// This is what must be uploaded and computed once for a new reservation.
pub(super) struct Setup {
    pub batches: Batches,
    pub job_words: Vec<u32>,
    /// These compute the shapes that have just entered the cache.
    pub fills: Vec<ShapeDispatch>,
    /// These morph boxes are for new shapes, and must be emptied first.
    pub new_boxes: Vec<usize>,
}

/// This is a character that a view draws as a mesh.
pub(crate) struct SelectedMesh<'a> {
    pub batch: usize,
    pub lod: u8,
    pub item: DrawItem,
    pub outfit: &'a Outfit,
}

pub(super) struct Reserver<'a> {
    pub crowd: &'a Crowd,
    pub hierarchy: &'a Hierarchy,
    pub layout: ShapeLayout<'a>,
    pub settings: ListSettings<'a>,
    /// This belongs to the first view that has colour.
    pub frustum: Option<Frustum>,
}

impl Reserver<'_> {
    pub fn reserve(
        self,
        key: ReservationKey,
        survey: Survey,
        residents: &mut Residents,
        cache: &mut ShapeCache,
    ) -> (Reservation, Setup) {
        let Self { crowd, hierarchy, layout, settings, frustum } = self;
        let slots = survey.candidates(hierarchy);
        let replaced = residents.update(
            crowd,
            (&settings.model.presences, &layout.rig.blocks),
            &Vec::from_iter(slots.iter().map(|own| own.0)),
        );
        let candidate = |(resident, &(_, lods))| Candidate { resident, lods };
        let mut candidates: Vec<Candidate> = residents.all.iter().zip(&slots).map(candidate).collect();
        let fills = cache.admit(
            layout,
            candidates.iter().map(|own| (&own.resident.shape, own.finest_lod())),
            &replaced,
        );

        let budget = (key.batching == Batching::InBatches).then_some(settings.scratch_texels);
        let batches_of =
            |candidates: &[Candidate]| Batches::new(candidates, layout, cache, key.live_channels, budget);
        // Drawing from near to far saves shading, and lets several batches blend in order. Props otherwise keep the order
        // of their slots, since they often share a plane, where the order shows.
        let is_sorted =
            crowd.model().has_joints() || settings.model.blends() && batches_of(&candidates).all.len() > 1;
        if let Some(frustum) = frustum.filter(|_| is_sorted) {
            let distance = |own: &Candidate| frustum.distance(hierarchy.center(own.resident.slot));
            candidates.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
        }
        let mut batches = batches_of(&candidates);
        let (mut job_words, mut new_boxes) = (Vec::new(), Vec::new());
        let max_words = 4 * settings.scratch_texels as usize;
        let mut pack = |jobs: Vec<ShapeJob>| {
            new_boxes.extend(jobs.iter().map(|(_, placed)| placed.morph_box as usize));
            shape_jobs::pack(layout, jobs, max_words, &mut job_words)
        };
        let fills = pack(fills);
        let reservation = Reservation {
            lists: draw_lists(settings, &survey, &candidates, &batches),
            batches: batches
                .all
                .iter_mut()
                .map(|batch| (batch.candidates.clone(), pack(std::mem::take(&mut batch.uncached))))
                .collect(),
            candidates: batches.candidates.clone(),
            key: Some(key),
            survey,
        };
        new_boxes.sort_unstable();
        (reservation, Setup { batches, job_words, fills, new_boxes })
    }
}

impl Reservation {
    pub fn batch_count(&self) -> usize {
        self.batches.len()
    }

    pub fn batch_size(&self, batch: usize) -> u32 {
        self.batches[batch].0.len() as u32
    }

    /// Selects a view's meshes as the device does, batch by batch. Only the sorting of blended parts needs them here.
    pub(super) fn select<'a>(
        &self,
        crowd: &Crowd,
        residents: &'a Residents,
        selector: &LodSelector,
        view: usize,
    ) -> Vec<SelectedMesh<'a>> {
        // Whoever the device may round to a mesh must be one here, or their blended parts would be missing.
        let exact = crowd.world_bound();
        let bound = |slot| exact(slot).map(|own| BoundingSphere { max_scale: 1.0001 * own.max_scale, ..own });
        let select = |batch: usize, &GpuCandidate { item, .. }: &GpuCandidate| {
            let lod = selector
                .lod(view, item.character, &bound(item.character)?)
                .filter(|&lod| lod < selector.errors.meshes.len())?;
            let resident =
                &residents.all[residents.all.binary_search_by_key(&item.character, |own| own.slot).ok()?];
            let item = DrawItem::new(item.character, item.entry, item.palette, lod as u8, resident.row);
            Some(SelectedMesh { batch, lod: lod as u8, item, outfit: &resident.character.look.outfit })
        };
        let batches = self.batches.iter().enumerate();
        batches
            .flat_map(|(batch, (range, _))| {
                self.candidates[range.clone()].iter().filter_map(move |own| select(batch, own))
            })
            .collect()
    }
}
