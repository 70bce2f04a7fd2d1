//! `shapewright._native`, which the Python package in `assets/python` wraps with types and docstrings.

mod arguments;
mod errors;
mod frame;
mod model;
mod scene;
mod shape;
mod submesh;
mod tasks;

use crate::Labels;
use pyo3::prelude::*;
use std::ffi::OsString;

/// Runs the command, and returns its exit status.
#[pyfunction]
fn main(python: Python, arguments: Vec<OsString>) -> u8 {
    python.detach(|| super::cli::run(arguments))
}

#[pymodule]
#[pyo3(name = "_native")]
fn native(module: &Bound<PyModule>) -> PyResult<()> {
    tasks::note_process();
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add("PARTS", Labels::PARTS)?;
    module.add("KEYPOINTS", Labels::KEYPOINTS)?;
    module.add_class::<model::Model>()?;
    module.add_class::<scene::Scene>()?;
    module.add_class::<shape::Shape>()?;
    module.add_function(wrap_pyfunction!(main, module)?)?;
    module.add_function(wrap_pyfunction!(frame::png, module)?)?;
    module.add_function(wrap_pyfunction!(frame::overlay, module)?)?;
    module.add_function(wrap_pyfunction!(tasks::finish_tasks, module)?)
}
