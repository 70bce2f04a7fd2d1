// The vertex shaders of impostors, for the passes with colour and for the shadow pass. The baked animation is bound as
// `palettes`, and the impostor parameters as `cache`.
#include impostor/splat
#include common/view
#include shade/material

// The normal bends this far toward a quad's sides and toward its ends, so that it is shaded as something round.
const ROUNDNESS = vec2f(1.5, 0.7);

struct Corner {
    position: vec3f,
    normal: vec3f,
    color: vec3f,
    // This offset leads away from the eye, to a point behind the whole splat.
    shadow_offset: vec3f,
}

fn corner_at(index: u32, instance: Instance) -> Corner {
    let viewpoint = Viewpoint(view.eye, view.backward, view.perspective, transpose(view.clip_from_world)[0].xyz);
    let quad = quad_of(palettes, cache, instance, index / 4u, viewpoint);
    let to_eye = quad.facing[2];
    let sides = 2.0 * vec2f(vec2u(index & 1u, (index >> 1u) & 1u)) - 1.0;

    // The visible side of an ellipsoid faces this way on average.
    let spread = length(quad.axes[0]) + length(quad.axes[1]) + length(quad.axes[2]);
    let faces = cofactor_of(quad.axes * (1.0 / spread));
    let facing = normalize_or(faces * (to_eye * faces), to_eye);
    let rounding = ROUNDNESS * sides;
    return Corner(
        quad.middle + sides.x * quad.side + sides.y * quad.along,
        facing + rounding.x * quad.facing[0] + rounding.y * quad.facing[1],
        quad.color_and_width.rgb * quad.color_and_width.rgb,
        -spread * to_eye,
    );
}

#if IMPOSTOR
@vertex
fn vertex(@builtin(vertex_index) index: u32, instance: Instance) -> Varying {
    let corner = corner_at(index, instance);
    var out: Varying;
    out.clip = view.clip_from_world * vec4f(corner.position, 1);
    out.color = vec4f(corner.color, 1) * instance_tint(instance);
    out.normal = corner.normal;
#if CARRIES_POSITION
    out.position = corner.position;
#endif
#if LABELS
    let splat = index / 4u;
    let motion = splat_middle(palettes, in_next_frame(instance), splat) - splat_middle(palettes, instance, splat);
    out = with_labels(out, instance, corner.position, motion, coordinates_of(splat));
#endif
    return out;
}
#else
// A quad that faced the light would cut through the one that faces the eye, and shade half of it.
@vertex
fn vertex(@builtin(vertex_index) index: u32, instance: Instance) -> @builtin(position) @invariant vec4f {
    let corner = corner_at(index, instance);
    return view.clip_from_world * vec4f(corner.position + corner.shadow_offset, 1);
}
#endif
