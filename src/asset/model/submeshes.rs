//! A group's meshes as they are shaded: split by material, with any missing tangents and normal deltas generated.

use super::contents::MeshGroup;
use super::material::{Material, TextureSlot};
use crate::asset::mesh::{Mesh, SubmeshAttributes, add_missing_normal_deltas};
use rayon::prelude::*;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum KeptAttributes {
    WhatMaterialsRead,
    Everything,
}

impl MeshGroup {
    /// Whether one of its meshes is out of sight, because none of the targets that unfold it is one that `may_move`.
    pub fn is_collapsed(&self, mesh: &Mesh, may_move: impl Fn(usize) -> bool) -> bool {
        let unfolding = &mesh.names.unfolding_targets;
        let unfolds = |(target, name): (usize, &String)| unfolding.contains(name) && may_move(target);
        !unfolding.is_empty() && !self.target_names.iter().enumerate().any(unfolds)
    }

    pub fn submeshes(&self, materials: &[Material], carry: KeptAttributes) -> Vec<Mesh> {
        let submesh = |mesh: &Mesh, index: u32| {
            let material = &materials[index as usize];
            let normal_map = material.texture(TextureSlot::Normal);
            let uv_sets = material.mappings().iter().map(|mapping| mapping.uv_set + 1).max().unwrap_or(0);
            let request = match carry {
                KeptAttributes::WhatMaterialsRead => {
                    SubmeshAttributes { tangents: normal_map.is_some(), color_sets: 1, uv_sets }
                }
                KeptAttributes::Everything => SubmeshAttributes::EVERYTHING,
            };
            let mut submesh = mesh.submesh(index, &request);
            match normal_map.and_then(|map| submesh.uv_sets.get(map.mapping.uv_set)) {
                Some(uvs) if submesh.tangents.is_none() => {
                    submesh.tangents = Some(submesh.generated_tangents(uvs));
                    submesh.submesh(index, &request)
                }
                _ => submesh,
            }
        };
        let split =
            self.meshes.iter().flat_map(|mesh| mesh.materials().into_iter().map(move |index| (mesh, index)));
        let mut submeshes: Vec<Mesh> =
            split.collect::<Vec<_>>().into_par_iter().map(|(mesh, index)| submesh(mesh, index)).collect();
        add_missing_normal_deltas(&mut submeshes);
        submeshes
    }
}
