//! Baking recolours into a model's own materials, textures and vertex colours, which plain glTF can hold.

use super::recolor::{Recolor, gray};
use crate::asset::mesh::{Attribute, Mesh, SubmeshAttributes, float_bits};
use crate::asset::model::{Contents, Image, MaterialChange, TextureSlot};
use crate::base::srgb::{byte_from_linear, linear_from_byte};
use crate::formats::images;
use crate::{Material, Model, Result};
use glam::Vec3;
use rustc_hash::FxHashMap;
use std::sync::{Arc, Mutex, PoisonError};

/// A texture is left as it is if no texel's linear colour would be off by more than this.
const MAX_TEXEL_ERROR: f32 = 0.002;

/// The recoloured copies of one model's images, so that everyone who has a colour shares its texture.
#[derive(Default)]
pub(crate) struct RecoloredImages {
    copies: Mutex<FxHashMap<(usize, [u32; 4]), Image>>,
    /// For each image, how far any of its texels is from grey.
    chromas: Mutex<FxHashMap<usize, f32>>,
}

/// The recolours are indexed by the material slots of `numbered`, which has the same nodes and materials as `model`.
pub(crate) fn bake_recolors(model: &Model, numbered: &Model, recolors: &[(u32, Recolor)]) -> Result<Model> {
    if recolors.is_empty() {
        return Ok(model.clone());
    }
    let recolor_of = |node: usize, material: usize| {
        let slot = numbered.material_slot(node, material) as u32;
        recolors.binary_search_by_key(&slot, |entry| entry.0).ok().map(|found| recolors[found].1)
    };
    let mut contents = Contents { has_leftovers: true, ..model.to_contents() };
    let copies = RecoloredImages::default();
    for (index, material) in model.materials().iter().enumerate() {
        let users = model.material_slots().iter().filter(|slot| slot.material == index);
        let users = users.map(|slot| slot.node).filter(|&node| !model.nodes()[node].is_hidden);
        let mut users: Vec<_> = users.map(|node| (node, recolor_of(node, index))).collect();
        let is_uniform = users.windows(2).all(|pair| pair[0].1 == pair[1].1);
        while let Some((first, recolor)) = users.iter().find_map(|&(node, recolor)| Some((node, recolor?))) {
            let nodes: Vec<usize> =
                users.extract_if(.., |user| user.1 == Some(recolor)).map(|user| user.0).collect();
            let groups = nodes.iter().filter_map(|&node| model.nodes()[node].mesh);
            let meshes = groups.flat_map(|group| &model.groups()[group].meshes);
            let mut meshes = meshes.filter(|mesh| mesh.face_materials.contains(&(index as u32)));
            let has_colors = meshes.any(|mesh| !mesh.color_sets.is_empty());
            let (mut own, vertex_gain) =
                copies.material(material, has_colors, recolor, &mut contents.images)?;
            let mut new_index = index;
            if is_uniform {
                contents.materials[index] = own;
            } else {
                own.name = format!("{} ({})", own.name, model.nodes()[first].name);
                own.original = material.original.or(Some(index));
                new_index = add_copy(&mut contents, index, own);
            }
            for node in nodes {
                let Some(group) = contents.nodes[node].mesh else { continue };
                let mut group = Arc::clone(&contents.meshes[group]);
                let meshes = &mut Arc::make_mut(&mut group).meshes;
                *meshes = meshes.iter().flat_map(|mesh| split_by_material(mesh, index as u32)).collect();
                for mesh in
                    meshes.iter_mut().filter(|mesh| mesh.face_materials.first() == Some(&(index as u32)))
                {
                    mesh.face_materials.fill(new_index as u32);
                    if material.vertex_color_is_base_color {
                        recolor_vertices(mesh, recolor, vertex_gain);
                    }
                }
                contents.nodes[node].mesh = Some(contents.meshes.len());
                contents.meshes.push(group);
            }
        }
    }
    Model::rebuilt(contents)
}

/// Adds a copy of a material, which expressions change as they do the original. Returns its index.
fn add_copy(contents: &mut Contents, original: usize, copy: Material) -> usize {
    let material = contents.materials.len();
    contents.materials.push(copy);
    for expression in &mut contents.expressions {
        let own = expression.changes.iter().filter(|change| change.material == original);
        let copies: Vec<_> = own.map(|change| MaterialChange { material, ..*change }).collect();
        expression.changes.extend(copies);
    }
    material
}

/// The mesh, split by material if it has others besides this one.
fn split_by_material(mesh: &Mesh, material: u32) -> Vec<Mesh> {
    let materials = mesh.materials();
    if materials.len() < 2 || !materials.contains(&material) {
        return vec![mesh.clone()];
    }
    materials.into_iter().map(|own| mesh.submesh(own, &SubmeshAttributes::EVERYTHING)).collect()
}

pub(crate) fn recolor_vertices(mesh: &mut Mesh, recolor: Recolor, vertex_gain: Vec3) {
    if let Some(colors) = mesh.color_sets.first_mut().map(Attribute::values_mut) {
        for color in colors {
            *color = (vertex_gain * recolor.desaturated(color.truncate())).min(Vec3::ONE).extend(color.w);
        }
    }
}

impl RecoloredImages {
    /// Returns a recoloured material, whose new images are added to the model's, and the gain that is left for the vertex
    /// colours of its meshes.
    pub fn material(
        &self,
        material: &Material,
        has_vertex_colors: bool,
        recolor: Recolor,
        images: &mut Vec<Option<Image>>,
    ) -> Result<(Material, Vec3)> {
        // glTF's base colour factor stops at 1, so any more gain goes into the texture, or else the vertex colours.
        let has_vertex_gain = has_vertex_colors
            && material.vertex_color_is_base_color
            && material.texture(TextureSlot::BaseColor).is_none();
        let vertex_gain = if has_vertex_gain { recolor.gain.max(Vec3::ONE) } else { Vec3::ONE };
        let recolor = Recolor { gain: recolor.gain / vertex_gain, ..recolor };
        let mut own = Material { is_edited: true, ..material.clone() };
        own.base_color = self
            .texture(&mut own, TextureSlot::BaseColor, recolor, images)?
            .min(Vec3::ONE)
            .extend(own.base_color.w);
        if let Some(mut toon) = own.toon {
            let [shade, lit] =
                [toon.shade, material.base_color.truncate()].map(|one| recolor.desaturated(one));
            let darkening = (shade / lit).min(Vec3::ONE);
            toon.shade =
                (darkening * self.texture(&mut own, TextureSlot::Shade, recolor, images)?).min(Vec3::ONE);
            own.toon = Some(toon);
        }
        Ok((own, vertex_gain))
    }

    /// Recolours a copy of the material's texture, if it needs that. Returns the gain that is left for the texture's factor.
    fn texture(
        &self,
        material: &mut Material,
        map: TextureSlot,
        recolor: Recolor,
        images: &mut Vec<Option<Image>>,
    ) -> Result<Vec3> {
        let Some(texture) = &mut material.textures[map as usize] else { return Ok(recolor.gain) };
        let Some(image) = &images[texture.image] else { return Ok(recolor.gain) };
        let decode =
            || images::decode(&image.bytes).map_err(|error| error.at(format!("image {:?}", image.name)));
        let linear = |[red, green, blue, _]: [u8; 4]| Vec3::from([red, green, blue].map(linear_from_byte));
        let chroma = cached(&self.chromas, texture.image, || {
            let off_gray = |color: Vec3| (color - gray(color)).abs().max_element();
            Ok(decode()?.pixels().map(|pixel| off_gray(linear(pixel.0))).fold(0.0, f32::max))
        })?;
        if recolor.gain.max_element() <= 1.0
            && recolor.desaturation * chroma * recolor.gain.max_element() < MAX_TEXEL_ERROR
        {
            return Ok(recolor.gain);
        }
        let key = (texture.image, float_bits(recolor.gain.extend(recolor.desaturation)));
        let copy = cached(&self.copies, key, || {
            let pixels = decode()?;
            let pixels = images::image_from_fn(pixels.width(), pixels.height(), |x, y| {
                let color = recolor.gain * recolor.desaturated(linear(pixels[(x, y)].0));
                let [red, green, blue] = color.to_array().map(byte_from_linear);
                [red, green, blue, pixels[(x, y)][3]]
            });
            let (name, bytes) = (format!("{} coloured", image.name), images::encode_png(&pixels)?.into());
            Ok(Image { name, bytes, files: image.files.clone() })
        })?;
        texture.image = images.len();
        images.push(Some(copy));
        Ok(Vec3::ONE)
    }
}

/// The lock is not held while the value is made, since that runs on the threads that may be waiting for it.
fn cached<K: std::hash::Hash + Eq, V: Clone>(
    cache: &Mutex<FxHashMap<K, V>>,
    key: K,
    make: impl FnOnce() -> Result<V>,
) -> Result<V> {
    let entries = || cache.lock().unwrap_or_else(PoisonError::into_inner);
    let known = entries().get(&key).cloned();
    let value = known.map_or_else(make, Ok)?;
    Ok(entries().entry(key).or_insert(value).clone())
}
