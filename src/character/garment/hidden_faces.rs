//! Finding the faces that a garment covers, and splitting them into meshes that its wearer does not draw.

use crate::Model;
use crate::asset::mesh::{Mesh, Ray};
use crate::asset::model::{Contents, MeshGroup, Part};

use crate::character::surface::{RestSurface, TriangleTree, is_in_range};
use glam::Vec3;
use rayon::prelude::*;

use std::sync::Arc;

/// Cloth farther from the skin than this may swing aside. The lengths here are fractions of the body's size.
const MAX_GAP: f32 = 0.05;
/// Skin that pokes through the cloth by this much still counts as under it. Other clothes may well be over it.
const SKIN_DEPTH: f32 = 0.008;
const CLOTH_DEPTH: f32 = 0.0005;
/// Skin near a hem can be seen from the side, so rays that lean by this slope must meet cloth too.
const RAY_TILT: f32 = 0.8;

/// Splits off the faces that the garment's opaque triangles cover, of each drawn part that `is_under` accepts.
/// `skin` is the node of the bare body, and `size` is the body's size.
pub(super) fn hide_covered_faces(
    model: &Model,
    contents: &mut Contents,
    (garment, of_garment): (&Part, &RestSurface),
    is_under: impl Fn(usize) -> bool,
    skin: usize,
    size: f32,
) {
    let faces = garment.group.meshes.iter().flat_map(|mesh| mesh.faces.iter().zip(&mesh.face_materials));
    let materials =
        faces.flat_map(|(face, &material)| std::iter::repeat_n(material, face.len().saturating_sub(2)));
    let is_opaque = |material: u32| model.materials()[material as usize].is_opaque();
    let opaque = of_garment.triangles.iter().zip(materials).filter(|&(_, material)| is_opaque(material));
    let cloth = TriangleTree::new(&of_garment.points, opaque.map(|(&triangle, _)| triangle));
    let name = &model.nodes()[garment.node].name;

    for part in model.parts().filter(|part| is_under(part.node) && model.nodes()[part.node].copies.is_empty())
    {
        let node = part.node;
        // An earlier part of the same file may have split this one already.
        let Some(group) = contents.nodes[node].mesh else { continue };
        let group = Arc::clone(&contents.meshes[group]);
        let surface = RestSurface::new(model, &Part { group: &group, ..part });
        let depth = size * if node == skin { SKIN_DEPTH } else { CLOTH_DEPTH };
        let is_under = |(&point, normal): (&Vec3, Vec3)| {
            is_covered(&cloth, point - depth * normal, normal, MAX_GAP * size + depth)
        };
        let covered: Vec<bool> = surface.points.par_iter().zip(surface.normals()).map(is_under).collect();
        if !covered.contains(&true) {
            continue;
        }
        let meshes = group.meshes.iter().zip(&surface.starts);
        let meshes = meshes.flat_map(|(mesh, &first)| split_covered(mesh, &covered[first..], name)).collect();
        contents.nodes[node].mesh = Some(contents.meshes.len());
        contents.meshes.push(Arc::new(MeshGroup { meshes, ..(*group).clone() }));
    }
}

fn is_covered(cloth: &TriangleTree, origin: Vec3, normal: Vec3, length: f32) -> bool {
    if normal == Vec3::ZERO || !is_in_range(origin) {
        return false;
    }
    let (across, along) = normal.any_orthonormal_pair();
    [Vec3::ZERO, across, -across, along, -along].into_iter().all(|tilt| {
        let ray = Ray { origin, direction: (normal + RAY_TILT * tilt).normalize() };
        let length = length / ray.direction.dot(normal);
        // Only a ray that leaves through a back face counts. One from a hand beside a coat hits the coat's front.
        cloth.hits(ray, length).any(|(triangle, _)| triangle.normal().dot(ray.direction) > 0.0)
    })
}

pub(super) fn split_covered(mesh: &Mesh, covered: &[bool], garment: &str) -> Vec<Mesh> {
    let is_hidden = |face: usize| mesh.faces.get(face).iter().all(|&vertex| covered[vertex as usize]);
    // A mesh that a morph target unfolds is not yet where it will be seen.
    if !(0..mesh.faces.len()).any(is_hidden) || !mesh.names.unfolding_targets.is_empty() {
        return vec![mesh.clone()];
    }
    let mut hidden = mesh.with_faces(is_hidden);
    Arc::make_mut(&mut hidden.names).covering_parts.push(garment.to_owned());
    let visible = mesh.with_faces(|face| !is_hidden(face));
    [visible, hidden].into_iter().filter(|mesh| mesh.faces.len() > 0).collect()
}
