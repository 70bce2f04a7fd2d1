//! Checks each GPU struct against its WGSL partner, and that every shader suits other back ends.

use super::deformer::GpuBatch;
use super::frame::GpuFrame;
use super::plan::Member;
use super::residents::{GpuCharacter, GpuPlayhead};
use super::shaders::Shader;
use super::submeshes::GpuMaterial;
use crate::prepare::{GpuBone, GpuDelta, GpuNode, GpuTrack};

/// A WGSL struct's members with their offsets, and its size.
fn layout(file: &'static str, name: &str) -> (Vec<(String, usize)>, usize) {
    let module = naga::front::wgsl::parse_str(&Shader::new(file).source()).unwrap();
    let found = module.types.iter().find(|(_, kind)| kind.name.as_deref() == Some(name));
    let naga::TypeInner::Struct { members, span } = &found.unwrap().1.inner else {
        panic!("{name} is no struct")
    };
    (
        members.iter().map(|member| (member.name.clone().unwrap(), member.offset as usize)).collect(),
        *span as usize,
    )
}

macro_rules! offsets {
    ($kind:ty: $($field:ident)*) => {
        (vec![$((stringify!($field).to_owned(), std::mem::offset_of!($kind, $field))),*], size_of::<$kind>())
    };
}

#[test]
fn gpu_structs_match_their_wgsl() {
    assert_eq!(layout("rig", "Node"), offsets!(GpuNode: rotation translation parent scale));
    assert_eq!(layout("rig", "Bone"), offsets!(GpuBone: node_from_mesh node));
    assert_eq!(layout("tracks", "Track"), offsets!(GpuTrack: times values count interpolation));
    assert_eq!(layout("morph", "Delta"), offsets!(GpuDelta: position channel directions));
    assert_eq!(layout("character", "Playhead"), offsets!(GpuPlayhead: row duration phase speed));
    assert_eq!(
        layout("character", "Character"),
        offsets!(GpuCharacter: instance current previous fade_start fade_seconds)
    );
    assert_eq!(layout("character", "Member"), offsets!(Member: character entry palette level));
    assert_eq!(layout("batch", "Batch").0, offsets!(GpuBatch: first count nodes bones live_channels clock).0);
    assert_eq!(
        layout("material", "Material"),
        offsets!(GpuMaterial: base_color emissive cutoff metallic roughness normal_scale occlusion_strength first_vertex number)
    );
    assert_eq!(
        layout("frame", "Frame"),
        offsets!(GpuFrame: clip_from_world shadow_from_world world_from_model world_from_model_cofactor
            ray_from_pixel studio_from_world eye near to_light ground light exposure shadow_size viewport
            background readback caster_radius irradiance)
    );
}

#[test]
fn every_shader_translates_to_metal_and_hlsl() {
    const EVERYTHING: &str = "NORMAL TANGENT COLOR COLOR_IS_BASE ALPHA_IS_OCCLUSION UV_0 UV_2 UV_4 BLENDED EXTRA_INFLUENCES LOOKUPS \
        MORPHED LIVE STRETCHED MIRRORED LIT FACETED MASK BLEND STUDIO SHADOWS BASE_COLOR_MAP METALLIC_ROUGHNESS_MAP NORMAL_MAP \
        OCCLUSION_MAP EMISSIVE_MAP SHIFTS FADING DEFAULT_WEIGHTS MSAA TONE_MAPPING BACKDROP GROUND ENCODE_SRGB WEIGHTS REACH LEVELS";
    const CONSTANTS: &str = "CHANNELS LIVE_CHANNELS NODES SLOT_LENGTH SLOT_LOOKUP INFLUENCES STUDIO_LEVELS LEVEL_COUNT \
        BASE_COLOR_UV METALLIC_ROUGHNESS_UV NORMAL_UV OCCLUSION_UV EMISSIVE_UV";
    for file in
        ["cast", "draw", "finish", "gather", "ground", "inspect", "palette", "pose", "readback", "shape"]
    {
        for flags in [EVERYTHING, "RIGID OPAQUE WIRE"] {
            let shader = Shader::new(file).flags(flags.split_whitespace().map(|flag| (flag, true)));
            let source = shader.constants(CONSTANTS.split_whitespace().map(|name| (name, 1))).source();
            let module = naga::front::wgsl::parse_str(&source)
                .unwrap_or_else(|error| panic!("{}", error.emit_to_string(&source)));
            let info = naga::valid::Validator::new(
                Default::default(),
                naga::valid::Capabilities::default() | naga::valid::Capabilities::SHADER_FLOAT16_IN_FLOAT32,
            )
            .validate(&module)
            .unwrap();
            let metal = naga::back::msl::Options { lang_version: (2, 1), ..Default::default() };
            let (_, translated) =
                naga::back::msl::write_string(&module, &info, &metal, &Default::default()).unwrap();
            assert!(translated.entry_point_names.iter().all(Result::is_ok), "{file} in Metal");
            let (mut hlsl, options, pipeline) = (String::new(), Default::default(), Default::default());
            let translated = naga::back::hlsl::Writer::new(&mut hlsl, &options, &pipeline)
                .write(&module, &info, None)
                .unwrap();
            assert!(translated.entry_point_names.iter().all(Result::is_ok), "{file} in HLSL");
        }
    }
}
