//! What the tests share: a device, small models of our own, and comparisons.

mod folder;
mod gltf;
pub mod host;
mod labels;
mod models;
mod person;
mod sets;
mod strict;

pub use folder::{Folder, text};
pub use gltf::Gltf;
pub use labels::{labeled, project, through, world_point};
pub use models::{arm, card, quad_file, tube};
pub use person::{Person, old_avatar};
pub use sets::*;
use shapewright::glam::Vec3;
use shapewright::{
    Background, Camera, CharacterShape, Crowd, Gpu, Lighting, Model, ModelInstance, Picture, Playback,
    Renderer, RendererOptions, Scene, Shot,
};
use std::sync::LazyLock;
pub use strict::StrictIterator;

pub static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::new().unwrap_or_else(|error| panic!("{error}")));
pub static FIGURE: LazyLock<Model> = LazyLock::new(|| Model::figure().unwrap());

/// `.ci/test` installs it.
pub static HUMAN: LazyLock<Model> =
    LazyLock::new(|| Model::open("builtin:human").unwrap_or_else(|error| panic!("{error}")));

/// A MakeHuman garment of our own: a patch on the crown, with its mesh and its material.
pub const PATCH: [(&str, &str); 3] = [
    (
        "patch.mhclo",
        "basemesh hm08\nobj_file patch.obj\nmaterial patch.mhmat\nz_depth 65\nx_scale 5399 11998 1.4\ny_scale 791 881 2.2\nverts 0\n\
        881\n881 881 881 0.5 0.25 0.25 0 0.5 1\n881 881 881 1 0 0 1 0.5 0\ndelete_verts\n0 - 1200 5399\n",
    ),
    ("patch.obj", "v 0 0 0\nv 0 0 1\nv 1 0 0\nvt 0 0\nvt 0 1\nvt 1 0\nf 1/1 2/2 3/3\n"),
    ("patch.mhmat", "diffuseColor 1 0 0\nspecularColor 0.1 0.1 0.1\nopacity 1\nbackfaceCull False\n"),
];

pub fn renderer(model: &Model) -> Renderer {
    renderer_with(model, |_| {})
}

pub fn renderer_with(model: &Model, change: impl FnOnce(&mut RendererOptions)) -> Renderer {
    let mut options = RendererOptions::default();
    change(&mut options);
    Renderer::new(&GPU.device, &GPU.queue, model, &options).unwrap()
}

pub fn shot_of(scene: serde_json::Value) -> Shot {
    Shot::from_json(&scene.to_string(), ".").unwrap()
}

pub fn unshaped() -> CharacterShape {
    CharacterShape::default()
}

/// An empty shape whose sliders and proportions will be exactly their numbers.
pub fn literal() -> CharacterShape {
    shape_of(serde_json::json!({"stretch": false, "ground": false, "refit": false, "transfer": false}))
}

/// The command-line flags that give the options of `literal`.
pub const LITERAL: &str = "--no-stretch --no-ground --no-refit --no-transfer";

/// A shape that shows these parts and no others.
pub fn showing_only(parts: &[&str]) -> CharacterShape {
    shape_of(serde_json::json!({"hide": ["*"], "show": parts}))
}

pub fn shape_of(json: serde_json::Value) -> CharacterShape {
    CharacterShape::from_json(&json.to_string()).unwrap()
}

pub fn alone(model: &Model, shape: &CharacterShape, playback: Playback) -> Crowd {
    let mut crowd = Crowd::new(model);
    crowd.add(ModelInstance::default(), shape, playback).unwrap();
    crowd
}

pub fn placed(model: &Model, instances: &[ModelInstance]) -> Crowd {
    let mut crowd = Crowd::new(model);
    for &instance in instances {
        crowd.add(instance, &unshaped(), Playback::default()).unwrap();
    }
    crowd
}

/// A square picture shows the plane z = 0 from -1 to 1, on black, with nothing between a colour and its pixel.
pub fn flat_scene() -> Scene {
    let mut scene = Scene::default();
    scene.camera = Camera::looking_at(Vec3::Z * 20.0, Vec3::ZERO);
    scene.camera.field_of_view = 2.0 * 0.05f32.atan().to_degrees();
    (scene.lighting, scene.to_light, scene.background) =
        (Lighting::Plain, Some(Vec3::Z), Background::Flat([0; 3]));
    (scene.shadows, scene.tone_mapping, scene.msaa, scene.detail_tolerance) = (false, false, false, 0.0);
    scene
}

pub fn draw(model: &Model, crowd: &Crowd, scene: &Scene) -> Picture {
    renderer(model).picture(crowd, scene, [64, 64]).unwrap()
}

pub fn draw_alone(model: &Model, scene: &Scene) -> Picture {
    draw(model, &placed(model, &[ModelInstance::default()]), scene)
}

/// The pixel at a place in `flat_scene`.
pub fn pixel(picture: &Picture, x: f32, y: f32) -> [u8; 4] {
    let (column, row) = ((1.0 + x) / 2.0 * picture.width as f32, (1.0 - y) / 2.0 * picture.height as f32);
    picture.rgba.as_chunks().0[row as usize * picture.width as usize + column as usize]
}

#[track_caller]
pub fn assert_color(picture: &Picture, [x, y]: [f32; 2], expected: [u8; 3]) {
    let found = pixel(picture, x, y);
    assert!(
        found.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 2),
        "{found:?} at {x}, {y} is not {expected:?}"
    );
}

pub fn srgb(linear: f32) -> u8 {
    let encoded = if linear <= 0.003_130_8 { 12.92 * linear } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 };
    (255.0 * encoded).round() as u8
}

/// How many pixels differ by more than `tolerance` in some channel.
#[track_caller]
pub fn differing(a: &[u8], b: &[u8], tolerance: u8) -> usize {
    assert!(!a.is_empty() && a.len() == b.len(), "the pictures have {} and {} bytes", a.len(), b.len());
    a.chunks(4)
        .zip(b.chunks(4))
        .filter(|(a, b)| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > tolerance))
        .count()
}

/// Neither list is empty, and each point of either is near one of the other's.
/// Their order and their lengths may differ, since the GPU's vertices are welded and sorted.
#[track_caller]
pub fn assert_same_points(a: &[Vec3], b: &[Vec3], tolerance: f32) {
    assert_among(a, b, tolerance);
    assert_among(b, a, tolerance);
}

/// There are some of these points, and each is near one of those.
#[track_caller]
pub fn assert_among(these: &[Vec3], those: &[Vec3], tolerance: f32) {
    assert!(!these.is_empty(), "there are no points");
    let mut those = those.to_vec();
    those.sort_by(|a, b| a.y.total_cmp(&b.y));
    for point in these {
        let band = those[those.partition_point(|other| other.y < point.y - tolerance)..].iter();
        let found = band
            .take_while(|other| other.y <= point.y + tolerance)
            .any(|other| other.distance(*point) <= tolerance);
        assert!(
            found,
            "nothing is near {point} among {} points: {:?}",
            those.len(),
            &those[..those.len().min(8)]
        );
    }
}

/// The greatest distance between corresponding points of two lists.
#[track_caller]
pub fn max_distance(a: &[Vec3], b: &[Vec3]) -> f32 {
    a.iter().zip_exact(b).map(|(a, b)| a.distance(*b)).greatest()
}

/// The height of the lowest point.
#[track_caller]
pub fn lowest(points: &[Vec3]) -> f32 {
    points.iter().map(|point| point.y).least()
}

pub fn posed_on_gpu(model: &Model, shape: &CharacterShape, playback: Playback, time: f32) -> Vec<Vec3> {
    renderer(model).posed_vertices(&alone(model, shape, playback), time).unwrap()
}

/// The GPU and the CPU both give these vertices.
#[track_caller]
pub fn assert_posed(
    model: &Model,
    shape: &CharacterShape,
    playback: Playback,
    time: f32,
    expected: &[[f32; 3]],
) {
    let expected: Vec<Vec3> = expected.iter().map(|&point| point.into()).collect();
    assert_same_points(&model.posed_vertices(shape, playback, time).unwrap(), &expected, 2e-5);
    assert_same_points(&posed_on_gpu(model, shape, playback, time), &expected, 2e-5);
}

#[track_caller]
pub fn assert_at_rest(model: &Model, expected: &[[f32; 3]]) {
    assert_posed(model, &unshaped(), Playback::default(), 0.0, expected);
}

/// The model is `arm` at rest, except that its wrist has been moved to `x`.
#[track_caller]
pub fn assert_wrist(model: &Model, playback: Playback, time: f32, x: f32) {
    assert_posed(model, &unshaped(), playback, time, &[[1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [x, 2.0, 0.0]]);
}

/// Two shaped models have the same vertices at one moment of a playback.
#[track_caller]
pub fn assert_alike(
    a: (&Model, &CharacterShape),
    b: (&Model, &CharacterShape),
    playback: Playback,
    time: f32,
    tolerance: f32,
) {
    let [a, b] = [a, b].map(|(model, shape)| model.posed_vertices(shape, playback, time).unwrap());
    assert_same_points(&a, &b, tolerance);
}

#[track_caller]
pub fn assert_says(message: impl ToString, words: &[&str]) {
    let message = message.to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{message:?} lacks some of {words:?}");
}

/// Where a joint is, for a character alone.
pub fn joint_at(crowd: &Crowd, joint: &str, time: f32) -> Vec3 {
    crowd.joint_transform(crowd.ids().next().unwrap(), joint, time).unwrap().translation.into()
}

/// The model playing its last clip, which is the one that was added.
pub fn playing_last(model: &Model) -> Crowd {
    alone(model, &unshaped(), Playback::clip(model.clips().len() - 1))
}

/// The model after a round trip through a GLB file, as another engine would get it.
pub fn reloaded(model: &Model) -> Model {
    Model::from_gltf(&model.to_glb().unwrap().0).unwrap()
}

/// The model with the shape baked in, after a round trip through a GLB file.
pub fn baked(model: &Model, shape: &CharacterShape, keep: &[&str]) -> Model {
    reloaded(&model.bake(shape, keep).unwrap())
}

/// A bake that still has every vertex of the figure, since it also keeps each slider that would reveal collapsed geometry.
pub fn baked_whole(model: &Model, shape: &CharacterShape, keep: &[&str]) -> Model {
    let is_unset = |name: &&str| shape.sliders.iter().all(|slider| slider.name != *name);
    let revealing = ["beard", "bun", "glasses", "moustache", "pigtails"].into_iter().filter(is_unset);
    baked(model, shape, &keep.iter().copied().chain(revealing).collect::<Vec<_>>())
}

/// Pictures in `flat_scene` of the shaped model and of its bake.
pub fn live_and_baked(model: &Model, shape: &CharacterShape) -> [Picture; 2] {
    let baked = baked(model, shape, &[]);
    [draw(model, &alone(model, shape, Playback::default()), &flat_scene()), draw_alone(&baked, &flat_scene())]
}

/// `r`, `g` or `b` for a pixel that is clearly that colour, `k` for black, `w` for a bright grey, or else `?`.
pub fn hue(pixel: [u8; 4]) -> char {
    let [red, green, blue, _] = pixel.map(i32::from);
    match () {
        () if red.max(green).max(blue) < 20 => 'k',
        () if red > green.max(blue) + 80 => 'r',
        () if green > red.max(blue) + 80 => 'g',
        () if blue > red.max(green) + 80 => 'b',
        () if red.min(green).min(blue) > 180 => 'w',
        () => '?',
    }
}

pub fn slider_names(model: &Model) -> Vec<String> {
    model.sliders().into_iter().map(|slider| slider.name).collect()
}

/// The JSON chunk of the model's GLB file.
pub fn written_json(model: &Model) -> serde_json::Value {
    json_chunk(&model.to_glb().unwrap().0)
}

pub fn json_chunk(glb: &[u8]) -> serde_json::Value {
    serde_json::from_slice(&glb[20..][..u32::from_le_bytes(glb[12..16].try_into().unwrap()) as usize])
        .unwrap()
}
