// A pixel's position and shading normal.
#include common/view
#include shade/material
#include shade/surface_point

fn surface_at(in: Varying, front: bool) -> Surface {
#if CARRIES_POSITION
    let from_eye = in.position - view.eye;
#else
    // The studio's depth gives the position back, which is cheaper than carrying it through every triangle.
    let from_eye = view.ray_from_pixel * vec3f(in.clip.xy, 1) * (view.near / max(in.clip.z, 1e-20));
#endif
    let to_eye = toward_eye(from_eye);
    let side = select(-1.0, 1.0, front);
    var normal = to_eye;
#if FACETED
    normal = normalize_or(cross(normalize(dpdy(from_eye)), normalize(dpdx(from_eye))), normal);
    // A mirrored view turns the screen's axes over.
    normal *= select(1.0, -1.0, dot(normal, to_eye) < 0.0);
#endif
#if NORMAL
    normal = normalize_or(side * in.normal, normal);
#endif
    var surface = Surface(view.eye + from_eye, normal, normal, to_eye, 1.0);
#if NORMAL_MAP
    let bump = 2.0 * textureSample(normal_map, normal_sampler, uv_of(in, NORMAL_UV)).xyz - 1.0;
    let tangent = normalize_or(in.tangent.xyz - normal * dot(normal, in.tangent.xyz), vec3f());
    let across = mat2x3f(side * tangent, in.tangent.w * cross(normal, tangent)) * bump.xy;
    surface.normal = normalize_or(material.normal_scale * across + bump.z * normal, normal);
#endif
#if ALPHA_IS_OCCLUSION
    surface.occlusion = saturate(in.occlusion);
#endif
    return surface;
}
