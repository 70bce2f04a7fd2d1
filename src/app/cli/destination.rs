//! What `-o` means: a file, a folder, or a numbered sequence of files.

use super::output::warn;
use crate::Warning;
use crate::app::documents::OpenedCharacters;
use crate::app::files::{check_output, numbered};
use crate::formats::folder_of;
use anyhow::{Context, Result};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// The files that an output is made from, and so must not overwrite.
#[derive(Clone, Copy)]
pub(super) struct InputFiles<'a> {
    /// The file that an output in a folder is named after. It is `None` for the built-in figure.
    pub file: Option<&'a Path>,
    pub inputs: &'a [PathBuf],
}

impl<'a> From<&'a OpenedCharacters> for InputFiles<'a> {
    fn from(opened: &'a OpenedCharacters) -> Self {
        Self { file: opened.shape_path.as_deref().or(opened.primary.path.as_deref()), inputs: &opened.inputs }
    }
}

/// The file to write. In a folder it is named after the shape file or the model.
pub(super) fn file<'a>(output: &Path, format: &str, source: impl Into<InputFiles<'a>>) -> Result<PathBuf> {
    let source = source.into();
    let path = if is_folder(output) {
        make_folder(output)?;
        output.join(name_of(source)).with_added_extension(format)
    } else {
        output.to_owned()
    };
    check_output(&path, format, source.inputs)?;
    Ok(path)
}

pub(super) fn is_folder(output: &Path) -> bool {
    ends_as_folder(output) || output.is_dir()
}

fn ends_as_folder(path: &Path) -> bool {
    path.to_string_lossy().ends_with(std::path::is_separator) || path.file_name().is_none()
}

fn name_of(source: InputFiles) -> OsString {
    let stem = source.file.and_then(Path::file_stem).unwrap_or("figure".as_ref());
    stem.to_str().and_then(|stem| stem.strip_prefix("builtin:")).map_or(stem.to_owned(), OsString::from)
}

fn make_folder(path: &Path) -> Result<()> {
    std::fs::create_dir_all(path).with_context(|| format!("cannot make the folder {}", path.display()))
}

/// A numbered sequence of files, called `STEM_0000` and so on.
pub(super) struct FileSequence {
    pub stem: PathBuf,
}

impl FileSequence {
    /// The files are numbered after `output`, or are in it if it ends in a slash.
    pub fn after<'a>(output: &Path, format: &str, source: impl Into<InputFiles<'a>>) -> Result<Self> {
        let source = source.into();
        if ends_as_folder(output) {
            return Self::within(output, name_of(source));
        }
        check_output(output, format, source.inputs)?;
        Ok(Self { stem: output.with_extension("") })
    }

    pub fn within(folder: &Path, stem: impl AsRef<Path>) -> Result<Self> {
        make_folder(folder)?;
        Ok(Self { stem: folder.join(stem) })
    }

    pub fn path(&self, index: u64, format: &str) -> PathBuf {
        numbered(&self.stem, index, format)
    }

    /// Checks every file before the first is written, and warns of any that are left over from a longer sequence.
    pub fn check<'a>(&self, count: u64, formats: &[&str], source: impl Into<InputFiles<'a>>) -> Result<()> {
        let source = source.into();
        for index in 0..count {
            for format in formats {
                check_output(&self.path(index, format), format, source.inputs)?;
            }
        }
        self.warn_of_leftovers(count, formats);
        Ok(())
    }

    pub fn warn_of_leftovers(&self, count: u64, formats: &[&str]) {
        let is_leftover = |name: &String| {
            let number =
                name.rsplit_once('_').and_then(|(_, rest)| rest.split_once('.')?.0.parse::<u64>().ok());
            let is_named = |index, format| self.path(index, format).file_name() == Some(name.as_ref());
            number.is_some_and(|index| index >= count && formats.iter().any(|format| is_named(index, format)))
        };
        let entries = std::fs::read_dir(folder_of(&self.stem)).into_iter().flatten().flatten();
        let mut leftovers: Vec<String> = entries
            .map(|entry| entry.file_name().to_string_lossy().into_owned())
            .filter(is_leftover)
            .collect();
        leftovers.sort();
        if let (Some(first), Some(last)) = (leftovers.first(), leftovers.last()) {
            let repair = format!(
                "a longer run has left {} files that are no part of this one, from {first} to {last}",
                leftovers.len()
            );
            warn(&[Warning::repaired(folder_of(&self.stem).display().to_string(), repair)]);
        }
    }
}
