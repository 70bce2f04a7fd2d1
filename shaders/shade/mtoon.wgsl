// Toon shading by VRM's MToon, and its inverted-hull outlines.
// Its lighting follows the `VRMC_materials_mtoon` 1.0 specification, but limits strong light and smooths hard steps.
#include shade/lighting
#include shade/surface

@group(1) @binding(7) var shade_map: texture_2d<f32>;
@group(1) @binding(8) var shade_sampler: sampler;
@group(1) @binding(9) var shade_shift_map: texture_2d<f32>;
@group(1) @binding(10) var shade_shift_sampler: sampler;
@group(1) @binding(11) var rim_map: texture_2d<f32>;
@group(1) @binding(12) var rim_sampler: sampler;
@group(1) @binding(13) var matcap_map: texture_2d<f32>;
@group(1) @binding(14) var matcap_sampler: sampler;
@group(1) @binding(15) var outline_width_map: texture_2d<f32>;
@group(1) @binding(16) var outline_width_sampler: sampler;

// Returns 0 on the shaded side and 1 on the lit one.
fn lit_side(in: Varying, surface: Surface) -> f32 {
    var facing = dot(surface.normal, view.to_light) + material.shift;
#if SHADE_SHIFT_MAP
    facing += material.shift_scale * textureSample(shade_shift_map, shade_shift_sampler, uv_of(in, SHADE_SHIFT_UV)).r;
#endif
    // Even the hardest step is a pixel wide, since MSAA does not smooth it.
    let width = max(2.0 * (1.0 - material.shading_toony), fwidth(facing) + 1e-4);
    return saturate(0.5 + facing / width) * unshadowed(surface, in.clip.xy);
}

fn rim_light(in: Varying, surface: Surface) -> vec3f {
    let grazing = saturate(1.0 - dot(surface.normal, surface.to_eye) + material.rim_lift);
    var rim = setting_of(in, RIM).rgb * pow(max(grazing, 1e-6), max(material.rim_power, 1e-5));
#if MATCAP_MAP
    let right = normalize_or(vec3f(surface.to_eye.z, 0, -surface.to_eye.x), vec3f(1, 0, 0));
    let on_ball = vec2f(dot(right, surface.normal), -dot(cross(surface.to_eye, right), surface.normal));
    rim += setting_of(in, MATCAP).rgb * textureSample(matcap_map, matcap_sampler, 0.5 + 0.495 * on_ball).rgb;
#endif
#if RIM_MAP
    rim *= textureSample(rim_map, rim_sampler, uv_of(in, RIM_UV)).rgb;
#endif
    return rim;
}

fn shade(in: Varying, surface: Surface, color: vec3f) -> vec4f {
    var texel = vec3f(1);
#if SHADE_MAP
    texel = textureSample(shade_map, shade_sampler, uv_of(in, SHADE_UV)).rgb;
#endif
    var dark = setting_of(in, SHADE).rgb * texel;
#if RECOLORED_PIXELS
    // The shade stays as much darker than the lit side as it was.
    let darkening = desaturated(material.settings[SHADE].rgb, in.recolor) / max(desaturated(material.settings[BASE_COLOR].rgb, in.recolor), vec3f(1e-6));
    dark = select(min(darkening, vec3f(1)) * recolored(texel, in.recolor, vec3f(1)), dark, in.recolor.w < 0.0);
#endif
    dark *= in.color.rgb;
    let even = 0.5 * (ambient_light(vec3f(0, 1, 0)) + ambient_light(vec3f(0, -1, 0)));
    let ambient = surface.occlusion * mix(ambient_light(surface.normal), even, material.gi_equalization);
    let direct = view.light / PI;
    let whole = direct + ambient;
    // Its colours are painted as they should be seen, so strong light must not bleach them.
    let restraint = 1.0 / max(1.0, view.exposure * max(whole.r, max(whole.g, whole.b)));
    let light = restraint * (direct * mix(dark, color, lit_side(in, surface)) + ambient * color);
    return vec4f(light + rim_light(in, surface) * mix(vec3f(1), restraint * whole, material.rim_lighting), 1);
}

#if OUTLINE
// Returns how far an outline's vertex lies outside the surface.
fn outline_width(in: Varying, instance: Instance) -> f32 {
    var width = material.outline_width;
#if OUTLINE_WIDTH_MAP
    width *= textureSampleLevel(outline_width_map, outline_width_sampler, uv_of(in, OUTLINE_WIDTH_UV), 0.0).g;
#endif
#if OUTLINE_ON_SCREEN
    let clip_y = transpose(view.clip_from_world)[1].xyz;
    return width * 2.0 * in.clip.w / length(clip_y);
#else
    return width * distance(to_world(instance, vec3f(0, 1, 0)), to_world(instance, vec3f()));
#endif
}
#endif
