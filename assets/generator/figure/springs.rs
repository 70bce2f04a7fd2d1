//! The spring bones, which swing long hair, pigtails and skirts. They come after every other node and joint.

use super::glb::short;
use super::hair::{LOW_TIE, TIE, tie};
use super::skeleton::{HIP, JOINT_COUNT, Joint, KNEE, Side};
use super::skinning::Influences;
use glam::{Vec3, vec3};
use serde_json::{Value, json};

/// What a piece swings by.
#[derive(Clone, Copy, PartialEq)]
pub enum Swing {
    LongHair,
    Pigtails,
    LowPigtails,
    Skirt,
}

/// One joint, which takes the place of its parent in the weights of the pieces that it swings.
pub struct SpringBone {
    swing: Swing,
    side: Option<Side>,
    pub name: String,
    pub parent: Joint,
    pub position: Vec3,
    tail: Vec3,
    /// Its stiffness, gravity and drag.
    forces: [f32; 3],
    /// Its tail stays within this distance of its place at rest, which keeps the hair off the back and knees in the skirt.
    slack: f32,
}

pub fn all() -> Vec<SpringBone> {
    let mut bones = vec![SpringBone {
        swing: Swing::LongHair,
        side: None,
        name: "hair_back".to_owned(),
        parent: Joint::Chest,
        position: vec3(0.0, 1.38, -0.10),
        tail: vec3(0.0, 1.09, -0.142),
        forces: [0.9, 0.0, 0.12],
        slack: 0.045,
    }];
    for (side, suffix) in [(Side::Left, "_l"), (Side::Right, "_r")] {
        let bone = |swing, name: &str, parent, [position, tail]: [Vec3; 2], forces, slack| SpringBone {
            swing,
            side: Some(side),
            name: format!("{name}{suffix}"),
            parent,
            position: side.place(position),
            tail: side.place(tail),
            forces,
            slack,
        };
        let pigtail = |place, drop: Vec3| [tie(place, 0.012), tie(place, 0.012) + drop];
        bones.extend([
            bone(
                Swing::Pigtails,
                "pigtail",
                Joint::Head,
                pigtail(TIE, vec3(0.115, -0.15, -0.02)),
                [0.8, 0.0, 0.12],
                0.07,
            ),
            bone(
                Swing::LowPigtails,
                "low_pigtail",
                Joint::Head,
                pigtail(LOW_TIE, vec3(0.095, -0.17, -0.04)),
                [0.8, 0.0, 0.12],
                0.05,
            ),
            // It lies along the thigh, and so stretches with it as a twist joint does.
            bone(
                Swing::Skirt,
                "skirt",
                Joint::Thigh(side),
                [HIP.lerp(KNEE, 0.05), HIP.lerp(KNEE, 0.8)],
                [2.5, 0.0, 0.2],
                0.03,
            ),
        ]);
    }
    bones
}

impl SpringBone {
    /// Its node and its tail's, which has the next index.
    pub fn nodes(&self, index: usize) -> [Value; 2] {
        let offset = |offset: Vec3| offset.to_array().map(short);
        [
            json!({ "name": self.name, "translation": offset(self.position - self.parent.position()), "children": [index + 1] }),
            json!({ "name": format!("{}_end", self.name), "translation": offset(self.tail - self.position) }),
        ]
    }

    /// The extension's sphere holds the tail inside it. A program that lacks the extension gets one that nothing touches.
    fn collider(&self) -> Value {
        let middle = (self.tail - self.parent.position()).to_array().map(short);
        json!({
            "node": self.parent.index(),
            "shape": { "sphere": { "offset": [0, -100, 0], "radius": 0 } },
            "extensions": { "VRMC_springBone_extended_collider": {
                "specVersion": "1.0",
                "shape": { "sphere": { "offset": middle, "radius": short(self.slack), "inside": true } },
            } },
        })
    }
}

/// `VRMC_springBone` for bones whose nodes start at this index.
pub fn extension(bones: &[SpringBone], first_node: usize) -> Value {
    let spring = |(index, bone): (usize, &SpringBone)| {
        let ([stiffness, gravity, drag], node) = (bone.forces.map(short), first_node + 2 * index);
        let joint =
            json!({ "node": node, "stiffness": stiffness, "gravityPower": gravity, "dragForce": drag });
        json!({ "name": bone.name, "joints": [joint, { "node": node + 1 }], "colliderGroups": [index], "center": Joint::Root.index() })
    };
    json!({
        "specVersion": "1.0",
        "colliders": Vec::from_iter(bones.iter().map(SpringBone::collider)),
        "colliderGroups": Vec::from_iter((0..bones.len()).map(|index| json!({ "colliders": [index] }))),
        "springs": Vec::from_iter(bones.iter().enumerate().map(spring)),
    })
}

/// Hands the weights of a vertex at `p` to the bones of a swing.
pub fn swung(mut influences: Influences, swing: Option<Swing>, bones: &[SpringBone], p: Vec3) -> Influences {
    for (index, bone) in bones.iter().enumerate().filter(|(_, bone)| Some(bone.swing) == swing) {
        let is_other_side =
            bone.parent == Joint::Head && bone.side.is_some_and(|side| side.sign() * p.x < 0.0);
        for joint in influences
            .joints
            .iter_mut()
            .filter(|joint| **joint as usize == bone.parent.index() && !is_other_side)
        {
            *joint = (JOINT_COUNT + index) as u8;
        }
    }
    influences
}
