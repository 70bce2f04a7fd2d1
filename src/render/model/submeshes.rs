//! Uploading each submesh: its vertex and index buffers, its textures and its material's bind group.

use super::images::Images;
use super::material::{GpuMaterial, MaterialFeatures, names_of};
use crate::asset::model::{MeshVisibility, TextureSlot};
use crate::lod::{PackedModel, PackedPart, PackedSubmesh};
use crate::render::device::{Buffer, Context, textures};
use crate::{Model, Result, Warning};
use wgpu::{BindingResource, BufferUsages as Usage};

pub(crate) struct GpuSubmesh {
    /// This keeps the index ranges. The vertices themselves are only on the GPU.
    pub source: PackedSubmesh,
    /// Each part has the index of its presence among the model's.
    pub presences: Vec<u32>,
    pub features: MaterialFeatures,
    pub vertices: Buffer,
    pub indices: Buffer,
    pub index_format: wgpu::IndexFormat,
    pub bindings: wgpu::BindGroup,
}

/// Returns the submeshes, and the bytes that they and their textures take.
pub(super) fn upload(
    context: &Context,
    model: &Model,
    prepared: PackedModel,
    distinct_presences: &mut Vec<MeshVisibility>,
    warnings: &mut Vec<Warning>,
) -> Result<(Vec<GpuSubmesh>, u64)> {
    let PackedModel { submeshes, morphs, .. } = prepared;
    let images = Images::upload(context, model, submeshes.iter().map(|submesh| submesh.material), warnings)?;
    let mut all = Vec::new();
    let mut first_vertex = 0;
    let mut known = rustc_hash::FxHashMap::default();
    for mut source in submeshes {
        let mut material = model.materials()[source.material].clone();
        let maps = TextureSlot::ALL.map(|map| {
            let texture = material.texture(map)?;
            Some((images.view(model, texture, map)?, textures::sampler(context, texture.sampler)))
        });
        let mappings = TextureSlot::ALL.map(|map| {
            let texture = maps[map as usize].as_ref().and(material.texture(map))?;
            Some(material.mappings().iter().position(|mapping| *mapping == texture.mapping).unwrap_or(0)
                as u32)
        });
        for (map, bound) in TextureSlot::ALL.into_iter().zip(&maps) {
            if bound.is_none() && material.texture(map).is_some() {
                material.drop_missing_texture(map);
            }
        }
        let mut parameters = GpuMaterial::new(model, &material, source.material, &morphs.live_channels);
        parameters.first_vertex = first_vertex;
        parameters.number = all.len() as u32;
        parameters.material_slot = source.parts[0].material_slot;
        let has_changes = parameters.change_count > 0;
        let features = MaterialFeatures {
            layout: source.layout,
            faceted: source.has_flat_faces,
            has_changes,
            material,
            mappings,
        };

        first_vertex += source.vertex_count;
        let words = std::mem::take(&mut source.vertex_words);
        let bindings = bind_material(context, &features, parameters, &maps)?;
        let vertices = Buffer::filled(context, "bytes of one material's vertices", Usage::VERTEX, &words)?;
        let (indices, index_format) = index_buffer(context, &source.indices)?;
        let presence = |part: &PackedPart| {
            *known.entry(part.presence.clone()).or_insert_with(|| {
                distinct_presences.push(part.presence.clone());
                distinct_presences.len() as u32 - 1
            })
        };
        let presences = source.parts.iter().map(presence).collect();
        all.push(GpuSubmesh { source, presences, features, vertices, indices, index_format, bindings });
    }
    let geometry: u64 =
        all.iter().map(|submesh| submesh.vertices.raw.size() + submesh.indices.raw.size()).sum();
    Ok((all, geometry + images.bytes()))
}

/// Indices take 16 bits where they fit.
fn index_buffer(context: &Context, indices: &[u32]) -> Result<(Buffer, wgpu::IndexFormat)> {
    let label = "bytes of one material's indices";
    // The largest index restarts a strip on some devices.
    if indices.iter().any(|&index| index >= u16::MAX.into()) {
        return Ok((Buffer::filled(context, label, Usage::INDEX, indices)?, wgpu::IndexFormat::Uint32));
    }
    let mut short: Vec<u16> = indices.iter().map(|&index| index as u16).collect();
    short.resize(short.len().next_multiple_of(2), 0);
    Ok((Buffer::filled(context, label, Usage::INDEX, &short)?, wgpu::IndexFormat::Uint16))
}

pub(super) fn bind_material(
    context: &Context,
    features: &MaterialFeatures,
    parameters: GpuMaterial,
    maps: &[Option<(wgpu::TextureView, wgpu::Sampler)>; TextureSlot::ALL.len()],
) -> Result<wgpu::BindGroup> {
    let blank = (context.offscreen([1, 1])?, textures::smooth_sampler(context, None));
    let parameters = Buffer::filled(context, "material", Usage::UNIFORM, &[parameters])?;
    let mut resources = vec![("material", parameters.whole())];
    for (map, bound) in TextureSlot::ALL.into_iter().zip(maps) {
        let (view, sampler) = bound.as_ref().unwrap_or(&blank);
        let names = names_of(map);
        resources.push((names.texture, BindingResource::TextureView(view)));
        resources.push((names.sampler, BindingResource::Sampler(sampler)));
    }
    Ok(features.group().bind(context, resources))
}
