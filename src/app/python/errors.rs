//! Our errors and warnings as Python's, whose classes are in `errors.py`.

use crate::Error;
use crate::base::names::printable;
use pyo3::prelude::*;
use std::fmt::Display;

const MODULE: &str = "shapewright.errors";

/// Returns an exception of the class with this name.
pub(super) fn exception(python: Python, class: &str, message: impl Display) -> PyErr {
    let made = python
        .import(MODULE)
        .and_then(|module| module.call_method1(class, (printable(&message.to_string()),)));
    made.map_or_else(|failure| failure, PyErr::from_value)
}

pub(super) fn from_error(python: Python, error: impl Into<anyhow::Error>) -> PyErr {
    let error = error.into();
    let class = |cause: &(dyn std::error::Error + 'static)| {
        cause.downcast_ref().map(class_of).or_else(|| cause.downcast_ref().map(class_of_io))
    };
    exception(python, error.chain().find_map(class).unwrap_or("InputError"), format_args!("{error:#}"))
}

fn class_of(error: &Error) -> &'static str {
    match error {
        Error::File { error, .. } => class_of(error),
        Error::Io(error) => class_of_io(error),
        Error::HumanNotInstalled => "MissingFileError",
        Error::UnknownName { .. } => "UnknownNameError",
        Error::Limit { .. } | Error::SceneTooLarge { .. } | Error::DeviceLimit { .. } => "LimitError",
        Error::DeviceMemory { .. } | Error::NoAdapter | Error::Device(_) => "DeviceError",
        Error::Cancelled => "Error",
        Error::Invalid(_)
        | Error::MissingExtension(_)
        | Error::UnknownCharacter
        | Error::OutsideImages(_) => "InputError",
    }
}

fn class_of_io(error: &std::io::Error) -> &'static str {
    if error.kind() == std::io::ErrorKind::NotFound { "MissingFileError" } else { "FileError" }
}

pub(super) fn warn(python: Python, warnings: impl IntoIterator<Item = impl Display>) -> PyResult<()> {
    warnings.into_iter().try_for_each(|warning| {
        python.import(MODULE)?.call_method1("_warn", (warning.to_string(),)).map(drop)
    })
}

/// A mapping from Python is read as one line of JSON, which its author never saw.
pub(super) fn without_line(error: Error) -> Error {
    match error {
        Error::Invalid(message) => Error::Invalid(message.replace("line 1: ", "").replace(", on line 1", "")),
        other => other,
    }
}
