//! Embeds images in the GLB, each as a PNG or a JPEG.

use super::buffer::{Buffer, ViewUsage};
use crate::formats::gltf::json::{items_mut, object};
use crate::formats::images::{allowed_files, as_png_or_jpeg};
use crate::{Model, Result};
use rustc_hash::FxHashMap;
use serde_json::Value;
use std::collections::hash_map::Entry;
use std::path::PathBuf;

/// Leaves out the images that no texture shows, such as the inputs of a composited one. Returns the files that
/// were embedded.
pub(super) fn write(model: &Model, root: &mut Value, buffer: &mut Buffer) -> Result<Vec<PathBuf>> {
    // A source's own images keep their indices, which its extensions may refer to.
    let listed = if super::prunes_images(model) { 0 } else { root["images"].as_array().map_or(0, Vec::len) };
    let mut kept: Vec<usize> = (0..listed).collect();
    let mut new_indices: FxHashMap<usize, usize> = (0..listed).zip(0..).collect();
    for texture in items_mut(root, "textures") {
        let image = texture["source"].as_u64().map(|image| image as usize);
        if let Some(image) = image.filter(|&image| image < model.images().len()) {
            let new_index = *new_indices.entry(image).or_insert_with(|| {
                kept.push(image);
                kept.len() - 1
            });
            texture["source"] = new_index.into();
        }
    }

    let files = allowed_files(kept.iter().filter_map(|&index| model.images().get(index)?.as_ref()))?;

    let mut stored = FxHashMap::default();
    let mut written = Vec::new();
    for index in kept {
        let mut entry = root["images"][index].clone();
        let fields = object(&mut entry);
        fields.remove("bufferView");
        match model.images().get(index).and_then(Option::as_ref) {
            Some(image) => {
                let (mime, view) = match stored.entry(image.bytes.as_ptr()) {
                    Entry::Occupied(known) => *known.get(),
                    Entry::Vacant(slot) => {
                        let (mime, bytes) = as_png_or_jpeg(&image.bytes)
                            .map_err(|error| error.at(format!("image {:?}", image.name)))?;
                        *slot.insert((mime, buffer.view(&bytes, ViewUsage::Other)))
                    }
                };
                fields.remove("uri");
                fields.entry("name").or_insert(image.name.clone().into());
                entry["mimeType"] = mime.into();
                entry["bufferView"] = view.into();
            }
            // One that could not be read keeps its reference, in case it turns up.
            None => drop(fields.entry("uri").or_insert(format!("image_{index}").into())),
        }
        written.push(entry);
    }
    root["images"] = written.into();
    Ok(files)
}
