// Writes plain opaque surfaces into the G-buffer. A crowd's triangles are smaller than pixels, and a device shades at
// least four pixels for each, hidden or not. So lighting waits for `post/deferred_lighting.wgsl`, which does it once.
#include shade/gbuffer
#include shade/surface

#if IMPOSTOR
#include impostor/quads
#else
@vertex
fn vertex(vertex: Vertex, instance: Instance) -> Varying {
    return varying_at(vertex, instance, deform(vertex, instance), view.clip_from_world);
}
#endif

#if METALLIC_ROUGHNESS_MAP
@group(1) @binding(7) var metallic_roughness_map: texture_2d<f32>;
@group(1) @binding(8) var metallic_roughness_sampler: sampler;
#endif

@fragment
fn fragment(in: Varying, @builtin(front_facing) front: bool) -> @location(0) vec4u {
    var finish = vec2f(material.roughness, material.metallic);
#if METALLIC_ROUGHNESS_MAP
    finish *= textureSample(metallic_roughness_map, metallic_roughness_sampler, uv_of(in, METALLIC_ROUGHNESS_UV)).gb;
#endif
    return packed_surface(Deferred(base_color(in).rgb, surface_at(in, front).normal, finish.x, finish.y, material.subsurface));
}
