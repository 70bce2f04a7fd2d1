//! Compressing and writing pictures and their labels on other threads, while the next is drawn.

use super::files::PictureFiles;
use super::fingerprint::Fingerprint;
use crate::app::files::write_file;
use crate::{Labels, Picture};
use anyhow::{Context, Result};
use std::sync::mpsc::sync_channel;
use std::sync::{Mutex, OnceLock};

/// Each holds one picture in memory.
const MAX_WRITERS: usize = 6;

/// Runs `draw`, which hands each picture to the function that it gets, and waits until all of those are written.
pub(crate) fn write_in_background<T>(
    files: &PictureFiles,
    fingerprint: Option<&Fingerprint>,
    draw: impl FnOnce(&dyn Fn(u32, Picture, Option<Labels>) -> Result<()>) -> Result<T>,
) -> Result<T> {
    let write = |(index, picture, labels): (u32, Picture, Option<Labels>)| {
        // A picture that is there says that its labels are too, so the old one goes first and the new one comes last.
        if let Some(labels) = labels {
            let _ = fingerprint.map(|_| std::fs::remove_file(files.png(index)));
            write_file(&files.npz(index), |out| Ok(labels.write_npz(out)?))?;
        }
        write_file(&files.png(index), |out| {
            Ok(picture.write_png_with(out, fingerprint.map(Fingerprint::as_png_text))?)
        })
    };
    let (sender, receiver) = sync_channel(0);
    let (receiver, failure) = (Mutex::new(receiver), OnceLock::new());
    let drawn = std::thread::scope(|scope| {
        for _ in 0..rayon::current_num_threads().min(MAX_WRITERS) {
            scope.spawn(|| {
                while let Some(job) = receiver.lock().ok().and_then(|own| own.recv().ok()) {
                    let _ = write(job).map_err(|error| failure.set(error));
                }
            });
        }
        let sender = sender;
        draw(&|index, picture, labels| {
            failure
                .get()
                .is_none()
                .then(|| sender.send((index, picture, labels)).ok())
                .flatten()
                .context("a picture was not written")
        })
    });
    failure.into_inner().map_or(drawn, Err)
}
