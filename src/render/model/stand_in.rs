//! A model's stand-ins on the GPU, and the pipelines that post and draw them.

use super::header::Steps;
use super::kernels::{PLAYS_ONCE, kernel};
use super::look::{GpuMaterial, Look};
use super::pipelines;
use super::rig::Rig;
use super::style::{Coat, Shading, Style};
use super::submeshes::bind_material;
use crate::crowd::usual_clip;
use crate::model::{Alpha, Map, Outline, Toon};
use crate::prepare::{BLOBS, FaceKind, StandIn, TIERS, VertexLayout};
use crate::render::device::{Buffer, ComputeKey, Context, Flag, RenderKey, Rows, Shader, bindings};
use crate::{Material, Model, Result};
use glam::{Vec3, Vec4};

/// Two triangles.
pub(crate) const INDICES_A_BLOB: u32 = 6;

pub(crate) struct GpuStandIn {
    pub source: StandIn,
    pub film: Rows,
    pub indices: Buffer,
    pub look: Look,
    pub material: wgpu::BindGroup,
}

impl GpuStandIn {
    pub(super) fn new(context: &Context, model: &Model) -> Result<Option<Self>> {
        let Some(mut source) = StandIn::new(model, usual_clip(model)) else { return Ok(None) };
        let look = look_of(&model.materials()[source.material]);
        let quad = |blob: u32| [0, 1, 2, 2, 1, 3].map(|corner| 4 * blob + corner);
        let indices: Vec<u32> = (0..BLOBS as u32).flat_map(quad).collect();
        let parameters = GpuMaterial::of(&look.material);
        Ok(Some(Self {
            film: Rows::filled(context, "rows of stand-ins", &std::mem::take(&mut source.table)),
            indices: Buffer::filled(
                context,
                "bytes of stand-ins' indices",
                wgpu::BufferUsages::INDEX,
                &indices,
            )?,
            material: bind_material(context, &look, parameters, &Default::default())?,
            look,
            source,
        }))
    }
}

/// The material's kind of shading, without its colours or anything that a texture would have said.
pub(crate) fn look_of(own: &Material) -> Look {
    let mut material = Material {
        base_color: Vec4::ONE,
        emissive: Vec3::ZERO,
        alpha: Alpha::Opaque,
        transmission: 0.0,
        double_sided: true,
        vertex_color_is_base_color: true,
        vertex_alpha_is_occlusion: false,
        textures: [None; Map::ALL.len()],
        ..own.clone()
    };
    if own.texture(Map::MetallicRoughness).is_some() {
        let matt = Material::fallback();
        material.metallic = matt.metallic;
        material.roughness = matt.roughness;
    }
    material.toon = own.toon.map(|toon| Toon {
        shade: (toon.shade / own.base_color.truncate().max(Vec3::splat(1e-3))).min(Vec3::ONE),
        outline: Outline::None,
        rim: Vec3::ZERO,
        ..toon
    });
    let layout = VertexLayout { normal: true, ..VertexLayout::default() };
    Look { layout, faceted: false, is_expressive: false, material, mappings: [None; Map::ALL.len()] }
}

fn with_blobs(shader: Shader) -> Shader {
    shader.constants([("BLOBS", BLOBS as u32), ("NEAR_BLOBS", TIERS[0].blobs.end as u32)])
}

/// The style must be lit, or depth alone.
pub(crate) fn draw_key(rig: &Rig, look: &Look, style: &Style) -> RenderKey {
    let style = Style {
        is_crowd_mirrored: false,
        is_live: false,
        steps: Steps::One,
        is_painted: false,
        ..style.clone()
    };
    let mut key = pipelines::key(rig, look, &style, FaceKind::Triangles, Coat::Solid);
    key.buffers.remove(0);
    if style.shading == Shading::Depth {
        key.shader.file = "stand_in";
    }
    key.shader = with_blobs(key.shader).flags([(Flag::STAND_IN, style.shading != Shading::Depth)]);
    key
}

/// `samples` is that of the depths which they may be hidden behind.
pub(crate) fn muster_key(is_fading: bool, samples: Option<u32>) -> ComputeKey {
    let group = match samples {
        None => bindings::MUSTER,
        Some(1) => bindings::MUSTER_BEHIND,
        Some(_) => bindings::MUSTER_BEHIND_SAMPLES,
    };
    let shader = with_blobs(kernel("muster"))
        .flags([
            (Flag::FADING, is_fading),
            (Flag::OCCLUSION, samples.is_some()),
            (Flag::MSAA, samples > Some(1)),
        ])
        .constants([("PLAYS_ONCE", PLAYS_ONCE), ("SAMPLES", samples.unwrap_or(1))]);
    ComputeKey { shader, group }
}
