//! Shadows, the studio, tone mapping and edges.

use crate::support::*;
use serde_json::json;
use shapewright::glam::{Vec3, vec3};
use shapewright::{Background, Camera, Lighting, Playback, Scene};

/// Seen from above, with +X to the right, and lit so that a shadow falls as far along +X as its caster is high.
fn from_above() -> Scene {
    let mut scene = flat_scene();
    let field_of_view = scene.camera.field_of_view;
    scene.camera = Camera::looking_at(20.0 * Vec3::Y, Vec3::ZERO);
    (scene.camera.up, scene.camera.field_of_view) = (-Vec3::Z, field_of_view);
    (scene.shadows, scene.to_light, scene.ground) = (true, Some(vec3(-1.0, 1.0, 0.0)), Some(0.0));
    scene.background = Background::Transparent;
    scene
}

/// A level square 0.4 wide, at a height of 0.6 over x = -0.6. Its target raises it by 0.6.
fn roof() -> Gltf {
    let mut file = quad_file(json!({"pbrMetallicRoughness": {"metallicFactor": 0}}));
    file.set_attribute(
        "POSITION",
        &[[-0.8, 0.6, 0.2], [-0.4, 0.6, 0.2], [-0.4, 0.6, -0.2], [-0.8, 0.6, -0.2]],
    );
    file.set_attribute("NORMAL", &[[0.0, 1.0, 0.0]; 4]);
    file.primitive()["targets"] = json!([{"POSITION": file.floats(&[[0.0, 0.6, 0.0]; 4])}]);
    file
}

#[test]
fn the_ground_shows_only_the_shadow_of_the_deformed_mesh() {
    let model = roof().model();
    let alphas = |raised: f32, scene: &Scene| {
        let picture = draw(
            &model,
            &alone(&model, &unshaped().with_slider("target_0", raised), Playback::default()),
            scene,
        );
        [-0.6, 0.0, 0.6].map(|x| pixel(&picture, x, 0.0)[3] / 16)
    };
    let mut scene = from_above();
    assert!(matches!(alphas(0.0, &scene), [15, 7 | 8, 0]));
    assert!(matches!(alphas(1.0, &scene), [15, 0, 7 | 8]));
    scene.shadows = false;
    assert_eq!(alphas(0.0, &scene), [15, 0, 0]);
}

#[test]
fn a_shadow_softens_with_distance() {
    // Penumbras are limited by the caster's size, so a far point makes it as large as a person.
    let mut file = roof();
    let point = json!({"mode": 0, "attributes": {"POSITION": file.floats(&[[-2.5, 0.6, 0.0]])}});
    file.json["meshes"][0]["primitives"].as_array_mut().unwrap().push(point);
    file.primitive().as_object_mut().unwrap().remove("targets");
    let model = file.model();
    let penumbra = |ground: f32| {
        let mut scene = from_above();
        (scene.ground, scene.to_light) = (Some(ground), Some(vec3(-0.6 / (0.6 - ground), 1.0, 0.0)));
        let picture = renderer(&model)
            .picture(&alone(&model, &unshaped(), Playback::default()), &scene, [512, 512])
            .unwrap();
        (0..100).filter(|&step| (12..115).contains(&pixel(&picture, 0.0, step as f32 / 256.0)[3])).count()
    };
    let (near, far) = (penumbra(0.42), penumbra(-0.6));
    assert!(far > near + 2, "{near} pixels near, and {far} far");
}

#[test]
fn a_mesh_shades_itself_except_through_what_is_masked_out() {
    let floor_under_shadow = |alpha: f32| {
        let mut file = roof();
        let mut floor = file.primitive().clone();
        floor["attributes"]["POSITION"] =
            file.floats(&[[-1.0, 0.0, 1.0], [1.0, 0.0, 1.0], [1.0, 0.0, -1.0], [-1.0, 0.0, -1.0]]).into();
        file.primitive()["material"] = file
            .push(
                "materials",
                json!({"alphaMode": "MASK", "pbrMetallicRoughness": {"baseColorFactor": [1, 1, 1, alpha]}}),
            )
            .into();
        file.json["meshes"][0]["primitives"].as_array_mut().unwrap().push(floor);
        let picture = draw_alone(&file.model(), &from_above());
        [0.0, 0.7].map(|x| pixel(&picture, x, 0.0)[0])
    };
    let ([shaded, open], [through, _]) = (floor_under_shadow(1.0), floor_under_shadow(0.0));
    assert!(
        shaded.abs_diff(srgb(0.08 * 1.04)) <= 2 && open > 200 && through.abs_diff(open) <= 1,
        "{shaded} {open} {through}"
    );
}

#[test]
fn the_studio_lights_what_the_key_light_misses_and_shows_in_a_mirror() {
    let mut scene = flat_scene();
    (scene.lighting, scene.to_light) = (Lighting::Studio, Some(-Vec3::Z));
    let matt = draw_alone(&quad_file(json!({"pbrMetallicRoughness": {"metallicFactor": 0}})).model(), &scene);
    assert!((150..220).contains(&pixel(&matt, 0.0, 0.0)[0]), "{:?}", pixel(&matt, 0.0, 0.0));
    let contrast = |roughness: f32| {
        let mut file = quad_file(json!({"pbrMetallicRoughness": {"roughnessFactor": roughness}}));
        file.set_attribute("NORMAL", &[[-0.6, 0.0, 0.8], [0.6, 0.0, 0.8], [0.6, 0.0, 0.8], [-0.6, 0.0, 0.8]]);
        let picture = draw_alone(&file.model(), &scene);
        let row: Vec<u8> = (-15..15).map(|step| pixel(&picture, step as f32 / 32.0, 0.0)[2]).collect();
        row.windows(2).map(|pair| pair[0].abs_diff(pair[1])).max().unwrap()
    };
    assert!(contrast(0.0) > 50 && contrast(1.0) < 10, "{} and {}", contrast(0.0), contrast(1.0));
}

#[test]
fn tone_mapping_is_khronos_pbr_neutral() {
    let mut scene = flat_scene();
    scene.tone_mapping = true;
    let model = quad_file(json!({"pbrMetallicRoughness": {"baseColorFactor": [0.54, 0.29, 0.14, 1]}, "extensions": {"KHR_materials_unlit": {}}})).model();
    // Below the knee, only the offset of 0.04 is taken away.
    assert_color(&draw_alone(&model, &scene), [0.0, 0.0], [0.5, 0.25, 0.1].map(srgb));
    // Four times that less the offset peaks at 2.12, which becomes 0.964 and is whitened by 0.148.
    scene.exposure = 2.0;
    assert_color(&draw_alone(&model, &scene), [0.0, 0.0], [0.964, 0.576, 0.344].map(srgb));
}

#[test]
fn msaa_gives_transparent_edges_partial_alpha_and_no_fringe() {
    let mut file = quad_file(
        json!({"pbrMetallicRoughness": {"baseColorFactor": [1, 0.5, 0, 1]}, "extensions": {"KHR_materials_unlit": {}}}),
    );
    file.json["nodes"][0]["rotation"] = json!([0, 0, 0.2, 0.9798]);
    let mut scene = flat_scene();
    scene.background = Background::Transparent;
    let edges = |scene: &Scene| -> Vec<[u8; 4]> {
        draw_alone(&file.model(), scene)
            .rgba
            .as_chunks()
            .0
            .iter()
            .copied()
            .filter(|pixel: &[u8; 4]| !matches!(pixel[3], 0 | 255))
            .collect()
    };
    assert!(edges(&scene).is_empty());
    scene.msaa = true;
    let edges = edges(&scene);
    assert!(
        edges.len() > 60 && edges.iter().all(|pixel| pixel[0] == 255 && pixel[1].abs_diff(srgb(0.5)) <= 1),
        "{edges:?}"
    );
}

#[test]
fn a_scene_that_cannot_be_drawn_is_an_error() {
    let model = roof().model();
    let (mut renderer, crowd, mut scene) = (renderer(&model), placed(&model, &[]), flat_scene());
    assert_says(renderer.picture(&crowd, &scene, [20_000, 8]).unwrap_err(), &["20000", "16384"]);
    assert_says(renderer.picture(&crowd, &scene, [0, 8]).unwrap_err(), &["one pixel"]);
    assert_says(
        renderer.picture(&placed(&arm().model(), &[]), &scene, [8, 8]).unwrap_err(),
        &["another model"],
    );
    scene.camera.target = scene.camera.eye;
    assert_says(renderer.picture(&crowd, &scene, [8, 8]).unwrap_err(), &["camera"]);
}
