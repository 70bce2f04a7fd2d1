//! A selection cut into batches that fit the scratch memory. It holds until the view or the crowd changes.

use super::cache::{Cache, Job};
use super::jobs::{self, JobBatch};
use super::rig::Rig;
use crate::Crowd;
use crate::crowd::{Choice, Role};
use bytemuck::{Pod, Zeroable};
use std::ops::Range;

/// `Member` in `character.wgsl`, and the second instance-stepped vertex buffer.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
pub(super) struct Member {
    pub character: u32,
    pub entry: u32,
    pub palette: u32,
    pub level: u32,
}

/// Members that one dispatch poses, and one draw for each material draws.
pub(super) struct Run {
    pub members: Range<u32>,
    pub level: usize,
    pub role: Role,
}

/// Runs that are posed at the same time. Each round overwrites the scratch memory of the one before.
#[derive(Default)]
pub(super) struct Round {
    /// In `Plan::runs`.
    pub runs: Range<usize>,
    /// For the shapes that found no room in the cache.
    pub shaping: Vec<JobBatch>,
}

#[derive(Default)]
pub(super) struct Plan {
    pub members: Vec<Member>,
    pub runs: Vec<Run>,
    pub rounds: Vec<Round>,
    /// For the shapes that have just entered the cache.
    pub fills: Vec<JobBatch>,
    pub job_words: Vec<u32>,
    /// How many morph weights are posed: none, unless a playing clip drives one.
    pub live_channels: u32,
    /// The 16-byte rows that each buffer needs.
    pub cache_rows: u32,
    pub palette_rows: u32,
    pub local_rows: u32,
}

impl Plan {
    /// `scratch` is the rows that one round may use of each buffer. A single character may exceed it.
    pub fn new(rig: &Rig, crowd: &Crowd, choices: &[Choice], cache: &mut Cache, scratch: u32) -> Self {
        let is_live =
            rig.clips.iter().zip(&crowd.players).any(|(clip, &players)| clip.drives_morphs && players > 0);
        let mut plan = Self { live_channels: if is_live { rig.live_channels } else { 0 }, ..Self::default() };
        let pack =
            |jobs, words: &mut Vec<u32>| jobs::pack(rig, &crowd.shapes, jobs, 4 * scratch as usize, words);
        plan.fills = pack(cache.admit(rig, &crowd.shapes, choices), &mut plan.job_words);
        plan.cache_rows = cache.end;
        plan.members.reserve(choices.len());
        while plan.members.len() < choices.len() {
            let first_run = plan.runs.len();
            let uncached = plan.fill_round(rig, choices, cache, scratch);
            let shaping = pack(uncached, &mut plan.job_words);
            plan.rounds.push(Round { runs: first_run..plan.runs.len(), shaping });
        }
        plan
    }

    fn fill_round(&mut self, rig: &Rig, choices: &[Choice], cache: &Cache, scratch: u32) -> Vec<Job> {
        let (first_member, first_run) = (self.members.len(), self.runs.len());
        let (mut palette_rows, mut shape_rows, mut local_rows, mut uncached) = (0, 0, 0, Vec::new());
        for (index, choice) in choices.iter().enumerate().skip(first_member) {
            let level = usize::from(choice.level);
            let cached = cache.address(rig, choice.shape, choice.level);
            let entry = cached.unwrap_or_else(|| cache.end + shape_rows + rig.header_length(level));
            let palette = palette_rows + self.live_channels;
            palette_rows = palette + 3 * rig.levels[level].bones;
            shape_rows += if cached.is_none() { rig.entry_length(level) } else { 0 };
            if palette_rows.max(shape_rows) > scratch && index > first_member {
                break;
            }
            uncached.extend(cached.is_none().then_some(Job {
                shape: choice.shape,
                level: choice.level,
                address: entry,
            }));
            self.members.push(Member { character: choice.slot, entry, palette, level: level as u32 });

            local_rows += 3 * rig.levels[level].nodes;
            let open = self.runs[first_run..].last_mut();
            match open.filter(|run| (run.level, run.role) == (level, choice.role) && local_rows <= scratch) {
                Some(run) => run.members.end += 1,
                None => {
                    self.runs.push(Run { members: index as u32..index as u32 + 1, level, role: choice.role });
                    local_rows = 3 * rig.levels[level].nodes;
                }
            }
            self.cache_rows = self.cache_rows.max(cache.end + shape_rows);
            self.palette_rows = self.palette_rows.max(palette_rows);
            self.local_rows = self.local_rows.max(local_rows);
        }
        uncached
    }
}
