//! Groups with a layout: lineups, crowds and instances, from flags and from scene files.

use crate::support::*;
use serde_json::{Value, json};
use shapewright::glam::Vec3Swizzles;
use shapewright::{ModelInstance, Shot};

fn folder() -> Folder {
    let folder = Folder::new();
    for (name, color) in [("red", [1, 0, 0, 1]), ("blue", [0, 0, 1, 1])] {
        let material = json!({"pbrMetallicRoughness": {"baseColorFactor": color}, "extensions": {"KHR_materials_unlit": {}}});
        let mut file = quad_file(material);
        if name == "blue" {
            // As VRM 0.x has it, it faces away.
            file.json["extensions"] = json!({"VRM": {}});
            file.json["nodes"][0]["rotation"] = json!([0, 1, 0, 0]);
        }
        folder.write(&format!("{name}.glb"), file.glb());
        folder.write(&format!("{name}.json"), json!({"target": format!("{name}.glb")}).to_string());
    }
    folder.write("figure.json", r#"{"target": "builtin:figure"}"#);
    folder.write("plain.json", "{}");
    folder
}

#[test]
fn each_shape_has_its_own_model_and_all_face_one_way() {
    let picture = folder().render("--lineup red.json --lineup blue.json --lineup red.json");
    let is_red = [20, 50, 80].map(|x| picture[(x, 50)].0).map(|[red, _, blue, alpha]| (red > blue, alpha));
    assert_eq!(is_red, [(true, 255), (false, 255), (true, 255)]);
}

#[test]
fn a_shape_for_the_figure_says_so_and_does_not_become_its_neighbours_model() {
    let folder = folder();
    folder.run("bake --crowd 1 -o people");
    let saved: Value =
        serde_json::from_slice(&std::fs::read(folder.0.path().join("people/character_0000.json")).unwrap())
            .unwrap();
    assert_eq!(saved["target"], "builtin:figure");
    let cards = folder.render("--lineup red.json --lineup plain.json");
    assert_eq!(cards, folder.render("--lineup red.json --lineup red.json"));
    assert_ne!(cards, folder.render("--lineup red.json --lineup people/character_0000.json"));
    assert_eq!(cards, folder.render("red.glb --lineup blue.json --lineup figure.json"));
}

#[test]
fn what_is_ambiguous_or_missing_is_named() {
    let folder = folder();
    folder.write("odd.json", r#"{"target": "builtin:robot"}"#);
    for (line, words) in [
        (
            "--lineup red.json --lineup figure.json --lineup plain.json",
            &["plain.json", "red.glb", "builtin:figure"][..],
        ),
        ("odd.json", &["builtin:robot", "builtin:figure"]),
        ("--lineup figure.json --lineup red.json --clip jump", &["jump", "walk"]),
    ] {
        let output = folder.command(&format!("render {line} -o x.png")).output().unwrap();
        assert_says(text(&output.stderr), words);
        assert_eq!(output.status.code(), Some(1));
    }
    let output = folder
        .run("render --lineup red.json --lineup figure.json --clip WAL --focus head --size 32x32 -o x.png");
    assert_says(text(&output.stderr), &["1 of the 2 models have no such clip"]);
}

#[test]
fn flags_draw_the_scene_that_they_stand_for() {
    let folder = folder();
    let mut records = Vec::new();
    [-1.0, 2.0].into_iter().for_each(|x| ModelInstance::at([x, 0.5 * x, 0.0].into()).write(&mut records));
    folder.write("two.bin", records);
    let [red, blue] = ["red.glb", "blue.glb"].map(|target| json!({"target": target}));
    let mut pictures = Vec::new();
    for (flags, groups) in [
        (
            "--crowd 5 --seed 7 --clip run",
            json!([{"layout": "crowd", "count": 5, "seed": 7, "clips": ["run"]}]),
        ),
        (
            "--lineup red.json --lineup blue.json",
            json!([{"layout": "lineup", "character": red}, {"layout": "lineup", "character": blue}]),
        ),
        (
            "red.glb --instances two.bin",
            json!([{"layout": "instances", "character": red, "places": "two.bin"}]),
        ),
        ("blue.glb", json!([{"layout": "single", "character": blue}])),
    ] {
        folder.write("scene.json", json!({"groups": groups}).to_string());
        let picture = folder.render(flags);
        assert!(picture == folder.render("scene.json") && !pictures.contains(&picture), "{flags}");
        pictures.push(picture);
    }
}

#[test]
fn a_lineup_of_one_model_is_posed_person_by_person() {
    let folder = folder();
    let (one, two) = (folder.pose("red.glb"), folder.pose("--lineup red.json --lineup red.json"));
    assert_eq!(two.len(), 2 * one.len());
    let step = two[one.len()] - two[0];
    assert!(step.x > 1.0 && step.yz().length() < 1e-6, "{step}");
}

#[test]
fn agents_keep_clear_of_a_crowd_that_is_laid_out() {
    let walkers = json!({"count": 30, "area": [[-5, -5], [5, -5], [5, 5], [-5, 5]]});
    let text = json!({"groups": [{"layout": "crowd", "count": 9}, walkers]}).to_string();
    let mut shot = Shot::from_json(&text, ".").unwrap();
    let start = shot.people();
    assert_eq!(start.len(), 39);
    for second in 0..8 {
        shot.seek(second as f32).unwrap();
        let people = shot.people();
        let (standing, walking) = people.split_at(9);
        assert!(
            standing
                .iter()
                .zip(&start)
                .all(|(now, then)| (now.position, now.heading) == (then.position, then.heading))
        );
        for (one, other) in standing.iter().flat_map(|one| walking.iter().map(move |other| (one, other))) {
            assert!(
                one.position.xz().distance(other.position.xz()) > 0.35,
                "at {second} s: {one:?} and {other:?}"
            );
        }
    }
}

#[test]
fn a_key_that_a_layout_cannot_use_is_named() {
    let moved = |instance: Value| json!([{"index": 0, "shape": {}, "instance": instance}]);
    for (group, words) in [
        (json!({"layout": "crowd", "together": 2}), &["groups[0].together", "layout"][..]),
        (json!({"layout": "lineup", "count": 2}), &["groups[0].count"]),
        (json!({"layout": "instances"}), &["places"]),
        (json!({"layout": "crowd", "clips": ["walk", "run"]}), &["one clip"]),
        (json!({"layout": "row"}), &["row", "lineup"]),
        (json!({"layout": "crowd", "people": moved(json!({"scale": -1}))}), &["people[0].instance", "scale"]),
        (
            json!({"layout": "crowd", "people": moved(json!({"postion": [0, 0, 0]}))}),
            &["postion", "position"],
        ),
    ] {
        assert_says(Shot::from_json(&json!({"groups": [group]}).to_string(), ".").err().unwrap(), words);
    }
}
