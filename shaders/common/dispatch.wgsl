// What one dispatch works on.

// This is `GpuDispatch` in Rust.
struct Dispatch {
    // These give a range of draw items, of candidates or of slots.
    first: u32,
    count: u32,
    // Posing needs the sizes of the items' LOD.
    nodes: u32,
    bones: u32,
    // This is zero when no playing clip drives a morph.
    live_channels: u32,
    clock: f32,
    // Walkers are this far from one step to the next.
    fraction: f32,
    // Selection fills the bit sets from this word on, for impostors if the next is 1 and for meshes if it is 0.
    first_set: u32,
    of_impostors: u32,
    // The other culling kernels work on these bins, and on their lists.
    first_bin: u32,
    bin_count: u32,
    first_list: u32,
    list_count: u32,
    // Occlusion culling counts whom it removes in this word of `arguments`.
    occluded_word: u32,
}

@group(0) @binding(0) var<uniform> dispatch: Dispatch;
