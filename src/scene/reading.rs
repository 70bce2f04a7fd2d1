//! Parsing scene files: JSON with comments, with checks for misspelled keys and for paths on other machines.

use super::checks::at_key;
use super::description::{CharacterSource, Placements, SceneDescription};
use crate::Result;
use crate::base::error::{invalid, require};
use crate::character::{asks_for_transfer, check_shape_keys};
use crate::formats::{
    BuiltIn, check_keys, check_local, deserialize_jsonc, is_json_file, parse_object, read_text,
};
use jsonc_parser::ast::{Object, Value};
use std::path::Path;

const SCENE_KEYS: &[&str] =
    &["groups", "set", "camera", "light", "duration", "shuffle", "version", "$schema"];
const SET_MODEL_KEYS: &[&str] = &["model", "position", "heading", "scale"];
const GROUP_KEYS: &[&str] = &[
    "character",
    "animations",
    "count",
    "seed",
    "variation",
    "population",
    "ages",
    "scale",
    "area",
    "path",
    "width",
    "places",
    "layout",
    "floor",
    "clips",
    "layer",
    "face",
    "together",
    "from",
    "start",
    "rate",
    "to",
    "pick",
    "then",
    "avoid",
    "cues",
    "people",
];
const CUE_KEYS: &[&str] = &["time", "spread", "clips", "face", "to", "pick", "then"];
const PERSON_KEYS: &[&str] = &["index", "shape", "instance"];
const CAMERA_KEYS: &[&str] = &["time", "eye", "target", "field_of_view"];
const LIGHT_KEYS: &[&str] = &["direction", "environment", "haze", "exposure"];

fn entries<'a>(object: &'a Object, list: &str) -> impl Iterator<Item = &'a Object<'a>> + use<'a> {
    object.get_array(list).into_iter().flat_map(|array| &array.elements).filter_map(Value::as_object)
}

fn text_of(path: &Path) -> Result<String> {
    match BuiltIn::named(path)?.and_then(BuiltIn::scene_text) {
        Some(text) => Ok(text.to_owned()),
        _ => read_text(path),
    }
}

/// Whether a file is a scene and not a shape, judged by its keys. It is false if the file cannot be read.
pub(crate) fn is_scene_file(path: &Path) -> bool {
    let has_its_keys = |text: String| {
        parse_object(&text).is_ok_and(|root| {
            root.is_some_and(|root| SCENE_KEYS[..4].iter().any(|key| root.get(key).is_some()))
        })
    };
    BuiltIn::named(path).is_ok_and(|found| found.and_then(BuiltIn::scene_text).is_some())
        || (is_json_file(path) && text_of(path).is_ok_and(has_its_keys))
}

impl SceneDescription {
    pub fn open(path: &Path) -> Result<Self> {
        let read = |text: String| Self::from_json(&text, path.parent().unwrap_or(Path::new("")));
        text_of(path).and_then(read).map_err(|error| error.in_file(path))
    }

    pub fn from_json(text: &str, folder: &Path) -> Result<Self> {
        let root = parse_object(text)?
            .ok_or_else(|| invalid!("a scene holds one JSON object, such as {{\"groups\": [{{}}]}}"))?;
        check_keys(text, &root, SCENE_KEYS)?;
        require!(root.get("groups").is_some(), "a scene needs \"groups\", even if that is []");
        entries(&root, "set").try_for_each(|set_model| check_keys(text, set_model, SET_MODEL_KEYS))?;
        entries(&root, "camera").try_for_each(|key| check_keys(text, key, CAMERA_KEYS))?;
        root.get_object("light").map_or(Ok(()), |light| check_keys(text, light, LIGHT_KEYS))?;
        root.get_object("shuffle")
            .map_or(Ok(()), |ranges| check_keys(text, ranges, super::shuffle_ranges::KEYS))?;
        for group in entries(&root, "groups") {
            check_keys(text, group, GROUP_KEYS)?;
            entries(group, "cues").try_for_each(|cue| check_keys(text, cue, CUE_KEYS))?;
            entries(group, "people").try_for_each(|edit| check_keys(text, edit, PERSON_KEYS))?;
            let mut instances = entries(group, "people").filter_map(|edit| edit.get_object("instance"));
            instances.try_for_each(|instance| check_keys(text, instance, super::stored_instance::KEYS))?;
            let edited = entries(group, "people").filter_map(|edit| edit.get_object("shape"));
            edited
                .chain(group.get_object("character"))
                .try_for_each(|shape| check_shape_keys(text, shape))?;
        }
        let mut scene = Self { folder: folder.to_owned(), ..deserialize_jsonc(text)? };
        for (group, stated) in scene.groups.iter_mut().zip(entries(&root, "groups")) {
            group.animations.iter_mut().for_each(|animation| animation.folder = folder.to_owned());
            if let Some(CharacterSource::Shape(shape)) = &mut group.character {
                shape.set_folder(folder);
                shape.transfer_all |= stated.get_object("character").is_some_and(asks_for_transfer);
            }
        }
        scene.check_paths()?;
        scene.check()?;
        Ok(scene)
    }

    /// Refuses a path that names another machine.
    fn check_paths(&self) -> Result<()> {
        for (index, set_model) in self.set.iter().enumerate() {
            at_key(format!("set[{index}].model"), check_local(&set_model.model))?;
        }
        for (index, group) in self.groups.iter().enumerate() {
            let character = match &group.character {
                Some(CharacterSource::File(file)) => check_local(file),
                Some(CharacterSource::Shape(shape)) => shape.check_paths(),
                None => Ok(()),
            };
            at_key(format!("groups[{index}].character"), character)?;
            let clips = group.animations.iter().try_for_each(|clips| check_local(&clips.file));
            at_key(format!("groups[{index}].animations"), clips)?;
            if let Some(Placements::File(file)) = &group.places {
                at_key(format!("groups[{index}].places"), check_local(file))?;
            }
        }
        let environment = self.light.environment.as_deref().unwrap_or_default();
        at_key("light.environment", check_local(Path::new(environment)))
    }
}
