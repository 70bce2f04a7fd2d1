//! Lays out a crowd's `DrawLists`, with room for everyone whom a survey finds possible.

use super::batches::{Batches, Candidate};
use super::draw_lists::{
    BinGroup, DrawLists, GpuBin, GpuCounter, GpuList, ListedDraw, PoseDispatch, ViewLists,
};
use crate::lod::{FaceKind, FaceRanges, IMPOSTOR_LODS};
use crate::render::cull::{Survey, lods_in};
use crate::render::device::{WORK_PER_SUBMISSION, WORKGROUP};
use crate::render::model::{GpuDispatch, ModelResources, impostor_indices};
use rustc_hash::FxHashMap;
use std::ops::Range;

const EVERYONE: u32 = u32::MAX;
const TEXELS_PER_MATRIX: u32 = 3;

pub(super) struct ListSettings<'a> {
    pub model: &'a ModelResources,
    pub slots: usize,
    pub live_channels: u32,
    /// This limits the nodes that one dispatch poses.
    pub scratch_texels: u32,
    /// Each view says whether its LODs are occlusion-culled one after another, so that each needs a group of its own.
    pub culls_in_phases: &'a [bool],
}

/// This is what is known of one batch before its lists are laid out. A set has a bit for each of its candidates.
struct BatchSets {
    candidates: Range<usize>,
    /// Each view, and then posing, has for each LOD the set of those who may have it.
    possible: Vec<Vec<u32>>,
    /// Each part has the first word of its wearers' set, or `EVERYONE`.
    wearers: Vec<u32>,
}

struct Lister<'a> {
    settings: ListSettings<'a>,
    all: DrawLists,
    /// The sets at hand have this many words.
    words: u32,
    next_prefix: u32,
    next_instances: Vec<u32>,
    /// The group at hand starts at this bin, and has these LODs.
    first_bin: usize,
    lods: u64,
    /// Each counter has its list.
    counters: Vec<(u32, GpuCounter)>,
}

pub(super) fn draw_lists(
    settings: ListSettings,
    survey: &Survey,
    candidates: &[Candidate],
    batches: &Batches,
) -> DrawLists {
    let (views, lods) = (survey.views.len(), settings.model.rig.lods.len());
    let view = ViewLists { capacities: vec![0; lods + IMPOSTOR_LODS.len()], ..ViewLists::default() };
    let mut lister = Lister {
        all: DrawLists { views: vec![view; views + 1], ..DrawLists::default() },
        words: 0,
        next_prefix: 0,
        next_instances: vec![0; views + 1],
        first_bin: 0,
        lods: 0,
        counters: Vec::new(),
        settings,
    };
    let batches: Vec<BatchSets> =
        batches.all.iter().map(|batch| lister.batch_sets(candidates, batch.candidates.clone())).collect();
    for (batch, sets) in batches.iter().enumerate() {
        lister.add_poses(batch, &sets.possible[views * lods..]);
    }
    let all = &mut lister.all;
    all.arguments.resize(all.occluded_word(views) as usize, 0);

    let has_impostors = survey.views.iter().any(|view| view.impostors != [0; 2]);
    lister.words = if has_impostors { lister.settings.slots.div_ceil(32) as u32 } else { 0 };
    let most_words = batches.iter().map(|sets| sets.candidates.len().div_ceil(32)).max().unwrap_or(0);
    all.impostor_sets = run(all.wearers.len() as u32, (IMPOSTOR_LODS.len() * views) as u32 * lister.words);
    all.mesh_sets = run(all.impostor_sets.end, ((views + 1) * lods * most_words) as u32);
    (all.set_words, lister.next_prefix) = (all.mesh_sets.end, all.mesh_sets.end);
    for (view, own) in survey.views.iter().enumerate() {
        lister.add_impostors(view, own.impostors);
    }
    // The batches take turns in the same memory.
    let start = (lister.next_prefix, lister.next_instances.clone());
    for (batch, sets) in batches.iter().enumerate() {
        (lister.next_prefix, lister.next_instances) = start.clone();
        lister.words = sets.candidates.len().div_ceil(32) as u32;
        (0..=views).for_each(|view| lister.add_meshes(view, batch, sets));
    }
    lister.finish()
}

impl Lister<'_> {
    fn batch_sets(&mut self, candidates: &[Candidate], range: Range<usize>) -> BatchSets {
        let (views, lods) = (self.settings.culls_in_phases.len(), self.settings.model.rig.lods.len());
        let words = range.len().div_ceil(32);
        let mut possible = vec![vec![0; words]; (views + 1) * lods];
        let mut worn = vec![0u32; self.settings.model.presences.len() * words];
        for (index, candidate) in candidates[range.clone()].iter().enumerate() {
            let (word, bit) = (index / 32, 1 << (index % 32));
            for (view, set) in candidate.lods.iter().copied().chain([candidate.any_lods()]).enumerate() {
                lods_in(set).for_each(|lod| possible[view * lods + lod][word] |= bit);
            }
            candidate.resident.parts.iter().for_each(|&part| worn[part as usize * words + word] |= bit);
        }
        let (mut known, all) = (FxHashMap::default(), &mut self.all.wearers);
        let mut first_word = |set| {
            *known.entry(set).or_insert_with(|| {
                all.extend_from_slice(set);
                (all.len() - words) as u32
            })
        };
        let wearers = worn
            .chunks(words)
            .map(|set| if count(set) as usize == range.len() { EVERYONE } else { first_word(set) });
        BatchSets { wearers: wearers.collect(), candidates: range, possible }
    }

    fn add_poses(&mut self, batch: usize, possible: &[Vec<u32>]) {
        let ListSettings { model, live_channels, scratch_texels, .. } = self.settings;
        let max_invocations =
            model.context.limits.max_compute_workgroups_per_dimension.saturating_mul(WORKGROUP);
        let mut next = 0;
        for ((lod, sizes), possible) in (0..).zip(&model.rig.lods).zip(possible) {
            let (items, texels) = (run(next, count(possible)), TEXELS_PER_MATRIX * sizes.nodes);
            let invocations = sizes.bones.max(sizes.nodes + live_channels);
            next = items.end;
            for items in
                pieces(items, (scratch_texels / texels.max(1)).min(max_invocations / invocations.max(1)))
            {
                self.all.local_texels = self.all.local_texels.max(texels * items.len() as u32);
                let first = self.all.poses.len() as u32 * GpuDispatch::WORDS + GpuDispatch::WORKGROUPS_WORD;
                self.all.poses.push(PoseDispatch {
                    batch,
                    lod,
                    items,
                    arguments: [0, 3, 6].map(|word| first + word),
                });
            }
        }
    }

    fn add_impostors(&mut self, view: usize, capacities: [u32; IMPOSTOR_LODS.len()]) {
        for (own, capacity) in capacities.into_iter().enumerate().filter(|(_, capacity)| *capacity > 0) {
            let lod = self.settings.model.rig.lods.len() + own;
            let members =
                self.all.impostor_sets.start + (IMPOSTOR_LODS.len() * view + own) as u32 * self.words;
            self.add_bin(lod, GpuBin { members, lod: own as u32, ..bytemuck::Zeroable::zeroed() });
            let list = self.add_list(view, EVERYONE, capacity);
            self.count_people(view, lod, list, capacity);
            self.add_draws((view, lod), list, None, (FaceKind::Triangles, impostor_indices(own)));
        }
        self.end_group(view, None, 0..self.settings.slots);
    }

    fn add_meshes(&mut self, view: usize, batch: usize, sets: &BatchSets) {
        let lods = &self.settings.model.rig.lods;
        let culls_in_phases = self.settings.culls_in_phases.get(view).copied();
        for (lod, possible) in sets.possible[view * lods.len()..][..lods.len()]
            .iter()
            .enumerate()
            .filter(|(_, set)| count(set) > 0)
        {
            let members = self.all.mesh_sets.start + (view * lods.len() + lod) as u32 * self.words;
            self.add_bin(
                lod,
                GpuBin { members, lod: lod as u32, bones: lods[lod].bones, ..bytemuck::Zeroable::zeroed() },
            );
            match culls_in_phases {
                Some(_) => self.add_parts(view, lod, possible, &sets.wearers),
                None => self.add_posed(view, batch, lod, count(possible)),
            }
            if culls_in_phases == Some(true) {
                self.end_group(view, Some(batch), sets.candidates.clone());
            }
        }
        self.end_group(view, Some(batch), sets.candidates.clone());
    }

    fn add_posed(&mut self, view: usize, batch: usize, lod: usize, capacity: u32) {
        let list = self.add_list(view, EVERYONE, capacity);
        let (sizes, first) = (self.settings.model.rig.lods[lod], self.all.lists[list as usize].first);
        let key = |pose: &PoseDispatch| (pose.batch, usize::from(pose.lod));
        let from = self.all.poses.partition_point(|pose| key(pose) < (batch, lod));
        for (index, pose) in
            (from as u32..).zip(&self.all.poses[from..]).take_while(|(_, pose)| key(pose) == (batch, lod))
        {
            let words =
                [index * GpuDispatch::WORDS + GpuDispatch::COUNT_WORD].into_iter().chain(pose.arguments);
            for (word, invocations) in
                words.zip([0, sizes.nodes + self.settings.live_channels, 1, sizes.bones])
            {
                let (skip, limit) = (pose.items.start - first, pose.items.len() as u32);
                self.counters.push((list, GpuCounter { word, skip, limit, invocations }));
            }
        }
    }

    /// Adds a list for each set of wearers in the latest bin, and draws of their parts.
    fn add_parts(&mut self, view: usize, lod: usize, possible: &[u32], wearers: &[u32]) {
        let people = count(possible);
        let mut lists = FxHashMap::default();
        let mut list_of = |own: &mut Self, set: u32| {
            let among =
                |set: &[u32]| possible.iter().zip(set).map(|(one, other)| (one & other).count_ones()).sum();
            let worn = own.all.wearers.get(set as usize..).map_or(people, among);
            let set = if worn == people { EVERYONE } else { set };
            (worn > 0).then(|| *lists.entry(set).or_insert_with(|| own.add_list(view, set, worn)))
        };
        for (index, submesh) in self.settings.model.submeshes.iter().enumerate() {
            let parts = submesh
                .source
                .parts
                .iter()
                .zip(&submesh.presences)
                .filter(|(part, _)| part.ranges.at(lod).next().is_some());
            let parts: Vec<(&FaceRanges, Option<u32>)> = parts
                .map(|(part, &presence)| (&part.ranges, list_of(self, wearers[presence as usize])))
                .collect();
            for together in parts.chunk_by(|a, b| a.1 == b.1) {
                let (first, Some(list)) = together[0] else { continue };
                for faces in first.through(together[together.len() - 1].0, lod) {
                    self.add_draws((view, lod), list, Some(index), faces);
                }
            }
        }
        // Unless some part is worn by everyone, their list only counts them, and needs no room.
        let everyone = lists.get(&EVERYONE).copied().unwrap_or_else(|| self.add_list(view, EVERYONE, 0));
        self.count_people(view, lod, everyone, people);
    }

    fn add_bin(&mut self, lod: usize, bin: GpuBin) {
        self.all.bins.push(GpuBin { first_list: self.all.lists.len() as u32, ..bin });
        self.lods |= 1 << lod;
    }

    /// Adds a list to the latest bin, and returns its index.
    fn add_list(&mut self, view: usize, wearers: u32, capacity: u32) -> u32 {
        let (all, first) = (&mut self.all, self.next_instances[view]);
        let members = all.bins.last_mut().map_or(0, |bin| {
            bin.list_count += 1;
            bin.members
        });
        all.lists.push(GpuList {
            members,
            wearers,
            prefixes: self.next_prefix,
            first,
            capacity,
            first_counter: 0,
            counter_count: 0,
        });
        self.next_prefix = self.next_prefix.saturating_add(self.words);
        self.next_instances[view] = first.saturating_add(capacity);
        all.set_words = all.set_words.max(self.next_prefix);
        all.views[view].instances = all.views[view].instances.max(self.next_instances[view]);
        all.lists.len() as u32 - 1
    }

    fn count_people(&mut self, view: usize, lod: usize, list: u32, capacity: u32) {
        let (word, own) = (self.all.arguments.len() as u32, &mut self.all.views[view]);
        self.all.arguments.push(0);
        own.counts.push((lod, word));
        own.capacities[lod] += capacity;
        self.counters.push((list, GpuCounter { word, skip: 0, limit: capacity, invocations: 0 }));
    }

    /// A list that could be too long for one submission is drawn in pieces.
    fn add_draws(
        &mut self,
        (view, lod): (usize, usize),
        list: u32,
        submesh: Option<usize>,
        (faces, indices): (FaceKind, Range<u32>),
    ) {
        let (GpuList { first, capacity, .. }, group) = (self.all.lists[list as usize], self.all.groups.len());
        let most = WORK_PER_SUBMISSION / (indices.len() as u64 / 3).max(1);
        let draw = |instances| ListedDraw {
            group,
            submesh,
            lod,
            faces,
            indices: indices.clone(),
            instances,
            arguments: 0,
            list,
        };
        self.all.views[view].draws.extend(pieces(run(first, capacity), most as u32).map(draw));
    }

    /// Makes a group of the bins that were added since the last one, if there are any.
    fn end_group(&mut self, view: usize, batch: Option<usize>, people: Range<usize>) {
        let Some(first) = self.all.bins.get(self.first_bin) else { return };
        let dispatch = GpuDispatch {
            first_bin: self.first_bin as u32,
            bin_count: (self.all.bins.len() - self.first_bin) as u32,
            first_list: first.first_list,
            list_count: self.all.lists.len() as u32 - first.first_list,
            occluded_word: self.all.occluded_word(view),
            live_channels: self.settings.live_channels,
            ..GpuDispatch::over(people.start as u32, people.len())
        };
        self.all.groups.push(BinGroup { view, batch, lods: std::mem::take(&mut self.lods), dispatch });
        self.first_bin = self.all.bins.len();
    }

    /// Puts the draws of one material side by side, so that one call can make them all, and gives each list its counters.
    fn finish(mut self) -> DrawLists {
        let DrawLists { views, groups, lists, arguments, counters, .. } = &mut self.all;
        for view in views {
            view.draws.sort_by_key(|draw| (groups[draw.group].batch, draw.submesh, draw.faces as u8));
            for draw in &mut view.draws {
                draw.arguments = arguments.len() as u32;
                let first =
                    if self.settings.model.context.has_first_instance { draw.instances.start } else { 0 };
                arguments.extend([draw.indices.len() as u32, 0, draw.indices.start, 0, first]);
                let (skip, limit) =
                    (draw.instances.start - lists[draw.list as usize].first, draw.instances.len() as u32);
                self.counters
                    .push((draw.list, GpuCounter { word: draw.arguments + 1, skip, limit, invocations: 0 }));
            }
        }
        self.counters.sort_by_key(|(list, _)| *list);
        for own in self.counters.chunk_by(|a, b| a.0 == b.0) {
            let list = &mut lists[own[0].0 as usize];
            (list.first_counter, list.counter_count) = (counters.len() as u32, own.len() as u32);
            counters.extend(own.iter().map(|(_, counter)| counter));
        }
        self.all
    }
}

fn count(set: &[u32]) -> u32 {
    set.iter().map(|word| word.count_ones()).sum()
}

fn run(first: u32, count: u32) -> Range<u32> {
    first..first.saturating_add(count)
}

/// Cuts a range into pieces of at most `most`, and at least one.
fn pieces(whole: Range<u32>, most: u32) -> impl Iterator<Item = Range<u32>> {
    let (most, end) = (most.max(1), whole.end);
    whole.step_by(most as usize).map(move |first| first..end.min(first.saturating_add(most)))
}
