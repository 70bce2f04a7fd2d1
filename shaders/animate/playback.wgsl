// Each character's playback state, and where its playheads and cross-fades are at a dispatch's clock.
#include common/dispatch

// These four structs are `GpuPlayhead`, `GpuFade`, `GpuLayer` and `GpuPlayback` in Rust.
struct Playhead {
    // This is the clip's first index in the table of tracks, and may also have the bit `PLAYS_ONCE`.
    row: u32,
    duration: f32,
    phase: f32,
    speed: f32,
}

struct Fade {
    previous: Playhead,
    start: f32,
    seconds: f32,
}

struct Layer {
    playhead: Playhead,
    // The layer plays on the nodes whose ranks are in this range.
    first_preorder: u32,
    end_preorder: u32,
    start: f32,
    end: f32,
    fade_seconds: f32,
}

struct Playback {
    current: Playhead,
    latest_fade: Fade,
    fade_count: u32,
    has_layer: u32,
    // This is `FootOffsets` in Rust.
    feet: u32,
}

// `Playhead::time` is the CPU twin.
fn clip_time(playhead: Playhead) -> f32 {
    let time = playhead.phase + playhead.speed * dispatch.clock;
    if (playhead.row & PLAYS_ONCE) != 0u {
        return clamp(time, 0.0, playhead.duration);
    }
    let wraps = time > playhead.duration || (time < 0.0 && playhead.speed < 0.0);
    let rest = time % playhead.duration;
    return select(time, select(rest, rest + playhead.duration, rest < 0.0), wraps && playhead.duration > 0.0);
}

fn first_track(playhead: Playhead) -> u32 {
    return playhead.row & ~PLAYS_ONCE;
}

fn fade_weight(fade: Fade) -> f32 {
    return select(1.0, saturate((dispatch.clock - fade.start) / fade.seconds), fade.seconds > 0.0);
}
