//! Shapes packed for `shape.wgsl`, which describes the layout.

use super::cache::Job;
use super::rig::Rig;
use crate::crowd::Shapes;
use crate::shape::ResolvedShape;
use std::ops::Range;

/// A binding's offset is a multiple of 256 bytes.
const ALIGNMENT: usize = 64;
const HEADER: usize = 4;

/// The jobs of one dispatch.
#[derive(Clone)]
pub(super) struct JobBatch {
    pub words: Range<usize>,
    pub invocations: u32,
    pub shapes: usize,
}

/// Appends the jobs to `words`, in batches of one level and of about `most_words` each.
pub(super) fn pack(
    rig: &Rig,
    shapes: &Shapes,
    mut jobs: Vec<Job>,
    most_words: usize,
    words: &mut Vec<u32>,
) -> Vec<JobBatch> {
    let mut batches = Vec::new();
    jobs.sort_by_key(|job| job.level);
    for same_level in jobs.chunk_by(|a, b| a.level == b.level) {
        let level = usize::from(same_level[0].level);
        let (header_length, slots) = (rig.header_length(level), rig.levels[level].slots);
        let mut waiting = same_level.iter().peekable();
        while waiting.peek().is_some() {
            let start = words.len().next_multiple_of(ALIGNMENT);
            // Offsets count from the end of the header.
            let body = start + HEADER;
            words.resize(body, 0);
            let mut directory = Vec::new();
            while let Some(job) = waiting
                .next_if(|_| directory.is_empty() || words.len() - start + directory.len() < most_words)
            {
                directory.extend([job.address, (words.len() - body) as u32]);
                write_record(rig, level, &shapes.get(job.shape).resolved, body, words);
            }
            let count = directory.len() as u32 / 2;
            let header = [count, header_length, slots, (words.len() - body) as u32];
            words[start..body].copy_from_slice(&header);
            words.extend(directory);
            batches.push(JobBatch {
                words: start..words.len(),
                invocations: count * (header_length + slots),
                shapes: count as usize,
            });
        }
    }
    batches
}

fn write_record(rig: &Rig, level: usize, shape: &ResolvedShape, body: usize, words: &mut Vec<u32>) {
    let nodes = rig.levels[level].nodes;
    let first_key = |node: u32| {
        Some(rig.node_places[node as usize])
            .filter(|&place| place < nodes)
            .map(|place| rig.channels + 2 * rig.node_pairs() * place)
    };
    let mut changes = Vec::with_capacity(2 * shape.nodes.len());
    for (key, change) in shape.nodes.iter().filter_map(|change| Some((first_key(change.node)?, change))) {
        changes.extend([(key, change.scale), (key + 1, change.push)]);
    }
    for (key, shift) in shape.shifts.iter().filter_map(|(node, shift)| Some((first_key(*node)?, shift))) {
        changes.extend((key + 2..).zip(shift.numbers()));
    }
    changes.sort_unstable_by_key(|change| change.0);

    // The header's last row may hold a spare pair.
    let blocks = (rig.channels + 2 * (rig.node_pairs() * nodes + 1)).div_ceil(32) as usize;
    let record = words.len();
    words.resize(record + 2 * blocks, 0);
    for &(key, value) in shape.weights.iter().chain(&changes) {
        let block = record + 2 * (key as usize / 32);
        if words[block] == 0 {
            words[block + 1] = (words.len() - body) as u32;
        }
        words[block] |= 1 << (key % 32);
        words.push(value.to_bits());
    }
}
