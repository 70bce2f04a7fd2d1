//! Files in memory, as one folder.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io;
use std::path::{Component, Path, PathBuf};

thread_local! {
    static FILES: RefCell<BTreeMap<PathBuf, Vec<u8>>> = RefCell::default();
}

fn tidy(path: &Path) -> PathBuf {
    let mut tidied = PathBuf::from("/");
    for part in path.components() {
        match part {
            Component::Normal(name) => tidied.push(name),
            Component::ParentDir => drop(tidied.pop()),
            _ => {}
        }
    }
    tidied
}

/// Files that are chosen one by one come without their folders, so a loose file answers to any path that ends in it.
fn with_file<T>(path: &Path, look: impl FnOnce(&PathBuf, &Vec<u8>) -> T) -> io::Result<T> {
    FILES.with_borrow(|files| {
        let loose = || files.get_key_value(&tidy(path.file_name()?.as_ref()));
        match files.get_key_value(&tidy(path)).or_else(loose) {
            Some((path, bytes)) => Ok(look(path, bytes)),
            None => Err(io::Error::new(
                io::ErrorKind::NotFound,
                "there is no such file; open or drop it with the others",
            )),
        }
    })
}

pub(crate) fn shelve(path: &Path, bytes: Vec<u8>) {
    FILES.with_borrow_mut(|files| files.insert(tidy(path), bytes));
}

pub(crate) fn file_size(path: &Path) -> io::Result<Option<u64>> {
    with_file(path, |_, bytes| Some(bytes.len() as u64))
}

pub(crate) fn is_file(path: &Path) -> bool {
    with_file(path, |_, _| ()).is_ok()
}

pub(crate) fn read(path: &Path) -> io::Result<Vec<u8>> {
    with_file(path, |_, bytes| bytes.clone())
}

pub(crate) fn contents_of(folder: &Path) -> Vec<PathBuf> {
    let folder = tidy(folder);
    FILES.with_borrow(|files| files.keys().filter(|path| path.parent() == Some(&folder)).cloned().collect())
}

pub(crate) fn canonical(path: &Path) -> io::Result<PathBuf> {
    let folder = tidy(path);
    let is_folder = folder.parent().is_none()
        || FILES.with_borrow(|files| files.keys().any(|file| file.starts_with(&folder)));
    if is_folder { Ok(folder) } else { with_file(path, |path, _| path.clone()) }
}

pub(crate) fn absolute(path: &Path) -> io::Result<PathBuf> {
    Ok(tidy(path))
}
