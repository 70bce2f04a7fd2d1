//! What the editor asks of the page around it: a file to read, or a download.

use super::memory_files::{store_file, working_folder};
use crate::base::platform::Output;
use crate::base::platform::dialog::{Dialog, DialogAnswer};
use anyhow::{Result, bail};
use futures_channel::oneshot;
use std::cell::RefCell;
use std::path::{Path, PathBuf};

pub(crate) const IS_APPLICATION: bool = false;

#[derive(serde::Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum PageRequest {
    /// The page answers it through `chosen`.
    Choose,
    /// The page offers an in-memory file as a download.
    Download { path: PathBuf },
}

thread_local! {
    static REQUESTS: RefCell<Vec<PageRequest>> = RefCell::default();
    static CHOOSER: RefCell<Option<oneshot::Sender<DialogAnswer>>> = RefCell::default();
}

pub(crate) fn take_page_requests() -> Vec<PageRequest> {
    REQUESTS.take()
}

/// It runs once the present call has returned, and so after the page has been told that the worker is busy.
pub(crate) fn spawn(work: impl Future<Output = ()> + Send + 'static) {
    wasm_bindgen_futures::spawn_local(work);
}

pub(crate) fn settings_path() -> Option<PathBuf> {
    None
}

/// Where a download goes is for the browser to ask.
pub(crate) fn ask(wanted: Dialog) -> impl Future<Output = DialogAnswer> + Send {
    let (sender, receiver) = oneshot::channel();
    CHOOSER.set(Some(sender));
    match wanted.name {
        Some(name) if wanted.folder == Path::new("/") => chosen(vec![working_folder().join(name)]),
        Some(name) => chosen(vec![wanted.folder.join(name)]),
        None => REQUESTS.with_borrow_mut(|requests| requests.push(PageRequest::Choose)),
    }
    async { receiver.await.unwrap_or(DialogAnswer::Cancelled) }
}

pub(crate) fn chosen(mut paths: Vec<PathBuf>) {
    let choice = if paths.len() > 1 {
        DialogAnswer::Files(paths)
    } else {
        paths.pop().map_or(DialogAnswer::Cancelled, DialogAnswer::File)
    };
    if let Some(chooser) = CHOOSER.take() {
        // Nobody is left to tell if the editor has gone.
        let _ = chooser.send(choice);
    }
}

pub(crate) fn check_writable(_: &Path) -> Result<()> {
    Ok(())
}

pub(crate) fn write_file(path: &Path, write: impl FnOnce(&mut dyn Output) -> Result<()>) -> Result<()> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    write(&mut bytes)?;
    store_file(path, bytes.into_inner());
    REQUESTS.with_borrow_mut(|requests| requests.push(PageRequest::Download { path: path.to_owned() }));
    Ok(())
}

pub(crate) fn write_through(path: &Path, _: impl FnOnce(&std::fs::File, &Path) -> Result<()>) -> Result<()> {
    bail!("cannot write {}: a page has no files that another program could fill", path.display())
}
