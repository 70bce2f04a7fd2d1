//! The rules for sliders, proportions, capsules and shape files, against cases worked out by hand.

use crate::support::*;
use serde_json::json;
use shapewright::{Capsule, CharacterShape, JointProportion, Model, Playback, ShapeSlider};

fn sliders(values: &[(&str, f32)]) -> CharacterShape {
    let mut shape = unshaped();
    shape.sliders = values.iter().map(|&(name, value)| ShapeSlider { name: name.into(), value }).collect();
    shape
}

/// The arm's sliders put its first corner at `x` and its last at `z`.
#[track_caller]
fn assert_morphed(model: &Model, values: &[(&str, f32)], playback: Playback, [x, z]: [f32; 2]) {
    assert_posed(model, &sliders(values), playback, 1.0, &[[x, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 2.0, z]]);
}

#[test]
fn sliders_resolve_by_the_five_rules() {
    let targets = ["a", "b+", "b-", "half+", "both", "both-"].map(String::from);
    let weights = |values: &[(&str, f32)]| sliders(values).resolve_sliders(&targets).weights;
    assert_eq!(weights(&[("a", 7.0), ("b", -7.0)]), [1.0, 0.0, 1.0, 0.0, 0.0, 0.0], "values are clamped");
    assert_eq!(weights(&[("a", -0.5), ("both", -0.5)]), [0.0; 6], "an exact name has no negative side");
    assert_eq!(weights(&[("b", 0.25), ("half", 0.5)]), [0.0, 0.25, 0.0, 0.5, 0.0, 0.0]);
    assert_eq!(weights(&[("half", -0.5)]), [0.0; 6], "half a pair serves its own side");
    assert_eq!(
        weights(&[("b", 0.25), ("b+", 0.5), ("a", 0.75), ("a", 0.75)]),
        [1.0, 0.75, 0.0, 0.0, 0.0, 0.0]
    );
    assert_eq!(sliders(&[("half", -1.0), ("c", 1.0)]).resolve_sliders(&targets).unresolved, ["c"]);
}

#[test]
fn sliders_move_vertices_by_those_rules() {
    let (model, rest) = (arm().model(), Playback::default());
    assert_morphed(&model, &[("wide", 0.5), ("bump", 9.0)], rest, [1.5, 1.0]);
    assert_morphed(&model, &[("wide", -0.5), ("bump", -1.0)], rest, [0.75, 0.0]);
    assert_morphed(&model, &[("wide", 0.75), ("wide+", 0.75), ("nothing", 1.0)], rest, [2.0, 0.0]);
    assert_morphed(&model, &[(" BUMP ", 0.5)], rest, [1.0, 0.5]);
}

#[test]
fn a_default_weight_holds_until_a_slider_names_its_target() {
    let mut file = arm();
    file.json["meshes"][0]["weights"] = json!([0.5, 0, 0.25]);
    assert_morphed(&file.model(), &[], Playback::default(), [1.5, 0.25]);
    assert_morphed(&file.model(), &[("bump", 0.0)], Playback::default(), [1.5, 0.0]);
}

#[test]
fn a_weight_track_replaces_defaults_and_adds_to_sliders() {
    let mut file = arm();
    file.json["meshes"][0]["weights"] = json!([0.5, 0, 0]);
    let [gentle, strong] = [0.25, 1.5]
        .map(|bump| Playback::clip(file.clip(4, "weights", "LINEAR", &[[0.0]], &[[0.0], [0.0], [bump]])));
    let model = file.model();
    assert_morphed(&model, &[], gentle, [1.0, 0.25]);
    assert_morphed(&model, &[("bump", 0.5), ("wide", 0.25)], gentle, [1.25, 0.75]);
    assert_morphed(&model, &[("bump", 1.0)], gentle, [1.0, 1.0]);
    assert_morphed(&model, &[("bump", 1.0)], strong, [1.0, 1.5]);
}

#[test]
fn a_slider_drives_every_mesh_that_has_its_target() {
    let mut file = arm();
    let primitive = json!({"mode": 0, "attributes": {"POSITION": file.floats(&[[5.0, 0.0, 0.0]])}, "targets": [{"POSITION": file.floats(&[[0.0, 2.0, 0.0]])}]});
    file.json["nodes"][0]["mesh"] =
        file.push("meshes", json!({"primitives": [primitive], "extras": {"targetNames": ["bump"]}})).into();
    let (model, shape) = (file.model(), sliders(&[("bump", 0.5), ("wide", 1.0)]));
    assert_posed(
        &model,
        &shape,
        Playback::default(),
        0.0,
        &[[2.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 2.0, 0.5], [5.0, 1.0, 0.0]],
    );
    assert_eq!(model.shape_warnings(&shape), []);
    let listed: Vec<_> =
        model.sliders().into_iter().map(|slider| (slider.name, slider.min, slider.max)).collect();
    assert_eq!(listed, [("bump".to_owned(), 0.0, 1.0), ("wide".to_owned(), -1.0, 1.0)]);
}

#[test]
fn scale_reaches_everything_below_and_length_pushes_only_children() {
    let (model, rest) = (arm().model(), Playback::default());
    let posed = |joint, scale, length, expected: [[f32; 3]; 3]| {
        assert_posed(&model, &unshaped().with_proportion(joint, scale, length), rest, 0.0, &expected);
    };
    posed("elbow", 2.0, 0.0, [[1.0, 0.0, 0.0], [2.0, 1.0, 0.0], [0.0, 3.0, 0.0]]);
    posed("shoulder", 1.0, 0.5, [[1.0, 0.0, 0.0], [1.0, 1.5, 0.0], [0.0, 2.5, 0.0]]);
    posed("elbow", 2.0, 0.5, [[1.0, 0.0, 0.0], [2.0, 1.0, 0.0], [0.0, 4.0, 0.0]]);
}

#[test]
fn scales_multiply_and_lengths_add() {
    let mut shape = unshaped();
    shape.proportions = [(2.0, 0.25), (1.5, 0.75)]
        .map(|(scale, length)| JointProportion { joint: "elbow".into(), scale, length })
        .into();
    assert_posed(
        &arm().model(),
        &shape,
        Playback::default(),
        0.0,
        &[[1.0, 0.0, 0.0], [3.0, 1.0, 0.0], [0.0, 7.0, 0.0]],
    );
}

#[test]
fn proportions_hold_under_rotation_translation_and_scale_tracks() {
    let mut file = arm();
    let slide = file.clip(3, "translation", "STEP", &[[0.0]], &[[1.0, 1.0, 0.0]]);
    let grow = file.clip(2, "scale", "STEP", &[[0.0]], &[[3.0; 3]]);
    let (model, shape) = (file.model(), unshaped().with_proportion("elbow", 2.0, 0.5));
    assert_posed(
        &model,
        &shape,
        Playback::clip(0),
        1.0,
        &[[1.0, 0.0, 0.0], [0.0, 3.0, 0.0], [-3.0, 1.0, 0.0]],
    );
    assert_posed(
        &model,
        &shape,
        Playback::clip(slide),
        0.0,
        &[[1.0, 0.0, 0.0], [2.0, 1.0, 0.0], [2.0, 4.0, 0.0]],
    );
    assert_posed(
        &model,
        &shape,
        Playback::clip(grow),
        0.0,
        &[[1.0, 0.0, 0.0], [6.0, 1.0, 0.0], [0.0, 10.0, 0.0]],
    );
}

#[test]
fn length_is_in_metres_on_a_scaled_rig_and_spares_a_child_on_the_joint() {
    let shape = unshaped().with_proportion("elbow", 1.0, 0.5);
    let mut file = arm();
    file.json["nodes"][0]["scale"] = json!([0.01, 0.01, 0.01]);
    assert_posed(
        &file.model(),
        &shape,
        Playback::default(),
        0.0,
        &[[0.01, 0.0, 0.0], [0.01, 0.01, 0.0], [0.0, 0.52, 0.0]],
    );
    let mut file = arm();
    file.json["nodes"][3]["translation"] = json!([0, 0, 0]);
    assert_posed(
        &file.model(),
        &shape,
        Playback::default(),
        0.0,
        &[[1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]],
    );
}

#[test]
fn a_shared_joint_name_reaches_all_with_a_warning() {
    let mut file = arm();
    file.json["nodes"][1]["name"] = "elbow".into();
    let (model, shape) = (file.model(), unshaped().with_proportion("elbow", 2.0, 0.0));
    assert_posed(
        &model,
        &shape,
        Playback::default(),
        0.0,
        &[[2.0, 0.0, 0.0], [4.0, 2.0, 0.0], [0.0, 6.0, 0.0]],
    );
    assert_says(&model.shape_warnings(&shape)[0], &["2 joints", "elbow"]);
}

#[test]
fn unknown_names_are_warned_of_with_the_nearest() {
    let shape =
        sliders(&[("bumb", 1.0)]).with_proportion("elbo", 2.0, 0.0).with_proportion("wrist", 1.0, 0.0);
    let warnings = arm().model().shape_warnings(&shape);
    assert_eq!(warnings.len(), 2);
    assert_says(&warnings[0], &["\"bumb\"", "\"bump\""]);
    assert_says(&warnings[1], &["\"elbo\"", "\"elbow\""]);
    assert_eq!(shape.unresolved_joints(|name| name == "wrist"), ["elbo"]);
}

#[test]
fn the_capsule_follows_the_skeletons_height_and_the_roots_scale() {
    let mut file = arm();
    file.json["scenes"][0]["extras"] = json!({"capsule": {"half_height": 1.0, "radius": 0.25}});
    let capsule = |joint, scale, length| {
        file.model().capsule(&unshaped().with_proportion(joint, scale, length)).unwrap()
    };
    assert_eq!(capsule("elbow", 1.0, 1.0), Capsule { half_height: 1.5, radius: 0.25 });
    assert_eq!(capsule("shoulder", 2.0, 0.0), Capsule { half_height: 2.0, radius: 0.5 });
    assert_eq!(arm().model().capsule(&unshaped()).unwrap().half_height, 1.0);
}

#[test]
fn a_shape_file_reads_the_same_however_it_was_saved() {
    let clean = r#"{"sliders": [{"name": "größe", "value": 0.5}], "proportions": [{"joint": "head"}]}"#;
    let typed = "// mine\r\n{\"sliders\": [{\"name\": \"größe\", \"value\": 0.5,},], /* big */\r\n\"proportions\": [{\"joint\": \"head\"}],}";
    let wide: Vec<u8> = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let mut expected = unshaped().with_slider("größe", 0.5).with_proportion("head", 1.0, 0.0);
    expected.asset_id = "tall".into();
    let folder = tempfile::tempdir().unwrap();
    for bytes in
        [clean.into(), format!("\u{feff}{typed}").into_bytes(), wide, serde_json::to_vec(&expected).unwrap()]
    {
        std::fs::write(folder.path().join("tall.json"), bytes).unwrap();
        assert_eq!(CharacterShape::open(folder.path().join("tall.json")).unwrap(), expected);
    }
    assert_eq!(CharacterShape::from_json("{}").unwrap(), unshaped());
}

#[test]
fn a_bad_shape_file_says_what_is_wrong() {
    for (text, words) in [
        ("{\n\"slider\": []}", &["line 2", "\"slider\"", "\"sliders\""][..]),
        ("{\"sliders\": [\n\n{\"name\": \"a\", \"valeu\": 1}]}", &["line 3", "\"value\""]),
        (r#"{"proportions": [{"joint": "head", "scale": 0}]}"#, &["head", "positive"]),
        (r#"{"sliders": [{"name": "a", "value": "big"}]}"#, &["line 1"]),
        (r#"{"sliders": [], "sliders": []}"#, &["duplicate", "sliders"]),
        ("[]", &["object"]),
    ] {
        assert_says(CharacterShape::from_json(text).unwrap_err(), words);
    }
}
