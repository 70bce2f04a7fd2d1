//! Reading scene files, good and bad.

use crate::support::*;
use serde_json::{Value, json};
use shapewright::glam::{Vec3, vec3};
use shapewright::{ModelInstance, Shot};

#[test]
fn a_bad_scene_gets_an_error_that_names_the_key() {
    let folder = Folder::new();
    let group = |keys: Value| json!({"groups": [{}, keys]});
    for (scene, words) in [
        (group(json!({"area": [[0, 0], [9, 9], [9, 0], [0, 9]]})), ["groups[1].area", "crosses itself"]),
        (group(json!({"area": [[0, 0], [2, 0], [2, 2]], "count": 50})), ["groups[1].area", "too small"]),
        (group(json!({"path": [[1, 1], [1, 1]]})), ["groups[1].path", "two different points"]),
        (group(json!({"path": [[0, 0], [1, 1]], "places": []})), ["groups[1].path", "places"]),
        (group(json!({"character": "lost.glb"})), ["groups[1].character", "lost.glb"]),
        (group(json!({"character": "bad.json"})), ["groups[1].character", "itself"]),
        (group(json!({"animations": ["lost.bvh"]})), ["groups[1].animations", "lost.bvh"]),
        (group(json!({"clips": ["wolk"]})), ["groups[1].clips", "walk"]),
        (group(json!({"layer": "wave@nose"})), ["groups[1].layer", "nose"]),
        (group(json!({"count": 1_000_001})), ["groups[1].count", "1000000"]),
        (group(json!({"count": "many"})), ["groups[1].count", "many"]),
        (json!({"groups": [{"count": "many"}], "duration": "long"}), ["duration", "long"]),
        (group(json!({"cont": 3})), ["line 1", "\"count\""]),
        (group(json!({"people": [{"index": 1, "shape": {}}]})), ["groups[1].people[0]", "index 1"]),
        (json!({"groups": [], "set": [{"model": "bad.json"}]}), ["set[0].model", "itself"]),
        (json!({"groups": [], "duration": 3601}), ["duration", "3600"]),
        (json!({"groups": [], "version": 2}), ["version", "2"]),
        (json!({"groups": [], "camera": [{"eye": [0, 1, 0]}]}), ["camera[0]", "target"]),
        (json!({"groups": [], "light": {"environment": "lost.hdr"}}), ["light.environment", "lost.hdr"]),
        (json!({"set": []}), ["needs", "groups"]),
    ] {
        folder.write("bad.json", scene.to_string());
        assert_says(Shot::open(folder.path("bad.json")).err().unwrap(), &words);
    }
}

#[test]
fn a_typed_scene_reads_as_the_clean_one_and_info_lists_its_people() {
    let folder = Folder::new();
    folder.write(
        "clean.json",
        r#"{"groups": [{"count": 5, "clips": ["walk"]}, {"places": [[0, 1.2, 9, 180]], "clips": ["wave"]}]}"#,
    );
    folder.write("typed.json", "\u{feff}// Mine\r\n{\"groups\": [{\"count\": 5, \"clips\": [\"Walk\",],},\r\n{\"places\": [[0, 1.2, 9, 180]], \"clips\": [\"wave\"]}]}");
    let people = |line: &str| folder.info(line)["characters"].clone();
    assert_eq!(people("clean.json --time 2"), people("typed.json --time 2"));
    assert_ne!(people("clean.json --time 2")[0], people("clean.json")[0]);
    let last = &people("clean.json")[5];
    assert_eq!(
        (&last["group"], &last["position"], &last["clip"]),
        (&json!(1), &json!([0.0, 1.2, 9.0]), &json!("wave"))
    );
    assert!((last["heading"].as_f64().unwrap().abs() - 180.0).abs() < 1e-3);
    assert_says(folder.refusal("export clean.json -o out.glb"), &["is a scene"]);
}

#[test]
fn records_place_a_group_and_someone_can_have_their_own_shape() {
    let folder = Folder::new();
    let records = [
        ModelInstance::at(Vec3::X),
        ModelInstance::new(vec3(4.0, 2.0, 0.0), Vec3::NEG_Z, Vec3::Y, [255; 4], 2.0, 1.0),
    ];
    folder.write("two.bin", bytemuck::cast_slice(&records));
    let edit = json!({"index": 1, "shape": {"sliders": [{"name": "weight", "value": 1}]}});
    let shot = Shot::from_json(
        &json!({"groups": [{"places": "two.bin", "variation": 0, "people": [edit]}]}).to_string(),
        folder.0.path(),
    )
    .unwrap();
    let (crowd, second) = (&shot.crowds()[0], shot.people()[1]);
    let ids: Vec<_> = crowd.ids().collect();
    assert_eq!(
        (second.position, second.heading, crowd.instance(ids[1]).unwrap().scale),
        (records[1].position, 90.0, 2.0)
    );
    assert_eq!(ids.iter().map(|&id| crowd.shape(id).unwrap().sliders.len()).collect::<Vec<_>>(), [0, 1]);
}

#[test]
fn the_camera_passes_through_its_keys_without_a_jolt() {
    let keys = json!([{"time": 4, "eye": [9, 2, 9]}, {"eye": [0, 2, 20]}, {"time": 5, "eye": [10, 6, 5], "field_of_view": 50}]);
    let mut shot = Shot::from_json(&json!({"groups": [], "camera": keys}).to_string(), ".").unwrap();
    let eyes: Vec<Vec3> = (0..=600)
        .map(|frame| shot.seek(frame as f32 / 100.0).map(|()| shot.scene().camera.eye).unwrap())
        .collect();
    assert_eq!(
        [eyes[0], eyes[400], eyes[500], eyes[600]],
        [[0.0, 2.0, 20.0], [9.0, 2.0, 9.0], [10.0, 6.0, 5.0], [10.0, 6.0, 5.0]].map(Vec3::from)
    );
    assert!(
        eyes.windows(3)
            .all(|three| (three[0] - 2.0 * three[1] + three[2]).length() < 0.004 && three[0].y >= 2.0)
    );
    assert_eq!((shot.duration(), shot.scene().camera.field_of_view), (5.0, 50.0));
}

#[test]
fn the_square_opens_clean_and_the_gestures_come_after_the_figures_own_clips() {
    let shot = Shot::open("builtin:square").unwrap();
    assert!(shot.warnings().is_empty() && shot.people().len() > 2000, "{:?}", shot.warnings());
    let names: Vec<&str> = shot.crowds()[0].model().clips().iter().map(|clip| clip.name()).collect();
    assert_eq!(names, ["walk", "idle", "run", "wave", "talk", "cheer", "clap", "sit"]);
    assert!(shot.people().iter().all(|one| one.position.y < 1.0));
}

#[test]
fn the_schema_has_only_keys_that_are_read() {
    let schema: Value = serde_json::from_slice(&Folder::new().run("schema --scene").stdout).unwrap();
    let all = &schema["properties"];
    type Wrap = fn(Value) -> Value;
    let places: [(&Value, Wrap); 6] = [
        (all, |keys| keys),
        (&all["groups"]["items"]["properties"], |keys| json!({"groups": [keys]})),
        (
            &all["groups"]["items"]["properties"]["cues"]["items"]["properties"],
            |keys| json!({"groups": [{"cues": [keys]}]}),
        ),
        (&all["set"]["items"]["properties"], |keys| json!({"groups": [], "set": [keys]})),
        (&all["camera"]["items"]["properties"], |keys| json!({"groups": [], "camera": [keys]})),
        (&all["light"]["properties"], |keys| json!({"groups": [], "light": keys})),
    ];
    for (properties, scene) in places {
        let complaint = |key: &str| {
            Shot::from_json(&scene(json!({key: true})).to_string(), ".").err().unwrap().to_string()
        };
        assert!(properties.as_object().unwrap().keys().every(|key| !complaint(key).contains("unknown")));
        assert_says(complaint("other"), &["unknown"]);
    }
}

#[test]
fn a_point_may_have_a_height_which_chooses_the_storey() {
    let folder = Folder::new();
    let storey = |y: u8| format!("v -30 {y} 0\nv -30 {y} 40\nv 30 {y} 40\nv 30 {y} 0\nf -4 -3 -2 -1\n");
    folder.write("house.obj", storey(0) + &storey(6));
    for height in [0.0, 6.0] {
        let group = json!({"character": "arm.glb", "count": 3, "width": 2, "path": [[-10, height, 20], [10, height, 20]]});
        let scene =
            json!({"set": [{"model": "house.obj"}], "groups": [group], "light": {"environment": "off"}});
        let people = Shot::from_json(&scene.to_string(), folder.0.path()).unwrap().people();
        assert_eq!(people.len(), 3);
        for person in people {
            let Vec3 { y, z, .. } = person.position;
            assert!((y - height).abs() < 1e-3 && (z - 20.0).abs() <= 1.0, "{}", person.position);
        }
    }
}
