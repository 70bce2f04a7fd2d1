//! Each material on the GPU: its vertex and index buffer pair, its textures and its parameters.

use super::buffers::{Buffer, SAMPLER, UNIFORM};
use super::{Context, textures};
use crate::model::{Alpha, Map};
use crate::prepare::PackedSubmesh;
use crate::{Material, Model, Result, Warning};
use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};
use rustc_hash::FxHashMap;
use wgpu::{BindingResource, BufferUsages as Usage, ShaderStages};

/// `Material` in `material.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct GpuMaterial {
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

pub(super) struct GpuSubmesh {
    /// Its ranges and layout. The vertices themselves are only on the GPU.
    pub source: PackedSubmesh,
    pub material: Material,
    /// For each `Map`, which of the vertex's coordinates it reads, if it has a texture.
    pub mappings: [Option<u32>; Map::ALL.len()],
    pub vertices: Buffer,
    pub indices: Buffer,
    pub bindings: wgpu::BindGroup,
}

pub(super) struct Submeshes {
    pub all: Vec<GpuSubmesh>,
    pub layout: wgpu::BindGroupLayout,
    pub bytes: u64,
}

impl Submeshes {
    pub fn new(
        context: &Context,
        model: &Model,
        submeshes: Vec<PackedSubmesh>,
        warnings: &mut Vec<Warning>,
    ) -> Result<Self> {
        let maps = Map::ALL
            .into_iter()
            .flat_map(|_| [textures::FILTERED, SAMPLER].map(|kind| (ShaderStages::FRAGMENT, kind)));
        let layout =
            context.layout("material", [(ShaderStages::VERTEX_FRAGMENT, UNIFORM)].into_iter().chain(maps));
        let blank = textures::descriptor(
            "no texture",
            textures::extent([1, 1]),
            wgpu::TextureFormat::Rgba8Unorm,
            wgpu::TextureUsages::empty(),
        );
        let blank = (
            context.device.create_texture(&blank).create_view(&Default::default()),
            context.device.create_sampler(&Default::default()),
        );

        let (mut all, mut images, mut first_vertex) = (Vec::new(), FxHashMap::default(), 0);
        for mut source in submeshes {
            let material = model.materials()[source.material].clone();
            let maps = Map::ALL.map(|map| {
                let texture = material.texture(map)?;
                let image = model.contents.images.get(texture.image)?.as_ref()?;
                let upload = || textures::upload(context, image, map.is_srgb(), warnings);
                let uploaded =
                    images.entry((texture.image, map.is_srgb())).or_insert_with(upload).as_ref()?;
                Some((uploaded.create_view(&Default::default()), textures::sampler(context, texture.sampler)))
            });
            let mappings = Map::ALL.map(|map| {
                let texture = material.texture(map).filter(|_| maps[map as usize].is_some())?;
                Some(material.mappings().iter().position(|mapping| *mapping == texture.mapping)? as u32)
            });
            let parameters = Buffer::filled(
                context,
                "material",
                Usage::UNIFORM,
                &[GpuMaterial::new(&material, first_vertex, all.len() as u32)],
            )?;
            let maps = maps.iter().map(|map| map.as_ref().unwrap_or(&blank));
            let maps = maps.flat_map(|(view, sampler)| {
                [BindingResource::TextureView(view), BindingResource::Sampler(sampler)]
            });
            first_vertex += source.vertex_count;
            all.push(GpuSubmesh {
                bindings: context.bind(
                    material.name(),
                    &layout,
                    [parameters.whole()].into_iter().chain(maps),
                ),
                vertices: Buffer::filled(
                    context,
                    "bytes of one material's vertices",
                    Usage::VERTEX,
                    &std::mem::take(&mut source.vertex_words),
                )?,
                indices: Buffer::filled(
                    context,
                    "bytes of one material's indices",
                    Usage::INDEX,
                    &source.indices,
                )?,
                source,
                material,
                mappings,
            });
        }
        let geometry = all.iter().map(|submesh| submesh.vertices.raw.size() + submesh.indices.raw.size());
        let bytes = images.values().flatten().map(textures::bytes_of).chain(geometry).sum();
        Ok(Self { all, layout, bytes })
    }

    /// How many vertices one character has at full detail.
    pub fn vertex_count(&self) -> u32 {
        self.all.iter().map(|submesh| submesh.source.vertex_count).sum()
    }
}

impl GpuSubmesh {
    pub fn is_blended(&self) -> bool {
        self.material.alpha == Alpha::Blend
    }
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
