//! A material on the GPU: the shader features that it needs, its bindings and its uniforms.

use crate::asset::model::{AlphaMode, MAX_MATERIAL_CHANGES, MaterialProperty, Outline, TextureSlot};
use crate::lod::VertexLayout;
use crate::render::device::Flag;
use crate::render::device::bindings::{self, BindGroupSpec};
use crate::{Material, Model};
use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};

/// A blended texel with this much alpha writes depth. `shade/forward.wgsl` has the same constant.
const CORE_ALPHA: f32 = 0.98;

/// This is everything about a submesh that its shader variants depend on.
pub(crate) struct MaterialFeatures {
    pub layout: VertexLayout,
    /// Whether some faces have no normals, and are shaded flat.
    pub faceted: bool,
    /// Whether expressions change the material's settings.
    pub has_changes: bool,
    pub material: Material,
    /// For each `TextureSlot` that has a texture, this is the set of texture coordinates that it reads.
    pub mappings: [Option<u32>; TextureSlot::ALL.len()],
}

impl MaterialFeatures {
    pub fn group(&self) -> &'static BindGroupSpec {
        if self.material.toon.is_some() { bindings::TOON_MATERIAL } else { bindings::MATERIAL }
    }

    /// Whether the material is blended, but its nearly opaque texels (its core) are drawn in the opaque phase to hide
    /// the layers behind them. Toon materials say for themselves whether they want that.
    pub fn has_core(&self) -> bool {
        let material = &self.material;
        material.alpha == AlphaMode::Blend
            && material.transmission == 0.0
            && material.base_color.w >= CORE_ALPHA
            && material.toon.is_none_or(|toon| toon.writes_depth)
    }

    /// Whether a sample of the G-buffer can hold all that lighting needs of it.
    pub fn is_deferrable(&self) -> bool {
        let material = &self.material;
        let has_occlusion =
            material.vertex_alpha_is_occlusion || material.texture(TextureSlot::Occlusion).is_some();
        material.is_opaque()
            && material.toon.is_none()
            && material.emissive == Vec3::ZERO
            && material.reflectance.abs_diff_eq(Material::fallback().reflectance, 1e-3)
            && !(material.unlit || has_occlusion || self.has_changes)
    }

    /// An outline is an inverted hull, so only a surface that writes depth can have one.
    pub fn outline(&self) -> Outline {
        let can_hide_it = !self.material.is_transparent() || self.has_core();
        match self.material.toon {
            Some(toon) if can_hide_it && self.layout.normal => toon.outline,
            _ => Outline::None,
        }
    }
}

/// These are the names that shaders use for one texture map.
pub(super) struct MapNames {
    pub flag: Flag,
    /// This constant says which texture coordinates the map reads.
    pub coordinates: &'static str,
    pub texture: &'static str,
    pub sampler: &'static str,
}

pub(super) fn names_of(map: TextureSlot) -> MapNames {
    macro_rules! names {
        ($flag:ident, $coordinates:literal, $stem:literal) => {{
            let (texture, sampler) = (concat!($stem, "_map"), concat!($stem, "_sampler"));
            MapNames { flag: Flag::$flag, coordinates: $coordinates, texture, sampler }
        }};
    }
    match map {
        TextureSlot::BaseColor => names!(BASE_COLOR_MAP, "BASE_COLOR_UV", "base_color"),
        TextureSlot::MetallicRoughness => {
            names!(METALLIC_ROUGHNESS_MAP, "METALLIC_ROUGHNESS_UV", "metallic_roughness")
        }
        TextureSlot::Normal => names!(NORMAL_MAP, "NORMAL_UV", "normal"),
        TextureSlot::Occlusion => names!(OCCLUSION_MAP, "OCCLUSION_UV", "occlusion"),
        TextureSlot::Emissive => names!(EMISSIVE_MAP, "EMISSIVE_UV", "emissive"),
        TextureSlot::Transmission => names!(TRANSMISSION_MAP, "TRANSMISSION_UV", "transmission"),
        TextureSlot::Shade => names!(SHADE_MAP, "SHADE_UV", "shade"),
        TextureSlot::ShadeShift => names!(SHADE_SHIFT_MAP, "SHADE_SHIFT_UV", "shade_shift"),
        TextureSlot::Rim => names!(RIM_MAP, "RIM_UV", "rim"),
        TextureSlot::Matcap => names!(MATCAP_MAP, "MATCAP_UV", "matcap"),
        TextureSlot::OutlineWidth => names!(OUTLINE_WIDTH_MAP, "OUTLINE_WIDTH_UV", "outline_width"),
    }
}

/// These constants index `GpuMaterial::settings`, and give the lengths of its arrays.
pub(super) const SETTING_CONSTANTS: [(&str, u32); 9] = [
    ("BASE_COLOR", MaterialProperty::BaseColor as u32),
    ("EMISSIVE", MaterialProperty::Emissive as u32),
    ("SHADE", MaterialProperty::Shade as u32),
    ("MATCAP", MaterialProperty::Matcap as u32),
    ("RIM", MaterialProperty::Rim as u32),
    ("OUTLINE_COLOR", MaterialProperty::Outline as u32),
    ("UVS", MaterialProperty::Uvs as u32),
    ("SETTINGS", MaterialProperty::ALL.len() as u32),
    ("MAX_CHANGES", MAX_MATERIAL_CHANGES as u32),
];

/// This is `MaterialChange` in `shade/material.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct GpuChange {
    pub by: Vec4,
    pub setting: u32,
    pub live_channel: u32,
    padding: [u32; 2],
}

/// This is `Material` in `shade/material.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct GpuMaterial {
    pub settings: [Vec4; MaterialProperty::ALL.len()],
    pub reflectance: Vec3,
    pub cutoff: f32,
    pub metallic: f32,
    pub roughness: f32,
    pub normal_scale: f32,
    pub occlusion_strength: f32,
    pub transmission: f32,
    pub shift: f32,
    pub shift_scale: f32,
    pub shading_toony: f32,
    pub gi_equalization: f32,
    pub rim_power: f32,
    pub rim_lift: f32,
    pub rim_lighting: f32,
    pub outline_width: f32,
    pub outline_lighting: f32,
    pub first_vertex: u32,
    pub number: u32,
    pub change_count: u32,
    /// Every vertex has this material slot, unless the vertices carry their own.
    pub material_slot: u32,
    pub material_slot_pairs: u32,
    pub subsurface: f32,
    pub changes: [GpuChange; MAX_MATERIAL_CHANGES],
}

impl GpuMaterial {
    /// Fills the fields that depend on the material alone.
    pub(super) fn of(material: &Material) -> Self {
        let toon = material.toon.unwrap_or_default();
        Self {
            settings: MaterialProperty::ALL.map(|setting| material.setting(setting)),
            reflectance: material.reflectance,
            // A blended material casts a shadow where it is mostly opaque.
            cutoff: if let AlphaMode::Mask { cutoff } = material.alpha { cutoff } else { 0.5 },
            metallic: material.metallic.clamp(0.0, 1.0),
            roughness: material.roughness.clamp(0.0, 1.0),
            normal_scale: material.normal_scale,
            occlusion_strength: material.occlusion_strength,
            transmission: material.transmission,
            subsurface: material.subsurface.into(),
            shift: toon.shift,
            shift_scale: toon.shift_scale,
            shading_toony: toon.toony,
            gi_equalization: toon.gi_equalization,
            rim_power: toon.rim_power,
            rim_lift: toon.rim_lift,
            rim_lighting: toon.rim_lighting,
            outline_width: toon.outline.width(),
            outline_lighting: toon.outline_lighting,
            ..Self::zeroed()
        }
    }

    /// Adds the model's expressions. The caller sets `first_vertex`, `number` and `material_slot`.
    pub(super) fn new(model: &Model, material: &Material, index: usize, live_channels: &[usize]) -> Self {
        let mut own = Self { material_slot_pairs: model.material_slot_pairs() as u32, ..Self::of(material) };
        let changes = model.expressions().flat_map(|(channel, expression)| {
            let live_channel = live_channels.partition_point(|&live| live < channel) as u32;
            let of_this = expression.changes.iter().filter(|change| change.material == index);
            of_this.map(move |change| GpuChange {
                by: change.by,
                setting: change.setting as u32,
                live_channel,
                padding: [0; 2],
            })
        });
        for (slot, change) in own.changes.iter_mut().zip(changes) {
            *slot = change;
            own.change_count += 1;
        }
        own
    }
}
