// Sparse morph deltas, and the offsets that they sum to.

// This is `GpuDelta` in Rust, and takes two texels.
struct Delta {
    position: vec3f,
    channel: u32,
    directions: vec3u,
    live_channel: u32,
}

struct Offsets {
    position: vec3f,
    normal: vec3f,
    tangent: vec3f,
}

const UNMOVED = 0xffffffffu;

// Where a model has blocks of slots, a vertex's lookup has its block in its top byte.
fn slot_of(lookup: u32) -> u32 {
    return select(lookup, lookup & 0xffffffu, BLOCK_TABLE_LENGTH > 0u);
}

fn delta_texel(list: texture_2d<u32>, row: u32) -> vec4u {
    return textureLoad(list, vec2u(row % DELTAS_WIDTH, row / DELTAS_WIDTH), 0);
}

fn delta_channel(list: texture_2d<u32>, index: u32) -> u32 {
    return delta_texel(list, 2u * index).w;
}

fn delta_at(list: texture_2d<u32>, index: u32) -> Delta {
    let first = delta_texel(list, 2u * index);
    let second = delta_texel(list, 2u * index + 1u);
    return Delta(bitcast<vec3f>(first.xyz), first.w, second.xyz, second.w);
}

fn add_delta(sum: Offsets, delta: Delta, weight: f32) -> Offsets {
    let packed = delta.directions;
    let directions = transpose(mat3x2f(unpack2x16float(packed.x), unpack2x16float(packed.y), unpack2x16float(packed.z)));
    return Offsets(
        sum.position + weight * delta.position,
        sum.normal + weight * directions[0],
        sum.tangent + weight * directions[1],
    );
}

// Packs ten bits for each axis. The steps are finest near zero, where most offsets are.
fn pack_offset(offset: vec3f) -> u32 {
    let steps = vec3u(vec3i(round(511.0 * offset / (1.0 + abs(offset))))) & vec3u(1023u);
    return (steps.x << 22u) | (steps.y << 12u) | (steps.z << 2u);
}

fn unpack_offset(packed: u32) -> vec3f {
    let steps = vec3f(bitcast<vec3i>(vec3u(packed, packed << 10u, packed << 20u)) >> vec3u(22u));
    return steps / (511.001 - abs(steps));
}
