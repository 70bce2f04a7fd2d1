// Frustum culling and LOD selection, for every view at once. `cull_view.rs` is the CPU twin.
//
// It runs over the candidates to find the meshes, and over all slots to find the impostors. Both run the same code, so
// they agree on who is which.
#include common/invocation
#include common/instance
#include cull/bins

// This is `GpuCullView` in Rust. Each row of a matrix is a plane.
struct CullView {
    planes: array<mat4x4f, 2>,
    // A view of shadow casters keeps those whose shadows may fall between these planes.
    receiver_planes: array<mat4x4f, 2>,
    eye: vec3f,
    // A LOD may have this error, at a distance of 1 if the view has perspective.
    tolerance: f32,
    receiver_eye: vec3f,
    lowest: f32,
    to_light: vec3f,
    flags: u32,
    band: vec2f,
    coarsening: f32,
}

const PERSPECTIVE = 1u;
const CULLS = 2u;
const OF_CASTERS = 4u;
const HAS_COLOR = 8u;
const DRAWS_IMPOSTORS = 16u;

// This is `GpuSelection` in Rust, followed by the views.
struct Selection {
    // The mesh LODs' errors are followed by the impostor LODs'.
    errors: array<f32, 36>,
    lods: u32,
    view_count: u32,
    // This is the largest factor by which `world_from_model` lengthens a vector.
    stretch: f32,
    // The CPU picks the LODs of blended parts, so a crowd that has any is posed with room for its rounding.
    blends: u32,
    rest_radius: f32,
    views: array<CullView>,
}

// This is `GpuBound` in Rust. An empty slot has a negative radius.
struct Bound {
    center: array<f32, 3>,
    radius: f32,
    max_scale: f32,
}

struct Sphere {
    center: vec3f,
    radius: f32,
    max_scale: f32,
}

@group(0) @binding(1) var<uniform> placement: Placement;
@group(0) @binding(2) var<storage> selection: Selection;
@group(0) @binding(3) var<storage> candidates: array<Candidate>;
@group(0) @binding(4) var<storage> records: array<array<vec4u, 3>>;
@group(0) @binding(5) var<storage> bounds: array<Bound>;
@group(0) @binding(6) var<storage, read_write> sets: array<atomic<u32>>;

const SHADOW_MARGIN = 1.12;
const IMPOSTOR_SPREAD = 0.15;
const NO_LOD = 0xffu;

fn placed(bound: Bound, instance: Instance) -> Sphere {
    let side = dot(instance.tangent, instance.tangent);
    let up = dot(instance.normal, instance.normal);
    let axes = sqrt(max(max(side, up) + abs(dot(instance.tangent, instance.normal)), side * up));
    let stretch = selection.stretch * instance.scale_and_intensity.x * axes;
    let center = to_world(instance, vec3f(bound.center[0], bound.center[1], bound.center[2]));
    return Sphere(center, bound.radius * stretch, bound.max_scale * stretch);
}

fn outside(planes: mat4x4f, center: vec3f, radius: f32) -> vec4<bool> {
    return planes * vec4f(center, 1) < vec4f(-radius);
}

fn may_cast_into_view(index: u32, center: vec3f, own_radius: f32) -> bool {
    let view = &selection.views[index];
    let shadow = (center.y + own_radius - view.lowest) / max(view.to_light.y, 1e-6);
    let radius = SHADOW_MARGIN * own_radius;
    let middle = distance(center - shadow / 2.0 * view.to_light, view.receiver_eye);
    let spread = shadow / 2.0 + radius;
    if middle + spread < view.band.x || middle - spread > view.band.y {
        return false;
    }
    let end = center - shadow * view.to_light;
    return !any((outside(view.receiver_planes[0], center, radius) & outside(view.receiver_planes[0], end, radius))
        | (outside(view.receiver_planes[1], center, radius) & outside(view.receiver_planes[1], end, radius)));
}

fn may_show(index: u32, center: vec3f, radius: f32) -> bool {
    let view = &selection.views[index];
    if (view.flags & CULLS) == 0u {
        return true;
    }
    if (view.flags & OF_CASTERS) != 0u && !may_cast_into_view(index, center, radius) {
        return false;
    }
    return !any(outside(view.planes[0], center, radius) | outside(view.planes[1], center, radius));
}

fn allowed_error(index: u32, sphere: Sphere) -> f32 {
    let view = &selection.views[index];
    let body = selection.rest_radius * sphere.max_scale;
    let extent = max(sphere.radius - 2.0 * body, min(sphere.radius, body));
    return view.tolerance * select(1.0, distance(sphere.center, view.eye) - extent, (view.flags & PERSPECTIVE) != 0u);
}

// Each person becomes an impostor at a distance of their own, so that a crowd never changes all at once.
fn impostor_factor(slot: u32) -> f32 {
    return 1.0 + IMPOSTOR_SPREAD * (f32((slot * 0x9e3779b9u) >> 16u) / 32768.0 - 1.0);
}

// Returns a mesh LOD, or the number of those plus an impostor LOD.
fn lod_for(allowed: f32, scale: f32, slot: u32, flags: u32) -> u32 {
    let lods = selection.lods;
    let own = scale * impostor_factor(slot);
    if (flags & DRAWS_IMPOSTORS) != 0u && selection.errors[lods] * own < allowed {
        return lods + u32(selection.errors[lods + 1u] * own < allowed);
    }
    var lod = 0u;
    while lod + 1u < lods && selection.errors[lod + 1u] * scale < allowed {
        lod++;
    }
    return lod;
}

fn add_to_bin(bin: u32, index: u32) {
    atomicOr(&sets[dispatch.first_set + bin * set_words() + index / 32u], bit_of(index));
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let index = invocation(id, groups);
    if index >= dispatch.count {
        return;
    }
    var slot = index;
    var finest = 0u;
    if dispatch.of_impostors == 0u {
        let item = candidates[dispatch.first + index].item;
        slot = item.character;
        finest = lod_of(item);
    }
    let bound = bounds[slot];
    if bound.radius < 0.0 {
        return;
    }
    let sphere = placed(bound, instance_of(records[slot], vec4u()));

    var has_color = false;
    var in_color = 0.0;
    for (var view = 0u; view < selection.view_count; view++) {
        if (selection.views[view].flags & HAS_COLOR) != 0u {
            let own = allowed_error(view, sphere);
            in_color = select(own, min(in_color, own), has_color);
            has_color = true;
        }
    }
    let lods = selection.lods;
    var posed = NO_LOD;
    for (var view = 0u; view < selection.view_count; view++) {
        let flags = selection.views[view].flags;
        var allowed = in_color * selection.views[view].coarsening;
        if (flags & HAS_COLOR) != 0u || !has_color {
            allowed = allowed_error(view, sphere);
        }
        if selection.blends != 0u && dispatch.of_impostors == 0u && may_show(view, sphere.center, 1.0005 * sphere.radius) {
            posed = min(posed, lod_for(0.9995 * allowed, sphere.max_scale, slot, flags));
        }
        if may_show(view, sphere.center, sphere.radius) {
            let lod = max(lod_for(allowed, sphere.max_scale, slot, flags), finest);
            if dispatch.of_impostors != 0u && lod >= lods {
                add_to_bin(2u * view + lod - lods, index);
            } else if dispatch.of_impostors == 0u && lod < lods {
                add_to_bin(lods * view + lod, index);
                posed = min(posed, lod);
            }
        }
    }
    // The bins after the last view's say whom to pose.
    if posed < lods {
        add_to_bin(lods * selection.view_count + max(posed, finest), index);
    }
}
