//! LODs as models of their own, for export to files.

use super::chain::{Target, generate_lods, optimize_vertex_cache};
use crate::asset::mesh::{Attribute, JaggedArray, Mesh, transposed};
use crate::asset::model::{KeptAttributes, MeshGroup, Outfit};
use crate::lod::geometry::{MergedGeometry, Primitive, Vertex, compact};
use crate::{Model, Result, Warning};
use std::sync::Arc;

/// Returns the model with up to `count - 1` coarser ones as its LODs. They have the same nodes, skins and clips.
pub(crate) fn with_lods(model: &Model, count: usize) -> Result<Model> {
    // Hidden faces are dropped, since covered skin would only poke through the coarser cloth.
    let lods = lod_models(model, count, Some(&model.default_outfit()))?;
    let (mut contents, made) = (model.to_contents(), lods.len() + 1);
    if made < count {
        let repair = format!("it cannot be simplified that far, so it has {made} of the {count} levels");
        contents.warnings.push(Warning::repaired("the model", repair));
    }
    Ok(Model::rebuilt(contents)?.with_lods(lods.into_iter().map(|(lod, _)| lod).collect()))
}

/// Returns up to `count - 1` coarser models, each with its error in the model's units. With an outfit, they have only the
/// faces that it draws.
pub(crate) fn lod_models(model: &Model, count: usize, outfit: Option<&Outfit>) -> Result<Vec<(Model, f32)>> {
    let mut single = model.to_contents();
    single.nodes.iter_mut().for_each(|node| node.copies.clear());
    let single = Model::rebuilt(single)?;
    let mut geometry = MergedGeometry::with_attributes(&single, KeptAttributes::Everything);
    optimize_vertex_cache(&single, &mut geometry);
    let hidden = geometry
        .primitives
        .iter_mut()
        .filter(|primitive| outfit.is_some_and(|outfit| !primitive.presence.is_drawn(outfit)));
    hidden.for_each(|primitive| primitive.triangles[0].clear());
    let errors = generate_lods(&single, &mut geometry, Target::File(count));

    let mut lods = vec![model.to_contents(); errors.len() - 1];
    for primitives in geometry.primitives.chunk_by(|a, b| a.presence.node == b.presence.node) {
        let node = primitives[0].presence.node;
        let Some(group) = model.nodes()[node].mesh.map(|group| &model.groups()[group]) else { continue };
        let meshes = group.submeshes(model.materials(), KeptAttributes::Everything);
        let deltas = meshes.iter().map(Mesh::deltas_by_vertex).collect();
        let part = SourcePart { geometry: &geometry, primitives, meshes, deltas };
        for (contents, lod) in lods.iter_mut().zip(1..) {
            contents.nodes[node].mesh = Some(contents.meshes.len());
            contents.meshes.push(Arc::new(MeshGroup { meshes: part.meshes(lod), ..(**group).clone() }));
        }
    }
    lods.into_iter()
        .zip(&errors[1..])
        .map(|(contents, &error)| Ok((Model::rebuilt(contents)?, error)))
        .collect()
}

/// One part's primitives, with the meshes that they were made from.
struct SourcePart<'a> {
    geometry: &'a MergedGeometry,
    primitives: &'a [Primitive],
    meshes: Vec<Mesh>,
    deltas: Vec<JaggedArray<crate::Delta>>,
}

impl SourcePart<'_> {
    /// Returns the mesh that a LOD 0 vertex came from and its index there, or `None` if it is another part's.
    fn origin(&self, vertex: u32) -> Option<(usize, usize)> {
        let mesh = self.primitives.partition_point(|one| one.first_vertex <= vertex).checked_sub(1)?;
        let index = (vertex - self.primitives[mesh].first_vertex) as usize;
        (index < self.meshes[mesh].positions.len()).then_some((mesh, index))
    }

    fn meshes(&self, lod: usize) -> Vec<Mesh> {
        let all = (0..self.primitives.len()).map(|primitive| self.mesh(primitive, lod));
        all.filter(|mesh| mesh.faces.len() > 0).collect()
    }

    fn mesh(&self, index: usize, lod: usize) -> Mesh {
        let (primitive, own) = (&self.primitives[index], &self.meshes[index]);
        let vertex = |number: &u32| &self.geometry.vertices[*number as usize];
        let Primitive { triangles, lines, points, first_vertex, .. } = primitive;
        let is_own =
            |face: &&[u32]| face.iter().all(|corner| self.origin(vertex(corner).deformation).is_some());
        let faces = triangles[lod].chunks(3).chain(lines.chunks(2)).chain(points.chunks(1));
        let faces: Vec<&[u32]> = faces.filter(is_own).collect();
        let (indices, used) = compact(&faces.concat());
        let vertices: Vec<&Vertex> = used.iter().map(vertex).collect();

        // Each vertex deforms as its origin does, but takes its attributes from a source in this very mesh.
        let origins: Vec<_> = vertices.iter().filter_map(|vertex| self.origin(vertex.deformation)).collect();
        let sources: Vec<_> =
            vertices.iter().map(|one| (one.attributes_from - first_vertex) as usize).collect();
        let normals = |all: &Attribute<glam::Vec3>| {
            let normal = |(one, &source): (&&Vertex, &usize)| {
                one.normal.try_normalize().unwrap_or(all.values()[source])
            };
            Attribute::ByVertex(vertices.iter().zip(&sources).map(normal).collect())
        };
        let influences = |all: &JaggedArray<crate::Influence>| {
            let of = |(&(mesh, origin), &source): (&(usize, usize), &usize)| {
                self.meshes[mesh].influences.as_ref().map_or(all.get(source), |all| all.get(origin)).to_vec()
            };
            origins.iter().zip(&sources).map(of).collect()
        };
        let deltas = origins.iter().map(|&(mesh, origin)| self.deltas[mesh].get(origin).to_vec()).collect();
        let mut indices = indices.into_iter();
        let mut mesh = Mesh {
            positions: vertices.iter().map(|vertex| vertex.position).collect(),
            faces: faces.iter().map(|face| indices.by_ref().take(face.len()).collect::<Vec<u32>>()).collect(),
            face_materials: vec![primitive.material as u32; faces.len()],
            normals: own.normals.as_ref().map(normals),
            tangents: own.tangents.as_ref().map(|set| gather(set, &sources)),
            color_sets: own.color_sets.iter().map(|set| gather(set, &sources)).collect(),
            uv_sets: own.uv_sets.iter().map(|set| gather(set, &sources)).collect(),
            influences: own.influences.as_ref().map(influences),
            dual_quat_weights: own
                .dual_quat_weights
                .as_ref()
                .map(|all| sources.iter().map(|&one| all[one]).collect()),
            blend_shapes: transposed(&deltas, own.blend_shapes.len()),
            v_points_up: false,
            names: Arc::clone(&own.names),
        };
        if primitive.is_mirrored {
            mesh.reverse_winding();
        }
        mesh
    }
}

fn gather<T: Copy>(set: &Attribute<T>, vertices: &[usize]) -> Attribute<T> {
    Attribute::ByVertex(vertices.iter().map(|&vertex| set.values()[vertex]).collect())
}
