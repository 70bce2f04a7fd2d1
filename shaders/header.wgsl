// Reading a cached shape's header. `header.rs` lays it out, and gives the constants that place each pair.
#include rows

fn cached_pair(cache: texture_2d<u32>, entry: u32, pair: u32) -> vec2f {
    let row = textureLoad(cache, row_texel(entry - 1u - pair / 2u), 0);
    return bitcast<vec2f>(select(row.xy, row.zw, pair % 2u == 1u));
}

fn node_pair(cache: texture_2d<u32>, entry: u32, node: u32, pair: u32) -> vec2f {
    return cached_pair(cache, entry, LIVE_CHANNELS + NODE_PAIRS * node + pair);
}

fn node_quad(cache: texture_2d<u32>, entry: u32, node: u32, first_pair: u32) -> vec4f {
    return vec4f(node_pair(cache, entry, node, first_pair), node_pair(cache, entry, node, first_pair + 1u));
}
