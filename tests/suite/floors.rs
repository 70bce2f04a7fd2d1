//! Finding the floor of a set as it really comes.

use crate::support::*;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};
use shapewright::glam::{Quat, Vec3, Vec3Swizzles, vec3};
use shapewright::{Navigator, NavigatorOptions, Shot};

/// Returns a level sheet, in OBJ text that can follow any other. It faces up if `half` is positive.
fn sheet(name: &str, half: f32, height: f32) -> String {
    let side = half.abs();
    format!(
        "o {name}\nv {} {height} -{side}\nv {} {height} {side}\nv {half} {height} {side}\nv {half} {height} -{side}\nf -4 -3 -2 -1\n",
        -half, -half
    )
}

fn in_area(half: f32) -> Value {
    json!({"count": 20, "area": rectangle([-half; 2], [half; 2]), "clips": ["walk"]})
}

fn places(set: &str, group: Value) -> Vec<Vec3> {
    let mut shot = scene_on(set, json!([group])).unwrap();
    [0.0, 6.0, 12.0].into_iter().flat_map(|time| people_at(&mut shot, time)).map(|one| one.position).collect()
}

fn sphere(radius: f32) -> String {
    let point = |ring: u8, side: u8| {
        Quat::from_rotation_y(f32::from(side % 12 * 15).to_radians() * 2.0)
            * Quat::from_rotation_x(f32::from(ring * 20).to_radians())
            * Vec3::Y
            * radius
    };
    let quad = |(ring, side): (u8, u8)| {
        let corners = [(0, 0), (0, 1), (1, 1), (1, 0)].map(|(down, round)| point(ring + down, side + round));
        corners.map(|Vec3 { x, y, z }| format!("v {x} {y} {z}\n")).concat() + "f -4 -3 -2 -1\n"
    };
    (0..9).flat_map(|ring| (0..12).map(move |side| (ring, side))).map(quad).collect()
}

#[test]
fn people_are_on_the_ground_whatever_is_over_or_under_it() {
    let thick = [-400.0, -5.0, -400.0, 400.0, 0.0, 400.0];
    for (name, set) in [
        ("a floor wound downward", sheet("floor", -9.0, 0.0) + &sheet("roof", 9.0, 3.0)),
        ("a sky sphere", sheet("floor", 9.0, 0.0) + &sphere(50.0)),
        ("a thick slab", boxes(&[thick])),
        ("a sea below", sheet("floor", 9.0, 0.0) + &sheet("Water.001", 50.0, -3.0)),
        ("a hall", boxes(&[GROUND, [-9.0, 4.0, -9.0, 9.0, 4.3, 9.0]])),
    ] {
        assert!(places(&set, in_area(6.0)).iter().all(|place| place.y.abs() < 1e-3), "{name}");
    }
}

#[test]
fn nobody_is_in_a_building_or_on_its_roof() {
    let block = boxes(&[[-4.0, 0.0, -4.0, 4.0, 5.0, 4.0]]);
    let faces = || block.lines().filter(|line| line.starts_with('f'));
    let reversed: String =
        faces().map(|face| format!("f {}\n", face[2..].rsplit(' ').collect::<Vec<_>>().join(" "))).collect();
    let ground = sheet("ground", 20.0, 0.0);
    for (name, set) in [
        ("a solid", block.clone() + &ground),
        ("two-sided", block.clone() + &reversed + &ground),
        ("with no underside", block.replace("f 1 2 6 5\n", "") + &ground),
        ("with no ground", block.clone()),
    ] {
        assert!(
            places(&set, in_area(5.5))
                .iter()
                .all(|place| place.y.abs() < 1e-3 && place.xz().abs().max_element() > 4.1),
            "{name}"
        );
    }
    let open_backed = block.replace("f 1 3 4 2\n", "") + &ground;
    assert!(
        places(&open_backed, in_area(7.0))[..20].iter().all(|place| place.xz().abs().max_element() > 3.0)
    );
}

#[test]
fn paths_and_goals_lead_over_cracks_open_treads_and_bridges() {
    let planks =
        (0..120u8).map(|plank| 0.15 * f32::from(plank) - 9.0).map(|x| [x, -0.04, -1.5, x + 0.14, 0.0, 1.5]);
    let treads = stairs([-2.0, -1.0], 2.0, 14)
        .into_iter()
        .map(|[x, _, z, far_x, top, far_z]| [x, top - 0.04, z, far_x - 0.02, top, far_z]);
    let banks = [
        [-9.0, -3.0, -6.0, -3.0, 0.0, 6.0],
        [3.0, -3.0, -6.0, 9.0, 0.0, 6.0],
        [-3.0, -0.2, -1.5, 3.0, 0.0, 1.5],
    ];
    for (set, top) in [
        (boxes(&Vec::from_iter(planks)), 0.0),
        (boxes(&Vec::from_iter(treads.chain([GROUND, [1.92, 0.0, -3.0, 9.0, 2.38, 3.0]]))), 2.38),
        (boxes(&banks) + &sheet("unnamed", 30.0, -2.5), 0.0),
    ] {
        let sent =
            json!({"from": rectangle([-7.0, -1.0], [-6.0, 1.0]), "to": rectangle([6.0, -1.0], [7.0, 1.0])});
        for group in [json!({"path": [[-7, 0], [7, 0]], "width": 0.5}), sent] {
            let mut shot = scene_on(&set, json!([group])).unwrap();
            let track: Vec<Vec3> =
                (0..50u8).map(|time| people_at(&mut shot, time.into())[0].position).collect();
            assert!(track.iter().all(|place| place.y > -0.01), "{group}");
            assert!(
                track.iter().any(|place| place.x < -5.0)
                    && track.iter().any(|place| place.x > 5.0 && (place.y - top).abs() < 0.01),
                "{group}: {track:?}"
            );
        }
    }
}

#[test]
fn nobody_stands_in_the_squares_fountain() {
    let is_in_it = |place: Vec3| place.xz().distance([0.0, 6.0].into()) < 3.9;
    assert!(
        !Shot::open("builtin:square")
            .unwrap()
            .people()
            .iter()
            .any(|one| one.present && is_in_it(one.position))
    );
}

#[test]
fn a_prop_leaves_the_ground_and_a_floor_takes_its_place() {
    let bench = boxes(&[[-1.0, 0.0, -0.3, 1.0, 0.5, 0.3]]);
    for groups in [json!([in_area(6.0)]), json!([]), json!([{"layout": "crowd", "count": 60}])] {
        let shot = scene_on(&bench, groups.clone()).unwrap();
        assert!(
            shot.scene().ground.is_some_and(|height| height.abs() < 0.05) && shot.warnings().is_empty(),
            "{groups}"
        );
        assert_eq!(scene_on(&boxes(&[GROUND]), groups).unwrap().scene().ground, None);
    }
}

#[test]
fn a_floor_of_twenty_kilometres_costs_no_more_than_its_detail() {
    let set = boxes(&[[-0.2, 0.0, -5.0, 0.2, 3.0, 5.0]]) + &sheet("ground", 20_000.0, 0.0);
    let group =
        json!({"area": rectangle([-4.0, -1.0], [-2.0, 1.0]), "to": rectangle([9000.0, 0.0], [9010.0, 10.0])});
    // Its extent would be some millions of tiles, which is far past the limit.
    assert!(people_at(&mut scene_on(&set, json!([group])).unwrap(), 20.0)[0].position.x > 10.0);
}

proptest! {
    #![proptest_config(Config { cases: 48, rng_seed: RngSeed::Fixed(26), failure_persistence: None, ..Config::default() })]

    #[test]
    fn among_any_posts_and_slanting_walls_agents_arrive_and_stay_out_of_them(
        walls in prop::collection::vec((-9.0f32..9.0, -9.0f32..9.0, 0.0f32..3.2, 0.01f32..2.5), 1..40),
    ) {
        let ends = |&(x, z, angle, half): &(f32, f32, f32, f32)| [-half, half].map(|along| vec3(x, 0.0, z) + Quat::from_rotation_y(angle) * Vec3::X * along);
        let [a, b, c, d] = [(-15.0, -15.0), (-15.0, 15.0), (15.0, 15.0), (15.0, -15.0)].map(|(x, z)| vec3(x, 0.0, z));
        let upright = walls.iter().map(ends).flat_map(|[from, to]| [[from, to, to + Vec3::Y], [from, to + Vec3::Y, from + Vec3::Y]]);
        let mut navigator = Navigator::new(&Vec::from_iter(upright.chain([[a, b, c], [a, c, d]])), &NavigatorOptions::default()).unwrap();
        let goal = navigator.add_goal(&[vec3(12.0, 0.0, -2.0), vec3(14.0, 0.0, -2.0), vec3(14.0, 0.0, 2.0), vec3(12.0, 0.0, 2.0)]).unwrap();
        let agents: Vec<_> = (0..6u8).map(|index| navigator.add(vec3(-13.0, 0.0, 3.0 * f32::from(index) - 8.0), 1.3).unwrap()).collect();
        agents.iter().for_each(|&agent| navigator.send(agent, goal).unwrap());
        for _ in 0..900 {
            navigator.step(0.1).unwrap();
            for place in agents.iter().map(|&agent| navigator.state(agent).unwrap().position) {
                let distance = |[from, to]: [Vec3; 2]| place.distance(from.lerp(to, ((place - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0)));
                prop_assert!(walls.iter().map(ends).map(distance).least() > 0.05, "{place}");
            }
        }
        for state in agents.iter().map(|&agent| navigator.state(agent).unwrap()) {
            prop_assert!(state.has_arrived, "{state:?}");
        }
    }
}
