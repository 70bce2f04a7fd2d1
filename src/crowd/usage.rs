//! A running count of what a crowd's playbacks use, so that the rest can be left out of its shaders.

use crate::Playback;

#[derive(Clone, Debug)]
pub(crate) struct Usage {
    /// How many characters play each clip.
    pub players: Vec<i32>,
    /// How many have a fade.
    pub fading: i32,
    /// How many have more than one.
    pub interrupted: i32,
    /// How many have a layer.
    pub layered: i32,
}

impl Usage {
    pub(super) fn new(clips: usize) -> Self {
        Self { players: vec![0; clips], fading: 0, interrupted: 0, layered: 0 }
    }

    /// `change` is 1 for a playback that comes, and -1 for one that goes.
    pub(super) fn count(&mut self, playback: &Playback, change: i32) {
        for clip in playback.clips() {
            self.players[clip] += change;
        }
        if playback.layer.is_some() {
            self.layered += change;
        }
        if playback.fades[0].is_some() {
            self.fading += change;
        }
        if playback.fades[1].is_some() {
            self.interrupted += change;
        }
    }
}
