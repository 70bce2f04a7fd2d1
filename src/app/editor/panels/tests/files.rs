//! Opening, reloading and saving files from the window.

use super::*;

#[derive(Debug)]
struct Dropped(std::path::PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        std::fs::read(&self.0).map_err(|error| error.to_string())
    }
}

#[test]
fn unsaved_work_is_asked_about_and_a_failed_load_leaves_it() {
    let (folder, mut bench) = (tempfile::tempdir().unwrap(), Bench::open(None));
    let path = |name: &str| folder.path().join(name).to_string_lossy().into_owned();
    bench.click("elder");
    let work = bench.editor().document.clone();
    bench.press(Modifiers::COMMAND, Key::Q);
    bench.click("Cancel");
    bench.press(Modifiers::COMMAND, Key::O);
    bench.enter("Path", &path("gone.glb"));
    bench.click("Discard");
    bench.0.get_by_label_contains("gone.glb");
    assert!(
        bench.editor().document == work
            && bench.editor().name().starts_with('•')
            && !bench.editor().app.wants_to_quit
    );

    bench.press(Modifiers::COMMAND, Key::Q);
    bench.click("Save");
    bench.enter("Path", &path("mine"));
    assert_eq!(
        CharacterShape::open(path("mine.json")).unwrap().sliders,
        work.groups[0].shape().unwrap().sliders
    );
    assert!(
        bench.editor().app.wants_to_quit
            && !bench.editor().is_unsaved()
            && bench.editor().app.recent.len() == 1
    );
}

#[test]
fn a_dropped_file_opens_and_reloads_when_it_changes_keeping_shape_and_camera() {
    let (folder, mut bench) = (tempfile::tempdir().unwrap(), Bench::open(None));
    let (model, shape) = (plain_model(folder.path()), folder.path().join("a.json"));
    let write = |value: f32| {
        std::fs::write(
            &shape,
            format!(r#"{{"target": "人形.glb", "sliders": [{{"name": "weight", "value": {value}}}]}}"#),
        )
        .unwrap()
    };
    write(0.5);
    bench.0.input_mut().dropped_files.push(std::sync::Arc::new(Dropped(shape.clone())));
    bench.settle();
    bench.0.get_by_label("Warnings (1)");
    bench.drag(pos2(900.0, 200.0), &[20.0, 60.0]);
    let camera = bench.editor().orbit;
    std::fs::copy(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/figure.glb"), model).unwrap();
    bench.wait_until(|editor| !editor.sliders().is_empty());
    assert_eq!(
        (bench.value("weight"), bench.editor().orbit, bench.editor().warnings.len()),
        (0.5, camera, 0)
    );
    write(-0.75);
    bench.wait_until(|editor| editor.group_shape().sliders[0].value == -0.75);
}

#[test]
fn a_name_typed_without_its_ending_does_not_replace_a_file_unasked() {
    let (folder, mut bench) = (tempfile::tempdir().unwrap(), Bench::open(None));
    let path = folder.path().join("tall.json");
    std::fs::write(&path, "{}").unwrap();
    bench.click("elder");
    bench.press(Modifiers::COMMAND, Key::S);
    bench.enter("Path", &path.with_extension("").to_string_lossy());
    assert_eq!(std::fs::read(&path).unwrap(), b"{}");
    bench.click("Replace");
    assert_eq!(CharacterShape::open(&path).unwrap().sliders, bench.editor().group_shape().sliders);
}

#[test]
fn edits_outlive_a_load_a_changed_shape_file_and_a_failed_device() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mine.json");
    std::fs::write(&path, "{}").unwrap();
    let mut bench = Bench::open(Some(&path));
    let editor = &mut bench.0.state_mut().1;
    editor.run(Command::Open(None));
    editor.apply_appearance(CharacterShape::default().with_slider("Weight", 0.5));
    bench.settle();
    bench.click("Cancel");
    assert_eq!(bench.value("weight"), 0.5);

    std::fs::write(&path, r#"{"ground": false}"#).unwrap();
    bench.wait_until(|editor| !editor.files.saved_shape().unwrap().ground);
    assert!(bench.value("weight") == 0.5 && bench.editor().is_unsaved());
    bench.click("elder");
    bench.0.get_by_label_contains("changed on disk");

    let message = bench.editor().rescued(anyhow::anyhow!("lost")).to_string();
    let rescued = message.split_once(" is in ").unwrap().1;
    assert_eq!(CharacterShape::open(rescued).unwrap().sliders, bench.editor().group_shape().sliders);
    std::fs::remove_file(rescued).unwrap();
}

#[test]
fn edits_outlive_a_job_that_ends_by_opening_a_model() {
    use crate::app::editor::state::{Activity, Outcome};
    let mut bench = Bench::open(None);
    bench.click("elder");
    let open = Command::Open(Some("builtin:human".into()));
    bench.0.state_mut().1.app.spawn(Activity::Installing, || Ok(Outcome::Chosen(open)));
    bench.settle();
    bench.click("Cancel");
    assert!(bench.editor().is_unsaved() && bench.editor().model_path().is_none());
}

#[test]
fn a_shape_file_that_comes_to_name_another_model_opens_it() {
    let folder = tempfile::tempdir().unwrap();
    let (model, path) = (plain_model(folder.path()), folder.path().join("mine.json"));
    std::fs::write(&path, "{}").unwrap();
    let mut bench = Bench::open(Some(&path));
    std::fs::write(&path, r#"{"target": "人形.glb"}"#).unwrap();
    bench.wait_until(|editor| editor.model_path() == Some(&model));
}

#[test]
fn a_shape_saved_for_the_figure_names_it() {
    let (folder, mut bench) = (tempfile::tempdir().unwrap(), Bench::open(None));
    let path = folder.path().join("mine.json");
    bench.0.state_mut().1.answer(Purpose::Save, path.clone());
    assert_eq!(CharacterShape::open(path).unwrap().target, Some("builtin:figure".into()));
}

#[test]
fn dropped_motion_plays_and_is_saved_with_a_corrected_map() {
    let (folder, mut bench) = (tempfile::tempdir().unwrap(), Bench::open(None));
    let motion = plain_model(folder.path());
    bench.click("Motion");
    bench.0.input_mut().dropped_files.push(std::sync::Arc::new(Dropped(motion)));
    bench.settle();
    let playing =
        |editor: &Editor| editor.models.first().clips()[editor.transport.clip.unwrap()].name.clone();
    assert_eq!(playing(bench.editor()), "walk_2");
    bench.enter("Search clips", "RUN_");
    bench.0.get_by_label("Play run_2").click();
    bench.settle();
    assert_eq!(playing(bench.editor()), "run_2");

    bench.more("Humanoid map");
    bench.0.get_by_label_contains("leftToes").click();
    bench.settle();
    bench.click("Joint of this bone");
    bench.click("none");
    let path = folder.path().join("mine.json");
    bench.0.state_mut().1.answer(Purpose::Save, path.clone());
    let shape = CharacterShape::open(path).unwrap();
    assert_eq!(shape.animations[0].file, Path::new("人形.glb"));
    for model in [bench.editor().models.first(), &Model::figure().unwrap().adapted_to(&shape).unwrap().0] {
        let map = model.humanoid().unwrap();
        assert!(!map.contains_key("leftToes") && map["rightToes"] == "toes_r");
        model.find_clip("run_2").unwrap();
    }
}

#[test]
fn an_authors_licence_terms_are_shown() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("doll.gltf");
    let meta = r#"{"specVersion": "1.0", "name": "Doll", "commercialUsage": "corporation"}"#;
    let text =
        format!(r#"{{"asset": {{"version": "2.0", "extras": {{"vrmMeta": [{meta}]}}}}, "nodes": [{{}}]}}"#);
    std::fs::write(&path, text).unwrap();
    let mut bench = Bench::open(Some(&path));
    bench.click("Licence terms of Doll");
    bench.0.get_by_label("Commercial use: corporation");
}
