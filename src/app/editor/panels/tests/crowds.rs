//! The panels for crowds, lineups and scenes.

use super::*;

#[test]
fn one_character_of_a_crowd_is_edited_alone() {
    let mut bench = Bench::open(None);
    bench.click("Crowd");
    bench.enter("size value", "4");
    let place = |bench: &Bench, index| {
        bench.editor().shot.crowds[0]
            .instance(bench.editor().shot.crowds[0].ids().nth(index).unwrap())
            .unwrap()
            .position
    };
    let (first, second) = (place(&bench, 0), place(&bench, 1));
    bench.click_at(second + 1.1 * glam::Vec3::Y);
    bench.enter("position y", "2");
    assert_eq!((place(&bench, 0), place(&bench, 1)), (first, second.with_y(2.0)));
    bench.more("All sliders");
    bench.enter("weight value", "1");
    assert!(bench.value("weight") == 1.0 && bench.editor().group_shape().sliders.is_empty());
    (0..2).for_each(|_| bench.press(Modifiers::COMMAND, Key::Z));
    assert_eq!(place(&bench, 1), second);
}

#[test]
fn recolouring_a_crowd_keeps_what_a_device_has_shaped() {
    let mut bench = Bench::open(None);
    bench.click("Crowd");
    bench.enter("size value", "5");
    let bodies = |bench: &Bench| {
        (0..5).map(|slot| bench.editor().shot.crowds[0].character(slot).body).collect::<Vec<_>>()
    };
    let before = bodies(&bench);
    ["Look", "Top", "Wear jacket", "Colours", "Colour of the material skin", "#7a472c"]
        .into_iter()
        .for_each(|label| bench.click(label));
    assert!(bodies(&bench) == before && bench.editor().is_unsaved());
}

#[test]
fn a_character_edited_alone_follows_the_options_and_is_asked_about() {
    let mut bench = Bench::open(None);
    bench.more("Options");
    bench.0.state_mut().1.document.set_crowd_size(2);
    bench.settle();
    let editor = &mut bench.0.state_mut().1;
    editor.pick(Some((0, 1)));
    editor.set_slider(0, 1.0);
    bench.settle();
    bench.click("Refit");
    let (crowd, id) = bench.editor().focused_person().unwrap();
    assert!(!crowd.shape(id).unwrap().refit);
    bench.press(Modifiers::COMMAND, Key::Q);
    bench.0.get_by_label("Save the scene first?");
}

#[test]
fn a_lineup_of_two_models_edits_and_bakes_whoever_is_clicked() {
    let folder = tempfile::tempdir().unwrap();
    plain_model(folder.path());
    let lineup = [("figure.json", "builtin:figure"), ("doll.json", "人形.glb")].map(|(name, target)| {
        std::fs::write(folder.path().join(name), format!(r#"{{"target": "{target}"}}"#)).unwrap();
        folder.path().join(name)
    });
    let subject = OpenRequest { lineup: lineup.into(), ..OpenRequest::default() }.open().unwrap();
    let template =
        crate::scene::GroupDescription { layout: Some(crate::scene::Layout::Lineup), ..Default::default() };
    let opened = OpenedDocument::new(subject.scene(&template), None).unwrap();
    let mut bench = Bench::open(None);
    bench.0.state_mut().1.replace(opened);
    bench.settle();
    let doll = &bench.editor().shot.crowds[1];
    let id = doll.ids().next().unwrap();
    assert_eq!(doll.playback(id).unwrap(), crate::Playback::clip(0));
    bench.click_at(doll.instance(id).unwrap().position + 1.1 * glam::Vec3::Y);
    bench.more("All sliders");
    bench.0.get_by_label("This model has no morph targets.");
    bench.more("Joints");
    bench.enter("scale value", "2");
    let path = folder.path().join("out.glb");
    let plan = bench.editor().export_form().plan();
    bench.0.state_mut().1.answer(Purpose::Export(plan), path.clone());
    bench.settle();
    let baked = Model::open(path).unwrap();
    assert!(baked.sliders().is_empty() && baked.capsule(&Default::default()).unwrap().half_height > 1.4);
    bench.click("Back to everyone");
    assert_eq!(bench.value("weight"), 0.0);
}

#[test]
fn someone_in_a_crowd_is_turned_by_a_heading_and_everyone_gets_a_range_of_heights() {
    let mut bench = Bench::open(None);
    bench.click("Crowd");
    bench.enter("size value", "3");
    bench.click("Heights from");
    bench.enter("least height", "100");
    assert_eq!(bench.editor().shape().variety.heights.unwrap()[0], 1.0);
    bench.0.state_mut().1.pick(Some((0, 1)));
    bench.settle();
    bench.enter("heading value", "90");
    let instance = bench.editor().picked_edit().unwrap().instance.unwrap();
    assert!(instance.tangent.cross(instance.normal).abs_diff_eq(glam::Vec3::X, 1e-5));
}

#[test]
fn a_scene_is_made_edited_and_saved_and_gives_the_same_people_and_camera() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mine.json");
    let mut bench = Bench::open(None);
    bench.menu("File", "New scene");
    bench.enter("count value", "12");
    bench.click("Draw a path");
    [[-3.0, 0.0], [0.0, 1.0], [3.0, 0.0]]
        .into_iter()
        .for_each(|[x, z]| bench.click_at(glam::vec3(x, 0.0, z)));
    bench.click("Done");
    let path_of = |bench: &Bench| bench.editor().shot.description.groups[0].path.clone();
    assert!(path_of(&bench).unwrap()[1].place.distance(glam::Vec2::Y) < 0.05);
    bench.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(path_of(&bench), None);
    bench.press(Modifiers::COMMAND, Key::Y);

    bench.0.state_mut().1.transport.clock = 2.5;
    bench.click("Key the camera");
    bench.click("Follow the keys");
    bench.0.state_mut().1.pick(Some((0, 4)));
    bench.more("All sliders");
    bench.enter("weight value", "0.9");
    bench.0.state_mut().1.answer(Purpose::Save, path.clone());
    bench.settle();

    let mut shot = crate::Shot::open(&path).unwrap();
    shot.seek(2.5).unwrap();
    let everyone = |crowd: &crate::Crowd| -> Vec<_> {
        crowd
            .ids()
            .map(|id| {
                (
                    crowd.instance(id).unwrap(),
                    crowd.playback(id).unwrap(),
                    crowd.shape(id).unwrap().appearance(),
                )
            })
            .collect()
    };
    let saved = everyone(&shot.crowds()[0]);
    assert!(
        saved.len() == 12
            && saved[4].2.sliders.iter().any(|slider| slider.name == "weight" && slider.value == 0.9)
    );
    assert_eq!(saved, everyone(&bench.editor().shot.crowds[0]));
    assert_eq!(shot.scene(), bench.editor().drawn_scene());
    assert!(!bench.editor().is_unsaved() && bench.editor().app.problem.is_none());
}

#[test]
fn a_group_is_sent_somewhere_and_its_cue_and_a_camera_key_are_dragged() {
    let mut bench = Bench::open(None);
    bench.menu("File", "New scene");
    bench.enter("count value", "12");
    for (tool, [x, z]) in
        [("Draw a start", [-3.0, 0.0]), ("Draw a goal", [2.0, 0.0]), ("Draw what to avoid", [-0.5, -0.5])]
    {
        bench.click(tool);
        [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]]
            .into_iter()
            .for_each(|[right, near]| bench.click_at(glam::vec3(x + right, 0.0, z + near)));
        bench.click("Done");
    }
    bench.click("stay");
    bench.tick("Show where they can walk");
    let shot = &bench.editor().shot;
    assert!(shot.walkable_floor(0).iter().any(|polygon| polygon.is_avoided));
    assert!(shot.routes(0).iter().all(|route| route[0].x < -1.9 && route[route.len() - 1].x > 1.9));

    let transport = &mut bench.0.state_mut().1.transport;
    (transport.clock, transport.playing) = (2.0, false);
    bench.click("Key the camera");
    bench.click("Add a cue");
    let times = |bench: &Bench| {
        let scene = &bench.editor().shot.description;
        [scene.camera[0].time, scene.groups[0].cues[0].time]
    };
    for marker in ["Camera key 1", "Cue 1 of group 1"] {
        bench.drag(bench.0.get_by_label(marker).rect().center(), &[20.0, 60.0]);
    }
    let [key, cue] = times(&bench);
    assert!(key > 2.5 && key == cue, "{key} and {cue}");
    bench.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(times(&bench), [key, 2.0]);

    let folder = tempfile::tempdir().unwrap();
    bench.0.state_mut().1.answer(Purpose::Save, folder.path().join("mine.json"));
    bench.settle();
    let mut saved = crate::Shot::open(folder.path().join("mine.json")).unwrap();
    saved.seek(key).unwrap();
    assert!(saved.people() == bench.editor().shot.people() && bench.editor().app.problem.is_none());
}

#[test]
fn a_zoom_into_a_crowd_ends_at_a_face() {
    let mut bench = Bench::open(None);
    bench.click("Crowd");
    bench.enter("size value", "400");
    let picture = bench.0.get_by_label("Picture").rect();
    bench.0.hover_at(picture.center() + vec2(0.0, 40.0));
    for _ in 0..60 {
        bench.0.event(egui::Event::Zoom(1.1));
        bench.0.step();
    }
    let eye = bench.editor().scene.camera.eye;
    assert!((1.1..2.2).contains(&eye.y), "{eye}");
}

#[test]
fn a_drag_in_a_large_crowd_reaches_everyone_when_it_ends() {
    let mut bench = Bench::open(None);
    bench.click("Crowd");
    bench.enter("size value", "500");
    let editor = &mut bench.0.state_mut().1;
    let frowning = |editor: &Editor| {
        let crowd = &editor.shot.crowds[0];
        crowd
            .ids()
            .filter(|&id| {
                crowd.shape(id).unwrap().sliders.iter().any(|one| one.name == "frown" && one.value == 1.0)
            })
            .count()
    };
    editor.group_shape_mut().unwrap().set_slider("frown", 1.0);
    editor.update(true);
    assert_eq!(frowning(editor), 200);
    editor.update(false);
    assert_eq!(frowning(editor), 500);
}

#[test]
fn a_crowd_of_realistic_people_gets_a_population_and_ages() {
    let mut bench = Bench::open(Some("builtin:human".as_ref()));
    bench.click("Crowd");
    bench.enter("size value", "4");
    bench.click("workers");
    bench.click("Ages from");
    bench.enter("least age", "40");
    let crowd = &bench.editor().people()[0];
    for shape in crowd.ids().map(|id| crowd.shape(id).unwrap()) {
        let age = shape.sliders.iter().find(|slider| slider.name == "age").unwrap().value;
        assert!(age > 0.26 && shape.show.iter().any(|part| part == "hard_hat"), "{shape:?}");
    }
    bench.enter("size value", "1");
    assert_eq!((bench.editor().person_count(), &bench.editor().app.problem), (1, &None));
}
