//! Encodes a layer as `.usdc`, in version 0.8 of that format, which programs have read since 2019.
//!
//! The file has a header, the values, and six tables. A field refers to its value by a 64-bit *value rep*, which has the
//! type, some flags, and either the value itself or its place in the file.

use super::prim::{Layer, Prim, Property};
use super::value::{Tuple, Value};
use crate::formats::baked_scene::fingerprint;
use bytemuck::cast_slice;
use rustc_hash::FxHashMap;

const HEADER: &[u8; 16] = b"PXR-USDC\0\x08\0\0\0\0\0\0";
const HEADER_LENGTH: usize = 88;
const IS_ARRAY: u64 = 1 << 63;
const IS_INLINE: u64 = 1 << 62;
const IS_COMPRESSED: u64 = 1 << 61;
/// Readers take a shorter array for uncompressed, whatever its flag says.
const MIN_COMPRESSED_LENGTH: usize = 16;
/// The first bytes of list operations that replace a list, and that prepend to it.
const EXPLICIT: u8 = 0b11;
const PREPENDED: u8 = 0b10_0000;

/// The format's numbers for the types that are no [`Tuple`].
#[derive(Clone, Copy)]
enum Type {
    Bool = 1,
    Int = 3,
    Double = 9,
    String = 10,
    Token = 11,
    Asset = 12,
    Dictionary = 31,
    TokenListOp = 32,
    PathListOp = 34,
    ReferenceListOp = 35,
    TokenVector = 41,
    Specifier = 42,
    Variability = 44,
    TimeSamples = 46,
    DoubleVector = 48,
    LayerOffsetVector = 49,
    StringVector = 50,
}

#[derive(Clone, Copy)]
enum SpecType {
    Attribute = 1,
    Prim = 6,
    Root = 7,
    Relationship = 8,
}

#[derive(Default)]
struct PathNode {
    /// The token of its last name, which is negated for a property.
    name: i32,
    children: Vec<usize>,
}

#[derive(Default)]
struct Encoder {
    bytes: Vec<u8>,
    /// The place of each value that has been written, by its fingerprint.
    places: FxHashMap<u64, u64>,
    tokens: FxHashMap<String, i32>,
    token_text: Vec<u8>,
    /// Each string's token.
    strings: Vec<i32>,
    paths: FxHashMap<String, usize>,
    path_nodes: Vec<PathNode>,
    field_names: Vec<i32>,
    field_reps: Vec<u64>,
    fields: FxHashMap<(i32, u64), i32>,
    /// Runs of fields, each of which ends in -1.
    field_sets: Vec<i32>,
    /// The columns of the specs' paths, field sets and types.
    specs: [Vec<i32>; 3],
}

pub(super) fn encode(layer: &Layer) -> Vec<u8> {
    let mut encoder = Encoder {
        bytes: vec![0; HEADER_LENGTH],
        paths: [(String::new(), 0)].into_iter().collect(),
        path_nodes: vec![PathNode::default()],
        ..Encoder::default()
    };
    // The first token cannot name a property, since 0 has no negative.
    encoder.token("/");
    let mut fields = encoder.metadata(&layer.metadata);
    if !layer.sublayers.is_empty() {
        let names: Vec<i32> = layer.sublayers.iter().map(|name| encoder.string(name)).collect();
        fields.push(("subLayers", encoder.stored(Type::StringVector as u64, &counted(&names))));
        let offsets = counted(&vec![[0.0f64, 1.0]; names.len()]);
        fields.push(("subLayerOffsets", encoder.stored(Type::LayerOffsetVector as u64, &offsets)));
    }
    encoder.parent("", SpecType::Root, fields, &layer.prims);
    encoder.finish()
}

fn length(count: usize) -> [u8; 8] {
    (count as u64).to_le_bytes()
}

fn counted<T: bytemuck::Pod>(items: &[T]) -> Vec<u8> {
    [&length(items.len())[..], cast_slice(items)].concat()
}

/// The length, a zero that stands for a single chunk, and an LZ4 block.
fn compressed(bytes: &[u8]) -> Vec<u8> {
    counted(&[&[0], &lz4_flex::block::compress(bytes)[..]].concat())
}

/// Each number is its step from the one before. Two bits say whether that is the usual step, or takes 1, 2 or 4 bytes.
fn compressed_integers(values: &[i32]) -> Vec<u8> {
    let steps =
        || values.iter().zip([&0].into_iter().chain(values)).map(|(own, before)| own.wrapping_sub(*before));
    let count_of = |usual: &i32| steps().filter(|step| step == usual).count();
    let usual = [0, 1].into_iter().max_by_key(count_of).unwrap_or(0);
    let mut bytes = [&usual.to_le_bytes()[..], &vec![0; values.len().div_ceil(4)]].concat();
    for (index, step) in steps().enumerate() {
        let (code, width) = match step {
            _ if step == usual => (0, 0),
            -0x80..0x80 => (1, 1),
            -0x8000..0x8000 => (2, 2),
            _ => (3, 4),
        };
        bytes[4 + index / 4] |= code << (2 * (index % 4));
        bytes.extend(&step.to_le_bytes()[..width]);
    }
    compressed(&bytes)
}

fn inline(kind: u64, value: i32) -> u64 {
    IS_INLINE | kind << 48 | u64::from(value.cast_unsigned())
}

/// A value rep that follows directly. The format has first the distance to it.
fn nested(rep: u64) -> [u64; 2] {
    [8, rep]
}

fn float_bytes(kind: Tuple, values: &[f32]) -> Vec<u8> {
    match kind {
        Tuple::Matrix4d => values.iter().flat_map(|&value| f64::from(value).to_le_bytes()).collect(),
        Tuple::Half3 => values.iter().flat_map(|&value| half::f16::from_f32(value).to_le_bytes()).collect(),
        _ => cast_slice(values).to_vec(),
    }
}

impl Encoder {
    fn token(&mut self, text: &str) -> i32 {
        self.tokens.get(text).copied().unwrap_or_else(|| {
            // A zero would end the token.
            self.token_text.extend(text.bytes().filter(|&byte| byte != 0).chain([0]));
            let index = self.tokens.len() as i32;
            self.tokens.insert(text.to_owned(), index);
            index
        })
    }

    fn counted_tokens<T: AsRef<str>>(&mut self, names: impl IntoIterator<Item = T>) -> Vec<u8> {
        counted(&Vec::from_iter(names.into_iter().map(|name| self.token(name.as_ref()))))
    }

    fn string(&mut self, text: &str) -> i32 {
        let token = self.token(text);
        self.strings.iter().position(|&known| known == token).unwrap_or_else(|| {
            self.strings.push(token);
            self.strings.len() - 1
        }) as i32
    }

    /// The root's path is empty.
    fn path(&mut self, path: &str) -> i32 {
        if let Some(&known) = self.paths.get(path) {
            return known as i32;
        }
        let (parent, name) = path.split_at(path.rfind(['/', '.']).unwrap_or(0));
        let (parent, index) = (self.path(parent) as usize, self.path_nodes.len());
        let name = if name.starts_with('.') { -1 } else { 1 } * self.token(&name[1..]);
        self.path_nodes.push(PathNode { name, children: Vec::new() });
        self.path_nodes[parent].children.push(index);
        self.paths.insert(path.to_owned(), index);
        index as i32
    }

    /// Writes a value, unless the same bytes are there already.
    fn stored(&mut self, kind: u64, bytes: &[u8]) -> u64 {
        let place = *self.places.entry(fingerprint(bytes)).or_insert_with(|| {
            // Readers use a long array in place if it is aligned.
            let alignment = if bytes.len() > 2048 { 8 } else { 4 };
            self.bytes.resize(self.bytes.len().next_multiple_of(alignment), 0);
            self.bytes.extend_from_slice(bytes);
            (self.bytes.len() - bytes.len()) as u64
        });
        kind << 48 | place
    }

    fn value(&mut self, value: &Value) -> u64 {
        match value {
            Value::Bool(value) => inline(Type::Bool as u64, (*value).into()),
            Value::Int(value) => inline(Type::Int as u64, *value),
            Value::Double(value) => self.stored(Type::Double as u64, &value.to_le_bytes()),
            Value::Token(text) => inline(Type::Token as u64, self.token(text)),
            Value::Text(text) => inline(Type::String as u64, self.string(text)),
            Value::Asset(path) => inline(Type::Asset as u64, self.token(path)),
            Value::One(Tuple::Float, value) => inline(Tuple::Float as u64, value[0].to_bits().cast_signed()),
            Value::One(kind, values) => self.stored(*kind as u64, &float_bytes(*kind, values)),
            Value::Array(kind, values) => {
                let bytes = [&length(values.len() / kind.width())[..], &float_bytes(*kind, values)].concat();
                IS_ARRAY | self.stored(*kind as u64, &bytes)
            }
            Value::Ints(values) if values.len() < MIN_COMPRESSED_LENGTH => {
                IS_ARRAY | self.stored(Type::Int as u64, &counted(values))
            }
            Value::Ints(values) => {
                let bytes = [&length(values.len())[..], &compressed_integers(values)].concat();
                IS_ARRAY | IS_COMPRESSED | self.stored(Type::Int as u64, &bytes)
            }
            Value::Tokens(names) => {
                let bytes = self.counted_tokens(names);
                IS_ARRAY | self.stored(Type::Token as u64, &bytes)
            }
            Value::Entry(key, text) => {
                let (key, rep) = (self.string(key), inline(Type::String as u64, self.string(text)));
                self.stored(
                    Type::Dictionary as u64,
                    &[&counted(&[key])[..], cast_slice(&nested(rep))].concat(),
                )
            }
        }
    }

    fn metadata(&mut self, entries: &[(&'static str, Value)]) -> Vec<(&'static str, u64)> {
        entries.iter().map(|(key, value)| (*key, self.value(value))).collect()
    }

    fn list_op(&mut self, kind: Type, operation: u8, items: &[u8]) -> u64 {
        self.stored(kind as u64, &[&[operation], items].concat())
    }

    fn names<'a>(&mut self, names: impl Iterator<Item = &'a String>) -> u64 {
        let bytes = self.counted_tokens(names);
        self.stored(Type::TokenVector as u64, &bytes)
    }

    fn spec(&mut self, path: &str, kind: SpecType, fields: Vec<(&str, u64)>) {
        let row = [self.path(path), self.field_sets.len() as i32, kind as i32];
        self.specs.iter_mut().zip(row).for_each(|(column, cell)| column.push(cell));
        for (name, rep) in fields {
            let name = self.token(name);
            self.field_sets.push(*self.fields.entry((name, rep)).or_insert_with(|| {
                self.field_names.push(name);
                self.field_reps.push(rep);
                self.field_reps.len() as i32 - 1
            }));
        }
        self.field_sets.push(-1);
    }

    fn parent(&mut self, path: &str, kind: SpecType, mut fields: Vec<(&str, u64)>, children: &[Prim]) {
        if !children.is_empty() {
            fields.push(("primChildren", self.names(children.iter().map(|child| &child.name))));
        }
        self.spec(path, kind, fields);
        children.iter().for_each(|child| self.prim(&format!("{path}/{}", child.name), child));
    }

    fn prim(&mut self, path: &str, prim: &Prim) {
        let mut fields = self.metadata(&prim.metadata);
        fields.push(("specifier", inline(Type::Specifier as u64, if prim.is_class { 2 } else { 0 })));
        if !prim.kind.is_empty() {
            fields.push(("typeName", inline(Type::Token as u64, self.token(prim.kind))));
        }
        if !prim.schemas.is_empty() {
            let names = self.counted_tokens(prim.schemas);
            fields.push(("apiSchemas", self.list_op(Type::TokenListOp, PREPENDED, &names)));
        }
        if !prim.references.is_empty() {
            // Each has no file, its path, no shift or scale in time, and no custom data.
            let reference =
                |path: &String| [bytemuck::cast([self.string(""), self.path(path)]), 0, 1f64.to_bits(), 0];
            let references: Vec<[u64; 4]> = prim.references.iter().map(reference).collect();
            fields
                .push(("references", self.list_op(Type::ReferenceListOp, PREPENDED, &counted(&references))));
        }
        if !prim.properties.is_empty() {
            fields.push(("properties", self.names(prim.properties.iter().map(|own| &own.name))));
        }
        prim.properties.iter().for_each(|own| self.property(&format!("{path}.{}", own.name), own));
        self.parent(path, SpecType::Prim, fields, &prim.children);
    }

    fn property(&mut self, path: &str, property: &Property) {
        let mut fields = self.metadata(&property.metadata);
        fields.extend(property.is_uniform.then_some(("variability", inline(Type::Variability as u64, 1))));
        fields.extend(property.kind.map(|kind| ("typeName", inline(Type::Token as u64, self.token(kind)))));
        fields.extend(property.default.as_ref().map(|value| ("default", self.value(value))));
        if !property.samples.is_empty() {
            let (times, reps): (Vec<f64>, Vec<u64>) =
                property.samples.iter().map(|(time, value)| (*time, self.value(value))).unzip();
            let times = self.stored(Type::DoubleVector as u64, &counted(&times));
            let words = [&nested(times)[..], &nested(reps.len() as u64), &reps].concat();
            fields.push(("timeSamples", self.stored(Type::TimeSamples as u64, cast_slice(&words))));
        }
        let (kind, key) = match property.kind {
            Some(_) => (SpecType::Attribute, "connectionPaths"),
            None => (SpecType::Relationship, "targetPaths"),
        };
        if !property.targets.is_empty() {
            let targets: Vec<i32> = property.targets.iter().map(|target| self.path(target)).collect();
            fields.push((key, self.list_op(Type::PathListOp, EXPLICIT, &counted(&targets))));
        }
        self.spec(path, kind, fields);
    }

    /// Adds a path and all below it, depth first, to the columns of indices, names and jumps. A jump is the distance to the
    /// next sibling, with special values where there is no child or no such sibling.
    fn list_paths(&self, index: usize, has_sibling: bool, columns: &mut [Vec<i32>; 3]) {
        let (PathNode { name, children }, row) = (&self.path_nodes[index], columns[0].len());
        columns.iter_mut().zip([index as i32, *name, 0]).for_each(|(column, cell)| column.push(cell));
        for (place, &child) in children.iter().enumerate() {
            self.list_paths(child, place + 1 < children.len(), columns);
        }
        columns[2][row] = match (children.is_empty(), has_sibling) {
            (false, true) => (columns[0].len() - row) as i32,
            (false, false) => -1,
            (true, true) => 0,
            (true, false) => -2,
        };
    }

    fn finish(mut self) -> Vec<u8> {
        let mut paths = Default::default();
        self.list_paths(0, false, &mut paths);
        let table = |columns: &[Vec<i32>]| {
            let cells = columns.iter().flat_map(|column| compressed_integers(column));
            Vec::from_iter(length(columns[0].len()).into_iter().chain(cells))
        };
        let token_counts = [self.tokens.len(), self.token_text.len()].map(length).concat();
        let sections = [
            ("TOKENS", [token_counts, compressed(&self.token_text)].concat()),
            ("STRINGS", counted(&self.strings)),
            ("FIELDS", [table(&[self.field_names]), compressed(cast_slice(&self.field_reps))].concat()),
            ("FIELDSETS", table(&[self.field_sets])),
            ("PATHS", [&length(self.path_nodes.len())[..], &table(&paths)].concat()),
            ("SPECS", table(&self.specs)),
        ];
        let mut contents = length(sections.len()).to_vec();
        for (name, bytes) in sections {
            contents.extend(format!("{name:\0<16}").bytes());
            contents.extend([self.bytes.len(), bytes.len()].map(length).concat());
            self.bytes.extend(bytes);
        }
        let header = [&HEADER[..], &length(self.bytes.len())].concat();
        self.bytes[..header.len()].copy_from_slice(&header);
        self.bytes.extend(contents);
        self.bytes
    }
}
