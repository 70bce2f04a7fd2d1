//! The panels that edit one character.

use super::*;

#[test]
fn a_whole_drag_is_one_step_of_undo() {
    let mut bench = Bench::open(None);
    bench.click("Body");
    bench.enter("belly value", "-0.25");
    let camera = bench.editor().orbit;
    bench.drag(bench.0.get_by_role_and_label(Role::Slider, "weight").rect().center(), &[10.0, 25.0, 400.0]);
    assert_eq!((bench.value("weight"), bench.value("belly"), bench.editor().orbit), (1.0, -0.25, camera));
    bench.press(Modifiers::COMMAND, Key::Z);
    assert_eq!((bench.value("weight"), bench.value("belly")), (0.0, -0.25));
    bench.menu("Edit", "Undo");
    assert!(!bench.editor().is_unsaved() && !bench.editor().history.can_undo());
    (0..2).for_each(|_| bench.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z));
    assert_eq!((bench.value("weight"), bench.value("belly")), (1.0, -0.25));
}

#[test]
fn presets_locks_resets_and_search() {
    let mut bench = Bench::open(None);
    bench.click("baker");
    let (weight, jaw) = (bench.value("weight"), bench.value("jaw"));
    bench.more("All sliders");
    bench.click("Lock weight");
    bench.click("Randomise");
    assert!(weight > 0.3 && bench.value("weight") == weight && bench.value("jaw") != jaw);
    bench.click("Reset Body");
    assert!(bench.value("weight") == 0.0 && bench.value("jaw") != 0.0);
    bench.click("Reset all");
    assert_eq!(*bench.editor().shape(), CharacterShape::default());
    bench.enter("Search sliders", "NOSE");
    assert_eq!(
        bench.0.query_all_by_role(Role::Slider).count(),
        5 + 1,
        "three noses, two sneers and the timeline"
    );
}

#[test]
fn under_joints_a_click_on_the_character_picks_a_joint_whose_edits_are_mirrored() {
    let mut bench = Bench::open(None);
    bench.0.state_mut().1.transport.clip = None;
    bench.more("Joints");
    bench.click_at(glam::vec3(0.0, 1.5, 0.0));
    let chosen = |bench: &Bench| bench.editor().model().nodes()[bench.editor().joint.unwrap()].name.clone();
    assert_eq!((chosen(&bench).as_str(), bench.0.state().0.tab), ("head", Tab::Joints));
    bench.enter("Search joints, or click the character", "thigh");
    bench.click("thigh_r");
    bench.enter("scale value", "1.5");
    bench.click("Mirror");
    bench.enter("length value", "0.05");
    assert_eq!(
        ["thigh_l", "thigh_r"].map(|joint| bench.editor().proportion(joint)),
        [(1.5, 0.0), (1.5, 0.05)]
    );
}

#[test]
fn a_model_with_no_targets_offers_synthesis_and_options_are_edits() {
    let folder = tempfile::tempdir().unwrap();
    let mut bench = Bench::open(Some(&plain_model(folder.path())));
    assert_eq!(bench.editor().name(), "人形.glb");
    bench.click("Body");
    bench.click("Make sliders from its skeleton");
    bench.enter("leg_girth value", "1");
    bench.more("Options");
    bench.click("Ground");
    assert!(
        !bench.editor().group_shape().ground
            && bench.value("leg_girth") == 1.0
            && bench.editor().warnings.is_empty()
    );
    (0..3).for_each(|_| bench.press(Modifiers::COMMAND, Key::Z));
    assert!(bench.editor().sliders().is_empty());
}

#[test]
fn the_timeline_pauses_steps_and_cross_fades() {
    let mut bench = Bench::open(None);
    bench.press(Modifiers::NONE, Key::Space);
    bench.click("Next frame");
    assert_eq!((bench.editor().transport.playing, bench.editor().scene.time), (false, 1.0 / 30.0));
    bench.click("Play");
    bench.click("Clip");
    bench.click("run");
    let playback = bench.editor().focused_person().and_then(|(crowd, id)| crowd.playback(id).ok()).unwrap();
    let fade = playback.fades[0].unwrap();
    assert_eq!((fade.from.clip(), playback.current.clip(), fade.seconds > 0.0), (Some(0), Some(2), true));
}

#[test]
fn inspecting_hides_parts_and_follows_the_chosen_slider() {
    let mut bench = Bench::open(None);
    bench.click("Body");
    bench.0.get_by_role_and_label(Role::Slider, "belly").hover();
    bench.settle();
    bench.click("Look");
    bench.click("Parts");
    bench.click("Show hair");
    ["More", "Inspect", "Skeleton", "Capsule", "Wireframe", "Slider reach"]
        .into_iter()
        .for_each(|label| bench.click(label));
    let (panels, editor) = bench.0.state();
    assert_eq!((editor.shows("hair"), editor.debug_view), (false, Some(DebugView::SliderReach(Some(2)))));
    assert!(panels.overlay.shows_skeleton && panels.overlay.shows_capsule && editor.has_wireframe);
}

#[test]
fn the_look_is_chosen_randomised_undone_and_saved_with_its_comments() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("me.json");
    std::fs::write(&path, "// Mine.\n{}").unwrap();
    let mut bench = Bench::open(Some(&path));
    bench.click("Look");
    ["Top", "Wear dress", "Bottom", "Wear shorts", "Hat", "Wear cap", "Lock the choice of cap"]
        .into_iter()
        .for_each(|label| bench.click(label));
    ["Colours", "Colour of the material skin", "#7a472c", "Another colour for skin"]
        .into_iter()
        .for_each(|label| bench.click(label));
    assert_eq!(bench.editor().shape().show, ["shorts", "cap"]);
    assert!(bench.editor().shows("shirt") && !bench.editor().shows("trousers"));
    bench.enter("Hex colour", "#123456");
    let chosen = bench.editor().shape().clone();
    ["Colour of the material skin", "Lock the colour of skin"]
        .into_iter()
        .for_each(|label| bench.click(label));
    for _ in 0..3 {
        bench.click("Randomise the look");
        let editor = bench.editor();
        assert!(editor.shape().colors.len() > 4 && editor.shape().sliders.is_empty() && editor.shows("cap"));
        assert_eq!(editor.color_of("skin").0.to_string(), "#123456");
    }
    (0..3).for_each(|_| bench.press(Modifiers::COMMAND, Key::Z));
    assert_eq!(*bench.editor().shape(), chosen);

    bench.click("Parts");
    bench.click("Show glasses");
    bench.0.state_mut().1.run(Command::Wear(plain_model(folder.path()), Some("hand_r".to_owned())));
    bench.wait_until(|editor| editor.shows("人形"));
    bench.press(Modifiers::COMMAND, Key::S);
    let saved = CharacterShape::open(&path).unwrap();
    assert_eq!(
        (&saved.colors, &saved.show, &saved.hide[..]),
        (&chosen.colors, &chosen.show, &["glasses".to_owned()][..])
    );
    assert_eq!(saved.wear[0].file, Path::new("人形.glb"));
    assert!(std::fs::read_to_string(&path).unwrap().starts_with("// Mine."));
}

#[test]
fn a_character_alone_has_full_detail_unless_its_levels_are_inspected() {
    let mut bench = Bench::open(None);
    let is_simplified = |bench: &Bench| bench.editor().drawn_scene().detail_tolerance > 0.0;
    assert!(!is_simplified(&bench));
    ["More", "Inspect", "Detail level"].into_iter().for_each(|label| bench.click(label));
    assert!(is_simplified(&bench));
    bench.click("Normal");
    bench.0.state_mut().1.document.set_crowd_size(4);
    assert!(is_simplified(&bench));
}

#[test]
fn measures_that_were_set_hold_and_a_build_stands_on_the_floor() {
    use crate::Measure::{Height, Waist};
    let mut bench = Bench::open(None);
    bench.click("Body");
    bench.click("Measures");
    bench.enter("waist value", "950 mm");
    bench.click("inches");
    bench.enter("height value", "72");
    let measures = |bench: &Bench| bench.editor().models.first().measures(bench.editor().shape()).unwrap();
    assert!(
        (measures(&bench)[&Height] - 1.8288).abs() < 0.002 && (measures(&bench)[&Waist] - 0.95).abs() < 0.002
    );
    bench.click("Shape");
    bench.enter("leg length value", "0.6");
    assert!(measures(&bench)[&Height] < 1.6 && bench.editor().scene.ground.unwrap().abs() < 0.02);
    (0..3).for_each(|_| bench.press(Modifiers::COMMAND, Key::Z));
    assert_eq!(*bench.editor().shape(), CharacterShape::default());
}

#[test]
fn errors_can_be_read_on_the_panel() {
    let context = egui::Context::default();
    theme::apply(&context);
    let visuals = context.global_style().visuals.clone();
    let luminance = |color: egui::Color32| {
        glam::Vec4::from(egui::Rgba::from(color).to_array()).dot(glam::vec4(0.2126, 0.7152, 0.0722, 0.0))
    };
    assert!((luminance(visuals.error_fg_color) + 0.05) / (luminance(visuals.panel_fill) + 0.05) > 7.0);
}
