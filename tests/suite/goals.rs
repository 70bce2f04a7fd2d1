//! People who are sent somewhere: entrances, goals, queues, cues, and the library's `Navigator`.

use crate::support::*;
use serde_json::{Value, json};
use shapewright::glam::{Vec3, vec3};
use shapewright::{Navigator, NavigatorOptions, Renderer, Scene, Whereabouts};

fn sent(count: usize) -> Value {
    json!({"count": count, "area": rectangle([-9.0, -3.0], [-3.0, 3.0]), "to": rectangle([6.0, -2.0], [8.0, 2.0])})
}

fn with(mut group: Value, more: Value) -> Value {
    group.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    group
}

/// Everyone who is present, four times a second.
fn tracks(set: &str, group: Value, seconds: u16) -> Vec<Whereabouts> {
    let mut shot = scene_on(set, json!([group])).unwrap();
    let all: Vec<Whereabouts> = (0..4 * seconds)
        .flat_map(|frame| people_at(&mut shot, f32::from(frame) / 4.0))
        .filter(|one| one.present)
        .collect();
    assert!(shot.people().iter().all(|one| !one.present), "some have not arrived");
    all
}

fn error_of(set: &str, group: Value) -> String {
    scene_on(set, json!([{"places": [[-20, 0, 0, 0]]}, group])).err().unwrap().to_string()
}

#[test]
fn a_door_lets_one_to_two_through_each_metre_in_a_second() {
    for width in [1.0, 2.4] {
        let flow = door_flow(width, 100);
        assert!((1.0..2.0).contains(&flow), "{flow} through {width} m");
    }
}

#[test]
fn a_dense_stream_slows_as_weidmann_found() {
    for [density, speed] in [0.5, 2.0, 3.0].map(corridor_speed) {
        assert!((speed / weidmann(density) - 1.0).abs() < 0.25, "{speed} m/s at {density}");
    }
}

#[test]
fn everyone_gets_through_a_maze_of_two_storeys_and_never_into_a_wall() {
    let (blocks, group) = maze(25);
    let seen = tracks(&boxes(&blocks), group, 220);
    assert_eq!(seen.iter().find(|one| is_in_a_block(one.position, &blocks)), None);
    assert!(seen.iter().filter(|one| one.position.y > 3.0 && one.position.x < 3.0).count() > 25);
}

#[test]
fn streams_that_cross_or_meet_at_a_door_keep_moving() {
    for groups in [crossing_streams(60), crossing_paths(60)] {
        let [overlap, progress] = overlap_and_progress(&mut scene_on("", groups).unwrap(), 120);
        assert!(overlap < 0.01 && progress > 3.0, "{overlap} overlap, and {progress} m of progress");
    }

    let back = json!({"count": 25, "area": rectangle([3.0, -3.0], [9.0, 3.0]), "to": rectangle([-8.0, -2.0], [-6.0, 2.0])});
    let mut shot = scene_on(&boxes(&wall_with_doors(&[[0.0, 1.0]])), json!([sent(25), back])).unwrap();
    assert!(people_at(&mut shot, 150.0).iter().all(|one| !one.present));
}

#[test]
fn opposing_streams_form_lanes() {
    let walls = boxes(&[GROUND, [-30.0, 0.0, -4.0, 30.0, 3.0, -3.0], [-30.0, 0.0, 3.0, 30.0, 3.0, 4.0]]);
    let ends = [rectangle([-28.0, -3.0], [-26.0, 3.0]), rectangle([26.0, -3.0], [28.0, 3.0])];
    let groups = [0, 1].map(|end| json!({"count": 200, "from": ends[end], "to": ends[1 - end], "rate": 2}));
    let mut people = people_at(&mut scene_on(&walls, json!(groups)).unwrap(), 70.0);
    people.retain(|one| one.present && one.position.x.abs() < 15.0);
    let is_behind = |one: &Whereabouts, other: &Whereabouts| {
        (one.position.z - other.position.z).abs() < 0.3
            && (0.1..4.0).contains(&(one.position.x - other.position.x))
    };
    let pairs = people.iter().flat_map(|one| {
        people.iter().filter(move |other| is_behind(one, other)).map(move |other| one.group == other.group)
    });
    let (alike, opposed): (Vec<bool>, Vec<bool>) = pairs.partition(|&is_alike| is_alike);
    assert!(
        people.len() > 60 && alike.len() > 4 * opposed.len(),
        "{} in line, and {} head on",
        alike.len(),
        opposed.len()
    );
}

#[test]
fn a_second_door_is_taken_only_when_the_first_has_a_queue() {
    let set = boxes(&wall_with_doors(&[[0.0, 1.0], [10.0, 2.0]]));
    let far_uses = |count| {
        tracks(&set, with(sent(count), json!({"area": rectangle([-14.0, -5.0], [-2.0, 3.0])})), 85)
            .iter()
            .filter(|one| one.position.x.abs() < 0.3 && one.position.z > 8.0)
            .count()
    };
    assert_eq!(far_uses(4), 0);
    assert!(far_uses(140) > 40);
}

#[test]
fn a_stream_fills_a_wide_way_round_a_corner() {
    let set = boxes(&[
        GROUND,
        [-30.0, 0.0, 0.0, 0.0, 3.0, 30.0],
        [-30.0, 0.0, -7.0, 7.0, 3.0, -6.0],
        [6.0, 0.0, -7.0, 7.0, 3.0, 30.0],
    ]);
    let group = json!({"count": 120, "from": rectangle([-20.0, -6.0], [-18.0, 0.0]), "rate": 2, "to": rectangle([0.0, 18.0], [6.0, 20.0])});
    let mut at_corner = tracks(&set, group, 110);
    at_corner.retain(|one| (0.0..0.5).contains(&one.position.z));
    let share = |range: std::ops::Range<f32>| {
        at_corner.iter().filter(|one| range.contains(&one.position.x)).count() as f32 / at_corner.len() as f32
    };
    assert!(
        share(0.0..0.7) < 0.2 && share(3.0..9.0) > 0.25,
        "{} hug it, and {} go wide",
        share(0.0..0.7),
        share(3.0..9.0)
    );
}

#[test]
fn what_is_avoided_is_crossed_only_where_there_is_no_other_way() {
    let is_on_it = |one: &&Whereabouts| one.position.x.abs() < 1.7;
    let lawn = tracks("", with(sent(10), json!({"avoid": [rectangle([-2.0, -8.0], [2.0, 8.0])]})), 40);
    assert!(lawn.iter().filter(is_on_it).all(|one| one.position.z.abs() > 7.7));

    let road = "o Road.001\nv -2 0.01 -30\nv -2 0.01 30\nv 2 0.01 30\nv 2 0.01 -30\nf -4 -3 -2 -1\n";
    let slanting = json!({"avoid": ["road*"], "to": rectangle([6.0, 20.0], [8.0, 22.0])});
    let crossing = tracks(&(boxes(&[GROUND]) + road), with(sent(6), slanting), 45);
    let headings: Vec<f32> = crossing
        .iter()
        .filter(|one| one.position.x.abs() < 1.0)
        .map(|one| (one.heading - 90.0).abs())
        .collect();
    assert!(
        !headings.is_empty() && headings.iter().sum::<f32>() / (headings.len() as f32) < 20.0,
        "{headings:?}"
    );

    let typo =
        scene_on(&(boxes(&[GROUND]) + road), json!([with(sent(1), json!({"avoid": "raod*"}))])).unwrap();
    assert!(typo.warnings()[0].to_string().contains("groups[0].avoid"), "{:?}", typo.warnings());
}

#[test]
fn people_enter_at_their_rate_and_leave_stay_or_return() {
    let group = json!({"count": 12, "from": rectangle([-9.0, -2.0], [-7.0, 2.0]), "start": 2, "rate": 3, "to": rectangle([3.0, -3.0], [8.0, 3.0])});
    let mut shot = scene_on("", json!([group])).unwrap();
    let present = [1.9, 2.1, 4.1, 7.0, 30.0]
        .map(|time| people_at(&mut shot, time).iter().filter(|one| one.present).count());
    assert_eq!(present, [0, 1, 7, 12, 0]);

    let stayers = people_at(
        &mut scene_on("", json!([with(group.clone(), json!({"then": "stay", "face": [5, 500]}))])).unwrap(),
        40.0,
    );
    assert!(
        stayers.iter().all(|one| one.present
            && one.position.x > 2.9
            && one.clip == FIGURE.find_clip("idle").ok()
            && one.heading.abs() < 2.0),
        "{stayers:?}"
    );

    let mut shot = scene_on("", json!([with(group, json!({"count": 1, "then": "return"}))])).unwrap();
    let places: Vec<f32> =
        (0..240u8).map(|frame| people_at(&mut shot, f32::from(frame) / 4.0)[0].position.x).collect();
    assert!(places.windows(2).filter(|pair| (pair[0] < 0.0) != (pair[1] < 0.0)).count() >= 4);
}

#[test]
fn the_nearest_goal_is_the_nearest_on_foot_unless_any_will_do() {
    let set = boxes(&wall_with_doors(&[[25.0, 2.0]]));
    let goals = json!({"to": [rectangle([1.0, -1.0], [3.0, 1.0]), rectangle([-25.0, -1.0], [-23.0, 1.0])]});
    let beyond = |more: Value| {
        people_at(&mut scene_on(&set, json!([with(with(sent(20), goals.clone()), more)])).unwrap(), 80.0)
            .iter()
            .filter(|one| one.position.x > 0.0)
            .count()
    };
    assert_eq!(beyond(json!({})), 0);
    assert!((4..17).contains(&beyond(json!({"pick": "any"}))));
}

fn directed(count: usize) -> Value {
    let cues = json!([
        {"time": 2, "spread": 1, "clips": ["wave"], "face": [0, 900]},
        {"time": 6, "to": rectangle([60.0, -3.0], [62.0, 3.0])},
        {"time": 9, "spread": 0.5, "clips": ["run"]},
    ]);
    json!({"count": count, "area": rectangle([-9.0, -9.0], [9.0, 9.0]), "clips": ["idle", "walk"], "cues": cues})
}

#[test]
fn cues_turn_people_change_their_clips_and_send_them_off_at_a_run() {
    let mut shot = scene_on("", json!([directed(20)])).unwrap();
    let playing = |people: &[Whereabouts], name: &str| {
        people.iter().filter(|one| one.clip == FIGURE.find_clip(name).ok()).count()
    };
    assert!((3..18).contains(&playing(&people_at(&mut shot, 2.8), "wave")));
    let waving = people_at(&mut shot, 5.5);
    assert!(
        playing(&waving, "wave") == 20
            && waving.iter().all(|one| one.heading.abs() < 2.0 && (2.4..3.9).contains(&one.clip_time)),
        "{waving:?}"
    );
    let speeds = FIGURE.clip_speeds(&unshaped()).unwrap();
    for (name, time) in [("walk", 8.0), ("run", 13.0)] {
        let [before, after] = [time, time + 0.9].map(|time| people_at(&mut shot, time));
        let speed = before
            .iter()
            .zip(&after)
            .map(|(before, after)| after.position.distance(before.position))
            .sum::<f32>()
            / (20.0 * 0.9);
        assert!(
            playing(&after, name) == 20
                && (speed / speeds[FIGURE.find_clip(name).unwrap()] - 1.0).abs() < 0.2,
            "{speed} m/s in a {name}"
        );
    }
}

#[test]
fn no_cue_makes_a_joint_jump() {
    for seed in 1..=3 {
        let mut shot = scene_on("", json!([with(directed(1), json!({"seed": seed}))])).unwrap();
        let joints_at = |frame: u16| {
            let time = f32::from(frame) / 240.0;
            shot.seek(time).unwrap();
            ["hand_l", "hand_r", "foot_l", "foot_r"].map(|joint| joint_at(&shot.crowds()[0], joint, time))
        };
        let frames: Vec<[Vec3; 4]> = (240..2700).map(joints_at).collect();
        let kink = |span: &[[Vec3; 4]]| {
            (0..4).map(|joint| (span[0][joint] + span[2][joint] - 2.0 * span[1][joint]).length()).greatest()
        };
        let worst = frames.windows(3).map(kink).greatest();
        assert!(worst < 0.015, "{worst} with the seed {seed}");
    }
}

#[test]
fn the_same_time_gives_the_same_actors_in_any_order_and_on_any_threads() {
    let set = boxes(&wall_with_doors(&[[0.0, 1.5], [9.0, 1.5]]));
    let entering = json!({"count": 900, "from": rectangle([-25.0, -9.0], [-15.0, 9.0]), "rate": 200, "to": rectangle([6.0, -2.0], [8.0, 2.0])});
    let groups = json!([
        entering,
        with(
            directed(200),
            json!({"area": rectangle([-14.0, -9.0], [-1.0, 9.0]), "cues": [{"time": 14, "spread": 2, "clips": ["wave"]}]})
        )
    ]);
    let on_threads = |threads: usize, times: &[f32]| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let mut shot = scene_on(&set, groups.clone()).unwrap();
            times.iter().for_each(|&time| shot.seek(time).unwrap());
            let crowds = &shot.crowds()[..2];
            (
                shot.people(),
                Vec::from_iter(
                    crowds.iter().flat_map(|crowd| crowd.ids().map(|id| crowd.playback(id).unwrap())),
                ),
            )
        })
    };
    assert!(on_threads(1, &[15.3]) == on_threads(3, &[24.0, 0.4, 15.31, 3.0, 19.0, 15.25, 15.3]));
}

#[test]
fn a_planted_foot_is_on_its_tread() {
    for group in [json!({"variation": 0}), json!({"seed": 4, "variation": 1})] {
        let errors = foot_errors(group);
        let astray = errors.iter().filter(|&&error| error > 0.02).count();
        assert!(errors.len() > 100 && 20 * astray < errors.len(), "{astray} of {}", errors.len());
    }
}

#[test]
fn the_device_draws_only_those_present_and_poses_them_on_stairs_as_the_crowd_says() {
    let blocks: Vec<Block> = stairs([0.0, -1.5], 3.0, 12).into_iter().chain([GROUND]).collect();
    let cues = json!([{"time": 4, "clips": ["run"]}]);
    let group = json!({"count": 3, "from": rectangle([-3.0, -1.0], [-2.0, 1.0]), "rate": 0.4, "to": rectangle([3.0, -1.0], [3.3, 1.0]), "cues": cues});
    let mut shot = scene_on(&boxes(&blocks), json!([group])).unwrap();
    let mut renderer: Renderer =
        renderer_with(shot.crowds()[0].model(), |options| options.detail_levels = false);
    for (time, present) in [(0.51, 1), (3.52, 2), (4.23, 2)] {
        shot.seek(time).unwrap();
        let (crowd, mut scene) = (&shot.crowds()[0], Scene::default());
        (scene.camera, scene.time) = (shot.scene().camera, time);
        assert_eq!(renderer.picture(crowd, &scene, [64, 36]).unwrap().stats.visible, present, "at {time}");
        let (id, drawn) = (crowd.ids().next().unwrap(), renderer.posed_vertices(crowd, time).unwrap());
        let ball = Vec3::from(crowd.joint_transform(id, "toes_l", time).unwrap().translation);
        let sole = crowd.cast_ray(ball - 0.3 * Vec3::Y, Vec3::Y, time).unwrap().position;
        let nearest = drawn.iter().min_by(|a, b| a.distance(sole).total_cmp(&b.distance(sole))).unwrap();
        // The vertices of a sole are several centimetres apart.
        assert!(
            nearest.distance(sole) < 0.05 && (nearest.y - sole.y).abs() < 0.012,
            "{nearest} and {sole} at {time}"
        );
    }
}

#[test]
fn what_cannot_be_done_is_an_error_that_names_the_group_and_the_places() {
    let shut = boxes(&wall_with_doors(&[[0.0, 0.3]]));
    let unreachable = error_of(&shut, sent(3));
    assert!(
        ["groups[1].to", "no way leads to [", "\"area\" at [-"].iter().all(|part| unreachable.contains(part)),
        "{unreachable}"
    );
    let tower = boxes(&[GROUND, [5.0, 0.0, -3.0, 9.0, 4.0, 3.0]]);
    for (set, more, expected) in [
        (
            &tower,
            json!({"to": [[6, 4, -2], [8, 4, -2], [8, 4, 2]]}),
            "groups[1].to: no way leads to [7.3, 4.0",
        ),
        (
            &tower,
            json!({"area": null, "from": rectangle([4.9, -1.0], [4.95, 1.0]), "floor": 0, "to": rectangle([0.0; 2], [1.0; 2])}),
            "groups[1].from: ",
        ),
        (&tower, json!({"to": rectangle([90.0; 2], [92.0; 2])}), "groups[1].to: the set has no floor"),
        (&String::new(), json!({"cues": [{"time": 1, "clips": ["moonwalk"]}]}), "groups[1].cues[0].clips: "),
        (&String::new(), json!({"cues": [{"time": 1, "clip": "wave"}]}), "clips"),
        (&String::new(), json!({"to": [3, 4]}), "is no polygon"),
        (&String::new(), json!({"rate": 3}), "groups[1].rate: "),
        (&String::new(), json!({"then": "wait"}), "stay"),
    ] {
        let error = error_of(set, with(sent(3), more));
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn a_way_that_leads_far_round_is_found() {
    let set = boxes(&[[-20.0, -1.0, -20.0, 20.0, 0.0, 150.0], [-0.1, 0.0, -20.0, 0.1, 3.0, 140.0]]);
    assert!(
        tracks(&set, with(sent(1), json!({"clips": ["run"]})), 150).iter().any(|one| one.position.z > 140.0)
    );
}

#[test]
fn a_game_sends_its_agents_steps_them_and_reads_where_they_are() {
    let level = scene_on(
        &boxes(
            &wall_with_doors(&[[5.0, 1.5]])
                .into_iter()
                .chain([[-20.0, 0.0, 0.0, -15.0, 2.0, 5.0]])
                .collect::<Vec<_>>(),
        ),
        json!([]),
    )
    .unwrap();
    let run = |frames_a_second: u16| {
        let mut navigator = Navigator::from_crowds(level.crowds(), &NavigatorOptions::default()).unwrap();
        let goal = navigator
            .add_goal(&[vec3(4.0, 0.0, -3.0), vec3(9.0, 0.0, -3.0), vec3(9.0, 0.0, 2.0), vec3(4.0, 0.0, 2.0)])
            .unwrap();
        let agents: Vec<_> = (0..12u8)
            .map(|index| navigator.add(vec3(-5.0, 0.3, f32::from(index / 2)), 1.3).unwrap())
            .collect();
        agents.iter().for_each(|&agent| navigator.send(agent, goal).unwrap());
        let stranded = navigator.add(vec3(-17.0, 2.0, 2.0), 1.3).unwrap();
        assert!(navigator.send(stranded, goal).unwrap_err().to_string().contains("[-17.0, 2.0, 2.0]"));
        navigator.remove(stranded).unwrap();
        assert!(
            navigator.state(stranded).is_err()
                && navigator.add(vec3(99.0, 0.0, 0.0), 1.0).is_err()
                && navigator.step(f32::NAN).is_err()
        );
        (0..40 * frames_a_second).for_each(|_| navigator.step(1.0 / f32::from(frames_a_second)).unwrap());
        Vec::from_iter(agents.iter().map(|&agent| navigator.state(agent).unwrap()))
    };
    let states = run(60);
    assert!(
        states
            .iter()
            .all(|own| own.has_arrived && own.speed == 0.0 && own.position.x > 3.0 && own.distance > 9.0),
        "{states:?}"
    );
    assert_eq!(states, run(7));
}

#[test]
fn a_game_changes_an_agent_s_speed_and_stops_it() {
    let [a, b, c, d] = [[-20.0, -5.0], [-20.0, 5.0], [20.0, 5.0], [20.0, -5.0]].map(|[x, z]| vec3(x, 0.0, z));
    let mut navigator = Navigator::new(&[[a, b, c], [a, c, d]], &NavigatorOptions::default()).unwrap();
    let goal = navigator.add_goal(&[c, d, d.with_x(17.0), c.with_x(17.0)]).unwrap();
    let agent = navigator.add(vec3(-18.0, 0.0, 0.0), 1.0).unwrap();
    navigator.send(agent, goal).unwrap();
    let speed_soon = |navigator: &mut Navigator| {
        navigator.step(4.0).unwrap();
        navigator.state(agent).unwrap().speed
    };
    assert!((speed_soon(&mut navigator) - 1.0).abs() < 0.05);
    navigator.set_speed(agent, 2.0).unwrap();
    assert!((speed_soon(&mut navigator) - 2.0).abs() < 0.1 && navigator.set_speed(agent, f32::NAN).is_err());
    navigator.stop(agent).unwrap();
    assert_eq!(speed_soon(&mut navigator), 0.0);
}
