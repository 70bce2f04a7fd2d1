//! Every bind group, by the names that the shaders give its bindings. A test holds the shaders to it.

use super::context::Context;
use super::rows;
use wgpu::{
    BindingResource, BindingType, BufferBindingType, ShaderStages as Stages, TextureSampleType as Sample,
};

#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Group {
    pub label: &'static str,
    /// Numbered in this order.
    pub bindings: &'static [(&'static str, Stages, BindingType)],
}

const fn buffer(ty: BufferBindingType, has_dynamic_offset: bool) -> BindingType {
    BindingType::Buffer { ty, has_dynamic_offset, min_binding_size: None }
}

const fn texture(sample_type: Sample, multisampled: bool) -> BindingType {
    BindingType::Texture { sample_type, view_dimension: wgpu::TextureViewDimension::D2, multisampled }
}

const UNIFORM: BindingType = buffer(BufferBindingType::Uniform, false);
const UNIFORM_AT_OFFSET: BindingType = buffer(BufferBindingType::Uniform, true);
const READ: BindingType = buffer(BufferBindingType::Storage { read_only: true }, false);
const WRITE: BindingType = buffer(BufferBindingType::Storage { read_only: false }, false);
const READ_ROWS: BindingType = texture(Sample::Uint, false);
const WRITE_ROWS: BindingType = BindingType::StorageTexture {
    access: wgpu::StorageTextureAccess::WriteOnly,
    format: rows::FORMAT,
    view_dimension: wgpu::TextureViewDimension::D2,
};
const FILTERED: BindingType = texture(Sample::Float { filterable: true }, false);
const UNFILTERED: BindingType = texture(Sample::Float { filterable: false }, false);
const CUBE: BindingType = BindingType::Texture {
    sample_type: Sample::Float { filterable: true },
    view_dimension: wgpu::TextureViewDimension::Cube,
    multisampled: false,
};
const SAMPLER: BindingType = BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
const COMPARER: BindingType = BindingType::Sampler(wgpu::SamplerBindingType::Comparison);

macro_rules! groups {
    ($($group:ident { $($name:ident: $stages:ident $kind:expr),* $(,)? })*) => {
        $(pub(crate) const $group: &Group =
            &Group { label: stringify!($group), bindings: &[$((stringify!($name), Stages::$stages, $kind)),*] };)*
    };
}

groups! {
    VIEW {
        frame: VERTEX_FRAGMENT UNIFORM,
        shadow_map: FRAGMENT texture(Sample::Depth, false),
        shadow_comparer: FRAGMENT COMPARER,
        shadow_depths: FRAGMENT UNFILTERED,
        studio: FRAGMENT CUBE,
        studio_sampler: FRAGMENT SAMPLER,
    }
    MATERIAL {
        material: VERTEX_FRAGMENT UNIFORM,
        base_color_map: FRAGMENT FILTERED,
        base_color_sampler: FRAGMENT SAMPLER,
        normal_map: FRAGMENT FILTERED,
        normal_sampler: FRAGMENT SAMPLER,
        emissive_map: FRAGMENT FILTERED,
        emissive_sampler: FRAGMENT SAMPLER,
        metallic_roughness_map: FRAGMENT FILTERED,
        metallic_roughness_sampler: FRAGMENT SAMPLER,
        occlusion_map: FRAGMENT FILTERED,
        occlusion_sampler: FRAGMENT SAMPLER,
        transmission_map: FRAGMENT FILTERED,
        transmission_sampler: FRAGMENT SAMPLER,
    }
    // One group for both kinds would pass OpenGL's sixteen textures.
    TOON_MATERIAL {
        material: VERTEX_FRAGMENT UNIFORM,
        base_color_map: FRAGMENT FILTERED,
        base_color_sampler: FRAGMENT SAMPLER,
        normal_map: FRAGMENT FILTERED,
        normal_sampler: FRAGMENT SAMPLER,
        emissive_map: FRAGMENT FILTERED,
        emissive_sampler: FRAGMENT SAMPLER,
        shade_map: FRAGMENT FILTERED,
        shade_sampler: FRAGMENT SAMPLER,
        shade_shift_map: FRAGMENT FILTERED,
        shade_shift_sampler: FRAGMENT SAMPLER,
        rim_map: FRAGMENT FILTERED,
        rim_sampler: FRAGMENT SAMPLER,
        matcap_map: FRAGMENT FILTERED,
        matcap_sampler: FRAGMENT SAMPLER,
        outline_width_map: VERTEX FILTERED,
        outline_width_sampler: VERTEX SAMPLER,
    }
    CROWD {
        placement: VERTEX UNIFORM,
        palettes: VERTEX READ_ROWS,
        cache: VERTEX_FRAGMENT READ_ROWS,
        deltas: VERTEX READ_ROWS,
        extra_influences: VERTEX READ,
        heat: VERTEX READ,
        slot_ranges: VERTEX READ,
        paints: VERTEX READ_ROWS,
    }
    GATHER {
        records: COMPUTE READ,
        members: COMPUTE READ,
        instances: COMPUTE WRITE,
    }
    SHAPE {
        jobs: COMPUTE READ,
        deltas: COMPUTE READ_ROWS,
        slot_ranges: COMPUTE READ,
        default_weights: COMPUTE READ,
        live_channels: COMPUTE READ,
        cache: COMPUTE WRITE_ROWS,
    }
    POSE {
        run: COMPUTE UNIFORM_AT_OFFSET,
        tracks: COMPUTE READ,
        keys: COMPUTE READ,
        nodes: COMPUTE READ,
        characters: COMPUTE READ,
        members: COMPUTE READ,
        cache: COMPUTE READ_ROWS,
        locals: COMPUTE WRITE,
        palettes: COMPUTE WRITE_ROWS,
        earlier_fades: COMPUTE READ,
        layers: COMPUTE READ,
    }
    PLANT {
        run: COMPUTE UNIFORM_AT_OFFSET,
        nodes: COMPUTE READ,
        legs: COMPUTE READ,
        characters: COMPUTE READ,
        members: COMPUTE READ,
        cache: COMPUTE READ_ROWS,
        locals: COMPUTE WRITE,
    }
    CONSTRAIN {
        run: COMPUTE UNIFORM_AT_OFFSET,
        nodes: COMPUTE READ,
        constraints: COMPUTE READ,
        locals: COMPUTE WRITE,
    }
    PALETTE {
        run: COMPUTE UNIFORM_AT_OFFSET,
        nodes: COMPUTE READ,
        bones: COMPUTE READ,
        members: COMPUTE READ,
        locals: COMPUTE READ,
        cache: COMPUTE READ_ROWS,
        palettes: COMPUTE WRITE_ROWS,
        links: COMPUTE READ,
    }
    ROLL {
        run: COMPUTE UNIFORM_AT_OFFSET,
        rolls: COMPUTE READ,
        members: COMPUTE READ,
        instances: COMPUTE READ,
        shows: COMPUTE READ,
        listed_members: COMPUTE WRITE,
        listed_instances: COMPUTE WRITE,
        arguments: COMPUTE WRITE,
    }
    BACKDROP { backdrop: FRAGMENT UNIFORM, panorama: FRAGMENT FILTERED }
    CONTACT { depths: FRAGMENT UNFILTERED }
    CONTACT_SAMPLES { depths: FRAGMENT texture(Sample::Float { filterable: false }, true) }
    FINISH {
        scene: FRAGMENT UNFILTERED,
        ground: FRAGMENT FILTERED,
        ground_sampler: FRAGMENT SAMPLER,
    }
    FINISH_SAMPLES {
        scene: FRAGMENT texture(Sample::Float { filterable: false }, true),
        ground: FRAGMENT FILTERED,
        ground_sampler: FRAGMENT SAMPLER,
    }
    READBACK { window: VERTEX UNIFORM }
}

macro_rules! muster_groups {
    ($($group:ident { $($depths:tt)* })*) => {
        groups! {$($group {
            run: COMPUTE UNIFORM_AT_OFFSET,
            lookout: COMPUTE UNIFORM_AT_OFFSET,
            placement: COMPUTE UNIFORM,
            slots: COMPUTE READ,
            records: COMPUTE READ,
            characters: COMPUTE READ,
            film: COMPUTE READ_ROWS,
            likenesses: COMPUTE READ_ROWS,
            instances: COMPUTE WRITE,
            postings: COMPUTE WRITE,
            arguments: COMPUTE WRITE,
            marks: COMPUTE WRITE,
            $($depths)*
        })*}
    };
}

muster_groups! {
    MUSTER {}
    MUSTER_BEHIND { depths: COMPUTE UNFILTERED }
    MUSTER_BEHIND_SAMPLES { depths: COMPUTE texture(Sample::Float { filterable: false }, true) }
}

macro_rules! sift_groups {
    ($($group:ident $is_multisampled:literal)*) => {
        groups! {$($group {
            run: COMPUTE UNIFORM_AT_OFFSET,
            sentry: COMPUTE UNIFORM,
            placement: COMPUTE UNIFORM,
            bones: COMPUTE READ,
            members: COMPUTE READ,
            instances: COMPUTE READ,
            palettes: COMPUTE READ_ROWS,
            cache: COMPUTE READ_ROWS,
            shows: COMPUTE WRITE,
            depths: COMPUTE texture(Sample::Float { filterable: false }, $is_multisampled),
        })*}
    };
}

sift_groups!(SIFT false SIFT_SAMPLES true);

impl Group {
    pub fn has(&self, name: &str) -> bool {
        self.bindings.iter().any(|binding| binding.0 == name)
    }

    /// wgpu shares equal layouts, so this is cheap.
    pub fn layout(&self, context: &Context) -> wgpu::BindGroupLayout {
        let entry = |(binding, &(_, visibility, ty))| wgpu::BindGroupLayoutEntry {
            binding,
            visibility,
            ty,
            count: None,
        };
        let entries: Vec<_> = (0..).zip(self.bindings).map(entry).collect();
        context.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: Some(self.label),
            entries: &entries,
        })
    }

    /// A name that the group lacks gets a number that it lacks, which the device reports.
    pub fn bind<'a>(
        &self,
        context: &Context,
        resources: impl IntoIterator<Item = (&'a str, BindingResource<'a>)>,
    ) -> wgpu::BindGroup {
        let entry = |(name, resource)| {
            let number =
                self.bindings.iter().position(|binding| binding.0 == name).unwrap_or(self.bindings.len());
            wgpu::BindGroupEntry { binding: number as u32, resource }
        };
        let entries: Vec<_> = resources.into_iter().map(entry).collect();
        context.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some(self.label),
            layout: &self.layout(context),
            entries: &entries,
        })
    }
}
