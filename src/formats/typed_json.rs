//! JSON as people type it, with comments and trailing commas.

use crate::Result;
use crate::error::{invalid, require};
use crate::names::nearest;
use jsonc_parser::ast::{Object, Value};
use jsonc_parser::{CollectOptions, ParseOptions};
use std::path::Path;

/// It is `None` if the text holds some other value.
pub(crate) fn parse_object(text: &str) -> Result<Option<Object<'_>>> {
    match jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &options()).map_err(syntax)?.value {
        Some(Value::Object(root)) => Ok(Some(root)),
        _ => Ok(None),
    }
}

/// An error names the key whose value is of the wrong kind.
pub(crate) fn parse_typed<T: serde::de::DeserializeOwned>(text: &str) -> Result<T> {
    jsonc_parser::parse_to_serde_value(text, &options()).map_err(|error| {
        // Plain values lose the order of keys, so they serve only to find the place.
        let plain: Option<serde_json::Value> = jsonc_parser::parse_to_serde_value(text, &options()).ok();
        match plain.and_then(|plain| serde_path_to_error::deserialize::<_, T>(plain).err()) {
            Some(found) if error.to_string().starts_with(&found.inner().to_string()) => {
                syntax(error).at(found.path())
            }
            // Among several faults, the two readings may each have met another first.
            Some(found) => {
                invalid!("{}", crate::names::printable(&found.inner().to_string())).at(found.path())
            }
            None => syntax(error),
        }
    })
}

#[cfg(feature = "editor")]
pub(crate) fn read_json<T: serde::de::DeserializeOwned>(path: &Path) -> Result<T> {
    let parse = |text: String| jsonc_parser::parse_to_serde_value(&text, &options()).map_err(syntax);
    read_text(path).and_then(parse).map_err(|error| error.in_file(path))
}

pub(crate) fn read_text(path: &Path) -> Result<String> {
    let bytes = super::read_file(path)?;
    let (text, encoding, malformed) = encoding_rs::UTF_8.decode(&bytes);
    require!(!malformed, "it is not valid {} text; save it as UTF-8", encoding.name());
    Ok(text.into_owned())
}

/// With commas optional, `[1 2]` would pass, and with it a number typed with a space in it.
pub(super) fn options() -> ParseOptions {
    ParseOptions { allow_missing_commas: false, ..ParseOptions::default() }
}

pub(super) fn syntax(error: jsonc_parser::errors::ParseError) -> crate::Error {
    invalid!("{}", crate::names::printable(&error.to_string()))
}

pub(crate) fn check_keys(text: &str, object: &Object, known: &[&str]) -> Result<()> {
    for property in &object.properties {
        let key = property.name.as_str();
        let line = || 1 + text[..property.range.start].matches('\n').count();
        let closest = || nearest(key, known.iter().copied()).unwrap_or_default();
        require!(
            known.contains(&key),
            "line {}: unknown key {key:?}; the nearest is {:?}",
            line(),
            closest()
        );
    }
    Ok(())
}
