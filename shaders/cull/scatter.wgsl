// Copies each member of some bins into the instance buffers, once for each list that has them.
#include common/invocation
#include cull/bins

@group(0) @binding(1) var<storage> bins: array<Bin>;
@group(0) @binding(2) var<storage> lists: array<List>;
@group(0) @binding(3) var<storage> sets: array<u32>;
@group(0) @binding(4) var<storage> records: array<array<vec4u, 3>>;
@group(0) @binding(5) var<storage, read_write> instances: array<array<vec4u, 3>>;
@group(0) @binding(6) var<storage, read_write> items: array<vec4u>;

#if IMPOSTOR
#include impostor/item

@group(0) @binding(7) var<storage> playbacks: array<Playback>;
@group(0) @binding(8) var baked_animation: texture_2d<u32>;
@group(0) @binding(9) var parameters: texture_2d<u32>;

fn item_at(index: u32, lod: u32) -> vec4u {
    return impostor_words(index);
}
#else
@group(0) @binding(7) var<storage> candidates: array<Candidate>;

fn item_at(index: u32, lod: u32) -> vec4u {
    let item = candidates[dispatch.first + index].item;
    return vec4u(item.character, item.entry, item.palette, (recolor_row_of(item) << 8u) | lod);
}
#endif

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let index = invocation(id, groups);
    if index >= dispatch.count {
        return;
    }
    let word = index / 32u;
    let bit = bit_of(index);
    for (var number = dispatch.first_bin; number < dispatch.first_bin + dispatch.bin_count; number++) {
        let bin = bins[number];
        let members = sets[bin.members + word];
        if (members & bit) == 0u {
            continue;
        }
        let item = item_at(index, bin.lod);
        let record = records[item.x];
        for (var own = bin.first_list; own < bin.first_list + bin.list_count; own++) {
            let list = lists[own];
            var listed = members;
            if list.wearers != EVERYONE {
                listed &= sets[list.wearers + word];
            }
            if (listed & bit) != 0u {
                let place = sets[list.prefixes + word] + countOneBits(listed & (bit - 1u));
                if place < list.capacity {
                    instances[list.first + place] = record;
                    items[list.first + place] = item;
                }
            }
        }
    }
}
