// The pairs of numbers that a cached shape has for each node: its scale and its push, then, once any shape
// in the crowd has a `Shift`, that one's offset, gain and pivot.
#include rows

#if SHIFTS
const NODE_PAIRS = 5u;
#else
const NODE_PAIRS = 1u;
#endif

fn cached_pair(cache: texture_2d<u32>, entry: u32, pair: u32) -> vec2f {
    let row = textureLoad(cache, row_texel(entry - 1u - pair / 2u), 0);
    return bitcast<vec2f>(select(row.xy, row.zw, pair % 2u == 1u));
}

fn node_pair(cache: texture_2d<u32>, entry: u32, node: u32, pair: u32) -> vec2f {
    return cached_pair(cache, entry, LIVE_CHANNELS + NODE_PAIRS * node + pair);
}
