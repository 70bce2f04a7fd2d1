//! What a scene's prims share by reference: materials, topologies, vertices and whole bodies. Each is written once.

use super::materials::{ImageFiles, material, uv_name};
use super::normals::{shared_normal_near, shared_normals};
use super::prim::{Names, Prim, identifier};
use super::value::{Tuple, Value, array, integers, token, tokens, vectors};
use crate::asset::mesh::{BoundingBox, Influence, Mesh, Remap, float_bits};
use crate::asset::model::{TextureSlot, UvMapping};
use crate::formats::baked_scene::{BakedPart, Geometry, MaterialTable, fingerprint};
use crate::formats::images::{as_png_or_jpeg, split_alpha};
use crate::{Material, Result};
use bytemuck::cast_slice;
use glam::{Vec2, Vec3, Vec4};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

pub(super) const LIBRARY: &str = "Library";
pub(super) const MATERIALS: &str = "Materials";
/// Vertex colours that vary by less than this lose nothing that shows when they are averaged.
const FLAT_COLOR: f32 = 0.004;
/// Vertex colours are taken for baked shading, which a renderer makes for itself, if over the whole surface their hue
/// strays by less than this, and their brightness by less than five times this.
const SHADING: f32 = 0.05;

/// The prims and images in it are those that have not been taken into a layer yet.
#[derive(Default)]
pub(super) struct Library {
    pub prims: Vec<Prim>,
    pub materials: Vec<Prim>,
    pub images: Vec<(String, Arc<[u8]>)>,
    /// The materials whose vertex colours were averaged, since they have a texture too.
    pub averaged: Vec<String>,
    /// Whether normals are indices into one shared list, which takes a sixth of the room.
    pub shares_normals: bool,
    paths: FxHashMap<u64, String>,
    table: MaterialTable,
    files: Vec<ImageFiles>,
    file_names: FxHashSet<String>,
}

impl Library {
    /// Returns the path of the prim with this fingerprint, which `make` gives its name and path if it is new.
    pub fn share(&mut self, stem: &str, key: u64, make: impl FnOnce(String, &str) -> Prim) -> String {
        let number = self.paths.len();
        let add = || {
            let name = format!("{stem}_{number}");
            let path = format!("/{LIBRARY}/{name}");
            self.prims.push(make(name, &path));
            path
        };
        self.paths.entry(key).or_insert_with(add).clone()
    }

    /// Names an image after its contents, so that it never replaces another file.
    pub fn add_image(&mut self, bytes: &[u8]) -> Result<String> {
        let (mime, plain) = as_png_or_jpeg(bytes)?;
        let file = format!(
            "./textures/{:016x}.{}",
            fingerprint(&plain),
            if mime == "image/png" { "png" } else { "jpg" }
        );
        if self.file_names.insert(file.clone()) {
            self.images.push((file.clone(), plain.into()));
        }
        Ok(file)
    }

    /// Blender darkens an image's colours by its alpha, so those go into two files.
    fn add_texture(&mut self, bytes: &[u8]) -> Result<ImageFiles> {
        Ok(match split_alpha(bytes)? {
            Some([colors, alpha]) => {
                ImageFiles { colors: self.add_image(&colors)?, alpha: Some(self.add_image(&alpha)?) }
            }
            None => ImageFiles { colors: self.add_image(bytes)?, alpha: None },
        })
    }

    fn material(&mut self, own: Material, geometry: &Geometry, reads_vertex_colors: bool) -> Result<String> {
        let index = self.table.add(own, &geometry.images);
        for image in self.table.contents.images[self.files.len()..].to_vec().iter().flatten() {
            let file = self
                .add_texture(&image.bytes)
                .map_err(|error| error.at(format!("image {:?}", image.name)))?;
            self.files.push(file);
        }
        let (own, number) = (&self.table.contents.materials[index], self.paths.len());
        let add = || {
            let name = format!("{}_{number}", identifier(&own.name, "material"));
            let path = format!("/Scene/{MATERIALS}/{name}");
            self.materials.push(material(own, (&path, &name), &self.files, reads_vertex_colors));
            path
        };
        Ok(self
            .paths
            .entry(fingerprint(("material", index, reads_vertex_colors)))
            .or_insert_with(add)
            .clone())
    }

    /// Returns a prim for each of a part's meshes, and adds to `key` all that tells them from others. `targets` has the
    /// names of a person's blend shapes.
    pub fn meshes(
        &mut self,
        geometry: &Geometry,
        part: &BakedPart,
        targets: &[String],
        names: &mut Names,
        key: &mut String,
    ) -> Result<Vec<Prim>> {
        let mut prims = Vec::new();
        for mesh in &part.meshes {
            let mut own = geometry.materials[mesh.face_materials[0] as usize].clone();
            let name =
                if part.meshes.len() > 1 { format!("{} {}", part.name, own.name) } else { part.name.clone() };
            let colors = self.take_colors(mesh, &mut own);
            let topology = self.topology(mesh, &own.mappings(), colors.as_ref().map(|colors| &colors.0[..]));
            let vertices =
                self.vertices(mesh, &Vec::from_iter(part.targets.iter().map(|&target| &targets[target])));
            let mut prim = Prim::def("Mesh", names.add(&name, "part"))
                .shown_as(&name)
                .applying(if mesh.influences.is_some() {
                    &["MaterialBindingAPI", "SkelBindingAPI"]
                } else {
                    &["MaterialBindingAPI"]
                })
                .referencing(&[&topology, &vertices])
                .uniform("bool", "doubleSided", Value::Bool(own.double_sided));
            let material = self.material(own, geometry, colors.is_some())?;
            key.extend([&prim.name, &topology, &vertices, &material].map(String::as_str));
            if let Some((_, palette)) = colors {
                key.push_str(&fingerprint(cast_slice::<_, u8>(&palette)).to_string());
                prim = prim.primvar("color3f[]", "displayColor", vectors(palette));
            }
            prims.push(prim.relate("material:binding", [material]));
        }
        Ok(prims)
    }

    /// Returns each vertex's place in a palette of whole base colours, unless their mean can go into the material. People
    /// of different colours share those places.
    fn take_colors(&mut self, mesh: &Mesh, material: &mut Material) -> Option<(Vec<u32>, Vec<Vec3>)> {
        let colors = mesh.color_sets.first()?.values();
        let mean = mean_over(mesh, |vertex| colors[vertex]);
        let is_flat = colors.iter().all(|color| color.abs_diff_eq(mean, FLAT_COLOR));
        if is_flat || material.texture(TextureSlot::BaseColor).is_some() {
            let spread = mean_over(mesh, |vertex| {
                let [own, mean] = [colors[vertex], mean].map(|color| color.truncate().max(Vec3::splat(1e-3)));
                let hue = own / own.max_element() - mean / mean.max_element();
                hue.abs().extend((own - mean).abs().max_element() / 5.0)
            });
            if spread.max_element() > SHADING && !self.averaged.contains(&material.name) {
                self.averaged.push(material.name.clone());
            }
            material.base_color *= mean;
            return None;
        }
        let Remap { class_of, firsts } = Remap::of(colors.iter().map(|color| float_bits(color.truncate())));
        let factor = std::mem::replace(&mut material.base_color, Vec4::ONE);
        material.base_color.w = factor.w * mean.w;
        Some((class_of, firsts.iter().map(|&first| (factor * colors[first as usize]).truncate()).collect()))
    }

    fn topology(&mut self, mesh: &Mesh, mappings: &[UvMapping], color_indices: Option<&[u32]>) -> String {
        // USD's V runs up the image.
        let coordinates = |mapping: &UvMapping| -> Vec<Vec2> {
            let uvs = mesh.uv_sets.get(mapping.uv_set).map_or(&[][..], |set| set.values());
            let uv = |vertex: usize| {
                mapping.transform.transform_point2(uvs.get(vertex).copied().unwrap_or_default())
            };
            (0..mesh.positions.len()).map(uv).map(|uv| uv.with_y(1.0 - uv.y)).collect()
        };
        let uv_sets: Vec<Vec<Vec2>> = mappings.iter().map(coordinates).collect();
        let influences = || mesh.influences.iter().flat_map(|all| all.iter());
        let width = influences().map(<[_]>::len).max().unwrap_or(0);
        let padded =
            influences().flat_map(|own| (0..width).map(|slot| own.get(slot).copied().unwrap_or_default()));
        let (joints, weights): (Vec<u32>, Vec<f32>) =
            padded.map(|Influence { joint, weight }| (joint, weight)).unzip();
        let key = fingerprint((
            &mesh.faces.items,
            cast_slice::<_, u8>(&uv_sets.concat()),
            &joints,
            cast_slice::<_, u8>(&weights),
            color_indices,
        ));
        self.share("topology", key, |name, _| {
            let mut prim = Prim::def("", name)
                .set("int[]", "faceVertexCounts", Value::Ints(vec![3; mesh.faces.len()]))
                .set("int[]", "faceVertexIndices", integers(mesh.faces.items.iter().copied()))
                .uniform("token", "subdivisionScheme", token("none"));
            for (mapping, uvs) in uv_sets.iter().enumerate() {
                prim = prim.primvar(
                    "texCoord2f[]",
                    &uv_name(mapping),
                    array(Tuple::Float2, uvs.iter().map(Vec2::to_array)),
                );
            }
            if let Some(indices) = color_indices {
                prim = prim.set("int[]", "primvars:displayColor:indices", integers(indices.iter().copied()));
            }
            if width == 0 {
                return prim;
            }
            prim.primvar("int[]", "skel:jointIndices", integers(joints))
                .field("elementSize", Value::Int(width as i32))
                .primvar("float[]", "skel:jointWeights", Value::Array(Tuple::Float, weights))
                .field("elementSize", Value::Int(width as i32))
        })
    }

    fn vertices(&mut self, mesh: &Mesh, targets: &[&String]) -> String {
        let normals = mesh.normals.as_ref().map_or(&[][..], |normals| normals.values());
        let shapes: Vec<_> =
            targets.iter().zip(mesh.blend_shapes.iter()).filter(|(_, deltas)| !deltas.is_empty()).collect();
        let offsets = shapes.iter().map(|(name, deltas)| {
            (name, Vec::from_iter(deltas.iter().map(|delta| (delta.index, float_bits(delta.position)))))
        });
        let key = fingerprint((
            cast_slice::<_, u8>(&mesh.positions),
            cast_slice::<_, u8>(normals),
            Vec::from_iter(offsets),
        ));
        let directions = self.shares_normals.then(|| {
            self.share("normals", fingerprint("normals"), |name, _| {
                Prim::def("", name).primvar("normal3f[]", "normals", vectors(shared_normals()))
            })
        });
        self.share("vertices", key, |name, path| {
            let BoundingBox { min, max } = BoundingBox::of(mesh.positions.iter().copied());
            let prim = Prim::def("", name)
                .set("point3f[]", "points", vectors(mesh.positions.iter().copied()))
                .set("float3[]", "extent", vectors([min, max]));
            let normals = normals.iter().map(|normal| normal.normalize_or(Vec3::Y));
            let prim = match &directions {
                Some(directions) => prim.referencing(&[directions]).set(
                    "int[]",
                    "primvars:normals:indices",
                    integers(normals.map(shared_normal_near)),
                ),
                None => prim
                    .set("normal3f[]", "normals", vectors(normals))
                    .field("interpolation", token("vertex")),
            };
            if shapes.is_empty() {
                return prim;
            }
            let blend_shape = |&(name, deltas): &(&&String, &[crate::Delta])| {
                Prim::def("BlendShape", name.as_str())
                    .uniform("int[]", "pointIndices", integers(deltas.iter().map(|delta| delta.index)))
                    .uniform("vector3f[]", "offsets", vectors(deltas.iter().map(|delta| delta.position)))
            };
            prim.uniform("token[]", "skel:blendShapes", tokens(shapes.iter().map(|shape| shape.0)))
                .relate("skel:blendShapeTargets", shapes.iter().map(|shape| format!("{path}/{}", shape.0)))
                .with_children(shapes.iter().map(blend_shape))
        })
    }
}

/// The mean of a value at each vertex, over the area of the triangles.
fn mean_over(mesh: &Mesh, value: impl Fn(usize) -> Vec4) -> Vec4 {
    let (mut sum, mut total) = (glam::DVec4::ZERO, 0.0);
    for corners in mesh.faces.items.as_chunks::<3>().0 {
        let [a, b, c] = corners.map(|vertex| mesh.positions[vertex as usize].as_dvec3());
        let area = (b - a).cross(c - a).length().max(f32::MIN_POSITIVE.into());
        sum += area * corners.iter().map(|&vertex| value(vertex as usize).as_dvec4()).sum::<glam::DVec4>();
        total += 3.0 * area;
    }
    (sum / total).as_vec4()
}
