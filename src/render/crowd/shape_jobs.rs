//! Packing shapes into the sparse input of `animate/shape.wgsl`, which describes the format.

use super::shape_cache::ShapeJob;
use crate::animation::ResolvedShape;
use crate::render::model::{NodeHeader, ShapeLayout};
use std::ops::Range;

/// A binding's offset is a multiple of 256 bytes.
const ALIGNMENT: usize = 64;
const PREAMBLE: usize = 4;

/// This locates the jobs of one dispatch.
#[derive(Clone)]
pub(super) struct ShapeDispatch {
    pub words: Range<usize>,
    pub invocations: u32,
    pub shapes: usize,
}

/// Appends the jobs to `words`, in dispatches that each have one LOD and about `max_words` words.
pub(super) fn pack(
    layout: ShapeLayout,
    mut jobs: Vec<ShapeJob>,
    max_words: usize,
    words: &mut Vec<u32>,
) -> Vec<ShapeDispatch> {
    let mut dispatches = Vec::new();
    jobs.sort_by_key(|job| job.1.lod);
    for same_lod in jobs.chunk_by(|a, b| a.1.lod == b.1.lod) {
        let lod = same_lod[0].1.lod;
        let header_length = layout.header_length(lod);
        let blocks = &layout.rig.blocks;
        let mut waiting = same_lod.iter().peekable();
        while waiting.peek().is_some() {
            let start = words.len().next_multiple_of(ALIGNMENT);
            // Offsets count from the end of the preamble.
            let body = start + PREAMBLE;
            words.resize(body, 0);
            let (mut directory, mut slots) = (Vec::new(), 0);
            while let Some((shaped, placed)) =
                waiting.next_if(|_| directory.is_empty() || words.len() - start + directory.len() < max_words)
            {
                let list = (words.len() - body) as u32;
                words.extend(blocks.ranges(shaped.worn, lod).flatten());
                directory.extend([placed.address, (words.len() - body) as u32, placed.morph_box, list]);
                write_record(layout, lod, &shaped.body.shape, body, words);
                slots = slots.max(blocks.table_length() + blocks.slot_count(shaped.worn, lod));
            }
            let count = directory.len() as u32 / 4;
            let preamble = [count, header_length, slots, (words.len() - body) as u32];
            words[start..body].copy_from_slice(&preamble);
            words.extend(directory);
            dispatches.push(ShapeDispatch {
                words: start..words.len(),
                invocations: count * (header_length + slots),
                shapes: count as usize,
            });
        }
    }
    dispatches
}

fn write_record(layout: ShapeLayout, lod: u8, shape: &ResolvedShape, body: usize, words: &mut Vec<u32>) {
    let rig = layout.rig;
    let nodes = rig.lod(lod).nodes;
    let first_node = rig.channels + 2 * layout.body_pairs();
    let of_body = layout.body_numbers(shape).map(|(place, number)| (rig.channels + place, number));
    let numbers_per_node = 2 * layout.node_pairs();
    let mut changed = shape.changed_nodes();
    changed.retain(|&node| rig.node_places[node] < nodes);
    changed.sort_unstable_by_key(|&node| rig.node_places[node]);
    let changes = changed.into_iter().flat_map(|node| {
        let first = first_node + numbers_per_node * rig.node_places[node];
        NodeHeader::changes(shape, node).map(move |(place, number)| (first + place, number))
    });

    // The header's last texel may hold a spare pair.
    let blocks = (first_node + numbers_per_node * nodes + 2).div_ceil(32) as usize;
    let record = words.len();
    words.resize(record + 2 * blocks, 0);
    for (key, value) in shape.weights.iter().copied().chain(of_body).chain(changes) {
        let block = record + 2 * (key as usize / 32);
        if words[block] == 0 {
            words[block + 1] = (words.len() - body) as u32;
        }
        words[block] |= 1 << (key % 32);
        words.push(value.to_bits());
    }
}
