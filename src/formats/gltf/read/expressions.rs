//! Reads the expressions of VRM 0.x and 1.0 as sliders, and which way the model faces.

use super::mtoon::{vrm0_color, vrm0_transform};
use crate::Warning;
use crate::asset::model::{
    Contents, Driver, EXPRESSION_GROUP, Expression, ExpressionOverride, MAX_MATERIAL_CHANGES, Material,
    MaterialChange, MaterialProperty, OverrideMode, Ramp, TextureSlot,
};
use crate::formats::gltf::extensions::{COLOR_BINDS, OVERRIDABLE};
use crate::formats::gltf::json::{fields, index, items, number, vec2, vec4};
use glam::{Affine2, Vec2, Vec4, Vec4Swizzles};
use serde_json::Value;
use std::sync::Arc;

/// One expression, in either version.
struct VrmExpression {
    name: String,
    is_binary: bool,
    /// A mesh, one of its targets, and that target's weight when the expression is at 1.
    morphs: Vec<(usize, usize, f32)>,
    /// Its changes to materials, with `None` for each that cannot be made.
    changes: Vec<Option<MaterialChange>>,
    /// How it overrides each of `OVERRIDABLE`.
    overrides: [Option<OverrideMode>; 3],
}

pub(super) fn read(source: &Value, contents: &mut Contents) {
    let vrm0 = &source["extensions"]["VRM"];
    let vrm1 = &source["extensions"]["VRMC_vrm"];
    contents.is_vrm = vrm0.is_object() || vrm1.is_object();
    contents.faces_backward = vrm0.is_object() && !vrm1.is_object();
    let all =
        if vrm1.is_object() { vrm1_expressions(vrm1, contents) } else { vrm0_expressions(vrm0, contents) };
    let mut names = Vec::new();
    let mut counts = vec![0; contents.materials.len()];
    contents.overrides = overrides(&all, contents);
    for VrmExpression { name, is_binary, morphs, changes, .. } in all {
        let slider = slider_name(&name, contents);
        let ramp = |weight: f32| Ramp { is_binary, ..Ramp::rising(1.0 / weight.min(1.0)) };
        for (mesh, target, weight) in morphs {
            if let Some(mesh) =
                contents.meshes.get_mut(mesh).filter(|mesh| target < mesh.target_names.len() && weight > 1e-6)
            {
                let driver = Driver { slider: slider.clone(), target, ramp: ramp(weight) };
                Arc::make_mut(mesh).drivers.push(driver);
            }
        }
        let listed = changes.len();
        let mut changes: Vec<MaterialChange> = changes.into_iter().flatten().collect();
        changes.retain(|change| {
            counts[change.material] += 1;
            counts[change.material] <= MAX_MATERIAL_CHANGES && change.by.is_finite()
        });
        if changes.len() < listed {
            let repair = format!("{} of its changes to materials cannot be made", listed - changes.len());
            contents.warnings.push(Warning::repaired(format!("expression {slider:?}"), repair));
        }
        if !changes.is_empty() {
            contents.expressions.push(Expression { slider: slider.clone(), ramp: ramp(1.0), changes });
        }
        names.push(slider);
    }
    if !names.is_empty() {
        contents.slider_groups.push((EXPRESSION_GROUP.to_owned(), names));
    }
}

/// An expression that shares its name with a morph target gets a suffix, so that the target keeps its own slider.
fn slider_name(expression: &str, contents: &Contents) -> String {
    let is_taken = contents.meshes.iter().any(|mesh| mesh.target_names.iter().any(|name| name == expression));
    if is_taken { format!("{expression} expression") } else { expression.to_owned() }
}

fn overrides(all: &[VrmExpression], contents: &Contents) -> Vec<ExpressionOverride> {
    let mut overrides = Vec::new();
    for (kind, (_, presets)) in OVERRIDABLE.into_iter().enumerate() {
        let (overridden, others): (Vec<&VrmExpression>, Vec<&VrmExpression>) =
            all.iter().partition(|one| presets.contains(&one.name.as_str()));
        let overrider = |one: &VrmExpression| {
            let restraint = one.overrides[kind]?;
            // A binary expression is wholly on or off, and so is its override.
            let restraint = if one.is_binary { OverrideMode::PastHalf } else { restraint };
            Some((slider_name(&one.name, contents), restraint))
        };
        let by: Vec<_> = others.into_iter().filter_map(overrider).collect();
        if !by.is_empty() {
            let to_override = |one: &VrmExpression| ExpressionOverride {
                slider: slider_name(&one.name, contents),
                is_binary: one.is_binary,
                by: by.clone(),
            };
            overrides.extend(overridden.into_iter().take(presets.len()).map(to_override));
        }
    }
    overrides
}

fn vrm1_expressions(vrm: &Value, contents: &Contents) -> Vec<VrmExpression> {
    let morph = |bind: &Value| {
        let mesh = contents.nodes.get(index(&bind["node"])?)?.mesh?;
        Some((mesh, index(&bind["index"])?, number(&bind["weight"], 0.0)))
    };
    let recolor = |bind: &Value| {
        let setting = COLOR_BINDS.iter().find(|(name, _)| bind["type"] == *name)?.1;
        let target = vec4(&bind["targetValue"], Vec4::W);
        color_change(&contents.materials, index(&bind["material"])?, setting, target)
    };
    let shift = |bind: &Value| {
        let scale = vec2(&bind["scale"], Vec2::ONE);
        let offset = vec2(&bind["offset"], Vec2::ZERO);
        let target = Affine2::from_scale_angle_translation(scale, 0.0, offset);
        uv_change(&contents.materials, index(&bind["material"])?, target, [true; 2])
    };
    let groups = ["preset", "custom"].into_iter().flat_map(|kind| fields(&vrm["expressions"][kind]));
    let listed = |(name, group): (&String, &Value)| VrmExpression {
        name: name.clone(),
        overrides: OVERRIDABLE.map(|(key, _)| match group[key].as_str() {
            Some("block") => Some(OverrideMode::Whole),
            Some("blend") => Some(OverrideMode::InProportion),
            _ => None,
        }),
        is_binary: group["isBinary"] == true,
        morphs: items(&group["morphTargetBinds"]).filter_map(morph).collect(),
        changes: items(&group["materialColorBinds"])
            .map(recolor)
            .chain(items(&group["textureTransformBinds"]).map(shift))
            .collect(),
    };
    groups.map(listed).collect()
}

fn vrm0_expressions(vrm: &Value, contents: &Contents) -> Vec<VrmExpression> {
    let materials = &contents.materials;
    let morph = |bind: &Value| {
        Some((index(&bind["mesh"])?, index(&bind["index"])?, number(&bind["weight"], 0.0) / 100.0))
    };
    let change = |bind: &Value| {
        let material = materials.iter().position(|material| bind["materialName"] == material.name)?;
        let value = vec4(&bind["targetValue"], Vec4::W);
        let color =
            |setting| color_change(materials, material, setting, vrm0_color(&bind["targetValue"], Vec4::W));
        let shift = |axes| uv_change(materials, material, vrm0_transform(value.xy(), value.zw()), axes);
        match bind["propertyName"].as_str()? {
            "_Color" => color(MaterialProperty::BaseColor),
            "_ShadeColor" => color(MaterialProperty::Shade),
            "_RimColor" => color(MaterialProperty::Rim),
            "_OutlineColor" => color(MaterialProperty::Outline),
            "_EmissionColor" => color_change(materials, material, MaterialProperty::Emissive, value),
            "_MainTex_ST" => shift([true, true]),
            "_MainTex_ST_S" => shift([true, false]),
            "_MainTex_ST_T" => shift([false, true]),
            _ => None,
        }
    };
    let listed = |group: &Value| {
        let preset = group["presetName"].as_str().filter(|name| !matches!(*name, "" | "unknown"));
        Some(VrmExpression {
            name: preset.or(group["name"].as_str())?.to_owned(),
            is_binary: group["isBinary"] == true,
            morphs: items(&group["binds"]).filter_map(morph).collect(),
            changes: items(&group["materialValues"]).map(change).collect(),
            overrides: [None; 3],
        })
    };
    items(&vrm["blendShapeMaster"]["blendShapeGroups"]).filter_map(listed).collect()
}

fn color_change(
    materials: &[Material],
    material: usize,
    setting: MaterialProperty,
    target: Vec4,
) -> Option<MaterialChange> {
    Some(MaterialChange { material, setting, by: target - materials.get(material)?.setting(setting) })
}

/// The change that gives a material's textures this transform in place of their own, along these axes.
fn uv_change(
    materials: &[Material],
    material: usize,
    target: Affine2,
    axes: [bool; 2],
) -> Option<MaterialChange> {
    let main = materials.get(material)?.texture(TextureSlot::BaseColor);
    let own = main.map_or(Affine2::IDENTITY, |texture| texture.mapping.transform);
    let is_upright = own.x_axis.y == 0.0;
    let own_scale = if is_upright {
        Vec2::new(own.x_axis.x, own.y_axis.y)
    } else {
        Vec2::new(own.x_axis.length(), own.y_axis.length())
    };
    let wanted = Vec2::new(target.x_axis.x, target.y_axis.y);
    // Both may be zero, for a texture that is one row.
    let scale = Vec2::select(wanted.cmpeq(own_scale), Vec2::ONE, wanted / own_scale);
    let offset = target.translation - scale * own.translation;
    let along = Vec2::from(axes.map(f32::from));
    Some(MaterialChange {
        material,
        setting: MaterialProperty::Uvs,
        by: Vec4::from((along * (scale - 1.0), along * offset)),
    })
}
