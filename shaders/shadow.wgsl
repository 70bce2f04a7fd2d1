// Soft shadows, whose penumbra widens with the distance from what casts them.

@group(2) @binding(0) var shadow_map: texture_depth_2d;
@group(2) @binding(1) var shadow_comparer: sampler_comparison;
// The same map. OpenGL can read a depth texture's values only when it is bound as a plain one.
@group(2) @binding(2) var shadow_depths: texture_2d<f32>;

// The tangent of the key light's angular radius.
const LIGHT_SIZE = 0.07;
// As a share of the map's width.
const WIDEST_PENUMBRA = 0.022;
const SEARCH_TAPS = 12;
const FILTER_TAPS = 24;
const GOLDEN_TURN = mat2x2f(-0.73736888, 0.67549029, -0.67549029, -0.73736888);

// How much of the key light reaches a point on a surface.
fn lit_share(position: vec3f, normal: vec3f, pixel: vec2f) -> f32 {
    let side = f32(textureDimensions(shadow_depths).x);
    let lifted = position + normal * (2.0 * frame.shadow_size.x / side);
    let clip = (frame.shadow_from_world * vec4f(lifted, 1)).xyz;
    let inside = saturate(25.0 * (1.0 - max(abs(clip.x), abs(clip.y))));
    if inside == 0.0 {
        return 1.0;
    }
    let center = clip.xy * vec2f(0.5, -0.5) + 0.5;
    let depth = max(clip.z, 0.0);
    let depth_a_width = frame.shadow_size.x / frame.shadow_size.y;
    // Taps follow the surface's own plane, with room for it to curve, so that it does not shade itself.
    let facing = (frame.shadow_from_world * vec4f(normal, 0)).xyz * vec3f(0.5, -0.5, 1) * frame.shadow_size.xxy;
    let slope = -facing.xy / max(facing.z, 0.25) * depth_a_width;
    let clearance = 0.6 * depth_a_width;

    let angle = 6.2831853 * fract(52.982919 * fract(dot(pixel, vec2f(0.06711056, 0.00583715))));
    var direction = vec2f(cos(angle), sin(angle));
    var blockers = vec2f();
    for (var tap = 0; tap < SEARCH_TAPS; tap++) {
        let reach = WIDEST_PENUMBRA * f32(tap) / f32(SEARCH_TAPS - 1);
        let offset = reach * direction;
        let found = textureLoad(shadow_depths, vec2i(clamp((center + offset) * side, vec2f(), vec2f(side - 1.0))), 0).x;
        let above = found - depth - max(dot(slope, offset), 0.0);
        if above > reach * clearance && found > 0.0 {
            blockers += vec2f(above, 1);
        }
        direction = GOLDEN_TURN * direction;
    }
    if blockers.y == 0.0 {
        return 1.0;
    }
    let radius = clamp(LIGHT_SIZE * blockers.x / blockers.y / depth_a_width, 1.5 / side, WIDEST_PENUMBRA);
    var lit = 0.0;
    for (var tap = 0; tap < FILTER_TAPS; tap++) {
        let reach = radius * sqrt((f32(tap) + 0.5) / f32(FILTER_TAPS));
        let offset = reach * direction;
        let plane = depth + max(dot(slope, offset), 0.0) + reach * clearance;
        lit += textureSampleCompareLevel(shadow_map, shadow_comparer, center + offset, plane);
        direction = GOLDEN_TURN * direction;
    }
    return mix(1.0, smoothstep(0.0, 1.0, lit / f32(FILTER_TAPS)), inside);
}
