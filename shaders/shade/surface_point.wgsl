// What lighting needs to know of a point on a surface.

struct Surface {
    position: vec3f,
    // This is the normal before the normal map.
    smooth_normal: vec3f,
    normal: vec3f,
    to_eye: vec3f,
    occlusion: f32,
}
