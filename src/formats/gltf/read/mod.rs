//! Reads glTF 2.0, with VRM 0.x and 1.0, into a `Model`.

mod accessor;
mod clips;
mod compression;
mod constraints;
mod declared_sizes;
mod document;
mod expressions;
mod humanoid;
mod materials;
mod meshes;
mod mtoon;
mod nodes;
mod passthrough;
mod primitive;
mod spec_gloss;
mod spring_bones;
mod textures;

use crate::asset::model::{BlendSpace, Contents};
use crate::base::error::invalid;
use crate::formats::visibility::hide_coarse_lods;
use crate::{Capsule, License, Model, Result, VarietyRules, Warning};
use document::Document;
use gltf_json::validation::Checked;
use std::collections::BTreeMap;
use std::path::Path;

/// `folder` holds the buffers and images that the file refers to.
pub(crate) fn read(bytes: &[u8], folder: Option<&Path>) -> Result<Model> {
    let mut document = Document::open(bytes, folder)?;
    document.decompress()?;
    let mut contents = Contents::default();
    textures::read_images(&document, &mut contents)?;
    materials::read(&document, &mut contents)?;
    meshes::read(&document, &mut contents)?;
    nodes::read(&document, &mut contents)?;
    clips::read(&document, &mut contents)?;
    read_scene(&document.root, &mut contents)?;
    expressions::read(&document.source, &mut contents);
    constraints::read(&document.source, &mut contents)?;
    humanoid::read(&document.source, &mut contents);
    spring_bones::read(&document.source, &mut contents);
    contents.licenses = License::all_in(&document.source);
    hide_coarse_lods(&mut contents);
    let Document { source, uncarried, side_files, .. } = document;
    contents.unsupported.extend(uncarried);
    Model::new(Contents { source: Some(source.into()), side_files: side_files.take(), ..contents })
}

/// Reads the default scene's roots, and what our own extras say about it.
fn read_scene(root: &gltf_json::Root, contents: &mut Contents) -> Result<()> {
    if root.scenes.is_empty() {
        contents.roots = (0..contents.nodes.len()).collect();
        return Ok(());
    }
    let scene = item(&root.scenes, root.scene.unwrap_or(gltf_json::Index::new(0)), "scene")?;
    contents.roots = scene.nodes.iter().map(|node| node.value()).collect();
    if let Some(declared) = extra::<serde_json::Value>(&scene.extras, "capsule") {
        let sensible = |capsule: &Capsule| {
            [capsule.half_height, capsule.radius].iter().all(|x| (0.0..f32::MAX).contains(x))
        };
        contents.capsule = serde_json::from_value(declared).ok().filter(sensible);
        if contents.capsule.is_none() {
            let repair =
                "its capsule needs a half_height and a radius that are not negative, so one is fitted";
            contents.warnings.push(Warning::repaired("the scene", repair));
        }
    }
    let groups: Option<BTreeMap<String, Vec<String>>> = extra(&scene.extras, "sliderGroups");
    contents.slider_groups = groups.into_iter().flatten().collect();
    if let Some(declared) = extra::<serde_json::Value>(&scene.extras, "blendSpace") {
        let space: BlendSpace =
            serde_json::from_value(declared).map_err(|error| invalid!("its blend space: {error}"))?;
        space.check()?;
        contents.blend_space = Some(space);
    }
    let hidden: Vec<String> = extra(&scene.extras, "hidden").unwrap_or_default();
    for node in &mut contents.nodes {
        node.is_optional |= hidden.contains(&node.name);
    }
    if let Some(declared) = extra::<serde_json::Value>(&scene.extras, "variety") {
        match read_variety(declared) {
            Ok(rules) => contents.variety = rules,
            Err(error) => {
                contents.warnings.push(Warning::repaired("the scene", format!("{error}; it is ignored")))
            }
        }
    }
    Ok(())
}

/// The rules may be JSON inside a string, which Blender's custom properties hold most easily.
pub(super) fn read_variety(declared: serde_json::Value) -> Result<VarietyRules> {
    let rules: VarietyRules = match declared {
        serde_json::Value::String(text) => serde_json::from_str(&text),
        value => serde_json::from_value(value),
    }
    .map_err(|error| invalid!("variety: {error}"))?;
    rules.check().map(|()| rules)
}

fn item<'a, T>(items: &'a [T], index: gltf_json::Index<T>, kind: &str) -> Result<&'a T> {
    items.get(index.value()).ok_or_else(|| invalid!("{kind} {index} does not exist"))
}

fn valid<T: Copy>(value: &Checked<T>, property: &str) -> Result<T> {
    match value {
        Checked::Valid(value) => Ok(*value),
        Checked::Invalid => Err(invalid!("its {property} is not one that glTF defines")),
    }
}

fn all_extras(extras: &gltf_json::Extras) -> serde_json::Value {
    extras.as_ref().and_then(|text| serde_json::from_str(text.get()).ok()).unwrap_or_default()
}

/// Extras are anyone's to fill, so a key of another type counts as absent.
fn extra<T: serde::de::DeserializeOwned>(extras: &gltf_json::Extras, key: &str) -> Option<T> {
    serde_json::from_value(all_extras(extras).get_mut(key)?.take()).ok()
}

fn name_or(name: &Option<String>, kind: &str, index: usize) -> String {
    name.clone().filter(|name| !name.is_empty()).unwrap_or_else(|| format!("{kind}_{index}"))
}
