//! The device's culling, and the room that the CPU reserves for it: neither may show, and both must save work.

use crate::support::host::*;
use crate::support::*;
use serde_json::json;
use shapewright::DepthDirection::{Forward, Reversed};
use shapewright::glam::{Mat4, Vec3, Vec4, vec3};
use shapewright::wgpu::{self, TextureFormat::*};
use shapewright::{
    Attachments, Camera, Crowd, Error, FrameStats, GpuCrowd, ModelInstance, Phase, Picture, Playback,
    Renderer, Scene, Shot, Studio, Variety, prepare,
};

const WALKERS: usize = 600;

/// People who walk and pause in a long field, which reaches from meshes to the coarsest impostors.
fn field(count: usize) -> Shot {
    let group = json!({"count": count, "clips": ["walk", "walk", "idle"], "area": [[-8, -70], [8, -70], [8, 0], [-8, 0]]});
    Shot::from_json(&json!({"groups": [group]}).to_string(), ".").unwrap()
}

struct Stage {
    studio: Studio,
    crowd: GpuCrowd,
}

impl Stage {
    fn new(shot: &Shot) -> Self {
        Self::with(on_device(shot.crowds()[0].model()))
    }

    fn with(crowd: GpuCrowd) -> Self {
        Self { studio: Studio::new(&GPU.device, &GPU.queue).unwrap(), crowd }
    }

    fn picture(&mut self, shot: &Shot, eye: Vec3, target: Vec3, change: impl FnOnce(&mut Scene)) -> Picture {
        let mut scene = shot.scene();
        scene.camera = Camera::looking_at(eye, target);
        change(&mut scene);
        self.studio.picture(&mut [(&mut self.crowd, &shot.crowds()[0])], &scene, [192, 108]).unwrap()
    }

    fn frame(&mut self, shot: &Shot, eye: Vec3) -> FrameStats {
        self.picture(shot, eye, eye + vec3(0.0, -0.2, -1.0), |scene| {
            (scene.shadows, scene.msaa) = (false, false)
        })
        .stats
    }
}

#[test]
fn a_picture_of_walkers_depends_neither_on_culling_nor_on_the_frames_before_it() {
    let mut shot = field(WALKERS);
    let mut travelled = Stage::new(&shot);
    let (mut culled, mut occluded) = (0, 0);
    // The camera creeps, turns, cuts and comes back, while time runs on, leaps and goes back.
    for (time, eye, target) in [
        (0.0, vec3(0.0, 1.0, 3.0), vec3(0.0, 1.0, -9.0)),
        (0.1, vec3(0.1, 1.0, 2.8), vec3(0.2, 1.0, -9.0)),
        (0.3, vec3(0.5, 1.2, 2.0), vec3(6.0, 1.0, -9.0)),
        (9.03, vec3(0.0, 6.0, -40.0), vec3(0.0, 0.0, -25.0)),
        (2.5, vec3(0.0, 1.0, 3.0), vec3(0.0, 1.0, -9.0)),
    ] {
        shot.seek(time).unwrap();
        // Lavapipe finds a pixel's centroid after the depth test, so with MSAA the order of draws tints a few edges.
        for (msaa, tolerance) in [(false, 0), (true, 32)] {
            let seen = travelled.picture(&shot, eye, target, |scene| scene.msaa = msaa);
            let mut fresh = Stage::with(GpuCrowd::new(travelled.crowd.model()).unwrap());
            let whole =
                fresh.picture(&shot, eye, target, |scene| (scene.msaa, scene.culling) = (msaa, false));
            assert_eq!(
                differing(&seen.rgba, &whole.rgba, tolerance),
                0,
                "from {eye} at {time}, with MSAA: {msaa}"
            );
            assert_eq!((whole.stats.visible, whole.stats.drawn), (WALKERS, WALKERS));
            culled += WALKERS - seen.stats.visible;
            occluded += seen.stats.visible - seen.stats.drawn;
        }
    }
    assert!(culled > 400 && occluded > 200, "{culled} were out of view, and {occluded} were hidden");
}

#[test]
fn walkers_upload_one_key_each_at_a_step_and_nothing_between() {
    let mut shot = field(WALKERS);
    let mut stage = Stage::new(&shot);
    let mut uploads = Vec::new();
    for frame in 0..9u8 {
        shot.seek(0.001 + f32::from(frame) / 60.0).unwrap();
        let stats = stage.frame(&shot, vec3(0.0, 12.0, 25.0));
        uploads.push(stats.uploaded_bytes + stats.look_bytes);
    }
    let keys = 32 * WALKERS as u64;
    assert_eq!(uploads[1..], [0, 0, 0, keys, 0, 0, 0, keys]);
}

#[test]
fn the_device_puts_a_walker_where_the_crowd_says_between_steps() {
    let mut shot = field(6);
    let mut renderer = renderer_with(shot.crowds()[0].model(), |options| options.detail_levels = false);
    let (at_first, mut pauses) = (shot.people(), 0);
    for step in 0..12u8 {
        let time = 0.03 + 4.21 * f32::from(step);
        shot.seek(time).unwrap();
        // Setting an instance makes a crowd keep what it last said of every walker.
        let (walking, mut stopped) = (&shot.crowds()[0], shot.crowds()[0].clone());
        let id = walking.ids().next().unwrap();
        stopped.set_instance(id, walking.instance(id).unwrap()).unwrap();
        let [interpolated, uploaded] =
            [walking, &stopped].map(|crowd| renderer.posed_vertices(crowd, time).unwrap());
        assert_same_points(&interpolated, &uploaded, 1e-3);
        pauses += shot.people().iter().zip(&at_first).filter(|(now, first)| now.clip != first.clip).count();
    }
    assert!(pauses > 0, "someone must pause, for the fade to be tested");
}

#[test]
fn a_still_crowd_uploads_nothing_while_the_camera_creeps_and_only_the_near_are_ever_shaped() {
    let group =
        json!({"count": 20_000, "clips": ["idle"], "area": [[-100, -200], [100, -200], [100, 0], [-100, 0]]});
    let mut shot = Shot::from_json(&json!({"groups": [group]}).to_string(), ".").unwrap();
    let mut stage = Stage::new(&shot);
    let first = stage.frame(&shot, vec3(0.0, 4.0, 3.0));
    assert!(first.visible > 5_000 && (1..1_000).contains(&first.shaped), "{first:?}");
    for frame in 1..6u8 {
        shot.seek(f32::from(frame)).unwrap();
        let stats = stage.frame(&shot, vec3(0.02 * f32::from(frame), 4.0, 3.0));
        assert_eq!((stats.shaped, stats.uploaded_bytes, stats.look_bytes), (0, 0, 0), "frame {frame}");
    }
}

#[test]
fn a_full_shape_cache_drops_whoever_was_seen_longest_ago() {
    let model = tube().model();
    let mut crowd = Crowd::new(&model);
    for place in 0..4u8 {
        let shape = unshaped().with_proportion(model.joints()[0], 1.0 + 0.1 * f32::from(place + 1), 0.0);
        crowd
            .add(ModelInstance::at(100.0 * f32::from(place) * Vec3::X), &shape, Playback::default())
            .unwrap();
    }
    let shaped = |cache_bytes: u64, places: &[u8]| {
        let mut renderer = renderer_with(&model, |options| {
            (options.cache_bytes, options.detail_levels) = (cache_bytes, false)
        });
        let mut look = |&place: &u8| {
            let (mut scene, target) = (flat_scene(), 100.0 * f32::from(place) * Vec3::X);
            scene.camera = Camera::looking_at(target + 6.0 * Vec3::Z, target);
            renderer.picture(&crowd, &scene, [16, 16]).unwrap().stats.shaped
        };
        places.iter().map(&mut look).collect::<Vec<_>>()
    };
    // The least budget that holds three.
    let budgets = Vec::from_iter((1..2048).map(|texels| 48 * texels));
    let budget = budgets[budgets.partition_point(|&bytes| shaped(bytes, &[0, 1, 2, 0])[3] == 1)];
    assert_eq!(shaped(budget, &[0, 1, 2, 0, 3, 0, 2, 1]), [1, 1, 1, 0, 1, 0, 0, 1]);
}

#[test]
fn a_hosts_own_depths_hide_those_behind_its_box_and_nobody_else() {
    let model = card([1.0, 0.0, 0.0, 1.0]);
    let at = |x: f32, z: f32| ModelInstance { scale: 0.1, ..ModelInstance::at(vec3(x, 0.0, z)) };
    // One is wholly behind the box, one half so, one beside it, and one in front of it.
    let crowd = placed(&model, &[at(0.0, -2.0), at(0.22, -2.0), at(-0.6, -2.0), at(0.1, 3.0)]);
    let mut gpu = on_device(&model);
    // A mirror's near plane is oblique.
    let oblique = Mat4::from_cols(Vec4::new(1.0, 0.0, 0.02, 0.0), Vec4::Y, Vec4::Z, Vec4::W);
    for (direction, depth, is_parallel, skew) in [
        (Forward, Depth24PlusStencil8, false, Mat4::IDENTITY),
        (Reversed, Depth32Float, false, Mat4::IDENTITY),
        (Forward, Depth32Float, false, oblique),
        (Forward, Depth16Unorm, true, Mat4::IDENTITY),
        (Reversed, Depth32Float, true, Mat4::IDENTITY),
    ] {
        let attachments = Attachments::new(Rgba8UnormSrgb, depth, direction);
        let mut host = Host::new(attachments, skew * view_projection(20.0 * Vec3::Z, is_parallel, direction));
        let mut encoder = GPU.device.create_command_encoder(&Default::default());
        prepare(&mut encoder, &mut [], &mut [&mut host.view], 0.0).unwrap();
        host.pass(&mut encoder, |pass| host.draw_box(pass, Vec3::ZERO));
        GPU.queue.submit([encoder.finish()]);

        // The box is left out of the second pass, so that whoever is drawn shows.
        let mut encoder = GPU.device.create_command_encoder(&Default::default());
        let crowds = &mut [(&mut gpu, &crowd)];
        prepare(&mut encoder, crowds, &mut [&mut host.view], 0.0).unwrap();
        host.view.cull_occluded(&mut encoder, crowds, host.depth.texture()).unwrap();
        host.pass(&mut encoder, |_| {});
        GPU.queue.submit([encoder.finish()]);
        let pixels = host.pixels();
        let reds = [-0.02, 0.22, -0.58, 0.11].map(|x| texel(&pixels, x, 0.0)[0]);
        assert_eq!(reds, [0, 255, 255, 255], "{attachments:?}, {is_parallel}");
    }
}

#[test]
fn depths_that_do_not_fit_a_view_are_refused() {
    let model = card([1.0; 4]);
    let (mut gpu, crowd, mut host) =
        (on_device(&model), placed(&model, &[ModelInstance::default()]), Host::plain());
    let (mut encoder, crowds) =
        (GPU.device.create_command_encoder(&Default::default()), &mut [(&mut gpu, &crowd)]);
    let depths = host.depth.texture().clone();
    assert_says(host.view.cull_occluded(&mut encoder, crowds, &depths).unwrap_err(), &["last prepared"]);
    prepare(&mut encoder, crowds, &mut [&mut host.view], 0.0).unwrap();
    assert_says(
        host.view.cull_occluded(&mut encoder, &mut [], &depths).unwrap_err(),
        &["the crowds must be"],
    );
    for (wrong, words) in
        [(texture(Depth32Float, 1, 32), "32"), (texture(Rgba8Unorm, 1, SIDE), "not a depth format")]
    {
        assert_says(host.view.cull_occluded(&mut encoder, crowds, wrong.texture()).unwrap_err(), &[words]);
    }
    host.pass(&mut encoder, |pass| host.view.draw(pass, Phase::Opaque).unwrap());
}

fn plain_device(limits: wgpu::Limits) -> (wgpu::Device, wgpu::Queue) {
    let descriptor = wgpu::DeviceDescriptor { required_limits: limits, ..Default::default() };
    let adapter = pollster::block_on(
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env())
            .request_adapter(&Default::default()),
    )
    .unwrap();
    pollster::block_on(adapter.request_device(&descriptor)).unwrap()
}

#[test]
fn a_device_with_no_features_and_default_limits_draws_the_same_crowd() {
    let crowd = Crowd::varied(&FIGURE, &unshaped(), 500, &Variety::default()).unwrap();
    let mut scene = Scene::default();
    scene.camera = Camera::looking_at(vec3(0.0, 3.0, 18.0), Vec3::Y);
    let (device, queue) = plain_device(wgpu::Limits::default());
    let mut plain = Renderer::new(&device, &queue, &FIGURE, &Default::default()).unwrap();
    let [plain, own] = [&mut plain, &mut renderer(&FIGURE)]
        .map(|renderer| renderer.picture(&crowd, &scene, [192, 108]).unwrap());
    assert_eq!((differing(&plain.rgba, &own.rgba, 0), plain.stats.triangles), (0, own.stats.triangles));
}

#[test]
fn a_crowd_too_large_for_the_device_is_told_how_many_would_fit() {
    let model = card([1.0; 4]);
    let (device, queue) =
        plain_device(wgpu::Limits { max_storage_buffer_binding_size: 52_000, ..Default::default() });
    let mut renderer = Renderer::new(&device, &queue, &model, &Default::default()).unwrap();
    let mut draw = |count: usize| {
        renderer.picture(&placed(&model, &vec![ModelInstance::default(); count]), &flat_scene(), [8, 8])
    };
    let Err(Error::DeviceLimit { what, found: 3000, limit }) = draw(3000) else { panic!("3000 fit") };
    assert!(what.starts_with("characters") && limit == 1000, "{what}: {limit}");
    assert_eq!(draw(1000).unwrap().stats.visible, 1000);
}

#[test]
fn everyones_playback_is_set_in_one_call_or_nobodys() {
    let mut crowd = Crowd::varied(&FIGURE, &unshaped(), 40, &Variety::default()).unwrap();
    let gone = crowd.ids().nth(3).unwrap();
    crowd.remove(gone).unwrap();
    let (mut renderer, mut one_by_one) =
        (renderer_with(&FIGURE, |options| options.detail_levels = false), crowd.clone());
    renderer.posed_vertices(&crowd, 0.0).unwrap();
    let playback = |index: usize| {
        let own = Playback::clip(index % 4).with_phase(0.1 * index as f32);
        if index.is_multiple_of(5) { Playback::clip(1).cross_fade(own, 0.0, 1.0) } else { own }
    };
    let mut playbacks: Vec<_> = (0..39).map(playback).collect();
    crowd.set_playbacks(&playbacks).unwrap();
    crowd
        .ids()
        .zip_exact(&playbacks)
        .for_each(|(id, playback)| one_by_one.set_playback(id, *playback).unwrap());
    assert!(
        renderer.posed_vertices(&crowd, 0.4).unwrap() == renderer.posed_vertices(&one_by_one, 0.4).unwrap()
    );

    assert_says(crowd.set_playbacks(&playbacks[1..]).unwrap_err(), &["38 playbacks", "39 characters"]);
    (playbacks[0], playbacks[20]) = (Playback::default(), Playback::clip(99));
    assert_says(crowd.set_playbacks(&playbacks).unwrap_err(), &["playback 20", "no clip 99"]);
    assert_eq!(crowd.playback(crowd.ids().next().unwrap()).unwrap(), playback(0));
}

#[test]
fn a_crowd_is_lit_alike_through_the_gbuffer_and_without_it() {
    // Only a crowd of some size is deferred, and those who make up that size here are out of view.
    let mut crowd = Crowd::varied(&FIGURE, &unshaped(), 6, &Variety::default()).unwrap();
    let mut scene = Scene::default();
    (scene.camera, scene.haze) = (Camera::looking_at(vec3(0.0, 2.0, 5.0), Vec3::Y), Some(40.0));
    // Such a crowd would have coarser shadow casters too.
    scene.detail_tolerance = 0.0;
    let (mut renderer, first) = (renderer(&FIGURE), crowd.ids().next().unwrap());
    let bright = ModelInstance { intensity: 3.0, ..crowd.instance(first).unwrap() };
    crowd.set_instance(first, bright).unwrap();
    let forward = renderer.picture(&crowd, &scene, [320, 240]).unwrap();
    for _ in 0..40 {
        crowd
            .add(ModelInstance::at(vec3(0.0, 0.0, 500.0)), &crowd.shape(first).unwrap(), Playback::default())
            .unwrap();
    }
    let deferred = renderer.picture(&crowd, &scene, [320, 240]).unwrap();
    assert!(deferred.stats.gpu_bytes > forward.stats.gpu_bytes + 320 * 240 * 32, "there must be a G-buffer");
    let [slight, visible] = [3, 24].map(|threshold| differing(&deferred.rgba, &forward.rgba, threshold));
    assert!(slight < 1500 && visible < 60, "{slight} pixels differ slightly, and {visible} visibly");
}

#[test]
fn an_outlined_character_keeps_its_outline_in_front_of_a_deferred_crowd() {
    let mtoon = json!({"specVersion": "1.0", "outlineWidthMode": "worldCoordinates", "outlineWidthFactor": 0.1, "outlineColorFactor": [0, 1, 0], "outlineLightingMixFactor": 0});
    let mut file = tube();
    let material = file.push("materials", json!({"extensions": {"VRMC_materials_mtoon": mtoon}}));
    file.primitive()["material"] = material.into();
    let (model, crowd) =
        (file.model(), Crowd::varied(&FIGURE, &unshaped(), 500, &Variety::default()).unwrap());
    let toon = placed(&model, &[ModelInstance::at(vec3(0.0, 0.0, 17.0))]);
    let crowds = &mut [(&mut on_device(&FIGURE), &crowd), (&mut on_device(&model), &toon)];
    let mut studio = Studio::new(&GPU.device, &GPU.queue).unwrap();
    let [forward, deferred] = [false, true].map(|msaa| {
        let mut scene = Scene::default();
        (scene.camera, scene.msaa, scene.shadows) =
            (Camera::looking_at(vec3(0.0, 1.0, 20.0), Vec3::Y), msaa, false);
        let picture = studio.picture(crowds, &scene, [192, 108]).unwrap();
        picture
            .rgba
            .as_chunks::<4>()
            .0
            .iter()
            .filter(|[red, green, blue, _]| *green > 200 && *red.max(blue) < 140)
            .count()
    });
    assert!(
        forward > 300 && 2 * deferred > forward,
        "{forward} green pixels without MSAA, and {deferred} with it"
    );
}

#[test]
fn varied_people_who_are_not_grounded_are_posed_as_their_shapes_say() {
    let base = shape_of(json!({"ground": false, "stretch": false}));
    let crowd = Crowd::varied(&FIGURE, &base, 5, &Variety::default()).unwrap();
    let mut given = Crowd::new(&FIGURE);
    for id in crowd.ids() {
        given
            .add(crowd.instance(id).unwrap(), &crowd.shape(id).unwrap(), crowd.playback(id).unwrap())
            .unwrap();
    }
    let mut renderer = renderer_with(&FIGURE, |options| options.detail_levels = false);
    let [varied, given] = [&crowd, &given].map(|crowd| renderer.posed_vertices(crowd, 0.3).unwrap());
    assert_same_points(&varied, &given, 1e-6);
}
