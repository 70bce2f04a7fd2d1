//! The names of glTF's extensions, which of them a file may require, and what writing does with them.

use crate::asset::model::MaterialProperty;

pub(super) const MESHOPT: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];
pub(super) const DRACO: &str = "KHR_draco_mesh_compression";
pub(super) const INSTANCING: &str = "EXT_mesh_gpu_instancing";
pub(super) const NODE_CONSTRAINT: &str = "VRMC_node_constraint";
pub(super) const SPRING_BONE: &str = "VRMC_springBone";
pub(super) const MTOON: &str = "VRMC_materials_mtoon";
pub(super) const SPEC_GLOSS: &str = "KHR_materials_pbrSpecularGlossiness";
pub(super) const EMISSIVE_STRENGTH: &str = "KHR_materials_emissive_strength";
pub(super) const VRM_EMISSIVE_MULTIPLIER: &str = "VRMC_materials_hdr_emissiveMultiplier";
pub(super) const IMAGE_FORMATS: [&str; 2] = ["KHR_texture_basisu", "EXT_texture_webp"];

/// The presets that a VRM expression may override, under the key that says so.
pub(super) const OVERRIDABLE: [(&str, &[&str]); 3] = [
    ("overrideBlink", &["blink", "blinkLeft", "blinkRight"]),
    ("overrideLookAt", &["lookUp", "lookDown", "lookLeft", "lookRight"]),
    ("overrideMouth", &["aa", "ih", "ou", "ee", "oh"]),
];

/// The colours that a VRM expression may change.
pub(super) const COLOR_BINDS: [(&str, MaterialProperty); 6] = [
    ("color", MaterialProperty::BaseColor),
    ("emissionColor", MaterialProperty::Emissive),
    ("shadeColor", MaterialProperty::Shade),
    ("matcapColor", MaterialProperty::Matcap),
    ("rimColor", MaterialProperty::Rim),
    ("outlineColor", MaterialProperty::Outline),
];

/// Extensions whose data is decoded or converted on reading, so that nothing is lost by not writing them.
pub(super) const DECODED: &[&str] = &[
    SPEC_GLOSS,
    VRM_EMISSIVE_MULTIPLIER,
    "KHR_mesh_quantization",
    DRACO,
    MESHOPT[0],
    MESHOPT[1],
    IMAGE_FORMATS[0],
    IMAGE_FORMATS[1],
];

/// The other extensions that are read, apart from those of materials.
const READ: &[&str] = &[
    INSTANCING,
    "KHR_node_visibility",
    "KHR_texture_transform",
    "VRM",
    "VRMC_vrm",
    "VRMC_vrm_animation",
    NODE_CONSTRAINT,
];

/// The prefixes of extensions for lights, sound, physics and metadata, none of which changes how a character is drawn.
const IGNORED_PREFIXES: &[&str] = &[
    "KHR_lights_",
    "EXT_lights_",
    "KHR_audio",
    "MSFT_audio",
    "KHR_xmp",
    "KHR_physics_",
    "KHR_implicit_shapes",
    "KHR_node_selectability",
    "KHR_node_hoverability",
    "OMI_",
    SPRING_BONE,
];

/// The prefixes of material extensions. Any that is not drawn gives a warning.
const MATERIAL_PREFIXES: &[&str] = &["KHR_materials_", "VRMC_materials_"];

pub(super) fn may_be_required(name: &str) -> bool {
    READ.contains(&name)
        || DECODED.contains(&name)
        || IGNORED_PREFIXES.iter().chain(MATERIAL_PREFIXES).any(|prefix| name.starts_with(prefix))
}
