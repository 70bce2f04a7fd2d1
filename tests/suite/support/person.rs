//! A stick person, built in any of the ways that rigs are.

use super::Gltf;
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::{Value, json};
use shapewright::Model;
use shapewright::glam::{Affine3A, Mat4, Quat, Vec3, Vec4, vec3};

#[derive(Clone)]
pub struct Person {
    pub spine_joints: usize,
    pub has_neck: bool,
    pub has_fingers: bool,
    pub has_split_limbs: bool,
    /// Twist joints, controls, a tail and two long plaits.
    pub has_extras: bool,
    /// Whether its limbs hang from the root, as a control rig exports them.
    pub has_loose_limbs: bool,
    pub has_mesh: bool,
    pub leg: f32,
    /// How far its arms hang below level, in radians.
    pub droop: f32,
    /// Scrambles its names, its joints' order and axes, its units and, if it has a mesh, its rest pose.
    pub seed: Option<u64>,
}

impl Default for Person {
    fn default() -> Self {
        Self {
            spine_joints: 2,
            has_neck: true,
            has_fingers: true,
            has_split_limbs: false,
            has_extras: false,
            has_loose_limbs: false,
            has_mesh: true,
            leg: 0.84,
            droop: 0.0,
            seed: None,
        }
    }
}

struct Joint {
    /// VRM's, where it has one.
    name: String,
    parent: usize,
    /// In a T-pose.
    place: Vec3,
}

impl Person {
    /// Joint 0 is the root, and its own parent.
    fn joints(&self) -> Vec<Joint> {
        let mut all = vec![Joint { name: "root".to_owned(), parent: 0, place: Vec3::ZERO }];
        let mut add = |name: &str, parent: usize, place: Vec3| {
            all.push(Joint { name: name.to_owned(), parent, place });
            all.len() - 1
        };
        let hip = self.leg + 0.08;
        let hips = add("hips", 0, vec3(0.0, hip + 0.04, 0.0));
        let mut chest = hips;
        for index in 0..self.spine_joints {
            let name = if index == 0 { "spine".to_owned() } else { format!("spine{index}") };
            chest =
                add(&name, chest, vec3(0.0, hip + 0.12 + 0.3 * index as f32 / self.spine_joints as f32, 0.0));
        }
        let neck = if self.has_neck { add("neck", chest, vec3(0.0, hip + 0.54, 0.0)) } else { chest };
        let head = add("head", neck, vec3(0.0, hip + 0.63, 0.0));
        for (side, sign) in [("left", 1.0), ("right", -1.0)] {
            let mut add = |name: &str, parent, [x, y, z]: [f32; 3]| {
                add(&format!("{side}{name}"), parent, vec3(sign * x, y, z))
            };
            let mut bone = |name: &str, parent, from: [f32; 3], to: [f32; 3]| {
                let joint = add(name, parent, from);
                let middle = Vec3::from(from).midpoint(to.into()).to_array();
                if self.has_extras && !self.has_split_limbs {
                    add(&format!("{name}Twist"), joint, middle);
                }
                if self.has_split_limbs { add(&format!("{name}Half"), joint, middle) } else { joint }
            };
            let y = hip + 0.48;
            let shoulder = bone("Shoulder", chest, [0.03, y, 0.0], [0.18, y, 0.0]);
            let upper = bone("UpperArm", shoulder, [0.18, y, 0.0], [0.46, y, 0.0]);
            let lower = bone("LowerArm", upper, [0.46, y, 0.0], [0.72, y, 0.0]);
            let knee = [0.1, 0.08 + 0.49 * self.leg, 0.01];
            let thigh = bone("UpperLeg", hips, [0.1, hip, 0.0], knee);
            let shin = bone("LowerLeg", thigh, knee, [0.1, 0.08, 0.0]);
            let foot = add("Foot", shin, [0.1, 0.08, 0.0]);
            add("Toes", foot, [0.1, 0.02, 0.13]);
            let hand = add("Hand", lower, [0.72, y, 0.0]);
            for (digit, z) in [("Index", 0.03), ("Middle", 0.01), ("Ring", -0.01), ("Little", -0.03)]
                .into_iter()
                .filter(|_| self.has_fingers)
            {
                let places = ["Proximal", "Intermediate", "Distal"].into_iter().zip([0.81, 0.845, 0.87]);
                places.fold(hand, |parent, (place, x)| add(&format!("{digit}{place}"), parent, [x, y, z]));
            }
            let thumb = [
                ("Metacarpal", [0.74, y, 0.025]),
                ("Proximal", [0.76, y, 0.055]),
                ("Distal", [0.78, y, 0.075]),
            ];
            thumb
                .into_iter()
                .filter(|_| self.has_fingers)
                .fold(hand, |parent, (place, at)| add(&format!("Thumb{place}"), parent, at));
            if self.has_extras {
                let control = add("FootControl", 0, [0.1, 0.0, -0.05]);
                add("KneeControl", control, [0.1, 0.5, 0.5]);
                (0..5).fold(head, |parent, link| {
                    add(&format!("Plait{link}"), parent, [0.12, hip + 0.72 - 0.17 * link as f32, -0.1])
                });
            }
        }
        if self.has_extras {
            (0..4).fold(hips, |parent, link| {
                add(&format!("tail{link}"), parent, vec3(0.0, hip, -0.1 - 0.15 * link as f32))
            });
        }
        all
    }

    /// What its file calls the joint with this plain name.
    pub fn name_of(&self, plain: &str) -> String {
        let joints = self.joints();
        let index = joints.iter().position(|joint| joint.name == plain).unwrap();
        self.seed.map_or(plain.to_owned(), |seed| format!("n{}", (index as u64 * 101 + seed) % 257))
    }

    /// In `clip`, how a joint is turned in its parent when `phase` is from 0 to 1, along a T-pose's axes.
    fn exercise(name: &str, phase: f32) -> Quat {
        let sign = if name.starts_with("right") { -1.0 } else { 1.0 };
        let wave = (std::f32::consts::PI * phase).sin();
        match name.trim_start_matches("left").trim_start_matches("right") {
            "spine" => Quat::from_rotation_x(0.5 * wave) * Quat::from_rotation_y(0.3 * wave),
            "head" => Quat::from_rotation_y(-0.6 * wave),
            "UpperArm" => Quat::from_rotation_z(-sign * (1.1 - sign * 0.4) * wave),
            "LowerArm" => Quat::from_rotation_y(-sign * 1.3 * wave),
            "Hand" => Quat::from_rotation_x(1.2 * wave),
            "IndexProximal" => Quat::from_rotation_z(-sign * wave),
            "UpperLeg" if sign > 0.0 => Quat::from_rotation_x(-1.2 * wave),
            "LowerLeg" if sign > 0.0 => Quat::from_rotation_x(1.4 * wave),
            _ => Quat::IDENTITY,
        }
    }

    /// Its one clip lasts a second, and raises its left knee while it bows and turns its wrists.
    pub fn file(&self) -> Gltf {
        let joints = self.joints();
        let mut dice =
            self.seed.map(|seed| TestRng::from_seed(RngAlgorithm::ChaCha, &[seed.to_le_bytes(); 4].concat()));
        let mut turn = |most: f32| {
            let Some(dice) = &mut dice else { return Quat::IDENTITY };
            let numbers = [(); 4].map(|()| dice.next_u32() as f32 / u32::MAX as f32 - 0.5);
            Quat::IDENTITY.slerp(Quat::from_vec4(Vec4::from(numbers).normalize()), most)
        };
        let unit = self.seed.map_or(1.0, |seed| [0.01, 1.0, 0.0254][seed as usize % 3]);
        let axes: Vec<Quat> = joints.iter().map(|_| turn(1.0)).collect();
        let is_loose = |joint: &Joint| {
            self.has_loose_limbs
                && ["Shoulder", "UpperArm", "UpperLeg"].iter().any(|top| joint.name.ends_with(top))
        };
        let holder = |index: usize| if is_loose(&joints[index]) { 0 } else { joints[index].parent };
        let compose = |turns: &mut dyn FnMut(&str) -> Quat| {
            let mut posed: Vec<Affine3A> = vec![Affine3A::IDENTITY];
            for joint in &joints[1..] {
                posed.push(
                    posed[joint.parent]
                        * Affine3A::from_rotation_translation(
                            turns(&joint.name),
                            joint.place - joints[joint.parent].place,
                        ),
                );
            }
            posed
        };
        let with_axes = |posed: &[Affine3A], index: usize| {
            posed[index]
                * Affine3A::from_scale_rotation_translation(Vec3::splat(unit), axes[index], Vec3::ZERO)
        };
        let local = |posed: &[Affine3A], index: usize| {
            let above = if index == 0 { Affine3A::IDENTITY } else { with_axes(posed, holder(index)) };
            (above.inverse() * with_axes(posed, index)).to_scale_rotation_translation()
        };
        let stance = |name: &str| match name {
            "leftUpperArm" => Quat::from_rotation_z(-self.droop),
            "rightUpperArm" => Quat::from_rotation_z(self.droop),
            _ => Quat::IDENTITY,
        };
        let bind = compose(&mut |name| stance(name));
        let rest = compose(&mut |name| {
            stance(name) * turn(if self.has_mesh && name != "hips" { 0.25 } else { 0.0 })
        });

        let mut file = Gltf::new();
        let node = |index: usize| {
            let (scale, rotation, translation) = local(&rest, index);
            let mut children: Vec<usize> =
                (1..joints.len()).filter(|&child| holder(child) == index).collect();
            children.sort_by_key(|&child| self.name_of(&joints[child].name));
            json!({"name": self.name_of(&joints[index].name), "children": children, "scale": scale.to_array(),
                "rotation": rotation.to_array(), "translation": translation.to_array()})
        };
        file.json["nodes"] = (0..joints.len()).map(node).collect();

        let times: Vec<[f32; 1]> = (0..=30).map(|key| [key as f32 / 30.0]).collect();
        let poses: Vec<_> =
            times.iter().map(|&[time]| compose(&mut |name| Self::exercise(name, time))).collect();
        let input = file.floats(&times);
        let (mut samplers, mut channels) = (Vec::new(), Vec::new());
        for (index, joint) in joints.iter().enumerate().skip(1) {
            let keys: Vec<_> = poses.iter().map(|posed| local(posed, index)).collect();
            let rotations = file.floats(&keys.iter().map(|key| key.1.to_array()).collect::<Vec<_>>());
            let moves = is_loose(joint)
                .then(|| file.floats(&keys.iter().map(|key| key.2.to_array()).collect::<Vec<_>>()));
            for (path, output) in
                [("rotation", rotations)].into_iter().chain(moves.map(|moves| ("translation", moves)))
            {
                channels.push(json!({"sampler": samplers.len(), "target": {"node": index, "path": path}}));
                samplers.push(json!({"input": input, "output": output}));
            }
        }
        file.push("animations", json!({"name": "bow", "samplers": samplers, "channels": channels}));

        if self.has_mesh {
            let binds: Vec<_> = (0..joints.len())
                .map(|index| Mat4::from(with_axes(&bind, index).inverse()).to_cols_array())
                .collect();
            let binds = file.floats(&binds);
            file.push(
                "skins",
                json!({"joints": (0..joints.len()).collect::<Vec<_>>(), "inverseBindMatrices": binds}),
            );
            add_mesh(&mut file, &joints, &bind);
        }
        file
    }

    pub fn model(&self) -> Model {
        self.file().model()
    }
}

/// A triangle on each bone but the controls.
fn add_mesh(file: &mut Gltf, joints: &[Joint], bind: &[Affine3A]) {
    let (mut positions, mut owners) = (Vec::new(), Vec::new());
    for (index, joint) in
        joints.iter().enumerate().skip(1).filter(|(_, joint)| !joint.name.contains("Control"))
    {
        let next = joints.iter().skip(1).rfind(|other| other.parent == index).filter(|_| {
            joint.name.contains("Arm") || joint.name.contains("Leg") || joint.name.contains("Shoulder")
        });
        let along = next.map_or(0.2 * (joint.place - joints[joint.parent].place), |next| {
            (next.place - joint.place) / 2.0
        });
        let down = -joint.place.y;
        let corners = match joint.name.trim_start_matches("left").trim_start_matches("right") {
            "Foot" => [vec3(0.0, down, -0.05), vec3(0.04, down, 0.12), vec3(-0.04, down, 0.12)],
            "Toes" => [vec3(0.0, down, 0.07), vec3(0.04, down, 0.0), vec3(-0.04, down, 0.0)],
            _ => [along + 0.02 * Vec3::Z, along - 0.02 * Vec3::Z, along + 0.01 * Vec3::Y],
        };
        let copies = if joint.name == "head" { 5 } else { 1 };
        positions
            .extend(corners.map(|corner| bind[index].transform_point3(corner).to_array()).repeat(copies));
        owners.resize(positions.len(), [index as u16, 0, 0, 0]);
    }
    let attributes = json!({"POSITION": file.floats(&positions), "JOINTS_0": file.shorts(&owners),
        "WEIGHTS_0": file.floats(&vec![[1.0, 0.0, 0.0, 0.0]; owners.len()])});
    file.push("meshes", json!({"primitives": [{"attributes": attributes}]}));
    let node = file.push("nodes", json!({"name": "body", "mesh": 0, "skin": 0}));
    file.json["scenes"][0]["nodes"] = json!([0, node]);
}

/// A VRM 0.x with a plait that swings and a collider on its head. Like all of them, it faces away.
pub fn old_avatar(meta: Value) -> Gltf {
    let mut file = Person { has_extras: true, ..Person::default() }.file();
    let model = file.model();
    let bones = model.humanoid().unwrap().into_iter().filter(|(role, _)| !role.contains("Thumb"));
    let bones: Vec<Value> =
        bones.map(|(role, joint)| json!({"bone": role, "node": file.node(joint)})).collect();
    file.json["nodes"][0]["rotation"] = json!([0, 1, 0, 0]);
    let collider = json!({"offset": {"x": 0, "y": 0.1, "z": 0}, "radius": 0.08});
    let spring = json!({"bones": [file.node("leftPlait0")], "stiffiness": 0.7, "hitRadius": 0.02, "colliderGroups": [0],
        "gravityPower": 1, "gravityDir": {"x": 1, "y": 0, "z": 0}});
    file.json["extensions"]["VRM"] = json!({"meta": meta, "humanoid": {"humanBones": bones}, "secondaryAnimation": {
        "boneGroups": [spring], "colliderGroups": [{"node": file.node("head"), "colliders": [collider]}],
    }});
    file
}
