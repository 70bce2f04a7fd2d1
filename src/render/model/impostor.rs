//! What a model's impostors share on the GPU: the baked animation texture, quads, a material and pipeline keys.

use super::draw_style::{DrawStyle, RenderPhase, Shading};
use super::kernels::with_splats;
use super::material::{GpuMaterial, MaterialFeatures};
use super::pipelines;
use super::rig::Rig;
use super::shape_layout::SkinningSteps;
use super::submeshes::bind_material;
use crate::asset::model::{AlphaMode, Outline, TextureSlot, Toon};
use crate::crowd::default_clip;
use crate::lod::{FaceKind, IMPOSTOR_LODS, Impostor, SPLAT_COUNT, VertexLayout};
use crate::render::device::{Buffer, Context, DataTexture, Flag, RenderKey};
use crate::{Material, Model, Result};
use glam::{Vec3, Vec4};

/// A splat is drawn as a quad of two triangles.
const INDICES_PER_SPLAT: u32 = 6;

pub(crate) fn impostor_indices(lod: usize) -> std::ops::Range<u32> {
    let splats = &IMPOSTOR_LODS[lod].splats;
    INDICES_PER_SPLAT * splats.start as u32..INDICES_PER_SPLAT * splats.end as u32
}

pub(crate) struct GpuImpostor {
    pub source: Impostor,
    pub baked_animation: DataTexture,
    pub indices: Buffer,
    pub features: MaterialFeatures,
    pub material: wgpu::BindGroup,
}

impl GpuImpostor {
    pub(super) fn new(context: &Context, model: &Model) -> Result<Option<Self>> {
        let Some(mut source) = Impostor::new(model, default_clip(model)) else { return Ok(None) };
        let features = impostor_features(&model.materials()[source.material]);
        let quad = |splat: u32| [0, 1, 2, 2, 1, 3].map(|corner| 4 * splat + corner);
        let indices: Vec<u32> = (0..SPLAT_COUNT as u32).flat_map(quad).collect();
        let parameters = GpuMaterial::of(&features.material);
        let indices =
            Buffer::filled(context, "bytes of impostors' indices", wgpu::BufferUsages::INDEX, &indices)?;
        Ok(Some(Self {
            baked_animation: DataTexture::filled(
                context,
                "texels of impostors",
                &std::mem::take(&mut source.animation_texels),
            )?,
            indices,
            material: bind_material(context, &features, parameters, &Default::default())?,
            features,
            source,
        }))
    }
}

/// An impostor keeps the material's shading model, but none of its colours or textures.
pub(crate) fn impostor_features(own: &Material) -> MaterialFeatures {
    let mut material = Material {
        base_color: Vec4::ONE,
        emissive: Vec3::ZERO,
        alpha: AlphaMode::Opaque,
        transmission: 0.0,
        double_sided: true,
        vertex_color_is_base_color: true,
        vertex_alpha_is_occlusion: false,
        textures: [None; TextureSlot::ALL.len()],
        ..own.clone()
    };
    if own.texture(TextureSlot::MetallicRoughness).is_some() {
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
    MaterialFeatures {
        layout,
        faceted: false,
        has_changes: false,
        material,
        mappings: [None; TextureSlot::ALL.len()],
    }
}

/// The style's shading must be `Lit`, `Depth` or `Labels`.
pub(crate) fn impostor_key(rig: &Rig, features: &MaterialFeatures, style: &DrawStyle) -> RenderKey {
    let style = DrawStyle {
        is_crowd_mirrored: false,
        is_live: false,
        steps: SkinningSteps::One,
        is_recolored: false,
        ..style.clone()
    };
    let phase =
        if style.defers && features.is_deferrable() { RenderPhase::Deferred } else { RenderPhase::Opaque };
    let mut key = pipelines::pipeline_key(rig, features, &style, FaceKind::Triangles, phase);
    key.buffers.remove(0);
    if style.shading == Shading::Depth {
        key.shader.file = "impostor/quads";
    }
    if !matches!(style.shading, Shading::Labels { .. }) {
        key.shader = with_splats(key.shader);
    }
    key.shader = key.shader.flags([(Flag::IMPOSTOR, style.shading != Shading::Depth)]);
    key
}
