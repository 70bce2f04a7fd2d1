// A vertex's way to the world: its cached shape, the morphs that clips drive, its bones, its instance.
#include character
#include frame
#include instance
#include morph
#include rows

struct Vertex {
    @location(6) position: vec3f,
#if NORMAL
    @location(7) normal: vec3f,
#endif
#if TANGENT
    @location(8) tangent: vec4f,
#endif
#if COLOR
    @location(9) color: vec4f,
#endif
#if UV_0
    @location(10) uv_0_1: vec4f,
#endif
#if UV_2
    @location(11) uv_2_3: vec4f,
#endif
#if UV_4
    @location(12) uv_4: vec4f,
#endif
#if RIGID
    @location(13) bone: u32,
#endif
#if BLENDED
    @location(13) bones: vec4u,
    @location(14) weights: vec4f,
#endif
#if LOOKUPS
    // Those that it has of: its further influences, its slot, and the start and end of its live deltas.
    @location(15) lookups: vec4u,
#endif
}

@group(0) @binding(1) var palettes: texture_2d<u32>;
@group(0) @binding(2) var cache: texture_2d<u32>;
@group(0) @binding(3) var<storage> deltas: array<Delta>;
@group(0) @binding(4) var<storage> extra_influences: array<vec2u>;

struct Deformed {
    position: vec3f,
    normal: vec3f,
    tangent: vec4f,
}

fn palette_row(row: u32) -> vec4f {
    return bitcast<vec4f>(textureLoad(palettes, row_texel(row), 0));
}

fn morph_offsets(vertex: Vertex, instance: Instance) -> Offsets {
    var sum = Offsets();
#if MORPHED
    let slot = vertex.lookups[SLOT_LOOKUP];
    if slot != UNMOVED {
        let address = instance.member.y + SLOT_LENGTH * slot;
        let cached = textureLoad(cache, row_texel(address), 0);
        sum.position = bitcast<vec3f>(cached.xyz);
        sum.normal = unpack_offset(cached.w);
        if SLOT_LENGTH > 1u {
            sum.tangent = bitcast<vec3f>(textureLoad(cache, row_texel(address + 1u), 0).xyz);
        }
    }
#endif
#if LIVE
    for (var index = vertex.lookups[SLOT_LOOKUP + 1u]; index < vertex.lookups[SLOT_LOOKUP + 2u]; index++) {
        let delta = deltas[index];
        sum = add_delta(sum, delta, palette_row(instance.member.z - 1u - delta.channel).x);
    }
#endif
    return sum;
}

fn bone_rows(instance: Instance, bone: u32) -> mat3x4f {
    let first = instance.member.z + 3u * bone;
    return mat3x4f(palette_row(first), palette_row(first + 1u), palette_row(first + 2u));
}

fn skin_rows(vertex: Vertex, instance: Instance) -> mat3x4f {
    var sum = mat3x4f(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0);
#if RIGID
    sum = bone_rows(instance, vertex.bone);
#endif
#if BLENDED
    sum = bone_rows(instance, vertex.bones.x) * vertex.weights.x + bone_rows(instance, vertex.bones.y) * vertex.weights.y;
    if INFLUENCES > 2u {
        sum += bone_rows(instance, vertex.bones.z) * vertex.weights.z;
    }
    if INFLUENCES > 3u {
        sum += bone_rows(instance, vertex.bones.w) * vertex.weights.w;
    }
#endif
#if EXTRA_INFLUENCES
    for (var index = vertex.lookups.x; extra_influences[index].y != 0u; index++) {
        sum += bone_rows(instance, extra_influences[index].x) * bitcast<f32>(extra_influences[index].y);
    }
#endif
    return sum;
}

fn deform(vertex: Vertex, instance: Instance) -> Deformed {
    let offsets = morph_offsets(vertex, instance);
    let rows = skin_rows(vertex, instance);
    let linear = mat3x3f(rows[0].xyz, rows[1].xyz, rows[2].xyz);
    var deformed = Deformed(place(instance, vec4f(vertex.position + offsets.position, 1) * rows), vec3f(), vec4f());
#if NORMAL
#if STRETCHED
    let cofactor = mat3x3f(cross(linear[1], linear[2]), cross(linear[2], linear[0]), cross(linear[0], linear[1]));
    let normal = (vertex.normal + offsets.normal) * cofactor * select(1.0, -1.0, dot(linear[0], cofactor[0]) < 0.0);
#else
    let normal = (vertex.normal + offsets.normal) * linear;
#endif
    deformed.normal = unit_or(frame.world_from_model_cofactor * (instance_axes(instance) * normal), vec3f());
#endif
#if TANGENT
    let tangent = instance_axes(instance) * ((vertex.tangent.xyz + offsets.tangent) * linear);
    deformed.tangent = vec4f(unit_or((frame.world_from_model * vec4f(tangent, 0)).xyz, vec3f()), vertex.tangent.w);
#if MIRRORED
    deformed.tangent.w = -deformed.tangent.w;
#endif
#endif
    return deformed;
}
