// Composes the hierarchy: one invocation for each bone of each character walks up to the root.
#include dispatch
#include run
#include member
#include header
#include rig

@group(0) @binding(1) var<storage> nodes: array<Node>;
@group(0) @binding(2) var<storage> bones: array<Bone>;
@group(0) @binding(3) var<storage> members: array<Member>;
@group(0) @binding(4) var<storage> locals: array<mat3x4f>;
@group(0) @binding(5) var cache: texture_2d<u32>;
@group(0) @binding(6) var palettes: texture_storage_2d<rgba32uint, write>;

@compute @workgroup_size(WORKGROUP)
fn palette(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let place = invocation(id, groups) / run.bones;
    let bone = invocation(id, groups) % run.bones;
    if place >= run.count {
        return;
    }
    var model_from_mesh = bones[bone].node_from_mesh;
#if SHIFTS
    let entry = members[run.first + place].entry;
    let pivot = node_quad(cache, entry, bones[bone].node, PIVOT_PAIR);
    model_from_mesh -= mat3x4f(0, 0, 0, pivot.x, 0, 0, 0, pivot.y, 0, 0, 0, pivot.z);
#endif
    for (var node = bones[bone].node; node != NO_PARENT; node = nodes[node].parent) {
        model_from_mesh = compose(locals[place * run.nodes + node], model_from_mesh);
    }
    let first = members[run.first + place].palette + 3u * bone;
    textureStore(palettes, row_texel(first), bitcast<vec4u>(model_from_mesh[0]));
    textureStore(palettes, row_texel(first + 1u), bitcast<vec4u>(model_from_mesh[1]));
    textureStore(palettes, row_texel(first + 2u), bitcast<vec4u>(model_from_mesh[2]));
}
