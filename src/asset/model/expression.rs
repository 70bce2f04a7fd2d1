//! What VRM's expressions do besides morphing: they change materials, and override each other.

use super::material::{Material, TextureSlot};
use super::slider_bindings::Ramp;
use glam::{Affine2, Vec4, Vec4Swizzles};
use std::collections::BTreeMap;

/// One material may have this many changes, over all expressions.
pub(crate) const MAX_MATERIAL_CHANGES: usize = 64;

/// An expression that changes materials. It has a channel of its own, after those of every node.
#[derive(Clone, Debug)]
pub(crate) struct Expression {
    pub slider: String,
    pub ramp: Ramp,
    pub changes: Vec<MaterialChange>,
}

/// What a full weight adds to one property of one material.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MaterialChange {
    pub material: usize,
    pub setting: MaterialProperty,
    pub by: Vec4,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MaterialProperty {
    BaseColor,
    Emissive,
    Shade,
    Matcap,
    Rim,
    Outline,
    /// A scale and then an offset for every texture's coordinates, after their own transforms.
    Uvs,
}

/// A slider that others suppress, so that a smile's closed eyes do not blink as well.
#[derive(Clone, Debug)]
pub(crate) struct ExpressionOverride {
    pub slider: String,
    pub is_binary: bool,
    pub by: Vec<(String, OverrideMode)>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum OverrideMode {
    Whole,
    InProportion,
    PastHalf,
}

impl ExpressionOverride {
    /// The fraction of its value that the slider keeps, given the values of the others.
    pub fn kept_fraction(&self, value_of: impl Fn(&str) -> f32) -> f32 {
        let mode = |(slider, mode): &(String, OverrideMode)| match mode {
            OverrideMode::Whole => f32::from(value_of(slider) > 0.0),
            OverrideMode::InProportion => value_of(slider).max(0.0),
            OverrideMode::PastHalf => f32::from(value_of(slider) > 0.5),
        };
        let suppression: f32 = self.by.iter().map(mode).sum();
        if self.is_binary { f32::from(suppression == 0.0) } else { 1.0 - suppression.min(1.0) }
    }
}

impl MaterialProperty {
    pub const ALL: [Self; 7] =
        [Self::BaseColor, Self::Emissive, Self::Shade, Self::Matcap, Self::Rim, Self::Outline, Self::Uvs];
}

impl super::Model {
    /// Its materials as its expressions change them under these channel weights.
    pub(crate) fn materials_under(&self, weights: &[f32]) -> Vec<Material> {
        let mut sums: BTreeMap<(usize, usize), Vec4> = BTreeMap::new();
        for (channel, expression) in self.expressions().filter(|(channel, _)| weights[*channel] > 0.0) {
            for change in &expression.changes {
                *sums.entry((change.material, change.setting as usize)).or_default() +=
                    weights[channel] * change.by;
            }
        }
        let mut materials = self.materials().to_vec();
        for ((material, setting), by) in sums {
            materials[material].change(MaterialProperty::ALL[setting], by);
        }
        materials
    }
}

impl Material {
    pub(crate) fn setting(&self, setting: MaterialProperty) -> Vec4 {
        let toon = self.toon.unwrap_or_default();
        match setting {
            MaterialProperty::BaseColor => self.base_color,
            MaterialProperty::Emissive if self.unlit => Vec4::ZERO,
            MaterialProperty::Emissive => self.emissive.extend(0.0),
            MaterialProperty::Shade => toon.shade.extend(0.0),
            MaterialProperty::Matcap => toon.matcap.extend(0.0),
            MaterialProperty::Rim => toon.rim.extend(0.0),
            MaterialProperty::Outline => toon.outline_color.extend(0.0),
            MaterialProperty::Uvs => Vec4::new(1.0, 1.0, 0.0, 0.0),
        }
    }

    /// `by` is the weighted sum of all the changes to this property.
    pub(crate) fn change(&mut self, setting: MaterialProperty, by: Vec4) {
        let value = self.setting(setting) + by;
        let color = value.max(Vec4::ZERO);
        self.is_edited = true;
        match (setting, &mut self.toon) {
            (MaterialProperty::BaseColor, _) => self.base_color = color,
            (MaterialProperty::Emissive, _) => self.emissive = color.xyz(),
            (MaterialProperty::Shade, Some(toon)) => toon.shade = color.xyz(),
            (MaterialProperty::Matcap, Some(toon)) => toon.matcap = color.xyz(),
            (MaterialProperty::Rim, Some(toon)) => toon.rim = color.xyz(),
            (MaterialProperty::Outline, Some(toon)) => toon.outline_color = color.xyz(),
            (MaterialProperty::Uvs, _) => {
                let moved = Affine2::from_scale_angle_translation(value.xy(), 0.0, value.zw());
                for (map, texture) in TextureSlot::ALL.into_iter().zip(&mut self.textures) {
                    if let Some(texture) = texture
                        && map != TextureSlot::Matcap
                    {
                        texture.mapping.transform = moved * texture.mapping.transform;
                    }
                }
            }
            (
                MaterialProperty::Shade
                | MaterialProperty::Matcap
                | MaterialProperty::Rim
                | MaterialProperty::Outline,
                None,
            ) => {}
        }
    }
}
