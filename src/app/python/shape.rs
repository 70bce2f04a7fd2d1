//! A character's shape.

use super::arguments::{Arguments, extract};
use super::errors::{from_error, without_line};
use super::tasks::run_briefly;
use crate::CharacterShape;
use crate::app::documents::shape_text;
use crate::app::files::{check_output, write_bytes};
use crate::character::TargetModel;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use std::path::{Path, PathBuf};

#[pyclass(frozen, from_py_object, module = "shapewright._native")]
#[derive(Clone, Default, PartialEq)]
pub(super) struct Shape {
    /// Its paths are absolute.
    pub inner: CharacterShape,
    /// A name that a model lacks is a mistake in a program, but a shape file may be meant for several models.
    #[pyo3(get)]
    pub is_from_file: bool,
}

impl Shape {
    /// `file` is where the shape's paths start from.
    fn anchored(mut inner: CharacterShape, file: &Path, is_from_file: bool) -> crate::Result<Self> {
        inner.target = TargetModel::of(&inner, file)?.map(|target| target.to_string().into());
        inner.animations.iter_mut().for_each(|clips| clips.file = clips.path());
        inner.wear.iter_mut().for_each(|wear| wear.file = wear.path());
        Ok(Self { inner, is_from_file })
    }
}

#[pymethods]
impl Shape {
    /// `text` has the keys of a shape file, and the arguments' sliders, colours and proportions go over those.
    #[new]
    fn new(text: &str, arguments: &Bound<PyDict>) -> PyResult<Self> {
        let (python, arguments) = (arguments.py(), Arguments(arguments));
        let mut shape =
            CharacterShape::from_json(text).map_err(|error| from_error(python, without_line(error)))?;
        for (name, value) in arguments.entries("sliders")? {
            shape.set_slider(&name, extract(format_args!("sliders[{name:?}]"), &value)?);
        }
        for (name, value) in arguments.entries("colors")? {
            shape.set_color(&name, &extract::<String>(format_args!("colors[{name:?}]"), &value)?);
        }
        for (name, value) in arguments.entries("proportions")? {
            let place = format!("proportions[{name:?}]");
            let [scale, length] =
                value.extract().map(|scale| [scale, 0.0]).or_else(|_| extract(place, &value))?;
            shape.set_proportion(&name, scale, length);
        }
        let folder: PathBuf = arguments.get("folder")?;
        shape.set_folder(&folder);
        let is_from_file = arguments.get("is_from_file")?;
        let made = shape.check().and_then(|()| Self::anchored(shape, &folder.join("shape"), is_from_file));
        made.map_err(|error| from_error(python, error))
    }

    #[staticmethod]
    fn open(python: Python, path: PathBuf) -> PyResult<Self> {
        run_briefly(python, || Ok(Self::anchored(CharacterShape::open(&path)?, &path, true)?))
    }

    fn to_json(&self, python: Python) -> PyResult<String> {
        serde_json::to_string(&self.inner).map_err(|error| from_error(python, error))
    }

    fn save(&self, python: Python, path: PathBuf, model: Option<PathBuf>) -> PyResult<()> {
        run_briefly(python, || {
            let model = model.or(self.inner.target.clone());
            check_output(&path, "json", model.as_slice())?;
            write_bytes(&path, shape_text(&self.inner, model.as_deref(), &path, None)?)
        })
    }
}
