// Makes the item that goes beside an impostor's `ModelInstance`: it finds the baked frame and the proportions.
#include animate/playback
#include impostor/baked_animation

// A cross-fade becomes a cut at its middle.
fn frame_of(character: u32) -> u32 {
    var playhead = playbacks[character].current;
#if FADING
    let fade = playbacks[character].latest_fade;
    if fade_weight(fade) < 0.5 {
        playhead = fade.previous;
    }
#endif
    let clip = textureLoad(baked_animation, data_coords(first_track(playhead) / TRACKS_PER_CLIP), 0);
    let fraction = saturate(clip_time(playhead) / max(playhead.duration, 1e-30));
    return clip.x + FRAME_TEXELS * min(u32(round(fraction * f32(clip.y))), clip.y);
}

// `impostor_item_of` unpacks the result.
fn impostor_words(character: u32) -> vec4u {
    let build = textureLoad(parameters, data_coords(PARAMETER_TEXELS * (character + 1u) - 1u), 0).zw;
    return vec4u(character, frame_of(character), build);
}
