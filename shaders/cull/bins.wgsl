// The bins and lists that culling fills. `render/crowd/draw_lists.rs` lays them out.
//
// A bin is those whom one view draws at one LOD, as a set with a bit for each candidate, or for each slot if they are
// impostors. A list is those of a bin who wear some part, in the same order.
#include common/dispatch
#include common/draw_item

// This is `GpuCandidate` in Rust: someone who may be a mesh. The item has the finest LOD that is cached for them.
struct Candidate {
    item: DrawItem,
    morph_box: u32,
}

// This is `GpuBin` in Rust.
struct Bin {
    members: u32,
    first_list: u32,
    list_count: u32,
    lod: u32,
    bones: u32,
}

// This is `GpuList` in Rust.
struct List {
    // These three are first words in `sets`: the bin's set, the wearers' set, and the count before each word of both.
    members: u32,
    wearers: u32,
    prefixes: u32,
    // These give its room in the instance buffers.
    first: u32,
    capacity: u32,
    first_counter: u32,
    counter_count: u32,
}

const EVERYONE = 0xffffffffu;

fn set_words() -> u32 {
    return (dispatch.count + 31u) / 32u;
}

fn bit_of(index: u32) -> u32 {
    return 1u << (index % 32u);
}
