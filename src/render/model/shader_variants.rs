//! Choosing the shader variant for a submesh in a `DrawStyle`. Whatever it does not use is compiled out.

use super::draw_style::{DrawStyle, ENVIRONMENT_MIPS, RenderPhase, Shading};
use super::kernels::with_splats;
use super::material::{MaterialFeatures, SETTING_CONSTANTS, names_of};
use super::rig::Rig;
use super::shape_layout::SkinningSteps;
use crate::Lighting;
use crate::asset::model::{AlphaMode, Outline, TextureSlot};
use crate::lod::{FaceKind, VertexLayout};
use crate::render::device::{Flag, Shader, textures};

/// Returns the stored vertex layout, less the attributes that the style does not read.
pub(super) fn inputs(features: &MaterialFeatures, style: &DrawStyle, phase: RenderPhase) -> VertexLayout {
    let live = features.layout.has_live_morphs && style.is_live;
    let layout = VertexLayout {
        has_live_morphs: live,
        tangent: features.layout.tangent && phase != RenderPhase::DeferredSmooth,
        has_material_slot: features.layout.has_material_slot && is_recolored(style),
        ..features.layout
    };
    let unlit = VertexLayout { normal: false, tangent: false, ..layout };
    match style.shading {
        Shading::Lit { .. } | Shading::Host(_) => layout,
        Shading::Inspect(_) => VertexLayout { normal: layout.normal, color: false, uvs: 0, ..unlit },
        Shading::Labels { .. } if !features.material.is_opaque() => VertexLayout { tangent: false, ..layout },
        Shading::Labels { .. } => VertexLayout { tangent: false, color: false, uvs: 0, ..layout },
        Shading::Depth if !features.material.is_opaque() => unlit,
        Shading::Depth | Shading::ReadBack => VertexLayout { color: false, uvs: 0, ..unlit },
    }
}

fn is_recolored(style: &DrawStyle) -> bool {
    style.is_recolored && matches!(style.shading, Shading::Lit { .. } | Shading::Host(_))
}

/// Whether MSAA smooths a cut-out's edge. Writing `sample_mask` would do too, but naga 30 makes invalid SPIR-V of it.
pub(super) fn uses_alpha_to_coverage(
    features: &MaterialFeatures,
    style: &DrawStyle,
    phase: RenderPhase,
) -> bool {
    let has_alpha = style.attachments.color.is_some_and(|format| format.components() == 4);
    matches!(style.shading, Shading::Lit { .. })
        && matches!(features.material.alpha, AlphaMode::Mask { .. })
        && phase != RenderPhase::Blended
        && style.attachments.samples > 1
        && has_alpha
}

/// Whether the shader itself writes an opaque surface's transmittance of 0, which is quicker than blending it in.
pub(super) fn writes_transmittance(
    features: &MaterialFeatures,
    style: &DrawStyle,
    phase: RenderPhase,
) -> bool {
    let is_opaque = phase != RenderPhase::Blended && !uses_alpha_to_coverage(features, style, phase);
    style.stores_transmittance && is_opaque && matches!(style.shading, Shading::Lit { .. })
}

pub(super) fn shader(
    rig: &Rig,
    features: &MaterialFeatures,
    style: &DrawStyle,
    faces: FaceKind,
    phase: RenderPhase,
) -> Shader {
    let inputs = inputs(features, style, phase);
    let material = &features.material;
    let is_surface = faces == FaceKind::Triangles;
    let opacity =
        [(Flag::OPAQUE, material.is_opaque()), (Flag::IGNORES_ALPHA, material.alpha == AlphaMode::Opaque)];
    let mut shader = match &style.shading {
        Shading::Depth => Shader::new("shade/shadow_pass").flags(opacity),
        &Shading::Labels { of_people } => {
            with_splats(Shader::new("shade/label_pass")).flags(opacity).flags([
                (Flag::LABELS, true),
                (Flag::OF_PEOPLE, of_people),
                (Flag::FACETED, is_surface && (features.faceted || !inputs.normal)),
            ])
        }
        Shading::ReadBack => Shader::new("shade/readback"),
        Shading::Inspect(flag) => Shader::new("shade/debug_view")
            .flags([(*flag, true)])
            .constants([("LOD_COUNT", rig.lods.len() as u32), ("CHANNELS", rig.channels)]),
        Shading::Host(host) => {
            let mut shader = Shader::new("shade/host");
            shader.host = Some(host.source.clone());
            shader
        }
        Shading::Lit { .. } if phase.is_deferred() => {
            Shader::new("shade/gbuffer_pass").flags([(Flag::FACETED, features.faceted)])
        }
        &Shading::Lit { lighting, shadows, tone_mapping, carries_position } => {
            let is_masked = matches!(material.alpha, AlphaMode::Mask { .. });
            let samples = style.attachments.samples;
            let is_outline = phase == RenderPhase::Outline && inputs.normal;
            Shader::new("shade/forward")
                .constants([
                    ("ENVIRONMENT_MIPS", ENVIRONMENT_MIPS),
                    ("SAMPLES", samples),
                    ("SOFT_EDGE", material.has_soft_edge.into()),
                ])
                .flags([
                    (Flag::LIT, !material.unlit && (inputs.normal || is_surface)),
                    (Flag::FACETED, features.faceted && is_surface),
                    (Flag::MASK, is_masked),
                    (Flag::ALPHA_TO_COVERAGE, uses_alpha_to_coverage(features, style, phase)),
                    (Flag::TRANSMITTANCE, writes_transmittance(features, style, phase)),
                    (Flag::BLEND, material.alpha == AlphaMode::Blend && phase == RenderPhase::Blended),
                    (Flag::CORE, features.has_core() && phase != RenderPhase::Blended),
                    (Flag::FRINGE, features.has_core() && phase == RenderPhase::Blended),
                    (Flag::OUTLINE, is_outline),
                    (
                        Flag::OUTLINE_ON_SCREEN,
                        is_outline && matches!(features.outline(), Outline::OnScreen(_)),
                    ),
                    (Flag::IMAGE_BASED, lighting != Lighting::Plain),
                    (Flag::SHADOWS, shadows),
                    (Flag::CARRIES_POSITION, carries_position),
                    (Flag::TONE_MAPPING, tone_mapping),
                    (Flag::ENCODE_SRGB, style.attachments.color.is_some_and(textures::needs_encoding)),
                ])
        }
    };
    for (map, mapping) in TextureSlot::ALL.into_iter().zip(features.mappings) {
        if let Some(mapping) = mapping
            && (inputs.uvs > 0 || map == TextureSlot::Matcap)
            && features.group().has(names_of(map).texture)
            && (map != TextureSlot::Normal || inputs.tangent)
        {
            let names = names_of(map);
            shader = shader.flags([(names.flag, true)]).constants([(names.coordinates, mapping)]);
        }
    }
    shader.vertex = Some(inputs);
    let is_textured = features.mappings[TextureSlot::BaseColor as usize].is_some() && inputs.uvs > 0;
    style
        .steps
        .applied_to(shader)
        .flags([
            (Flag::TOON, material.toon.is_some()),
            (Flag::TRANSMISSION, material.transmission > 0.0),
            (Flag::MATERIAL_CHANGES, features.has_changes),
            (Flag::RECOLORED, is_recolored(style)),
            (Flag::RECOLORED_PIXELS, is_recolored(style) && (is_textured || material.toon.is_some())),
            (Flag::SLOTTED, inputs.has_material_slot),
            (Flag::NORMAL, inputs.normal),
            (Flag::TANGENT, inputs.tangent),
            (Flag::MIRRORED, inputs.tangent && style.is_crowd_mirrored),
            (Flag::COLOR_IS_BASE, inputs.color && material.vertex_color_is_base_color),
            (Flag::ALPHA_IS_OCCLUSION, inputs.color && material.vertex_alpha_is_occlusion),
            (Flag::UV_0, inputs.uvs > 0),
            (Flag::UV_2, inputs.uvs > 2),
            (Flag::UV_4, inputs.uvs > 4),
            (Flag::RIGID, inputs.influences == 1),
            (Flag::MULTI_BONE, inputs.influences > 1),
            (Flag::EXTRA_INFLUENCES, inputs.influences > 4),
            (Flag::MORPHED, inputs.has_morphs),
            (Flag::LIVE, inputs.has_live_morphs),
            (Flag::DUAL_FRACTIONS, inputs.has_dual_weight && inputs.influences > 1),
            (Flag::NON_UNIFORM_SCALE, rig.is_scaled_unevenly || style.steps != SkinningSteps::One),
        ])
        .constants([("INFLUENCES", inputs.influences as u32)])
        .constants(rig.morph_constants())
        .constants(SETTING_CONSTANTS)
}
