// A material's uniforms and base colour, and the varyings that a vertex hands to its pixels.
#include animate/deform
#include shade/recolor
#include animate/shape_cache

// This is `GpuChange` in Rust: what an expression adds to one setting.
struct Change {
    by: vec4f,
    setting: u32,
    live_channel: u32,
}

// This is `GpuMaterial` in Rust.
struct Material {
    // Expressions may change these, so they are read through `setting_of`.
    settings: array<vec4f, SETTINGS>,
    reflectance: vec3f,
    cutoff: f32,
    metallic: f32,
    roughness: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    transmission: f32,
    shift: f32,
    shift_scale: f32,
    shading_toony: f32,
    gi_equalization: f32,
    rim_power: f32,
    rim_lift: f32,
    rim_lighting: f32,
    outline_width: f32,
    outline_lighting: f32,
    // The submeshes before this one have this many vertices.
    first_vertex: u32,
    number: u32,
    change_count: u32,
    material_slot: u32,
    material_slot_pairs: u32,
    subsurface: f32,
    changes: array<Change, MAX_CHANGES>,
}

@group(1) @binding(0) var<uniform> material: Material;
@group(1) @binding(1) var base_color_map: texture_2d<f32>;
@group(1) @binding(2) var base_color_sampler: sampler;
@group(1) @binding(3) var normal_map: texture_2d<f32>;
@group(1) @binding(4) var normal_sampler: sampler;
@group(1) @binding(5) var emissive_map: texture_2d<f32>;
@group(1) @binding(6) var emissive_sampler: sampler;
#if TRANSMISSION_MAP
@group(1) @binding(11) var transmission_map: texture_2d<f32>;
@group(1) @binding(12) var transmission_sampler: sampler;
#endif

// Colours are read at the centroid, or an edge pixel would take one from beyond its triangle.
struct Varying {
    // Passes with different shaders test against each other's depths.
    @builtin(position) @invariant clip: vec4f,
    @location(0) @interpolate(perspective, centroid) color: vec4f,
#if NORMAL
    @location(1) @interpolate(perspective, centroid) normal: vec3f,
#endif
#if TANGENT
    @location(2) tangent: vec4f,
#endif
#if UV_0
    @location(3) uv_0_1: vec4f,
#endif
#if UV_2
    @location(4) uv_2_3: vec4f,
#endif
#if UV_4
    @location(5) uv_4_5: vec4f,
#endif
#if ALPHA_IS_OCCLUSION
    @location(6) occlusion: f32,
#endif
#if CARRIES_POSITION
    @location(7) position: vec3f,
#endif
#if MATERIAL_CHANGES
    // This is the address of the character's shape in the cache.
    @location(8) @interpolate(flat) entry: u32,
#endif
#if RECOLORED_PIXELS
    @location(9) @interpolate(flat) recolor: vec4f,
#endif
#if LABELS
    // This is what the next frame adds to the x, y and w of the position in clip space.
    @location(10) clip_change: vec3f,
    @location(11) part_coordinates: vec3f,
    @location(12) @interpolate(flat, either) character: u32,
#endif
}

fn setting_of(in: Varying, setting: u32) -> vec4f {
    var value = material.settings[setting];
#if MATERIAL_CHANGES
    for (var index = 0u; index < material.change_count; index++) {
        let change = material.changes[index];
        if change.setting == setting {
            value += change.by * cached_pair(cache, in.entry, change.live_channel).y;
        }
    }
#endif
    return value;
}

fn varying_at(vertex: Vertex, instance: Instance, deformed: Deformed, clip_from_world: mat4x4f) -> Varying {
    var out: Varying;
#if CARRIES_POSITION
    out.position = deformed.position;
#endif
    out.clip = clip_from_world * vec4f(deformed.position, 1);
    out.color = vec4f(1);
#if COLOR_IS_BASE
    out.color = vertex.color;
#endif
#if ALPHA_IS_OCCLUSION
    out.color.a = 1.0;
    out.occlusion = vertex.color.a;
#endif
#if NORMAL
    out.normal = deformed.normal;
#endif
#if TANGENT
    out.tangent = deformed.tangent;
#endif
#if MATERIAL_CHANGES
    out.entry = item_of(instance).entry;
    let uv_transform = setting_of(out, UVS);
#else
    let uv_transform = vec4f(1, 1, 0, 0);
#endif
#if RECOLORED
#if SLOTTED
    let material_slot = u32(vertex.position.w);
#else
    let material_slot = material.material_slot;
#endif
    let recolor = recolor_at(recolor_row_of(item_of(instance)) * material.material_slot_pairs, material_slot);
#if RECOLORED_PIXELS
    out.recolor = recolor;
    out.color = vec4f(desaturated(out.color.rgb, recolor), out.color.a);
#else
    out.color = vec4f(recolored(out.color.rgb, recolor, max(setting_of(out, BASE_COLOR).rgb, vec3f())), out.color.a);
#endif
#endif
    out.color *= instance_tint(instance);
#if UV_0
    out.uv_0_1 = vertex.uv_0_1 * uv_transform.xyxy + uv_transform.zwzw;
#endif
#if UV_2
    out.uv_2_3 = vertex.uv_2_3 * uv_transform.xyxy + uv_transform.zwzw;
#endif
#if UV_4
    out.uv_4_5 = vertex.uv_4_5 * uv_transform.xyxy + uv_transform.zwzw;
#endif
    return out;
}

fn uv_of(in: Varying, mapping: u32) -> vec2f {
    var pair = vec4f();
#if UV_0
    pair = in.uv_0_1;
#endif
#if UV_2
    pair = select(pair, in.uv_2_3, mapping >= 2u);
#endif
#if UV_4
    pair = select(pair, in.uv_4_5, mapping >= 4u);
#endif
    return select(pair.xy, pair.zw, mapping % 2u == 1u);
}

fn base_factor(in: Varying) -> vec4f {
    var factor = max(setting_of(in, BASE_COLOR), vec4f());
#if RECOLORED
#if !RECOLORED_PIXELS
    // The vertex colours include the factor already.
    factor = vec4f(1, 1, 1, factor.a);
#endif
#endif
    return factor;
}

fn base_color(in: Varying) -> vec4f {
    let factor = base_factor(in);
    var texel = vec4f(1);
#if BASE_COLOR_MAP
    texel = textureSample(base_color_map, base_color_sampler, uv_of(in, BASE_COLOR_UV));
#endif
#if RECOLORED_PIXELS
    return vec4f(recolored(texel.rgb, in.recolor, factor.rgb), texel.a * factor.a) * in.color;
#else
    return factor * in.color * texel;
#endif
}

fn transmission_of(in: Varying) -> f32 {
    var fraction = 0.0;
#if TRANSMISSION
    fraction = material.transmission;
#if TRANSMISSION_MAP
    fraction *= textureSample(transmission_map, transmission_sampler, uv_of(in, TRANSMISSION_UV)).r;
#endif
#endif
    return fraction;
}

// A pass that cannot blend treats a point as either opaque or absent.
fn is_seen_through(in: Varying) -> bool {
    var alpha = 1.0 - transmission_of(in) * (1.0 - material.metallic);
#if !IGNORES_ALPHA
    alpha *= base_color(in).a;
#endif
    return alpha < material.cutoff;
}
