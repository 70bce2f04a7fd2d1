// The light that reaches a surface: one key light, and either image-based lighting or a flat ambient.
#include shade/soft_shadows
#include shade/surface_point

@group(0) @binding(4) var environment_map: texture_cube<f32>;
@group(0) @binding(5) var environment_sampler: sampler;

const PI = 3.14159265;

// Returns what a white matt surface reflects, from nine spherical harmonics.
fn environment_irradiance(n: vec3f) -> vec3f {
    let terms = &view.irradiance;
    let sum = terms[0] + terms[1] * n.x + terms[2] * n.y + terms[3] * n.z
        + terms[4] * (n.x * n.y) + terms[5] * (n.y * n.z) + terms[6] * (n.z * n.x)
        + terms[7] * (n.x * n.x - n.y * n.y) + terms[8] * (3.0 * n.z * n.z - 1.0);
    return max(sum.rgb, vec3f());
}

// Returns what a white matt surface with this normal shows without the key light.
fn ambient_light(normal: vec3f) -> vec3f {
#if IMAGE_BASED
    return environment_irradiance(view.environment_from_world * normal);
#else
    return view.ambient;
#endif
}

fn unshadowed(surface: Surface, pixel: vec2f) -> f32 {
#if SHADOWS
    return pcss_visibility(receiver_at(surface.position, surface.smooth_normal, pixel), 0.6);
#else
    return 1.0;
#endif
}

// Applies haze and exposure to the light from a point at this depth.
fn as_seen(light: vec3f, depth: f32) -> vec3f {
    let haze = view.haze.w * view.near / max(depth, 1e-20);
    let hazy = mix(light, view.haze.rgb, haze / (1.0 + haze));
    // Half floats end a little past this.
    return clamp(hazy * view.exposure, vec3f(), vec3f(60000));
}
