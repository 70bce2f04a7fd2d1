// Counts each list, by a prefix sum over the words of its set, and writes the indirect arguments that depend on it.
// Each workgroup has one list. A prefix sum keeps the order, which an atomic counter would not, and so keeps the picture
// the same where depths tie.
#include cull/bins

// This is `GpuCounter` in Rust: a word of `arguments` that gets a list's length, less `skip` and at most `limit`.
struct Counter {
    word: u32,
    skip: u32,
    limit: u32,
    // If this is not 0, the word gets the workgroups for so many invocations each.
    invocations: u32,
}

@group(0) @binding(1) var<storage> lists: array<List>;
@group(0) @binding(2) var<storage> counters: array<Counter>;
@group(0) @binding(3) var<storage, read_write> sets: array<u32>;
@group(0) @binding(4) var<storage, read_write> arguments: array<u32>;

var<workgroup> counts: array<u32, WORKGROUP>;

fn count_in(list: List, word: u32) -> u32 {
    var bits = sets[list.members + word];
    if list.wearers != EVERYONE {
        bits &= sets[list.wearers + word];
    }
    return countOneBits(bits);
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) lane: u32) {
    let number = group.x + group.y * groups.x;
    if number >= dispatch.list_count {
        return;
    }
    let list = lists[dispatch.first_list + number];
    let each = (set_words() + WORKGROUP - 1u) / WORKGROUP;
    let end = min(each * (lane + 1u), set_words());
    var count = 0u;
    for (var word = each * lane; word < end; word++) {
        count += count_in(list, word);
    }
    counts[lane] = count;
    workgroupBarrier();

    var before = 0u;
    var total = 0u;
    for (var other = 0u; other * each < set_words(); other++) {
        before += select(0u, counts[other], other < lane);
        total += counts[other];
    }
    for (var word = each * lane; word < end; word++) {
        sets[list.prefixes + word] = before;
        before += count_in(list, word);
    }
    for (var index = lane; index < list.counter_count; index += WORKGROUP) {
        let counter = counters[list.first_counter + index];
        let own = min(total - min(total, counter.skip), counter.limit);
        arguments[counter.word] = select((own * counter.invocations + WORKGROUP - 1u) / WORKGROUP, own, counter.invocations == 0u);
    }
}
