//! The progress of opening a scene, which one thread reports and another shows.

use std::sync::{Arc, Mutex, PoisonError};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Stage {
    #[default]
    Reading,
    Placing,
    #[cfg(feature = "editor")]
    Simplifying,
    #[cfg_attr(
        not(feature = "editor"),
        expect(dead_code, reason = "only the editor loads a crowd ahead of its first frame")
    )]
    Dressing,
    /// This is the whole of installing the realistic human, with the name of its present step.
    #[cfg(feature = "cli")]
    Installing(&'static str),
}

/// Clones share one state.
#[derive(Clone, Debug, Default)]
pub(crate) struct Progress(Arc<Mutex<(Stage, f32)>>);

impl Stage {
    /// Returns its name, and about where it lies in the whole of opening a large scene.
    #[cfg(feature = "editor")]
    fn described(self) -> (&'static str, std::ops::Range<f32>) {
        match self {
            Self::Reading => ("reading files", 0.0..0.05),
            Self::Placing => ("placing people", 0.05..0.35),
            Self::Simplifying => ("simplifying models", 0.35..0.5),
            Self::Dressing => ("dressing people", 0.5..1.0),
            #[cfg(feature = "cli")]
            Self::Installing(doing) => (doing, 0.0..1.0),
        }
    }
}

impl Progress {
    pub fn set(&self, stage: Stage, done: usize, count: usize) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = (stage, done as f32 / count.max(1) as f32);
    }

    /// Returns the stage's name, and the fraction of the whole that is done.
    #[cfg(feature = "editor")]
    pub fn get(&self) -> (&'static str, f32) {
        let (stage, fraction) = *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let (name, span) = stage.described();
        (name, span.start + fraction * (span.end - span.start))
    }
}
