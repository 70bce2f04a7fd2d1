//! One skin for all of a model's parts, whatever skins and mesh spaces they had. An atlased bake and UsdSkel need that.

use crate::Model;
use crate::asset::mesh::{Attribute, Influence, Mesh, SubmeshAttributes, normalize_influences};
use crate::asset::model::{KeptAttributes, MeshGroup, Part};
use crate::asset::rig::Bone;
use glam::{Affine3A, Vec4};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// Two inverse bind matrices of a node are taken for one if they differ by less than this fraction.
const TOLERANCE: f32 = 1e-4;

/// Its *bind space* is model space as the first part was bound.
pub(crate) struct SingleSkin {
    /// Parents come before their children. A node is listed again if parts were bound to it in different poses.
    pub joints: Vec<SharedJoint>,
    /// There is one for each part.
    pub bindings: Vec<PartBinding>,
}

pub(crate) struct SharedJoint {
    /// Its inverse bind matrix is from bind space.
    pub bone: Bone,
    pub parent: Option<usize>,
    /// A part that lists it, and its place among that part's bones.
    pub source: [usize; 2],
}

pub(crate) struct PartBinding {
    pub bind_from_mesh: Affine3A,
    /// Each of the part's bones that moves a vertex has its joint here.
    joint_of: Vec<u32>,
}

impl SingleSkin {
    pub fn new(model: &Model, parts: &[Part]) -> Self {
        let mut joints: Vec<SharedJoint> = Vec::new();
        let mut of_node: FxHashMap<usize, Vec<usize>> = FxHashMap::default();
        let mut bindings = Vec::new();
        for (index, part) in parts.iter().enumerate() {
            let mut is_used = vec![false; part.bones.len()];
            let influences = part.vertices().flat_map(|(mesh, vertex)| part.influences(mesh, vertex));
            influences.for_each(|one| is_used[one.joint as usize] = true);
            let used =
                || part.bones.iter().zip(&is_used).filter_map(|(bone, &is_used)| is_used.then_some(bone));
            let of_known = |bone: &Bone| {
                Some(joints[of_node.get(&bone.node)?[0]].bone.node_from_mesh.inverse() * bone.node_from_mesh)
            };
            let top = used().min_by_key(|bone| model.hierarchy().self_and_ancestors(bone.node).count());
            let bind_from_mesh = used()
                .find_map(of_known)
                .or(top.map(|bone| model.at_rest()[bone.node] * bone.node_from_mesh))
                .filter(|matrix| matrix.inverse().is_finite())
                .unwrap_or_default();
            let mut joint_of = vec![0; part.bones.len()];
            // A joint that moves no vertex is still part of the skeleton.
            let listed = part
                .bones
                .iter()
                .enumerate()
                .filter(|&(place, _)| is_used[place] || place + 1 < part.bones.len());
            for (place, bone) in listed {
                let bone = Bone { node_from_mesh: bone.node_from_mesh * bind_from_mesh.inverse(), ..*bone };
                let known = of_node.entry(bone.node).or_default();
                let is_same = |&joint: &usize| {
                    !is_used[place] || is_near(joints[joint].bone.node_from_mesh, bone.node_from_mesh)
                };
                joint_of[place] = known.iter().copied().find(is_same).unwrap_or_else(|| {
                    known.push(joints.len());
                    joints.push(SharedJoint { bone, parent: None, source: [index, place] });
                    joints.len() - 1
                }) as u32;
            }
            bindings.push(PartBinding { bind_from_mesh, joint_of });
        }

        let order: Vec<usize> = model
            .hierarchy()
            .parents_first
            .iter()
            .filter_map(|node| of_node.get(node))
            .flatten()
            .copied()
            .collect();
        let mut new_index = vec![0; order.len()];
        order.iter().enumerate().for_each(|(new, &old)| new_index[old] = new);
        bindings.iter_mut().flat_map(|binding| &mut binding.joint_of).for_each(|joint| {
            *joint = new_index.get(*joint as usize).map_or(0, |&new| new as u32);
        });
        let with_parent = |&old: &usize| {
            let mut firsts = model
                .hierarchy()
                .self_and_ancestors(joints[old].bone.node)
                .filter_map(|node| Some(of_node.get(&node)?[0]));
            SharedJoint {
                parent: firsts.find(|&first| first != old).map(|first| new_index[first]),
                ..joints[old]
            }
        };
        Self { joints: order.iter().map(with_parent).collect(), bindings }
    }
}

fn is_near(a: Affine3A, b: Affine3A) -> bool {
    let size = crate::asset::rig::largest_stretch(a.matrix3);
    a.matrix3.abs_diff_eq(b.matrix3, TOLERANCE * size)
        && a.translation.abs_diff_eq(b.translation, TOLERANCE * size.max(a.translation.length()))
}

impl PartBinding {
    /// Takes one of the part's submeshes into bind space, and binds it to the single skin.
    pub fn bound(&self, part: &Part, mesh: &Mesh) -> Mesh {
        let renumbered = |vertex: usize| {
            let mut own: Vec<Influence> = part
                .influences(mesh, vertex)
                .map(|one| Influence { joint: self.joint_of[one.joint as usize], ..one })
                .collect();
            normalize_influences(&mut own, drop);
            own
        };
        Mesh {
            influences: Some((0..mesh.positions.len()).map(renumbered).collect()),
            ..mesh.transformed(self.bind_from_mesh)
        }
    }
}

impl MeshGroup {
    /// Its submeshes with normals, and otherwise only what their materials read. Their vertex colours all multiply the base colour.
    pub(crate) fn plain_submeshes(&self, model: &Model) -> Vec<Mesh> {
        let plain = |mut mesh: Mesh| {
            let index = mesh.face_materials[0];
            let material = &model.materials()[index as usize];
            if mesh.normals.is_none() {
                mesh.normals = Some(mesh.normals_or_flat().into_owned());
                mesh = mesh.submesh(index, &SubmeshAttributes::EVERYTHING);
            }
            mesh.color_sets.retain(|_| material.vertex_color_is_base_color);
            for color in mesh.color_sets.iter_mut().flat_map(Attribute::values_mut) {
                if material.vertex_alpha_is_occlusion || material.is_opaque() {
                    color.w = 1.0;
                }
                *color = color.clamp(Vec4::ZERO, Vec4::ONE);
            }
            let sets = material.mappings().iter().map(|mapping| mapping.uv_set + 1).max().unwrap_or(0);
            mesh.uv_sets.resize(
                sets.min(crate::asset::mesh::MAX_UV_SETS),
                Attribute::ByVertex(vec![glam::Vec2::ZERO; mesh.positions.len()]),
            );
            mesh
        };
        self.submeshes(model.materials(), KeptAttributes::WhatMaterialsRead)
            .into_par_iter()
            .map(plain)
            .collect()
    }
}
