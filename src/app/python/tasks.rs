//! Running work without the GIL: so that Ctrl+C is heard, a forked child has threads, and the device outlives its users.

use super::errors::{exception, from_error};
use crate::base::platform::keep_freed_memory;
use crate::{Error, Gpu};
use anyhow::{Result, ensure};
use pyo3::prelude::*;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Mutex, OnceLock, PoisonError, RwLock};
use std::time::Duration;

const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);
/// This is as much as a program's main thread has.
const STACK_BYTES: usize = 8 << 20;

/// This is the process that imported the module.
static IMPORTER: OnceLock<u32> = OnceLock::new();
/// The device is kept with the process that opened it.
static DEVICE: Mutex<Option<(u32, Gpu)>> = Mutex::new(None);
/// Work that draws or writes holds this, and the interpreter waits for it before it exits.
static UNFINISHED: RwLock<()> = RwLock::new(());

/// This tells a task whether its caller has been interrupted.
#[derive(Clone, Default)]
pub(super) struct Task(Arc<AtomicBool>);

impl Task {
    pub fn status(&self) -> ControlFlow<()> {
        if self.0.load(Ordering::Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    /// Runs work that must not be cut off by the end of the process, unless the caller has gone already.
    pub fn to_completion<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let _held = UNFINISHED.read();
        ensure!(self.status().is_continue(), Error::Cancelled);
        work()
    }
}

pub(super) fn note_process() {
    IMPORTER.get_or_init(std::process::id);
}

/// Waits for the drawing and writing that an interruption left running.
#[pyfunction]
pub(super) fn finish_tasks(python: Python) {
    // A fork may have copied the lock while a thread that is gone held it.
    if !is_forked() {
        python.detach(|| drop(UNFINISHED.write()));
    }
}

fn is_forked() -> bool {
    IMPORTER.get().is_some_and(|&importer| importer != std::process::id())
}

/// Whether the device was opened before a fork, so that this process must not touch it.
pub(super) fn is_device_inherited() -> bool {
    DEVICE
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .as_ref()
        .is_some_and(|(owner, _)| *owner != std::process::id())
}

/// Returns the process's one device, which is opened on first use.
pub(super) fn gpu() -> crate::Result<Gpu> {
    if is_device_inherited() {
        let problem = "it was opened before this process was forked; start workers with \"spawn\", or draw only in them";
        return Err(Error::Device(problem.to_owned()));
    }
    match &mut *DEVICE.lock().unwrap_or_else(PoisonError::into_inner) {
        Some((_, gpu)) => Ok(gpu.clone()),
        none => {
            keep_freed_memory();
            Ok(none.insert((std::process::id(), Gpu::new()?)).1.clone())
        }
    }
}

/// A fork leaves the global pool without its threads, so there each task has a pool of its own.
fn with_threads<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    if is_forked() {
        rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build()?.install(work)
    } else {
        work()
    }
}

fn stopped_unexpectedly(python: Python) -> PyErr {
    exception(python, "Error", "the work stopped unexpectedly, which is a fault in Shapewright")
}

/// Runs short work on this thread.
pub(super) fn run_briefly<T: Send>(python: Python, work: impl FnOnce() -> Result<T> + Send) -> PyResult<T> {
    let outcome = python.detach(|| catch_unwind(AssertUnwindSafe(|| with_threads(work))));
    outcome.map_err(|_| stopped_unexpectedly(python))?.map_err(|error| from_error(python, error))
}

/// Runs work on another thread. A signal's exception is raised at once, and the work stops at its next chance.
pub(super) fn run<T: Send + 'static>(
    python: Python,
    work: impl FnOnce(&Task) -> Result<T> + Send + 'static,
) -> PyResult<T> {
    let (task, (sender, mut receiver)) = (Task::default(), channel());
    let own = task.clone();
    std::thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(move || drop(sender.send(with_threads(|| work(&own)))))?;
    loop {
        let waiting = &mut receiver;
        match python.detach(move || waiting.recv_timeout(SIGNAL_INTERVAL)) {
            Ok(outcome) => return outcome.map_err(|error| from_error(python, error)),
            Err(RecvTimeoutError::Disconnected) => return Err(stopped_unexpectedly(python)),
            Err(RecvTimeoutError::Timeout) => {
                python.check_signals().inspect_err(|_| task.0.store(true, Ordering::Relaxed))?
            }
        }
    }
}
