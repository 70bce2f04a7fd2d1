//! Materials as networks of UsdPreviewSurface.

use super::prim::Prim;
use super::value::{Value, token};
use crate::Material;
use crate::asset::model::{AlphaMode, Texture, TextureSlot, Wrap};
use glam::{Vec3, Vec4};

/// The paths of an image's files.
pub(super) struct ImageFiles {
    pub colors: String,
    pub alpha: Option<String>,
}

const OPACITY: &str = "Opacity";

/// The name of the primvar that has the coordinates of a material's mapping with this number.
pub(super) fn uv_name(mapping: usize) -> String {
    if mapping == 0 { "st".to_owned() } else { format!("st{mapping}") }
}

fn shader(name: &str, id: &str) -> Prim {
    Prim::def("Shader", name).uniform("token", "info:id", token(id))
}

fn primvar_reader(name: &str, kind: &'static str, primvar: String) -> Prim {
    shader(name, &format!("UsdPrimvarReader_{kind}"))
        .set("string", "inputs:varname", Value::Text(primvar))
        .declare(kind, "outputs:result")
}

/// `path` is where the prim will be, and `files` has each image's paths. With `reads_vertex_colors`, a mesh's display colour
/// is all of the base colour, since a preview surface cannot multiply two inputs.
pub(super) fn material(
    material: &Material,
    (path, name): (&str, &str),
    files: &[ImageFiles],
    reads_vertex_colors: bool,
) -> Prim {
    let mappings = material.mappings();
    let mut nodes: Vec<Prim> = (0..mappings.len())
        .map(|mapping| primvar_reader(&uv_name(mapping), "float2", uv_name(mapping)))
        .collect();
    // It adds a node for a slot's texture if there is one, and returns the start of the paths of its outputs.
    let mut named_texture = |name: &str, slot: TextureSlot, scale: Vec4, bias: Vec4| {
        let Texture { image, sampler, mapping } = material.texture(slot)?;
        let [wrap_s, wrap_t] = sampler.wrap.map(|wrap| match wrap {
            Wrap::Repeat => token("repeat"),
            Wrap::Mirror => token("mirror"),
            Wrap::Clamp => token("clamp"),
        });
        let coordinates = uv_name(mappings.iter().position(|known| known == mapping).unwrap_or(0));
        let file = if name == OPACITY { files[*image].alpha.as_ref()? } else { &files[*image].colors };
        let node = shader(name, "UsdUVTexture")
            .set("asset", "inputs:file", Value::Asset(file.clone()))
            .set("token", "inputs:sourceColorSpace", token(if slot.is_srgb() { "sRGB" } else { "raw" }))
            .set("token", "inputs:wrapS", wrap_s)
            .set("token", "inputs:wrapT", wrap_t)
            .connect("float2", "inputs:st", &format!("{path}/{coordinates}.outputs:result"))
            .declare("float3", "outputs:rgb");
        let node = if (scale, bias) == (Vec4::ONE, Vec4::ZERO) {
            node
        } else {
            node.set("float4", "inputs:scale", scale.into()).set("float4", "inputs:bias", bias.into())
        };
        nodes.push(
            ["r", "g", "b", "a"]
                .iter()
                .fold(node, |node, channel| node.declare("float", &format!("outputs:{channel}"))),
        );
        Some(format!("{path}/{name}.outputs:"))
    };
    let opacity = material.base_color.w * (1.0 - material.transmission);
    // Blender would scale opacity by the colour, and it ignores a threshold after a scale, so opacity has its own node.
    let alpha = match material.alpha {
        AlphaMode::Opaque => None,
        AlphaMode::Mask { .. } => named_texture(OPACITY, TextureSlot::BaseColor, Vec4::ONE, Vec4::ZERO),
        AlphaMode::Blend => named_texture(OPACITY, TextureSlot::BaseColor, Vec4::splat(opacity), Vec4::ZERO),
    };
    let mut texture = |slot: TextureSlot, scale, bias| named_texture(&format!("{slot:?}"), slot, scale, bias);
    let base = texture(TextureSlot::BaseColor, material.base_color.with_w(1.0), Vec4::ZERO);
    let finish = texture(
        TextureSlot::MetallicRoughness,
        Vec4::new(1.0, material.roughness, material.metallic, 1.0),
        Vec4::ZERO,
    );
    let glow = texture(TextureSlot::Emissive, material.emissive.extend(1.0), Vec4::ZERO);
    // USD's validators allow an 8-bit normal map no other scale.
    let normal =
        texture(TextureSlot::Normal, Vec4::new(2.0, 2.0, 2.0, 1.0), Vec4::new(-1.0, -1.0, -1.0, 0.0));
    let strength = Vec4::splat(material.occlusion_strength);
    let occlusion = texture(TextureSlot::Occlusion, strength, 1.0 - strength);
    let output = |node: &Option<String>, channel: &str| node.as_ref().map(|node| format!("{node}{channel}"));
    let mut color = output(&base, "rgb");
    if reads_vertex_colors {
        nodes.push(primvar_reader("colors", "float3", "displayColor".to_owned()));
        color = Some(format!("{path}/colors.outputs:result"));
    }

    let mut colors = [(color, material.base_color.truncate()), (output(&glow, "rgb"), material.emissive)];
    let is_unlit = material.unlit && material.toon.is_none();
    if is_unlit {
        colors = [(None, Vec3::ZERO), colors[0].clone()];
    }
    let [(diffuse_map, diffuse), (emissive_map, emissive)] = colors;
    let (roughness, metallic) = if is_unlit || material.toon.is_some() {
        (1.0, 0.0)
    } else {
        (material.roughness, material.metallic)
    };
    let reflectance = material.reflectance.max_element().min(0.5).sqrt();
    let mut inputs = vec![
        ("color3f", "diffuseColor", diffuse_map, Value::from(diffuse)),
        ("color3f", "emissiveColor", emissive_map, emissive.into()),
        ("float", "roughness", output(&finish, "g"), roughness.into()),
        ("float", "metallic", output(&finish, "b"), metallic.into()),
        ("float", "ior", None, ((1.0 + reflectance) / (1.0 - reflectance)).into()),
        ("normal3f", "normal", output(&normal, "rgb"), Vec3::Z.into()),
        ("float", "occlusion", output(&occlusion, "r"), 1.0f32.into()),
    ];
    match material.alpha {
        AlphaMode::Opaque => inputs.push(("float", "opacity", None, (1.0 - material.transmission).into())),
        _ => inputs.push(("float", "opacity", output(&alpha, "a"), opacity.into())),
    }
    if let AlphaMode::Mask { cutoff } = material.alpha {
        let factor = if alpha.is_some() { opacity.max(f32::MIN_POSITIVE) } else { 1.0 };
        inputs.push(("float", "opacityThreshold", None, (cutoff / factor).min(2.0).into()));
    }
    let surface = inputs.into_iter().fold(
        shader("surface", "UsdPreviewSurface"),
        |surface, (kind, name, source, value)| match source {
            Some(source) => surface.connect(kind, &format!("inputs:{name}"), &source),
            None => surface.set(kind, &format!("inputs:{name}"), value),
        },
    );
    nodes.push(surface.declare("token", "outputs:surface"));
    Prim::def("Material", name)
        .shown_as(&material.name)
        .connect("token", "outputs:surface", &format!("{path}/surface.outputs:surface"))
        .with_children(nodes)
}
