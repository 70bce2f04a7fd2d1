//! The model that a shape file names in its `target` key: a file, or a built-in one.

use crate::base::error::invalid;
use crate::{CharacterShape, Result};
use std::path::{Path, PathBuf};

const BUILT_IN: &str = "builtin:";
const FIGURE: &str = "builtin:figure";
const HUMAN: &str = "builtin:human";

#[derive(Clone, Debug)]
pub(crate) enum TargetModel {
    Figure,
    File(PathBuf),
}

impl TargetModel {
    /// The model that a shape names, if any. A relative path starts from the folder of `file`, which the shape came
    /// from.
    pub fn of(shape: &CharacterShape, file: &Path) -> Result<Option<Self>> {
        let Some(target) = shape.target.as_deref().map(Path::to_string_lossy) else { return Ok(None) };
        let folded = crate::base::names::folded(&target);
        if folded == FIGURE {
            return Ok(Some(Self::Figure));
        }
        if folded == HUMAN {
            return Ok(Some(Self::File(HUMAN.into())));
        }
        if folded.starts_with(BUILT_IN) {
            let problem =
                invalid!("its target is {target:?}, but the built-in models are {FIGURE:?} and {HUMAN:?}");
            return Err(problem.in_file(file));
        }
        let folder = file.parent().unwrap_or(Path::new(""));
        Ok(shape.target.as_deref().map(|path| Self::File(crate::asset::model::join_portable(folder, path))))
    }

    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Figure => None,
            Self::File(path) => Some(path),
        }
    }
}

impl std::fmt::Display for TargetModel {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.path().unwrap_or(Path::new(FIGURE)).display().fmt(out)
    }
}
