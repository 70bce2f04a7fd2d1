// Deforms a vertex into the world: its cached shape, the morphs that clips drive, skinning, then its instance.
// `VertexLayout` writes the struct `Vertex`, and the constants that index its `lookups`.
#include common/instance
#include common/math
#include animate/morph
#include common/data_texture
#include animate/skinning

@group(2) @binding(0) var<uniform> placement: Placement;
@group(2) @binding(1) var palettes: texture_2d<u32>;
@group(2) @binding(2) var cache: texture_2d<u32>;
@group(2) @binding(3) var deltas: texture_2d<u32>;
@group(2) @binding(4) var<storage> extra_influences: array<vec2u>;

struct Deformed {
    position: vec3f,
    normal: vec3f,
    tangent: vec4f,
}

fn morph_offsets(vertex: Vertex, instance: Instance) -> Offsets {
    var sum = Offsets();
#if MORPHED
    let slot = vertex.lookups[SLOT_LOOKUP];
    if slot != UNMOVED {
        var address = item_of(instance).entry + SLOT_LENGTH * slot_of(slot);
        if BLOCK_TABLE_LENGTH > 0u {
            let table = textureLoad(cache, data_coords(item_of(instance).entry + (slot >> 26u)), 0);
            let pair = select(table.xy, table.zw, (slot & (2u << 24u)) != 0u);
            address += select(pair.x, pair.y, (slot & (1u << 24u)) != 0u);
        }
        let cached = textureLoad(cache, data_coords(address), 0);
        sum.position = bitcast<vec3f>(cached.xyz);
        sum.normal = unpack_offset(cached.w);
        if SLOT_LENGTH > 1u {
            sum.tangent = bitcast<vec3f>(textureLoad(cache, data_coords(address + 1u), 0).xyz);
        }
    }
#endif
#if LIVE
    for (var index = vertex.lookups[LIVE_START_LOOKUP]; index < vertex.lookups[LIVE_END_LOOKUP]; index++) {
        let delta = delta_at(deltas, index);
        sum = add_delta(sum, delta, palette_row(item_of(instance).palette - 1u - delta.live_channel).x);
    }
#endif
    return sum;
}

fn deform(vertex: Vertex, instance: Instance) -> Deformed {
    let offsets = morph_offsets(vertex, instance);
    let rows = skin_rows(vertex, item_of(instance).palette);
    let linear = linear_rows(rows);
    var deformed = Deformed(to_world(instance, vec4f(vertex.position.xyz + offsets.position, 1) * rows), vec3f(), vec4f());
#if NORMAL
#if NON_UNIFORM_SCALE
    let cofactor = cofactor_of(linear);
    let normal = (vertex.normal + offsets.normal) * cofactor * select(1.0, -1.0, dot(linear[0], cofactor[0]) < 0.0);
#else
    let normal = (vertex.normal + offsets.normal) * linear;
#endif
    deformed.normal = normalize_or(placement.cofactor * (instance_axes(instance) * normal), vec3f());
#endif
#if TANGENT
    let tangent = instance_axes(instance) * ((vertex.tangent.xyz + offsets.tangent) * linear);
    deformed.tangent = vec4f(normalize_or((placement.world_from_model * vec4f(tangent, 0)).xyz, vec3f()), vertex.tangent.w);
#if MIRRORED
    deformed.tangent.w = -deformed.tangent.w;
#endif
#endif
    return deformed;
}
