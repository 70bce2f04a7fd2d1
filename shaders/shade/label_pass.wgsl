// Writes what each pixel's centre shows, for meshes and impostors. `render/label_texels.rs` unpacks it.
#include shade/surface

// This is `GpuLabels` in Rust.
struct Labels {
    // This is the next frame's `clip_from_world` less this frame's, so that what stands still has a flow of exactly 0.
    camera_change: mat4x4f,
    camera_from_world: mat3x3f,
    half_size: vec2f,
    // The crowd's people are numbered on from this. It is 0 for the set.
    first_person: u32,
    // Unless it is 0, all of the crowd's pixels have this body part.
    only_part: u32,
}

@group(0) @binding(1) var<uniform> labels: Labels;
@group(0) @binding(2) var next_palettes: texture_2d<u32>;
@group(0) @binding(3) var<storage> next_records: array<array<vec4u, 3>>;
// This has `BodyPart::coordinates` for each splat, and then for each bone.
@group(0) @binding(4) var<storage> part_coordinates: array<u32>;

const MAX_HALF_FLOAT = 65504.0;

fn coordinates_of(index: u32) -> vec3f {
    return 127.0 * unpack4x8snorm(part_coordinates[index]).xyz;
}

fn in_next_frame(instance: Instance) -> Instance {
    return instance_of(next_records[item_of(instance).character], instance.item);
}

fn with_labels(plain: Varying, instance: Instance, position: vec3f, motion: vec3f, coordinates: vec3f) -> Varying {
    var out = plain;
    out.clip_change = (labels.camera_change * vec4f(position + motion, 1) + view.clip_from_world * vec4f(motion, 0)).xyw;
    out.part_coordinates = coordinates;
    out.character = item_of(instance).character;
    return out;
}

#if IMPOSTOR
#include impostor/quads
#else
fn blended_coordinates(vertex: Vertex) -> vec3f {
    var coordinates = vec3f();
#if RIGID
    coordinates = coordinates_of(SPLATS + vertex.bone);
#endif
#if MULTI_BONE
    let bones = SPLATS + vertex.bones;
    let each = mat4x3f(coordinates_of(bones.x), coordinates_of(bones.y), coordinates_of(bones.z), coordinates_of(bones.w));
    coordinates = each * vertex.weights / dot(vertex.weights, vec4f(1));
#endif
    return coordinates;
}

@vertex
fn vertex(vertex: Vertex, instance: Instance) -> Varying {
    let deformed = deform(vertex, instance);
    var motion = vec3f();
    var coordinates = vec3f();
#if OF_PEOPLE
    reads_next_palettes = true;
    motion = deform(vertex, in_next_frame(instance)).position - deformed.position;
    coordinates = blended_coordinates(vertex);
#endif
    let plain = varying_at(vertex, instance, deformed, view.clip_from_world);
    return with_labels(plain, instance, deformed.position, motion, coordinates);
}
#endif

// The numbers are those of `BodyPart`.
fn body_part(coordinates: vec3f) -> u32 {
    let away = abs(coordinates);
    let farthest = max(away.x, max(away.y, away.z));
    if farthest < 0.5 {
        return 2u;
    }
    if away.z == farthest {
        return 1u;
    }
    let is_arm = away.x == farthest;
    let is_right = select(coordinates.y, coordinates.x, is_arm) < 0.0;
    return select(8u, 2u, is_arm) + select(0u, 3u, is_right) + min(u32(farthest + 0.5), 3u);
}

@fragment
fn fragment(in: Varying, @builtin(front_facing) front: bool) -> @location(0) vec4u {
    let normal = labels.camera_from_world * surface_at(in, front).smooth_normal;
#if !OPAQUE
    if is_seen_through(in) {
        discard;
    }
#endif
    var identity = 0u;
    if labels.first_person != 0u {
        let part = select(labels.only_part, body_part(in.part_coordinates), labels.only_part == 0u);
        identity = (labels.first_person + in.character) | (part << 20u) | (material.number << 24u);
    }
    let steps = vec3u(round(511.0 * normal) + 512.0);
    let depth = view.near / max(in.clip.z, 1e-20);
    let from_middle = in.clip.xy - labels.half_size;
    let change = vec3f(vec2f(1, -1) * labels.half_size * in.clip_change.xy, in.clip_change.z);
    let flow = (change.xy - from_middle * change.z) / max(depth + change.z, 1e-6 * depth);
    return vec4u(
        bitcast<u32>(depth),
        identity,
        steps.x | (steps.y << 10u) | (steps.z << 20u),
        pack2x16float(clamp(flow, vec2f(-MAX_HALF_FLOAT), vec2f(MAX_HALF_FLOAT))),
    );
}
