//! The binary, as a script would use it.

use crate::support::*;
use image::RgbaImage;
use serde_json::{Value, json};
use shapewright::ModelInstance;
use shapewright::glam::{Vec3, vec3};

/// The width and height of what is opaque.
fn covered(picture: &RgbaImage) -> [u32; 2] {
    let places: Vec<[u32; 2]> =
        picture.enumerate_pixels().filter(|(.., pixel)| pixel[3] == 255).map(|(x, y, _)| [x, y]).collect();
    [0, 1].map(|axis| {
        let along = places.iter().map(|place| place[axis]);
        along.clone().max().zip(along.min()).map_or(0, |(last, first)| last - first + 1)
    })
}

#[test]
fn info_gives_the_documented_keys_and_warns_on_standard_error() {
    let output = Folder::new().run("info arm.glb --json --slider bumb=1");
    let info: Value = serde_json::from_slice(&output.stdout).unwrap();
    let warning = r#"there is no slider "bumb", so it is ignored; the nearest is "bump""#;
    let expected = json!({
        "vertices": 3, "triangles": 1, "submeshes": [{"material": "default", "vertices": 3, "indices": 3}],
        "sliders": [{"name": "wide", "min": -1.0, "max": 1.0}, {"name": "bump", "min": 0.0, "max": 1.0}],
        "joints": ["shoulder", "elbow", "wrist"], "clips": ["clip_0"], "parts": ["skin"], "hidden": [],
        "clip_details": [{"name": "clip_0", "duration": 1.0, "speed": 0.0}], "humanoid": null,
        "measures": {"height": 2.0},
        "capsule": {"half_height": 1.0, "radius": 0.0}, "licenses": [], "warnings": [warning],
    });
    assert_eq!(info, expected);
    assert_eq!(text(&output.stderr), format!("warning: {warning}\n"));
}

#[test]
fn flags_override_a_shape_file_which_may_name_the_model() {
    let folder = Folder::new();
    folder.write("shapes/a.json", r#"{"target": "..\\arm.glb", "sliders": [{"name": "Wide", "value": 1}, {"name": "bump", "value": 0.5}], "proportions": [{"joint": "elbow", "scale": 9}]}"#);
    let expected = [vec3(0.5, 0.0, 0.0), vec3(0.0, 3.0, 0.0), vec3(-3.0, 1.0, 1.0)];
    for model in ["shapes/a.json", "--shape shapes/a.json", "arm.glb --shape shapes/a.json"] {
        assert_same_points(
            &folder
                .pose(&format!("{model} {LITERAL} --slider wide=-1 --joint elbow=2,0.5 --clip 0 --time 1")),
            &expected,
            1e-5,
        );
    }
    assert!(folder.read("out.obj").ends_with("f 1 2 3\n"));
}

#[test]
fn instances_lineups_and_hiding_choose_who_is_there() {
    let folder = Folder::new();
    let mut records = Vec::new();
    [Vec3::ZERO, Vec3::Z].into_iter().for_each(|position| ModelInstance::at(position).write(&mut records));
    folder.write("two.bin", records);
    assert_eq!(
        folder.pose("arm.glb --instances two.bin").iter().map(|vertex| vertex.z).collect::<Vec<_>>(),
        [0.0, 0.0, 0.0, 1.0, 1.0, 1.0]
    );
    folder.write("plain.json", "{}");
    folder.write("big.json", r#"{"proportions": [{"joint": "shoulder", "scale": 2}]}"#);
    let row = folder.pose("arm.glb --lineup plain.json --lineup big.json");
    assert!(
        row[..3].iter().all(|left| row[3..].iter().all(|right| left.x < right.x)) && row[5].y == 4.0,
        "{row:?}"
    );
    folder
        .write("named.json", r#"{"target": "arm.glb", "proportions": [{"joint": "shoulder", "scale": 3}]}"#);
    let row = folder.pose("--shape big.json --lineup plain.json --lineup named.json");
    assert_eq!((row.len(), row[2].y, row[5].y), (6, 4.0, 6.0));
    assert_eq!((folder.pose("arm.glb --crowd 5").len(), folder.pose("arm.glb --crowd 0").len()), (15, 0));
    assert_eq!(covered(&folder.render("arm.glb --hide sk?n*")), [0, 0]);
}

#[test]
fn the_camera_frames_the_posed_model_the_rest_pose_or_a_joint() {
    let folder = Folder::new();
    assert_eq!(covered(&folder.render("quad.glb --camera 0,0")), [86, 86]);
    assert!(covered(&folder.render("quad.glb --camera 0,0,0.5"))[0].abs_diff(43) <= 1);
    assert!(covered(&folder.render("quad.glb --camera -80,0"))[0] < 20);
    let height =
        |flags| covered(&folder.render(&format!("arm.glb --camera 0,0 --joint shoulder=0.5 {flags}")))[1];
    assert!(height("") > 82 && (40..=44).contains(&height("--fit rest")));
    let area = |flags| folder.render(flags).pixels().filter(|pixel| pixel[3] == 255).count();
    assert!(area("--focus head") > 2 * area(""));
}

#[test]
fn sequences_are_numbered_and_share_one_camera() {
    let folder = Folder::new();
    folder.run("render quad.glb --turntable 4 --camera 0,0 --transparent --size 60x60 -o turn.png");
    folder.run("render arm.glb --frames 2 --clip 0 --size 60x60 -o bend.png");
    assert_eq!(
        folder.names(),
        [
            "arm.glb",
            "bend_0000.png",
            "bend_0001.png",
            "quad.glb",
            "turn_0000.png",
            "turn_0001.png",
            "turn_0002.png",
            "turn_0003.png"
        ]
    );
    let [front, side, back] =
        [0, 1, 2].map(|index| covered(&folder.picture(&format!("turn_000{index}.png"))));
    assert!(front == back && front[0] > 30 && side[0] <= 1, "{front:?} {side:?} {back:?}");
    assert!(folder.picture("bend_0000.png") != folder.picture("bend_0001.png"));
}

#[test]
fn frames_divide_one_loop_of_the_clip_evenly_and_do_not_repeat_its_start() {
    let folder = Folder::new();
    let line = "render arm.glb --clip 0 --fit rest --camera 0,0 --shadows off --msaa 1 --size 60x60";
    folder.run(&format!("{line} --frames 4 -o loop.png"));
    folder.run(&format!("{line} --time 0.75 -o still.png"));
    let is_alike = |frame: u8| folder.picture(&format!("loop_000{frame}.png")) == folder.picture("still.png");
    assert_eq!([0, 1, 2, 3].map(is_alike), [false, false, false, true]);
}

#[test]
fn bench_prints_one_line_of_figures() {
    let folder = Folder::new();
    for mode in ["", "--static", "--reshape --orbit --shadows on"] {
        let output =
            folder.run(&format!("bench arm.glb --count 9 --frames 2 --size 64x36 --png last.png {mode}"));
        let report: Value = serde_json::from_str(text(&output.stdout)).unwrap();
        for key in ["frame_ms_median", "frame_ms_p95", "cpu_ms_median", "load_ms", "peak_rss_mb", "gpu_mb"] {
            assert!(report[key].is_f64(), "{key} in {report}");
        }
        assert!(
            report["adapter"].is_string()
                && ["count", "visible", "triangles"].iter().all(|&key| report[key] == 9),
            "{report}"
        );
        assert_eq!(folder.picture("last.png")[(0, 0)].0, [43, 44, 47, 255]);
    }
}

#[test]
fn bench_times_what_render_draws_of_a_scene() {
    let folder = Folder::new();
    folder.write(
        "park.json",
        r#"{"groups": [{"count": 12, "clips": ["walk"]}], "light": {"environment": "sky"},
        "camera": [{"time": 0, "eye": [0, 3, 9], "target": [0, 1, 0]}]}"#,
    );
    let output = folder.run("bench park.json --time 1 --warmup 1 --frames 5 --size 96x54 --png timed.png");
    let report: Value = serde_json::from_str(text(&output.stdout)).unwrap();
    let [mean, max, cpu, step, open] =
        ["frame_ms_mean", "frame_ms_max", "cpu_ms_mean", "step_ms_mean", "open_ms"]
            .map(|key| report[key].as_f64().unwrap());
    assert!(step <= cpu && cpu <= mean && mean <= max && open > 0.0, "{report}");
    assert!(report["count"] == 12 && report["uploaded_bytes"].as_u64() > Some(0), "{report}");
    let has_timestamps = GPU.device.features().contains(shapewright::wgpu::Features::TIMESTAMP_QUERY);
    for pass in ["cull", "pose", "shadow meshes", "meshes", "resolve"] {
        assert_eq!(report["passes_ms"][pass].is_f64(), has_timestamps, "{pass} in {report}");
    }
    folder.run("render park.json --time 1.1 --size 96x54 -o rendered.png");
    assert!(folder.picture("timed.png") == folder.picture("rendered.png"));
}

#[test]
fn failures_name_their_cause_and_leave_nothing_behind() {
    let folder = Folder::new();
    folder.write("cut.glb", &arm().glb()[..300]);
    folder.write("bad.json", "{\"slidres\": []}");
    folder.write("odd.bin", [0; 50]);
    folder.write("a.obj", "mtllib a.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    folder.write("a.mtl", "newmtl m\nmap_Kd a_0001.png\n");
    folder.write("a_0001.png", include_bytes!("../golden/face.png"));
    let mut pictured = quad_file(json!({}));
    pictured.json["images"] = json!([{"uri": "a_0001.png"}]);
    folder.write("pictured.glb", pictured.glb());
    folder.write("arm.json", r#"{"target": "arm.glb"}"#);
    folder.write("quad.json", r#"{"target": "quad.glb"}"#);
    let before = folder.names();
    for (line, status, words) in [
        ("render cut.glb -o x.png", 1, &["cut.glb"][..]),
        ("render gone.glb -o x.png", 1, &["gone.glb"]),
        ("render arm.glb --shape bad.json -o x.png", 1, &["bad.json", "line 1", "sliders"]),
        ("render arm.glb --clip jump -o x.png", 1, &["jump", "clip_0"]),
        ("render arm.glb --focus nose -o x.png", 1, &["nose", "elbow"]),
        ("render arm.glb --frames 3 -o x.png", 1, &["--clip"]),
        ("render arm.glb --instances odd.bin -o x.png", 1, &["odd.bin", "48"]),
        ("render arm.glb --crowd 1000001 -o x.png", 1, &["1000001", "limit"]),
        ("render arm.glb --size 16385x1 -o x.png", 1, &["16385", "limit"]),
        ("pose arm.glb -o nowhere/x.obj", 1, &["nowhere"]),
        ("pose arm.glb -o arm.glb", 1, &["arm.glb", "input"]),
        ("bake arm.glb -o ./arm.glb", 1, &["arm.glb", "input"]),
        ("bake arm.glb -o x.fbx", 1, &[".glb"]),
        ("render arm.glb -o x.JPG", 1, &[".png"]),
        ("pose a.obj -o a.mtl", 1, &["a.mtl", "input"]),
        ("render a.obj --turntable 2 -o a.png", 1, &["a_0001.png", "input"]),
        ("render pictured.glb -o a_0001.png", 1, &["a_0001.png", "input"]),
        ("pose --lineup arm.json --lineup quad.json -o x.obj", 1, &["quad.json", "arm.glb"]),
        ("pose arm.glb --animation quad.glb -o x.obj", 1, &["quad.glb", "no clips"]),
        ("submesh quad.glb --material 3 -o x.json", 1, &["material_0"]),
        ("submesh quad.glb --material 0 --uv uv -o x.json", 1, &["TEXCOORD_0"]),
        ("render --adapter abacus -o x.png", 1, &["abacus", "there are"]),
        ("arm.glb", 1, &["display", "shapewright render"]),
        ("render --size big -o x.png", 2, &["--size", "1280x720"]),
        ("render --slider weight -o x.png", 2, &["NAME=VALUE"]),
        ("render --joint head=0 -o x.png", 2, &["positive"]),
        ("render --time nan -o x.png", 2, &["finite"]),
        ("render", 2, &["--output"]),
    ] {
        let output = folder.command(line).output().unwrap();
        assert_says(text(&output.stderr), words);
        assert_eq!(
            (output.status.code(), &output.stdout[..], &folder.names()),
            (Some(status), &b""[..], &before),
            "{line}"
        );
    }
}

#[test]
fn with_no_adapter_the_error_says_what_to_install() {
    let output = Folder::new().command("render -o x.png").env("WGPU_BACKEND", "noop").output().unwrap();
    assert_says(text(&output.stderr), &["mesa-vulkan-drivers"]);
    assert_eq!(output.status.code(), Some(1));
}

#[test]
fn every_commands_help_has_examples() {
    let folder = Folder::new();
    for command in ["", "view", "render", "pose", "info", "bake", "export", "submesh", "bench"] {
        assert_says(
            text(&folder.run(&format!("{command} --help")).stdout),
            &["Examples:", &format!("  shapewright {command}")],
        );
    }
}

#[test]
fn bake_and_export_write_models_that_pose_alike() {
    let folder = Folder::new();
    let shape = "--slider wide=0.5 --joint elbow=2,0.5";
    let live = folder.pose(&format!("arm.glb {shape} --clip 0 --time 0.5"));
    for (command, sliders) in [("bake", 0), ("bake --keep b*", 1), ("export", 2)] {
        folder.run(&format!("{command} arm.glb {shape} -o out.glb"));
        assert_same_points(&folder.pose("out.glb --clip 0 --time 0.5"), &live, 1e-5);
        assert_eq!(shapewright::Model::open(folder.path("out.glb")).unwrap().sliders().len(), sliders);
    }
    folder.run("bake arm.glb --hide skin -o out.glb");
    assert_eq!(folder.pose("out.glb"), []);
    folder.write(
        "flat.json",
        r#"{"target": "arm.glb", "bake": true, "sliders": [{"name": "bump", "value": 1}]}"#,
    );
    assert_eq!(folder.pose("flat.json")[2], vec3(0.0, 2.0, 1.0));
    assert_says(text(&folder.run("info flat.json").stdout), &["Sliders (0)"]);
}

#[test]
fn a_baked_crowd_is_different_people_whose_shape_files_give_them_again() {
    let folder = Folder::new();
    folder.run("bake arm.glb --crowd 3 --seed 5 -o some/people");
    let people = [0, 1, 2].map(|index| folder.pose(&format!("some/people/character_000{index}.glb")));
    assert!(people[0] != people[1] && people[1] != people[2]);
    assert_same_points(&folder.pose("some/people/character_0002.json"), &people[2], 1e-5);
}

#[test]
fn flex_bends_a_rig_that_has_no_clip() {
    let (folder, mut file) = (Folder::new(), arm());
    file.json["animations"] = json!([]);
    folder.write("still.glb", file.glb());
    let [start, shoulder, elbow] =
        [0.0, 0.25, 1.25].map(|time| folder.pose(&format!("still.glb --clip @flex --time {time}")));
    assert!(
        (shoulder[2].y - 2f32.sqrt()).abs() < 1e-4
            && (elbow[2].y - 1.0 - 0.5f32.sqrt()).abs() < 1e-4
            && elbow[0].distance(start[0]) < 1e-5
    );
}

#[test]
fn submesh_writes_the_documented_keys_as_json_and_as_npz() {
    let folder = Folder::new();
    folder.write("custom.json", "\u{feff}{\"a/\\n\": {\"DATA\": [7, 8], \"MAPPING\": \"POLYGON\"}, \"b\": {\"DATA\": [0.5, -0.0, 0], \"MAPPING\": \"LOOP\"},}");
    let line = "submesh arm.glb --material default --format polygons --winding cw --request normal,vgroups --custom custom.json -o out";
    folder.run(&format!("{line}.json"));
    let read = |name: &str| std::fs::read(folder.path(name)).unwrap();
    let expected = json!({
        "FORMAT": "POLYGONS", "POSITION": [1.0, 0.0, 0.0, 1.0, 1.0, 0.0, 0.0, 2.0, 0.0], "NORMAL": [0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1.0],
        "INDICES": [2, 1, 0], "POLYLEN": [3],
        "VGROUPS": [{"shoulder": [1.0, 0.0, 0.0]}, {"elbow": [0.0, 1.0, 0.0]}, {"wrist": [0.0, 0.0, 1.0]}],
        "CUSTOM": {"a/\n": {"DATA": [7, 8, 7, 8, 7, 8], "MAPPING": "VERTEX"}, "b": {"DATA": [0.5, 0.0, 0.0], "MAPPING": "VERTEX"}},
    });
    assert_eq!(serde_json::from_slice::<Value>(&read("out.json")).unwrap(), expected);

    folder.run(&format!("{line}.npz"));
    let mut archive = zip::ZipArchive::new(std::io::Cursor::new(read("out.npz"))).unwrap();
    assert!(archive.by_name("CUSTOM/a%2F\n.npy").is_ok() && archive.by_name("VGROUPS/elbow.npy").is_ok());
    let mut indices = Vec::new();
    std::io::copy(&mut archive.by_name("INDICES.npy").unwrap(), &mut indices).unwrap();
    assert_says(text(&indices[10..128]), &["'descr': '<u4'", "'shape': (3,)"]);
    assert_eq!(indices[128..], [2, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0]);
}

#[test]
fn a_name_cannot_drive_the_terminal_or_start_a_line() {
    let (folder, mut file) = (Folder::new(), arm());
    let name = "x\n\u{1b}[2J\"v 9 9 9";
    (file.json["nodes"][2]["name"], file.json["nodes"][1]["name"], file.json["animations"][0]["name"]) =
        (name.into(), name.into(), name.into());
    folder.write("ünï code.GLB", file.glb());
    for line in ["info", "info --json", "pose --clip jump -o x.obj", "info --joint y=2"] {
        let output = folder.command(line).arg("ünï code.GLB").output().unwrap();
        let all = [output.stdout, output.stderr].concat();
        assert!(!all.contains(&0x1b) && text(&all).contains("x\\n"), "{line}: {}", text(&all));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_ends_in_a_message_and_a_closed_pipe_in_none() {
    let folder = Folder::new();
    assert_says(folder.refusal("bake arm.glb -o /dev/full"), &["/dev/full", "No space"]);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let closed = folder.command("info arm.glb").stdout(writer).output().unwrap();
    assert_eq!((text(&closed.stderr), closed.status.code()), ("", Some(141)));
}

#[test]
fn the_schema_has_exactly_a_shapes_keys_and_completions_have_the_flags() {
    let (folder, mut shape) = (Folder::new(), unshaped());
    (shape.target, shape.schema) = (Some("a".into()), Some("b".into()));
    (shape.ground, shape.plant, shape.stretch, shape.refit, shape.transfer) =
        (false, false, false, false, false);
    (shape.pair, shape.synthesize, shape.transfer_all, shape.in_place, shape.bake) =
        (true, true, true, true, true);
    shape.skinning = Some(shapewright::Skinning::Linear);
    shape.animations.push(shapewright::Animation::new("c"));
    shape.humanoid.insert("jaw".to_owned(), None);
    shape.set_color("d", "#123456");
    (shape.hide, shape.show) = (vec!["e".to_owned()], vec!["f".to_owned()]);
    shape.wear.push(shapewright::Wear::garment("g"));
    shape.variety = serde_json::from_value(json!({"choose": [["h", null]], "heights": [1.5, 1.9]})).unwrap();
    let keys = |value: &Value| value.as_object().unwrap().keys().cloned().collect::<Vec<_>>();
    let schema: Value = serde_json::from_slice(&folder.run("schema").stdout).unwrap();
    assert_eq!(keys(&schema["properties"]), keys(&json!(shape)));
    assert_eq!(shapewright::CharacterShape::from_json(&json!(shape).to_string()).unwrap(), shape);
    assert_says(text(&folder.run("completions bash").stdout), &["--synthesize"]);
    assert_says(text(&folder.run("--version").stdout), &[env!("CARGO_PKG_VERSION")]);
}

#[test]
fn what_comes_out_empty_or_renamed_can_be_told() {
    let folder = Folder::new();
    let info = folder.info("arm.glb --animation arm.glb --animation arm.glb");
    assert_eq!(info["clips"], json!(["clip_0", "arm", "arm_2"]));

    let mut file = quad_file(json!({}));
    file.push("materials", json!({"name": "spare"}));
    (0..9).for_each(|set| file.set_attribute(&format!("TEXCOORD_{set}"), &[[0.0; 2]; 4]));
    folder.write("spare.glb", file.glb());
    let output = folder.run("submesh spare.glb --material spare --request tangent -o x.json");
    assert_says(text(&output.stderr), &["first 8 UV sets", "empty", "--uv"]);
}
