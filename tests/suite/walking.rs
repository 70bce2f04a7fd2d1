//! Crowd simulation: agents that walk through a scene.

use crate::support::*;
use serde_json::{Value, json};
use shapewright::glam::{Vec3, Vec3Swizzles};
use shapewright::{Shot, Whereabouts};

fn staged(group: Value, set: &str) -> Shot {
    let shot = scene_on(set, json!([group])).unwrap();
    assert_eq!(shot.people().len() as u64, group["count"].as_u64().unwrap_or(1));
    shot
}

fn street(length: f32, width: f32) -> Value {
    let [x, z] = [length / 2.0, width / 2.0];
    json!([[-x, -z], [x, -z], [x, z], [-x, z]])
}

/// Everyone's whereabouts, four times a second.
fn sample_people(shot: &mut Shot, seconds: usize) -> Vec<Vec<Whereabouts>> {
    (0..=4 * seconds).map(|frame| shot.seek(frame as f32 / 4.0).map(|()| shot.people()).unwrap()).collect()
}

/// How many people are nearer to another than their capsules allow.
fn overlapping(shot: &Shot, people: &[Whereabouts]) -> usize {
    let crowd = &shot.crowds()[0];
    let radii: Vec<f32> = crowd.ids().map(|id| 0.25 * crowd.instance(id).unwrap().scale).collect();
    let overlap = |a: usize, b: usize| {
        a != b && people[a].position.xz().distance(people[b].position.xz()) < 0.98 * (radii[a] + radii[b])
    };
    (0..people.len()).filter(|&a| (0..people.len()).any(|b| overlap(a, b))).count()
}

/// The least that anyone strays from where they were, in any half minute.
fn least_progress(frames: &[Vec<Whereabouts>]) -> f32 {
    let progress = |span: &[Vec<Whereabouts>], who: usize| {
        span.iter().map(|frame| frame[who].position.distance(span[0][who].position)).greatest()
    };
    frames.windows(121).flat_map(|span| (0..span[0].len()).map(move |who| progress(span, who))).least()
}

#[test]
fn the_same_time_gives_the_same_people_however_it_is_reached() {
    let group = json!({"count": 1200, "area": street(80.0, 40.0), "clips": ["walk", "walk", "idle"]});
    let (mut direct, mut scrubbed) = (staged(group.clone(), ""), staged(group, ""));
    let start = direct.people();
    direct.seek(7.3).unwrap();
    [12.0, 0.4, 7.31, 3.0, 9.0, 7.3].into_iter().for_each(|time| scrubbed.seek(time).unwrap());
    assert_eq!(direct.people(), scrubbed.people());
    let still =
        start.iter().zip(direct.people()).filter(|(before, now)| before.position == now.position).count();
    assert!((320..480).contains(&still), "{still}");
}

#[test]
fn in_a_busy_street_few_overlap_and_nobody_is_stuck() {
    for mut group in [json!({"area": street(60.0, 10.0)}), json!({"path": [[-30, 0], [30, 0]], "width": 10})]
    {
        (group["count"], group["clips"]) = (json!(300), json!(["walk"]));
        let mut shot = staged(group.clone(), "");
        let frames = sample_people(&mut shot, 90);
        let worst = frames.iter().map(|people| overlapping(&shot, people)).max().unwrap();
        assert!(overlapping(&shot, &frames[0]) == 0 && worst < 3, "{worst} in {group}");
        assert!(least_progress(&frames) > 1.0, "{} in {group}", least_progress(&frames));
        assert!(
            frames
                .iter()
                .flatten()
                .all(|one| one.position.x.abs() < 36.0 && one.position.z.abs() < 5.5 && one.clip == Some(0))
        );
    }
}

#[test]
fn a_planted_foot_holds_at_any_size() {
    for (seed, scale) in [(1, 1.0), (2, 0.6), (3, 1.5)] {
        let mut shot = staged(
            json!({"seed": seed, "scale": scale, "variation": 1, "path": [[0, -200], [0, 200]], "width": 0, "clips": ["walk"]}),
            "",
        );
        let toe = |frame: usize| {
            let time = 1.0 + frame as f32 / 50.0;
            shot.seek(time).unwrap();
            joint_at(&shot.crowds()[0], "toes_l", time)
        };
        let track: Vec<Vec3> = (0..150).map(toe).collect();
        // The ball of the foot is down for nearly half of a stride.
        let mut heights: Vec<f32> = track.iter().map(|place| place.y).collect();
        let down = *heights.select_nth_unstable_by(30, f32::total_cmp).1;
        let stances = track.split(|place| place.y > down + 0.003 * scale).filter(|stance| stance.len() > 8);
        let slides: Vec<f32> = stances
            .map(|stance| stance.iter().map(|place| place.xz().distance(stance[0].xz())).greatest())
            .collect();
        assert!(slides.len() >= 2 && slides.iter().all(|slide| *slide < 0.02), "{slides:?}");
        assert!(track[0].distance(track[149]) > 2.0 * scale);
    }
}

#[test]
fn people_climb_steps_pass_under_roofs_and_keep_out_of_walls() {
    let steps =
        (0..8u8).map(f32::from).map(|step| [2.0 + 0.4 * step, 0.0, -30.0, 30.0, 0.17 * (step + 1.0), 30.0]);
    let roof = [-30.0, 3.2, -30.0, 0.0, 3.5, 30.0];
    let pillar = [-6.0, 0.0, -1.0, -4.0, 3.2, 1.0];
    let set = boxes(&[GROUND, roof, pillar].into_iter().chain(steps).collect::<Vec<_>>());
    let height = |x: f32| 0.17 * ((x - 2.0) / 0.4 + 1.0).floor().clamp(0.0, 8.0);
    for mut group in [json!({"area": street(24.0, 8.0)}), json!({"path": [[-12, 0], [12, 0]], "width": 7})] {
        (group["count"], group["clips"]) = (json!(30), json!(["walk"]));
        let frames = sample_people(&mut staged(group.clone(), &set), 60);
        for Whereabouts { position, .. } in frames.iter().flatten() {
            // The height is the mean from heel to toe, at the steps of the simulation before and after.
            let reach = 0.12 + 1.5 / 15.0;
            assert!(
                (height(position.x - reach) - 1e-4..height(position.x + reach) + 1e-4).contains(&position.y),
                "{position}"
            );
            assert!((position.x + 5.0).abs() > 1.1 || position.z.abs() > 1.1, "{position}");
        }
        let has_crossed = |&who: &usize| {
            [-1.0, 1.0].iter().all(|side| frames.iter().any(|frame| side * frame[who].position.x > 6.5))
        };
        assert!((0..30).filter(has_crossed).count() > 15, "{group}");
        assert!(least_progress(&frames) > 1.0, "{group}");
    }
}

#[test]
fn people_stand_on_a_hill_and_not_on_the_ground_under_it_unless_told() {
    let hill = "v -20 0 -20\nv -20 0 20\nv 20 12 20\nv 20 12 -20\nf -4 -3 -2 -1\n";
    let set = boxes(&[GROUND]) + hill;
    let mut group = json!({"count": 50, "area": street(10.0, 10.0), "clips": ["idle"], "face": [0, 40]});
    for one in staged(group.clone(), &set).people() {
        assert!((one.position.y - 0.3 * (one.position.x + 20.0)).abs() < 1e-3, "{one:?}");
        assert!((one.heading - (-one.position.x).atan2(40.0 - one.position.z).to_degrees()).abs() < 0.01);
    }
    group["floor"] = json!(0);
    assert!(staged(group, &set).people().iter().all(|one| one.position.y == 0.0));
}

#[test]
fn an_open_path_turns_back_and_a_closed_one_loops() {
    let mut open = staged(json!({"path": [[-4, 0], [4, 0]], "width": 0, "clips": ["walk"]}), "");
    let headings: Vec<f32> = sample_people(&mut open, 20).iter().map(|frame| frame[0].heading).collect();
    assert!([90.0, -90.0].iter().all(|way| headings.iter().any(|heading| (heading - way).abs() < 5.0)));
    assert!(headings.windows(2).all(|pair| (pair[1] - pair[0]).to_radians().cos() > 0.6), "{headings:?}");

    let mut closed = staged(
        json!({"path": [[-3, -3], [3, -3], [3, 3], [-3, 3], [-3, -3]], "width": 1, "clips": ["run"]}),
        "",
    );
    let turns: Vec<f32> = sample_people(&mut closed, 30)
        .windows(2)
        .map(|pair| pair[0][0].position.xz().angle_to(pair[1][0].position.xz()))
        .collect();
    assert!(turns.iter().all(|turn| *turn > 0.0) && turns.iter().sum::<f32>() > 15.0);
}

#[test]
fn walkers_pause_only_in_a_clip_that_has_no_speed() {
    let frames = sample_people(
        &mut staged(json!({"count": 60, "area": street(20.0, 20.0), "clips": ["walk", "wave"]}), ""),
        40,
    );
    let has_paused = |&who: &usize| {
        frames[0][who].clip == Some(0) && frames.iter().any(|frame| frame[who].clip == Some(3))
    };
    assert!((0..60).filter(has_paused).count() > 8);
}
