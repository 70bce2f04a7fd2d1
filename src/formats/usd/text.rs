//! Encodes a layer as `.usda` text.

use super::prim::{Layer, Prim, Property};
use super::value::{Tuple, Value};
use std::fmt::{Display, Formatter, Result};

/// A quoted string. Nothing in it can end the string, or the line.
struct Quoted<'a>(&'a str);

impl Display for Quoted<'_> {
    fn fmt(&self, out: &mut Formatter) -> Result {
        out.write_str("\"")?;
        for letter in self.0.chars() {
            match letter {
                '"' | '\\' => write!(out, "\\{letter}")?,
                _ if letter.is_ascii_control() => write!(out, "\\{:03o}", letter as u8)?,
                _ => write!(out, "{letter}")?,
            }
        }
        out.write_str("\"")
    }
}

fn list<T>(
    out: &mut Formatter,
    [open, close]: [&str; 2],
    items: impl IntoIterator<Item = T>,
    write: impl Fn(&mut Formatter, T) -> Result,
) -> Result {
    out.write_str(open)?;
    for (index, item) in items.into_iter().enumerate() {
        out.write_str(if index > 0 { ", " } else { "" })?;
        write(out, item)?;
    }
    out.write_str(close)
}

fn tuple(out: &mut Formatter, kind: Tuple, values: &[f32]) -> Result {
    let plain = |out: &mut Formatter, values: &[f32]| {
        list(out, ["(", ")"], values, |out, value| write!(out, "{value}"))
    };
    match (kind, values) {
        (_, [value]) => write!(out, "{value}"),
        (Tuple::Quatf, &[x, y, z, w]) => plain(out, &[w, x, y, z]),
        (Tuple::Matrix4d, _) => list(out, ["(", ")"], values.chunks(4), plain),
        _ => plain(out, values),
    }
}

fn paths(out: &mut Formatter, paths: &[String]) -> Result {
    list(out, ["[", "]\n"], paths, |out, path| write!(out, "<{path}>"))
}

fn metadata(out: &mut Formatter, entries: &[(&str, Value)], indent: &str) -> Result {
    entries.iter().try_for_each(|(key, value)| writeln!(out, "{indent}    {key} = {value}"))
}

impl Display for Value {
    fn fmt(&self, out: &mut Formatter) -> Result {
        match self {
            Self::Bool(value) => write!(out, "{value}"),
            Self::Int(value) => write!(out, "{value}"),
            Self::Double(value) => write!(out, "{value}"),
            Self::Token(text) | Self::Text(text) => Quoted(text).fmt(out),
            Self::Asset(path) => write!(out, "@{path}@"),
            Self::One(kind, values) => tuple(out, *kind, values),
            Self::Array(kind, values) => {
                list(out, ["[", "]"], values.chunks(kind.width()), |out, one| tuple(out, *kind, one))
            }
            Self::Ints(values) => list(out, ["[", "]"], values, |out, value| write!(out, "{value}")),
            Self::Tokens(names) => list(out, ["[", "]"], names, |out, name| Quoted(name).fmt(out)),
            Self::Entry(key, text) => write!(out, "{{ string {key} = {} }}", Quoted(text)),
        }
    }
}

fn property(out: &mut Formatter, own: &Property, indent: &str) -> Result {
    let Some(kind) = &own.kind else {
        write!(out, "{indent}rel {} = ", own.name)?;
        return paths(out, &own.targets);
    };
    let declared = format!("{indent}{}{kind} {}", if own.is_uniform { "uniform " } else { "" }, own.name);
    if !own.targets.is_empty() {
        write!(out, "{declared}.connect = ")?;
        return paths(out, &own.targets);
    }
    out.write_str(&declared)?;
    own.default.iter().try_for_each(|value| write!(out, " = {value}"))?;
    if !own.metadata.is_empty() {
        writeln!(out, " (")?;
        metadata(out, &own.metadata, indent)?;
        write!(out, "{indent})")?;
    }
    if !own.samples.is_empty() {
        writeln!(out, "\n{declared}.timeSamples = {{")?;
        own.samples.iter().try_for_each(|(time, value)| writeln!(out, "{indent}    {time}: {value},"))?;
        write!(out, "{indent}}}")?;
    }
    writeln!(out)
}

fn prim(out: &mut Formatter, own: &Prim, indent: &str) -> Result {
    let (inner, name) = (format!("{indent}    "), Quoted(&own.name));
    let specifier = if own.is_class { "class" } else { "def" };
    write!(out, "\n{indent}{} {name}", format!("{specifier} {}", own.kind).trim_end())?;
    if !(own.schemas.is_empty() && own.references.is_empty() && own.metadata.is_empty()) {
        writeln!(out, " (")?;
        if !own.schemas.is_empty() {
            writeln!(out, "{inner}prepend apiSchemas = {}", super::value::tokens(own.schemas))?;
        }
        if !own.references.is_empty() {
            write!(out, "{inner}prepend references = ")?;
            paths(out, &own.references)?;
        }
        metadata(out, &own.metadata, indent)?;
        write!(out, "{indent})")?;
    }
    writeln!(out, "\n{indent}{{")?;
    own.properties.iter().try_for_each(|own| property(out, own, &inner))?;
    own.children.iter().try_for_each(|child| prim(out, child, &inner))?;
    writeln!(out, "{indent}}}")
}

/// A text layer stands alone, and has no sublayers.
impl Display for Layer {
    fn fmt(&self, out: &mut Formatter) -> Result {
        writeln!(out, "#usda 1.0\n(")?;
        metadata(out, &self.metadata, "")?;
        writeln!(out, ")")?;
        self.prims.iter().try_for_each(|own| prim(out, own, ""))
    }
}
