// The uniforms that every draw of a view shares.
#include common/math

// This is `GpuViewUniforms` in Rust.
struct ViewUniforms {
    clip_from_world: mat4x4f,
    // Its depth is 1 nearest the light, whichever way the map has it.
    shadow_from_world: mat4x4f,
    // This takes (x, y, 1) in pixels to a ray from the eye that is one unit deep. Only the studio's views have it.
    ray_from_pixel: mat3x3f,
    // The studio's lights turn with the camera.
    environment_from_world: mat3x3f,
    // This is zero under a parallel projection, which has `backward` instead.
    eye: vec3f,
    near: f32,
    backward: vec3f,
    // This is 1, or 0 under a parallel projection.
    perspective: f32,
    to_light: vec3f,
    exposure: f32,
    light: vec3f,
    caster_radius: f32,
    ambient: vec3f,
    // A detail of shadow that is this small, at a distance of 1, may be lost.
    shadow_tolerance: f32,
    // These are the shadow map's width and depth in the world.
    shadow_size: vec2f,
    // This offset and factor convert between the map's depths and reversed ones, in either direction.
    shadow_depth_flip: vec2f,
    // Multiplying a normal in the map's clip space by this gives slopes in widths of the map.
    shadow_facing: vec3f,
    // With cascades, the map has two rows of two tiles, each of which shows a part of `shadow_from_world`'s square.
    cascade_count: u32,
    // Each cascade has the centre of its part, its zoom, and the distance from the eye at which it ends.
    cascades: array<vec4f, 4>,
    // This is a colour, and the fraction of it that each unit of distance adds.
    haze: vec4f,
    irradiance: array<vec4f, 9>,
    // A shadow caster may stand this far out of its own surface, at a distance of 1.
    shadow_lift: f32,
}

@group(0) @binding(0) var<uniform> view: ViewUniforms;

fn toward_eye(from_eye: vec3f) -> vec3f {
    return normalize(view.backward - view.perspective * from_eye);
}
