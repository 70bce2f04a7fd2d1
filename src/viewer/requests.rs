//! What the user can ask for, and what the window asks back.

use std::path::PathBuf;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Command {
    Ask(Purpose),
    /// A model or a shape file, or with `None` the built-in figure.
    Open(Option<PathBuf>),
    /// A file of motion alone is added to the character, and any other is opened.
    Drop(PathBuf),
    AddMotion(PathBuf),
    /// As a garment, or on a joint.
    Wear(PathBuf, Option<String>),
    /// With a group of the character that is open.
    NewScene,
    Save,
    ChooseWhatStaysLive,
    Undo,
    Redo,
    Quit,
}

/// Why a path is wanted.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Purpose {
    Open,
    AddMotion,
    Wear(Option<String>),
    Save,
    Bake(crate::BakeOptions),
    Export,
    Screenshot,
    AddGroup,
    AddPiece,
    Environment,
    Video,
}

impl Purpose {
    /// The dialog's title, and the file's extension.
    pub fn describe(&self) -> (&'static str, &'static str) {
        match self {
            Self::Open => ("Open a model, a shape or a scene", ""),
            Self::AddMotion => ("Add motion", ""),
            Self::Wear(_) => ("Wear a file", ""),
            Self::Save => ("Save", "json"),
            Self::Bake(_) => ("Bake", "glb"),
            Self::Export => ("Export", "glb"),
            Self::Screenshot => ("Save a screenshot", "png"),
            Self::AddGroup => ("Add a group of a model or a shape", ""),
            Self::AddPiece => ("Add a model to the set", ""),
            Self::Environment => ("Light with a panorama", ""),
            Self::Video => ("Render the video, as .mp4, .webm or .gif", "mp4"),
        }
    }
}

pub(crate) enum Question {
    /// Whether to save before this.
    Unsaved(Command),
    Path(Purpose, String),
    /// Which sliders stay live, and how many levels of detail are written.
    Keep(std::collections::BTreeSet<String>, usize),
}
