//! The layout of every bind group, with the names that the shaders give its bindings. A test checks that they agree.

use super::context::Context;
use super::data_texture;
use wgpu::{
    BindingResource, BindingType, BufferBindingType, ShaderStages as Stages, TextureSampleType as Sample,
};

/// A resource is bound by the name of its variable in WGSL.
pub(crate) type NamedResource<'a> = (&'a str, BindingResource<'a>);

#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct BindGroupSpec {
    pub label: &'static str,
    /// Bindings are numbered in this order.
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
const READ_DATA: BindingType = texture(Sample::Uint, false);
const WRITE_DATA: BindingType = BindingType::StorageTexture {
    access: wgpu::StorageTextureAccess::WriteOnly,
    format: data_texture::FORMAT,
    view_dimension: wgpu::TextureViewDimension::D2,
};
const FILTERED: BindingType = texture(Sample::Float { filterable: true }, false);
const UNFILTERED: BindingType = texture(Sample::Float { filterable: false }, false);
const MULTISAMPLED: BindingType = texture(Sample::Float { filterable: false }, true);
const CUBE: BindingType = BindingType::Texture {
    sample_type: Sample::Float { filterable: true },
    view_dimension: wgpu::TextureViewDimension::Cube,
    multisampled: false,
};
const SAMPLER: BindingType = BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
const COMPARER: BindingType = BindingType::Sampler(wgpu::SamplerBindingType::Comparison);

/// Declares bind groups. After `either`, groups share the bindings in the last braces, and each appends its own.
macro_rules! groups {
    (either $($group:ident { $($own:tt)* })* => $common:tt) => { $(groups!(@join $group $common $($own)*);)* };
    (@join $group:ident { $($common:tt)* } $($own:tt)*) => { groups!($group { $($common)* $($own)* }); };
    ($($group:ident { $($name:ident: $stages:ident $kind:expr),* $(,)? })*) => {
        $(pub(crate) const $group: &BindGroupSpec =
            &BindGroupSpec { label: stringify!($group), bindings: &[$((stringify!($name), Stages::$stages, $kind)),*] };)*
    };
}

groups! {
    VIEW {
        view: VERTEX_FRAGMENT UNIFORM,
        shadow_map: FRAGMENT texture(Sample::Depth, false),
        shadow_comparer: FRAGMENT COMPARER,
        shadow_depths: FRAGMENT UNFILTERED,
        environment_map: FRAGMENT CUBE,
        environment_sampler: FRAGMENT SAMPLER,
    }
    CROWD {
        placement: VERTEX UNIFORM,
        palettes: VERTEX READ_DATA,
        cache: VERTEX_FRAGMENT READ_DATA,
        deltas: VERTEX READ_DATA,
        extra_influences: VERTEX READ,
        heat: VERTEX READ,
        slot_ranges: VERTEX READ,
        recolors: VERTEX READ_DATA,
    }
    GATHER {
        records: COMPUTE READ,
        items: COMPUTE READ,
        instances: COMPUTE WRITE,
    }
    SHAPE {
        jobs: COMPUTE READ,
        deltas: COMPUTE READ_DATA,
        slot_ranges: COMPUTE READ,
        default_weights: COMPUTE READ,
        live_channels: COMPUTE READ,
        cache: COMPUTE WRITE_DATA,
        morph_boxes: COMPUTE WRITE,
    }
    POSE {
        dispatch: COMPUTE UNIFORM_AT_OFFSET,
        tracks: COMPUTE READ,
        keys: COMPUTE READ,
        nodes: COMPUTE READ,
        playbacks: COMPUTE READ,
        items: COMPUTE READ,
        cache: COMPUTE READ_DATA,
        locals: COMPUTE WRITE,
        palettes: COMPUTE WRITE_DATA,
        earlier_fades: COMPUTE READ,
        layers: COMPUTE READ,
    }
    FOOT_LOCKING {
        dispatch: COMPUTE UNIFORM_AT_OFFSET,
        nodes: COMPUTE READ,
        legs: COMPUTE READ,
        playbacks: COMPUTE READ,
        items: COMPUTE READ,
        cache: COMPUTE READ_DATA,
        locals: COMPUTE WRITE,
    }
    CONSTRAIN {
        dispatch: COMPUTE UNIFORM_AT_OFFSET,
        nodes: COMPUTE READ,
        constraints: COMPUTE READ,
        locals: COMPUTE WRITE,
    }
    PALETTE {
        dispatch: COMPUTE UNIFORM_AT_OFFSET,
        nodes: COMPUTE READ,
        bones: COMPUTE READ,
        items: COMPUTE READ,
        locals: COMPUTE READ,
        cache: COMPUTE READ_DATA,
        palettes: COMPUTE WRITE_DATA,
        links: COMPUTE READ,
    }
    WALKERS {
        dispatch: COMPUTE UNIFORM_AT_OFFSET,
        earlier_keys: COMPUTE READ,
        later_keys: COMPUTE READ,
        start_times: COMPUTE READ,
        records: COMPUTE WRITE,
        playbacks: COMPUTE WRITE,
    }
    SELECT {
        dispatch: COMPUTE UNIFORM_AT_OFFSET,
        placement: COMPUTE UNIFORM,
        selection: COMPUTE READ,
        candidates: COMPUTE READ,
        records: COMPUTE READ,
        bounds: COMPUTE READ,
        sets: COMPUTE WRITE,
    }
    SCAN {
        dispatch: COMPUTE UNIFORM_AT_OFFSET,
        lists: COMPUTE READ,
        counters: COMPUTE READ,
        sets: COMPUTE WRITE,
        arguments: COMPUTE WRITE,
    }
    REDUCE_DEPTH { dispatch: COMPUTE UNIFORM_AT_OFFSET, occluders: COMPUTE UNIFORM, depths: COMPUTE UNFILTERED, pyramid: COMPUTE WRITE }
    REDUCE_DEPTH_MSAA { dispatch: COMPUTE UNIFORM_AT_OFFSET, occluders: COMPUTE UNIFORM, depths: COMPUTE MULTISAMPLED, pyramid: COMPUTE WRITE }
    BACKDROP { backdrop: FRAGMENT UNIFORM, panorama: FRAGMENT FILTERED }
    CONTACT { depths: FRAGMENT UNFILTERED }
    CONTACT_MSAA { depths: FRAGMENT MULTISAMPLED }
    RESOLVE { scene: FRAGMENT UNFILTERED, ground: FRAGMENT FILTERED, ground_sampler: FRAGMENT SAMPLER }
    RESOLVE_MSAA { scene: FRAGMENT MULTISAMPLED, ground: FRAGMENT FILTERED, ground_sampler: FRAGMENT SAMPLER }
    RESOLVE_DEFERRED {
        scene: FRAGMENT MULTISAMPLED,
        ground: FRAGMENT FILTERED,
        ground_sampler: FRAGMENT SAMPLER,
        surfaces: FRAGMENT texture(Sample::Uint, true),
        depths: FRAGMENT MULTISAMPLED,
    }
    READBACK { window: VERTEX UNIFORM }
    LABELS {
        view: VERTEX_FRAGMENT UNIFORM,
        labels: VERTEX_FRAGMENT UNIFORM,
        next_palettes: VERTEX READ_DATA,
        next_records: VERTEX READ,
        part_coordinates: VERTEX READ,
    }
}

// One group for both kinds of material would exceed OpenGL's sixteen textures.
groups! {
    either MATERIAL {
        metallic_roughness_map: FRAGMENT FILTERED,
        metallic_roughness_sampler: FRAGMENT SAMPLER,
        occlusion_map: FRAGMENT FILTERED,
        occlusion_sampler: FRAGMENT SAMPLER,
        transmission_map: FRAGMENT FILTERED,
        transmission_sampler: FRAGMENT SAMPLER,
    }
    TOON_MATERIAL {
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
    } => {
        material: VERTEX_FRAGMENT UNIFORM,
        base_color_map: FRAGMENT FILTERED,
        base_color_sampler: FRAGMENT SAMPLER,
        normal_map: FRAGMENT FILTERED,
        normal_sampler: FRAGMENT SAMPLER,
        emissive_map: FRAGMENT FILTERED,
        emissive_sampler: FRAGMENT SAMPLER,
    }
}

groups! {
    either SCATTER { candidates: COMPUTE READ }
    SCATTER_IMPOSTORS { playbacks: COMPUTE READ, baked_animation: COMPUTE READ_DATA, parameters: COMPUTE READ_DATA } => {
        dispatch: COMPUTE UNIFORM_AT_OFFSET,
        bins: COMPUTE READ,
        lists: COMPUTE READ,
        sets: COMPUTE READ,
        records: COMPUTE READ,
        instances: COMPUTE WRITE,
        items: COMPUTE WRITE,
    }
}

/// Declares the groups that occlusion-cull meshes and impostors against depths of this binding type.
macro_rules! occlusion_groups {
    ($meshes:ident, $impostors:ident, $depths:expr) => {
        groups! {
            either $meshes {
                candidates: COMPUTE READ,
                bones: COMPUTE READ,
                morph_boxes: COMPUTE READ,
                palettes: COMPUTE READ_DATA,
            }
            $impostors { playbacks: COMPUTE READ, baked_animation: COMPUTE READ_DATA, parameters: COMPUTE READ_DATA } => {
                dispatch: COMPUTE UNIFORM_AT_OFFSET,
                occluders: COMPUTE UNIFORM,
                depths: COMPUTE $depths,
                pyramid: COMPUTE READ,
                placement: COMPUTE UNIFORM,
                bins: COMPUTE READ,
                records: COMPUTE READ,
                sets: COMPUTE WRITE,
                arguments: COMPUTE WRITE,
            }
        }
    };
}

occlusion_groups!(MESH_OCCLUSION, IMPOSTOR_OCCLUSION, UNFILTERED);
occlusion_groups!(MESH_OCCLUSION_MSAA, IMPOSTOR_OCCLUSION_MSAA, MULTISAMPLED);

impl BindGroupSpec {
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

    /// Gives each binding the first resource of its name, and ignores the others. The device reports a missing one.
    pub fn bind<'a>(
        &self,
        context: &Context,
        resources: impl IntoIterator<Item = NamedResource<'a>>,
    ) -> wgpu::BindGroup {
        let resources: Vec<_> = resources.into_iter().collect();
        let entry = |(binding, &(name, ..)): (u32, &(&str, Stages, BindingType))| {
            let (_, resource) = resources.iter().find(|(known, _)| *known == name)?;
            Some(wgpu::BindGroupEntry { binding, resource: resource.clone() })
        };
        let entries: Vec<_> = (0..).zip(self.bindings).filter_map(entry).collect();
        context.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some(self.label),
            layout: &self.layout(context),
            entries: &entries,
        })
    }
}
