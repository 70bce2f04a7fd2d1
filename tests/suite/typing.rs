//! Shapes and scenes as people type them: read as they were meant, or refused with the cause.

use crate::support::*;
use serde_json::json;
use shapewright::{CharacterShape, Shot};

fn refusal(scene: serde_json::Value) -> String {
    Shot::from_json(&scene.to_string(), ".").err().expect("the scene is refused").to_string()
}

#[test]
fn a_list_with_too_many_numbers_is_an_error_that_names_its_key() {
    for (text, key) in [
        ("{\n\"variety\": {\"heights\": [1,55,1,95]}}", "variety.heights"),
        ("{\n\"variety\": {\"sliders\": {\"weight\": [0, 0,5]}}}", "variety.sliders.weight"),
        ("{\n\"wear\": [{\"file\": \"a.glb\", \"position\": [0, 0,1, 0]}]}", "wear[0].position"),
    ] {
        assert_says(CharacterShape::from_json(text).unwrap_err(), &[key, "too many numbers", "line 2"]);
    }
    for (scene, key) in [
        (json!({"groups": [], "camera": [{"eye": [0, 1, 5, 9]}]}), "camera[0].eye"),
        (json!({"groups": [{"places": [[0, 0, 0, 9, 9]]}]}), "groups[0].places[0]"),
        (json!({"groups": [{"face": [1, 5, 2, 5]}]}), "groups[0].face"),
        (
            json!({"groups": [{"character": {"variety": {"heights": [1, 5, 2]}}}]}),
            "character.variety.heights",
        ),
    ] {
        assert_says(refusal(scene), &[key, "too many numbers"]);
    }
}

#[test]
fn numbers_in_any_spelling_are_read_and_those_that_cannot_be_saved_are_refused() {
    let shape =
        CharacterShape::from_json("{proportions: [{joint: 'head', scale: +0x2, length: -.5}, {scale: 2.}]}");
    let found: Vec<_> = shape.unwrap().proportions.iter().map(|one| (one.scale, one.length)).collect();
    assert_eq!(found, [(2.0, -0.5), (2.0, 0.0)]);
    let scene = Shot::from_json(r#"{"groups": [{"count": 2.0, "clips": [" walk "]}]}"#, ".");
    assert_eq!(scene.unwrap().people().len(), 2);
    assert_says(refusal(json!({"groups": [{"count": 2.5}]})), &["groups[0].count", "2.5"]);
    assert_says(refusal(json!({"groups": [], "remarks": 1})), &["remarks", "groups, set, camera"]);
    for number in ["1e39", "Infinity", "NaN"] {
        let text = format!(r#"{{"sliders": [{{"name": "a", "value": {number}}}]}}"#);
        assert_says(CharacterShape::from_json(&text).unwrap_err(), &["value", number]);
    }
}

#[test]
fn a_path_with_single_backslashes_is_read_as_it_was_meant() {
    let file_of = |typed: &str| {
        CharacterShape::from_json(&format!(r#"{{"wear": [{{"file": "{typed}"}}]}}"#))
            .map(|shape| shape.wear[0].file.clone())
    };
    for typed in [r"props\sword.obj", r"props\new\bag.obj", r"props\torch.obj"] {
        assert_eq!(file_of(typed).unwrap().to_str(), Some(typed));
    }
    assert_eq!(file_of(r"props\\n\u00e9.obj").unwrap().to_str(), Some(r"props\né.obj"));
    assert_says(file_of(r"C:\users\a.obj").unwrap_err(), &["backslash"]);
}

#[test]
fn no_path_names_another_machine() {
    for path in [r"\\nowhere.invalid\a.glb", "//nowhere.invalid/a.glb", "smb://nowhere.invalid/a.glb"] {
        for shape in
            [json!({"target": path}), json!({"animations": [path]}), json!({"wear": [{"file": path}]})]
        {
            assert_says(CharacterShape::from_json(&shape.to_string()).unwrap_err(), &["network"]);
            assert_says(refusal(json!({"groups": [{"character": shape}]})), &["network", "character"]);
        }
        for scene in [
            json!({"groups": [], "set": [{"model": path}]}),
            json!({"groups": [], "light": {"environment": path}}),
            json!({"groups": [{"character": path}]}),
            json!({"groups": [{"animations": [path]}]}),
            json!({"groups": [{"places": path}]}),
        ] {
            assert_says(refusal(scene), &["network"]);
        }
    }
}

#[test]
fn a_key_that_does_nothing_gets_a_warning() {
    let folder = Folder::new();
    folder.write("floor.obj", boxes(&[[-20.0, -1.0, -20.0, 20.0, 0.0, 20.0]]));
    let own = |shape| json!([{"index": 0, "shape": shape}]);
    for (group, key) in [
        (json!({"count": 4, "together": 3}), Some("together")),
        (json!({"count": 4, "together": 3, "clips": ["idle"], "floor": 0}), None),
        (json!({"count": 2, "face": [0, 9], "clips": ["walk"]}), Some("face")),
        (json!({"count": 2, "floor": 30}), Some("floor")),
        (json!({"places": [[0, 0, 0, 0]], "floor": 0}), Some("floor")),
        (json!({"people": own(json!({"wear": [{"file": "a.obj"}]}))}), Some("people[0].shape.wear")),
        (json!({"people": own(json!({"target": "a.glb"}))}), Some("people[0].shape.target")),
        (json!({"people": own(json!({"show": ["cap"], "stretch": true}))}), None),
    ] {
        let scene = json!({"set": [{"model": "floor.obj"}], "groups": [group]}).to_string();
        let shot = Shot::from_json(&scene, folder.0.path()).unwrap();
        let said: Vec<String> = shot.warnings().iter().map(ToString::to_string).collect();
        assert_eq!(said.len(), key.iter().len(), "{said:?}");
        key.inspect(|key| assert_says(&said[0], &[&format!("groups[0].{key}: it does nothing")]));
    }
}

/// Each of these took over 4 GiB.
#[cfg(target_os = "linux")]
#[test]
fn scenes_within_the_limits_open_in_a_gibibyte_and_a_half() {
    let folder = Folder::new();
    let group = json!({"character": "arm.glb", "scale": 0.3, "area": [[-175, -175], [175, -175], [175, 175], [-175, 175]]});
    folder.write("groups.json", json!({"groups": vec![group; 256]}).to_string());
    let town = |index: u32| json!({"model": "builtin:town", "position": [200 * (index % 100), 0, 200 * (index / 100)]});
    let towns =
        |groups| json!({"set": (0..10_000).map(town).collect::<Vec<_>>(), "groups": groups}).to_string();
    folder.write("towns.json", towns(json!([{"count": 2}])));
    folder.write("everywhere.json", towns(json!([{"area": [[0, 0], [20_000, 0], [0, 20_000]]}])));
    let info = |name: &str| {
        let script = format!("ulimit -d 1572864; exec \"$0\" info {name}");
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_shapewright")]).env("RAYON_NUM_THREADS", "2");
        shell.current_dir(&folder.0).output().unwrap()
    };
    assert_says(text(&info("groups.json").stdout), &["256 people"]);
    assert_says(text(&info("towns.json").stdout), &["2 people"]);
    assert_says(text(&info("everywhere.json").stderr), &["set: triangles", "limit"]);
}
