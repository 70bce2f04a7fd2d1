//! Checks each GPU struct and bind group against its declaration in WGSL.

use super::variants::VARIANTS;
use crate::crowd::WalkKey;
use crate::lod::{GpuArm, GpuBone, GpuConstraint, GpuDelta, GpuLeg, GpuLink, GpuNode, GpuTrack};
use crate::render::crowd::{
    GpuBin, GpuBound, GpuCandidate, GpuCounter, GpuFade, GpuLayer, GpuList, GpuPlacement, GpuPlayback,
    GpuPlayhead,
};
use crate::render::cull::{GpuCullView, GpuOccluders, GpuSelection};
use crate::render::model::{DrawItem, GpuChange, GpuDispatch, GpuMaterial};
use crate::render::readback::GpuReadbackWindow;
use crate::render::studio::GpuBackdrop;
use crate::render::studio::GpuLabels;
use crate::render::view::GpuViewUniforms;

/// Returns a WGSL struct's members with their offsets, and its size.
fn layout(name: &str) -> (Vec<(String, usize)>, usize) {
    let mut sources = VARIANTS.iter().map(|variant| variant.shader.source().unwrap());
    let source = sources.find(|source| source.contains(&format!("struct {name} {{"))).unwrap();
    let module = naga::front::wgsl::parse_str(&source).unwrap();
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
    assert_eq!(layout("Node"), offsets!(GpuNode: rotation translation parent scale preorder));
    assert_eq!(layout("Leg"), offsets!(GpuLeg: sole joints hips hinge length across floor arm));
    assert_eq!(layout("Arm"), offsets!(GpuArm: along node down clearance outward));
    assert_eq!(layout("Constraint"), offsets!(GpuConstraint: axis weight node source kind));
    assert_eq!(
        layout("Layer"),
        offsets!(GpuLayer: playhead first_preorder end_preorder start end fade_seconds)
    );
    assert_eq!(layout("Bone"), offsets!(GpuBone: node_from_mesh axis node middle link half_size));
    assert_eq!(layout("Link"), offsets!(GpuLink: mesh_from_parent origin shrink node parent));
    assert_eq!(layout("Track"), offsets!(GpuTrack: times values count interpolation));
    assert_eq!(layout("Delta"), offsets!(GpuDelta: position channel directions live_channel));
    assert_eq!(layout("Playhead"), offsets!(GpuPlayhead: row duration phase speed));
    assert_eq!(layout("Fade"), offsets!(GpuFade: previous start seconds));
    assert_eq!(layout("Playback"), offsets!(GpuPlayback: current latest_fade fade_count has_layer feet));
    assert_eq!(layout("DrawItem"), offsets!(DrawItem: character entry palette lod_and_row));
    assert_eq!(
        layout("Dispatch").0,
        offsets!(GpuDispatch: first count nodes bones live_channels clock fraction first_set of_impostors first_bin bin_count first_list list_count occluded_word).0
    );
    assert_eq!(GpuDispatch::BYTES, 256);
    assert_eq!(
        layout("Occluders"),
        offsets!(GpuOccluders: screen_from_world depth_plane perspective eye backward depth_flip)
    );
    assert_eq!(layout("WalkKey"), offsets!(WalkKey: position gait_time side idle_weight feet));
    assert_eq!(layout("Bound"), offsets!(GpuBound: center radius max_scale));
    assert_eq!(layout("Candidate"), offsets!(GpuCandidate: item morph_box));
    assert_eq!(layout("Bin"), offsets!(GpuBin: members first_list list_count lod bones));
    assert_eq!(
        layout("List"),
        offsets!(GpuList: members wearers prefixes first capacity first_counter counter_count)
    );
    assert_eq!(layout("Counter"), offsets!(GpuCounter: word skip limit invocations));
    assert_eq!(
        layout("CullView"),
        offsets!(GpuCullView: planes receiver_planes eye tolerance receiver_eye lowest to_light flags band coarsening)
    );
    let (mut header, views) = offsets!(GpuSelection: errors lods view_count stretch blends rest_radius);
    header.push(("views".to_owned(), views));
    assert_eq!(layout("Selection").0, header);
    assert_eq!(
        layout("Placement"),
        offsets!(GpuPlacement: world_from_model cofactor max_live_delta outline_width screen_outline_width line_width)
    );
    assert_eq!(
        layout("Backdrop"),
        offsets!(GpuBackdrop: background stored_background viewport exposure ground ray_from_pixel near contact_radius)
    );
    assert_eq!(
        layout("Labels"),
        offsets!(GpuLabels: camera_change camera_from_world half_size first_person only_part)
    );
    assert_eq!(layout("ReadbackWindow"), offsets!(GpuReadbackWindow: size vertices_per_character first));
    assert_eq!(
        layout("Material"),
        offsets!(GpuMaterial: settings reflectance cutoff metallic roughness normal_scale occlusion_strength transmission
            shift shift_scale shading_toony gi_equalization rim_power rim_lift rim_lighting outline_width outline_lighting
            first_vertex number change_count material_slot material_slot_pairs subsurface changes)
    );
    assert_eq!(layout("Change"), offsets!(GpuChange: by setting live_channel));
    assert_eq!(
        layout("ViewUniforms"),
        offsets!(GpuViewUniforms: clip_from_world shadow_from_world ray_from_pixel environment_from_world eye near backward
            perspective to_light exposure light caster_radius ambient shadow_tolerance shadow_size shadow_depth_flip shadow_facing
            cascade_count cascades haze irradiance shadow_lift)
    );
}

#[test]
fn every_binding_has_the_number_that_its_group_gives_its_name() {
    for variant in VARIANTS.iter() {
        let module = naga::front::wgsl::parse_str(&variant.shader.source().unwrap()).unwrap();
        for (_, global) in module.global_variables.iter() {
            let Some(place) = &global.binding else { continue };
            let listed = variant.groups[place.group as usize].bindings[place.binding as usize].0;
            assert_eq!(
                global.name.as_ref().unwrap().trim_start_matches("sw_own_"),
                listed,
                "{}",
                variant.shader.file
            );
        }
    }
}
