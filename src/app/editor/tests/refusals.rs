//! Edits that are dropped whole, and those that must not be lost with them.

use super::*;
use crate::scene::AmbientSource;
use crate::{CharacterShape, Lighting, Shot};

#[test]
fn a_broken_model_or_a_photo_is_not_worn() {
    let mut session = Session::new();
    session.editor.set_proportion("bone", 0.5, 0.0);
    session.accept();
    let before = session.editor.document.clone();
    for name in ["broken.glb", "photo.png", "no-bin.gltf"] {
        assert!(session.take(&[name], Intent::As(Purpose::Wear(None))).unwrap().contains(name));
        session.editor.run(Command::Wear(session.path(name), None));
        assert!(session.settle().unwrap().contains(name));
        assert_eq!(session.editor.document, before);
    }
    session
        .run(Command::Answer(Purpose::Export(session.editor.export_form().plan()), session.path("out.glb")));
    assert!(session.path("out.glb").exists());
    session.run(Command::Undo);
    assert!(!session.editor.is_unsaved() && !session.editor.history.can_undo());
}

#[test]
fn a_scene_that_cannot_be_staged_is_never_saved() {
    let mut session = Session::of_scene();
    let before = session.editor.document.clone();
    let path = session.path("scene.json");
    let broken = session.path("no-bin.gltf");
    type Edit<'a> = &'a dyn Fn(&mut Session);
    let edits: [(&str, Edit); 3] = [
        ("too small", &|session| session.group().area = Some(SMALL_AREA.map(Into::into).into())),
        ("lost.bin", &|session| session.editor.add_group(Some(broken.clone()))),
        ("crosses itself", &|session| {
            session.group().area =
                Some([[0.0, 0.0], [9.0, 9.0], [9.0, 0.0], [0.0, 9.0]].map(Into::into).into())
        }),
    ];
    for (cause, edit) in edits {
        edit(&mut session);
        // The user saves before the edit has been validated.
        session.editor.answer(Purpose::Save, path.clone());
        assert!(session.settle().unwrap().contains(cause));
        assert_eq!(session.editor.document, before);
        assert_eq!(Shot::open(&path).unwrap().people().len(), 40);
        std::fs::remove_file(&path).unwrap();
    }
}

#[test]
fn a_shape_with_a_missing_clip_is_not_set() {
    let mut session = Session::new();
    session.editor.set_proportion("bone", 0.5, 0.0);
    session.editor.edit_shape(|shape| shape.set_color("*", "#7a4b32"));
    session.accept();
    let before = (session.editor.document.clone(), on_show(&session.editor));
    session.editor.set_shape_text(r#"{"animations": ["gone.bvh"]}"#, session.folder.path()).unwrap();
    assert!(session.settle().unwrap().contains("gone.bvh"));
    assert_eq!((session.editor.document.clone(), on_show(&session.editor)), before);
}

#[test]
fn edits_made_during_a_trial_outlive_its_refusal() {
    let mut session = Session::new();
    session.editor.run(Command::Wear(session.path("broken.glb"), None));
    session.editor.update(false);
    session.editor.set_proportion("bone", 0.5, 0.0);
    assert!(session.settle().is_some());
    let shape = session.editor.shape();
    assert_eq!((shape.wear.len(), shape.proportions.len()), (0, 1));

    session.run(Command::NewScene);
    session.group().count = Some(40);
    session.accept();
    session.group().area = Some(SMALL_AREA.map(Into::into).into());
    session.editor.update(false);
    session.group().seed = Some(9);
    session.editor.update(false);
    session.scene().light.exposure = 1.0;
    assert!(session.settle().is_some());
    assert_eq!(
        (session.group().area.clone(), session.group().seed, session.editor.scene.exposure),
        (None, Some(9), 1.0)
    );
    session.run(Command::Undo);
    assert_eq!((session.group().seed, session.editor.scene.exposure), (Some(9), 0.0));
}

#[test]
fn people_keep_their_own_edits_when_the_count_goes_down_and_up() {
    let mut crowd = Session::new();
    crowd.editor.document.set_crowd_size(40);
    for mut session in [Session::of_scene(), crowd] {
        let is_scene = session.editor.is_full_scene();
        let set_count = |session: &mut Session, count: usize| {
            if is_scene {
                session.group().count = Some(count as u64)
            } else {
                session.editor.document.set_crowd_size(count)
            }
            session.accept();
            assert_eq!(session.editor.person_count(), count);
        };
        session.accept();
        for index in [0, 30] {
            session.editor.pick(Some((0, index)));
            session.editor.set_proportion("bone", 0.75, 0.0);
            session.accept();
        }
        let before = on_show(&session.editor);
        set_count(&mut session, 1);
        assert_eq!(editor_of(&session.save("few.json")).person_count(), 1);
        set_count(&mut session, 40);
        assert_eq!(on_show(&session.editor), before);
    }
}

#[test]
fn undo_covers_light_and_exposure() {
    let mut session = Session::new();
    let light = |session: &Session| {
        (
            session.editor.scene.lighting,
            session.editor.shot.environment.is_some(),
            session.editor.scene.exposure,
        )
    };
    assert_eq!(session.take(&["sky.hdr"], Intent::Any), None);
    session.editor.document.light.exposure = 1.5;
    session.accept();
    assert!(session.take(&["broken.hdr"], Intent::Any).is_some());
    assert_eq!(session.editor.document.ambient_source(), AmbientSource::File(session.path("sky.hdr")));
    assert_eq!(light(&session), (Lighting::Environment, true, 1.5));
    session.run(Command::Undo);
    assert_eq!(light(&session), (Lighting::Environment, true, 0.0));
    session.run(Command::Undo);
    assert_eq!(light(&session), (Lighting::Studio, false, 0.0));
    session.run(Command::Redo);
    assert_eq!(light(&session), (Lighting::Environment, true, 0.0));
}

#[test]
fn an_undo_that_needs_a_deleted_file_is_refused() {
    let mut session = Session::new();
    session.run(Command::Wear(session.path("hat.obj"), Some("bone".to_owned())));
    session.editor.group_shape_mut().unwrap().wear.clear();
    session.accept();
    std::fs::remove_file(session.path("hat.obj")).unwrap();
    session.editor.run(Command::Undo);
    assert!(session.settle().unwrap().contains("hat.obj"));
    assert!(session.editor.shape().wear.is_empty() && session.editor.history.can_undo());
}

#[test]
fn a_shape_opens_without_its_missing_clip_and_keeps_naming_it() {
    let mut session = Session::new();
    session.write("mine.json", r#"{"target": "lever.fbx", "animations": ["gone.bvh", "tip.bvh"]}"#);
    session.run(Command::Open(Some(session.path("mine.json"))));
    let is_told =
        |session: &Session| session.editor.warnings.iter().any(|one| one.to_string().contains("gone.bvh"));
    assert!(is_told(&session) && session.editor.models.first().find_clip("tip").is_ok());
    session.editor.set_proportion("bone", 2.0, 0.0);
    assert_eq!(
        CharacterShape::open(session.save("mine.json")).unwrap().animations[0].file,
        Path::new("gone.bvh")
    );
    let text = session.editor.text_for(&session.path("mine.json")).unwrap();
    session.editor.set_shape_text(&text, session.folder.path()).unwrap();
    session.accept();

    session.write("gone.bvh", LEVER_MOTION);
    assert_eq!(session.take(&["gone.bvh"], Intent::Any), None);
    assert_eq!(session.editor.transport.clip, session.editor.models.first().find_clip("gone").ok());
    assert!(!is_told(&session) && session.editor.shape().animations.len() == 2);
}

#[test]
fn saving_a_scene_keeps_every_comment_and_what_is_unchanged() {
    let text = r#"// A yard.
{
  "set": [
    { "model": "./stone.obj", // Grey.
      "heading": 0 // Or 90.
    }
  ],
  "groups": [
    // Walkers.
    { "character": "lever.fbx", "count": 2, "path": [[-50, 0, 8], /* far */ [50, 0, 8]] },
    // Alone.
    { "character": "lever.fbx", "places": [[0, 0, 2, 180]], "clips": [ /* "wave", */ ] },
  ],
  "camera": [
    // None yet.
  ],
  "light": { "exposure": 0 /* Noon. */ }
}
"#;
    let mut session = Session::new();
    session.write("yard.json", text);
    session.run(Command::Open(Some(session.path("yard.json"))));
    assert_eq!(std::fs::read_to_string(session.save("yard.json")).unwrap(), text);

    session.scene().groups.remove(0);
    session.scene().set[0].heading = 45.0;
    session.editor.key_camera();
    session.write("elsewhere/note.txt", "");
    let path = session.save("elsewhere/yard.json");
    let saved = std::fs::read_to_string(&path).unwrap();
    for kept in [
        "// A yard.",
        "\"../stone.obj\", // Grey.",
        "45.0 // Or 90.",
        "// Walkers.",
        "/* far */",
        "// Alone.",
    ] {
        assert!(saved.contains(kept), "{kept} in {saved}");
    }
    assert!(
        ["/* \"wave\", */", "// None yet.", "/* Noon. */"].iter().all(|kept| saved.contains(kept)),
        "{saved}"
    );
    assert_eq!(on_show(&editor_of(&path)), on_show(&session.editor));
}
