//! What is worked out once for a model, and serves every person of it: one skeleton, and meshes that are bound to that.

use crate::animation::{ResolvedShape, node_from_bound};
use crate::asset::mesh::Mesh;
use crate::asset::model::{MeshGroup, MeshVisibility, Outfit, Part};
use crate::asset::rig::Transform;
use crate::character::{PartBinding, RecoloredImages, SingleSkin, kept_channels};
use crate::formats::baked_scene::Joint;
use crate::formats::images::allowed_files;
use crate::lod::lod_models;
use crate::{ExportOptions, Model, Result, Warning};
use glam::{Affine3A, Vec3};
use std::path::PathBuf;

/// The coarsest LOD has about this power of two fewer triangles than the model.
const LOD_COUNT: usize = 7;

pub(super) struct PreparedModel<'a> {
    pub model: &'a Model,
    pub parts: Vec<Part<'a>>,
    pub skin: SingleSkin,
    /// The full model comes first.
    pub lods: Vec<Lod>,
    /// For each joint, how far its vertices reach in its own space.
    pub radii: Vec<f32>,
    /// The channels that some clip drives, in rising order.
    pub live_channels: Vec<usize>,
    /// For each channel, whether it stays a morph target even while it holds still.
    pub is_kept: Vec<bool>,
    pub recolored: RecoloredImages,
}

pub(super) struct Lod {
    /// How far it may be from the full model, in the model's units.
    pub error: f32,
    /// For each part, its submeshes in bind space.
    pub meshes: Vec<Vec<(MeshVisibility, Mesh)>>,
}

/// One person's skeleton.
pub(super) struct ShapedSkeleton {
    pub joints: Vec<Joint>,
    /// For each joint, what the shape does to its vertices in bind space.
    pub reshapes: Vec<Affine3A>,
    /// For each joint, the scale and shift between it and the node that it follows.
    pub node_from_joint: Vec<Affine3A>,
}

/// Returns the model with its images allowed, and the image files that it may put into a scene.
pub(super) fn with_allowed_images(model: &Model, options: &ExportOptions) -> Result<(Model, Vec<PathBuf>)> {
    let mut model = model.clone();
    options.include_from.iter().try_for_each(|folder| model.include_from(folder))?;
    crate::character::require_all_clips(&model)?;
    let materials = model.available_parts().flat_map(|part| &part.group.meshes).flat_map(Mesh::materials);
    let textures =
        materials.flat_map(|material| model.materials()[material as usize].textures.iter().flatten());
    let files = allowed_files(textures.flat_map(|texture| &model.images()[texture.image]))?;
    Ok((model, files))
}

impl<'a> PreparedModel<'a> {
    pub fn new(model: &'a Model, options: &ExportOptions, warnings: &mut Vec<Warning>) -> Result<Self> {
        let parts: Vec<Part> = model.available_parts().collect();
        let skin = SingleSkin::new(model, &parts);
        let coarser = if options.lods { lod_models(model, LOD_COUNT, None)? } else { Vec::new() };
        let lod = |(lod, error): (&Model, f32)| {
            let of_part = |(part, binding): (&Part, &PartBinding)| {
                let group = lod.nodes()[part.node].mesh.map_or(part.group, |group| &lod.groups()[group]);
                let bound =
                    |mesh: Mesh| (model.mesh_visibility(part.node, &mesh), binding.bound(part, &mesh));
                triangle_meshes(lod, group).into_iter().map(bound).collect()
            };
            Lod { error, meshes: parts.iter().zip(&skin.bindings).map(of_part).collect() }
        };
        let lods: Vec<Lod> = [(model, 0.0)]
            .into_iter()
            .chain(coarser.iter().map(|(lod, error)| (lod, *error)))
            .map(lod)
            .collect();
        warnings.extend(lost_lines(model));

        let mut radii = vec![0.0f32; skin.joints.len()];
        let origins: Vec<Vec3> =
            skin.joints.iter().map(|joint| joint.bone.node_from_mesh.inverse().translation.into()).collect();
        for (_, mesh) in lods[0].meshes.iter().flatten() {
            for (position, influences) in mesh.positions.iter().zip(mesh.influences()) {
                let joint = influences[0].joint as usize;
                radii[joint] = radii[joint].max(position.distance(origins[joint]));
            }
        }
        let is_kept =
            kept_channels(model, &Vec::from_iter(options.keep.iter().map(String::as_str)), warnings);
        Ok(Self {
            live_channels: model.live_channels(),
            recolored: RecoloredImages::default(),
            model,
            parts,
            skin,
            lods,
            radii,
            is_kept,
        })
    }

    pub fn skeleton(&self, shape: &ResolvedShape) -> ShapedSkeleton {
        let inverse_bind = shape.inverse_binds(self.model);
        let mut skeleton =
            ShapedSkeleton { joints: Vec::new(), reshapes: Vec::new(), node_from_joint: Vec::new() };
        for joint in &self.skin.joints {
            let ([part, bone], node) = (joint.source, joint.bone.node);
            let node_from_bind =
                inverse_bind(&self.parts[part], bone) * self.skin.bindings[part].bind_from_mesh.inverse();
            let bind_from_node =
                Some(node_from_bind.inverse()).filter(Affine3A::is_finite).unwrap_or_default();
            let bind = Transform::nearest_to(bind_from_node).rigid().affine();
            skeleton.joints.push(Joint {
                name: self.model.nodes()[node].name.clone(),
                parent: joint.parent,
                bind,
            });
            skeleton.reshapes.push(
                bind_from_node
                    * node_from_bound(self.model, node, &shape.effect(node))
                    * joint.bone.node_from_mesh,
            );
            skeleton.node_from_joint.push(node_from_bind * bind);
        }
        skeleton
    }
}

/// A group's submeshes with only their triangles. Blender drops a mesh's colours if a face names one vertex twice.
pub(super) fn triangle_meshes(model: &Model, group: &MeshGroup) -> Vec<Mesh> {
    let is_triangle = |face: &[u32]| matches!(face, [a, b, c] if a != b && b != c && c != a);
    let triangles = |mesh: Mesh| match mesh.faces.iter().filter(|face| is_triangle(face)).count() {
        0 => None,
        count if count == mesh.faces.len() => Some(mesh),
        _ => Some(mesh.with_faces(|face| is_triangle(mesh.faces.get(face)))),
    };
    group.plain_submeshes(model).into_iter().filter_map(triangles).collect()
}

/// Whether one of a part's meshes shows under this outfit and these weights of its targets.
pub(super) fn is_shown(model: &Model, part: &Part, mesh: &Mesh, outfit: &Outfit, weights: &[f32]) -> bool {
    model.mesh_visibility(part.node, mesh).is_drawn(outfit)
        && !part.group.is_collapsed(mesh, |target| weights[target] > 0.0)
}

pub(super) fn lost_lines(model: &Model) -> Option<Warning> {
    let has_lines =
        |part: &Part| part.group.meshes.iter().flat_map(|mesh| mesh.faces.iter()).any(|face| face.len() < 3);
    let part = model.available_parts().find(has_lines)?;
    Some(Warning::NotCarried(format!(
        "any line or point, such as those of {:?},",
        model.nodes()[part.node].name
    )))
}
