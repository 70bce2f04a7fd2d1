// What a program's own shader may call. Every other name gets a prefix, so that none can clash with theirs.
#include frame
#include material

alias SwVertex = Vertex;
alias SwInstance = Instance;

struct SwPoint {
    clip: vec4f,
    position: vec3f,
    normal: vec3f,
    tangent: vec4f,
    color: vec4f,
    uv: vec2f,
}

fn sw_deform(vertex: SwVertex, instance: SwInstance) -> SwPoint {
    let deformed = deform(vertex, instance);
    let varied = varying_at(vertex, instance, deformed, frame.clip_from_world);
    var point = SwPoint(varied.clip, deformed.position, deformed.normal, deformed.tangent, setting_of(varied, BASE_COLOR) * varied.color, vec2f());
#if BASE_COLOR_MAP
    point.uv = uv_of(varied, BASE_COLOR_UV);
#endif
    return point;
}

fn sw_clip(position: vec3f) -> vec4f {
    return frame.clip_from_world * vec4f(position, 1);
}

fn sw_base_color_texel(uv: vec2f) -> vec4f {
#if BASE_COLOR_MAP
    return textureSample(base_color_map, base_color_sampler, uv);
#else
    return vec4f(1);
#endif
}
