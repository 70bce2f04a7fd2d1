// Bounds a posed mesh on screen. A skinned vertex lies among the positions that its bones give it, so a rectangle
// around every bone's box holds it.
#include animate/skeleton
#include animate/bone_rows

@group(0) @binding(9) var<storage> candidates: array<Candidate>;
@group(0) @binding(10) var<storage> bones: array<Bone>;
@group(0) @binding(11) var<storage> morph_boxes: array<array<f32, 6>>;
@group(0) @binding(12) var palettes: texture_2d<u32>;

// Each box grows by this fraction of its size, for rounding and because skinning in two steps can bulge past the boxes.
#if TWO_STEPS
const BOX_MARGIN = 0.3;
#else
const BOX_MARGIN = 0.01;
#endif

fn skinning_matrix(item: DrawItem, bone: u32) -> mat3x4f {
    var rows = bone_rows(item.palette, bone);
#if TWO_STEPS
    rows = compose(rows, IDENTITY_ROWS + bone_rows(item.palette + 3u, bone));
#endif
    return rows;
}

// Returns the centre and half size of a box that holds what morphs add to any vertex.
fn morph_box(candidate: Candidate) -> mat2x3f {
    let reaches = morph_boxes[candidate.morph_box];
    let low = -vec3f(reaches[0], reaches[1], reaches[2]);
    let high = vec3f(reaches[3], reaches[4], reaches[5]);
    var live = 0.0;
    for (var channel = 0u; channel < dispatch.live_channels; channel++) {
        live += abs(load_floats(palettes, candidate.item.palette - 1u - channel).x);
    }
    return mat2x3f((high + low) / 2.0, (high - low) / 2.0 + live * placement.max_live_delta);
}

fn is_hidden(index: u32, bin: Bin) -> bool {
    let candidate = candidates[dispatch.first + index];
    let item = candidate.item;
    let instance = instance_of(records[item.character], vec4u());
    let origin = on_screen(to_world(instance, vec3f()));
    let axes = screen_axes() * instance_linear(instance);

    // One point settles the test for most meshes that are visible.
    var whole = screen_bounds(origin + axes * (vec4f(bones[0].middle, 1) * skinning_matrix(item, 0u)), vec4f());
    if is_point_visible(whole) {
        return false;
    }
    let morphs = morph_box(candidate);
    let outline = placement.outline_width * (abs(axes[0]) + abs(axes[1]) + abs(axes[2]));
    for (var bone = 0u; bone < bin.bones; bone++) {
        let rows = skinning_matrix(item, bone);
        let half = bones[bone].half_size + morphs[1];
        let middle = origin + axes * (vec4f(bones[bone].middle + morphs[0], 1) * rows);
        let sides = axes * transpose(linear_rows(rows));
        let reach = mat3x4f(abs(sides[0]), abs(sides[1]), abs(sides[2])) * (half + BOX_MARGIN * length(half));
        whole = merged(whole, screen_bounds(middle, reach + outline));
    }
    // An outline that is measured on screen also reaches toward the eye.
    whole.w *= 1.0 - 2.0 * placement.screen_outline_width * occluders.perspective;
    return is_occluded(whole, placement.line_width + placement.screen_outline_width * f32(textureDimensions(depths).y));
}
