//! Exporting from the window.

use super::*;
use crate::app::editor::state::{ExportForm, Question};

/// A bumpy sheet, with enough triangles to simplify.
fn sheet() -> String {
    const SIDE: usize = 16;
    let vertex = |index: usize| {
        let [x, y] = [index % SIDE, index / SIDE].map(|place| place as f32 / SIDE as f32);
        format!("v {x} {y} {}\nvt {x} {y}\n", 0.1 * (5.0 * x).sin() * (4.0 * y).cos())
    };
    let face = |index: usize| {
        let corners = [1, 2, SIDE + 2, SIDE + 1].map(|step| format!("{0}/{0}", index + step));
        format!("f {}\n", corners.join(" "))
    };
    let faces = (0..SIDE * (SIDE - 1)).filter(|index| index % SIDE != SIDE - 1).map(face);
    (0..SIDE * SIDE).map(vertex).chain(faces).collect()
}

#[test]
fn typing_replaces_the_suggested_name_and_keeps_its_folder_and_extension() {
    let folder = tempfile::tempdir().unwrap();
    let mut bench = Bench::open(Some(&plain_model(folder.path())));
    for name in ["a.first.longer name", "二"] {
        bench.menu("File", "Export…");
        bench.click("Export to…");
        bench.0.event(egui::Event::Text(name.to_owned()));
        bench.press(Modifiers::NONE, Key::Enter);
        Model::open(folder.path().join(format!("{name}.glb"))).unwrap();
    }
}

#[test]
fn an_export_keeps_the_sliders_that_were_ticked() {
    let (folder, mut bench) = (tempfile::tempdir().unwrap(), Bench::open(None));
    bench.menu("File", "Export…");
    bench.click("Sliders that stay live");
    bench.settle();
    bench.click("All of Body");
    export_to(&mut bench, &folder.path().join("out.glb"));
    assert_eq!(Model::open(folder.path().join("out.glb")).unwrap().sliders().len(), 12);
}

/// Waits for the dialog to show the size, writes the file, and returns that size in bytes.
fn export_to(bench: &mut Bench, path: &Path) -> f64 {
    bench.wait_until(|editor| match &editor.app.question {
        Some(Question::Export(form)) => form.size.as_ref().is_some_and(|(plan, answer)| {
            plan.extension() == form.plan().extension() && answer.get().is_some()
        }),
        _ => false,
    });
    bench.settle();
    let label = bench.0.get_by_label_contains(" MB, as .").value().unwrap();
    bench.click("Export to…");
    bench.enter("Path", &path.to_string_lossy());
    1e6 * label.split(' ').nth(1).unwrap().parse::<f64>().unwrap()
}

#[test]
fn each_destination_gets_its_format_at_the_size_that_was_shown() {
    let (folder, mut bench) = (tempfile::tempdir().unwrap(), Bench::open(None));
    for (destination, name, mark) in [
        ("A game", "a.glb", "animations"),
        ("Blender", "a.usdz", "PXR-USDC"),
        ("A VRM app", "a.vrm", "VRMC_vrm"),
    ] {
        bench.menu("File", "Export…");
        bench.click(destination);
        let shown = export_to(&mut bench, &folder.path().join(name));
        let file = std::fs::read(folder.path().join(name)).unwrap();
        assert!((shown / file.len() as f64 - 1.0).abs() < 0.1, "{name}: {shown} and {}", file.len());
        assert!(file.windows(mark.len()).any(|window| window == mark.as_bytes()), "{name}");
    }
}

#[test]
fn quitting_waits_for_a_bake_and_stays_if_it_fails() {
    let (folder, mut bench) = (tempfile::tempdir().unwrap(), Bench::open(None));
    for (name, is_written) in [("nowhere/out.glb", false), ("out.glb", true)] {
        let (editor, path) = (&mut bench.0.state_mut().1, folder.path().join(name));
        editor.answer(Purpose::Export(editor.export_form().plan()), path.clone());
        editor.run(Command::Quit);
        assert!(!editor.app.may_quit());
        bench.settle();
        assert_eq!((bench.editor().app.may_quit(), path.exists()), (is_written, is_written));
    }
}

#[test]
fn a_bake_asks_before_it_takes_in_an_outside_image_or_replaces_a_level() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    ["download", "private"].into_iter().for_each(|name| std::fs::create_dir(path(name)).unwrap());
    image::RgbImage::new(2, 2).save(path("private/photo.png")).unwrap();
    std::fs::write(path("download/a.mtl"), "newmtl a\nmap_Kd ../private/photo.png\n").unwrap();
    std::fs::write(path("download/a.obj"), format!("mtllib a.mtl\nusemtl a\n{}", sheet())).unwrap();
    std::fs::write(path("out_LOD1.glb"), "Mine.").unwrap();
    let mut bench = Bench::open(Some(&path("download/a.obj")));
    for answer in ["Cancel", "Take them in"] {
        assert!(!path("out.glb").exists() && std::fs::read(path("out_LOD1.glb")).unwrap() == b"Mine.");
        let plan = ExportForm { levels: 2, ..bench.editor().export_form() }.plan();
        bench.0.state_mut().1.answer(Purpose::Export(plan), path("out.glb"));
        bench.settle();
        bench.click("Replace");
        bench.0.get_by_label_contains("photo.png");
        bench.click(answer);
    }
    let [full, coarse] = ["out.glb", "out_LOD1.glb"].map(|name| std::fs::read(path(name)).unwrap().len());
    assert!(coarse < full && Model::open(path("out_LOD1.glb")).is_ok());
    assert!(
        bench
            .editor()
            .app
            .report
            .contents
            .iter()
            .any(|line| line.contains("takes in") && line.contains("photo.png"))
    );
}

#[test]
fn labelled_pictures_follow_the_dialogs_ranges_which_are_saved_and_can_be_undone() {
    let (folder, mut bench) = (tempfile::tempdir().unwrap(), Bench::open(None));
    bench.menu("File", "Labelled pictures…");
    for (label, text) in
        [("Pictures", "2"), ("Width", "48"), ("Height", "32"), ("Seed", "7"), ("Above", "20")]
    {
        bench.0.get_by_role_and_label(Role::SpinButton, label).focus();
        bench.settle();
        bench.press(Modifiers::COMMAND, Key::A);
        bench.0.event(egui::Event::Text(text.to_owned()));
        bench.press(Modifiers::NONE, Key::Enter);
    }
    bench.tick("New light");
    bench.click("Write to…");
    bench.0.state_mut().1.app.gpu = Some(crate::Gpu::new().unwrap());
    bench.enter("Path", &folder.path().join("a.png").to_string_lossy());
    assert_eq!(bench.editor().app.problem, None);
    assert_eq!(image::image_dimensions(folder.path().join("a_0001.png")).unwrap(), (48, 32));
    assert_eq!(folder.path().read_dir().unwrap().count(), 2 * 2 + 3);

    let saved = bench.editor().text_for(&folder.path().join("a.json")).unwrap();
    let ranges = crate::scene::SceneDescription::from_json(&saved, folder.path()).unwrap().shuffle;
    assert_eq!((ranges.seed, ranges.pitch[0], ranges.keep), (Some(7), 20.0, vec![crate::scene::Kept::Light]));
    bench.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(bench.editor().document.shuffle, Default::default());
}

#[test]
fn an_export_s_warnings_are_not_folded_away() {
    let (folder, mut bench) = (tempfile::tempdir().unwrap(), Bench::open(None));
    let plan = ExportForm { kept: ["blnik".to_owned()].into(), ..bench.editor().export_form() }.plan();
    bench.0.state_mut().1.answer(Purpose::Export(plan), folder.path().join("out.glb"));
    bench.settle();
    bench.0.get_by_label_contains("blnik");
}
