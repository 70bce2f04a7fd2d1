//! Scenes that are written for other programs. Those programs read them in `tests/readers` and `tests/web`.

use crate::support::*;
use serde_json::json;
use shapewright::{Error, ExportOptions, Model, Playback, SceneFormat, Shot};
use std::io::Cursor;
use std::ops::ControlFlow;

fn exported(shot: &mut Shot, options: &ExportOptions) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    shot.export(options, &mut file, |_| ControlFlow::Continue(())).unwrap();
    file.into_inner()
}

fn walkers(count: usize, seconds: f32) -> Shot {
    let area = rectangle([-40.0, -40.0], [40.0, 40.0]);
    shot_of(json!({"groups": [{"count": count, "area": area, "clips": ["walk"]}], "duration": seconds}))
}

#[test]
fn a_scenes_vertices_are_those_that_the_gpu_draws_and_that_its_file_plays() {
    let mut shot = shot_of(json!({"duration": 2, "groups": [{
        "count": 2, "area": rectangle([-3.0, -3.0], [3.0, 3.0]), "variation": 1, "clips": ["walk"], "layer": "wave",
        "cues": [{"time": 0.5, "clips": ["idle"]}],
    }]}));
    let file = Model::from_gltf(&exported(&mut shot, &ExportOptions::new(SceneFormat::Glb))).unwrap();
    let mut renderer = renderer_with(shot.crowds()[0].model(), |options| options.detail_levels = false);
    for time in [0.0, 0.71, 1.9] {
        shot.seek(time).unwrap();
        let posed = shot.posed_vertices().concat();
        assert_same_points(&posed, &file.posed_vertices(&literal(), Playback::clip(0), time).unwrap(), 0.01);
        // The GPU also has the vertices of what is hidden under the skin.
        assert_among(&posed, &renderer.posed_vertices(&shot.crowds()[0], time).unwrap(), 1e-3);
    }
}

#[test]
fn people_who_look_alike_share_their_meshes_and_distant_ones_may_be_coarser() {
    let size = |count: u8, variation: f32, distance: f32, lods: bool| {
        let places: Vec<_> = (0..count).map(|index| [f32::from(index), 0.0, -distance, 0.0]).collect();
        let mut shot =
            shot_of(json!({"groups": [{"places": places, "variation": variation, "clips": ["idle"]}],
            "camera": [{"time": 0, "eye": [0, 1, 2], "target": [0, 1, 0]}], "duration": 0.1}));
        [SceneFormat::Glb, SceneFormat::Usdz].map(|format| {
            let mut options = ExportOptions::new(format);
            options.lods = lods;
            exported(&mut shot, &options).len() as f32
        })
    };
    let ratios = |a: [f32; 2], b: [f32; 2]| [a[0] / b[0], a[1] / b[1]];
    let alike = ratios(size(6, 0.0, 0.0, false), size(1, 0.0, 0.0, false));
    assert!(alike.iter().all(|&ratio| ratio < 1.3), "{alike:?}");
    let full = size(2, 1.0, 150.0, false);
    let [near, far] = [0.0, 150.0].map(|distance| ratios(size(2, 1.0, distance, true), full));
    assert!(
        near.iter().all(|&ratio| ratio > 0.99) && far.iter().all(|&ratio| ratio < 0.4),
        "{near:?} {far:?}"
    );
}

#[test]
fn the_size_is_known_beforehand() {
    for format in [SceneFormat::Glb, SceneFormat::Usdz] {
        let (mut shot, options) = (walkers(60, 0.5), ExportOptions::new(format));
        let ratio = shot.export_size(&options).unwrap() as f32 / exported(&mut shot, &options).len() as f32;
        assert!((0.8..1.25).contains(&ratio), "{format:?}: {ratio}");
    }
}

#[test]
fn progress_rises_and_a_write_can_be_cancelled() {
    let (mut shot, mut seen) = (walkers(20, 0.2), Vec::new());
    shot.seek(0.1).unwrap();
    let before = shot.posed_vertices();
    let result = shot.export(&ExportOptions::new(SceneFormat::Usdz), Cursor::new(Vec::new()), |fraction| {
        seen.push(fraction);
        if fraction > 0.5 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    assert!(matches!(result, Err(Error::Cancelled)) && seen.is_sorted() && seen[seen.len() - 1] < 1.0);
    assert_eq!(shot.posed_vertices(), before);
}

#[test]
fn a_scene_that_is_too_large_is_refused_with_the_count_that_would_fit() {
    let folder = Folder::new();
    folder.write("out.glb", "Mine.");
    let said = folder.refusal("bake --crowd 30000 --duration 0.5 -o out.glb");
    assert_says(&said, &["of its 30000 people would fit", "--lod on"]);
    let fit: u32 = said.split("; about ").nth(1).unwrap().split(' ').next().unwrap().parse().unwrap();
    assert!((1000..10_000).contains(&fit), "{said}");
    assert_eq!(folder.read("out.glb"), "Mine.");
    assert_eq!(folder.names(), ["arm.glb", "out.glb", "quad.glb"]);
}

#[test]
fn the_command_takes_a_span_on_the_scenes_clock_and_says_what_it_did() {
    let folder = Folder::new();
    folder.run("bake arm.glb --clip 0 --time 2 --duration 1.5 --fps 24 -o a.usda");
    assert_says(
        folder.read("a.usda"),
        &["timeCodesPerSecond = 24", "startTimeCode = 48", "endTimeCode = 84"],
    );
    assert_says(folder.refusal("bake arm.glb -o a.usd"), &[".usdz", ".vrm"]);
    assert_says(folder.refusal("info a.usda"), &["USD", "not opened"]);
    assert_says(text(&folder.run("bake arm.glb -o a.usda").stderr), &["--clip"]);
    folder.write(
        "s.json",
        r#"{"set": [{"model": "quad.glb"}], "groups": [{"character": "arm.glb", "places": [[0, 0, 0, 0]]}]}"#,
    );
    assert_says(text(&folder.run("bake s.json --duration 0.1 -o a.usda").stderr), &["quad.glb", "arm.glb"]);
    assert_says(folder.refusal("bake builtin:square -o a.vrm"), &["one character", ".usdz"]);
}

#[test]
fn a_usd_texture_has_its_colours_and_its_alpha_in_separate_files() {
    let folder = Folder::new();
    let mut file =
        quad_file(json!({"alphaMode": "MASK", "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}));
    file.texture(1, &[[200, 100, 0, 10]], json!({}));
    folder.write("a.glb", file.glb());
    folder.run("bake a.glb -o a.usda");
    let layer = folder.read("a.usda");
    let pixel = |shader: &str| {
        let path = layer.split(shader).nth(1).unwrap().split('@').nth(1).unwrap();
        folder.picture(path)[(0, 0)].0
    };
    assert_eq!(["\"BaseColor\"", "\"Opacity\""].map(pixel), [[200, 100, 0, 255], [255, 255, 255, 10]]);
}
