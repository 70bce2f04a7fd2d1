//! Writes materials and textures. Those of a glTF source are copied as they are, unless they were converted or edited.

use crate::asset::model::{
    AlphaMode, DEFAULT_REFLECTANCE, Filter, Outline, Sampler, Texture, TextureSlot, Toon, Wrap,
};
use crate::formats::gltf::extensions::{EMISSIVE_STRENGTH, MTOON, SPEC_GLOSS, VRM_EMISSIVE_MULTIPLIER};
use crate::formats::gltf::json::{fields, items, object};
use crate::{Material, Model};
use glam::{Affine2, Vec2, Vec3};
use serde_json::{Value, json};
use std::collections::BTreeSet;

/// Returns each material's index in the file. The fallback for primitives that had no material gets none.
pub(super) fn write(model: &Model, root: &mut Value) -> Vec<Option<usize>> {
    let listed = root["materials"].as_array().map_or(0, Vec::len);
    let meshes = super::written_nodes(model).flat_map(|(_, group)| &group.meshes);
    let used: BTreeSet<u32> = meshes.flat_map(crate::Mesh::materials).collect();
    let mut entries = Vec::new();
    let mut new_indices = Vec::new();
    for (index, material) in model.materials().iter().enumerate() {
        let needs_rewrite = material.is_edited || model.file().source.is_none();
        if (index >= listed && !needs_rewrite) || (super::prunes(model) && !used.contains(&(index as u32))) {
            new_indices.push(None);
            continue;
        }
        let mut entry = root["materials"][material.original.unwrap_or(index)].clone();
        if needs_rewrite {
            rewrite(model, material, &mut entry, root);
        }
        clamp_factors(&mut entry);
        new_indices.push(Some(entries.len()));
        entries.push(entry);
    }
    root["materials"] = entries.into();
    if super::prunes_images(model) {
        let all = root["textures"].take();
        let mut kept = Value::Null;
        keep_textures(&mut root["materials"], &all, &mut kept);
        root["textures"] = kept;
    }
    new_indices
}

/// Points every reference to a texture at its index in `kept`.
fn keep_textures(value: &mut Value, all: &Value, kept: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| keep_textures(item, all, kept)),
        Value::Object(fields) => {
            for (key, field) in fields.iter_mut().filter(|(key, _)| *key != "extras") {
                let index = field["index"].as_u64().filter(|_| key.ends_with("Texture"));
                match index.and_then(|index| all.get(index as usize)) {
                    Some(texture) => field["index"] = index_in(texture.clone(), kept).into(),
                    None => keep_textures(field, all, kept),
                }
            }
        }
        _ => {}
    }
}

/// How many UV sets a written material reads, in extensions that we do not draw too.
pub(super) fn uv_set_count(value: &Value) -> usize {
    let of_field = |(key, field): (&String, &Value)| {
        if key.ends_with("Texture") && key != "matcapTexture" && field.is_object() {
            let sets = [&field["texCoord"], &field["extensions"]["KHR_texture_transform"]["texCoord"]];
            return sets.iter().filter_map(|set| set.as_u64()).max().unwrap_or(0).saturating_add(1) as usize;
        }
        if key == "extras" { 0 } else { uv_set_count(field) }
    };
    fields(value).map(of_field).max().unwrap_or(0)
}

fn rewrite(model: &Model, material: &Material, entry: &mut Value, root: &mut Value) {
    let mut reference = |map: TextureSlot, extra: Value| match material.texture(map) {
        Some(texture) => merged(reference(texture, root), extra),
        None => Value::Null,
    };
    let strength = material.emissive.max_element().max(1.0);
    let (alpha_mode, cutoff) = match material.alpha {
        AlphaMode::Opaque => (None, None),
        AlphaMode::Mask { cutoff } => (Some("MASK"), Some(cutoff)),
        AlphaMode::Blend => (Some("BLEND"), None),
    };
    let own = json!({
        "name": material.name,
        "pbrMetallicRoughness": {
            "baseColorFactor": material.base_color.to_array(),
            "baseColorTexture": reference(TextureSlot::BaseColor, json!({})),
            "metallicFactor": material.metallic,
            "roughnessFactor": material.roughness,
            "metallicRoughnessTexture": reference(TextureSlot::MetallicRoughness, json!({})),
        },
        "normalTexture": reference(TextureSlot::Normal, json!({"scale": material.normal_scale})),
        "occlusionTexture": reference(TextureSlot::Occlusion, json!({"strength": material.occlusion_strength})),
        "emissiveTexture": reference(TextureSlot::Emissive, json!({})),
        "emissiveFactor": (material.emissive / strength).to_array(),
        "alphaMode": alpha_mode,
        "alphaCutoff": cutoff,
        "doubleSided": material.double_sided,
    });
    *entry = merged(entry.take(), own);
    for (key, _) in [("subsurface", material.subsurface), ("softEdge", material.has_soft_edge)]
        .into_iter()
        .filter(|extra| extra.1)
    {
        object(&mut entry["extras"]).insert(key.to_owned(), true.into());
    }

    let extensions = object(&mut entry["extensions"]);
    extensions.remove(VRM_EMISSIVE_MULTIPLIER);
    let mut set = |name: &str, value: Option<Value>| drop(extensions.insert(name.to_owned(), value.into()));
    set(EMISSIVE_STRENGTH, (strength > 1.0).then(|| json!({"emissiveStrength": strength})));
    if material.transmission > 0.0 {
        let texture = reference(TextureSlot::Transmission, json!({}));
        let transmission =
            json!({"transmissionFactor": material.transmission, "transmissionTexture": texture});
        set("KHR_materials_transmission", Some(transmission));
    }
    if material.unlit {
        set("KHR_materials_unlit", Some(json!({})));
    }
    if let Some(toon) = material.toon {
        set(MTOON, Some(mtoon(model, toon, &mut reference)));
    }
    let was_converted = extensions.remove(SPEC_GLOSS).is_some();
    let is_stated =
        ["KHR_materials_specular", "KHR_materials_ior"].iter().any(|&name| extensions.contains_key(name));
    // With this extension three.js makes a physical material, even of one that is unlit or MToon.
    let is_unusual = !material.reflectance.abs_diff_eq(Vec3::splat(DEFAULT_REFLECTANCE), 1e-6);
    if (was_converted || !is_stated) && is_unusual && !material.unlit && material.toon.is_none() {
        let tint = material.reflectance / DEFAULT_REFLECTANCE;
        extensions
            .insert("KHR_materials_specular".to_owned(), json!({"specularColorFactor": tint.to_array()}));
    }
}

fn mtoon(model: &Model, toon: Toon, reference: &mut impl FnMut(TextureSlot, Value) -> Value) -> Value {
    // VRM 0.x has any number for a queue, and 1.0 has ten, so they are ranked.
    let others = model
        .materials()
        .iter()
        .filter(|other| other.alpha == AlphaMode::Blend)
        .filter_map(|other| other.toon);
    let offsets: BTreeSet<i32> = others
        .filter(|other| other.writes_depth == toon.writes_depth)
        .map(|other| other.queue_offset)
        .collect();
    let range = if toon.writes_depth { 0..=9 } else { -9..=0 };
    let offset = if offsets.iter().chain([&toon.queue_offset]).all(|offset| range.contains(offset)) {
        toon.queue_offset
    } else {
        range.start() + offsets.range(..toon.queue_offset).count().min(9) as i32
    };
    json!({
        "specVersion": "1.0",
        "transparentWithZWrite": toon.writes_depth,
        "renderQueueOffsetNumber": offset,
        "shadeColorFactor": toon.shade.to_array(),
        "shadeMultiplyTexture": reference(TextureSlot::Shade, json!({})),
        "shadingShiftFactor": toon.shift,
        "shadingShiftTexture": reference(TextureSlot::ShadeShift, json!({"scale": toon.shift_scale})),
        "shadingToonyFactor": toon.toony,
        "giEqualizationFactor": toon.gi_equalization,
        "matcapFactor": toon.matcap.to_array(),
        "matcapTexture": reference(TextureSlot::Matcap, json!({})),
        "parametricRimColorFactor": toon.rim.to_array(),
        "parametricRimFresnelPowerFactor": toon.rim_power,
        "parametricRimLiftFactor": toon.rim_lift,
        "rimMultiplyTexture": reference(TextureSlot::Rim, json!({})),
        "rimLightingMixFactor": toon.rim_lighting,
        "outlineWidthMode": match toon.outline {
            Outline::None => "none",
            Outline::Meters(_) => "worldCoordinates",
            Outline::OnScreen(_) => "screenCoordinates",
        },
        "outlineWidthFactor": toon.outline.width(),
        "outlineWidthMultiplyTexture": reference(TextureSlot::OutlineWidth, json!({})),
        "outlineColorFactor": toon.outline_color.to_array(),
        "outlineLightingMixFactor": toon.outline_lighting,
    })
}

/// The first object, with the fields of the second in place of its own.
fn merged(mut first: Value, mut second: Value) -> Value {
    object(&mut first).append(object(&mut second));
    first
}

fn reference(texture: &Texture, root: &mut Value) -> Value {
    let sampler = index_in(sampler(texture.sampler), &mut root["samplers"]);
    let index = index_in(json!({"source": texture.image, "sampler": sampler}), &mut root["textures"]);
    let mut reference = json!({"index": index, "texCoord": texture.mapping.uv_set});
    let transform = texture.mapping.transform;
    if transform != Affine2::IDENTITY {
        let (scale, angle) = if transform.x_axis.y == 0.0 || transform.matrix2.determinant() == 0.0 {
            (Vec2::new(transform.x_axis.x, transform.y_axis.y), 0.0)
        } else {
            let (scale, angle, _) = transform.to_scale_angle_translation();
            (scale, angle)
        };
        reference["extensions"]["KHR_texture_transform"] = json!({"scale": scale.to_array(), "rotation": -angle, "offset": transform.translation.to_array()});
    }
    reference
}

/// The index of an entry in a list, to which it is added if it is new.
fn index_in(entry: Value, list: &mut Value) -> usize {
    let mut entries = if let Value::Array(entries) = list.take() { entries } else { Vec::new() };
    let new_index = entries.iter().position(|known| *known == entry).unwrap_or(entries.len());
    if new_index == entries.len() {
        entries.push(entry);
    }
    *list = entries.into();
    new_index
}

fn sampler(sampler: Sampler) -> Value {
    use Filter::{Linear, Nearest};
    let [s, t] = sampler.wrap.map(|wrap| match wrap {
        Wrap::Repeat => 10497,
        Wrap::Mirror => 33648,
        Wrap::Clamp => 33071,
    });
    let filter = |filter, mipmaps| match (filter, mipmaps) {
        (Nearest, None) => 9728,
        (Linear, None) => 9729,
        (Nearest, Some(Nearest)) => 9984,
        (Linear, Some(Nearest)) => 9985,
        (Nearest, Some(Linear)) => 9986,
        (Linear, Some(Linear)) => 9987,
    };
    json!({"wrapS": s, "wrapT": t, "magFilter": filter(sampler.magnify, None), "minFilter": filter(sampler.minify, sampler.mipmaps)})
}

/// Exporters write factors that glTF forbids, such as an emission past 1.
fn clamp_factors(entry: &mut Value) {
    let emissive: Vec<f64> = items(&entry["emissiveFactor"]).filter_map(Value::as_f64).collect();
    let peak = emissive.iter().copied().fold(1.0, f64::max);
    if peak > 1.0 {
        entry["emissiveFactor"] = emissive.iter().map(|channel| channel / peak).collect();
        let strength = object(&mut entry["extensions"]).entry(EMISSIVE_STRENGTH).or_insert(Value::Null);
        *strength = json!({"emissiveStrength": peak * strength["emissiveStrength"].as_f64().unwrap_or(1.0)});
    }
    for (pointer, max) in [
        ("/emissiveFactor", 1.0),
        ("/alphaCutoff", f64::MAX),
        ("/occlusionTexture/strength", 1.0),
        ("/pbrMetallicRoughness/baseColorFactor", 1.0),
        ("/pbrMetallicRoughness/metallicFactor", 1.0),
        ("/pbrMetallicRoughness/roughnessFactor", 1.0),
    ] {
        let factors = match entry.pointer_mut(pointer) {
            Some(Value::Array(factors)) => &mut factors[..],
            Some(factor) => std::slice::from_mut(factor),
            None => continue,
        };
        for factor in factors {
            if let Some(stray) = factor.as_f64().filter(|number| !(0.0..=max).contains(number)) {
                *factor = stray.clamp(0.0, max).into();
            }
        }
    }
}
