// What the GPU keeps for each character, and the list of those that are drawn.

// `GpuPlayhead`
struct Playhead {
    // Where the clip's row starts in the table of tracks.
    row: u32,
    duration: f32,
    phase: f32,
    speed: f32,
}

// `GpuCharacter`
struct Character {
    instance: array<vec4u, 3>,
    current: Playhead,
    previous: Playhead,
    fade_start: f32,
    fade_seconds: f32,
}

// `Member`
struct Member {
    character: u32,
    // Its shape in the cache.
    entry: u32,
    // Three rows for each bone count upward from here, and the live channels' weights downward.
    palette: u32,
    level: u32,
}
