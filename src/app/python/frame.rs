//! Pictures and labels as NumPy arrays, which take over their memory.

use super::arguments::Arguments;
use super::errors::exception;
use super::tasks::run_briefly;
use crate::character::KEYPOINTS;
use crate::{Labels, Picture};
use bytemuck::{Pod, cast_vec, pod_collect_to_vec};
use numpy::{Element, IntoPyArray, PyArrayDyn, PyArrayMethods, PyReadonlyArrayDyn, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyDict;

pub(super) fn array<'py, T: Element + Pod>(
    python: Python<'py>,
    values: Vec<impl Pod>,
    shape: &[usize],
) -> PyResult<Bound<'py, PyArrayDyn<T>>> {
    cast_vec::<_, T>(values).into_pyarray(python).reshape(shape)
}

/// Returns the arrays by their names.
pub(super) fn arrays(
    python: Python,
    (picture, labels): (Picture, Option<Labels>),
) -> PyResult<Bound<PyDict>> {
    let (all, height, width) = (PyDict::new(python), picture.height as usize, picture.width as usize);
    all.set_item("rgba", array::<u8>(python, picture.rgba, &[height, width, 4])?)?;
    let Some(labels) = labels else { return Ok(all) };
    let people = labels.ids.len();
    all.set_item("depth", array::<f32>(python, labels.depth, &[height, width])?)?;
    all.set_item("normal", array::<f32>(python, labels.normal, &[height, width, 3])?)?;
    all.set_item("person", array::<u32>(python, labels.person, &[height, width])?)?;
    all.set_item("part", array::<u8>(python, labels.part, &[height, width])?)?;
    all.set_item("flow", array::<f32>(python, labels.flow, &[height, width, 2])?)?;
    all.set_item("ids", array::<u32>(python, labels.ids, &[people])?)?;
    all.set_item("boxes", array::<i32>(python, labels.boxes, &[people, 4])?)?;
    all.set_item("keypoints", array::<f32>(python, labels.keypoints, &[people, KEYPOINTS, 3])?)?;
    all.set_item("keypoints_3d", array::<f32>(python, labels.keypoints_3d, &[people, KEYPOINTS, 3])?)?;
    all.set_item(
        "intrinsics",
        array::<f32>(python, labels.intrinsics.transpose().to_cols_array().into(), &[3, 3])?,
    )?;
    let camera_from_world = labels.camera_from_world.transpose().to_cols_array();
    all.set_item("camera_from_world", array::<f32>(python, camera_from_world.into(), &[4, 4])?)?;
    Ok(all)
}

/// Copies an array that Python may have changed. A side that is `None` may have any length.
fn read<T: Element + Pod>(
    arrays: &Arguments,
    name: &str,
    shape: &[Option<usize>],
) -> PyResult<(Vec<T>, Vec<usize>)> {
    let (python, value) = (arrays.0.py(), arrays.value(name)?);
    let wrong_type = |_| {
        exception(
            python,
            "ArgumentTypeError",
            format_args!("{name}: it must be an array of {}", T::get_dtype(python)),
        )
    };
    let found: PyReadonlyArrayDyn<T> = value.extract().map_err(wrong_type)?;
    let fits = |(found, wanted): (&usize, &Option<usize>)| wanted.is_none_or(|side| side == *found);
    if found.ndim() != shape.len() || !found.shape().iter().zip(shape).all(fits) || !found.is_aligned() {
        return Err(exception(
            python,
            "InputError",
            format_args!("{name}: its shape {:?} is not the picture's", found.shape()),
        ));
    }
    Ok((found.as_array().iter().copied().collect(), found.shape().to_vec()))
}

fn picture(arrays: &Arguments) -> PyResult<Picture> {
    let (rgba, shape) = read(arrays, "rgba", &[None, None, Some(4)])?;
    Ok(Picture { width: shape[1] as u32, height: shape[0] as u32, rgba, stats: Default::default() })
}

#[pyfunction]
pub(super) fn png(arrays: &Bound<PyDict>) -> PyResult<Vec<u8>> {
    let (picture, mut bytes) = (picture(&Arguments(arrays))?, Vec::new());
    run_briefly(arrays.py(), || Ok(picture.write_png(&mut bytes)?))?;
    Ok(bytes)
}

#[pyfunction]
pub(super) fn overlay<'py>(given: &Bound<'py, PyDict>) -> PyResult<Bound<'py, PyDict>> {
    let (python, given) = (given.py(), Arguments(given));
    let mut picture = picture(&given)?;
    let (size, (ids, _)) =
        ([picture.height, picture.width].map(|side| Some(side as usize)), read(&given, "ids", &[None])?);
    let labels = Labels {
        width: picture.width,
        height: picture.height,
        person: read(&given, "person", &size)?.0,
        part: read(&given, "part", &size)?.0,
        boxes: pod_collect_to_vec(&read::<i32>(&given, "boxes", &[Some(ids.len()), Some(4)])?.0),
        keypoints: pod_collect_to_vec(
            &read::<f32>(&given, "keypoints", &[Some(ids.len()), Some(KEYPOINTS), Some(3)])?.0,
        ),
        ids,
        ..Labels::default()
    };
    run_briefly(python, || Ok(picture.draw_labels(&labels)?))?;
    arrays(python, (picture, None))
}
