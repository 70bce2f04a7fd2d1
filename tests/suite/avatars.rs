//! Writing VRM 1.0.

use crate::support::*;
use serde_json::{Value, json};
use shapewright::glam::Vec3;
use shapewright::{CharacterShape, Model, Playback, VrmOptions};

fn vrm_of(model: &Model, shape: &CharacterShape) -> (Model, Value) {
    let file = model.bake(shape, &["Expression"]).unwrap().to_vrm(&VrmOptions::default()).unwrap().0;
    (Model::from_gltf(&file).unwrap(), json_chunk(&file))
}

fn place(model: &Model, role: &str) -> Vec3 {
    joint_at(&alone(model, &literal(), Playback::default()), model.humanoid().unwrap()[role], 0.0)
}

#[test]
fn any_humanoid_stands_in_a_t_pose_that_faces_forward_and_plays_a_clip_truly() {
    for (seed, has_loose_limbs) in [(1, false), (2, true), (3, false)] {
        let person = Person {
            seed: Some(seed),
            droop: 0.7,
            has_loose_limbs,
            has_extras: !has_loose_limbs,
            ..Person::default()
        };
        let (avatar, json) = vrm_of(&person.model(), &unshaped());
        let direction = |from: &str, to: &str| (place(&avatar, to) - place(&avatar, from)).normalize();
        assert!(direction("leftUpperArm", "leftHand").x > 0.999, "{seed}");
        assert!(direction("rightUpperArm", "rightHand").x < -0.999, "{seed}");
        assert!(
            direction("leftUpperLeg", "leftFoot").y < -0.999 && direction("leftFoot", "leftToes").z > 0.8
        );
        let at_rest = avatar.posed_vertices(&literal(), Playback::default(), 0.0).unwrap();
        assert!(lowest(&at_rest).abs() < 1e-3, "{seed}");
        assert!(json["nodes"].as_array().unwrap().iter().all(|node| node["scale"].is_null()), "{seed}");

        let motion = Person::default().model();
        let [found, expected] = [avatar.with_clips_from(&motion).unwrap(), motion].map(|model| {
            let crowd = playing_last(&model);
            let at = |role: &str| joint_at(&crowd, model.humanoid().unwrap()[role], 0.5);
            ["leftHand", "head", "rightFoot"].map(|role| at(role) - at("hips"))
        });
        assert!(max_distance(&found, &expected) < 0.02, "{seed}: {found:?} {expected:?}");
    }
}

#[test]
fn an_old_avatar_keeps_its_springs_and_its_licence_and_they_follow_its_shape() {
    let meta = json!({"title": "人形", "author": "Example Studio", "licenseName": "CC_BY_NC", "allowedUserName": "Everyone"});
    let shape = shape_of(json!({"proportions": [{"joint": "head", "scale": 1.5}]}));
    let (avatar, json) = vrm_of(&old_avatar(meta).model(), &shape);
    assert!(place(&avatar, "leftHand").x > 0.5);
    let (extensions, number) = (&json["extensions"], |value: &Value| value.as_f64().unwrap() as f32);
    assert!(extensions["VRM"].is_null());
    let meta = &extensions["VRMC_vrm"]["meta"];
    assert_eq!(
        json!([
            meta["name"],
            meta["authors"],
            meta["avatarPermission"],
            meta["commercialUsage"],
            meta["creditNotation"]
        ]),
        json!(["人形", ["Example Studio"], "everyone", "personalNonProfit", "required"])
    );
    let springs = &extensions["VRMC_springBone"];
    let (sphere, joints) =
        (&springs["colliders"][0]["shape"]["sphere"], springs["springs"][0]["joints"].as_array().unwrap());
    let found =
        [&sphere["radius"], &sphere["offset"][1], &joints[0]["stiffness"], &joints[0]["gravityDir"][0]]
            .map(number);
    assert!(found.iter().zip([0.12, 0.15, 0.7, -1.0]).all(|(a, b)| (a - b).abs() < 1e-4), "{found:?}");
    // The plait's five joints all swing, so its end gets a node.
    assert_eq!(joints.len(), 6);

    let again = vrm_of(&avatar, &unshaped()).1;
    assert_eq!(again["extensions"]["VRMC_vrm"]["meta"], *meta);
    assert_eq!(again["extensions"]["VRMC_springBone"]["springs"][0]["joints"].as_array().unwrap().len(), 6);
}

#[test]
fn an_old_toon_material_becomes_mtoon_and_nothing_else() {
    let mut file = old_avatar(json!({}));
    file.json["meshes"][0]["primitives"][0]["material"] = file.push("materials", json!({})).into();
    file.json["extensions"]["VRM"]["materialProperties"] = json!([{"shader": "VRM/MToon"}]);
    let json = vrm_of(&file.model(), &unshaped()).1;
    let names: Vec<&String> = json["materials"][0]["extensions"].as_object().unwrap().keys().collect();
    assert!(names.iter().any(|name| name.ends_with("mtoon")), "{names:?}");
    assert!(names.iter().all(|name| name.ends_with("mtoon") || name.ends_with("unlit")), "{names:?}");
}

#[test]
fn an_avatar_keeps_its_constraints() {
    let mut file = old_avatar(json!({}));
    let (twist, source) = (file.node("leftLowerArmTwist"), file.node("leftHand"));
    let constraint = json!({"specVersion": "1.0", "constraint": {"roll": {"source": source, "rollAxis": "X", "weight": 0.5}}});
    file.json["nodes"][twist]["extensions"]["VRMC_node_constraint"] = constraint.clone();
    assert_eq!(
        vrm_of(&file.model(), &unshaped()).1["nodes"][twist]["extensions"]["VRMC_node_constraint"],
        constraint
    );
}

#[test]
fn a_licence_that_forbids_changes_is_told_of() {
    let folder = Folder::new();
    for (license, is_forbidden) in [("CC_BY_ND", true), ("Other", false), ("CC0", false)] {
        folder.write("a.vrm", old_avatar(json!({"title": "Doll", "licenseName": license})).glb());
        let said = folder.run("bake a.vrm -o b.vrm").stderr;
        assert_eq!(text(&said).contains("marked as not to be changed"), license == "Other");
        assert_eq!(
            text(&said).contains("the licence of \"Doll\" forbids changing it"),
            is_forbidden,
            "{license}"
        );
    }
}

#[test]
fn a_model_that_lacks_a_bone_is_told_which() {
    let folder = Folder::new();
    assert_says(folder.refusal("bake arm.glb -o a.vrm"), &["VRM", "hips", "leftUpperLeg"]);
    assert!(!folder.path("a.vrm").exists());
}

#[test]
fn the_figure_and_the_human_have_the_faces_that_other_tools_drive() {
    for model in [&*FIGURE, &*HUMAN] {
        let names = slider_names(&baked(model, &unshaped(), &["Expression"]));
        assert_eq!(names.iter().filter(|name| name.starts_with("viseme_")).count(), 15, "{names:?}");
        for name in ["eyeBlinkLeft", "jawOpen", "mouthSmileRight", "browInnerUp", "tongueOut", "viseme_aa"] {
            assert!(names.iter().any(|own| own == name), "{name}");
        }
        let json = vrm_of(model, &unshaped()).1;
        for preset in
            ["aa", "ih", "ou", "ee", "oh", "blink", "blinkLeft", "blinkRight", "happy", "sad", "lookUp"]
        {
            let binds = &json["extensions"]["VRMC_vrm"]["expressions"]["preset"][preset]["morphTargetBinds"];
            assert!(binds[0].is_object(), "{preset}");
        }
    }
}
