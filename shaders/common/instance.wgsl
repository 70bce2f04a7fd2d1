// The `ModelInstance` record, and the transform from a model to the world that it gives.
#include common/draw_item

// This is `GpuPlacement` in Rust.
struct Placement {
    world_from_model: mat4x4f,
    // Normals are transformed by this.
    cofactor: mat3x3f,
    // The rest say how far a mesh can reach past its bones' boxes. This is for a live channel's weight of 1.
    max_live_delta: f32,
    // These are in the model's units, in heights of the screen, and in pixels.
    outline_width: f32,
    screen_outline_width: f32,
    line_width: f32,
}

struct Instance {
    @location(0) position: vec3f,
    @location(1) tangent: vec3f,
    @location(2) normal: vec3f,
    @location(3) color: vec4f,
    @location(4) scale_and_intensity: vec2f,
    // This is the `DrawItem`, from the second instance buffer.
    @location(5) item: vec4u,
}

// Unpacks a `ModelInstance`, except for its colour.
fn instance_of(record: array<vec4u, 3>, item: vec4u) -> Instance {
    let words = array(bitcast<vec4f>(record[0]), bitcast<vec4f>(record[1]), bitcast<vec4f>(record[2]));
    return Instance(words[0].xyz, vec3f(words[0].w, words[1].xy), vec3f(words[1].zw, words[2].x), vec4f(), words[2].zw, item);
}

fn item_of(instance: Instance) -> DrawItem {
    let words = instance.item;
    return DrawItem(words.x, words.y, words.z, words.w);
}

fn instance_axes(instance: Instance) -> mat3x3f {
    return mat3x3f(instance.tangent, instance.normal, cross(instance.tangent, instance.normal));
}

// Returns the linear part of the transform from the model to the world.
fn instance_linear(instance: Instance) -> mat3x3f {
    let crowd_linear = mat3x3f(placement.world_from_model[0].xyz, placement.world_from_model[1].xyz, placement.world_from_model[2].xyz);
    return crowd_linear * instance_axes(instance) * instance.scale_and_intensity.x;
}

fn to_world(instance: Instance, vertex: vec3f) -> vec3f {
    let turned = instance.scale_and_intensity.x * (instance_axes(instance) * vertex);
    let in_model_space = bitcast<i32>(instance.scale_and_intensity.y) < 0;
    let before = select(vec3f(), instance.position, in_model_space);
    let after = select(instance.position, vec3f(), in_model_space);
    return (placement.world_from_model * vec4f(turned + before, 1)).xyz + after;
}

fn instance_tint(instance: Instance) -> vec4f {
    let srgb = instance.color.rgb;
    let linear = select(pow((srgb + 0.055) / 1.055, vec3f(2.4)), srgb / 12.92, srgb <= vec3f(0.04045));
    return vec4f(linear * abs(instance.scale_and_intensity.y), instance.color.a);
}
