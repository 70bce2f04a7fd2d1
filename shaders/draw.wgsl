// Draws the characters, in linear light with premultiplied alpha.
#include develop
#include material
#include lighting

@vertex
fn vertex(vertex: Vertex, instance: Instance) -> Varying {
    return varying_of(vertex, instance, frame.clip_from_world);
}

fn surface_at(in: Varying, color: vec3f, front: bool) -> Surface {
#if CARRIES_POSITION
    let from_eye = in.position - frame.eye;
#else
    // The studio's depth gives the position back, which is cheaper than carrying it through every triangle.
    let from_eye = frame.ray_from_pixel * vec3f(in.clip.xy, 1) * (frame.near / max(in.clip.z, 1e-20));
#endif
    let to_eye = toward_eye(from_eye);
    let side = select(-1.0, 1.0, front);
    var normal = to_eye;
#if FACETED
    normal = unit_or(cross(normalize(dpdy(from_eye)), normalize(dpdx(from_eye))), normal);
    // A mirrored view turns the screen's axes over.
    normal *= select(1.0, -1.0, dot(normal, to_eye) < 0.0);
#endif
#if NORMAL
    normal = unit_or(side * in.normal, normal);
#endif
    var surface = Surface(frame.eye + from_eye, normal, normal, to_eye, color, material.metallic, material.roughness, 1.0);
#if NORMAL_MAP
    let bump = 2.0 * textureSample(normal_map, normal_sampler, uv_of(in, NORMAL_UV)).xyz - 1.0;
    let tangent = unit_or(in.tangent.xyz - normal * dot(normal, in.tangent.xyz), vec3f());
    let across = mat2x3f(side * tangent, in.tangent.w * cross(normal, tangent)) * bump.xy;
    surface.normal = unit_or(material.normal_scale * across + bump.z * normal, normal);
#endif
#if METALLIC_ROUGHNESS_MAP
    let texel = textureSample(metallic_roughness_map, metallic_roughness_sampler, uv_of(in, METALLIC_ROUGHNESS_UV));
    surface.metallic *= texel.b;
    surface.roughness *= texel.g;
#endif
#if OCCLUSION_MAP
    let open = textureSample(occlusion_map, occlusion_sampler, uv_of(in, OCCLUSION_UV)).r;
    surface.occlusion = mix(1.0, open, material.occlusion_strength);
#endif
#if ALPHA_IS_OCCLUSION
    surface.occlusion *= saturate(in.occlusion);
#endif
    return surface;
}

@fragment
fn fragment(in: Varying, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    let base = base_color(in);
    var light = base.rgb;
#if LIT
    light = shade(surface_at(in, base.rgb, front), in.clip.xy);
#endif
#if EMISSIVE_MAP
    light += material.emissive * textureSample(emissive_map, emissive_sampler, uv_of(in, EMISSIVE_UV)).rgb;
#else
    light += material.emissive;
#endif
#if MASK
    if base.a < material.cutoff {
        discard;
    }
#endif
    var alpha = 1.0;
#if BLEND
    alpha = saturate(base.a);
#endif
    // Half floats end a little past this.
    light = clamp(light * frame.exposure, vec3f(), vec3f(60000));
#if TONE_MAPPING
    light = tone_map(light);
#endif
#if ENCODE_SRGB
    light = srgb_from_linear(saturate(light));
#endif
    return vec4f(light * alpha, alpha);
}
