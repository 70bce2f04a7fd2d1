//! The commands that the user can give, and the questions that the editor asks back.

use super::export_plan::{ExportForm, ExportPlan, ExportRequest};
use crate::Warning;
use std::path::{Path, PathBuf};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Command {
    Ask(Purpose),
    /// Opens a model, a shape or a scene, or with `None` the built-in figure.
    Open(Option<PathBuf>),
    OpenFileSet(FileSet),
    /// Opens or adds files and folders that were dropped, chosen or loaded together.
    OpenOrAdd(Vec<PathBuf>, Intent),
    /// Uses the path that the user chose for a purpose.
    Answer(Purpose, PathBuf),
    Export(ExportRequest),
    AddMotion(PathBuf),
    /// Wears a file as a garment, or as a prop on the named joint.
    Wear(PathBuf, Option<String>),
    /// Makes a scene of the displayed people. In a scene, it starts a new one.
    NewScene,
    Save,
    AskExportOptions,
    #[cfg(feature = "cli")]
    AskDataSetOptions,
    Undo,
    Redo,
    Quit,
}

/// Files that open as one character or scene.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct FileSet {
    /// A model, a shape or a scene. `None` is the built-in figure.
    pub main: Option<PathBuf>,
    /// A shape to put on that model, whatever its target.
    pub shape: Option<PathBuf>,
    pub motions: Vec<PathBuf>,
    /// Warnings about the files that came with these and cannot be used.
    pub notes: Vec<Warning>,
}

impl FileSet {
    pub fn of(main: &Path) -> Self {
        Self { main: Some(main.to_owned()), ..Self::default() }
    }
}

/// What the user means by some files, as far as that is known.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Intent {
    /// Motion is added, a scene takes in what it can, and the rest is opened.
    #[default]
    Any,
    /// A page's `load` call. Everything but motion is opened, with no question about unsaved work.
    Load,
    /// The purpose of the panel that they were dropped on, or of the dialog.
    As(Purpose),
}

impl Intent {
    /// Whether an open scene takes the files in, and is not replaced by them.
    pub fn adds(&self) -> bool {
        !matches!(self, Self::Load | Self::As(Purpose::Open))
    }
}

/// What is done with a set of dropped or chosen files.
pub(crate) enum FileAction {
    Open(FileSet),
    /// The files are added to the document, all in one edit.
    Add(Vec<(Purpose, PathBuf)>),
}

/// Why a path is wanted.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Purpose {
    Open,
    AddMotion,
    Wear(Option<String>),
    /// The whole document, as a shape file or a scene file.
    Save,
    /// The edited shape alone, out of a crowd or a scene.
    SaveShape,
    Export(ExportPlan),
    Screenshot,
    AddGroup,
    AddPiece,
    Environment,
    Video,
    #[cfg(feature = "cli")]
    DataSet(DataSetRequest),
}

/// How many shuffled pictures are wanted, and how large.
#[cfg(feature = "cli")]
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct DataSetRequest {
    pub count: u32,
    pub size: [u32; 2],
}

#[cfg(feature = "cli")]
impl Default for DataSetRequest {
    fn default() -> Self {
        Self { count: 100, size: [1280, 720] }
    }
}

impl Purpose {
    /// The dialog's title, and the file's extension.
    pub fn describe(&self) -> (&'static str, &'static str) {
        match self {
            Self::Open => ("Open a model, a shape or a scene", ""),
            Self::AddMotion => ("Add motion", ""),
            Self::Wear(_) => ("Wear a file", ""),
            Self::Save => ("Save", "json"),
            Self::SaveShape => ("Save the shape", "json"),
            Self::Export(plan) => ("Export", plan.extension()),
            Self::Screenshot => ("Save a screenshot", "png"),
            Self::AddGroup => ("Add a group of a model or a shape", ""),
            Self::AddPiece => ("Add a model to the set", ""),
            Self::Environment => ("Light with a panorama", ""),
            Self::Video => ("Render the video, as .mp4, .webm or .gif", "mp4"),
            #[cfg(feature = "cli")]
            Self::DataSet(_) => ("Name the pictures, which are numbered after it", "png"),
        }
    }
}

pub(crate) enum Question {
    /// Whether to save before running this command.
    Unsaved(Command),
    Path(Purpose, String),
    /// Whether to go on with a command that concerns these files.
    Confirm {
        heading: &'static str,
        files: Vec<String>,
        button: &'static str,
        command: Command,
    },
    Export(Box<ExportForm>),
    #[cfg(feature = "cli")]
    DataSet(DataSetRequest, Box<crate::scene::ShuffleRanges>),
}
