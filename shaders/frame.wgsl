// What every draw of a frame shares.

// `GpuFrame`
struct Frame {
    clip_from_world: mat4x4f,
    shadow_from_world: mat4x4f,
    world_from_model: mat4x4f,
    // For normals.
    world_from_model_cofactor: mat3x3f,
    // From (x, y, 1) in pixels to the step from the eye that is one unit deep.
    ray_from_pixel: mat3x3f,
    // The studio turns with the camera.
    studio_from_world: mat3x3f,
    eye: vec3f,
    near: f32,
    to_light: vec3f,
    ground: f32,
    light: vec3f,
    exposure: f32,
    // The shadow map's width and depth in the world.
    shadow_size: vec2f,
    viewport: vec2f,
    background: vec4f,
    // When reading vertices back: how many a character has, and the first that this pass keeps.
    readback: vec2u,
    caster_radius: f32,
    irradiance: array<vec4f, 9>,
}

@group(0) @binding(0) var<uniform> frame: Frame;

// From 0 to 1, and unlike its neighbours': Jimenez's interleaved gradient noise.
fn dither(pixel: vec2f) -> f32 {
    return fract(52.982919 * fract(dot(pixel, vec2f(0.06711056, 0.00583715))));
}

fn unit_or(vector: vec3f, otherwise: vec3f) -> vec3f {
    let square = dot(vector, vector);
    return select(otherwise, vector * inverseSqrt(square), square > 1e-30);
}
