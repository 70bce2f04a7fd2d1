//! LODs, impostors and occlusion culling: the work that is saved on far and hidden people must not show.

use crate::support::host::on_device;
use crate::support::*;
use serde_json::json;
use shapewright::glam::{Quat, Vec3, vec3};
use shapewright::{
    Background, Camera, CharacterShape, Crowd, GpuCrowd, ModelInstance, Picture, Playback, Scene, Studio,
    Variety,
};

fn plain(camera: Camera) -> Scene {
    let mut scene = Scene::default();
    scene.camera = camera;
    scene.background = Background::Transparent;
    scene.shadows = false;
    scene.time = 0.4;
    scene
}

fn coverage(picture: &Picture) -> f32 {
    picture.rgba.as_chunks::<4>().0.iter().map(|pixel| f32::from(pixel[3]) / 255.0).sum()
}

fn mean_color(picture: &Picture) -> Vec3 {
    let weighted = |&[red, green, blue, alpha]: &[u8; 4]| {
        Vec3::from([red, green, blue].map(f32::from)) * f32::from(alpha) / 255.0
    };
    picture.rgba.as_chunks::<4>().0.iter().map(weighted).sum::<Vec3>() / coverage(picture)
}

fn from_above(distance: f32) -> Camera {
    Camera::looking_at(distance * vec3(0.3, 0.5, 0.8), 0.8 * Vec3::Y)
}

#[test]
fn a_near_crowd_is_close_to_its_full_detail() {
    let folder = Folder::new();
    let [simplified, full] = ["on", "off"].map(|lod| {
        folder.run(&format!("render --crowd 100 --shadows off --transparent --lod {lod} -o out.png"));
        folder.picture("out.png")
    });
    let on_grey = |pixel: &image::Rgba<u8>, channel: usize| {
        let alpha = f32::from(pixel[3]) / 255.0;
        f32::from(pixel[channel]) * alpha + 160.0 * (1.0 - alpha)
    };
    let people: Vec<_> =
        simplified.pixels().zip_exact(full.pixels()).filter(|(a, b)| a[3].max(b[3]) > 0).collect();
    let wrong =
        people.iter().filter(|(a, b)| (0..3).any(|rgb| (on_grey(a, rgb) - on_grey(b, rgb)).abs() > 32.0));
    let fraction = wrong.count() as f32 / people.len() as f32;
    assert!(fraction > 0.0 && fraction < 0.025, "{fraction} of the people's pixels differ");
}

#[test]
fn a_far_crowd_keeps_its_coverage_and_colours_through_every_lod() {
    let crowd = Crowd::varied(&FIGURE, &unshaped(), 500, &Variety::default()).unwrap();
    let mut renderer = renderer(&FIGURE);
    let mut scene = plain(from_above(90.0));
    scene.detail_tolerance = 0.0;
    let full = renderer.picture(&crowd, &scene, [320, 240]).unwrap();
    let mut triangles = full.stats.triangles;
    // A greater tolerance is the same picture from farther away, enlarged.
    for tolerance in [0.2, 0.45, 0.9, 2.0] {
        scene.detail_tolerance = tolerance;
        let picture = renderer.picture(&crowd, &scene, [320, 240]).unwrap();
        let fraction = coverage(&picture) / coverage(&full);
        let stray = (mean_color(&picture) - mean_color(&full)).abs().max_element();
        assert!(
            (fraction - 1.0).abs() < 0.05 && stray < 8.0,
            "at {tolerance}: {fraction} covered, {stray} off in colour"
        );
        assert!(picture.stats.triangles < triangles, "at {tolerance}: {:?}", picture.stats);
        triangles = picture.stats.triangles;
    }
    assert_eq!(triangles, 4 * 500);
}

#[test]
fn occlusion_culling_changes_no_pixel_behind_a_fence_or_after_a_cut() {
    let crowd = Crowd::varied(&FIGURE, &unshaped(), 600, &Variety::default()).unwrap();
    // Boards two metres wide, with gaps of about a pixel between them.
    let board = card([0.2, 0.3, 0.4, 1.0]);
    let at =
        |index: i32| ModelInstance { scale: 2.0, ..ModelInstance::at(vec3(2.15 * index as f32, 0.9, 17.0)) };
    let fence = placed(&board, &(-4..=4).map(at).collect::<Vec<_>>());
    let crowds = &mut [(&mut on_device(&FIGURE), &crowd), (&mut on_device(&board), &fence)];
    let mut studio = Studio::new(&GPU.device, &GPU.queue).unwrap();
    let mut skipped = 0;
    for (step, degrees) in [0.0f32, 0.7, 1.4, 150.0, -25.0, 0.3].into_iter().enumerate() {
        let eye = Quat::from_rotation_y(degrees.to_radians()) * vec3(0.0, 1.0, 60.0);
        let mut scene = plain(Camera::looking_at(eye, Vec3::Y));
        scene.time = 0.1 * step as f32;
        scene.msaa = step % 2 == 1;
        skipped += count_occluded(&mut studio, crowds, scene);
    }
    assert!(skipped > 100, "{skipped}");
}

/// How many characters occlusion culling skips. It must change no pixel.
#[track_caller]
fn count_occluded(studio: &mut Studio, crowds: &mut [(&mut GpuCrowd, &Crowd)], mut scene: Scene) -> usize {
    let skipping = studio.picture(crowds, &scene, [240, 160]).unwrap();
    scene.culling = false;
    let whole = studio.picture(crowds, &scene, [240, 160]).unwrap();
    assert_eq!(differing(&skipping.rgba, &whole.rgba, 0), 0, "from {:?} at {}", scene.camera.eye, scene.time);
    assert_eq!(whole.stats.drawn, whole.stats.visible);
    skipping.stats.visible - skipping.stats.drawn
}

/// A level view down -Z from this height, and a wall that hides all that is lower.
fn over_a_wall(height: f32) -> (Scene, Crowd) {
    let eye = vec3(0.0, height, 2.0);
    let wall = ModelInstance { scale: 10.0, ..ModelInstance::at(eye - vec3(0.0, 5.0, 1.0)) };
    (plain(Camera::looking_at(eye, eye - Vec3::Z)), placed(&card([0.2, 0.3, 0.4, 1.0]), &[wall]))
}

/// Places in the view of `over_a_wall`, too near for impostors: 300 across it, and a cluster at its side
/// that has enough triangles for those behind it to be tested.
fn receding() -> impl Iterator<Item = ModelInstance> {
    let across = (0..300).map(|index| {
        let distance = 12.0 + 0.03 * index as f32;
        ModelInstance::at(vec3(distance * ((0.618 * index as f32).fract() - 0.5) / 2.0, 0.0, -distance))
    });
    across.chain(std::iter::repeat_n(ModelInstance::at(vec3(-2.8, 0.0, -4.0)), 520))
}

#[test]
fn a_mesh_behind_a_wall_is_occluded_until_its_proportions_or_its_motion_lift_it() {
    let mut studio = Studio::new(&GPU.device, &GPU.queue).unwrap();
    let mut people = on_device(&FIGURE);
    for (stretch, skinning) in [(false, "linear"), (true, "linear"), (true, "dual-quaternion")] {
        let mut crowd = Crowd::new(&FIGURE);
        for (index, instance) in receding().enumerate() {
            let mut shape = shape_of(json!({"stretch": stretch, "skinning": skinning}));
            match index % 5 {
                1 => shape.set_proportion("head", 3.0, 0.0),
                2 => shape.set_proportion("neck", 1.0, 0.5),
                _ => {}
            }
            let playback = Playback::clip(index % FIGURE.clips().len()).with_phase(0.37 * index as f32);
            crowd.add(instance, &shape, playback).unwrap();
        }
        for (height, msaa) in [(1.6, false), (2.0, true), (2.2, false)] {
            let (mut scene, wall) = over_a_wall(height);
            scene.msaa = msaa;
            let crowds = &mut [(&mut people, &crowd), (&mut on_device(wall.model()), &wall)];
            let skipped = count_occluded(&mut studio, crowds, scene);
            assert!(skipped > 80, "{skipped} below {height}, with {skinning}");
        }
    }
}

#[test]
fn a_mesh_behind_a_wall_is_occluded_until_a_slider_or_a_clip_morphs_it_into_sight() {
    const SIDE: u16 = 24;
    let bump = |index: u16| {
        let [x, y] = [index % SIDE, index / SIDE].map(|step| f32::from(step) / f32::from(SIDE));
        [x, y, 0.2 * (9.0 * x).sin() * (7.0 * y).cos()]
    };
    let corners = (0..SIDE * (SIDE - 1)).filter(|corner| corner % SIDE != SIDE - 1);
    let indices: Vec<[u16; 1]> =
        corners.flat_map(|corner| [0, 1, SIDE, SIDE, 1, SIDE + 1].map(|step| [corner + step])).collect();
    let mut file = Gltf::new();
    let indices = file.shorts(&indices);
    let lift = file.floats(&[[0.0, 1.0, 0.0]; (SIDE * SIDE) as usize]);
    let primitive = json!({"indices": indices, "targets": [{"POSITION": lift}]});
    file.push("meshes", json!({"primitives": [primitive], "extras": {"targetNames": ["lift"]}}));
    file.push("nodes", json!({"mesh": 0}));
    file.set_attribute("POSITION", &(0..SIDE * SIDE).map(bump).collect::<Vec<_>>());
    file.clip(0, "weights", "LINEAR", &[[0.0], [1.0]], &[[0.0], [2.0]]);
    let model = file.model();

    let mut crowd = Crowd::new(&model);
    for (index, instance) in receding().enumerate() {
        let shape = unshaped().with_slider("lift", f32::from(index % 10 == 0));
        let playback = if index % 10 == 5 { Playback::clip(0) } else { Playback::default() };
        crowd.add(instance, &shape, playback).unwrap();
    }
    let (mut scene, wall) = over_a_wall(1.5);
    scene.msaa = false;
    let crowds = &mut [(&mut on_device(&model), &crowd), (&mut on_device(wall.model()), &wall)];
    let skipped = count_occluded(&mut Studio::new(&GPU.device, &GPU.queue).unwrap(), crowds, scene);
    // Of the 820, the 60 who are lifted must be drawn.
    assert!((100..=760).contains(&skipped), "{skipped}");
}

#[test]
fn moving_everyone_passes_over_those_who_were_removed() {
    let mut crowd = Crowd::new(&card([1.0, 0.0, 0.0, 1.0]));
    let add = |_| crowd.add(ModelInstance::at(Vec3::splat(9.0)), &unshaped(), Playback::default()).unwrap();
    let ids: Vec<_> = (0..600).map(add).collect();
    let mut renderer = renderer(crowd.model());
    renderer.picture(&crowd, &flat_scene(), [64, 64]).unwrap();
    ids.iter().step_by(3).for_each(|&id| crowd.remove(id).unwrap());
    let mut instances = vec![ModelInstance::at(Vec3::splat(9.0)); 400];
    instances[399] = ModelInstance::at(vec3(0.5, 0.5, 0.0));
    crowd.set_instances(&instances).unwrap();
    assert_eq!(crowd.instance(ids[599]).unwrap(), instances[399]);
    let picture = renderer.picture(&crowd, &flat_scene(), [64, 64]).unwrap();
    assert_eq!([pixel(&picture, 0.5, 0.5), pixel(&picture, -0.5, -0.5)].map(hue), ['r', 'k']);
}

#[test]
fn of_many_bad_instances_the_first_is_named_and_nobody_moves() {
    let mut crowd = placed(&card([1.0; 4]), &vec![ModelInstance::default(); 50_000]);
    let mut instances = vec![ModelInstance::at(Vec3::X); 50_000];
    for index in [20_001, 32_768, 49_999] {
        instances[index] = ModelInstance::at(Vec3::NAN);
    }
    assert_says(crowd.set_instances(&instances).unwrap_err(), &["instance 20001"]);
    assert!(crowd.ids().every(|id| crowd.instance(id).unwrap() == ModelInstance::default()));

    let apart: Vec<_> = (0..50_000u16).map(|index| ModelInstance::at(Vec3::X * f32::from(index))).collect();
    crowd.set_instances(&apart).unwrap();
    assert!(crowd.ids().map(|id| crowd.instance(id).unwrap()).eq(apart));
}

/// The pixels that a hundred people who face every way cover, at each LOD tolerance.
fn coverages<const N: usize>(shape: &CharacterShape, clip: usize, tolerances: [f32; N]) -> [f32; N] {
    let mut crowd = Crowd::new(&FIGURE);
    for index in 0..100u8 {
        let place = 3.1 * vec3(f32::from(index % 10) - 4.5, 0.0, f32::from(index / 10) - 4.5);
        let tangent = Quat::from_rotation_y(2.4 * f32::from(index)) * Vec3::X;
        let playback = Playback::clip(clip).with_phase(0.37 * f32::from(index));
        crowd.add(ModelInstance { tangent, ..ModelInstance::at(place) }, shape, playback).unwrap();
    }
    // Only a large crowd has impostors. These are out of view, so that full detail is quick.
    for _ in 0..400 {
        crowd.add(ModelInstance::at(1000.0 * Vec3::Y), shape, Playback::default()).unwrap();
    }
    let mut renderer = renderer(&FIGURE);
    tolerances.map(|tolerance| {
        let mut scene = plain(from_above(70.0));
        scene.detail_tolerance = tolerance;
        coverage(&renderer.picture(&crowd, &scene, [480, 360]).unwrap())
    })
}

#[test]
fn a_far_crowd_keeps_what_morphs_unfold_and_loses_no_more_than_they_fold_away() {
    // Full detail, a coarse mesh, and the finer impostors.
    let tolerances = [0.0, 0.25, 0.7];
    let plain = coverages(&unshaped(), 0, tolerances);
    for sliders in [&["pigtails", "bun"][..], &["baldness"], &["weight"]] {
        let shape = sliders.iter().fold(literal(), |shape, slider| shape.with_slider(slider, 1.0));
        let morphed = coverages(&shape, 0, tolerances);
        let [full, mesh, impostor] = [0, 1, 2].map(|detail| morphed[detail] / plain[detail]);
        assert!((full - 1.0).abs() > 0.03, "{sliders:?} must change the coverage by more than the tolerance");
        assert!(
            (mesh - full).abs() < 0.02 && (impostor - full).abs() < 0.02,
            "{sliders:?} make {full} of the full mesh, {mesh} of a coarse one and {impostor} of an impostor"
        );
    }
}

#[test]
fn impostors_cover_what_the_mesh_does_in_every_clip() {
    for (index, clip) in (0..4).zip_exact(FIGURE.clips()) {
        let [full, fine, coarse] = coverages(&unshaped(), index, [0.0, 0.7, 4.0]);
        // The finer are fitted to the mesh, and the coarser to them.
        assert!(
            (fine / full - 1.0).abs() < 0.05 && (coarse / fine - 1.0).abs() < 0.02,
            "{}: the mesh covers {full}, and the impostors {fine} and {coarse}",
            clip.name()
        );
    }
}

#[test]
fn a_crowd_too_small_for_impostors_keeps_its_coverage_however_far_it_is() {
    let crowd = Crowd::varied(&FIGURE, &unshaped(), 100, &Variety::default()).unwrap();
    let mut renderer = renderer(&FIGURE);
    let mut coverage_at = |tolerance: f32| {
        let mut scene = plain(from_above(40.0));
        scene.detail_tolerance = tolerance;
        coverage(&renderer.picture(&crowd, &scene, [320, 240]).unwrap())
    };
    let full = coverage_at(0.0);
    for tolerance in [0.25, 0.35, 0.5, 0.7, 1.0, 1000.0] {
        let fraction = coverage_at(tolerance) / full;
        assert!((fraction - 1.0).abs() < 0.05, "at {tolerance}: {fraction} covered");
    }
}

#[test]
fn a_crowd_at_one_distance_turns_into_impostors_gradually() {
    // Each tolerance stands for a camera that is 6% farther away, through both changes of impostor.
    let tolerances: [f32; 26] = std::array::from_fn(|step| 0.3 * 1.06f32.powi(step as i32));
    for clip in ["walk", "wave"] {
        let all = coverages(&unshaped(), FIGURE.find_clip(clip).unwrap(), tolerances);
        let largest_step = all.windows(2).map(|pair| (pair[1] / pair[0] - 1.0).abs()).greatest();
        assert!(largest_step < 0.02, "{clip}: {all:?}");
    }
}
