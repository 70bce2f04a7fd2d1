//! The built-in character: its generator, its sliders, its clips and its presets.

#[path = "../../assets/generator/figure/mod.rs"]
mod generator;

use crate::support::{StrictIterator, lowest, max_distance, showing_only};
use shapewright::glam::Vec3;
use shapewright::{CharacterShape, Model, Playback, Result};
use std::path::{Path, PathBuf};

fn asset(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("assets").join(name)
}

fn at_rest(model: &Model, shape: &CharacterShape) -> Result<Vec<Vec3>> {
    model.posed_vertices(shape, Playback::default(), 0.0)
}

fn in_clip(model: &Model, shape: &CharacterShape, clip: &str, time: f32) -> Result<Vec<Vec3>> {
    model.posed_vertices(shape, Playback::clip(model.find_clip(clip)?), time)
}

#[test]
fn the_generator_reproduces_the_asset() {
    let committed = std::fs::read(asset("figure.glb")).unwrap();
    // `assert_eq!` would print megabytes.
    assert!(generator::generate() == committed, "run `cargo run --example figure`");
    assert!(generator::generate_gestures() == std::fs::read(asset("gestures.glb")).unwrap());
}

#[test]
fn it_has_the_parts_of_a_full_character() -> Result<()> {
    let model = Model::figure()?;
    assert!(model.warnings().is_empty(), "{:?}", model.warnings());
    assert!((8_000..=25_000).contains(&at_rest(&model, &CharacterShape::default())?.len()));
    assert!(model.materials().len() >= 5);

    let sliders = model.sliders();
    assert!(sliders.len() >= 24);
    let shaping = || sliders.iter().filter(|slider| slider.group.as_deref() != Some("Expression"));
    assert!(2 * shaping().filter(|slider| slider.min < 0.0).count() > shaping().count());
    assert!(sliders.iter().all(|slider| slider.group.is_some()));
    for (group, names) in [
        ("Body", &["weight", "muscle", "belly", "chest", "hips", "shoulders", "arms", "legs", "age"][..]),
        ("Face", &["jaw", "nose_size", "eye_size", "ear_size", "brow_ridge", "cheeks"]),
        ("Expression", &["smile", "blink"]),
    ] {
        for name in names {
            let slider = sliders.iter().find(|slider| slider.name == *name);
            assert_eq!(slider.and_then(|slider| slider.group.as_deref()), Some(group), "{name}");
        }
    }
    for clip in ["idle", "walk", "run", "wave"] {
        model.find_clip(clip)?;
    }
    Ok(())
}

#[test]
fn every_end_of_every_slider_moves_vertices() -> Result<()> {
    let model = Model::figure()?;
    let plain = at_rest(&model, &CharacterShape::default())?;
    assert!(!model.sliders().is_empty());
    // The viseme of silence is the face at rest.
    for slider in model.sliders().into_iter().filter(|slider| slider.name != "viseme_sil") {
        for end in [slider.min, slider.max].into_iter().filter(|&end| end != 0.0) {
            let shaped = at_rest(&model, &CharacterShape::default().with_slider(&slider.name, end))?;
            let moved = max_distance(&plain, &shaped);
            assert!(moved > 0.001, "{} at {end} moves only {moved} m", slider.name);
        }
    }
    Ok(())
}

#[test]
fn planted_feet_do_not_slide() -> Result<()> {
    const FRAMES: usize = 100;
    const TOUCHING: f32 = 0.001;
    let (model, shape) = (Model::figure()?, CharacterShape::default());
    // The ground's speed, the seconds to follow it for, and the least fraction of them with a foot down.
    for (clip, speed, seconds, grounded) in [
        ("walk", 1.0, 1.0, 1.0),
        ("run", 2.4, 2.0 / 3.0, 0.55),
        ("idle", 0.0, 6.0, 1.0),
        ("wave", 0.0, 4.0, 1.0),
    ] {
        let mut landings = Vec::new();
        let mut frames_down = 0;
        for frame in 0..FRAMES {
            let time = seconds * frame as f32 / FRAMES as f32;
            let vertices = in_clip(&model, &shape, clip, time)?;
            assert!(lowest(&vertices) > -TOUCHING, "{clip} goes through the floor at {time} s");
            frames_down += usize::from(lowest(&vertices) < TOUCHING);
            landings.resize(vertices.len(), None);
            for (vertex, landing) in vertices.iter().zip(&mut landings) {
                let on_ground = *vertex + Vec3::Z * speed * time;
                *landing = (vertex.y < TOUCHING).then(|| landing.unwrap_or(on_ground));
                // The sole creases by a few millimetres where the toes bend.
                let slid = landing.map_or(0.0, |landing: Vec3| landing.distance(on_ground));
                assert!(slid < 0.006, "{clip} has slid {slid} m at {time} s");
            }
        }
        assert!(frames_down as f32 >= grounded * FRAMES as f32, "{clip} is down for {frames_down} frames");
    }
    Ok(())
}

#[test]
fn every_clip_ends_as_it_begins() -> Result<()> {
    let (model, shape) = (Model::figure()?, CharacterShape::default());
    assert!(!model.clips().is_empty());
    for clip in model.clips() {
        let first = in_clip(&model, &shape, clip.name(), 0.0)?;
        let last = in_clip(&model, &shape, clip.name(), clip.duration())?;
        assert!(max_distance(&first, &last) < 1e-4, "{}", clip.name());
    }
    Ok(())
}

#[test]
fn a_blink_plays_on_top_of_the_sliders() -> Result<()> {
    let model = Model::figure()?;
    let shape = CharacterShape::default().with_slider("eye_size", 1.0);
    let shut = shape.clone().with_slider("blink", 1.0);
    let apart = |a: &CharacterShape, b: &CharacterShape, time: f32| -> Result<f32> {
        Ok(max_distance(&in_clip(&model, a, "walk", time)?, &in_clip(&model, b, "walk", time)?))
    };
    let (open_time, shut_time) = (0.5, 37.0 / 30.0);
    assert!(apart(&shape, &shut, open_time)? > 0.02);
    assert!(apart(&shape, &shut, shut_time)? < 0.001);
    assert!(apart(&shape, &CharacterShape::default(), shut_time)? > 0.003);
    Ok(())
}

#[test]
fn the_presets_load_cleanly_stand_on_the_floor_and_differ() -> Result<()> {
    let model = Model::figure()?;
    let mut bodies: Vec<Vec<Vec3>> = Vec::new();
    for entry in std::fs::read_dir(asset("presets")).unwrap() {
        let path = entry.unwrap().path();
        let mut shape = CharacterShape::open(&path)?;
        let warnings = model.shape_warnings(&shape);
        assert!(warnings.is_empty(), "{path:?}: {warnings:?}");
        assert!(!shape.sliders.is_empty() && !shape.proportions.is_empty(), "{path:?}");
        assert!(lowest(&at_rest(&model, &shape)?).abs() < 0.002, "{path:?} is off the floor");
        // Presets wear different parts, so only their bodies have corresponding vertices.
        (shape.hide, shape.show) = (vec!["*".to_owned()], vec!["body".to_owned()]);
        let body = at_rest(&model, &shape)?;
        assert!(bodies.iter().all(|other| max_distance(other, &body) > 0.05), "{path:?}");
        bodies.push(body);
    }
    assert!(bodies.len() >= 6);
    Ok(())
}

#[test]
fn a_sitters_skirt_lies_on_her_lap_and_on_the_seat() -> Result<()> {
    const SEAT: f32 = 0.375;
    const LAP: f32 = 0.52;
    let model = Model::figure()?.with_clips_from(&Model::open(asset("gestures.glb"))?)?;
    for part in ["dress", "skirt"] {
        let shape = showing_only(&[part]);
        let seated = at_rest(&model, &shape)?.into_iter().zip_exact(in_clip(&model, &shape, "sit", 0.0)?);
        let heights: Vec<f32> =
            seated.filter(|(standing, _)| standing.y < 0.62).map(|(_, seated)| seated.y).collect();
        let [low, high] = [f32::min, f32::max].map(|pick| heights.iter().copied().reduce(pick).unwrap());
        assert!(
            low > SEAT - 0.06 && (LAP..LAP + 0.05).contains(&high),
            "the {part} is from {low} to {high} m"
        );
    }
    Ok(())
}

#[test]
fn pigtails_hang_below_every_hat() -> Result<()> {
    let model = Model::figure()?;
    for hat in ["cap", "beanie", "sun_hat"] {
        let shape = showing_only(&["hair", hat]);
        let tied = at_rest(&model, &shape)?
            .into_iter()
            .zip_exact(at_rest(&model, &shape.with_slider("pigtails", 1.0))?);
        let pigtails: Vec<Vec3> =
            tied.filter(|(folded, tied)| folded != tied).map(|(_, tied)| tied).collect();
        assert!(pigtails.iter().any(|vertex| vertex.x > 0.2), "there are none under the {hat}");
        let rim = at_rest(&model, &showing_only(&[hat]))?.into_iter().filter(|vertex| vertex.x.abs() > 0.15);
        let rim = lowest(&rim.collect::<Vec<_>>());
        assert!(pigtails.iter().all(|vertex| vertex.y < rim), "they reach the {hat}, at {rim} m");
    }
    Ok(())
}
