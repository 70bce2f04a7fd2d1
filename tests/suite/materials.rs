//! glTF's material, feature by feature, in pixels.

use crate::support::*;
use serde_json::{Value, json};
use shapewright::glam::{Vec3, vec3};
use shapewright::{Picture, Playback};

const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];
const BLUE: [u8; 3] = [0, 0, 255];
const WHITE: [u8; 3] = [255; 3];
const BLACK: [u8; 3] = [0; 3];
const CENTER: [f32; 2] = [0.0, 0.0];
const QUARTERS: [[f32; 2]; 4] = [[-0.25, 0.25], [0.25, 0.25], [-0.25, -0.25], [0.25, -0.25]];
const NEAREST: u32 = 9728;

fn unlit(mut material: Value) -> Gltf {
    material["extensions"]["KHR_materials_unlit"] = json!({});
    quad_file(material)
}

/// Red and green, over blue and white.
fn four_colors(texture: Value, mut sampler: Value) -> Gltf {
    let mut file = unlit(json!({"pbrMetallicRoughness": {"baseColorTexture": texture}}));
    sampler["magFilter"] = NEAREST.into();
    file.texture(2, &[RED, GREEN, BLUE, WHITE].map(|[r, g, b]| [r, g, b, 255]), sampler);
    file
}

fn shown(file: &Gltf) -> Picture {
    draw_alone(&file.model(), &flat_scene())
}

#[track_caller]
fn assert_quarters(file: &Gltf, expected: [[u8; 3]; 4]) {
    let picture = shown(file);
    QUARTERS.into_iter().zip(expected).for_each(|(place, color)| assert_color(&picture, place, color));
}

fn grey() -> Value {
    json!({"pbrMetallicRoughness": {"baseColorFactor": [0.5, 0.5, 0.5, 1], "metallicFactor": 0}})
}

fn lit_from(file: &Gltf, to_light: Vec3) -> Picture {
    let mut scene = flat_scene();
    scene.to_light = Some(to_light);
    draw_alone(&file.model(), &scene)
}

/// `grey` under the plain light of 3 at this cosine, with its ambient and near enough its faint highlight.
fn grey_at(cosine: f32) -> [u8; 3] {
    [srgb(3.0 * cosine * (0.96 * 0.5 + 0.04 / (2.0 + 2.0 * cosine)) / std::f32::consts::PI + 0.08 * 0.54); 3]
}

#[test]
fn the_base_colour_is_factor_times_srgb_texture_times_vertex_colour() {
    assert_quarters(&four_colors(json!({"index": 0}), json!({})), [RED, GREEN, BLUE, WHITE]);
    let mut file = unlit(
        json!({"pbrMetallicRoughness": {"baseColorFactor": [1, 0.5, 1, 1], "baseColorTexture": {"index": 0}}}),
    );
    file.texture(1, &[[128, 255, 255, 255]], json!({}));
    file.set_attribute("COLOR_0", &[[1.0, 1.0, 0.25]; 4]);
    assert_color(&shown(&file), CENTER, [128, srgb(0.5), srgb(0.25)]);
}

#[test]
fn textures_have_their_own_uv_sets_and_transforms() {
    let mut file = four_colors(json!({"index": 0, "texCoord": 1}), json!({}));
    file.set_attribute("TEXCOORD_1", &[[1.0, 1.0], [0.0, 1.0], [0.0, 0.0], [1.0, 0.0]]);
    assert_quarters(&file, [GREEN, RED, WHITE, BLUE]);
    let transformed = |transform| {
        four_colors(json!({"index": 0, "extensions": {"KHR_texture_transform": transform}}), json!({}))
    };
    assert_quarters(
        &transformed(json!({"offset": [0.5, 0], "scale": [0.5, 1]})),
        [GREEN, GREEN, WHITE, WHITE],
    );
    // A quarter turn takes (u, v) to (v, -u).
    assert_quarters(
        &transformed(json!({"rotation": std::f32::consts::FRAC_PI_2})),
        [BLUE, RED, WHITE, GREEN],
    );
}

#[test]
fn samplers_repeat_mirror_and_clamp() {
    let beyond = json!({"index": 0, "extensions": {"KHR_texture_transform": {"offset": [1, 0]}}});
    for (wrap, expected) in [
        (10497, [RED, GREEN, BLUE, WHITE]),
        (33648, [GREEN, RED, WHITE, BLUE]),
        (33071, [GREEN, GREEN, WHITE, WHITE]),
    ] {
        assert_quarters(&four_colors(beyond.clone(), json!({"wrapS": wrap})), expected);
    }
}

#[test]
fn mipmaps_average_fine_detail_as_light() {
    let checks: Vec<[u8; 4]> = (0..256 * 256)
        .map(|index| if (index + index / 256) % 2 == 0 { [255; 4] } else { [0, 0, 0, 255] })
        .collect();
    let minified = |filter: u32| {
        let mut file = unlit(json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}));
        file.texture(256, &checks, json!({"minFilter": filter}));
        shown(&file)
    };
    assert_color(&minified(9987), CENTER, [srgb(0.5); 3]);
    assert!([0, 255].contains(&pixel(&minified(NEAREST), 0.0, 0.0)[0]));
}

#[test]
fn emission_is_factor_times_texture_times_strength() {
    let strength = json!({"KHR_materials_emissive_strength": {"emissiveStrength": 4}});
    let black = json!({"baseColorFactor": [0, 0, 0, 1]});
    let mut file = quad_file(
        json!({"pbrMetallicRoughness": black, "emissiveFactor": [0.125, 0.25, 0], "emissiveTexture": {"index": 0}, "extensions": strength}),
    );
    file.texture(1, &[[255, 128, 255, 255]], json!({}));
    assert_color(&shown(&file), CENTER, [srgb(0.5), 128, 0]);
}

#[test]
fn a_matt_surface_follows_the_cosine_law_with_or_without_normals() {
    let mut file = quad_file(grey());
    for _ in 0..2 {
        assert_color(&lit_from(&file, Vec3::Z), CENTER, grey_at(1.0));
        assert_color(&lit_from(&file, vec3(0.0, 0.8, 0.6)), CENTER, grey_at(0.6));
        file.primitive()["attributes"].as_object_mut().unwrap().remove("NORMAL");
    }
}

#[test]
fn metallic_is_the_blue_channel_and_roughness_the_green() {
    let with = |roughness: u8, metallic: u8| {
        let mut file = quad_file(
            json!({"pbrMetallicRoughness": {"baseColorFactor": [0.5, 0.5, 0.5, 1], "metallicRoughnessTexture": {"index": 0}}}),
        );
        file.texture(1, &[[0, roughness, metallic, 255]], json!({}));
        file
    };
    assert_color(&shown(&with(255, 0)), CENTER, grey_at(1.0));
    assert_color(&shown(&with(255, 255)), CENTER, [srgb(3.0 * 0.5 / 4.0 / std::f32::consts::PI + 0.04); 3]);
    assert_color(&shown(&with(40, 255)), CENTER, WHITE);
    assert_color(&lit_from(&with(40, 255), vec3(0.8, 0.0, 0.6)), CENTER, [srgb(0.04); 3]);
}

#[test]
fn occlusion_dims_only_the_ambient_light() {
    let mut file = quad_file(grey());
    file.json["materials"][0]["occlusionTexture"] =
        json!({"index": file.texture(1, &[[0, 255, 255, 255]], json!({})), "strength": 0.75});
    assert_color(&lit_from(&file, -Vec3::Z), CENTER, [srgb(0.25 * 0.08 * 0.54); 3]);
    assert_color(&shown(&file), CENTER, [srgb(3.0 * 0.49 / std::f32::consts::PI + 0.25 * 0.08 * 0.54); 3]);
}

/// Its normal map leans to (0.48, 0.36, 0.8).
fn bumpy() -> Gltf {
    let mut file = quad_file(grey());
    file.json["materials"][0]["normalTexture"] =
        json!({"index": file.texture(1, &[[189, 173, 230, 255]], json!({}))});
    file
}

#[test]
fn a_normal_map_gets_tangents_and_survives_mirroring() {
    let mut file = bumpy();
    assert_color(&lit_from(&file, vec3(0.6, 0.0, 0.8)), CENTER, grey_at(0.928));
    assert_color(&lit_from(&file, vec3(0.0, -0.6, 0.8)), CENTER, grey_at(0.424));
    file.json["nodes"][0]["scale"] = json!([-1, 1, 1]);
    assert_color(&lit_from(&file, vec3(-0.6, 0.0, 0.8)), CENTER, grey_at(0.928));
    assert_color(&lit_from(&file, vec3(0.0, -0.6, 0.8)), CENTER, grey_at(0.424));
}

#[test]
fn normals_stay_square_to_a_stretched_surface() {
    let mut file = quad_file(grey());
    file.set_attribute("NORMAL", &[[0.8, 0.0, 0.6]; 4]);
    file.json["nodes"][0]["scale"] = json!([16.0 / 9.0, 1, 1]);
    assert_color(&shown(&file), CENTER, grey_at(0.8));
}

#[test]
fn shading_follows_the_shape_with_deltas_of_normals_and_tangents_or_none() {
    let shaped = |file: &Gltf, to_light| {
        let (model, mut scene) = (file.model(), flat_scene());
        scene.to_light = Some(to_light);
        draw(&model, &alone(&model, &unshaped().with_slider("target_0", 1.0), Playback::default()), &scene)
    };
    let mut file = quad_file(grey());
    let tilt = file.floats(&[0.375, -0.375, -0.375, 0.375].map(|z| [0.0, 0.0, z]));
    file.primitive()["targets"] = json!([{"POSITION": tilt}]);
    assert_color(&shaped(&file, vec3(-0.28, 0.0, 0.96)), CENTER, grey_at(0.6));
    file.primitive()["targets"] = json!([{"NORMAL": file.floats(&[[0.0, 0.8, -0.4]; 4])}]);
    assert_color(&shaped(&file, Vec3::Z), CENTER, grey_at(0.6));

    let mut file = bumpy();
    file.set_attribute("TANGENT", &[[1.0, 0.0, 0.0, 1.0]; 4]);
    file.primitive()["targets"] = json!([{"TANGENT": file.floats(&[[-1.0, 1.0, 0.0]; 4])}]);
    assert_color(&shaped(&file, vec3(0.0, 0.6, 0.8)), CENTER, grey_at(0.928));
}

#[test]
fn made_up_normal_deltas_do_not_crease_at_a_uv_seam() {
    let mut file = quad_file(grey());
    file.json["materials"][0]["occlusionTexture"] = json!({"index": file.texture(1, &[[255; 4]], json!({}))});
    // Two squares side by side, with their own vertices along the edge that a target raises.
    let xs = [-1.0, 0.0, 0.0, -1.0, 0.0, 1.0, 1.0, 0.0];
    file.set_attribute(
        "POSITION",
        &std::array::from_fn::<_, 8, _>(|i| [xs[i], if i % 4 < 2 { -0.5 } else { 0.5 }, 0.0]),
    );
    file.set_attribute("NORMAL", &[[0.0, 0.0, 1.0]; 8]);
    file.set_attribute("TEXCOORD_0", &std::array::from_fn::<_, 8, _>(|i| [i as f32, 0.0]));
    file.primitive()["indices"] =
        file.shorts(&[0, 1, 2, 0, 2, 3, 4, 5, 6, 4, 6, 7].map(|index| [index])).into();
    file.primitive()["targets"] = json!([{"POSITION": file.floats(&xs.map(|x| [0.0, 0.0, 0.5 - x.abs()]))}]);
    file.json["meshes"][0]["weights"] = json!([1]);
    let picture = lit_from(&file, vec3(0.6, 0.0, 0.8));
    let [far_left, left, right, far_right] = [-0.9, -0.01, 0.01, 0.9].map(|x| pixel(&picture, x, 0.0)[0]);
    assert!(left.abs_diff(right) <= 3 && far_right > far_left + 60, "{far_left} {left} {right} {far_right}");
}

#[test]
fn a_back_face_shows_only_if_double_sided_and_is_lit_from_its_own_side() {
    let mut file = quad_file(grey());
    file.json["nodes"][0]["rotation"] = json!([0, 1, 0, 0]);
    assert_color(&shown(&file), CENTER, BLACK);
    file.json["materials"][0]["doubleSided"] = true.into();
    assert_color(&shown(&file), CENTER, grey_at(1.0));
}

#[test]
fn alpha_is_ignored_masked_or_blended() {
    let with = |mode: &str| {
        let mut file = unlit(
            json!({"alphaMode": mode, "alphaCutoff": 0.3, "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}),
        );
        file.texture(
            2,
            &[0, 64, 102, 255].map(|alpha| [255, 255, 255, alpha]),
            json!({"magFilter": NEAREST}),
        );
        file
    };
    assert_quarters(&with("OPAQUE"), [WHITE; 4]);
    assert_quarters(&with("MASK"), [BLACK, BLACK, WHITE, WHITE]);
    assert_quarters(&with("BLEND"), [0.0, 0.251, 0.4, 1.0].map(|light| [srgb(light); 3]));
}

#[test]
fn blended_parts_and_characters_are_drawn_far_to_near() {
    let glass = |color: [f32; 4]| json!({"alphaMode": "BLEND", "pbrMetallicRoughness": {"baseColorFactor": color}, "extensions": {"KHR_materials_unlit": {}}});
    for (z, expected) in [(1.0, [0.25, 0.5, 0.0]), (-1.0, [0.5, 0.25, 0.0])] {
        let mut file = quad_file(glass([1.0, 0.0, 0.0, 0.5]));
        let mut green = file.primitive().clone();
        green["material"] = file.push("materials", glass([0.0, 1.0, 0.0, 0.5])).into();
        file.push("meshes", json!({"primitives": [green]}));
        file.json["nodes"] = json!([{"mesh": 0, "children": [1]}, {"mesh": 1, "translation": [0, 0, z]}]);
        assert_color(&shown(&file), CENTER, expected.map(srgb));

        let model = quad_file(glass([1.0, 1.0, 1.0, 0.5])).model();
        let tinted = |z: f32, color| shapewright::ModelInstance {
            color,
            ..shapewright::ModelInstance::at(z * Vec3::Z)
        };
        let crowd = placed(&model, &[tinted(0.0, [255, 0, 0, 255]), tinted(z, [0, 255, 0, 255])]);
        assert_color(&draw(&model, &crowd, &flat_scene()), CENTER, expected.map(srgb));
    }
}

#[test]
fn every_primitive_mode_draws() {
    // The square is 32 pixels a side, and sits on pixels' centres.
    for (mode, indices, lit) in [
        (0, [0, 1, 2, 3], 4),
        (1, [0, 1, 2, 3], 64),
        (2, [0, 1, 2, 3], 128),
        (3, [0, 1, 2, 3], 96),
        (5, [0, 1, 3, 2], 1024),
        (6, [0, 1, 2, 3], 1024),
    ] {
        let mut file = unlit(json!({}));
        file.primitive()["mode"] = mode.into();
        file.primitive()["indices"] = file.shorts(&indices.map(|index| [index])).into();
        file.json["nodes"][0]["translation"] = json!([0.0156, 0.0156, 0]);
        let found = shown(&file).rgba.chunks(4).filter(|pixel| pixel[0] == 255).count();
        assert!(found.abs_diff(lit) <= lit / 24, "mode {mode} lit {found} pixels, not {lit}");
    }
}
