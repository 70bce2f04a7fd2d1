//! Baking to one mesh with one material.

use crate::support::*;
use serde_json::{Value, json};
use shapewright::glam::Vec3;
use shapewright::{BakeOptions, Camera, CharacterShape, Model, Playback, Scene};

fn atlased(model: &Model, shape: &CharacterShape, change: impl FnOnce(&mut BakeOptions)) -> Model {
    let mut options = BakeOptions::default();
    options.atlas = Some(BakeOptions::ATLAS_SIDE);
    change(&mut options);
    model.bake_with(shape, &options).unwrap()
}

fn primitive_count(json: &Value) -> usize {
    json["meshes"].as_array().unwrap().iter().map(|mesh| mesh["primitives"].as_array().unwrap().len()).sum()
}

/// The merged model lacks only the skin under its clothes.
fn assert_bends_alike(plain_and_merged: [&Model; 2], shape: &CharacterShape) {
    let [plain, merged] =
        plain_and_merged.map(|model| model.posed_vertices(shape, Playback::clip(1), 0.3).unwrap());
    assert_among(&merged, &plain, 1e-4);
    assert!(3 * merged.len() > 2 * plain.len(), "{} of {}", merged.len(), plain.len());
}

#[test]
fn a_dressed_person_is_one_draw_and_looks_the_same_from_near_and_far() {
    let dressed =
        shape_of(json!({"sliders": [{"name": "weight", "value": 0.5}], "colors": {"hair": "#b04020"}}));
    for model in [&*FIGURE, &*HUMAN] {
        let [plain, merged] = [baked(model, &dressed, &[]), reloaded(&atlased(model, &dressed, |_| {}))];
        let json = written_json(&merged);
        assert!(primitive_count(&json) <= 2 && json["materials"].as_array().unwrap().len() <= 2);
        assert_bends_alike([&plain, &merged], &literal());
        let mut scene = Scene::default();
        scene.camera = Camera::looking_at(Vec3::new(1.0, 1.3, 3.0), 0.9 * Vec3::Y);
        (scene.background, scene.shadows) = (shapewright::Background::Transparent, false);
        // Each model has LODs of its own, which would differ with no atlas too.
        scene.detail_tolerance = 0.0;
        let mut renderers =
            [&plain, &merged].map(|model| (renderer(model), alone(model, &literal(), Playback::default())));
        // From afar a few pixels are all of the hair, whose mipmaps now share their coverage with the rest.
        for (side, percent) in [(512, 2), (96, 4)] {
            let [a, b] = renderers
                .each_mut()
                .map(|(renderer, crowd)| renderer.picture(crowd, &scene, [side; 2]).unwrap());
            let covered = a.rgba.chunks(4).filter(|pixel| pixel[3] > 0).count();
            let off = differing(&a.rgba, &b.rgba, 16);
            assert!(100 * off < percent * covered, "{off} of {covered} pixels differ, at {side} a side");
        }
    }
}

#[test]
fn a_tiled_texture_is_unrolled_and_what_is_blended_stays_apart() {
    let mut file = quad_file(
        json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}, "extensions": {"KHR_materials_unlit": {}}}),
    );
    file.texture(2, &[[255, 0, 0, 255], [0, 255, 0, 255]], json!({"magFilter": 9728}));
    file.set_attribute("TEXCOORD_0", &[[-1.0, 1.0], [1.0, 1.0], [1.0, 0.0], [-1.0, 0.0]]);
    let glass = json!({"alphaMode": "BLEND", "pbrMetallicRoughness": {"baseColorFactor": [0, 0, 1, 0.5]}, "extensions": {"KHR_materials_unlit": {}}});
    file.copy_at([0.0, 0.75, 0.1], glass);
    let [plain, merged] = [file.model(), reloaded(&atlased(&file.model(), &unshaped(), |_| {}))];
    assert_eq!(primitive_count(&written_json(&merged)), 2);
    let [plain, merged] = [plain, merged].map(|model| draw_alone(&model, &flat_scene()));
    let places = [-0.375, -0.125, 0.125, 0.375];
    assert_eq!(String::from_iter(places.map(|x| hue(pixel(&merged, x, 0.0)))), "rgrg");
    for (x, y) in places.into_iter().zip([0.35, 0.4, 0.45, 0.9]) {
        let [red, green, blue, _] = pixel(&plain, x, y);
        assert_color(&merged, [x, y], [red, green, blue]);
    }
}

#[test]
fn it_keeps_sliders_and_has_levels_of_detail() {
    let merged = atlased(&FIGURE, &unshaped(), |options| {
        (options.keep, options.levels) = (vec!["smile".to_owned()], 3)
    });
    let smiling = shape_of(json!({"sliders": [{"name": "smile", "value": 1}]}));
    let plain = baked(&FIGURE, &unshaped(), &["smile"]);
    assert_bends_alike([&plain, &reloaded(&merged)], &smiling);
    assert_eq!(merged.lods().len(), 2);
    for lod in merged.lods() {
        assert_eq!((primitive_count(&written_json(lod)), slider_names(lod)), (1, vec!["smile".to_owned()]));
    }
}

#[test]
fn each_person_of_a_crowd_is_one_draw() {
    let folder = Folder::new();
    folder.run("bake --crowd 2 --atlas=256 -o people");
    folder.run("bake --crowd 2 --atlas=256 --duration 0.1 -o scene.glb");
    let count = |name: &str| primitive_count(&json_chunk(&std::fs::read(folder.path(name)).unwrap()));
    assert_eq!(["people/character_0001.glb", "scene.glb"].map(count), [1, 2]);
}
