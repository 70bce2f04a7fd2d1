// Samples and blends the clips, then applies the joint proportions: one invocation for each node
// of each character, and one for each morph channel that clips drive.
#include dispatch
#include batch
#include character
#include header
#include rig
#include tracks

@group(0) @binding(3) var<storage> nodes: array<Node>;
@group(0) @binding(4) var<storage> characters: array<Character>;
@group(0) @binding(5) var<storage> members: array<Member>;
@group(0) @binding(6) var cache: texture_2d<u32>;
@group(0) @binding(7) var<storage, read_write> locals: array<mat3x4f>;
@group(0) @binding(8) var palettes: texture_storage_2d<rgba32uint, write>;

fn clip_time(playhead: Playhead) -> f32 {
    let time = playhead.phase + playhead.speed * batch.clock;
    return select(time, time % playhead.duration, time > playhead.duration && playhead.duration > 0.0);
}

fn sample_node(playhead: Playhead, index: u32, rest: Node) -> Node {
    let first = playhead.row + 3u * index;
    let time = clip_time(playhead);
    return Node(
        sample_track(tracks[first + 1u], time, rest.rotation, true),
        sample_track(tracks[first], time, vec4f(rest.translation, 0), false).xyz,
        rest.parent,
        sample_track(tracks[first + 2u], time, vec4f(rest.scale, 0), false).xyz,
    );
}

// What must be added to the cached weight. `shaped` is the slider's weight and the cached one.
fn sample_weight(playhead: Playhead, live: u32, shaped: vec2f) -> f32 {
    let track = tracks[playhead.row + 3u * NODES + live];
    let driven = sample_track(track, clip_time(playhead), vec4f(), false).x;
    return select(min(shaped.x + driven, max(driven, 1.0)) - shaped.y, 0.0, track.count == 0u);
}

@compute @workgroup_size(WORKGROUP)
fn pose(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let each = batch.nodes + batch.live_channels;
    let place = invocation(id, groups) / each;
    let index = invocation(id, groups) % each;
    if place >= batch.count {
        return;
    }
    let member = members[batch.first + place];
    let character = &characters[member.character];
#if FADING
    let seconds = character.fade_seconds;
    let fade = select(1.0, saturate((batch.clock - character.fade_start) / seconds), seconds > 0.0);
#endif
#if LIVE
    if index >= batch.nodes {
        let live = index - batch.nodes;
        let shaped = cached_pair(cache, member.entry, live);
        var weight = sample_weight(character.current, live, shaped);
#if FADING
        weight = mix(sample_weight(character.previous, live, shaped), weight, fade);
#endif
        textureStore(palettes, row_texel(member.palette - 1u - live), bitcast<vec4u>(vec4f(weight)));
        return;
    }
#endif
    let rest = nodes[index];
    var node = sample_node(character.current, index, rest);
#if FADING
    if fade < 1.0 {
        let old = sample_node(character.previous, index, rest);
        node.rotation = slerp(old.rotation, node.rotation, fade);
        node.translation = mix(old.translation, node.translation, fade);
        node.scale = mix(old.scale, node.scale, fade);
    }
#endif
    let proportion = node_pair(cache, member.entry, index, 0u);
    var translation = node.translation + proportion.y * rest.translation;
#if SHIFTS
    let shift = vec4f(node_pair(cache, member.entry, index, 1u), node_pair(cache, member.entry, index, 2u));
    translation += shift.xyz + shift.w * (node.translation - rest.translation);
#endif
    locals[place * batch.nodes + index] = affine_rows(translation, node.rotation, proportion.x * node.scale);
}
