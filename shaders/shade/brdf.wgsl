// The light that a surface reflects, by glTF's metallic-roughness model.
#include shade/lighting

struct Finish {
    metallic: f32,
    roughness: f32,
    reflectance: vec3f,
    transmission: f32,
    // It is 1 for skin, and otherwise 0.
    subsurface: f32,
}

// Red light travels farthest under skin, so it wraps farthest past the terminator and into a shadow's edge.
const SKIN_WRAP = vec3f(0.42, 0.2, 0.13);

// This is GGX with the height-correlated Smith term.
// Both are as in Filament's `brdf.fs`, which credits Walter et al. (2007) and Heitz (2014).
fn specular_lobe(alpha: f32, n_h: f32, n_l: f32, n_v: f32) -> f32 {
    let square = alpha * alpha;
    let spread = n_h * n_h * (square - 1.0) + 1.0;
    let masking = n_l * sqrt(n_v * n_v * (1.0 - square) + square) + n_v * sqrt(n_l * n_l * (1.0 - square) + square);
    return square / (2.0 * PI * spread * spread * masking);
}

fn key_light(surface: Surface, roughness: f32, diffuse: vec3f, reflectance: vec3f, n_v: f32, wrap: vec3f) -> vec3f {
    let n_l = saturate(dot(surface.normal, view.to_light));
    let halfway = normalize_or(view.to_light + surface.to_eye, surface.normal);
    let grazing = 1.0 - saturate(dot(halfway, surface.to_eye));
    let fresnel = mix(reflectance, vec3f(1), grazing * grazing * grazing * grazing * grazing);
    // The light has a size, so even a mirror shows it as a disc.
    let alpha = max(roughness * roughness, 0.4 * LIGHT_SIZE);
    let lobe = specular_lobe(alpha, saturate(dot(surface.normal, halfway)), n_l, n_v);
    // This meets the cosine at `wrap` with the same slope, and reaches zero as far past the terminator.
    let past = max(wrap - abs(dot(surface.normal, view.to_light)), vec3f());
    let scattered = past * past / max(4.0 * wrap, vec3f(1e-6));
    return view.light * (n_l * mix(diffuse / PI, vec3f(lobe), fresnel) + scattered * diffuse / PI);
}

// Returns the fraction of uniform light that the specular lobe reflects, by Karis's fit of the split sum.
fn specular_albedo(reflectance: vec3f, roughness: f32, n_v: f32) -> vec3f {
    let r = roughness * vec4f(-1, -0.0275, -0.572, 0.022) + vec4f(1, 0.0425, 1.04, -0.04);
    let terms = vec2f(-1.04, 1.04) * (min(r.x * r.x, exp2(-9.28 * n_v)) * r.x + r.y) + r.zw;
    // The last factor restores what bounces more than once, which rough metals would lose.
    return (reflectance * terms.x + terms.y) * (1.0 + reflectance * (1.0 / (terms.x + terms.y) - 1.0));
}

// Returns the light that the surface sends to the eye, and its opacity. It takes no derivative.
fn reflected_light(surface: Surface, color: vec3f, finish: Finish, pixel: vec2f) -> vec4f {
    let roughness = finish.roughness;
    var diffuse = color * (1.0 - finish.metallic);
    let reflectance = mix(finish.reflectance, color, finish.metallic);
    let n_v = clamp(dot(surface.normal, surface.to_eye), 1e-3, 1.0);
    let albedo = specular_albedo(reflectance, roughness, n_v);
    var clear = 0.0;
#if TRANSMISSION
    // Blending lets every colour through alike, so what a tint would pass beyond that is shown as a veil.
    let passed = diffuse * finish.transmission;
    let grey = dot(passed, vec3f(1.0 / 3.0));
    diffuse -= min(passed, vec3f(grey));
    clear = saturate(grey) * saturate(1.0 - albedo.g);
#endif
    let wrap = finish.subsurface * SKIN_WRAP;
    var direct = key_light(surface, roughness, diffuse, reflectance, n_v, wrap);
    if dot(surface.normal, view.to_light) > -wrap.r {
        let visibility = unshadowed(surface, pixel);
        direct *= visibility * (1.0 + 2.0 * (wrap - wrap.g) * (1.0 - visibility));
    }
#if IMAGE_BASED
    let mirrored = mix(reflect(-surface.to_eye, surface.normal), surface.normal, 0.8 * pow(roughness, 3.0));
    let mip = roughness * f32(ENVIRONMENT_MIPS - 1u);
    let reflection = textureSampleLevel(environment_map, environment_sampler, view.environment_from_world * mirrored, mip).rgb;
    let ambient = albedo * reflection + saturate(1.0 - albedo) * diffuse * ambient_light(surface.normal);
#else
    let ambient = view.ambient * (diffuse + reflectance);
#endif
    return vec4f(direct + surface.occlusion * ambient, 1.0 - clear);
}
