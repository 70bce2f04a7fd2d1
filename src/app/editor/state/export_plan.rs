//! What the user wants exported, and the Export dialog's state.

use crate::app::documents::CharacterOptions;
use crate::{BakeOptions, ExportOptions, SceneFormat, VrmOptions};
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

/// What is written, and how.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum ExportPlan {
    /// The edited character.
    Character(CharacterOptions),
    /// All that is shown, with its motion.
    Scene(ExportOptions),
}

impl ExportPlan {
    pub fn extension(&self) -> &'static str {
        match self {
            Self::Character(options) => options.extension(),
            Self::Scene(options) => options.format.extension(),
        }
    }

    /// The images from outside the models' folders that may be embedded.
    pub fn include_from(&mut self) -> &mut Vec<PathBuf> {
        match self {
            Self::Character(options) => &mut options.include_from,
            Self::Scene(options) => &mut options.include_from,
        }
    }
}

/// An export, with what the user has allowed it so far.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ExportRequest {
    pub plan: ExportPlan,
    pub path: PathBuf,
    pub replaces_lods: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Destination {
    Game,
    Blender,
    VrmApp,
}

pub(crate) struct ExportForm {
    pub destination: Destination,
    /// Whether a game gets all that is shown, and not only the edited character.
    pub is_whole_scene: bool,
    pub kept: BTreeSet<String>,
    pub has_atlas: bool,
    pub levels: usize,
    pub has_lods: bool,
    /// The start and the length, in seconds.
    pub span: [f32; 2],
    pub fps: u32,
    pub vrm: VrmOptions,
    /// The plan whose size was last asked for, and the answer once it has come.
    pub size: Option<(ExportPlan, SizeAnswer)>,
}

/// A size in bytes, or why nothing can be written.
pub(crate) type SizeAnswer = Arc<OnceLock<Result<u64, String>>>;

impl ExportForm {
    pub fn is_scene(&self) -> bool {
        self.destination == Destination::Blender
            || (self.destination == Destination::Game && self.is_whole_scene)
    }

    pub fn plan(&self) -> ExportPlan {
        let (keep, is_game) = (self.kept.iter().cloned().collect(), self.destination == Destination::Game);
        if self.is_scene() {
            let format = if is_game { SceneFormat::Glb } else { SceneFormat::Usdz };
            let ([start, seconds], fps) = (self.span, self.fps);
            return ExportPlan::Scene(ExportOptions {
                start,
                duration: Some(seconds),
                fps,
                keep,
                lods: self.has_lods,
                ..ExportOptions::new(format)
            });
        }
        let atlas = (self.has_atlas && is_game).then_some(BakeOptions::ATLAS_SIDE);
        ExportPlan::Character(CharacterOptions {
            bake: BakeOptions { keep, levels: if is_game { self.levels } else { 1 }, atlas },
            vrm: (!is_game).then(|| self.vrm.clone()),
            include_from: Vec::new(),
        })
    }
}
