// One character in a list of those that are posed or drawn as meshes.

// This is `DrawItem` in Rust too.
struct DrawItem {
    character: u32,
    // This is the address of its shape in the cache.
    entry: u32,
    // The bones' texels lie upward from this address, and the live channels' weights downward.
    palette: u32,
    // The low byte is its LOD, and the rest is its row of recolours.
    lod_and_row: u32,
}

fn lod_of(item: DrawItem) -> u32 {
    return item.lod_and_row & 0xffu;
}

fn recolor_row_of(item: DrawItem) -> u32 {
    return item.lod_and_row >> 8u;
}
