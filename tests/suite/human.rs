//! The realistic human: its body, its clothes and its bakes.

use crate::support::*;
use shapewright::glam::{Quat, Vec3};
use shapewright::{CharacterShape, Crowd, Measure, Model, ModelInstance, Playback, Shot};

const FIRST_SLIDERS: [&str; 5] = ["sex", "age", "muscle", "weight", "height"];

fn body(values: [f32; 5]) -> CharacterShape {
    FIRST_SLIDERS.iter().zip(values).fold(unshaped(), |shape, (name, value)| shape.with_slider(name, value))
}

fn wearing(parts: &str, shape: CharacterShape) -> CharacterShape {
    let mut shape = shape;
    shape.show = parts.split(' ').map(str::to_owned).collect();
    shape
}

fn bare(shape: CharacterShape) -> CharacterShape {
    let mut shape = wearing("body", shape);
    shape.hide = vec!["*".to_owned()];
    shape
}

fn at_rest(model: &Model, shape: &CharacterShape) -> Vec<Vec3> {
    model.posed_vertices(shape, Playback::default(), 0.0).unwrap()
}

#[test]
fn it_has_makehumans_sliders_first_and_every_facial_shape() {
    let sliders = HUMAN.sliders();
    assert_eq!(slider_names(&HUMAN)[..5], FIRST_SLIDERS);
    assert!(sliders[..5].iter().all(|slider| (slider.min, slider.max, slider.default) == (-1.0, 1.0, 0.0)));
    assert!(HUMAN.warnings().is_empty() && sliders.iter().all(|slider| slider.group.is_some()));
    let expressions = sliders.iter().filter(|slider| slider.group.as_deref() == Some("Expression"));
    let (visemes, arkit): (Vec<_>, Vec<_>) =
        expressions.partition(|slider| slider.name.starts_with("viseme_"));
    assert_eq!((arkit.len(), visemes.len()), (52, 15));
    let open = at_rest(&HUMAN, &unshaped().with_slider("viseme_aa", 1.0));
    assert!((0.01..0.04).contains(&max_distance(&open, &at_rest(&HUMAN, &unshaped()))));
}

/// The statures were worked out from the data by MakeHuman's own rule, apart from this code.
#[test]
fn the_first_sliders_combine_as_makehumans_do() {
    for (values, stature) in [
        ([-1.0, 0.0, 0.0, 0.0, 0.0], 1.590),
        ([1.0, 0.0, 0.0, 0.0, 0.0], 1.730),
        ([1.0, -0.625, 0.0, 0.0, 0.0], 1.358),
        ([-1.0, -1.0, 0.0, 0.0, 1.0], 0.889),
        ([1.0, 1.0, 0.0, 0.0, -1.0], 1.332),
        ([1.0, 0.0, 0.0, 0.0, 0.5], 2.090),
    ] {
        // Grounding would stand it on the soles of its hidden shoes.
        let mut shape = bare(body(values));
        shape.ground = false;
        let found = at_rest(&HUMAN, &shape).iter().map(|vertex| vertex.y).fold(0.0, f32::max);
        assert!((found - stature).abs() < 0.006, "{values:?}: {found}");
    }
}

#[test]
fn a_childs_joints_follow_its_flesh() {
    let [adult, baby] = [0.0, -1.0].map(|age| {
        let shape = bare(unshaped().with_slider("age", age));
        let (crowd, vertices) = (alone(&HUMAN, &shape, Playback::default()), at_rest(&HUMAN, &shape));
        let stature = vertices.iter().map(|vertex| vertex.y).fold(0.0, f32::max);
        let fingertip = joint_at(&crowd, "middle_03_l", 0.0);
        assert!(vertices.iter().any(|vertex| vertex.distance(fingertip) < 0.006 * stature));
        joint_at(&crowd, "thigh_l", 0.0).y / stature
    });
    assert!((adult - 0.52).abs() < 0.01 && baby < 0.46, "{adult} {baby}");
}

#[test]
fn there_is_no_skin_under_the_underclothes_whatever_is_hidden() {
    let mesh = HUMAN.mesh(&bare(unshaped())).unwrap();
    let is_private = |&corner: &u32| {
        let at = mesh.positions()[corner as usize];
        at.x.abs() < 0.12 && (0.76..1.26).contains(&at.y)
    };
    let faces = mesh.faces().zip(mesh.face_materials()).filter(|(face, _)| face.iter().any(is_private));
    let materials: Vec<&str> =
        faces.map(|(_, &material)| mesh.material_names()[material as usize].as_str()).collect();
    assert!(materials.len() > 300 && materials.iter().all(|&name| name == "underclothes"));
}

#[test]
fn the_device_shapes_whatever_is_worn_and_nothing_shows_through_it() {
    let mut renderer = renderer_with(&HUMAN, |options| options.detail_levels = false);
    let [walk, sit] = ["walk", "sit"].map(|name| Playback::clip(HUMAN.find_clip(name).unwrap()));
    let mut crowd = alone(&HUMAN, &unshaped(), walk);
    let id = crowd.ids().next().unwrap();
    for parts in ["long_hair dress boots", "locs hoodie suit cap"] {
        let shape = wearing(parts, body([0.5, -0.4, 0.3, 0.8, -0.2]));
        crowd.set_shape(id, &shape).unwrap();
        assert_same_points(
            &renderer.posed_vertices(&crowd, 0.3).unwrap(),
            &HUMAN.posed_vertices(&shape, walk, 0.3).unwrap(),
            1e-3,
        );
    }

    // Each is turned and posed differently. The picture ends below the hands of those who walk.
    let extremes = (0..10).map(|index| {
        std::array::from_fn(|axis| if axis == index / 2 { [-1.0, 1.0][index % 2] } else { 0.0 })
    });
    let mut counts = |parts: &str, playback: Playback| {
        let mut crowd = Crowd::new(&HUMAN);
        for (index, values) in extremes.clone().enumerate() {
            let shape = wearing(parts, body(values))
                .with_color("*", "#808080")
                .with_color("underclothes", "red")
                .with_color("skin", "lime");
            let stature = HUMAN.measures(&body(values)).unwrap()[&Measure::Height];
            let place = Vec3::new(0.38 * (index % 5) as f32 - 0.76, (index / 5) as f32 - 0.95, 0.0);
            let side = Quat::from_rotation_y(2.4 * index as f32) * Vec3::X;
            let instance = ModelInstance::new(place, side, Vec3::Y, [255; 4], 0.8 / stature, 1.0);
            crowd.add(instance, &shape, playback.with_phase(0.11 * index as f32)).unwrap();
        }
        let picture = renderer.picture(&crowd, &flat_scene(), [600, 600]).unwrap();
        let pixels = || picture.rgba.as_chunks::<4>().0.iter().enumerate();
        let is_at_legs = |pixel: usize| (215..285).contains(&(pixel / 600 % 300));
        let is_pure =
            |pixel: &[u8; 4], channel: usize| pixel[channel] > 60 && pixel[1 - channel] < pixel[channel] / 2;
        [
            pixels().filter(|(_, pixel)| is_pure(pixel, 0)).count(),
            pixels().filter(|&(at, pixel)| is_at_legs(at) && is_pure(pixel, 1)).count(),
        ]
    };
    assert!(counts("shorts", walk)[1] > 500);
    for parts in [
        "t_shirt jeans",
        "shirt suit tie dress_shoes",
        "sweater trousers coat boots",
        "hoodie work_trousers padded_jacket",
    ] {
        let [underclothes, legs] = counts(parts, walk);
        assert!(underclothes <= 5 && legs <= 40, "{parts}: {underclothes} and {legs} pixels");
        assert!(counts(parts, sit)[0] <= 5, "{parts}");
    }
}

#[test]
fn a_dressed_person_bakes_small_and_true_and_may_keep_the_first_sliders() {
    let shape = wearing(
        "wavy_hair check_shirt coat trousers boots backpack glasses",
        body([-1.0, 0.6, 0.0, 0.5, 0.1]),
    );
    let (glb, _) = HUMAN.bake(&shape, &[]).unwrap().to_glb().unwrap();
    assert!(glb.len() < 10_000_000, "{}", glb.len());
    let plain = Model::from_gltf(&glb).unwrap();
    assert_says(&written_json(&plain)["asset"]["copyright"], &["MakeHuman", "CC0"]);
    let height = |model: &Model, shape: &CharacterShape| {
        at_rest(model, shape).iter().map(|vertex| vertex.y).fold(0.0, f32::max)
    };
    assert!((height(&plain, &unshaped()) - height(&HUMAN, &shape)).abs() < 1e-3);

    let live = baked(&HUMAN, &shape, &["age"]);
    assert_eq!(
        Vec::from_iter(live.sliders().iter().map(|slider| slider.default)),
        [-1.0, 0.6, 0.0, 0.5, 0.1]
    );
    let [kept, whole] = [(&live, unshaped()), (&*HUMAN, shape)]
        .map(|(model, shape)| height(model, &shape.with_slider("age", -0.7)));
    assert!((kept - whole).abs() < 0.01, "{kept} {whole}");
}

#[test]
fn it_takes_measures() {
    let wanted = [(Measure::Height, 1.85), (Measure::Waist, 1.0)];
    let (shape, warnings) = HUMAN.with_measures(&unshaped().with_slider("sex", 1.0), &wanted).unwrap();
    let (model, shape) = HUMAN.adapted_to(&shape).unwrap();
    let found = model.measures(&shape).unwrap();
    assert!(
        warnings.is_empty() && wanted.iter().all(|(measure, metres)| (found[measure] - metres).abs() < 0.01),
        "{found:?}"
    );
}

#[test]
fn the_everyday_clips_go_on_any_humanoid_at_a_persons_speed() {
    let everyday = Model::open("builtin:everyday").unwrap();
    let figure = FIGURE.with_clips_from(&everyday).unwrap();
    assert_eq!((figure.clips().len(), figure.warnings()), (FIGURE.clips().len() + 15, &[][..]));
    let speeds = HUMAN.clip_speeds(&unshaped()).unwrap();
    for (name, speed) in [("walk", 1.3), ("walk_slow", 0.8), ("jog", 2.7), ("talk", 0.0), ("sit", 0.0)] {
        assert!(
            (speeds[HUMAN.find_clip(name).unwrap()] - speed).abs() <= 0.1 * speed + 0.01,
            "{name}: {speeds:?}"
        );
    }
}

#[test]
fn the_plazas_people_go_about() {
    let mut shot = Shot::open("builtin:plaza").unwrap();
    let before = shot.people();
    shot.seek(10.0).unwrap();
    let moved = before
        .iter()
        .zip(shot.people())
        .filter(|(a, b)| b.present && a.position.distance(b.position) > 5.0)
        .count();
    assert!(shot.warnings().is_empty() && before.len() > 200 && moved > 70, "{moved} {:?}", shot.warnings());
}
