// The occlusion test: whether a box is behind the depth buffer so far.
#include cull/depth_pyramid

@group(0) @binding(3) var<storage> pyramid: array<f32>;

// A sample may lie this far from its pixel's centre, with room for the rasteriser's rounding.
const SAMPLE_MARGIN = select(0.05, 0.5, SAMPLES > 1u);
// Distances are shortened by this factor, also for rounding.
const DEPTH_MARGIN = 0.999;
// A test reads at most this many samples, or texels of the pyramid.
const MAX_READS = 256;

// This is a rectangle in coordinates from -1 to 1, with the greatest z and the least w of what is in it.
struct ScreenBounds {
    low: vec2f,
    high: vec2f,
    z: f32,
    w: f32,
}

fn on_screen(point: vec3f) -> vec4f {
    return occluders.screen_from_world * vec4f(point, 1);
}

// Returns the matrix from directions in the world to those of `on_screen`.
fn screen_axes() -> mat3x4f {
    return mat3x4f(occluders.screen_from_world[0], occluders.screen_from_world[1], occluders.screen_from_world[2]);
}

fn screen_bounds(middle: vec4f, reach: vec4f) -> ScreenBounds {
    let low = middle - reach;
    let high = middle + reach;
    return ScreenBounds(min(low.xy / low.w, low.xy / high.w), max(high.xy / low.w, high.xy / high.w), high.z, low.w);
}

fn merged(one: ScreenBounds, other: ScreenBounds) -> ScreenBounds {
    return ScreenBounds(min(one.low, other.low), max(one.high, other.high), max(one.z, other.z), min(one.w, other.w));
}

fn nearest_depth(bounds: ScreenBounds) -> f32 {
    let slopes = occluders.depth_plane.xy;
    return bounds.z / (DEPTH_MARGIN * bounds.w) + occluders.depth_plane.z + dot(max(slopes * bounds.low, slopes * bounds.high), vec2f(1));
}

fn in_pixels(point: vec2f) -> vec2f {
    return (point * vec2f(0.5, -0.5) + 0.5) * vec2f(textureDimensions(depths));
}

// Says whether a point is on screen with nothing in front of it.
fn is_point_visible(point: ScreenBounds) -> bool {
    return all(abs(point.low) < vec2f(1)) && farthest_sample(vec2i(in_pixels(point.low))) <= nearest_depth(point);
}

// Says whether every sample in the rectangle, and within `margin` pixels of it, holds something nearer.
fn is_occluded(bounds: ScreenBounds, margin: f32) -> bool {
    if !(bounds.w > 0.0) {
        return false;
    }
    var size = textureDimensions(depths);
    let one = in_pixels(bounds.low) - 0.5;
    let other = in_pixels(bounds.high) - 0.5;
    var first = vec2i(ceil(clamp(min(one, other) - SAMPLE_MARGIN - margin, vec2f(), vec2f(size))));
    var last = vec2i(floor(clamp(max(one, other) + SAMPLE_MARGIN + margin, vec2f(-1), vec2f(size) - 1.0)));
    if any(last < first) {
        return true;
    }
    // A small rectangle is tested against the samples themselves, and a large one against the finest level that it can.
    var reads = (last.x - first.x + 1) * (last.y - first.y + 1);
    let is_small = reads <= MAX_READS / i32(SAMPLES);
    var start = 0u;
    var end = 0u;
    while !is_small && (end == 0u || reads > MAX_READS) {
        size = coarser(size);
        start = end;
        end += size.x * size.y;
        first /= 4;
        last /= 4;
        reads = (last.x - first.x + 1) * (last.y - first.y + 1);
    }
    let depth = nearest_depth(bounds);
    for (var y = first.y; y <= last.y; y++) {
        for (var x = first.x; x <= last.x; x++) {
            var farthest = 0.0;
            if is_small {
                farthest = farthest_sample(vec2i(x, y));
            } else {
                farthest = pyramid[start + u32(y) * size.x + u32(x)];
            }
            if !(farthest > depth) {
                return false;
            }
        }
    }
    return true;
}
