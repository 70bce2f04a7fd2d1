//! Work is done once: the shape cache, its budget, and what a frame uploads.

use crate::support::*;
use shapewright::glam::{Vec3, vec3};
use shapewright::{Camera, Crowd, FrameStats, ModelInstance, Playback, Renderer, Scene, Variety};

fn overlook(distance: f32) -> Scene {
    let mut scene = flat_scene();
    scene.camera = Camera::looking_at(vec3(0.0, 0.4, 1.0) * distance, Vec3::Y);
    scene.detail_tolerance = 0.5;
    scene
}

fn people(count: usize) -> Crowd {
    Crowd::varied(&FIGURE, &unshaped(), count, &Variety::default()).unwrap()
}

fn frame(renderer: &mut Renderer, crowd: &Crowd, scene: &Scene) -> FrameStats {
    renderer.picture(crowd, scene, [128, 128]).unwrap().stats
}

#[test]
fn only_what_changed_is_shaped_or_uploaded_again() {
    let (mut renderer, mut crowd, mut scene) = (renderer(&FIGURE), people(30), overlook(30.0));
    assert_eq!(frame(&mut renderer, &crowd, &scene).shaped, 30);
    // Through blinks and smiles, which must not dirty the cache.
    for time in [0.4, 1.3, 2.9] {
        scene.time = time;
        let stats = frame(&mut renderer, &crowd, &scene);
        assert_eq!((stats.shaped, stats.uploaded_bytes), (0, 0));
    }
    let id = crowd.ids().nth(11).unwrap();
    crowd.set_playback(id, Playback::clip(1)).unwrap();
    let stats = frame(&mut renderer, &crowd, &scene);
    assert_eq!((stats.shaped, stats.uploaded_bytes), (0, 52 * 16), "the playbacks of one block");

    crowd.set_shape(id, &unshaped().with_slider("weight", 1.0)).unwrap();
    let stats = frame(&mut renderer, &crowd, &scene);
    // That is the header of one shape with a shift for each joint, and the lists of who wears what.
    assert!(stats.shaped == 1 && stats.uploaded_bytes < 6000, "{stats:?}");
    crowd.set_shape(id, &unshaped().with_slider("weight", 1.0)).unwrap();
    assert_eq!(frame(&mut renderer, &crowd, &scene).shaped, 0);
}

#[test]
fn a_shape_cached_at_a_fine_lod_serves_coarser_lods() {
    let (mut renderer, crowd) = (renderer(&FIGURE), people(4));
    let shaped =
        [60.0, 8.0, 200.0, 8.0].map(|distance| frame(&mut renderer, &crowd, &overlook(distance)).shaped);
    assert_eq!(shaped, [4, 4, 0, 0]);
}

#[test]
fn equal_shapes_share_one_entry() {
    let mut crowd = Crowd::new(&FIGURE);
    for index in 0..12 {
        let shape = unshaped().with_slider("belly", (index % 2) as f32).with_slider("jaw", 0.5);
        crowd
            .add(ModelInstance::at(Vec3::X * (index as f32 - 6.0)), &shape, Playback::clip(index % 4))
            .unwrap();
    }
    assert_eq!(frame(&mut renderer(&FIGURE), &crowd, &overlook(40.0)).shaped, 2);
}

#[test]
fn a_tiny_budget_gives_the_same_pictures_as_a_large_one() {
    let (mut crowd, mut roomy) = (people(16), renderer(&FIGURE));
    let mut tight = [(0, 0), (40_000, 6_000)].map(|budget| {
        renderer_with(&FIGURE, |options| (options.cache_bytes, options.scratch_bytes) = budget)
    });
    for (step, distance) in [40.0, 12.0, 5.0, 25.0].into_iter().enumerate() {
        let mut scene = overlook(distance);
        (scene.shadows, scene.to_light, scene.time) = (true, None, step as f32);
        let id = crowd.ids().nth(step).unwrap();
        crowd.set_shape(id, &unshaped().with_slider("weight", step as f32 / 3.0)).unwrap();
        let expected = roomy.picture(&crowd, &scene, [160, 120]).unwrap();
        for renderer in &mut tight {
            let picture = renderer.picture(&crowd, &scene, [160, 120]).unwrap();
            assert!(picture.stats.batches > 1 && expected.stats.batches == 1);
            assert_eq!(differing(&picture.rgba, &expected.rgba, 0), 0, "from {distance} away");
        }
    }
}
