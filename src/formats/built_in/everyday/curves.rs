//! The curves that drive a looping clip: waves, noise, timed moves and splines.

use glam::Vec2;
use std::f32::consts::TAU;

/// A cosine with a period of 1.
pub(super) fn wave(phase: f32) -> f32 {
    (TAU * phase).cos()
}

/// The minimum-jerk profile from 0 to 1, which is how people reach and turn their heads.
pub(super) fn ease(fraction: f32) -> f32 {
    let t = fraction.clamp(0.0, 1.0);
    t * t * t * (10.0 + t * (6.0 * t - 15.0))
}

/// A point on a spline: its time, its value and its slope.
#[derive(Clone, Copy)]
pub(super) struct Knot(pub f32, pub f32, pub f32);

/// The cubic Hermite spline through these knots.
pub(super) fn spline(knots: &[Knot], time: f32) -> f32 {
    let mut spans = knots.iter().zip(knots.iter().skip(1));
    let Some((&Knot(start, from, leaving), &Knot(end, to, arriving))) = spans.find(|span| time <= span.1.0)
    else {
        return knots.last().map_or(0.0, |knot| knot.1);
    };
    let t = ((time - start) / (end - start)).max(0.0);
    let tangents = (end - start) * t * (1.0 - t) * (leaving * (1.0 - t) - arriving * t);
    from + (to - from) * t * t * (3.0 - 2.0 * t) + tangents
}

pub(super) trait Blend: Copy {
    fn blend(self, other: Self, weight: f32) -> Self;
}

impl Blend for f32 {
    fn blend(self, other: Self, weight: f32) -> Self {
        self + weight * (other - self)
    }
}

impl Blend for Vec2 {
    fn blend(self, other: Self, weight: f32) -> Self {
        self.lerp(other, weight)
    }
}

/// A change of value: the second at which it starts, how many seconds it takes, and its target.
pub(super) type Move<T> = (f32, f32, T);

/// A moment of a loop. Everything that it gives is continuous across the loop's ends.
#[derive(Clone, Copy)]
pub(super) struct Clock {
    pub time: f32,
    pub length: f32,
}

impl Clock {
    pub fn delayed(self, seconds: f32) -> Self {
        Self { time: (self.time - seconds).rem_euclid(self.length), ..self }
    }

    /// A cosine with the nearest period to `seconds` that fits the loop.
    pub fn oscillation(self, seconds: f32, phase: f32) -> f32 {
        wave((self.length / seconds).round().max(1.0) * self.time / self.length + phase)
    }

    /// Smooth noise from -1 to 1, whose slowest period is about `seconds`.
    pub fn noise(self, seconds: f32, seed: u8) -> f32 {
        let phase = 0.618 * f32::from(seed) + 0.37 * self.length;
        0.55 * self.oscillation(seconds, phase)
            + 0.3 * self.oscillation(0.53 * seconds, 2.3 * phase)
            + 0.15 * self.oscillation(0.29 * seconds, 4.1 * phase)
    }

    /// The value after the moves so far. The loop starts at the last target, so all must end before it does.
    pub fn follow<T: Blend + Default>(self, moves: &[Move<T>]) -> T {
        let first = moves.last().map_or_else(T::default, |last| last.2);
        let begun = moves.iter().filter(|own| own.0 < self.time);
        begun.fold(first, |value, &(start, seconds, to)| value.blend(to, ease((self.time - start) / seconds)))
    }

    /// The sum of moves that each rise quickly to their target and fall back more slowly to zero.
    pub fn pulses(self, pulses: &[Move<f32>]) -> f32 {
        let height = |&(start, seconds, peak): &Move<f32>| {
            let fraction = (self.time - start) / seconds;
            peak * (ease(fraction / 0.45) - ease((fraction - 0.35) / 0.65))
        };
        pulses.iter().map(height).sum()
    }
}
