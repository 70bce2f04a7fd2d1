//! The arguments and the result of `get_submesh`.

use super::arguments::{Arguments, choice, extract};
use super::errors::exception;
use crate::app::submesh_arrays::{Array, Field};
use crate::{CustomData, CustomMapping, Mesh, SubmeshOptions, Winding};
use numpy::{IntoPyArray, PyArrayDescr, PyArrayDescrMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyBytes, PyDict, PyList};

pub(super) const MAPPINGS: [(&str, CustomMapping); 3] =
    [("LOOP", CustomMapping::Corner), ("VERTEX", CustomMapping::Vertex), ("POLYGON", CustomMapping::Polygon)];

/// Each entry of custom data has NumPy's type for its elements.
pub(super) type CustomTypes<'py> = Vec<Bound<'py, PyArrayDescr>>;

pub(super) fn options<'py>(
    arguments: &Arguments<'_, 'py>,
    mesh: &Mesh,
) -> PyResult<(SubmeshOptions, CustomTypes<'py>)> {
    let python = arguments.0.py();
    let word = |name: &str, allowed: &[&str]| choice(python, name, &arguments.get::<String>(name)?, allowed);
    let mut wanted = [false; 4];
    for name in arguments.words("request")? {
        wanted[choice(python, "request", &name, &["NORMAL", "TANGENT", "COLOR", "VGROUPS"])?] = true;
    }
    let [normals, tangents, colors, vertex_groups] = wanted;
    let mut uv_sets = arguments.words("uv")?;
    let mut seen = std::collections::BTreeSet::new();
    uv_sets.retain(|name| seen.insert(name.clone()));
    if tangents && uv_sets.is_empty() {
        return Err(exception(
            python,
            "InputError",
            "request: a TANGENT is that of a UV set, so name one in uv",
        ));
    }
    let entries =
        arguments.entries("custom_in")?.into_iter().map(|(key, entry)| custom_data(key, &entry, mesh));
    let (custom, types) = entries.collect::<PyResult<_>>()?;
    let options = SubmeshOptions {
        triangulate: word("format", &["TRIANGLES", "POLYGONS"])? == 0,
        weld: arguments.get("weld")?,
        winding: [Winding::CounterClockwise, Winding::Clockwise][word("winding", &["CCW", "CW"])?],
        uv_sets,
        normals,
        tangents,
        colors,
        vertex_groups,
        custom,
    };
    Ok((options, types))
}

fn custom_data<'py>(
    key: String,
    entry: &Bound<'py, PyAny>,
    mesh: &Mesh,
) -> PyResult<(CustomData, Bound<'py, PyArrayDescr>)> {
    let (python, place) = (entry.py(), format!("custom_in[{key:?}]"));
    let fail = |class: &str, problem: &str| exception(python, class, format_args!("{place}: {problem}"));
    let (data, mapping) = entry
        .get_item("DATA")
        .and_then(|data| Ok((data, entry.get_item("MAPPING")?)))
        .map_err(|_| fail("InputError", "it must have the keys \"DATA\" and \"MAPPING\""))?;
    let name: String = extract(format_args!("{place}[\"MAPPING\"]"), &mapping)?;
    let mapping =
        MAPPINGS[choice(python, format_args!("{place}[\"MAPPING\"]"), &name, &MAPPINGS.map(|own| own.0))?].1;
    let reader =
        if data.is_instance_of::<PyBytes>() { ("frombuffer", Some("u1")) } else { ("asarray", None) };
    let data = python.import("numpy")?.call_method1(reader.0, (data, reader.1));
    let data = data
        .map_err(|error| fail("InputError", &error.value(python).to_string()))?
        .cast_into::<PyUntypedArray>()?;
    let (kind, (count, of)) = (data.dtype(), mesh.count_of(mapping));
    if kind.has_object() || kind.itemsize() == 0 || matches!(kind.kind(), b'U' | b'T') {
        return Err(fail("ArgumentTypeError", &format!("its DATA must be numbers or bytes, and not {kind}")));
    }
    let fits = if data.ndim() > 1 { data.shape()[0] == count } else { data.len().is_multiple_of(count) };
    if !fits || data.is_empty() && count > 0 {
        return Err(fail(
            "InputError",
            &format!("its DATA has the shape {:?}, but the mesh has {count} {of}", data.shape()),
        ));
    }
    // Adding zero turns -0 into 0, which bytes alone would tell apart.
    let data = if kind.kind() == b'f' { data.add(0)?.cast_into()? } else { data };
    let bytes = data.call_method0("tobytes")?.cast_into::<PyBytes>()?.as_bytes().to_vec();
    Ok((CustomData { key, bytes, mapping }, data.dtype()))
}

pub(super) fn to_dict<'py>(
    python: Python<'py>,
    fields: Vec<(&str, Field)>,
    types: &CustomTypes<'py>,
) -> PyResult<Bound<'py, PyDict>> {
    let moved = |array: Array| match array {
        Array::F32(numbers) => numbers.into_pyarray(python).into_any(),
        Array::F64(numbers) => numbers.into_pyarray(python).into_any(),
        Array::U32(numbers) => numbers.into_pyarray(python).into_any(),
        Array::I64(numbers) => numbers.into_pyarray(python).into_any(),
        Array::Bytes(bytes) => bytes.into_pyarray(python).into_any(),
    };
    let all = PyDict::new(python);
    for (key, field) in fields {
        match field {
            Field::Text(text) => all.set_item(key, text)?,
            Field::Flat(array) => all.set_item(key, moved(array))?,
            Field::Named(sets) => {
                let sets = sets.into_iter().map(|(name, array)| [(name, moved(array))].into_py_dict(python));
                all.set_item(key, PyList::new(python, sets.collect::<PyResult<Vec<_>>>()?)?)?;
            }
            Field::Custom(sets) => {
                let custom = PyDict::new(python);
                for ((name, bytes), kind) in sets.into_iter().zip(types) {
                    let entry =
                        [("DATA", moved(bytes).call_method1("view", (kind,))?)].into_py_dict(python)?;
                    entry.set_item("MAPPING", "VERTEX")?;
                    custom.set_item(name, entry)?;
                }
                all.set_item(key, custom)?;
            }
        }
    }
    Ok(all)
}
