// Lights the G-buffer's surfaces, and lays them behind what the forward pass has drawn. A triangle gives all of its
// samples in a pixel the same words, so each distinct surface is lit once.
#include shade/brdf
#include shade/gbuffer

@group(2) @binding(3) var surfaces: texture_multisampled_2d<u32>;
@group(2) @binding(4) var depths: texture_multisampled_2d<f32>;

const DIELECTRIC_REFLECTANCE = vec3f(0.04);

// Each of the four samples lies at a standard place in its pixel. Its digit here gives that in eighths.
fn sample_offset(index: u32) -> vec2f {
    return vec2f((vec2u(0x5173u, 0x7531u) >> vec2u(4u * index)) & vec2u(7u)) / 8.0;
}

fn lit_sample(pixel: vec2i, index: u32, words: vec4u, depth: f32) -> vec3f {
    let own = unpacked_surface(words);
    let from_eye = view.ray_from_pixel * vec3f(vec2f(pixel) + sample_offset(index), 1) * (view.near / depth);
    let surface = Surface(view.eye + from_eye, own.normal, own.normal, toward_eye(from_eye), 1.0);
    let finish = Finish(own.metallic, own.roughness, DIELECTRIC_REFLECTANCE, 0.0, own.subsurface);
    return as_seen(reflected_light(surface, own.color, finish, vec2f(pixel) + 0.5).rgb, depth);
}

// Each column of `forward` is a sample's premultiplied light and opacity.
fn over_deferred(pixel: vec2i, forward: mat4x4f) -> mat4x4f {
    let depth = vec4f(textureLoad(depths, pixel, 0).x, textureLoad(depths, pixel, 1).x, textureLoad(depths, pixel, 2).x, textureLoad(depths, pixel, 3).x);
    var shows = select(vec4f(), 1.0 - transpose(forward)[3], depth > vec4f());
    if all(shows == vec4f()) {
        return forward;
    }
    let words = array(textureLoad(surfaces, pixel, 0), textureLoad(surfaces, pixel, 1), textureLoad(surfaces, pixel, 2), textureLoad(surfaces, pixel, 3));
    var texels = forward;
    while any(shows != vec4f()) {
        let is_left = shows != vec4f();
        let index = select(select(select(3u, 2u, is_left.z), 1u, is_left.y), 0u, is_left.x);
        let own = select(select(select(words[3], words[2], is_left.z), words[1], is_left.y), words[0], is_left.x);
        let own_depth = select(select(select(depth.w, depth.z, is_left.z), depth.y, is_left.y), depth.x, is_left.x);
        let light = vec4f(lit_sample(pixel, index, own, own_depth), 1);
        let is_same = vec4(all(own == words[0]), all(own == words[1]), all(own == words[2]), all(own == words[3]));
        let weights = select(vec4f(), shows, is_same);
        texels += mat4x4f(weights.x * light, weights.y * light, weights.z * light, weights.w * light);
        shows = select(shows, vec4f(), is_same);
    }
    return texels;
}
