//! Shape files: JSON as people type it, with comments and trailing commas.

use crate::error::{invalid, require};
use crate::names::nearest;
use crate::{CharacterShape, Result};
use jsonc_parser::ast::{Object, Value};
use jsonc_parser::{CollectOptions, ParseOptions};
use std::path::Path;

const SHAPE_KEYS: &[&str] = &[
    "target",
    "sliders",
    "proportions",
    "colors",
    "hide",
    "show",
    "wear",
    "variety",
    "ground",
    "plant",
    "stretch",
    "skinning",
    "animations",
    "in_place",
    "humanoid",
    "refit",
    "pair",
    "synthesize",
    "transfer",
    "bake",
    "$schema",
];
const ANIMATION_KEYS: &[&str] = &["file", "in_place"];
const WEAR_KEYS: &[&str] = &["file", "joint", "position", "rotation", "scale"];
const VARIETY_KEYS: &[&str] = &["choose", "heights", "palettes", "schemes", "sliders", "when"];
const SLIDER_KEYS: &[&str] = &["name", "value"];
const PROPORTION_KEYS: &[&str] = &["joint", "scale", "length"];

impl CharacterShape {
    /// Reads a shape file, and takes `asset_id` from its name.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let mut shape =
            read_text(path).and_then(|text| Self::from_json(&text)).map_err(|error| error.in_file(path))?;
        let of_clips = shape.animations.iter_mut().map(|animation| &mut animation.folder);
        for folder in of_clips.chain(shape.wear.iter_mut().map(|wear| &mut wear.folder)) {
            *folder = path.parent().unwrap_or(Path::new("")).to_owned();
        }
        Ok(Self { asset_id: path.file_stem().unwrap_or_default().to_string_lossy().into_owned(), ..shape })
    }

    /// Reads the text of a shape file.
    pub fn from_json(text: &str) -> Result<Self> {
        let options = options();
        let parsed =
            jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &options).map_err(syntax)?;
        let Some(Value::Object(root)) = parsed.value else {
            return Err(invalid!("a shape file holds one JSON object, such as {{\"sliders\": []}}"));
        };
        check_keys(text, &root, SHAPE_KEYS)?;
        for (list, keys) in [
            ("sliders", SLIDER_KEYS),
            ("proportions", PROPORTION_KEYS),
            ("animations", ANIMATION_KEYS),
            ("wear", WEAR_KEYS),
        ] {
            let entries = root.get_array(list).into_iter().flat_map(|array| &array.elements);
            entries.filter_map(Value::as_object).try_for_each(|entry| check_keys(text, entry, keys))?;
        }
        if let Some(variety) = root.get_object("variety") {
            check_keys(text, variety, VARIETY_KEYS)?;
        }
        let shape: Self = jsonc_parser::parse_to_serde_value(text, &options).map_err(syntax)?;
        shape.check()?;
        Ok(shape)
    }
}

/// Other JSON that people type.
#[cfg(feature = "cli")]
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

fn syntax(error: jsonc_parser::errors::ParseError) -> crate::Error {
    invalid!("{}", crate::names::printable(&error.to_string()))
}

fn check_keys(text: &str, object: &Object, known: &[&str]) -> Result<()> {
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
