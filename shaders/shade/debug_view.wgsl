// Debug views: false colours under a headlight, and the wireframe and the highlight that are drawn over a picture.
#include common/view
#include shade/material

// A heat map has a factor for each bone or each morph channel.
// A highlight has a factor for each channel, then the index of the picked character, then a factor for each bone.
@group(2) @binding(5) var<storage> heat: array<f32>;
@group(2) @binding(6) var<storage> slot_ranges: array<vec2u>;

struct DebugVarying {
    @builtin(position) @invariant clip: vec4f,
    @location(0) from_eye: vec3f,
    @location(1) normal: vec3f,
    @location(2) value: f32,
}

fn joint_weight(vertex: Vertex, first: u32) -> f32 {
    var sum = 0.0;
#if RIGID
    sum = heat[first + vertex.bone];
#endif
#if MULTI_BONE
    let bones = first + vertex.bones;
    sum = dot(vertex.weights, vec4f(heat[bones.x], heat[bones.y], heat[bones.z], heat[bones.w]));
#endif
#if EXTRA_INFLUENCES
    for (var index = vertex.lookups[INFLUENCES_LOOKUP]; extra_influences[index].y != 0u; index++) {
        sum += heat[first + extra_influences[index].x] * bitcast<f32>(extra_influences[index].y);
    }
#endif
    return sum / total_weight(vertex);
}

fn morph_displacement(vertex: Vertex) -> f32 {
    var farthest = 0.0;
#if MORPHED
    let slot = vertex.lookups[SLOT_LOOKUP];
    let range = select(slot_ranges[slot_of(slot)], vec2u(), slot == UNMOVED);
    for (var index = range.x; index < range.y; index++) {
        let delta = delta_at(deltas, index);
        farthest = max(farthest, heat[delta.channel] * length(delta.position));
    }
#endif
    return farthest;
}

@vertex
fn vertex(vertex: Vertex, instance: Instance) -> DebugVarying {
    let deformed = deform(vertex, instance);
    var out = DebugVarying(view.clip_from_world * vec4f(deformed.position, 1), deformed.position - view.eye, deformed.normal, 0.0);
#if WEIGHTS
    out.value = joint_weight(vertex, 0u);
#endif
#if SLIDER_REACH
    out.value = morph_displacement(vertex);
#endif
#if LODS
    out.value = 1.0 - f32(lod_of(item_of(instance))) / f32(max(LOD_COUNT, 2u) - 1u);
#endif
#if HIGHLIGHT
    let is_picked = heat[CHANNELS] == f32(item_of(instance).character);
    out.value = f32(is_picked) * max(morph_displacement(vertex), joint_weight(vertex, CHANNELS + 1u));
    out.clip.z *= 1.0001;
#endif
#if WIREFRAME
    // The wireframe lies just in front of its own faces.
    out.clip.z *= 1.0006;
#endif
    return out;
}

// The hue is red at 0, green at a third and blue at two thirds.
fn hue(turn: f32) -> vec3f {
    return mix(vec3f(0.03), vec3f(0.9), saturate(abs(6.0 * fract(turn + vec3f(0, 2, 1) / 3.0) - 3.0) - 1.0));
}

@fragment
fn fragment(in: DebugVarying, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    let to_eye = toward_eye(in.from_eye);
    let normal = normalize_or(select(-in.normal, in.normal, front), normalize_or(cross(dpdy(in.from_eye), dpdx(in.from_eye)), to_eye));
    let headlight = 0.3 + 0.7 * abs(dot(normal, to_eye));
    var color = headlight * hue(0.64 * (1.0 - saturate(in.value)));
#if NORMALS
    color = pow(saturate(0.5 * normal + 0.5), vec3f(2.2));
#endif
#if SUBMESHES
    color = headlight * hue(0.56 + 0.618 * f32(material.number));
#endif
    var opacity = 1.0;
#if WIREFRAME
    color = vec3f();
    opacity = 0.7;
#endif
#if HIGHLIGHT
    color = headlight * vec3f(0.0, 0.55, 1.0);
    opacity = 0.6 * smoothstep(0.02, 0.7, in.value);
#endif
    return opacity * vec4f(color, 1);
}
