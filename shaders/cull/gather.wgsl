// Copies `ModelInstance` records into the order of blended draws, so that a moving camera uploads only that order.
#include common/invocation
#include common/draw_item

@group(0) @binding(0) var<storage> records: array<array<vec4u, 3>>;
@group(0) @binding(1) var<storage> items: array<DrawItem>;
@group(0) @binding(2) var<storage, read_write> instances: array<array<vec4u, 3>>;

@compute @workgroup_size(WORKGROUP)
fn gather(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let index = invocation(id, groups);
    if index < arrayLength(&items) {
        instances[index] = records[items[index].character];
    }
}
