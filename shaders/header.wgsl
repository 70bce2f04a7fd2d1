// The pairs of numbers that a cached shape has for each node: its scale and its push, then, once any shape
// in the crowd has a `Shift`, that one's offset, gain and pivot.

#if SHIFTS
const NODE_PAIRS = 5u;
#else
const NODE_PAIRS = 1u;
#endif

// Where a pair is, in the cache read as pairs.
fn pair_index(entry: u32, pair: u32) -> u32 {
    return 2u * (entry - 1u - pair / 2u) + pair % 2u;
}

fn node_pair_index(entry: u32, node: u32, pair: u32) -> u32 {
    return pair_index(entry, LIVE_CHANNELS + NODE_PAIRS * node + pair);
}
