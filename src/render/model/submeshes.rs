//! Each material on the GPU: its vertex and index buffer pair, its textures and its parameters.

use crate::model::{Alpha, Map};
use crate::prepare::{PackedSubmesh, VertexLayout};
use crate::render::device::{Buffer, Context, bindings, textures};
use crate::{Material, Model, Result, Warning};
use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};
use rustc_hash::FxHashMap;
use wgpu::{BindingResource, BufferUsages as Usage};

/// `Material` in `material.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct GpuMaterial {
    pub base_color: Vec4,
    pub emissive: Vec3,
    pub cutoff: f32,
    pub metallic: f32,
    pub roughness: f32,
    pub normal_scale: f32,
    pub occlusion_strength: f32,
    pub first_vertex: u32,
    pub number: u32,
    padding: [u32; 2],
}

/// All of a submesh that its shaders depend on.
pub(crate) struct Look {
    pub layout: VertexLayout,
    /// Whether some faces have no normals, and are shaded flat.
    pub faceted: bool,
    pub material: Material,
    /// For each `Map`, which of the vertex's coordinates it reads, if it has a texture.
    pub mappings: [Option<u32>; Map::ALL.len()],
}

pub(crate) struct GpuSubmesh {
    /// Its ranges. The vertices themselves are only on the GPU.
    pub source: PackedSubmesh,
    pub look: Look,
    pub vertices: Buffer,
    pub indices: Buffer,
    pub bindings: wgpu::BindGroup,
}

fn binding_names(map: Map) -> [&'static str; 2] {
    match map {
        Map::BaseColor => ["base_color_map", "base_color_sampler"],
        Map::MetallicRoughness => ["metallic_roughness_map", "metallic_roughness_sampler"],
        Map::Normal => ["normal_map", "normal_sampler"],
        Map::Occlusion => ["occlusion_map", "occlusion_sampler"],
        Map::Emissive => ["emissive_map", "emissive_sampler"],
    }
}

/// Also returns the bytes that they and their textures take.
pub(super) fn upload(
    context: &Context,
    model: &Model,
    submeshes: Vec<PackedSubmesh>,
    warnings: &mut Vec<Warning>,
) -> Result<(Vec<GpuSubmesh>, u64)> {
    let blank = (context.offscreen([1, 1])?, context.device.create_sampler(&Default::default()));
    let mut all = Vec::new();
    let mut images = FxHashMap::default();
    let mut first_vertex = 0;
    for mut source in submeshes {
        let material = model.materials()[source.material].clone();
        let maps = Map::ALL.map(|map| {
            let texture = material.texture(map)?;
            let image = model.images().get(texture.image)?.as_ref()?;
            let upload = || textures::upload(context, image, map.is_srgb(), warnings);
            let uploaded = images.entry((texture.image, map.is_srgb())).or_insert_with(upload).as_ref()?;
            Some((uploaded.create_view(&Default::default()), textures::sampler(context, texture.sampler)))
        });
        let mappings = Map::ALL.map(|map| {
            let texture = maps[map as usize].as_ref().and(material.texture(map))?;
            Some(material.mappings().iter().position(|mapping| *mapping == texture.mapping)? as u32)
        });
        let parameters = GpuMaterial::new(&material, first_vertex, all.len() as u32);
        let parameters = Buffer::filled(context, "material", Usage::UNIFORM, &[parameters])?;
        let mut resources = vec![("material", parameters.whole())];
        for (map, bound) in Map::ALL.into_iter().zip(&maps) {
            let (view, sampler) = bound.as_ref().unwrap_or(&blank);
            resources.extend(
                binding_names(map)
                    .into_iter()
                    .zip([BindingResource::TextureView(view), BindingResource::Sampler(sampler)]),
            );
        }
        first_vertex += source.vertex_count;
        let vertex_words = std::mem::take(&mut source.vertex_words);
        all.push(GpuSubmesh {
            bindings: bindings::MATERIAL.bind(context, resources),
            vertices: Buffer::filled(
                context,
                "bytes of one material's vertices",
                Usage::VERTEX,
                &vertex_words,
            )?,
            indices: Buffer::filled(
                context,
                "bytes of one material's indices",
                Usage::INDEX,
                &source.indices,
            )?,
            look: Look { layout: source.layout, faceted: source.faceted, material, mappings },
            source,
        });
    }
    let geometry = all.iter().map(|submesh| submesh.vertices.raw.size() + submesh.indices.raw.size());
    let bytes = images.values().flatten().map(textures::bytes_of).chain(geometry).sum();
    Ok((all, bytes))
}

impl GpuMaterial {
    fn new(material: &Material, first_vertex: u32, number: u32) -> Self {
        Self {
            base_color: material.base_color,
            emissive: if material.unlit { Vec3::ZERO } else { material.emissive },
            // What is blended casts a shadow where it is mostly opaque.
            cutoff: if let Alpha::Mask { cutoff } = material.alpha { cutoff } else { 0.5 },
            metallic: material.metallic.clamp(0.0, 1.0),
            roughness: material.roughness.clamp(0.0, 1.0),
            normal_scale: material.normal_scale,
            occlusion_strength: material.occlusion_strength,
            first_vertex,
            number,
            padding: [0; 2],
        }
    }
}
