//! Spring bones, in the form of VRM 1.0's extension `VRMC_springBone`.

use super::Transform;
use glam::{Affine3A, Vec3};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// VRM 0.x swings a chain's last joint toward a point this many metres past it.
const IMPLIED_TAIL_LENGTH: f32 = 0.07;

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

impl Collider {
    /// Its shape. The extension's comes first, since the plain one is then only for programs that lack it.
    pub fn size(&self) -> Option<ColliderSize> {
        let shape = self.extensions.extended.as_ref().map_or(&self.shape, |extended| &extended.shape);
        let (kind, size) = shape.first_key_value()?;
        let normal = (kind == "plane").then(|| size.normal.unwrap_or(Vec3::Z.into()));
        Some(ColliderSize { normal, ..size.clone() })
    }
}

impl ColliderSize {
    /// The same shape in another space. Its radius stays, since that is in metres.
    pub fn placed(&self, change: Affine3A) -> Self {
        let point = |point: [f32; 3]| change.transform_point3(point.into()).into();
        let normal =
            self.normal.map(|normal| change.transform_vector3(normal.into()).normalize_or(Vec3::Z).into());
        Self { offset: point(self.offset), tail: self.tail.map(point), normal, ..*self }
    }
}

impl SpringBones {
    /// The point that a chain's last joint swings toward, in its own space, if it swings.
    pub fn implied_tail(&self, rest: &Transform) -> Option<Vec3> {
        let onward = rest.rotation.inverse() * rest.translation.normalize_or(Vec3::NEG_Y);
        self.has_implied_tails.then_some(IMPLIED_TAIL_LENGTH * onward)
    }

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
            for own in shape.values_mut().chain(extended) {
                *own = ColliderSize {
                    radius: own.radius.map(|radius| radius * size(change)),
                    ..own.placed(change)
                };
            }
        }
        for joint in self.springs.iter_mut().flat_map(|spring| &mut spring.joints) {
            joint.hit_radius *= size(change(joint.node));
        }
    }
}
