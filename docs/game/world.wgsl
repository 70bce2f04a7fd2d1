// Matt boxes under a sun, with a plain shadow map.

struct World {
    clip_from_world: mat4x4f,
    sun_from_world: mat4x4f,
    to_sun: vec3f,
    sun: vec3f,
    ambient: vec3f,
}

@group(0) @binding(0) var<uniform> world: World;
@group(0) @binding(1) var shadow_map: texture_depth_2d;
@group(0) @binding(2) var comparer: sampler_comparison;

struct Point {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) color: vec3f,
}

@vertex
fn place(@location(0) position: vec3f, @location(1) color: vec3f) -> Point {
    return Point(world.clip_from_world * vec4f(position, 1), position, color);
}

@vertex
fn place_in_sun(@location(0) position: vec3f) -> @builtin(position) vec4f {
    return world.sun_from_world * vec4f(position, 1);
}

fn sunlit_share(position: vec3f) -> f32 {
    let clip = (world.sun_from_world * vec4f(position, 1)).xyz;
    var share = 0.0;
    for (var tap = 0; tap < 9; tap++) {
        let offset = vec2f(vec2i(tap % 3, tap / 3) - 1) / vec2f(textureDimensions(shadow_map));
        share += textureSampleCompareLevel(shadow_map, comparer, clip.xy * vec2f(0.5, -0.5) + 0.5 + offset, clip.z) / 9.0;
    }
    return select(1.0, share, all(abs(clip) < vec3f(0.99)));
}

@fragment
fn shade(in: Point) -> @location(0) vec4f {
    let normal = normalize(cross(dpdy(in.position), dpdx(in.position)));
    let direct = world.sun / 3.14159 * saturate(dot(normal, world.to_sun)) * sunlit_share(in.position + 0.03 * normal);
    return vec4f(in.color * (direct + world.ambient), 1);
}
