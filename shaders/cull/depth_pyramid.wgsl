// Reading a depth buffer and its pyramid. Both read as reversed depths, whichever way the buffer has them.
//
// A texel of level 0 has the farthest depth in 4 by 4 pixels, and one of a later level the farthest in 4 by 4 texels
// of the level before. The levels lie end to end.
#include common/attachment

// This is `GpuOccluders` in Rust.
struct Occluders {
    // It gives clip space's x, y and w. Depth is z over w, plus `depth_plane` times (x / w, y / w, 1).
    screen_from_world: mat4x4f,
    depth_plane: vec3f,
    // These three are as in `ViewUniforms`.
    perspective: f32,
    eye: vec3f,
    backward: vec3f,
    // This offset and factor reverse the buffer's depths, if they run forward.
    depth_flip: vec2f,
}

@group(0) @binding(1) var<uniform> occluders: Occluders;
@group(0) @binding(2) var depths: Attachment;

fn farthest_sample(pixel: vec2i) -> f32 {
    var farthest = 1.0;
    for (var sample_or_level = 0; sample_or_level < i32(SAMPLES); sample_or_level++) {
        farthest = min(farthest, occluders.depth_flip.x + occluders.depth_flip.y * textureLoad(depths, pixel, sample_or_level).x);
    }
    return farthest;
}

fn coarser(size: vec2u) -> vec2u {
    return (size + 3u) / 4u;
}
