// The forward pass, which shades meshes and impostors in linear light with premultiplied alpha.
#include post/tone_mapping
#if TOON
#include shade/mtoon
#else
#include shade/pbr
#endif

// A blended material is drawn twice: its core, of at least this alpha, in the opaque phase, and then its fringe.
const CORE_ALPHA = 0.98;
// The two overlap a little, so that no rounding leaves a hole between them.
const FRINGE_END = 0.99;
// A soft cut-out, such as thin hair, goes from no samples to all of them over this range of alpha.
const SOFT_WIDTH = 0.75;

#if IMPOSTOR
#include impostor/quads
#else
@vertex
fn vertex(vertex: Vertex, instance: Instance) -> Varying {
    var deformed = deform(vertex, instance);
#if OUTLINE
    deformed.position += deformed.normal * outline_width(varying_at(vertex, instance, deformed, view.clip_from_world), instance);
#endif
    return varying_at(vertex, instance, deformed, view.clip_from_world);
}
#endif

@fragment
fn fragment(in: Varying, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    let base = base_color(in);
    var shaded = vec4f(base.rgb, 1);
#if LIT
#if OUTLINE
    let surface = surface_at(in, true);
#else
    let surface = surface_at(in, front);
#endif
    shaded = shade(in, surface, base.rgb);
#endif
    var emission = setting_of(in, EMISSIVE).rgb;
#if EMISSIVE_MAP
    emission *= textureSample(emissive_map, emissive_sampler, uv_of(in, EMISSIVE_UV)).rgb;
#endif
    var light = shaded.rgb + emission;
#if OUTLINE
    light = setting_of(in, OUTLINE_COLOR).rgb * mix(vec3f(1), light, material.outline_lighting);
#endif
#if ALPHA_TO_COVERAGE
    // This is the fraction of the pixel that lies inside the cut-out.
    let inside = saturate(0.5 + (base.a - material.cutoff + 1e-6) / max(fwidth(base.a), select(1e-6, SOFT_WIDTH, SOFT_EDGE == 1u)));
#else
#if MASK
    if base.a < material.cutoff {
        discard;
    }
#endif
#endif
#if CORE
    if base.a < CORE_ALPHA {
        discard;
    }
#endif
#if FRINGE
    if base.a >= FRINGE_END {
        discard;
    }
#endif
    var alpha = 1.0;
#if BLEND
    alpha = saturate(base.a);
#endif
#if TRANSMISSION
    // Glass hides little and yet reflects, so its alpha is raised until a straight colour can carry the reflection.
    let shine = saturate(view.exposure * max(light.r, max(light.g, light.b)));
    let hidden = max(max(shaded.a, shine), 1e-4);
    light /= hidden;
    alpha *= hidden;
#endif
    light = as_seen(light, in.clip.z);
#if TONE_MAPPING
    light = tone_map(light);
#endif
#if ENCODE_SRGB
    light = srgb_from_linear(saturate(light));
#endif
#if ALPHA_TO_COVERAGE
    // Alpha to coverage turns it into samples. A whole number of them leaves a driver nothing to dither.
    return vec4f(light, round(inside * f32(SAMPLES)) / f32(SAMPLES));
#else
#if TRANSMITTANCE
    return vec4f(light, 0);
#else
    return vec4f(light * alpha, alpha);
#endif
#endif
}
