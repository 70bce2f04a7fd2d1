//! The model that a shape file names.

use crate::error::invalid;
use crate::files::is_same_file;
use crate::formats::{read_text, updated};
use crate::{CharacterShape, Result};
use std::path::{Path, PathBuf};

const BUILT_IN: &str = "builtin:";
const FIGURE: &str = "builtin:figure";

#[derive(Clone, Debug)]
pub(crate) enum Target {
    Figure,
    File(PathBuf),
}

impl Target {
    /// What a shape from this file names, if anything.
    pub fn of(shape: &CharacterShape, file: &Path) -> Result<Option<Self>> {
        let Some(target) = shape.target.as_deref().map(Path::to_string_lossy) else { return Ok(None) };
        let folded = crate::names::folded(&target);
        if folded == FIGURE {
            return Ok(Some(Self::Figure));
        }
        if folded.starts_with(BUILT_IN) {
            return Err(
                invalid!("its target is {target:?}, but the only built-in model is {FIGURE:?}").in_file(file)
            );
        }
        // A file saved on Windows has its separators, and every system takes ours.
        Ok(Some(Self::File(file.parent().unwrap_or(Path::new("")).join(target.replace('\\', "/")))))
    }

    /// `None` is the figure.
    pub fn at(path: Option<&Path>) -> Self {
        path.map_or(Self::Figure, |path| Self::File(path.to_owned()))
    }

    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Figure => None,
            Self::File(path) => Some(path),
        }
    }

    pub fn is(&self, other: &Self) -> bool {
        match (self.path(), other.path()) {
            (Some(a), Some(b)) => is_same_file(a, b),
            (a, b) => a == b,
        }
    }
}

impl std::fmt::Display for Target {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.path().unwrap_or(Path::new(FIGURE)).display().fmt(out)
    }
}

/// The text of a shape file that will be at `file`, with `target` as the way from there to `model`.
/// It keeps the comments and the layout of an `earlier` file.
pub(crate) fn shape_text(
    shape: &CharacterShape,
    model: Option<&Path>,
    file: &Path,
    earlier: Option<&Path>,
) -> Result<String> {
    let folder = crate::formats::folder_of(file).canonicalize()?;
    let relative = |model: &Path| {
        let model = model.canonicalize().or_else(|_| std::path::absolute(model))?;
        let way = pathdiff::diff_paths(&model, &folder).unwrap_or(model);
        std::io::Result::Ok(PathBuf::from(way.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")))
    };
    let target = model.map_or_else(|| Ok(FIGURE.into()), relative)?;
    let mut stored = CharacterShape { target: Some(target), ..shape.clone() };
    for animation in &mut stored.animations {
        animation.file = relative(&animation.path())?;
    }
    for wear in &mut stored.wear {
        wear.file = relative(&wear.path())?;
    }
    let fresh = serde_json::to_string_pretty(&stored).map_err(std::io::Error::other)? + "\n";
    let edited = earlier.and_then(|earlier| updated(&read_text(earlier).ok()?, &fresh));
    let meaning = |text: &String| {
        let mut shape = CharacterShape::from_json(text).ok()?;
        shape.sliders.sort_by(|a, b| a.name.cmp(&b.name));
        shape.proportions.sort_by(|a, b| a.joint.cmp(&b.joint));
        Some(shape)
    };
    Ok(edited.filter(|text| meaning(text) == meaning(&fresh)).unwrap_or(fresh))
}
