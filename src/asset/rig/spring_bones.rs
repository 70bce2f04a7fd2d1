//! Spring bones, in the form of VRM 1.0's extension `VRMC_springBone`.

use glam::{Affine3A, Vec3};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct SpringBones {
    pub colliders: Vec<Collider>,
    pub collider_groups: Vec<ColliderGroup>,
    pub springs: Vec<Spring>,
    /// Whether each spring's last joint swings too, toward a point a little way past it, as in VRM 0.x.
    #[serde(skip)]
    pub has_implied_tails: bool,
}

/// One shape under the name of its kind, such as `sphere`.
pub(crate) type ColliderShape = BTreeMap<String, ColliderSize>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Collider {
    pub node: usize,
    pub shape: ColliderShape,
    #[serde(default)]
    pub extensions: ColliderExtensions,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct ColliderExtensions {
    #[serde(rename = "VRMC_springBone_extended_collider")]
    extended: Option<ExtendedCollider>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct ExtendedCollider {
    spec_version: Option<String>,
    shape: ColliderShape,
}

/// A sphere, a capsule or a plane, in the space of its collider's node.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct ColliderSize {
    pub offset: [f32; 3],
    pub radius: Option<f32>,
    pub tail: Option<[f32; 3]>,
    pub normal: Option<[f32; 3]>,
    pub inside: Option<bool>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct ColliderGroup {
    pub name: Option<String>,
    pub colliders: Vec<usize>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Spring {
    pub name: Option<String>,
    /// Each is below the one before.
    pub joints: Vec<SpringJoint>,
    pub collider_groups: Vec<usize>,
    /// The node whose own motion does not swing it.
    pub center: Option<usize>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct SpringJoint {
    pub node: usize,
    pub hit_radius: f32,
    pub stiffness: f32,
    pub gravity_power: f32,
    /// This is in model space.
    pub gravity_dir: [f32; 3],
    pub drag_force: f32,
}

impl Default for SpringJoint {
    fn default() -> Self {
        Self {
            node: 0,
            hit_radius: 0.0,
            stiffness: 1.0,
            gravity_power: 0.0,
            gravity_dir: [0.0, -1.0, 0.0],
            drag_force: 0.5,
        }
    }
}

impl SpringBones {
    /// Whether all that it refers to exists.
    pub fn is_valid(&self, node_count: usize) -> bool {
        let joints = self
            .springs
            .iter()
            .flat_map(|spring| spring.joints.iter().map(|joint| joint.node).chain(spring.center));
        self.colliders.iter().map(|collider| collider.node).chain(joints).all(|node| node < node_count)
            && self
                .collider_groups
                .iter()
                .flat_map(|group| &group.colliders)
                .all(|&one| one < self.colliders.len())
            && self
                .springs
                .iter()
                .flat_map(|spring| &spring.collider_groups)
                .all(|&one| one < self.collider_groups.len())
    }

    /// Moves and resizes each collider as the vertices of its node have been, in that node's space.
    pub fn transform(&mut self, change: impl Fn(usize) -> Affine3A) {
        let size = |change: Affine3A| change.matrix3.determinant().abs().cbrt();
        for Collider { node, shape, extensions } in &mut self.colliders {
            let change = change(*node);
            let extended = extensions.extended.iter_mut().flat_map(|extended| extended.shape.values_mut());
            for ColliderSize { offset, radius, tail, normal, .. } in shape.values_mut().chain(extended) {
                for point in tail.iter_mut().chain([offset]) {
                    *point = change.transform_point3((*point).into()).into();
                }
                *normal =
                    normal.map(|normal| change.transform_vector3(normal.into()).normalize_or(Vec3::Z).into());
                *radius = radius.map(|radius| radius * size(change));
            }
        }
        for joint in self.springs.iter_mut().flat_map(|spring| &mut spring.joints) {
            joint.hit_radius *= size(change(joint.node));
        }
    }
}
