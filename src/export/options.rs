//! What a scene is exported as.

use crate::base::error::require;
use crate::base::limits;
use crate::formats::baked_scene::Timeline;
use crate::formats::has_extension;
use crate::{Result, Shot};
use std::path::{Path, PathBuf};

pub(crate) const MAX_FPS: u32 = 240;

/// A format that holds a whole scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SceneFormat {
    /// Binary glTF, with all motion in one animation.
    Glb,
    /// A USD package, with its textures inside.
    Usdz,
    /// USD as text, with its textures in a folder beside it.
    Usda,
}

/// How [`Shot::export`] writes a scene.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ExportOptions {
    /// The file's format.
    pub format: SceneFormat,
    /// The scene's time at the first frame, in seconds.
    pub start: f32,
    /// How many seconds are written. The default is the rest of the scene.
    pub duration: Option<f32>,
    /// Frames a second. Quick motion gets keys between frames too.
    pub fps: u32,
    /// Patterns for the sliders that stay morph targets, besides those that move. See [`BakeOptions::keep`](crate::BakeOptions::keep).
    pub keep: Vec<String>,
    /// With a side in pixels, each person is one mesh. See [`BakeOptions::atlas`](crate::BakeOptions::atlas).
    pub atlas: Option<u32>,
    /// Whether people who stay far from the camera get a coarser mesh.
    pub lods: bool,
    /// Whether each person's body is a USD instance. Blender leaves those at rest.
    pub instanceable: bool,
    /// Images may come from these folders too. See [`Model::include_from`](crate::Model::include_from).
    pub include_from: Vec<PathBuf>,
}

impl SceneFormat {
    /// The format that a file's name ends in, if it is one of these.
    pub fn of(path: impl AsRef<Path>) -> Option<Self> {
        [Self::Glb, Self::Usdz, Self::Usda]
            .into_iter()
            .find(|format| has_extension(path.as_ref(), format.extension()))
    }

    /// The ending of its files, without a dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Glb => "glb",
            Self::Usdz => "usdz",
            Self::Usda => "usda",
        }
    }

    /// A package is a ZIP file without 64-bit sizes. The others are held in memory until they are whole.
    pub(super) fn max_bytes(self) -> u64 {
        if self == Self::Usdz { u32::MAX.into() } else { limits::FILE_BYTES.max }
    }
}

impl ExportOptions {
    /// The whole scene at 30 frames a second, in full detail.
    pub fn new(format: SceneFormat) -> Self {
        Self {
            format,
            start: 0.0,
            duration: None,
            fps: 30,
            keep: Vec::new(),
            atlas: None,
            lods: false,
            instanceable: false,
            include_from: Vec::new(),
        }
    }

    pub(super) fn timeline(&self, shot: &Shot) -> Result<Timeline> {
        require!((1..=MAX_FPS).contains(&self.fps), "fps must be from 1 to {MAX_FPS}, not {}", self.fps);
        self.atlas.map_or(Ok(()), crate::character::check_side)?;
        limits::check_seconds(self.start).map_err(|error| error.at("the start"))?;
        let seconds = self.duration.or(shot.span_from(self.start).map(|(_, seconds)| seconds)).unwrap_or(0.0);
        limits::check_seconds(seconds)
            .and(limits::check_seconds(self.start + seconds))
            .map_err(|error| error.at("the duration"))?;
        Ok(Timeline {
            start: self.start,
            fps: self.fps,
            last_frame: (seconds * self.fps as f32).round() as u32,
        })
    }
}
