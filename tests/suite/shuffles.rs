//! Shuffled pictures, and runs of them that are split, stopped and resumed.

use crate::support::*;
use serde_json::{Value, json};
use shapewright::glam::Vec3;
use shapewright::{Shot, ShotRenderer, Shuffle};
use std::collections::{BTreeMap, BTreeSet};

fn shuffle_of(groups: Value, ranges: Value) -> Shuffle {
    Shuffle::new(shot_of(json!({"groups": groups, "shuffle": ranges}))).unwrap()
}

fn shapes(shot: &Shot, group: usize) -> Vec<String> {
    let crowd = &shot.crowds()[group];
    crowd.ids().map(|id| format!("{:?}", crowd.shape(id).unwrap())).collect()
}

#[test]
fn a_picture_depends_only_on_the_seed_and_its_index() {
    let groups = json!([
        {"count": 6, "area": rectangle([-6.0, -3.0], [-2.0, 3.0]), "to": rectangle([6.0, -2.0], [8.0, 2.0]), "then": "return"},
        {"count": 3, "layout": "crowd"},
    ]);
    let set = boxes(&[GROUND, [3.0, 0.0, -1.0, 3.5, 2.5, 9.0]]);
    let pictures = |seed: u64, order: &[u64]| {
        let mut shuffle = Shuffle::new(scene_on(&set, groups.clone()).unwrap()).unwrap();
        shuffle.seed = seed;
        let mut renderer = ShotRenderer::new(&GPU, shuffle.shot()).unwrap();
        let draw = |&index: &u64| {
            let shot = shuffle.stage(index, 1.0).unwrap();
            let (now, next) = (shot.scene(), shot.scene_at(shot.scene().time + 0.04));
            let (picture, labels) = renderer.labeled_picture(shot, &now, &next, [96, 96]).unwrap();
            let mut file = std::io::Cursor::new(picture.rgba);
            file.set_position(4 * 96 * 96);
            labels.write_npz(&mut file).unwrap();
            (index, file.into_inner())
        };
        BTreeMap::from_iter(order.iter().map(draw))
    };
    let in_order = pictures(1, &[0, 1, 2, 3]);
    assert!(in_order == pictures(1, &[3, 900, 1, 0, 2]).into_iter().take(4).collect());
    assert_eq!(BTreeSet::from_iter(in_order.values().chain(pictures(2, &[0, 1]).values())).len(), 6);
}

#[test]
fn people_times_cameras_and_light_vary_within_the_scenes_ranges() {
    let ranges = json!({"time": [2, 3], "distance": [5, 6], "yaw": [80, 100], "pitch": [10, 20], "field_of_view": [30, 40],
        "sun": [40, 50], "exposure": [1, 2]});
    let mut shuffle = shuffle_of(json!([{"layout": "single"}]), ranges);
    let mut seen: [BTreeSet<String>; 6] = Default::default();
    for index in 0..12 {
        let shot = shuffle.stage(index, 1.5).unwrap();
        let (scene, person) = (shot.scene(), shot.people()[0]);
        let (back, distance) = (scene.camera.eye - person.position - 0.85 * Vec3::Y).normalize_and_length();
        let numbers = [
            (scene.time, 2.0, 3.0),
            (distance, 4.8, 6.2),
            ((back.x.atan2(back.z).to_degrees() - person.heading).rem_euclid(360.0), 77.0, 103.0),
            (back.y.asin().to_degrees(), 7.0, 23.0),
            (scene.camera.field_of_view, 30.0, 40.0),
            (scene.to_light.unwrap().y.asin().to_degrees(), 40.0, 50.0),
            (scene.exposure, 1.0, 2.0),
        ];
        assert!(numbers.iter().all(|&(own, low, high)| low <= own && own <= high), "{numbers:?}");
        assert!(!scene.is_wide);
        let texts = [
            shapes(shot, 0).concat(),
            format!("{}", scene.time),
            format!("{:?}", scene.camera),
            format!("{:?}", scene.to_light),
            format!("{}", scene.exposure),
            format!("{:?}", person.clip),
        ];
        seen.iter_mut().zip(texts).for_each(|(all, text)| all.extend([text]));
    }
    let [counts @ .., clips] = seen.map(|all| all.len());
    assert!(counts == [12; 5] && clips > 2, "{counts:?} {clips}");
}

#[test]
fn what_a_scene_fixes_stays_and_the_rest_is_new() {
    let edit = json!({"index": 0, "shape": {"sliders": [{"name": "weight", "value": 1}]}});
    let groups = json!([
        {"count": 3, "area": rectangle([-9.0, -9.0], [-3.0, -3.0]), "clips": ["idle"], "people": [edit]},
        {"count": 2, "variation": 0},
        {"layout": "instances", "places": [[9, 0, 9, 45]]},
    ]);
    let mut shuffle = shuffle_of(groups.clone(), json!({}));
    let [one, other] = [0, 1].map(|index| {
        let shot = shuffle.stage(index, 1.0).unwrap();
        ([0, 1, 2].map(|group| shapes(shot, group)), shot.people())
    });
    assert!(
        one.0[0][0] == other.0[0][0]
            && one.0[0][1] != other.0[0][1]
            && one.0[1] == other.0[1]
            && one.0[2] != other.0[2]
    );
    assert!(one.1[1].position != other.1[1].position);
    assert!([&one, &other].iter().all(|own| own.1[5].position.with_y(0.0) == Vec3::new(9.0, 0.0, 9.0)
        && (own.1[5].heading - 45.0).abs() < 1e-3));

    let scene = json!({"groups": groups, "camera": [{"eye": [0, 3, 9]}], "shuffle": {"keep": ["people", "camera", "light"], "time": [1, 1]}});
    let (mut plain, mut kept) = (shot_of(scene.clone()), Shuffle::new(shot_of(scene)).unwrap());
    plain.seek(1.0).unwrap();
    let staged = kept.stage(5, 1.0).unwrap();
    assert!(
        staged.scene() == plain.scene()
            && staged.people() == plain.people()
            && shapes(staged, 0) == shapes(&plain, 0)
    );
}

#[test]
fn the_camera_stays_inside_a_room_and_sees_someone() {
    let walls = [
        [-4.2, 0.0, -4.0, -4.0, 3.0, 4.0],
        [4.0, 0.0, -4.0, 4.2, 3.0, 4.0],
        [-4.0, 0.0, -4.2, 4.0, 3.0, -4.0],
        [-4.0, 0.0, 4.0, 4.0, 3.0, 4.2],
    ];
    let set = boxes(&[&walls[..], &[GROUND, [-4.2, 3.0, -4.2, 4.2, 3.2, 4.2]]].concat());
    let groups = json!([{"count": 3, "from": rectangle([-3.0, -3.0], [3.0, 3.0]), "start": 2, "floor": 0}]);
    let mut shuffle = Shuffle::new(scene_on(&set, groups).unwrap()).unwrap();
    let mut renderer = ShotRenderer::new(&GPU, shuffle.shot()).unwrap();
    for index in 0..16 {
        let shot = shuffle.stage(index, 1.0).unwrap();
        let scene = shot.scene();
        assert!(
            scene.camera.eye.abs().cmplt(Vec3::new(4.0, 3.0, 4.0)).all() && scene.camera.eye.y > 0.0,
            "{:?}",
            scene.camera
        );
        let labels = renderer.labeled_picture(shot, &scene, &scene, [64, 64]).unwrap().1;
        assert!(labels.boxes.iter().any(|own| own[3] > 12), "{index}: {:?}", labels.boxes);
    }
}

#[test]
fn bad_ranges_and_flags_are_named() {
    for (ranges, words) in [
        (json!({"pitch": [30, 10]}), ["shuffle.pitch", "lesser first"]),
        (json!({"fill": [0, 1]}), ["shuffle.fill", "0.001"]),
        (json!({"time": 3}), ["shuffle.time", "array"]),
        (json!({"keep": ["lens"]}), ["shuffle.keep", "camera"]),
        (json!({"fov": [20, 30]}), ["fov", "field_of_view"]),
    ] {
        assert_says(
            Shot::from_json(&json!({"groups": [{}], "shuffle": ranges}).to_string(), ".").err().unwrap(),
            &words,
        );
    }
    let folder = Folder::new();
    assert_says(folder.refusal("render --shuffle 2 -o a.mp4"), &["no video"]);
    assert_says(folder.refusal("render --shuffle 1000001 -o a.png"), &["1000000"]);
    for line in ["--shuffle 2 --shard 3/2", "--shuffle 2 --shard 1", "--shard 1/2", "--shuffle 2 --time 1"] {
        assert_eq!(
            folder.command(&format!("render {line} -o a.png")).output().unwrap().status.code(),
            Some(2),
            "{line}"
        );
    }
}

fn files_in(folder: &Folder, name: &str) -> BTreeMap<String, Vec<u8>> {
    let named = |entry: std::fs::DirEntry| {
        (entry.file_name().into_string().unwrap(), std::fs::read(entry.path()).unwrap())
    };
    std::fs::read_dir(folder.path(name)).unwrap().flatten().map(named).collect()
}

#[test]
fn shards_and_resumed_runs_give_the_very_files_of_one_run() {
    let folder = Folder::new();
    folder.write("a.json", json!({"groups": [{"count": 3}]}).to_string());
    let line = |flags: &str| format!("render a.json --size 64x48 --seed 4 --shuffle 5 {flags}");
    folder.run(&line("--labels -o whole/"));
    let whole = files_in(&folder, "whole");
    assert_eq!(whole.len(), 2 * 5 + 3);

    folder.run(&line("--labels --shard 1/2 -o split/"));
    assert!(!folder.path("split/a.coco.json").exists() && !folder.path("split/a_0000.png").exists());
    folder.run(&line("--labels --shard 2/2 -o split/"));
    let (of_shards, merged): (BTreeMap<_, _>, _) =
        files_in(&folder, "split").into_iter().partition(|(name, _)| name.contains("shard"));
    assert!(merged == whole && of_shards.len() == 6);
    // The shards' own lists can also be joined as they are.
    let annotations = |name: &str| {
        let file: Value = serde_json::from_str(&folder.read(name)).unwrap();
        Vec::from_iter(
            file["annotations"]
                .as_array()
                .unwrap()
                .iter()
                .map(|own| (own["id"].as_u64().unwrap(), own.to_string())),
        )
    };
    let mut joined =
        [1, 2].map(|shard| annotations(&format!("split/a.shard-{shard}-of-2.coco.json"))).concat();
    joined.sort();
    assert!(joined == annotations("whole/a.coco.json") && joined.len() > 5);

    // A picture is lost, another is cut short, and a third's labels are.
    std::fs::remove_file(folder.path("whole/a_0000.png")).unwrap();
    ["a_0001.png", "a_0002.npz"]
        .iter()
        .for_each(|name| folder.write(&format!("whole/{name}"), &whole[*name][..300]));
    assert_says(
        text(&folder.run(&line("--labels -o whole/")).stderr),
        &["2 of the pictures are there already, and 3 are left"],
    );
    assert!(files_in(&folder, "whole") == whole);
    // With nothing left to draw it needs no device, and leaving out --labels loses nothing.
    folder.run(&line("--labels --adapter none -o whole/"));
    folder.run(&line("--adapter none -o whole/"));
    assert!(files_in(&folder, "whole") == whole);

    // Another run is never written over.
    assert_says(folder.refusal(&line("--fps 10 -o whole/")), &["a_0000.png", "another run (seed 4 at 64x48"]);
    folder.write("a.json", json!({"groups": [{"count": 4}]}).to_string());
    assert_says(folder.refusal(&line("--labels -o whole")), &["another run"]);
    assert!(files_in(&folder, "whole") == whole);
}

#[test]
fn a_picture_that_is_replaced_never_keeps_its_old_labels() {
    let folder = Folder::new();
    for flags in ["--turntable 2", "--shuffle 2"] {
        folder.run("render --size 24x24 --turntable 2 --labels -o data/");
        assert_says(
            text(&folder.run(&format!("render --size 24x24 {flags} -o data/")).stderr),
            &["figure_0000.npz", "removed"],
        );
        assert_eq!(
            Vec::from_iter(files_in(&folder, "data").into_keys()),
            ["figure_0000.png", "figure_0001.png"]
        );
    }
    folder.run("submesh --material 0 -o own.npz");
    folder.run("render --size 24x24 -o own.png");
    assert!(folder.path("own.npz").exists());
}

#[test]
fn someone_alone_fills_as_much_of_the_picture_as_was_asked() {
    let mut shuffle = shuffle_of(json!([{"layout": "single"}]), json!({"fill": [0.6, 0.6], "pitch": [0, 0]}));
    let mut renderer = ShotRenderer::new(&GPU, shuffle.shot()).unwrap();
    for index in 0..4 {
        let shot = shuffle.stage(index, 1.0).unwrap();
        let scene = shot.scene();
        let height = renderer.labeled_picture(shot, &scene, &scene, [100, 100]).unwrap().1.boxes[0][3];
        assert!((56..=66).contains(&height), "{height}");
    }
}
