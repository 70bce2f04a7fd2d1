//! A model's sliders as VRM 1.0's expressions.

use crate::Model;
use crate::asset::model::{
    MaterialChange, MaterialProperty, OverrideMode, Slider, TextureSlot, VRM_PRESETS, slider_bindings,
};
use crate::base::names::words;
use crate::formats::gltf::extensions::{COLOR_BINDS, OVERRIDABLE};
use glam::{Vec2, Vec4Swizzles};
use serde_json::{Map, Value, json};

/// The reader adds this to an expression that shares its name with a morph target.
const SUFFIX: &str = " expression";

/// A name as `VrmPreset::recipes` spells it. Exporters put the deformer's name and a dot before it.
fn recipe_name(name: &str) -> String {
    let side = |word: String| match word.as_str() {
        "l" => "left".to_owned(),
        "r" => "right".to_owned(),
        _ => word,
    };
    words(name.trim_end_matches(SUFFIX).rsplit('.').next().unwrap_or(name)).into_iter().map(side).collect()
}

/// `root` must have its nodes already, and `materials` is each material's index in it.
pub(super) fn expressions(model: &Model, root: &Value, materials: &[Option<usize>]) -> Value {
    let mut sliders: Vec<Slider> = model.sliders();
    let is_driver = |slider: &Slider| {
        model.mesh_nodes().flat_map(|(_, group)| &group.drivers).any(|driver| driver.slider == slider.name)
            || model.expressions().any(|(_, expression)| expression.slider == slider.name)
    };
    // An expression has no negative side, and a blend space is no sum of targets.
    let axes = model.file().blend_space.as_ref().map_or(0, |space| space.axes.len());
    sliders.drain(..axes);
    sliders.retain(|slider| slider.max > 0.0 && (!slider.is_covered || !model.file().is_vrm));
    sliders.sort_by_key(|slider| !is_driver(slider));
    let find = |name: &str| sliders.iter().find(|slider| recipe_name(&slider.name) == name);

    let (mut presets, mut renamed) = (Map::new(), Vec::new());
    for preset in &VRM_PRESETS {
        let own = [preset.name, preset.old_name].into_iter().find_map(|name| find(&recipe_name(name)));
        let mixed = || {
            preset.recipes.iter().find_map(|recipe| recipe.split(' ').map(find).collect::<Option<Vec<_>>>())
        };
        renamed.extend(own.map(|slider| &slider.name));
        if let Some(parts) = own.map(|slider| vec![slider]).or_else(mixed) {
            presets.insert(preset.name.to_owned(), expression(model, &parts, root, materials));
        }
    }
    let is_custom =
        |slider: &&Slider| !renamed.contains(&&slider.name) && (is_driver(slider) || !model.file().is_vrm);
    let custom = sliders.iter().filter(is_custom).map(|slider| {
        (slider.name.trim_end_matches(SUFFIX).to_owned(), expression(model, &[slider], root, materials))
    });
    let custom: Map<_, _> =
        custom.filter(|(name, _)| VRM_PRESETS.iter().all(|preset| preset.name != name)).collect();
    json!({"preset": presets, "custom": custom})
}

/// The expression that puts all of these sliders at 1.
fn expression(model: &Model, sliders: &[&Slider], root: &Value, materials: &[Option<usize>]) -> Value {
    let is_chosen = |name: &str| sliders.iter().any(|slider| slider.name == name);
    let (mut morphs, mut is_binary) = (Vec::new(), false);
    for (node, group) in model.mesh_nodes().filter(|&(node, _)| !root["nodes"][node]["mesh"].is_null()) {
        for binding in slider_bindings(&group.target_names, &group.drivers)
            .iter()
            .filter(|binding| is_chosen(binding.slider))
        {
            let weight = binding.ramp.weight(1.0);
            is_binary |= binding.ramp.is_binary;
            morphs.extend(
                (weight > 0.0).then(|| json!({"node": node, "index": binding.target, "weight": weight})),
            );
        }
    }
    let (mut colors, mut transforms) = (Vec::new(), Vec::new());
    for (_, own) in model.expressions().filter(|(_, own)| is_chosen(&own.slider)) {
        is_binary |= own.ramp.is_binary;
        for &MaterialChange { material, setting, by } in &own.changes {
            let (Some(index), material) = (materials[material], &model.materials()[material]) else {
                continue;
            };
            let target = material.setting(setting) + by;
            if let Some((name, _)) = COLOR_BINDS.iter().find(|bind| bind.1 == setting) {
                let target = if setting == MaterialProperty::BaseColor { target } else { target.with_w(1.0) };
                colors.push(json!({"material": index, "type": name, "targetValue": target.to_array()}));
            } else {
                let own = material
                    .texture(TextureSlot::BaseColor)
                    .map(|texture| texture.mapping.transform)
                    .unwrap_or_default();
                let scale = target.xy() * Vec2::new(own.x_axis.x, own.y_axis.y);
                let offset = target.xy() * own.translation + target.zw();
                transforms
                    .push(json!({"material": index, "scale": scale.to_array(), "offset": offset.to_array()}));
            }
        }
    }
    let mut entry = json!({"isBinary": is_binary, "morphTargetBinds": morphs, "materialColorBinds": colors, "textureTransformBinds": transforms});
    for (key, presets) in OVERRIDABLE {
        let overridden = model
            .file()
            .overrides
            .iter()
            .filter(|one| presets.contains(&one.slider.trim_end_matches(SUFFIX)));
        let mode = overridden.flat_map(|one| &one.by).find(|(slider, _)| is_chosen(slider));
        entry[key] = mode
            .map(|(_, mode)| if matches!(mode, OverrideMode::InProportion) { "blend" } else { "block" })
            .into();
    }
    entry
}
