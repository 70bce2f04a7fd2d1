//! Which clip a character plays, as a function of one clock that the whole crowd shares.

use crate::Result;
use crate::error::require;

/// What a character plays. The default is the rest pose.
///
/// It gives a moment in a clip for any [`Scene::time`](crate::Scene::time), so playing needs no updates.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Playback {
    pub(crate) current: Playhead,
    pub(crate) previous: Playhead,
    pub(crate) fade_start: f32,
    /// Zero when there is no fade.
    pub(crate) fade_seconds: f32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Playhead {
    pub clip: Option<usize>,
    pub phase: f32,
    pub speed: f32,
}

impl Playhead {
    pub fn time(&self, clock: f32) -> f32 {
        self.phase + self.speed * clock
    }
}

impl Playback {
    /// Loops the clip with this index in [`Model::clips`](crate::Model::clips).
    pub fn clip(index: usize) -> Self {
        Self { current: Playhead { clip: Some(index), phase: 0.0, speed: 1.0 }, ..Self::default() }
    }

    /// Sets the clip's time, in seconds, when the clock is at zero.
    #[must_use]
    pub fn with_phase(mut self, seconds: f32) -> Self {
        self.current.phase = seconds;
        self
    }

    /// Sets how fast the clip runs. Zero holds it at its phase.
    #[must_use]
    pub fn with_speed(mut self, speed: f32) -> Self {
        self.current.speed = speed;
        self
    }

    /// Fades from this clip to `next`, over `seconds` from the clock time `start`.
    #[must_use]
    pub fn cross_fade(self, next: Self, start: f32, seconds: f32) -> Self {
        Self { current: next.current, previous: self.current, fade_start: start, fade_seconds: seconds }
    }

    /// How much of the current clip shows.
    pub(crate) fn fade(&self, clock: f32) -> f32 {
        if self.fade_seconds > 0.0 {
            ((clock - self.fade_start) / self.fade_seconds).clamp(0.0, 1.0)
        } else {
            1.0
        }
    }

    pub(crate) fn clips(&self) -> impl Iterator<Item = usize> {
        self.current.clip.into_iter().chain(self.previous.clip)
    }

    pub(crate) fn check(&self, clip_count: usize) -> Result<()> {
        for clip in self.clips() {
            require!(clip < clip_count, "there is no clip {clip}; the model has {clip_count}");
        }
        let heads = [self.current, self.previous];
        let mut numbers = heads
            .iter()
            .flat_map(|head| [head.phase, head.speed])
            .chain([self.fade_start, self.fade_seconds]);
        require!(numbers.all(f32::is_finite), "a playback's times and speed must be finite");
        Ok(())
    }
}
