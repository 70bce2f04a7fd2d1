//! The viewer's clock, and the clip that it plays.

use crate::{Model, Playback};

const FADE_SECONDS: f32 = 0.3;
const FRAMES_A_SECOND: f32 = 30.0;

pub(crate) struct Transport {
    pub clip: Option<usize>,
    pub clock: f32,
    pub playing: bool,
    pub speed: f32,
    /// What played before, while it fades out.
    fading: Option<Playback>,
}

impl Transport {
    pub fn new(clip: Option<usize>) -> Self {
        Self { clip, clock: 0.0, playing: true, speed: 1.0, fading: None }
    }

    /// A walk shows a shape best, and an idle next.
    pub fn first_clip(model: &Model) -> Option<usize> {
        let names = || model.clips().iter().map(|clip| clip.name().to_lowercase()).enumerate();
        let plainest =
            |word| names().filter(|(_, name)| name.contains(word)).min_by_key(|(_, name)| name.len());
        plainest("walk").or_else(|| plainest("idle")).or_else(|| names().next()).map(|(clip, _)| clip)
    }

    /// With no clip chosen it is clip 0's, which a crowd plays.
    pub fn duration(&self, model: &Model) -> f32 {
        model.clips().get(self.clip.unwrap_or(0)).map_or(0.0, |clip| clip.duration())
    }

    pub fn playback(&self) -> Playback {
        let current = self.clip.map_or(Playback::default(), Playback::clip);
        self.fading.map_or(current, |before| before.cross_fade(current, 0.0, FADE_SECONDS))
    }

    pub fn choose(&mut self, clip: Option<usize>) {
        self.fading = self
            .playing
            .then(|| self.clip.map_or(Playback::default(), Playback::clip).with_phase(self.clock));
        (self.clip, self.clock) = (clip, 0.0);
    }

    pub fn scrub(&mut self, time: f32) {
        (self.clock, self.playing, self.fading) = (time, false, None);
    }

    /// Pauses, and moves by whole frames.
    pub fn step(&mut self, model: &Model, frames: f32) {
        let frame = (self.time(model) * FRAMES_A_SECOND).round() + frames;
        self.scrub((frame / FRAMES_A_SECOND).rem_euclid(self.duration(model).max(f32::MIN_POSITIVE)));
    }

    /// The moment in the clip.
    pub fn time(&self, model: &Model) -> f32 {
        model.clips().get(self.clip.unwrap_or(0)).map_or(0.0, |clip| clip.wrapped(self.clock))
    }

    /// Goes on with the same clip in a model whose clips may be others.
    pub fn keep_by_name(&mut self, old: &Model, new: &Model) {
        let same =
            |clip: usize| new.clips().iter().position(|other| other.name() == old.clips()[clip].name());
        (self.clip, self.fading) = (self.clip.and_then(same), None);
    }

    /// Says whether the clock ran. `has_motion` is whether anyone plays a clip.
    pub fn advance(&mut self, seconds: f32, has_motion: bool) -> bool {
        let runs = self.playing && (has_motion || self.fading.is_some());
        if runs {
            self.clock += self.speed * seconds;
            self.fading.take_if(|_| self.clock > FADE_SECONDS);
        }
        runs
    }
}
