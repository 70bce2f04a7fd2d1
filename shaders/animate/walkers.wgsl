// Interpolates each walker between two steps of the crowd simulation. `crowd/walkers.rs` is the CPU twin.
#include common/invocation
#include animate/playback

// This is `WalkKey` in Rust too.
struct WalkKey {
    position: vec3f,
    gait_time: f32,
    side: vec2f,
    // Its high half is Rust's `mode`.
    idle_weight: u32,
    feet: u32,
}

const WALKING = 2u;

@group(0) @binding(1) var<storage> earlier_keys: array<WalkKey>;
@group(0) @binding(2) var<storage> later_keys: array<WalkKey>;
@group(0) @binding(3) var<storage> start_times: array<f32>;
@group(0) @binding(4) var<storage, read_write> records: array<array<vec4u, 3>>;
@group(0) @binding(5) var<storage, read_write> playbacks: array<Playback>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let slot = invocation(id, groups);
    if slot >= dispatch.count || earlier_keys[slot].idle_weight >> 16u == 0u {
        return;
    }
    let earlier = earlier_keys[slot];
    let later = later_keys[slot];
    let fraction = dispatch.fraction;
    let position = earlier.position + (later.position - earlier.position) * fraction;
    let between = mix(earlier.side, later.side, fraction);
    let side = select(later.side, normalize(between), dot(between, between) > 0.0);
    records[slot][0] = bitcast<vec4u>(vec4f(position, side.x));
    records[slot][1] = bitcast<vec4u>(vec4f(0, side.y, 0, 1));

    let playback = &playbacks[slot];
    playback.feet = pack4x8snorm(mix(unpack4x8snorm(earlier.feet), unpack4x8snorm(later.feet), fraction));
    if earlier.idle_weight >> 16u != WALKING {
        return;
    }
    let gait_time = earlier.gait_time + (later.gait_time - earlier.gait_time) * fraction;
    playback.current.phase = gait_time - start_times[first_track(playback.current) / TRACKS_PER_CLIP];
    let weights = vec2f(vec2u(earlier.idle_weight, later.idle_weight) & vec2u(0xffffu));
    let idle_weight = (weights.x + (weights.y - weights.x) * fraction) / 65535.0;
    playback.latest_fade.start = dispatch.clock - (1.0 - idle_weight);
    playback.latest_fade.seconds = f32(idle_weight > 0.0);
}
