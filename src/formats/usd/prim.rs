//! A USD layer as a tree of prims.

use super::value::{Value, token};
use crate::base::names::first_free;
use rustc_hash::FxHashSet;

/// Blender cuts a bone's name off at 63 bytes.
const MAX_NAME_LENGTH: usize = 56;

type Metadata = Vec<(&'static str, Value)>;

pub(super) struct Layer {
    pub metadata: Metadata,
    pub sublayers: Vec<String>,
    pub prims: Vec<Prim>,
}

/// A user's text reaches a name or a path only through [`identifier`].
#[derive(Default)]
pub(super) struct Prim {
    pub name: String,
    /// It is empty for a prim with no type.
    pub kind: &'static str,
    /// Nothing below a class is drawn, except through a reference.
    pub is_class: bool,
    pub schemas: &'static [&'static str],
    pub references: Vec<String>,
    pub metadata: Metadata,
    pub properties: Vec<Property>,
    pub children: Vec<Self>,
}

#[derive(Default)]
pub(super) struct Property {
    pub name: String,
    /// An attribute has the name of its type, and a relationship has none.
    pub kind: Option<&'static str>,
    pub is_uniform: bool,
    pub default: Option<Value>,
    pub samples: Vec<(f64, Value)>,
    /// The paths that an attribute is connected to, or that a relationship points at.
    pub targets: Vec<String>,
    pub metadata: Metadata,
}

/// Hands out names that are valid and distinct, whatever a user's file calls things.
#[derive(Default)]
pub(super) struct Names(FxHashSet<String>);

impl Names {
    /// `kind` is the start of a name that has no letter to start with.
    pub fn add(&mut self, name: &str, kind: &str) -> String {
        let name = first_free(&identifier(name, kind), |name| self.0.contains(name));
        self.0.insert(name.clone());
        name
    }
}

pub(super) fn identifier(name: &str, kind: &str) -> String {
    let words: Vec<&str> =
        name.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let stem =
        (!words.first().is_some_and(|word| word.starts_with(|letter: char| letter.is_ascii_alphabetic())))
            .then_some(kind);
    let mut name = stem.into_iter().chain(words).collect::<Vec<_>>().join("_");
    name.truncate(MAX_NAME_LENGTH);
    name
}

impl Property {
    fn attribute(kind: &'static str, name: &str, default: Option<Value>) -> Self {
        Self { name: name.to_owned(), kind: Some(kind), default, ..Self::default() }
    }
}

impl Prim {
    pub fn def(kind: &'static str, name: impl Into<String>) -> Self {
        Self { name: name.into(), kind, ..Self::default() }
    }

    pub fn class(name: &str) -> Self {
        Self { is_class: true, ..Self::def("", name) }
    }

    pub fn with_children(mut self, children: impl IntoIterator<Item = Self>) -> Self {
        self.children.extend(children);
        self
    }

    pub fn meta(mut self, key: &'static str, value: Value) -> Self {
        self.metadata.push((key, value));
        self
    }

    /// Keeps the user's own name for display, if it has letters that a prim's name cannot.
    pub fn shown_as(self, name: &str) -> Self {
        if name.is_ascii() { self } else { self.meta("displayName", Value::Text(name.to_owned())) }
    }

    pub fn applying(self, schemas: &'static [&'static str]) -> Self {
        Self { schemas, ..self }
    }

    pub fn referencing(self, paths: &[&str]) -> Self {
        Self { references: paths.iter().map(|&path| path.to_owned()).collect(), ..self }
    }

    fn with(mut self, property: Property) -> Self {
        self.properties.push(property);
        self
    }

    /// Declares an attribute that has no value.
    pub fn declare(self, kind: &'static str, name: &str) -> Self {
        self.with(Property::attribute(kind, name, None))
    }

    /// Adds metadata to the property that was added last.
    pub fn field(mut self, key: &'static str, value: Value) -> Self {
        if let Some(property) = self.properties.last_mut() {
            property.metadata.push((key, value));
        }
        self
    }

    pub fn set(self, kind: &'static str, name: &str, value: Value) -> Self {
        self.with(Property::attribute(kind, name, Some(value)))
    }

    pub fn uniform(self, kind: &'static str, name: &str, value: Value) -> Self {
        self.with(Property { is_uniform: true, ..Property::attribute(kind, name, Some(value)) })
    }

    /// A primvar with a value for each vertex.
    pub fn primvar(self, kind: &'static str, name: &str, value: Value) -> Self {
        self.set(kind, &format!("primvars:{name}"), value).field("interpolation", token("vertex"))
    }

    /// The first sample is also its value outside of time.
    pub fn sample(self, kind: &'static str, name: &str, samples: Vec<(f64, Value)>) -> Self {
        let first = samples.first().map(|sample| sample.1.clone());
        self.with(Property { samples, ..Property::attribute(kind, name, first) })
    }

    /// As `sample`, but a single sample becomes a plain value.
    pub fn animate(self, kind: &'static str, name: &str, mut samples: Vec<(f64, Value)>) -> Self {
        match samples.len() {
            1 => self.set(kind, name, samples.remove(0).1),
            _ => self.sample(kind, name, samples),
        }
    }

    pub fn connect(self, kind: &'static str, name: &str, source: &str) -> Self {
        self.with(Property { targets: vec![source.to_owned()], ..Property::attribute(kind, name, None) })
    }

    pub fn relate(self, name: &str, targets: impl IntoIterator<Item = String>) -> Self {
        let targets = targets.into_iter().collect();
        self.with(Property { name: name.to_owned(), is_uniform: true, targets, ..Property::default() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn any_names_become_valid_and_distinct(given in prop::collection::vec("(?s).{0,4}|[a_ 2]{0,3}", 0..12)) {
            let mut names = Names::default();
            let made: FxHashSet<String> = given.iter().map(|name| names.add(name, "part")).collect();
            prop_assert_eq!(made.len(), given.len());
            for name in made {
                prop_assert!(name.starts_with(|letter: char| letter.is_ascii_alphabetic()), "{name}");
                prop_assert!(name.chars().all(|letter| letter == '_' || letter.is_ascii_alphanumeric()), "{name}");
            }
        }
    }
}
