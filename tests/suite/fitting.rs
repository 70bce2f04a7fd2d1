//! Garments whose files are not as the body's is, and those that were made for another body.

use crate::support::*;
use crate::wearing::{dressed, loose_copy, only_worn, strays};
use serde_json::json;
use shapewright::glam::{Affine3A, Mat4, Quat, Vec3, vec3};
use shapewright::{CharacterShape, Model, Playback, Wear};
use std::sync::LazyLock;

/// The figure with bare legs and no targets, which take most of the time of dressing it.
static BODY: LazyLock<Model> =
    LazyLock::new(|| FIGURE.bake(&shape_of(json!({"hide": ["trousers"]})), &[]).unwrap());
static NODES: LazyLock<serde_json::Value> = LazyLock::new(|| written_json(&BODY)["nodes"].clone());

/// One of the figure's garments, as another program might export it with the skeleton.
#[derive(Clone)]
struct Export {
    part: &'static str,
    name: fn(&str) -> String,
    /// How far the arms are raised from the figure's rest, in radians.
    raise: f32,
    /// The turn of each joint's axes, by its number.
    axes: fn(usize) -> Quat,
    /// Of the whole file.
    placed: Affine3A,
    /// The factor by which the arms are longer.
    reach: f32,
    /// The factor by which the cloth is deeper from front to back.
    depth: f32,
    is_skinned: bool,
    /// Which triangles are wound inward, by their middles.
    is_reversed: fn(Vec3) -> bool,
}

impl Default for Export {
    fn default() -> Self {
        Self {
            part: "sweater",
            name: str::to_owned,
            raise: 0.0,
            axes: |_| Quat::IDENTITY,
            placed: Affine3A::IDENTITY,
            reach: 1.0,
            depth: 1.0,
            is_skinned: true,
            is_reversed: |_| false,
        }
    }
}

impl Export {
    fn glb(&self) -> Vec<u8> {
        let mesh = FIGURE.mesh(&showing_only(&[self.part])).unwrap();
        let names: Vec<&str> = mesh.joints().iter().map(|joint| joint.0.as_str()).collect();
        let place =
            |name: &str| mesh.joints().iter().find(|joint| joint.0 == name).unwrap().1.w_axis.truncate();
        let pose = |name: &str| {
            let is_of_arm = ["arm", "hand", "finger", "thumb"].iter().any(|word| name.contains(word));
            let Some((_, side)) = name.rsplit_once('_').filter(|_| is_of_arm) else { return self.placed };
            let shoulder = place(&format!("upper_arm_{side}"));
            let along =
                Quat::from_rotation_arc(Vec3::X, (place(&format!("hand_{side}")) - shoulder).normalize());
            let turn = Quat::from_rotation_z(self.raise * shoulder.x.signum());
            self.placed
                * Affine3A::from_scale_rotation_translation(
                    vec3(self.reach, 1.0, 1.0),
                    turn * along,
                    shoulder,
                )
                * Affine3A::from_rotation_translation(along, shoulder).inverse()
        };
        let poses: Vec<Affine3A> = names.iter().map(|name| pose(name)).collect();
        let posed = |(&position, own): (&Vec3, &[shapewright::Influence])| {
            own.iter()
                .map(|one| {
                    one.weight
                        * poses[one.joint as usize].transform_point3(position * vec3(1.0, 1.0, self.depth))
                })
                .sum::<Vec3>()
                .to_array()
        };
        let corners = |face: &[u32]| {
            let middle = face.iter().map(|&vertex| mesh.positions()[vertex as usize]).sum::<Vec3>() / 3.0;
            if (self.is_reversed)(middle) { [0, 2, 1] } else { [0, 1, 2] }.map(|corner| [face[corner] as u16])
        };
        let mut file = Gltf::new();
        let mut primitive = json!({"indices": file.shorts(&mesh.faces().flat_map(corners).collect::<Vec<_>>()),
            "attributes": {"POSITION": file.floats(&mesh.positions().iter().zip_exact(mesh.influences()).map(posed).collect::<Vec<_>>())}});
        let mut node = json!({"name": "garment", "mesh": 0});
        let mut roots = Vec::new();
        if self.is_skinned {
            let frame = |joint: usize| {
                let turn = poses[joint].to_scale_rotation_translation().1.normalize();
                Mat4::from_rotation_translation(
                    turn * (self.axes)(joint),
                    poses[joint].transform_point3(place(names[joint])),
                )
            };
            let children = |joint: usize| -> Vec<usize> {
                let node =
                    NODES.as_array().unwrap().iter().find(|node| node["name"] == names[joint]).unwrap();
                let nodes: Vec<usize> = serde_json::from_value(node["children"].clone()).unwrap_or_default();
                let joint_of = |&child: &usize| names.iter().position(|name| NODES[child]["name"] == *name);
                nodes.iter().filter_map(joint_of).collect()
            };
            for (joint, name) in names.iter().enumerate() {
                let above = (0..joint)
                    .find(|&parent| children(parent).contains(&joint))
                    .map_or(Mat4::IDENTITY, frame);
                let (_, rotation, translation) =
                    (above.inverse() * frame(joint)).to_scale_rotation_translation();
                file.push("nodes", json!({"name": (self.name)(name), "children": children(joint), "rotation": rotation.to_array(), "translation": translation.to_array()}));
            }
            let binds = file.floats(
                &(0..names.len()).map(|joint| frame(joint).inverse().to_cols_array()).collect::<Vec<_>>(),
            );
            file.push(
                "skins",
                json!({"joints": (0..names.len()).collect::<Vec<_>>(), "inverseBindMatrices": binds}),
            );
            let four = |own: &[shapewright::Influence]| {
                [0, 1, 2, 3].map(|slot| own.get(slot).map_or((0, 0.0), |one| (one.joint as u16, one.weight)))
            };
            let all: Vec<_> = mesh.influences().map(four).collect();
            primitive["attributes"]["JOINTS_0"] =
                file.shorts(&all.iter().map(|four| four.map(|one| one.0)).collect::<Vec<_>>()).into();
            primitive["attributes"]["WEIGHTS_0"] =
                file.floats(&all.iter().map(|four| four.map(|one| one.1)).collect::<Vec<_>>()).into();
            node["skin"] = 0.into();
            roots.push(0);
        }
        file.push("meshes", json!({"primitives": [primitive]}));
        roots.push(file.push("nodes", node));
        file.json["scenes"][0]["nodes"] = roots.into();
        file.glb()
    }

    fn worn(&self) -> (Model, CharacterShape) {
        dressed(&BODY, &self.glb(), Wear::garment)
    }

    /// The farthest that it is from the figure's own, at rest and in a run.
    fn stray(&self) -> f32 {
        let (model, shape) = self.worn();
        let at = |playback: Playback| {
            let worn = model.posed_vertices(&only_worn(&shape), playback, 0.2).unwrap();
            strays(&worn, &FIGURE.posed_vertices(&showing_only(&[self.part]), playback, 0.2).unwrap()).1
        };
        at(Playback::default()).max(at(Playback::clip(2)))
    }
}

fn any_axes(joint: usize) -> Quat {
    Quat::from_scaled_axis(vec3(1.3, 2.1, 0.7) * joint as f32) * Quat::from_rotation_x(joint as f32)
}

#[test]
fn a_garment_in_another_pose_fits_whatever_its_joints_names_axes_and_units() {
    let raised = Export { raise: 0.7, ..Export::default() };
    let in_centimetres_with_z_up =
        Affine3A::from_scale_rotation_translation(Vec3::splat(100.0), Quat::from_rotation_x(1.57), Vec3::X);
    let kinds = [
        ("a namespace", Export { name: |name| format!("mixamorig:{name}"), ..raised.clone() }),
        (
            "a prefix and a suffix",
            Export { name: |name| format!("Top_Rig-{}.001", name.to_uppercase()), ..raised.clone() },
        ),
        ("other names", Export { name: |name| name.chars().rev().collect(), ..raised.clone() }),
        ("other axes", Export { axes: any_axes, ..raised.clone() }),
        ("other units", Export { axes: any_axes, placed: in_centimetres_with_z_up, ..raised.clone() }),
        (
            "facing back",
            Export {
                axes: any_axes,
                placed: Affine3A::from_rotation_y(std::f32::consts::PI),
                ..raised.clone()
            },
        ),
        ("short sleeves", Export { part: "shirt", axes: any_axes, ..raised.clone() }),
    ];
    let strays = kinds.map(|(kind, export)| (kind, export.stray()));
    // Blended joints lose some girth each time that they are bent, here in the export and again on the way back.
    assert!(strays.iter().all(|(_, stray)| *stray < 0.02), "{strays:?}");
}

#[test]
fn a_garment_for_longer_arms_is_shortened_to_these() {
    let stray = Export { raise: 0.7, reach: 1.3, axes: any_axes, ..Export::default() }.stray();
    assert!(stray < 0.04, "{stray}");
}

#[test]
fn a_garment_from_a_thinner_body_with_another_skeleton_is_moved_out_of_this_one() {
    let flat = Export { part: "shirt", raise: 0.7, reach: 1.3, depth: 0.7, ..Export::default() };
    let (model, shape) = flat.worn();
    let worn = model.posed_vertices(&only_worn(&shape), Playback::default(), 0.0).unwrap();
    let front = worn.iter().filter(|at| at.x.abs() < 0.03 && (1.05..1.1).contains(&at.y) && at.z > 0.0);
    let nearest = front.map(|at| at.z).least();
    assert!(nearest > 0.098, "the chest is through it, since it is at {nearest} m");
}

#[test]
fn a_reposed_garment_can_still_be_nudged_and_bakes_as_it_is_seen() {
    let export = Export { raise: 0.7, axes: any_axes, ..Export::default() };
    let (model, shape) = dressed(&BODY, &export.glb(), |path| {
        let mut wear = Wear::garment(path);
        wear.position = [0.0, 0.005, 0.0];
        wear
    });
    let at_rest =
        |model: &Model, shape| model.posed_vertices(&only_worn(shape), Playback::default(), 0.0).unwrap();
    let (plain, plain_shape) = export.worn();
    let lifted: Vec<Vec3> =
        at_rest(&plain, &plain_shape).iter().map(|vertex| vertex + 0.005 * Vec3::Y).collect();
    assert_same_points(&at_rest(&model, &shape), &lifted, 1e-4);
    let shape = shape.with_proportion("upper_arm_l", 1.1, 0.05);
    let baked = baked(&model, &shape, &[]);
    assert_alike((&baked, &unshaped()), (&model, &shape), Playback::clip(0), 0.1, 0.003);
}

#[test]
fn faces_that_are_wound_inward_are_turned_out_and_hide_the_same_skin() {
    let plain = Export { part: "slacks", is_skinned: false, ..Export::default() };
    let seen = |export: &Export| {
        let (model, shape) = export.worn();
        let cloth = model.mesh(&only_worn(&shape)).unwrap();
        let corners = cloth
            .faces()
            .map(|face| [0, 1, 2].map(|corner| cloth.positions()[face[corner] as usize] - 0.5 * Vec3::Y));
        let volume: f32 = corners.map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum();
        (volume, model.mesh(&shape).unwrap().faces().len())
    };
    let (volume, faces) = seen(&plain);
    assert!(volume > 0.01, "{volume}");
    let kinds: [fn(Vec3) -> bool; 2] = [|_| true, |middle| middle.x > 0.0];
    for is_reversed in kinds {
        let found = seen(&Export { is_reversed, ..plain.clone() });
        assert!(
            (found.0 / volume - 1.0).abs() < 0.03 && found.1.abs_diff(faces) < 30,
            "{found:?} for {volume}, {faces}"
        );
    }
}

#[test]
fn a_garment_for_another_body_is_refused_with_the_reason() {
    let unskinned = Export { is_skinned: false, ..Export::default() };
    let narrowed = Affine3A::from_scale(vec3(0.5, 1.0, 0.4));
    for (export, reason) in [
        (Export { placed: Affine3A::from_scale(Vec3::splat(100.0)), ..unskinned.clone() }, "m across"),
        (Export { placed: Affine3A::from_scale(Vec3::splat(0.01)), ..unskinned.clone() }, "m across"),
        (Export { placed: Affine3A::from_translation(3.0 * Vec3::Z), ..unskinned.clone() }, "from the body"),
        (Export { part: "shirt", placed: narrowed, ..unskinned.clone() }, "inside the body"),
        (Export { raise: 0.8, ..unskinned.clone() }, "sleeves"),
    ] {
        let folder = Folder::new();
        folder.write("top.glb", export.glb());
        assert_says(folder.refusal("info --wear top.glb"), &["top.glb", "another body", reason]);
    }
}

#[test]
fn hair_hats_bags_and_loose_skirts_are_worn_with_no_complaint() {
    for part in ["hair", "long_hair", "curly_hair", "sun_hat", "backpack", "dress", "jacket", "boots", "eyes"]
    {
        assert_eq!(dressed(&BODY, &loose_copy(part), Wear::garment).0.warnings(), BODY.warnings(), "{part}");
    }
    let flared = Export {
        part: "skirt",
        is_skinned: false,
        placed: Affine3A::from_scale(vec3(1.4, 1.0, 2.5)),
        ..Export::default()
    };
    assert_eq!(flared.worn().0.warnings(), BODY.warnings());
}
