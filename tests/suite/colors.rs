//! Colours for materials and parts: alone, in a crowd and baked.

use crate::support::*;
use serde_json::{Value, json};
use shapewright::glam::{Vec3, vec3};
use shapewright::{Crowd, Model, ModelInstance, Playback};

const BLUE: [u8; 3] = [0x2a, 0x6f, 0x97];

fn unlit(name: &str, surface: Value) -> Value {
    json!({"name": name, "pbrMetallicRoughness": surface, "extensions": {"KHR_materials_unlit": {}}})
}

/// Red squares called `left` and `right` that share the material `cloth`.
fn twins() -> Model {
    let mut file = quad_file(unlit("cloth", json!({"baseColorFactor": [1, 0, 0, 1]})));
    file.json["nodes"] = json!([
        {"name": "left", "mesh": 0, "translation": [-0.5, 0, 0]},
        {"name": "right", "mesh": 0, "translation": [0.5, 0, 0]},
    ]);
    file.json["scenes"][0]["nodes"] = json!([0, 1]);
    file.model()
}

fn linear(byte: u8) -> f32 {
    ((f32::from(byte) / 255.0 + 0.055) / 1.055).powf(2.4)
}

#[test]
fn a_material_or_one_part_of_it_takes_a_colour_and_a_later_one_wins() {
    let cases = [
        (vec![("cloth", "#2a6f97")], [BLUE, BLUE]),
        (vec![("r*", "2A6F97")], [[255, 0, 0], BLUE]),
        (vec![("right", "#0f0"), ("Cloth", "#2a6f97"), ("left", "#fff")], [[255; 3], BLUE]),
    ];
    for (colors, expected) in cases {
        let shape = colors.iter().fold(unshaped(), |shape, (name, color)| shape.with_color(name, color));
        assert!(twins().shape_warnings(&shape).is_empty());
        for picture in live_and_baked(&twins(), &shape) {
            assert_color(&picture, [-0.5, 0.0], expected[0]);
            assert_color(&picture, [0.5, 0.0], expected[1]);
        }
    }
}

#[test]
fn a_texture_keeps_its_detail_and_gets_the_colour_as_its_average() {
    let mut file = quad_file(json!({}));
    let texture = file.texture(2, &[[200, 30, 20, 255], [120, 20, 10, 255]], json!({"magFilter": 9728}));
    file.json["materials"][0] =
        unlit("cloth", json!({"baseColorTexture": {"index": texture}, "baseColorFactor": [0.5, 1, 1, 1]}));
    let shape = unshaped().with_color("cloth", "#2a6f97");
    let [live, baked] = live_and_baked(&file.model(), &shape);
    let [bright, dark] = [-0.25, 0.25].map(|x| pixel(&live, x, 0.0));
    for channel in 0..3 {
        let average = srgb(linear(bright[channel]).midpoint(linear(dark[channel])));
        assert!(
            average.abs_diff(BLUE[channel]) <= 2 && bright[channel] > dark[channel] + 12,
            "{bright:?} and {dark:?}"
        );
    }
    assert_eq!(differing(&live.rgba, &baked.rgba, 2), 0);
    let json = written_json(&file.model().bake(&shape, &[]).unwrap());
    assert_eq!(
        [&json["images"], &json["textures"], &json["materials"]].map(|list| list.as_array().unwrap().len()),
        [1; 3]
    );
}

#[test]
fn vertex_colours_black_and_toon_shading_are_baked_as_they_look() {
    let mut shaded = quad_file(unlit("cloth", json!({})));
    shaded.set_attribute("COLOR_0", &[[0.1, 0.0, 0.0], [0.3, 0.1, 0.0], [0.3, 0.1, 0.0], [0.1, 0.0, 0.0]]);
    let black = quad_file(unlit("cloth", json!({"baseColorFactor": [0, 0, 0, 1]})));
    let mtoon = json!({"VRMC_materials_mtoon": {"specVersion": "1.0", "shadeColorFactor": [0.4, 0.1, 0.1], "shadingShiftFactor": -1.0}});
    let toon = quad_file(
        json!({"name": "cloth", "pbrMetallicRoughness": {"baseColorFactor": [0.8, 0.2, 0.2, 1]}, "extensions": mtoon}),
    );
    for file in [shaded, black, toon] {
        let [live, baked] = live_and_baked(&file.model(), &unshaped().with_color("cloth", "#2a6f97"));
        let [red, green, blue, _] = pixel(&live, 0.0, 0.0);
        assert!(blue > green && green > red + 20, "{red} {green} {blue}");
        assert_eq!(differing(&live.rgba, &baked.rgba, 2), 0);
    }
}

#[test]
fn each_of_a_crowd_has_its_own_under_its_tint_and_a_change_reshapes_nobody() {
    let model = twins();
    let mut crowd = Crowd::new(&model);
    let small = |y: f32| ModelInstance { scale: 0.4, ..ModelInstance::at(Vec3::Y * y) };
    let first = crowd.add(small(0.6), &unshaped(), Playback::default()).unwrap();
    let mut renderer = renderer(&model);
    assert_color(&renderer.picture(&crowd, &flat_scene(), [64, 64]).unwrap(), [0.2, 0.6], [255, 0, 0]);

    crowd.add(small(0.0), &unshaped().with_color("left", "#2a6f97"), Playback::default()).unwrap();
    let tinted = ModelInstance { color: [0, 255, 255, 255], ..small(-0.6) };
    crowd.add(tinted, &unshaped().with_color("cloth", "#ffff00"), Playback::default()).unwrap();
    renderer.picture(&crowd, &flat_scene(), [64, 64]).unwrap();
    crowd.set_shape(first, &unshaped().with_color("right", "#ffffff")).unwrap();
    let picture = renderer.picture(&crowd, &flat_scene(), [64, 64]).unwrap();
    assert_eq!((picture.stats.shaped, picture.stats.uploaded_bytes, picture.stats.look_bytes), (0, 0, 16));
    for (y, left, right) in
        [(0.6, [255, 0, 0], [255; 3]), (0.0, BLUE, [255, 0, 0]), (-0.6, [0, 255, 0], [0, 255, 0])]
    {
        assert_color(&picture, [-0.2, y], left);
        assert_color(&picture, [0.2, y], right);
    }
}

#[test]
fn colours_stay_with_their_owners_past_one_line_of_the_table() {
    let model = twins();
    let mut crowd = Crowd::new(&model);
    let green = unshaped().with_color("cloth", "#00ff00");
    for _ in 0..9000 {
        crowd.add(ModelInstance::at(vec3(0.0, 50.0, 0.0)), &green, Playback::default()).unwrap();
    }
    let last = crowd.add(ModelInstance::default(), &green, Playback::default()).unwrap();
    let mut renderer = renderer(&model);
    assert_color(&renderer.picture(&crowd, &flat_scene(), [64, 64]).unwrap(), [0.5, 0.0], [0, 255, 0]);
    crowd.set_shape(last, &unshaped().with_color("cloth", "#2a6f97")).unwrap();
    assert_color(&renderer.picture(&crowd, &flat_scene(), [64, 64]).unwrap(), [0.5, 0.0], BLUE);
}

#[test]
fn a_bad_colour_or_an_unknown_name_is_a_warning_and_changes_nothing() {
    let shape = shape_of(
        json!({"colors": {"cloth": "#12345", "clotj": "#123456"}, "hide": ["lefy"], "variety": {"palettes": {"left": ["red"]}}}),
    );
    let warnings =
        format!("{:?}", twins().shape_warnings(&shape).iter().map(ToString::to_string).collect::<Vec<_>>());
    assert_says(warnings, &["#12345", "clotj", "nearest is \\\"cloth", "lefy", "nearest is \\\"left", "red"]);
    for picture in live_and_baked(&twins(), &shape) {
        assert_color(&picture, [-0.5, 0.0], [255, 0, 0]);
    }
}
