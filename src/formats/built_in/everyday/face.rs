//! Blinks, and the mouth's movement in speech.

use super::curves::{Clock, ease};
use super::motion::Face;

/// A face at rest, which blinks at these times.
pub(super) fn calm(clock: Clock, blinks: &[f32]) -> Face {
    [blink(clock, blinks), 0.0, 0.13]
}

/// A face that speaks between the start and the end of each phrase.
pub(super) fn speaking(clock: Clock, blinks: &[f32], phrases: &[[f32; 2]]) -> Face {
    let voice: f32 = phrases.iter().map(|&[start, end]| plateau(clock.time, [start, end], [0.15; 2])).sum();
    // Syllables come four or five times a second, unevenly spaced and unevenly stressed.
    let syllable = 0.5 + 0.5 * clock.oscillation(0.24, 0.45 * clock.noise(1.3, 20));
    let mouth = voice * (0.05 + syllable * (0.32 + 0.22 * clock.noise(0.9, 21)));
    [blink(clock, blinks), mouth, 0.24 + 0.14 * clock.noise(6.0, 22)]
}

fn blink(clock: Clock, blinks: &[f32]) -> f32 {
    // The lids stay shut for as long as the longest interval between frames, so that some frame shows it.
    blinks.iter().map(|&start| plateau(clock.time, [start, start + 0.14], [0.07, 0.16])).sum()
}

/// Rises to 1 from `start`, and falls back from `end`.
fn plateau(time: f32, [start, end]: [f32; 2], [rise, fall]: [f32; 2]) -> f32 {
    ease((time - start) / rise) - ease((time - end) / fall)
}
