//! The render pipelines that a model's meshes need in one `DrawStyle`: topology, culling, depth and blend state.

use super::draw_style::{DrawStyle, GBUFFER_FORMAT, READBACK_FORMAT, RenderPhase, Shading};
use super::instance_buffers::DrawItem;
use super::material::MaterialFeatures;
use super::rig::Rig;
use super::shader_variants::{self, uses_alpha_to_coverage, writes_transmittance};
use super::submeshes::GpuSubmesh;
use crate::ModelInstance;
use crate::lod::FaceKind;
use crate::render::device::{Flag, RenderKey, bindings};
use rustc_hash::FxHashMap;

/// A pipeline draws one submesh's faces of one kind, in one render phase.
pub(crate) type PipelineUse = (usize, FaceKind, RenderPhase);
pub(crate) type MeshPipelines = FxHashMap<PipelineUse, wgpu::RenderPipeline>;

pub(super) fn keys(
    rig: &Rig,
    submeshes: &[GpuSubmesh],
    style: &DrawStyle,
) -> (Vec<PipelineUse>, Vec<RenderKey>) {
    let mut keys = Vec::new();
    for (index, GpuSubmesh { features, source, .. }) in submeshes.iter().enumerate() {
        let has_color = style.attachments.color.is_some();
        let kinds: Vec<FaceKind> = match style.shading {
            Shading::ReadBack => vec![FaceKind::Points],
            _ => source.whole.kinds().filter(|&kind| has_color || kind == FaceKind::Triangles).collect(),
        };
        for faces in kinds {
            for phase in
                RenderPhase::ALL.into_iter().filter(|&phase| is_in_phase(features, style, faces, phase))
            {
                keys.push(((index, faces, phase), pipeline_key(rig, features, style, faces, phase)));
            }
        }
    }
    keys.into_iter().unzip()
}

fn is_in_phase(features: &MaterialFeatures, style: &DrawStyle, faces: FaceKind, phase: RenderPhase) -> bool {
    let is_ours = matches!(style.shading, Shading::Lit { .. });
    let is_shaded = is_ours || matches!(style.shading, Shading::Host(_));
    let blends = is_shaded && style.attachments.color.is_some() && features.material.is_transparent();
    let is_deferred = style.defers && faces == FaceKind::Triangles && features.is_deferrable();
    match phase {
        RenderPhase::Deferred => is_deferred,
        RenderPhase::DeferredSmooth => is_deferred && features.layout.tangent,
        RenderPhase::Opaque => !is_deferred && (!blends || (is_ours && features.has_core())),
        RenderPhase::Outline => is_ours && faces == FaceKind::Triangles && features.outline().width() > 0.0,
        RenderPhase::Blended => blends,
    }
}

pub(crate) fn pipeline_key(
    rig: &Rig,
    features: &MaterialFeatures,
    style: &DrawStyle,
    faces: FaceKind,
    phase: RenderPhase,
) -> RenderKey {
    let attachments = style.attachments;
    let is_wire = style.shading == Shading::Inspect(Flag::WIREFRAME);
    let blends =
        phase == RenderPhase::Blended || is_wire || style.shading == Shading::Inspect(Flag::HIGHLIGHT);
    let culls = attachments.color.is_some() && !features.material.double_sided;
    let (stride, attributes) = features.layout.attributes(shader_variants::inputs(features, style, phase));
    let by_instance = [ModelInstance::FORMAT, DrawItem::FORMAT]
        .map(|format| (format.array_stride, format.step_mode, format.attributes.to_vec()));
    let alpha_to_coverage_enabled = uses_alpha_to_coverage(features, style, phase);
    let blend = blend_state(style, blends, alpha_to_coverage_enabled)
        .filter(|_| !writes_transmittance(features, style, phase));
    let by_vertex = (stride, wgpu::VertexStepMode::Vertex, attributes);
    let mut key = RenderKey {
        shader: shader_variants::shader(rig, features, style, faces, phase),
        groups: vec![bindings::VIEW, features.group(), bindings::CROWD],
        host_group: None,
        buffers: [by_vertex].into_iter().chain(by_instance).collect(),
        primitive: wgpu::PrimitiveState {
            topology: match faces {
                FaceKind::Points => wgpu::PrimitiveTopology::PointList,
                FaceKind::Lines => wgpu::PrimitiveTopology::LineList,
                FaceKind::Triangles => wgpu::PrimitiveTopology::TriangleList,
            },
            polygon_mode: if is_wire { wgpu::PolygonMode::Line } else { wgpu::PolygonMode::Fill },
            cull_mode: if phase == RenderPhase::Outline {
                Some(wgpu::Face::Front)
            } else {
                culls.then_some(wgpu::Face::Back)
            },
            front_face: if style.is_crowd_mirrored == style.is_view_mirrored {
                wgpu::FrontFace::Ccw
            } else {
                wgpu::FrontFace::Cw
            },
            ..Default::default()
        },
        depth: Some(wgpu::DepthStencilState {
            format: attachments.depth,
            depth_write_enabled: Some(!blends),
            // Where its width is zero, an outline lies on the surface and must not show.
            depth_compare: Some(if phase == RenderPhase::Outline {
                attachments.direction.nearer()
            } else {
                attachments.direction.nearer_or_equal()
            }),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: wgpu::MultisampleState {
            count: attachments.samples,
            alpha_to_coverage_enabled,
            ..Default::default()
        },
        has_fragment: true,
        color: attachments.color.map(|format| wgpu::ColorTargetState { blend, ..format.into() }),
    };
    match &style.shading {
        Shading::Depth => key.has_fragment = !features.material.is_opaque(),
        Shading::Host(host) => {
            key.has_fragment = host.source.contains("@fragment");
            key.host_group.clone_from(&host.layout);
        }
        Shading::ReadBack => {
            key.groups[0] = bindings::READBACK;
            key.depth = None;
            key.color = Some(READBACK_FORMAT.into());
        }
        Shading::Labels { .. } => key.groups[0] = bindings::LABELS,
        Shading::Lit { .. } if phase.is_deferred() => key.color = Some(GBUFFER_FORMAT.into()),
        Shading::Lit { .. } | Shading::Inspect(_) => {}
    }
    key
}

/// Under alpha to coverage a sample is opaque whatever the shader's alpha. Blending can write a constant 0 there but
/// no constant 1, which is why the studio stores transmittance.
fn blend_state(style: &DrawStyle, blends: bool, is_coverage: bool) -> Option<wgpu::BlendState> {
    use wgpu::BlendFactor::{One, Zero};
    use wgpu::{BlendComponent, BlendOperation};
    let color = if blends { BlendComponent::OVER } else { BlendComponent::REPLACE };
    let alpha = if style.stores_transmittance {
        BlendComponent { src_factor: Zero, ..color }
    } else if is_coverage {
        BlendComponent { src_factor: One, dst_factor: One, operation: BlendOperation::Max }
    } else if blends {
        color
    } else {
        return None;
    };
    Some(wgpu::BlendState { color, alpha })
}
