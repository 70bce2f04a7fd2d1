// Draws the deformed characters into the shadow map.
#include material

#if OPAQUE
@vertex
fn vertex(vertex: Vertex, instance: Instance) -> @builtin(position) vec4f {
    return frame.shadow_from_world * vec4f(deform(vertex, instance).position, 1);
}
#else
@vertex
fn vertex(vertex: Vertex, instance: Instance) -> Varying {
    return varying_of(vertex, instance, frame.shadow_from_world);
}

@fragment
fn fragment(in: Varying) {
    if base_color(in).a < material.cutoff {
        discard;
    }
}
#endif
