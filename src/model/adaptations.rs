//! The parts of a shape that change the model itself.

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::PathBuf;

/// From VRM 1.0's bone names to joints' names. `None` leaves a bone out.
pub(crate) type BoneMap = BTreeMap<String, Option<String>>;

/// Which of a shape's options a model has been through, so that none is applied twice.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Adaptations {
    pub humanoid: BoneMap,
    pub animations: Vec<Animation>,
    pub in_place: bool,
    pub synthesize: bool,
    pub transfer: bool,
    pub pair: bool,
}

/// A file whose clips a shape adds to its model. In a shape file it is a path, or an object with these keys.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Stored", into = "Stored")]
#[non_exhaustive]
pub struct Animation {
    /// A path from the shape file, or from the working folder for a shape that has no file.
    pub file: PathBuf,
    /// Whether its clips' travel is taken out.
    pub in_place: bool,
    /// That of the shape file.
    pub(crate) folder: PathBuf,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "an animation is a path, or an object with \"file\" and \"in_place\"")]
enum Stored {
    Path(PathBuf),
    Whole {
        file: PathBuf,
        #[serde(default)]
        in_place: bool,
    },
}

impl Animation {
    /// With its travel left in.
    pub fn new(file: impl Into<PathBuf>) -> Self {
        Self { file: file.into(), ..Self::default() }
    }

    /// A file saved on Windows has its separators, and every system takes ours.
    pub(crate) fn path(&self) -> PathBuf {
        match self.file.to_str() {
            Some(file) if file.contains('\\') => self.folder.join(file.replace('\\', "/")),
            _ => self.folder.join(&self.file),
        }
    }
}

impl From<Stored> for Animation {
    fn from(stored: Stored) -> Self {
        match stored {
            Stored::Path(file) => Self::new(file),
            Stored::Whole { file, in_place } => Self { in_place, ..Self::new(file) },
        }
    }
}

impl From<Animation> for Stored {
    fn from(Animation { file, in_place, .. }: Animation) -> Self {
        if in_place { Self::Whole { file, in_place } } else { Self::Path(file) }
    }
}
