// Applies slider weights to the sparse deltas, and stores each shape in the cache.
#include common/invocation
#include common/data_texture
#include animate/morph

// A shape is a sparse list of numbers: a weight for each channel, then the pairs of its whole body and of each node.
// Each block of 32 has a bitmask of the numbers present and the offset of the first in `words`; a popcount finds the rest.
struct Jobs {
    count: u32,
    header_length: u32,
    // No job has more slots and texels of its table than this.
    slots: u32,
    // The directory starts at this index of `words`, and lists each job's cache entry, record, morph box and blocks.
    // Those lie just before the record, and each has its number, its first slot and its count of slots.
    directory: u32,
    words: array<u32>,
}

@group(0) @binding(0) var<storage> jobs: Jobs;
@group(0) @binding(1) var deltas: texture_2d<u32>;
@group(0) @binding(2) var<storage> slot_ranges: array<vec2u>;
@group(0) @binding(3) var<storage> default_weights: array<f32>;
@group(0) @binding(4) var<storage> live_channels: array<u32>;
@group(0) @binding(5) var cache: texture_storage_2d<rgba32uint, write>;
// Each shape has how far its offsets reach in each negative direction, and in each positive one. Occlusion culling needs it.
@group(0) @binding(6) var<storage, read_write> morph_boxes: array<atomic<u32>>;

// The bits of floats that are not negative have the order of their values.
fn widen_box(morph_box: u32, offset: vec3f) {
    for (var axis = 0u; axis < 3u; axis++) {
        let word = 6u * morph_box + select(axis, 3u + axis, offset[axis] > 0.0);
        let reach = bitcast<u32>(abs(offset[axis]));
        if reach > atomicLoad(&morph_boxes[word]) {
            atomicMax(&morph_boxes[word], reach);
        }
    }
}

fn number(record: u32, key: u32, otherwise: f32) -> f32 {
    let block = record + 2u * (key / 32u);
    let mask = jobs.words[block];
    let bit = 1u << (key % 32u);
    if (mask & bit) == 0u {
        return otherwise;
    }
    return bitcast<f32>(jobs.words[jobs.words[block + 1u] + countOneBits(mask & (bit - 1u))]);
}

fn channel_weight(record: u32, channel: u32) -> f32 {
#if DEFAULT_WEIGHTS
    return number(record, channel, default_weights[channel]);
#else
    return number(record, channel, 0.0);
#endif
}

fn header_pair(record: u32, pair: u32) -> vec2f {
    if pair < LIVE_CHANNELS {
        let channel = live_channels[pair];
        return vec2f(number(record, channel, 0.0), channel_weight(record, channel));
    }
    let key = CHANNELS + 2u * (pair - LIVE_CHANNELS);
    let first_node = LIVE_CHANNELS + BODY_PAIRS;
    let is_scale = pair >= first_node && (pair - first_node) % NODE_PAIRS == PROPORTION_PAIR;
    return vec2f(number(record, key, f32(is_scale)), number(record, key + 1u, 0.0));
}

@compute @workgroup_size(WORKGROUP)
fn shape(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let each = jobs.slots + jobs.header_length;
    let job = invocation(id, groups) / each;
    let slot = invocation(id, groups) % each;
    if job >= jobs.count {
        return;
    }
    let entry = jobs.words[jobs.directory + 4u * job];
    let record = jobs.words[jobs.directory + 4u * job + 1u];
    if slot >= jobs.slots {
        let row = slot - jobs.slots;
        let pairs = vec4f(header_pair(record, 2u * row), header_pair(record, 2u * row + 1u));
        textureStore(cache, data_coords(entry - 1u - row), bitcast<vec4u>(pairs));
        return;
    }
    var table = vec4u();
    var own = UNMOVED;
    var before = BLOCK_TABLE_LENGTH;
    for (var word = jobs.words[jobs.directory + 4u * job + 3u]; word < record; word += 3u) {
        let block = vec3u(jobs.words[word], jobs.words[word + 1u], jobs.words[word + 2u]);
        // Adding a slot's texels to this gives its place in the entry. It may wrap round.
        let shift = BLOCK_TABLE_LENGTH + SLOT_LENGTH * (before - BLOCK_TABLE_LENGTH - block.y);
        table = select(table, vec4u(shift), vec4u(block.x) == 4u * slot + vec4u(0, 1, 2, 3));
        own = select(own, block.y + slot - before, slot >= before && slot < before + block.z);
        before += block.z;
    }
    if slot < BLOCK_TABLE_LENGTH {
        textureStore(cache, data_coords(entry + slot), table);
    }
    if own == UNMOVED {
        return;
    }
    var sum = Offsets();
    let range = slot_ranges[own];
    for (var index = range.x; index < range.y; index++) {
        let weight = channel_weight(record, delta_channel(deltas, index));
        if weight != 0.0 {
            sum = add_delta(sum, delta_at(deltas, index), weight);
        }
    }
    widen_box(jobs.words[jobs.directory + 4u * job + 2u], sum.position);
    let address = entry + BLOCK_TABLE_LENGTH + SLOT_LENGTH * (slot - BLOCK_TABLE_LENGTH);
    textureStore(cache, data_coords(address), vec4u(bitcast<vec3u>(sum.position), pack_offset(sum.normal)));
    if SLOT_LENGTH > 1u {
        textureStore(cache, data_coords(address + 1u), vec4u(bitcast<vec3u>(sum.tangent), 0u));
    }
}
