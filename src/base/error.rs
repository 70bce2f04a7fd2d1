//! The error type, and the macros that report invalid input.

use super::names::{composed, printable, suggest};
use std::path::{Path, PathBuf};

/// The result of anything that can fail in this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure, whose message names the cause in full.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The operating system refused a read or a write.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// Another error, and the file that it is about.
    #[error("{}: {error}", printable(&path.to_string_lossy()))]
    File {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        error: Box<Error>,
    },
    /// Input that breaks its format's rules or contradicts itself.
    #[error("{0}")]
    Invalid(String),
    /// A glTF file requires an extension that Shapewright lacks.
    #[error("needs the glTF extension {0:?}, which Shapewright does not read; export it without")]
    MissingExtension(String),
    /// A clip, joint, material or UV set was asked for that the model does not have.
    #[error("there is no {kind} {name:?}; {}", suggest(name, known))]
    UnknownName {
        /// What was looked for, such as `clip`.
        kind: &'static str,
        /// The name that was given.
        name: String,
        /// The names there are.
        known: Vec<String>,
    },
    /// `builtin:human`, or a MakeHuman garment, was asked for before the human was installed.
    #[error("the realistic human is not installed; run: shapewright install human")]
    HumanNotInstalled,
    /// A character that was removed, or that belongs to another crowd.
    #[error("that character is not in this crowd")]
    UnknownCharacter,
    /// A model names images that are neither in its folder nor in a folder of textures near it, so a written file could
    /// carry off a private picture. [`Model::include_from`](crate::Model::include_from) allows them.
    #[error(
        "the model names images from outside its own folders, which may be private: {}",
        printable(&.0.iter().map(|path| path.to_string_lossy()).collect::<Vec<_>>().join(", "))
    )]
    OutsideImages(Vec<PathBuf>),
    /// Input past one of Shapewright's limits.
    #[error("{what}: {found} is over the limit of {limit}")]
    Limit {
        /// What was counted.
        what: &'static str,
        /// The figure found.
        found: u64,
        /// The largest figure allowed.
        limit: u64,
    },
    /// A scene that would be larger than its format allows.
    #[error("the scene would take about {} MB, and a .{format} file holds {} MB; about {fit} of its {people} people would fit", bytes / 1_000_000, limit / 1_000_000)]
    #[non_exhaustive]
    SceneTooLarge {
        /// The format's extension.
        format: &'static str,
        /// The estimated size.
        bytes: u64,
        /// The largest size that the format allows.
        limit: u64,
        /// How many people the scene has.
        people: u64,
        /// How many would fit, over the same span of time.
        fit: u64,
    },
    /// The caller stopped a long write.
    #[error("it was cancelled")]
    Cancelled,
    /// Input past what the graphics device can hold.
    #[error("{what}: {found} is over this device's limit of {limit}")]
    DeviceLimit {
        /// What was counted.
        what: &'static str,
        /// The figure found.
        found: u64,
        /// The largest figure that the device allows.
        limit: u64,
    },
    /// The graphics device has too little free memory.
    #[error("the graphics device is out of memory: {needed} bytes are needed, and about {free} are free")]
    DeviceMemory {
        /// The size of what could not be allocated.
        needed: u64,
        /// About the largest size that could have been.
        free: u64,
    },
    /// No graphics adapter with compute shaders was found.
    #[error(
        "no graphics adapter with compute shaders was found; install your GPU's driver, or a software one \
         (on Debian or Ubuntu: apt-get install libvulkan1 mesa-vulkan-drivers), and check WGPU_BACKEND if it is set"
    )]
    NoAdapter,
    /// The graphics device failed.
    #[error("the graphics device failed: {0}")]
    Device(String),
}

impl Error {
    pub(crate) fn in_file(self, path: &Path) -> Self {
        Self::File { path: path.to_owned(), error: Box::new(self) }
    }

    pub(crate) fn unknown_name(kind: &'static str, name: &str, known: &[impl ToString]) -> Self {
        let known = known.iter().map(ToString::to_string).collect();
        Self::UnknownName { kind, name: name.to_owned(), known }
    }

    /// Says where in the input an `Invalid` error arose.
    pub(crate) fn at(self, place: impl std::fmt::Display) -> Self {
        match self {
            Self::Invalid(problem) => Self::Invalid(format!("{place}: {problem}")),
            other => other,
        }
    }
}

macro_rules! invalid {
    ($($message:tt)*) => { $crate::Error::Invalid(format!($($message)*)) };
}

/// Returns `Error::Invalid` unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)*) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::base::error::invalid!($($message)*));
        }
    };
}

pub(crate) use {invalid, require};

/// The index of the thing with this name, or failing that, with this number.
pub(crate) fn find(kind: &'static str, name_or_index: &str, known: &[String]) -> Result<usize> {
    let alike = || known.iter().position(|name| composed(name) == composed(name_or_index));
    let named = known.iter().position(|name| name == name_or_index).or_else(alike);
    let numbered = name_or_index.parse().ok().filter(|&index| index < known.len());
    named.or(numbered).ok_or_else(|| Error::unknown_name(kind, name_or_index, known))
}
