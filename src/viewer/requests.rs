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
}

impl Purpose {
    /// The dialog's title, and the file's extension.
    pub fn describe(&self) -> (&'static str, &'static str) {
        match self {
            Self::Open => ("Open a model or a shape", ""),
            Self::AddMotion => ("Add motion", ""),
            Self::Wear(_) => ("Wear a file", ""),
            Self::Save => ("Save the shape", "json"),
            Self::Bake(_) => ("Bake", "glb"),
            Self::Export => ("Export", "glb"),
            Self::Screenshot => ("Save a screenshot", "png"),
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
