//! Sorting one view's blended draws back to front, over all of its crowds.

use super::blend_batching::BlendBatcher;
use super::draws::Draw;
use crate::Crowd;
use crate::asset::model::Outfit;
use crate::lod::FaceRanges;
use crate::render::crowd::{GpuCrowd, SelectedMesh};
use crate::render::cull::Frustum;
use crate::render::model::{DrawItem, MeshPipelines, RenderPhase};
use glam::{Vec2, Vec3};
use rustc_hash::FxHashMap;

/// A crowd with up to this many blended parts in view has each sorted alone, so that another character can come between
/// two of them. In a larger crowd, a character's parts stay together.
const MAX_LOOSE_PARTS: usize = 4096;
/// In a larger crowd, a character whose radius is fewer pixels than this has its materials in the file's order.
const MIN_SORTED_RADIUS: f32 = 12.0;

/// This names a submesh and one of its parts, or all of its parts.
type PartId = (usize, Option<usize>);

/// These are an outfit's blended parts with their centres, and their sequence in the file's order.
type WornParts = (Vec<(PartId, Vec3)>, usize);

/// Items can share their draws only if their keys are equal.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct BatchKey {
    crowd: usize,
    batch: usize,
    lod: u8,
    /// This indexes `BlendSorter::sequences`.
    sequence: usize,
}

struct SortItem {
    key: BatchKey,
    item: DrawItem,
    corners: [Vec2; 2],
    distance: f32,
    /// This is the distance clamped to its batch's range, so that no batch has to be posed twice.
    batch_distance: f32,
}

pub(super) struct BlendSorter {
    frustum: Frustum,
    entries: Vec<SortItem>,
    /// Each sequence lists parts in the order that they are drawn.
    sequences: Vec<Vec<PartId>>,
    numbers: FxHashMap<Vec<PartId>, usize>,
}

impl BlendSorter {
    pub fn new(frustum: Frustum) -> Self {
        Self { frustum, entries: Vec::new(), sequences: Vec::new(), numbers: FxHashMap::default() }
    }

    pub fn add(
        &mut self,
        (index, gpu, crowd): (usize, &GpuCrowd, &Crowd),
        pipelines: &MeshPipelines,
        view: usize,
    ) {
        let mut wholes: Vec<PartId> =
            pipelines.keys().filter(|key| key.2 == RenderPhase::Blended).map(|key| (key.0, None)).collect();
        let queue = |(submesh, _): PartId| gpu.model.shared.submeshes[submesh].features.material.queue();
        wholes.sort_unstable_by_key(|&part_id| (queue(part_id), part_id));
        wholes.dedup();
        let parts_of = |submesh: usize| &gpu.model.shared.submeshes[submesh].source.parts;
        if wholes.is_empty() {
            return;
        }
        let (meshes, bound_of) = (gpu.select(crowd, view), crowd.world_bound());
        let count = meshes.len();
        let max_parts: usize = wholes.iter().map(|whole| parts_of(whole.0).len()).sum();
        let are_loose = count == 1 || count * max_parts <= MAX_LOOSE_PARTS;
        let mut worn: FxHashMap<&Outfit, WornParts> = FxHashMap::default();
        let is_batched = gpu.reservation.batch_count() > 1;
        let mut sorted: Vec<(f32, PartId)> = Vec::new();
        for batch in meshes.chunk_by(|a, b| a.batch == b.batch) {
            let first_entry = self.entries.len();
            let mut span = [f32::INFINITY, f32::NEG_INFINITY];
            for &SelectedMesh { batch, lod, item, outfit } in batch {
                let (parts, in_file_order) = worn.entry(outfit).or_insert_with(|| {
                    let mut parts = Vec::new();
                    let mut sequence = Vec::new();
                    for &(submesh, _) in &wholes {
                        let all = parts_of(submesh).iter().enumerate();
                        let own = all.filter(|(_, part)| part.presence.is_drawn(outfit));
                        let own: Vec<(PartId, Vec3)> =
                            own.map(|(index, part)| ((submesh, Some(index)), part.center)).collect();
                        if own.len() == parts_of(submesh).len() {
                            sequence.push((submesh, None));
                        } else {
                            sequence.extend(own.iter().map(|part| part.0));
                        }
                        parts.extend(own);
                    }
                    (parts, self.number(&sequence))
                });
                if parts.is_empty() {
                    continue;
                }
                let bound = bound_of(item.character).unwrap_or_default();
                let distance = self.frustum.distance(bound.center);
                span = [span[0].min(distance), span[1].max(distance)];
                let corners = self.frustum.rectangle(&bound);
                let entry = |sequence: usize, distance: f32| {
                    let key = BatchKey { crowd: index, batch, lod, sequence };
                    SortItem { key, item, corners, distance, batch_distance: distance }
                };
                if !are_loose && bound.radius < MIN_SORTED_RADIUS * self.frustum.pixel_size_at(&bound) {
                    self.entries.push(entry(*in_file_order, distance));
                    continue;
                }
                let placement = crowd.placement(item.character);
                sorted.clear();
                sorted.extend(parts.iter().map(|&(part_id, center)| {
                    (self.frustum.distance(placement.transform_point3(center)), part_id)
                }));
                sorted.sort_by(|a, b| b.0.total_cmp(&a.0));
                // The render queue orders a character's own parts, which between them keep the same set of distances.
                let mut part_ids: Vec<PartId> = sorted.iter().map(|part| part.1).collect();
                part_ids.sort_by_key(|&part_id| queue(part_id));
                if are_loose {
                    for (&(distance, _), part_id) in sorted.iter().zip(part_ids) {
                        let sequence = self.number(&[part_id]);
                        self.entries.push(entry(sequence, distance));
                    }
                } else {
                    let sequence = self.number(&part_ids);
                    self.entries.push(entry(sequence, distance));
                }
            }
            if is_batched {
                for entry in &mut self.entries[first_entry..] {
                    entry.batch_distance = entry.distance.max(span[0]).min(span[1]);
                }
            }
        }
    }

    fn number(&mut self, sequence: &[PartId]) -> usize {
        if let Some(&number) = self.numbers.get(sequence) {
            return number;
        }
        self.numbers.insert(sequence.to_vec(), self.sequences.len());
        self.sequences.push(sequence.to_vec());
        self.sequences.len() - 1
    }

    /// Returns the draws, and appends copies of the draw items to their crowds' `sorted` in the order that the draws need.
    pub fn into_draws(
        mut self,
        crowds: &[(&mut GpuCrowd, &Crowd)],
        pipelines: &[Option<&MeshPipelines>],
        sorted: &mut [Vec<DrawItem>],
    ) -> Vec<Draw> {
        if self.entries.is_empty() {
            return Vec::new();
        }
        self.entries.sort_by(|a, b| {
            let by_batch = b.batch_distance.total_cmp(&a.batch_distance).then(b.key.batch.cmp(&a.key.batch));
            by_batch.then(b.distance.total_cmp(&a.distance))
        });
        let mut batcher = BlendBatcher::new();
        for SortItem { key, item, corners, .. } in self.entries {
            batcher.add(key, item, corners, self.sequences[key.sequence].len() == 1);
        }
        let mut draws = Vec::new();
        for (BatchKey { crowd, batch, lod, sequence }, items) in batcher.layers {
            let Some(pipelines) = pipelines[crowd] else { continue };
            let (gpu, first) = (&*crowds[crowd].0, sorted[crowd].len() as u32);
            sorted[crowd].extend(items);
            let instances = first..sorted[crowd].len() as u32;
            for &(submesh, part) in &self.sequences[sequence] {
                let source = &gpu.model.shared.submeshes[submesh].source;
                let ranges: &FaceRanges = part.map_or(&source.whole, |part| &source.parts[part].ranges);
                for (faces, indices) in ranges.at(lod.into()) {
                    let key = (submesh, faces, RenderPhase::Blended);
                    let (batch, instances) = (Some(batch), instances.clone());
                    let draw = Draw {
                        crowd,
                        batch,
                        pipeline: Some(key),
                        lod: lod.into(),
                        indices,
                        instances,
                        arguments: None,
                    };
                    draws.extend(pipelines.contains_key(&key).then_some(draw));
                }
            }
        }
        draws
    }
}
