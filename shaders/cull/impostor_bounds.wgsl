// Bounds an impostor's quads on screen.
#include impostor/item
#include impostor/splat

@group(0) @binding(9) var<storage> playbacks: array<Playback>;
@group(0) @binding(10) var baked_animation: texture_2d<u32>;
@group(0) @binding(11) var parameters: texture_2d<u32>;

fn is_hidden(index: u32, bin: Bin) -> bool {
    let instance = instance_of(records[index], impostor_words(index));
    let first = select(0u, NEAR_SPLATS, bin.lod == 1u);
    let end = select(NEAR_SPLATS, SPLATS, bin.lod == 1u);

    // One point settles the test for most impostors that are visible.
    var whole = screen_bounds(on_screen(splat_middle(baked_animation, instance, first)), vec4f());
    if is_point_visible(whole) {
        return false;
    }
    let axes = screen_axes();
    let viewpoint = Viewpoint(occluders.eye, occluders.backward, occluders.perspective, transpose(axes)[0]);
    for (var splat = first; splat < end; splat++) {
        let quad = quad_of(baked_animation, parameters, instance, splat, viewpoint);
        whole = merged(whole, screen_bounds(on_screen(quad.middle), abs(axes * quad.side) + abs(axes * quad.along)));
    }
    return is_occluded(whole, 0.0);
}
