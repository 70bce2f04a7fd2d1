//! Builds a GLB's binary chunk, with its buffer views and accessors.

use crate::asset::mesh::BoundingBox;
use crate::formats::baked_scene::fingerprint;
use bytemuck::{Pod, cast_slice};
use glam::Vec3;
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

const UNSIGNED_BYTE: u32 = 5121;
const UNSIGNED_SHORT: u32 = 5123;
const UNSIGNED_INT: u32 = 5125;
const FLOAT: u32 = 5126;

/// What a view's bytes are for.
#[derive(Clone, Copy, PartialEq, Hash)]
pub(super) enum ViewUsage {
    Vertices,
    Indices,
    Times,
    Other,
}

#[derive(Default)]
pub(super) struct Buffer {
    pub bytes: Vec<u8>,
    pub views: Vec<Value>,
    pub accessors: Vec<Value>,
    /// Whether it was given a number that is not finite.
    pub has_overflowed: bool,
    /// Accessors by the fingerprint of their contents, since tracks repeat their times, and people their meshes' topology.
    known: FxHashMap<u64, usize>,
}

impl Buffer {
    pub fn view<T: Pod>(&mut self, items: &[T], usage: ViewUsage) -> usize {
        let mut view = json!({"buffer": 0, "byteOffset": self.bytes.len(), "byteLength": size_of_val(items)});
        match usage {
            ViewUsage::Vertices => view["target"] = 34962.into(),
            ViewUsage::Indices => view["target"] = 34963.into(),
            ViewUsage::Times | ViewUsage::Other => {}
        }
        self.bytes.extend_from_slice(cast_slice(items));
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        self.views.push(view);
        self.views.len() - 1
    }

    fn accessor(&mut self, mut accessor: Value, numbers: usize, width: usize) -> usize {
        accessor["count"] = (numbers / width).into();
        accessor["type"] = ["SCALAR", "VEC2", "VEC3", "VEC4", "MAT4"][width.min(5) - 1].into();
        self.accessors.push(accessor);
        self.accessors.len() - 1
    }

    /// Returns the accessor that has these contents, which `write` adds if there is none.
    fn shared(&mut self, contents: impl std::hash::Hash, write: impl FnOnce(&mut Self) -> usize) -> usize {
        let key = fingerprint(contents);
        let accessor = self.known.get(&key).copied().unwrap_or_else(|| write(self));
        *self.known.entry(key).or_insert(accessor)
    }

    pub fn floats(&mut self, numbers: &[f32], width: usize, usage: ViewUsage) -> usize {
        self.shared((FLOAT, width, usage, cast_slice::<_, u8>(numbers)), |own| {
            own.has_overflowed |= !numbers.iter().all(|number| number.is_finite());
            let view = own.view(numbers, usage);
            own.accessor(json!({"bufferView": view, "componentType": FLOAT}), numbers.len(), width)
        })
    }

    /// Writes integers in the narrowest type that holds them. An index may not be its type's largest value.
    fn narrowed(&mut self, numbers: &[u32], usage: ViewUsage) -> Value {
        let (view, component) = match numbers.iter().max().map_or(0, |&max| max) {
            // Not every engine takes indices of one byte.
            0..=255 if usage == ViewUsage::Vertices => {
                (self.view(&numbers.iter().map(|&n| n as u8).collect::<Vec<_>>(), usage), UNSIGNED_BYTE)
            }
            0..65_535 => {
                (self.view(&numbers.iter().map(|&n| n as u16).collect::<Vec<_>>(), usage), UNSIGNED_SHORT)
            }
            _ => (self.view(numbers, usage), UNSIGNED_INT),
        };
        json!({"bufferView": view, "componentType": component})
    }

    pub fn integers(&mut self, numbers: &[u32], width: usize, usage: ViewUsage) -> usize {
        self.shared((UNSIGNED_INT, width, usage, numbers), |own| {
            let accessor = own.narrowed(numbers, usage);
            own.accessor(accessor, numbers.len(), width)
        })
    }

    /// States the accessor's minimum and maximum values.
    pub fn bounded(&mut self, accessor: usize, min: &[f32], max: &[f32]) -> usize {
        self.accessors[accessor]["min"] = min.into();
        self.accessors[accessor]["max"] = max.into();
        accessor
    }

    pub fn times(&mut self, times: &[f32]) -> usize {
        let accessor = self.floats(times, 1, ViewUsage::Times);
        self.bounded(accessor, &times[..1], &times[times.len() - 1..])
    }

    /// Writes a sparse accessor of `count` vectors, which are zero but for `entries`.
    pub fn sparse(&mut self, count: usize, entries: impl Iterator<Item = (u32, Vec3)>) -> usize {
        let (rows, values): (Vec<u32>, Vec<Vec3>) = entries.filter(|(_, value)| *value != Vec3::ZERO).unzip();
        self.shared((count, &rows, cast_slice::<_, u8>(&values)), |own| {
            own.new_sparse(count, rows.clone(), values.clone())
        })
    }

    fn new_sparse(&mut self, count: usize, mut rows: Vec<u32>, mut values: Vec<Vec3>) -> usize {
        self.has_overflowed |= !values.iter().all(|value| value.is_finite());
        // Some engines refuse an accessor with no data at all.
        rows.resize(rows.len().max(1), 0);
        values.resize(rows.len(), Vec3::ZERO);
        let sparse = json!({"count": rows.len(), "indices": self.narrowed(&rows, ViewUsage::Other), "values": {"bufferView": self.view(&values, ViewUsage::Other)}});
        if rows.len() < count {
            values.push(Vec3::ZERO);
        }
        let extent = BoundingBox::of(values);
        let accessor = self.accessor(json!({"componentType": FLOAT, "sparse": sparse}), 3 * count, 3);
        self.bounded(accessor, extent.min.as_ref(), extent.max.as_ref())
    }
}
