//! VRM's toon materials and expressions, in both versions.

use crate::support::*;
use serde_json::{Value, json};
use shapewright::glam::Vec3;
use shapewright::{Crowd, ModelInstance, Playback};

fn toon(color: [f32; 4], settings: Value) -> Value {
    json!({
        "name": "paint",
        "pbrMetallicRoughness": {"baseColorFactor": color},
        "extensions": {"VRMC_materials_mtoon": settings, "KHR_materials_unlit": {}},
    })
}

/// Its normals turn from facing the light at the left edge to facing away at the right.
fn bent(material: Value) -> Gltf {
    let mut file = quad_file(material);
    file.set_attribute("NORMAL", &[0.8, -0.8, -0.8, 0.8].map(|z| [0.6, 0.0, z]));
    file
}

/// Five hues from left to right, which baking must keep.
fn hues(file: &Gltf) -> String {
    let [live, baked] = live_and_baked(&file.model(), &unshaped());
    assert_eq!(differing(&live.rgba, &baked.rgba, 1), 0);
    [-0.45, -0.1, 0.1, 0.45, 0.55].map(|x| hue(pixel(&live, x, 0.0))).iter().collect()
}

const RED: [f32; 4] = [1.0, 0.0, 0.0, 1.0];
const BLACK: [f32; 4] = [0.0, 0.0, 0.0, 1.0];

#[test]
fn the_shade_colour_begins_at_a_step_that_the_shift_moves() {
    let shifted = |shift: f32| {
        bent(toon(
            RED,
            json!({"shadeColorFactor": [0, 0, 1], "shadingToonyFactor": 1, "shadingShiftFactor": shift}),
        ))
    };
    assert_eq!([0.0, 0.5, -0.5].map(|shift| hues(&shifted(shift))), ["rrbbk", "rrrbk", "rbbbk"]);

    let mut old = bent(json!({}));
    old.json["extensions"]["VRM"]["materialProperties"] = json!([{
        "shader": "VRM/MToon",
        "floatProperties": {"_ShadeToony": 1, "_ShadeShift": -0.5},
        "vectorProperties": {"_Color": [1, 0, 0, 1], "_ShadeColor": [0, 0, 1, 1]},
    }]);
    assert_eq!(hues(&old), "rrrbk");
}

#[test]
fn the_lit_side_has_the_painted_colour_whatever_the_vertex_colours() {
    let mut file = quad_file(toon([0.5, 0.25, 1.0, 1.0], json!({})));
    file.set_attribute("COLOR_0", &[[0.0, 0.2, 0.0, 1.0]; 4]);
    let mut scene = flat_scene();
    scene.lighting = shapewright::Lighting::Studio;
    let [red, green, blue, _] = pixel(&draw_alone(&file.model(), &scene), 0.0, 0.0);
    assert!(
        red.abs_diff(srgb(0.5)) < 12 && green.abs_diff(srgb(0.25)) < 12 && blue > 240,
        "{red} {green} {blue}"
    );
}

#[test]
fn emission_rim_matcap_and_normal_map_show() {
    let mut glowing = toon(BLACK, json!({}));
    glowing["emissiveFactor"] = json!([1, 0, 0]);
    assert_eq!(hues(&quad_file(glowing)), "rrrrk");

    let rim = json!({"parametricRimColorFactor": [0, 1, 0], "parametricRimFresnelPowerFactor": 8});
    let rimmed = hues(&bent(toon(BLACK, rim)));
    assert!(rimmed.starts_with('k') && rimmed.ends_with("ggk"), "{rimmed}");

    let mut capped = quad_file(toon(BLACK, json!({"matcapTexture": {"index": 0}})));
    capped.texture(1, &[[255, 0, 0, 255], [0, 0, 255, 255]], json!({"magFilter": 9728}));
    capped.set_attribute("NORMAL", &[0.6, -0.6, -0.6, 0.6].map(|y| [0.0, y, 0.8]));
    assert_eq!(hues(&capped), "rrbbk");

    let mut bumped = toon(RED, json!({"shadeColorFactor": [0, 0, 1], "shadingShiftFactor": -0.6}));
    bumped["normalTexture"] = json!({"index": 0});
    let mut bumped = quad_file(bumped);
    bumped.texture(2, &[[128, 128, 255, 255], [255, 128, 140, 255]], json!({"magFilter": 9728}));
    assert_eq!(hues(&bumped), "rrbbk");
}

#[test]
fn an_outline_has_its_width_in_metres_or_on_screen() {
    let outlined = |mode: &str, width: f32| {
        let settings = json!({"outlineWidthMode": mode, "outlineWidthFactor": width, "outlineColorFactor": [0, 1, 0], "outlineLightingMixFactor": 0, "shadeColorFactor": [1, 0, 0]});
        let mut file = quad_file(toon(RED, settings));
        let both_sides = file.shorts(&[0, 1, 2, 0, 2, 3, 2, 1, 0, 3, 2, 0].map(|index| [index]));
        file.primitive()["indices"] = both_sides.into();
        file.set_attribute("NORMAL", &[-0.8, 0.8, 0.8, -0.8].map(|x| [x, 0.0, -0.6]));
        hues(&file)
    };
    assert_eq!([0.02, 0.1].map(|width| outlined("worldCoordinates", width)), ["rrrrk", "rrrrg"]);
    assert_eq!([0.02, 0.05].map(|width| outlined("screenCoordinates", width)), ["rrrrk", "rrrrg"]);
    assert_eq!(outlined("none", 0.1), "rrrrk");
}

#[test]
fn the_render_queue_decides_among_one_characters_parts_in_any_crowd() {
    let queued = |color: [f32; 4], offset: i32| {
        let mut material = toon(color, json!({"renderQueueOffsetNumber": offset}));
        material["alphaMode"] = "BLEND".into();
        material
    };
    let mut file = quad_file(queued([0.0, 1.0, 0.0, 1.0], 0));
    file.copy_at([0.0, 0.0, 0.05], queued([0.0, 0.0, 1.0, 1.0], -2));
    let model = file.model();
    for count in [1, 2500] {
        let row: Vec<_> = (0..count).map(|index| ModelInstance::at(-0.1 * index as f32 * Vec3::Z)).collect();
        assert_eq!(hue(pixel(&draw(&model, &placed(&model, &row), &flat_scene()), 0.0, 0.0)), 'g', "{count}");
    }
}

#[test]
fn a_binary_expression_is_on_past_its_half() {
    let mut file = arm();
    let joy = json!({"isBinary": true, "morphTargetBinds": [{"node": 4, "index": 2, "weight": 0.5}]});
    file.json["extensions"]["VRMC_vrm"]["expressions"]["preset"]["joy"] = joy;
    for (value, z) in [(0.5, 0.0), (0.51, 0.5)] {
        let expected = [[1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 2.0, z]];
        assert_posed(
            &file.model(),
            &unshaped().with_slider("joy", value),
            Playback::default(),
            0.0,
            &expected,
        );
    }
}

#[test]
fn an_expression_holds_back_those_that_it_overrides() {
    for (kind, is_binary, left) in
        [("none", false, 1.0), ("blend", false, 0.75), ("block", false, 0.0), ("blend", true, 0.0)]
    {
        let mut file = arm();
        file.json["extensions"]["VRMC_vrm"]["expressions"]["preset"] = json!({
            "happy": {"overrideBlink": kind, "morphTargetBinds": [{"node": 4, "index": 0, "weight": 1}]},
            "blink": {"isBinary": is_binary, "morphTargetBinds": [{"node": 4, "index": 2, "weight": 1}]},
        });
        let shape = unshaped().with_slider("happy", 0.25).with_slider("blink", 1.0);
        let expected = [[1.25, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 2.0, left]];
        assert_posed(&file.model(), &shape, Playback::default(), 0.0, &expected);
    }
}

#[test]
fn expressions_change_materials_for_each_character_and_in_bakes() {
    let new = json!({"VRMC_vrm": {"expressions": {"custom": {
        "dim": {"materialColorBinds": [{"material": 0, "type": "color", "targetValue": [0, 0, 0, 1]}]},
        "turn": {"textureTransformBinds": [{"material": 0, "offset": [0.5, 0]}]},
    }}}});
    let old = json!({"VRM": {"blendShapeMaster": {"blendShapeGroups": [
        {"name": "dim", "materialValues": [{"materialName": "paint", "propertyName": "_Color", "targetValue": [0, 0, 0, 1]}]},
        {"name": "turn", "materialValues": [{"materialName": "paint", "propertyName": "_MainTex_ST", "targetValue": [1, 1, 0.5, 0]}]},
    ]}}});
    for extensions in [new, old] {
        let painted = json!({"name": "paint", "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}, "extensions": {"KHR_materials_unlit": {}}});
        let mut file = quad_file(painted);
        file.texture(2, &[[255, 0, 0, 255], [0, 0, 255, 255]], json!({"magFilter": 9728}));
        file.json["extensions"] = extensions;
        let model = file.model();
        assert_eq!((model.sliders().len(), model.warnings()), (2, &[][..]));
        let changed = unshaped().with_slider("dim", 0.75).with_slider("turn", 1.0);
        for picture in live_and_baked(&model, &changed) {
            assert_color(&picture, [-0.25, 0.0], [0, 0, srgb(0.25)]);
        }
        let mut crowd = Crowd::new(&model);
        for (x, shape) in [(-0.5, &changed), (0.5, &unshaped())] {
            crowd.add(ModelInstance::at(x * Vec3::X), shape, Playback::default()).unwrap();
        }
        let picture = draw(&model, &crowd, &flat_scene());
        assert_color(&picture, [-0.75, 0.0], [0, 0, srgb(0.25)]);
        assert_color(&picture, [0.25, 0.0], [255, 0, 0]);
    }
}
