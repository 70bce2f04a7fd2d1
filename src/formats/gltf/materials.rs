//! glTF materials, textures and images.

use super::{Document, item, name_or, valid};
use crate::Result;
use crate::error::invalid;
use crate::formats::images;
use crate::model::{Alpha, Contents, Filter, Image, Mapping, Material, Sampler, Texture, Wrap};
use glam::{Affine2, Vec3};
use gltf_json::Index;
use gltf_json::extensions::texture::TextureTransform;
use gltf_json::material::AlphaMode;
use gltf_json::texture::{Info, MagFilter, MinFilter, WrappingMode};
use gltf_json::validation::Checked;
use serde_json::{Map, Value};

pub(super) fn read(document: &Document, contents: &mut Contents) -> Result<()> {
    for (index, source) in document.root.images.iter().enumerate() {
        let file = source.uri.clone().filter(|uri| !uri.starts_with("data:"));
        let name = file.unwrap_or_else(|| name_or(&source.name, "image", index));
        let image = images::checked(name, image_bytes(document, source), &mut contents.warnings)?;
        contents.images.push(image);
    }
    for (index, source) in document.root.materials.iter().enumerate() {
        let material = material(&document.root, &contents.images, source, index);
        contents.materials.push(material.map_err(|error| error.at(format!("material {index}")))?);
    }
    Ok(())
}

fn image_bytes(document: &Document, image: &gltf_json::Image) -> Result<Vec<u8>> {
    match (&image.uri, image.buffer_view) {
        (Some(uri), _) => document.fetch(uri, false),
        (None, Some(view)) => {
            let bytes = document.view(view)?.0;
            document.spend(bytes.len() as u64).map(|()| bytes.to_vec())
        }
        (None, None) => Err(invalid!("it has neither a URI nor a buffer view")),
    }
}

struct Reference {
    texture: Index<gltf_json::Texture>,
    uv_set: u32,
    transform: Option<TextureTransform>,
}

impl Reference {
    fn of(info: &Info) -> Self {
        let transform = info.extensions.as_ref().and_then(|all| all.texture_transform.clone());
        Self { texture: info.index, uv_set: info.tex_coord, transform }
    }

    fn with_untyped_extensions(
        texture: Index<gltf_json::Texture>,
        uv_set: u32,
        all: Option<&Map<String, Value>>,
    ) -> Self {
        let transform =
            all.and_then(|all| serde_json::from_value(all.get("KHR_texture_transform")?.clone()).ok());
        Self { texture, uv_set, transform }
    }
}

fn material(
    root: &gltf_json::Root,
    images: &[Option<Image>],
    source: &gltf_json::Material,
    index: usize,
) -> Result<Material> {
    let pbr = &source.pbr_metallic_roughness;
    let extensions = source.extensions.as_ref();
    let normal = source.normal_texture.as_ref();
    let occlusion = source.occlusion_texture.as_ref();
    let unlit = extensions.is_some_and(|all| all.unlit.is_some());
    let references = [
        pbr.base_color_texture.as_ref().map(Reference::of),
        pbr.metallic_roughness_texture.as_ref().map(Reference::of),
        normal.map(|map| {
            Reference::with_untyped_extensions(
                map.index,
                map.tex_coord,
                map.extensions.as_ref().map(|all| &all.others),
            )
        }),
        occlusion.map(|map| {
            Reference::with_untyped_extensions(
                map.index,
                map.tex_coord,
                map.extensions.as_ref().map(|all| &all.others),
            )
        }),
        source.emissive_texture.as_ref().map(Reference::of),
    ];
    let mut textures = [None; 5];
    for (slot, reference) in textures.iter_mut().zip(references).take(if unlit { 1 } else { 5 }) {
        *slot = reference.map(|reference| texture(root, images, reference)).transpose()?.flatten();
    }
    let strength =
        extensions.and_then(|all| all.emissive_strength.as_ref()).map_or(1.0, |it| it.emissive_strength.0);
    // Without its texture, the factor alone would light up the whole surface.
    let glow_is_lost = source.emissive_texture.is_some() && textures[4].is_none();
    Ok(Material {
        name: name_or(&source.name, "material", index),
        base_color: pbr.base_color_factor.0.into(),
        metallic: pbr.metallic_factor.0,
        roughness: pbr.roughness_factor.0,
        emissive: if glow_is_lost { Vec3::ZERO } else { Vec3::from(source.emissive_factor.0) * strength },
        normal_scale: normal.map_or(1.0, |map| map.scale),
        occlusion_strength: occlusion.map_or(1.0, |map| map.strength.0),
        alpha: match valid(&source.alpha_mode, "alphaMode")? {
            AlphaMode::Opaque => Alpha::Opaque,
            AlphaMode::Mask => Alpha::Mask { cutoff: source.alpha_cutoff.map_or(0.5, |cutoff| cutoff.0) },
            AlphaMode::Blend => Alpha::Blend,
        },
        double_sided: source.double_sided,
        unlit,
        textures,
        ..Material::fallback()
    })
}

fn texture(
    root: &gltf_json::Root,
    images: &[Option<Image>],
    reference: Reference,
) -> Result<Option<Texture>> {
    let source = item(&root.textures, reference.texture, "texture")?;
    // The parser's mark for a texture whose only image is in an extension.
    if source.source.value() == u32::MAX as usize {
        return Ok(None);
    }
    item(&root.images, source.source, "image")?;
    let listed = source.sampler.map(|sampler| item(&root.samplers, sampler, "sampler")).transpose()?;
    let moved = reference.transform.as_ref();
    let mapping = Mapping {
        uv_set: moved.and_then(|moved| moved.tex_coord).unwrap_or(reference.uv_set) as usize,
        transform: moved.map_or(Affine2::IDENTITY, |moved| {
            Affine2::from_scale_angle_translation(
                moved.scale.0.into(),
                -moved.rotation.0,
                moved.offset.0.into(),
            )
        }),
    };
    let image = source.source.value();
    Ok(images[image].is_some().then(|| Texture {
        image,
        sampler: sampler(listed.unwrap_or(&Default::default())),
        mapping,
    }))
}

fn sampler(source: &gltf_json::texture::Sampler) -> Sampler {
    use Filter::{Linear, Nearest};
    let (minify, mipmaps) = match source.min_filter {
        Some(Checked::Valid(MinFilter::Nearest)) => (Nearest, None),
        Some(Checked::Valid(MinFilter::Linear)) => (Linear, None),
        Some(Checked::Valid(MinFilter::NearestMipmapNearest)) => (Nearest, Some(Nearest)),
        Some(Checked::Valid(MinFilter::NearestMipmapLinear)) => (Nearest, Some(Linear)),
        Some(Checked::Valid(MinFilter::LinearMipmapNearest)) => (Linear, Some(Nearest)),
        _ => (Linear, Some(Linear)),
    };
    Sampler {
        wrap: [source.wrap_s, source.wrap_t].map(|mode| match mode {
            Checked::Valid(WrappingMode::ClampToEdge) => Wrap::Clamp,
            Checked::Valid(WrappingMode::MirroredRepeat) => Wrap::Mirror,
            _ => Wrap::Repeat,
        }),
        magnify: if source.mag_filter == Some(Checked::Valid(MagFilter::Nearest)) { Nearest } else { Linear },
        minify,
        mipmaps,
    }
}
