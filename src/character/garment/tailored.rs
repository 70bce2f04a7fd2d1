//! Wearing a garment that was tailored to this very body, as MakeHuman's are to the realistic human.
//!
//! It comes with its own skin weights and morph targets, so all that is left is to hide what it covers or replaces.

use super::add_parts::add_parts;
use super::hidden_faces::{hide_covered_faces, split_covered};
use super::skin_binding::SkinBinding;
use crate::asset::mesh::BoundingBox;
use crate::asset::model::{Contents, Fit, LAYER_EXTRA, MeshGroup};
use crate::character::surface::{RestSurface, TriangleTree, parts_at};
use crate::{Model, Result, Wear};
use glam::{Affine3A, Vec3};
use rayon::prelude::*;
use rstar::RTree;
use rstar::primitives::GeomWithData;
use std::sync::Arc;

/// A garment takes the place of one of the model's own parts if this much of that part lies this near to it.
const REPLACED_FRACTION: f32 = 0.55;
/// The distance is a fraction of the garment's size, so that brows replace only brows.
const REPLACED_DISTANCE: f32 = 0.1;
const MAX_REPLACED_DISTANCE: f32 = 0.035;
/// A crowd leaves off a part of which this much lies that near, since the two would cut through each other.
const CLASHING_FRACTION: f32 = 0.3;

/// Whether the model has the skeleton and the blend space that the garment was made for.
pub(super) fn is_made_for(model: &Model, garment: &Model) -> bool {
    let is_shared = |joint: usize| {
        let own = model.nodes().get(joint).zip(model.at_rest().get(joint));
        own.is_some_and(|(node, at_rest)| {
            node.name == garment.nodes()[joint].name && at_rest.abs_diff_eq(garment.at_rest()[joint], 1e-4)
        })
    };
    model.file().blend_space.is_some() && garment.joint_nodes().all(is_shared)
}

pub(super) fn with_tailored(
    model: &Model,
    (garment, fit): (&Model, &Fit),
    wear: &Wear,
    adjustment: Affine3A,
) -> Result<Model> {
    let (mut contents, parts) = add_parts(model, garment, wear, |_, _| adjustment, None)?;
    for part in &parts {
        part.influences
            .iter()
            .for_each(|own| SkinBinding::at_rest(own.clone()).apply(model, &mut contents, part.node));
        let group = contents.nodes[part.node].mesh.map(|group| Arc::make_mut(&mut contents.meshes[group]));
        group.into_iter().for_each(|group| group.extras = serde_json::json!({LAYER_EXTRA: fit.layer}));
    }
    let dressed = Model::rebuilt(contents)?;
    let mut contents = dressed.to_contents();
    let skin = RTree::bulk_load(
        fit.skin
            .iter()
            .map(|&(position, is_hidden)| GeomWithData::new(position.to_array(), is_hidden))
            .collect(),
    );
    let is_over_hidden_skin =
        |point: &Vec3| skin.nearest_neighbor(point.to_array()).is_some_and(|nearest| nearest.data);
    let layer_of = |group: &MeshGroup| group.extras[LAYER_EXTRA].as_f64().unwrap_or(0.0) as f32;
    let is_worn = |node: usize| dressed.file().worn.iter().any(|(_, nodes)| nodes.contains(&node));

    for own in parts.iter().flat_map(|part| parts_at(&dressed, part.node)) {
        let surface = RestSurface::new(&dressed, &own);
        let (tree, name) = (
            TriangleTree::new(&surface.points, surface.triangles.iter().copied()),
            &dressed.nodes()[own.node].name,
        );
        let size = BoundingBox::of(surface.points.iter().copied()).size().max_element();
        let is_near = |point: &Vec3| {
            tree.closest_point(*point)
                .is_some_and(|found| found.distance < (REPLACED_DISTANCE * size).min(MAX_REPLACED_DISTANCE))
        };
        for (node, group) in model.available_nodes().map(|(node, group)| (node, &model.groups()[group])) {
            let is_skin = layer_of(group) == 0.0 && !is_worn(node);
            let points: Vec<Vec3> = group.meshes.iter().flat_map(|mesh| &mesh.positions).copied().collect();
            let is_large = BoundingBox::of(points.iter().copied()).size().max_element() > 0.3 * size.min(0.3);
            let near = if is_large && !is_skin {
                points.par_iter().filter(|point| is_near(point)).count()
            } else {
                0
            };
            let (near, is_optional) = (near as f32 / points.len() as f32, model.nodes()[node].is_optional);
            if near > if is_optional { CLASHING_FRACTION } else { REPLACED_FRACTION } {
                contents.clashes.push([own.node, node]);
            }
            // Only what a character has on unasked is replaced. A part that its shape shows is layered.
            if !is_optional && near > REPLACED_FRACTION {
                cover(&mut contents, node, name, |_| true);
            } else if is_skin || layer_of(group) < fit.layer {
                cover(&mut contents, node, name, is_over_hidden_skin);
            }
        }
        let body = model.parts().find(|part| layer_of(part.group) == 0.0).map_or(own.node, |part| part.node);
        let height = BoundingBox::of(fit.skin.iter().map(|vertex| vertex.0)).size().y;
        hide_covered_faces(&dressed, &mut contents, (&own, &surface), |node| node == body, body, height);
    }
    Model::rebuilt(contents)
}

/// Splits off a part's faces whose vertices are all covered, to be hidden with the garment of this name.
fn cover(contents: &mut Contents, node: usize, garment: &str, is_covered: impl Fn(&Vec3) -> bool + Sync) {
    let Some(group) = contents.nodes[node].mesh else { return };
    let split = |mesh: &crate::Mesh| {
        split_covered(mesh, &mesh.positions.iter().map(&is_covered).collect::<Vec<_>>(), garment)
    };
    let meshes = contents.meshes[group].meshes.par_iter().flat_map(split).collect();
    Arc::make_mut(&mut contents.meshes[group]).meshes = meshes;
}
