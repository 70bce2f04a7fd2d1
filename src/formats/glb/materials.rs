//! Materials, textures and images. A glTF source's are copied as they are, with all their extensions.

use super::buffer::{Buffer, Use};
use crate::formats::images;
use crate::model::{Alpha, Map, Wrap};
use crate::{Material, Model, Result};
use serde_json::{Value, json};

/// How many of the model's materials are written. One past these stands for a glTF's having none.
pub(super) fn count(model: &Model) -> u32 {
    let listed = |source: &Value| source["materials"].as_array().map_or(0, Vec::len);
    model.file().source.as_deref().map_or(model.materials().len(), listed) as u32
}

pub(super) fn write(model: &Model, root: &mut Value, buffer: &mut Buffer) -> Result<()> {
    if model.file().source.is_none() {
        let mut textures = Vec::new();
        let mut samplers = Vec::new();
        root["materials"] =
            model.materials().iter().map(|source| material(source, &mut textures, &mut samplers)).collect();
        root["textures"] = textures.into();
        root["samplers"] = samplers.into();
    }
    for (index, own) in model.materials().iter().enumerate().filter(|(_, own)| own.is_edited) {
        if let Some(entry) = root["materials"].get_mut(index) {
            write_factors(own, entry);
        }
    }
    let mut written = Vec::new();
    for (index, image) in model.images().iter().enumerate() {
        let mut entry = root["images"][index].clone();
        // One that could not be read keeps its reference, in case it turns up.
        let fields = super::object(&mut entry);
        fields.remove("bufferView");
        match image {
            Some(image) => {
                let (mime, bytes) = images::as_png_or_jpeg(&image.bytes)
                    .map_err(|error| error.at(format!("image {:?}", image.name)))?;
                fields.remove("uri");
                fields.entry("name").or_insert(image.name.clone().into());
                entry["mimeType"] = mime.into();
                entry["bufferView"] = buffer.view(&bytes, Use::Other).into();
            }
            None => drop(fields.entry("uri").or_insert(format!("image_{index}").into())),
        }
        written.push(entry);
    }
    root["images"] = written.into();
    Ok(())
}

fn material(material: &Material, textures: &mut Vec<Value>, samplers: &mut Vec<Value>) -> Value {
    let mut reference = |map: Map| {
        let Some(texture) = material.texture(map) else { return Value::Null };
        let [s, t] = texture.sampler.wrap.map(|wrap| if wrap == Wrap::Clamp { 33071 } else { 10497 });
        samplers.push(json!({"wrapS": s, "wrapT": t}));
        textures.push(json!({"source": texture.image, "sampler": samplers.len() - 1}));
        let mut reference = json!({"index": textures.len() - 1, "texCoord": texture.mapping.uv_set});
        if texture.mapping.transform != glam::Affine2::IDENTITY {
            let (scale, angle, offset) = texture.mapping.transform.to_scale_angle_translation();
            reference["extensions"]["KHR_texture_transform"] =
                json!({"scale": scale.to_array(), "rotation": -angle, "offset": offset.to_array()});
        }
        reference
    };
    let mut entry = json!({
        "name": material.name,
        "pbrMetallicRoughness": {
            "baseColorTexture": reference(Map::BaseColor),
        },
        "normalTexture": reference(Map::Normal),
        "occlusionTexture": reference(Map::Occlusion),
        "emissiveTexture": reference(Map::Emissive),
        "emissiveFactor": material.emissive.min(glam::Vec3::ONE).to_array(),
        "doubleSided": material.double_sided,
    });
    write_factors(material, &mut entry);
    entry
}

fn write_factors(material: &Material, entry: &mut Value) {
    let pbr = super::object(&mut entry["pbrMetallicRoughness"]);
    pbr.insert("baseColorFactor".to_owned(), json!(material.base_color.to_array()));
    pbr.insert("metallicFactor".to_owned(), material.metallic.into());
    pbr.insert("roughnessFactor".to_owned(), material.roughness.into());
    match material.alpha {
        Alpha::Opaque => {}
        Alpha::Mask { cutoff } => (entry["alphaMode"], entry["alphaCutoff"]) = ("MASK".into(), cutoff.into()),
        Alpha::Blend => entry["alphaMode"] = "BLEND".into(),
    }
}
