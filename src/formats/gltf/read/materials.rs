//! Reads glTF materials, and warns of the extensions that are not drawn.

use super::textures::Textures;
use super::{Document, mtoon, name_or, spec_gloss, valid};
use crate::asset::model::{AlphaMode, Contents, Material, TextureSlot};
use crate::formats::gltf::extensions::{EMISSIVE_STRENGTH, MTOON, SPEC_GLOSS, VRM_EMISSIVE_MULTIPLIER};
use crate::formats::gltf::json::{color, fields, fraction, number};
use crate::formats::images::Compositor;
use crate::{Result, Warning};
use glam::Vec3;
use gltf_json::material::AlphaMode as GltfAlphaMode;
use serde_json::Value;

/// Extensions that are not drawn, each with the factor without which it does nothing.
const UNSUPPORTED: [(&str, &str, &str); 7] = [
    ("KHR_materials_anisotropy", "anisotropyStrength", "anisotropy"),
    ("KHR_materials_clearcoat", "clearcoatFactor", "clear coat"),
    ("KHR_materials_diffuse_transmission", "diffuseTransmissionFactor", "diffuse transmission"),
    ("KHR_materials_dispersion", "dispersion", "dispersion"),
    ("KHR_materials_iridescence", "iridescenceFactor", "iridescence"),
    ("KHR_materials_sheen", "sheenColorFactor", "sheen"),
    ("KHR_materials_volume", "thicknessFactor", "refraction and absorption"),
];
const SUPPORTED: [&str; 8] = [
    VRM_EMISSIVE_MULTIPLIER,
    EMISSIVE_STRENGTH,
    "KHR_materials_ior",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    MTOON,
    SPEC_GLOSS,
];

pub(super) fn read(document: &Document, contents: &mut Contents) -> Result<()> {
    let mut compositor = Compositor::new(&document.budget);
    for index in 0..document.root.materials.len() {
        let material = material(document, index, &mut compositor, contents);
        contents.materials.push(material.map_err(|error| error.at(format!("material {index}")))?);
    }
    Ok(())
}

fn material(
    document: &Document,
    index: usize,
    compositor: &mut Compositor,
    contents: &mut Contents,
) -> Result<Material> {
    let json = &document.source["materials"][index];
    let textures = Textures { root: &document.root, images: &contents.images };
    let mut material = factors(&document.root.materials[index], json, index)?;
    let mut lost = unsupported_features(json);
    for (map, reference) in [
        (TextureSlot::BaseColor, &json["pbrMetallicRoughness"]["baseColorTexture"]),
        (TextureSlot::MetallicRoughness, &json["pbrMetallicRoughness"]["metallicRoughnessTexture"]),
        (TextureSlot::Normal, &json["normalTexture"]),
        (TextureSlot::Occlusion, &json["occlusionTexture"]),
        (TextureSlot::Emissive, &json["emissiveTexture"]),
        (TextureSlot::Transmission, &json["extensions"]["KHR_materials_transmission"]["transmissionTexture"]),
    ] {
        textures.set(&mut material, map, reference)?;
    }
    let vrm0 = &document.source["extensions"]["VRM"]["materialProperties"][index];
    mtoon::read(json, vrm0, textures, &mut material, &mut lost)?;
    if material.toon.is_none() && !material.unlit {
        spec_gloss::read(json, &document.root, compositor, contents, &mut material)?;
    }
    if material.unlit {
        material.transmission = 0.0;
        material.textures[TextureSlot::BaseColor as usize + 1..].fill(None);
    }
    if !lost.is_empty() {
        let repair = format!("it is drawn without its {}", lost.join(", "));
        contents.warnings.push(Warning::repaired(format!("material {:?}", material.name), repair));
    }
    Ok(material)
}

fn factors(source: &gltf_json::Material, json: &Value, index: usize) -> Result<Material> {
    let pbr = &source.pbr_metallic_roughness;
    let extensions = &json["extensions"];
    let strength = number(&extensions[EMISSIVE_STRENGTH]["emissiveStrength"], 1.0)
        * number(&extensions[VRM_EMISSIVE_MULTIPLIER]["emissiveMultiplier"], 1.0);
    let ior = number(&extensions["KHR_materials_ior"]["ior"], 1.5).max(0.0);
    let specular = &extensions["KHR_materials_specular"];
    let tinted = ((ior - 1.0) / (ior + 1.0)).powi(2) * color(&specular["specularColorFactor"], Vec3::ONE);
    Ok(Material {
        name: name_or(&source.name, "material", index),
        base_color: pbr.base_color_factor.0.into(),
        metallic: pbr.metallic_factor.0,
        roughness: pbr.roughness_factor.0,
        reflectance: tinted.min(Vec3::ONE) * fraction(&specular["specularFactor"], 1.0),
        transmission: fraction(&extensions["KHR_materials_transmission"]["transmissionFactor"], 0.0),
        emissive: Vec3::from(source.emissive_factor.0) * strength,
        normal_scale: source.normal_texture.as_ref().map_or(1.0, |map| map.scale),
        occlusion_strength: source.occlusion_texture.as_ref().map_or(1.0, |map| map.strength.0),
        alpha: match valid(&source.alpha_mode, "alphaMode")? {
            GltfAlphaMode::Opaque => AlphaMode::Opaque,
            GltfAlphaMode::Mask => {
                AlphaMode::Mask { cutoff: source.alpha_cutoff.map_or(0.5, |cutoff| cutoff.0) }
            }
            GltfAlphaMode::Blend => AlphaMode::Blend,
        },
        double_sided: source.double_sided,
        unlit: extensions["KHR_materials_unlit"].is_object(),
        subsurface: json["extras"]["subsurface"] == true,
        has_soft_edge: json["extras"]["softEdge"] == true,
        ..Material::fallback()
    })
}

fn unsupported_features(json: &Value) -> Vec<String> {
    let mut lost = Vec::new();
    for (name, extension) in fields(&json["extensions"]) {
        match UNSUPPORTED.iter().find(|(known, ..)| known == name) {
            Some((_, factor, what)) => {
                let factor = &extension[factor];
                if number(factor, 0.0) > 0.0 || color(factor, Vec3::ZERO) != Vec3::ZERO {
                    lost.push((*what).to_owned());
                }
            }
            None if SUPPORTED.contains(&name.as_str()) => {}
            None => lost.push(format!("extension {name:?}")),
        }
    }
    let specular = &json["extensions"]["KHR_materials_specular"];
    if specular["specularTexture"].is_object() || specular["specularColorTexture"].is_object() {
        lost.push("specular texture".to_owned());
    }
    lost
}
