//! A submesh as named flat arrays, and those as JSON or as NumPy's `.npz`.

use crate::formats::npz::NpzWriter;
use crate::{Model, Submesh, SubmeshOptions};
use anyhow::Result;
use percent_encoding::{AsciiSet, percent_encode};
use serde::{Serialize, Serializer};
use std::collections::BTreeMap;
use std::io::{Cursor, Write};

#[derive(Serialize)]
#[serde(untagged)]
pub(crate) enum Array {
    F32(Vec<f32>),
    F64(Vec<f64>),
    U32(Vec<u32>),
    I64(Vec<i64>),
    #[cfg_attr(not(feature = "python"), expect(dead_code))]
    Bytes(Vec<u8>),
}

pub(crate) enum Field {
    Text(String),
    Flat(Array),
    Named(Vec<(String, Array)>),
    Custom(Vec<(String, Array)>),
}

#[derive(Serialize)]
#[serde(rename_all = "UPPERCASE")]
struct CustomEntry<'a> {
    data: &'a Array,
    mapping: &'static str,
}

impl Serialize for Field {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Text(text) => text.serialize(out),
            Self::Flat(array) => array.serialize(out),
            Self::Named(sets) => {
                out.collect_seq(sets.iter().map(|(name, array)| BTreeMap::from([(name, array)])))
            }
            Self::Custom(sets) => {
                out.collect_map(sets.iter().map(|(key, data)| (key, CustomEntry { data, mapping: "VERTEX" })))
            }
        }
    }
}

/// `typed` gets the index and the bytes of each entry of custom data.
pub(crate) fn fields(
    model: &Model,
    submesh: Submesh,
    options: &SubmeshOptions,
    typed: impl Fn(usize, Vec<u8>) -> Array,
) -> Vec<(&'static str, Field)> {
    fn floats<T: bytemuck::Pod>(values: Vec<T>) -> Array {
        // Only a vector of four is aligned otherwise than its numbers, and so has to be copied.
        Array::F32(
            bytemuck::try_cast_vec(values)
                .unwrap_or_else(|(_, values)| bytemuck::pod_collect_to_vec(&values)),
        )
    }
    fn named<T: bytemuck::Pod>(is_wanted: bool, sets: Vec<(String, Vec<T>)>) -> Option<Field> {
        is_wanted
            .then(|| Field::Named(sets.into_iter().map(|(name, values)| (name, floats(values))).collect()))
    }
    let custom = Vec::from_iter(
        submesh.custom.into_iter().enumerate().map(|(index, (key, bytes))| (key, typed(index, bytes))),
    );
    let licenses = Vec::from_iter(model.licenses().iter().map(ToString::to_string));
    let fields = [
        ("FORMAT", Some(Field::Text(if options.triangulate { "TRIANGLES" } else { "POLYGONS" }.to_owned()))),
        ("POSITION", Some(Field::Flat(floats(submesh.positions)))),
        ("NORMAL", submesh.normals.map(|normals| Field::Flat(floats(normals)))),
        ("INDICES", Some(Field::Flat(Array::U32(submesh.indices)))),
        ("POLYLEN", submesh.polygon_lengths.map(|lengths| Field::Flat(Array::U32(lengths)))),
        ("TEXCO", named(!options.uv_sets.is_empty(), submesh.uv_sets)),
        ("TANGENT", named(options.tangents, submesh.tangents)),
        ("VGROUPS", named(options.vertex_groups, submesh.vertex_groups)),
        ("COLOR", named(options.colors, submesh.color_sets)),
        ("CUSTOM", (!custom.is_empty()).then_some(Field::Custom(custom))),
        ("LICENSE", (!licenses.is_empty()).then(|| Field::Text(licenses.join("\n")))),
    ];
    fields.into_iter().filter_map(|(key, field)| Some((key, field?))).collect()
}

pub(crate) fn write_json(out: &mut dyn Write, fields: &[(&str, Field)]) -> Result<()> {
    serde_json::Serializer::new(&mut *out).collect_map(fields.iter().map(|(key, field)| (key, field)))?;
    Ok(writeln!(out)?)
}

pub(crate) fn write_npz(out: &mut dyn Write, fields: &[(&str, Field)]) -> Result<()> {
    // The output may be a pipe, which cannot seek.
    let mut file = NpzWriter::new(Cursor::new(Vec::new()));
    for (key, field) in fields {
        let arrays = match field {
            Field::Text(text) => {
                file.add_text(key, text)?;
                continue;
            }
            Field::Flat(array) => vec![((*key).to_owned(), array)],
            Field::Named(sets) | Field::Custom(sets) => {
                sets.iter().map(|(name, array)| (format!("{key}/{}", one_component(name)), array)).collect()
            }
        };
        for (name, array) in arrays {
            match array {
                Array::F32(numbers) => file.add(&name, &[numbers.len()], numbers),
                Array::F64(numbers) => file.add(&name, &[numbers.len()], numbers),
                Array::U32(numbers) => file.add(&name, &[numbers.len()], numbers),
                Array::I64(numbers) => file.add(&name, &[numbers.len()], numbers),
                Array::Bytes(bytes) => file.add(&name, &[bytes.len()], bytes),
            }?;
        }
    }
    Ok(out.write_all(file.finish()?.get_ref())?)
}

/// A name as it is, but for what would make it a path or end it early in a zip file.
fn one_component(name: &str) -> String {
    const EVERYTHING: &AsciiSet = percent_encoding::NON_ALPHANUMERIC;
    let escaped = |letter: char| {
        if matches!(letter, '/' | '\\' | '\0' | '%') {
            percent_encode(&[letter as u8], EVERYTHING).to_string()
        } else {
            letter.to_string()
        }
    };
    name.chars().map(escaped).collect()
}
