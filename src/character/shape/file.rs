//! Reading shape files.

use crate::base::error::{invalid, require};
use crate::formats::check_local;
use crate::formats::{check_keys, deserialize_jsonc, parse_object, read_text};
use crate::{CharacterShape, Result};
use jsonc_parser::ast::{Object, Value};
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
    "transfer_all",
    "bake",
    "$schema",
];
const ANIMATION_KEYS: &[&str] = &["file", "in_place"];
const WEAR_KEYS: &[&str] = &["file", "joint", "position", "rotation", "scale"];
const VARIETY_KEYS: &[&str] = &[
    "ages",
    "choose",
    "heights",
    "palettes",
    "population",
    "populations",
    "proportions",
    "schemes",
    "sliders",
    "types",
    "when",
    "years",
];
const SLIDER_KEYS: &[&str] = &["name", "value"];
const PROPORTION_KEYS: &[&str] = &["joint", "scale", "length"];

impl CharacterShape {
    /// Reads a shape file, and takes `asset_id` from its name.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let mut shape =
            read_text(path).and_then(|text| Self::from_json(&text)).map_err(|error| error.in_file(path))?;
        shape.set_folder(path.parent().unwrap_or(Path::new("")));
        Ok(Self { asset_id: path.file_stem().unwrap_or_default().to_string_lossy().into_owned(), ..shape })
    }

    /// Reads the text of a shape file.
    pub fn from_json(text: &str) -> Result<Self> {
        let root = parse_object(text)?
            .ok_or_else(|| invalid!("a shape file holds one JSON object, such as {{\"sliders\": []}}"))?;
        require!(
            root.get("groups").is_none(),
            "it has \"groups\", and so is a scene; only view, render and info take one"
        );
        check_shape_keys(text, &root)?;
        let mut shape: Self = deserialize_jsonc(text)?;
        shape.check_paths()?;
        shape.transfer_all |= asks_for_transfer(&root);
        shape.check()?;
        Ok(shape)
    }

    /// Refuses a path that names another machine.
    pub(crate) fn check_paths(&self) -> Result<()> {
        let added =
            self.animations.iter().map(|clips| &clips.file).chain(self.wear.iter().map(|wear| &wear.file));
        self.target.iter().chain(added).try_for_each(|path| check_local(path))
    }

    /// Makes it a shape that was read from a file in this folder, which the paths of its clips and worn files start from.
    pub(crate) fn set_folder(&mut self, folder: &Path) {
        for animation in &mut self.animations {
            (animation.folder, animation.may_be_missing) = (folder.to_owned(), true);
        }
        self.wear.iter_mut().for_each(|wear| wear.folder = folder.to_owned());
    }
}

/// Whether it has `"transfer": true`, which asks for more than the default does.
pub(crate) fn asks_for_transfer(shape: &Object) -> bool {
    shape.get_boolean("transfer").is_some_and(|stated| stated.value)
}

pub(crate) fn check_shape_keys(text: &str, shape: &Object) -> Result<()> {
    check_keys(text, shape, SHAPE_KEYS)?;
    for (list, keys) in [
        ("sliders", SLIDER_KEYS),
        ("proportions", PROPORTION_KEYS),
        ("animations", ANIMATION_KEYS),
        ("wear", WEAR_KEYS),
    ] {
        let entries = shape.get_array(list).into_iter().flat_map(|array| &array.elements);
        entries.filter_map(Value::as_object).try_for_each(|entry| check_keys(text, entry, keys))?;
    }
    shape.get_object("variety").map_or(Ok(()), |variety| check_keys(text, variety, VARIETY_KEYS))
}
