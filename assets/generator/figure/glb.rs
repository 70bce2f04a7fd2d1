//! The binary glTF container: one buffer, with its views and accessors.

use super::morph::Deltas;
use bytemuck::Pod;
use glam::Vec3;
use serde_json::{Value, json};

pub const BYTE: u32 = 5121;
pub const SIGNED_SHORT: u32 = 5122;
pub const SHORT: u32 = 5123;
pub const FLOAT: u32 = 5126;

/// What a GPU would bind the data as.
#[derive(Clone, Copy)]
pub enum Binding {
    Vertices = 34962,
    Indices = 34963,
}

#[derive(Default)]
pub struct Glb {
    buffer: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
}

/// Adds `item` unless an equal one is there, and gives its index.
pub fn intern(list: &mut Vec<Value>, item: Value) -> usize {
    list.iter().position(|other| *other == item).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    })
}

/// The shortest decimal that reads back as `x`. Widened as it stands, it would print with 17 digits.
pub fn short(x: f32) -> f64 {
    x.to_string().parse().expect("a float prints as a float")
}

pub fn bounds(points: impl Iterator<Item = Vec3>) -> Value {
    let (min, max) = points.fold((Vec3::MAX, Vec3::MIN), |(min, max), p| (min.min(p), max.max(p)));
    // Adding zero settles the sign of a zero, which `min` and `max` leave to the processor.
    json!({ "min": (min + 0.0).to_array().map(short), "max": (max + 0.0).to_array().map(short) })
}

impl Glb {
    pub fn view(&mut self, bytes: &[u8]) -> usize {
        self.views.push(json!({ "buffer": 0, "byteOffset": self.buffer.len(), "byteLength": bytes.len() }));
        self.buffer.extend(bytes);
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.views.len() - 1
    }

    /// `fields` holds whatever else the accessor needs, such as its bounds.
    pub fn accessor<T: Pod>(&mut self, items: &[T], kind: &str, component: u32, mut fields: Value) -> usize {
        fields["bufferView"] = self.view(bytemuck::cast_slice(items)).into();
        fields["count"] = items.len().into();
        fields["type"] = kind.into();
        fields["componentType"] = component.into();
        intern(&mut self.accessors, fields)
    }

    pub fn bound_accessor<T: Pod>(
        &mut self,
        binding: Binding,
        items: &[T],
        kind: &str,
        component: u32,
        fields: Value,
    ) -> usize {
        let accessor = self.accessor(items, kind, component, fields);
        self.views.last_mut().expect("the accessor has a view")["target"] = (binding as u32).into();
        accessor
    }

    /// `count` vectors, zero but for `deltas`.
    pub fn sparse_accessor(&mut self, count: usize, deltas: &Deltas, with_bounds: bool) -> usize {
        let (indices, values): (Vec<u16>, Vec<Vec3>) = deltas.iter().copied().unzip();
        let untouched = (values.len() < count).then_some(Vec3::ZERO);
        let mut fields =
            if with_bounds { bounds(values.iter().copied().chain(untouched)) } else { json!({}) };
        fields["count"] = count.into();
        fields["type"] = "VEC3".into();
        fields["componentType"] = FLOAT.into();
        if !values.is_empty() {
            let values: Vec<_> = values.iter().map(Vec3::to_array).collect();
            let view = self.view(&[bytemuck::cast_slice(&values), bytemuck::cast_slice(&indices)].concat());
            fields["sparse"] = json!({
                "count": values.len(),
                "values": { "bufferView": view },
                "indices": { "bufferView": view, "byteOffset": size_of_val(&values[..]), "componentType": SHORT },
            });
        }
        intern(&mut self.accessors, fields)
    }

    pub fn finish(self, mut root: Value) -> Vec<u8> {
        root["buffers"] = json!([{ "byteLength": self.buffer.len() }]);
        root["bufferViews"] = self.views.into();
        root["accessors"] = self.accessors.into();
        // Key order would otherwise depend on which features of serde_json the build has.
        root.sort_all_objects();
        let mut text = root.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');

        let word = |n: usize| (n as u32).to_le_bytes();
        let total = 28 + text.len() + self.buffer.len();
        let header = [*b"glTF", word(2), word(total), word(text.len()), *b"JSON"];
        [header.as_flattened(), &text, &word(self.buffer.len()), b"BIN\0", &self.buffer].concat()
    }
}
