//! Shapes of different models in one row.

use crate::support::*;
use serde_json::{Value, json};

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
