//! A few whole pictures. To renew one whose change you understand, copy the file that the failure names.

use crate::support::*;
use shapewright::glam::{Vec3, vec3};
use shapewright::{Background, Camera, Crowd, Playback, Scene, Variety};
use std::path::Path;

#[track_caller]
fn assert_golden(name: &str, crowd: &Crowd, scene: &Scene, size: [u32; 2]) {
    let picture = renderer(&FIGURE).picture(crowd, scene, size).unwrap();
    let drawn = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    picture.write_png(std::fs::File::create(&drawn).unwrap()).unwrap();
    let golden = image::open(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/golden").join(name))
        .unwrap()
        .into_rgba8();
    // Drivers differ a little along edges. A broken hand is more pixels than this.
    let wrong = differing(&picture.rgba, &golden, 12);
    assert!(wrong <= 40, "{wrong} pixels differ; see {}", drawn.display());
}

#[test]
fn a_heavy_figure_walking() {
    let shape =
        unshaped().with_slider("weight", 0.9).with_slider("belly", 0.6).with_proportion("head", 1.15, 0.0);
    let mut scene = Scene::default();
    (scene.camera, scene.time) = (Camera::looking_at(vec3(2.0, 1.6, 4.2), 0.9 * Vec3::Y), 0.2);
    scene.detail_tolerance = 0.0;
    assert_golden(
        "walk.png",
        &alone(&FIGURE, &shape, Playback::clip(FIGURE.find_clip("walk").unwrap())),
        &scene,
        [160, 200],
    );
}

#[test]
fn a_smiling_face_on_nothing() {
    let shape = unshaped().with_slider("smile", 1.0).with_slider("glasses", 1.0);
    let mut head = FIGURE.posed_vertices(&shape, Playback::default(), 0.0).unwrap();
    head.retain(|vertex| vertex.y > 1.3);
    let mut scene = Scene::default();
    (scene.camera, scene.background) = (Camera::framing(&head, -25.0, 5.0, 1.0), Background::Transparent);
    scene.detail_tolerance = 0.0;
    assert_golden("face.png", &alone(&FIGURE, &shape, Playback::default()), &scene, [160, 160]);
}

#[test]
fn a_small_crowd() {
    let mut scene = Scene::default();
    (scene.camera, scene.detail_tolerance) = (Camera::looking_at(vec3(1.0, 4.0, 8.0), 0.7 * Vec3::Y), 0.0);
    assert_golden(
        "crowd.png",
        &Crowd::varied(&FIGURE, &unshaped(), 9, &Variety::default()).unwrap(),
        &scene,
        [240, 160],
    );
}

#[test]
fn a_crowd_that_runs_into_the_distance_at_the_default_detail() {
    let mut scene = Scene::default();
    scene.camera = Camera::looking_at(vec3(9.0, 3.5, 26.0), vec3(0.0, 0.2, 6.0));
    assert_golden(
        "detail.png",
        &Crowd::varied(&FIGURE, &unshaped(), 900, &Variety::default()).unwrap(),
        &scene,
        [240, 130],
    );
}
