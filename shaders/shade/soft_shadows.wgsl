// Percentage-closer soft shadows (PCSS), whose penumbra widens with the distance from the caster.
// The method is that of Fernando's NVIDIA slides "Percentage-Closer Soft Shadows", here for a directional light.
#include common/view

@group(0) @binding(1) var shadow_map: texture_depth_2d;
@group(0) @binding(2) var shadow_comparer: sampler_comparison;
// This is the same map. OpenGL can read a depth texture's values only when it is bound as a plain one.
@group(0) @binding(3) var shadow_depths: texture_2d<f32>;

// This is the tangent of the key light's angular radius.
const LIGHT_SIZE = 0.06;
// This is measured in radii of a caster.
const MAX_PENUMBRA = 0.1;
const SEARCH_TAPS = 16;
const FILTER_TAPS = 24;
// A penumbra of few pixels takes fewer taps, down to this many.
const MIN_TAPS = 2.0;

// A receiver is a point of a surface as the light sees it. Distances are in widths of the map.
struct Receiver {
    center: vec2f,
    depth: f32,
    // This is the surface's normal, in the map's axes.
    facing: vec3f,
    // This falls to zero at the map's edge.
    inside: f32,
    first_tap: vec2f,
    // This is the map's width in the world.
    width: f32,
    // Detail below this size, which is about a pixel, may be lost.
    tolerance: f32,
}

fn map_side() -> f32 {
    return f32(textureDimensions(shadow_depths).x);
}

fn map_depth(receiver: Receiver) -> f32 {
    return view.shadow_size.y / receiver.width;
}

fn flipped(depth: f32) -> f32 {
    return view.shadow_depth_flip.x + view.shadow_depth_flip.y * depth;
}

fn receiver_at(position: vec3f, normal: vec3f, pixel: vec2f) -> Receiver {
    var part = vec3f(0, 0, 1);
    var tile = vec3f(0, 0, 1);
    if view.cascade_count > 0u {
        // The noise hides the seams between cascades.
        let away = distance(position, view.eye) * (1.0 + 0.12 * gradient_noise(pixel.yx));
        let ends = vec3f(view.cascades[0].w, view.cascades[1].w, view.cascades[2].w);
        let index = u32(dot(step(ends, vec3f(away)), vec3f(1)));
        part = view.cascades[index].xyz;
        tile = vec3f(vec2f(vec2u(index & 1u, index >> 1u)), 0.5);
    }
    let width = view.shadow_size.x / (part.z * tile.z);
    let lifted = position + normal * (1.5 * width / map_side() + view.shadow_lift * distance(position, view.eye));
    let clip = (view.shadow_from_world * vec4f(lifted, 1)).xyz;
    let within = (clip.xy - part.xy) * part.z;
    let angle = 6.2831853 * gradient_noise(pixel);
    return Receiver(
        (within * vec2f(0.5, -0.5) + 0.5 + tile.xy) * tile.z,
        max(clip.z, 0.0) * view.shadow_size.y / width,
        (view.shadow_from_world * vec4f(normal, 0)).xyz * view.shadow_facing,
        saturate(25.0 * (1.0 - max(abs(within.x), abs(within.y)))),
        vec2f(cos(angle), sin(angle)),
        width,
        max(view.shadow_tolerance * distance(position, view.eye) / width, 1e-9),
    );
}

// Returns how much nearer the light the map's surface is, at an offset from the receiver. It is very negative where the
// map is empty.
fn blocker_distance(receiver: Receiver, offset: vec2f) -> f32 {
    let size = vec2f(textureDimensions(shadow_depths));
    let texel = clamp((receiver.center + offset) * size, vec2f(), size - 1.0);
    let found = flipped(textureLoad(shadow_depths, vec2i(texel), 0).x);
    return select(-1e3, found * map_depth(receiver) - receiver.depth, found > 0.0);
}

// Returns how much of the key light arrives, by a blocker search and then a filter. `curve` is the slope by which the
// surface may leave its plane without shadowing itself.
fn pcss_visibility(receiver: Receiver, curve: f32) -> f32 {
    if receiver.inside == 0.0 {
        return 1.0;
    }
    let slope = -receiver.facing.xy / max(receiver.facing.z, 0.25);
    let sharpest = 1.5 / map_side();
    let widest = max(MAX_PENUMBRA * view.caster_radius / receiver.width, sharpest);
    var direction = receiver.first_tap;
    var blockers = vec2f();
    let search_taps = i32(clamp(0.6 * widest / receiver.tolerance, MIN_TAPS, f32(SEARCH_TAPS)));
    for (var tap = 0; tap < search_taps; tap++) {
        let reach = widest * f32(tap) / f32(search_taps - 1);
        let above = blocker_distance(receiver, reach * direction) - reach * max(dot(slope, direction), 0.0);
        blockers += select(vec2f(), vec2f(above, 1), above > reach * curve);
        direction = GOLDEN_ROTATION * direction;
    }
    if blockers.y == 0.0 {
        return 1.0;
    }
    let radius = clamp(LIGHT_SIZE * blockers.x / blockers.y, sharpest, widest);
    var lit = 0.0;
    let filter_taps = i32(clamp(3.0 * radius / receiver.tolerance, MIN_TAPS, f32(FILTER_TAPS)));
    for (var tap = 0; tap < filter_taps; tap++) {
        let reach = radius * sqrt((f32(tap) + 0.5) / f32(filter_taps));
        let plane = receiver.depth + reach * (max(dot(slope, direction), 0.0) + curve);
        lit += textureSampleCompareLevel(shadow_map, shadow_comparer, receiver.center + reach * direction, flipped(plane / map_depth(receiver)));
        direction = GOLDEN_ROTATION * direction;
    }
    return mix(1.0, smoothstep(0.0, 1.0, lit / f32(filter_taps)), receiver.inside);
}
