//! The render pipelines that a model needs in one style.

use super::rig::Rig;
use super::style::{Member, READBACK_FORMAT, Shading, Style};
use super::submeshes::{GpuSubmesh, Look};
use super::variants;
use crate::ModelInstance;
use crate::model::Alpha;
use crate::prepare::FaceKind;
use crate::render::device::{Flag, RenderKey, bindings};
use crate::sight::DepthDirection;
use rustc_hash::FxHashMap;

/// One drawing of a material's faces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Coat {
    /// It writes depth, and so may come in any order.
    Solid,
    /// From far to near, after all that is solid.
    Blended,
}

impl Coat {
    #[cfg(test)]
    pub const ALL: [Self; 2] = [Self::Solid, Self::Blended];
}

/// A pipeline for each coat of each kind of face of each submesh that has it.
pub(crate) type Coats = FxHashMap<(usize, FaceKind, Coat), wgpu::RenderPipeline>;

pub(super) fn keys(
    rig: &Rig,
    submeshes: &[GpuSubmesh],
    style: &Style,
) -> Vec<((usize, FaceKind, Coat), RenderKey)> {
    let mut keys = Vec::new();
    for (index, GpuSubmesh { look, source, .. }) in submeshes.iter().enumerate() {
        let has_color = style.attachments.color.is_some();
        let kinds: Vec<FaceKind> = match style.shading {
            Shading::ReadBack => vec![FaceKind::Points],
            _ => source.whole.kinds().filter(|&kind| has_color || kind == FaceKind::Triangles).collect(),
        };
        let is_blended = look.material.alpha == Alpha::Blend
            && matches!(style.shading, Shading::Lit { .. } | Shading::Host(_));
        let coat = if is_blended && has_color { Coat::Blended } else { Coat::Solid };
        keys.extend(
            kinds.into_iter().map(|faces| ((index, faces, coat), key(rig, look, style, faces, coat))),
        );
    }
    keys
}

pub(crate) fn key(rig: &Rig, look: &Look, style: &Style, faces: FaceKind, coat: Coat) -> RenderKey {
    let attachments = style.attachments;
    let is_wire = style.shading == Shading::Inspect(Flag::WIRE);
    let blends = coat == Coat::Blended || is_wire;
    let culls = attachments.color.is_some() && !look.material.double_sided;
    let (stride, attributes) = look.layout.attributes(variants::inputs(look, style));
    let by_instance = [ModelInstance::FORMAT, Member::FORMAT]
        .map(|format| (format.array_stride, format.step_mode, format.attributes.to_vec()));
    let blend = blends.then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
    let mut key = RenderKey {
        shader: variants::shader(rig, look, style, faces),
        groups: vec![bindings::VIEW, bindings::MATERIAL, bindings::CROWD],
        host_group: None,
        buffers: [(stride, wgpu::VertexStepMode::Vertex, attributes)]
            .into_iter()
            .chain(by_instance)
            .collect(),
        primitive: wgpu::PrimitiveState {
            topology: match faces {
                FaceKind::Points => wgpu::PrimitiveTopology::PointList,
                FaceKind::Lines => wgpu::PrimitiveTopology::LineList,
                FaceKind::Triangles => wgpu::PrimitiveTopology::TriangleList,
            },
            polygon_mode: if is_wire { wgpu::PolygonMode::Line } else { wgpu::PolygonMode::Fill },
            cull_mode: culls.then_some(wgpu::Face::Back),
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
            depth_compare: Some(attachments.direction.as_near()),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: wgpu::MultisampleState { count: attachments.samples, ..Default::default() },
        has_fragment: true,
        color: attachments.color.map(|format| wgpu::ColorTargetState { blend, ..format.into() }),
    };
    match &style.shading {
        Shading::Depth => key.has_fragment = look.material.alpha != Alpha::Opaque,
        Shading::Host(host) => {
            key.has_fragment = host.source.contains("@fragment");
            key.host_group.clone_from(&host.layout);
        }
        Shading::ReadBack => {
            key.groups[0] = bindings::READBACK;
            key.depth = None;
            key.color = Some(READBACK_FORMAT.into());
        }
        Shading::Lit { .. } | Shading::Inspect(_) => {}
    }
    key
}

impl DepthDirection {
    /// Passes what is at least as near.
    pub(crate) fn as_near(self) -> wgpu::CompareFunction {
        match self {
            Self::Forward => wgpu::CompareFunction::LessEqual,
            Self::Reversed => wgpu::CompareFunction::GreaterEqual,
        }
    }
}
