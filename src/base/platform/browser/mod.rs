//! The platform in a browser's worker: one thread, and only the files that the user has handed over.

#[cfg(feature = "editor")]
mod editor;
mod memory_files;

#[cfg(feature = "editor")]
pub(crate) use editor::{
    IS_APPLICATION, PageRequest, ask, check_writable, chosen, settings_path, spawn, take_page_requests,
    write_file, write_through,
};
#[cfg(feature = "editor")]
pub(crate) use memory_files::{absolute, store_file, take_in, work_beside, working_folder};
pub(crate) use memory_files::{canonical, contents_of, file_size, is_file, read};
use std::task::{Context, Poll, Waker};

pub(crate) const HAS_THREADS: bool = false;

/// Nothing can be installed in a browser.
pub(crate) fn data_folder() -> Option<std::path::PathBuf> {
    None
}

/// Nothing else happens until this thread returns to the browser, so what is not ready now never would be.
pub(crate) fn wait_for<T>(work: impl Future<Output = T>) -> Option<T> {
    match std::pin::pin!(work).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(outcome) => Some(outcome),
        Poll::Pending => None,
    }
}
