//! Which of glTF's extensions a file may require.

pub(super) const MESHOPT: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];
pub(super) const DRACO: &str = "KHR_draco_mesh_compression";

const READ: &[&str] = &[
    "EXT_mesh_gpu_instancing",
    "KHR_mesh_quantization",
    "KHR_node_visibility",
    "KHR_texture_transform",
    "KHR_texture_basisu",
    "EXT_texture_webp",
    "VRM",
    "VRMC_vrm",
    "VRMC_vrm_animation",
    super::constraints::EXTENSION,
    DRACO,
    MESHOPT[0],
    MESHOPT[1],
];

/// Lights, sound, physics and metadata, none of which is any part of a character as we show it.
const BESIDE_THE_POINT: &[&str] = &[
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
    "VRMC_springBone",
];

/// Whatever of these we do not draw gets a warning.
const OF_MATERIALS: &[&str] = &["KHR_materials_", "VRMC_materials_"];

pub(super) fn may_be_required(name: &str) -> bool {
    READ.contains(&name) || BESIDE_THE_POINT.iter().chain(OF_MATERIALS).any(|family| name.starts_with(family))
}
