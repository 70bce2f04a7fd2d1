// Builds the level of the depth pyramid whose number is `dispatch.first`.
#include common/invocation
#include common/dispatch
#include cull/depth_pyramid

@group(0) @binding(3) var<storage, read_write> pyramid: array<f32>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    var finer = textureDimensions(depths);
    var finer_start = 0u;
    var start = 0u;
    for (var level = 0u; level < dispatch.first; level++) {
        finer = coarser(finer);
        finer_start = start;
        start += finer.x * finer.y;
    }
    let size = coarser(finer);
    let index = invocation(id, groups);
    if index >= size.x * size.y {
        return;
    }
    let corner = 4u * vec2u(index % size.x, index / size.x);
    var farthest = 1.0;
    // Most tiles have some sky, after which nothing can be farther.
    for (var step = 0u; step < 16u && farthest > 0.0; step++) {
        let texel = min(corner + vec2u(step % 4u, step / 4u), finer - 1u);
        if dispatch.first == 0u {
            farthest = min(farthest, farthest_sample(vec2i(texel)));
        } else {
            farthest = min(farthest, pyramid[finer_start + texel.y * finer.x + texel.x]);
        }
    }
    pyramid[start + index] = farthest;
}
