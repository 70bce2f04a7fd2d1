//! Atomic writes: a file appears whole or not at all.

use crate::base::platform::{Output, folder_of};
use anyhow::{Context, Result, bail, ensure};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

/// The most symbolic links that are followed, as on Linux.
const MAX_LINKS: usize = 40;
/// What shells report for a program that Ctrl-C ended.
const INTERRUPTED: i32 = 130;

/// The temporary files that are being written.
static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

static OWNS_SIGNALS: AtomicBool = AtomicBool::new(false);

/// Renaming over a file needs no permission to write to it, so that is checked here.
pub(crate) fn check_writable(path: &Path) -> Result<()> {
    if let Ok(found) = path.metadata()
        && found.is_file()
    {
        ensure!(!found.permissions().readonly(), "it is read-only");
        std::fs::OpenOptions::new().write(true).open(path)?;
    }
    Ok(())
}

pub(crate) fn write_file(path: &Path, write: impl FnOnce(&mut dyn Output) -> Result<()>) -> Result<()> {
    write_through(path, |file, _| buffered(file, write))
}

/// The file appears whole or not at all. One that it replaces hands on its permissions, and links stay links.
///
/// `fill` gets the file to write, and the name that it has until then.
pub(crate) fn write_through(
    path: &Path,
    fill: impl FnOnce(&std::fs::File, &Path) -> Result<()>,
) -> Result<()> {
    let attempt = || {
        let replaced = path.metadata().ok();
        if replaced.as_ref().is_some_and(|found| !found.is_file()) {
            return fill(&std::fs::File::create(path)?, path);
        }
        check_writable(path)?;
        let path = follow_links(path)?;
        let folder = folder_of(&path);
        ensure!(folder.is_dir(), "there is no folder {}", folder.display());
        let partial = create_temporary(folder)?;
        let name = partial.path().to_owned();
        let finish = || {
            if let Some(replaced) = &replaced {
                partial.as_file().set_permissions(replaced.permissions())?;
            }
            fill(partial.as_file(), &name)?;
            // Some file systems report a full disk only now, and the old file must outlast that.
            if replaced.is_some() {
                partial.as_file().sync_all()?;
            }
            partial.persist(path).map_err(|failure| failure.error)?;
            Ok(())
        };
        let outcome = finish();
        unfinished().retain(|other| *other != name);
        outcome
    };
    attempt().with_context(|| format!("cannot write {}", path.display()))
}

/// Where a link leads, even if nothing is there yet.
fn follow_links(path: &Path) -> Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        let Ok(target) = path.read_link() else { return Ok(path) };
        path = folder_of(&path).join(target);
    }
    bail!("its links go round in a circle")
}

fn unfinished() -> MutexGuard<'static, Vec<PathBuf>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Lets the first write take over the process's signals, which a module in another program's process must not do.
pub(crate) fn clean_up_on_interruption() {
    OWNS_SIGNALS.store(true, Ordering::Relaxed);
}

fn handle_interruptions() {
    let clean_up = || {
        let held = unfinished();
        held.iter().for_each(|path| drop(std::fs::remove_file(path)));
        // An ordinary exit would run the graphics driver's destructors while its threads are still drawing.
        #[cfg(unix)]
        signal_hook::low_level::exit(INTERRUPTED);
        #[cfg(not(unix))]
        std::process::exit(INTERRUPTED);
    };
    // It fails where a signal is ignored, as under nohup. That one should stay so, but `kill` still comes.
    if ctrlc::try_set_handler(clean_up).is_err() {
        #[cfg(unix)]
        if let Ok(mut signals) = signal_hook::iterator::Signals::new([signal_hook::consts::SIGTERM]) {
            std::thread::spawn(move || signals.forever().for_each(|_| clean_up()));
        }
    }
}

/// A temporary file, which an interruption removes.
fn create_temporary(folder: &Path) -> Result<tempfile::NamedTempFile> {
    static HANDLER: Once = Once::new();
    if OWNS_SIGNALS.load(Ordering::Relaxed) {
        HANDLER.call_once(handle_interruptions);
    }
    let mut listed = unfinished();
    // An ordinary file, unlike a temporary one, gets the permissions that the user expects.
    let partial = tempfile::Builder::new()
        .prefix(".shapewright")
        .make_in(folder, |path| std::fs::File::create_new(path))?;
    listed.push(partial.path().to_owned());
    Ok(partial)
}

fn buffered(file: impl Output, write: impl FnOnce(&mut dyn Output) -> Result<()>) -> Result<()> {
    let mut out = BufWriter::new(file);
    write(&mut out)?;
    Ok(out.flush()?)
}
