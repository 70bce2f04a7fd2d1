// Physically based shading in the forward pass.
#include shade/brdf
#include shade/surface

@group(1) @binding(7) var metallic_roughness_map: texture_2d<f32>;
@group(1) @binding(8) var metallic_roughness_sampler: sampler;
@group(1) @binding(9) var occlusion_map: texture_2d<f32>;
@group(1) @binding(10) var occlusion_sampler: sampler;

// Returns the light that the surface sends to the eye, and its opacity.
fn shade(in: Varying, surface: Surface, color: vec3f) -> vec4f {
    var metallic = material.metallic;
    var roughness = material.roughness;
#if METALLIC_ROUGHNESS_MAP
    let texel = textureSample(metallic_roughness_map, metallic_roughness_sampler, uv_of(in, METALLIC_ROUGHNESS_UV));
    metallic *= texel.b;
    roughness *= texel.g;
#endif
    var occluded = surface;
#if OCCLUSION_MAP
    let open = textureSample(occlusion_map, occlusion_sampler, uv_of(in, OCCLUSION_UV)).r;
    occluded.occlusion *= mix(1.0, open, material.occlusion_strength);
#endif
    let transmission = transmission_of(in);
    // No depth is below 0. Mesa's software driver shades uncovered pixels under MSAA, but jumps over what follows a
    // branch where none is covered. Nothing below takes a derivative.
    if in.clip.z < -1.0 {
        return vec4f();
    }
    return reflected_light(occluded, color, Finish(metallic, roughness, material.reflectance, transmission, material.subsurface), in.clip.xy);
}
