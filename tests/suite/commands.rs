//! The binary, as a script would use it.

use crate::support::*;
use image::RgbaImage;
use serde_json::{Value, json};
use shapewright::ModelInstance;
use shapewright::glam::{Vec3, vec3};
use std::process::{Command, Output};

/// A folder to run in, which holds `arm.glb` and `quad.glb`.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("arm.glb", arm().glb());
        folder.write("quad.glb", quad_file(json!({"doubleSided": true})).glb());
        folder
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_shapewright"));
        command
            .args(line.split_whitespace())
            .current_dir(&self.0)
            .env_remove("DISPLAY")
            .env_remove("WAYLAND_DISPLAY");
        command
    }

    #[track_caller]
    fn run(&self, line: &str) -> Output {
        let output = self.command(line).output().unwrap();
        assert!(output.status.success(), "{line}: {}", text(&output.stderr));
        output
    }

    fn pose(&self, line: &str) -> Vec<Vec3> {
        self.run(&format!("pose {line} -o out.obj"));
        let obj = std::fs::read_to_string(self.0.path().join("out.obj")).unwrap();
        let numbers = |line: &str| {
            Vec3::from_slice(&line.split(' ').map(|number| number.parse().unwrap()).collect::<Vec<f32>>())
        };
        obj.lines().filter_map(|line| line.strip_prefix("v ")).map(numbers).collect()
    }

    fn render(&self, line: &str) -> RgbaImage {
        self.run(&format!("render {line} --size 100x100 --transparent --shadows off --msaa 1 -o out.png"));
        self.picture("out.png")
    }

    fn picture(&self, name: &str) -> RgbaImage {
        image::open(self.0.path().join(name)).unwrap().into_rgba8()
    }

    fn names(&self) -> Vec<String> {
        let mut names: Vec<_> = std::fs::read_dir(&self.0)
            .unwrap()
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect();
        names.sort();
        names
    }
}

fn text(bytes: &[u8]) -> &str {
    std::str::from_utf8(bytes).unwrap()
}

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
        "joints": ["shoulder", "elbow", "wrist"], "clips": ["clip_0"], "parts": ["skin"],
        "capsule": {"half_height": 1.0, "radius": 0.0}, "warnings": [warning],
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
            &folder.pose(&format!("{model} --slider wide=-1 --joint elbow=2,0.5 --clip 0 --time 1")),
            &expected,
            1e-5,
        );
    }
    assert!(std::fs::read_to_string(folder.0.path().join("out.obj")).unwrap().ends_with("f 1 2 3\n"));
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
fn failures_name_their_cause_and_leave_nothing_behind() {
    let folder = Folder::new();
    folder.write("cut.glb", &arm().glb()[..300]);
    folder.write("bad.json", "{\"slidres\": []}");
    folder.write("odd.bin", [0; 50]);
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
    for command in ["", "view", "render", "pose", "info", "bench"] {
        assert_says(
            text(&folder.run(&format!("{command} --help")).stdout),
            &["Examples:", &format!("  shapewright {command}")],
        );
    }
}
