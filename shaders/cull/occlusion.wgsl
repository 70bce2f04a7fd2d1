// Occlusion culling: takes those who are behind the depth buffer so far out of their bins.
#include common/invocation
#include common/instance
#include cull/bins
#include cull/occlusion_test

@group(0) @binding(4) var<uniform> placement: Placement;
@group(0) @binding(5) var<storage> bins: array<Bin>;
@group(0) @binding(6) var<storage> records: array<array<vec4u, 3>>;
@group(0) @binding(7) var<storage, read_write> sets: array<atomic<u32>>;
@group(0) @binding(8) var<storage, read_write> arguments: array<atomic<u32>>;

#if IMPOSTOR
#include cull/impostor_bounds
#else
#include cull/mesh_bounds
#endif

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let index = invocation(id, groups);
    if index >= dispatch.count {
        return;
    }
    for (var number = dispatch.first_bin; number < dispatch.first_bin + dispatch.bin_count; number++) {
        let bin = bins[number];
        let word = bin.members + index / 32u;
        if (atomicLoad(&sets[word]) & bit_of(index)) != 0u && is_hidden(index, bin) {
            atomicAnd(&sets[word], ~bit_of(index));
            atomicAdd(&arguments[dispatch.occluded_word], 1u);
        }
    }
}
