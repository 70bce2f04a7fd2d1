//! What VRM 0.x and 1.0 add to glTF: expressions, toon materials and a facing.

use crate::Warning;
use crate::model::{Contents, Driver, Map, Ramp};
use serde_json::Value;
use std::sync::Arc;

/// The share of a toon material's colour that glows, which stands for its shallow shading.
const TOON_GLOW: f32 = 0.3;

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

pub(super) fn read(source: &Value, contents: &mut Contents) {
    let old = &source["extensions"]["VRM"];
    let new = &source["extensions"]["VRMC_vrm"];
    contents.faces_backward = old.is_object() && !new.is_object();
    let mut names = Vec::new();
    for (name, binds) in expressions(old, new, contents) {
        // A slider of a target's own name must go on meaning that target alone.
        let is_taken = contents.meshes.iter().any(|mesh| mesh.target_names.contains(&name));
        let slider = if is_taken { format!("{name} expression") } else { name };
        for (mesh, target, weight) in binds {
            if let Some(mesh) =
                contents.meshes.get_mut(mesh).filter(|mesh| target < mesh.target_names.len() && weight > 1e-6)
            {
                Arc::make_mut(mesh).drivers.push(Driver {
                    slider: slider.clone(),
                    target,
                    ramp: Ramp::rising(1.0 / weight.min(1.0)),
                });
            }
        }
        names.push(slider);
    }
    if !names.is_empty() {
        contents.slider_groups.push(("Expression".to_owned(), names));
    }
    let groups = ["preset", "custom"]
        .into_iter()
        .filter_map(|kind| new["expressions"][kind].as_object())
        .flat_map(|all| all.values());
    let mut binds = groups.chain(items(&old["blendShapeMaster"]["blendShapeGroups"])).flat_map(|group| {
        ["materialColorBinds", "textureTransformBinds", "materialValues"].map(|key| &group[key])
    });
    if binds.any(|binds| items(binds).next().is_some()) {
        contents.warnings.push(Warning::repaired(
            "the VRM expressions",
            "what they do to materials is ignored; only morphs are sliders",
        ));
    }

    for (index, material) in contents.materials.iter_mut().enumerate() {
        if source["materials"][index]["extensions"]["VRMC_materials_mtoon"].is_object()
            || old["materialProperties"][index]["shader"] == "VRM/MToon"
        {
            material.unlit = false;
            material.metallic = 0.0;
            material.roughness = 1.0;
            if material.texture(Map::Emissive).is_none() {
                material.emissive = TOON_GLOW * material.base_color.truncate();
                material.textures[Map::Emissive as usize] = material.textures[Map::BaseColor as usize];
                material.base_color *= glam::Vec3::splat(1.0 - TOON_GLOW).extend(1.0);
            }
        }
    }
}

/// A mesh, one of its targets, and that target's weight at the expression's full.
type Bind = (usize, usize, f32);

fn expressions(old: &Value, new: &Value, contents: &Contents) -> Vec<(String, Vec<Bind>)> {
    let index = |value: &Value| usize::try_from(value.as_u64()?).ok();
    if new.is_object() {
        let bind = |bind: &Value| {
            Some((
                contents.nodes.get(index(&bind["node"])?)?.mesh?,
                index(&bind["index"])?,
                bind["weight"].as_f64()? as f32,
            ))
        };
        let named = ["preset", "custom"]
            .into_iter()
            .filter_map(|kind| new["expressions"][kind].as_object())
            .flatten();
        return named
            .map(|(name, group)| (name.clone(), items(&group["morphTargetBinds"]).filter_map(bind).collect()))
            .collect();
    }
    let bind = |bind: &Value| {
        Some((index(&bind["mesh"])?, index(&bind["index"])?, bind["weight"].as_f64()? as f32 / 100.0))
    };
    let group = |group: &Value| {
        let preset = group["presetName"].as_str().filter(|name| !matches!(*name, "" | "unknown"));
        Some((
            preset.or(group["name"].as_str())?.to_owned(),
            items(&group["binds"]).filter_map(bind).collect(),
        ))
    };
    items(&old["blendShapeMaster"]["blendShapeGroups"]).filter_map(group).collect()
}
