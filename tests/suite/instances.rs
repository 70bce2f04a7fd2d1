//! Every field of `ModelInstance`, in bytes and in pixels.

use crate::support::*;
use serde_json::json;
use shapewright::glam::{Affine3A, Vec3, vec3};
use shapewright::{Crowd, Model, ModelInstance, Picture, Playback};

const WHITE: [u8; 3] = [255; 3];
const BLACK: [u8; 3] = [0; 3];

fn unlit(color: [f32; 4]) -> Gltf {
    quad_file(
        json!({"pbrMetallicRoughness": {"baseColorFactor": color}, "extensions": {"KHR_materials_unlit": {}}}),
    )
}

/// A small white square at (0.5, 0), so that turns show.
fn marker() -> Model {
    let mut file = unlit([1.0; 4]);
    file.json["nodes"][0] = json!({"mesh": 0, "translation": [0.5, 0, 0], "scale": [0.2, 0.2, 0.2]});
    file.model()
}

fn drawn(model: &Model, instance: ModelInstance) -> Picture {
    draw(model, &placed(model, &[instance]), &flat_scene())
}

/// The middle of what is not black.
#[track_caller]
fn assert_centered(picture: &Picture, [x, y]: [f32; 2]) {
    let lit: Vec<usize> = (0..64 * 64).filter(|index| picture.rgba[4 * index] > 0).collect();
    let mean = |of: fn(usize) -> usize| {
        (lit.iter().map(|&index| of(index) as f32 + 0.5).sum::<f32>() / lit.len() as f32) / 32.0 - 1.0
    };
    let found = (mean(|index| index % 64), -mean(|index| index / 64));
    assert!((found.0 - x).abs() < 0.02 && (found.1 - y).abs() < 0.02, "{found:?} is not {x}, {y}");
}

#[test]
fn the_record_is_48_little_endian_bytes_in_a_stated_layout() {
    let mut bytes = vec![7];
    ModelInstance::new(
        vec3(1.0, 2.0, 3.0),
        vec3(4.0, 5.0, 6.0),
        vec3(7.0, 8.0, 9.0),
        [10, 11, 12, 13],
        14.0,
        -15.0,
    )
    .write(&mut bytes);
    let floats =
        |numbers: &[f32]| numbers.iter().flat_map(|number| number.to_le_bytes()).collect::<Vec<u8>>();
    assert_eq!(
        bytes,
        [
            vec![7],
            floats(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0]),
            vec![10, 11, 12, 13],
            floats(&[14.0, -15.0])
        ]
        .concat()
    );
    assert_eq!(ModelInstance::at(Vec3::Z), ModelInstance::new(Vec3::Z, Vec3::X, Vec3::Y, [255; 4], 1.0, 1.0));
    let format = ModelInstance::FORMAT;
    assert_eq!((format.array_stride, format.step_mode), (48, shapewright::wgpu::VertexStepMode::Instance));
    assert_eq!(
        format.attributes.iter().map(|attribute| attribute.offset).collect::<Vec<_>>(),
        [0, 12, 24, 36, 40]
    );
}

#[test]
fn position_tangent_normal_and_scale_place_the_model() {
    let (model, plain) = (marker(), ModelInstance::default());
    assert_centered(&drawn(&model, plain), [0.5, 0.0]);
    assert_centered(&drawn(&model, ModelInstance::at(vec3(-0.75, 0.5, 0.0))), [-0.25, 0.5]);
    assert_centered(
        &drawn(&model, ModelInstance { tangent: Vec3::Y, normal: -Vec3::X, ..plain }),
        [0.0, 0.5],
    );
    assert_centered(&drawn(&model, ModelInstance { scale: 1.5, ..plain }), [0.75, 0.0]);
    // Upside down about X, so that its back is toward us.
    assert_color(&drawn(&model, ModelInstance { normal: -Vec3::Y, ..plain }), [0.5, 0.0], BLACK);
    assert_color(&drawn(&model, ModelInstance { scale: 0.0, ..plain }), [0.0, 0.0], BLACK);
}

#[test]
fn the_intensitys_sign_bit_says_whether_position_is_in_model_space() {
    let mut file = quad_file(json!({"emissiveFactor": [1, 1, 1]}));
    file.json["nodes"][0]["scale"] = json!([0.2, 0.2, 0.2]);
    let model = file.model();
    for (intensity, expected) in
        [(1.0, [0.5, 0.25]), (0.0, [0.5, 0.25]), (-1.0, [0.0, 0.75]), (-0.0, [0.0, 0.75])]
    {
        let mut crowd = placed(&model, &[ModelInstance { intensity, ..ModelInstance::at(0.5 * Vec3::X) }]);
        crowd
            .set_world_from_model(
                Affine3A::from_translation(0.25 * Vec3::Y) * Affine3A::from_rotation_z(90f32.to_radians()),
            )
            .unwrap();
        assert_centered(&draw(&model, &crowd, &flat_scene()), expected);
    }
}

#[test]
fn a_mirrored_world_keeps_faces_outward() {
    let model = marker();
    let mut crowd = placed(&model, &[ModelInstance::default()]);
    crowd.set_world_from_model(Affine3A::from_scale(vec3(-1.0, 1.0, 1.0))).unwrap();
    assert_color(&draw(&model, &crowd, &flat_scene()), [-0.5, 0.0], WHITE);
}

#[test]
fn color_is_srgb_and_its_alpha_is_linear() {
    let tinted = |color| ModelInstance { color, ..ModelInstance::default() };
    assert_color(&drawn(&unlit([1.0; 4]).model(), tinted([200, 100, 8, 255])), [0.0, 0.0], [200, 100, 8]);
    // sRGB 128 is 0.216 of the light.
    assert_color(&drawn(&unlit([0.5; 4]).model(), tinted([128; 4])), [0.0, 0.0], [srgb(0.108); 3]);
    let mut file = unlit([1.0; 4]);
    file.json["materials"][0]["alphaMode"] = "BLEND".into();
    assert_color(&drawn(&file.model(), tinted([255, 255, 255, 64])), [0.0, 0.0], [srgb(0.25); 3]);
}

#[test]
fn intensity_multiplies_light_past_1() {
    let model = unlit([1.0, 0.5, 0.25, 1.0]).model();
    let mut scene = flat_scene();
    scene.exposure = -4.0;
    for intensity in [8.0, -8.0] {
        let crowd = placed(&model, &[ModelInstance { intensity, ..ModelInstance::default() }]);
        assert_color(&draw(&model, &crowd, &scene), [0.0, 0.0], [0.5, 0.25, 0.125].map(srgb));
    }
}

#[test]
fn two_material_flags_say_what_the_vertex_colour_means() {
    let mut file = quad_file(json!({"alphaMode": "BLEND", "pbrMetallicRoughness": {"metallicFactor": 0}}));
    file.set_attribute("COLOR_0", &[[1.0, 0.0, 0.0, 0.5]; 4]);
    let mut scene = flat_scene();
    (scene.to_light, scene.background) = (Some(-Vec3::Z), shapewright::Background::Transparent);
    let shown = |is_base_color, is_occlusion| {
        let mut model = file.model();
        let material = &mut model.materials_mut()[0];
        assert!(material.vertex_color_is_base_color && !material.vertex_alpha_is_occlusion);
        (material.vertex_color_is_base_color, material.vertex_alpha_is_occlusion) =
            (is_base_color, is_occlusion);
        draw_alone(&model, &scene)
    };
    // The ambient light of 0.08 falls on the colour, and on a reflectance of 0.04.
    let (full, none) = (0.08 * 1.04, 0.08 * 0.04);
    for (flags, light, alpha) in [
        ((true, false), [full, none, none], 128),
        ((false, false), [full; 3], 255),
        ((true, true), [full / 2.0, none / 2.0, none / 2.0], 255),
    ] {
        let picture = shown(flags.0, flags.1);
        assert_color(&picture, [0.0, 0.0], light.map(srgb));
        assert!(pixel(&picture, 0.0, 0.0)[3].abs_diff(alpha) <= 1);
    }
}

#[test]
fn a_bad_record_is_refused() {
    let mut crowd = Crowd::new(&marker());
    let mut add = |instance| crowd.add(instance, &unshaped(), Playback::default()).unwrap_err();
    assert_says(add(ModelInstance { scale: -1.0, ..ModelInstance::default() }), &["scale", "-1"]);
    assert_says(add(ModelInstance::at(Vec3::NAN)), &["position"]);
}

#[test]
fn each_material_has_one_buffer_pair_and_one_draw_however_many_nodes_and_characters() {
    let mut file = unlit([1.0; 4]);
    let first = file.primitive().clone();
    let mut second = first.clone();
    second["material"] = file.push("materials", json!({"name": "other"})).into();
    file.push("meshes", json!({"primitives": [first, second]}));
    file.json["nodes"] = json!([{"mesh": 0, "children": [1, 2]}, {"mesh": 1, "translation": [0, 0, 1]}, {"mesh": 1, "translation": [0, 0, 2]}]);
    let model = file.model();
    let stats = draw(&model, &placed(&model, &[ModelInstance::default(); 50]), &flat_scene()).stats;
    assert_eq!((stats.mesh_buffers, stats.draws, stats.visible, stats.triangles), (4, 2, 50, 50 * 10));
}
