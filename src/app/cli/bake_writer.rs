//! Writes baked characters to their files, and tells what went into them.

use super::destination;
use super::flags::ModelFlags;
use super::output::{report, warn, while_busy};
use crate::app::documents::{BakedFiles, CharacterOptions, OpenedCharacters, license_notices, lod_path};
use crate::app::files::{check_output, is_same_file, write_bytes};
use crate::{CharacterShape, Error, Warning};
use anyhow::{Result, anyhow};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

const HOW_TO_KEEP: &str =
    "--keep NAME keeps one, --keep Expression keeps the face's, and export keeps them all";

/// Lists the files that went in without being named on the command line.
pub(super) fn list_sources<'a>(files: impl IntoIterator<Item = &'a PathBuf>, flags: &ModelFlags) {
    for file in files.into_iter().filter(|file| !flags.files().any(|named| is_same_file(&named, file))) {
        report("note", format_args!("it takes in {}", file.display()));
    }
}

pub(super) fn with_hint(error: anyhow::Error) -> anyhow::Error {
    match error.downcast_ref() {
        Some(outside @ Error::OutsideImages(_)) => {
            anyhow!("{outside}. To take them in, give --include-from FOLDER")
        }
        Some(large @ Error::SceneTooLarge { .. }) => {
            anyhow!("{large}. A shorter --duration, or --lod on, makes room for more")
        }
        _ => error,
    }
}

/// Bakes and writes characters of one model, and collects the warnings and notes about them.
pub(super) struct BakeWriter<'a> {
    opened: &'a OpenedCharacters,
    options: &'a CharacterOptions,
    /// The last character's warnings, without those that were printed when the model was opened.
    pub warnings: Vec<Warning>,
    sources: BTreeSet<PathBuf>,
}

impl<'a> BakeWriter<'a> {
    /// It tells at once of any licence that forbids changes.
    pub fn new(opened: &'a OpenedCharacters, options: &'a CharacterOptions) -> Self {
        license_notices([&opened.primary.model]).iter().for_each(|notice| report("warning", notice));
        Self { opened, options, warnings: Vec::new(), sources: BTreeSet::new() }
    }

    pub fn write_single(mut self, output: &Path, flags: &ModelFlags) -> Result<()> {
        let opened = self.opened;
        let path = destination::file(output, self.options.extension(), opened)?;
        self.check_lods(&path)?;
        while_busy("Baking", || self.write(&opened.shape, [255; 3], &path))?;
        self.report(flags);
        Ok(())
    }

    pub fn check_lods(&self, path: &Path) -> Result<()> {
        (1..self.options.bake.levels).try_for_each(|lod| {
            check_output(&lod_path(path, lod), self.options.extension(), &self.opened.inputs)
        })
    }

    pub fn write(&mut self, shape: &CharacterShape, tint: [u8; 3], path: &Path) -> Result<()> {
        let files =
            BakedFiles::of(&self.opened.primary.model, (shape, tint), self.options, &self.opened.warnings)
                .map_err(|error| with_hint(error.into()))?;
        self.warnings = files.warnings;
        let leftover = lod_path(path, files.glbs.len());
        if leftover.exists() {
            let repair = "an earlier bake with more levels has left it, and it is no part of this one";
            self.warnings.push(Warning::repaired(leftover.display().to_string(), repair));
        }
        self.sources.extend(files.sources);
        files.glbs.iter().enumerate().try_for_each(|(lod, glb)| write_bytes(&lod_path(path, lod), glb))
    }

    /// Prints the warnings and the files that went in.
    pub fn report(&self, flags: &ModelFlags) {
        for warning in &self.warnings {
            match warning {
                Warning::Flattened { .. } if self.options.vrm.is_none() => {
                    report("note", format_args!("{warning}. {HOW_TO_KEEP}"))
                }
                Warning::Flattened { .. } => report("note", warning),
                _ => warn([warning]),
            }
        }
        list_sources(self.opened.primary.path.iter().chain(&self.sources), flags);
    }
}
