//! Reads a `.mhmat` file, MakeHuman's material, as the nearest metallic-roughness one.

use super::statements::statements;
use crate::asset::model::{AlphaMode, Contents, Texture, TextureSlot};
use crate::base::error::invalid;
use crate::base::platform::folder_of;
use crate::base::srgb::linear_from_srgb;
use crate::formats::budget::Budget;
use crate::formats::images;
use crate::formats::side_files::{file_name, find, image_file, read_file};
use crate::{Material, Result};
use glam::Vec3;
use std::path::Path;

/// Hair and lace are cut out at this opacity. Blending them would need sorting, which is slow in a crowd.
const CUTOFF: f32 = 0.4;

/// `garment` is the file whose folders its images must be in, to be exported unasked.
pub(super) fn read(
    path: &Path,
    garment: &Path,
    budget: &Budget,
    contents: &mut Contents,
) -> Result<Material> {
    let bytes = read_file(path)?;
    let mut material = Material { double_sided: true, ..Material::fallback() };
    let mut is_transparent = false;
    for statement in statements(&encoding_rs::UTF_8.decode(&bytes).0) {
        let is_on = ["true", "yes", "1"].iter().any(|word| statement.rest.eq_ignore_ascii_case(word));
        let color = || {
            statement
                .numbers()
                .map(|color: [f32; 3]| Vec3::from(color.map(|value| linear_from_srgb(value.clamp(0.0, 1.0)))))
        };
        let fraction = || statement.numbers().map(|[value]| value.clamp(0.0, 1.0));
        let mut map = |slot: TextureSlot| {
            let read = |file: std::path::PathBuf| {
                let bytes = read_file(&file)?;
                budget.credit(&bytes);
                contents.side_files.push(file.clone());
                Ok((bytes, Some(image_file(folder_of(garment), &file)?)))
            };
            let read = find(path, statement.rest)
                .ok_or_else(|| invalid!("it is not beside the material"))
                .and_then(read);
            let image =
                images::validate(file_name(statement.rest).to_owned(), read, budget, &mut contents.warnings)?;
            material.set_texture(slot, image.is_some().then(|| Texture::plain(contents.images.len())));
            if image.is_none() {
                material.drop_missing_texture(slot);
            }
            contents.images.extend(image.map(Some));
            Ok::<(), crate::Error>(())
        };
        match statement.keyword {
            "diffuseTexture" => map(TextureSlot::BaseColor)?,
            "normalmapTexture" => map(TextureSlot::Normal)?,
            "aomapTexture" => map(TextureSlot::Occlusion)?,
            "diffuseColor" => material.base_color *= color()?.extend(1.0),
            "emissiveColor" => material.emissive = color()?,
            "opacity" => material.base_color.w = fraction()?,
            // A material with no highlight is rough, whatever its shininess says.
            "specularColor" => material.roughness = 0.9 - 0.6 * color()?.max_element().sqrt(),
            "normalmapIntensity" => material.normal_scale = fraction()?,
            "aomapIntensity" => material.occlusion_strength = fraction()?,
            "transparent" => is_transparent = is_on,
            "backfaceCull" => material.double_sided = !is_on,
            "shadeless" => material.unlit = is_on,
            _ => {}
        }
    }
    if material.base_color.w < 1.0 {
        material.alpha = AlphaMode::Blend;
    } else if is_transparent && material.texture(TextureSlot::BaseColor).is_some() {
        (material.alpha, material.has_soft_edge) = (AlphaMode::Mask { cutoff: CUTOFF }, true);
    }
    Ok(material)
}
