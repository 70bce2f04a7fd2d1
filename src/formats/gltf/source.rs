//! What is kept of a glTF's JSON for writing it again, and what is not.

use super::json::{items, list};
use serde_json::Value;
use std::collections::BTreeSet;

const COPIED: [&str; 12] = [
    "scene",
    "scenes",
    "nodes",
    "skins",
    "materials",
    "textures",
    "samplers",
    "cameras",
    "asset",
    "extensions",
    "extensionsUsed",
    "extras",
];
const IMAGE_EXTENSIONS: [&str; 2] = ["KHR_texture_basisu", "EXT_texture_webp"];

/// It also gives every texture a plain `source`, since images of any format are read alike.
pub(super) fn copied(root: &mut Value) -> Value {
    for texture in list(root, "textures").filter_map(Value::as_object_mut) {
        for name in IMAGE_EXTENSIONS {
            let taken = texture.get_mut("extensions").and_then(|all| all.as_object_mut()?.remove(name));
            if let Some(source) = taken.and_then(|extension| extension.get("source").cloned()) {
                texture.entry("source").or_insert(source);
            }
        }
    }
    let mut copy: Value =
        COPIED.into_iter().filter_map(|key| Some((key.to_owned(), root.get(key)?.clone()))).collect();
    let is_data = |field: &Value| field.as_str().is_some_and(|text| text.starts_with("data:"));
    let without_data = |image: &mut Value| -> Value {
        image
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(_, field)| !is_data(field))
            .map(|(key, field)| (key.clone(), field.clone()))
            .collect()
    };
    copy["images"] = list(root, "images").map(without_data).collect();
    copy
}

pub(super) fn uncarried(root: &Value) -> Vec<String> {
    fn keys(value: &Value) -> impl Iterator<Item = &String> {
        value.as_object().into_iter().flat_map(|fields| fields.keys())
    }
    let mut lost = BTreeSet::new();
    for primitive in items(&root["meshes"]).flat_map(|mesh| items(&mesh["primitives"])) {
        lost.extend(
            keys(&primitive["attributes"])
                .filter(|name| name.starts_with('_'))
                .map(|name| format!("the custom attribute {name:?}")),
        );
        let morphed = items(&primitive["targets"])
            .flat_map(keys)
            .filter(|name| !["POSITION", "NORMAL", "TANGENT"].contains(&name.as_str()));
        lost.extend(morphed.map(|name| format!("the morphing of {name:?}")));
        lost.extend(
            keys(&primitive["extras"])
                .filter(|key| !["targetNames", "coveredBy", "unfoldedBy"].contains(&key.as_str()))
                .map(|key| format!("a primitive's extra {key:?}")),
        );
    }
    lost.into_iter().collect()
}
