//! FBX and MTL materials as glTF's, and finding their textures wherever they have ended up.

use super::name_of;
use crate::error::invalid;
use crate::formats::{folder_of, images, read_file};
use crate::model::{Alpha, Contents, Filter, Map, Mapping, Sampler, Texture, Wrap};
use crate::{Material, Result, Warning};
use glam::{Affine2, Vec2, Vec3};
use rustc_hash::FxHashMap;
use std::path::{Path, PathBuf};

/// The text of every material library that an OBJ names.
pub(super) fn libraries(obj: &str, path: &Path, contents: &mut Contents) -> String {
    let Contents { warnings, side_files, .. } = contents;
    let mut read = |name: &str| {
        let file = side_files.push_mut(find(path, name)?);
        Some(encoding_rs::UTF_8.decode(&read_file(file).ok()?).0.into_owned() + "\n")
    };
    let named: std::collections::BTreeSet<&str> =
        obj.lines().filter_map(|line| line.trim_start().strip_prefix("mtllib")).map(str::trim).collect();
    let library = |line: &str| {
        // The line is one name with spaces in it, or several names.
        let text = read(line).or_else(|| line.split_whitespace().map(&mut read).collect());
        let text = text.or_else(|| read(&path.with_extension("mtl").file_name()?.to_string_lossy()));
        warnings.extend(text.is_none().then(|| {
            Warning::repaired(
                format!("material library {line:?}"),
                "it is missing, so its materials are plain",
            )
        }));
        text
    };
    named.into_iter().filter_map(library).collect()
}

/// A file that the model names: where it says, or else by its name alone in the usual folders beside the model.
fn find(model: &Path, stored: &str) -> Option<PathBuf> {
    let folder = folder_of(model);
    let stored = stored.replace('\\', "/");
    let name = stored.rsplit('/').next()?;
    let within = |folder: PathBuf| {
        let mut entries = std::fs::read_dir(folder).ok()?.flatten();
        entries.find(|entry| entry.file_name().eq_ignore_ascii_case(name)).map(|entry| entry.path())
    };
    let usual =
        [folder.to_owned(), model.with_extension("fbm"), folder.join("textures"), folder.join("Textures")];
    // A path from another machine may name a network share, which must not be touched.
    let given =
        [&stored, name].into_iter().filter(|path| !path.starts_with("//")).map(|path| folder.join(path));
    given.chain(usual.into_iter().filter_map(within)).find(|path| path.is_file())
}

struct Reader<'a> {
    path: &'a Path,
    contents: &'a mut Contents,
    images: FxHashMap<String, usize>,
    ignores_opacity: bool,
}

pub(super) fn read(scene: &ufbx::Scene, path: &Path, contents: &mut Contents) -> Result<()> {
    let mut users = FxHashMap::default();
    for (node, mesh) in scene.nodes.iter().filter_map(|node| Some((node, &**node.mesh.as_ref()?))) {
        users.extend(node.materials.iter().map(|material| (material.element.typed_id, mesh)));
    }
    // Some exporters write the transparency where the opacity belongs. Nobody means a wholly invisible model.
    let is_invisible = !scene.materials.is_empty()
        && scene.materials.iter().all(|material| number(&material.pbr.opacity, 1.0) == 0.0);
    contents.warnings.extend(
        is_invisible.then(|| Warning::repaired("materials", "all have an opacity of 0, so it is ignored")),
    );
    let mut reader = Reader { path, contents, images: FxHashMap::default(), ignores_opacity: is_invisible };
    for source in &scene.materials {
        let material = reader.material(source, users.get(&source.element.typed_id).copied())?;
        reader.contents.materials.push(material);
    }
    Ok(())
}

fn file_of(map: &ufbx::MaterialMap) -> Option<&ufbx::Texture> {
    map.texture.as_ref()?.file_textures.first().map(|file| &**file)
}

fn number(map: &ufbx::MaterialMap, otherwise: f32) -> f32 {
    Some(map.value_vec4.x as f32)
        .filter(|number| map.has_value && number.is_finite())
        .unwrap_or(otherwise)
        .clamp(0.0, 1.0)
}

fn color(map: &ufbx::MaterialMap, otherwise: f32) -> Vec3 {
    let ufbx::Vec4 { x, y, z, .. } = map.value_vec4;
    Some(glam::dvec3(x, y, z).as_vec3())
        .filter(|color| map.has_value && color.is_finite())
        .unwrap_or(Vec3::splat(otherwise))
        .clamp(Vec3::ZERO, Vec3::ONE)
}

impl Reader<'_> {
    /// `user` is a mesh that has it, which says what its textures' UV sets are called.
    fn material(&mut self, source: &ufbx::Material, user: Option<&ufbx::Mesh>) -> Result<Material> {
        let pbr = &source.pbr;
        let mut material = Material { name: name_of(&source.element, "material"), ..Material::fallback() };
        for (map, from) in [
            (Map::BaseColor, &pbr.base_color),
            (Map::Normal, &pbr.normal_map),
            (Map::Occlusion, &pbr.ambient_occlusion),
            (Map::Emissive, &pbr.emission_color),
        ] {
            material.textures[map as usize] =
                file_of(from).map(|file| self.texture(file, user)).transpose()?.flatten();
        }
        // A texture takes the place of its colour, where in glTF it would multiply it.
        let is_textured = material.texture(Map::BaseColor).is_some();
        let base =
            if is_textured { Vec3::ONE } else { color(&pbr.base_color, 0.8) * number(&pbr.base_factor, 1.0) };
        let glow = if material.texture(Map::Emissive).is_some() {
            Vec3::ONE
        } else {
            color(&pbr.emission_color, 0.0)
        };
        let opacity = if self.ignores_opacity { 1.0 } else { number(&pbr.opacity, 1.0) };
        material.base_color = base.extend(opacity);
        material.emissive = glow * number(&pbr.emission_factor, 1.0);
        // Beside a texture, vertex colours are mostly masks for some shader.
        material.vertex_color_is_base_color = !is_textured;
        (material.metallic, material.roughness) = match source.features.pbr.enabled {
            true => (number(&pbr.metalness, 0.0), number(&pbr.roughness, 0.6)),
            false => (0.0, number(&pbr.roughness, 0.8).max(0.35)),
        };
        let cutout = file_of(&pbr.opacity)
            .or(file_of(&source.fbx.transparency_color))
            .or(file_of(&source.fbx.transparency_factor));
        let is_in_base = cutout.is_some_and(|cutout| {
            file_of(&pbr.base_color).is_some_and(|base| *base.filename == *cutout.filename)
        });
        material.alpha = if opacity < 1.0 {
            Alpha::Blend
        } else if is_in_base {
            Alpha::Mask { cutoff: 0.5 }
        } else {
            Alpha::Opaque
        };
        for (lost, what) in [
            (cutout.filter(|_| !is_in_base), "opacity"),
            (file_of(&pbr.roughness), "roughness"),
            (file_of(&pbr.metalness), "metalness"),
        ] {
            self.contents.warnings.extend(lost.map(|_| {
                Warning::repaired(
                    format!("material {:?}", material.name),
                    format!("its separate {what} texture is ignored"),
                )
            }));
        }
        Ok(material)
    }

    fn texture(&mut self, file: &ufbx::Texture, user: Option<&ufbx::Mesh>) -> Result<Option<Texture>> {
        let paths = [&*file.relative_filename, &*file.absolute_filename, &*file.filename];
        let name = paths.into_iter().find(|path| !path.is_empty()).unwrap_or(&file.element.name).to_owned();
        if !self.images.contains_key(&name) {
            let mut beside = || {
                let found = paths.into_iter().find_map(|stored| find(self.path, stored));
                let found = found.ok_or_else(|| invalid!("it is not beside the model"))?;
                read_file(self.contents.side_files.push_mut(found))
            };
            let bytes = if file.content.is_empty() { beside() } else { Ok(file.content.to_vec()) };
            let short = name.rsplit(['/', '\\']).next().unwrap_or_default().to_owned();
            let image = images::checked(short, bytes, &mut self.contents.warnings)?;
            self.images
                .insert(name.clone(), image.as_ref().map_or(usize::MAX, |_| self.contents.images.len()));
            self.contents.images.extend(image.map(Some));
        }
        let uv_set =
            user.and_then(|mesh| mesh.uv_sets.iter().position(|set| *set.name == *file.uv_set)).unwrap_or(0);
        let m = &file.uv_to_texture;
        let flip = Affine2::from_scale_angle_translation(Vec2::new(1.0, -1.0), 0.0, Vec2::Y);
        let moved =
            flip * Affine2::from_cols_array(
                &[m.m00, m.m10, m.m01, m.m11, m.m03, m.m13].map(|number| number as f32),
            ) * flip;
        let wrap = [file.wrap_u, file.wrap_v]
            .map(|wrap| if wrap == ufbx::WrapMode::Clamp { Wrap::Clamp } else { Wrap::Repeat });
        Ok(Some(self.images[&name]).filter(|&image| image != usize::MAX).map(|image| Texture {
            image,
            sampler: Sampler {
                wrap,
                magnify: Filter::Linear,
                minify: Filter::Linear,
                mipmaps: Some(Filter::Linear),
            },
            mapping: Mapping {
                uv_set,
                transform: if file.has_uv_transform && moved.is_finite() { moved } else { Affine2::IDENTITY },
            },
        }))
    }
}
