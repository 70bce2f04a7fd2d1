//! Where results and messages go.

use crate::Warning;
use crate::names::printable;
use anyhow::{Context, Result, ensure};
use std::io::{BufWriter, Write};
use std::path::Path;

pub(super) fn report(kind: &str, message: impl std::fmt::Display) {
    let lines: Vec<String> = message.to_string().lines().map(printable).collect();
    // With standard error gone, there is nowhere left to complain.
    let _ = writeln!(std::io::stderr(), "{kind}: {}", lines.join("\n"));
}

pub(super) fn warn<'a>(warnings: impl IntoIterator<Item = &'a Warning>) {
    warnings.into_iter().for_each(|warning| report("warning", warning));
}

pub(super) fn print(text: impl std::fmt::Display) -> Result<()> {
    writeln!(std::io::stdout(), "{text}").context("cannot write to standard output")
}

/// Refuses an output that would replace one of the inputs.
pub(super) fn check_apart<'a>(output: &Path, inputs: impl IntoIterator<Item = &'a Path>) -> Result<()> {
    let Ok(output) = output.canonicalize() else { return Ok(()) };
    let is_input = inputs.into_iter().any(|input| input.canonicalize().is_ok_and(|input| input == output));
    ensure!(!is_input, "{} is an input, and will not be written over", output.display());
    Ok(())
}

/// The file appears whole or not at all.
pub(super) fn write_file(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let attempt = || {
        // Renaming over a link or a device would replace it instead of writing through it.
        let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        if path.metadata().is_ok_and(|found| !found.is_file()) {
            return buffered(std::fs::File::create(path)?, write);
        }
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        ensure!(folder.is_dir(), "there is no folder {}", folder.display());
        // An ordinary file, unlike a temporary one, gets the permissions that the user expects.
        let mut partial = tempfile::Builder::new()
            .prefix(".shapewright")
            .make_in(folder, |path| std::fs::File::create_new(path))?;
        buffered(&mut partial, write)?;
        partial.persist(path).map_err(|failure| failure.error)?;
        Ok(())
    };
    attempt().with_context(|| format!("cannot write {}", path.display()))
}

fn buffered(file: impl Write, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let mut out = BufWriter::new(file);
    write(&mut out)?;
    Ok(out.flush()?)
}
