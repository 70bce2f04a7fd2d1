// The shadow pass, or any other depth-only pass, for meshes.
#include common/view
#include shade/material

#if OPAQUE
@vertex
fn vertex(vertex: Vertex, instance: Instance) -> @builtin(position) @invariant vec4f {
    return view.clip_from_world * vec4f(deform(vertex, instance).position, 1);
}
#else
@vertex
fn vertex(vertex: Vertex, instance: Instance) -> Varying {
    return varying_at(vertex, instance, deform(vertex, instance), view.clip_from_world);
}

@fragment
fn fragment(in: Varying) {
    if is_seen_through(in) {
        discard;
    }
}
#endif
