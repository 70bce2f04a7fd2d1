//! The shader and the vertex layout that a submesh needs. What it does not use is compiled out.

use super::rig::Rig;
use super::shaders::Shader;
use super::submeshes::GpuSubmesh;
use super::{Lighting, studio};
use crate::model::{Alpha, Map};
use crate::prepare::{FaceKind, VertexLayout};
use wgpu::VertexFormat as Format;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Pass {
    Cast,
    Draw { lighting: Lighting, shadows: bool, msaa: bool, mirrored: bool },
    Inspect { flag: &'static str, msaa: bool, mirrored: bool },
    ReadBack,
}

/// The flag of `inspect.wgsl` for the wireframe.
pub(super) const WIRE: &str = "WIRE";

/// All that tells one of a submesh's pipelines from another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Variant {
    pub pass: Pass,
    pub topology: FaceKind,
    /// Whether a playing clip drives morphs.
    pub live: bool,
}

const MAP_NAMES: [(&str, &str); Map::ALL.len()] = [
    ("BASE_COLOR_MAP", "BASE_COLOR_UV"),
    ("METALLIC_ROUGHNESS_MAP", "METALLIC_ROUGHNESS_UV"),
    ("NORMAL_MAP", "NORMAL_UV"),
    ("OCCLUSION_MAP", "OCCLUSION_UV"),
    ("EMISSIVE_MAP", "EMISSIVE_UV"),
];

impl Variant {
    /// The layout less what this pass does not read.
    pub fn inputs(&self, submesh: &GpuSubmesh) -> VertexLayout {
        let layout = VertexLayout { live: submesh.source.layout.live && self.live, ..submesh.source.layout };
        let unlit = VertexLayout { normal: false, tangent: false, ..layout };
        match self.pass {
            Pass::Draw { .. } => layout,
            Pass::Inspect { .. } => VertexLayout { normal: layout.normal, color: false, uvs: 0, ..unlit },
            Pass::Cast if submesh.material.alpha != Alpha::Opaque => unlit,
            _ => VertexLayout { color: false, uvs: 0, ..unlit },
        }
    }

    pub fn shader(&self, rig: &Rig, submesh: &GpuSubmesh) -> Shader {
        let (inputs, material) = (self.inputs(submesh), &submesh.material);
        let is_surface = self.topology == FaceKind::Triangles;
        let mut shader = match self.pass {
            Pass::Cast => Shader::new("cast").flags([("OPAQUE", material.alpha == Alpha::Opaque)]),
            Pass::ReadBack => Shader::new("readback"),
            Pass::Inspect { flag, .. } => Shader::new("inspect")
                .flags([(flag, true)])
                .constants([("LEVEL_COUNT", rig.levels.len() as u32)]),
            Pass::Draw { lighting, shadows, mirrored, .. } => {
                Shader::new("draw").constants([("STUDIO_LEVELS", studio::LEVELS)]).flags([
                    ("LIT", !material.unlit && (inputs.normal || is_surface)),
                    ("FACETED", submesh.source.faceted && is_surface),
                    ("MASK", matches!(material.alpha, Alpha::Mask { .. })),
                    ("BLEND", material.alpha == Alpha::Blend),
                    ("STUDIO", lighting == Lighting::Studio),
                    ("SHADOWS", shadows),
                    ("MIRRORED", mirrored),
                ])
            }
        };
        for ((flag, uv), mapping) in MAP_NAMES.into_iter().zip(submesh.mappings).filter(|_| inputs.uvs > 0) {
            let usable = mapping.filter(|_| flag != "NORMAL_MAP" || inputs.tangent);
            shader = shader.flags([(flag, usable.is_some())]).constants(usable.map(|mapping| (uv, mapping)));
        }
        let extra = inputs.influences > 4;
        shader
            .flags([
                ("NORMAL", inputs.normal),
                ("TANGENT", inputs.tangent),
                ("COLOR", inputs.color),
                ("COLOR_IS_BASE", inputs.color && material.vertex_color_is_base_color),
                ("ALPHA_IS_OCCLUSION", inputs.color && material.vertex_alpha_is_occlusion),
                ("UV_0", inputs.uvs > 0),
                ("UV_2", inputs.uvs > 2),
                ("UV_4", inputs.uvs > 4),
                ("RIGID", inputs.influences == 1),
                ("BLENDED", inputs.influences > 1),
                ("EXTRA_INFLUENCES", extra),
                ("LOOKUPS", lookups(inputs) > 0),
                ("MORPHED", inputs.morphed),
                ("LIVE", inputs.live),
                ("STRETCHED", rig.stretched),
            ])
            .constants([
                ("INFLUENCES", inputs.influences as u32),
                ("SLOT_LOOKUP", extra.into()),
                ("SLOT_LENGTH", rig.slot_length),
            ])
    }
}

fn lookups(layout: VertexLayout) -> usize {
    usize::from(layout.influences > 4) + usize::from(layout.morphed) + 2 * usize::from(layout.live)
}

/// Each attribute's location in `deform.wgsl`, and its format.
fn formats(layout: VertexLayout) -> impl Iterator<Item = (u32, Format)> {
    let uvs = |first: usize| {
        (layout.uvs > first).then_some(if layout.uvs > first + 1 {
            Format::Float32x4
        } else {
            Format::Float32x2
        })
    };
    let formats = [
        Some(Format::Float32x3),
        layout.normal.then_some(Format::Float32x3),
        layout.tangent.then_some(Format::Float32x4),
        layout.color.then_some(Format::Float32x4),
        uvs(0),
        uvs(2),
        uvs(4),
        [None, Some(Format::Uint32), Some(Format::Uint16x4)][layout.influences.min(2)],
        (layout.influences > 1).then_some(Format::Float32x4),
        [None, Some(Format::Uint32), Some(Format::Uint32x2), Some(Format::Uint32x3), Some(Format::Uint32x4)]
            [lookups(layout)],
    ];
    (6..).zip(formats).filter_map(|(location, format)| Some((location, format?)))
}

/// The stride of vertices stored as `stored`, and those of their attributes that are in `inputs`.
pub(super) fn attributes(stored: VertexLayout, inputs: VertexLayout) -> (u64, Vec<wgpu::VertexAttribute>) {
    let (mut offset, mut attributes) = (0, Vec::new());
    for (shader_location, stored_format) in formats(stored) {
        let read = formats(inputs).find(|&(location, _)| location == shader_location);
        attributes.extend(read.map(|(_, format)| wgpu::VertexAttribute { format, offset, shader_location }));
        offset += stored_format.size();
    }
    (offset, attributes)
}
