//! glTF's metallic-roughness material, and the images it uses.

use super::toon::Toon;
use glam::{Affine2, Vec2, Vec3, Vec4};
use std::path::PathBuf;
use std::sync::Arc;

/// A vertex has room for this many texture coordinates.
pub(crate) const MAX_UV_MAPPINGS: usize = 6;
/// The reflectance at normal incidence (F0) of glass, skin and most other dielectrics.
pub(crate) const DEFAULT_REFLECTANCE: f32 = 0.04;

/// The linear grey that stands for a colour texture whose image is missing.
const MISSING_TEXEL: f32 = 0.5;

/// How one submesh looks.
#[derive(Clone, Debug)]
pub struct Material {
    /// Whether the vertex colour multiplies the base colour. On for glTF.
    pub vertex_color_is_base_color: bool,
    /// Whether the vertex alpha is ambient occlusion instead of opacity. Off for glTF.
    pub vertex_alpha_is_occlusion: bool,
    pub(crate) name: String,
    pub(crate) base_color: Vec4,
    pub(crate) metallic: f32,
    pub(crate) roughness: f32,
    /// The reflectance at normal incidence (F0), where it is not metal.
    pub(crate) reflectance: Vec3,
    /// The fraction of the light from behind that passes through, in place of being scattered.
    pub(crate) transmission: f32,
    pub(crate) emissive: Vec3,
    pub(crate) normal_scale: f32,
    pub(crate) occlusion_strength: f32,
    pub(crate) alpha: AlphaMode,
    pub(crate) double_sided: bool,
    pub(crate) unlit: bool,
    /// Whether light scatters under its surface as it does in skin.
    pub(crate) subsurface: bool,
    /// Whether its cut-out fades over several MSAA samples, and is not sharpened to one pixel.
    pub(crate) has_soft_edge: bool,
    /// MToon shading, which takes the place of metallic-roughness shading.
    pub(crate) toon: Option<Toon>,
    /// Whether it is no longer what its glTF source says.
    pub(crate) is_edited: bool,
    /// The material that it is a recoloured copy of, whose extensions it keeps.
    pub(crate) original: Option<usize>,
    /// One for each texture slot.
    pub(crate) textures: [Option<Texture>; TextureSlot::ALL.len()],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum AlphaMode {
    Opaque,
    Mask { cutoff: f32 },
    Blend,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TextureSlot {
    BaseColor,
    MetallicRoughness,
    Normal,
    Occlusion,
    Emissive,
    Transmission,
    Shade,
    ShadeShift,
    Rim,
    /// A matcap is looked up by the normal, and so needs no UVs.
    Matcap,
    OutlineWidth,
}

impl TextureSlot {
    pub const ALL: [Self; 11] = [
        Self::BaseColor,
        Self::MetallicRoughness,
        Self::Normal,
        Self::Occlusion,
        Self::Emissive,
        Self::Transmission,
        Self::Shade,
        Self::ShadeShift,
        Self::Rim,
        Self::Matcap,
        Self::OutlineWidth,
    ];

    pub fn is_srgb(self) -> bool {
        matches!(self, Self::BaseColor | Self::Emissive | Self::Shade | Self::Rim | Self::Matcap)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Texture {
    pub image: usize,
    pub sampler: Sampler,
    pub mapping: UvMapping,
}

/// Where a texture's coordinates come from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct UvMapping {
    pub uv_set: usize,
    pub transform: Affine2,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Sampler {
    pub wrap: [Wrap; 2],
    pub magnify: Filter,
    pub minify: Filter,
    pub mipmaps: Option<Filter>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Wrap {
    Repeat,
    Mirror,
    Clamp,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Filter {
    Nearest,
    Linear,
}

#[derive(Clone, Debug)]
pub(crate) struct Image {
    pub name: String,
    /// The encoded image. Images that a file stores once share their bytes.
    pub bytes: Arc<[u8]>,
    /// The image files that it was read or made from. One that is inside the model's file has none.
    pub files: Vec<ImageFile>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ImageFile {
    /// The canonical path, with all links followed.
    pub path: PathBuf,
    /// Whether it is outside the folders that go with the model, and so may be a private picture of the user's.
    pub is_outside: bool,
}

impl Texture {
    /// A repeating, smoothly filtered texture on the first UV set.
    pub fn plain(image: usize) -> Self {
        let sampler = Sampler {
            wrap: [Wrap::Repeat; 2],
            magnify: Filter::Linear,
            minify: Filter::Linear,
            mipmaps: Some(Filter::Linear),
        };
        Self { image, sampler, mapping: UvMapping { uv_set: 0, transform: Affine2::IDENTITY } }
    }
}

impl Material {
    /// Its name in the file, or `material_N`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its linear red, green, blue and opacity, which textures, vertex colours and tints multiply.
    pub fn base_color(&self) -> Vec4 {
        self.base_color
    }

    /// Sets the base colour, from 0 to 1. An opaque material that is given less opacity becomes blended.
    pub fn set_base_color(&mut self, color: Vec4) {
        self.base_color = color.max(Vec4::ZERO).min(Vec4::ONE);
        self.is_edited = true;
        if self.alpha == AlphaMode::Opaque && self.base_color.w < 1.0 {
            self.alpha = AlphaMode::Blend;
        }
    }

    /// Sets how metallic it is and how rough, each from 0 to 1.
    pub fn set_metallic_roughness(&mut self, metallic: f32, roughness: f32) {
        [self.metallic, self.roughness] =
            Vec2::new(metallic, roughness).max(Vec2::ZERO).min(Vec2::ONE).into();
        self.is_edited = true;
    }

    /// The material of faces that name none. It is matt, where glTF's default is bare metal that hides the form.
    pub(crate) fn fallback() -> Self {
        Self {
            vertex_color_is_base_color: true,
            vertex_alpha_is_occlusion: false,
            name: "default".to_owned(),
            base_color: Vec4::ONE,
            metallic: 0.0,
            roughness: 0.8,
            reflectance: Vec3::splat(DEFAULT_REFLECTANCE),
            transmission: 0.0,
            emissive: Vec3::ZERO,
            normal_scale: 1.0,
            occlusion_strength: 1.0,
            alpha: AlphaMode::Opaque,
            double_sided: false,
            unlit: false,
            subsurface: false,
            has_soft_edge: false,
            toon: None,
            is_edited: false,
            original: None,
            textures: [None; TextureSlot::ALL.len()],
        }
    }

    /// Multiplies it by a linear colour.
    pub(crate) fn tint(&mut self, color: Vec3) {
        self.base_color *= color.extend(1.0);
        self.toon.iter_mut().for_each(|toon| toon.shade *= color);
        self.is_edited = true;
    }

    pub(crate) fn texture(&self, map: TextureSlot) -> Option<&Texture> {
        self.textures[map as usize].as_ref()
    }

    pub(crate) fn set_texture(&mut self, map: TextureSlot, texture: Option<Texture>) {
        self.textures[map as usize] = texture;
    }

    /// Gives neutral values to the factors of a map whose image is missing. They were meant to be multiplied by it,
    /// and alone they would make bare metal, a glow or a blank white.
    pub(crate) fn drop_missing_texture(&mut self, map: TextureSlot) {
        self.set_texture(map, None);
        match map {
            TextureSlot::BaseColor => self.base_color *= Vec3::splat(MISSING_TEXEL).extend(1.0),
            TextureSlot::MetallicRoughness => (self.metallic, self.roughness) = (0.0, 0.8 * self.roughness),
            TextureSlot::Emissive => self.emissive = Vec3::ZERO,
            TextureSlot::Shade => self.toon.iter_mut().for_each(|toon| toon.shade *= MISSING_TEXEL),
            _ => {}
        }
    }

    /// Whether what is behind it can show through, so that the order of drawing matters.
    pub(crate) fn is_transparent(&self) -> bool {
        self.alpha == AlphaMode::Blend || self.transmission > 0.0
    }

    /// Whether it hides what is behind it everywhere.
    pub(crate) fn is_opaque(&self) -> bool {
        self.alpha == AlphaMode::Opaque && !self.is_transparent()
    }

    /// The render queue. Of one character's transparent materials, the lower is drawn first.
    pub(crate) fn queue(&self) -> i32 {
        self.toon.map_or(0, |toon| toon.queue())
    }

    /// The distinct mappings of its textures, each of which becomes one vertex attribute.
    pub(crate) fn mappings(&self) -> Vec<UvMapping> {
        let mut mappings = Vec::new();
        let mapped = TextureSlot::ALL.into_iter().filter(|&map| map != TextureSlot::Matcap);
        for texture in mapped.filter_map(|map| self.texture(map)) {
            if !mappings.contains(&texture.mapping) && mappings.len() < MAX_UV_MAPPINGS {
                mappings.push(texture.mapping);
            }
        }
        mappings
    }
}
