//! Playback: which clips a character plays and cross-fades, as a function of one clock that the whole crowd shares.

mod layer;
mod playhead;

use super::ik::FootOffsets;
use crate::base::error::require;
use crate::{Model, Result};
pub use layer::Layer;
pub(crate) use playhead::Playhead;

/// How many fades a playback remembers, which is one less than the clips that can show at once.
pub(crate) const MAX_FADES: usize = 3;

/// What a character plays. The default is the rest pose.
///
/// It gives a moment in a clip for any [`Scene::time`](crate::Scene::time), so playing needs no updates.
///
/// ```
/// # use shapewright::Playback;
/// # let (walk, wave, now, wave_seconds) = (0, 3, 12.5, 4.0);
/// let walking = Playback::clip(walk);
/// let waving_once = walking
///     .cross_fade(Playback::clip(wave).once().starting_at(now), now, 0.3)
///     .cross_fade(walking, now + wave_seconds - 0.3, 0.3);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Playback {
    pub(crate) current: Playhead,
    /// The cross-fades, latest first. Each starts from the blend of those after it.
    pub(crate) fades: [Option<Fade>; MAX_FADES],
    pub(crate) layer: Option<Layer>,
    /// A scene sets these, for ground that is not level.
    pub(crate) feet: FootOffsets,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Fade {
    /// The playhead that was current before this fade.
    pub from: Playhead,
    pub start: f32,
    pub seconds: f32,
}

impl Fade {
    /// The blend weight, from 0 to 1, of the clip that is fading in.
    fn weight(&self, clock: f32) -> f32 {
        if self.seconds > 0.0 { ((clock - self.start) / self.seconds).clamp(0.0, 1.0) } else { 1.0 }
    }
}

impl Playback {
    /// Loops the clip with this index in [`Model::clips`](crate::Model::clips).
    pub fn clip(index: usize) -> Self {
        Self { current: Playhead::looping(index), ..Self::default() }
    }

    /// Sets the clip's time, in seconds, when the clock is at zero.
    #[must_use]
    pub fn with_phase(mut self, seconds: f32) -> Self {
        self.current.phase = seconds;
        self
    }

    /// Sets how fast the clip runs. Zero holds it at its phase, and a negative speed plays it backward.
    #[must_use]
    pub fn with_speed(mut self, speed: f32) -> Self {
        self.current.speed = speed;
        self
    }

    /// Plays the clip once, and holds its first and last poses before and after.
    #[must_use]
    pub fn once(mut self) -> Self {
        self.current.is_once = true;
        self
    }

    /// Has the clip be at its phase when the clock shows `clock` instead of zero. Set the phase and speed first.
    #[must_use]
    pub fn starting_at(mut self, clock: f32) -> Self {
        self.current.phase -= self.current.speed * clock;
        self
    }

    /// Plays a second clip on a part of the body, in place of any layer that it had, or with `None` stops that.
    #[must_use]
    pub fn with_layer(self, layer: impl Into<Option<Layer>>) -> Self {
        Self { layer: layer.into(), ..self }
    }

    /// Fades from this to `next`'s clip, over `seconds` from the clock time `start`.
    ///
    /// A fade that is under way goes on beneath the new one, so interrupting it makes no jump. Four clips can
    /// show at once; a fifth takes the place of the faintest. A layer goes on, unless `next` has its own.
    #[must_use]
    pub fn cross_fade(self, next: Self, start: f32, seconds: f32) -> Self {
        let latest = Fade { from: self.current, start, seconds };
        let mut fades: Vec<Fade> = [latest].into_iter().chain(self.fades()).collect();
        if fades.len() > MAX_FADES {
            drop_faintest(&mut fades, start);
        }
        let fades = std::array::from_fn(|index| fades.get(index).copied());
        Self { current: next.current, fades, layer: next.layer.or(self.layer), feet: self.feet }
    }

    fn fades(&self) -> impl Iterator<Item = Fade> {
        self.fades.into_iter().flatten()
    }

    /// The oldest playhead that shows, then each that is blended over it with its weight.
    pub(crate) fn blend_stack(&self, clock: f32) -> (Playhead, Vec<(Playhead, f32)>) {
        let mut base = self.current;
        let mut over = Vec::new();
        for fade in self.fades().take_while(|fade| fade.weight(clock) < 1.0) {
            over.insert(0, (base, fade.weight(clock)));
            base = fade.from;
        }
        (base, over)
    }

    /// Returns the playhead that shows most, when each clip's weight is multiplied by a bias.
    pub(crate) fn strongest(&self, clock: f32, bias: impl Fn(usize) -> f32) -> Playhead {
        let (base, over) = self.blend_stack(clock);
        let mut remaining = 1.0;
        let weighed = over.into_iter().rev().chain([(base, 1.0)]).map(|(own, fraction)| {
            let weight = remaining * fraction;
            remaining -= weight;
            (own, weight * own.clip().map_or(1.0, &bias))
        });
        weighed.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(base, |own| own.0)
    }

    fn playheads(&self) -> impl Iterator<Item = Playhead> {
        [self.current]
            .into_iter()
            .chain(self.fades().map(|fade| fade.from))
            .chain(self.layer.map(|layer| layer.playhead))
    }

    pub(crate) fn clips(&self) -> impl Iterator<Item = usize> {
        self.playheads().filter_map(|playhead| playhead.clip())
    }

    /// Whether it plays no clip at any time, apart from a layer.
    pub(crate) fn is_at_rest(&self) -> bool {
        self.current.clip().is_none() && self.fades[0].is_none()
    }

    pub(crate) fn check(&self, model: &Model) -> Result<()> {
        let clip_count = model.clips().len();
        self.layer.map_or(Ok(()), |layer| layer.check(model))?;
        for clip in self.clips() {
            require!(clip < clip_count, "there is no clip {clip}; the model has {clip_count}");
        }
        let of_fades = self.fades().flat_map(|fade| [fade.start, fade.seconds]);
        let mut numbers = self.playheads().flat_map(|head| [head.phase, head.speed]).chain(of_fades);
        require!(numbers.all(f32::is_finite), "a playback's times and speed must be finite");
        Ok(())
    }
}

/// Drops the playhead that shows least at `clock`, with the fade that brought it in.
fn drop_faintest(fades: &mut Vec<Fade>, clock: f32) {
    let mut remaining = 1.0;
    let mut faintest = (0, f32::INFINITY);
    for index in 0..fades.len() {
        let weight = remaining * fades.get(index + 1).map_or(1.0, |fade_in| fade_in.weight(clock));
        remaining -= weight;
        if weight <= faintest.1 {
            faintest = (index, weight);
        }
    }
    if let Some(fade_in) = fades.get(faintest.0 + 1) {
        fades[faintest.0].from = fade_in.from;
        fades.remove(faintest.0 + 1);
    } else {
        fades.pop();
    }
}
