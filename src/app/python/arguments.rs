//! Reading keyword arguments, with errors that name the one at fault.

use super::errors::exception;
use crate::base::limits;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use std::fmt::Display;

pub(super) struct Arguments<'a, 'py>(pub &'a Bound<'py, PyDict>);

/// `name` says where the value came from.
pub(super) fn extract<'py, T: FromPyObjectOwned<'py>>(
    name: impl Display,
    value: &Bound<'py, PyAny>,
) -> PyResult<T> {
    value.extract().map_err(|error: T::Error| {
        let (python, error): (_, PyErr) = (value.py(), error.into());
        let class =
            if error.is_instance_of::<PyTypeError>(python) { "ArgumentTypeError" } else { "InputError" };
        exception(python, class, format_args!("{name}: {}", error.value(python)))
    })
}

/// Returns the place of a word among those that are allowed, in any case.
pub(super) fn choice(python: Python, name: impl Display, word: &str, allowed: &[&str]) -> PyResult<usize> {
    let unknown = || {
        exception(
            python,
            "UnknownNameError",
            format_args!("{name}: {word:?} is not one of {}", allowed.join(", ")),
        )
    };
    allowed.iter().position(|own| own.eq_ignore_ascii_case(word)).ok_or_else(unknown)
}

impl<'py> Arguments<'_, 'py> {
    pub fn value(&self, name: &str) -> PyResult<Bound<'py, PyAny>> {
        self.0.as_any().get_item(name)
    }

    pub fn get<T: FromPyObjectOwned<'py>>(&self, name: &str) -> PyResult<T> {
        extract(name, &self.value(name)?)
    }

    /// Reads a value that must pass a test. `rule` says what that is.
    pub fn such_that<T: FromPyObjectOwned<'py>>(
        &self,
        name: &str,
        rule: &str,
        holds: impl Fn(&T) -> bool,
    ) -> PyResult<T> {
        Some(self.get(name)?)
            .filter(holds)
            .ok_or_else(|| exception(self.0.py(), "InputError", format_args!("{name}: {rule}")))
    }

    pub fn number(&self, name: &str) -> PyResult<f32> {
        self.such_that(name, "it must be a finite number", |number: &f32| number.is_finite())
    }

    pub fn size(&self) -> PyResult<[u32; 2]> {
        let most = limits::PIXELS_PER_SIDE.max as u32;
        let rule = format!("give a width and a height from 1 to {most}");
        self.such_that("size", &rule, |size: &[u32; 2]| size.iter().all(|side| (1..=most).contains(side)))
    }

    /// Reads a name, or an index as its digits.
    pub fn name_or_index(&self, name: &str) -> PyResult<Option<String>> {
        self.get::<i64>(name).map(|index| Some(index.to_string())).or_else(|_| self.get(name))
    }

    /// Reads a list of words, or one alone.
    pub fn words(&self, name: &str) -> PyResult<Vec<String>> {
        self.get(name).map(|word| vec![word]).or_else(|_| self.get(name))
    }

    /// Reads a mapping from names, in its own order. `None` is an empty one.
    pub fn entries(&self, name: &str) -> PyResult<Vec<(String, Bound<'py, PyAny>)>> {
        let Some(mapping) = self.get::<Option<Bound<'py, pyo3::types::PyMapping>>>(name)? else {
            return Ok(Vec::new());
        };
        extract(name, mapping.items()?.as_any())
    }
}
