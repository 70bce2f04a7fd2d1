// Light on a metallic-roughness surface: one key light, and either the studio or a flat ambient.
#include shadow

@group(0) @binding(4) var studio: texture_cube<f32>;
@group(0) @binding(5) var studio_sampler: sampler;

const PI = 3.14159265;

struct Surface {
    position: vec3f,
    // Before the normal map.
    smooth_normal: vec3f,
    normal: vec3f,
    to_eye: vec3f,
    color: vec3f,
    metallic: f32,
    roughness: f32,
    occlusion: f32,
}

// GGX with the height-correlated Smith term.
fn specular_lobe(alpha: f32, n_h: f32, n_l: f32, n_v: f32) -> f32 {
    let square = alpha * alpha;
    let spread = n_h * n_h * (square - 1.0) + 1.0;
    let masking = n_l * sqrt(n_v * n_v * (1.0 - square) + square) + n_v * sqrt(n_l * n_l * (1.0 - square) + square);
    return square / (2.0 * PI * spread * spread * masking);
}

fn key_light(surface: Surface, diffuse: vec3f, reflectance: vec3f, n_v: f32) -> vec3f {
    let n_l = saturate(dot(surface.normal, frame.to_light));
    let halfway = unit_or(frame.to_light + surface.to_eye, surface.normal);
    let grazing = 1.0 - saturate(dot(halfway, surface.to_eye));
    let fresnel = mix(reflectance, vec3f(1), grazing * grazing * grazing * grazing * grazing);
    // The light has a size, so even a mirror shows it as a disc.
    let alpha = max(surface.roughness * surface.roughness, 0.4 * LIGHT_SIZE);
    let lobe = specular_lobe(alpha, saturate(dot(surface.normal, halfway)), n_l, n_v);
    return frame.light * n_l * mix(diffuse / PI, vec3f(lobe), fresnel);
}

// What a white matt surface reflects, from nine spherical harmonics.
fn studio_irradiance(n: vec3f) -> vec3f {
    let terms = &frame.irradiance;
    let sum = terms[0] + terms[1] * n.x + terms[2] * n.y + terms[3] * n.z
        + terms[4] * (n.x * n.y) + terms[5] * (n.y * n.z) + terms[6] * (n.z * n.x)
        + terms[7] * (n.x * n.x - n.y * n.y) + terms[8] * (3.0 * n.z * n.z - 1.0);
    return max(sum.rgb, vec3f());
}

// The share of even light that the specular lobe returns, by Karis's fit of the split sum.
fn specular_albedo(reflectance: vec3f, roughness: f32, n_v: f32) -> vec3f {
    let r = roughness * vec4f(-1, -0.0275, -0.572, 0.022) + vec4f(1, 0.0425, 1.04, -0.04);
    let terms = vec2f(-1.04, 1.04) * (min(r.x * r.x, exp2(-9.28 * n_v)) * r.x + r.y) + r.zw;
    // The last factor restores what bounces more than once, which rough metals would lose.
    return (reflectance * terms.x + terms.y) * (1.0 + reflectance * (1.0 / (terms.x + terms.y) - 1.0));
}

fn shade(surface: Surface, pixel: vec2f) -> vec3f {
    let diffuse = surface.color * (1.0 - surface.metallic);
    let reflectance = mix(vec3f(0.04), surface.color, surface.metallic);
    let n_v = clamp(dot(surface.normal, surface.to_eye), 1e-3, 1.0);
    var direct = key_light(surface, diffuse, reflectance, n_v);
#if SHADOWS
    if dot(surface.normal, frame.to_light) > 0.0 {
        direct *= lit_share(receiver_at(surface.position, surface.smooth_normal, pixel), 0.6);
    }
#endif
#if STUDIO
    let mirrored = mix(reflect(-surface.to_eye, surface.normal), surface.normal, 0.8 * pow(surface.roughness, 3.0));
    let level = surface.roughness * f32(STUDIO_LEVELS - 1u);
    let reflection = textureSampleLevel(studio, studio_sampler, frame.studio_from_world * mirrored, level).rgb;
    let albedo = specular_albedo(reflectance, surface.roughness, n_v);
    let irradiance = studio_irradiance(frame.studio_from_world * surface.normal);
    let ambient = albedo * reflection + saturate(1.0 - albedo) * diffuse * irradiance;
#else
    let ambient = frame.ambient * (diffuse + reflectance);
#endif
    return direct + surface.occlusion * ambient;
}
